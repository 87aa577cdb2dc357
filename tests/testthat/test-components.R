test_that("the stored answers of isva are reproduced", {
  cases <- stored_ewas("rmt")
  for (name in names(cases)) {
    case <- cases[[name]]
    # isva leaves centring to its caller, and the stored inputs were rounded after it.
    product <- list(gram = crossprod(case$x), sums = colSums(case$x), probes = nrow(case$x))
    found <- random_matrix_dimension(product, "isva")
    expect_equal(found$dimension, case$dim)
    expect_close(found$eigenvalues, case$evals, 1e-12)
    expect_close(found$edges, c(case$lambda_min, case$lambda_max), 1e-12)
    if (name == "uncentred") next
    found <- find_confounders(case$x, edge = "isva")
    expect_equal(found$dimension, case$dim)
    expect_close(found$eigenvalues, case$evals, 10 * max(abs(rowMeans(case$x))))
  }
})

test_that("each factor is tested as by lm(), with chips and batches as categories", {
  set.seed(1)
  study <- simulate_ewas(48, 1500)
  samples <- study$samples
  chip <- samples$chip
  samples <- transform(
    samples,
    id = rownames(samples), chip = 203866300012 + as.integer(factor(chip)), Batch = rep(1:3, 16),
    site = "north", age = replace(age, 1:3, NA)
  )
  cells <- study$fractions[48:1, ]
  found <- quietly(find_confounders(study$beta, samples, ~ . + cells))
  expect_identical(colnames(found$p), c("disease", "age", "sex", "chip", "Batch", colnames(cells)))
  expect_identical(nrow(found$p), found$dimension)
  peers <- list(
    age = samples$age, chip = chip, Batch = factor(samples$Batch), NK = cells[48:1, "NK"]
  )
  for (name in names(peers)) {
    fit <- lm(found$scores[, 2] ~ peers[[name]])
    expect_equal(found$p[2, name], anova(fit)$`Pr(>F)`[1])
    expect_equal(found$r2[2, name], summary(fit)$r.squared)
  }
  expect_lt(min(found$p[, "chip"]), 1e-10)
  expect_output(print(found), "PC1 .*Neu")
  expect_equal(nrow(as.data.frame(found)), length(found$p))
  expect_draws(plot(found))
})

test_that("noise has no components, and a sample without values has no scores", {
  set.seed(2)
  noise <- matrix(rnorm(20000 * 12), ncol = 12)
  samples <- data.frame(age = 1:12, sex = c("F", "M"))
  found <- find_confounders(noise, samples)
  expect_identical(dim(found$p), c(0L, 2L))
  expect_output(print(found), "0 components")
  expect_error(plot(found), class = "epiprism_empty")
  noise[, 3] <- NA
  expect_warning(found <- find_confounders(noise, samples, n_components = 2), "#3")
  expect_equal(found$p, find_confounders(noise[, -3], samples[-3, 1:2], n_components = 2)$p)
  expect_error(find_confounders(noise[, 1:2]), class = "epiprism_input")
})

test_that("workers find the same components", {
  skip_if_not_installed("BiocParallel")
  skip_on_os("windows")
  set.seed(5)
  study <- simulate_ewas(24, 300)
  expect_equal(
    find_confounders(study$beta, study$samples, BPPARAM = BiocParallel::MulticoreParam(2)),
    find_confounders(study$beta, study$samples)
  )
})
