withr::local_seed(1)
x <- matrix(rnorm(120), 30, dimnames = list(paste0("s", 1:30), letters[1:4]))
y <- x[, 1] + rnorm(30)

test_that("fits from samples withstand awkward input", {
  args <- list(x = x, y = y, weights = rep(1:2, 15), penalty_factor = c(1, 1, 0, 2))
  expect_withstands(penalised, args)
  expect_withstands(penalised, list(x = as.data.frame(x), y = y, penalty = "mcp", lambda = 2:0))
  expect_withstands(cv_penalised, list(x = x, y = y, foldid = rep(1:3, 10), n_lambda = 5))
  expect_labels_are_text(penalised, args, c("a", "s2"))
  expect_labels_are_text(cv_penalised, args, c("a", "s2"))
  expect_error(penalised(x, y, penalty.factor = 1:4), "penalty.factor", class = "epiprism_argument")
})

test_that("fits from summary statistics withstand awkward input", {
  args <- list(r = cor(x, y)[, 1], ld = cor(x))
  expect_withstands(penalised_summary, args)
  expect_labels_are_text(penalised_summary, args, "a")
})

test_that("the methods of a fit withstand awkward input", {
  for (fit in list(penalised(x, y), cv_penalised(x, y))) {
    expect_withstands(function(lambda) coef(fit, lambda), list(lambda = c(0.1, 0.2)))
    expect_withstands(function(x, lambda) predict(fit, x, lambda), list(x = x, lambda = 0.1))
  }
})

test_that("a fit that cannot be held is refused", {
  expect_error(penalised(x, y, lambda = 1:10001), class = "epiprism_limit")
  expect_refused_under_cap(
    c(
      "tall <- matrix(rnorm(2e5), ncol = 2)", "wide <- matrix(rnorm(2e6), 10)",
      "fit <- penalised(wide, 1:10)", "ld <- diag(5000)", "counts <- matrix(0:1, 1000, 40000)"
    ),
    c(
      "cv_penalised(tall, tall[, 1], n_lambda = 10000)", "coef(fit, 1:5000)",
      "penalised_summary(rep(0.1, 5000), ld)", "penalised(counts, 1:1000)"
    ),
    megabytes = 200
  )
})
