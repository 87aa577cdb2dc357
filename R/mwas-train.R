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
#' \eqn{\exp(-2 N_e d / m)}, or by 0 where that is below `cutoff` (Wen and Stephens 2010). SUMMIT,
#' on which MIMOSA builds, takes centimorgans for Morgans. `ne = 1140000` reproduces that, at a cost
#' in accuracy, and `ne = 0` leaves the correlations as they are.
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
#' The folder also holds the aligned inputs while the call runs, about 40 bytes for each mQTL row
#' and 8 for each methylation value. See `vignette("training-models")` for a cluster.
#'
#' @param mqtl mQTL statistics: a path or a data frame that [read_mqtl()] takes. A file is streamed.
#' @param ld The LD panel: a PLINK prefix, or what [read_plink()] gives.
#' @param tuning,validation Cohorts, each a list of
#'   * `genotypes`: a PLINK prefix, or what [read_plink()] gives;
#'   * `methylation`: CpGs x people, in any form that [deconvolve()] takes, named by the person IDs
#'     of the `.fam` file. A missing value leaves that person out for that CpG;
#'   * `covariates`, optionally: a table with a row for each person, on which methylation is
#'     regressed first.
#' @param cpg_positions Where the CpGs are, on the panel's genome build: a data frame of IDs,
#'   chromosomes and positions, a `GRanges`, or the path of a manifest. A CpG without a position
#'   takes the SNPs that the table marks as cis. A CpG's position on another build cannot be
#'   recognised, and shifts its window: EPICv2 manifests are on GRCh38.
#' @param map A genetic map: a path or a data frame that [read_genetic_map()] takes. Without one,
#'   the cM of the `.bim` file are used, or else 1 cM for each Mb.
#' @param cpgs The CpGs to train. The default is all of the table's.
#' @param window How far a SNP may be from its CpG, in bases.
#' @param remove_mhc Whether to leave out SNPs on chromosome 6 from 26 to 34 Mb.
#' @param n The mQTL study's sample size, in place of the table's.
#' @param penalties Any of `"enet"`, `"mnet"`, `"scad"`, `"mcp"` and `"lasso"`.
#' @param theta The ridges to try.
#' @param lambda The lambdas to try, in place of each CpG's own grid.
#' @param patience A path is left after this many successive lambdas that tune worse than its best.
#'   `Inf` fits them all, at several times the cost.
#' @param tolerance A fit has converged when no weight would move by as much as this. The grid is
#'   searched at up to 300 times it, and the fits near the best are then finished and compared.
#'   With a `theta` below 0.4, MCP, MNet and SCAD have many local minima, and which is reached can
#'   depend on the tolerance.
#' @param min_r2 The validation R² that a satisfactory model exceeds.
#' @param ne,map_size,cutoff The effective population size \eqn{N_e}, the number of people \eqn{m}
#'   behind the genetic map, and the smallest shrinkage factor that is kept.
#' @param checkpoint A folder in which to save finished shards.
#' @param shard_size The most CpGs in a shard.
#' @param BPPARAM A BiocParallel back end over which to spread the shards. Its workers must see the
#'   genotype files, and on other machines the `checkpoint` folder. Threads are quicker on one.
#' @inheritParams penalised_summary
#' @inheritParams mwas
#' @return [Models][epiprism_models] for [mwas()], in genome order, with weights per SD of genotype
#'   and of methylation. `as.data.frame()` also gives each model's validation `correlation`, its
#'   `tuning_correlation`, `theta` and `lambda`, whether it `converged`, and the `failures`: the
#'   fits of its grid that did not. `$cpgs` has each CpG's `n_candidates` SNPs, the people in
#'   `n_validation`, and a `status` that says why it has no model.
#' @references
#' Melton HJ et al. (2024). MIMOSA. *Epigenetics* 19, 2370542.
#'
#' Zhang Z et al. (2022). SUMMIT. *Nature Communications* 13, 6336.
#'
#' Wen X, Stephens M (2010). *Annals of Applied Statistics* 4, 1158-1182.
#' @examples
#' set.seed(1)
#' population <- simulate_genotypes(n_people = 300, n_snps = 400)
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
                       cpgs = NULL, window = 1e6, remove_mhc = TRUE, n = NULL,
                       penalties = c("enet", "mnet", "scad", "mcp", "lasso"), theta = 1:9 / 10,
                       lambda = NULL, n_lambda = 100, lambda_ratio = 1e-3, patience = 15,
                       min_r2 = 0.005, ne = 11400, map_size = 183, cutoff = 1e-3, tolerance = 1e-6,
                       max_passes = 10000, ambiguous = c("auto", "keep", "drop"),
                       other_build = c("stop", "by_id"), checkpoint = NULL, shard_size = 100,
                       threads = NULL, BPPARAM = NULL) { # nolint: object_name_linter.
  search <- training_search(penalties, theta, lambda, patience, ne, map_size, cutoff)
  search$grid <- grid_settings(n_lambda, lambda_ratio)
  search$limits <- solver_limits(tolerance, max_passes)
  selection <- list(
    cpgs = if (!is.null(cpgs)) unique(as.character(cpgs)),
    window = check_number(window, "window", min = 0, finite = FALSE),
    window_given = !missing(window), remove_mhc = check_flag(remove_mhc, "remove_mhc"),
    n = if (!is.null(n)) check_number(n, "n", min = 3),
    shard_size = check_count(shard_size, "shard_size")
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
    study$cohorts <- held_out_cohorts(tuning, validation, tunes, study, rules, threads)
    study
  })
  shards <- train_shards(study, search, scratch, !is.null(checkpoint), threads, BPPARAM)
  trained_models(shards, study, search$methods, min_r2)
}

# The penalties by the names of MIMOSA's files, in its order.
method_of_penalty <- c(enet = "ElNet", mnet = "MNet", scad = "SCAD", mcp = "MCP", lasso = "LASSO")

training_search <- function(penalties, theta, lambda, patience, ne, map_size, cutoff) {
  if (!is.character(penalties) || length(penalties) == 0L) {
    abort("argument", "`penalties` must name at least one, but it is %s.", describe(penalties))
  }
  known <- names(method_of_penalty)
  penalties <- sub("^elnet$", "enet", tolower(penalties))
  penalties <- intersect(known, vapply(penalties, check_choice, "", known, "penalties"))
  list(
    methods = unname(method_of_penalty[penalties]),
    penalties = unlist(lapply(lapply(penalties, as_penalty), penalty_code)),
    theta = sort(unique(check_numbers(theta, "theta", min = 0))),
    lambda = unique(as.double(as_lambda(lambda))),
    patience = check_number(patience, "patience", min = 1, whole = TRUE, finite = FALSE),
    shrinkage = c(
      check_number(ne, "ne", min = 0), check_number(map_size, "map_size", min = 1),
      check_number(cutoff, "cutoff", 0, 1)
    )
  )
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
      "%s did not converge, in the searches for %s; %s marked. Raise `max_passes` or `theta`.",
      count_of(sum(as.double(fits$failures)), "fit"), count_of(sum(fits$failures > 0L), "model"),
      count_of(sum(!fits$converged), "model is", "models are")
    )
  }
}
