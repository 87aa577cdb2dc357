# Two-stage constrained maximum likelihood (Xue, Shen and Pan 2023) for one CpG.

# `rx` and `ry` are the SNPs' correlations with methylation (in n1 people) and with the trait (in
# n2), `s` is their LD in m people, and `relevant` those that predict methylation.
fit_2scml <- function(rx, ry, n1, n2, s, m, relevant) {
  p <- length(rx)
  gamma <- replace(numeric(p), relevant, solve(s[relevant, relevant], rx[relevant]))
  noise <- 1 - colSums(cbind(rx, ry) * solve(s, cbind(rx, ry)))
  noise <- unname(ifelse(noise > 0, noise, 1))
  d <- cbind(gamma, diag(p), deparse.level = 0L)
  path <- invalid_snp_path(
    crossprod(d, s %*% d) + diag(1e-4, p + 1L), drop(crossprod(d, ry)), n2,
    most = min(p %/% 2L, length(relevant) - 2L)
  )
  if (all(is.na(path$bic))) {
    return(list())
  }
  v <- path$estimates[[which.min(path$bic)]]
  support <- c(1L, which(v[-1L] != 0) + 1L)
  c(
    list(
      gamma = gamma, noise = noise, beta = v[1L], alpha = v[-1L], invalid = support[-1L] - 1L,
      bic = path$bic
    ),
    variances_2scml(v[support], d[, support, drop = FALSE], s, relevant, noise, n1, n2, m)
  )
}

# Minimises L(v) = 1 - 2 v'c + v'Mv with 0 to `most` direct effects, each time freeing the one with
# the steepest slope. The authors reach the same supports by a truncated-L1 constraint.
invalid_snp_path <- function(gram, target, n, most) {
  support <- 1L
  path <- list(bic = numeric(), estimates = list())
  for (k in 0:most) {
    v <- replace(numeric(length(target)), support, solve(gram[support, support], target[support]))
    loss <- 1 - sum(v * target)
    path$bic[k + 1L] <- if (loss > 0) n * log(loss) + k * log(n) else NA
    path$estimates[[k + 1L]] <- v
    support <- c(support, which.max(replace(abs(target - gram %*% v), support, -1)))
  }
  path
}

# The variance of the effect, v[1], if `s` were exact, and with `s` drawn from a Wishart law.
variances_2scml <- function(v, d, s, relevant, noise, n1, n2, m) {
  k <- length(v)
  beta <- v[1L]
  h <- crossprod(d, s %*% d)
  if (rcond(h) < 1e-13 || m <= k + 3) {
    return(list())
  }
  g <- solve(h)
  across <- s[relevant, , drop = FALSE] %*% d
  psi <- crossprod(across, solve(s[relevant, relevant], across))
  first_stage <- beta^2 * noise[1L] / n1
  q <- n2 * noise[2L] * h + first_stage * ((n2^2 + n2) * psi + n2 * length(relevant) * h)
  second_moment <- (m - k - 1) * ((n2^2 + n2) * beta^2 + (g %*% q %*% g)[1L]) +
    (n2 * (n2 + m) * sum(v * h %*% v) + sum(g * q)) * g[1L]
  list(
    var = noise[2L] * g[1L] / n2 + first_stage * (g %*% psi %*% g)[1L],
    var_corrected = (m / n2)^2 * second_moment / prod(m - k - c(0, 1, 3)) -
      (m * beta / (m - k - 1))^2
  )
}
