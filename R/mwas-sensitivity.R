#' Check MWAS hits for SNPs that act on the trait directly
#'
#' An MWAS hit can come from SNPs that affect the trait by another route than methylation.
#' Two-stage constrained maximum likelihood (2ScML; Xue, Shen and Pan 2023) estimates the effect of
#' methylation while letting some SNPs act directly, and chooses how many by BIC. It assumes that
#' the valid SNPs are the largest group to agree on one effect.
#'
#' A CpG's mQTL SNPs are taken strongest first. Each is kept if its r² with every SNP already kept
#' is below `max_r2` and together they explain under 90% of it, up to 100 SNPs or a fifth of the
#' panel's people. Those with an mQTL p-value below `p_relevant` predict methylation, and at least
#' three are needed. These choices have not been calibrated.
#'
#' @inheritParams mwas_snps
#' @param mqtl mQTL statistics: a file or a data frame that [read_mqtl()] recognises.
#' @param ld A PLINK prefix, or what [read_plink()] gives.
#' @param n_mqtl,n_gwas The two studies' sample sizes, in place of those in their tables.
#' @param max_r2,p_relevant The limits for choosing SNPs; see Details.
#' @return A data frame with a row for each CpG: `estimate` (SDs of the trait per SD of
#'   methylation), `se` (corrected for the finite panel), `se_exact_ld` (not corrected), `p` (from
#'   `se`), `n_snps`, `n_relevant`, `n_invalid`, `invalid` (the IDs of the SNPs that act directly)
#'   and `status`.
#' @references
#' Xue, Shen and Pan (2023), on 2ScML.
#' @examples
#' # Simulated data
#' example <- function(file) file.path(system.file("extdata", "mwas", package = "epiprism"), file)
#' mwas_sensitivity(example("mqtl.csv.gz"), example("gwas.tsv.gz"), example("panel"), "cg_sim03")
#' @export
mwas_sensitivity <- function(mqtl, gwas, ld, cpgs, n_mqtl = NULL, n_gwas = NULL, max_r2 = 0.5,
                             p_relevant = 1e-5, ambiguous = c("auto", "keep", "drop"),
                             other_build = c("stop", "by_id"), threads = NULL) {
  cpgs <- cpgs_to_follow(cpgs)
  n_mqtl <- as_sample_size(n_mqtl, "n_mqtl")
  n_gwas <- as_sample_size(n_gwas, "n_gwas")
  limits <- list(
    r2 = check_number(max_r2, "max_r2", 0, 1, open = TRUE),
    z = -stats::qnorm(check_number(p_relevant, "p_relevant", 0, 1, open = TRUE) / 2)
  )
  rules <- allele_rules(ambiguous, other_build)
  file <- tempfile()
  on.exit(unlink(file))
  once_per_kind({
    panel <- as_plink(ld, "ld", threads)
    gwas <- align_gwas(gwas, panel$variants, "the GWAS", rules, threads, with_n = TRUE)
    if (!is.null(n_gwas)) gwas$n[] <- n_gwas
    if (!any(gwas$n > 2, na.rm = TRUE)) {
      abort("columns", "`gwas` gives no sample size. Set `n_gwas`.")
    }
    index <- index_mqtl(mqtl, panel, file, rules, cpgs, n_mqtl, threads)
  })
  entries <- match(cpgs, index$cpgs$CpG)
  report <- progress_reporter("Fitting 2ScML", environment())
  fits <- do.call(c, lapply(split_evenly(length(cpgs), 64), function(batch) {
    report(batch[1L], length(cpgs))
    snps <- lapply(entries[batch], candidate_snps, index, gwas)
    pruned <- rust(
      wrap__prune_snps, bed = panel$bed, rows = lapply(snps, function(x) as.integer(x$row)),
      max_r2 = limits$r2, most = min(100L, panel$bed$people %/% 5L), runtime = runtime(threads)
    )
    Map(sensitivity_of, snps, pruned, panel$bed$people, limits$z)
  }))
  # The panel's IDs are unpacked once, for all CpGs.
  invalid <- lapply(fits, `[[`, "rows")
  ids <- variant_table(panel$variants, as.integer(unlist(invalid)))$id
  ids <- split(ids, factor(rep(seq_along(fits), lengths(invalid)), seq_along(fits)))
  table <- bind_rows(lapply(fits, `[[`, "row"))
  table$invalid <- replace(unname(vapply(ids, paste, "", collapse = ";")), is.na(table$se), NA)
  list2DF(c(list(CpG = cpgs), table[c(setdiff(names(table), "status"), "status")]))
}

as_sample_size <- function(n, arg) if (!is.null(n)) check_number(n, arg, min = 3)

# The sample correlation behind a simple regression's t statistic.
z_to_r <- function(z, n) sign(z) / sqrt(1 + (n - 2) / z^2)

# The SNPs of an `entry` of the index that both studies have, strongest first. NULL if the CpG has
# none in the panel.
candidate_snps <- function(entry, index, gwas) {
  if (is.na(entry) || index$cpgs$n_snps[entry] == 0L) {
    return(NULL)
  }
  snps <- as.list(mqtl_rows(index, entry))[c("row", "z", "n")]
  snps[c("z_gwas", "n_gwas")] <- list(gwas$z[snps$row], gwas$n[snps$row])
  kept <- which(is.finite(snps$z_gwas + snps$n_gwas + snps$n) & pmin(snps$n, snps$n_gwas) > 2)
  lapply(snps, `[`, kept[order(-abs(snps$z[kept]))])
}

# list(row, rows): the CpG's row of the result, and the panel's rows of the SNPs that act directly.
sensitivity_of <- function(snps, pruned, n_panel, z_relevant) {
  row <- list(
    estimate = NA_real_, se = NA_real_, se_exact_ld = NA_real_, p = NA_real_, n_snps = 0L,
    n_relevant = 0L, n_invalid = NA_integer_, status = "no mQTL in the panel"
  )
  if (is.null(snps)) {
    return(list(row = row))
  }
  snps <- lapply(snps, `[`, pruned$kept)
  relevant <- which(abs(snps$z) > z_relevant)
  row[c("n_snps", "n_relevant")] <- list(length(pruned$kept), length(relevant))
  row$status <- "fewer than 3 relevant SNPs"
  if (length(relevant) < 3L) {
    return(list(row = row))
  }
  fit <- fit_2scml(
    z_to_r(snps$z, snps$n), z_to_r(snps$z_gwas, snps$n_gwas), stats::median(snps$n),
    stats::median(snps$n_gwas), pruned$ld + diag(1e-5, row$n_snps), n_panel, relevant
  )
  row$status <- "the panel's LD does not fit the statistics"
  if (!isTRUE(fit$var_corrected > 0)) {
    return(list(row = row))
  }
  se <- sqrt(fit$var_corrected)
  list(rows = snps$row[fit$invalid], row = utils::modifyList(row, list(
    estimate = fit$beta, se = se, se_exact_ld = sqrt(fit$var),
    p = 2 * stats::pnorm(-abs(fit$beta / se)), n_invalid = length(fit$invalid), status = "ok"
  )))
}
