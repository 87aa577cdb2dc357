test_that("the tests are limma's, with aliased columns and with missing values", {
  skip_if_not_installed("limma")
  set.seed(1)
  study <- small_ewas()
  cells <- study$cells
  formula <- ~ case + age + smoking + cells
  design <- model.matrix(formula, study$samples)
  beta <- study$beta
  expect_close(ewas_numbers(beta, formula, study$samples), limma_tests(beta, design), 1e-10)

  beta[sample(length(beta), 400)] <- NA
  beta[11, ] <- NA
  beta[12, study$samples$smoking == "current"] <- NA
  beta[13, -(1:4)] <- NA
  beta[14, -1] <- NA
  beta[15, study$samples$case == 1] <- NA
  beta[16, ] <- 0.5
  expect_close(ewas_numbers(beta, formula, study$samples), limma_tests(beta, design), 1e-10)
  expect_close(
    ewas_numbers(beta, formula, study$samples, "age"), limma_tests(beta, design, 3), 1e-10
  )
})

test_that("the prior is limma's for one CpG, for two, and for equal variances", {
  skip_if_not_installed("limma")
  set.seed(2)
  study <- small_ewas()
  design <- model.matrix(~ case + age, study$samples)
  same <- study$beta[rep(20, 5), ] + outer(1:5 / 100, study$samples$case)
  for (beta in list(study$beta[1, , drop = FALSE], study$beta[1:2, ], same)) {
    expect_close(ewas_numbers(beta, ~ case + age, study$samples), limma_tests(beta, design), 1e-10)
  }
  expect_identical(attr(ewas(same, ~ case + age, study$samples), "study")$prior_df, Inf)
})

test_that("without moderation the tests are lm()'s, interactions included", {
  set.seed(3)
  study <- small_ewas(20)
  ours <- ewas_numbers(study$beta, ~ case:age + case + log(age), study$samples, moderated = FALSE)
  peer <- coef(summary(lm(study$beta[3, ] ~ case:age + case + log(age), study$samples)))
  expect_close(ours[3, 1:4], unname(peer["case:age", ]), 1e-10)
})

test_that("a CpG whose observed samples confound the term has no result", {
  set.seed(4)
  study <- small_ewas(20)
  samples <- transform(study$samples, batch = replace(case, 1:4, c(1, 0, 1, 0)))
  study$beta[2, 1:4] <- NA
  run <- with_conditions(ewas(study$beta, ~ case + batch, samples))
  expect_identical(which(is.na(run$value$p)), 2L)
  expect_identical(run$classes, "epiprism_untestable")
  expect_error(ewas(study$beta * NA, ~case, samples), class = "epiprism_design")
})

test_that("every input form, thread count and back end gives one result", {
  set.seed(5)
  study <- small_ewas(1300)
  beta <- replace(study$beta, sample(length(study$beta), 100), NA)
  run <- function(x, ...) ewas(x, ~ case + age, study$samples, ...)
  expected <- run(beta, threads = 1)
  expect_named(expected, c("probe", "estimate", "se", "t", "p", "fdr", "contrast", "scale"))
  expect_identical(expected$probe, rownames(beta))
  expect_identical(run(beta, threads = 2), expected)
  expect_equal(run(data.frame(id = rownames(beta), beta, row.names = NULL)), expected)
  expect_equal(quietly(run(t(beta))), expected)
  files <- withr::local_tempfile(fileext = c(".csv", ".csv"), pattern = c("beta", "samples"))
  write.csv(beta, files[1])
  write.csv(study$samples, files[2])
  expect_equal(ewas(files[1], ~ case + age, files[2]), expected)

  skip_if_not_installed("SummarizedExperiment")
  container <- SummarizedExperiment::SummarizedExperiment(
    list(Beta = beta), colData = study$samples
  )
  expect_equal(ewas(container, ~ case + age), expected)
  container$cells <- study$cells
  expect_equal(
    ewas_numbers(container, ~ case + cells), ewas_numbers(beta, ~ case + study$cells, study$samples)
  )

  skip_if_not_installed("HDF5Array")
  skip_if_not_installed("BiocParallel")
  withr::local_options(epiprism.block_bytes = 8 * 48 * 200)
  on_disk <- HDF5Array::writeHDF5Array(
    beta, withr::local_tempfile(), chunkdim = c(100, 48), with.dimnames = TRUE
  )
  expect_equal(run(on_disk), expected)
  expect_error(run(beta, BPPARAM = 2), class = "epiprism_argument")
  skip_on_os("windows")
  expect_equal(run(on_disk, BPPARAM = BiocParallel::MulticoreParam(2)), expected)
  beta[c(1, 1300), 1] <- Inf
  shared <- with_conditions(run(beta, BPPARAM = BiocParallel::MulticoreParam(2)))
  expect_equal(shared, with_conditions(run(beta)))
})

test_that("the matrix is not copied", {
  set.seed(6)
  study <- small_ewas(10000, 400)
  expect_lt(heap_growth(ewas(study$beta, ~ case + age, study$samples)), 12)
})

test_that("limma's own functions accept the fit", {
  skip_if_not_installed("limma")
  set.seed(7)
  study <- small_ewas()
  cells <- study$cells
  formula <- ~ 0 + smoking + age + cells
  design <- model.matrix(formula, study$samples)
  for (beta in list(study$beta, replace(study$beta, sample(length(study$beta), 50), NA))) {
    ours <- quietly(ewas_fit(beta, formula, study$samples))
    capture.output(peer <- quietly(limma::lmFit(beta, design)))
    expect_s4_class(ours, "MArrayLM")
    table <- function(fit) {
      fit <- limma::contrasts.fit(fit, c(1, 0, -1, 0, 0, 0, 0))
      limma::topTable(limma::eBayes(fit[1:200, ], trend = TRUE), number = 30)
    }
    expect_equal(table(ours), table(peer), tolerance = 1e-9)
    expect_equal(ours$coefficients, peer$coefficients, tolerance = 1e-9)
  }
})

test_that("cell fractions remove the inflation of a real study, and the null is calibrated", {
  liu <- real_data("liu2013_ra_658")
  cells <- liu$estimated_fractions
  adjusted <- ~ ra + sex + age + smoking + cells
  expect_equal(
    inflation(quietly(ewas(liu$beta, ~ ra + sex + age + smoking, liu$info))), 5.4, tolerance = 0.02
  )
  expect_equal(inflation(quietly(ewas(liu$beta, adjusted, liu$info))), 1.15, tolerance = 0.02)
  set.seed(8)
  below <- replicate(500, {
    mean(quietly(ewas(liu$beta, adjusted, transform(liu$info, ra = sample(ra))))$p < 0.05)
  })
  expect_gt(mean(below), 0.04)
  expect_lt(mean(below), 0.06)
})

test_that("a result prints, plots and is still a data frame", {
  set.seed(9)
  study <- simulate_ewas(80, 1000)
  result <- quietly(ewas(study$beta, ~ disease + study$fractions, study$samples))
  expect_output(print(result), "case minus control.*80 samples.*inflation")
  expect_failure(expect_output(print(head(result)), "inflation"))
  expect_identical(class(as.data.frame(result)), "data.frame")
  expect_equal(inflation(result), median(qchisq(result$p, 1, lower.tail = FALSE)) / qchisq(0.5, 1))
  expect_named(inflation(list(a = result, b = c(0.5, NA))), c("a", "b"))
  expect_draws(plot(result))
  expect_draws(plot(result, "qq"))
  expect_draws(plot(result, "manhattan", positions = study$probes))
  expect_draws(plot_volcano(result, fdr = 0))
  expect_error(print(structure(result, format_version = 99L)), class = "epiprism_format")
})

test_that("a GEO series matrix brings its own sample table", {
  series <- system.file("extdata", "simulated_series_matrix.txt.gz", package = "epiprism")
  result <- ewas(series, ~age)
  expect_identical(result, ewas(read_beta(series), ~age, read_sample_sheet(series)))
  expect_error(ewas(read_beta(series), ~age), "Give the table", class = "epiprism_variable")
  expect_error(plot(result, "manhattan"), "positions", class = "epiprism_columns")
})
