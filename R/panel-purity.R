purity_option_names <- c(
  "array", "exclude", "annotation", "detection_p", "cpg_only", "types", "scale", "threads", "assay"
)

#' Methylation purity of sorted samples
#'
#' Finds contaminated and mislabelled samples before they spoil a panel. One wrong label can close
#' the gaps of two cell types.
#'
#' Builds minfi's library from all the samples (`ranker = "minfi_both"` in [build_panel()]) and
#' projects each sample on it by non-negative least squares. A sample's purity is the share of its
#' own type. The sum is free, so purity may exceed 1. A type for which minfi's strict test passes
#' under ten probes takes its largest differences with no test.
#'
#' @inheritParams build_panel
#' @param n The number of markers for each type, half in each direction.
#' @param leave_out Whether to leave each sample out of its own type's centroid. That is stricter,
#'   as a sample in a small group partly defines its own target. A type's only sample gets `NA`.
#' @param threshold The purity that a sample must exceed. Salas et al. kept those above 0.85.
#' @param ... The probe filters of [build_panel()], and its `types`, `scale` and `threads`.
#' @return An `epiprism_purity` object, with a warning that names any flagged sample. It has
#'   * `samples`: each `sample`, its `cell_type` and `purity`, the `other` type with the largest
#'     share and that `other_share`, whether it is `flagged`, and whether it looks `mislabelled`
#'     (flagged, with another type's share above its own);
#'   * `fractions`: all the shares, samples by types.
#'
#'   `as.data.frame()` gives `samples`, and `plot()` draws the purities.
#' @references Salas et al. (2022) \doi{10.1038/s41467-021-27864-7}.
#' @examples
#' set.seed(1)
#' sorted <- simulate_sorted_cells()
#' sorted$cell_type["NK_2"] <- "CD8T"
#' purity <- sample_purity(sorted$beta, sorted$cell_type)
#' purity
#' plot(purity)
#' @export
sample_purity <- function(x, cell_type, n = 100, leave_out = FALSE, threshold = 0.85, ...,
                          assay = NULL) {
  n <- check_count(n, "n", min = 2)
  leave_out <- check_flag(leave_out, "leave_out")
  threshold <- check_number(threshold, "threshold", 0, 1)
  options <- panel_options(list(..., assay = assay), purity_option_names)
  once_per_kind({
    cells <- without_other_types(prepare_cells(x, cell_type, options))
    values <- probe_values(cells$data, purity_markers(cells, n, options), options$threads)
    check_marker_scale(values, cells)
    fractions <- project_samples(values, cells, leave_out, options$threads)
    purity <- new_purity(fractions, cells$labels[!is.na(cells$labels)], threshold)
    report_impurity(purity$samples[purity$samples$flagged, ], threshold)
    purity
  })
}

purity_markers <- function(cells, n, options) {
  untested <- rankings_for("minfi_both", n, length(cells$types), replace(options, "test", FALSE))
  choice <- choose_markers(cells, "minfi_both", n, options, untested)[[1L]]
  short <- lengths(choice$rows) < min(n, 10L)
  if (any(short)) {
    note(
      "shortfall",
      "Few probes pass minfi's test for %s (%s), so the largest differences were used.",
      count_of(sum(short), "cell type"), enumerate(cells$types[short], 20L)
    )
    choice$rows[short] <- join_lists(choice$further)[short]
  }
  rows <- unique(unlist(choice$rows, use.names = FALSE))
  check_marker_memory(length(rows), cells$data, "`n`")
  rows
}

project_samples <- function(values, cells, leave_out, threads) {
  estimator <- cp_estimator("free")
  centroids <- type_centres(values, cells)
  check_identifiable(centroids, nrow(centroids), "the library", "x", estimator)
  project <- function(centroids, samples) {
    estimator$fit(centroids, values[, samples, drop = FALSE], runtime(threads))$fractions
  }
  used <- which(!is.na(cells$labels))
  members <- type_members(cells)
  without <- function(sample) {
    type <- match(cells$labels[sample], cells$types)
    size <- length(members[[type]])
    if (size == 1L) {
      return(rep(NA_real_, ncol(centroids)))
    }
    centroids[, type] <- (size * centroids[, type] - values[, sample]) / (size - 1L)
    project(centroids, sample)
  }
  fractions <- if (leave_out) do.call(rbind, lapply(used, without)) else project(centroids, used)
  structure(fractions, dimnames = list(labels_at(cells$data$samples, used), cells$types))
}

new_purity <- function(fractions, labels, threshold) {
  own <- cbind(seq_along(labels), match(labels, colnames(fractions)))
  other <- cbind(seq_along(labels), max.col(replace(fractions, own, -1), ties.method = "first"))
  flagged <- fractions[own] <= threshold & !is.na(fractions[own])
  samples <- list2DF(list(
    sample = rownames(fractions), cell_type = labels, purity = fractions[own],
    other = replace(colnames(fractions)[other[, 2L]], which(fractions[other] == 0), NA),
    other_share = fractions[other], flagged = flagged,
    mislabelled = flagged & fractions[other] > fractions[own]
  ))
  new_result(
    list(samples = samples, fractions = fractions, threshold = threshold),
    "purity"
  )
}

report_impurity <- function(flagged, threshold) {
  if (nrow(flagged) == 0L) {
    return(invisible())
  }
  flagged <- flagged[order(flagged$purity), ]
  accounts <- sprintf(
    "%s (%.2f %s%s)", flagged$sample, flagged$purity, flagged$cell_type,
    ifelse(flagged$mislabelled, paste0("; looks like ", flagged$other), "")
  )
  warn(
    "purity", "%s a purity of %g or less: %s. Relabel or remove them, the worst first.",
    count_of(nrow(flagged), "sample has", "samples have"), threshold, enumerate(accounts)
  )
}

#' @export
as.data.frame.epiprism_purity <- function(x, ...) check_result(x, "purity")$samples

#' @export
print.epiprism_purity <- function(x, ...) {
  samples <- as.data.frame(x)
  cat(sprintf(
    "Purity of %s: median %.3f; %s at %g or less. The lowest:\n\n",
    count_of(nrow(samples), "sample"), stats::median(samples$purity, na.rm = TRUE),
    with_commas(sum(samples$flagged)), x$threshold
  ))
  print_rounded(utils::head(samples[order(samples$purity), ], max(5L, sum(samples$flagged))))
  invisible(x)
}
