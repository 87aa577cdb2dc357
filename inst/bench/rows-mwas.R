# A simulated study, whose GWAS and panel of 500 people have the same variants.
# Each CpG has five models of 60 SNPs, drawn from 150 of its neighbours.

mwas_study <- function(n_variants, n_cpgs, people = 500) {
  folder <- file.path(tempdir(), "mwas")
  dir.create(folder)
  path <- function(name) file.path(folder, name)
  write <- function(table, name, ...) {
    data.table::fwrite(data.frame(table), path(name), sep = "\t", ...)
  }
  first <- sample.int(4L, n_variants, replace = TRUE)
  chromosome <- sort(rep_len(1:22, n_variants))
  variants <- list(
    id = paste0("rs", sample.int(1e8, n_variants)), chromosome = chromosome,
    position = 350L * sequence(tabulate(chromosome)), effect_allele = c("A", "C", "G", "T")[first],
    other_allele = c("G", "T", "A", "C")[first]
  )
  write(c(variants[2:1], cm = 0, variants[3:5]), "panel.bim", col.names = FALSE)
  write(list(1:people, 1:people, 0, 0, 0, -9), "panel.fam", col.names = FALSE)
  calls <- matrix(sample(c(0, 2, 3), people * 1e4, replace = TRUE, prob = c(1, 4, 4)), 4L)
  block <- as.raw(crossprod(4^(0:3), calls))
  bed <- file(path("panel.bed"), "wb")
  writeBin(as.raw(c(0x6c, 0x1b, 0x01)), bed)
  for (i in seq_len(n_variants / 1e4)) writeBin(block, bed)
  close(bed)

  z <- stats::rnorm(n_variants)
  write(list(
    chromosome = chromosome, base_pair_location = variants$position,
    effect_allele = variants$other_allele, other_allele = variants$effect_allele,
    beta = signif(z * 0.007, 5), standard_error = 0.007,
    p_value = signif(2 * stats::pnorm(-abs(z)), 4),
    rsid = variants$id, n = 100000L
  ), "gwas.tsv")

  patterns <- replicate(1000L, sort(sample.int(150L, 60L)) * 4L)
  starts <- 4L * sample.int(n_variants / 4 - 150, n_cpgs)
  rows <- rep(starts, each = 300L) + c(patterns[, sample.int(1000L, 5 * n_cpgs, replace = TRUE)])
  used <- tabulate(rows, n_variants) > 0L
  fits <- data.frame(
    cpg = rep(seq_len(n_cpgs), each = 5L), method = epiprism:::mimosa_methods,
    r2 = stats::runif(5 * n_cpgs, 0.01, 0.3), n_snps = 60L
  )
  models <- epiprism:::new_models(
    data.frame(CpG = sprintf("cg%08d", seq_len(n_cpgs))), fits,
    do.call(epiprism:::pack_variants, lapply(variants, `[`, used)), cumsum(used)[rows],
    rep_len(stats::rnorm(1e6 + 3, sd = 0.02), length(rows)), "simulated"
  )
  write_models(models, path("models.epm"))
  path
}

# The peers of the individual-level tests are given their scores.
small_study_rows <- function(path) {
  models <- read_models(path("models.epm"))
  panel <- read_plink(path("panel"))
  covariates <- matrix(stats::rnorm(500 * 10), 500)
  scores <- suppressMessages(predict(models[1:100], panel))
  traits <- list(gaussian = stats::rnorm(500), binomial = stats::rbinom(500, 1, 0.3))
  for (family in names(traits)) {
    y <- traits[[family]]
    compare(
      sprintf("mwas_individual, 50,000 models, %s; glm.fit", family),
      function(threads) mwas_individual(models, panel, y, covariates, threads = threads),
      function() {
        link <- get(family)()
        for (i in 1:100) stats::glm.fit(cbind(1, covariates, scores[i, ]), y, family = link)
      },
      peer_share = 100 / 50000
    )
  }
  counts <- as.matrix(panel, variants = 1:6000)
  compare(
    "predict, 10,000 CpGs x 500 people; scale() and %*% for each",
    function(threads) predict(models, panel, threads = threads),
    function() for (i in 0:99) scale(counts[, 60 * i + 1:60]) %*% rep(0.01, 60),
    peer_share = 0.01
  )
  compare(
    "mwas_snps, 300 CpGs; fread of the GWAS",
    function(threads) {
      mwas_snps(models, path("gwas.tsv"), panel, models$cpgs$CpG[1:300], threads = threads)
    },
    function() data.table::fread(path("gwas.tsv"), nThread = 1L, showProgress = FALSE)
  )
  weights <- coef(models)
  half <- rep(c(TRUE, FALSE), 5000)
  compare(
    "coef, [ and c, 3 million weights; one copy of their table",
    function(threads) coef(c(models[half], models[!half])),
    function() lapply(weights, `[`, seq_len(nrow(weights)))
  )
}

# The small study is a tenth of the large one in every way, so the two show how time grows.
set.seed(1)
for (n_cpgs in c(1e4, 1e5)) {
  path <- mwas_study(80 * n_cpgs, n_cpgs)
  compare(
    sprintf("mwas, %d CpGs, %g million GWAS rows; fread of the GWAS", n_cpgs, 80e-6 * n_cpgs),
    function(threads) mwas(path("models.epm"), path("gwas.tsv"), path("panel"), threads = threads),
    function() data.table::fread(path("gwas.tsv"), nThread = 1L, showProgress = FALSE),
    target = 0.2
  )
  if (n_cpgs == 1e4) small_study_rows(path)
  unlink(path(""), recursive = TRUE)
}

study <- simulate_mwas(simulate_genotypes(500, 10000), 100, cohorts = NULL)
compare(
  "mwas_sensitivity, 100 CpGs of 500 SNPs; cor() of each one's SNPs",
  function(threads) {
    mwas_sensitivity(study$mqtl, study$gwas, study$ld, study$cpgs$CpG, threads = threads)
  },
  local({
    counts <- as.matrix(study$ld, variants = 1:500)
    function() stats::cor(counts)
  }),
  peer_share = 0.01
)

scores <- stats::setNames(stats::rnorm(20000), paste0("gene", 1:20000))
sets <- lapply(pmin(500, 10 + stats::rexp(5000, 1 / 80)), sample, x = names(scores))
names(sets) <- paste0("set", seq_along(sets))
magnitudes <- abs(sort(unname(scores), decreasing = TRUE))
# The running sum at the members of one random set, which serves all sets of its size.
random_score <- function(size) {
  ranks <- sort.int(sample.int(20000L, size, useHash = TRUE), method = "quick")
  risen <- cumsum(magnitudes[ranks])
  range(risen / risen[size] - (ranks - seq_len(size)) / (20000 - size))
}
compare(
  "mwas_enrichment, 5,000 sets, 10,000 draws; a loop in R",
  function(threads) mwas_enrichment(scores, sets, threads = threads),
  function() for (size in rep(unique(lengths(sets)), 10)) random_score(size),
  peer_share = 0.001
)

compare(
  "simulate_genotypes, 500 x 5,000; its normal draws",
  function(threads) simulate_genotypes(500, 5000), function() stats::rnorm(2 * 500 * 5000)
)
compare(
  "simulate_mwas, 100 CpGs, 10,000 SNPs; scale() of the genotypes",
  function(threads) simulate_mwas(study$ld, 100, cohorts = NULL),
  function() scale(as.matrix(study$ld))
)

tests <- data.frame(
  chromosome = sample(22L, 1e6, replace = TRUE), position = sample(1e8, 1e6), p = stats::runif(1e6)
)
draw <- function(plot) ggplot2::ggsave(tempfile(fileext = ".png"), plot, width = 9, height = 4)
every_point <- ggplot2::aes(1e8 * .data$chromosome + .data$position, -log10(.data$p))
compare(
  "Manhattan plot of a million tests; every point in ggplot2",
  function(threads) draw(plot_manhattan(tests)),
  function() draw(ggplot2::ggplot(tests[1:1e5, ], every_point) + ggplot2::geom_point(size = 1)),
  peer_share = 0.1
)
