#' Train models of methylation from mQTL summary statistics
#'
#' For each CpG, fits sparse SNP weights from mQTL z-scores and an LD panel with five penalties,
#' tunes them in one cohort and validates them in another (MIMOSA; Melton et al. 2024).
#'
#' @section SNPs:
#' A CpG's SNPs are the single-base variants of its cis window that are in the mQTL table, the panel
#' and the cohorts, and that vary in the panel. Every source is aligned to the panel, as in
#' [mwas()]. A CpG with more than 20,000 such SNPs is not trained. Each z-score becomes a
#' correlation, \eqn{z / \sqrt{n - 2 + z^2}}, with its own sample size.
#'
#' The panel's correlation between two SNPs \eqn{d} Morgans apart is multiplied by
#' \eqn{\exp(-2 N_e d / m)} (Wen and Stephens 2010), which removes much of a small panel's noise.
#'
#' @section Genome builds:
#' CpG positions from another build than the panel's would shift every window, and EPICv2 manifests
#' are on GRCh38 where GoDMC and most panels are on GRCh37. So the call stops if neighbouring CpGs
#' lie about the same distance to one side of their strongest mQTLs, or of the middle of their SNPs.
#' A shift of some hundred kb shows in about a dozen CpGs that are 100 kb apart, or in two if the
#' table has whole cis windows of 1 Mb and marks them. Fewer CpGs, or a shift under about 50 kb, may
#' pass unseen.
#'
#' @section Tuning and validation:
#' Each penalty is fitted over the grid of `theta` and `lambda`, as by [penalised_summary()]. The
#' fit whose prediction has the largest correlation with methylation in the tuning cohort is kept;
#' ties go to the smaller `theta`, then the larger `lambda`. In the validation cohort of \eqn{n}
#' people, its correlation \eqn{\rho} gives \eqn{R^2 = 1 - (1 - \rho^2)(n - 1)/(n - 2)}. The model
#' is satisfactory if \eqn{\rho > 0} and \eqn{R^2} exceeds `min_r2`. Neither cohort should have been
#' part of the mQTL study.
#'
#' A single cohort is split in half by a hash of its people's IDs, so the halves are the same in
#' every run; if the grid has one point, it all goes to validation. With no cohort, give one `theta`
#' and one `lambda`: \eqn{R^2} is then `NA`, and every model with a weight counts as satisfactory.
#'
#' @section Long runs:
#' CpGs are trained in shards of neighbours, and the models do not depend on the shards, the threads
#' or the back end. With `checkpoint`, each shard is saved as it ends, and the same call goes on
#' from there after a kill. A call whose data or settings differ from the saved run's is refused.
#' Two calls may run on one folder at once, and both end with the same models.
#' The folder also holds the aligned inputs while the call runs, about 40 bytes for each mQTL row
#' and 8 for each methylation value. See `vignette("training-models")` for a cluster.
#'
#' @param mqtl mQTL statistics: a path or a data frame that [read_mqtl()] takes. A file is streamed.
#' @param ld The LD panel: a PLINK prefix, or what [read_plink()] gives.
#' @param tuning,validation Cohorts, each a list of
#'   * `genotypes`: a PLINK prefix, or what [read_plink()] gives;
#'   * `methylation`: CpGs x people, in any form that [deconvolve()] takes, named by the person IDs
#'     of the `.fam` file. A missing value leaves that person out for that CpG;
#'   * `covariates`, optionally: a table with a row for each person, or its path, on which
#'     methylation is regressed first.
#' @param cpg_positions Where the CpGs are, on the panel's genome build: a data frame of IDs,
#'   chromosomes and positions, a `GRanges`, or the path of a manifest. A CpG without a position
#'   takes the SNPs that the table marks as cis.
#' @param map A genetic map: a path or a data frame that [read_genetic_map()] takes. Without one,
#'   the cM of the `.bim` file are used, or else 1 cM for each Mb.
#' @param cpgs The CpGs to train. The default is all of the table's.
#' @param window How far a SNP may be from its CpG, in bases.
#' @param remove_mhc Whether to leave out SNPs on chromosome 6 from 26 to 34 Mb.
#' @param n_mqtl The mQTL study's sample size, in place of the table's.
#' @param penalties Any of `"enet"`, `"mnet"`, `"scad"`, `"mcp"` and `"lasso"`.
#' @param theta The ridges to try: each is added to the diagonal of the LD matrix.
#' @param lambda The lambdas to try, in place of each CpG's own grid.
#' @param min_r2 The validation R² that a satisfactory model exceeds.
#' @param control A list of any of these settings, which few runs need to change:
#'   * `n_lambda = 100`, `lambda_ratio = 1e-3`: each CpG's grid runs, evenly in the logarithm, from
#'     the lambda at which every weight is 0 down to this share of it.
#'   * `patience = 15`: a path is left after this many successive lambdas that tune worse than its
#'     best. While its correlation is over 0.001 below the best of any path, only every third lambda
#'     of a fine grid is fitted. `Inf` fits them all, at several times the cost.
#'   * `tolerance = 1e-6`, `max_passes = 10000`: a fit has converged when no weight would move by as
#'     much as this, and fails after so many passes. The grid is searched at up to 300 times the
#'     tolerance, and the fits near the best are then finished and compared. With a `theta` below
#'     0.4, MCP, MNet and SCAD have many local minima, and which is reached can depend on it.
#'   * `effective_size = 11400`, `map_size = 183`: the population's effective size \eqn{N_e}, and
#'     the number of people \eqn{m} behind the genetic map. These are for Europeans and HapMap.
#'     `effective_size = 0` leaves the correlations as they are. SUMMIT, on which MIMOSA builds,
#'     takes centimorgans for Morgans; `1140000` reproduces that, at a cost in accuracy.
#'   * `shrinkage_cutoff = 1e-3`: a correlation whose factor is below this becomes 0.
#'   * `shard_size = 100`: the most CpGs in a shard.
#'   * `check_build = TRUE`: `FALSE` takes `cpg_positions` on trust.
#' @param checkpoint A folder in which to save finished shards.
#' @param BPPARAM A BiocParallel back end over which to spread the shards. Its workers must see the
#'   genotype files, and on other machines the `checkpoint` folder. Threads are quicker on one.
#' @inheritParams mwas
#' @inheritParams deconvolve
#' @return [Models][epiprism_models] for [mwas()], in genome order, with weights per SD of genotype
#'   and of methylation. `as.data.frame()` also gives each model's validation `correlation`, its
#'   `tuning_correlation`, `theta` and `lambda`, whether it `converged`, and the `failures`: the
#'   fits of its grid that did not. `$cpgs` has each CpG's `n_candidates` SNPs, the people in
#'   `n_validation`, and a `status` that says why it has no model.
#' @references
#' Melton et al. (2024), on MIMOSA.
#'
#' Zhang et al. (2022), on SUMMIT.
#'
#' Wen and Stephens (2010), on the shrinkage of LD.
#' @examples
#' set.seed(1)
#' population <- simulate_genotypes(n = 300, n_snps = 400)
#' study <- simulate_mwas(population, n_cpgs = 4, n_snps = 80, window = 1e5)
#' models <- train_mwas(
#'   study$mqtl, study$ld, study$cohorts$tuning, study$cohorts$validation,
#'   cpg_positions = study$cpgs
#' )
#' models
#' head(as.data.frame(models))
#' plot(models)
#' @export
train_mwas <- function(mqtl, ld, tuning = NULL, validation = NULL, cpg_positions = NULL, map = NULL,
                       cpgs = NULL, window = 1e6, remove_mhc = TRUE, n_mqtl = NULL,
                       penalties = c("enet", "mnet", "scad", "mcp", "lasso"), theta = 1:9 / 10,
                       lambda = NULL, min_r2 = 0.005, ambiguous = c("auto", "keep", "drop"),
                       other_build = c("stop", "by_id"), control = list(), checkpoint = NULL,
                       threads = NULL, BPPARAM = NULL, # nolint: object_name_linter.
                       assay = NULL) {
  control <- training_control(control)
  search <- training_search(penalties, theta, lambda, control)
  selection <- list(
    cpgs = as_probe_list(cpgs, "cpgs"),
    window = check_number(window, "window", min = 0, finite = FALSE),
    window_given = !missing(window), remove_mhc = check_flag(remove_mhc, "remove_mhc"),
    n = as_sample_size(n_mqtl, "n_mqtl"),
    shard_size = check_count(control$shard_size, "shard_size"),
    check_build = check_flag(control$check_build, "check_build")
  )
  min_r2 <- check_number(min_r2, "min_r2", -1, 1)
  rules <- allele_rules(ambiguous, other_build)
  check_cluster(BPPARAM)
  tunes <- length(search$theta) > 1L || length(search$lambda) != 1L
  if (tunes && is.null(tuning) && is.null(validation)) {
    abort(
      "argument",
      "There is no cohort to tune in. Give `tuning`, or fix one `theta` and one `lambda`."
    )
  }
  scratch <- scratch_folder(checkpoint)
  on.exit(unlink(scratch, recursive = TRUE, expand = FALSE))
  # The notes on the inputs come before the long wait, not after it.
  study <- once_per_kind({
    panel <- as_plink(ld, "ld", threads)
    study <- locate_mqtl(mqtl, panel, cpg_positions, selection, rules, scratch, threads)
    study$cm <- genetic_positions(map, panel)
    study$cohorts <- held_out_cohorts(tuning, validation, tunes, study, rules, threads, assay)
    study
  })
  shards <- train_shards(study, search, scratch, !is.null(checkpoint), threads, BPPARAM)
  trained_models(shards, study, search$methods, min_r2)
}

trained_models <- function(shards, study, methods, min_r2) {
  part <- function(name) lapply(shards, `[[`, name)
  cpgs <- cbind(study$cpgs[c("CpG", "chromosome", "position")], bind_rows(part("cpgs")))
  fitted <- which(is.na(cpgs$status))
  if (length(fitted) == 0L) {
    reasons <- table(cpgs$status)
    abort(
      "overlap",
      "None of the %s can be trained (%s). Check the positions, the build and the cohorts.",
      count_of(nrow(cpgs), "CpG"), enumerate(paste0(with_commas(reasons), ": ", names(reasons)))
    )
  }
  fits <- bind_rows(part("fits"))
  fits[] <- lapply(fits, function(column) replace(column, is.na(column), NA))
  fits <- data.frame(cpg = rep(fitted, each = length(methods)), method = methods, fits)
  n <- cpgs$n_validation[fits$cpg]
  fits$r2 <- 1 - (1 - fits$correlation^2) * (n - 1) / (n - 2)
  fits$status <- fit_status(fits, !is.null(study$cohorts$validation), min_r2)
  report_training(cpgs, fits, sum(unlist(part("unsized"))))
  # Every candidate is kept, as evidence of the models' strand.
  rows <- sort(unique(unlist(part("rows"))))
  new_models(
    cpgs, fits, select_variants(study$panel$variants, rows), match(unlist(part("row")), rows),
    unlist(part("weight")), source = "trained", methods = methods
  )
}

# Later reasons take precedence.
fit_status <- function(fits, validated, min_r2) {
  status <- rep("ok", nrow(fits))
  status[which(fits$correlation <= 0)] <- "negative correlation"
  status[which(fits$r2 <= min_r2)] <- "low R2"
  status[is.na(fits$theta) | (validated & is.na(fits$correlation))] <- "constant prediction"
  status[!is.na(fits$theta) & fits$n_snps == 0L] <- "all weights are zero"
  replace(status, !fits$converged, "did not converge")
}

report_training <- function(cpgs, fits, unsized) {
  if (unsized > 0) {
    note("missing", "Left out %s without a sample size above 2.", count_of(unsized, "mQTL row"))
  }
  reasons <- table(cpgs$status)
  if (length(reasons) > 0L) {
    note(
      "untrained", "%s of the %s no model (%s). See `$cpgs`.", with_commas(sum(reasons)),
      count_of(nrow(cpgs), "CpG has", "CpGs have"),
      enumerate(paste0(with_commas(reasons), ": ", names(reasons)))
    )
  }
  if (any(fits$failures > 0L)) {
    warn(
      "convergence",
      "%s did not converge, for %s; %s marked. Raise `theta`, or `max_passes` in `control`.",
      count_of(sum(as.double(fits$failures)), "fit"), count_of(sum(fits$failures > 0L), "model"),
      count_of(sum(!fits$converged), "model is", "models are")
    )
  }
}
