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

test_that("fractions and other small tables may be given by path", {
  fractions <- rbind(`007` = c(`CD4+ T` = 0.25, B = 0.75), `12` = c(0.5, 0.5))
  path <- withr::local_tempfile(fileext = ".csv")
  for (write in list(write.csv, write.csv2, write.table)) {
    write(fractions, path)
    expect_identical(as_fractions(path), fractions)
    expect_identical(as_named_matrix(path, "x"), fractions)
    write(cbind(sample = rownames(fractions), as.data.frame(fractions), row.names = NULL), path)
    expect_identical(as_fractions(path), fractions)
  }
  rownames(fractions) <- c("31", "12")
  write.csv(fractions, path)
  expect_identical(as_fractions(path), fractions)
  totalled <- c("id;B;T", "a;0,125;0,875", "Total;0,125;0,875")
  expect_identical(as_fractions(file_of(totalled[1:2])), rbind(a = c(B = 0.125, T = 0.875)))
  expect_error(as_fractions(file_of(totalled)), "called Total", class = "epiprism_file")
  expect_error(as_fractions(file_of(c("id,B,B", "a,0.5,0.5"))), class = "epiprism_labels")
})
