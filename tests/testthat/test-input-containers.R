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

group <- data.frame(g = rep(0:1, 3L), row.names = colnames(clean))
difference <- function(values) {
  unname(rowMeans(values[, group$g == 1]) - rowMeans(values[, group$g == 0]))
}

test_that("M-values stay as they are in linear models, and become beta values for a panel", {
  m <- as_m_values(clean)
  for (x in list(experiment(M = m), experiment(M = m, CN = clean))) {
    expect_equal(expect_silent(ewas(x, ~g, group))$estimate, difference(m))
  }
  both <- experiment(Beta = clean, M = m)
  expect_equal(ewas(both, ~g, group)$estimate, difference(clean))
  expect_equal(ewas(both, ~g, group, assay = "M")$estimate, difference(m))
  expect_equal(ewas(both, ~g, group, assay = 2)$estimate, difference(m))
  set.seed(1)
  shares <- stats::setNames(stats::runif(6L), colnames(m))
  fractions <- cbind(a = shares, b = 1 - shares)
  for (call in list(
    function(x) CellDMC(x, stats::setNames(group$g, colnames(m)), fractions),
    function(x) adjust_for_cells(x, fractions),
    function(x) find_confounders(x, group, n_components = 2)
  )) {
    expect_equal(quietly(call(experiment(M = m))), quietly(call(m)))
  }
  expect_message(fit <- deconvolve(both, blood, assay = "M"), class = "epiprism_scale")
  expect_equal(fit$fractions, deconvolve(clean, blood)$fractions)
})

test_that("every export that takes methylation uses the assay that it is given", {
  set.seed(1)
  sorted <- simulate_sorted_cells()
  mixed <- simulate_mixtures(sorted$beta, 20, sorted$cell_type)
  types <- sorted$cell_type
  panel <- quietly(build_panel(sorted$beta, types, n = 10))
  cohorts <- admixed()
  agrees <- function(beta, call) {
    run <- function(...) withr::with_seed(1, quietly(call(...)))
    x <- experiment(Beta = 1 - beta, right = beta)
    expect_equal(run(x, assay = "right"), run(beta))
    expect_error(run(x, assay = "Right"), "Beta, right", class = "epiprism_argument")
    expect_error(run(beta, assay = "right"), "no assays", class = "epiprism_argument")
  }
  agrees(mixed$beta, function(x, ...) deconvolve(x, panel, ...))
  agrees(mixed$beta, function(x, ...) panel_accuracy(x, mixed$fractions, panel, ...))
  agrees(mixed$beta, function(x, ...) adjust_for_cells(x, mixed$fractions, ...))
  agrees(mixed$beta, function(x, ...) find_confounders(x, n_components = 2, ...))
  agrees(mixed$beta, function(x, ...) population_components(x, n_components = 2, ...))
  agrees(mixed$beta, function(x, ...) bmiq(x, rep_len(1:2, nrow(x)), ...))
  agrees(mixed$beta, function(x, ...) {
    scan_idol_sizes(panel, list(beta = x, fractions = mixed$fractions), NULL, 20, 2, ...)
  })
  agrees(sorted$beta, function(x, ...) build_panel(x, types, n = 10, ...))
  agrees(sorted$beta, function(x, ...) marker_scores(x, types, ...))
  agrees(sorted$beta, function(x, ...) sample_purity(x, types, ...))
  agrees(sorted$beta, function(x, ...) simulate_mixtures(x, 3, types, ...))
  agrees(sorted$beta, function(x, ...) {
    compare_panels(x, types, "gss_hypo", 10, mixed$beta, mixed$fractions, ...)
  })
  agrees(cohorts$beta, function(x, ...) screen_population_cpgs(list(a = x), cohorts$pcs, ...))
  model <- quietly(admixed_model())
  agrees(cohorts$beta, function(x, ...) train_population_scores(x, cohorts$pcs, ...))
  agrees(cohorts$beta, function(x, ...) predict(model, x, ...))
})

test_that("any eSet gives its betas and its sample table", {
  lumi_set <- methods::setClass(
    "HomeMadeLumiSet", contains = methods::className("eSet", "Biobase"), where = new.env()
  )
  x <- lumi_set(
    assayData = Biobase::assayDataNew(betas = clean, pvals = clean / 100),
    phenoData = Biobase::AnnotatedDataFrame(group)
  )
  expect_same_fractions(x, clean)
  expect_equal(ewas(x, ~g)$estimate, difference(clean))
  expect_equal(ewas(x, ~g, assay = "pvals")$estimate, difference(clean / 100))
})

test_that("raw signals and unknown objects are refused", {
  signals <- data.frame(Probe_ID = rownames(clean), MG = 900, MR = 80, UG = 70, UR = 6000)
  for (x in list(signals, list(a = signals, b = signals))) {
    expect_error(deconvolve(x, blood), "openSesame", class = "epiprism_input")
  }
  classes <- new.env()
  opaque <- methods::setClass("Opaque", slots = c(values = "matrix"), where = classes)
  expect_error(deconvolve(opaque(values = clean), blood), "Opaque", class = "epiprism_input")
  methods::setMethod("dim", "Opaque", function(x) dim(x@values), where = classes)
  expect_error(deconvolve(opaque(values = clean), blood), "Opaque", class = "epiprism_input")
  absent <- asS4(structure(list(), class = structure("Unknown", package = "notInstalled")))
  expect_error(deconvolve(absent, blood), "notInstalled", class = "epiprism_package")
  expect_error(deconvolve(experiment(format(clean)), blood), class = "epiprism_input")
})

places <- data.frame(probe = rownames(clean), chr = "chr2", pos = 1000L * seq_len(nrow(clean)))
ranged <- function(assays, pos, strand = "*") {
  ranges <- GenomicRanges::GRanges(paste0("chr2:", pos), strand = strand)
  SummarizedExperiment::SummarizedExperiment(lapply(assays, `rownames<-`, NULL), rowRanges = ranges)
}

test_that("rows without names are named by their annotation or their ranges", {
  x <- ranged(list(Beta = clean), places$pos)
  expected <- deconvolve(clean, blood)$fractions
  expect_equal(quietly(deconvolve(x, blood, positions = places))$fractions, expected)
  expect_error(deconvolve(x, blood), "`positions`", class = "epiprism_overlap")
  expect_identical(ewas(x, ~g, group)$probe[100L], "chr2:100000")
  SummarizedExperiment::rowData(x)$Name <- rownames(clean)
  expect_equal(deconvolve(x, blood)$fractions, expected)
})

test_that("counts of reads become beta values, over both strands of a CpG", {
  set.seed(1)
  # Each CpG has a row for each strand, and the first has too few reads in one sample.
  coverage <- replace(matrix(3 + stats::rpois(2 * length(clean), 40), ncol = 6L), c(1L, 601L), 2)
  reads <- matrix(stats::rbinom(length(coverage), coverage, rbind(clean, clean)), ncol = 6L)
  colnames(reads) <- colnames(coverage) <- colnames(clean)
  summed <- function(counts) counts[1:600, ] + counts[601:1200, ]
  beta <- structure(replace(summed(reads) / summed(coverage), 1L, NA), dimnames = dimnames(clean))
  expected <- quietly(deconvolve(beta[startsWith(places$probe, "cg"), ], blood))$fractions
  pos <- c(places$pos, places$pos + 1L)
  stranded <- ranged(list(M = reads, Cov = coverage), pos, rep(c("+", "-"), each = 600L))
  merged <- ranged(list(M = summed(reads), Cov = summed(coverage)), places$pos)
  for (x in list(stranded, merged, ranged(list(M = reads, Cov = coverage), pos)[1200:1, ])) {
    expect_equal(quietly(deconvolve(x, blood, positions = places))$fractions, expected)
  }
  for (x in list(stranded, merged)) {
    expect_identical(all_values(as_methylation(x)), `rownames<-`(beta, paste0("chr2:", places$pos)))
    expect_equal(quietly(ewas(x, ~g, group))$estimate[-1L], difference(beta)[-1L])
  }
  shifted <- transform(places, pos = pos + 1L)
  expect_error(deconvolve(merged, blood, positions = shifted), "one base")
  expect_error(ewas(merged, ~g, group, assay = "M"), "counts reads", class = "epiprism_input")
  spelt_out <- experiment(M = reads, Coverage = coverage)
  expect_error(as_methylation(spelt_out, assay = "M"), "counts reads", class = "epiprism_input")
  swapped <- experiment(M = coverage, Cov = reads)
  expect_error(all_values(as_methylation(swapped)), "between 0 and Cov", class = "epiprism_input")

  skip_if_not_installed("HDF5Array")
  counts <- list(M = reads, Cov = coverage)
  on_disk <- lapply(counts, HDF5Array::writeHDF5Array, with.dimnames = TRUE)
  SummarizedExperiment::assays(stranded) <- on_disk
  expect_equal(quietly(deconvolve(stranded, blood, positions = places))$fractions, expected)
  withr::local_options(epiprism.block_bytes = 8 * 6 * 100)
  expect_equal(quietly(ewas(stranded, ~g, group))$estimate[-1L], difference(beta)[-1L])
})
