running_sum <- function(scores, members) {
  inside <- names(sort(scores, decreasing = TRUE)) %in% members
  sizes <- abs(sort(scores, decreasing = TRUE))
  walk <- cumsum(ifelse(inside, sizes / sum(sizes[inside]), -1 / sum(!inside)))
  if (abs(sum(range(walk))) < 1e-12) 0 else unname(walk[which.max(abs(walk))])
}

test_that("enrichment scores and p-values agree with a plain walk over every set", {
  withr::local_seed(1)
  scores <- setNames(rnorm(14), letters[1:14])
  ranked <- names(sort(scores, decreasing = TRUE))
  sets <- list(top = ranked[c(1, 2, 9)], bottom = ranked[c(3, 12:14)], all = ranked, none = "z")
  result <- mwas_enrichment(scores, sets, n_permutations = 40000)
  expect_setequal(result$set, c("top", "bottom"))
  for (name in result$set) {
    row <- result[result$set == name, ]
    expect_equal(row$ES, running_sum(scores, sets[[name]]), tolerance = 1e-12)
    null <- sign(row$ES) * utils::combn(ranked, row$size, running_sum, scores = scores)
    expect_close(row$p, mean(null[null >= 0] >= abs(row$ES) - 1e-12), 0.01)
    expect_close(row$NES, row$ES / mean(null[null >= 0]), 0.02)
  }
  edges <- setNames(strsplit(result$leading_edge, ";"), result$set)
  expect_identical(edges[c("top", "bottom")], list(top = ranked[1:2], bottom = ranked[14:12]))
  expect_equal(result$fdr, p.adjust(result$p, "BH"))
  seeded <- function(threads) withr::with_seed(2, mwas_enrichment(scores, sets, threads = threads))
  expect_identical(seeded(1), seeded(2))
  expect_error(mwas_enrichment(scores, list(a = "z")), class = "epiprism_overlap")
})

test_that("a gene takes the Z of its best-predicted CpG, from any form of annotation", {
  result <- data.frame(
    CpG = paste0("cg", 1:4), r2_best = c(0.1, 0.3, 0.2, 0.9), z_best = c(9, 1, -2, NA)
  )
  joined <- c(cg1 = "A;A;B", cg2 = "A", cg3 = "C; B", cg4 = "A", cg5 = "")
  table <- data.frame(CHR = 1, UCSC_RefGene_Name = joined, IlmnID = names(joined), row.names = NULL)
  forms <- list(joined, strsplit(joined, ";"), table, table_file(table, ","), cbind(gene = joined))
  for (genes in forms) {
    expect_identical(gene_scores(result, genes), c(A = 1, B = -2, C = -2))
  }
  expect_error(gene_scores(result, c(cg9 = "A")), class = "epiprism_overlap")
  links <- as_gene_links(c(cg00000029 = "A"), c("cg00000029_TC21", "cg00000029_TC22"))
  expect_identical(links$row, 1:2)
})

test_that("gene sets are read from a GMT file, a table or a list", {
  sets <- list(`one, two` = c("A", "B"), three = "C")
  path <- text_file("\"one, two\"\t\tA\tB\tA\r", "", "three\tabout\tC\t\t\r", ending = ".gmt")
  expect_identical(read_gmt(path), sets)
  table <- data.frame(gene = c("A", "B", "C"), set = rep(names(sets), 2:1))
  expect_identical(as_gene_sets(table), sets)
  expect_error(read_gmt(text_file("one,about,A,B")), "line 1", class = "epiprism_file")
  expect_error(read_gmt(text_file("one\t\tA", "one\t\tB")), class = "epiprism_sets")
  headed <- text_file("Name\tDescription\tGene 1\tGene 2", "one\t\tA\tB")
  expect_identical(quietly(read_gmt(headed)), list(one = c("A", "B")))
  expect_error(read_gmt(text_file("one\tA", "one\tB")), "no genes", class = "epiprism_file")
})

test_that("2ScML finds the effect, and the SNP that acts directly", {
  withr::local_seed(1)
  panel <- simulate_genotypes(n = 1500, n_snps = 20, spacing = 2e5)
  variants <- as.data.frame(panel)[1:5]
  x <- read_genotypes(panel, 1:20, standardised = TRUE)
  methylation <- drop(x[, 1:10] %*% rep(c(0.12, -0.12), 5))
  z <- function(n, genetic) {
    marginal_z(x, draw_outcome(draw_people(n, 1500), genetic, 1 - mean(genetic^2)))
  }
  mqtl <- rbind(
    data.frame(cpg = "cg1", variants, z = z(1e6, methylation), n = 1e6),
    data.frame(cpg = "cg2", variants[1:2, ], z = 9, n = 30000)
  )
  gwas <- cbind(variants, z = z(1e5, 0.2 * methylation + 0.05 * x[, 3L]))
  check <- function(...) {
    quietly(mwas_sensitivity(mqtl, gwas, panel, paste0("cg", 1:3), ambiguous = "keep", ...))
  }
  result <- check(n_gwas = 1e5)
  expect_identical(result$status, c("ok", "fewer than 3 relevant SNPs", "no mQTL in the panel"))
  expect_identical(result$invalid, c("sim3", NA, NA))
  expect_lt(abs(result$estimate[1L] - 0.2), 3 * result$se[1L])
  expect_lt(result$se[1L], 0.02)
  expect_error(check(), "n_gwas", class = "epiprism_columns")
})

test_that("the simulator has the stated heritability, effects and null", {
  withr::local_seed(1)
  population <- simulate_genotypes(n = 300, n_snps = 3000, spacing = 20000)
  effect <- c(0.2, -0.2, numeric(98))
  study <- simulate_mwas(
    population, 100, 10, 0.3, 0.5, effect, window = 2e5, n_gwas = 20000, cohorts = c(test = 2000)
  )
  expect_close(unname(rowMeans(quietly(predict(study$truth, population))^2)), rep(0.3, 100), 1e-10)
  cohort <- study$cohorts$test
  expect_close(mean(apply(cohort$methylation, 1L, var)), 1, 0.02)
  z <- quietly(mwas(study$truth, study$gwas, population))$z_best
  expect_close(z[1:2], effect[1:2] * sqrt(20000 * 0.3), 4)
  direct <- quietly(mwas_individual(study$truth, cohort$genotypes, cohort$trait))
  expect_close(direct$estimate[1:2], effect[1:2], 0.15)
  null <- simulate_mwas(population, 100, 10, h2 = 0, window = 2e5, cohorts = NULL)
  expect_close(sd(null$mqtl$z), 1, 0.08)
  # The z-scores of one GWAS span only 300 dimensions, so their SD has an SE of 0.04.
  expect_close(sd(null$gwas$z), 1, 0.15)
  expect_error(simulate_mwas(population, effect = 0.5), class = "epiprism_argument")
})

test_that("instruments are pruned as a search over their genotypes would", {
  study <- small_study(people = 203)
  x <- standardise(study$counts) / sqrt(203)
  order <- withr::with_seed(1, sample(120L))
  kept <- integer()
  for (snp in order) {
    left <- if (length(kept) > 0) sum(qr.resid(qr(x[, kept]), x[, snp])^2) else 1
    if (left > 0.1 && all(crossprod(x[, kept], x[, snp])^2 < 0.8)) kept <- c(kept, snp)
  }
  for (most in c(5L, 200L)) {
    pruned <- rust(
      wrap__prune_snps, bed = study$panel$bed, rows = list(order), max_r2 = 0.8, most = most,
      runtime = runtime(1)
    )
    pruned <- pruned[[1]]
    expect_identical(order[pruned$kept], head(kept, most))
    expect_close(pruned$ld, c(crossprod(x[, head(kept, most)])), 1e-12)
  }
})
