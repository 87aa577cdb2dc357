study <- withr::with_seed(1, simulate_mwas(
  simulate_genotypes(60, 40, spacing = 3e4), 3, 12,
  h2 = 0.5, p_causal = 0.5, effect = c(0.3, 0, 0), window = 2e5,
  cohorts = c(one = 40, two = 20)
))
models <- study$truth
cpgs <- study$cpgs$CpG
cohort <- study$cohorts$one
people <- colnames(cohort$methylation)
covariates <- data.frame(age = sin(1:40), site = c("north", "south"), row.names = people)
result <- quietly(mwas(models, study$gwas, study$ld))

calls <- list(
  mwas = list(models = models, gwas = study$gwas, ld = study$ld, cpg_positions = study$cpgs[1:3]),
  mwas_snps = list(models = models, gwas = study$gwas, ld = study$ld, cpgs = cpgs),
  mwas_sensitivity = list(mqtl = study$mqtl, gwas = study$gwas, ld = study$ld, cpgs = cpgs),
  mwas_individual = list(
    models = models, genotypes = cohort$genotypes, trait = cohort$trait, covariates = covariates
  ),
  mwas_enrichment = list(
    x = result, sets = list(up = c("A", "B")), genes = setNames(c("A", "B", "C"), cpgs),
    n_permutations = 20
  ),
  train_mwas = list(
    mqtl = study$mqtl, ld = study$ld, tuning = cohort[1:2], validation = study$cohorts$two[1:2],
    cpg_positions = study$cpgs[1:3],
    map = data.frame(chromosome = 1, position = c(1e6, 3e6), cm = c(0, 2)), cpgs = cpgs,
    penalties = "lasso", theta = c(0.3, 0.6), control = list(n_lambda = 4)
  )
)

test_that("every step of a study withstands awkward input, and takes labels as text", {
  withr::local_dir(withr::local_tempdir())
  labels <- c(cpgs, people, colnames(study$cohorts$two$methylation), "north", "age", "up")
  for (name in names(calls)) {
    expect_withstands(get(name), calls[[name]])
    expect_labels_are_text(get(name), calls[[name]], labels)
  }
  scores <- list(x = c(a = 2, b = 1, c = -1, d = 0), sets = list(up = c("a", "b")))
  expect_withstands(function(x, sets) mwas_enrichment(x, sets, n_permutations = 20), scores)
  expect_labels_are_text(mwas_enrichment, scores, c("a", "b", "up"))
})

test_that("a binary trait and a table of traits withstand awkward values", {
  test <- function(trait) mwas_individual(models, cohort$genotypes, trait, covariates)
  expect_withstands(test, list(trait = cohort$trait > 0))
  expect_withstands(test, list(trait = cbind(a = cohort$trait, b = rep(0:1, each = 20))))
})

test_that("a cohort's parts and the training controls withstand awkward values", {
  train <- function(genotypes, methylation, covariates, ...) {
    tuning <- list(genotypes = genotypes, methylation = methylation, covariates = covariates)
    train_mwas(study$mqtl, study$ld, tuning, penalties = "mcp", theta = 0.5, control = list(...))
  }
  settings <- replace(training_defaults, "n_lambda", 4)
  expect_withstands(train, c(cohort[1:2], list(covariates = covariates), settings))
  expect_error(
    train_mwas(study$mqtl, study$ld, control = list(ne = 0)), "effective_size.*\"ne\"",
    class = "epiprism_argument"
  )
})

test_that("the methods of models withstand awkward input", {
  expect_withstands(function(i) capture.output(models[i]), list(i = cpgs))
  expect_withstands(function(i) as.data.frame(models[i]), list(i = 1:2))
  expect_withstands(function(cpgs) coef(models, cpgs), list(cpgs = cpgs))
  expect_withstands(function(other) c(models[1], other), list(other = models[2]))
  args <- list(object = models, genotypes = cohort$genotypes)
  expect_withstands(predict.epiprism_models, args)
  expect_labels_are_text(predict, args, c(cpgs, people))
  expect_labels_are_text(coef, list(object = models, cpgs = cpgs[2]), cpgs)
  for (i in list(c(TRUE, FALSE), c(-1, 2), 4, NA)) {
    expect_error(models[i], class = "epiprism_argument")
  }
  expect_identical(c(models[0], models[1], models[-1]), models)
})

test_that("the simulators withstand awkward input", {
  withr::local_dir(withr::local_tempdir())
  expect_withstands(simulate_genotypes, list(n = 10, n_snps = 5, chromosomes = 1:2))
  args <- list(population = study$ld, n_cpgs = 2, h2 = c(0.1, 0.2), cohorts = c(a = 5, b = 6))
  expect_withstands(simulate_mwas, args)
  expect_labels_are_text(function(...) simulate_mwas(...)$mqtl, args, "a")
  expect_error(simulate_genotypes(1e6, 1e6), class = "epiprism_limit")
})

test_that("work that memory cannot hold is refused", {
  expect_refused_under_cap(
    c(
      "set.seed(1)",
      "panel <- simulate_genotypes(8, 15000, spacing = 50)",
      "study <- simulate_mwas(panel, 1, 15000, p_causal = 1, cohorts = NULL)",
      "crowd <- simulate_genotypes(40000, 2)",
      "few <- simulate_mwas(crowd, 1, cohorts = NULL)$truth",
      "many <- simulate_mwas(simulate_genotypes(10, 2), 3000, cohorts = NULL)$truth",
      "many$variants <- crowd$variants",
      "site <- data.frame(site = paste0('s', rep(1:2000, 20)))"
    ),
    c(
      "train_mwas(study$mqtl, panel, theta = 1, lambda = 0.1, threads = 1)",
      "mwas(study$truth, rep(list(study$gwas), 10000), panel)",
      "mwas_individual(few, crowd, rnorm(40000), site)",
      "predict(many, crowd, ambiguous = 'keep')",
      "simulate_mwas(panel, 1e5)",
      "simulate_genotypes(10, 1e7)"
    )
  )
})
