study <- withr::with_seed(1, {
  samples <- sprintf("%d-s", 1:60)
  fractions <- prop.table(matrix(rgamma(180, 2), 60), 1)
  dimnames(fractions) <- list(samples, c("CD4+ T", "non-B lymphoid", "Neu"))
  case <- rep(0:1, 30)
  beta <- matrix(rnorm(1200, 0.5, 0.02), 20, dimnames = list(sprintf("cg%08d", 1:20), samples))
  beta[1:2, ] <- beta[1:2, ] + c(0.3, -0.3) %o% (case * fractions[, "Neu"])
  list(beta = beta, case = case, fractions = fractions, age = runif(60, 20, 80))
})

attempt <- function(beta = study$beta, case = study$case, fractions = study$fractions, ...) {
  CellDMC(beta, case, fractions, ...)
}
run <- function(...) suppressMessages(suppressWarnings(attempt(...)))
noisily <- function(...) suppressMessages(attempt(...))
clean <- run()

# Estimate, SE, t and p of column `term` of a design, for each row of `beta`.
by_lm <- function(beta, design, term) {
  colnames(design) <- seq_len(ncol(design))
  unname(t(apply(beta, 1, function(y) coef(summary(lm(y ~ design - 1)))[paste0("design", term), ])))
}
tests_of <- function(result, type) unname(as.matrix(result$coe[[type]][1:4]))
design <- cbind(study$fractions, study$fractions * study$case)

test_that("EpiDISH's stored results are reproduced", {
  cases <- stored_cases("deconvolution", "CellDMC")
  expect_length(cases, 10L)
  for (case in cases) {
    result <- quietly(do.call(CellDMC, case$args))
    expect_identical(result$dmct, case$expected$dmct)
    expect_identical(lapply(result$coe, dimnames), lapply(case$expected$coe, dimnames))
    actual <- as.matrix(do.call(rbind, result$coe))
    expected <- as.matrix(do.call(rbind, case$expected$coe))
    expect_close(actual[, 1:3], expected[, 1:3], case$tol, case$description)
    expect_lt(max(abs(actual[, 4:5] / expected[, 4:5] - 1)), 1e-6)
  }
})

test_that("the result has lm's numbers in EpiDISH's shape", {
  expect_named(clean, c("dmct", "coe"))
  expect_named(clean$coe, colnames(study$fractions))
  for (k in 1:3) {
    table <- clean$coe[[k]]
    expect_equal(tests_of(clean, k), by_lm(study$beta, design, 3 + k), tolerance = 1e-10)
    expect_identical(table, as.data.frame(as.matrix(table)))
    expect_identical(table$adjP, p.adjust(table$p, "fdr"))
    expect_identical(unname(clean$dmct[, k + 1]), sign(table$Estimate) * (table$adjP < 0.05))
  }
  expect_identical(dimnames(clean$dmct), list(rownames(study$beta), c("DMC", names(clean$coe))))
  expect_identical(unname(clean$dmct[1:2, c("DMC", "Neu")]), cbind(c(1, 1), c(1, -1)))
  expect_identical(run(adjPMethod = "holm")$coe$Neu$adjP, p.adjust(clean$coe$Neu$p, "holm"))
  expect_true(all(run(adjPMethod = "none", adjPThresh = 0)$dmct == 0))
  expect_identical(run(mc.cores = 40), clean)
})

test_that("rows may be single, unnamed or repeated, and sorted", {
  expect_equal(tests_of(run(study$beta[1, , drop = FALSE]), 3)[1, ], tests_of(clean, 3)[1, ])
  order <- order(clean$coe$Neu$p)
  sorted <- run(sort = TRUE)
  expect_identical(sorted$coe$Neu, clean$coe$Neu[order, ])
  expect_identical(sorted$dmct, clean$dmct)
  expect_identical(rownames(run(unname(study$beta))$coe$Neu), as.character(1:20))
  expect_identical(rownames(run(unname(study$beta), sort = TRUE)$coe$Neu), as.character(order))
  twice <- run(study$beta[c(1, 1), ])
  expect_identical(rownames(twice$coe$Neu), c("cg00000001", "cg00000001.1"))
  expect_identical(rownames(twice$dmct), rep("cg00000001", 2))
  strong <- c(weaker = 1e-9, stronger = 1e-10) %o% study$beta[3, ] + rep(design[, 6], each = 2)
  underflowed <- run(strong, sort = TRUE)$coe$Neu
  expect_identical(underflowed$p, c(0, 0))
  expect_identical(rownames(underflowed), c("stronger", "weaker"))
})

test_that("every form of input gives the same result", {
  table <- data.frame(ID = rownames(study$beta), study$beta, row.names = NULL, check.names = FALSE)
  expect_identical(run(table, fractions = as.data.frame(study$fractions)), clean)
  expect_equal(run(t(study$beta), fractions = list(estF = study$fractions)), clean)
  sheet <- data.frame(id = colnames(study$beta), case = study$case)
  expect_identical(run(case = sheet[60:1, ]), clean)
  skip_if_not_installed("HDF5Array")
  withr::local_options(epiprism.block_bytes = 3000)
  stored <- HDF5Array::writeHDF5Array(
    study$beta, withr::local_tempfile(), "beta",
    chunkdim = c(3, 60), with.dimnames = TRUE
  )
  expect_equal(run(stored), clean, tolerance = 1e-12)
  skip_if_not_installed("SummarizedExperiment")
  experiment <- SummarizedExperiment::SummarizedExperiment(list(Beta = stored))
  expect_equal(run(experiment), clean, tolerance = 1e-12)
})

test_that("samples are aligned by name", {
  turned <- with_conditions(CellDMC(study$beta, study$case, study$fractions[60:1, ]))
  expect_identical(turned$classes, c("epiprism_order", "epiprism_contrast"))
  expect_identical(turned$value, clean)
  named <- rev(setNames(study$case, colnames(study$beta)))
  expect_identical(run(case = named), clean)
  expect_identical(run(`colnames<-`(study$beta, NULL), named), clean)
  expect_identical(run(data.frame(study$beta)), clean)
  expect_error(run(case = study$case[-1]), class = "epiprism_samples")
  expect_error(run(fractions = study$fractions[-1, ]), class = "epiprism_samples")
})

test_that("two groups are always coded 0 and 1, and the note names them", {
  withr::local_options(contrasts = c("contr.sum", "contr.poly"))
  codings <- list(study$case + 1, study$case == 1, ordered(study$case), factor(study$case, 0:2))
  for (case in codings) expect_identical(run(case = case), clean)
  labels <- c("control", "case")[study$case + 1]
  expect_message(flipped <- attempt(case = labels), "control minus case")
  expect_equal(flipped$coe$Neu$t, -clean$coe$Neu$t)
})

test_that("numbers are continuous, and further levels stay in the model", {
  expect_equal(
    tests_of(expect_silent(attempt(case = study$age)), 1),
    by_lm(study$beta, cbind(study$fractions, study$fractions * study$age), 4)
  )
  group <- rep(c("a", "b", "c"), 20)
  expect_warning(result <- attempt(case = group), "b minus a", class = "epiprism_contrast")
  f <- study$fractions
  full <- cbind(f, f * (group == "b"), f * (group == "c"))
  expect_equal(tests_of(result, 2), by_lm(study$beta, full, 5))
  expect_error(run(case = as.character(study$age)), "60 groups", class = "epiprism_design")
})

test_that("no covariate is lost or misaligned", {
  age <- study$age
  adjusted <- expect_silent(noisily(cov.mod = model.matrix(~age)))
  expect_equal(tests_of(adjusted, 3), by_lm(study$beta, cbind(design, age), 6))
  for (bare in list(cbind(age), age, data.frame(age))) {
    expect_warning(result <- noisily(cov.mod = bare), class = "epiprism_intercept")
    expect_identical(result, adjusted)
  }
  expect_identical(run(cov.mod = model.matrix(~1, data.frame(age))), clean)
  aliased <- with_conditions(attempt(cov.mod = cbind(1, again = study$case)))
  expect_match(aliased$messages[aliased$classes == "epiprism_aliased"], "again")
  expect_equal(aliased$value, clean)
  sheet <- data.frame(who = colnames(study$beta), age, site = rep(c("x", "y", "z"), 20))
  expect_equal(run(cov.mod = sheet[60:1, ]), run(cov.mod = model.matrix(~ age + site, sheet)))

  age[7] <- NA
  expect_error(run(cov.mod = model.matrix(~age)), "59", class = "epiprism_samples")
  dropped <- with_conditions(attempt(cov.mod = cbind(1, age)))
  expect_match(dropped$messages[dropped$classes == "epiprism_missing"], "7-s")
  expect_equal(tests_of(dropped$value, 3), by_lm(study$beta, cbind(design, age), 6))
})

test_that("a CpG is fitted on its observed samples, and one that cannot be is no test", {
  beta <- study$beta
  beta[1, 1:9] <- NA
  beta[2, 5] <- NaN
  beta[3, ] <- c(NA, rep(0.25, 59))
  beta[4, ] <- NA
  beta[5, which(study$case == 1)[-(1:2)]] <- NA
  for (fractions in list(round(study$fractions, 2), study$fractions)) {
    result <- run(beta, fractions = fractions)
    table <- result$coe[[1]]
    full <- cbind(fractions, fractions * study$case)
    expect_equal(tests_of(result, 1)[1:2, ], by_lm(beta[1:2, ], full, 4))
    expect_identical(table$Estimate[3:5], c(0, NA, NA))
    expect_true(all(is.na(table[3:5, -1])) && all(result$dmct[3:5, ] == 0))
    expect_identical(table$adjP[-(3:5)], p.adjust(table$p[-(3:5)], "fdr"))
  }
  seen <- with_conditions(attempt(beta))
  expect_match(seen$messages[seen$classes == "epiprism_untested"], "3 CpGs")
  beta[2, 5] <- Inf
  expect_warning(infinite <- noisily(beta), class = "epiprism_infinite")
  expect_identical(infinite, result)
})

test_that("a type that cannot be tested is named, and the others are tested", {
  for (absent in list(TRUE, study$case == 0, study$case == 1)) {
    fractions <- study$fractions
    fractions[absent, 1] <- 0
    fractions <- prop.table(fractions, 1)
    full <- cbind(fractions, fractions * study$case)
    fractions[absent, 1] <- 1e-19 * study$age[absent]
    expect_warning(result <- noisily(fractions = fractions), "CD4", class = "epiprism_untestable")
    expect_true(all(is.na(result$coe[[1]])) && all(result$dmct[, 2] == 0))
    expect_equal(tests_of(result, 3), by_lm(study$beta, full, 6))
  }
  halves <- cbind(
    study$fractions[, 1:2], a = study$fractions[, 3] / 2, b = study$fractions[, 3] / 2
  )
  expect_warning(noisily(fractions = halves), "(a, b)", fixed = TRUE)
})

test_that("estimates are clipped only for beta values, and only by default", {
  small <- study$case / 100 + study$age / 1e5
  expect_message(clipped <- attempt(case = small), class = "epiprism_clipped")
  raw <- expect_silent(attempt(case = small, clip = FALSE))$coe$Neu
  expect_gt(raw$Estimate[1], 1)
  expect_identical(clipped$coe$Neu$Estimate, pmin(1, pmax(-1, raw$Estimate)))
  expect_identical(clipped$coe$Neu[-1], raw[-1])
  for (outside in c(-1e-9, 1.0001)) {
    beta <- replace(study$beta, length(study$beta), outside)
    expect_identical(expect_silent(attempt(beta, small))$coe$Neu$Estimate[1], raw$Estimate[1])
  }
})

test_that("a model that makes no sense is refused, with the reason", {
  f <- study$fractions
  expect_error(run(case = replace(study$case, 2, NA)), "2-s", class = "epiprism_missing")
  expect_error(run(fractions = replace(f, 3, NA)), "3-s", class = "epiprism_missing")
  expect_error(run(fractions = unname(f)), class = "epiprism_labels")
  expect_error(run(fractions = f[, c(1, 1, 2)]), class = "epiprism_labels")
  expect_error(run(case = rep(1, 60)), "every sample", class = "epiprism_design")
  expect_error(run(fractions = f[, 1, drop = FALSE]), "one cell type", class = "epiprism_design")
  expect_error(run(case = seq_len(60) > 58), "No cell type", class = "epiprism_design")
  expect_error(run(fractions = 100 * f), class = "epiprism_scale")
  expect_warning(noisily(fractions = f[, 1:2]), class = "epiprism_fraction_sum")
  expect_error(run(cov.mod = ~age), class = "epiprism_argument")
  expect_error(run(adjPMethod = "qvalue"), class = "epiprism_argument")
})

test_that("workers give the same result, and clip by the range of all the data", {
  skip_if_not_installed("BiocParallel")
  skip_on_os("windows")
  beta <- study$beta
  beta[1, ] <- pmin(1, 3 * study$case * study$fractions[, 1]^2)
  for (last in c(0.5, 2, Inf)) {
    beta[20, 1] <- last
    shared <- with_conditions(attempt(beta, BPPARAM = BiocParallel::MulticoreParam(2)))
    expect_equal(shared, with_conditions(attempt(beta)))
    expect_identical("epiprism_clipped" %in% shared$classes, last != 2)
  }
})

test_that("as many coefficients as samples give estimates, no tests and a warning", {
  six <- c(which(study$case == 0)[1:3], which(study$case == 1)[1:3])
  f <- study$fractions[six, ]
  case <- study$case[six]
  seen <- with_conditions(CellDMC(study$beta[, six], case, f, clip = FALSE))
  expect_identical(seen$classes, c("epiprism_contrast", "epiprism_design"))
  exact <- solve(cbind(f, f * case), t(study$beta[, six]))
  expect_equal(unname(sapply(seen$value$coe, `[[`, "Estimate")), unname(t(exact[4:6, ])))
  expect_true(all(is.na(seen$value$coe[[1]][c("SE", "t", "p", "adjP")])))
  expect_true(all(seen$value$dmct == 0))
})

test_that("chip barcodes are groups, and numbered plates in a matrix stay EpiDISH's slope", {
  chip <- 203866300012 + rep(1:5, each = 12)
  expect_equal(run(cov.mod = model.matrix(~chip)), run(cov.mod = model.matrix(~ factor(chip))))
  plate <- number <- rep(1:5, each = 12)
  expect_warning(sloped <- noisily(cov.mod = model.matrix(~plate)), class = "epiprism_slope")
  expect_equal(sloped, run(cov.mod = model.matrix(~number)))
  expect_equal(run(cov.mod = data.frame(plate)), run(cov.mod = model.matrix(~ factor(plate))))
})

test_that("covariates are not moved in silence beside a phenotype without names", {
  sheet <- data.frame(age = sin(1:60), row.names = colnames(study$beta))
  turned <- model.matrix(~age, sheet[60:1, , drop = FALSE])
  expect_warning(
    suppressMessages(CellDMC(study$beta, study$case, study$fractions, cov.mod = turned)),
    "`pheno.v` has no names", class = "epiprism_order"
  )
  numbered <- `colnames<-`(study$beta, 1:60)
  rownames(turned) <- 60:1
  expect_error(
    quietly(CellDMC(numbered, study$case, `rownames<-`(study$fractions, NULL), cov.mod = turned)),
    "unname", class = "epiprism_samples"
  )
})

test_that("model matrices may be joined, or made a data frame", {
  age <- sin(1:60)
  plate <- rep(1:5, 12)
  whole <- model.matrix(~ age + plate)
  expected <- run(cov.mod = whole)
  expect_equal(run(cov.mod = cbind(model.matrix(~age), model.matrix(~plate))), expected)
  expect_equal(run(cov.mod = as.data.frame(whole)), expected)
})
