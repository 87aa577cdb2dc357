clean <- pmin(pmax(some_mixtures(), 0.001), 0.999)

test_that("M-values are refused until they are declared", {
  for (method in epidish_methods) {
    expect_error(
      epidish(as_m_values(clean), blood, method), "scale = \"m\"", class = "epiprism_scale"
    )
  }
  edges <- replace(clean, 1:2, 0:1)
  expect_same_fractions(as_m_values(edges), edges, scale = "m")
  expect_error(epidish(clean, as_m_values(blood)), "ranges from -", class = "epiprism_scale")
})

test_that("percentages are converted on either side, and sample by sample", {
  expect_same_fractions(100 * clean, clean, "scale")
  expect_same_fractions(100 * clean, clean, scale = "percent")
  expect_same_fractions(clean, clean, "scale", panel = 100 * blood)
  expect_same_fractions(cbind(100 * clean[, 1:2], clean[, 3:6]), clean, "scale")
})

test_that("only RPC takes a panel in another unit", {
  expect_close(fractions_by("RPC", clean, 1000 * blood), fractions_by("RPC", clean), 1e-12)
  for (method in c("CBS", "CP")) {
    expect_error(
      epidish(clean, 1000 * blood, method), "ranges from.*to 9", class = "epiprism_scale"
    )
  }
})

test_that("residuals and z-scores are refused, however small", {
  residuals <- clean - rowMeans(clean)
  for (x in list(residuals, residuals / 20, t(scale(t(clean))))) {
    expect_error(epidish(x, blood), "Residuals", class = "epiprism_scale")
  }
})

test_that("one sample on another scale is marked, and the rest go on", {
  beta <- cbind(clean, odd = as_m_values(clean[, 1L]))
  expect_warning(fit <- deconvolve(beta, blood), "odd \\(not beta", class = "epiprism_unfitted")
  expect_identical(fit$fractions[1:6, ], deconvolve(clean, blood)$fractions)
  expect_true(all(is.na(fit$fractions["odd", ])))
})

test_that("an overshoot is used as given, and a stray code or infinity is missing", {
  overshot <- replace(clean, 1:4, c(0, 1, -0.08, 1.09))
  expect_identical(expect_silent(epidish(overshot, blood))$dataREF, overshot)
  holed <- replace(clean, c(5L, 900L), NA)
  expect_same_fractions(replace(clean, c(5L, 900L), c(-999, 50)), holed, "range")
  expect_same_fractions(replace(clean, c(5L, 900L), c(Inf, -Inf)), holed, "infinite")
  expect_same_fractions(replace(clean, c(5L, 900L), NaN), holed)
})

test_that("expression data on both sides pass without a word", {
  for (unit in c(12, 100, 5000)) expect_same_fractions(unit * clean, clean, panel = unit * blood)
})

test_that("log intensities and positive M-values are not taken for percentages", {
  expect_error(epidish(2 + 10 * clean, blood, "CP"), "percent", class = "epiprism_scale")
})

test_that("sparse expression is not taken for beta values", {
  sparse <- matrix(0, 600L, 25L, dimnames = list(rownames(blood), paste0("t", 1:25)))
  sparse[cbind(1:600, 1:25)] <- seq(2, 30, length.out = 600L)
  for (truth in list(c(0.5, 0.5, numeric(23L)), c(1, numeric(24L)))) {
    fit <- expect_silent(epidish(sparse %*% truth, sparse, "CP"))
    expect_close(c(fit$estF), truth, 1e-10)
  }
})
