#' Methylome-wide association study in a genotyped cohort
#'
#' Each model scores each person, with genotypes standardised within the cohort and a missing call
#' replaced by the SNP's mean. `predict()` gives those scores. `mwas_individual()` regresses a trait
#' on each score and the covariates, and makes the Wald test that [stats::glm()] would when run to
#' full convergence. A CpG's models are combined as in [mwas()].
#'
#' People are matched by name to the person IDs of the `.fam` file, or taken in its order if they
#' have no names. A table's IDs may be in its row names or in a column, and it may be the path of a
#' file with a header, such as PLINK's `FID IID trait`. Those without genotypes are left out, and
#' so, with a note, are those who lack the trait or a covariate.
#'
#' @inheritParams mwas
#' @param genotypes A PLINK prefix, or what [read_plink()] gives.
#' @param trait A value for each person: numeric, or with two values for a binary trait. A data
#'   frame or matrix holds several traits.
#' @param covariates A data frame or matrix with a row for each person. Text and factors become
#'   indicators, for up to 2,000 values each; dates become numbers, and an intercept is added.
#' @param family `"auto"` takes a trait with two values for binary, and tests the second against the
#'   first.
#' @return For `mwas_individual()`, the table of [mwas()]. For a continuous trait its `z_` columns
#'   hold t statistics. `estimate` and `se` are the best model's coefficient: per SD of methylation,
#'   or per unit of the predicted quantity for PredictDB.
#'
#'   For `predict()`, a CpGs x people matrix, centred on the cohort and `NA` for a CpG with no model
#'   or none of its SNPs. The attribute `snps_used` gives each CpG's count.
#' @examples
#' # Simulated data
#' example <- function(file) file.path(system.file("extdata", "mwas", package = "epiprism"), file)
#' models <- read_models(example("models.epm"))
#' methylation <- predict(models, example("panel"))
#' set.seed(1)
#' trait <- methylation["cg_sim03", ] + rnorm(ncol(methylation))
#' result <- mwas_individual(models, example("panel"), trait)
#' result[1:4, c("CpG", "estimate", "se", "p_ACAT")]
#' @export
mwas_individual <- function(models, genotypes, trait, covariates = NULL,
                            family = c("auto", "gaussian", "binomial"), cpg_positions = NULL,
                            ambiguous = c("auto", "keep", "drop"),
                            other_build = c("stop", "by_id"), threads = NULL,
                            BPPARAM = NULL) { # nolint: object_name_linter.
  family <- check_choice(family, c("auto", "gaussian", "binomial"), "family")
  rules <- allele_rules(ambiguous, other_build)
  check_cluster(BPPARAM)
  once_per_kind({
    genotypes <- as_plink(genotypes, "genotypes", threads)
    traits <- sample_variables(trait, genotyped(genotypes), "trait")
    if (length(traits) == 0L) abort("argument", "`trait` has IDs but no values. Add a column.")
    covariates <- as_covariates(covariates, genotyped(genotypes), "covariates")
    models <- as_models(models, cluster = BPPARAM)
    check_room_for_traits(models, length(traits))
    cohorts <- Map(
      regression_cohort, traits, names(traits), list(covariates), family, length(traits)
    )
    models <- align_models(models, genotypes$variants, "the genotypes", rules, threads)
    cpgs <- locate_cpgs(models, cpg_positions, genotypes$variants)
  })
  rows <- which(models$fits$satisfactory)
  task <- c(scoring_task(models, rows, genotypes$bed), list(cohorts = cohorts))
  all_tests <- run_task(task, wald_tests, threads, BPPARAM)
  tables <- lapply(seq_along(cohorts), function(i) {
    tests <- tests_of_trait(all_tests, i, length(cohorts))
    z <- tests$estimate / tests$se
    why <- c("did not converge", "no variance beyond the covariates")[1L + tests$converged]
    mwas_table(models, cpgs, genotypes$variants, list(
      row = rows, z = z, log_p = log(2) + stats::pt(-abs(z), cohorts[[i]]$df, log.p = TRUE),
      used = tests$used, why = replace(why, tests$used == 0L, "no SNP in the genotypes"),
      extra = tests[c("estimate", "se")]
    ))
  })
  new_mwas(tables, if (length(traits) > 1L) names(traits), list(models = models$counts))
}

wald_tests <- function(task, threads) {
  rust(wrap__test_individuals, task = task, runtime = runtime(threads, "Testing CpGs"))
}

#' @rdname mwas_individual
#' @param object [Models][epiprism_models].
#' @param method The method whose models to use. The default is each CpG's best.
#' @param ... Unused: anything here is refused.
#' @importFrom stats predict
#' @export
predict.epiprism_models <- function(object, genotypes, method = NULL,
                                    ambiguous = c("auto", "keep", "drop"),
                                    other_build = c("stop", "by_id"), threads = NULL, ...) {
  refuse_dots(...)
  models <- as_models(object, "object")
  if (!is.null(method)) models <- keep_methods(models, check_string(method, "method"))
  genotypes <- as_plink(genotypes, "genotypes", threads)
  rules <- allele_rules(ambiguous, other_build)
  models <- align_models(models, genotypes$variants, "the genotypes", rules, threads)
  rows <- best_fits(models)
  scored <- which(!is.na(rows))
  rust(
    wrap__predict_scores, task = scoring_task(models, rows[scored], genotypes$bed), rows = scored,
    names = list(CpG = models$cpgs$CpG, person = genotypes$people$id),
    runtime = runtime(threads, "Predicting methylation")
  )
}

# The people with complete data, and their trait and covariates as numbers.
regression_cohort <- function(y, name, covariates, family, n_traits = 1L) {
  y <- as_variable(without_plink_missing(y, name), name)
  people <- which(complete_rows(covariates) & !is.na(y))
  if (length(people) < length(y)) {
    note(
      "samples", "Left out %s of the %s genotyped for a missing `%s` or covariate.",
      with_commas(length(y) - length(people)), count_of(length(y), "person", "people"), name
    )
  }
  if (length(people) == 0L) {
    abort("samples", "Nobody genotyped has `%s` and every covariate. Drop empty columns.", name)
  }
  outcome <- trait_values(y[people], name, family)
  design <- unname(as_design(covariates, people))
  check_memory(
    16 * n_traits * length(design), "The table of covariates",
    "Use fewer covariates, or fewer traits in each call."
  )
  rank <- length(independent_columns(design))
  if (length(people) < rank + 2L) {
    abort(
      "samples", "Only %s have `%s` and every covariate, too few for %s. Use fewer covariates.",
      count_of(length(people), "person", "people"), name, count_of(rank + 1L, "coefficient")
    )
  }
  if (length(independent_columns(cbind(design, outcome$y))) == rank) {
    abort("collinear", "The covariates determine `%s` exactly. Remove it from them.", name)
  }
  df <- if (outcome$binary) Inf else length(people) - rank - 1
  c(outcome, list(people = people, covariates = design, df = df))
}

# PLINK codes controls 1, cases 2 and a missing phenotype -9.
without_plink_missing <- function(y, name) {
  if (is.numeric(y) && -9 %in% y && all(y %in% c(-9, 0, 1, 2, NA))) {
    note("missing", "Took -9 in `%s` for PLINK's code of a missing phenotype.", name)
    y[y %in% c(-9, if (2 %in% y && 1 %in% y) 0)] <- NA
  }
  y
}

trait_values <- function(y, name, family) {
  values <- sort(unique(y))
  binary <- length(values) == 2L && family != "gaussian"
  continuous <- length(values) >= 2L && is.numeric(y) && family != "binomial"
  if (!continuous && length(values) != 2L) {
    abort(
      "trait", "`%s` must %s, but it has %s: %s. Recode it.",
      name,
      if (family == "binomial") "have two values" else "be numeric and vary, or have two values",
      count_of(length(values), "value"), enumerate(values)
    )
  }
  if (binary || !continuous) {
    note("trait", "Testing `%s` as %s against %s.", name, format(values[2L]), format(values[1L]))
    y <- y == values[2L]
  }
  list(y = as.double(y), binary = binary)
}
