#' The SNPs behind a CpG's test
#'
#' @inheritParams mwas
#' @param gwas One GWAS, as for [mwas()].
#' @param cpgs The names of the CpGs, a table or file of them, or a result of [mwas()], whose
#'   significant CpGs are taken.
#' @return A data frame with a row for each SNP of each satisfactory model: the columns of
#'   [`coef()`][epiprism_models], then `z` (the GWAS z-score of the model's effect allele), `used`,
#'   and the `reason` why not.
#' @examples
#' example <- function(file) file.path(system.file("extdata", "mwas", package = "epiprism"), file)
#' head(mwas_snps(example("models.epm"), example("gwas.tsv.gz"), example("panel"), "cg_sim01"))
#' @export
mwas_snps <- function(models, gwas, ld, cpgs, ambiguous = c("auto", "keep", "drop"),
                      other_build = c("stop", "by_id"), threads = NULL) {
  rules <- allele_rules(ambiguous, other_build)
  cpgs <- cpgs_to_follow(cpgs)
  study <- once_per_kind(align_study(as_models(models)[cpgs], list(gwas), ld, rules, threads))
  models <- study$models
  rows <- which(models$fits$satisfactory)
  entries <- fit_entries(models$fits, rows)
  variant <- models$variant[entries]
  snps <- take_rows(stats::coef(models), entries)
  snps$z <- study$z[variant, 1L] * models$sign[variant]
  aligned <- !is.na(models$row[variant])
  if (is.null(study$panel$bed)) {
    scored <- aligned & has_variance(study$panel$covariances, snps$CpG, snps$id)
  } else {
    task <- scoring_task(models, rows, study$panel$bed)
    usable <- rust(wrap__usable_variants, task = task, runtime = runtime(threads))
    key <- function(counts, variant) rep(as.double(rows), counts) * length(models$row) + variant
    keys <- key(task$count, variant)
    scored <- keys %in% key(lengths(usable), unlist(usable)) & !duplicated(keys)
  }
  snps$used <- scored & !is.na(snps$z)
  # Later reasons take precedence.
  reason <- c("not in the GWAS", NA)[1L + snps$used]
  reason[!scored] <- "constant in the panel, or repeated"
  reason[!aligned] <- paste("panel:", outcome_labels[models$outcome[variant[!aligned]]])
  snps$reason <- reason
  snps
}

# Distinct names, from those or from the significant rows of a result.
cpgs_to_follow <- function(cpgs) {
  if (is.data.frame(cpgs) && "CpG" %in% names(cpgs)) {
    significant <- one_trait(cpgs, "cpgs")[["significant"]] %||% rep(TRUE, nrow(cpgs))
    cpgs <- cpgs[["CpG"]][significant %in% TRUE]
    if (is.character(cpgs) && length(cpgs) == 0L) {
      abort("empty", "`cpgs` is a result with no significant CpG. Give the names of the CpGs.")
    }
  }
  as_probe_list(cpgs %||% character(), "cpgs")
}

one_trait <- function(result, arg) {
  traits <- unique(result[["trait"]])
  if (length(traits) > 1L) {
    abort(
      "argument", "`%s` holds %s: %s. Take the rows of one.",
      arg, count_of(length(traits), "trait"), enumerate(traits)
    )
  }
  result
}
