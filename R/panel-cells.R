# Sorted cells, ready for the engine. They are a list:
#   data      From as_methylation(). It is never subset or copied. With suffixed IDs, it gains
#             `averaged`: the `rows` that stand for replicate probes, and their `means`.
#   labels    The type of each sample; NA for a sample that is set aside.
#   types     The types that get markers and a column. Other labels count among "the rest".
#   skipped   The rows to leave out, in order.
#   removed   How many rows each reason left out.

# `ids` is what survey_ids() found, for the filters.
as_sorted_cells <- function(data, labels, types, types_arg) {
  check_probe_ids(data)
  ids <- rust(.Call(wrap__survey_ids, data$probes))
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

# The labels, from a vector, a table of samples or its file, or a named column of a container.
# A stray space does not make a new type.
sample_types <- function(cell_type, x, data, arg = "cell_type") {
  if (is.character(cell_type) && length(cell_type) == 1L && data$n_samples > 1L) {
    cell_type <- types_named_by(cell_type, x, data, arg)
  }
  if (length(dim(cell_type)) != 2L) {
    return(trimws(as_cell_types(cell_type, data, arg)))
  }
  column <- if (ncol(cell_type) == 1L) 1L else grep("(?i)^cell[ ._]?type$", colnames(cell_type))[1L]
  trimws(types_from_table(cell_type, column, data, arg))
}

types_named_by <- function(name, x, data, arg) {
  column <- if (isS4(x)) tryCatch(x[[name]], error = function(cause) NULL)
  if (is.null(column) && !utils::file_test("-f", name)) {
    abort(
      "labels", "`%s` is \"%s\", but there is no such sample sheet, and `%s` has no %s. %s",
      arg, name, data$arg, "sample column of that name", "Give the type of each sample."
    )
  }
  column %||% read_sample_sheet(name)
}

types_from_table <- function(table, column, data, arg) {
  if (is.na(column)) {
    abort(
      "labels", "`%s` must be a table with a row for each sample and a column CellType; it has %s.",
      arg, if (is.null(colnames(table))) "no named columns" else enumerate(colnames(table))
    )
  }
  table <- align_samples(as.data.frame(table, optional = TRUE), data, arg)
  as_cell_types(unname(table[[column]]), data, arg)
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

# Some rows of the data, for all samples, as a matrix named by probe, or by site.
probe_values <- function(data, rows, threads = 1L) {
  if (length(rows) == 0L) {
    return(matrix(0, 0L, data$n_samples))
  }
  ids <- if (is.null(data$averaged)) data$probes[rows] else probe_sites(data$probes[rows])
  values <- take_markers(data, list(rows = rows, markers = seq_along(rows)), ids, threads)
  place <- match(rows, data$averaged$rows, 0L)
  if (any(place > 0L)) values[place > 0L, ] <- data$averaged$means[place, ]
  values
}

# The same by the names that probe_values() gives.
values_named <- function(cells, ids, threads = 1L) {
  skipped <- setdiff(cells$skipped, cells$data$averaged$rows)
  matched <- match_probes(ids, replace(cells$data$probes, skipped, ""))
  probe_values(cells$data, matched$rows, threads)
}

type_centres <- function(values, cells, centre = "mean") {
  summarise <- if (centre == "mean") rowMeans else row_medians
  members <- type_members(cells)[seq_along(cells$types)]
  centres <- lapply(members, function(columns) summarise(values[, columns, drop = FALSE]))
  matrix(
    unlist(centres, use.names = FALSE), nrow(values), length(members),
    dimnames = list(rownames(values), cells$types)
  )
}

row_medians <- function(x) {
  sorted <- matrix(x[order(row(x), x)], ncol(x))
  (sorted[(ncol(x) + 1L) %/% 2L, ] + sorted[ncol(x) %/% 2L + 1L, ]) / 2
}

# Gives whether the markers are beta values. The engine takes any scale, but not a mixture of them.
check_marker_scale <- function(values, cells) {
  if (nrow(values) == 0L) {
    return(TRUE)
  }
  used <- which(!is.na(cells$labels))
  summary <- summarise_columns(values)[used, , drop = FALSE]
  beta <- scale_of(summary) == "beta"
  far <- !beta & (summary[, "max"] > 2 | summary[, "min"] < -1)
  arg <- cells$data$arg
  if (any(beta) && any(far) && nrow(values) >= 20L) {
    abort(
      "scale", "`%s` has beta values in %s, but not in %s (%s). Put all samples on one scale.",
      arg, count_of(sum(beta), "sample"), enumerate(labels_at(colnames(values), used[far])),
      describe_range(summary[far, , drop = FALSE])
    )
  }
  on_beta <- scale_of(pooled(summary)) == "beta"
  if (!on_beta) {
    warn(
      "scale",
      paste(
        "The markers in `%s` range from %s, so they are not beta values, and the panel and its",
        "gaps are on that scale. For beta values, give build_panel() scale = \"m\" or \"percent\"."
      ),
      arg, describe_range(summary)
    )
  }
  on_beta
}
