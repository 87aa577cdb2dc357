#' Principal components of ancestry-informative probes
#'
#' The two ways of finding population structure that need no training: EPISTRUCTURE (Rahmani et al.
#' 2017), on probes that nearby SNPs predict well, and the components of probes next to a common SNP
#' (after Barfield et al. 2014). They differ only in the list of probes, which you supply.
#' EPISTRUCTURE's 4,913 probes come with its authors' program, GLINT.
#'
#' Missing values take the probe's mean. The covariates are regressed out of each probe, which is
#' then standardised, and constant probes are dropped. The components are those of the samples
#' given: unlike trained scores, they change with the batch. The usual filter against SNP-affected
#' probes removes much of what both methods use, so compute the components before it.
#'
#' @inheritParams deconvolve
#' @param probes The IDs of the probes to use, a table of them, or the path of a list. Only
#'   their rows are read. `NULL` means all.
#' @param covariates A data frame or matrix with a row for each sample. EPISTRUCTURE needs the cell
#'   fractions above all. A sample with a missing covariate gets `NA`.
#' @param n_components The number of components.
#' @param standardise Whether to divide each probe by its standard deviation.
#' @return A matrix of samples by components. In each, the entry of largest size is positive.
#' @references
#' Rahmani et al. (2017) \doi{10.1186/s13072-016-0108-y}.
#'
#' Barfield et al. (2014), on probes near SNPs.
#' @seealso [evaluate_population_scores()], [train_population_scores()]
#' @examples
#' set.seed(1)
#' study <- simulate_cohorts(n = 200, n_probes = 1000)
#' fractions <- study$covariates[4:8]
#' components <- population_components(study$beta, study$snp_probes, fractions, n_components = 5)
#' round(cor(components, study$pcs), 2)
#' @export
population_components <- function(x, probes = NULL, covariates = NULL, n_components = 10,
                                  standardise = TRUE, scale = "auto", threads = NULL,
                                  assay = NULL) {
  k <- check_count(n_components, "n_components")
  standardise <- check_flag(standardise, "standardise")
  once_per_kind({
    ids <- if (!is.null(probes)) as_probe_list(probes)
    data <- as_methylation(x, "x", scale, ids, threads = threads, assay = assay)
    if (!is.null(ids)) data <- listed_probes(data, ids, threads)
    table <- as_covariates(covariates, data, "covariates")
    used <- complete_rows(table)
    design <- full_rank_design(table, used)
    check_component_samples(design, used, data)
    product <- sample_cross_product(
      data, NULL, which(used), if (ncol(design) > 1L) design[, -1L, drop = FALSE], standardise,
      threads
    )
    scores <- leading_components(product, k, threads)$scores
    if (ncol(scores) < k) note("components", "`x` has only %d of %d components.", ncol(scores), k)
    scores <- scores[match(seq_along(used), which(used)), , drop = FALSE]
    rownames(scores) <- data$samples
    scores
  })
}

listed_probes <- function(data, ids, threads) {
  values <- marker_values(data, ids, "`probes`", threads)$values
  if (nrow(values) < length(ids)) {
    note(
      "coverage", "`x` has %s of the %s in `probes`.",
      with_commas(nrow(values)), count_of(length(ids), "ID")
    )
  }
  new_methylation(values, dim(values), dimnames(values), data$arg)
}

check_component_samples <- function(design, used, data) {
  if (sum(used) <= max(1L, ncol(design))) {
    abort(
      "design", "`x` has %s with all covariates. Components need more samples than covariates.",
      count_of(sum(used), "sample")
    )
  }
  if (!all(used)) {
    warn(
      "missing", "`covariates` is missing for %s, whose components are NA: %s.",
      count_of(sum(!used), "sample"), enumerate(labels_at(data$samples, !used))
    )
  }
}
