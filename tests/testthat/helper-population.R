# One small simulated study, made once. Its components are the three with structure.
admixed <- local({
  study <- NULL
  function() {
    if (is.null(study)) {
      study <<- withr::with_seed(1, {
        simulate_cohorts(
          420, 500, n_components = 3, n_snps = 1000, snp_share = 0.9, snp_effect = 1.5
        )
      })
    }
    study
  }
})

# A model of that study with the same random draws every time; arguments replace the study's own.
train_admixed <- function(x = study$beta, pcs = study$pcs, covariates = study$covariates[1:2],
                          cohort = study$cohort, ...) {
  study <- admixed()
  withr::with_seed(2, train_population_scores(x, pcs, covariates, cohort, ...))
}

admixed_model <- local({
  model <- NULL
  function() if (is.null(model)) model <<- train_admixed() else model
})

# The study's betas as a list by cohort.
admixed_cohorts <- function() {
  study <- admixed()
  lapply(split(names(study$cohort), study$cohort), function(people) study$beta[, people])
}

expect_same_model <- function(actual, expected, tolerance = 1e-7) {
  testthat::expect_identical(colnames(coef(actual)), colnames(coef(expected)))
  testthat::expect_setequal(rownames(coef(actual)), rownames(coef(expected)))
  expect_close(coef(actual)[rownames(coef(expected)), , drop = FALSE], coef(expected), tolerance)
}
