set.seed(1)
study <- small_ewas(40)
beta <- study$beta
samples <- study$samples
cells <- study$cells
clean <- ewas_numbers(beta, ~ case + age + cells, samples)

test_that("tables, fractions and scores are matched by name", {
  shuffled <- samples[sample(48), ]
  run <- with_conditions(ewas(beta, ~ case + age + cells, shuffled))
  expect_identical(run$classes, "epiprism_aliased")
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
  linked <- cbind(samples, array = colnames(renamed))
  expect_equal(ewas_numbers(renamed, ~ case + age + reversed, linked), clean)
  expect_equal(
    ewas_numbers(beta, ~ I(age * reversed[, 1]), shuffled),
    ewas_numbers(beta, ~ I(age * cells[, 1]), samples)
  )

  larger <- rbind(data.frame(Sample_Name = rownames(shuffled), shuffled, row.names = NULL), NA)
  expect_equal(ewas_numbers(beta, ~ case + age + cells, larger), clean)
  expect_equal(ewas_numbers(beta, ~ . - sex - smoking + cells, larger), clean)
})

test_that("parts of an outside table follow its names, and not its order", {
  back <- cells[48:1, ]
  table <- data.frame(id = rownames(back), back, row.names = NULL)
  rows <- match(colnames(beta), table$id)
  expected <- ewas_numbers(beta, ~ cells[, 1] + age, samples)
  formulas <- c(
    ~ table$Neu + age, ~ table[["Neu"]] + age, ~ table[, 2] + age, ~ as.numeric(back[, 1]) + age,
    ~ I(table$Neu + 0 * age) + age, ~ I((back[, 1] + cells[, 1]) / 2) + age,
    ~ cbind(cells[, 2], back)[, 2] + age, ~ table$Neu[rows] + age, ~ table[rows, ]$Neu + age,
    ~ stats::setNames(table$Neu, table$id) + age, ~ as.matrix(table[, -1])[, 1] + age,
    ~ table[, -1]$Neu + age, ~ table[rows, 2] + age
  )
  for (formula in formulas) {
    expect_equal(ewas_numbers(beta, formula, samples), expected, label = deparse1(formula))
  }
  expect_equal(ewas_numbers(beta, ~ table$Neu + samples$age), expected)
  expect_equal(ewas_numbers(beta, ~ table$Neu + age, samples[sample(48), ]), expected)
  expect_equal(
    ewas_numbers(beta[, 1:30], ~ table$Neu), ewas_numbers(beta[, 1:30], ~ cells[1:30, 1])
  )
})

test_that("a table that names other samples is refused", {
  other <- `rownames<-`(samples, paste0("donor", 1:48))
  expect_error(ewas(beta, ~case, other), "donor1", class = "epiprism_samples")
  in_column <- data.frame(id = rownames(other), other, row.names = NULL)
  expect_error(ewas(beta, ~case, in_column), "donor1", class = "epiprism_samples")
  expect_message(ewas(beta, ~case, in_column[-1]), class = "epiprism_position")
  expect_silent(ewas(beta, ~case, cbind(in_column, array = colnames(beta))))
})

test_that("terms are written as for lm()", {
  same <- function(formula, other, table = samples, ...) {
    expect_equal(ewas_numbers(beta, formula, table, ...), ewas_numbers(beta, other, table))
  }
  same(~ case + sapply(age, function(a) a^2), ~ case + I(age^2))
  same(~ case + ave(age, sex, FUN = stats::median), ~ case + ave(age, sex, FUN = mean))
  same(~ case + C(factor(smoking), contr.sum), ~ case + smoking)
  same(~ case + poly(age, 2), ~ case + age + I(age^2), within(samples, age[2] <- NA))
  same(~ case * age, ~ case:age + case + age, term = "age:case")
  expect_error(ewas(beta, ~ case * cells, samples), "Drop a column of cells")
  as_text <- transform(samples, age = as.character(rep(31:42, 4)))
  expect_error(ewas(beta, ~ sex + age, as_text), "12 groups", class = "epiprism_design")
  same(~ case + as.numeric(age), ~ case + I(as.numeric(age)), as_text)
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
  expect_message(ewas(beta, ~group, samples), class = "epiprism_position")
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

test_that("the names of columns, levels and terms are text, and never code", {
  set.seed(12)
  study <- small_ewas(30)
  table <- study$samples[c("age", "case")]
  expected <- ewas(study$beta, ~ age + case, table, "case")$p
  for (name in c("a b", "a`b", "5% %s", "a\\b", "a:b", "stop('no')", "if", "a\"b", "\u00e2ge 2")) {
    if (!l10n_info()[["UTF-8"]] && name == "\u00e2ge 2") next
    names(table)[2] <- name
    written <- eval(call("~", call("+", quote(age), as.name(name))))
    for (term in c(name, deparse(as.name(name), backtick = TRUE))) {
      result <- ewas(study$beta, written, table, term)
      expect_identical(result$p, expected)
      expect_identical(attr(result, "study")$term, name)
    }
    expect_identical(ewas(study$beta, ~., table, name)$p, expected)
    expect_identical(colnames(find_confounders(study$beta, table, NULL, 1)$p), names(table))
  }
  table$g <- factor(rep(c("b", "a", "a`"), 16), c("b", "a", "a`"))
  expect_identical(attr(quietly(ewas(study$beta, ~g, table, "ga`")), "study")$levels, c("a`", "b"))
})

test_that("an unknown variable is answered with the columns that vary first", {
  study <- withr::with_seed(1, simulate_ewas(8, 10))
  expect_error(
    ewas(study$beta, ~status, cbind(organism = "human", study$samples)),
    "columns are: disease, age, sex, organism, chip", class = "epiprism_variable"
  )
})

test_that("a table in the formula keeps its text, and a table of one variable is that variable", {
  covariates <- samples[48:1, c("age", "sex", "smoking")]
  expect_equal(
    ewas_numbers(beta, ~ case + covariates, samples["case"]),
    ewas_numbers(beta, ~ case + age + sex + smoking, samples)
  )
  sex_only <- samples["sex"]
  expect_equal(ewas_numbers(beta, ~sex_only), ewas_numbers(beta, ~sex, samples))
})

test_that("what is made from a sorted table follows that table", {
  table <- data.frame(Sample_ID = rownames(samples), samples, row.names = NULL)
  table <- table[order(table$age), ]
  design <- model.matrix(~age, table)[, -1, drop = FALSE]
  expect_equal(ewas_numbers(beta, ~ case + design, table), ewas_numbers(beta, ~ case + age, table))
  expect_error(ewas(beta, ~case, table[-1]), "row numbers", class = "epiprism_samples")
})

test_that("a lookup by a column of the table is left as it is written", {
  dose <- setNames(runif(60), paste0("donor", 60:1))
  table <- transform(samples, who = paste0("donor", rep(1:24, 2)))[48:1, ]
  expect_equal(
    ewas_numbers(beta, ~ dose[who], table),
    ewas_numbers(beta, ~given, transform(table, given = unname(dose[who])))
  )
})

test_that("subset and absent choose samples", {
  women <- samples$sex == "F"
  expected <- ewas_numbers(beta[, women], ~ case + age + cells, samples)
  formula <- ~ case + age + cells
  expect_error(ewas(beta, formula, samples[women, ]), "absent", class = "epiprism_samples")
  expect_equal(ewas_numbers(beta, formula, samples[women, ], absent = "drop"), expected)
  by_subset <- list(
    quietly(ewas(beta, formula, samples[48:1, ], subset = sex == "F")),
    quietly(ewas(beta, formula, samples, subset = women)),
    quietly(ewas(beta, formula, samples, subset = which(women))),
    quietly(ewas(beta, formula, samples[women, ], subset = colnames(beta)[women]))
  )
  for (result in by_subset) expect_equal(result$t, expected[, 3])
  expect_silent(ewas(beta, ~case, samples, subset = age > 40))
  expect_error(ewas(beta, ~case, samples, subset = age > 400), class = "epiprism_samples")
  expect_error(ewas(beta, ~case, samples, subset = bmi > 4), "bmi", class = "epiprism_variable")
  expect_error(ewas(beta, ~case, samples, subset = "s99"), "s99", class = "epiprism_samples")
  expect_equal(
    fraction_effects(cells, ~case, samples, subset = sex == "F")$t,
    fraction_effects(cells[women, ], ~case, samples)$t
  )
})

test_that("a slope needs a constant, and a term in an interaction says where it holds", {
  expect_error(ewas(beta, ~ 0 + case + age, samples), "no intercept", class = "epiprism_design")
  expect_equal(ewas_numbers(beta, ~ 0 + case + age + cells, samples), clean)
  expect_warning(ewas(beta, ~ case * age, samples), "age is 0", class = "epiprism_interaction")
  seen <- with_conditions(ewas(beta, ~ case * sex, samples))
  expect_identical(attr(seen$value, "study")$where, "sex is F")
  expect_silent(ewas(beta, ~ case * age, samples, term = "case:age"))
  centred <- expect_silent(ewas(beta, ~ case * scale(age), samples))
  expect_identical(attr(centred, "study")$where, "scale(age) is 0")
})

test_that("a sample that is there twice is refused", {
  twice <- rep(1:48, 2)
  table <- data.frame(ID = rownames(samples), case = samples$case)[twice, ]
  expect_error(ewas(beta[, twice], ~case, table), "more than once", class = "epiprism_samples")
})

test_that("a subset leaves the IDs of a table in the formula out of the model", {
  ages <- data.frame(ID = rownames(samples), age = samples$age)
  expect_equal(
    quietly(ewas(beta, ~ case + ages, samples, subset = sex == "F"))$t,
    quietly(ewas(beta, ~ case + age, samples, subset = sex == "F"))$t
  )
})

test_that("numbers in a subset are refused where they could be rows of a sorted table", {
  sorted <- samples[order(samples$age), ]
  rows <- which(sorted$age > 50)
  expect_error(ewas(beta, ~case, sorted, subset = rows), "could count", class = "epiprism_samples")
  expect_equal(
    ewas(beta, ~case, sorted, subset = which(age > 50))$t,
    ewas(beta[, samples$age > 50], ~case, samples)$t
  )
})

test_that("objects in a formula are matched to each other where the data have no names", {
  case <- setNames(samples$case, rownames(samples))
  reversed <- cells[48:1, ]
  expect_equal(
    quietly(ewas(unname(beta), ~ case + reversed))$t, quietly(ewas(beta, ~ case + cells))$t
  )
})

test_that("numbered subjects are IDs, and a column of groups is none", {
  numbered <- `rownames<-`(samples, NULL)
  table <- data.frame(subject = 148:101, cells[48:1, ], row.names = NULL)
  expected <- quietly(fraction_effects(cells, ~case, samples))$t
  expect_equal(quietly(fraction_effects(table, ~case, cbind(numbered, ID = 101:148)))$t, expected)
  table <- data.frame(group = samples$sex, cells, row.names = NULL)
  expect_equal(quietly(fraction_effects(table, ~case, samples))$t, expected)
  expect_error(ewas(beta, ~case, cbind(numbered, subject = 148:101)), class = "epiprism_samples")
})

test_that("a sheet gives the same model as a file and as a data frame", {
  sheet <- data.frame(
    Sample_Name = rownames(samples), Sentrix_ID = rep(203400000011 + 1:6, each = 8),
    Sentrix_Position = sprintf("R%02dC01", 1:8), case = samples$case,
    gstm1 = c("null", "present", "present"), leukocytes = round(samples$age) * 1e8
  )
  arrays <- `colnames<-`(beta, sprintf("%.0f_%s", sheet$Sentrix_ID, sheet$Sentrix_Position))
  formula <- ~ case + gstm1 + leukocytes
  expected <- summary(lm(update(formula, beta[1, ] ~ .), sheet))$coefficients[2, 3]
  path <- tempfile(fileext = ".csv")
  write.csv(format(sheet[48:1, ], scientific = FALSE, trim = TRUE), path, row.names = FALSE)
  for (table in list(path, read.csv(path))) {
    expect_equal(expect_silent(ewas(arrays, formula, table, moderated = FALSE))$t[1], expected)
  }
})

test_that("a container stands for its table of samples", {
  skip_if_not_installed("SummarizedExperiment")
  se <- SummarizedExperiment::SummarizedExperiment(list(Beta = beta), colData = samples)[, 48:1]
  expected <- quietly(ewas(beta, ~ case + age, samples, subset = sex == "F"))$t
  formula <- ~ se$case + SummarizedExperiment::colData(se)$age
  expect_equal(quietly(ewas(beta, formula, subset = se$sex == "F"))$t, expected)
  expect_equal(fraction_effects(cells, ~case, se)$t, fraction_effects(cells, ~case, samples)$t)
})

test_that("the names that R gives to columns without a header are not sample numbers", {
  table <- data.frame(ID = 1:49, case = c(samples$case, 0))
  for (stem in c("V", "...")) {
    headless <- `colnames<-`(beta, paste0(stem, 2:49))
    expect_error(ewas(headless, ~case, table), "header = TRUE", class = "epiprism_samples")
  }
})
