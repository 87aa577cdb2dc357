#' Read GWAS summary statistics
#'
#' Recognises the format from the header, and says in a note which column it took for the effect
#' allele. Files may be compressed with gzip or bgzip. [mwas()] takes a path as well, and is
#' quicker that way.
#'
#' | Format | Effect allele | Notes |
#' |---|---|---|
#' | GWAS-SSF | `effect_allele` | Of a harmonised file, only the columns that the harmoniser flips |
#' | GWAS-VCF | `ALT` | `ES`, `SE`, `LP`, `EZ` and `SS` of one study |
#' | PLINK 1 | `A1` | Rows of the `ADD` test. Regressions name no other allele |
#' | PLINK 2 | `A1` | Rows of the `ADD` test. The other is `REF` or `ALT` |
#' | REGENIE | `ALLELE1`, or `Alt` with `--htp` | Sized by `CHISQ`, so failed tests are dropped |
#' | BOLT-LMM | `ALLELE1` | |
#' | SAIGE | `Allele2` | |
#' | METAL | `Allele1` | |
#' | Neale lab UK Biobank | The last part of `variant` | Low-confidence rows are never tested |
#' | FinnGen | `alt` | On GRCh38, so matched by rsID where positions differ |
#' | LDSC, FUSION, MIMOSA and others | `effect_allele`, `EA` or `A1` | |
#'
#' The call stops where programs disagree on the effect allele: for a bare `Allele1` and `Allele2`
#' or `REF` and `ALT`, and for the columns `SNP CHR BP A1 A2` in any order, since MungeSumstats
#' means `A2` by them and others `A1`. Name it with `effect_allele`. PLINK's `.assoc`, daner, GCTA
#' and SMR files are known by their frequency columns, and FUSION's `CHR SNP BP A1 A2 Z` by its lack
#' of `P`; those need no name.
#'
#' z is taken from its own column, or else from the effect (or the log of an odds or hazard ratio)
#' over its SE, or else from the effect's sign and the p-value. A p-value such as `1e-400` is read
#' on the log scale. Rows that give no finite z are dropped, and counted in the note. Alleles
#' coded 1 to 4 are read as A, C, G and T.
#'
#' @section Checks:
#' A header only proposes what a column is. On about 1,000 rows from all over the table, the call
#' stops if SEs or odds ratios are negative or p-values lie outside 0 to 1, if z and the effect
#' differ in sign, or if the effect over its SE, z and the p-value give different tests. Rounding,
#' genomic control and corrected p-values on some rows are allowed for. If `BETA` holds odds
#' ratios, for example, set `columns = c(odds_ratio = "BETA")`; to leave a wrong z aside, set
#' `columns = c(z = NA)`. The call also stops if only a stretch of the rows holds odds ratios, or if
#' the SEs are plainly variances. A z that is a code such as -99 counts as missing.
#'
#' A table in which no effect is negative may have been aligned to the risk allele, or may hold odds
#' ratios or z without its sign. The call stops unless the other columns show which, or `signed` is
#' set. [mwas()] and [train_mwas()] make the same checks, and take this function's result.
#'
#' @param path A file, several files with the same columns, or a data frame. A prefix stands for
#'   the files `<prefix>-<chromosome>.sumstats`.
#' @param effect_allele The name of the column whose allele the effects are for.
#' @param columns Other columns, as in `c(id = "Marker", beta = "b_fixed")`, by these roles: `id`,
#'   `chromosome`, `position`, `effect_allele`, `other_allele`, `z`, `beta`, `odds_ratio`, `se`,
#'   `p`, `log10_p`, `n`, for mQTL `cpg` and `cis`, and for a GWAS-VCF the `study`. `NA` leaves a
#'   role unfilled.
#' @param z_from `"p"` takes the size of z from the p-value, which is better where effects and SEs
#'   were rounded to a digit or two.
#' @param signed `TRUE` vouches that effects and z have their sign although none is negative, as
#'   when the effect allele is always the risk allele.
#' @inheritParams read_beta
#' @inheritParams mwas
#' @return A data frame with `id`, `chromosome` (X is 23), `position`, `effect_allele`,
#'   `other_allele`, `z` and `n`, which are `NA` where the file does not give them; and
#'   `low_confidence` if it has that. If no z is negative, a column `signed` records that this was
#'   checked. The attribute `format` names the format.
#' @examples
#' head(read_sumstats(system.file("extdata", "mwas", "gwas.tsv.gz", package = "epiprism")))
#' @export
read_sumstats <- function(path, effect_allele = NULL, columns = NULL, z_from = c("auto", "p"),
                          encoding = "UTF-8", threads = NULL, sep = NULL, dec = NULL, skip = NULL,
                          signed = FALSE) {
  settings <- statistics_settings(effect_allele, columns, z_from, signed)
  once_per_kind({
    source <- statistics_source(path, "path", settings, mqtl = FALSE, encoding, sep, dec, skip)
    statistics_table(source, NULL, threads)
  })
}

statistics_settings <- function(effect_allele = NULL, columns = NULL, z_from = "auto",
                                signed = FALSE) {
  if (!is.null(effect_allele)) effect_allele <- check_string(effect_allele, "effect_allele")
  chosen <- c(if (!is.null(effect_allele)) list(effect_allele = effect_allele), as.list(columns))
  roles <- names(chosen) %||% character(length(chosen))
  if (!all(roles %in% names(vocabulary$sumstats), lengths(chosen) == 1L)) {
    abort(
      "argument", "`columns` must give one column for each role that it names, among %s.",
      enumerate(names(vocabulary$sumstats), 30L)
    )
  }
  list(
    chosen = chosen[!duplicated(roles)], signed = check_flag(signed, "signed"),
    prefer_p = check_choice(z_from, c("auto", "p"), "z_from") == "p"
  )
}

statistics_table <- function(source, cpgs, threads) {
  found <- read_statistics(source, cpgs, threads)
  check_memory(
    200 * length(found$z), sprintf("A data frame of %s", source$label),
    "Functions that take a path need far less."
  )
  n <- rep_len(replace(found$n, is.nan(found$n), NA), length(found$z))
  table <- c(
    found["cpg"], variant_table(found$variants), list(z = found$z, n = n),
    found[c("low_confidence", "cis")]
  )
  table <- list2DF(table[lengths(table) > 0L])
  if (anyNA(found$z)) {
    lost <- which(is.na(found$z))
    (if (length(lost) == nrow(table)) abort else note)(
      "missing", "Dropped %s of %s without a variant or one finite z, such as %s.",
      with_commas(length(lost)), count_of(nrow(table), "row"),
      describe_variants(found$variants, lost[1L])
    )
    table <- take_rows(table, -lost)
  }
  if (is_one_sided(table$z)) table$signed <- TRUE
  structure(table, format = source$format)
}

read_statistics <- function(source, cpgs, threads) {
  run <- runtime(threads, "Reading statistics")
  found <- rust(wrap__read_statistics, source = source, cpgs = cpgs, runtime = run)
  for (code in if (!is.null(source$roles[["z"]])) codes_among(found$z)) {
    found$z[found$z == code] <- NA
    found$sample$z[found$sample$z == code] <- NA
  }
  check_statistics(found$sample, source)
  if (length(found$z) > 0L && found$other_tests > 0) {
    note(
      "tests", "Passed over %s of %s whose TEST is not ADD.",
      count_of(found$other_tests, "row"), source$label
    )
  }
  if (length(found$z) == 0L) {
    abort(
      "empty", "%s has no row%s. Check the file.", source$label,
      if (!is.null(cpgs)) {
        paste(" for", enumerate(cpgs, 3L))
      } else if (found$other_tests > 0) {
        " of the additive test, ADD"
      } else {
        ""
      }
    )
  }
  found
}

# Packed `variants` with `z` and `n`, ready to be aligned.
as_sumstats <- function(gwas, threads, with_n = TRUE) {
  source <- statistics_source(gwas, "gwas")
  if (!with_n) source$roles[c("n", "n_controls")] <- NULL
  found <- read_statistics(source, NULL, threads)
  if (any(found$low_confidence)) found$z[found$low_confidence] <- NA
  c(found[c("variants", "z", "n")], source[c("format", "one_allele")])
}

# "height" for "gwas/height.tsv.gz".
trait_name <- function(gwas, place) {
  if (!is.character(gwas) || is.na(gwas[1L])) {
    return(sprintf("trait%d", place))
  }
  sub("\\.[[:alpha:]]+$", "", sub("\\.b?gz$", "", basename(gwas[1L])))
}
