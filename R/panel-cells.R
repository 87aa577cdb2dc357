# Sorted cells, ready for the engine. They are a list:
#   data      From as_methylation(). It is never subset or copied. With suffixed IDs, it gains
#             `averaged`: the `rows` that stand for replicate probes, and their mean `values`.
#             If it is read on demand, it gains `held`: an environment with the `rows` that
#             rank_probes() has chosen and their `values`, so that they are not read again.
#   labels    The type of each sample; NA for a sample that is set aside.
#   types     The types that get markers and a column. Other labels count among "the rest".
#   skipped   The rows to leave out, in order.
#   removed   How many rows each reason left out.

# `ids` is what survey_ids() found, for the filters.
as_sorted_cells <- function(data, labels, types, types_arg) {
  check_probe_ids(data)
  if (is.function(data$values)) data$held <- new.env(parent = emptyenv())
  ids <- rust(wrap__survey_ids, ids = data$probes)
  if (!ids$ascii) ids$repeated <- which(duplicated(data$probes))
  cells <- list(
    data = data, labels = labels, types = check_types(types, labels, types_arg),
    skipped = integer(), removed = integer(), ids = ids
  )
  unnamed <- c(ids$unnamed, if (anyNA(data$probes)) which(is.na(data$probes)))
  if (length(unnamed) > 0L) {
    note("unnamed", "Left out %s of `%s` with no ID.", count_of(length(unnamed), "row"), data$arg)
    cells <- skip_rows(cells, unnamed, "no ID")
  }
  repeated <- setdiff(ids$repeated, unnamed)
  report_matching(list(suffixed = 0L, repeated = unique(data$probes[repeated])), data$arg)
  if (length(repeated) > 0L) skip_rows(cells, repeated, "repeated ID") else cells
}

skip_rows <- function(cells, rows, reason) {
  before <- length(cells$skipped)
  if (length(rows) > 0L) {
    cells$skipped <- which(tabulate(c(cells$skipped, rows), cells$data$n_probes) > 0L)
  }
  cells$removed[reason] <- length(cells$skipped) - before
  cells
}

check_types <- function(types, labels, arg) {
  if (!is.atomic(types)) {
    abort("argument", "`%s` must be a vector of cell types, but it is %s.", arg, describe(types))
  }
  types <- unique(as.character(types))
  unknown <- setdiff(types, labels)
  if (length(unknown) > 0L) {
    abort(
      "labels", "`%s` names %s that no sample has: %s. The samples' types are %s.",
      arg, count_of(length(unknown), "cell type"), enumerate(unknown),
      enumerate(unique(labels), 20L)
    )
  }
  if (length(types) < 2L || length(unique(labels)) > max_cell_types) {
    abort(
      "labels", "A panel needs from 2 to %d cell types, but `%s` gives %s: %s.", max_cell_types,
      arg, with_commas(if (length(types) < 2L) length(types) else length(unique(labels))),
      enumerate(types)
    )
  }
  types
}

# The columns of each type, those that get markers first.
type_members <- function(cells) {
  split(seq_along(cells$labels), factor(cells$labels, union(cells$types, cells$labels)))
}

type_sizes <- function(cells) lengths(type_members(cells))[seq_along(cells$types)]

without_other_types <- function(cells) {
  cells$labels[!cells$labels %in% cells$types] <- NA
  cells
}

note_other_types <- function(cells) {
  others <- setdiff(cells$labels, c(cells$types, NA))
  if (length(others) > 0L) {
    note(
      "types", "No column for %s: %s. Their samples still count among the others.",
      count_of(length(others), "cell type"), enumerate(others, 20L)
    )
  }
}
