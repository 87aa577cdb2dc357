# The one engine behind build_panel(), ConstructDNAmPanel() and CandidateDMRFinder.v2().

# `pooled` says, for all types or for each, whether t is pooled rather than Welch's.
# `single_precision` rounds the data and t to 32 bits, as the published functions do.
t_design <- function(cells, pooled, satterthwaite = FALSE, single_precision = FALSE) {
  list(
    groups = unname(type_members(cells)), pooled = rep_len(pooled, length(cells$types)),
    satterthwaite = satterthwaite, single_precision = single_precision
  )
}

# One ranked list for each type.
#   statistic   "gap", "t", "cohen_d" or "difference"; or "f", which gives one list in all.
#   direction   Which end comes first: "hypo", "hyper" or "either".
#   signed      Whether the type's mean must differ from the rest in that direction.
#   tested      Whether a probe must be significant.
ranking <- function(statistic, direction, size, tested = FALSE, signed = TRUE, min_gap = -Inf) {
  list(
    statistic = statistic, direction = direction, size = size, tested = tested,
    signed = signed, min_gap = min_gap
  )
}

significance <- function(adjustment = "BH", level = 0.05) {
  list(adjustment = adjustment, level = level)
}

# Fills any number of rankings in one pass over the data. `rows` has, for each ranking, the rows of
# each type, best first. `complete` and `incomplete` count the probes that were not skipped.
rank_probes <- function(cells, design, rankings, test = significance(), threads = NULL) {
  # Rankings that differ only in size share the longest list.
  kind <- vapply(rankings, function(x) paste(x[names(x) != "size"], collapse = " "), "")
  size <- vapply(rankings, `[[`, 0, "size")
  longest <- order(-size)[!duplicated(kind[order(-size)])]
  check_list_memory(size[longest], cells, threads)
  found <- run_pass(cells$data, function(read, blocks) {
    # The means of replicate probes come as a last block.
    reader <- function(i) if (i == length(blocks) + 1L) cells$data$averaged$values else read(i)
    rust(
      wrap__rank_probes, reader = reader, design = design, requests = rankings[longest],
      test = test, size = cells$data$n_probes, skipped = cells$skipped,
      hold = !is.null(cells$data$held), heads = as.integer(cells$data$averaged$rows),
      runtime = runtime(threads, "Ranking probes")
    )
  }, progress_reporter("Reading probes", environment()))
  check_scales(found$sampled, found$range, cells$data, unlist(design$groups))
  report_incomplete(found, cells$data$arg)
  hold_rows(cells$data$held, found$held_rows, found$held_values)
  found$rows <- Map(function(size, lists) {
    stats::setNames(
      lapply(lists, function(rows) rows[seq_len(min(size, length(rows)))]), cells$types
    )
  }, size, found$rows[match(kind, kind[longest])])
  found
}

# Each thread keeps up to twice a list's size for each type, at 32 bytes a probe, in vectors that
# grow by doubling.
check_list_memory <- function(sizes, cells, threads) {
  kept <- pmin(2 * sizes * resolve_threads(threads), cells$data$n_probes)
  check_memory(
    2 * 32 * sum(kept) * length(cells$types), "Ranking that many markers", "Ask for fewer."
  )
}

# For each type, the rows of several rankings one after another, without repeats.
join_lists <- function(lists) lapply(do.call(Map, c(list(c), unname(lists))), unique)

report_incomplete <- function(found, arg) {
  if (found$infinite > 0) {
    warn(
      "infinite", "`%s` has infinite values at %s. They were treated as missing.",
      arg, count_of(found$infinite, "probe")
    )
  }
  if (found$incomplete == 0) {
    return(invisible())
  }
  most <- found$complete < found$incomplete
  report <- if (found$complete == 0) abort else if (most) warn else note
  report(
    "missing", "Left out %s of the %s in `%s`, for a missing value in some sample.%s",
    with_commas(found$incomplete), count_of(found$complete + found$incomplete, "probe"), arg,
    if (most) " Remove the samples with most missing values." else ""
  )
}

# A matrix with every score of each row of `values`. `type` is the number of the type to score each
# row for, or one for all; without it, each row is scored for the type with the widest gap.
score_probes <- function(values, design, type = integer(), threads = 1L) {
  scored <- rust(
    wrap__score_probes, values = values, design = design, targets = type,
    runtime = runtime(threads, "Scoring")
  )
  dimnames(scored$scores) <- list(NULL, scored$names)
  scored$scores
}

# Welch's t needs a variance from each type, and the pooled t needs one from some type.
check_replicates <- function(cells, pooled, pooled_hint) {
  check_not_atlas(cells, pooled)
  sizes <- type_sizes(cells)
  if (!pooled && any(sizes == 1L)) {
    abort(
      "replicates", "Welch's t needs two samples of a type, and %s only one: %s. Use %s.",
      count_of(sum(sizes == 1L), "type has", "types have"),
      enumerate(cells$types[sizes == 1L], 20L), pooled_hint
    )
  }
}

check_not_atlas <- function(cells, pooled) {
  if (sum(!is.na(cells$labels)) >= 3L && (pooled || any(type_sizes(cells) > 1L))) {
    return(invisible())
  }
  abort(
    "replicates",
    paste(
      "Each of the %d cell types has one sample, so nothing shows how samples of a type vary.",
      "Rank by gap with no test: build_panel(x, cell_type, test = FALSE)."
    ),
    length(cells$types)
  )
}

# The types that keep their column, given how many markers each has. `omit_hint` names the option.
types_with_markers <- function(counts, omit, omit_hint, remedies) {
  empty <- names(counts)[counts == 0L]
  if (length(empty) == 0L) {
    return(names(counts))
  }
  found <- sprintf(
    "No probe is eligible for %d of the %d cell types: %s.",
    length(empty), length(counts), enumerate(empty, 20L)
  )
  can_omit <- length(counts) - length(empty) >= 2L
  if (!omit || !can_omit) {
    abort(
      "markers", "%s Check the labels with sample_purity(), merge close types, %s%s.", found,
      remedies, if (can_omit) sprintf(". To leave such types out, set %s", omit_hint) else ""
    )
  }
  warn("omitted", "%s They have no column, and their cells will be counted as other types.", found)
  names(counts)[counts > 0L]
}

describe_counts <- function(counts) enumerate(paste(names(counts), with_commas(counts)), 20L)

report_shortfall <- function(counts, wanted, report = note) {
  short <- counts[counts > 0L & counts < wanted]
  if (is.finite(wanted) && length(short) > 0L) {
    report(
      "shortfall", "Fewer than %s probes are eligible for %s, so all were taken: %s.",
      with_commas(wanted), count_of(length(short), "cell type"), describe_counts(short)
    )
  }
}

report_negative_gaps <- function(gap, type, min_gap_hint) {
  negative <- c(table(factor(type, unique(type))[gap < 0]))
  if (any(negative > 0L)) {
    warn(
      "gap",
      paste(
        "%s a negative gap, so the type's samples overlap the others there: %s. Ask for fewer",
        "markers or set %s, and look for a mislabelled sample with sample_purity()."
      ),
      count_of(sum(negative), "marker has", "markers have"),
      describe_counts(negative[negative > 0L]), min_gap_hint
    )
  }
}
