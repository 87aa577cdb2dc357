# The t-test of every probe, with the empirical Bayes moderation of Smyth (2004).

no_prior <- list(variance = 0, df = 0)

# list(se, t, p) for a fit_term(). A probe without residual degrees of freedom takes the prior.
t_tests <- function(fit, prior, threads) {
  rust(
    wrap__moderated_tests, fits = fit[c("estimate", "unscaled", "sigma", "df")],
    variance = prior$variance, df = prior$df, most_df = sum(fit$df), runtime = runtime(threads)
  )
}

# The scaled inverse chi-squared prior that matches the mean and variance of the log variances.
variance_prior <- function(fit, threads) {
  half <- seq_len(max(fit$df)) / 2
  logs <- rust(
    wrap__variance_moments, sigma = fit$sigma, df = fit$df, bias = digamma(half) - log(half),
    sampling = trigamma(half), runtime = runtime(threads)
  )
  if (logs$count == 1) {
    return(list(variance = max(fit$sigma, na.rm = TRUE)^2, df = 0))
  }
  excess <- logs$scatter / (logs$count - 1) - logs$sampling / logs$count
  if (excess <= 0) {
    return(list(variance = logs$variances / logs$count, df = Inf))
  }
  half <- inverse_trigamma(excess)
  list(variance = exp(logs$mean + digamma(half) - log(half)), df = 2 * half)
}

# 1 / x < trigamma(x) < 1 / x + 1 / x^2 brackets the root.
inverse_trigamma <- function(y) {
  bounds <- c(0.5, 1 + sqrt(1 + 4 * y)) / y
  exp(stats::uniroot(function(u) log(trigamma(exp(u)) / y), log(bounds), tol = 1e-14)$root)
}
