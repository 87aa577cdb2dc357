# On samples, glmnet runs at its default tolerance, which is far looser than ours.

# Predictors in correlated blocks of 4 with five shared factors, as CpGs are, and an outcome that
# `causal` of them half explain.
invent_regression <- function(n, p, causal = 50) {
  x <- matrix(rnorm(n * p), n) + matrix(rnorm(n * p / 4), n)[, rep(seq_len(p / 4), each = 4)] +
    tcrossprod(matrix(rnorm(n * 5), n), matrix(rnorm(p * 5, sd = 0.2), p))
  signal <- drop(x[, sample(p, causal)] %*% rnorm(causal))
  list(x = x, y = signal + rnorm(n, sd = sd(signal)), foldid = sample(rep_len(1:10, n)))
}

path_row <- function(what, data, target = NA, alpha = 1) {
  compare(
    paste0(if (alpha < 1) "Elastic net" else "Lasso", " path, ", what),
    function(threads) penalised(data$x, data$y, alpha = alpha, threads = threads),
    function() glmnet::glmnet(data$x, data$y, alpha = alpha), target
  )
}

cv_row <- function(what, data, target) {
  compare(
    paste("Lasso in 10 folds,", what),
    function(threads) cv_penalised(data$x, data$y, foldid = data$foldid, threads = threads),
    function() glmnet::cv.glmnet(data$x, data$y, foldid = data$foldid), target
  )
}

invisible(loadNamespace("glmnet"))
data <- invent_regression(2000, 10000)
cv_row("2,000 x 10,000", data, 4)
independent <- within(data, {
  x[] <- rnorm(length(x))
  y <- drop(x[, 1:50] %*% rnorm(50)) + rnorm(nrow(x), sd = sqrt(50))
})
cv_row("2,000 x 10,000, uncorrelated", independent, 4)
rm(independent)
path_row("2,000 x 10,000", data, 2)
path_row("2,000 x 10,000", data, alpha = 0.5)
for (shape in list(c(200, 50000), c(20000, 500))) {
  data <- invent_regression(shape[1], shape[2])
  what <- paste(format(shape, big.mark = ",", trim = TRUE), collapse = " x ")
  cv_row(what, data, 2)
  path_row(what, data, 2)
}
path_row("100 x 40", invent_regression(100, 40, causal = 5))

peer <- new.env()
source(file.path(folder, "summary-peer.R"), local = peer)
summary_row <- function(problem, thresh, target = NA) {
  force(problem)
  compare(
    sprintf("Summary lasso path, %d SNPs; glmnet at %g", length(problem$r), thresh),
    function(threads) penalised_summary(problem$r, problem$ld, theta = 0.5),
    peer$glmnet_summary_path(problem, thresh), target
  )
}
problem <- peer$invent_mqtl(500)
summary_row(problem, 1e-10, 20)
summary_row(problem, 1e-7, 20)
summary_row(peer$invent_mqtl(2000), 1e-7)
