skip_if_not_installed("HDF5Array")
set.seed(1)
study <- small_ewas(900, 11)
beta <- replace(study$beta, TRUE, rbeta(9900, 0.5, 0.5))
beta[cbind(c(3, 800, 5), c(1, 11, 2))] <- c(Inf, Inf, NA)
on_disk <- HDF5Array::writeHDF5Array(beta, tempfile(), chunkdim = c(70, 4), with.dimnames = TRUE)
forms <- list(beta, as.data.frame(beta), on_disk, t(beta))
type <- rep(1:2, 450)

test_that("a result written in blocks is the one in memory, with the same warnings", {
  withr::local_options(epiprism.block_bytes = 8000)
  cells <- replace(study$cells, 2, NA)
  calls <- list(
    function(x, ...) adjust_for_cells(x, cells, ...), function(x, ...) bmiq(x, type, 200, ...)
  )
  for (call in calls) {
    for (x in forms) {
      path <- withr::local_tempfile()
      written <- with_conditions(call(x, path = path))
      expect_s4_class(written$value, "HDF5Matrix")
      written$value <- as.matrix(HDF5Array::HDF5Array(path, "beta"))
      expect_equal(written, with_conditions(call(x)))
      expect_true("epiprism_infinite" %in% written$classes)
    }
  }
  m <- DelayedArray::DelayedArray(log2(beta[, 3:10] / (1 - beta[, 3:10])))
  written <- bmiq(m, type, scale = "m", details = TRUE, path = withr::local_tempfile())
  expect_equal(written$fits, bmiq(m, type, scale = "m", details = TRUE)$fits)
})

test_that("a file is replaced only on request, and only by a whole result", {
  path <- file.path(withr::local_tempdir(), "old.h5")
  writeLines("old", path)
  expect_error(bmiq(beta, type, path = path), class = "epiprism_exists")
  expect_error(bmiq(beta * NA, type, path = path, overwrite = TRUE), class = "epiprism_bmiq")
  expect_identical(readLines(path), "old")
  expect_identical(list.files(dirname(path), all.files = TRUE, no.. = TRUE), "old.h5")
  expect_identical(dim(quietly(bmiq(beta, type, path = path, overwrite = TRUE))), dim(beta))
  expect_error(bmiq(beta, type, path = file.path(path, "no", "b.h5")), class = "epiprism_file")
})
