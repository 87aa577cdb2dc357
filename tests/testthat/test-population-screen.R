study <- admixed()
few <- study$beta[1:12, ]

lm_slopes <- function(table, beta, covariates) {
  t(mapply(function(probe, component, cohort) {
    data <- data.frame(pc = study$pcs[, component], cpg = beta[probe, ], covariates)
    data <- droplevels(data[study$cohort == cohort, ])
    coef(summary(lm(pc ~ ., data)))["cpg", 1:2]
  }, table$probe, as.character(table$component), as.character(table$cohort)))
}

test_that("the screen regresses the component on the CpG, in each cohort, on observed values", {
  set.seed(1)
  few[sample(length(few), 100)] <- NA
  table <- screen_population_cpgs(few, study$pcs, study$covariates, study$cohort)
  expect_identical(nrow(table), 12L * 3L * 3L)
  expected <- unname(lm_slopes(table, few, study$covariates))
  expect_close(cbind(table$estimate, table$se), expected, 1e-10)
})

test_that("each cohort has its own design, and what it drops is reported", {
  covariates <- study$covariates[c("age", "sex", "CD4T")]
  covariates$rest <- 1 - covariates$CD4T
  first <- study$cohort == "cohort1"
  covariates$sex[first] <- "F"
  covariates$age[first] <- NA
  seen <- with_conditions(screen_population_cpgs(few, study$pcs, covariates, study$cohort))
  expect_identical(seen$classes, "epiprism_left_out")
  expect_match(seen$messages, "age, sex, rest (cohort1)", fixed = TRUE)
  own <- seen$value[seen$value$cohort == "cohort1", ]
  expect_close(own$estimate, unname(lm_slopes(own, few, covariates["CD4T"])[, 1]), 1e-10)
})

test_that("a CpG with no variance, or too few values, is absent from that cohort alone", {
  few[1, study$cohort == "cohort1"] <- 0.5
  few[2, which(study$cohort == "cohort2")[-(1:2)]] <- NA
  table <- screen_population_cpgs(few, study$pcs[, 1], cohort = study$cohort)
  combined <- combine_population_screens(table)
  expect_identical(combined$cohorts[match(rownames(few), combined$probe)], rep(2:3, c(2, 10)))
})

test_that("the meta-analysis weights by inverse variance and adjusts within each component", {
  cohorts <- admixed_cohorts()
  cohorts[[1]] <- cohorts[[1]][400:1, ]
  cohorts[[2]] <- cohorts[[2]][-(1:50), ]
  tables <- lapply(cohorts, screen_population_cpgs, study$pcs)
  combined <- combine_population_screens(tables)
  for (component in colnames(study$pcs)) {
    rows <- do.call(rbind, tables)
    rows <- rows[rows$component == component, ]
    ours <- combined[combined$component == component, ]
    total <- function(x) unname(rowsum(x, rows$probe)[ours$probe, ])
    estimate <- total(rows$estimate / rows$se^2) / total(1 / rows$se^2)
    p <- 2 * pnorm(-abs(estimate) * sqrt(total(1 / rows$se^2)))
    expect_identical(nrow(ours), 500L)
    expect_close(ours$estimate, estimate, 1e-12)
    expect_close(log(ours$p), log(p), 1e-6)
    expect_close(ours$fdr, p.adjust(p, "BH"), 1e-9)
  }
})

test_that("exchanging tables as files gives the model of one call", {
  test <- admixed_model()$test
  folder <- withr::local_tempdir()
  paths <- file.path(folder, c("a.csv", "b.csv", "c.csv", "all.csv"))
  Map(function(beta, path) {
    own <- intersect(test, colnames(beta))
    write.csv(screen_population_cpgs(beta, study$pcs, study$covariates[1:2], test = own), path)
  }, admixed_cohorts(), paths[1:3])
  write.csv(combine_population_screens(paths[1:3]), paths[4], row.names = FALSE)
  expect_same_model(train_admixed(test = test, screen = paths[4]), train_admixed(test = test))
})

test_that("a separate screen cannot be followed by a random split that it has seen", {
  combined <- combine_population_screens(screen_population_cpgs(study$beta, study$pcs))
  expect_error(train_admixed(screen = combined), "same samples", class = "epiprism_argument")
  expect_error(screen_population_cpgs(few, study$pcs, test = 0.2), class = "epiprism_argument")
  expect_length(train_admixed(screen = combined, test = 0)$test, 0)
  levels(combined$component) <- c("a", "b", "c")
  expect_error(train_admixed(screen = combined, test = 0), class = "epiprism_labels")
})

test_that("other programs' column names are understood, and bad tables are refused", {
  table <- screen_population_cpgs(few, study$pcs)
  other <- data.frame(
    StdErr = table$se, PC = as.integer(table$component), Effect = table$estimate, CpG = table$probe
  )
  expect_identical(combine_population_screens(other), combine_population_screens(table))
  expect_error(combine_population_screens(other[-1]), "named se", class = "epiprism_columns")
  expect_error(combine_population_screens(other[c(1, 1:5), ]), class = "epiprism_repeated")
  expect_error(combine_population_screens(list(table, table)), "twice", class = "epiprism_repeated")
  expect_warning(combine_population_screens(list(table, other[1:12, ])), "PC2, PC3")
  other$StdErr[3] <- -1
  expect_error(combine_population_screens(other), "negative", class = "epiprism_input")
})

test_that("a table with EPICv2 suffixes is combined with the others by CpG", {
  tables <- lapply(admixed_cohorts()[1:2], function(x) screen_population_cpgs(x[1:9, ], study$pcs))
  expected <- combine_population_screens(tables)
  replicate <- transform(tables[[2]][1, ], probe = paste0(probe, "_TC22"), estimate = 9)
  tables[[2]] <- rbind(transform(tables[[2]], probe = paste0(probe, "_TC21")), replicate)
  expect_message(combined <- combine_population_screens(tables), "1 replicate")
  expect_identical(combined, expected)
})

test_that("data in blocks give the same screen, and one warning for all infinite values", {
  skip_if_not_installed("DelayedArray")
  few[c(1, 12), 1:2] <- Inf
  screen <- function(x) with_conditions(screen_population_cpgs(x, study$pcs, NULL, study$cohort))
  whole <- screen(few)
  withr::local_options(epiprism.block_bytes = 8 * 420 * 5)
  expect_equal(screen(DelayedArray::DelayedArray(few)), whole, tolerance = 1e-12)
  expect_match(whole$messages, "has 4 infinite values")
})

test_that("workers give the same screen", {
  skip_if_not_installed("BiocParallel")
  skip_on_os("windows")
  screen <- function(...) screen_population_cpgs(few, study$pcs, NULL, study$cohort, ...)
  expect_equal(screen(BPPARAM = BiocParallel::MulticoreParam(2)), screen(), tolerance = 1e-12)
})
