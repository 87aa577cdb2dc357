awkward <- withr::with_seed(1, small_ewas(60, 24))
awkward$result <- quietly(ewas(awkward$beta, ~ case + age, awkward$samples))
awkward$table <- cbind(as.data.frame(awkward$result), chromosome = 1:3, position = 1:60)
awkward$other <- withr::with_seed(2, with(
  small_ewas(60, 24), quietly(ewas(beta, ~ case + age, samples))
))
labels <- c("s02", "cg00000003", "B", "former")

withstands <- function(f, ...) {
  withr::local_dir(withr::local_tempdir())
  expect_withstands(f, list(...))
  expect_labels_are_text(f, list(...), labels)
}

# A plot fails only when it is built.
built <- function(f) {
  draw <- function() {
    plot <- do.call(f, mget(names(match.call())[-1]), quote = TRUE)
    lapply(ggplot2::ggplot_build(plot)$data, function(layer) unclass(layer[["y"]]))
  }
  `formals<-`(draw, value = formals(f))
}

test_that("the scans withstand awkward input", {
  with(awkward, {
    withstands(ewas, x = beta, formula = ~ case + age + smoking, data = samples)
    withstands(find_confounders, x = beta, data = samples, n_components = 2)
    withstands(
      CellDMC,
      beta.m = beta, pheno.v = samples$case, frac.m = cells, cov.mod = samples[2:3]
    )
    withstands(fraction_effects, fractions = cells, formula = ~ case + sex, data = samples)
    withstands(adjust_for_cells, x = beta, fractions = cells)
    withstands(fraction_covariates, fractions = cells)
    skip_if_not_installed("limma")
    withstands(ewas_fit, x = beta, formula = ~ case + age, data = samples)
  })
})

test_that("the combining of studies withstands awkward input", {
  withr::local_seed(1)
  z <- matrix(rnorm(1200), 600, dimnames = list(sprintf("cg%08d", 1:600), c("A", "B")))
  withstands(DoMetaEfron, stat.m = z, pval.m = 2 * pnorm(-abs(z)))
  withstands(meta_analyse, x = z[1:9, ], se = abs(z[1:9, ]) + 1)
  with(awkward, {
    withstands(function(a, b) meta_analyse(list(a, b)), a = other, b = table)
    withstands(replicate_ewas, discovery = table, replication = other)
    withstands(inflation, x = table)
  })
})

test_that("BMIQ, enrichment and the simulator withstand awkward input", {
  withr::local_seed(1)
  beta <- matrix(rbeta(1200, 0.5, 0.5), 600, dimnames = list(sprintf("cg%08d", 1:600), c("A", "B")))
  withstands(bmiq, x = beta, type = rep(1:2, 300))
  genes <- data.frame(probe = awkward$table$probe, gene = LETTERS[1:20], region = "Body")
  sets <- list(former = LETTERS[1:5], never = LETTERS[4:12])
  withstands(ewas_enrichment, x = awkward$table, sets = sets, genes = genes)
  withstands(
    ewas_enrichment,
    x = genes$probe[1:5], sets = stack(sets)[2:1], genes = genes, tested = genes$probe,
    regions = "Body"
  )
  expect_withstands(simulate_ewas, list(n = 8, n_probes = 10))
})

test_that("the plots withstand awkward input", {
  with(awkward, {
    withstands(built(plot_volcano), x = table)
    withstands(built(plot_manhattan), x = table)
    withstands(built(plot_qq), x = table)
    expect_withstands(built(plot_qq), list(x = table$p))
    combined <- meta_analyse(list(B = result, other))
    expect_withstands(built(plot_forest), list(x = combined, rows = labels[2]))
    forest <- function(x, y, rows) plot_forest(meta_analyse(list(B = x, y)), rows)
    withstands(built(forest), x = table, y = other, rows = labels[2])
    combined$probe[1] <- "renamed"
    expect_error(plot_forest(combined, "renamed"), class = "epiprism_argument")
    placed <- function(x, type, positions) plot(result, type, positions)
    expect_withstands(placed, list(type = "manhattan", positions = table), "x")
  })
})

test_that("a result that was cut or edited still prints and plots, or says why not", {
  withr::local_pdf(NULL)
  effects <- quietly(fraction_effects(awkward$cells, ~case, awkward$samples))
  half <- quietly(fraction_effects(awkward$cells[1:12, ], ~case, awkward$samples))
  results <- list(
    awkward$result, effects, meta_analyse(list(effects, half)),
    meta_analyse(list(awkward$result, awkward$other))
  )
  shown <- function(x) utils::capture.output(print(x))
  for (x in results) {
    expect_withstands(function(x) if (is.data.frame(x)) shown(x), list(x = x))
    cuts <- Filter(is.data.frame, damaged_values(x))
    faults <- lapply(cuts, function(x) fault_of(built(function(x) plot(x)), list(x = x)))
    expect_identical(unlist(faults), NULL)
  }
})

test_that("work that cannot fit in memory is refused before it starts", {
  expect_refused_under_cap(
    c(
      "wide <- matrix(runif(3 * 20000), 3)",
      "table <- data.frame(case = 0:1, a = gl(200, 100), b = gl(100, 1, 20000), pair = gl(1e4, 2))",
      "cells <- cbind(A = wide[1, ], B = 1 - wide[1, ])",
      "study <- function(i) data.frame(probe = paste(c(0, i + 1:500 / 1e3)), estimate = 1, se = 1)",
      "studies <- lapply(1:400, study)"
    ),
    c(
      "ewas(wide, ~ case + a * b, table)", "fraction_effects(cells, ~ case + pair, table)",
      "CellDMC(wide, table$case, cells, cov.mod = table$pair)", "find_confounders(wide)",
      "meta_analyse(studies)", "simulate_ewas(1000, 1e5)"
    )
  )
  skip_if_not_installed("DelayedArray")
  expect_refused_under_cap(
    c(
      "huge <- DelayedArray::ConstantArray(c(1e6, 2000), 0.5)",
      "cells <- cbind(A = 1:2000 / 2000, B = 1999:0 / 2000)"
    ),
    c("adjust_for_cells(huge, cells)", "bmiq(huge, rep(1:2, 5e5))")
  )
})
