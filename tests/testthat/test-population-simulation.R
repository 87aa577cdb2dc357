# The whole method at the size of a real study, with a strong signal.
study <- withr::with_seed(1, simulate_cohorts(n = 4000, n_probes = 4000, n_snps = 2000))
model <- withr::with_seed(1, quietly(
  train_population_scores(study$beta, study$pcs, study$covariates, study$cohort)
))
beta <- study$beta[, model$test]
people <- study$covariates[model$test, ]
scores <- predict(model, beta)

test_that("the first component is recovered, and the noise component gets no score", {
  expect_identical(colnames(scores), c("PC1", "PC2", "PC3"))
  expect_gt(model$summary$r2[1], 0.95)
  expect_gt(model$summary$partial_r2[1], 0.5)
})

test_that("scores beat both PCAs, and residualised scoring loses the signal", {
  methods <- list(
    scores = scores,
    snp = population_components(beta, study$snp_probes, people[4:8], n_components = 3),
    all = population_components(beta, n_components = 3),
    residual = predict(model, beta, residualise = people)
  )
  fit <- evaluate_population_scores(methods, study$pcs[, 1:3], group = people$group)
  accuracy <- split(fit$accuracy, fit$accuracy$method)
  expect_true(all(accuracy$scores$r2 > pmax(accuracy$snp$r2_all, accuracy$all$r2_all)))
  expect_gt(accuracy$snp$r2_all[1], accuracy$all$r2_all[1])
  expect_lt(accuracy$residual$r2[1], 0.2)
  expect_false(is.unsorted(fit$ratio[c("all", "snp", "scores", "Genetic PCs")]))
})

test_that("as covariates, scores remove inflation about as well as genetic components", {
  people$trait <- study$trait[model$test]
  people$pcs <- study$pcs[model$test, 1:3]
  people$scores <- scores
  base <- ~ trait + age + sex + CD8T + CD4T + NK + Bcell + Mono
  lambda <- function(more) inflation(ewas(beta, update(base, more), people)$p)
  genetic <- lambda(~ . + pcs)
  expect_lt(abs(lambda(~ . + scores) - genetic), (lambda(~.) - genetic) / 4)
})
