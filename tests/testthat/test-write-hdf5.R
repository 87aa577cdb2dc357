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

test_that("neither the input nor another data set is written over", {
  path <- withr::local_tempfile()
  own <- HDF5Array::writeHDF5Array(study$beta, path, "beta", with.dimnames = TRUE)
  adjust <- function(x) adjust_for_cells(x, study$cells, path = path, overwrite = TRUE)
  expect_error(adjust(own[1:50, ]), "is read from", class = "epiprism_exists")
  HDF5Array::writeHDF5Array(beta, path, "raw")
  expect_error(adjust(study$beta), "raw", class = "epiprism_exists")
  expect_identical(as.matrix(own), study$beta)
})

test_that("a mixture of scales leaves no file", {
  path <- withr::local_tempfile()
  x <- cbind(100 * study$beta[, 1:3], study$beta[, -(1:3)])
  expect_error(adjust_for_cells(x, study$cells, path = path), class = "epiprism_scale")
  expect_false(file.exists(path))
})

test_that("a full disk leaves the old file whole, and R alive", {
  skip_on_os("windows")
  skip_on_cran()
  output <- with_file_limit(1000L, quote({
    set.seed(1)
    x <- matrix(rbeta(4e5, 0.5, 0.5), ncol = 20)
    cells <- proportions(matrix(runif(60), 20, dimnames = list(NULL, c("a", "b", "c"))), 1)
    path <- tempfile()
    adjust <- function(x, ...) suppressMessages(epiprism::adjust_for_cells(x, cells, ...))
    old <- as.matrix(adjust(x[1:500, ], path = path))
    fails <- function(expr) inherits(tryCatch(expr, error = identity), "epiprism_file")
    long_names <- `rownames<-`(x, paste0(strrep("probe", 20), 1:20000))
    tall <- HDF5Array::writeHDF5Array(round(x), tempfile(), chunkdim = c(20000, 1))
    cat(
      fails(adjust(x, path = path, overwrite = TRUE)),
      fails(adjust(long_names, path = path, overwrite = TRUE)),
      fails(epiprism::bmiq(x, rep(1:2, 10000), path = path, overwrite = TRUE)),
      # The temporary file through which tall chunks are read.
      fails(withr::with_options(list(epiprism.block_bytes = 1e5), adjust(tall))),
      identical(as.matrix(HDF5Array::HDF5Array(path, "beta")), old),
      identical(as.matrix(adjust(x[1:500, ], path = tempfile())), old), "\n"
    )
  }))
  expect_identical(output, strrep("TRUE ", 6))
})
