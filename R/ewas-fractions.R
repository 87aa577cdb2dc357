#' Cell fractions against a phenotype
#'
#' Regresses each cell type's fraction on the variables of a formula, and tests one coefficient with
#' the ordinary t test. With a group alone this is Student's test, and with the donor as a second
#' term it is the paired test. To combine cohorts, as Guo and Teschendorff (2026) did, fit each with
#' its own covariates and pass the results to [meta_analyse()].
#'
#' Fractions sum to 1, so a rise in one type lowers the others. A type that is the same in every
#' sample has no test.
#'
#' @param fractions Cell fractions, samples by cell types: a matrix, a data frame, a path, or the
#'   result of [deconvolve()] or [epidish()].
#' @param standardise Whether each type is first scaled to unit variance, over the samples used.
#'   Effects are then in standard deviations, and otherwise in fractions.
#' @param data A table with a row for each sample; see [ewas()] for how variables are read.
#' @inheritParams ewas
#' @param x A result of `fraction_effects()`.
#' @param ... Not used.
#' @return A data frame with a row for each type: `cell_type`, `estimate`, `se`, `t`, `p`, `fdr`,
#'   the 95% interval `lower` and `upper`, the `contrast`, and the `scale` (`"SD"` or `"fraction"`).
#'   `plot()` draws the effects with their intervals.
#' @examples
#' set.seed(1)
#' study <- simulate_ewas(n = 120, n_probes = 0)
#' cells <- deconvolve(study$beta, "blood6_epic")
#' effects <- fraction_effects(cells, ~ disease + age + sex, study$samples)
#' effects
#' plot(effects)
#' @export
fraction_effects <- function(fractions, formula, data = NULL, term = NULL, standardise = TRUE,
                             subset = NULL, absent = c("stop", "drop")) {
  subset <- as_subset(substitute(subset), parent.frame())
  standardise <- check_flag(standardise, "standardise")
  once_per_kind({
    values <- t(without_dust(as_fractions(fractions)))
    types <- new_methylation(values, dim(values), dimnames(values), "fractions", "unchecked")
    types$is_table <- is_sample_table(fractions, types)
    types <- with_absent(types, absent, subset)
    tests <- test_term(types, formula, data, subset, term, moderated = FALSE, threads = 1L)
    spread <- unname(apply(values[, tests$samples, drop = FALSE], 1L, function(x) {
      stats::sd(x[is.finite(x)])
    }))
    unit <- ifelse(spread > 0, if (standardise) spread else 1, NA_real_)
    columns <- tests$columns
    columns[c("estimate", "se")] <- lapply(columns[c("estimate", "se")], `/`, unit)
    reach <- stats::qt(0.975, replace(tests$df, tests$df == 0, NA)) * columns$se
    tests$columns <- c(
      columns, list(lower = columns$estimate - reach, upper = columns$estimate + reach)
    )
    tests$study$unit <- if (standardise) "SD" else "fraction"
    new_tests(list(cell_type = rownames(values)), tests, "effects")
  })
}

#' @rdname fraction_effects
#' @export
print.epiprism_effects <- function(x, ...) {
  if (!is_whole_result(x)) {
    return(print_part(x, ...))
  }
  cat(sprintf("Effect of %s, in %ss\n\n", describe_study(x), attr(x, "study")$unit))
  print_leading(x, names(x))
}

#' @export
as.data.frame.epiprism_effects <- function(x, row.names = NULL, optional = FALSE, ...) { # nolint
  plain_table(x)
}
