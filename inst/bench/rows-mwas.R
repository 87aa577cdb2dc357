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
  unlink(path(""), recursive = TRUE)
}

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
