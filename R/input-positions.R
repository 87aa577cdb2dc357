# Rows named by genomic position.

positions_advice <- paste(
  "Those are genomic positions, so the probes' positions are needed: give `positions` to",
  "deconvolve() or read_bisulfite(), in the genome build of the data. It can be the array's",
  "manifest from Illumina or sesame (such as EPIC.hg38.manifest.tsv.gz), a data frame or a GRanges."
)

# The share of probes under which matches may be chance. With positions from another build, a file
# of all 28 million CpGs meets a few in a hundred, and a sparse one, as from RRBS, fewer.
chance_share <- function(lines) pmin(0.1, pmax(0.02, 0.1 * lines / 28e6))

look_like_positions <- function(ids) {
  length(ids) > 0L && mean(rust(wrap__are_positions, ids = utils::head(ids, 64L))) > 0.5
}

# The row names of `data`, with positions replaced by the IDs of the probes there.
probes_at_positions <- function(data, ids, positions) {
  rows <- data$probes
  if (look_like_positions(ids) || (is.null(positions) && !look_like_positions(rows))) {
    return(rows)
  }
  place <- sprintf("`%s`", data$arg)
  if (is.null(positions)) abort_none_found(ids, place, rows, positions_advice)
  if (!any(rust(wrap__are_positions, ids = rows))) {
    return(rows)
  }
  name_positions(rows, as_manifest(positions, ids), ids, place, rows)
}

# `lines` counts the rows of the data, of which `rows` may be only some.
name_positions <- function(rows, manifest, ids, place, examples, lines = length(rows)) {
  hits <- match_positions(rows, manifest, place, examples, lines)
  # Replicate probes share a position, and the ID without a suffix stands for all of them.
  row <- hits$row
  probe <- manifest$probe[hits$site]
  shared <- row %in% row[duplicated(row)] | !probe %in% ids
  probe[shared] <- probe_sites(probe[shared])
  note(
    "positions", "Matched %s to rows of %s by position.",
    count_of(length(unique(row)), "probe"), place
  )
  replace(rows, row, probe)
}

# list(row, site): the `rows` at a probe of the manifest. A `reach` of 1 takes in the minus strand.
match_positions <- function(rows, manifest, place, examples, lines, reach = 0L) {
  hits <- rust(wrap__find_positions, ids = rows, manifest = manifest)
  meets <- function(shift) hits$offset %in% (shift + 0:reach)
  tally <- list(
    lines = lines, matches = vapply(-1:1, function(shift) sum(meets(shift)), 0),
    found = length(unique(hits$site[meets(0L)])), examples = examples,
    shares_chromosome = look_like_positions(examples) ==
      look_like_positions(paste0(utils::head(manifest$chromosome, 64L), ":1"))
  )
  check_placing(tally, manifest, place, strict = TRUE)
  lapply(hits[c("row", "site")], `[`, meets(0L))
}

# Stops where the positions of the data and of the probes do not agree. In the `tally`, `matches`
# counts the rows that meet a probe moved by -1, 0 and 1 bases, and `found` the probes that were
# met. Unless `strict`, so few matches that they could be chance are only a warning.
check_placing <- function(tally, manifest, place, strict) {
  matches <- tally$matches
  found <- tally$found
  possible <- min(length(manifest$probe), if (!strict) tally$lines / 2)
  needed <- chance_share(tally$lines) * possible
  sides <- sprintf(
    "%s of %s are at a position in %s. The probes are like %s, and its rows like %s.",
    with_commas(found), count_of(length(manifest$probe), "probe"), place,
    toString(utils::head(sprintf(
      "%s (%s:%.0f)", manifest$probe[1:2], manifest$chromosome[1:2], manifest$position[1:2]
    ), length(manifest$probe))),
    toString(utils::head(tally$examples, 3L))
  )
  if (sum(matches, tally$shares_chromosome) == 0) {
    abort(
      "overlap", "%s No chromosome name is shared. Name the chromosomes alike on both sides.", sides
    )
  }
  best <- c(1L, 3L)[which.max(matches[-2L])]
  beyond_chance <- matches[best] >= needed && matches[best] - matches[2L] >= 3
  if (matches[best] > 1.5 * matches[2L] && beyond_chance) {
    abort(
      "overlap",
      paste(
        "%s With the probes one base %s, %s would match, not %s: one side probably counts from 0.",
        "Give both as the position of the C on the plus strand, counted from 1."
      ),
      sides, if (best == 1L) "lower" else "higher", count_of(matches[best], "row"),
      with_commas(matches[2L])
    )
  }
  if (found < max(1, needed)) {
    (if (strict || found == 0L) abort else warn)(
      "overlap",
      paste(
        "%s So few can match by chance, and the two are probably on different genome builds. Give",
        "`positions` in the build of the data: Illumina's 450k and EPIC manifests are on hg19, and",
        "its EPICv2 manifest on hg38."
      ),
      sides
    )
  }
}
