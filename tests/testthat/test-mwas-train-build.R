# `n` CpGs 400 kb apart on each chromosome, with SNPs every 20 kb or so. A CpG's strongest mQTL is
# `offsets(n)` from it, and the table has the SNPs within `reach` of the CpG, or of that mQTL.
placed_study <- function(n, offsets, reach = 1e6, around = c("cpg", "mqtl"), chromosomes = 1) {
  panel <- simulate_genotypes(20, 20 * n + 300, chromosomes, spacing = 2e4)
  variants <- as.data.frame(panel)[1:5]
  cpgs <- expand.grid(position = 3e6 + 4e5 * seq_len(n), chromosome = chromosomes)
  cpgs$CpG <- paste0("cg", seq_len(nrow(cpgs)))
  strongest <- cpgs$position + offsets(nrow(cpgs))
  centre <- if (around[1] == "cpg") cpgs$position else strongest
  mqtl <- do.call(rbind, lapply(seq_len(nrow(cpgs)), function(i) {
    own <- variants[variants$chromosome == cpgs$chromosome[i], ]
    own <- own[abs(own$position - centre[i]) <= reach, ]
    z <- 5 + 20 * exp(-abs(own$position - strongest[i]) / 5e4)
    if (nrow(own) > 0) data.frame(cpg = cpgs$CpG[i], own, z, n = 5000, cis = TRUE, signed = TRUE)
  }))
  list(
    mqtl = mqtl, ld = panel, cpg_positions = cpgs, theta = 0.5, lambda = 0.2, penalties = "lasso",
    ambiguous = "keep"
  )
}

near <- function(n) 1.5e4 * rt(n, 1.5)
anywhere <- function(n) runif(n, -1e6, 1e6)

moved_by <- function(study, bases, rows = TRUE) {
  study$cpg_positions$position[rows] <- study$cpg_positions$position[rows] + bases
  study
}

expect_other_build <- function(study, pattern) {
  testthat::expect_error(train_with(study), pattern, class = "epiprism_build")
}

test_that("a table of significant pairs shows a shift by where its strongest mQTLs are", {
  set.seed(1)
  study <- placed_study(30, near, reach = 1.5e5, around = "mqtl")
  expect_s3_class(train_with(study), "epiprism_models")
  for (bases in c(-5e5, 1.2e5, 1.5e6)) expect_other_build(moved_by(study, bases), "strongest mQTL")
  expect_other_build(moved_by(study, 4e5), "about (3[89]|4[01])\\d kb")
  study$mqtl$cis <- NULL
  expect_other_build(moved_by(study, 4e5), "check_build")
  expect_s3_class(train_with(moved_by(study, 4e5), check_build = FALSE), "epiprism_models")
})

test_that("a shift on one chromosome of several is enough", {
  set.seed(2)
  study <- placed_study(25, near, reach = 1.5e5, around = "mqtl", chromosomes = 1:4)
  expect_other_build(moved_by(study, 3e5, study$cpg_positions$chromosome == 3), " at 3:")
})

test_that("whole windows show a shift wherever the mQTLs are, and if marked, with two CpGs", {
  set.seed(3)
  study <- placed_study(20, anywhere)
  study$mqtl$cis <- NULL
  expect_other_build(moved_by(study, -1e5), "middle of their SNPs")
  pair <- placed_study(2, anywhere)
  expect_other_build(moved_by(pair, 2e5), "cis windows")
  expect_s3_class(train_with(pair), "epiprism_models")
  # A window that holds all the cis SNPs loses nothing by the shift.
  expect_s3_class(train_with(moved_by(pair, 2e5), window = 2e6), "epiprism_models")
})

test_that("right positions pass, however the mQTLs are spread and wherever the panel ends", {
  set.seed(4)
  for (offsets in list(near, anywhere, function(n) sample(c(-3e5, 3e5), n, TRUE))) {
    for (around in c("cpg", "mqtl")) {
      study <- placed_study(40, offsets, reach = 5e5, around, chromosomes = 1:2)
      expect_s3_class(train_with(study), "epiprism_models")
    }
  }
  population <- simulate_genotypes(20, 200, chromosomes = 1:3, spacing = 9500)
  study <- simulate_mwas(population, 30, window = Inf, cohorts = NULL)
  models <- train_with(study[c("mqtl", "ld")], cpg_positions = study$cpgs, theta = 1, lambda = 0.1)
  expect_s3_class(models, "epiprism_models")
})

test_that("offsets that are spread evenly about 0, the worst case, raise no false alarm", {
  set.seed(5)
  alarms <- replicate(300, {
    sites <- list(chromosome = rep(1, 15), position = 1e6 * 1:15, strength = runif(15))
    length(shifted_together(sites, sites$position + runif(15, -2e5, 2e5)))
  })
  expect_identical(sum(alarms), 0L)
})

test_that("real meQTLs pass at their own positions, and not half a megabase away", {
  real <- real_meqtl()
  study <- list(
    mqtl = real$mqtl(abs(real$r) > 0.55), ld = real$panel, theta = 0.5, lambda = 0.1,
    cpg_positions = data.frame(CpG = rownames(real$r), chromosome = 1, position = real$cpgs$pos)
  )
  expect_s3_class(train_with(study), "epiprism_models")
  expect_other_build(moved_by(study, -5e5), "strongest mQTL")
})
