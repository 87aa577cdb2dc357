set.seed(1)
study <- small_ewas(40)
beta <- study$beta
samples <- study$samples
cells <- study$cells
genotypes <- simulate_genotypes(48, 60)
genetic <- quietly(simulate_mwas(genotypes, n_cpgs = 1, n_snps = 10, cohorts = c(a = 10)))
people <- genotypes$people$id

# Every export that takes covariates, as a function of a table of them in the samples' order.
named <- function(table, names = colnames(beta)) `rownames<-`(table, names)
users <- list(
  ewas = function(table) ewas(beta, ~ samples$case + ., named(table))$t,
  outside = function(table) {
    covariates <- named(cbind(table, more = seq_len(48)^2 / 7))
    ewas(beta, ~ case + covariates, samples["case"])$t
  },
  fraction_effects = function(table) fraction_effects(cells, ~ samples$case + ., named(table))$t,
  find_confounders = function(table) c(find_confounders(beta, named(table), n_components = 2)$p),
  CellDMC = function(table) CellDMC(beta, samples$case, cells, cov.mod = table)$coe$Neu$t,
  screen = function(table) screen_population_cpgs(beta, cells[, 1], named(table))$estimate,
  components = function(table) population_components(beta, NULL, named(table), 2),
  evaluation = function(table) {
    evaluate_population_scores(t(beta[1:2, ]), cells[, 1:2], named(table))$accuracy$partial_r2
  },
  mwas = function(table) {
    mwas_individual(genetic$truth, genotypes, samples$age^2, named(table, people))$estimate
  }
)
age <- round(samples$age)
plate <- rep(1:6, each = 8)

for (name in names(users)) {
  run <- function(...) quietly(users[[name]](data.frame(...)))

  test_that(paste(name, "refuses codes for a missing value, and measurements held as text"), {
    for (x in list(replace(age, 2, -9), replace(age, 2:3, 999), replace(age %% 2, 5, 9))) {
      expect_error(run(x), "x is -?9+ in [12] sample", class = "epiprism_missing_code")
    }
    texts <- list(
      paste0(age, "y"), factor(paste(age, "years")), as.character(samples$age),
      replace(age, 3, "unknown"), format(as.Date("2020-01-01") + age),
      paste0("1,", 500 + age, ".17")
    )
    for (x in texts) expect_error(run(x), "x looks like a measurement", class = "epiprism_design")
  })

  test_that(paste(name, "takes numbered batches for groups, and other numbers as they are"), {
    groups <- run(x = letters[plate])
    slope <- run(x = plate)
    expect_gt(max(abs(groups - slope)), 1e-6)
    expect_equal(run(plate), groups)
    expect_equal(run(Sample_Plate = plate), groups)
    expect_equal(run(batchID = plate), groups)
    expect_equal(run(x = 203866300012 + plate), groups)
    expect_equal(run(platelets = plate), slope)
    expect_equal(run(leukocytes = (plate + 60) * 1e8), slope)
  })

  test_that(paste(name, "takes N/A for missing, and ignores spaces around a label"), {
    sex <- samples$sex
    expect_equal(run(x = replace(sex, 2:3, c("N/A", "."))), run(x = replace(sex, 2:3, NA)))
    expect_equal(run(x = paste0(sex, c("", " "))), run(x = sex))
  })
}

test_that("real values that resemble codes pass", {
  real <- list(
    c(-1, 0, 1), c(-1, 1), 0:9, c(20, 45, 80, 99), c(-9, -4, 0, 3, 12), c(0, 99),
    c(150, 420, 700, 999), c(-1, 0, 2, 5), c(0, 1, 3, 9)
  )
  for (x in real) expect_identical(as_variable(x, "x"), as.double(x))
  expect_identical(nlevels(as_variable(paste0(c(10, 20, 50), "mg")[plate %% 3 + 1], "dose")), 3L)
  expect_identical(nlevels(as_variable(factor(rep(101:124, 2)), "who")), 24L)
  expect_identical(nlevels(as_variable(as.character(rep(101:124, 2)), "donor")), 24L)
})

test_that("a formula can say what is meant, but does not hide a code", {
  coded <- transform(samples, age = replace(age, 2, -9), plate = plate)
  numbers <- function(formula, ...) quietly(ewas(beta, formula, coded, ...))$t
  expect_error(numbers(~ case + scale(age)), class = "epiprism_missing_code")
  expect_error(numbers(~ I(age > 50)), class = "epiprism_missing_code")
  without <- quietly(ewas(beta[, -2], ~ case + age, samples))$t
  expect_equal(numbers(~ case + ifelse(age < 0, NA, age)), without)
  expect_equal(quietly(ewas(beta, ~ case + age, coded, subset = age > 0))$t, without)
  by_lm <- summary(lm(beta[1, ] ~ case + age + plate, coded))$coefficients[2, 3]
  expect_equal(numbers(~ case + I(age) + I(plate), moderated = FALSE)[1], by_lm)
})

test_that("traits are checked as covariates are", {
  case <- replace(samples$case, 4, -9)
  expect_error(CellDMC(beta, case, cells), class = "epiprism_missing_code")
  expect_error(quietly(penalised(t(beta), case)), class = "epiprism_missing_code")
  expect_error(
    quietly(mwas_individual(genetic$truth, genotypes, replace(age, 1, -999))),
    class = "epiprism_missing_code"
  )
})

test_that("a measurement of a donor or a well is a number", {
  for (name in c("age_donor", "AgePatient", "years.in.study", "cells_per_well")) {
    expect_identical(as_variable(age, name), age)
    expect_error(as_variable(paste0(age, "y"), name), class = "epiprism_design")
  }
  expect_identical(quietly(as_variable(plate, "position_on_chip")), factor(plate))
})

test_that("a code is seen among z scores, and beside a second code", {
  z <- qnorm(ppoints(500))
  coded <- list(c(z, -9), c(round(z), z, -9, -9), c(0, 1, 1, 98, 99), c(age, 997, 999))
  for (x in coded) expect_error(as_variable(x, "x"), class = "epiprism_missing_code")
  for (x in list(c(z, -8.7), c(20:85, 99, 99), c(20:60, 88))) {
    expect_identical(as_variable(x, "x"), x)
  }
})

test_that("counts per litre are numbers as fread() gives them too", {
  skip_if_not_installed("bit64")
  counts <- (age + 20) * 1e8
  for (user in users) {
    expect_equal(
      quietly(user(data.frame(x = bit64::as.integer64(counts)))),
      quietly(user(data.frame(x = counts)))
    )
  }
})

test_that("codes are seen in pairs, and scales that reach them pass", {
  for (codes in list(8:9, c(7, 9), c(77, 99), c(88, 99))) {
    expect_error(as_variable(c(0, 1, codes), "x"), class = "epiprism_missing_code")
  }
  for (codes in list(997, 997:999, -1, -2:-1)) {
    expect_error(as_variable(c(18:70, codes), "x"), class = "epiprism_missing_code")
  }
  for (x in list(-3:3, -2:2, c(0, 1, 7), 5:9, 70:99, 95:99)) expect_equal(as_variable(x, "x"), x)
})

test_that("rounded barcodes are refused, and labels in two cases are merged", {
  for (x in list(2.03866e11 + plate * 1e6, sprintf("2.0386%dE+11", plate), rep(2.03866e11, 4))) {
    expect_error(quietly(as_variable(x, "slide")), "rounded", class = "epiprism_design")
  }
  expect_message(sex <- as_variable(c("F", "f", "M", NA, "F"), "sex"), class = "epiprism_labels")
  expect_identical(match(sex, sex), c(1L, 1L, 3L, 4L, 1L))
  expect_identical(nlevels(as_variable(c("AA", "Aa", "aa"), "snp")), 3L)
})

test_that("null is missing beside ordinary labels, and a group beside a genotype", {
  for (labels in list(c("case", "control", "null"), c("WT", "het", "null"), c("yes", "null"))) {
    expected <- replace(labels, labels == "null" & labels[1] == "case", NA)
    expect_identical(as.character(as_variable(labels, "x")), expected)
    sheet <- file_of(c("Sample_ID,x", paste0("s", seq_along(labels), ",", labels)))
    expect_identical(read_sample_sheet(sheet)$x, expected)
  }
})

test_that("codes beside short scales are caught, and contrasts are not", {
  for (x in list(c(0:2, -3), c(1:2, -1), c(1:4, 9, 9), c(18.5, 24.1, 31, 999.9))) {
    expect_error(as_variable(x, "x"), class = "epiprism_missing_code")
  }
  for (x in list(c(-3, -1, 1, 3), c(-2, -1, 1, 2), c(-1, 2), c(-2, 0, 2, 4), c(0, 3, 6, 9, 9))) {
    expect_identical(as_variable(x, "x"), x)
  }
  sheet <- data.frame(age = c(-9, 31:39))
  x <- matrix(0.5 + sin(1:30) / 10, 3L)
  expect_error(ewas(x, ~ scale(sheet$age)), "sheet.age is -9", class = "epiprism_missing_code")
})

test_that("measurements with a name, two units or a month are not groups", {
  for (form in c("age: %d", "%dw3d", "%d+2", "%d years 3 months", "%dMar2020", "Mar %d, 2020")) {
    expect_error(as_variable(sprintf(form, rep(11:30, 2L)), "x"), "looks like a measurement")
  }
  for (form in c("plate: %d", "%dAB3", "MAR%d")) {
    expect_identical(nlevels(as_variable(sprintf(form, rep(11:30, 2L)), "x")), 20L)
  }
  seconds <- 1577836800 + 86400 * c(1, 1, 2, 3)
  expect_identical(as_variable(seconds, "scanned"), seconds)
  expect_s3_class(quietly(as_variable(rep(1:3, 2L), "Plate.x")), "factor")
  expect_type(as_variable(rep(1:3, 2L), "distance_to_centre"), "double")
})
