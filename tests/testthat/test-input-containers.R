skip_if_not_installed("SummarizedExperiment")
clean <- pmin(pmax(some_mixtures(), 0.001), 0.999)
experiment <- function(...) SummarizedExperiment::SummarizedExperiment(list(...))

test_that("an experiment gives its beta assay, or its only one", {
  expect_same_fractions(experiment(CN = clean + 9, BETA = clean), clean)
  expect_same_fractions(experiment(clean), clean)
  expect_error(
    epidish(experiment(a = clean, b = clean), blood), "2 assays \\(a, b\\)",
    class = "epiprism_input"
  )
})

test_that("minfi's classes are read from their assays, without minfi", {
  classes <- new.env()
  ratio_set <- methods::setClass(
    "HomeMadeRatioSet",
    contains = methods::className("SummarizedExperiment", "SummarizedExperiment"), where = classes
  )
  expect_same_fractions(
    ratio_set(experiment(M = as_m_values(clean), CN = clean + 9)), clean, "scale"
  )
  methylated <- replace(4000 * clean, 1L, 0)
  unmethylated <- replace(4000 * (1 - clean), 1L, 0)
  expect_same_fractions(
    experiment(Meth = methylated, Unmeth = unmethylated), replace(clean, 1L, NA)
  )
  expect_error(
    epidish(experiment(Green = clean, Red = clean), blood), "preprocessNoob",
    class = "epiprism_input"
  )
})

test_that("an ExpressionSet gives its exprs", {
  expect_same_fractions(Biobase::ExpressionSet(clean), clean)
})

test_that("HDF5 data work alone and as an assay", {
  skip_if_not_installed("HDF5Array")
  on_disk <- HDF5Array::writeHDF5Array(
    clean[600:1, ], withr::local_tempfile(), with.dimnames = TRUE
  )
  expect_same_fractions(on_disk, clean)
  expect_same_fractions(experiment(Beta = on_disk), clean)
  expect_same_fractions(DelayedArray::t(on_disk), clean, "transposed")
})

# A delayed matrix that records the size of each read.
watched <- function(values, reads) {
  classes <- new.env()
  seed <- methods::setClass("WatchedSeed", slots = c(values = "matrix"), where = classes)
  methods::setMethod("dim", "WatchedSeed", function(x) dim(x@values), where = classes)
  methods::setMethod("dimnames", "WatchedSeed", function(x) dimnames(x@values), where = classes)
  extract <- function(x, index) {
    block <- DelayedArray::extract_array(x@values, index)
    reads$sizes <- c(reads$sizes, length(block))
    block
  }
  methods::setMethod(DelayedArray::extract_array, "WatchedSeed", extract, where = classes)
  DelayedArray::DelayedArray(seed(values = values))
}

test_that("only the markers of delayed data are read, and a scan reads blocks", {
  large <- rbind(matrix(0.5, 5000L, 6L, dimnames = list(paste0("cg", 1:5000), NULL)), clean)
  reads <- new.env()
  delayed <- watched(large, reads)
  expect_identical(epidish(delayed, blood), epidish(clean, blood))
  expect_identical(sum(reads$sizes), length(clean))

  reads$sizes <- NULL
  withr::local_options(epiprism.block_bytes = 8 * 6 * 1000)
  blocks <- map_blocks(as_methylation(delayed), function(values, rows) values)
  expect_identical(unname(do.call(rbind, blocks)), unname(large))
  expect_identical(max(reads$sizes), 6000L)
})
