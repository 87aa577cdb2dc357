#' Penalised regression from summary statistics
#'
#' Fits a path of sparse weights from each predictor's correlation with the outcome and the
#' predictors' correlations with one another, such as mQTL statistics and an LD matrix.
#'
#' The weights \eqn{w} minimise
#' \deqn{w'Rw / 2 - w'r + (\theta + (1 - \alpha) \lambda) w'w / 2 +
#'   \sum_j P(|w_j|; \alpha \lambda),}
#' with the penalties and the solver of [penalised()]. They are in standard deviations of the
#' outcome per standard deviation of the predictor. With `theta = 0` and correlations from one
#' sample, they are those of `penalised()` on the standardised data.
#'
#' A z-score from `n` people gives the correlation `z / sqrt(n - 2 + z^2)`. When `r` and `ld`
#' come from different people, or `ld` is not positive semi-definite, the weights can grow without
#' bound unless `theta` is large enough. The path then ends, with a warning, before their length
#' passes 100.
#'
#' @param r The correlation of each predictor with the outcome.
#' @param ld The predictors' correlation matrix: symmetric, with 1 on its diagonal. It is matched to
#'   `r` by name if both have names.
#' @param theta A ridge that is added to the diagonal of `ld`.
#' @param n_lambda,lambda_ratio Without `lambda`: the length of the grid, which starts at
#'   `max(abs(r)) / alpha`, and its last value as a share of its first.
#' @param tolerance A fit has converged when no weight would move by as much as this: by default
#'   `1e-9`, or `1e-7` for more than 200 predictors. From `1e-7` up, the solver works on a copy of
#'   `ld` in single precision.
#' @inheritParams penalised
#' @return An [epiprism_path], with `lambda` and, for each of its values, the number of `nonzero`
#'   weights and whether the fit `converged`. Its `status` is `"complete"` or `"diverged"`.
#' @references
#' Zhang et al. (2022), on SUMMIT.
#'
#' Mak et al. (2017), on the lasso from summary statistics.
#' @examples
#' ld <- 0.8^abs(outer(1:50, 1:50, "-"))
#' r <- drop(ld[, c(10, 30)] %*% c(0.3, -0.2))
#' fit <- penalised_summary(r, ld, penalty = "mcp", theta = 0.1)
#' fit
#' which(coef(fit, lambda = 0.05) != 0)
#' @export
penalised_summary <- function(r, ld, penalty = "lasso", theta = 0.1, lambda = NULL, alpha = NULL,
                              gamma = NULL, n_lambda = 100, lambda_ratio = 1e-3, tolerance = NULL,
                              max_passes = 10000) {
  r <- as_correlations(r)
  ld <- as_ld_matrix(ld, r)
  penalty <- as_penalty(penalty, alpha, gamma)
  theta <- check_number(theta, "theta", min = 0)
  grid <- grid_settings(n_lambda, lambda_ratio)
  lambda <- as_lambda(lambda) %||%
    (max(abs(r)) / penalty$alpha * grid$ratio^seq(0, 1, length.out = grid$count))
  sparse <- rust(
    wrap__fit_penalised_summary, r = r, ld = ld, penalty = penalty_family(penalty, theta),
    lambda = lambda,
    limits = solver_limits(tolerance %||% if (length(r) > 200L) 1e-7 else 1e-9, max_passes),
    runtime = runtime(1L, "Fitting penalised models")
  )
  solved <- length(sparse$count)
  if (solved < length(lambda)) {
    (if (solved == 0L) abort else warn)(
      "diverged",
      paste(
        "The weights diverged at lambda = %.3g, after %d of %s: `ld` is not positive definite, or",
        "does not fit `r`. Raise `theta`."
      ),
      lambda[solved + 1L], solved, count_of(length(lambda), "fit")
    )
  }
  new_path(
    sparse, lambda[seq_len(solved)], penalty, names(r) %||% colnames(ld) %||% rownames(ld),
    length(r),
    list(theta = theta, status = if (solved < length(lambda)) "diverged" else "complete")
  )
}

# Correlations kept in single precision, or printed to six digits, are this far off.
correlation_rounding <- 2e-6

as_correlations <- function(r) {
  r <- check_numbers(r, "r")
  beyond <- abs(r) > 1 + correlation_rounding
  if (any(beyond)) {
    abort(
      "argument",
      "`r` has %s outside -1 to 1: %s. Turn z-scores into correlations by z / sqrt(n - 2 + z^2).",
      count_of(sum(beyond), "value"), enumerate(labels_at(names(r), beyond))
    )
  }
  r
}

# A double matrix in the order of `r`.
as_ld_matrix <- function(ld, r) {
  if (isS4(ld) || is.data.frame(ld)) ld <- as.matrix(ld)
  if (!is.matrix(ld) || !is.numeric(ld) || nrow(ld) != ncol(ld)) {
    abort("input", "`ld` must be a square numeric matrix, but it is %s.", describe(ld))
  }
  ld <- in_order_of(r, ld)
  if (!is.double(ld)) ld <- ld + 0
  counts <- rust(wrap__find_correlation_faults, ld = ld, tolerance = correlation_rounding)
  for (fault in names(counts)[counts > 0]) {
    abort(
      if (fault == "nonfinite") "nonfinite" else "ld", ld_faults[[fault]],
      count_of(counts[[fault]], "entry", "entries")
    )
  }
  ld
}

in_order_of <- function(r, ld) {
  place <- function(names) match_predictors(names(r), length(r), names, nrow(ld), "ld")
  rows <- place(rownames(ld) %||% colnames(ld))
  columns <- place(colnames(ld) %||% rownames(ld))
  unchanged <- identical(c(rows, columns), rep(seq_len(nrow(ld)), 2L))
  if (unchanged) ld else ld[rows, columns, drop = FALSE]
}

ld_faults <- c(
  nonfinite = "`ld` is missing or infinite in %s. Remove the predictors that do not vary.",
  asymmetric =
    "`ld` is not symmetric: it differs from its transpose in %s above the diagonal. Mirror it.",
  diagonal = "The diagonal of `ld` is not 1 in %s. Use cov2cor(), and give any ridge as `theta`.",
  outside = "`ld` is outside -1 to 1 in %s above the diagonal. It must hold correlations."
)
