#' Train population scores from methylation
#'
#' Learns to predict genetic principal components from beta values, in people who have both (Wang
#' et al. 2026). The scores then stand in for the components as covariates in people who have no
#' genotypes. They describe structure in a data set, and are not a test of a person's race or
#' ancestry.
#'
#' @section Method:
#' 1. A share of each cohort is held out. It takes no part in the steps below, and alone gives the
#'    accuracy. Samples with the same components, such as two visits of one person, are held out
#'    together.
#' 2. Within each cohort, each component is regressed on each CpG and the covariates. The cohorts
#'    are meta-analysed, and CpGs pass at a false discovery rate of `fdr`; see
#'    [screen_population_cpgs()].
#' 3. The cohorts are pooled. A lasso of the component is fitted on the CpGs that passed and that
#'    every cohort measured, with the covariates and the cohort unpenalised. Missing values take
#'    the CpG's mean. Lambda has the least cross-validated error, and the search ends ten steps
#'    after it.
#' 4. The component is regressed on the score that the CpGs alone give. The residuals give each
#'    sample a weight, capped at the 90th percentile, and the lasso is fitted again. Its
#'    coefficients are the score's weights.
#'
#' The second stage need not raise the accuracy, so the model reports it after each stage. A
#' component for which no CpG passes or is selected gets no score, and the others go on.
#'
#' @section Covariates:
#' The paper uses age, sex, BMI, smoking, alcohol, cell fractions, study centre and self-reported
#' group. A covariate that a whole cohort lacks is left out of that cohort's screen and of the
#' lasso. Otherwise a sample with a missing covariate or component is left out.
#'
#' A self-reported group absorbs part of each component, and the score then omits that part. Keep
#' the group in the lasso if the scores will be used beside it. If they will be the only adjustment
#' for ancestry, leave it out with `fit_covariates`.
#'
#' @param x Beta values, probes in rows and samples in columns, in any form that [deconvolve()]
#'   takes; or a list of these, or a vector of paths, with one for each cohort. Cohorts may have
#'   different probes. EPICv2 replicates are averaged, and their suffixes dropped. Keep the
#'   SNP-affected probes that pipelines often remove: they carry much of the signal.
#' @param pcs The genetic components, from one PCA of all cohorts, whose people must be unrelated:
#'   a matrix or data frame with a row for each sample. Rows are matched by their names or by an ID
#'   column; give `NA` for a sample without genotypes. If `x` is a list, this may be a list too.
#' @param covariates A data frame or matrix with a row for each sample, or a list, as for `pcs`.
#'   Text and factors are taken as categories.
#' @param cohort The cohort of each sample. By default each element of `x` is one.
#' @param fit_covariates The covariates of the lasso, where they differ from those of the screen:
#'   names of columns of `covariates`, or a table of their own. `character()` means none.
#' @param test The share of each cohort to hold out, drawn by R's generator; or the names or
#'   numbers of the samples to hold out.
#' @param weighting The sample weights of the second stage: the `"squared"` residuals, which is the
#'   paper's formula; their `"inverse"`, as in weighted least squares; or `"none"`, for one stage.
#' @param penalty `"lasso"`, or `"enet"` for an elastic net whose alpha is chosen from 0.3, 0.5,
#'   0.7, 0.9 and 1 by cross-validation in the first stage.
#' @param probes If given, the IDs of the only probes that the lasso may use, such as those that
#'   are also on the 450k array; or a table of them, or its path.
#' @param residualise Whether to regress the covariates out of the CpGs and the component before
#'   the lasso, in place of fitting them in it.
#' @param fdr The false discovery rate of the screen.
#' @param n_folds The number of cross-validation folds, which all fits share.
#' @param screen A result of [combine_population_screens()], or the path of one, to use in place of
#'   step 2. `test` must then be 0, or name samples that the screen left out. The table names no
#'   samples, so this cannot be checked: a screen that saw them overstates the accuracy.
#' @param BPPARAM A BiocParallel back end, to share the screen among processes or machines.
#' @inheritParams deconvolve
#' @param absent `"drop"` leaves out the samples of `x` that `pcs` or `covariates` lack. By default
#'   they are an error.
#' @return An [epiprism_population] model, with a score for each component, under its name.
#' @references Wang et al. (2026) \doi{10.1093/bib/bbag142}.
#' @seealso [predict.epiprism_population()], [evaluate_population_scores()],
#'   `vignette("population-scores")`
#' @examples
#' set.seed(1)
#' study <- simulate_cohorts(n = 500, n_probes = 500)
#' model <- train_population_scores(
#'   study$beta, study$pcs, study$covariates[c("age", "sex")], study$cohort
#' )
#' model
#' head(predict(model, study$beta[, model$test]))
#' @export
train_population_scores <- function(x, pcs, covariates = NULL, cohort = NULL, fit_covariates = NULL,
                                    test = 0.15, weighting = c("squared", "inverse", "none"),
                                    penalty = c("lasso", "enet"), probes = NULL,
                                    residualise = FALSE, fdr = 0.05, n_folds = 5, screen = NULL,
                                    scale = "auto", threads = NULL,
                                    BPPARAM = NULL, assay = NULL, # nolint: object_name_linter.
                                    absent = c("stop", "drop")) {
  lasso <- check_choice(penalty, c("lasso", "enet"), "penalty") == "lasso"
  settings <- list(
    weighting = check_choice(weighting, c("squared", "inverse", "none"), "weighting"),
    alphas = if (lasso) 1 else c(1, 0.9, 0.7, 0.5, 0.3),
    residualise = check_flag(residualise, "residualise"), threads = resolve_threads(threads)
  )
  fdr <- check_number(fdr, "fdr", 0, 1)
  n_folds <- check_count(n_folds, "n_folds", min = 3, max = 15)
  if (!is.null(probes)) probes <- as_probe_list(probes)
  if (!is.null(screen)) refuse_random_test(test)
  once_per_kind({
    study <- as_population_study(
      x, pcs, covariates, cohort, fit_covariates, test, scale, threads, assay, absent
    )
    passed <- passed_probes(study, screen, fdr, threads, BPPARAM)
    pool <- pool_study(study, allowed_probes(unique(unlist(passed$probes)), probes), n_folds)
    fits <- fit_components(pool, lapply(passed$probes, intersect, pool$probes), settings)
    trained_model(fits, study, passed, settings)
  })
}

# `probes`, the IDs that pass for each component, and the covariates `dropped` in each cohort.
passed_probes <- function(study, screen, fdr, threads, cluster) {
  components <- stats::setNames(nm = colnames(study$pcs))
  if (!is.null(screen)) {
    table <- as_combined_screen(screen, components)
    table <- table[which(table$fdr < fdr), ]
    passed <- function(name) unique(probe_sites(table$probe[table$component == name]))
    return(list(probes = lapply(components, passed), dropped = NA_character_))
  }
  screens <- screen_cohorts(study, threads, cluster)
  combine <- screen_combiner(screens, threads)
  passed <- function(name) {
    table <- combine(name)
    table$probe[table$fdr < fdr]
  }
  list(probes = lapply(components, passed), dropped = unname(dropped_covariates(screens)))
}

trained_model <- function(fits, study, passed, settings) {
  components <- colnames(study$pcs)
  field <- function(name, missing = NA_real_) {
    vapply(fits, function(fit) fit[[name]] %||% missing, missing, USE.NAMES = FALSE)
  }
  summary <- data.frame(
    component = components, screened = unname(lengths(passed$probes)),
    candidates = field("candidates", 0L), selected = field("selected", 0L),
    alpha = field("alpha"), lambda = field("lambda"), converged = field("converged", NA)
  )
  scored <- summary$selected > 0L
  report_unscored(summary[!scored, ], all(!scored))
  held_out <- held_out_accuracy(fits, study)
  cohorts <- training_by_cohort(study)
  empty <- weight_rows(character(), character(), numeric())
  new_population_model(
    weights = bind_rows(c(list(empty), lapply(fits[scored], `[[`, "weights"))),
    scores = data.frame(score = components, intercept = field("intercept"), slope = field("slope"))[
      scored,
    ],
    summary = cbind(summary, held_out$accuracy),
    correlation = held_out$correlation[scored, , drop = FALSE],
    test = sample_ids(study, study$test), weighting = settings$weighting,
    cohorts = data.frame(
      cohort = names(cohorts), training = unname(lengths(cohorts)),
      test = tabulate(match(study$cohort[study$test], names(cohorts)), length(cohorts)),
      probes = vapply(
        cohorts, function(rows) source_of(study, rows)$n_probes, 0L, USE.NAMES = FALSE
      ),
      dropped = passed$dropped
    )
  )
}

report_unscored <- function(summary, none_left) {
  if (nrow(summary) == 0L) {
    return(invisible())
  }
  reasons <- c(
    "no CpG passed the screen", "no screened CpG is allowed and measured in every cohort",
    "the lasso selected no CpG"
  )
  reason <- reasons[1L + (summary$screened > 0L) + (summary$candidates > 0L)]
  (if (none_left) warn else note)(
    "no_score", "There is no score for %s: %s. A weak component needs more samples.",
    count_of(nrow(summary), "component"),
    enumerate(sprintf("%s (%s)", summary$component, reason), 10L)
  )
}

held_out_accuracy <- function(fits, study) {
  test <- study$test
  pcs <- study$pcs[test, , drop = FALSE]
  stage <- function(name) {
    scores <- lapply(fits, function(fit) fit[[name]][test] %||% rep(NA_real_, length(test)))
    matrix(unlist(scores), length(test), ncol(pcs), dimnames = dimnames(pcs))
  }
  final <- stage("final")
  correlation <- pair_correlations(final, pcs)
  table <- with_cohort(shared_covariates(study, c(study$training, test), study$covariates), study)
  accuracy <- data.frame(
    r2_first = unname(diag(pair_correlations(stage("first"), pcs)))^2,
    r2 = unname(diag(correlation))^2,
    partial_r2 = vapply(seq_len(ncol(pcs)), function(k) {
      partial_r2(pcs[, k], final[, k], table[test, , drop = FALSE])
    }, 0)
  )
  list(accuracy = accuracy, correlation = correlation)
}
