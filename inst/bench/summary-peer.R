# One CpG's summary statistics, and glmnet as the peer that fits them.

# SNPs over 2 Mb in a panel of 503 people, with 1 cM to the Mb.
invent_mqtl <- function(snps) {
  population <- simulate_genotypes(n = 503, n_snps = snps, spacing = 2e6 / snps)
  study <- simulate_mwas(population, n_cpgs = 1, n_snps = snps, window = 2e6)
  shrinkage <- exp(-1.2459 * as.matrix(dist(study$mqtl$position / 1e6)))
  z <- study$mqtl$z
  list(
    study = study, r = z / sqrt(study$mqtl$n - 2 + z^2),
    ld = unname(cor(as.matrix(population, variants = study$mqtl$id)) * shrinkage)
  )
}

# A function that fits the lasso path at theta = 0.5 in glmnet's covariance mode. glmnet takes
# samples, so it gets a Cholesky factor, which is not timed. Its default `thresh` leaves errors near
# 1e-4 in the weights, and 1e-10 near 1e-5; ours are under 1e-6.
glmnet_summary_path <- function(problem, thresh) {
  p <- length(problem$r)
  factor <- chol(problem$ld + diag(0.5, p))
  x <- factor * sqrt(p)
  y <- backsolve(factor, problem$r, transpose = TRUE) * sqrt(p)
  lambda <- max(abs(problem$r)) * 1e-3^seq(0, 1, length.out = 100)
  function() {
    glmnet::glmnet(
      x, y,
      lambda = lambda, intercept = FALSE, standardize = FALSE, type.gaussian = "covariance",
      thresh = thresh
    )
  }
}
