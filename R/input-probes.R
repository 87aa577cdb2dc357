# Recognising and matching probe IDs, and taking the matched rows.

# Whether each ID names a probe of one of `kinds`, by the rule in the core's probe.rs.
is_probe_id <- function(ids, kinds = c("cpg", "cph", "snp", "variant", "control")) {
  rust(wrap__are_probes, ids = as.character(ids), kinds = kinds)
}

# Whether each ID names a probe that measures no CpG. An ID of unknown form, such as a position,
# may well be a CpG.
is_non_cpg <- function(ids) is_probe_id(ids, c("cph", "snp", "variant", "control"))

# Whether most of the first IDs name probes. Samples are often called ctl_1, ctl_2 and so on, so
# control probes are no evidence.
look_like_probes <- function(ids) {
  ids <- ids[seq_len(min(8L, length(ids)))]
  2L * sum(is_probe_id(ids, c("cpg", "cph", "snp", "variant"))) > length(ids)
}

# The IDs without their EPICv2 or MSA suffixes.
probe_sites <- function(ids) {
  suffix <- rust(wrap__suffix_lengths, ids = ids)
  cut <- which(suffix > 0L)
  if (length(cut) > 0L) ids[cut] <- substr(ids[cut], 1L, nchar(ids[cut]) - suffix[cut])
  ids
}

# Where `ids` are among `probes`:
#   found     The positions in `ids` that matched, in order.
#   rows      The rows that hold them, with replicate probes side by side.
#   markers   For each of `rows`, its position in `found`.
#   suffixed  How many matched only once a suffix was set aside.
#   repeated  The IDs that name several rows, of which the first is used.
match_probes <- function(ids, probes) {
  if (!rust(wrap__all_ascii, ids = ids)) {
    ids <- enc2utf8(ids)
    probes <- enc2utf8(probes)
  }
  wanted <- unique(ids)
  hits <- rust(wrap__find_ids, ids = wanted, rows = probes)
  # Usually every ID names one row.
  if (length(hits$id) == length(ids) && all(tabulate(hits$id, length(ids)) == 1L)) {
    return(list(
      found = seq_along(ids), rows = replace(hits$row, hits$id, hits$row), markers = seq_along(ids),
      suffixed = 0L, repeated = character()
    ))
  }
  exact <- logical(length(wanted))
  exact[hits$id] <- TRUE
  if (!all(exact)) hits <- Map(c, hits, match_sites(wanted, which(!exact), probes))
  again <- duplicated(pair_key(hits, probes))
  repeated <- unique(probes[hits$row[again]])
  row <- hits$row[!again]
  id <- hits$id[!again]
  count <- tabulate(id, length(wanted))
  of_ids <- if (length(wanted) == length(ids)) seq_along(ids) else match(ids, wanted)
  found <- which(count[of_ids] > 0L)
  size <- count[of_ids[found]]
  start <- (cumsum(count) - count)[of_ids[found]]
  list(
    found = found, rows = row[order(id, method = "radix")][sequence(size, start + 1L)],
    markers = rep.int(seq_along(found), size),
    suffixed = sum(count > 0L & !exact), repeated = repeated
  )
}

# One number for each distinct pair of a wanted ID and a row name.
pair_key <- function(hits, probes) {
  names <- probes[hits$row]
  hits$id + match(names, names) * (max(0, hits$id) + 1)
}

# Matches for the `absent` IDs where only one side has suffixes. Two suffixed IDs are different
# probes unless they are equal.
match_sites <- function(wanted, absent, probes) {
  sites <- probe_sites(wanted[absent])
  plain <- sites == wanted[absent]
  hits <- list(row = integer(), id = integer())
  if (any(plain)) {
    hits <- rust(wrap__find_sites, ids = sites[plain], rows = probes)
    hits$id <- absent[plain][hits$id]
  }
  if (!all(plain)) {
    rows <- match(sites[!plain], probes)
    hits <- Map(c, hits, list(rows[!is.na(rows)], absent[!plain][!is.na(rows)]))
  }
  hits
}

# list(values, found): the rows of `data` for those `ids` that it has, as a matrix in the order of
# `ids` and with their names, and which of `ids` these are. `owner` names the source of `ids`.
# With `required`, finding none is an error.
marker_values <- function(data, ids, owner, threads = NULL, positions = NULL, required = TRUE) {
  if (!is.null(positions)) check_table_or_path(positions, "positions")
  matched <- match_probes(ids, data$probes %||% character())
  if (length(matched$found) == 0L) {
    if (length(match_probes(ids, data$samples %||% character())$found) > 0L) {
      data <- transposed(data)
    } else if (!is.null(data$probes)) {
      data$probes <- probes_at_positions(data, ids, positions)
    }
    matched <- match_probes(ids, data$probes %||% character())
  }
  if (required && length(matched$found) == 0L) abort_no_overlap(data, ids, owner)
  report_matching(matched, data$arg)
  list(values = take_markers(data, matched, ids[matched$found], threads), found = matched$found)
}

take_markers <- function(data, matched, ids, threads) {
  values <- data$values
  rows <- matched$rows
  names <- list(ids, data$samples)
  as_stored <- list(dim = c(length(rows), data$n_samples), dimnames = names)
  if (identical(rows, seq_along(ids)) && !needs_conversion(data) &&
        identical(attributes(values), as_stored)) {
    return(values)
  }
  if (is.function(values)) {
    needed <- sort(unique(rows))
    values <- values(needed)
    rows <- match(rows, needed)
  }
  values <- gather(values, rows, matched$markers, data$scale, threads)
  dimnames(values) <- names
  values
}

abort_no_overlap <- function(data, ids, owner) {
  abort(
    "overlap",
    paste(
      "0 of %s markers of %s are in `%s`. The markers are named like %s, and the rows of `%s` %s.",
      "Give probe IDs as row names, and check that the panel suits the array."
    ),
    with_commas(length(ids)), owner, data$arg, enumerate(utils::head(ids, 3L)), data$arg,
    if (is.null(data$probes)) {
      "have no names"
    } else {
      paste("like", enumerate(utils::head(data$probes, 3L)))
    }
  )
}

report_matching <- function(matched, arg) {
  if (matched$suffixed > 0L) {
    note(
      "suffix",
      "Matched %s to `%s` by setting EPICv2 or MSA suffixes aside; %s had replicates, averaged.",
      count_of(matched$suffixed, "marker"), arg, with_commas(sum(tabulate(matched$markers) > 1L))
    )
  }
  if (length(matched$repeated) > 0L) {
    warn(
      "repeated",
      paste(
        "`%s` has several rows for %s (%s), and the first of each was used.",
        "Keep EPICv2 suffixes on the IDs to have replicates averaged."
      ),
      arg, count_of(length(matched$repeated), "marker"), enumerate(matched$repeated)
    )
  }
}
