#' Estimate cell fractions
#'
#' Regresses each sample on a reference panel, over the markers that the sample has.
#'
#' @section Methods:
#' * `"weighted"`, the default: robust regression that trusts each marker according to how little it
#'   varies between donors, and allows for the patterns in which donors of a type differ. A panel
#'   from [build_panel()] knows both, and holds further markers for this method. With any other
#'   panel, markers near 0 or 1 are taken to vary least. Fractions are non-negative, sum to 1, and
#'   are unchanged by an offset or a scale between batches. [weighted-method] has the details and
#'   the measured accuracy.
#' * `"rpc"`: robust partial correlations (Teschendorff et al. 2017). Huber regression with an
#'   intercept; negative coefficients become 0 and the rest are scaled to sum to 1.
#' * `"cp"`: constrained projection (Houseman et al. 2012). Least squares with non-negative
#'   fractions that sum to at most 1, or to exactly 1. `proportions(fit$fractions, 1)` rescales
#'   them.
#' * `"svr"`: linear support-vector regression (Newman et al. 2015) with nu of 0.25, 0.5 and 0.75,
#'   keeping the best fit. Unlike CBS in [epidish()], it returns the coefficients to the panel's
#'   scale, so that exact mixtures are recovered. Its fractions sum to 1.
#'
#' @section Input:
#' Probes are matched by ID. EPICv2 and MSA suffixes are set aside, and replicate probes averaged.
#' A missing or infinite value removes that marker for that sample alone, as does a stray value
#' outside -0.5 to 1.5 among beta values; in a panel, such a value is an error. Percentages are
#' recognised and converted; M-values must be declared with `scale`. A panel may have up to 500
#' cell types.
#'
#' @section Quality:
#' A sample is flagged, with one warning for the call, if it has values at under half of the
#' panel's markers, if its RMSE is above 0.3 (real blood gives under 0.1), or if its fit did not
#' converge. A sample that cannot be fitted is flagged and gets `NA`; the others are unaffected.
#'
#' A good fit does not show that the panel can tell two types apart. So with a panel from
#' [build_panel()], a warning names the types whose 95% interval, in the average sample, reaches
#' more than 0.1 each way. That is a fault of the panel, and flags no sample.
#'
#' @param x Beta values, probes in rows and samples in columns: a matrix, a data frame (IDs as row
#'   names or in a column), a `SummarizedExperiment` (including minfi's sets and a `BSseq`), an
#'   `eSet` (such as an `ExpressionSet`), a `DelayedMatrix` or the path of a file. Only the markers'
#'   rows are read.
#' @param panel A panel from [build_panel()] or [get_panel()], a name from [list_panels()], a matrix
#'   or data frame of probes by cell types, or the path of one: a table, `.rds` or `.rda` file.
#' @param method The estimator; see Methods.
#' @param constraint For `"cp"`: whether fractions sum to at most 1 or to exactly 1.
#' @param max_iterations For `"rpc"`: the most iterations for a sample.
#' @param scale The scale of the data: `"auto"`, `"beta"`, `"m"` (M-values) or `"percent"`.
#' @param positions For data named by genomic position: the probes' positions, as the path of a
#'   manifest, a data frame or a `GRanges`.
#' @param threads The number of threads; see [epiprism-package]. It never changes the result.
#' @param assay For a container such as a `SummarizedExperiment` or an `ExpressionSet`, the name or
#'   number of the assay to use. The default is the assay `Beta`; or else beta values computed from
#'   `Meth` and `Unmeth`, or from the read counts `M` and `Cov`; or else the only assay. An assay
#'   `M` holds M-values, which are converted only where the method needs beta values.
#' @return An [epiprism_fractions] object, with
#'   * `fractions`: a matrix of samples by cell types;
#'   * `quality`: a data frame with a row for each sample: the `markers` used, the `coverage` of
#'     the panel, the `rmse` between the sample and the panel times its fractions,
#'     `converged`, `flagged` and the `reason` for a flag.
#' @seealso [confint.epiprism_fractions()] for intervals.
#' @references
#' Teschendorff et al. (2017) \doi{10.1186/s12859-017-1511-5}.
#'
#' Houseman et al. (2012) BMC Bioinformatics 13:86.
#'
#' Newman et al. (2015), on CIBERSORT.
#' @examples
#' set.seed(1)
#' mixed <- simulate_mixtures("blood6_epic", n = 8)
#' fit <- deconvolve(mixed$beta, "blood6_epic")
#' fit
#' max(abs(fit$fractions - mixed$fractions))
#' @export
deconvolve <- function(x, panel, method = c("weighted", "rpc", "cp", "svr"),
                       constraint = c("inequality", "equality"), max_iterations = 500,
                       scale = "auto", positions = NULL, threads = NULL, assay = NULL) {
  method <- check_choice(method, c("weighted", "rpc", "cp", "svr"), "method")
  constraint <- check_choice(constraint, sum_constraints, "constraint")
  max_iterations <- check_count(max_iterations, "max_iterations")
  panel <- resolve_panel(panel, "panel")
  reference <- as_reference(panel, "panel", x)
  variation <- panel_variation(panel)
  if (method == "weighted" && !is.null(variation)) {
    reference <- with_further_markers(reference, variation)
  }
  estimator <- switch(method,
    weighted = weighted_estimator(variation),
    rpc = rpc_estimator(max_iterations),
    cp = cp_estimator(constraint),
    svr = svr_estimator(c(0.25, 0.5, 0.75), unbiased = TRUE)
  )
  fit <- fit_to_panel(x, "x", reference, estimator, scale, positions, threads, assay)
  result <- new_result(
    list(
      fractions = fit$fractions, quality = quality_table(fit), method = method,
      uncertainty = fit_uncertainty(fit, method, variation)
    ),
    "fractions"
  )
  report_imprecision(result)
  result
}

sum_constraints <- c("inequality", "equality")

fit_to_panel <- function(x, arg, reference, estimator, scale, positions, threads, assay = NULL) {
  once_per_kind({
    data <- as_methylation(x, arg, scale, rownames(reference$centroids), positions, threads, assay)
    fit <- fit_fractions(data, reference, estimator, threads, positions)
    c(fit, list(was_table = isTRUE(data$was_table)))
  })
}
