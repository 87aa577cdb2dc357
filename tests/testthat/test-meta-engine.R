simulated_studies <- function(rows, k, spread = 1) {
  se <- matrix(exp(runif(rows * k, -spread, spread)), rows)
  list(estimate = matrix(rnorm(rows * k, 0.3, sqrt(se^2 + rexp(rows))), rows), se = se)
}

test_that("both estimators agree with metafor", {
  skip_if_not_installed("metafor")
  set.seed(1)
  x <- simulated_studies(25, 9)
  x$estimate[sample(length(x$se), 30)] <- NA
  for (method in c("REML", "DL")) {
    fit <- meta_rows(x$estimate, x$se, method)
    for (row in 1:25) {
      peer <- quietly(metafor::rma.uni(
        x$estimate[row, ],
        sei = x$se[row, ], method = method,
        control = list(threshold = 1e-12, maxiter = 5000, stepadj = 0.5)
      ))
      expect_equal(
        vapply(fit[c("k", "random", "random_se", "random_p", "tau2", "q")], `[`, 0, row),
        c(peer$k, peer$beta, peer$se, peer$pval, peer$tau2, peer$QE),
        tolerance = 1e-8, ignore_attr = TRUE
      )
    }
  }
})

test_that("the common effect is the weighted mean, whatever the units, form and threads", {
  set.seed(2)
  x <- simulated_studies(9000, 6, spread = 3)
  fit <- meta_rows(x$estimate, x$se, threads = 1)
  expect_equal(fit$common, rowSums(x$estimate / x$se^2) / rowSums(x$se^-2), tolerance = 1e-12)
  expect_equal(fit$common_se, rowSums(x$se^-2)^-0.5, tolerance = 1e-12)
  columns <- lapply(x, function(values) unname(as.list(as.data.frame(values))))
  expect_identical(meta_rows(columns$estimate, columns$se, threads = 2), fit)
  expect_identical(meta_rows(x$estimate, x$se, "common")$random_p, fit$common_p)
  tiny <- meta_rows(x$estimate * 1e-100, x$se * 1e-100)
  expect_equal(tiny$tau2 * 1e200, fit$tau2, tolerance = 1e-9)
  expect_equal(tiny$random_p, fit$random_p, tolerance = 1e-9)
})

test_that("rows with one study or none are marked", {
  fit <- meta_rows(rbind(c(1, NA, 3), c(NA, Inf, 1)), rbind(c(2, 1, 0), c(1, 1, NA)))
  expect_identical(fit$k, 1:0)
  expect_identical(fit$random, c(1, NA))
  expect_identical(fit$common_se, c(2, NA))
  expect_identical(fit$tau2, c(NA_real_, NA))
  expect_true(all(is.na(unlist(expect_silent(heterogeneity(fit$q, fit$k))))))
})

test_that("Q's p-value is R's, far into the tail and for many studies", {
  grid <- expand.grid(q = c(0, 1e-8, 0.3, 2, 17, 150, 1300, 1450, 2500), k = c(2:9, 40, 41, 1500))
  expected <- pchisq(grid$q, grid$k - 1, lower.tail = FALSE)
  found <- heterogeneity(grid$q, grid$k)$q_p
  expect_lt(max(abs(found / expected - 1)[expected > 1e-300]), 1e-9)
  expect_lt(max(found[expected <= 1e-300]), 1e-299)
})
