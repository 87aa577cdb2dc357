skip_if_not_installed("HDF5Array")
set.seed(1)
study <- small_ewas(600, 24)
beta <- replace(study$beta, sample(600 * 24, 300), NA)
beta <- pmin(pmax(beta, 0.01), 0.99)
# Too few values for a residual.
beta[c(7, 450), -(1:2)] <- NA
tests_of <- function(x, ...) quietly(ewas(x, ~ case + age, study$samples, ...))
expected <- tests_of(beta)
# Blocks of 25 rows.
local_small_blocks <- function(frame = parent.frame()) {
  withr::local_options(epiprism.block_bytes = 8 * 24 * 25, .local_envir = frame)
}

test_that("each chunk is unpacked once, in bounded memory, whatever its shape", {
  local_small_blocks()
  before <- list.files(tempdir())
  for (chunk in list(c(10, 24), c(70, 5), c(250, 2), c(600, 1))) {
    reads <- new.env()
    expect_equal(tests_of(chunked(beta, chunk, reads)), expected, tolerance = 1e-12)
    expect_true(all(reads$chunks == 1L))
    expect_lte(reads$largest, 4 * 24 * 25)
  }
  expect_identical(list.files(tempdir()), before)
})

test_that("subset, shuffled, transposed and combined arrays are unpacked once", {
  local_small_blocks()
  rows <- sample(600)
  columns <- sample(24)
  views <- list(
    function(on) on(beta[rows, columns], c(100, 4))[order(rows), order(columns)],
    function(on) on(beta[rows, ], c(10, 24))[order(rows), ],
    function(on) on(rbind(beta[1:33, ], beta), c(150, 3))[-(1:33), ],
    function(on) t(on(t(beta), c(2, 300))),
    function(on) on(t(beta), c(1, 600)),
    function(on) on(beta / 2, c(200, 2)) * 2,
    function(on) DelayedArray::cbind(on(beta[, 1:9], c(170, 2)), chunked(beta[, 10:24], c(130, 3))),
    function(on) DelayedArray::rbind(chunked(beta[1:90, ], c(40, 8)), on(beta[91:600, ], c(255, 2)))
  )
  for (view in views) {
    reads <- new.env()
    x <- view(function(values, chunk) chunked(values, chunk, reads))
    expect_equal(tests_of(x), expected, tolerance = 1e-12)
    expect_true(all(reads$chunks == 1L))
  }
})

test_that("every genome-wide function unpacks tall and wide chunks once", {
  local_small_blocks()
  whole <- replace(beta, TRUE, rbeta(length(beta), 0.5, 0.5))
  written <- function(f, ...) as.matrix(f(..., path = withr::local_tempfile()))
  pcs <- study$cells[, 1:2]
  cohort <- rep(c("a", "b"), 12)
  calls <- list(
    function(x) ewas_fit(x, ~case, study$samples)$coefficients,
    function(x) CellDMC(x, study$samples$case, study$cells)$coe,
    function(x) adjust_for_cells(x, study$cells),
    function(x) written(adjust_for_cells, x, study$cells),
    function(x) written(bmiq, x, rep(1:2, 300)),
    function(x) find_confounders(x, n_components = 2)$scores,
    function(x) screen_population_cpgs(x, pcs, cohort = cohort),
    function(x) screen_population_cpgs(100 * x, pcs),
    function(x) marker_scores(x, cohort)
  )
  for (call in calls[if (requireNamespace("limma", quietly = TRUE)) TRUE else -1]) {
    in_memory <- quietly(call(whole))
    for (chunk in list(c(600, 1), c(20, 24))) {
      reads <- new.env()
      expect_equal(quietly(call(chunked(whole, chunk, reads))), in_memory, tolerance = 1e-9)
      expect_true(all(reads$chunks == 1L))
    }
  }
})

test_that("methylated and unmethylated signals are each unpacked once", {
  skip_if_not_installed("SummarizedExperiment")
  local_small_blocks()
  reads <- list(new.env(), new.env())
  signals <- list(Meth = 900 * beta, Unmeth = 900 - 900 * beta)
  x <- SummarizedExperiment::SummarizedExperiment(Map(chunked, signals, list(c(300, 2)), reads))
  expect_equal(tests_of(x), expected, tolerance = 1e-10)
  expect_true(all(reads[[1]]$chunks == 1L, reads[[2]]$chunks == 1L))
})

test_that("workers that start empty read HDF5, and share whole chunks", {
  skip_if_not_installed("BiocParallel")
  skip_on_cran()
  local_small_blocks()
  reads <- new.env()
  serial <- BiocParallel::SerialParam()
  expect_equal(tests_of(chunked(beta, c(250, 2), reads), BPPARAM = serial), expected)
  expect_true(all(reads$chunks == 1L))
  on_disk <- HDF5Array::writeHDF5Array(
    beta[600:1, ], withr::local_tempfile(), chunkdim = c(250, 2), with.dimnames = TRUE
  )[600:1, ]
  sockets <- BiocParallel::bpstart(BiocParallel::SnowParam(2, manager.hostname = "localhost"))
  withr::defer(BiocParallel::bpstop(sockets))
  calls <- list(
    tests_of,
    function(x, ...) CellDMC(x, study$samples$case, study$cells, ...),
    function(x, ...) find_confounders(x, n_components = 2, ...)$scores,
    function(x, ...) screen_population_cpgs(100 * x, study$cells[, 1:2], ...)
  )
  for (call in calls) {
    shared <- with_conditions(call(on_disk, BPPARAM = sockets))
    expect_equal(shared, with_conditions(call(beta)), tolerance = 1e-9)
  }
  skip_if_not_installed("batchtools")
  registry <- BiocParallel::batchtoolsRegistryargs(file.dir = withr::local_tempfile())
  jobs <- BiocParallel::BatchtoolsParam(2, "socket", registry)
  expect_equal(tests_of(on_disk, BPPARAM = jobs), expected)
})

test_that("a file that is cut short or gone gives a classed error", {
  path <- withr::local_tempfile()
  on_disk <- HDF5Array::writeHDF5Array(beta, path, with.dimnames = TRUE)
  renamed <- `dimnames<-`(on_disk, list(rownames(beta), paste0("s", 1:24)))
  cut_short <- function(path) writeBin(readBin(path, "raw", 5000), path)
  for (damage in list(cut_short, unlink)) {
    damage(path)
    for (x in list(on_disk, renamed)) {
      expect_error(ewas(x, ~ rep(0:1, 12)), class = "epiprism_file")
      expect_error(find_confounders(x), class = "epiprism_file")
      expect_error(bmiq(x, rep(1:2, 300)), class = "epiprism_file")
      expect_error(deconvolve(x, study$beta[1:50, 1:3]), class = "epiprism_file")
    }
  }
})

test_that("a temporary folder without room is an error, and nothing is left in it", {
  skip_if_not_installed("HDF5Array")
  skip_on_os("windows")
  path <- withr::local_tempfile(fileext = ".h5")
  HDF5Array::writeHDF5Array(matrix(runif(2e5), 1e4), path, "beta", chunkdim = c(1e4, 1))
  output <- with_file_limit(200, bquote({
    options(epiprism.block_bytes = 1e5)
    x <- HDF5Array::HDF5Array(.(path), "beta")
    failure <- tryCatch(epiprism::ewas(x, ~age, data.frame(age = 1:20 / 2)), error = identity)
    left <- list.files(tempdir(), "epiprism")
    cat(class(failure)[1], grepl("TMPDIR", conditionMessage(failure)), length(left), "\n")
  }))
  expect_match(output, "epiprism_file TRUE 0", all = FALSE)
})
