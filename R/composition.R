#' Cell fractions as covariates
#'
#' Fractions sum to 1, so a model cannot hold all of them beside an intercept. This gives a set that
#' is of full rank with an intercept, and says which types it left out.
#'
#' One type is the reference: the coefficient of any other is the effect of replacing some of the
#' reference with it. The choice does not affect the other terms of a model. If the rows do not sum
#' to a constant, as with a subset of the types, no reference is needed and none is taken unless you
#' name one. A type that is constant or follows from the others is left out too. Sums that differ
#' only by the rounding of the fractions count as constant.
#'
#' @param fractions Cell fractions, samples by named cell types: a matrix, a data frame, a path,
#'   or the result of [deconvolve()] or [epidish()].
#' @param reference The type to leave out. By default, the most abundant.
#' @return A matrix of samples by the types kept, which can go into a formula as it is. A sample
#'   without fractions keeps its row of `NA`. The attribute `left_out` names the other types.
#' @seealso [adjust_for_cells()]
#' @examples
#' set.seed(1)
#' blood <- simulate_mixtures(as.matrix(get_panel("blood6_epic")), n = 40)
#' cells <- fraction_covariates(deconvolve(blood$beta, "blood6_epic"))
#' age <- runif(40, 20, 80)
#' coef(lm(blood$beta[1, ] ~ age + cells))
#' @export
fraction_covariates <- function(fractions, reference = NULL) {
  fractions <- as_fractions(fractions)
  types <- colnames(fractions)
  if (!is.null(reference)) reference <- check_choice(reference, types, "reference")
  kept <- independent_types(fractions, reference)
  left_out <- setdiff(types, kept)
  if (length(left_out) > 0L) {
    note(
      "left_out", "Left out %s, so that the other %s of full rank with an intercept.",
      enumerate(left_out, 20L), count_of(length(kept), "type is", "types are")
    )
  }
  structure(fractions[, kept, drop = FALSE], left_out = left_out)
}

# The names of a set of types that is of full rank with an intercept, in their own order.
independent_types <- function(fractions, reference = NULL) {
  known <- without_dust(fractions[is.finite(rowSums(fractions)), , drop = FALSE])
  if (nrow(known) < 2L) {
    abort(
      "design", "`fractions` is complete for %s, and at least two are needed.",
      count_of(nrow(known), "sample")
    )
  }
  check_finite_design(known)
  # Of types that depend on each other the last is dropped, so the most abundant go last.
  types <- colnames(known)[order(colMeans(known))]
  if (is.null(reference) && sums_are_constant(known)) reference <- types[length(types)]
  types <- setdiff(types, reference)
  kept <- independent_columns(cbind(1, known[, types, drop = FALSE]))[-1L] - 1L
  intersect(colnames(known), types[kept])
}

# Rounding K fractions to a unit moves each sum by at most K / 2 units. The unit is the coarsest of
# 1, 0.1, ... 1e-6 that all are multiples of, but never above a hundredth of the sum.
sums_are_constant <- function(fractions) {
  sums <- rowSums(fractions)
  unit <- Find(
    function(unit) all(abs(fractions / unit - round(fractions / unit)) < 1e-6), 10^(0:-6)
  )
  diff(range(sums)) <= ncol(fractions) * min(unit %||% 1e-6, 0.01 * max(abs(sums))) * (1 + 1e-9)
}

#' Methylation adjusted for cell composition
#'
#' Regresses each CpG on the cell fractions, with an intercept, and gives its residuals plus its
#' mean: the values that the samples would have if all had the cohort's average composition.
#'
#' Use the result for plots, clustering and methods that take no covariates. To test a phenotype,
#' put the fractions in the model instead (in [ewas()] as they are; elsewhere through
#' [fraction_covariates()]): adjusting first also removes the part of an effect that goes with
#' composition, and overstates the degrees of freedom.
#'
#' Samples are matched by name. A CpG with missing values is fitted on its observed samples, and is
#' `NA` throughout if those are too few to leave a residual. A sample without fractions is `NA`.
#' Adjusted beta values can lie a little outside \[0, 1\], and are not clipped.
#'
#' @param x Methylation values, CpGs in rows and samples in columns, in any form that [deconvolve()]
#'   takes. Beta values and M-values are both used as they are, but a mixture of scales among the
#'   samples is refused, as is a code such as -999 in place of `NA`.
#' @param path A new HDF5 file for the result, which is then never in memory whole. It needs the
#'   package HDF5Array, and `HDF5Array(path, "beta")` opens it again.
#' @param overwrite Whether to replace a file at `path`. The file that `x` is read from, and an HDF5
#'   file that holds other data sets, are never replaced.
#' @inheritParams fraction_covariates
#' @inheritParams deconvolve
#' @return A matrix with the shape and names of `x`; with `path`, an `HDF5Matrix`.
#' @examples
#' set.seed(1)
#' blood <- simulate_mixtures(as.matrix(get_panel("blood6_epic")), n = 40)
#' adjusted <- adjust_for_cells(blood$beta, deconvolve(blood$beta, "blood6_epic"))
#' c(before = sd(blood$beta[1, ]), after = sd(adjusted[1, ]))
#' @export
adjust_for_cells <- function(x, fractions, path = NULL, overwrite = FALSE, threads = NULL,
                             assay = NULL) {
  once_per_kind({
    data <- as_methylation(x, threads = threads, assay = assay, want = "as_is")
    path <- result_path(path, overwrite, x, data, copies = 1)
    fractions <- as_fractions(fractions, "fractions", data)
    known <- is.finite(rowSums(fractions))
    design <- cbind(1, fractions[known, independent_types(fractions), drop = FALSE])
    check_adjustable(design, known, data)
    task <- linear_task(design, samples = which(known))
    label <- "Adjusting for cells"
    if (is.null(path)) {
      adjusted <- adjust_rows(data, task, threads, label)
      review_pass(list(adjusted), data, task$samples)
      adjusted$values
    } else {
      adjust <- function(block) adjust_rows(block, task, threads)
      write_blocks(path, overwrite, data, adjust, label, samples = task$samples)
    }
  })
}

adjust_rows <- function(data, task, threads, label = NULL) {
  names <- list(data$probes, data$samples)
  linear_pass(
    wrap__residual_values, data, task, threads, label, width = data$n_samples, names = names
  )
}

check_adjustable <- function(design, known, data) {
  if (nrow(design) <= ncol(design)) {
    abort(
      "design",
      "The fractions would explain all of %s. Give more samples than cell types, or merge types.",
      count_of(nrow(design), "sample")
    )
  }
  if (!all(known)) {
    warn(
      "missing", "`fractions` is missing for %s, whose adjusted values are NA: %s.",
      count_of(sum(!known), "sample"), enumerate(labels_at(data$samples, !known))
    )
  }
}
