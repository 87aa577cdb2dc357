toy <- toy_cells()
panel <- quietly(build_panel(toy$beta, toy$labels, 150, "gss_both"))
beta <- withr::with_seed(1, simulate_mixtures(toy$beta, 3, toy$labels))$beta

test_that("a stored panel is taken by its path, whole", {
  path <- withr::local_tempfile(fileext = ".RDS")
  saveRDS(panel, path)
  expect_identical(deconvolve(beta, path), deconvolve(beta, panel))
  expect_identical(epidish(beta, path), epidish(beta, panel))
  saved <- save_as(as.matrix(panel), "mine.m", withr::local_tempdir())
  expect_identical(epidish(beta, saved), epidish(beta, panel))
})

test_that("a table of centroids is taken by its path, and marker scores are no cell types", {
  expected <- deconvolve(beta, panel, "rpc")$fractions
  table <- as.data.frame(panel)
  expect_gt(anyDuplicated(table$probe), 0L)
  expect_identical(quietly(deconvolve(beta, table, "rpc"))$fractions, expected)
  path <- withr::local_tempfile(fileext = ".csv")
  for (saved in list(as.matrix(panel), table)) {
    utils::write.csv(saved, path)
    expect_close(quietly(deconvolve(beta, path, "rpc"))$fractions, expected, 1e-10)
  }
})

test_that("a path that holds no one panel is refused", {
  path <- withr::local_tempfile(fileext = ".rds")
  expect_error(deconvolve(beta, path), "No panel or file", class = "epiprism_panel")
  writeLines("text", path)
  expect_error(deconvolve(beta, path), "damaged", class = "epiprism_file")
  saveRDS(1:3, path)
  expect_error(deconvolve(beta, path), "0 panels", class = "epiprism_file")
  two <- withr::local_tempfile(fileext = ".RData")
  save(beta, panel, file = two)
  expect_error(deconvolve(beta, two), "2 panels", class = "epiprism_file")
})

test_that("the truth and the leukocyte counts are taken by their paths", {
  mixed <- withr::with_seed(1, simulate_mixtures(blood, 4))
  fit <- deconvolve(mixed$beta, blood)
  path <- withr::local_tempfile(fileext = ".csv")
  sheet <- data.frame(sample = rownames(mixed$fractions), site = "a", mixed$fractions)
  utils::write.csv(sheet[4:1, ], path, row.names = FALSE)
  expect_equal(quietly(panel_accuracy(fit, path)), panel_accuracy(fit, mixed$fractions))
  counts <- data.frame(sample = sheet$sample, wbc = 5:8 + 0.5)
  utils::write.csv(counts[4:1, ], path, row.names = FALSE)
  expect_identical(quietly(immune_profile(fit, path)), immune_profile(fit, 5:8 + 0.5))
})

test_that("a panel of regression coefficients may pass 0 and 1 for a rare type", {
  withr::local_seed(1)
  coefficients <- cbind(NE = runif(60, 0.2, 0.8), LY = runif(60, 0.2, 0.8), EO = runif(60, -2, 2))
  rownames(coefficients) <- sprintf("cg%08d", 1:60)
  shares <- c(0.6, 0.37, 0.03)
  x <- coefficients %*% cbind(S1 = shares)
  expect_equal(c(expect_silent(projectCellType_CP(x, coefficients))), shares)
  for (method in c("weighted", "rpc", "cp")) {
    fit <- expect_silent(deconvolve(x, coefficients, method))
    expect_equal(c(fit$fractions), shares, tolerance = 1e-6)
  }
  expect_error(projectCellType_CP(log2(x / (1 - x)), coefficients), class = "epiprism_scale")
  expect_error(projectCellType_CP(x, 8 * coefficients - 4), class = "epiprism_scale")
  coefficients[, "EO"] <- c(-9, -8, -7, runif(57))
  expect_error(projectCellType_CP(x, coefficients), class = "epiprism_range")
})

test_that("a panel's column of labels is not taken for its IDs", {
  start <- 5000 * 1:30
  centroids <- withr::with_seed(1, cbind(Liver = runif(30), Lung = runif(30), Blood = runif(30)))
  atlas <- data.frame(
    chr = "chr2", start, end = start + 200, startCpG = start / 10, endCpG = start / 10 + 5,
    target = colnames(centroids), name = sprintf("chr2:%d-%d", start, start + 200),
    direction = "U", centroids
  )
  shares <- cbind(S1 = c(0.2, 0.1, 0.7), S2 = c(0.5, 0.5, 0))
  x <- `rownames<-`(centroids %*% shares, atlas$name)
  path <- withr::local_tempfile(fileext = ".tsv")
  for (name in c("name", "block")) {
    names(atlas)[7] <- name
    utils::write.table(atlas, path, sep = "\t", quote = FALSE, row.names = FALSE)
    for (panel in list(atlas, path)) {
      expect_equal(quietly(deconvolve(x, panel, "cp"))$fractions, t(shares), ignore_attr = TRUE)
    }
  }
  labelled <- data.frame(label = paste0(atlas$target, 1:30), block = atlas$block, centroids)
  utils::write.csv(x, path)
  for (data in list(x, as.data.frame(x), path)) {
    expect_equal(quietly(epidish(data, labelled, "CP"))$estF, t(shares), ignore_attr = TRUE)
  }
})

test_that("a panel's summaries and statistics are no cell types", {
  set.seed(3)
  centroids <- `colnames<-`(random_betas(60L, 3L), c("alpha", "beta", "delta"))
  x <- centroids %*% cbind(s = c(0.2, 0.1, 0.7))
  fit <- function(...) quietly(deconvolve(x, data.frame(centroids, ...)))$fractions
  expect_equal(fit(alpha_sd = stats::runif(60L, 0, 0.05), mean = rowMeans(centroids)), fit())
  expect_identical(colnames(fit()), colnames(centroids))
  expect_error(fit(rank = rep(1:20, 3L)), "in rank", class = "epiprism_scale")
})
