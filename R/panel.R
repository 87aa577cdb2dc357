# `markers` has a row for each choice of a probe, so a probe may be there for several types. Its
# first columns are `probe`, `cell_type` and `gap`. `...` are further fields.
new_panel <- function(centroids, markers, name, ...) {
  new_result(
    list(name = name, centroids = centroids, markers = markers, ...),
    "panel"
  )
}

is_panel <- function(x) inherits(x, "epiprism_panel")

# Without the sorted samples, a probe is credited to the type whose centroid lies furthest outside
# the range of the others. That distance is an upper bound on its gap specificity score.
panel_from_centroids <- function(centroids, name) {
  distance <- vapply(seq_len(ncol(centroids)), function(type) {
    others <- asplit(centroids[, -type, drop = FALSE], 2L)
    own <- centroids[, type]
    pmax(do.call(pmin, unname(others)) - own, own - do.call(pmax, unname(others)))
  }, numeric(nrow(centroids)))
  type <- max.col(distance, ties.method = "first")
  markers <- data.frame(
    probe = rownames(centroids), cell_type = colnames(centroids)[type],
    gap = distance[cbind(seq_along(type), type)]
  )
  new_panel(centroids, markers, name)
}

#' Reference panels
#'
#' A panel holds the mean methylation of each cell type at its marker probes. It comes from
#' [build_panel()] or [get_panel()], and can be stored with [saveRDS()]. Wherever a panel is taken,
#' the path of that file will do, or that of a table of centroids, such as
#' `write.csv(as.matrix(panel), path)` makes. A table does not keep `$variation`.
#'
#' `$markers` has a row for each marker and the type that it marks. In a built panel its `gap` is
#' the gap specificity score: the distance between the samples of that type and all others. In a
#' published panel, whose samples are not at hand, it is the distance between the centroids, which
#' is never smaller.
#'
#' A built panel also has `$variation`: how donors vary, and further markers, for the
#' [weighted-method]. Where a type has few donors, their values at those markers can be worked out
#' from it; `as.matrix()` gives the centroids alone.
#'
#' @param x A panel.
#' @param row.names,optional,... Not used.
#' @return `as.matrix()` gives the centroids, probes by cell types. `as.data.frame()` gives
#'   `$markers` beside those centroids. `plot()` gives a ggplot: a heat map of the markers, grouped
#'   by the type that they mark.
#' @examples
#' panel <- get_panel("blood6_epic")
#' panel
#' head(as.data.frame(panel))
#' plot(panel)
#' @name epiprism_panel
NULL

#' @rdname epiprism_panel
#' @export
print.epiprism_panel <- function(x, ...) {
  centroids <- panel_centroids(x)
  cat(sprintf(
    "Panel: %s\n%s, %s\n\n",
    x$name, count_of(nrow(centroids), "probe"), count_of(ncol(centroids), "cell type")
  ))
  gaps <- split(x$markers$gap, factor(x$markers$cell_type, colnames(centroids)))
  print(data.frame(
    markers = lengths(gaps),
    `median gap` = round(vapply(gaps, stats::median, 0), 2L),
    `gap > 0.3` = vapply(gaps, function(gap) sum(gap > strong_gap), 0L),
    check.names = FALSE
  ))
  weak <- weak_types(x)
  if (length(weak) > 0L) {
    cat(sprintf("\nWeak markers (median gap of %.1f or less): %s\n", strong_gap, toString(weak)))
  }
  invisible(x)
}

# Guo & Teschendorff (2026) advise markers with a gap above this.
strong_gap <- 0.3

weak_types <- function(panel) {
  gaps <- split(panel$markers$gap, factor(panel$markers$cell_type, colnames(panel$centroids)))
  names(Filter(function(gap) !isTRUE(stats::median(gap) > strong_gap), gaps))
}

#' @rdname epiprism_panel
#' @export
as.matrix.epiprism_panel <- function(x, ...) panel_centroids(x)

#' @rdname epiprism_panel
#' @export
as.data.frame.epiprism_panel <- function(x, row.names = NULL, optional = FALSE, ...) { # nolint
  centroids <- panel_centroids(x)[x$markers$probe, , drop = FALSE]
  data.frame(x$markers, centroids, row.names = NULL, check.names = FALSE)
}
