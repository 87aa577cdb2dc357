study <- admixed()
test <- admixed_model()$test
scores <- predict(admixed_model(), study$beta[, test])
pcs <- study$pcs[test, ]
covariates <- study$covariates[test, ]

test_that("the measures agree with cor(), lm() and manova()", {
  fit <- evaluate_population_scores(scores, study$pcs, study$covariates, study$covariates["group"])
  expect_close(fit$correlation$Scores, cor(scores, pcs), 1e-14)
  expect_close(fit$accuracy$r2, unname(diag(cor(scores, pcs))^2), 1e-12)
  for (k in 1:3) {
    rss <- anova(lm(pcs[, k] ~ ., covariates), lm(pcs[, k] ~ . + scores[, k], covariates))$RSS
    expect_close(fit$accuracy$partial_r2[k], 1 - rss[2] / rss[1], 1e-12)
    expect_close(fit$accuracy$r2_all[k], summary(lm(pcs[, k] ~ scores))$r.squared, 1e-12)
  }
  ratio <- function(x) {
    squares <- summary(manova(x ~ covariates$group))$SS
    sum(diag(squares[[1]])) / sum(diag(squares$Residuals))
  }
  expect_close(fit$ratio, c(`Genetic PCs` = ratio(pcs), Scores = ratio(scores)), 1e-10)
  further <- evaluate_population_scores(cbind(scores, PC4 = 1:63), group = covariates$group)
  expect_identical(as.data.frame(further)$ratio, unname(fit$ratio[2]))
  expect_output(print(fit), "Between/within")
})

test_that("scores are paired by name, then by number, then by position", {
  paired <- function(names) {
    evaluate_population_scores(`colnames<-`(scores[, c(3, 1)], names), pcs)$accuracy$score
  }
  expect_identical(paired(c("PC3", "PC1")), c("PC1", NA, "PC3"))
  expect_identical(paired(c("MPS3", "MPS1")), c("MPS1", NA, "MPS3"))
  expect_identical(paired(c("a", "b")), c("a", "b", NA))
})

test_that("methods are aligned by sample, and missing scores are passed over", {
  holes <- replace(scores, c(1, 64:126), NA)
  methods <- list(whole = scores, holes = holes[63:1, ])
  fit <- expect_silent(evaluate_population_scores(methods, pcs))
  expected <- c(cor(scores[-1, 1], pcs[-1, 1]), NA, cor(scores[, 3], pcs[, 3]))^2
  expect_close(fit$accuracy$r2[4:6], expected, 1e-12)
  expect_error(evaluate_population_scores(scores), class = "epiprism_argument")
  expect_error(evaluate_population_scores(scores, pcs[-1, ]), class = "epiprism_samples")
})

test_that("the comparators are the SVD of standardised residuals of the listed probes", {
  beta <- study$beta[, test]
  ids <- study$snp_probes
  beta[ids[1], ] <- 0.4
  beta[ids[2], 1:3] <- NA
  expect_message(
    ours <- population_components(beta, c(ids, "cg00000029"), covariates[4:8], n_components = 4),
    "450 of the 451"
  )
  beta[ids[2], 1:3] <- mean(beta[ids[2], ], na.rm = TRUE)
  z <- scale(residuals(lm(t(beta[ids[-1], ]) ~ ., covariates[4:8]))) * sqrt(63 / 62)
  expected <- prcomp(z)$x[, 1:4]
  signs <- apply(expected, 2, function(x) sign(x[which.max(abs(x))]))
  expect_close(ours, sweep(expected, 2, signs, `*`), 1e-8)
  plain <- population_components(beta, n_components = 2, standardise = FALSE)
  expect_close(abs(plain), abs(prcomp(t(beta))$x[, 1:2]), 1e-8)
})

test_that("a sample with a missing covariate gets no components", {
  covariates$age[2] <- NA
  beta <- study$beta[, test]
  expect_warning(ours <- population_components(beta, NULL, covariates), class = "epiprism_missing")
  expect_true(all(is.na(ours[2, ])))
  expect_identical(ours[-2, ], population_components(beta[, -2], NULL, covariates[-2, ]))
  expect_error(population_components(beta, "cg00000029"), class = "epiprism_overlap")
  expect_error(population_components(beta[, 1]), class = "epiprism_design")
})

test_that("the plots show every correlation and every sample", {
  fit <- evaluate_population_scores(scores, pcs, group = covariates$group)
  drawn <- function(plot) ggplot2::ggplot_build(plot)$data[[1]]
  expect_identical(plot(fit)$data$r, as.vector(fit$correlation$Scores))
  expect_identical(nrow(drawn(plot(admixed_model()))), 9L)
  points <- drawn(plot(fit, type = "components"))
  expect_identical(nrow(points), 63L * 4L)
  expect_length(unique(points$colour), length(unique(covariates$group)))
  expect_identical(nrow(drawn(plot(fit, type = "parallel"))), 63L * 6L)
  ungrouped <- evaluate_population_scores(scores, pcs)
  expect_identical(nrow(drawn(plot(ungrouped, type = "components"))), 63L * 4L)
  expect_error(plot(read_population_weights(coef(admixed_model()))), class = "epiprism_argument")
})

test_that("the probes may be listed in a file, with or without a header", {
  path <- withr::local_tempfile(fileext = ".txt")
  expected <- population_components(study$beta[, test], study$snp_probes, n_components = 2)
  for (header in list(NULL, "probe")) {
    writeLines(c(header, study$snp_probes), path)
    expect_identical(
      expect_silent(population_components(study$beta[, test], path, n_components = 2)), expected
    )
  }
})

test_that("the published list of EPISTRUCTURE's probes is read whole", {
  path <- stored_path("data", "population", "epistructure_reference_sites.txt")
  expect_identical(epiprism:::as_probe_list(path), readLines(path))
})

test_that("scores may come with their coverage", {
  score <- function(...) predict(admixed_model(), admixed()$beta, ...)
  evaluate <- function(scores) evaluate_population_scores(scores, admixed()$pcs)
  expect_identical(evaluate(score(coverage = TRUE)), evaluate(score()))
  expect_identical(evaluate(list(Scores = score(coverage = TRUE))), evaluate(score()))
})
