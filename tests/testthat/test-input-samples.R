named_data <- function(samples) {
  as_methylation(matrix(0.5, 2L, length(samples), dimnames = list(NULL, samples)))
}
data <- named_data(c("2038_R01C01", "AB-12", "c"))

test_that("named samples are aligned by name, with a warning if they moved", {
  values <- c(c = 3, `2038_R01C01` = 1, `AB-12` = 2)
  expect_warning(aligned <- align_samples(values, data, "y"), class = "epiprism_order")
  expect_identical(aligned, values[c(2L, 3L, 1L)])
  table <- data.frame(
    group = "a", id = c(names(values), "more"), y = c(values, 4), row.names = NULL
  )
  expect_identical(quietly(align_samples(table, data, "y"))$y, c(1, 2, 3))
  expect_identical(quietly(align_samples(cbind(y = values), data, "y")), cbind(y = sort(values)))
})

test_that("samples without shared names go by position, if the counts agree", {
  for (values in list(3:1, c(`1` = 3, `2` = 2, `3` = 1), c(x = 3, y = 2, z = 1))) {
    expect_identical(expect_silent(align_samples(values, data, "y")), values)
  }
  expect_error(
    align_samples(1:2, data, "y"), "3 samples.*has 2.*model.matrix", class = "epiprism_samples"
  )
})

test_that("partly matching or repeated names are refused", {
  expect_error(
    align_samples(c(c = 1, `AB-12` = 2, d = 3), data, "y"), "2038_R01C01",
    class = "epiprism_samples"
  )
  twice <- c(c = 1, c = 2, `AB-12` = 3, `2038_R01C01` = 4)
  expect_error(align_samples(twice, data, "y"), "repeated: c", class = "epiprism_samples")
})

test_that("names that R mangled match when that is one-to-one", {
  values <- c(X2038_R01C01 = 1, AB.12 = 2, c = 3)
  expect_message(
    aligned <- align_samples(values, data, "y"), "2 sample names", class = "epiprism_names"
  )
  expect_identical(aligned, values)
  expect_error(
    align_samples(c(CD34..1 = 1, CD34..1.1 = 2), named_data(c("CD34+ 1", "CD34- 1")), "y"),
    "check.names", class = "epiprism_samples"
  )
})

test_that("sample IDs that are numbers align, but row numbers and ranks do not", {
  numbered <- named_data(c("1001", "1002", "1003"))
  ids <- c(1003L, 1001L, 1002L)
  y <- c(0.3, 0.1, 0.2)
  for (table in list(data.frame(y, row.names = ids), data.frame(subject = ids, y))) {
    expect_identical(quietly(align_samples(table, numbered, "y"))$y, sort(y))
  }
  z <- 1 - y
  for (table in list(data.frame(y, z, row.names = ids), data.frame(X = ids, y, z))) {
    aligned <- quietly(align_samples(as_fractions(table), numbered, "y"))
    expect_identical(unname(aligned[, "y"]), sort(y))
  }
  expect_error(
    align_samples(data.frame(y, row.names = ids + 1L), numbered, "y"), class = "epiprism_samples"
  )
  ranked <- data.frame(rank = c(3, 1, 2), y)[3:1, ]
  expect_identical(align_samples(ranked, named_data(c("1", "2", "3")), "y"), ranked)
})
