toy <- toy_cells(c(A = 3, B = 3, C = 3), probes = 80)
centroids <- as.matrix(quietly(build_panel(toy$beta, toy$labels, 6)))
mixed <- withr::with_seed(1, simulate_mixtures(toy$beta, 4, toy$labels))
labels <- c("A", "B", "mix2", "A1", rownames(centroids)[1L])
sorted <- list(x = toy$beta, cell_type = toy$labels)

withstands <- function(f, args, except = character(), text = labels) {
  withr::local_seed(1)
  expect_withstands(f, args, except)
  if (length(text) > 0L) expect_labels_are_text(f, args, text)
}

test_that("the estimators withstand awkward input", {
  args <- list(x = mixed$beta, panel = centroids)
  withstands(deconvolve, args)
  for (method in c("rpc", "cp", "svr")) {
    withstands(deconvolve, c(args, method = method), c("scale", "positions", "threads", "method"))
  }
  withstands(epidish, list(beta.m = mixed$beta, ref.m = centroids, method = "CBS"))
  withstands(epidish, list(beta.m = as.data.frame(mixed$beta), ref.m = as.data.frame(centroids)))
  withstands(
    hepidish, list(beta.m = mixed$beta, ref1.m = centroids, ref2.m = centroids[, 1:2], h.CT.idx = 1)
  )
  for (f in list(projectCellType_CP, projectWBCnew)) {
    withstands(f, list(Y = mixed$beta, coefWBC = centroids, contrastWBC = diag(3)))
  }
})

test_that("what is made from fractions withstands awkward input", {
  fit <- deconvolve(mixed$beta, centroids)
  withstands(confint, list(object = fit, parm = c("A", "B"), level = 0.9), "object")
  withstands(as.data.frame, list(x = fit, quality = TRUE), "x")
  withstands(plot, list(x = fit, type = "bars"), c("x", "y"), NULL)
  fractions <- `colnames<-`(mixed$fractions, c("Neu", "CD4T", "CD8T"))
  withstands(immune_profile, list(
    fractions = fractions, total = c(5, 6, 7, 8), sums = list(Both = c("Neu", "CD4T")),
    ratios = c("Both/CD8T", "Neu/CD4T")
  ))
  withstands(calculate_mFDI, list(estF = `colnames<-`(fractions, c("Epi", "Fib", "IC"))))
  emt <- `rownames<-`(mixed$beta[1:33, ], names(emt_directions))
  withstands(calculate_EMTS, list(beta = emt))
  withstands(panel_accuracy, list(x = mixed$beta, truth = mixed$fractions, panel = centroids))
  withstands(
    panel_accuracy, list(x = fit$fractions, truth = as.data.frame(mixed$fractions)), "panel"
  )
})

test_that("panel building withstands awkward input", {
  annotation <- data.frame(probe = rownames(toy$beta), chr = rep(c("1", "1", "2", "X"), 20))
  withstands(build_panel, c(sorted, list(
    n = 6, types = toy$types, array = rownames(toy$beta), exclude = rownames(toy$beta)[1:2],
    annotation = annotation, detection_p = toy$beta / 100
  )))
  withstands(ConstructDNAmPanel, list(
    dnam.matrix = toy$beta, cell.types.info = toy$info, panel.cell.types = toy$types, n.probes = 5
  ))
  withstands(marker_scores, sorted)
  withstands(marker_scores, c(sorted, target = "A"))
  withstands(sample_purity, c(sorted, n = 10, leave_out = TRUE))
  withstands(marker_enrichment, list(
    panel = centroids, annotation = annotation, background = rownames(toy$beta), columns = "chr"
  ))
})

test_that("the rankers that learn withstand awkward data", {
  skip_if_not_installed("glmnet")
  skip_if_not_installed("ranger")
  for (ranker in c("elastic_net", "random_forest", "idol")) {
    learn <- function(x) build_panel(x, toy$labels, 3, ranker, n_candidates = 6, n_iterations = 3)
    withstands(learn, list(x = toy$beta))
  }
})

test_that("the judging of panels withstands awkward input", {
  known <- list(mixtures = mixed$beta, truth = mixed$fractions)
  withstands(compare_panels, c(sorted, known, list(n = c(4, 6))))
  validate <- function(x, cell_type, donor) {
    compare_panels(x, cell_type, n = 4, donor = donor, n_mixtures = 5)
  }
  withstands(validate, c(sorted, list(donor = rep(1:3, 3))))
  windows <- list(width = 4, step = 2, n_windows = 3, score = "t")
  withstands(compare_rank_windows, c(sorted, known, windows))
  compared <- quietly(do.call(compare_panels, c(sorted, known, n = 4)))
  withstands(plot, list(x = compared, type = "accuracy", measure = "r"), c("x", "y"), NULL)
})

test_that("IDOL withstands awkward input", {
  args <- list(cellTypes = toy$types, referenceBetas = toy$beta, referenceCovars = toy$info, M = 5)
  withstands(CandidateDMRFinder.v2, args)
  withstands(IDOLoptimize, list(
    candDMRFinderObject = centroids, trainingBetas = mixed$beta,
    trainingCovariates = 100 * mixed$fractions, libSize = 8, maxIt = 3
  ))
  withstands(scan_idol_sizes, list(
    candidates = do.call(CandidateDMRFinder.v2, args), training = mixed, held_out = mixed,
    sizes = c(8, 10), n_iterations = 3
  ))
})

test_that("the simulators and the registry withstand awkward input", {
  withstands(simulate_sorted_cells, list(panel = centroids, n = c(2, 3, 2), n_background = 12))
  withstands(simulate_mixtures, list(x = centroids, n = 3, alpha = c(1, 2, 3)))
  withstands(simulate_mixtures, c(sorted, n = 3))
  withstands(get_panel, list(name = "blood6_epic"), text = NULL)
  # Any string is a folder that could be made, so only the other values are tried.
  for (lib in Filter(Negate(is.character), wrong_values)) {
    expect_error(install_epidish_alias(lib), class = "epiprism_argument")
  }
})

test_that("work too large for memory is refused", {
  skip_on_os(c("windows", "mac"))
  expect_refused_under_cap(
    c(
      "options(epiprism.threads = 1)",
      "cells <- simulate_sorted_cells(n = 2, n_background = 0)",
      "ids <- sprintf('cg%07d', 1:3e5)",
      "types <- rep(LETTERS[1:12], 2)",
      "wide <- matrix(runif(3e5 * 24), 3e5, dimnames = list(ids, NULL))",
      "wider <- cbind(wide, wide, wide)",
      "info <- data.frame(CellType = types)",
      # Garbage would count as held, and give the calls more room once it was collected.
      "invisible(gc())"
    ),
    c(
      "simulate_sorted_cells(n = 1e6)", "simulate_sorted_cells(n_background = 1e9)",
      "simulate_mixtures('blood6_epic', 1e9)", "build_panel(wide, types, Inf, test = FALSE)",
      "ConstructDNAmPanel(wide, info, LETTERS[1:12], Inf, 1)",
      "CandidateDMRFinder.v2(LETTERS[1:12], wide, info, 3e4)",
      "compare_panels(cells$beta, cells$cell_type, test = FALSE, n_mixtures = 1e5)",
      "marker_scores(wider, paste0('type', 1:72))", "deconvolve(wide[, 1], wide)"
    ),
    megabytes = 200
  )
})

test_that("a code such as -999 never passes for a beta value or a fraction", {
  expect_error(deconvolve(mixed$beta, replace(centroids, 1, -999)), class = "epiprism_range")
  coded <- toy$beta
  coded[5, 1:3] <- -999 + 0:2
  expect_error(
    quietly(build_panel(coded, toy$labels, 8)), "-999 at cg000005 in A1", class = "epiprism_range"
  )
  coded[5, 1:3] <- c(9, 1, 1)
  expect_error(quietly(build_panel(coded, toy$labels, 8)), "9 at", class = "epiprism_range")
  expect_error(simulate_mixtures(coded, 2, toy$labels), class = "epiprism_scale")
  expect_error(simulate_mixtures(100 * toy$beta, 2, toy$labels), class = "epiprism_scale")
  expect_error(
    IDOLoptimize(centroids, mixed$beta, replace(100 * mixed$fractions, 1, -999), 8),
    class = "epiprism_scale"
  )

  fractions <- `colnames<-`(mixed$fractions, c("Neu", "CD4T", "CD8T"))
  for (code in c(-999, Inf)) {
    for (f in list(immune_profile, function(x) panel_accuracy(x, fractions))) {
      seen <- with_conditions(f(replace(fractions, 1, code)))
      expect_identical(seen$classes, "epiprism_range")
      expect_identical(seen$value, f(replace(fractions, 1, NA)))
    }
  }
})

test_that("arguments that would be ignored, and names that would clash, are refused", {
  refused <- function(call, text) expect_error(call, text, class = "epiprism_error")
  refused(panel_accuracy(mixed$beta, mixed$fractions), "need a `panel`")
  refused(panel_accuracy(mixed$fractions, mixed$fractions, scale = "m"), "need a `panel`")
  refused(sample_purity(toy$beta, toy$labels, centre = "median"), "centre is not")
  refused(immune_profile(cbind(Neu = 0.7, NK = 0.3), ratios = c(NK = "Neu/NK")), "named NK")
  refused(build_panel(toy$beta, toy$labels, n_iterations = 1e9), "1,000,000")
  expect_identical(anyDuplicated(names(marker_scores(toy$beta, sub("A", "low", toy$labels)))), 0L)
})
