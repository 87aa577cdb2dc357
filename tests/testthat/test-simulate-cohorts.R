test_that("a simulated study is named throughout, and follows the seed", {
  draw <- function() withr::with_seed(1, simulate_cohorts(50, 40, n_cohorts = 2, n_snps = 100))
  study <- draw()
  expect_identical(draw(), study)
  people <- colnames(study$beta)
  for (table in study[c("pcs", "covariates")]) expect_identical(rownames(table), people)
  for (labels in study[c("cohort", "trait")]) expect_named(labels, people)
  expect_true(all(study$beta > 0 & study$beta < 1))
  expect_close(unname(cov(study$pcs)), diag(4), 1e-10)
  expect_length(study$snp_probes, 24)
  expect_identical(dim(simulate_cohorts(10, 1, n_snps = 20, snp_share = 0)$beta), c(1L, 10L))
  expect_error(simulate_cohorts(snp_share = 2), class = "epiprism_argument")
})

test_that("only the CpGs with a SNP follow ancestry", {
  study <- admixed()
  z <- cor(t(study$beta), study$pcs[, 1])[, 1] * sqrt(420)
  with_snp <- names(z) %in% study$snp_probes
  expect_lt(mean(z[!with_snp]^2), 2)
  expect_gt(mean(z[with_snp]^2), 10)
})
