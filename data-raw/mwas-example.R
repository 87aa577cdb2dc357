# Makes the simulated files in inst/extdata/mwas. Run from the package's root, with it installed.

library(epiprism)
set.seed(2024)
folder <- file.path("inst", "extdata", "mwas")
unlink(folder, recursive = TRUE)
dir.create(folder, recursive = TRUE)
path <- function(name) file.path(folder, name)
write_table <- function(table, name, sep) {
  connection <- if (endsWith(name, ".gz")) gzfile(path(name)) else file(path(name))
  write.table(table, connection, sep = sep, quote = FALSE, row.names = FALSE)
}

panel <- simulate_genotypes(300, 300, chromosomes = 1:3, spacing = 10000, path = path("panel"))
study <- simulate_mwas(
  panel,
  n_cpgs = 24, n_snps = 25, window = 1.2e5, p_causal = 0.3, h2 = rep(c(0.1, 0.05, 0.3, 0.001), 6),
  effect = replace(numeric(24), c(3, 13, 19), c(0.12, -0.15, 0.07)), n_gwas = 20000
)

# The GWAS in GWAS-SSF's columns. It lacks some SNPs, and counts the other allele of half the rest.
gwas <- study$gwas[sort(sample(900, 850)), ]
swap <- runif(850) < 0.5
write_table(with(gwas, data.frame(
  chromosome,
  base_pair_location = position, effect_allele = ifelse(swap, other_allele, effect_allele),
  other_allele = ifelse(swap, effect_allele, other_allele),
  beta = signif(ifelse(swap, -z, z) * 0.007, 4), standard_error = 0.007,
  p_value = signif(2 * pnorm(-abs(z)), 3), rsid = id, n
)), "gwas.tsv.gz", "\t")

write_table(with(study$mqtl[sample(nrow(study$mqtl)), ], data.frame(
  cpg,
  snp = paste0("chr", chromosome, ":", position, ":SNP"), beta_a1 = signif(z * 0.01, 4), se = 0.01,
  samplesize = n, allele1 = effect_allele, allele2 = other_allele, cistrans = cis
)), "mqtl.csv.gz", ",")

variants <- as.data.frame(panel)
knots <- variants[seq(1, 900, by = 20), ]
cm <- ave(rexp(nrow(knots), 5), knots$chromosome, FUN = cumsum)
write_table(
  data.frame(pos = knots$position, chr = knots$chromosome, cM = round(cm, 4)), "map.txt", "\t"
)

# Each model is the true weights seen through noise, with its R2 measured in the validation cohort.
truth <- coef(study$truth)
validation <- study$cohorts$validation
genotypes <- scale(as.matrix(validation$genotypes))
models <- file.path(tempfile(), "")
dir.create(models)
for (cpg in study$cpgs$CpG) {
  own <- truth[truth$CpG == cpg, ]
  snps <- with(own, data.frame(
    SNP = id, SNPChr = chromosome, SNPPos = position, a1 = effect_allele, a2 = other_allele
  ))
  saveRDS(lapply(1:5, function(method) {
    weight <- own$weight + rnorm(nrow(own), sd = 0.02)
    weight <- round(sign(weight) * pmax(abs(weight) - 0.01, 0), 4)
    r <- cor(drop(genotypes[, own$id] %*% weight), validation$methylation[cpg, ])
    list(r > 0, snps, weight, round(1 - (1 - r^2) * 797 / 796, 4), 0.01)
  }), paste0(models, cpg, ".rds"))
}
models <- read_models(models)
models$source <- "simulated"
models$cpgs[c("chromosome", "position")] <- study$cpgs[c("chromosome", "position")]
write_models(models, path("models.epm"))

genes <- sprintf("GENE%02d", 1:24)
write_table(data.frame(CpG = study$cpgs$CpG, gene = genes), "genes.tsv", "\t")
sets <- list(
  set_a = c(3, 19, 6, 10), set_b = c(1, 2, 5, 7, 9), set_c = c(13, 14, 17, 21), set_d = 15:23
)
members <- vapply(sets, function(set) paste(genes[set], collapse = "\t"), "")
writeLines(paste(names(sets), "simulated", members, sep = "\t"), path("sets.gmt"))
