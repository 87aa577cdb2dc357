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

test_that("types that a built panel cannot tell apart are named, though the fit is good", {
  withr::local_seed(1)
  estimate <- function(centroids) {
    sorted <- simulate_sorted_cells(centroids, n_background = 0)
    panel <- quietly(build_panel(sorted$beta, sorted$cell_type, test = FALSE))
    donors <- simulate_sorted_cells(centroids, n_background = 0)
    mixed <- simulate_mixtures(donors$beta, 20, donors$cell_type)
    expect_no_warning(panel_accuracy(mixed$beta, mixed$fractions, panel, "weighted"))
    with_conditions(deconvolve(mixed$beta, panel))
  }
  expect_length(estimate(blood)$classes, 0L)
  blood[, "CD8T"] <- 0.99 * blood[, "CD4T"] + 0.01 * blood[, "CD8T"]
  seen <- estimate(blood)
  expect_identical(seen$classes, "epiprism_imprecise")
  expect_match(seen$messages, "2 cell types .*: CD8T, CD4T")
  expect_output(print(seen$value), "Imprecise: CD8T, CD4T")
})

test_that("a panel of real cells with no T-cell markers says so on real blood", {
  sorted <- real_data("salas2018_sorted")
  beta <- real_data("reinius2012_whole_blood")$beta
  panel <- quietly(build_panel(sorted$sorted, sorted$sorted_info, array = rownames(beta)))
  expect_warning(deconvolve(beta, panel), "CD4T, CD8T", class = "epiprism_imprecise")
})
