test_that("effects on fractions are those of lm() and of the t tests", {
  set.seed(1)
  study <- small_ewas(10)
  samples <- transform(study$samples, donor = factor(rep(1:24, each = 2)))
  samples$age[5] <- NA
  cells <- cbind(study$cells, Eos = 0)
  effects <- quietly(fraction_effects(cells[48:1, ], ~ age + sex, samples))
  peer <- lm(scale(cells[-5, 2]) ~ age + sex, samples[-5, ])
  expect_identical(effects$cell_type, colnames(cells))
  expect_equal(
    unlist(effects[2, c("estimate", "se", "t", "p", "lower", "upper")]),
    c(coef(summary(peer))["age", ], confint(peer)["age", ]),
    ignore_attr = TRUE
  )
  expect_true(all(is.na(effects[4, 2:8])))
  expect_output(print(effects), "age in 47 samples \\(1 left out\\), in SDs")
  expect_draws(plot(effects))

  groups <- split(cells[, 1], samples$case)
  for (paired in c(FALSE, TRUE)) {
    peer <- t.test(groups[[2]], groups[[1]], paired = paired, var.equal = TRUE)
    formula <- if (paired) ~ case + donor else ~case
    ours <- fraction_effects(cells, formula, samples, standardise = FALSE)
    expect_equal(c(ours$p[1], ours$lower[1], ours$upper[1]), c(peer$p.value, peer$conf.int))
  }
})

test_that("cohorts with their own covariates and spellings are combined", {
  set.seed(2)
  cohorts <- lapply(c(a = 150, b = 200), simulate_ewas, n_probes = 0)
  colnames(cohorts$b$fractions) <- sub("Neu", "Neutro", colnames(cohorts$b$fractions))
  effects <- Map(function(cohort, formula) {
    fraction_effects(cohort$fractions, formula, cohort$samples)
  }, cohorts, c(~age, ~ age + sex))
  combined <- meta_analyse(effects, method = "common")
  expect_identical(combined$k, rep(2L, 6))
  expect_gt(combined$lower[combined$cell_type == "NK"], 0)
  expect_lt(combined$upper[combined$cell_type == "CD8T"], 0)
  expect_draws(plot(combined))
  effects$b <- fraction_effects(cohorts$b$fractions, ~age, cohorts$b$samples, standardise = FALSE)
  expect_error(meta_analyse(effects), "different units")
})
