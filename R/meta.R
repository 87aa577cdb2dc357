#' Meta-analysis of every CpG or cell type
#'
#' Combines the estimates of several studies by inverse-variance weighting, row by row. Tests and
#' intervals are normal, and heterogeneity is measured from Cochran's Q, as by `meta::metagen()`.
#'
#' Rows are matched by ID. A study that lacks a row, or has a missing estimate or a missing or zero
#' standard error there, is left out of that row. If only some studies have EPICv2 suffixes, these
#' are set aside and the most precise replicate is used.
#'
#' The REML estimate of \eqn{\tau^2} is the highest peak of the likelihood, to a precision relative
#' to the standard errors. So it does not depend on the units, as that of metafor and meta does when
#' effects are as small as those on beta values.
#'
#' @section Tables of results:
#' The columns of limma, meffil, minfi's `dmpFinder()`, CpGassoc, METAL, the EWAS Catalog, broom and
#' `summary(lm())` are known by name. The effect, its standard error, t and p must agree with each
#' other. Where two columns could fill a role, as a mean `beta` beside `coef` could, the one that
#' agrees is taken; if both do, the call stops and `columns` settles it. An adjusted p-value such as
#' `padj` is not taken for the FDR if it follows Bonferroni's or Holm's rule.
#'
#' A standard error that is absent, or printed with too few digits, is worked out from the effect
#' and t, or else from the effect and p by the normal distribution. A t that is absent follows
#' likewise. P-values may be written as in a paper, such as `<1E-16`. The tests of limma's `treat()`
#' are not against 0 and give no standard error, so pooling such a table needs a column `se`.
#'
#' A table with no weak tests, such as one cut at p < 0.05, holds only top hits. Its own FDR is used
#' where it has one. Otherwise whatever needs all the tests stops until `n_tests` gives their
#' number, or warns if the table could as well be a whole study of a few good candidates.
#'
#' @section Studies that differ:
#' Results of [ewas()] and [fraction_effects()] state their `contrast` and `scale` in two columns,
#' which a file keeps too. A study whose two groups are the other way round has its signs turned,
#' and percentages and beta values are converted to the first study's scale. Other scales, such as
#' M-values beside beta values, are refused.
#'
#' The numbers are compared too, at the best hits of the strongest study. The call stops if a
#' study's effects there are plainly reversed, or differ more than fourfold along with its standard
#' errors, or if one study is given twice. Without a shared signal, it stops if standard errors
#' differ more than 35-fold, or eightfold by a factor that varies between CpGs as that of M-values
#' does. A smaller difference of scale cannot be told from one of size.
#'
#' @param x A list with a table for each study: results of [ewas()] or [fraction_effects()], or data
#'   frames with IDs, `estimate` and `se`, or the paths of such tables. With `se`, the estimates
#'   instead: a matrix of rows by studies, or a vector for one row.
#' @param se The standard errors of such a matrix or vector.
#' @param method `"REML"` or `"DL"` (DerSimonian-Laird) for random effects; `"common"` for the
#'   common (fixed) effect, with \eqn{\tau^2 = 0}.
#' @inheritParams deconvolve
#' @param columns The columns of a table, where their names do not settle it, such as
#'   `c(estimate = "coef", se = "robust_se")`. The roles are `id`, `estimate`, `se`, `t`, `p` and
#'   `fdr`, and `NA` sets a role's column aside. For several studies, one vector serves those that
#'   have such columns, and a list gives each study its own, in order or by the study's name.
#' @param n_tests The number of tests that were made, where a table holds only the top hits. The
#'   FDR is then that of `p.adjust(p, "BH", n_tests)`, which errs on the high side.
#' @param multiplier What to multiply each study's effects by, in order or by the study's name:
#'   `c(b = -1)` turns study `b` round, and `c(b = 0.01)` converts it from percent. Such a study is
#'   taken at your word, so `c(b = 1)` says that it is right as it is. It is not turned round for
#'   you: `c(b = -0.01)` does both.
#' @param ... For `plot()`, passed to [plot_forest()].
#' @return A data frame with a row for each ID of any study:
#'   * `probe` or `cell_type`, and `k`, the number of studies used;
#'   * `estimate`, `se`, the 95% interval `lower` and `upper`, `z`, `p` and `fdr`, by `method`;
#'   * `common`, `common_se` and `common_p`, for the common effect;
#'   * `tau2`; `q` and `q_p`; and `i2`, a proportion, with its 95% interval `i2_lower` and
#'     `i2_upper`;
#'   * `contrast` and `scale`, where the studies state them.
#'
#'   `plot()` draws the effects of cell types with their intervals, and for CpGs the forest plot of
#'   the smallest p.
#' @references
#' DerSimonian and Laird (1986), on random effects.
#'
#' Higgins and Thompson (2002), on measures of heterogeneity.
#' @examples
#' set.seed(1)
#' cohorts <- lapply(c(north = 80, south = 150, west = 60), simulate_ewas, n_probes = 500)
#' test <- function(s) ewas(s$beta, ~ disease + s$fractions + s$pcs, s$samples)
#' meta_analyse(lapply(cohorts, test))
#'
#' effects <- lapply(cohorts, function(s) fraction_effects(s$fractions, ~age, s$samples))
#' by_age <- meta_analyse(effects)
#' plot(by_age)
#' plot_forest(by_age, "NK")
#'
#' meta_analyse(c(0.12, 0.30, 0.05), se = c(0.05, 0.08, 0.04))
#' @export
meta_analyse <- function(x, se = NULL, method = c("REML", "DL", "common"), threads = NULL,
                         columns = NULL, n_tests = NULL, multiplier = NULL) {
  method <- check_choice(method, c("REML", "DL", "common"), "method")
  if (!is.null(se) && !is.null(columns)) {
    abort("argument", "`columns` is for tables, and with `se`, `x` holds only estimates. Omit one.")
  }
  studies <- once_per_kind({
    studies <- if (is.null(se)) {
      read_studies(as_study_list(x), list(c("estimate", "se")), columns)
    } else {
      studies_in_matrices(x, se)
    }
    align_studies(studies, multiplier, threads = threads)
  })
  fit <- meta_rows(studies$estimate, studies$se, method, threads)
  check_comparable(studies, fit$q + (fit$common / fit$common_se)^2, abort)
  n_tests <- count_tests(fit$random_p, studies$chosen_by, n_tests, "the FDR of a meta-analysis")
  reach <- stats::qnorm(0.975) * fit$random_se
  columns <- c(
    list(
      k = fit$k, estimate = fit$random, se = fit$random_se, lower = fit$random - reach,
      upper = fit$random + reach, z = fit$random / fit$random_se, p = fit$random_p,
      fdr = fdr_among(fit$random_p, n_tests, threads)
    ),
    fit[c("common", "common_se", "common_p", "tau2", "q")],
    heterogeneity(fit$q, fit$k, threads)
  )
  kept <- c("key", "ids", "contrast", "scale", "estimate", "se")
  study <- c(studies[kept], list(method = method, rows = length(fit$k)))
  ids <- stats::setNames(list(studies$ids), studies$key)
  new_tests(ids, list(columns = columns, study = study), "meta")
}

as_study_list <- function(x) {
  if (is.character(x) && is.null(dim(x))) x <- as.list(x)
  if (!is.list(x) || is.data.frame(x) || length(x) == 0L) {
    abort(
      "argument",
      "`x` must be a list with a table for each study, or estimates with `se`, but it is %s.",
      describe(x)
    )
  }
  x
}

#' @rdname meta_analyse
#' @export
print.epiprism_meta <- function(x, ...) {
  study <- attr(x, "study")
  shown <- c(study$key, "k", "estimate", "lower", "upper", "p", "fdr", "tau2", "i2")
  if (!is_whole_result(x, shown)) {
    return(print_part(x, ...))
  }
  cat(sprintf(
    "%s meta-analysis of %s in %s\n%s at FDR < 0.05\n\n",
    if (study$method == "common") "Common-effect" else sprintf("Random-effects (%s)", study$method),
    count_of(nrow(x), "row"), count_of(length(study$se), "study", "studies"),
    count_of(sum(x$fdr < 0.05, na.rm = TRUE), "row")
  ))
  print_leading(x, shown)
}

#' @export
as.data.frame.epiprism_meta <- function(x, row.names = NULL, optional = FALSE, ...) { # nolint
  plain_table(x)
}
