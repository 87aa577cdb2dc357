withr::local_seed(1)
study <- simulate_cohorts(n = 99, n_probes = 60, n_cohorts = 2, n_components = 2, snp_share = 1)
people <- study$covariates[c("age", "sex")]
args <- list(x = study$beta, pcs = study$pcs, covariates = people, cohort = study$cohort)
labels <- c("person01", "age", "F", "cohort1", "PC1")
model <- quietly(do.call(train_population_scores, args))

test_that("screening and training withstand awkward input", {
  expect_withstands(train_population_scores, c(args, n_folds = 3, weighting = "none"))
  expect_labels_are_text(train_population_scores, args, labels)
  expect_withstands(screen_population_cpgs, args)
  expect_labels_are_text(screen_population_cpgs, args, labels)
  screens <- list(screens = do.call(screen_population_cpgs, args))
  expect_withstands(combine_population_screens, screens)
  expect_labels_are_text(combine_population_screens, screens, labels)
})

test_that("scoring and evaluation withstand awkward input", {
  scoring <- list(object = model, x = study$beta, residualise = people)
  expect_withstands(predict.epiprism_population, scoring)
  expect_labels_are_text(predict.epiprism_population, scoring, labels)
  components <- list(x = study$beta, probes = study$snp_probes, covariates = people)
  expect_withstands(population_components, components)
  expect_labels_are_text(population_components, components, labels)
  evaluation <- list(
    scores = predict(model, study$beta), pcs = study$pcs, covariates = people,
    group = study$covariates$group
  )
  expect_withstands(evaluate_population_scores, evaluation)
  expect_labels_are_text(evaluate_population_scores, evaluation, labels)
})

test_that("weight tables and the simulator withstand awkward input", {
  withr::local_dir(withr::local_tempdir())
  expect_withstands(read_population_weights, list(x = coef(model)))
  expect_withstands(read_population_weights, list(x = model$weights))
  expect_labels_are_text(read_population_weights, list(x = model$weights), labels)
  expect_withstands(write_population_weights, list(model = model, path = "w", overwrite = TRUE))
  expect_error(write_population_weights(model, "w"), class = "epiprism_exists")
  expect_withstands(simulate_cohorts, list(n = 20, n_probes = 5, n_snps = 20))
  expect_error(simulate_cohorts(2e9), class = "epiprism_memory")
})
