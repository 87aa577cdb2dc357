named_data <- function(samples) {
  as_methylation(matrix(0.5, 2L, length(samples), dimnames = list(NULL, samples)))
}
data <- named_data(c("2038_R01C01", "AB-12", "c"))

test_that("named samples are aligned by name, in silence", {
  values <- c(c = 3, `2038_R01C01` = 1, `AB-12` = 2)
  aligned <- expect_silent(as_samples(values, data, "y"))
  expect_identical(aligned, values[c(2L, 3L, 1L)])
  table <- data.frame(
    group = "a", id = c(names(values), "more"), y = c(values, 4), row.names = NULL
  )
  expect_identical(quietly(as_samples(table, data, "y"))$y, c(1, 2, 3))
  expect_identical(quietly(as_samples(cbind(y = values), data, "y")), cbind(y = sort(values)))
})

test_that("samples without names go by position, if the counts agree", {
  for (values in list(3:1, c(`1` = 3, `2` = 2, `3` = 1), c(`1` = 3, `4` = 2, `5` = 1))) {
    expect_message(paired <- as_samples(values, data, "y"), class = "epiprism_position")
    expect_identical(paired, values)
    expect_silent(as_samples(values, c(data, published = TRUE), "y"))
  }
  expect_silent(as_samples(3:1, row_samples(diag(3), "x"), "y"))
  expect_error(
    as_samples(1:2, data, "y"), "3 samples.*has 2.*model.matrix", class = "epiprism_samples"
  )
})

test_that("partly matching or repeated names are refused", {
  expect_error(
    as_samples(c(c = 1, `AB-12` = 2, d = 3), data, "y"), "2038_R01C01",
    class = "epiprism_samples"
  )
  twice <- c(c = 1, c = 2, `AB-12` = 3, `2038_R01C01` = 4)
  expect_error(as_samples(twice, data, "y"), "repeated: c", class = "epiprism_samples")
})

test_that("names that R mangled match when that is one-to-one", {
  values <- c(X2038_R01C01 = 1, AB.12 = 2, c = 3)
  expect_message(
    aligned <- as_samples(values, data, "y"), "2 sample names", class = "epiprism_names"
  )
  expect_identical(aligned, values)
  expect_error(
    as_samples(c(CD34..1 = 1, CD34..1.1 = 2), named_data(c("CD34+ 1", "CD34- 1")), "y"),
    "check.names", class = "epiprism_samples"
  )
})

test_that("sample IDs that are numbers align, but ranks are not guessed to be IDs", {
  numbered <- named_data(c("1001", "1002", "1003"))
  ids <- c(1003L, 1001L, 1002L)
  y <- c(0.3, 0.1, 0.2)
  for (table in list(data.frame(y, row.names = ids), data.frame(subject = ids, y))) {
    expect_identical(quietly(as_samples(table, numbered, "y"))$y, sort(y))
  }
  z <- 1 - y
  for (table in list(data.frame(y, z, row.names = ids), data.frame(X = ids, y, z))) {
    aligned <- quietly(as_samples(as_fractions(table), numbered, "y"))
    expect_identical(unname(aligned[, "y"]), sort(y))
  }
  expect_error(
    as_samples(data.frame(y, row.names = ids + 1L), numbered, "y"), class = "epiprism_samples"
  )
  ranked <- data.frame(rank = c(3, 1, 2), y)[3:1, ]
  expect_error(as_samples(ranked, named_data(c("1", "2", "3")), "y"), "row names, rank")
})

test_that("row numbers name numbered samples, but a tibble's do not", {
  numbered <- named_data(c("1", "10", 2:9))
  table <- data.frame(y = 1:10 / 10)
  expect_message(aligned <- as_samples(table, numbered, "y"), "row numbers")
  expect_identical(aligned$y, c(1, 10, 2:9) / 10)
  expect_identical(quietly(as_samples(model.matrix(~y, table), numbered, "y"))[[2, "y"]], 1)
  skip_if_not_installed("tibble")
  expect_error(as_samples(tibble::as_tibble(table), numbered, "y"), "Sample_ID")
})

test_that("names that differ in more than spelling are not matched", {
  differ <- list(
    list(c("CD4+", "a"), c("CD4-", "a")), list(c("1_12", "a"), c("11_2", "a")),
    list(c("P1_T0", "P1_T1", "P2_T0", "P2_T1"), c("P2", "P1", "P3", "P4")),
    list(c("a1", "a01", "b"), c("A1", "A01", "b")), list(c("1_2", "2_3", "3_1"), c("3", "2", "1"))
  )
  for (sides in differ) {
    values <- setNames(seq_along(sides[[2]]), sides[[2]])
    expect_error(as_samples(values, named_data(sides[[1]]), "y"), class = "epiprism_samples")
  }
})

test_that("exact names win over a column of IDs that fits only in part", {
  chip <- named_data(sprintf("2038_R0%dC01", 1:8))
  sheet <- data.frame(Sample_Name = 8:1, array = chip$samples, y = 1:8 / 8)
  expect_identical(as_samples(sheet, chip, "y")$y, sheet$y)
})

test_that("any renaming by one rule, and any order, give the same pairs", {
  set.seed(1)
  rules <- list(
    tolower, make.names, function(x) paste0(x, ".idat"), function(x) paste("run7", x),
    function(x) chartr("-", "_", x), function(x) sub("-0+", "-", x)
  )
  for (trial in 1:30) {
    names <- sprintf("%s-%04d", sample(c("AB", "C", "9Z"), 12, TRUE), sample(999, 12))
    values <- setNames(1:12, sample(rules, 1)[[1]](names))[sample(12)]
    expect_identical(unname(quietly(as_samples(values, named_data(names), "y"))), 1:12)
  }
})

test_that("spellings are matched in a large table too", {
  table <- data.frame(IID = sprintf("p-%05d", 3000:1), visits = 1:3000, value = 3000:1 / 2)
  data <- list(samples = c("P_10", "p-00101", "P1", "P9999"), n_samples = 4L, absent = "drop")
  found <- quietly(sample_variables(table, c(data, arg = "x"), "table"))
  expect_identical(found$value, c(10, 101, 1, NA) / 2)
})

test_that("numbers under any heading are IDs if the samples' names hold them", {
  numbers <- c(5310, 1207, 8841, 4002)
  table <- data.frame(lab_ref = numbers, y = 1:4 / 10)[c(3, 1, 4, 2), ]
  rownames(table) <- NULL
  for (form in c("S%d", "%d.0", "%d_T1", "7_%d")) {
    aligned <- quietly(sample_variables(table, named_data(sprintf(form, numbers)), "y"))
    expect_identical(aligned, data.frame(y = 1:4 / 10))
  }
  relatives <- data.frame(ID = c(101.2, 102.1, 101.1), y = c(2, 3, 1))
  expect_identical(as_samples(relatives, named_data(c("101.1", "101.2", "102.1")), "y")$y, 1:3 + 0)
  skip_if_not_installed("Biobase")
  annotated <- Biobase::AnnotatedDataFrame(table)
  expect_identical(as_samples(annotated, named_data(id_text(numbers)), "y")$y, 1:4 / 10)
})

test_that("a table in place of the data is not paired in order with its own row numbers", {
  x <- data.frame(a = sin(1:12), b = cos(1:12))
  y <- setNames(x$a + 1:12 / 10, 1:12)
  expect_error(penalised(x, rev(y)), "no IDs", class = "epiprism_samples")
  expect_error(fraction_effects(abs(x), ~y, data.frame(ID = 12:1, y = rev(y))), "no IDs")
  for (with_ids in list(cbind(x, Sample_ID = 1:12), cbind(subject = 1:12, x))) {
    expect_equal(coef(quietly(penalised(with_ids, rev(y)))), coef(penalised(x, unname(y))))
  }
})
