toy <- toy_cells(c(A = 6, B = 6, C = 6))
mixed <- withr::with_seed(2, simulate_mixtures(toy$beta, 10, toy$labels))

test_that("accuracy follows its formulas, for partial, summed and reordered truth", {
  blood <- withr::with_seed(1, simulate_mixtures("blood12_epic", 8))
  estimates <- deconvolve(blood$beta, "blood12_epic", "rpc")$fractions
  cd4 <- c("CD4nv", "CD4mem", "Treg")
  flow <- data.frame(
    id = rownames(estimates), CD4T = rowSums(blood$fractions[, cd4]),
    Neutro = replace(blood$fractions[, "Neu"], 2, NA), Other = blood$fractions[, "NK"], Eos = 0,
    age = 1:8, row.names = NULL
  )
  flow[2:4] <- 100 * flow[2:4]
  seen <- with_conditions(
    panel_accuracy(blood$beta, flow[8:1, ], "blood12_epic", sums = list(Other = "NK"))
  )
  expect_setequal(seen$classes, c("epiprism_labels", "epiprism_scale"))
  table <- as.data.frame(seen$value)
  expect_identical(table$cell_type, c("CD4T", "Neutro", "Other", "Eos"))
  expect_equal(table$rmse[1], sqrt(mean((rowSums(estimates[, cd4]) - flow$CD4T / 100)^2)))
  expect_equal(table$r2[2], cor(estimates[-2, "Neu"], flow$Neutro[-2])^2)
  expect_equal(table$mixtures, c(8, 7, 8, 8))
  expect_identical(table$r[4], NA_real_)
  expect_equal(quietly(panel_accuracy(estimates, flow, sums = list(Other = "NK"))), seen$value)
  expect_error(panel_accuracy(estimates, flow["age"]), class = "epiprism_labels")
  expect_error(panel_accuracy(estimates, 5000 * blood$fractions), class = "epiprism_scale")
})

test_that("a comparison equals building and judging each panel alone", {
  rankers <- c("gss_both", "minfi_any", "anova_f")
  compared <- compare_panels(
    toy$beta, toy$labels, rankers, c(5, 12), mixed$beta, mixed$fractions, "cp"
  )
  for (i in 1:6) {
    row <- compared$summary[i, ]
    panel <- quietly(build_panel(toy$beta, toy$labels, row$n, row$ranker))
    expect_identical(compared$panels[[i]], panel)
    expect_equal(
      row$rmse, panel_accuracy(mixed$beta, mixed$fractions, panel, "cp")$overall[["rmse"]]
    )
  }
  expect_identical(nrow(compared$by_type), 18L)
  weighted <- compare_panels(
    toy$beta, toy$labels, "t_both", 5, mixed$beta, mixed$fractions, "weighted"
  )
  alone <- panel_accuracy(mixed$beta, mixed$fractions, weighted$panels[[1]], "weighted")
  expect_identical(weighted$accuracy[[1]], alone)
  expect_error(compare_panels(toy$beta, toy$labels, mixtures = mixed$beta), "both")
  expect_error(compare_panels(toy$beta, toy$labels, fdrr = 1), "fdrr")
})

test_that("a panel that fails is marked, and the others go on", {
  expect_warning(
    compared <- compare_panels(
      toy$beta, toy$labels, "t_hypo", c(1, 9), mixed$beta, mixed$fractions
    ),
    "t_hypo_1", class = "epiprism_failed"
  )
  expect_identical(is.na(compared$summary$rmse), c(TRUE, FALSE))
  expect_match(compared$summary$problem[1], "Only 3")
  expect_error(compare_panels(toy$beta, toy$labels, fdr = 0), class = "epiprism_markers")
})

test_that("cross-validation holds donors out, so that noise earns no credit", {
  withr::local_seed(1)
  noise <- toy$beta
  noise[] <- runif(length(noise))
  honest <- compare_panels(noise, toy$labels, n = 20, test = FALSE)
  own <- simulate_mixtures(noise, 50, toy$labels, noise = 0)
  flattered <- panel_accuracy(own$beta, own$fractions, honest$panels[[1]])
  expect_gt(flattered$overall[["r"]], 0.8)
  expect_lt(honest$summary$r, 0.4)
  expect_gt(compare_panels(toy$beta, toy$labels, n = 20)$summary$r, 0.95)

  # Replicates of one donor would leak from fold to fold, if they were not held out together.
  twice <- noise[, rep(1:18, 2)]
  colnames(twice) <- NULL
  validate <- function(...) compare_panels(twice, rep(toy$labels, 2), n = 50, test = FALSE, ...)
  expect_gt(validate()$summary$r, validate(donor = rep(1:18, 2))$summary$r + 0.2)

  keep <- 1:13
  expect_warning(
    one <- compare_panels(toy$beta[, keep], toy$labels[keep], n = 10, test = FALSE), "C",
    class = "epiprism_untested"
  )
  expect_identical(one$by_type$cell_type, c("A", "B"))
})

test_that("a window takes its share of each list", {
  slid <- compare_rank_windows(
    toy$beta, toy$labels, mixed$beta, mixed$fractions, width = 6, step = 4, n_windows = 5
  )
  ranked <- function(ranker) markers_of(quietly(build_panel(toy$beta, toy$labels, 20, ranker)))$B
  expect_identical(
    markers_of(slid$panels$gss_3)$B, c(ranked("gss_hypo")[5:7], ranked("gss_hyper")[5:7])
  )
  expect_equal(slid$trend$rmse[2], cor(1:5, slid$summary$rmse[6:10], method = "spearman"))
  expect_error(compare_rank_windows(toy$beta, toy$labels, width = 5), "even")
})

test_that("purity names a mislabelled sample and a contaminated one", {
  sorted <- withr::with_seed(1, simulate_sorted_cells(n = 4, n_background = 200))
  expect_silent(sample_purity(sorted$beta, sorted$cell_type, cpg_only = FALSE))
  sorted$cell_type["NK_2"] <- "CD8T"
  sorted$beta[, "Mono_1"] <- 0.6 * sorted$beta[, "Mono_1"] + 0.4 * sorted$beta[, "Neu_1"]
  seen <- with_conditions(sample_purity(sorted$beta, sorted$cell_type))
  expect_match(seen$messages[seen$classes == "epiprism_purity"], "NK_2 [^)]*looks like NK")
  flagged <- subset(as.data.frame(seen$value), flagged)
  expect_setequal(
    paste(flagged$sample, flagged$other, flagged$mislabelled), c("NK_2 NK TRUE", "Mono_1 Neu FALSE")
  )
  strict <- quietly(sample_purity(sorted$beta, sorted$cell_type, leave_out = TRUE))
  expect_equal(strict$fractions["Mono_1", "Mono"], 0.6, tolerance = 0.03)
  expect_gt(seen$value$fractions["Mono_1", "Mono"], 0.65)
})

test_that("enrichment matches Fisher's test", {
  ids <- sprintf("cg%04d", 1:200)
  annotation <- data.frame(
    Name = ids, island = rep(c("Island", "", "Shore"), c(50, 100, 50)),
    enhancer = ifelse(1:200 %% 4 == 0, TRUE, NA), position = 1:200
  )
  result <- marker_enrichment(ids[c(1:15, 60:64)], annotation, background = ids[1:180])
  expect_identical(result$category, c("(none)", "Island", "Shore", "enhancer"))
  counts <- matrix(c(15, 5, 35, 125), 2)
  test <- fisher.test(counts)
  expect_equal(
    unlist(result[2, c("odds_ratio", "lower", "upper")], use.names = FALSE),
    unname(c(test$estimate, test$conf.int))
  )
  expect_equal(result$p_enriched[2], fisher.test(counts, alternative = "greater")$p.value)
  expect_equal(result$p_depleted[2], fisher.test(counts, alternative = "less")$p.value)
  expect_identical(result$markers[4], 5L)
  expect_warning(marker_enrichment(c(ids[1:5], "cgX"), annotation), class = "epiprism_coverage")
  expect_error(marker_enrichment("blood6_epic", annotation), class = "epiprism_overlap")
})

test_that("the summary applies the advice", {
  weak <- summary(quietly(build_panel(toy$beta[, -(1:4)], toy$labels[-(1:4)], 30)))
  expect_identical(weak$by_type$samples, c(2L, 6L, 6L))
  expect_match(weak$advice, "Weak markers: A, B, C", all = FALSE)
  expect_match(weak$advice, "Under three samples.*: A", all = FALSE)
  atlas <- 0.9 - 0.8 * diag(2)[rep(1:2, 60), ]
  dimnames(atlas) <- list(paste0("cg", 1:120), c("A", "B"))
  strong <- summary(build_panel(atlas, c("A", "B"), test = FALSE))
  expect_identical(strong$by_type$strong, c(50L, 50L))
  expect_match(strong$advice, "100% of the markers", all = FALSE)
  expect_output(print(summary(get_panel("blood6_epic"))), "between centroids")
})

test_that("results print and plot, and refuse a later format", {
  compared <- compare_panels(toy$beta, toy$labels, "t_both", c(6, 12), mixed$beta, mixed$fractions)
  purity <- quietly(sample_purity(toy$beta, replace(toy$labels, 1, "B")))
  drawn <- function(plot, layer) nrow(ggplot2::layer_data(plot, layer))
  expect_identical(drawn(plot(compared), 2L), 2L)
  expect_identical(drawn(plot(compared, "effect"), 1L), 2L)
  expect_identical(drawn(plot(compared$accuracy[[1]]), 3L), 30L)
  expect_identical(drawn(plot(purity), 2L), 18L)
  for (result in list(compared, compared$accuracy[[1]], purity, summary(compared$panels[[1]]))) {
    expect_output(print(result), "A|t_both")
    expect_error(print(structure(result, format_version = 99L)), class = "epiprism_format")
  }
})

test_that("more folds than donors are as many folds as the donors allow", {
  cells <- toy_cells(c(A = 4, B = 4, C = 4))
  validate <- function(folds) {
    withr::with_seed(1, quietly(compare_panels(cells$beta, cells$labels, n = 5, n_folds = folds)))
  }
  expect_identical(validate(12)$summary, validate(4)$summary)
})

test_that("donors can be named as a column of the sample table", {
  cells <- toy_cells(c(A = 4, B = 4, C = 4))
  table <- data.frame(cells$info, person = c(1, 1, 2, 3), row.names = colnames(cells$beta))
  validate <- function(cell_type, donor) {
    withr::with_seed(1, quietly(compare_panels(cells$beta, cell_type, n = 5, donor = donor)))
  }
  expect_identical(validate(table[12:1, ], "person"), validate(cells$labels, table$person))
  expect_error(validate(table, "patient"), "patient", class = "epiprism_labels")
})
