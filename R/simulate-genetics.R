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
#' @param prefix Where to write the `.bed`, `.bim` and `.fam` files, which must not exist.
#' @param n_people The number of people.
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
#' @param folder Where to write those cohorts' genotypes.
#' @return `simulate_genotypes()` gives what [read_plink()] does. `simulate_mwas()` gives a list:
#'   * `mqtl` and `gwas`: data frames, as from [read_mqtl()] and [read_sumstats()];
#'   * `cpgs`: each `CpG` with its `chromosome`, `position`, `h2` and `effect`;
#'   * `truth`: the true weights, as [models][epiprism_models] of the method `"truth"`;
#'   * `ld`: the population;
#'   * `cohorts`: for each, its `genotypes`, `methylation` (CpGs x people) and `trait`.
#' @examples
#' set.seed(1)
#' population <- simulate_genotypes(n_people = 200, n_snps = 600)
#' study <- simulate_mwas(population, n_cpgs = 3, effect = c(0, 0.3, 0), window = 1e5)
#' mwas(study$truth, study$gwas, study$ld)[c("CpG", "z_best", "p_ACAT")]
#' @export
simulate_genotypes <- function(prefix = tempfile("genotypes"), n_people = 500, n_snps = 2000,
                               chromosomes = 1, spacing = 2000) {
  n_people <- check_count(n_people, "n_people", min = 2, max = 1e6)
  n_snps <- check_count(n_snps, "n_snps", max = 1e7)
  spacing <- check_number(spacing, "spacing", min = 1, max = 1e9 / n_snps)
  chromosomes <- unique(vapply(chromosomes, check_count, 0L, "chromosomes", max = 22))
  n <- n_snps * length(chromosomes)
  gaps <- matrix(1 + floor(stats::rexp(n) * (spacing - 1)), n_snps)
  first <- sample.int(4L, n, replace = TRUE)
  # Two thirds of real SNPs are transitions. In the order A, C, G, T those are two steps apart.
  second <- (first - 1L + sample.int(3L, n, replace = TRUE, prob = c(1, 4, 1))) %% 4L + 1L
  variants <- data.frame(
    id = paste0("sim", seq_len(n)), chromosome = rep(chromosomes, each = n_snps),
    position = as.integer(1e6 + apply(gaps, 2L, cumsum)),
    effect_allele = c("A", "C", "G", "T")[first], other_allele = c("A", "C", "G", "T")[second]
  )
  # Each haplotype is a latent autoregressive series, cut at each SNP's frequency.
  carried <- exp(-gaps / 1e5) * (stats::runif(n) > gaps / 1e5)
  carried[1L, ] <- 0
  cut <- stats::qnorm(stats::runif(n, 0.05, 0.5))
  latent <- numeric(2L * n_people)
  write_plink(prefix, variants, paste0("person", seq_len(n_people)), function(rows) {
    vapply(rows, function(j) {
      latent <<- carried[j] * latent + sqrt(1 - carried[j]^2) * stats::rnorm(2L * n_people)
      .rowSums(latent < cut[j], n_people, 2L)
    }, numeric(n_people))
  })
}

#' @rdname simulate_genotypes
#' @export
simulate_mwas <- function(population = simulate_genotypes(), n_cpgs = 10, n_snps = 500, h2 = 0.1,
                          p_causal = 0.1, effect = 0, window = 1e6, n_mqtl = 27750, n_gwas = 10000,
                          cohorts = c(tuning = 797, validation = 798), folder = tempfile("study")) {
  n_cpgs <- check_count(n_cpgs, "n_cpgs", max = 1e6)
  h2 <- per_cpg(h2, "h2", n_cpgs, min = 0)
  p_causal <- per_cpg(p_causal, "p_causal", n_cpgs, min = 0)
  effect <- per_cpg(effect, "effect", n_cpgs, min = -1)
  if (sum(effect^2) > 1) {
    abort("argument", "The squares of `effect` sum to %.3g. Keep that within 1.", sum(effect^2))
  }
  n_mqtl <- check_count(n_mqtl, "n_mqtl", min = 10)
  n_gwas <- check_count(n_gwas, "n_gwas", min = 10)
  population <- as_plink(population, "population")
  variants <- variant_table(population$variants)
  cis <- cis_snps(population, variants, n_cpgs, check_count(n_snps, "n_snps"), window)
  cpgs <- cbind(cis$cpgs, h2 = h2, effect = effect)
  people <- draw_people(n_mqtl, population$bed$people)
  each <- Map(function(rows, h2, p_causal) {
    x <- read_genotypes(population, rows, standardised = TRUE, threads = 1L)
    causal <- sort(sample.int(length(rows), max(1, round(p_causal * length(rows)))))
    weight <- stats::rnorm(length(causal))
    genetic <- drop(x[, causal, drop = FALSE] %*% weight)
    scale <- sqrt(h2 / mean(genetic^2))
    z <- marginal_z(x, draw_outcome(people, scale * genetic, 1 - h2))
    list(rows = rows[causal], weight = scale * weight, genetic = scale * genetic, z = z)
  }, cis$rows, h2, p_causal)
  part <- function(name) lapply(each, `[[`, name)
  genetic <- do.call(rbind, part("genetic"))
  trait <- draw_outcome(
    draw_people(n_gwas, ncol(genetic)), drop(effect %*% genetic), 1 - sum(effect^2 * h2)
  )
  gwas_z <- lapply(variant_blocks(population), function(rows) {
    marginal_z(read_genotypes(population, rows, standardised = TRUE), trait)
  })
  fits <- data.frame(
    cpg = seq_len(n_cpgs), method = "truth", r2 = h2, n_snps = lengths(part("rows"))
  )
  list(
    mqtl = data.frame(
      cpg = rep(cpgs$CpG, lengths(cis$rows)), take_rows(variants, unlist(cis$rows)),
      z = unlist(part("z")), n = n_mqtl, cis = TRUE
    ),
    gwas = cbind(variants, z = unlist(gwas_z), n = n_gwas), cpgs = cpgs,
    truth = new_models(
      cpgs[1:3], fits, population$variants, unlist(part("rows")), unlist(part("weight")),
      source = "simulated", methods = "truth"
    ),
    ld = population, cohorts = draw_cohorts(cohorts, folder, population, variants, genetic, cpgs)
  )
}

per_cpg <- function(x, arg, n, min) {
  if (!length(x) %in% c(1L, n)) {
    abort(
      "argument", "`%s` must have 1 value or %s, but it is %s.", arg, with_commas(n), describe(x)
    )
  }
  rep_len(vapply(x, check_number, 0, arg, min, 1, USE.NAMES = FALSE), n)
}

# Where the CpGs are, and the rows of each one's SNPs.
cis_snps <- function(population, variants, n_cpgs, n_snps, window) {
  window <- check_number(window, "window", min = 1, finite = FALSE)
  frequency <- unlist(lapply(variant_blocks(population), function(rows) {
    colMeans(read_genotypes(population, rows), na.rm = TRUE) / 2
  }))
  bases <- c("A", "C", "G", "T")
  site <- variants$chromosome * 2^32 + variants$position
  usable <- which(
    abs(frequency - 0.5) <= 0.45 & variants$effect_allele %in% bases &
      variants$other_allele %in% bases & !is.na(site) & !site %in% site[duplicated(site)]
  )
  if (length(usable) == 0L) {
    abort("overlap", "`population` has no SNP with a position and a frequency of 0.05 or more.")
  }
  usable <- usable[order(site[usable])]
  centres <- usable[ceiling((seq_len(n_cpgs) - 0.5) / n_cpgs * length(usable))]
  position <- variants$position[centres] + 1L
  reach <- min(window, 2^31)
  first <- findInterval(site[centres] + 1 - reach, site[usable], left.open = TRUE) + 1L
  last <- findInterval(site[centres] + 1 + reach, site[usable])
  spaced <- function(from, to) usable[unique(round(seq(from, to, length.out = n_snps)))]
  list(rows = Map(spaced, first, last), cpgs = data.frame(
    CpG = sprintf("cg_sim%0*d", max(2L, nchar(n_cpgs)), seq_len(n_cpgs)),
    chromosome = variants$chromosome[centres], position = position
  ))
}

# How often each member of a population is drawn into a cohort of n.
draw_people <- function(n, population_size) {
  as.double(stats::rmultinom(1L, n, rep(1, population_size)))
}

# All that regressions need of an outcome: its centred sum over the copies of each person, and its
# sum of squares. The copies' spread about their own means is an independent chi-squared.
draw_outcome <- function(copies, genetic, noise) {
  sums <- copies * genetic + stats::rnorm(length(copies), sd = sqrt(copies * noise))
  sums <- sums - copies * sum(sums) / sum(copies)
  within <- noise * stats::rchisq(1L, sum(copies) - sum(copies > 0))
  list(copies = copies, sums = sums, squares = sum(sums^2 / pmax(copies, 1)) + within)
}

# The t statistic of the outcome on each column of `x`; NA where that is constant in the cohort.
marginal_z <- function(x, outcome) {
  n <- sum(outcome$copies)
  spread <- drop(crossprod(x^2, outcome$copies) - crossprod(x, outcome$copies)^2 / n)
  spread[spread < 1e-9 * n] <- NA
  r <- drop(crossprod(x, outcome$sums)) / sqrt(spread * outcome$squares)
  r * sqrt((n - 2) / pmax(1 - r^2, 1e-15))
}

draw_cohorts <- function(sizes, folder, population, variants, genetic, cpgs) {
  if (length(sizes) == 0L) {
    return(list())
  }
  dir.create(check_string(folder, "folder"), showWarnings = FALSE, recursive = TRUE)
  names <- make.names(names(sizes) %||% rep("cohort", length(sizes)), unique = TRUE)
  Map(function(name, size) {
    size <- check_count(size, "cohorts", min = 2, max = 1e6)
    drawn <- sample.int(ncol(genetic), size, replace = TRUE)
    ids <- paste0(name, "_", seq_len(size))
    methylation <- genetic[, drawn, drop = FALSE] +
      stats::rnorm(nrow(cpgs) * size, sd = sqrt(1 - cpgs$h2))
    dimnames(methylation) <- list(cpgs$CpG, ids)
    noise <- stats::rnorm(size, sd = sqrt(1 - sum(cpgs$effect^2)))
    counts <- function(rows) read_genotypes(population, rows)[drawn, , drop = FALSE]
    list(
      genotypes = write_plink(file.path(folder, name), variants, ids, counts),
      methylation = methylation, trait = colSums(cpgs$effect * methylation) + noise
    )
  }, names, sizes)
}
