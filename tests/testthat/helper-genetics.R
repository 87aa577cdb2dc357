mwas_example <- function(file) file.path(system.file("extdata", "mwas", package = "epiprism"), file)

genetics_path <- function(...) stored_path("data", "genetics", ...)

stored_mwas <- function(group) readRDS(stored_path("expected", "mwas.rds"))[[group]]

table_file <- function(table, sep = "\t", ending = ".txt", ...) {
  path <- tempfile(fileext = ending)
  utils::write.table(table, path, sep = sep, quote = FALSE, row.names = FALSE, ...)
  path
}

text_file <- function(..., ending = ".txt") {
  path <- tempfile(fileext = ending)
  writeLines(c(...), path)
  path
}

# Models from a table with the columns of coef(), and optionally r2.
models_from <- function(weights, ...) {
  key <- paste(weights$CpG, weights$method)
  weights <- weights[order(match(key, key)), ]
  key <- paste(weights$CpG, weights$method)
  first <- weights[!duplicated(key), ]
  cpgs <- unique(weights$CpG)
  fits <- data.frame(
    cpg = match(first$CpG, cpgs), method = first$method, r2 = first$r2 %||% 0.1,
    n_snps = rle(key)$lengths
  )
  variants <- do.call(pack_variants, as.list(weights[names(formals(pack_variants))]))
  new_models(data.frame(CpG = cpgs), fits, variants, seq_along(key), weights$weight, "test", ...)
}

plink_from <- function(counts, variants, people = paste0("p", seq_len(nrow(counts)))) {
  write_plink(tempfile(), variants, people, function(rows) counts[, rows, drop = FALSE])
}

# Genotypes with missing calls, dense random models and a GWAS: all on the panel's alleles.
small_study <- function(seed = 1, people = 61, snps = 240, cpgs = 6) {
  withr::local_seed(seed)
  population <- simulate_genotypes(n = people, n_snps = snps / 2, chromosomes = 1:2)
  variants <- as.data.frame(population)[1:5]
  counts <- unname(as.matrix(population))
  counts[sample(length(counts), length(counts) / 50)] <- NA
  fits <- expand.grid(method = mimosa_methods, cpg = seq_len(cpgs), stringsAsFactors = FALSE)
  weights <- do.call(rbind, Map(function(method, cpg) {
    rows <- (cpg - 1) * snps / cpgs + sort(sample(snps / cpgs, 12))
    data.frame(
      CpG = paste0("cg", cpg), method, variants[rows, ], weight = stats::rnorm(12, sd = 0.1),
      r2 = stats::runif(1, 0.01, 0.3)
    )
  }, fits$method, fits$cpg))
  list(
    variants = variants, counts = counts, panel = plink_from(counts, variants), weights = weights,
    models = models_from(weights), gwas = cbind(variants, z = stats::rnorm(snps, sd = 2), n = 5000)
  )
}

standardise <- function(counts) {
  centred <- sweep(counts, 2L, colMeans(counts, na.rm = TRUE))
  centred[is.na(centred)] <- 0
  sweep(centred, 2L, pmax(sqrt(colMeans(centred^2)), 1e-300), "/")
}

# The `rows` of a table of variants, with the alleles exchanged and the `signed` column negated.
swap_alleles <- function(table, rows, signed = NULL) {
  table[rows, c("effect_allele", "other_allele")] <- table[rows, c("other_allele", "effect_allele")]
  if (!is.null(signed)) table[[signed]][rows] <- -table[[signed]][rows]
  table
}

respell_alleles <- function(table, respell, rows = seq_len(nrow(table))) {
  for (name in c("effect_allele", "other_allele")) {
    table[[name]][rows] <- respell(table[[name]][rows])
  }
  table
}

complement <- function(alleles) chartr("ACGT", "TGCA", alleles)

z_columns <- function(result) unname(as.matrix(result[paste0("z_", mimosa_methods)]))
