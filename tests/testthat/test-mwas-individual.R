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
      fit <- glm(cohort[[trait]] ~ age + site + scores[cpg, ], family, cohort, epsilon = 1e-14)
      fit <- update(fit, start = coef(fit))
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
  expect_error(run(c(p1 = 0, stranger)), "repeated: p1", class = "epiprism_samples")
})

test_that("IDs are found in a numeric column of any name, or as family and person", {
  expected <- run(cohort$y, cohort["age"])
  numbered <- plink_from(study$counts, study$variants, people = 1000L + 1:203)
  table <- data.frame(participant = 1000 + 1:203, age = cohort$age)[203:1, ]
  expect_identical(quietly(mwas_individual(study$models, numbered, cohort$y, table)), expected)
  fam <- sub("bed$", "fam", numbered$bed$paths)
  writeLines(paste(people, 1, 0, 0, 0, -9), fam)
  table <- data.frame(FID = people, IID = 1, age = cohort$age)[203:1, ]
  expect_identical(quietly(mwas_individual(study$models, fam, cohort$y, table)), expected)
})

test_that("a matrix among the covariates counts whole, and a date is a number", {
  withr::local_seed(1)
  covariates <- data.frame(day = as.Date("2020-01-01") + sample(40, 203, replace = TRUE))
  covariates$pcs <- matrix(rnorm(203 * 3), 203)
  y <- cohort$y + 2 * covariates$pcs[, 3L]
  expected <- coef(summary(lm(y ~ scores[1L, ] + day + pcs, covariates)))[2L, 3L]
  expect_equal(run(y, covariates)$z_SCAD[1L], expected)
  covariates$pcs <- I(covariates$pcs)
  expect_equal(run(y, covariates)$z_SCAD[1L], expected)
})

test_that("a rare trait with a strong effect and a site without cases still converges", {
  withr::local_seed(2)
  score <- scores[1L, ] / sd(scores[1L, ])
  case <- rbinom(203, 1, plogis(-4 + 2.5 * score)) * (cohort$site != "a")
  fit <- suppressWarnings(glm(case ~ score + cohort$site, binomial(), epsilon = 1e-12))
  expected <- coef(summary(fit))[2L, 3L]
  expect_equal(run(case, cohort["site"])$z_SCAD[1L], expected, tolerance = 1e-6)
})

test_that("a rare allele with a large odds ratio gives the test of its two-by-two table", {
  cells <- c(1960, 20, 10, 10)
  variants <- study$variants[1L, ]
  cohort <- plink_from(cbind(rep(c(0, 0, 1, 1), cells)), variants)
  models <- models_from(data.frame(CpG = "cg1", method = "MCP", variants, weight = 0.3))
  result <- quietly(mwas_individual(models, cohort, rep(c(0, 1, 0, 1), cells), ambiguous = "keep"))
  expect_equal(result$z_best, log(98) / sqrt(sum(1 / cells)))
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

test_that("several traits give what each gives alone, and hopeless ones are refused", {
  cohort$y[1:20] <- NA
  both <- run(cohort[c("y", "case")], cohort["age"])
  for (trait in c("y", "case")) {
    alone <- run(cohort[trait], cohort["age"])
    expect_identical(z_columns(both[both$trait == trait, ]), z_columns(alone))
  }
  expect_error(run(cohort$y + NA), "Nobody", class = "epiprism_samples")
  expect_error(run(replace(cohort$y, 30, 1e300)), "1e100", class = "epiprism_nonfinite")
})

test_that("traits and covariates may be files, as PLINK or write.csv() leaves them", {
  trait <- withr::local_tempfile()
  covariates <- withr::local_tempfile()
  table <- data.frame(FID = 0, IID = people, y = cohort$y)
  utils::write.table(table[203:1, ], trait, quote = FALSE, row.names = FALSE)
  utils::write.csv(cohort[c(2:203, 1), c("age", "site")], covariates)
  expect_equal(run(trait, covariates), run(table, cohort[c("age", "site")]))
  utils::write.table(table, trait, quote = FALSE, row.names = FALSE, col.names = FALSE)
  expect_error(run(trait), "no header", class = "epiprism_file")
})
