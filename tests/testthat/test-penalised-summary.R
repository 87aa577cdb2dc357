penalties <- c("lasso", "enet", "mcp", "scad", "mnet")

test_that("every penalty meets the optimality conditions, and recoding negates those weights", {
  set.seed(1)
  # The panel is smaller than the number of predictors, so its correlations are singular.
  ld <- cor(regression_data(60, 90, correlation = 0.95)$x)
  r <- drop(ld[, c(10, 50)] %*% c(0.2, -0.1)) + rnorm(90, sd = 0.01)
  signs <- sample(c(-1, 1), 90, replace = TRUE)
  for (penalty in penalties) {
    for (theta in c(0.1, 0.6)) {
      path <- penalised_summary(r, ld, penalty, theta)
      expect_equal(range(path$lambda), max(abs(r)) / path$alpha * c(1e-3, 1))
      expect_identical(path$nonzero[1:2] > 0, c(FALSE, TRUE))
      expect_lt(summary_gap(path, r, ld), 1e-8)
      single <- penalised_summary(r, ld, penalty, theta, tolerance = 1e-7)
      expect_lt(summary_gap(single, r, ld), 2e-7)
      recoded <- penalised_summary(r * signs, ld * outer(signs, signs), penalty, theta)
      expect_identical(coef(recoded), coef(path) * signs)
    }
  }
})

test_that("in-sample statistics give the fit of the standardised data", {
  set.seed(2)
  data <- regression_data(200, 15)
  standard <- function(x) scale(x) * sqrt(200 / 199)
  path <- penalised(standard(data$x), standard(data$y), "enet")
  summary <- penalised_summary(cor(data$x, data$y), cor(data$x), "enet", 0, path$lambda)
  expect_equal(coef(summary), coef(path)[-1, ], tolerance = 1e-7)
  expect_equal(
    predict(summary, standard(data$x)), predict(path, standard(data$x)), tolerance = 1e-7
  )
})

test_that("the LD matrix is matched by name", {
  set.seed(3)
  data <- regression_data(50, 8)
  r <- cor(data$x, data$y)[2:6, ]
  ld <- cor(data$x)
  expect_identical(penalised_summary(r, ld[8:1, sample(8)]), penalised_summary(r, ld[2:6, 2:6]))
  expect_error(penalised_summary(r, ld[-3, -3]), "x3", class = "epiprism_predictors")
})

test_that("a path that diverges ends with a status", {
  ld <- matrix(c(1, 0.9, 0.9, 0.9, 1, -0.9, 0.9, -0.9, 1), 3)
  expect_warning(path <- penalised_summary(c(0.3, 0.1, 0), ld), class = "epiprism_diverged")
  expect_identical(path$status, "diverged")
  expect_lt(max(colSums(coef(path)^2)), 100^2)
  expect_error(penalised_summary(c(0.3, 0.1, 0), ld, lambda = 0), class = "epiprism_diverged")
})

test_that("bad statistics stop with their cause", {
  refused <- function(class, pattern, r = c(0.1, 0.2, 0.3), ld = diag(3), ...) {
    expect_error(penalised_summary(r, ld, ...), pattern, class = paste0("epiprism_", class))
  }
  refused("nonfinite", "`r` has 1", r = c(0.1, NA, 0.3))
  refused("argument", "z-scores", r = c(5, 0.1, 0.2))
  refused("nonfinite", "`ld`.*1 entry", ld = replace(diag(3), 2, NA))
  refused("ld", "not symmetric", ld = replace(diag(3), 2, 0.5))
  refused("ld", "diagonal.*3 entries", ld = 1.1 * diag(3))
  refused("ld", "outside", ld = replace(diag(3), c(2, 4), 1.5))
  refused("input", "square", ld = diag(3)[, -1])
  refused("predictors", "4 predictors", ld = diag(4))
  refused("argument", "`theta`", theta = -0.1)
})

stored <- function(group) readRDS(stored_path("expected", "mwas.rds"))[[group]]

test_that("one coordinate moves to the stored minimiser", {
  cases <- stored("coordinate")
  for (i in seq_len(nrow(cases))) {
    case <- cases[i, ]
    gamma <- if (!is.na(case$gamma)) case$gamma
    path <- penalised_summary(case$u, diag(1), case$penalty, case$l2, case$l1, gamma = gamma)
    expect_lt(abs(coef(path) - case$w), 1e-12)
  }
})

# Where the minimiser is not unique, another local minimum must be about as low.
expect_stored_fit <- function(w, path, fit, r, ld) {
  expect_lt(max(0, abs(w - fit$w)[, fit$unique]), 1e-6)
  expect_lt(optimality_gap(w, r - ld %*% w, fit$lambda, path, theta = fit$theta), 1e-7)
  objective <- vapply(seq_along(fit$lambda), function(k) {
    # The slope is piecewise linear, so the midpoint rule is all but exact.
    sizes <- outer(abs(w[, k]), (1:2000 - 0.5) / 2000)
    slopes <- matrix(penalty_slope(sizes, fit$alpha * fit$lambda[k], path), nrow(w), 2000)
    ridge <- fit$theta + (1 - fit$alpha) * fit$lambda[k]
    sum(w[, k] * ((ld %*% w[, k] + ridge * w[, k]) / 2 - r) + abs(w[, k]) * rowMeans(slopes))
  }, 0)
  expect_true(all(objective <= fit$objective + 0.03 * abs(fit$objective) + 1e-12))
}

test_that("ncvreg's paths on real genotypes are reproduced", {
  individual <- stored("individual")
  problems <- list(individual, c(stored("summary"), list(R = stored("ld")$shrunk)))
  for (problem in problems) {
    for (fit in problem$fits) {
      path <- penalised_summary(problem$r, problem$R, fit$penalty, fit$theta, fit$lambda)
      expect_stored_fit(unname(coef(path)), path, fit, problem$r, problem$R)
    }
  }
})

test_that("SUMMIT's lasso and elastic net are reproduced", {
  summit <- stored("summit")
  ld <- stored("ld")$shrunk_summit
  for (fit in summit$fits) {
    # SUMMIT's elastic net has twice the usual ridge.
    scale <- if (fit$penalty == "enet") c(1 / 3, 1.5) else c(1, 1)
    path <- penalised_summary(
      summit$r, ld, fit$penalty, fit$theta, scale[2] * summit$lambda, scale[1]
    )
    expect_lt(max(abs(coef(path) - fit$w)), 1e-6)
  }
})
