study <- small_study()
models <- study$models

test_that("a store gives back the models that went in", {
  models$cpgs$CpG[1L] <- "g\u00e8ne"
  models$fits$note <- c(NA, "NA", rep("", 28L))
  path <- write_models(models, tempfile())
  expect_identical(read_models(path), models)
  saveRDS(models, path <- tempfile(fileext = ".rds"))
  expect_identical(read_models(path), models)
  expect_identical(read_models(write_models(models[integer()], tempfile())), models[integer()])
})

test_that("a store is replaced only on request, and never in part", {
  folder <- withr::local_tempdir()
  path <- write_models(models, file.path(folder, "models.epm"))
  expect_error(write_models(models[1L], path), class = "epiprism_exists")
  expect_error(write_atomically(path, function(draft) {
    writeLines("half", draft)
    stop("killed")
  }), "killed")
  expect_identical(read_models(path), models)
  expect_identical(list.files(folder, all.files = TRUE, no.. = TRUE), "models.epm")
  expect_identical(read_models(write_models(models[1L], path, overwrite = TRUE)), models[1L])
  expect_error(write_models(models, file.path(folder, "no", "such")), class = "epiprism_file")
})

test_that("a store that is cut short, changed or too new is refused", {
  path <- write_models(models, tempfile())
  bytes <- readBin(path, "raw", file.size(path))
  for (at in c(3L, 18L, 22L, 40L, length(bytes) %/% 2L, length(bytes))) {
    writeBin(bytes[seq_len(at - 1L)], path)
    expect_error(read_models(path), class = "epiprism_damaged")
    writeBin(replace(bytes, at, !bytes[at]), path)
    expect_error(
      read_models(path), class = if (at == 18L) "epiprism_format" else "epiprism_damaged"
    )
  }
})

test_that("models can be split, joined and shown", {
  joined <- c(models[c("cg1", "cg2")], models[-(1:2)])
  expect_identical(coef(joined), coef(models))
  expect_identical(as.data.frame(joined), as.data.frame(models))
  expect_equal(coef(models), study$weights[names(coef(models))], ignore_attr = TRUE)
  expect_error(c(models, models[1L]), class = "epiprism_models")
  expect_error(models["cg0"], class = "epiprism_argument")
  boxes <- plot(models)$data
  expect_equal(boxes$middle[1:5], unname(apply(matrix(models$fits$r2, 5L), 1L, median)))
  expect_output(print(models), "6 CpGs, 6 with a satisfactory model")
})

test_that("MIMOSA's layout is written and read back", {
  folder <- write_models(models, tempfile(), "mimosa")
  expect_identical(coef(read_models(folder)), coef(models))
  expect_identical(read_models(folder, min_r2 = 0.2)$fits$satisfactory, models$fits$r2 > 0.2)
  expect_error(write_models(models, folder, "mimosa"), class = "epiprism_exists")
  models$cpgs$CpG[1L] <- "../outside"
  expect_error(write_models(models, tempfile(), "mimosa"), class = "epiprism_models")
})

test_that("a bad file or entry of a MIMOSA folder marks only itself", {
  folder <- write_models(models, tempfile(), "mimosa")
  file <- function(cpg) file.path(folder, paste0(cpg, ".rds"))
  writeLines("not an R object", file("cg1"))
  content <- unname(readRDS(file("cg2")))
  content[[1L]] <- list(FALSE, "anything")
  content[[2L]][[3L]] <- 1:3
  content[[3L]][[4L]] <- numeric()
  content[[4L]][[3L]] <- cbind(replace(content[[4L]][[3L]], 1L, NA))
  saveRDS(c(content, "extra"), file("cg2"))
  expect_warning(read <- read_models(folder), "1 of 6", class = "epiprism_models")
  expect_identical(read$fits$status[1:5], c("unusable", "malformed", "unusable", "ok", "ok"))
  expect_identical(read$fits$n_snps[4:5], c(11L, 12L))
  result <- quietly(mwas(read, study$gwas, study$panel))
  expect_match(result$status[1L], "^unreadable")
  expect_identical(result$status[-1L], rep("ok", 5L))
  expect_error(read_models(file("cg1")), class = "epiprism_models")
})

test_that("FUSION's files are read as data, and top1 keeps one SNP", {
  folder <- withr::local_tempdir()
  held <- new.env()
  held$snps <- with(
    study$variants[1:3, ], data.frame(chromosome, id, 0, position, effect_allele, other_allele)
  )
  held$wgt.matrix <- cbind(top1 = c(3, -25, 4), enet = c(0.1, NA, 0.2))
  held$cv.performance <- rbind(rsq = c(top1 = 0.1, enet = 0.2), pval = c(1e-9, 1e-3))
  save(list = ls(held), envir = held, file = file.path(folder, "A.wgt.RDat"))
  delayedAssign("snps", Sys.setenv(EPIPRISM_RAN = "yes"), baseenv(), held)
  save(list = ls(held), envir = held, file = file.path(folder, "B.wgt.RDat"), eval.promises = FALSE)
  index <- text_file(
    "WGT ID CHR P0 P1", "A.wgt.RDat A 1 5 9", "B.wgt.RDat B 1 7 9", ending = ".pos"
  )
  expect_warning(read <- read_models(index, weights_dir = folder), class = "epiprism_models")
  expect_identical(Sys.getenv("EPIPRISM_RAN"), "")
  expect_false(exists("wgt.matrix", globalenv()))
  expect_identical(coef(read)$weight, c(-25, 0.1, 0.2))
  expect_identical(read$fits$method[best_fits(read)], c("top1", NA))
  expect_identical(read$cpgs$position, c(5L, 7L))
})

saved_objects <- function(name, ...) {
  path <- file.path(tempfile(), name)
  dir.create(dirname(path))
  save(list = ...names(), envir = list2env(list(...)), file = path)
  path
}

test_that("every top1 model is its strongest SNP among those of the panel", {
  kept <- paste0(study$variants$effect_allele, study$variants$other_allele) %in% c("AG", "CT")
  gwas <- study$gwas[kept, ][1:4, ]
  snps <- with(gwas, data.frame(chromosome, id, 0, position, effect_allele, other_allele))
  snps[4L, c("id", "position")] <- list("absent", 5)
  read <- read_models(saved_objects(
    "A.wgt.RDat", snps = snps, wgt.matrix = cbind(top1 = c(3, -5, 4, 12), top1.as = c(11, 2, 1, 0)),
    cv.performance = rbind(rsq = c(top1 = 0.1, top1.as = 0.2), pval = 1:2 / 10, hap.pval = 2:1 / 99)
  ))
  expect_identical(coef(read)$weight, c(12, 11))
  other <- read_models(saved_objects(
    "B.wgt.RDat", snps = snps, wgt.matrix = cbind(enet = 1:4), cv.performance = rbind(rsq = 0.1)
  ))
  for (given in list(read, c(other, read)["A"], write_models(read, tempfile()))) {
    result <- quietly(mwas(given, study$gwas, study$panel))
    expect_equal(c(result$z_top1, result$z_top1.as), c(-gwas$z[2L], gwas$z[1L]))
    expect_identical(result$model_best, "top1.as")
  }
})

test_that("SUMMIT's published layout is read", {
  snps <- with(study$variants[1:2, ], data.frame(SNP = id, a1 = effect_allele, a2 = other_allele))
  read <- read_models(saved_objects(
    "gene.wgt.RData", snps = snps, out.weight = cbind(SCAD = 1:2 / 10, LASSO = c(0, 0.3)),
    out.r2 = rbind(c(0.1, 0.2))
  ))
  expect_identical(coef(read)$weight, c(0.1, 0.2, 0.3))
  expect_identical(read$fits$r2, c(0.1, 0.2))
  expect_identical(read$fits$method[best_fits(read)], "LASSO")
  in_a_column <- saved_objects(
    "gene.wgt.RData", snps = snps, out.weight = cbind(SCAD = 1:2 / 10, LASSO = c(0, 0.3)),
    out.r2 = cbind(c(0.1, 0.2))
  )
  expect_identical(read_models(in_a_column)$fits$r2, c(0.1, 0.2))
})

test_that("a covariance file may name its SNPs by site, and must hold most of them", {
  skip_if_not_installed("RSQLite")
  sites <- c("chr1_1000_A_G_b38", "chr1_2000_C_T_b38", "chr1_3000_T_G_b38")
  path <- tempfile(fileext = ".db")
  database <- DBI::dbConnect(RSQLite::SQLite(), path)
  DBI::dbWriteTable(database, "weights", data.frame(
    gene = "G", rsid = c("rs1", sites[2L], "rs3"), varID = sites, ref_allele = c("A", "C", "T"),
    eff_allele = c("G", "T", "G"), weight = c(0.5, 0.3, 0.2)
  ))
  DBI::dbWriteTable(database, "extra", data.frame(gene = "G"))
  DBI::dbDisconnect(database)
  gwas <- data.frame(
    id = paste0("rs", 1:3), chromosome = 1, position = 1:3 * 1000,
    effect_allele = c("G", "T", "G"), other_allele = c("A", "C", "T"), z = c(5, -3, 2)
  )
  covariances <- function(ids) {
    text_file("GENE RSID1 RSID2 VALUE", paste("G", ids[c(1, 1, 2)], ids[c(1, 2, 2)], c(4, 1, 3)))
  }
  z <- (0.5 * 2 * 5 - 0.3 * sqrt(3) * 3) / sqrt(0.25 * 4 + 2 * 0.15 + 0.09 * 3)
  expect_equal(quietly(mwas(path, gwas, covariances(sites)))$z_best, z)
  snps <- quietly(mwas_snps(path, gwas, covariances(sites), "G"))
  expect_identical(snps$used, c(TRUE, TRUE, FALSE))
  expect_error(
    mwas(path, gwas, covariances(c("chr1_1001_A_G_b37", sites[2L]))), "lacks 2 of the 3",
    class = "epiprism_overlap"
  )
})

test_that("PredictDB's weights are read per allele", {
  skip_if_not_installed("RSQLite")
  path <- tempfile(fileext = ".db")
  database <- DBI::dbConnect(RSQLite::SQLite(), path)
  DBI::dbWriteTable(database, "weights", data.frame(
    rsid = c("rs1", "rs2", "rs3"), gene = c("B", "A", "B"), weight = c(12, 1, 2), ref_allele = "G",
    eff_allele = "T", varID = paste0("chr3_", 1:3, "_G_T_b37")
  ))
  expect_error(read_models(path), "extra", class = "epiprism_damaged")
  DBI::dbWriteTable(database, "extra", data.frame(gene = c("A", "B"), pred.perf.R2 = c(0.1, 0.2)))
  DBI::dbDisconnect(database)
  read <- read_models(path)
  expect_true(read$per_allele && all(read$fits$satisfactory))
  expect_identical(as.list(coef(read)[c("CpG", "position", "weight")]), list(
    CpG = c("A", "B", "B"), position = c(2L, 1L, 3L), weight = c(1, 12, 2)
  ))
})

test_that("models without a validation R2 are not exported to be lost on reading", {
  models <- models_from(transform(small_study()$weights, r2 = NA))
  folder <- tempfile()
  expect_error(write_models(models, folder, "mimosa"), "Write a store", class = "epiprism_models")
  expect_false(file.exists(folder))
})

test_that("head() and tail() count CpGs, and a misspelt argument is refused", {
  study <- small_study(cpgs = 12)
  expect_identical(head(study$models, 10), study$models[1:10])
  expect_identical(tail(study$models, 2), study$models[11:12])
  expect_identical(tail(study$models, -9), study$models[10:12])
  expect_error(head(study$models, NA), class = "epiprism_argument")
  expect_error(coef(study$models, probes = "cg1"), "probes", class = "epiprism_argument")
  expect_error(predict(study$models, study$panel, metod = "MCP"), class = "epiprism_argument")
})
