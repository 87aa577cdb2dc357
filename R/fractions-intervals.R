# What confint() needs, without the samples' values: the matched centroids and each sample's noise,
# on the same scale, and the errors of held-out donors where the panel has them.
fit_uncertainty <- function(fit, method, variation) {
  weighted <- method == "weighted"
  list(
    centroids = unname(fit$centroids), spread = fit$spread,
    noise = if (weighted) fit$extras[, 1L] else fit$rmse,
    donor_errors = variation$errors[[if (weighted) "weighted" else "other"]],
    donor_types = variation$donor_types
  )
}

# Without donors to show it, the errors of any two markers are taken to correlate this much.
marker_correlation <- 0.03

#' Intervals for cell fractions
#'
#' Student's t intervals, cut to \[0, 1\], for the fractions of any method.
#'
#' Their variance has two parts. One is the noise of single markers, from each sample's residuals.
#' The other, usually larger, is that the sample's cells are not the panel's donors. A panel from
#' [build_panel()] measures this by holding its own donors out. Any other panel cannot, so its
#' markers' errors are taken to have a correlation of 0.03, a figure chosen on the data below. The
#' same goes for a sample's share of the types that had one donor. The degrees of freedom are those
#' of the sample's markers or of the panel's donors, whichever are fewer.
#'
#' Neither part covers a cell type that the panel lacks.
#'
#' @section Coverage:
#' The percentage of true fractions inside their 95% intervals, pooled over cell types, on the data
#' of [weighted-method]. In brackets: with the panel as a plain matrix.
#'
#' | Data | weighted | rpc | cp | svr |
#' |---|--:|--:|--:|--:|
#' | Houseman | 93 (90) | 95 (100) | 98 (100) | 95 (100) |
#' | Salas | 96 (96) | 97 (98) | 96 (98) | 97 (98) |
#' | Guintivano | 94 (70) | 93 (80) | 96 (81) | 93 (81) |
#' | Maie | 94 (85) | 96 (98) | 96 (97) | 96 (98) |
#'
#' With a built panel, swapping the donors' roles gave 92 to 98 for `"weighted"`, and a simulated
#' change of batch 89 to 93. With about three donors of a type, much depends on who they are.
#'
#' @param object A result of [deconvolve()].
#' @param parm The cell types, by name or number. All by default.
#' @param level The confidence level.
#' @param ... Not used.
#' @return An array of samples by cell types by 2: the lower and the upper limit.
#' @examples
#' set.seed(1)
#' sorted <- simulate_sorted_cells()
#' panel <- build_panel(sorted$beta, sorted$cell_type)
#' donors <- simulate_sorted_cells()
#' mixed <- simulate_mixtures(donors$beta, n = 3, cell_type = donors$cell_type)
#' cbind(confint(deconvolve(mixed$beta, panel))[, "Neu", ], truth = mixed$fractions[, "Neu"])
#' @importFrom stats confint
#' @export
confint.epiprism_fractions <- function(object, parm, level = 0.95, ...) {
  level <- check_number(level, "level", 0, 1, open = TRUE)
  fractions <- as.matrix(object)
  types <- if (missing(parm)) seq_len(ncol(fractions)) else chosen_types(parm, fractions)
  margin <- fraction_margins(object, level)
  limits <- pmin(pmax(c(fractions - margin, fractions + margin), 0), 1)
  tails <- paste(format(50 * c(1 - level, 1 + level), trim = TRUE, digits = 3L), "%")
  names <- list(rownames(fractions), colnames(fractions), tails)
  array(limits, c(dim(fractions), 2L), names)[, types, , drop = FALSE]
}

fraction_margins <- function(fit, level) {
  stats::qt((1 + level) / 2, variance_df(fit)) * sqrt(fraction_variances(fit))
}

chosen_types <- function(parm, fractions) {
  if (!is.atomic(parm)) {
    abort("argument", "`parm` must name or number cell types, but it is %s.", describe(parm))
  }
  types <- match(parm, if (is.numeric(parm)) seq_len(ncol(fractions)) else colnames(fractions))
  if (anyNA(types)) {
    abort(
      "argument", "`parm` has %s, but the %d cell types are %s.",
      enumerate(parm[is.na(types)]), ncol(fractions), enumerate(colnames(fractions), 20L)
    )
  }
  types
}

# For each sample, the markers beyond the fractions and the offset.
residual_df <- function(fit) pmax(fit$quality$markers - ncol(fit$fractions) - 1, 1)

# A variance is known no better than its scarcest source allows: the markers, or the donors.
variance_df <- function(fit) {
  donors <- fit$uncertainty$donor_types
  pmin(residual_df(fit), if (is.null(donors)) Inf else sum(duplicated(donors)))
}

fraction_variances <- function(fit) {
  known <- fit$uncertainty
  fractions <- fit$fractions
  types <- seq_len(ncol(fractions))
  design <- qr(cbind(known$centroids, 1) / (known$spread %||% 1))
  rank <- seq_len(design$rank)
  unit <- chol2inv(qr.R(design)[rank, rank])[types, types]
  markers <- fit$quality$markers
  noise <- known$noise^2 * nrow(known$centroids) / residual_df(fit) *
    normalised_variance(unit, fractions)
  unreplicated <- rowSums(fractions[, !types %in% known$donor_types, drop = FALSE])
  noise <- noise * (1 + unreplicated * marker_correlation * (markers - 1))
  if (is.null(known$donor_errors)) {
    return(noise)
  }
  # A type with one donor is also taken to be as troublesome as the average donor.
  by_type <- lapply(types, function(type) {
    own <- known$donor_types == type
    errors <- known$donor_errors[, own | !any(own), drop = FALSE]
    fractions[, type]^2 * normalised_variance(tcrossprod(errors) / ncol(errors), fractions)
  })
  Reduce(`+`, by_type, noise)
}

# The delta method for f = b / sum(b), where b has this covariance and sums to 1.
normalised_variance <- function(covariance, fractions) {
  by_column <- function(x) rep(x, each = nrow(fractions))
  variance <- by_column(diag(covariance)) - 2 * fractions * by_column(rowSums(covariance)) +
    fractions^2 * sum(covariance)
  pmax(variance, 0)
}
