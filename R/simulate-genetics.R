#' Simulate genotypes, and a methylome-wide association study on them
#'
#' `simulate_genotypes()` writes a PLINK file set in which LD decays with distance and breaks at
#' hotspots. `simulate_mwas()` follows the design of Melton et al. (2024) on any genotypes, real or
#' simulated. It takes their people for a population, and draws every cohort from them with
#' replacement.
#'
#' Each CpG gets up to `n_snps` evenly spaced SNPs with a minor allele frequency of at least 0.05,
#' within `window` bases. Its methylation is \eqn{M = Xw + e}, where a share `p_causal` of the
#' weights are normal, scaled so that \eqn{Xw} has variance `h2` in the population and \eqn{M}
#' variance 1. The trait is the sum of each CpG's `effect` times its methylation, plus noise of
#' variance \eqn{1 - \sum effect^2}. The summary statistics are distributed exactly as those of
#' regressions in cohorts of the given sizes, which are never built, so a large one costs nothing.
#' In a population of a few hundred, distant SNPs are correlated by chance, so a large GWAS also
#' finds weak associations for CpGs with no effect.
#'
#' @param n The number of people. A file set may have up to 1e10 genotypes.
#' @param n_snps The number of SNPs: on each chromosome, or for each CpG.
#' @param chromosomes The chromosomes' numbers.
#' @param spacing The mean distance between SNPs, in bases.
#' @param population A PLINK prefix, or what [read_plink()] or `simulate_genotypes()` gives.
#' @param n_cpgs The number of CpGs, which are spread evenly over the population's variants.
#' @param h2,p_causal,effect Each CpG's heritability, share of causal SNPs, and effect on the trait
#'   in SDs per SD: one value for all, or one for each.
#' @param window How far a CpG's SNPs may be from it, in bases.
#' @param n_mqtl,n_gwas The sizes of the mQTL study and the GWAS.
#' @param cohorts The sizes of the cohorts for which individual-level data are made, named.
#' @param path Where to write genotypes, which must not be there already: the prefix of the `.bed`,
#'   `.bim` and `.fam` files, or for `simulate_mwas()` a folder for its cohorts' files.
#' @return `simulate_genotypes()` gives what [read_plink()] does. `simulate_mwas()` gives a list:
#'   * `mqtl` and `gwas`: data frames, as from [read_mqtl()] and [read_sumstats()];
#'   * `cpgs`: each `CpG` with its `chromosome`, `position`, `h2` and `effect`;
#'   * `truth`: the true weights, as [models][epiprism_models] of the method `"truth"`;
#'   * `ld`: the population;
#'   * `cohorts`: for each, its `genotypes`, `methylation` (CpGs x people) and `trait`.
#' @examples
#' set.seed(1)
#' population <- simulate_genotypes(n = 200, n_snps = 600)
#' study <- simulate_mwas(population, n_cpgs = 3, effect = c(0, 0.3, 0), window = 1e5)
#' mwas(study$truth, study$gwas, study$ld)[c("CpG", "z_best", "p_ACAT")]
#' @export
simulate_genotypes <- function(n = 500, n_snps = 2000, chromosomes = 1, spacing = 2000,
                               path = tempfile("genotypes")) {
  path <- check_string(path, "path")
  n <- check_count(n, "n", min = 2, max = 1e6)
  n_snps <- check_count(n_snps, "n_snps", max = 1e7)
  chromosomes <- check_numbers(chromosomes, "chromosomes")
  chromosomes <- unique(vapply(chromosomes, check_count, 0L, "chromosomes", max = 22))
  total <- n_snps * length(chromosomes)
  check_genotypes_fit(n, total, "`n` or `n_snps`")
  spacing <- check_number(spacing, "spacing", min = 1, max = 1e9 / n_snps)
  gaps <- matrix(1 + floor(stats::rexp(total) * (spacing - 1)), n_snps)
  first <- sample.int(4L, total, replace = TRUE)
  # Two thirds of real SNPs are transitions. In the order A, C, G, T those are two steps apart.
  second <- (first - 1L + sample.int(3L, total, replace = TRUE, prob = c(1, 4, 1))) %% 4L + 1L
  variants <- data.frame(
    id = paste0("sim", seq_len(total)), chromosome = rep(chromosomes, each = n_snps),
    position = as.integer(1e6 + apply(gaps, 2L, cumsum)),
    effect_allele = c("A", "C", "G", "T")[first], other_allele = c("A", "C", "G", "T")[second]
  )
  # Each haplotype is a latent autoregressive series, cut at each SNP's frequency.
  carried <- exp(-gaps / 1e5) * (stats::runif(total) > gaps / 1e5)
  carried[1L, ] <- 0
  cut <- stats::qnorm(stats::runif(total, 0.05, 0.5))
  latent <- numeric(2L * n)
  write_plink(path, variants, paste0("person", seq_len(n)), function(rows) {
    vapply(rows, function(j) {
      latent <<- carried[j] * latent + sqrt(1 - carried[j]^2) * stats::rnorm(2L * n)
      .rowSums(latent < cut[j], n, 2L)
    }, numeric(n))
  })
}

# Ten thousand million genotypes take a quarter of an hour to draw, and 2.5 GB of disk.
check_genotypes_fit <- function(n, n_snps, sizes) {
  if (as.double(n) * n_snps > 1e10) {
    abort(
      "limit", "%s at %s are more than the limit of 1e10 genotypes. Lower %s.",
      count_of(n, "person", "people"), count_of(n_snps, "SNP"), sizes
    )
  }
  check_memory(400 * n_snps, sprintf("Simulating %s", count_of(n_snps, "SNP")), "Ask for fewer.")
}
