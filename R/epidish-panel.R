#' Build a panel as EpiDISH does
#'
#' For each cell type, takes the significantly hypomethylated probes with the widest gap between
#' its samples and all the others. [build_panel()] does the same with more choices, and gives a
#' panel object.
#'
#' The arguments and numbers are those of EpiDISH, which rounds the data to 32 bits for t and gives
#' Welch's t n - 2 degrees of freedom. For a small group that passes thousands of probes by chance,
#' so `fdr.threshold` is no real false discovery rate: the gap does the selecting.
#'
#' @section Differences from EpiDISH:
#' * A type with no eligible probe, or with one sample under Welch's t, is an error; it does not
#'   vanish from the panel. So is a sample with no label.
#' * A probe that is constant within the type and within the rest, but differs between them, has an
#'   infinite t and is eligible.
#' * Named rows of `cell.types.info` are aligned with the samples by name.
#' * Probes with missing values are left out, as are later rows with the same name.
#' * Markers with a negative gap, and data that are not beta values, give a warning.
#'
#' @param dnam.matrix Beta values of sorted cells, probes by samples, in any form that
#'   [deconvolve()] takes.
#' @param cell.types.info A table with a row for each sample and a column `CellType`.
#' @param panel.cell.types The types that get markers and a column. Samples of other types count
#'   among the rest.
#' @param n.probes The number of markers for each type; `Inf` takes all that are eligible.
#' @param fdr.threshold The adjusted p-value that a marker must be below.
#' @param p.adjust.method One of [p.adjust.methods].
#' @param summary.method Whether the panel holds each type's `"mean"` or `"median"`.
#' @param equal.variance Whether t is pooled rather than Welch's.
#' @param min.gap The least gap that a marker may have.
#' @param omit.empty Whether to leave out a type with no eligible probe, rather than stop.
#' @inheritParams deconvolve
#' @return A list: `DetailedResults`, a data frame of each type's markers in rank order (`ProbeID`,
#'   `GapScore`, `AbsEffectSize`, `Zstatistic` and the unadjusted `Pvalue`), and `ReferencePanel`, a
#'   matrix of markers by types.
#' @references Guo and Teschendorff (2026), on the gap specificity score.
#' @examples
#' set.seed(1)
#' sorted <- simulate_sorted_cells()
#' info <- data.frame(CellType = sorted$cell_type)
#' built <- ConstructDNAmPanel(sorted$beta, info, unique(info$CellType), n.probes = 10)
#' head(built$DetailedResults$NK)
#' head(built$ReferencePanel)
#' @export
# nolint start: object_name_linter.
ConstructDNAmPanel <- function(dnam.matrix, cell.types.info, panel.cell.types, n.probes = 100,
                               fdr.threshold = 0.05, p.adjust.method = "BH",
                               summary.method = "mean", equal.variance = FALSE, min.gap = -Inf,
                               omit.empty = FALSE, threads = NULL) {
  # nolint end
  wanted <- ranking(
    "gap", "hypo", check_marker_count(n.probes, "n.probes"),
    tested = TRUE, min_gap = check_number(min.gap, "min.gap", finite = FALSE)
  )
  test <- significance(
    check_choice(p.adjust.method, stats::p.adjust.methods, "p.adjust.method"),
    check_number(fdr.threshold, "fdr.threshold", 0, 1)
  )
  centre <- check_choice(summary.method, c("mean", "median"), "summary.method")
  pooled <- check_flag(equal.variance, "equal.variance")
  omit <- check_flag(omit.empty, "omit.empty")

  data <- as_methylation(dnam.matrix, "dnam.matrix", threads = threads)
  labels <- published_labels(cell.types.info, data, "cell.types.info")
  cells <- as_sorted_cells(data, labels, panel.cell.types, "panel.cell.types")
  check_replicates(cells, pooled, "equal.variance = TRUE")
  design <- t_design(cells, pooled, single_precision = TRUE)
  rows <- rank_probes(cells, design, list(wanted), test, threads)$rows[[1L]]
  check_marker_memory(2 * sum(lengths(rows)), data, "`n.probes`")
  values <- probe_values(cells$data, unique(unlist(rows, use.names = FALSE)), threads)
  check_marker_scale(values, cells)
  remedies <- "or relax `fdr.threshold` or `min.gap`"
  kept <- types_with_markers(lengths(rows), omit, "omit.empty = TRUE", remedies)
  note_other_types(cells)
  report_shortfall(lengths(rows), wanted$size)
  list(
    DetailedResults = detailed_results(values, rows, cells, design)[kept],
    ReferencePanel = type_centres(values, cells, centre)[, kept, drop = FALSE]
  )
}

published_labels <- function(info, data, arg) {
  if (is_path(info)) info <- sample_frame(info, arg)
  if (!"CellType" %in% colnames(info)) {
    abort(
      "labels", "`%s` must be a table with a row for each sample and a column CellType; it has %s.",
      arg, enumerate(colnames(info) %||% "no named columns")
    )
  }
  sample_labels("CellType", c(data, published = TRUE), arg, list(info))
}

# `values` has each of `rows` once, in their order.
detailed_results <- function(values, rows, cells, design) {
  type <- rep(seq_along(rows), lengths(rows))
  rows <- unlist(rows, use.names = FALSE)
  values <- values[match(rows, unique(rows)), , drop = FALSE]
  rounded <- score_probes(values, design, type)
  exact <- score_probes(values, t_design(cells, design$pooled), type)
  report_negative_gaps(exact[, "gap_hypo"], cells$types[type], "min.gap = 0")
  columns <- list(
    ProbeID = rownames(values), GapScore = exact[, "gap_hypo"],
    AbsEffectSize = abs(exact[, "difference"]), Zstatistic = rounded[, "t"], Pvalue = rounded[, "p"]
  )
  lapply(split(seq_along(type), factor(cells$types[type], cells$types)), function(own) {
    bare_data_frame(lapply(columns, `[`, own), columns$ProbeID[own])
  })
}
