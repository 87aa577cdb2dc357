test_that("p-values agree with pt() from the centre to the smallest doubles", {
  grid <- expand.grid(
    t = c(0, 10^seq(-8, 4, by = 0.02), -2),
    df = c(0.5, 1, 2, 3.7, 11, 11.99, 12, 13.3, 30, 54, 476, 5000, 3e5, Inf)
  )
  expected <- 2 * pt(-abs(grid$t), grid$df)
  p <- two_sided_p(grid$t, grid$df)
  normal <- expected > 1e-300
  expect_lt(max(abs(p / expected - 1)[normal]), 1e-10)
  expect_true(all(p[!normal] < 2e-300 & p[!normal] >= 0))
  expect_identical(two_sided_p(grid$t, 54, threads = 2), two_sided_p(grid$t, rep(54, nrow(grid))))
  expect_identical(two_sided_p(c(NA, NaN, 1, Inf), c(5, 50, 0, 50)), c(NA, NA, NA, 0))
  expect_identical(two_sided_p(numeric()), numeric())
})

test_that("adjusted p-values are those of p.adjust()", {
  withr::local_seed(1)
  sets <- list(
    null = runif(2e4), signal = runif(2e4)^8, ties = round(runif(500), 1), one = 0.3,
    gaps = c(NA, runif(99)^3, NaN, 0, 1), none = NA_real_, empty = numeric()
  )
  for (method in setdiff(p.adjust.methods, "hommel")) {
    expect_equal(adjust_p(sets, method, 2), lapply(sets, p.adjust, method), tolerance = 1e-14)
  }
  expect_identical(adjust_p(sets$signal), p.adjust(sets$signal, "BH"))
})
