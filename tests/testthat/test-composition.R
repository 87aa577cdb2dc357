blood <- withr::with_seed(1, {
  simulate_mixtures(as.matrix(get_panel("blood6_epic")), n = 70, alpha = c(2, 2, 2, 2, 2, 20))
})
fractions <- blood$fractions
left_out <- function(...) attr(suppressMessages(fraction_covariates(...)), "left_out")

test_that("covariates are of full rank with an intercept, and name what was left out", {
  expect_message(cells <- fraction_covariates(fractions), "Neu", class = "epiprism_left_out")
  expect_identical(cells, structure(fractions[, 1:5], left_out = "Neu"))
  expect_identical(qr(cbind(1, cells))$rank, 6L)
  expect_identical(left_out(fractions, "NK"), "NK")
  expect_identical(left_out(deconvolve(blood$beta, "blood6_epic")), "Neu")
  expect_identical(left_out(cbind(fractions, Eos = 1e-19 * 1:70)), c("Neu", "Eos"))
  expect_identical(left_out(cbind(fractions[, 1:2], T = rowSums(fractions[, 1:2]))), "T")
  expect_identical(left_out(fractions[, -1]), character())
  expect_error(fraction_covariates(fractions, "Gran"), class = "epiprism_argument")
})

test_that("rounding, percentages and failed samples do not hide the dependence", {
  for (rounded in list(round(fractions, 2), round(fractions, 7), round(100 * fractions, 1))) {
    expect_identical(left_out(rounded), "Neu")
  }
  fractions[2, ] <- NA
  expect_identical(suppressMessages(fraction_covariates(fractions))[, ], fractions[, 1:5])
  expect_error(fraction_covariates(fractions[1:2, ]), class = "epiprism_design")
})

test_that("adjusted values are residuals plus the mean, on the observed samples", {
  beta <- blood$beta[1:30, ]
  beta[withr::with_seed(2, sample.int(length(beta), 60))] <- NA
  beta[2, 1] <- NA
  expected <- t(apply(beta, 1, function(y) {
    residuals(lm(y ~ fractions, na.action = na.exclude)) + mean(y, na.rm = TRUE)
  }))
  expect_close(expect_silent(adjust_for_cells(beta, fractions)), expected, 1e-12)
  expect_close(quietly(adjust_for_cells(as.data.frame(beta), fractions[70:1, ])), expected, 1e-12)
  beta[1, -(1:4)] <- NA
  expect_true(all(is.na(adjust_for_cells(beta, fractions)[1, ])))
  skip_if_not_installed("DelayedArray")
  withr::local_options(epiprism.block_bytes = 5000)
  blocks <- adjust_for_cells(DelayedArray::DelayedArray(beta), fractions)
  expect_close(blocks[-1, ], expected[-1, ], 1e-12)
})

test_that("a sample without fractions is NA, and the others go on", {
  fractions[3, ] <- NA
  expect_warning(adjusted <- adjust_for_cells(blood$beta, fractions), class = "epiprism_missing")
  expect_true(all(is.na(adjusted[, 3])))
  expect_identical(adjusted[, -3], adjust_for_cells(blood$beta[, -3], fractions[-3, ]))
  expect_error(adjust_for_cells(blood$beta[, 4:8], fractions[4:8, ]), class = "epiprism_design")
})
