#' @rdname penalised
#' @param ... For `cv_penalised()`, arguments of `penalised()`, which itself takes no more.
#' @param foldid The fold of each sample, as any labels. Without it, samples are dealt at random
#'   into `n_folds` folds, by R's generator.
#' @param n_folds The number of folds, at least 3.
#' @param patience End the path this many lambdas after the least error so far. The small lambdas
#'   take most of the time, so 10 to 15 saves much of it. It needs at most 15 folds.
#' @export
cv_penalised <- function(x, y, ..., foldid = NULL, n_folds = 10, patience = Inf, threads = NULL) {
  once_per_kind({
    problem <- regression_problem(x, y, ...)
    foldid <- as_folds(foldid, n_folds, problem)
    folds <- unname(split(seq_along(foldid), foldid, drop = TRUE))
    patience <- check_number(patience, "patience", min = 1, whole = TRUE, finite = FALSE)
    if (patience < Inf && length(folds) > 15L) {
      abort("argument", "`patience` needs at most 15 folds, but there are %d.", length(folds))
    }
    fit <- solve_regression(problem, threads, folds, patience)
    lambda <- fit$path$lambda
    warn_unconverged(fit$folds_converged, lambda, "A fold's fit", "folds_converged")
    error <- cross_validated_error(matrix(fit$errors^2, length(foldid)), problem$weights, foldid)
    best <- which.min(error$cvm)
    new_result(
      list(
        lambda = lambda, cvm = error$cvm, cvsd = error$cvsd, lambda_min = lambda[best],
        lambda_1se = max(lambda[error$cvm <= error$cvm[best] + error$cvsd[best]]),
        folds_converged = fit$folds_converged, foldid = foldid, fit = fit$path
      ),
      "cv"
    )
  })
}

as_folds <- function(foldid, n_folds, problem) {
  n <- problem$data$n_samples
  n_folds <- check_count(n_folds, "n_folds", min = 3)
  foldid <- if (is.null(foldid)) {
    sample(rep(seq_len(n_folds), length.out = n))
  } else {
    sample_values(foldid, problem$data, "foldid")
  }
  if (anyNA(foldid)) {
    abort("argument", "`foldid` must give a fold for every sample, with no missing value.")
  }
  count <- length(unique(foldid[problem$weights > 0]))
  if (count < 3L) {
    abort("argument", "Cross-validation needs 3 folds with samples of some weight, not %d.", count)
  }
  foldid
}

# The weighted mean of `loss` (samples by lambdas), and its standard error between folds. As in
# glmnet, samples take the place of folds that have fewer than 3 on average.
cross_validated_error <- function(loss, weights, foldid) {
  groups <- if (length(foldid) < 3 * length(unique(foldid))) seq_along(foldid) else foldid
  groups <- match(groups, unique(groups))
  shares <- drop(rowsum(weights, groups))
  means <- (rowsum(loss * weights, groups) / shares)[shares > 0, , drop = FALSE]
  shares <- shares[shares > 0]
  cvm <- colSums(means * shares)
  list(cvm = cvm, cvsd = sqrt(colSums(sweep(means, 2L, cvm)^2 * shares) / (max(groups) - 1)))
}
