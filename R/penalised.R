#' Penalised linear regression
#'
#' `penalised()` fits a path of lasso, elastic-net, MCP, SCAD or MNet models.
#' `cv_penalised()` also estimates the prediction error of each by cross-validation.
#'
#' @section Model:
#' The conventions are glmnet's, so a `lambda` means the same in both. The weights \eqn{w} are
#' scaled to sum to 1 and the penalty factors \eqn{v} to the number of predictors. Each predictor
#' is centred and divided by its weighted standard deviation. With \eqn{s} that of `y`, the
#' standardised coefficients \eqn{b} minimise
#' \deqn{\frac{1}{2} \sum_i w_i (y_i - b_0 - x_i'b)^2 +
#'   \sum_j \left[ P(|b_j|; \alpha \lambda v_j) + (1 - \alpha) \lambda v_j b_j^2 / (2s) \right].}
#' Coefficients are returned on the scale of the data. A constant predictor gets 0, as does an
#' unpenalised one that depends on earlier unpenalised ones.
#'
#' | `penalty` | \eqn{P} | `alpha` | `gamma` |
#' | --- | --- | --- | --- |
#' | `"lasso"` | L1 | 1 | |
#' | `"enet"` | L1 | 0.5 | |
#' | `"mcp"` | MCP | 1 | 3 |
#' | `"mnet"` | MCP | 0.5 | 3 |
#' | `"scad"` | SCAD | 1 | 3.7 |
#'
#' MCP and SCAD shrink large coefficients less than the lasso does. They are not convex, so a fit
#' is a local minimum, reached from the fit before it.
#'
#' @section Solver:
#' Coordinate descent runs on the predictors that are likely to enter, with Newton steps on the
#' non-zero coefficients where those are quicker. A fit has converged when no standardised
#' coefficient, of any predictor, would move by `tolerance` times the standard deviation of `y`.
#' That is far stricter than glmnet's default; to compare the two, give it `thresh = 1e-22`.
#'
#' Without `lambda`, the path starts where the first predictor enters. It ends early, as glmnet's
#' does, once 99.9% of the variance is explained or, for the lasso and the elastic net, that share
#' has stopped growing. Folds are standardised on their own samples and fitted on the grid of the
#' whole data.
#'
#' @param x Predictors, with samples in rows: a numeric matrix or a data frame of numbers. A matrix
#'   of doubles is not copied. A data frame may start with a column of IDs, such as `Sample_ID`.
#' @param y The outcome, one number for each sample. Like `weights` and `foldid`, it is matched to
#'   the rows of `x` by name if both have names.
#' @param penalty The penalty; see Model.
#' @param lambda Up to 10,000 penalty strengths, which are put in decreasing order.
#' @param alpha The share of `lambda` that goes to the sparse penalty, above 0 and at most 1. The
#'   rest goes to a ridge. Below 1, it turns the lasso into the elastic net and MCP into MNet.
#' @param weights Non-negative weights of the samples.
#' @param penalty_factor Each predictor's multiple of `lambda`, matched by name if it has names.
#'   0 leaves a covariate unpenalised, and `Inf` leaves a predictor out.
#' @param gamma Where the penalty flattens: above 1 for MCP and MNet, and above 2 for SCAD.
#' @param n_lambda,lambda_ratio Without `lambda`: the length of the grid, and its last value as a
#'   share of its first. That is 0.01 with more predictors than samples, and otherwise 0.0001.
#' @param tolerance The convergence tolerance. With more than 1,000 samples and 2,000 predictors,
#'   the search runs in single precision and each reported fit is then refined to this tolerance.
#'   Folds, which give only errors, stop at `1e-7` there. Data too ill-conditioned for that are
#'   fitted again in double precision, as are all data if this is below `1e-10`.
#' @param max_passes The most passes over the coefficients for one fit.
#' @param threads The number of threads; see [epiprism-package]. It never changes the result.
#' @return `penalised()` gives an [epiprism_path], with `lambda` and, for each of its values, the
#'   number of `nonzero` coefficients, the share of variance `explained` and whether the fit
#'   `converged`.
#'
#'   `cv_penalised()` gives an [epiprism_cv], with `lambda`, the mean squared error `cvm` and its
#'   standard error `cvsd`; `lambda_min`, where the error is least; `lambda_1se`, the largest within
#'   one standard error of that; the `foldid`; and the path of the whole data as `fit`.
#' @references
#' Friedman, Hastie and Tibshirani (2010), on coordinate descent.
#'
#' Breheny and Huang (2011), on MCP and SCAD.
#'
#' Tibshirani et al. (2012), on the strong rules.
#' @seealso [penalised_summary()] for summary statistics.
#' @examples
#' set.seed(1)
#' x <- matrix(rnorm(100 * 300), 100, dimnames = list(NULL, paste0("cg", 1:300)))
#' y <- 2 * x[, "cg1"] - x[, "cg2"] + rnorm(100)
#' penalised(x, y)
#'
#' cv <- cv_penalised(x, y, penalty = "mcp")
#' cv
#' head(coef(cv))
#' @export
penalised <- function(x, y, penalty = "lasso", lambda = NULL, alpha = NULL, weights = NULL,
                      penalty_factor = NULL, gamma = NULL, n_lambda = 100, lambda_ratio = NULL,
                      tolerance = 1e-10, max_passes = 10000, threads = NULL, ...) {
  once_per_kind({
    problem <- regression_problem(
      x, y, penalty, lambda, alpha, weights, penalty_factor, gamma, n_lambda, lambda_ratio,
      tolerance, max_passes, ...
    )
    solve_regression(problem, threads)$path
  })
}

# The checked arguments of penalised(), with its defaults.
regression_problem <- function(x, y, penalty = "lasso", lambda = NULL, alpha = NULL,
                               weights = NULL, penalty_factor = NULL, gamma = NULL, n_lambda = 100,
                               lambda_ratio = NULL, tolerance = 1e-10, max_passes = 10000, ...) {
  refuse_dots(...)
  data <- with_names_of(as_predictors(with_id_rows(x), "x"), list(y, weights))
  n <- data$n_samples
  p <- data$n_predictors
  if (n < 2L || p < 1L) {
    abort(
      "input", "`x` has %s and %s. A fit needs at least 2 rows of samples and 1 column.",
      count_of(n, "row"), count_of(p, "column")
    )
  }
  weights <- sample_weights(weights, data)
  list(
    data = data, weights = weights, y = varying_outcome(y, weights, data),
    factors = penalty_factors(penalty_factor, data),
    penalty = as_penalty(penalty, alpha, gamma), lambda = as_lambda(lambda),
    grid = grid_settings(n_lambda, lambda_ratio %||% if (n < p) 0.01 else 1e-4),
    limits = solver_limits(tolerance, max_passes)
  )
}

# list(path, errors, folds_converged), where `errors` holds the held-out residuals of `folds`.
solve_regression <- function(problem, threads, folds = list(), patience = Inf) {
  data <- problem$data
  fit <- tryCatch(
    rust(
      wrap__fit_penalised, x = data$values, y = problem$y, weights = problem$weights,
      factors = problem$factors, penalty = penalty_family(problem$penalty),
      lambda = as.double(problem$lambda), grid = problem$grid, limits = problem$limits,
      folds = folds, patience = patience, runtime = runtime(threads, "Fitting penalised models")
    ),
    epiprism_nonfinite = function(condition) refuse_nonfinite(data)
  )
  path <- new_path(
    fit$weights, fit$lambda, problem$penalty, data$predictors, data$n_predictors,
    list(intercept = fit$intercept, explained = fit$explained, n_samples = data$n_samples)
  )
  list(path = path, errors = fit$errors, folds_converged = fit$folds_converged)
}

# A path keeps `coefficients` only for the predictors that it ever `selected`.
new_path <- function(sparse, lambda, penalty, predictors, n_predictors, more) {
  selected <- which(tabulate(sparse$row, n_predictors) > 0L)
  rows <- integer(n_predictors)
  rows[selected] <- seq_along(selected)
  coefficients <- coefficient_matrix(length(selected), length(lambda))
  coefficients[rows[sparse$row] + rep((seq_along(lambda) - 1) * length(selected), sparse$count)] <-
    sparse$value
  warn_unconverged(sparse$converged, lambda, "The fit", "converged")
  fields <- list(
    lambda = lambda, nonzero = sparse$count, converged = sparse$converged, selected = selected,
    coefficients = coefficients, predictors = predictors, n_predictors = n_predictors
  )
  new_result(c(fields, penalty, more), "path")
}

coefficient_matrix <- function(rows, lambdas) {
  check_memory(8 * rows * lambdas, "The table of coefficients", "Ask for fewer lambdas.")
  matrix(0, rows, lambdas)
}

warn_unconverged <- function(converged, lambda, what, field) {
  if (!all(converged)) {
    warn(
      "convergence",
      "%s did not converge at %d of %s, the largest being %.3g: see `$%s`. Raise `max_passes`.",
      what, sum(!converged), count_of(length(lambda), "lambda"), max(lambda[!converged]), field
    )
  }
}
