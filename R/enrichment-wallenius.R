# The upper tail of Wallenius' noncentral hypergeometric distribution.
#
# Drawing without replacement is a race: each ball leaves after an exponential time, at the rate of
# its weight. At least x of m draws are white exactly when the x-th white ball leaves before the
# (m - x + 1)-th black one. So the whole tail is one integral, of one of those times' density by
# the other's distribution function, and it keeps its relative precision however small it is.

# P(X >= x) for `draws` from `white` balls of weight `odds` and `black` ones of weight 1.
wallenius_tail <- function(x, white, black, draws, odds) {
  p <- rep(1, length(x))
  p[x > 0 & odds %in% 0] <- 0
  open <- which(x > pmax(0, draws - black) & odds > 0 & is.finite(odds))
  first <- leaving_time(x[open], white[open], odds[open])
  second <- leaving_time((draws - x + 1)[open], black[open], rep(1, length(open)))
  # The sharper time gives the density, so that the other factor is smooth beside it.
  for (white_is_sharper in c(TRUE, FALSE)) {
    some <- which((first$spread < second$spread) == white_is_sharper)
    pair <- lapply(list(first, second), lapply, `[`, some)
    if (!white_is_sharper) pair <- rev(pair)
    p[open[some]] <- integrate_peak(function(s) {
      log_density(pair[[1L]], s) + log_tail(pair[[2L]], s, before = !white_is_sharper)
    }, pair[[1L]]$centre, pair[[1L]]$spread)
  }
  pmin(1, p)
}

# The time T at which the k-th of n balls leaves: 1 - exp(-rate T) is Beta(k, n - k + 1). `centre`
# and `spread` are about the mean and standard deviation of log T.
leaving_time <- function(k, n, rate) {
  rest <- n - k + 1
  mean <- digamma(n + 1) - digamma(rest)
  list(
    k = k, rest = rest, rate = rate, log_norm = lbeta(k, rest), centre = log(mean / rate),
    spread = sqrt(trigamma(rest) - trigamma(n + 1)) / mean
  )
}

# The log density of log T at s.
log_density <- function(time, s) {
  u <- time$rate * exp(s)
  (time$k - 1) * log(-expm1(-u)) - time$rest * u + log(u) - time$log_norm
}

# log P(log T < s), or log P(log T > s). pbeta() fails as a tail nears underflow, so there its
# series is summed as if it were geometric.
log_tail <- function(time, s, before) {
  u <- time$rate * exp(s)
  gone <- -expm1(-u)
  beta <- if (before) list(gone, time$k, time$rest) else list(exp(-u), time$rest, time$k)
  tail <- time$k * log(gone) - time$rest * u - time$log_norm - log(beta[[2L]])
  ratio <- beta[[1L]] * (time$k + time$rest) / (beta[[2L]] + 1)
  far <- which(tail < -600 & ratio < 1)
  near <- which(tail >= -600 | ratio >= 1)
  tail[far] <- tail[far] - log1p(-ratio[far])
  tail[near] <- log(do.call(stats::pbeta, lapply(beta, `[`, near)))
  tail
}

# The integrals of exp(f), for a vector of concave functions f. Newton's method finds each peak and
# its width; the trapezoid rule then runs on a grid that widens away from it.
integrate_peak <- function(f, centre, spread) {
  for (iteration in 1:50) {
    h <- spread / 10
    heights <- list(f(centre - h), f(centre), f(centre + h))
    curve <- (2 * heights[[2L]] - heights[[1L]] - heights[[3L]]) / h^2
    sound <- is.finite(curve) & curve > 0
    spread[sound] <- pmin(2, 1 / sqrt(curve[sound]))
    step <- ifelse(sound, spread^2 * (heights[[3L]] - heights[[1L]]) / (2 * h), 0)
    centre <- centre + pmax(-0.5, pmin(0.5, step))
    if (all(abs(step) < spread / 5)) break
  }
  sum <- 0
  for (node in seq(-3.2, 2.8, by = 0.08)) {
    sum <- sum + cosh(node) * exp(f(centre + 3 * spread * sinh(node)))
  }
  0.08 * 3 * spread * sum
}
