# The meta-analysis engine.

# Inverse-variance meta-analysis of each row. `estimate` and `se` are double matrices of rows by
# studies, or lists with a double vector for each study; neither is copied. A study without a finite
# estimate and a positive, finite standard error is left out of that row.
#   method   The estimator of tau2: "REML", "DL", or "common" for 0, which is the quickest.
# The result is a list of unnamed vectors, with NA for what does not exist:
#   k                             The studies used.
#   common, common_se, common_p   The common effect.
#   random, random_se, random_p   The random-effects mean.
#   tau2, q                       The variance between studies, and Cochran's Q.
meta_rows <- function(estimate, se, method = "REML", threads = NULL) {
  fit <- rust(
    wrap__meta_rows, estimates = estimate, errors = se, method = method,
    runtime = runtime(threads, "Combining studies")
  )
  fit$k <- as.integer(fit$k)
  fit$common_p <- two_sided_p(fit$common / fit$common_se, threads = threads)
  fit$random_p <- if (method == "common") {
    fit$common_p
  } else {
    two_sided_p(fit$random / fit$random_se, threads = threads)
  }
  fit
}

# Q's p-value, and I2 with its 95% interval.
heterogeneity <- function(q, k, threads = NULL) {
  rust(wrap__heterogeneity_rows, q = q, k = as.double(k), runtime = runtime(threads))
}
