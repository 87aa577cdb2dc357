# A small simulated study, as the arguments of train_mwas().
training_inputs <- function(n_cpgs = 4, n_snps = 40, seed = 1) {
  withr::local_seed(seed)
  population <- simulate_genotypes(n = 150, n_snps = 200)
  study <- simulate_mwas(
    population, n_cpgs, n_snps,
    h2 = 0.3, window = 6e4, cohorts = c(tuning = 120, validation = 130)
  )
  c(study[c("mqtl", "ld")], study$cohorts, list(cpg_positions = study$cpgs[1:3]))
}

# train_mwas() on `inputs`, with some replaced or, by NULL, removed. Settings that belong in
# `control` are put there.
train_with <- function(inputs, ...) {
  changes <- list(...)
  inputs[names(changes)] <- changes
  settings <- names(inputs) %in% names(training_defaults)
  if (any(settings)) inputs <- c(inputs[!settings], list(control = inputs[settings]))
  suppressMessages(do.call(train_mwas, inputs))
}

# A model's weights on the SNPs `ids`, with 0 for those that it lacks.
weights_on <- function(models, ids, cpg = models$cpgs$CpG[1], method = "LASSO") {
  weights <- coef(models, cpg)
  weights <- weights[weights$method == method, ]
  replace(numeric(length(ids)), match(weights$id, ids), weights$weight)
}

# The same cohort from other allele counts or variants.
rewritten <- function(cohort, counts = as.matrix(cohort$genotypes),
                      variants = as.data.frame(cohort$genotypes)) {
  cohort$genotypes <- plink_from(counts, variants, rownames(counts))
  cohort
}

# The real meQTL study: its data, a `panel` with invented alleles, the CpGs x SNPs correlations `r`,
# and `mqtl()`, which gives the table of those pairs that a logical matrix picks.
real_meqtl <- function() {
  real <- real_data("gse79262_meqtl")
  variants <- data.frame(
    id = rownames(real$genotypes), chromosome = 1, position = real$snps$pos,
    effect_allele = "A", other_allele = "G"
  )
  r <- suppressWarnings(cor(t(real$beta), t(real$genotypes)))
  mqtl <- function(picked) {
    pairs <- which(picked, arr.ind = TRUE)
    z <- r[pairs] * sqrt(51 / (1 - r[pairs]^2))
    data.frame(cpg = rownames(r)[pairs[, 1]], variants[pairs[, 2], ], n = 53, z)
  }
  panel <- plink_from(t(real$genotypes), variants, colnames(real$beta))
  c(real, list(r = r, mqtl = mqtl, panel = panel))
}
