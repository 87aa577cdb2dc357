study <- admixed()
model <- admixed_model()

# Cohort by cohort, so that a list and one matrix hold the samples in the same order.
cohorts <- admixed_cohorts()
joined <- do.call(cbind, unname(cohorts))
pcs <- study$pcs[colnames(joined), ]
covariates <- study$covariates[colnames(joined), 1:2]
cohort <- study$cohort[colnames(joined)]
expected <- train_admixed(joined, pcs, covariates, cohort)
train_list <- function(x, ...) train_admixed(x, pcs, covariates, NULL, ...)

test_that("cohorts may be a list, with one table of each kind or one for each cohort", {
  expect_identical(train_list(cohorts), expected)
  listed <- train_admixed(
    cohorts, rev(split(as.data.frame(pcs), cohort)), unname(split(covariates, cohort)), NULL
  )
  expect_identical(listed, expected)
  expect_error(train_admixed(cohorts, list(pcs), NULL, NULL), class = "epiprism_samples")
})

test_that("cohorts may be data frames, HDF5 files or text files, in any row order", {
  skip_if_not_installed("HDF5Array")
  withr::local_options(epiprism.block_bytes = 1e5)
  stored <- withr::local_tempfile(fileext = ".h5")
  path <- withr::local_tempfile(fileext = ".csv")
  write.csv(cohorts[[3]], path)
  mixed <- list(
    data.frame(ID = rownames(joined), cohorts[[1]], row.names = NULL)[500:1, ],
    HDF5Array::writeHDF5Array(cohorts[[2]], stored, chunkdim = c(50, 140), with.dimnames = TRUE),
    path
  )
  expect_same_model(train_list(mixed), expected)
})

test_that("only CpGs that every cohort measured are candidates", {
  best <- rownames(coef(expected))[order(-abs(coef(expected)[, 1]))[1:4]]
  cohorts[[1]] <- cohorts[[1]][!rownames(joined) %in% best[1:2], ]
  cohorts[[3]][best[3:4], ] <- NA
  fit <- train_list(cohorts)
  expect_false(any(best %in% fit$weights$probe))
  expect_gt(fit$summary$screened[1], fit$summary$candidates[1])
  expect_identical(fit$cohorts$probes, c(498L, 500L, 500L))
})

test_that("an EPICv2 cohort joins the others, with its replicates averaged", {
  second <- cohorts[[2]]
  cohorts[[2]] <- rbind(second[1:200, ] + 0.001, second[201:500, ], second[1:200, ] - 0.001)
  rownames(cohorts[[2]]) <- paste0(rownames(cohorts[[2]]), rep(c("_TC21", "_TC22"), c(500, 200)))
  expect_message(fit <- train_list(cohorts), "200 had replicates", class = "epiprism_suffix")
  expect_same_model(fit, expected)
})

test_that("scattered missing values and codes take the CpG's training mean", {
  set.seed(1)
  gaps <- sample(length(study$beta), 2000)
  beta <- replace(study$beta, gaps, NA)
  fit <- train_admixed(beta)
  used <- beta[fit$weights$probe, !colnames(beta) %in% fit$test]
  expect_close(fit$weights$training_mean, unname(rowMeans(used, na.rm = TRUE)), 1e-14)
  expect_gt(fit$summary$r2[1], model$summary$r2[1] - 0.05)
  expect_warning(coded <- train_admixed(replace(beta, gaps, -999)), class = "epiprism_range")
  expect_same_model(coded, fit)
  expect_warning(coded <- train_admixed(replace(beta, gaps, Inf)), class = "epiprism_infinite")
  expect_same_model(coded, fit)
})

test_that("percentages and declared M-values are converted, and other scales refused", {
  expect_message(fit <- train_admixed(100 * study$beta), class = "epiprism_scale")
  expect_same_model(fit, model)
  expect_same_model(train_admixed(as_m_values(study$beta), scale = "m"), model)
  expect_error(train_admixed(as_m_values(study$beta)), "scale = \"m\"", class = "epiprism_scale")
  expect_error(train_admixed(study$beta - rowMeans(study$beta)), class = "epiprism_scale")
})

test_that("components and covariates are matched by name, wherever the names are", {
  people <- rownames(study$pcs)
  plink <- data.frame(FID = 0, IID = people, study$pcs, row.names = NULL)[420:1, ]
  sheet <- data.frame(study$covariates[1:2], person = people, row.names = NULL)[420:1, ]
  seen <- with_conditions(
    train_admixed(pcs = plink, covariates = sheet, cohort = rev(study$cohort))
  )
  expect_identical(seen$classes, character())
  expect_identical(seen$value, model)

  numbered <- `colnames<-`(study$beta, 1001:1420)
  plink$IID <- 1420:1001
  fit <- quietly(train_admixed(numbered, plink, NULL, NULL))
  expect_identical(fit$weights, train_admixed(covariates = NULL, cohort = NULL)$weights)
})

test_that("numeric IDs match the samples, whatever their column is called", {
  expected <- train_admixed(covariates = NULL, cohort = NULL)$weights
  train <- function(names, pcs) {
    quietly(train_admixed(`colnames<-`(study$beta, names), pcs, NULL, NULL))$weights
  }
  table <- data.frame(eid = 1e5 + 0:419, study$pcs, row.names = NULL)[420:1, ]
  expect_identical(train(100000L + 0:419, table), expected)
  expect_identical(train(paste0("X", 100000L + 0:419), table), expected)
  expect_error(train(100000L + 0:419, table[-1, ]), "100419", class = "epiprism_samples")
  table$eid <- 1:420
  expect_identical(train(420:1, table), expected)
  table$eid <- 420:1
  expect_identical(train(1:420, cbind(X = 1:420, table)), expected)
})

test_that("two samples of one person are never split between training and test", {
  twice <- c(1:420, 1:200)
  names <- make.unique(colnames(study$beta)[twice])
  train <- function(...) {
    beta <- `colnames<-`(study$beta[, twice], names)
    train_admixed(beta, unname(study$pcs[twice, ]), NULL, NULL, ...)
  }
  expect_message(fit <- train(), "200 samples", class = "epiprism_repeated")
  held_out <- names %in% fit$test
  expect_length(unique(twice[held_out]), 63)
  expect_length(intersect(twice[held_out], twice[!held_out]), 0)
  expect_identical(quietly(train(test = c(1, 300)))$test, names[c(1, 300, 421)])
  expect_length(train_admixed(pcs = sign(study$pcs[, 1]))$test, 63)
})

test_that("components that are only numbered keep one name through screens and files", {
  pcs <- `colnames<-`(study$pcs, 1:3)
  screen <- combine_population_screens(screen_population_cpgs(study$beta, pcs, test = model$test))
  fit <- train_admixed(pcs = pcs, screen = screen, test = model$test)
  expect_identical(fit$scores$score, colnames(study$pcs))
  expect_output(print(fit), "if the separate screen used them")
})

test_that("a design matrix, and samples without names, will do", {
  design <- model.matrix(~ age + sex, study$covariates)
  fit <- quietly(train_admixed(`colnames<-`(study$beta, NULL), unname(study$pcs), design))
  expect_same_model(fit, model, 1e-6)
  expect_identical(colnames(study$beta)[fit$test], model$test)
})

test_that("samples with a missing component or covariate are left out", {
  study$pcs[1:3, 2] <- NA
  study$covariates$sex[4] <- NA
  expect_message(
    fit <- train_admixed(pcs = study$pcs, covariates = study$covariates[1:2]), "4 samples",
    class = "epiprism_missing"
  )
  expect_identical(fit, train_admixed(study$beta[, -(1:4)]))
})

test_that("a covariate that a cohort lacks serves the other screens, but not the lasso", {
  tables <- split(covariates, cohort)
  tables[[2]]$age <- NULL
  seen <- with_conditions(train_admixed(cohorts, pcs, tables, NULL))
  expect_identical(seen$classes, "epiprism_left_out")
  expect_match(seen$messages, "lasso left out age")
  expect_identical(seen$value$cohorts$dropped, c("", "age", ""))
  expect_identical(sum(seen$value$cohorts$training), 357L)
  tables[[2]]$sex <- as.integer(tables[[2]]$sex)
  expect_error(
    train_admixed(cohorts, pcs, tables, NULL), "sex as numbers", class = "epiprism_input"
  )
})

test_that("mismatched samples and non-finite values stop with the cause", {
  expect_error(train_admixed(pcs = study$pcs[-1, ]), "person001", class = "epiprism_samples")
  expect_error(train_admixed(pcs = unname(study$pcs[-1, ])), "419", class = "epiprism_samples")
  expect_error(train_admixed(cohort = c("a", "b")), class = "epiprism_samples")
  expect_error(train_admixed(pcs = replace(study$pcs, 5, Inf)), "PC1", class = "epiprism_input")
  expect_error(train_admixed(pcs = replace(study$pcs, 1:420, NA)), "PC1", class = "epiprism_input")
  expect_error(train_admixed(pcs = study$covariates), "sex, group", class = "epiprism_input")
  expect_error(quietly(train_admixed(covariates = cbind(bmi = c(-999, 1:419)))), "bmi is -999")
  expect_error(train_admixed(covariates = study$pcs[, 2:3]), "PC2, PC3", class = "epiprism_input")
  expect_error(train_admixed(unname(study$beta)), "no probe IDs", class = "epiprism_overlap")
})
