# Wright's F of each ancestry, and each group's share of the people and Dirichlet admixture.
ancestry_drift <- c(0.15, 0.10, 0.18, 0.14)
group_shares <- c(A = 0.35, B = 0.36, C = 0.25, D = 0.04)
group_admixture <- rbind(
  A = c(0.1, 60, 0.1, 0.1), B = c(5, 1.3, 0.05, 0.05),
  C = c(0.6, 2.5, 1.5, 0.05), D = c(0.05, 0.1, 0.1, 60)
)

#' Simulate admixed cohorts with genotypes and methylation
#'
#' Invents people of four groups, who mix four ancestries in different proportions, with their
#' genetic principal components and their methylation. The data are for examples and tests, and
#' stand for no real population.
#'
#' Allele frequencies follow the Balding-Nichols model. Four ancestries give three components with
#' structure; any further ones are noise. On the logit scale, each CpG has a baseline, noise, and
#' sparse effects of cell fractions, age, sex, cohort and three hidden factors. Some CpGs also
#' follow one SNP of their own, which is how methylation comes to reflect ancestry.
#'
#' The trait depends on ancestry alone, so every association of a CpG with it is confounding.
#'
#' @param n The number of people.
#' @param n_probes The number of CpGs. Their IDs, `cg90000001` and so on, are on no array.
#' @param n_cohorts The number of cohorts, to which people are assigned at random.
#' @param n_components The number of genetic components.
#' @param n_snps The number of SNPs behind the components.
#' @param snp_share The share of CpGs that follow a SNP.
#' @param snp_effect The standard deviation of those effects, in logits per allele. A share of 0.35
#'   with an effect of 0.4 gives a weak signal.
#' @param hidden_effect The standard deviation of each hidden factor's effects, in logits. It hardly
#'   changes the accuracy of trained scores, but decides that of a PCA: at 0.3 three components of
#'   the SNP probes match the first score, and at 0.6 they miss ancestry altogether.
#' @return A list:
#'   * `beta`: a matrix of CpGs by people;
#'   * `pcs`: a matrix of people by genetic components, each with variance 1;
#'   * `covariates`: a data frame of `age`, `sex`, the self-reported `group` and five cell
#'     fractions (a sixth, the neutrophils, makes up the rest);
#'   * `cohort` and the binary `trait`: vectors named by person;
#'   * `snp_probes`: the IDs of the CpGs that follow a SNP.
#' @seealso [train_population_scores()]
#' @examples
#' set.seed(1)
#' study <- simulate_cohorts(n = 200, n_probes = 300)
#' head(study$covariates)
#' plot(study$pcs[, 1:2], col = study$covariates$group)
#' @export
simulate_cohorts <- function(n = 1000, n_probes = 2000, n_cohorts = 3, n_components = 4,
                             n_snps = 2000, snp_share = 0.6, snp_effect = 0.8,
                             hidden_effect = 0.4) {
  n <- check_count(n, "n", min = 10)
  n_probes <- check_count(n_probes, "n_probes", max = 9999999)
  n_cohorts <- check_count(n_cohorts, "n_cohorts", max = n)
  n_snps <- check_count(n_snps, "n_snps", min = 10)
  n_components <- check_count(n_components, "n_components", max = min(n, n_snps) %/% 2)
  snp_share <- check_number(snp_share, "snp_share", min = 0, max = 1)
  snp_effect <- check_number(snp_effect, "snp_effect", min = 0)
  hidden_effect <- check_number(hidden_effect, "hidden_effect", min = 0)
  check_memory(
    8 * (n * (2 * n_probes + 2 * n_snps + 3 * n + 2 * n_cohorts) + n_probes * (40 + 4 * n_cohorts)),
    "The simulation", "Ask for fewer people, probes or SNPs."
  )

  people <- sprintf("person%0*d", nchar(n), seq_len(n))
  group <- sample(names(group_shares), n, replace = TRUE, prob = group_shares)
  ancestry <- matrix(0, n, length(ancestry_drift))
  for (name in unique(group)) {
    ancestry[group == name, ] <- draw_dirichlet(sum(group == name), group_admixture[name, ])
  }
  fractions <- draw_dirichlet(n, c(5, 9, 3, 3, 4, 36))[, 1:5]
  colnames(fractions) <- c("CD8T", "CD4T", "NK", "Bcell", "Mono")
  covariates <- data.frame(
    age = round(stats::runif(n, 30, 80)), sex = factor(sample(c("F", "M"), n, replace = TRUE)),
    group = factor(group, names(group_shares)), fractions, row.names = people
  )
  cohort <- stats::setNames(paste0("cohort", sample(rep_len(seq_len(n_cohorts), n))), people)
  pcs <- genetic_components(ancestry, n_snps, n_components)
  rownames(pcs) <- people
  with_snp <- sort(sample.int(n_probes, round(snp_share * n_probes)))
  exposures <- cbind(
    scale(cbind(fractions, covariates$age)), covariates$sex == "M",
    outer(cohort, unique(cohort), `==`)
  )
  beta <- draw_methylation(n_probes, exposures, ancestry, with_snp, snp_effect, hidden_effect)
  dimnames(beta) <- list(sprintf("cg9%07d", seq_len(n_probes)), people)
  trait <- stats::rbinom(n, 1L, stats::plogis(-1 + 1.5 * ancestry[, 1L] + 1.5 * ancestry[, 3L]))
  list(
    beta = beta, pcs = pcs, covariates = covariates, cohort = cohort,
    trait = stats::setNames(trait, people), snp_probes = rownames(beta)[with_snp]
  )
}

# SNPs by ancestries (Balding and Nichols 1995).
draw_frequencies <- function(snps) {
  ancestral <- stats::runif(snps, 0.1, 0.9)
  size <- rep((1 - ancestry_drift) / ancestry_drift, each = snps)
  matrix(stats::rbeta(length(size), ancestral * size, (1 - ancestral) * size), snps)
}

# One person's allele counts. One uniform draw decides both alleles, at a third of rbinom()'s cost.
draw_genotype <- function(frequencies, ancestry) {
  p <- as.vector(frequencies %*% ancestry)
  u <- stats::runif(length(p))
  as.double((u < p * p) + (u < p * (2 - p)))
}

genetic_components <- function(ancestry, snps, components) {
  frequencies <- draw_frequencies(snps)
  genotypes <- apply(ancestry, 1L, draw_genotype, frequencies = frequencies)
  product <- sample_cross_product(as_methylation(genotypes), standardise = TRUE)
  scores <- leading_components(product, components)$scores
  scores / rep(apply(scores, 2L, stats::sd), each = nrow(scores))
}

draw_methylation <- function(probes, exposures, ancestry, with_snp, snp_effect, hidden_effect) {
  sparse <- function(factors, share, sd) {
    count <- probes * factors
    matrix(stats::rnorm(count, sd = sd) * (stats::runif(count) < share), probes)
  }
  effects <- cbind(sparse(ncol(exposures), 0.1, 0.2), sparse(3L, 0.1, hidden_effect))
  exposures <- cbind(exposures, matrix(stats::rnorm(3L * nrow(exposures)), ncol = 3L))
  baseline <- stats::rnorm(probes, sd = 1.2)
  frequencies <- draw_frequencies(max(1L, length(with_snp)))[seq_along(with_snp), , drop = FALSE]
  per_allele <- stats::rnorm(length(with_snp), sd = snp_effect)
  beta <- vapply(seq_len(nrow(ancestry)), function(i) {
    logit <- baseline + as.vector(effects %*% exposures[i, ]) + stats::rnorm(probes, sd = 0.3)
    alleles <- draw_genotype(frequencies, ancestry[i, ])
    logit[with_snp] <- logit[with_snp] + per_allele * (alleles - 1)
    1 / (1 + exp(-logit))
  }, numeric(probes))
  dim(beta) <- c(probes, nrow(ancestry))
  beta
}
