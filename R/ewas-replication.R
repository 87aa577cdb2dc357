#' Replicate an EWAS in a second cohort
#'
#' A CpG is discovered if its FDR in the first cohort is below `fdr`. It is replicated if its
#' nominal p-value in the second, fitted separately, is below `p`, with an effect of the same sign.
#' A CpG that the second cohort lacks is untested, and does not count as a failure. CpGs are matched
#' as by [meta_analyse()], and a cohort whose two groups are the other way round has its signs
#' turned. Effects that are plainly reversed, one cohort given twice, and a second cohort that lacks
#' discovered CpGs and seems cut to its top hits get a warning.
#'
#' @inheritSection meta_analyse Tables of results
#' @param discovery,replication Results of [ewas()] or [meta_analyse()], or tables with IDs, `p`,
#'   and `estimate` or `t`, or their paths.
#' @inheritParams meta_analyse
#' @param multiplier `c(replication = -1)` turns the second cohort's effects round, and
#'   `c(replication = 1)` says that they are right as they are.
#' @param fdr,p The two thresholds.
#' @param same_sign `FALSE` counts an effect in either direction.
#' @param x A result of `replicate_ewas()`.
#' @param row.names,optional,... Not used.
#' @return A list:
#'   * `cpgs`: the discovered CpGs in order of p, with their results in both cohorts, `same_sign`
#'     and `replicated` (`NA` if untested), which is also what `as.data.frame()` gives;
#'   * the counts `discovered`, `tested` and `replicated`;
#'   * `sign_agreement`: the share of the tested with the same sign;
#'   * `correlation`: that of the two cohorts' t, over the `discovered` CpGs and over `all`.
#'
#'   `plot()` draws the discovered CpGs' t in one cohort against the other.
#' @examples
#' set.seed(1)
#' cohorts <- lapply(c(200, 100), simulate_ewas, n_probes = 2000)
#' test <- function(s) ewas(s$beta, ~ disease + s$fractions + s$pcs, s$samples)
#' results <- lapply(cohorts, test)
#' replication <- replicate_ewas(results[[1]], results[[2]])
#' replication
#' plot(replication)
#' @export
replicate_ewas <- function(discovery, replication, fdr = 0.05, p = 0.05, same_sign = TRUE,
                           columns = NULL, n_tests = NULL, multiplier = NULL) {
  rule <- list(
    fdr = check_number(fdr, "fdr", 0, 1), p = check_number(p, "p", 0, 1),
    same_sign = check_flag(same_sign, "same_sign")
  )
  tables <- list(discovery = discovery, replication = replication)
  needs <- c("estimate", "t", "p", "fdr")
  both <- once_per_kind({
    labels <- sprintf("`%s`", names(tables))
    studies <- read_studies(tables, list(needs, needs[-4L]), columns, n_tests, labels)
    align_studies(studies, multiplier, pooled = FALSE)
  })
  check_comparable(both, both$t[[1L]]^2, warn, "t")
  hits <- which(both$fdr[[1L]] < rule$fdr)
  hits <- hits[order(both$p[[1L]][hits])]
  absent <- sum(is.na(both$p[[2L]][hits]))
  if (isTRUE(studies$replication$top_hits) && absent > 0L) {
    warn(
      "top_hits",
      paste(
        "`replication` seems to hold only its top hits, so the %s that it lacks may have failed",
        "there, and the share that replicates is too high. Give all its tests."
      ),
      count_of(absent, "discovered CpG")
    )
  }
  first <- lapply(both[needs], function(values) values[[1L]][hits])
  second <- lapply(both[needs[-4L]], function(values) values[[2L]][hits])
  direction <- function(cohort) sign(ifelse(is.na(cohort$t), cohort$estimate, cohort$t))
  agree <- replace(direction(first) == direction(second), is.na(second$p), NA)
  replicated <- second$p < rule$p & (agree | !rule$same_sign)
  names(second) <- paste0("replication_", names(second))
  new_result(
    list(
      cpgs = list2DF(c(
        list(probe = both$ids[hits]), first, second,
        list(same_sign = agree, replicated = replicated)
      )),
      discovered = length(hits), tested = sum(!is.na(replicated)),
      replicated = sum(replicated, na.rm = TRUE),
      sign_agreement = if (all(is.na(agree))) NA_real_ else mean(agree, na.rm = TRUE),
      correlation = c(
        discovered = finite_correlation(first$t, second$replication_t),
        all = finite_correlation(both$t[[1L]], both$t[[2L]])
      ),
      rule = rule
    ),
    "replication"
  )
}

finite_correlation <- function(x, y) {
  both <- is.finite(x) & is.finite(y)
  if (sum(both) < 3L) NA_real_ else suppressWarnings(stats::cor(x[both], y[both]))
}

#' @rdname replicate_ewas
#' @export
print.epiprism_replication <- function(x, ...) {
  rule <- check_result(x, "replication")$rule
  cat(sprintf("Discovered at FDR < %g: %s\n", rule$fdr, count_of(x$discovered, "CpG")))
  if (x$tested > 0L) {
    cat(sprintf(
      "Replicated at p < %g%s: %s of %s tested\nSame sign: %.0f%%\n", rule$p,
      if (rule$same_sign) ", with the same sign" else "", with_commas(x$replicated),
      with_commas(x$tested), 100 * x$sign_agreement
    ))
  }
  if (x$tested < x$discovered) cat(sprintf("Untested: %s\n", with_commas(x$discovered - x$tested)))
  cat(sprintf(
    "Correlation of t: %.2f over the discovered, %.2f over all\n",
    x$correlation[["discovered"]], x$correlation[["all"]]
  ))
  invisible(x)
}

#' @rdname replicate_ewas
#' @export
as.data.frame.epiprism_replication <- function(x, row.names = NULL, optional = FALSE, # nolint
                                               ...) {
  check_result(x, "replication")$cpgs
}
