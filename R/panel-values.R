# The values of sorted cells at chosen probes. `data` is the `data` of as_sorted_cells().

# Some rows of the data, for all samples, as a matrix named by probe, or by site.
probe_values <- function(data, rows, threads = 1L) {
  ids <- if (is.null(data$averaged)) data$probes[rows] else probe_sites(data$probes[rows])
  values <- matrix(0, length(rows), data$n_samples, dimnames = list(ids, data$samples))
  open <- seq_along(rows)
  for (known in list(data$averaged, data$held)) {
    place <- match(rows[open], known$rows, 0L)
    if (any(place > 0L)) values[open[place > 0L], ] <- known$values[place, ]
    open <- open[place == 0L]
  }
  if (length(open) > 0L) {
    matched <- list(rows = rows[open], markers = seq_along(open))
    values[open, ] <- take_markers(data, matched, NULL, threads)
  }
  values
}

# A probe that marks several types has a row for each, and R makes a few copies of them all.
check_marker_memory <- function(n_rows, data, arg) {
  check_memory(
    8 * 4 * n_rows * (data$n_samples + 12), "A panel of that many markers",
    sprintf("Lower %s.", arg)
  )
}

# Rows by the names that probe_values() gives them.
values_named <- function(cells, ids, threads = 1L) {
  skipped <- setdiff(cells$skipped, cells$data$averaged$rows)
  matched <- match_probes(ids, replace(cells$data$probes, skipped, ""))
  probe_values(cells$data, matched$rows, threads)
}

# Adds the `values` of some `rows` to those that are `held`.
hold_rows <- function(held, rows, values) {
  new <- !rows %in% held$rows
  if (any(new)) {
    held$values <- rbind(held$values, values[new, , drop = FALSE])
    held$rows <- c(held$rows, rows[new])
  }
}

# Each type's mean or median, as a matrix of probes by types.
type_centres <- function(values, cells, centre = "mean", threads = 1L) {
  members <- unname(type_members(cells)[seq_along(cells$types)])
  centres <- if (centre == "mean") {
    rust(wrap__group_means, values = values, groups = members, runtime = runtime(threads))
  } else {
    do.call(cbind, lapply(members, function(columns) row_medians(values[, columns, drop = FALSE])))
  }
  dimnames(centres) <- list(rownames(values), cells$types)
  centres
}

row_medians <- function(x) {
  sorted <- matrix(x[order(row(x), x)], ncol(x))
  (sorted[(ncol(x) + 1L) %/% 2L, ] + sorted[ncol(x) %/% 2L + 1L, ]) / 2
}
