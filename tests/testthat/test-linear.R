# What fit_probes() should give, from lm.fit() on each probe's observed samples.
fit_each <- function(y, design) {
  rows <- lapply(seq_len(nrow(y)), function(i) {
    seen <- is.finite(y[i, ])
    unscaled <- rep(NA_real_, ncol(design))
    if (!any(seen)) {
      return(list(unscaled, unscaled, NA, 0, NA))
    }
    fit <- lm.fit(design[seen, , drop = FALSE], y[i, seen])
    unscaled[fit$qr$pivot[seq_len(fit$rank)]] <- sqrt(diag(chol2inv(fit$qr$qr, size = fit$rank)))
    sigma <- if (fit$df.residual > 0L) sqrt(sum(fit$residuals^2) / fit$df.residual) else NA
    list(unname(fit$coefficients), unscaled, sigma, fit$df.residual, mean(y[i, seen]))
  })
  fields <- c(coefficients = 1, unscaled = 2, sigma = 3, df = 4, mean = 5)
  lapply(fields, function(k) drop(do.call(rbind, lapply(rows, `[[`, k))))
}

expect_fits <- function(y, design) {
  fit <- fit_probes(as_methylation(y), design)
  expected <- fit_each(y, design)
  for (field in names(expected)) {
    size <- pmax(1, abs(expected[[field]]))
    actual <- drop(unname(fit[[field]]))
    expect_identical(is.na(actual), is.na(expected[[field]]), label = field)
    expect_lte(max(0, abs(actual - expected[[field]]) / size, na.rm = TRUE), 1e-9, label = field)
  }
  fit
}

# Rows with from no missing values to nothing but missing values.
with_gaps <- function(y) {
  for (i in seq_len(nrow(y))) y[i, sample.int(ncol(y), (i - 1L) %% (ncol(y) + 1L))] <- NA
  y
}

random_matrix <- function(rows, columns) matrix(runif(rows * columns), rows)

test_that("fits are lm's for any shape, with or without an intercept or missing values", {
  withr::local_seed(1)
  for (shape in list(c(1, 5, 2), c(7, 3, 1), c(530, 23, 4), c(120, 101, 19), c(60, 49, 8))) {
    y <- random_matrix(shape[1], shape[2])
    design <- random_matrix(shape[2], shape[3])
    for (design in list(design, cbind(1, design))) {
      expect_fits(y, design)
      expect_fits(with_gaps(y), design)
    }
  }
})

test_that("the rank is decided again for each probe", {
  withr::local_seed(2)
  fractions <- prop.table(random_matrix(40, 3), 1)
  batch <- rep(0:1, c(37, 3))
  design <- cbind(1, fractions, batch, age = rnorm(40, 50, 10), zero = 0)
  y <- with_gaps(random_matrix(100, 40))
  y[1:10, batch == 1] <- NA
  fit <- expect_fits(y, design)
  expect_identical(fit$kept, c(1:3, 5:6))
  expect_identical(independent_columns(design), fit$kept)
  expect_true(all(is.na(fit$coefficients[1:10, "batch"])))
})

test_that("large means, strong effects and constant probes keep their digits", {
  withr::local_seed(3)
  design <- cbind(1, x = rnorm(60))
  noise <- rnorm(60)
  y <- rbind(0.9 + 1e-7 * noise, design[, 2] + 1e-7 * noise, 0.3, 2 * design[, 2])
  y <- rbind(y, y)
  y[5:8, c(1, 9)] <- NA
  fit <- expect_fits(y, design)
  sigma <- c(sigma(lm(noise ~ design)), sigma(lm(noise ~ design, subset = -c(1, 9))))
  expect_equal(1e7 * fit$sigma[c(1, 2, 5, 6)], rep(sigma, each = 2), tolerance = 1e-8)
  expect_identical(fit$sigma[c(3, 4, 7, 8)], rep(0, 4))
  expect_identical(fit$coefficients[c(3, 7), "x"], c(0, 0))
})

test_that("outcomes are regressed on the design and each probe", {
  withr::local_seed(4)
  outcomes <- cbind(a = rnorm(30), b = rnorm(30, 100), flat = 1)
  design <- cbind(1, rnorm(30), rep(0:1, c(28, 2)))
  y <- rbind(with_gaps(random_matrix(22, 30)), 0.5, c(runif(3), rep(NA, 27)))
  y[2, 29:30] <- NA
  fit <- fit_probes(as_methylation(y), design, terms = NULL, outcomes = outcomes)
  for (k in 1:2) {
    expected <- vapply(1:22, function(i) {
      coef(summary(lm(outcomes[, k] ~ design + y[i, ])))["y[i, ]", 1:2]
    }, c(0, 0))
    expect_close(fit$slope[, k], c(expected[1, ], NA, NA), 1e-10)
    expect_close(fit$slope_se[, k], c(expected[2, ], NA, NA), 1e-10)
  }
  expect_true(all(is.na(fit$slope[, "flat"])))
})

test_that("a term that would absorb a protected column has no estimate", {
  withr::local_seed(5)
  x <- random_matrix(20, 2)
  data <- as_methylation(random_matrix(3, 20))
  missing_in <- function(protected) {
    is.na(fit_probes(data, cbind(x, 2 * x[, 2]), protected = protected)$coefficients[1, ])
  }
  expect_identical(missing_in(2), c(FALSE, FALSE, TRUE))
  expect_identical(missing_in(3), c(FALSE, TRUE, TRUE))
})

test_that("threads, blocks, tables and subsets of samples change nothing", {
  withr::local_seed(6)
  y <- random_matrix(12000, 70)
  y[sample.int(length(y), 9000)] <- NA
  samples <- sample.int(70, 60)
  design <- cbind(1, random_matrix(60, 5))
  fit <- function(x, ...) fit_probes(as_methylation(x), design, terms = c(4, 2), ...)
  expected <- fit(y[, samples], threads = 1)
  expect_identical(fit(y, samples = samples, threads = 2), expected)
  expect_identical(fit(as.data.frame(y), samples = samples), expected)
  expect_lt(heap_growth(fit(y, samples = samples)), 3)
  skip_if_not_installed("DelayedArray")
  withr::local_options(epiprism.block_bytes = 1e6)
  expect_equal(fit(DelayedArray::DelayedArray(y), samples = samples), expected, tolerance = 1e-13)
})

test_that("infinite values are missing, with a warning", {
  y <- rbind(c(0.1, Inf, 0.4, 0.2, -Inf, 0.8))
  expect_warning(expect_fits(y, cbind(1, 1:6)), "2 infinite values", class = "epiprism_infinite")
})

test_that("a pair that is missing whole lowers the rank, and leaves the term as lm() has it", {
  set.seed(11)
  for (pairs in c(6, 20, 70)) {
    design <- model.matrix(~ rep(0:1, pairs) + rnorm(2 * pairs) + gl(pairs, 2))
    y <- matrix(rnorm(120 * pairs), 60)
    y[runif(length(y)) < seq(0, 0.35, length.out = 60)] <- NA
    y[1:30, 1:2] <- NA
    expected <- fit_each(y, design)
    fit <- fit_probes(as_methylation(y), design, terms = 2)
    known <- expected$df > 0
    expect_gt(sum(expected$df > rowSums(!is.na(y)) - ncol(design)), 29)
    expect_equal(fit$df, expected$df)
    expect_close(fit$coefficients[known], expected$coefficients[known, 2], 1e-9)
    expect_close(fit$unscaled[known], expected$unscaled[known, 2], 1e-9)
    expect_close(fit$sigma, expected$sigma, 1e-9)
    expect_fits(y, design)
  }
})

test_that("a probe whose squares overflow is missing, and the rest go on", {
  y <- rbind(c(1e300, 1:7), c(1:7, -1e200), c(3, 1, 4, 1, 5, 9, 2, 6))
  result <- quietly(ewas(y, ~case, data.frame(case = 0:1, row = 1:8)))
  expect_true(all(is.na(result[1:2, 2:6])))
  expect_equal(result$p[3], t.test(y[3, ] ~ rep(0:1, 4), var.equal = TRUE)$p.value)
})
