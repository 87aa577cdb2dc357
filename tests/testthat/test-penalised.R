shapes <- list(tall = c(150, 40), square = c(60, 70), wide = c(50, 400))

test_that("the lasso and the elastic net match glmnet, with weights and penalty factors", {
  skip_if_not_installed("glmnet")
  set.seed(1)
  for (shape in shapes) {
    data <- regression_data(shape[1], shape[2])
    weights <- replace(rexp(shape[1]), 3, 0)
    factors <- c(1, 0, 1, Inf, 0, runif(shape[2] - 5, 0.5, 2))
    for (alpha in c(1, 0.3)) {
      plain <- penalised(data$x, data$y, alpha = alpha)
      theirs <- exact_glmnet(data$x, data$y, alpha = alpha)
      expect_equal(plain$lambda, theirs$lambda, tolerance = 1e-10)
      expect_lt(max(abs(coef(plain) - as.matrix(coef(theirs)))), 1e-6)
      expect_equal(plain$explained, theirs$dev.ratio, tolerance = 1e-7)

      ours <- penalised(data$x, data$y, alpha = alpha, weights = weights, penalty_factor = factors)
      theirs <- exact_glmnet(
        data$x, data$y,
        alpha = alpha, weights = weights, penalty.factor = factors
      )
      expect_equal(ours$lambda, theirs$lambda, tolerance = 1e-8)
      expect_lt(max(abs(coef(ours) - as.matrix(coef(theirs)))), 1e-6)
      expect_true(all(plain$converged, ours$converged))
    }
  }
})

test_that("every penalty meets the optimality conditions, and negation negates one coefficient", {
  set.seed(2)
  for (shape in shapes) {
    data <- regression_data(shape[1], shape[2], correlation = 0.9)
    weights <- runif(shape[1])
    factors <- c(0, 0, runif(shape[2] - 2, 0.5, 2))
    signs <- sample(c(-1, 1), shape[2], replace = TRUE)
    for (penalty in c("lasso", "enet", "mcp", "scad", "mnet")) {
      fit <- function(x) penalised(x, data$y, penalty, weights = weights, penalty_factor = factors)
      path <- fit(data$x)
      expect_lt(regression_gap(path, data$x, data$y, weights, factors), 1e-9)
      expect_equal(coef(fit(t(t(data$x) * signs))), coef(path) * c(1, signs), tolerance = 1e-12)
    }
  }
})

test_that("large fits, searched in single precision, are refined to the full tolerance", {
  withr::local_seed(11)
  data <- regression_data(1001, 2001, correlation = 0.9)
  # Beta values and an age: coefficients are hundreds of times the standardised ones.
  x <- 0.5 + data$x / 50
  y <- 10 * data$y
  weights <- c(0, rexp(1000))
  factors <- c(0, 0, runif(1999, 0.5, 2))
  for (penalty in c("lasso", "enet", "scad")) {
    fit <- function(f, ...) {
      f(x, y, penalty, weights = weights, penalty_factor = factors, n_lambda = 25, ...)
    }
    path <- fit(penalised, lambda_ratio = 0.03)
    expect_true(all(path$converged))
    expect_lt(regression_gap(path, x, y, weights, factors), 2e-10)
  }
  penalty <- "lasso"
  foldid <- rep_len(1:3, 1001)
  cv <- fit(cv_penalised, foldid = foldid)
  double <- fit(cv_penalised, foldid = foldid, tolerance = 1e-13)
  expect_close(coef(cv$fit), coef(double$fit), 1e-6)
  expect_close(cv$fit$explained, double$fit$explained, 1e-9)
  expect_equal(cv$cvm, double$cvm, tolerance = 1e-6)
  expect_identical(fit(cv_penalised, foldid = foldid, threads = 1), cv)
})

test_that("data that single precision cannot hold are fitted in double", {
  withr::local_seed(12)
  data <- regression_data(150, 400)
  data$x[cbind(sample(150, 100, TRUE), 1:100)] <- 3e4
  fit <- function(tolerance) {
    cv_penalised(data$x, data$y, foldid = rep_len(1:3, 150), n_lambda = 20, tolerance = tolerance)
  }
  single <- expect_silent(fit(1e-7))
  expect_equal(single$cvm, fit(1e-8)$cvm, tolerance = 1e-4)
})

test_that("single precision and working sets too large for a Gram matrix keep the tolerance", {
  set.seed(3)
  data <- regression_data(150, 600, correlation = 0.95)
  for (penalty in c("lasso", "mnet")) {
    expect_lt(
      regression_gap(penalised(data$x, data$y, penalty, tolerance = 1e-7), data$x, data$y), 2e-7
    )
  }
  data <- regression_data(30, 3000)
  factors <- rep(0:1, c(2, 2998))
  path <- penalised(data$x, data$y, alpha = 0.001, n_lambda = 8, penalty_factor = factors)
  expect_gt(max(path$nonzero), 1500)
  expect_lt(regression_gap(path, data$x, data$y, factors = factors), 1e-8)
})

test_that("a non-convex path goes on after it has stood still", {
  set.seed(9)
  x <- matrix(rnorm(2000), 200)
  y <- 10 * x[, 1] + 0.5 * x[, 2] + rnorm(200, sd = 0.5)
  for (penalty in c("mcp", "scad")) {
    expect_equal(coef(penalised(x, y, penalty), 0.05)[["V2", 1]], 0.5, tolerance = 0.2)
  }
})

test_that("a given lambda needs no path before it, and 0 gives least squares", {
  set.seed(4)
  wide <- regression_data(60, 500)
  path <- penalised(wide$x, wide$y)
  alone <- penalised(wide$x, wide$y, lambda = path$lambda[c(80, 20)])
  expect_equal(alone$lambda, path$lambda[c(20, 80)])
  expect_equal(coef(alone), coef(path)[, c(20, 80)], tolerance = 1e-7)
  tall <- regression_data(80, 10)
  expect_equal(c(coef(penalised(tall$x, tall$y, lambda = 0))), unname(coef(lm(tall$y ~ tall$x))))
})

test_that("constant, repeated, aliased and far-off predictors do no harm", {
  set.seed(5)
  for (p in c(20, 300)) {
    data <- regression_data(50, p)
    factors <- rep(1:0, c(p - 1, 1))
    plain <- penalised(data$x, data$y, penalty_factor = factors, n_lambda = 30, lambda_ratio = 0.02)
    x <- cbind(data$x, constant = 0.1, again = data$x[, 1], aliased = 2 * data$x[, p])
    x[, 2] <- x[, 2] + 1e7
    factors <- c(factors, 1, 1, 0)
    lambda <- plain$lambda * mean(factors) / mean(factors[1:p])
    awkward <- penalised(x, data$y, lambda = lambda, penalty_factor = factors)
    expect_true(all(awkward$converged, coef(awkward)[c("constant", "aliased"), ] == 0))
    expect_equal(predict(awkward, x), predict(plain, data$x), tolerance = 1e-7)
  }
})

test_that("input is matched by name in any form, and is not copied", {
  set.seed(6)
  data <- regression_data(40, 8)
  x <- round(data$x * 10)
  rownames(x) <- names(data$y) <- paste0("s", 1:40)
  factors <- setNames(1:8, colnames(x))
  path <- penalised(x, data$y, penalty_factor = factors)
  expect_identical(penalised(as.data.frame(x), cbind(data$y), penalty_factor = rev(factors)), path)
  storage.mode(x) <- "integer"
  again <- expect_silent(penalised(x, rev(data$y), penalty_factor = factors))
  expect_identical(again, path)
  large <- matrix(rnorm(4e6), 2e4)
  expect_lt(heap_growth(penalised(large, large[, 1] + large[, 2], n_lambda = 3)), 10)
})

test_that("a fit that runs out of passes is flagged, with one warning", {
  set.seed(7)
  for (p in c(30, 300)) {
    data <- regression_data(50, p)
    seen <- with_conditions(penalised(data$x, data$y, max_passes = 1))
    expect_identical(seen$classes, "epiprism_convergence")
    expect_true(seen$value$converged[1] && !all(seen$value$converged))
  }
})

test_that("bad input stops with its cause", {
  set.seed(8)
  data <- regression_data(20, 6)
  refused <- function(class, pattern, x = data$x, y = data$y, ...) {
    expect_error(penalised(x, y, ...), pattern, class = paste0("epiprism_", class))
  }
  refused("nonfinite", "2 missing.*x2, x3", x = replace(data$x, c(21, 41), c(NA, Inf)))
  refused("nonfinite", "1 missing.*x1", x = replace(data$x, 1, 1e200))
  refused("nonfinite", "`y` has 1 missing", y = replace(data$y, 4, NaN))
  refused("samples", "20 samples.*19", y = data$y[-1])
  refused("samples", "t\\(x\\)", x = t(data$x))
  refused("input", "sex", x = data.frame(data$x, sex = "F"))
  refused("input", "numeric matrix", x = data$y)
  refused("input", "0 columns", x = data$x[, 0])
  refused("constant", "same for all", y = rep(1, 20))
  refused("constant", "No penalised predictor", x = data$x * 0)
  refused("argument", "vector of numbers", y = factor(data$y))
  refused("argument", "`penalty`", penalty = "ridge")
  refused("argument", "`alpha`", alpha = 0)
  refused("argument", "`alpha`", alpha = 1.1)
  refused("argument", "above 1", penalty = "mcp", gamma = 1)
  refused("argument", "above 2", penalty = "scad", gamma = 2)
  refused("argument", "no meaning", gamma = 3)
  refused("argument", "`lambda`", lambda = c(1, -1))
  refused("argument", "`weights`", weights = rep(-1, 20))
  refused("argument", "`weights`", weights = rep(0, 20))
  refused("argument", "no predictor", penalty_factor = rep(0, 6))
  refused("predictors", "5 predictors", penalty_factor = rep(1, 5))
})
