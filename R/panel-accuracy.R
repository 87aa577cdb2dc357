#' Accuracy on known mixtures
#'
#' Compares estimated fractions with the truth, for each cell type across the mixtures.
#'
#' The truth may give only some types, and may give sums of types, as flow counts do. Its columns
#' are matched with the panel's by name, in any spelling of the blood types; the sums of
#' [immune_profile()], such as `CD4T` and `Lymphoid`, are formed where the panel has their members.
#' A missing value in the truth leaves out that mixture for that type alone.
#'
#' Mixtures made from the samples that built a panel flatter it. [compare_panels()] holds donors
#' out.
#'
#' @param x With a `panel`, the mixtures' beta values, in any form that [deconvolve()] takes.
#'   Without one, their estimated fractions.
#' @param truth The true fractions: a matrix or data frame of mixtures by types, or the path of
#'   one. They are taken as percentages if any is above 1.5. Rows are matched by name, if named.
#' @param panel A panel, in any form that [deconvolve()] takes.
#' @param method,... Passed to [deconvolve()]. The default, RPC, judges the panel's own markers;
#'   give `"weighted"` to judge what `deconvolve()` does by default.
#' @param sums Further sums that `truth` names, such as `list(Gran = c("Neu", "Eos"))`.
#' @inheritParams deconvolve
#' @return An `epiprism_accuracy` object, with
#'   * `by_type`: each type's number of `mixtures`, `rmse`, `bias`, Pearson's `r` and its square
#'     `r2`. A type that is constant in the truth has no correlation; a constant estimate has 0;
#'   * `overall`: the means of `rmse`, `r` and `r2` over the types;
#'   * `estimates`: each `estimate` beside its `truth`.
#'
#'   `as.data.frame()` gives `by_type`, and `plot()` draws the estimates against the truth.
#' @examples
#' set.seed(1)
#' mixed <- simulate_mixtures("blood12_epic", n = 20, noise = 0.05)
#' accuracy <- panel_accuracy(mixed$beta, mixed$fractions, "blood12_epic")
#' accuracy
#' plot(accuracy)
#'
#' # Flow counts know only broad types.
#' flow <- immune_profile(mixed$fractions)[c("CD4T", "CD8T", "Gran")]
#' panel_accuracy(mixed$beta, flow, "blood12_epic")
#' @export
panel_accuracy <- function(x, truth, panel = NULL, method = "rpc", sums = NULL, ..., assay = NULL) {
  method <- check_method(method)
  once_per_kind({
    fractions <- if (is.null(panel)) {
      estimates_given(x, ...length() + length(assay))
    } else {
      as_fractions(judged_fit(x, panel, method, ..., assay = assay), "panel")
    }
    known <- as_truth(truth, row_samples(fractions, "x"), colnames(fractions), sums)
    new_accuracy(paired_estimates(fractions, known))
  })
}

# Where the truth is known the errors are measured, so a forecast of them is no news.
judged_fit <- function(...) suppressWarnings(deconvolve(...), classes = "epiprism_imprecise")

estimates_given <- function(x, n_further) {
  if (look_like_probes(rownames(x)) || n_further > 0L) {
    abort("argument", "Beta values in `x`, and arguments for deconvolve(), need a `panel` too.")
  }
  given_fractions(x, "x")
}

# A row for each mixture and column of the truth. A type that the panel lacks is estimated as 0.
paired_estimates <- function(fractions, known) {
  estimates <- add_up(fractions, lapply(known$members, intersect, colnames(fractions)))
  list2DF(list(
    mixture = rep(labels_at(rownames(fractions), seq_len(nrow(fractions))), ncol(estimates)),
    cell_type = rep(colnames(estimates), each = nrow(estimates)),
    truth = as.vector(known$fractions), estimate = as.vector(estimates)
  ))
}

new_accuracy <- function(estimates) {
  type <- factor(estimates$cell_type, unique(estimates$cell_type))
  both <- !is.na(estimates$truth + estimates$estimate)
  measures <- sapply(split(which(both), type[both]), function(rows) {
    accuracy_measures(estimates$estimate[rows], estimates$truth[rows])
  })
  by_type <- data.frame(cell_type = levels(type), t(measures), row.names = NULL)
  overall <- colMeans(by_type[c("rmse", "r", "r2")], na.rm = TRUE)
  new_result(
    list(by_type = by_type, overall = replace(overall, is.nan(overall), NA), estimates = estimates),
    "accuracy"
  )
}

accuracy_measures <- function(estimate, truth) {
  varies <- function(x) any(x != x[1L])
  r <- if (!varies(truth)) NA else if (varies(estimate)) stats::cor(estimate, truth) else 0
  error <- if (length(truth) > 0L) estimate - truth else NA
  c(mixtures = length(truth), rmse = sqrt(mean(error^2)), bias = mean(error), r = r, r2 = r^2)
}

#' @export
as.data.frame.epiprism_accuracy <- function(x, ...) {
  check_result(x, "accuracy")$by_type
}

#' @export
print.epiprism_accuracy <- function(x, ...) {
  print_rounded(as.data.frame(x))
  cat(sprintf(
    "\nMean over types: RMSE %.4f, r %.3f, R2 %.3f\n",
    x$overall[["rmse"]], x$overall[["r"]], x$overall[["r2"]]
  ))
  invisible(x)
}

print_rounded <- function(table, most = 30L) {
  shown <- utils::head(table, most)
  shown[] <- lapply(shown, function(column) if (is.double(column)) round(column, 4L) else column)
  print(format(shown, scientific = FALSE), row.names = FALSE)
  if (nrow(table) > most) cat(sprintf("... and %s more rows\n", with_commas(nrow(table) - most)))
}
