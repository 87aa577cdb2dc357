#' Methylome-wide association study from GWAS summary statistics
#'
#' Tests the genetically predicted methylation of each CpG against a trait (Melton et al. 2024).
#' Each satisfactory model gives
#' \deqn{Z = w'z / \sqrt{w'Cw},}
#' where \eqn{w} are its weights, \eqn{z} the GWAS z-scores and \eqn{C} the SNPs' correlations in
#' the panel, all on the SNPs that the three share. \eqn{Z > 0} means that more methylation goes
#' with more of the trait. A CpG's models are combined by the Cauchy test (Liu and Xie 2020),
#' weighted by their R².
#'
#' @section Alleles:
#' The models and the GWAS are each aligned to the panel: by ID, or by position where IDs are absent
#' or do not match. Alleles may be swapped, on the other strand, or in lower case. Indels, other
#' alleles and repeated rows that disagree are dropped. One note gives the counts. The call stops if
#' nothing matches, or if positions show two genome builds.
#'
#' @section Differences from MIMOSA's script:
#' Its `z_` columns hold \eqn{w'z} undivided, so published values differ from these; its p-values do
#' not. It assumes that the panel counts each model's allele, and that every source is on one strand
#' and in upper case. It skips CpGs that it cannot test and models with one SNP, and uses any model
#' whose R² is above 0.
#'
#' @param models [Models][epiprism_models], or a path that [read_models()] reads.
#' @param gwas A file or a data frame that [read_sumstats()] recognises, or its result. A prefix
#'   stands for the files `<prefix>-<chromosome>.sumstats`. For several traits, a named list or
#'   vector of any of these.
#' @param ld The LD panel, of the same ancestry as the GWAS: a PLINK prefix, or what [read_plink()]
#'   gives. For PredictDB models, their covariance file will do instead.
#' @param cpg_positions Where the CpGs are, if the models do not say: a data frame of IDs,
#'   chromosomes and positions, a `GRanges`, or the path of a manifest.
#' @param ambiguous What to do with A/T and C/G SNPs, whose alleles cannot show their strand.
#'   `"auto"` keeps them if at least 100 other SNPs of that source match the panel and under 1% of
#'   those are on the other strand. `"keep"` follows MIMOSA, and `"drop"` FUSION.
#' @param other_build What to do with a source whose IDs are at other positions than in the panel:
#'   `"stop"`, or match it `"by_id"` alone. FinnGen files, known to be on GRCh38, are matched by ID
#'   when that happens.
#' @param threads The number of threads; see [epiprism-package].
#' @param BPPARAM A BiocParallel back end over which to spread the CpGs. Its workers must see the
#'   panel's files. Threads are quicker on one machine.
#' @return A data frame with a row for each CpG, in the models' order; for several traits, for each
#'   `trait` and CpG.
#'   * `CpG`, `chromosome` (X is 23), `CpG_pos`.
#'   * `model_best`, `r2_best`: the best model that could be tested, and its validation R².
#'   * `p_<method>`, `z_<method>`: each model's test; `NA` if it is not satisfactory.
#'   * `p_Union`, `z_best`: the best model's test, which gives the direction.
#'   * `p_ACAT`: the combined test, and the headline result. `significant` says whether it is below
#'     0.05 divided by the number of CpGs tested.
#'   * `log10_p_ACAT`, `log10_p_Union`: finite where the p-value is too small to store.
#'   * `snps_used`, `snps_model`: how many of the best model's SNPs were used, and how many it has.
#'     [mwas_snps()] lists them, and a note counts the tests that used under half. `model_pos` is
#'     the position of the middle one.
#'   * `mhc`: the CpG lies in the MHC (chromosome 6, 26 to 34 Mb on GRCh37), where LD is too long
#'     to trust the test.
#'   * `status`: `"ok"`, or why there is no test. `failed_models` names any model that should have
#'     been tested but was not, with the reason.
#'
#'   The attribute `alignment` holds the counts of the note. `plot()` draws [plot_manhattan()].
#' @references
#' Melton et al. (2024), on MIMOSA.
#'
#' Liu and Xie (2020), on the Cauchy combination test.
#' @seealso [mwas_individual()] for genotypes and a trait; [mwas_sensitivity()] and
#'   [mwas_enrichment()] to follow up.
#' @examples
#' # Simulated data
#' example <- function(file) file.path(system.file("extdata", "mwas", package = "epiprism"), file)
#' result <- mwas(example("models.epm"), example("gwas.tsv.gz"), ld = example("panel"))
#' result[result$significant, c("CpG", "model_best", "z_best", "p_ACAT")]
#' @export
mwas <- function(models, gwas, ld, cpg_positions = NULL, ambiguous = c("auto", "keep", "drop"),
                 other_build = c("stop", "by_id"), threads = NULL,
                 BPPARAM = NULL) { # nolint: object_name_linter.
  rules <- allele_rules(ambiguous, other_build)
  traits <- as_traits(gwas)
  check_cluster(BPPARAM)
  once_per_kind({
    study <- align_study(as_models(models, cluster = BPPARAM), traits, ld, rules, threads)
    cpgs <- locate_cpgs(study$models, cpg_positions, study$panel$variants)
    rows <- which(study$models$fits$satisfactory)
    tests <- if (is.null(study$panel$bed)) {
      covariance_tests(study$models, rows, study$z, study$panel)
    } else {
      task <- c(scoring_task(study$models, rows, study$panel$bed), list(z = study$z))
      run_task(task, burden_tests, threads, BPPARAM)
    }
  })
  tables <- lapply(seq_along(traits), function(i) {
    own <- tests_of_trait(tests, i, length(traits))
    why <- c("no variance in the panel", "no SNP in both the GWAS and the panel")
    mwas_table(study$models, cpgs, study$panel$variants, list(
      row = rows, z = own$z, log_p = log(2) + stats::pnorm(-abs(own$z), log.p = TRUE),
      used = own$used, why = why[1L + (own$used == 0L)]
    ))
  })
  new_mwas(tables, names(traits), study$counts)
}

burden_tests <- function(task, threads) {
  rust(wrap__test_burden, task = task, runtime = runtime(threads, "Testing CpGs"))
}

# A list of GWAS, which is named unless there is just one.
as_traits <- function(gwas) {
  if (length(dim(gwas)) == 2L || (is.character(gwas) && length(gwas) == 1L)) {
    return(list(gwas))
  }
  if (!typeof(gwas) %in% c("list", "character") || length(gwas) == 0L) {
    abort(
      "argument", "`gwas` must be a path, a data frame or a list of those, but it is %s.",
      describe(gwas)
    )
  }
  names <- names(gwas) %||% character(length(gwas))
  unnamed <- which(is.na(names) | !nzchar(names))
  names[unnamed] <- vapply(unnamed, function(i) trait_name(gwas[[i]], i), "")
  stats::setNames(as.list(gwas), make.unique(names))
}

# The `panel`, the aligned `models`, and `z`: the models' variants x traits, signed for the panel.
align_study <- function(models, traits, ld, rules, threads) {
  check_room_for_traits(models, length(traits), n_variants(models$variants))
  panel <- as_ld(ld, models, threads)
  models <- align_models(models, panel$variants, "the panel", rules, threads)
  z <- matrix(NA_real_, length(models$row), length(traits))
  counts <- list(models = models$counts)
  for (i in seq_along(traits)) {
    label <- paste(c("the GWAS", names(traits)[i]), collapse = " of ")
    gwas <- align_gwas(traits[[i]], panel$variants, label, rules, threads)
    z[, i] <- own <- gwas$z[models$row]
    if (all(is.na(own))) abort_no_shared_snp(models, gwas, panel$variants, label)
    counts[[i + 1L]] <- gwas$counts
  }
  names(counts)[-1L] <- names(traits) %||% "gwas"
  list(panel = panel, models = models, z = z, counts = counts)
}

abort_no_shared_snp <- function(models, gwas, panel, label) {
  first <- function(rows) describe_variants(panel, utils::head(rows, 3L))
  abort(
    "overlap",
    paste(
      "The models and %s both match the panel, but share no SNP. The first has %s; the second",
      "has %s. Check that they cover the same chromosomes."
    ),
    label, first(stats::na.omit(models$row)), first(which(!is.na(gwas$z)))
  )
}
