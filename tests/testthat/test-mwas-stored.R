real_panel <- function() read_plink(genetics_path("eur_chr20"))

burden_inputs <- function() {
  snps <- stored_mwas("ld")$snps
  burden <- stored_mwas("burden")
  variants <- data.frame(
    id = snps$id, chromosome = 20L, position = snps$pos, effect_allele = snps$a1,
    other_allele = snps$a2
  )
  methods <- c(enet = "ElNet", mnet = "MNet", scad = "SCAD", mcp = "MCP", lasso = "LASSO")
  weights <- do.call(rbind, lapply(colnames(burden$w), function(name) {
    data.frame(
      CpG = "cg1", method = methods[[name]], variants, weight = burden$w[, name],
      r2 = burden$r2[[name]]
    )
  }))
  folder <- write_models(models_from(weights), tempfile(), "mimosa")
  list(variants = variants, weights = weights, folder = folder, methods = methods[names(burden$z)])
}

test_that("real genotypes, their LD and their genetic positions are read as PLINK reads them", {
  panel <- real_panel()
  stored <- stored_mwas("bed")
  counts <- as.matrix(panel)
  expect_identical(dim(panel), stored$dim)
  expect_equal(unname(counts[1:8, 1:6]), unname(stored$first))
  expect_equal(unname(colSums(counts)), unname(stored$a1_count))
  ld <- stored_mwas("ld")
  x <- read_genotypes(panel, ld$snps$bim_row, standardised = TRUE)
  expect_close(crossprod(x) / nrow(x), unname(ld$raw), 1e-12)
  cm <- genetic_positions(genetics_path("chr20.b37.gmap"), panel)
  expect_close(cm[ld$snps$bim_row], ld$snps$cm, 1e-12)
})

test_that("the burden test and its combination give the stored answers", {
  stored <- stored_mwas("burden")
  input <- burden_inputs()
  gwas <- cbind(input$variants, z = stored$gwas_z)
  all <- quietly(mwas(read_models(input$folder, min_r2 = 0), gwas, real_panel()))
  expect_close(unname(unlist(all[paste0("z_", input$methods)])), unname(stored$z), 1e-8)
  expect_close(unname(unlist(all[paste0("p_", input$methods)]) / stored$p), rep(1, 5), 1e-8)
  usual <- quietly(mwas(input$folder, gwas, real_panel()))
  expect_true(is.na(usual$z_SCAD))
  expect_close(usual$p_ACAT / stored$p_acat, 1, 1e-8)
})

test_that("individual-level tests give the stored regressions", {
  stored <- stored_mwas("glm")
  models <- read_models(burden_inputs()$folder, methods = "LASSO")
  expect_close(c(quietly(predict(models, real_panel()))), unname(stored$score), 1e-10)
  for (family in c("gaussian", "binomial")) {
    trait <- if (family == "gaussian") stored$y else stored$case
    result <- quietly(mwas_individual(models, real_panel(), trait, stored$covariates))
    found <- unlist(result[c("estimate", "se", "z_best", "p_ACAT")])
    expect_close(unname(found / stored[[family]]), rep(1, 4), 1e-6, family)
  }
})

test_that("a folder in MIMOSA's layout gives the stored rows", {
  stored <- stored_mwas("mimosa")
  folder <- genetics_path("mimosa_layout")
  result <- quietly(mwas(folder, file.path(folder, "trait"), genetics_path("eur_chr20")))
  expect_equal(as.list(result)[names(stored)], as.list(stored), tolerance = 1e-8)
  expect_close(result$p_ACAT / stored$p_ACAT, c(1, 1), 1e-8)
})

test_that("the Cauchy combination agrees with 400-digit arithmetic", {
  for (case in stored_mwas("acat")) {
    log_p <- if (is.null(case$z)) log(case$p) else log(2) + pnorm(-abs(case$z), log.p = TRUE)
    combined <- cauchy_log_p(t(log_p), t(case$weights)) / log(10)
    if (case$log10_combined == -Inf) {
      expect_identical(combined, -Inf)
    } else {
      expect_close(combined, case$log10_combined, 1e-9)
    }
  }
})

test_that("2ScML gives its authors' estimates", {
  stored <- stored_mwas("tscml")
  for (case in stored$cases) {
    fit <- with(case, fit_2scml(
      r_exposure, r_outcome, n1, n2, unname(stored$Sigma), stored$n_ref, stored$relevant
    ))
    expect_close(fit$noise, c(case$sigma1_sq, case$sigma2_sq), 1e-6)
    for (name in c("gamma", "beta", "alpha")) expect_close(fit[[name]], case[[name]], 1e-6, name)
    expect_close(fit$bic, case$bic, 1e-4)
    expect_close(fit$var / case$var, 1, 1e-6)
    expect_close(fit$var_corrected / case$var_corrected, 1, 1e-3)
  }
})

test_that("enrichment agrees with an enumeration of all sets", {
  stored <- stored_mwas("gsea")
  withr::local_seed(1)
  result <- mwas_enrichment(stored$stats, stored$sets, n_permutations = 1e5)
  result <- result[match(rownames(stored$result), result$set), ]
  expect_close(result$ES, stored$result$ES, 1e-12)
  # Rounding gave a sign to some of the 76 sets whose excursions tie, which moves NES by 0.4%.
  expect_close(result$NES / stored$result$NES, rep(1, 3), 0.01)
  p <- stored$result$p
  expect_lt(max(abs(result$p - p) / sqrt(p * (1 - p) / 4e4)), 4)
})

test_that("each stored pair of alleles gets its sign and its reason", {
  stored <- stored_mwas("harmonise")
  for (i in seq_len(nrow(stored))) {
    with(stored[i, ], {
      # A second SNP, which matches, keeps the call from stopping.
      panel <- pack_variants(c("a", "b"), 1, 1:2, c(panel_a1, "A"), c(panel_a2, "C"))
      source <- pack_variants(
        c("a", "b"), 1, 1:2, c(effect, "A"), c(other, if (is.na(other)) NA else "C")
      )
      rules <- modifyList(allele_rules("drop"), list(one_allele = is.na(other)))
      aligned <- quietly(align_variants(source, panel, c("a", "b"), rules))
      expect_equal(aligned$sign[1L], as.double(sign))
      expect_identical(names(outcome_labels)[aligned$outcome[1L]], reason)
    })
  }
})

test_that("twelve formats of one GWAS give one set of z-scores", {
  stored <- stored_mwas("gwas_same_trait")
  panel <- real_panel()
  rows <- match(stored$id, as.data.frame(panel)$id)
  files <- list.files(genetics_path("gwas_same_trait"), full.names = TRUE)
  expect_length(files, 12L)
  for (file in files) {
    expected <- if (grepl("logistic", file)) stored$z_binary else stored$z_quantitative
    table <- quietly(read_sumstats(file))
    as_read <- utils::read.table(
      file, header = TRUE, comment.char = "", sep = if (grepl("finngen", file)) "\t" else ""
    )
    for (gwas in list(file, table, as_read)) {
      aligned <- quietly(align_gwas(gwas, panel$variants, "", allele_rules(), 1L))
      expect_close(aligned$z[rows], expected, 5e-3, basename(file))
    }
  }
})

test_that("the first lines of genuine GWAS files give the stored alleles and z-scores", {
  stored <- stored_mwas("gwas_real")
  for (name in names(stored)) {
    table <- quietly(read_sumstats(genetics_path("gwas_real", name)))
    expect_identical(table$effect_allele, stored[[name]]$effect_allele, label = name)
    expect_identical(table$other_allele, stored[[name]]$other_allele, label = name)
    expect_close(table$z, stored[[name]]$z, 1e-5, name)
  }
})

test_that("FUSION's weights give FUSION's z-scores", {
  stored <- stored_mwas("fusion")
  for (requested in unique(stored$requested)) {
    expected <- stored[stored$requested == requested, ]
    models <- read_models(genetics_path("fusion"), methods = if (requested != "best") requested)
    result <- quietly(
      mwas(models, genetics_path("fusion", "gwas.sumstats.gz"), genetics_path("fusion", "ldref"))
    )
    result <- result[match(expected$id, result$CpG), ]
    expect_close(result$z_best, expected$z, 1e-6, requested)
    if (requested == "best") expect_identical(result$model_best, expected$model)
  }
})

test_that("PredictDB's models and covariances give S-PrediXcan's z-scores", {
  skip_if_not_installed("RSQLite")
  stored <- stored_mwas("predictdb")
  files <- genetics_path("predictdb", c("TW_Whole_Blood_0.5.db", "TW_Whole_Blood.txt.gz"))
  result <- quietly(mwas(files[1L], stored$gwas, files[2L]))
  expect_close(result$z_best[match(names(stored$z), result$CpG)], unname(stored$z), 1e-6)
})

test_that("both layouts of GoDMC give the same rows", {
  api <- quietly(read_mqtl(genetics_path("godmc_api_cg19473623.tsv")))
  bulk <- quietly(read_mqtl(genetics_path("godmc_assoc_meta_layout.csv")))
  raw <- utils::read.csv(genetics_path("godmc_assoc_meta_layout.csv"))
  expect_equal(bulk$z, raw$beta_a1 / raw$se)
  expect_identical(bulk$effect_allele, raw$allele1)
  expect_identical(as.list(api)[names(api) != "id"], as.list(bulk)[names(bulk) != "id"])
  expect_identical(api$id[1L], "rs17164011")
})

test_that("under null traits on real LD, one test in twenty has p below 0.05", {
  withr::local_seed(1)
  panel <- real_panel()
  study <- simulate_mwas(panel, n_cpgs = 30, n_snps = 100, window = 5e4, cohorts = NULL)
  variants <- as.data.frame(panel)[1:5]
  rows <- which(variants$id %in% coef(study$truth)$id)
  x <- read_genotypes(panel, rows, standardised = TRUE)
  traits <- replicate(400, simplify = FALSE, {
    z <- marginal_z(x, draw_outcome(draw_people(10000, nrow(x)), 0, 1))
    cbind(variants[rows, ], z = z)
  })
  result <- quietly(mwas(study$truth, traits, panel))
  expect_gt(mean(result$p_ACAT < 0.05), 0.04)
  expect_lt(mean(result$p_ACAT < 0.05), 0.06)
})
