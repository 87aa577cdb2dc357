study <- small_study()
run <- function(models = study$models, gwas = study$gwas, panel = study$panel, ...) {
  quietly(mwas(models, gwas, panel, ...))
}
clean <- run()

# CpGs x methods, from the correlation matrix.
burden_by_hand <- function(gwas) {
  ld <- crossprod(standardise(study$counts)) / nrow(study$counts)
  weights <- study$weights[study$weights$id %in% gwas$id, ]
  fits <- list(weights$CpG, factor(weights$method, mimosa_methods))
  unname(tapply(seq_len(nrow(weights)), fits, function(rows) {
    w <- weights$weight[rows]
    snps <- match(weights$id[rows], study$variants$id)
    sum(w * gwas$z[match(weights$id[rows], gwas$id)]) / sqrt(drop(w %*% ld[snps, snps] %*% w))
  }))
}

test_that("Z is w'z over the root of w'Cw, and models are combined by their R2", {
  z <- burden_by_hand(study$gwas)
  expect_close(z_columns(clean), z, 1e-12)
  r2 <- matrix(study$models$fits$r2, ncol = 5L, byrow = TRUE)
  statistic <- rowSums(r2 * tan((0.5 - 2 * pnorm(-abs(z))) * pi)) / rowSums(r2)
  expect_equal(clean$p_ACAT, pcauchy(statistic, lower.tail = FALSE), tolerance = 1e-7)
  expect_identical(clean$model_best, mimosa_methods[max.col(r2)])
  expect_equal(clean$p_Union, 2 * pnorm(-abs(z[cbind(1:6, max.col(r2))])))
  expect_identical(names(clean)[1:17], c(
    "CpG", "chromosome", "model_best", "r2_best", paste0("p_", mimosa_methods),
    paste0("z_", mimosa_methods), "p_Union", "p_ACAT", "CpG_pos"
  ))
})

test_that("numerator and variance use the same SNPs, which can be listed", {
  gwas <- study$gwas[c(TRUE, TRUE, FALSE), ]
  result <- run(gwas = gwas, ambiguous = "keep")
  expect_close(z_columns(result), burden_by_hand(gwas), 1e-12)
  snps <- quietly(mwas_snps(study$models, gwas, study$panel, "cg2", ambiguous = "keep"))
  expect_identical(snps$used, snps$id %in% gwas$id)
  expect_identical(unique(snps$reason[!snps$used]), "not in the GWAS")
  expect_identical(result$snps_used[2L], sum(snps$used[snps$method == result$model_best[2L]]))
  expect_identical(result$snps_model, rep(12L, 6L))
})

test_that("swapping, lower-casing or shuffling any one source changes nothing", {
  withr::local_seed(2)
  some <- function(table) which(runif(nrow(table)) < 0.5)
  disguises <- list(
    function(table, signed) swap_alleles(table, some(table), signed),
    function(table, signed) respell_alleles(table, tolower),
    function(table, signed) table[sample(nrow(table)), ],
    function(table, signed) respell_alleles(table, complement, some(table))
  )
  for (i in seq_along(disguises)) {
    rule <- if (i == 4L) "drop" else "auto"
    expected <- run(ambiguous = rule)
    variants <- disguises[[i]](cbind(study$variants, sign = 1, row = 1:240), "sign")
    counts <- 1 + sweep(study$counts[, variants$row] - 1, 2L, variants$sign, "*")
    results <- list(
      run(gwas = disguises[[i]](study$gwas, "z"), ambiguous = rule),
      run(
        models = models_from(disguises[[i]](study$weights, "weight"))[clean$CpG], ambiguous = rule
      ),
      run(panel = plink_from(counts, variants[1:5]), ambiguous = rule)
    )
    for (result in results) {
      expect_close(z_columns(result), z_columns(expected), 1e-12)
      expect_close(result$log10_p_ACAT, expected$log10_p_ACAT, 1e-11)
    }
  }
})

test_that("a huge Z keeps a finite log p", {
  result <- run(gwas = transform(study$gwas, z = 200 * z))
  expect_true(any(result$p_ACAT == 0))
  expect_true(all(is.finite(result$log10_p_ACAT)))
  expect_equal(result$log10_p_Union, (log(2) + pnorm(-abs(result$z_best), log.p = TRUE)) / log(10))
  expect_error(cauchy_log_p(t(0.1), t(1)), class = "epiprism_argument")
  expect_error(cauchy_log_p(t(-1), t(-1)), class = "epiprism_argument")
})

test_that("a bad model marks its own row", {
  variants <- study$variants
  variants[1:3, c("effect_allele", "other_allele")] <- list("A", "G")
  counts <- study$counts
  counts[, 2L] <- counts[, 1L]
  counts[, 3L] <- 1
  fit <- function(cpg, rows, weight, method = "LASSO") {
    data.frame(CpG = cpg, method, variants[rows, ], weight)
  }
  weights <- rbind(
    fit("cancels", 1:2, c(0.3, -0.3)), fit("constant", 3, 1), fit("diverged", 1, 10),
    fit("zero", 1:2, c(0, NA)), fit("one", 1, -0.2), fit("one", 2, Inf, "MCP"),
    transform(fit("absent", 1, 1), id = "rs0", position = 5L),
    fit("twice", c(1, 1, 2, 2), c(1, 1, 2, 3))
  )
  gwas <- cbind(variants, z = c(1:239, -1))
  result <- run(models_from(weights), gwas, plink_from(counts, variants))
  none <- "no SNP in both the GWAS and the panel"
  expect_identical(result$status, c(
    "no variance in the panel", none, "no satisfactory model", "no satisfactory model", "ok", none,
    "ok"
  ))
  expect_equal(result$z_best, c(NA, NA, NA, NA, -1, NA, 1))
  expect_equal(result$p_ACAT[5L], 2 * pnorm(-1))
  expect_identical(result$failed_models[c(3L, 5L)], c("LASSO: diverged", "MCP: diverged"))
  expect_error(run(models_from(fit("zero", 1, 0))), class = "epiprism_models")
})

test_that("several traits equal one call for each, with one note of each kind", {
  traits <- list(
    all = study$gwas, part = study$gwas[-(1:50), ], negated = transform(study$gwas, z = -z)
  )
  seen <- with_conditions(mwas(study$models, traits, study$panel))
  expect_identical(seen$classes, "epiprism_alignment")
  for (name in names(traits)) {
    own <- seen$value[seen$value$trait == name, -1L]
    expect_equal(as.list(own), as.list(run(gwas = traits[[name]])), ignore_attr = TRUE)
  }
  expect_identical(rownames(attr(seen$value, "alignment")), c("models", names(traits)))
})

test_that("files for each chromosome equal one file", {
  folder <- withr::local_tempdir()
  for (chromosome in 1:2) {
    rows <- which(study$variants$chromosome == chromosome)
    counts <- function(some) study$counts[, rows[some]]
    write_plink(file.path(folder, paste0("eur.", chromosome)), study$variants[rows, ], 1:61, counts)
    gwas <- setNames(study$gwas[rows, c(1, 2, 4:6)], c("SNP", "CHR", "A1", "A2", "Z"))
    file.copy(table_file(gwas), file.path(folder, sprintf("ldl-%d.sumstats", chromosome)))
  }
  result <- run(gwas = file.path(folder, "ldl"), panel = file.path(folder, "eur."))
  expect_close(z_columns(result), z_columns(clean), 1e-12)
})

test_that("threads and clusters change nothing", {
  large <- small_study(people = 803, snps = 3000, cpgs = 150)
  traits <- list(large$gwas, large$gwas[-(1:500), ])
  one <- run(large$models, traits, large$panel, threads = 1)
  expect_identical(run(large$models, traits, large$panel, threads = 2), one)
  skip_if_not_installed("BiocParallel")
  skip_on_os("windows")
  cluster <- BiocParallel::MulticoreParam(2)
  expect_identical(run(large$models, traits, large$panel, BPPARAM = cluster), one)
  expect_error(run(BPPARAM = 2), class = "epiprism_argument")
})

test_that("positions come from the user's table, and flag the MHC", {
  positions <- data.frame(probe = c("cg2", "cg1"), chr = "chr6", pos = c(30e6, 40e6))
  result <- run(cpg_positions = positions)
  expect_identical(result$CpG_pos, c(40000000L, 30000000L, rep(NA, 4L)))
  expect_identical(result$mhc, c(FALSE, TRUE, rep(FALSE, 4L)))
  expect_identical(clean$chromosome, rep(1:2, each = 3L))
})

test_that("per-allele weights agree between a panel and its covariances", {
  weights <- transform(study$weights[study$weights$method == "MCP", ], method = "PredictDB")
  models <- models_from(weights, methods = "PredictDB", per_allele = TRUE)
  counts <- apply(study$counts, 2L, function(x) replace(x, is.na(x), mean(x, na.rm = TRUE)))
  covariance <- stats::cov(`colnames<-`(counts, study$variants$id))
  pairs <- merge(weights[c("CpG", "id")], weights[c("CpG", "id")], by = "CpG")
  pairs <- setNames(pairs[pairs$id.x <= pairs$id.y, ], c("GENE", "RSID1", "RSID2"))
  pairs$VALUE <- covariance[as.matrix(pairs[2:3])]
  gwas <- study$gwas[c(TRUE, TRUE, FALSE), ]
  from_file <- run(models, gwas, table_file(pairs, " "), ambiguous = "keep")
  expect_close(from_file$z_best, run(models, gwas, ambiguous = "keep")$z_best, 1e-10)
  cut <- table_file(pairs[-which(pairs$RSID1 != pairs$RSID2)[1L], ])
  expect_error(run(models, gwas, cut), class = "epiprism_damaged")
})

test_that("tests on under half of a model's SNPs are counted in a note", {
  gwas <- study$gwas[-(5:40), ]
  seen <- with_conditions(mwas(study$models, gwas, study$panel, ambiguous = "keep"))
  expect_match(seen$messages[seen$classes == "epiprism_coverage"], "^1 of the 6 tests")
})

test_that("mwas_snps() takes the significant CpGs of a result", {
  result <- quietly(mwas(study$models, study$gwas, study$panel))
  follow <- function(cpgs) quietly(mwas_snps(study$models, study$gwas, study$panel, cpgs))
  result$significant <- result$CpG %in% c("cg2", "cg5")
  expect_identical(follow(result), follow(c("cg2", "cg5", "cg2")))
  expect_error(follow(result[1, ]), "no significant", class = "epiprism_empty")
})
