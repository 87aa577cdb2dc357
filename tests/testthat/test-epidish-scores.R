beta <- withr::with_seed(1, matrix(runif(165), 33, 5, FALSE, list(names(emt_directions), 1:5)))

test_that("EpiDISH's stored results are reproduced", {
  cases <- stored_cases("deconvolution", c("calculate_EMTS", "calculate_mFDI"))
  expect_length(cases, 6L)
  for (case in cases) {
    expect_close(quietly(do.call(case$fun, case$args)), case$expected, case$tol, case$description)
  }
})

test_that("the EMT score is the mean of signed, standardised CpGs, in any form", {
  expected <- drop(scale(t(beta)) %*% rep(c(-1, 1), c(2, 31))) / 33
  expect_equal(expect_silent(calculate_EMTS(beta[33:1, ])), expected)
  expect_equal(calculate_EMTS(as.data.frame(beta)), expected)
  rownames(beta) <- paste0(rownames(beta), "_TC21")
  expect_message(suffixed <- calculate_EMTS(beta), class = "epiprism_suffix")
  expect_equal(suffixed, expected)
})

test_that("the EMT score says what it could not use", {
  beta[3, ] <- 0.1
  expect_message(calculate_EMTS(beta[-1, ]), "31 of its 33 CpGs: 1 absent, 1 without")
  expect_warning(one <- calculate_EMTS(beta[, 1, drop = FALSE]), class = "epiprism_unscored")
  expect_identical(one, c("1" = NA_real_))
  rownames(beta) <- paste0("other", 1:33)
  expect_warning(none <- calculate_EMTS(beta), class = "epiprism_overlap")
  expect_identical(none, setNames(rep(NA_real_, 5), 1:5))
  expect_error(calculate_EMTS(unname(beta)), "no probe IDs")
})

test_that("mFDI takes either spelling, and is NA where the ratio is undefined", {
  fractions <- cbind(Epithelial = c(a = 0.5, b = 0, c = NA), Fibroblast = c(0.25, 0.5, 0.1))
  expect_identical(calculate_mFDI(fractions, 0), c(a = -1, b = NA, c = NA))
  expect_equal(calculate_mFDI(fractions[2, , drop = FALSE]), c(b = log2(51)))
  colnames(fractions) <- c("Epi", "Fib")
  expect_message(short <- calculate_mFDI(list(estF = fractions), 0), class = "epiprism_columns")
  expect_identical(short, c(a = -1, b = NA, c = NA))
  expect_error(calculate_mFDI(cbind(Epi = 0.5, IC = 0.5)), "Epi, IC", class = "epiprism_labels")
  expect_error(calculate_mFDI(100 * fractions), class = "epiprism_scale")
  expect_error(calculate_mFDI(fractions, -1), class = "epiprism_argument")
})
