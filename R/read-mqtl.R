#' Read mQTL summary statistics
#'
#' Reads GoDMC's tables (Min et al. 2021), both the bulk download and exports from its web service,
#' and any table that [read_sumstats()] would recognise with a column `cpg` or `probe` added. For
#' GoDMC, z is `beta_a1 / se` and the effect allele is `allele1`. The columns of the bulk download
#' follow the consortium's database scripts; the reader has not met the file itself.
#'
#' The file is streamed, so `cpgs` can pick a few CpGs from a table of any size. Functions that take
#' `mqtl` also take a path, and never hold the table in memory.
#'
#' @inheritSection read_sumstats Checks
#' @inheritParams read_sumstats
#' @param path A file, several files with the same columns, or a data frame.
#' @param cpgs The CpGs whose rows to keep. The default is all.
#' @return A data frame with `cpg`, the columns of [read_sumstats()], and `cis` if the table says
#'   which pairs are.
#' @references
#' Min et al. (2021), on GoDMC.
#' @examples
#' path <- system.file("extdata", "mwas", "mqtl.csv.gz", package = "epiprism")
#' head(read_mqtl(path, cpgs = "cg_sim03"))
#' @export
read_mqtl <- function(path, cpgs = NULL, effect_allele = NULL, columns = NULL, encoding = "UTF-8",
                      threads = NULL, sep = NULL, dec = NULL, skip = NULL, signed = FALSE,
                      z_from = c("auto", "p")) {
  settings <- statistics_settings(effect_allele, columns, z_from, signed)
  once_per_kind({
    source <- statistics_source(path, "path", settings, mqtl = TRUE, encoding, sep, dec, skip)
    statistics_table(source, as_probe_list(cpgs, "cpgs"), threads)
  })
}
