# Real genotypes, and the answers of other programs on them.

real_panel <- function() read_plink(genetics_path("eur_chr20"))

stored_inputs <- function() {
  snps <- stored_mwas("ld")$snps
  summary <- stored_mwas("summary")
  mqtl <- data.frame(
    cpg = "cg1", id = snps$id, chromosome = 20, position = snps$pos, effect_allele = snps$a1,
    other_allele = snps$a2, z = summary$z, n = summary$n, cis = TRUE
  )
  list(
    mqtl = mqtl, ld = real_panel(), map = genetics_path("chr20.b37.gmap"), ambiguous = "keep",
    tolerance = 1e-12
  )
}

test_that("the three LD matrices are the stored ones, in both precisions", {
  inputs <- stored_inputs()
  r <- stored_mwas("summary")$r
  for (case in list(c(raw = 0), c(shrunk = 11400), c(shrunk_summit = 1140000))) {
    # With no sparse penalty, the weights solve a system that holds every entry.
    expected <- solve(stored_mwas("ld")[[names(case)]] + diag(0.5, 120), r)
    for (tolerance in c(1e-13, 1e-7)) {
      models <- train_with(
        inputs,
        effective_size = case, theta = 0.5, lambda = 0, penalties = "lasso", tolerance = tolerance
      )
      expect_close(weights_on(models, inputs$mqtl$id), unname(expected), 10 * tolerance)
    }
  }
})

test_that("tuning makes the stored choices", {
  inputs <- stored_inputs()
  tuning <- stored_mwas("tuning")
  y <- matrix(tuning$y, 1, dimnames = list("cg1", inputs$ld$people$id))
  cohort <- function(rows) list(genotypes = inputs$ld, methylation = y[, rows, drop = FALSE])
  for (tolerance in c(1e-12, 1e-6)) {
    models <- train_with(
      inputs,
      tuning = cohort(tuning$tune_rows), validation = cohort(tuning$validate_rows),
      theta = tuning$thetas, n_lambda = 25, tolerance = tolerance
    )
    fits <- models$fits[match(method_of_penalty[tuning$best$penalty], models$fits$method), ]
    expect_identical(fits$theta, tuning$best$theta)
    expect_close(fits$tuning_correlation, tuning$best$tune_cor, 1e-5)
    expect_close(fits$correlation, tuning$best$validate_cor, 1e-5)
    expect_close(fits$r2, tuning$best$validate_r2, 1e-5)
  }
})

test_that("penalised() on the genotypes gives ncvreg's fits", {
  individual <- stored_mwas("individual")
  x <- standardise(as.matrix(real_panel(), variants = individual$snps$bim_row))
  y <- standardise(cbind(individual$y))
  for (fit in Filter(function(fit) fit$theta == 0, individual$fits)) {
    path <- penalised(x, y, fit$penalty, fit$lambda)
    expect_lt(max(0, abs(coef(path)[-1, ] - fit$w)[, fit$unique]), 1e-6)
    expect_lt(regression_gap(path, x, drop(y)), 1e-9)
  }
})

# Melton's design on 500 real SNPs from 1.5 to 3.5 Mb, with `runs` CpGs that each have them all.
melton_study <- function(runs, ...) {
  variants <- as.data.frame(real_panel())
  counts <- as.matrix(real_panel())
  usable <- which(
    abs(colMeans(counts) - 1) <= 0.9 & abs(variants$position - 2.5e6) <= 1e6 &
      nchar(paste0(variants$effect_allele, variants$other_allele)) == 2 &
      !duplicated(variants$position) & !duplicated(variants$id)
  )
  rows <- usable[round(seq(1, length(usable), length.out = 500))]
  population <- plink_from(counts[, rows], variants[rows, ])
  study <- simulate_mwas(population, runs, window = Inf, ...)
  c(study, list(x = standardise(counts[, rows]), variants = variants[rows, ]))
}

train_melton <- function(study, ...) {
  inputs <- list(
    penalties = "lasso", theta = c(0.1, 0.5, 0.9), map = genetics_path("chr20.b37.gmap")
  )
  train_with(c(study[c("mqtl", "ld")], study$cohorts, inputs), ...)
}

# The mean R2 in the population, which is exact. `weights` is a function of the CpG.
population_r2 <- function(study, weights) {
  mean(vapply(study$cpgs$CpG, function(cpg) {
    truth <- weights_on(study$truth, study$variants$id, cpg, "truth")
    cor(study$x %*% weights(cpg), study$x %*% truth)^2 * study$cpgs$h2[1]
  }, 0))
}

summary_level_r2 <- function(study, ...) {
  models <- train_melton(study, ...)
  population_r2(study, function(cpg) weights_on(models, study$variants$id, cpg))
}

individual_level_r2 <- function(study, n) {
  x <- study$x[sample(503, n, replace = TRUE), ]
  tuning <- standardise(as.matrix(study$cohorts$tuning$genotypes))
  population_r2(study, function(cpg) {
    truth <- weights_on(study$truth, study$variants$id, cpg, "truth")
    y <- x %*% truth + rnorm(n, sd = sqrt(1 - study$cpgs$h2[1]))
    w <- coef(penalised(x, y, lambda_ratio = 0.01))[-1, -1]
    w[, which.max(cor(tuning %*% w, study$cohorts$tuning$methylation[cpg, ]))]
  })
}

test_that("summary statistics train as well as individual data, unless LD is shrunk as by SUMMIT", {
  set.seed(1)
  # Reference means of 6 to 10 runs, with standard errors up to 0.003 (0.008 for 250 people).
  expected <- rbind(
    c(0.096, 0.096, 0.093, 0.082, 0.092, 0.088, 0.047),
    c(0.095, 0.093, 0.084, 0.068, 0.078, 0.058, 0.031)
  )
  for (k in 1:2) {
    study <- melton_study(8, p_causal = c(0.01, 0.1)[k])
    panel <- function(n) {
      plink_from(as.matrix(study$ld)[sample(503, n, replace = TRUE), ], study$variants)
    }
    small <- panel(503)
    r2 <- c(
      individual_level_r2(study, 27750),
      summary_level_r2(study, ld = panel(10000), effective_size = 0),
      summary_level_r2(study, ld = small),
      summary_level_r2(study, ld = small, effective_size = 1140000),
      vapply(c(4008, 1000, 250), individual_level_r2, 0, study = study)
    )
    expect_close(r2[1:3], expected[k, 1:3], 0.008)
    expect_close(r2[4:7], expected[k, 4:7], 0.025)
    expect_lt(abs(r2[2] - r2[1]), 0.004)
    expect_lt(r2[4], r2[3] - 0.004)
    expect_false(is.unsorted(r2[c(7:5, 1)]))
  }
})

test_that("trained models keep the type I error, and Z follows the sign of an effect", {
  set.seed(2)
  study <- melton_study(10, effect = c(0.4, rep(0, 9)))
  models <- train_melton(study, penalties = names(method_of_penalty))
  test <- function(gwas) quietly(mwas(models, gwas, study$ld))
  expect_gt(test(study$gwas)["cg_sim01" == models$cpgs$CpG, "z_best"], 8)
  # Each null trait is measured on another sample of the population.
  traits <- replicate(500, simplify = FALSE, {
    outcome <- draw_outcome(draw_people(10000, 503), 0, 1)
    cbind(study$variants[1:5], z = marginal_z(study$x, outcome))
  })
  null <- test(traits)
  expect_lt(abs(mean(null$p_ACAT < 0.05) - 0.05), 0.01)
  expect_lt(abs(sd(null$z_best) - 1), 0.04)
})

test_that("real meQTLs with a strong SNP get satisfactory models", {
  real <- real_meqtl()
  r <- real$r
  r[abs(outer(real$cpgs$pos, real$snps$pos, "-")) > 5e5] <- NA
  strong <- which(apply(r^2, 1, max, na.rm = TRUE) > 0.8)
  mqtl <- cbind(real$mqtl(!is.na(r) & row(r) %in% strong), cis = TRUE)
  # The same 53 people serve throughout, so this R2 is no estimate of accuracy in others.
  panel <- real$panel
  models <- train_with(list(mqtl, panel, list(genotypes = panel, methylation = real$beta)))
  best <- best_fits(models)
  expect_gte(length(strong), 1)
  expect_length(na.omit(best), length(strong))
  expect_gt(min(models$fits$r2[best]), 0.5)
})
