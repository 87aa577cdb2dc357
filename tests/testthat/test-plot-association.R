tests <- withr::with_seed(1, data.frame(
  probe = paste0("cg", 1:2e5), chr = sample(c("chr10", "chrX", "chr2"), 2e5, replace = TRUE),
  pos = sample(1e8, 2e5), p = c(1e-30, 0, runif(2e5 - 2))
))

test_that("a Manhattan plot keeps every distinct point, in genome order", {
  shown <- plot_manhattan(tests)
  expect_lt(nrow(shown$data), 2e4)
  expect_gt(mean(tests$probe[tests$p < 1e-4] %in% shown$data$name), 0.9)
  expect_identical(shown$data$name[1:2], c("cg2", "cg1"))
  expect_identical(shown$scales$get_scales("x")$labels, c("2", "10", "X"))
  expect_equal(ggplot2::layer_data(shown, 2L)$yintercept, -log10(0.05 / 2e5))
  expect_s3_class(
    ggplot2::ggplot_build(plot_manhattan(tests[3:9, ], threshold = NA)), "ggplot_built"
  )
})

test_that("a QQ plot gives each series its lambda", {
  inflated <- pchisq(1.5 * qchisq(tests$p, 1, lower.tail = FALSE), 1, lower.tail = FALSE)
  shown <- plot_qq(list(`a) b` = tests, inflated = inflated))
  lambda <- median(qchisq(tests$p, 1, lower.tail = FALSE)) / qchisq(0.5, 1)
  labels <- vapply(shown$scales$get_scales("colour")$labels, deparse1, "")
  expect_identical(
    labels, sprintf("\"%s, \" * lambda == \"%.2f\"", c("a) b", "inflated"), c(1, 1.5) * lambda)
  )
  expect_lt(nrow(shown$data), 3000)
})

test_that("an MWAS is plotted by trait, from its log p-values and its models' positions", {
  study <- small_study()
  traits <- list(a = study$gwas, b = transform(study$gwas, z = 100 * z))
  result <- quietly(mwas(study$models, traits, study$panel))
  expect_equal(max(plot(result)$data$y), -min(result$log10_p_ACAT))
  expect_identical(nlevels(ggplot2::layer_data(plot(result))$PANEL), 2L)
  expect_identical(nlevels(plot_qq(result)$data$series), 2L)
})

test_that("what cannot be plotted is named", {
  expect_error(plot_manhattan(tests[-3L]), "position", class = "epiprism_columns")
  expect_error(plot_qq(c(0.1, 7)), class = "epiprism_argument")
  expect_error(plot_qq(NA_real_), class = "epiprism_empty")
  expect_message(
    plot_manhattan(transform(tests[1:9, ], pos = c(NA, 1:8))), class = "epiprism_positions"
  )
})

test_that("the p-values of a saved EWAS are taken by its path", {
  tests <- data.frame(probe = paste0("cg", 1:9), p = (1:9 / 10)^2)
  path <- withr::local_tempfile(fileext = ".csv")
  utils::write.csv(tests, path, row.names = FALSE)
  expect_equal(inflation(path), inflation(tests))
  expect_equal(inflation(list(a = path)), inflation(list(a = tests)))
})
