# Guo & Teschendorff (2026) advise this many markers of each type with a gap above `strong_gap`.
advised_markers <- 50L

#' Check a panel against published advice
#'
#' Counts each cell type's markers by the width of their gap, and applies the advice of Guo and
#' Teschendorff.
#'
#' * Aim for about 50 markers of each type with a gap above 0.3, balanced across the types. Spare
#'   markers protect against probes that fail quality control.
#' * When over 70% of the markers have a gap above 0.5, optimising further on a few mixtures is
#'   likely to do harm.
#' * Hypomethylated markers suit adult, differentiated cells. Cord blood and progenitors may need
#'   hypermethylated ones too.
#'
#' 0.3 is advice and not a filter: close subtypes, such as naive and memory T cells, have few such
#' markers in any panel.
#'
#' @param object A panel.
#' @param ... Not used.
#' @return An `epiprism_panel_summary` object, with the `advice` as text, and `by_type`: each type's
#'   `samples` (if known), `markers`, `median_gap`, the markers that are `strong` (a gap above 0.3)
#'   and `negative`, and whether the type is `weak`. `as.data.frame()` gives that table.
#' @references Guo and Teschendorff (2026), on the gap specificity score.
#' @examples
#' summary(get_panel("blood12_epic"))
#' @export
summary.epiprism_panel <- function(object, ...) {
  types <- colnames(panel_centroids(object))
  gaps <- unname(split(object$markers$gap, factor(object$markers$cell_type, types)))
  labels <- object[["samples"]]$cell_type
  by_type <- data.frame(
    cell_type = types,
    samples = if (is.null(labels)) NA_integer_ else tabulate(match(labels, types), length(types)),
    markers = lengths(gaps), median_gap = vapply(gaps, stats::median, 0),
    strong = vapply(gaps, function(gap) sum(gap > strong_gap), 0L),
    negative = vapply(gaps, function(gap) sum(gap < 0), 0L), weak = types %in% weak_types(object)
  )
  advice <- if (isFALSE(object$on_beta)) {
    "The panel does not hold beta values, so the advice on gaps does not apply."
  } else {
    c(type_advice(by_type), panel_advice(object$markers, by_type))
  }
  new_result(
    list(name = object$name, by_type = by_type, advice = advice),
    "panel_summary"
  )
}

type_advice <- function(table) {
  about <- function(which, text) {
    if (any(which, na.rm = TRUE)) sprintf(text, enumerate(table$cell_type[which(which)], 20L))
  }
  c(
    about(table$weak, "Weak markers: %s. Expect larger errors, or merge each with a close type."),
    about(
      !table$weak & table$strong < 0.8 * advised_markers,
      "Short of the advised 50 markers with a gap above 0.3, so with few to spare: %s."
    ),
    about(
      table$negative > 0L,
      "Some markers overlap the other types: %s. Try fewer, and sample_purity()."
    ),
    about(table$samples < 3L, "Under three samples, so the gaps look wider than they are: %s.")
  )
}

panel_advice <- function(markers, table) {
  wide <- mean(markers$gap > 0.5)
  c(
    if (!any(table$weak) && all(table$strong >= 0.8 * advised_markers)) {
      "Every type has about the advised 50 markers with a gap above 0.3, or more."
    },
    if (max(table$markers) > 2 * min(table$markers)) {
      sprintf("Unbalanced: from %d to %d markers a type.", min(table$markers), max(table$markers))
    },
    if (wide > 0.7) {
      sprintf(
        "%.0f%% of the markers have a gap above 0.5. Optimising on a few mixtures may do harm.",
        100 * wide
      )
    },
    if (identical(unique(markers$direction), "hypo")) {
      "All markers are hypomethylated. Cord blood and progenitors may need both directions."
    },
    if (anyNA(table$samples)) "These gaps are between centroids. Those of samples are narrower."
  )
}

#' @export
as.data.frame.epiprism_panel_summary <- function(x, ...) {
  check_result(x, "panel_summary")$by_type
}

#' @export
print.epiprism_panel_summary <- function(x, ...) {
  table <- as.data.frame(x)
  cat(sprintf("Panel: %s\n\n", x$name))
  print_rounded(table[colSums(!is.na(table)) > 0L])
  cat("", strwrap(paste("*", x$advice), exdent = 2L), sep = "\n")
  invisible(x)
}
