#' Meta-analysis of every CpG or cell type
#'
#' Combines the estimates of several studies by inverse-variance weighting, row by row. Tests and
#' intervals are normal, and heterogeneity is measured from Cochran's Q, as by `meta::metagen()`.
#'
#' Rows are matched by ID. A study that lacks a row, or has a missing estimate or a missing or zero
#' standard error there, is left out of that row. If only some studies have EPICv2 suffixes, these
#' are set aside and the most precise replicate is used. A result of [ewas()] or
#' [fraction_effects()] whose two groups are the other way round has its signs turned.
#'
#' The REML estimate of \eqn{\tau^2} is the highest peak of the likelihood, to a precision relative
#' to the standard errors. So it does not depend on the units, as that of metafor and meta does when
#' effects are as small as those on beta values.
#'
#' @param x A list with a table for each study: results of [ewas()] or [fraction_effects()], or data
#'   frames with IDs, `estimate` and `se` (limma's and METAL's names work too), or the paths of
#'   such tables. With `se`, the estimates instead: a matrix of rows by studies, or a vector for one
#'   row.
#' @param se The standard errors of such a matrix or vector.
#' @param method `"REML"` or `"DL"` (DerSimonian-Laird) for random effects; `"common"` for the
#'   common (fixed) effect, with \eqn{\tau^2 = 0}.
#' @inheritParams deconvolve
#' @param ... For `plot()`, passed to [plot_forest()].
#' @return A data frame with a row for each ID of any study:
#'   * `probe` or `cell_type`, and `k`, the number of studies used;
#'   * `estimate`, `se`, the 95% interval `lower` and `upper`, `z`, `p` and `fdr`, by `method`;
#'   * `common`, `common_se` and `common_p`, for the common effect;
#'   * `tau2`; `q` and `q_p`; and `i2`, a proportion, with its 95% interval `i2_lower` and
#'     `i2_upper`.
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
meta_analyse <- function(x, se = NULL, method = c("REML", "DL", "common"), threads = NULL) {
  method <- check_choice(method, c("REML", "DL", "common"), "method")
  tables <- if (is.null(se)) as_study_list(x) else tables_from_matrices(x, se)
  studies <- once_per_kind(align_studies(tables, threads = threads))
  fit <- meta_rows(studies$estimate, studies$se, method, threads)
  reach <- stats::qnorm(0.975) * fit$random_se
  columns <- c(
    list(
      k = fit$k, estimate = fit$random, se = fit$random_se, lower = fit$random - reach,
      upper = fit$random + reach, z = fit$random / fit$random_se, p = fit$random_p,
      fdr = adjust_p(fit$random_p, "BH", threads)
    ),
    fit[c("common", "common_se", "common_p", "tau2", "q")],
    heterogeneity(fit$q, fit$k, threads)
  )
  study <- c(studies, list(method = method, rows = length(fit$k)))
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
    return(NextMethod())
  }
  cat(sprintf(
    "%s meta-analysis of %s in %s\n%s at FDR < 0.05\n\n",
    if (study$method == "common") "Common-effect" else sprintf("Random-effects (%s)", study$method),
    count_of(nrow(x), "row"), count_of(length(study$se), "study", "studies"),
    count_of(sum(x$fdr < 0.05, na.rm = TRUE), "row")
  ))
  print_leading(x, shown)
}

#' @rdname meta_analyse
#' @export
plot.epiprism_meta <- function(x, ...) {
  if ("cell_type" %in% names(x) && ...length() == 0L) plot_cell_effects(x) else plot_forest(x, ...)
}

#' @export
as.data.frame.epiprism_meta <- function(x, row.names = NULL, optional = FALSE, ...) { # nolint
  plain_table(x)
}
