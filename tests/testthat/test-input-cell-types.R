six <- matrix(
  c(0.6, 0.5, 0.05, 0.04, 0.05, 0.06, 0.15, 0.2, 0.08, 0.1, 0.07, 0.1), 2,
  dimnames = list(c("a", "b"), c("Neu", "NK", "Bcell", "CD4T", "CD8T", "Mono"))
)
flow <- c(
  "Neutrophils", "CD56+ NK cells", "CD19+ B-cells", "CD4+ T cells", "CD8+ T lymphocytes",
  "Monocytes (%)"
)
spellings <- list(
  flow, make.names(flow), c("NE", "NK", "B", "CD4", "CD8", "MO"),
  c("neutrophil", "nk_cell", "b_cell", "cd4_t_cell", "cd8_t_cell", "monocyte"),
  c("NEUTRO", "naturalkillercell", "BCELLS", "T helper cells", "T cells CD8", "CD14+ Monocytes")
)
renamed <- function(x, names) `colnames<-`(x, names)

test_that("every spelling gives the same profile and colours", {
  for (names in spellings) {
    expect_identical(expect_silent(immune_profile(renamed(six, names))), immune_profile(six))
    expect_identical(unname(cell_type_colours(names)), unname(cell_type_colours(colnames(six))))
  }
  expect_identical(
    standard_type_names(c(
      "Na\u00efve CD4+ T cells", "CD8.naive", "B cells memory", "CD4Tmem", "Regulatory T cells",
      "Basophils", "Eos", "Total lymphocytes", "PanT", "fibroblasts"
    )),
    c("CD4nv", "CD8nv", "Bmem", "CD4mem", "Treg", "Bas", "Eos", "Lymphoid", "Tcell", "Fib")
  )
})

test_that("other types that look like blood types are left alone", {
  others <- c(
    "CD4- T cells", "CD4neg", "CD3-CD4+", "\u03b3\u03b4 T cells", "NKT cells", "Basal", "neurons",
    "central memory CD4", "CD16+ monocytes", "AB", "age", "Total", "cells"
  )
  expect_identical(standard_type_names(others), others)
  expect_identical(match_types(c("NeuN+", "NeuN-"), c("NeuN_neg", "NeuN_pos")), 2:1)
  expect_identical(match_types(c("NeuN+", "NeuN-"), c("NeuN.", "NeuN..1")), rep(NA_integer_, 2))
  expect_identical(match_types(c("\u03b1 cells", "\u03b2 cells"), "\u03b2 cells"), c(NA, 1L))
})

test_that("spellings serve for the truth, sums, ratios and the EpiDISH functions", {
  panel <- as.matrix(get_panel("blood6_epic"))[, colnames(six)]
  mixed <- withr::with_seed(1, simulate_mixtures(panel, 6))
  fit <- deconvolve(mixed$beta, panel)
  truth <- renamed(mixed$fractions, flow)[, 6:1]
  rmse <- function(truth) sort(panel_accuracy(fit, truth)$rmse)
  expect_equal(rmse(truth), rmse(mixed$fractions))
  idol <- function(truth) withr::with_seed(1, IDOLoptimize(panel, mixed$beta, truth, 50, 2, 1))
  expect_identical(quietly(idol(truth)), quietly(idol(mixed$fractions)))

  profile <- immune_profile(six, sums = list(X = c("b cells", "NK cells")), ratios = "X/monocytes")
  expect_equal(profile$X_to_monocytes, c(0.1 / 0.07, 1))
  stroma <- cbind(`epithelial cells` = 0.49, fibroblasts = 0.99)
  expect_equal(quietly(calculate_mFDI(stroma)), 1, ignore_attr = TRUE)
  contrast <- rbind(c(1, 0, 0, 0, 0, 0), c(0, 0.2, 0.2, 0.2, 0.2, 0.2))
  expect_identical(
    quietly(projectCellType_CP(mixed$beta, panel, renamed(contrast, flow)[, 6:1])),
    quietly(projectCellType_CP(mixed$beta, panel, contrast))
  )
})

test_that("two columns for one type are never added up or chosen between", {
  twice <- cbind(six, neutrophils = six[, "Neu"])
  expect_error(immune_profile(twice), "Neu, neutrophils", class = "epiprism_labels")
  expect_error(match_types("Neutro", colnames(twice)), class = "epiprism_labels")
  expect_error(match_types(c("Neu", "Neutro"), "neutrophil"), class = "epiprism_labels")
  expect_error(members_of("Neutro", colnames(twice)), class = "epiprism_labels")
  expect_identical(match_types("Neu", colnames(twice)), 1L)
})

test_that("a count of lymphocytes is not added to the T cells that it may include", {
  counts <- cbind(Neutrophils = 0.6, Monocytes = 0.1, Lymphocytes = 0.3, CD4 = 0.15, CD8 = 0.08)
  expect_error(immune_profile(counts), "may or may not include", class = "epiprism_labels")
  expect_equal(immune_profile(counts, sums = list(Lymphoid = "Lymphocytes"))$Neu_to_Lymphoid, 2)
  counts[, "Lymphocytes"] <- 0.07
  expect_equal(immune_profile(counts)$Lymphoid, 0.3)
})

test_that("UniLIFE's cord-blood and adult types are kept apart", {
  life <- cbind(Mono = 0.1, NK = 0.2, Gran = 0.1, aMono = 0.3, aNK = 0.1, aNeu = 0.2)
  for (names in list(colnames(life), tolower(colnames(life)))) {
    profile <- immune_profile(renamed(life, names), ratios = c(adult = "aMono/aNK"))
    expect_equal(unlist(profile[c("Mono", "Gran", "adult")]), c(Mono = 0.4, Gran = 0.3, adult = 3))
  }
  expect_identical(match_types(colnames(life), "monocytes"), c(NA, NA, NA, 1L, NA, NA))
  expect_identical(match_types(colnames(life), tolower(rev(colnames(life)))), 6:1)
})

test_that("a word for a share does not hide a cell type", {
  names <- c("prop_Neu", "CD4T_pct", "Mono.frac", "Testis")
  expect_identical(standard_type_names(names), c("Neu", "CD4T", "Mono", "Testis"))
})
