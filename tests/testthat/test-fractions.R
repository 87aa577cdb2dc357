fit <- deconvolve(some_mixtures(8), blood)

test_that("fractions print, and become a table with a sample column", {
  expect_output(print(fit), "6 cell types in 8 samples.*and 2 more.*600 markers")
  table <- as.data.frame(fit, quality = TRUE)
  expect_named(table, c("sample", colnames(blood), names(fit$quality)))
  expect_identical(table$sample, rownames(fit$fractions))
  expect_identical(table$NK, unname(fit$fractions[, "NK"]))
  failed <- quietly(
    deconvolve(cbind(unname(blood[, 1L]), NA, deparse.level = 0) + 0 * blood[, 1:2], blood)
  )
  expect_output(print(failed), "Flagged: 1 \\(too few markers\\)")
})

test_that("plots draw every fraction, in colours that follow the cell type", {
  bars <- ggplot2::layer_data(plot(fit))
  expect_equal(sort(bars$ymax - bars$ymin), sort(as.vector(fit$fractions)))
  boxes <- ggplot2::layer_data(plot(fit, "boxes"))
  expect_equal(boxes$middle, unname(apply(fit$fractions, 2L, median)))
  expect_identical(boxes$fill[6L], cell_type_colours(c("other", "Neutro"))[["Neutro"]])
  twelve <- colnames(as.matrix(get_panel("blood12_epic")))
  for (types in list(twelve, c("NK", "aNK", paste0("t", 1:40)))) {
    expect_identical(anyDuplicated(cell_type_colours(types)), 0L)
    expect_false(anyNA(cell_type_colours(types)))
  }
})

test_that("results survive saveRDS, and one from a later release is refused", {
  for (object in list(fit, get_panel("blood6_epic"))) {
    expect_identical(unserialize(serialize(object, NULL)), object)
    attr(object, "format_version") <- 99L
    expect_error(as.matrix(object), "version 99", class = "epiprism_format")
  }
})

test_that("bars are stacked from 0, with the first type on top", {
  fit <- deconvolve(some_mixtures(3), blood, "cp")
  bars <- ggplot2::layer_data(plot(fit))
  tops <- t(apply(fit$fractions[, 6:1], 1L, cumsum))[, 6:1]
  expect_equal(bars$ymax, as.vector(tops))
  expect_equal(bars$ymin, as.vector(cbind(tops[, -1L], 0)))
})
