clean <- matrix(
  c(0.2, 0.5, 0.1, 0.8, 0.5, 0.9), 3,
  dimnames = list(c("100000", "7", "203866300012"), c("CD4+ T", "non-B lymphoid"))
)

test_that("every form of fractions gives the same matrix", {
  table <- as.data.frame(clean)
  forms <- list(
    clean, table, list(estF = clean, ref = diag(2)),
    structure(list(fractions = clean), class = "epiprism_fractions", format_version = 1L),
    data.frame(sample = rownames(clean), table, row.names = NULL, check.names = FALSE),
    data.frame(table, ID = as.numeric(rownames(clean)), row.names = NULL, check.names = FALSE)
  )
  for (form in forms) expect_identical(expect_silent(as_fractions(form)), clean)
  rownames(clean) <- c("a", "b", "c")
  any_name <- data.frame(donor = rownames(clean), table, row.names = NULL, check.names = FALSE)
  expect_identical(as_fractions(any_name), clean)
  expect_identical(as_fractions(clean[1, ]), t(clean[1, ]))
})

test_that("fractions without distinct type names, or of no known form, are refused", {
  expect_error(as_fractions(unname(clean)), class = "epiprism_labels")
  expect_error(as_fractions(clean[, c(1, 1, 2)]), "CD4\\+ T", class = "epiprism_labels")
  expect_error(as_fractions(list(1), "frac.m"), "`frac.m`", class = "epiprism_input")
})

test_that("quality columns are not taken for cell types", {
  fit <- deconvolve(as.matrix(get_panel("blood6_epic")), "blood6_epic")
  expect_identical(as_fractions(as.data.frame(fit, quality = TRUE)), fit$fractions)
})
