study <- small_study(people = 203)
people <- study$panel$people$id
scores <- quietly(predict(study$models, study$panel, "SCAD"))
cohort <- withr::with_seed(3, data.frame(
  age = rnorm(203), site = sample(c("a", "b", "c"), 203, replace = TRUE),
  y = scores[1L, ] + rnorm(203), case = rbinom(203, 1, plogis(2 * scores[2L, ])), row.names = people
))
run <- function(trait, covariates = NULL, ...) {
  quietly(mwas_individual(study$models, study$panel, trait, covariates, ...))
}

test_that("predicted methylation is the weighted sum of standardised genotypes", {
  own <- study$weights[study$weights$method == "SCAD" & study$weights$CpG == "cg4", ]
  expected <- standardise(study$counts)[, match(own$id, study$variants$id)] %*% own$weight
  expect_close(unname(scores["cg4", ]), drop(expected), 1e-12)
  expect_identical(colnames(scores), people)
  expect_identical(attr(scores, "snps_used"), rep(12L, 6L))
})

test_that("predictions are not copied", {
  many <- small_study(people = 5000, snps = 240)
  weights <- many$weights[rep(1L, 1000L), ]
  models <- models_from(transform(weights, CpG = paste0("cg", 1:1000)))
  growth <- heap_growth(quietly(predict(models, many$panel, ambiguous = "keep")))
  expect_lt(growth, 1.5 * 5000 * 1000 * 8 / 2^20)
})

test_that("the tests are those of glm(), on the people with complete data", {
  cohort$age[1:3] <- NA
  cohort$y[10L] <- NA
  for (trait in c("y", "case")) {
    result <- run(cohort[trait], cohort[c("age", "site")])
    for (cpg in 1:6) {
      family <- if (trait == "y") gaussian() else binomial()
      fit <- glm(cohort[[trait]] ~ age + site + scores[cpg, ], family, cohort)
      expected <- unname(coef(summary(fit))[5L, 3:4])
      expect_equal(c(result$z_SCAD[cpg], result$p_SCAD[cpg]), expected, tolerance = 1e-9)
    }
  }
})

test_that("the summary test equals the individual-level correlation", {
  z <- sqrt(202) * drop(cor(standardise(study$counts), cohort$y))
  result <- quietly(mwas(study$models, cbind(study$variants, z = z), study$panel))
  expect_close(result$z_SCAD, sqrt(202) * unname(drop(cor(t(scores), cohort$y))), 1e-12)
})

test_that("people are matched by name", {
  expected <- run(cohort$y, cohort[c("age", "site")])
  shuffled <- data.frame(FID = "f", IID = people, cohort, row.names = NULL)[203:1, ]
  stranger <- c(nobody = 1, setNames(shuffled$y, shuffled$IID))
  expect_identical(run(stranger, shuffled[1:4]), expected)
  expect_error(run(setNames(cohort$y, paste0("x", people))), class = "epiprism_samples")
  expect_error(run(cohort$y[-1L]), class = "epiprism_samples")
  expect_error(run(c(p1 = 0, stranger)), "more than once", class = "epiprism_samples")
})

test_that("a binary trait may be coded in any way", {
  expected <- run(cohort$case)
  labelled <- factor(cohort$case, labels = c("well", "ill"))
  for (coded in list(cohort$case + 1, cohort$case == 1, labelled)) {
    expect_identical(run(coded), expected)
  }
  expect_identical(run(replace(cohort$case + 1, 1L, -9)), run(replace(cohort$case, 1L, NA)))
  expect_identical(unique(run(cohort[c("y", "case")])$trait), c("y", "case"))
  expect_error(run(cohort$site), class = "epiprism_trait")
  expect_error(run(cohort$y, family = "binomial"), class = "epiprism_trait")
  expect_error(run(cohort$y, cohort), class = "epiprism_collinear")
})

test_that("a fit that cannot be made marks its own model", {
  separated <- run(scores[1L, ] > 0)
  expect_match(separated$failed_models[1L], "SCAD: did not converge")
  expect_true(is.na(separated$z_SCAD[1L]) && !anyNA(separated$z_SCAD[-1L]))
  explained <- run(cohort$y, cbind(score = scores[2L, ]))
  expect_identical(explained$failed_models[2L], "SCAD: no variance beyond the covariates")
})
