set.seed(1)
study <- small_ewas(1000, 40)
beta <- pmin(pmax(study$beta, 0.01), 0.99)
m_values <- as_m_values(beta)
case <- stats::setNames(study$samples$case, colnames(beta))
types <- stats::setNames(rep(c("A", "B"), 20), colnames(beta))
tests_of <- function(x) ewas(x, ~case, study$samples)
passes <- list(
  tests_of,
  function(x) CellDMC(x, case, study$cells, clip = FALSE),
  function(x) adjust_for_cells(x, study$cells),
  function(x) find_confounders(x, n_components = 2),
  function(x) population_components(x, n_components = 2),
  function(x) marker_scores(x, types),
  function(x) build_panel(x, types, n = 5)
)
mixed <- function(first, second, n) cbind(first[, seq_len(n), drop = FALSE], second[, -seq_len(n)])

test_that("a mixture of scales is refused by every pass", {
  mixtures <- list(
    mixed(100 * beta, beta, 10), mixed(100 * beta, beta, 1), mixed(m_values, beta, 20),
    mixed(beta, m_values, 1), mixed(beta, 100 * beta, 2), mixed(m_values, 100 * beta, 15)
  )
  for (x in mixtures) {
    for (pass in passes) expect_error(quietly(pass(x)), "one scale", class = "epiprism_scale")
  }
  expect_error(tests_of(mixtures[[1]][1:12, ]), "in 10 samples \\(s01,", class = "epiprism_scale")
})

test_that("a code is refused wherever it lies, and however common it is", {
  for (pass in passes) {
    for (code in c(-999, -9, -1, 9, 999)) {
      expect_error(quietly(pass(replace(beta, 1020, code))), class = "epiprism_range")
    }
  }
  expect_error(tests_of(replace(beta, runif(40000) < 0.6, -9)), "-9", class = "epiprism_range")
  expect_error(tests_of(replace(m_values, 1020, -999)), class = "epiprism_range")
  expect_error(tests_of(replace(100 * beta, 1020, -9)), class = "epiprism_range")
  common <- seq(1, 40000, by = 37)
  for (code in c(-88, 888, 999, 9999)) {
    expect_error(tests_of(replace(m_values, common, code)), class = "epiprism_range")
    expect_error(tests_of(replace(100 * beta, common, code)), class = "epiprism_range")
  }
  expect_error(tests_of(replace(m_values, common, 99)), class = "epiprism_range")
  expect_silent(tests_of(replace(100 * beta, common, 99)))
  expect_error(tests_of(replace(round(beta), common, -1)), class = "epiprism_range")
})

test_that("percentages beside beta values are refused even at a few probes", {
  for (n in c(1, 8)) {
    few <- beta[which(rowMeans(beta) > 0.6)[seq_len(n)], , drop = FALSE]
    x <- few * rep(c(100, 1), n * c(10, 30))
    expect_error(tests_of(x), "in 10 samples \\(s01,", class = "epiprism_scale")
    for (one in list(few, 100 * few, as_m_values(few))) expect_s3_class(tests_of(one), "data.frame")
  }
  expect_s3_class(tests_of(replace(100 * few[1, , drop = FALSE], 1:4, 4:7 / 6)), "data.frame")
})

test_that("samples that are left out are not judged", {
  x <- mixed(100 * beta, beta, 1)
  samples <- study$samples
  samples$case[1] <- NA
  expect_identical(ewas_numbers(x, ~case, samples), ewas_numbers(beta, ~case, samples))
})

test_that("any one scale is quiet, also with a failed sample, and is recorded", {
  scale_of_ewas <- function(x) attr(expect_silent(tests_of(x)), "study")$scale
  failed <- replace(beta, col(beta) == 3, rnorm(1000, 0.55, 0.02))
  expect_identical(scale_of_ewas(failed), "beta")
  expect_identical(scale_of_ewas(beta + rnorm(40000, 0, 0.15)), "beta")
  expect_identical(scale_of_ewas(as_m_values(failed)), "m")
  expect_identical(scale_of_ewas(replace(100 * beta, col(beta) == 3, 0)), "percent")
  others <- list(
    beta - rowMeans(beta), m_values - rowMeans(m_values), t(scale(t(beta))), 4 + 12 * beta,
    replace(beta, TRUE, rlnorm(40000, -1.5, 1.5)),
    replace(beta, TRUE, (runif(40000) < 0.04) * runif(40000, 0.5, 4))
  )
  for (x in others) expect_identical(scale_of_ewas(x), "other")
  for (rows in c(1, 3, 12)) expect_silent(tests_of(m_values[seq_len(rows), , drop = FALSE]))
  # One region, whose CpGs rise and fall together.
  level <- rep(seq(-3, 3, length.out = 40), each = 15)
  expect_silent(tests_of(replace(beta[1:15, ], TRUE, level + rnorm(600, 0, 0.2))))
})

test_that("counts of reads are not taken for methylation in silence", {
  counts <- replace(beta, TRUE, rbinom(40000, 40, beta))
  expect_warning(tests_of(counts), "count reads", class = "epiprism_scale")
  expect_error(deconvolve(counts, beta[1:200, 1:3]), "counts of reads", class = "epiprism_scale")
  rownames(counts) <- paste0("gene", 1:1000)
  expect_silent(tests_of(counts))
})

test_that("beta values that are declared as another scale are refused", {
  panel <- beta[1:200, 1:3]
  for (scale in c("m", "percent")) {
    right <- if (scale == "m") m_values else 100 * beta
    calls <- list(
      function(x) deconvolve(x, panel, scale = scale),
      function(x) bmiq(x, rep(1:2, 500), scale = scale),
      function(x) build_panel(x, types, n = 5, scale = scale),
      function(x) screen_population_cpgs(x, study$cells[, 1:2], scale = scale)
    )
    for (call in calls) {
      expect_error(quietly(call(beta)), "declared", class = "epiprism_scale")
      expect_error(quietly(call(mixed(beta, right, 5))), "declared", class = "epiprism_scale")
      expect_error(quietly(call(replace(right, 1020, -999))), class = "epiprism_range")
    }
  }
})

test_that("a code among percentages is missing where beta values are needed", {
  screen <- function(x) screen_population_cpgs(x, study$cells[, 1:2])
  seen <- with_conditions(screen(replace(100 * beta, 1020, -9)))
  expect_setequal(seen$classes, c("epiprism_range", "epiprism_scale"))
  expect_equal(seen$value, screen(replace(beta, 1020, NA)))
})

test_that("percentages and counts are not converted as M-values, nor M-values as percentages", {
  converted <- function(x, scale) all_values(as_methylation(x, scale = scale))
  for (x in list(100 * beta, round(15 * beta), mixed(100 * beta, m_values, 1))) {
    expect_error(converted(x, "m"), "percentages or counts", class = "epiprism_scale")
  }
  expect_error(converted(m_values, "percent"), "hold M-values", class = "epiprism_scale")
  methylated <- apply(m_values > 1, 1, all)
  expect_equal(converted(m_values[methylated, ], "m"), beta[methylated, ])
})

test_that("beta values are not mixed with their residuals", {
  set.seed(4)
  study <- simulate_ewas(40, 300)
  residuals <- study$beta - rowMeans(study$beta)
  mixed <- cbind(residuals[, 1:15], study$beta[, 16:40])
  expect_error(ewas(mixed, ~age, study$samples), class = "epiprism_scale")
  expect_no_error(quietly(ewas(residuals, ~age, study$samples)))
})
