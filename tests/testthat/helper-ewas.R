# A small study whose variances differ between CpGs, so that moderation matters.
small_ewas <- function(cpgs = 300, n = 48) {
  samples <- data.frame(
    case = rep_len(0:1, n), age = runif(n, 20, 80), sex = sample(c("F", "M"), n, replace = TRUE),
    smoking = rep_len(c("current", "former", "never"), n), row.names = sprintf("s%02d", seq_len(n))
  )
  cells <- proportions(matrix(rgamma(n * 3, 4), n), 1)
  dimnames(cells) <- list(rownames(samples), c("Neu", "CD4+ T", "B"))
  beta <- runif(cpgs, 0.2, 0.8) + 0.02 * exp(rnorm(cpgs, sd = 0.5)) * matrix(rnorm(cpgs * n), cpgs)
  beta[1:10, ] <- beta[1:10, ] + rep(0.08 * samples$case, each = 10)
  dimnames(beta) <- list(sprintf("cg%08d", seq_len(cpgs)), rownames(samples))
  list(beta = beta, samples = samples, cells = cells)
}

limma_tests <- function(beta, design, column = 2) {
  utils::capture.output(fit <- quietly(limma::lmFit(beta, design)))
  legacy <- if ("legacy" %in% names(formals(limma::eBayes))) list(legacy = TRUE)
  fit <- quietly(do.call(limma::eBayes, c(list(fit), legacy)))
  p <- fit$p.value[, column]
  unname(cbind(
    fit$coefficients[, column], fit$stdev.unscaled[, column] * sqrt(fit$s2.post), fit$t[, column],
    p,
    stats::p.adjust(p, "BH")
  ))
}

ewas_numbers <- function(...) unname(as.matrix(as.data.frame(quietly(ewas(...)))[2:6]))

stored_ewas <- function(topic) readRDS(stored_path("expected", "ewas.rds"))[[topic]]

expect_draws <- function(plot) {
  withr::local_pdf(NULL)
  testthat::expect_silent(print(plot))
}
