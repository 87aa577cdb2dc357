# Correlated predictors on uneven scales, and an outcome that depends on the first five.
regression_data <- function(n, p, correlation = 0.5) {
  x <- matrix(rnorm(n * p), n, dimnames = list(NULL, paste0("x", seq_len(p))))
  for (j in seq_len(p)[-1L]) x[, j] <- correlation * x[, j - 1L] + sqrt(1 - correlation^2) * x[, j]
  y <- drop(x[, 1:5] %*% c(2, -1, 1, 0.5, -0.5)) + rnorm(n, 10, 1.5)
  list(x = x * rep(runif(p, 0.2, 3), each = n) + rep(rnorm(p), each = n), y = y)
}

exact_glmnet <- function(..., fit = glmnet::glmnet) {
  suppressWarnings(fit(..., thresh = 1e-22, maxit = 1e7))
}

penalty_slope <- function(size, l1, path) {
  gamma <- path$gamma
  switch(path$penalty,
    lasso = ,
    enet = l1,
    mcp = ,
    mnet = pmax(l1 - size / gamma, 0),
    scad = ifelse(size <= l1, l1, pmax(gamma * l1 - size, 0) / (gamma - 1))
  )
}

# The worst breach of the optimality conditions. `w` and `gradient` are predictors by lambdas.
optimality_gap <- function(w, gradient, lambda, path, factors = 1, theta = 0) {
  lambda <- outer(rep_len(factors, nrow(w)), lambda)
  gradient <- gradient - (theta + (1 - path$alpha) * lambda) * w
  slope <- penalty_slope(abs(w), path$alpha * lambda, path)
  max(ifelse(w == 0, abs(gradient) - path$alpha * lambda, abs(gradient - sign(w) * slope)))
}

summary_gap <- function(path, r, ld) {
  w <- coef(path)
  optimality_gap(w, r - ld %*% w, path$lambda, path, theta = path$theta)
}

regression_gap <- function(path, x, y, weights = rep(1, nrow(x)), factors = rep(1, ncol(x))) {
  weights <- proportions(weights)
  spread <- function(v) sqrt(sum(weights * (v - sum(weights * v))^2))
  sds <- apply(x, 2L, spread)
  residuals <- (y - cbind(1, x) %*% coef(path)) * weights / spread(y)
  w <- coef(path)[-1L, , drop = FALSE] * sds / spread(y)
  gradient <- crossprod(x, residuals) / sds
  gap <- optimality_gap(w, gradient, path$lambda / spread(y), path, factors / mean(factors))
  max(gap, abs(colSums(residuals)))
}
