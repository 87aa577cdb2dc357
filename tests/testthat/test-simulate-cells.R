test_that("sorted cells scatter around the centroids, from R's generator", {
  sizes <- c(Neu = 40, Mono = 2, Bcell = 2, NK = 2, CD4T = 2, CD8T = 1)
  sorted <- withr::with_seed(1, simulate_sorted_cells(blood, sizes, n_background = 50))
  expect_identical(
    withr::with_seed(1, simulate_sorted_cells(blood, sizes, n_background = 50)), sorted
  )
  expect_identical(dim(sorted$beta), c(650L, 49L))
  deviations <- qlogis(sorted$beta[1:600, sorted$cell_type == "Neu"]) - qlogis(blood[, "Neu"])
  expect_close(c(mean(deviations), sd(deviations)), c(0, 0.25), 0.01)
})

test_that("mixtures are their fractions times the profiles, with Dirichlet means", {
  withr::local_seed(1)
  mixed <- simulate_mixtures(blood, 2000, alpha = c(1, 1, 1, 1, 1, 5), noise = 0)
  expect_close(mixed$beta, blood %*% t(mixed$fractions), 1e-14)
  expect_close(unname(colMeans(mixed$fractions)), c(1, 1, 1, 1, 1, 5) / 10, 0.01)
  expect_equal(unname(rowSums(simulate_mixtures(blood, 50, alpha = 1e-4)$fractions)), rep(1, 50L))
})

test_that("mixtures of sorted samples take one donor of each type", {
  donors <- cbind(a1 = c(1, 0, 0), a2 = c(0, 1, 0), b = c(0, 0, 1))
  mixed <- withr::with_seed(1, simulate_mixtures(donors, 30, c("A", "A", "B"), noise = 0))
  expect_equal(apply(mixed$beta[1:2, ], 2L, max), mixed$fractions[, "A"])
  expect_true(all(rowSums(mixed$beta) > 0))
})

test_that("impossible settings are refused", {
  expect_error(simulate_mixtures(blood, alpha = 0), class = "epiprism_argument")
  expect_error(simulate_mixtures(blood, alpha = c(Neu = 1)), class = "epiprism_argument")
  expect_error(simulate_sorted_cells(100 * blood), class = "epiprism_scale")
})
