# Empirical Bayes moderation of the residual variances (Smyth 2004).

# list(variance, df, prior_variance, prior_df): each probe's posterior variance and its degrees of
# freedom. A probe without residual degrees of freedom takes the prior.
moderated_variances <- function(sigma, df) {
  variance <- sigma^2
  informed <- !is.na(variance)
  prior <- variance_prior(variance[informed], df[informed])
  variance[!informed] <- 0
  posterior <- if (is.finite(prior$df)) {
    (prior$df * prior$variance + df * variance) / (prior$df + df)
  } else {
    rep(prior$variance, length(df))
  }
  list(
    variance = posterior, df = pmin(df + prior$df, sum(df)),
    prior_variance = prior$variance, prior_df = prior$df
  )
}

# The scaled inverse chi-squared prior that matches the mean and variance of the log variances.
variance_prior <- function(variance, df) {
  if (length(variance) == 1L) {
    return(list(variance = variance, df = 0))
  }
  middle <- stats::median(variance)
  variance <- pmax(variance, 1e-5 * if (middle > 0) middle else 1)
  # The special functions are needed once for each number of degrees of freedom.
  counts <- tabulate(df)
  half <- seq_along(counts) / 2
  logs <- log(variance) - (digamma(half) - log(half))[df]
  excess <- stats::var(logs) - sum(counts * trigamma(half)) / length(df)
  if (excess <= 0) {
    return(list(variance = mean(variance), df = Inf))
  }
  half <- inverse_trigamma(excess)
  list(variance = exp(mean(logs) + digamma(half) - log(half)), df = 2 * half)
}

# 1 / x < trigamma(x) < 1 / x + 1 / x^2 brackets the root.
inverse_trigamma <- function(y) {
  bounds <- c(0.5, 1 + sqrt(1 + 4 * y)) / y
  exp(stats::uniroot(function(u) log(trigamma(exp(u)) / y), log(bounds), tol = 1e-14)$root)
}
