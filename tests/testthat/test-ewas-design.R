set.seed(1)
study <- small_ewas(40)
beta <- study$beta
samples <- study$samples
cells <- study$cells
clean <- ewas_numbers(beta, ~ case + age + cells, samples)

test_that("tables, fractions and scores are matched by name", {
  shuffled <- samples[sample(48), ]
  run <- with_conditions(ewas(beta, ~ case + age + cells, shuffled))
  expect_identical(run$classes, c("epiprism_order", "epiprism_aliased"))
  expect_identical(attr(run$value, "study")$aliased, "cellsB")
  expect_equal(run$value$t, clean[, 3])

  reversed <- cells[48:1, ]
  as_table <- data.frame(sample = rownames(reversed), reversed)
  from_epidish <- list(estF = reversed)
  inside <- samples
  inside$cells <- reversed
  expect_equal(ewas_numbers(beta, ~ case + age + reversed, shuffled), clean)
  expect_equal(ewas_numbers(beta, ~ case + age + as_table, samples), clean)
  expect_equal(ewas_numbers(beta, ~ case + age + from_epidish, samples), clean)
  expect_equal(ewas_numbers(beta, ~ case + age + from_epidish$estF[, 1:2], samples), clean)
  expect_equal(ewas_numbers(beta, ~ case + age + cells, inside), clean)
  expect_equal(ewas_numbers(unname(beta), ~ case + age + reversed, samples), clean)
  renamed <- `colnames<-`(beta, paste0("array", 1:48))
  expect_equal(ewas_numbers(renamed, ~ case + age + reversed, samples), clean)
  expect_equal(
    ewas_numbers(beta, ~ I(age * reversed[, 1]), shuffled),
    ewas_numbers(beta, ~ I(age * cells[, 1]), samples)
  )

  larger <- rbind(data.frame(Sample_Name = rownames(shuffled), shuffled, row.names = NULL), NA)
  expect_equal(ewas_numbers(beta, ~ case + age + cells, larger), clean)
  expect_equal(ewas_numbers(beta, ~ . - sex - smoking + cells, larger), clean)
})

test_that("the result of deconvolve() goes in as it is", {
  set.seed(2)
  blood <- simulate_ewas(40, 50)
  fit <- deconvolve(blood$beta[, 40:1], "blood6_epic")
  fractions <- fit$fractions[40:1, ]
  expect_equal(
    ewas_numbers(blood$beta, ~ disease + fit, blood$samples),
    ewas_numbers(blood$beta, ~ disease + fractions, blood$samples)
  )
})

test_that("an unnamed object is used only where its order is plain", {
  group <- samples$case
  expect_equal(ewas_numbers(beta, ~ group + samples$age + cells), clean)
  expect_message(ewas(beta, ~group, samples), class = "epiprism_outside")
  expect_error(quietly(ewas(beta, ~group, samples[48:1, ])), "could be in the order")
  expect_error(ewas(beta, ~ group[-1], samples), class = "epiprism_samples")
})

test_that("odd names work, and are never evaluated", {
  odd <- setNames(samples[c("case", "age")], c("Case status (0/1)", "stop('age')"))
  expect_equal(ewas_numbers(beta, ~ `Case status (0/1)` + `stop('age')` + cells, odd), clean)
  expect_equal(ewas_numbers(beta, ~ . + cells, odd), clean)
  expect_equal(ewas_numbers(beta, ~ cells + ., odd, term = "Case status (0/1)"), clean)
  odd[[1]] <- c("no", "yes")[odd[[1]] + 1]
  expect_equal(ewas_numbers(beta, ~ . + cells, odd), clean)
})

test_that("every coding of two groups is the second minus the first, and says so", {
  withr::local_options(contrasts = c("contr.sum", "contr.poly"))
  case <- samples$case
  codings <- list(
    case + 1, case == 1, ordered(case), factor(case, c(2, 0, 1)), c("a", "b")[case + 1]
  )
  for (coded in codings) {
    expect_equal(
      ewas_numbers(beta, ~ case + age + cells, replace(samples, "case", list(coded))), clean
    )
  }
  expect_message(ewas(beta, ~sex, samples), "M minus F", class = "epiprism_contrast")
  expect_warning(ewas(beta, ~smoking, samples), "former minus current", class = "epiprism_contrast")
  never <- quietly(ewas(beta, ~smoking, samples, term = "smokingnever"))
  means <- tapply(beta[1, ], samples$smoking, mean)
  expect_equal(never$estimate[1], means[["never"]] - means[["current"]])
})

test_that("samples with a missing covariate are dropped and counted", {
  gappy <- samples
  gappy$age[1:2] <- c(NA, Inf)
  gappy$sex[3] <- " "
  run <- with_conditions(ewas(beta, ~ case + age + sex, gappy))
  expect_match(run$messages, "3 samples .*age in 2, sex in 1.*s01, s02, s03")
  expect_identical(attr(run$value, "study")$left_out, 3L)
  expect_equal(run$value$p, ewas(beta[, -(1:3)], ~ case + age + sex, samples)$p)
})

test_that("barcodes are categories, and a constant factor is dropped", {
  more <- transform(samples, chip = 203866300012 + rep(1:6, each = 8), site = "north")
  run <- with_conditions(ewas(beta, ~ case + chip + site, more))
  expect_identical(run$classes, c("epiprism_barcode", "epiprism_aliased"))
  expect_equal(run$value$p, ewas(beta, ~ case + factor(chip), more)$p)
})

test_that("a model that cannot be fitted stops with the cause", {
  more <- transform(
    samples,
    plate = paste(case, smoking), one = 1, nothing = NA, text = replace(round(age), 1, "unknown")
  )
  fails <- function(formula, pattern, kind, table = more, x = beta, ...) {
    expect_error(quietly(ewas(x, formula, table, ...)), pattern, class = paste0("epiprism_", kind))
  }
  fails(~ case + bmi, "bmi, which is not in `data`", "variable")
  fails(~ case + log(age + bmi), "bmi", "variable")
  fails(~ case + time, "time", "variable")
  fails(~ case + log(sex), "log\\(sex\\)", "variable")
  fails(~ case + age, "several columns", "variable", cbind(more, age = 1))
  fails(~ case + age + plate, "case follows exactly from plate", "aliased")
  fails(~ plate + case, "case follows exactly from plate", "aliased", term = "case")
  fails(~ one + case, "same in all 48", "aliased")
  fails(~ case + nothing, "nothing in 48", "missing")
  fails(~ case + text, "unknown", "design")
  fails(~ case + age + smoking, "5 coefficients", "design", x = beta[, 1:5])
  fails(~ 0 + sex, "group means", "design")
  fails(~case, "s48", "samples", more[-48, ])
  fails(~case, "not in the model", "argument", term = "age")
  fails(case ~ age, "on its left", "argument")
  fails(~ case + (1 | plate), "random effects", "argument")
  fails(~1, "no term", "argument")
  fails("~ case", "must be a formula", "argument")
  fails(~case, "must be a table", "argument", 1:48)
})
