test_that("the scores match their formulas", {
  case <- stored_cases("panels", "scores")[[1L]]
  scores <- marker_scores(case$args$beta, case$args$cellType, case$args$target)
  ours <- as.matrix(scores[tolower(names(case$expected))])
  expect_close(unname(ours), unname(as.matrix(case$expected)), case$tol)
})

test_that("minfi's libraries are reproduced", {
  cases <- stored_cases("panels", "pickCompProbes")
  expect_length(cases, 3L)
  for (case in cases) {
    args <- case$args
    ranker <- paste0("minfi_", args$probeSelect)
    panel <- quietly(
      build_panel(args$beta, args$cellType, 2 * args$numProbes, ranker, args$cellTypes)
    )
    expect_close(as.matrix(panel), case$expected$coefEsts, case$tol)
    means <- stats::setNames(panel$samples$mean, panel$samples$cell_type)
    expect_close(means, case$expected$sampleMeans, case$tol)
  }
  table <- cases$pick_both$expected$compTable
  scores <- marker_scores(cases$pick_both$args$beta, cases$pick_both$args$cellType)
  ours <- as.matrix(scores[c("anova_f", "anova_p", names(table)[-(1:2)])])
  expect_close(unname(ours), unname(as.matrix(table)), 1e-8)
})

test_that("each ranker chooses the stored probes, and reaches the stored accuracy", {
  case <- stored_cases("panels", "rankers")[[1L]]
  inputs <- stored_panel_inputs()
  for (ranker in names(case$expected)) {
    expected <- case$expected[[ranker]]
    panel <- quietly(build_panel(case$args$beta, case$args$cellType, 20, ranker, df = "n-2"))
    if (is.list(expected$probes)) {
      expect_identical(markers_of(panel), expected$probes)
      expect_equal(mean(panel$markers$effect), expected$mean_effect, tolerance = case$tol)
    } else {
      expect_identical(panel$markers$probe, expected$probes)
    }
    error <- quietly(deconvolve(inputs$test, panel, "rpc"))$fractions - inputs$test_truth
    expect_close(mean(sqrt(colMeans(error^2))), expected$accuracy[["rmse"]], case$tol)
  }
})

test_that("a panel from real sorted cells recovers laboratory mixtures", {
  real <- real_data("houseman2012_mixtures")
  seen <- with_conditions(build_panel(real$sorted, real$sorted_info$lineage))
  expect_true("epiprism_missing" %in% seen$classes)
  fractions <- deconvolve(real$mixtures, seen$value, "rpc")$fractions[, colnames(real$truth)]
  expect_lte(sqrt(mean((fractions - real$truth)^2)), 0.035)
})

test_that("real types with weak markers are named", {
  real <- real_data("salas2018_sorted")
  seen <- with_conditions(build_panel(real$sorted, real$sorted_info$cell_type, n = 20))
  weak <- seen$messages[seen$classes == "epiprism_weak"]
  for (type in c("CD4T", "CD8T")) expect_match(weak, type)
  expect_false(grepl("Neu", weak))
})

test_that("purity is reproduced, and names a swapped real sample", {
  case <- stored_cases("panels", "purity")[[1L]]
  purity <- sample_purity(case$args$beta, case$args$cellType, 2 * case$args$numProbes)$samples
  expect_close(stats::setNames(purity$purity, purity$sample), case$expected, case$tol)

  real <- real_data("salas2018_sorted")
  labels <- as.character(real$sorted_info$cell_type)
  wrong <- match("CD4T", labels)
  purity <- quietly(sample_purity(real$sorted, replace(labels, wrong, "CD8T")))$samples
  expect_identical(which(purity$mislabelled), wrong)
  expect_identical(purity$other[wrong], "CD4T")
})

test_that("the findings of Guo and Teschendorff hold in kind on simulated cells", {
  skip_if_not_installed("glmnet")
  skip_if_not_installed("ranger")
  withr::local_seed(1)
  withr::local_options(cli.progress_show_after = Inf)
  inputs <- stored_panel_inputs()
  compared <- compare_panels(
    inputs$sorted, inputs$info, setdiff(names(rankers), c("minfi_both", "minfi_any")), 20,
    inputs$test, inputs$test_truth,
    n_candidates = 100, training = list(beta = inputs$train, fractions = inputs$train_truth)
  )
  rmse <- stats::setNames(compared$summary$rmse, compared$summary$ranker)
  effect <- stats::setNames(compared$summary$effect, compared$summary$ranker)
  expect_false(is.unsorted(effect[c("t_both", "gss_both", "gss_hypo")]))
  expect_lt(effect[["idol"]], effect[["gss_hypo"]])
  expect_lt(rmse[["gss_both"]], rmse[["t_both"]])
  worse <- c("t_hypo", "anova_f", "cohen_f", "cohen_d", "elastic_net", "random_forest", "idol")
  expect_lt(rmse[["gss_hypo"]], min(rmse[worse]))
  expect_identical(names(which.max(rmse[startsWith(names(rmse), "gss")])), "gss_hyper")

  trend <- quietly(compare_rank_windows(
    inputs$sorted, inputs$info, inputs$test, inputs$test_truth,
    width = 20, step = 8, n_windows = 11
  ))$trend
  expect_gt(trend$rmse[trend$score == "gss"], max(0, trend$rmse[trend$score == "t"]))
})
