inputs <- training_inputs()
models <- train_with(inputs)

with_missing_calls <- function(plink) {
  counts <- as.matrix(plink)
  replace(counts, sample(length(counts), length(counts) / 30), NA)
}

test_that("training equals the method written out in R, with missing data and covariates", {
  set.seed(1)
  panel <- with_missing_calls(inputs$ld)
  variants <- as.data.frame(inputs$ld)
  cohorts <- lapply(inputs[c("tuning", "validation")], function(cohort) {
    cohort <- rewritten(cohort, with_missing_calls(cohort$genotypes))
    people <- colnames(cohort$methylation)
    cohort$covariates <- data.frame(
      age = rnorm(length(people)), sex = sample(c("F", "M"), length(people), TRUE),
      row.names = people
    )
    cohort$methylation <- cohort$methylation + rep(cohort$covariates$age, each = 4)
    cohort$methylation[2, 1:7] <- NA
    cohort
  })
  mqtl <- transform(inputs$mqtl, n = sample(20000:27750, length(n), TRUE))
  map <- data.frame(chromosome = 1, position = c(1e6, 1.2e6, 1.3e6), cm = c(0, 0.2, 9))
  thetas <- c(0.4, 0.8)
  trained <- train_with(
    inputs,
    mqtl = mqtl, ld = plink_from(panel, variants), tuning = cohorts$tuning, map = map,
    validation = cohorts$validation, theta = thetas, n_lambda = 20, patience = Inf,
    tolerance = 1e-10, ambiguous = "keep"
  )
  fits <- as.data.frame(trained)
  for (cpg in trained$cpgs$CpG) {
    snps <- mqtl[mqtl$cpg == cpg, ]
    cm <- approx(map$position, map$cm, snps$position, rule = 2)$y
    kernel <- exp(-2 * 11400 * unname(as.matrix(dist(cm))) / 100 / 183)
    ld <- crossprod(standardise(panel[, snps$id])) / nrow(panel) * kernel * (kernel >= 1e-3)
    r <- snps$z / sqrt(snps$n - 2 + snps$z^2)
    correlations <- function(cohort, w) {
      y <- cohort$methylation[cpg, ]
      y <- residuals(lm(y ~ age + sex, cohort$covariates, na.action = na.exclude))
      x <- standardise(as.matrix(cohort$genotypes, variants = snps$id))
      drop(suppressWarnings(cor(x %*% w, y, use = "complete.obs")))
    }
    for (penalty in names(method_of_penalty)) {
      paths <- lapply(
        thetas, function(theta) penalised_summary(r, ld, penalty, theta, n_lambda = 20)
      )
      w <- do.call(cbind, lapply(paths, coef))
      scores <- correlations(cohorts$tuning, w)
      best <- which(scores > max(scores, na.rm = TRUE) - 1e-6)[1]
      fit <- fits[fits$CpG == cpg & fits$method == method_of_penalty[[penalty]], ]
      expect_close(weights_on(trained, snps$id, cpg, fit$method), unname(w[, best]), 1e-7)
      rho <- correlations(cohorts$validation, w[, best])
      n <- sum(!is.na(cohorts$validation$methylation[cpg, ]))
      expect_equal(
        c(fit$theta, fit$lambda, fit$tuning_correlation, fit$correlation, fit$r2),
        c(
          rep(thetas, each = 20)[best], rep(paths[[1]]$lambda, 2)[best], scores[best], rho,
          1 - (1 - rho^2) * (n - 1) / (n - 2)
        ),
        tolerance = 1e-6
      )
    }
  }
})

test_that("the default tolerance finds the models of a tight one", {
  exact <- train_with(inputs, tolerance = 1e-10)
  expect_close(models$fits$tuning_correlation, exact$fits$tuning_correlation, 1e-5)
  expect_close(models$weight, exact$weight, 1e-4)
  expect_true(all(models$fits$satisfactory))
})

test_that("more patience can only find a fit that tunes better", {
  scores <- sapply(c(1, 15, Inf), function(patience) {
    train_with(inputs, patience = patience)$fits$tuning_correlation
  })
  expect_true(all(scores[, -1] > scores[, -3] - 1e-6))
  expect_gt(max(scores[, 3] - scores[, 1]), 0.01)
})

test_that("the models survive the store, and go into mwas()", {
  expect_equal(read_models(write_models(models, tempfile())), models)
  gwas <- inputs$mqtl[inputs$mqtl$cpg == "cg_sim01", -1]
  expect_gt(quietly(mwas(models[1], gwas, inputs$ld))$z_best, 30)
})

test_that("the spelling and the order of any one source change nothing", {
  set.seed(2)
  dropping <- function(...) coef(train_with(inputs, ambiguous = "drop", theta = 0.2, ...))
  expected <- dropping()
  mqtl <- inputs$mqtl[sample(nrow(inputs$mqtl)), ]
  mqtl <- respell_alleles(swap_alleles(mqtl, 1:70, "z"), complement, 50:120)
  expect_identical(dropping(mqtl = respell_alleles(mqtl, tolower)), expected)

  recoded <- function(plink) {
    order <- sample(ncol(plink))
    counts <- as.matrix(plink)[, order]
    counts[, 1:100] <- 2L - counts[, 1:100]
    plink_from(counts, swap_alleles(as.data.frame(plink)[order, ], 1:100), rownames(counts))
  }
  tuning <- list(
    genotypes = recoded(inputs$tuning$genotypes),
    methylation = inputs$tuning$methylation[4:1, 120:1]
  )
  expect_identical(dropping(tuning = tuning), expected)
  other <- dropping(ld = recoded(inputs$ld))
  expect_identical(other$id, expected$id)
  signs <- ifelse(other$effect_allele == expected$effect_allele, 1, -1)
  expect_close(other$weight * signs, expected$weight, 1e-5)
})

test_that("windows are inclusive, fall back on the cis flag, and leave out the MHC", {
  set.seed(3)
  position <- c(25e6 - 1, 25e6, 26e6 - 1, 26e6, 34e6, 34e6 + 1, 26e6)
  variants <- data.frame(
    id = letters[1:7], chromosome = rep(6:7, c(6, 1)), position, effect_allele = "A",
    other_allele = "G"
  )
  panel <- plink_from(matrix(rbinom(7 * 500, 2, 0.4), 500), variants)
  mqtl <- data.frame(cpg = "cg1", variants, z = 10, n = 1000, cis = c(FALSE, rep(TRUE, 5), FALSE))
  used <- function(position, ...) {
    positions <- if (!is.null(position)) data.frame(CpG = "cg1", chromosome = "chr6", position)
    fixed <- list(mqtl = mqtl, ld = panel, theta = 0.5, lambda = 0.01, penalties = "lasso")
    paste(coef(train_with(fixed, cpg_positions = positions, ...))$id, collapse = "")
  }
  expect_identical(used(26e6), "bc")
  expect_identical(used(26e6, remove_mhc = FALSE), "bcd")
  expect_identical(used(26e6, window = Inf), "abcf")
  expect_identical(used(NULL), "bcf")
  expect_error(used(30e6, window = 4e6), "in the MHC", class = "epiprism_overlap")
  expect_error(used(NULL, window = 1e4), "cpg_positions", class = "epiprism_positions")
  expect_error(used(NULL, mqtl = mqtl[names(mqtl) != "cis"]), class = "epiprism_positions")
})

test_that("a CpG that cannot be trained gets a status, and the others go on", {
  first <- inputs$mqtl[inputs$mqtl$cpg == "cg_sim01", ]
  first <- first[order(-abs(first$z)), ]
  first <- first[first$effect_allele != complement(first$other_allele), ]
  extra <- c("one", "far", "flat", "unmeasured", "backwards", "silent")
  mqtl <- rbind(
    inputs$mqtl, do.call(rbind, lapply(extra, function(name) transform(first[1, ], cpg = name)))
  )
  mqtl$z[mqtl$cpg == "backwards"] <- -first$z[1]
  mqtl$z[mqtl$cpg == "silent"] <- 0
  positions <- rbind(
    inputs$cpg_positions, data.frame(CpG = extra, chromosome = 1, position = first$position[1])
  )
  positions$position[positions$CpG == "far"] <- 9e6
  cohorts <- lapply(inputs[c("tuning", "validation")], function(cohort) {
    y <- cohort$methylation[1, ]
    cohort$methylation <- rbind(
      cohort$methylation, one = y, far = y, flat = 0.3, backwards = y, silent = y
    )
    cohort
  })
  trained <- train_with(
    c(cohorts, list(mqtl = mqtl, ld = inputs$ld, cpg_positions = positions)),
    cpgs = c(positions$CpG, "absent")
  )
  status <- setNames(trained$cpgs$status, trained$cpgs$CpG)
  expect_identical(
    unname(status[c("far", "flat", "unmeasured", "absent", "one")]),
    c("no cis SNP", rep("no usable methylation", 2), "not in the mQTL table", NA)
  )
  expect_identical(coef(trained[models$cpgs$CpG]), coef(models))
  # Every fit on one SNP ties, so the first that is not 0 wins.
  one <- as.data.frame(trained["one"])
  expect_true(all(one$satisfactory, one$theta == 0.1))
  expect_equal(one$lambda[5], abs(first$z[1]) / sqrt(27748 + first$z[1]^2) * 1e-3^(1 / 99))
  expect_identical(unique(trained["backwards"]$fits$status), "negative correlation")
  expect_identical(unique(trained["silent"]$fits$status), "constant prediction")
})

test_that("a fit that does not converge marks its model, with one warning", {
  seen <- with_conditions(train_with(inputs, max_passes = 1))
  expect_identical(seen$classes, "epiprism_convergence")
  fits <- seen$value$fits
  expect_true(any(!fits$converged))
  expect_identical(fits$status == "did not converge", !fits$converged)
})

test_that("one cohort is split reproducibly, and none leaves R2 unknown", {
  set.seed(4)
  split <- train_with(inputs, validation = NULL)
  state <- .Random.seed
  expect_identical(train_with(inputs, tuning = NULL, validation = inputs$tuning), split)
  expect_identical(.Random.seed, state)
  expect_true(
    all(split$cpgs$n_validation == 60, split$fits$correlation != split$fits$tuning_correlation)
  )
  expect_identical(
    train_with(inputs, tuning = NULL, theta = 0.5, lambda = 0.01)$cpgs$n_validation[1], 130L
  )
  fixed <- train_with(inputs, tuning = NULL, validation = NULL, theta = 0.5, lambda = 0.01)
  expect_true(all(is.na(fixed$fits$r2), fixed$fits$satisfactory))
  expect_error(
    train_with(inputs, tuning = NULL, validation = NULL), "fix one", class = "epiprism_argument"
  )
})

test_that("nobody both tunes and validates, but a shared ID alone is no reason to leave", {
  expect_error(
    train_with(inputs, validation = inputs$tuning), "All 120", class = "epiprism_samples"
  )
  half <- function(people) {
    replace(inputs$tuning, "methylation", list(inputs$tuning$methylation[, people]))
  }
  overlapping <- train_with(inputs, tuning = half(1:70), validation = half(51:120))
  expect_identical(overlapping, train_with(inputs, tuning = half(1:70), validation = half(71:120)))
  counts <- as.matrix(inputs$validation$genotypes)
  rownames(counts) <- paste0("tuning_", 1:130)
  renamed <- rewritten(inputs$validation, counts)
  colnames(renamed$methylation) <- rownames(counts)
  expect_gte(train_with(inputs, validation = renamed)$cpgs$n_validation[1], 125)
})

test_that("bad input stops with its cause", {
  refused <- function(class, pattern, ...) {
    expect_error(train_with(inputs, ...), pattern, class = paste0("epiprism_", class))
  }
  values <- inputs$tuning$methylation
  with_values <- function(values) list(genotypes = inputs$tuning$genotypes, methylation = values)
  refused("argument", "`genotypes`, `methylation`", tuning = values)
  refused("argument", "covars", tuning = c(inputs$tuning, covars = 1))
  refused(
    "overlap", "cg_sim01.*other1", tuning = with_values(`rownames<-`(values, paste0("other", 1:4)))
  )
  refused("samples", "share no sample name", tuning = with_values(inputs$validation$methylation))
  refused("samples", "Only 5 people", tuning = with_values(values[, 1:5]))
  refused("build", "builds", mqtl = transform(inputs$mqtl, position = position + 1000L))
  refused("overlap", "no cis SNP", cpg_positions = transform(inputs$cpg_positions, chromosome = 2))
  refused("columns", "sample size", mqtl = transform(inputs$mqtl, n = NULL))
  refused("argument", "`penalties`", penalties = "ridge")
  refused("argument", "`theta`", theta = -1)
  refused("argument", "`BPPARAM`", BPPARAM = 2)
})

test_that("striding along poor paths finds the fits of the whole grid, with many weights", {
  set.seed(5)
  study <- simulate_mwas(simulate_genotypes(300, 400), 4, 150, h2 = 0.3, p_causal = 0.3)
  dense <- c(study[c("mqtl", "ld")], study$cohorts, list(penalties = c("lasso", "enet")))
  whole <- train_with(dense, patience = Inf)$fits
  expect_gt(min(whole$n_snps), 20)
  strided <- train_with(dense, patience = 100)$fits
  expect_close(strided$tuning_correlation, whole$tuning_correlation, 1e-5)
})

test_that("a row of a file whose sample size overflows is left out", {
  from_file <- function(mqtl) {
    path <- withr::local_tempfile(fileext = ".csv")
    utils::write.csv(mqtl, path, row.names = FALSE, quote = FALSE)
    quietly(train_with(inputs, mqtl = path))
  }
  strongest <- which.max(abs(inputs$mqtl$z))
  spoilt <- inputs$mqtl
  spoilt$n[strongest] <- "91e308"
  expect_identical(coef(from_file(spoilt)), coef(from_file(inputs$mqtl[-strongest, ])))
})
