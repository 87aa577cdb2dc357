test_that("the quality table counts markers and measures the fit of each sample", {
  beta <- some_mixtures(4)
  beta[1:30, 2L] <- NA
  fit <- deconvolve(beta, blood)
  expect_identical(fit$quality$markers, c(600L, 570L, 600L, 600L))
  expected <- sqrt(colMeans((beta - blood %*% t(fit$fractions))^2, na.rm = TRUE))
  expect_close(fit$quality$rmse, unname(expected), 1e-14)
  expect_identical(rownames(fit$quality), colnames(beta))
  expect_false(any(fit$quality$flagged))
})

test_that("each problem flags its samples, with one warning of each kind", {
  noise <- withr::with_seed(1, sample(0:1, 600, replace = TRUE))
  beta <- cbind(some_mixtures(2), noise = noise, empty = NA)
  beta[-seq(1, 600, by = 3), 2:3] <- NA
  seen <- with_conditions(deconvolve(beta, blood, "cp"))
  expect_identical(
    seen$value$quality$reason, c(NA, "low coverage", "low coverage; poor fit", "too few markers")
  )
  expect_identical(seen$value$quality$flagged, c(FALSE, TRUE, TRUE, TRUE))
  expect_identical(seen$classes, paste0("epiprism_", c("unfitted", "coverage", "fit")))
})

test_that("an unfinished fit is returned and named", {
  expect_warning(
    fit <- deconvolve(some_mixtures(), blood, "rpc", max_iterations = 1), "6 samples: mix1, mix2",
    class = "epiprism_convergence"
  )
  expect_false(any(fit$quality$converged) || anyNA(fit$fractions))
})
