toy <- toy_cells()
build <- function(beta = toy$beta, labels = toy$labels, n = 10, ...) {
  suppressMessages(suppressWarnings(build_panel(beta, labels, n, ...)))
}
clean <- build()

test_that("each ranker takes what its formula gives, whatever the level of the test", {
  # Weak markers, so that the threshold falls among the candidates.
  for (seed in 1:3) {
    cells <- toy_cells(c(A = 3, B = 6, C = 4, D = 9), 9000, seed, sd = 0.12)
    fdr <- c(0.05, 0.01, 0.3)[seed]
    n <- c(15, 301, 1000)[seed]
    s <- plain_scores(cells$beta, cells$labels == "A")
    passes <- stats::p.adjust(s$p, "BH") < fdr
    hypo <- function(score, n) best_of(s, score, passes & s$t < 0, n)
    hyper <- function(score, n) best_of(s, score, passes & s$t > 0, n)
    expected <- list(
      gss_hypo = hypo(s$hypo, n), gss_hyper = hyper(s$hyper, n),
      gss_both = c(hypo(s$hypo, ceiling(n / 2)), hyper(s$hyper, n %/% 2)),
      gss_combined = best_of(s, ifelse(s$t < 0, s$hypo, s$hyper), passes, n),
      t_hypo = hypo(-s$t, n), t_both = c(hypo(-s$t, ceiling(n / 2)), hyper(s$t, n %/% 2)),
      cohen_d = best_of(s, abs(s$d), passes, n)
    )
    for (ranker in names(expected)) {
      panel <- build(cells$beta, cells$labels, n, ranker = ranker, fdr = fdr, threads = 2)
      expect_identical(markers_of(panel)$A, expected[[ranker]], label = ranker)
    }
  }
})

test_that("a list that is crowded with probes that fail the test is still right", {
  withr::local_seed(2)
  wild <- cbind(matrix(c(-30, -20, -10), 400, 3, byrow = TRUE), matrix(runif(3600), 400))
  rownames(wild) <- paste0("wild", 1:400)
  beta <- rbind(wild, toy$beta)
  labels <- rep(c("A", "B", "C"), c(3, 4, 5))
  s <- plain_scores(beta, labels == "A")
  expected <- best_of(s, s$hypo, stats::p.adjust(s$p, "BH") < 0.05 & s$t < 0, 5)
  expect_false(any(startsWith(expected, "wild")))
  data <- new_methylation(beta, dim(beta), dimnames(beta), "x", "unchecked")
  cells <- as_sorted_cells(data, labels, labels, "types")
  found <- rank_probes(cells, t_design(cells, FALSE, TRUE), list(ranking("gap", "hypo", 5, TRUE)))
  expect_identical(found$passes, 2L)
  expect_identical(rownames(beta)[found$rows[[1]]$A], expected)
})

test_that("F gives one list, and each marker goes to the type with the widest gap", {
  f <- apply(
    toy$beta, 1, function(y) stats::oneway.test(y ~ toy$labels, var.equal = TRUE)$statistic
  )
  panel <- build(ranker = "anova_f")
  expect_identical(panel$markers$probe, names(sort(-f))[1:30])
  expect_identical(build(ranker = "cohen_f")$markers, panel$markers)
  gaps <- sapply(toy$types, function(type) {
    with(
      plain_scores(as.matrix(toy$beta[panel$markers$probe, ]), toy$labels == type),
      pmax(hypo, hyper)
    )
  })
  expect_identical(panel$markers$cell_type, toy$types[max.col(gaps)])
})

test_that("the panel holds the scores and the centres of its markers", {
  own <- clean$markers[clean$markers$cell_type == "B", ]
  s <- plain_scores(toy$beta, toy$labels == "B")[own$probe, ]
  expect_equal(
    as.list(own[c("gap", "effect", "t")]), list(gap = s$hypo, effect = -s$difference, t = s$t)
  )
  expect_equal(log(own$p), log(s$p))
  values <- toy$beta[rownames(as.matrix(clean)), toy$labels == "A"]
  expect_equal(as.matrix(clean)[, "A"], rowMeans(values))
  expect_equal(as.matrix(build(centre = "median"))[, "A"], apply(values, 1, stats::median))
  published <- ConstructDNAmPanel(toy$beta, toy$info, toy$types, 10)$ReferencePanel
  expect_identical(as.matrix(build(df = "n-2")), published)
  expect_identical(
    colnames(as.matrix(build(labels = factor(toy$labels, c("C", "X", "A", "B"))))), c("C", "A", "B")
  )
})

test_that("small types are handled and named, and an atlas needs no test", {
  keep <- -(5:6)
  seen <- with_conditions(build_panel(toy$beta[, keep], toy$labels[keep], 5))
  expect_match(seen$messages[seen$classes == "epiprism_replicates"], "B 1")
  s <- plain_scores(toy$beta[, keep], toy$labels[keep] == "B", pooled = TRUE)
  eligible <- stats::p.adjust(s$p, "BH") < 0.05 & s$t < 0
  expect_identical(markers_of(seen$value)$B, best_of(s, s$hypo, eligible, 5))

  atlas <- toy$beta[, c(1, 5, 8)]
  expect_error(build(atlas, toy$types), "test = FALSE", class = "epiprism_replicates")
  expect_error(
    build(atlas, toy$types, ranker = "anova_f", test = FALSE), class = "epiprism_replicates"
  )
  gap <- pmin(atlas[, 1], atlas[, 3]) - atlas[, 2]
  expect_identical(markers_of(build(atlas, toy$types, test = FALSE))$B, names(sort(-gap))[1:10])
  expect_identical(dim(as.matrix(build(atlas[, 1:2], c("A", "B"), test = FALSE))), c(20L, 2L))
})

test_that("data that cannot give a panel are refused", {
  expect_error(build(0 * toy$beta, ranker = "anova_f"), class = "epiprism_markers")
  one <- toy$beta[1, , drop = FALSE]
  expect_error(build(one, ranker = "gss_combined", test = FALSE), "only 1 distinct probe")
})

test_that("every form of input gives the same panel", {
  same <- function(panel) {
    expect_equal(panel[c("centroids", "markers")], clean[c("centroids", "markers")])
  }
  same(build(data.frame(ID_REF = rownames(toy$beta), toy$beta, row.names = NULL)))
  same(build(t(toy$beta)))
  same(build(labels = toy$info))
  same(build(labels = rev(stats::setNames(toy$labels, colnames(toy$beta)))))
  same(build(100 * toy$beta, scale = "percent"))
  within <- pmin(pmax(toy$beta, 0.001), 0.999)
  expect_equal(build(log2(within / (1 - within)), scale = "m")$markers, build(within)$markers)

  skip_if_not_installed("HDF5Array")
  skip_if_not_installed("SummarizedExperiment")
  withr::local_options(epiprism.block_bytes = 8 * 12 * 70)
  file <- withr::local_tempfile(fileext = ".h5")
  stored <- HDF5Array::writeHDF5Array(
    toy$beta, file, "beta", chunkdim = c(70, 12), with.dimnames = TRUE
  )
  same(
    build(
      SummarizedExperiment::SummarizedExperiment(list(Beta = stored), colData = toy$info),
      "CellType"
    )
  )
})

test_that("threads change nothing, ties included, and the data are not copied", {
  cells <- toy_cells(probes = 2e5)
  beta <- round(cells$beta, 1)
  growth <- heap_growth(one <- build(beta, n = 300, threads = 1))
  expect_identical(build(beta, n = 300, threads = 2), one)
  expect_lt(growth, as.numeric(object.size(unname(beta))) / 2^20 / 2)
})

test_that("scores of all probes match t.test() and a linear model", {
  beta <- toy$beta[1:20, ]
  beta[2, 5] <- NA
  scores <- marker_scores(beta, toy$labels, "B")
  own <- toy$labels == "B"
  expect_equal(scores$p_welch[1], stats::t.test(beta[1, own], beta[1, !own])$p.value)
  expect_equal(
    scores$p_pooled[3], stats::t.test(beta[3, own], beta[3, !own], var.equal = TRUE)$p.value
  )
  expect_equal(scores$anova_p[4], stats::anova(stats::lm(beta[4, ] ~ toy$labels))[1, "Pr(>F)"])
  expect_true(all(is.na(scores[2, -1])))
  expect_equal(
    marker_scores(as.data.frame(beta), toy$labels)$C[5], mean(beta[5, toy$labels == "C"])
  )
})

test_that("the data and the sample sheet may be files, and stray spaces make no type", {
  cells <- toy_cells()
  colnames(cells$beta) <- paste0("s", seq_along(cells$labels))
  labels <- unname(cells$labels)
  build <- function(...) quietly(build_panel(..., n = 10))[c("markers", "centroids")]
  paths <- replicate(2L, withr::local_tempfile(fileext = ".csv", .local_envir = teardown_env()))
  write.csv(cells$beta, paths[1L])
  write.csv(data.frame(Sample_Name = colnames(cells$beta), CellType = labels)[12:1, ], paths[2L])
  expect_equal(build(paths[1L], paths[2L]), build(cells$beta, labels))
  expect_error(build(cells$beta, "CellType"), "sample sheet", class = "epiprism_labels")
  spaced <- replace(labels, 2L, paste0(labels[2L], " "))
  expect_identical(build(cells$beta, spaced), build(cells$beta, labels))
  expect_identical(build(cells$beta, factor(spaced)), build(cells$beta, factor(labels)))
})

test_that("data read on demand give the same panels, and are read only for the ranking", {
  toy <- toy_cells(probes = 3000)
  withr::local_options(epiprism.block_bytes = 8 * 12 * 250)
  expect_identical(
    quietly(build_panel(t(toy$beta), toy$labels, 20, threads = 2)),
    quietly(build_panel(toy$beta, toy$labels, 20))
  )
  data <- quietly(as_methylation(t(toy$beta)))
  cells <- as_sorted_cells(data, toy$labels, toy$types, "types")
  wanted <- list(ranking("gap", "hypo", 20, TRUE), ranking("f", "either", 50))
  rows <- unlist(rank_probes(cells, t_design(cells, FALSE, TRUE), wanted)$rows, use.names = FALSE)
  expect_setequal(cells$data$held$rows, rows)
  cells$data$values <- function(rows) stop("read again")
  expect_identical(probe_values(cells$data, rows), toy$beta[rows, ])
})
