# nolint start: object_name_linter.

#' Cell fractions by projection, as FlowSorted.Blood.EPIC and IDOL give them
#'
#' Least squares of each sample on a reference, without an intercept and over the markers that the
#' sample has. Both functions keep the arguments and numbers of the originals, but match probes by
#' name where both sides have names, and apply their constraints to any number of cell types.
#'
#' @inheritSection deconvolve Input
#' @inheritParams deconvolve
#' @param Y Beta values, probes in rows and samples in columns, in any form that [deconvolve()]
#'   takes. Without probe names on both sides, it must have the rows of `coefWBC`, in order.
#' @param coefWBC The reference, probes by cell types: a matrix, a data frame, a panel, a name
#'   from [list_panels()] or the path of a file.
#' @param contrastWBC An optional matrix with a column for each column of `coefWBC`. The reference
#'   used is then `coefWBC %*% t(contrastWBC)`.
#' @param nonnegative Whether fractions must be non-negative. In `projectWBCnew()` they must then
#'   also sum to at most 1.
#' @param lessThanOne Whether fractions must sum to at most 1. By default their sum is free.
#' @return A matrix of samples by cell types. `projectCellType_CP()` rounds it to 4 decimals,
#'   unless there are exactly two types.
#' @references
#' Houseman et al. (2012) BMC Bioinformatics 13:86.
#'
#' Salas et al. (2018) \doi{10.1186/s13059-018-1448-7}.
#' @examples
#' set.seed(1)
#' beta <- simulate_mixtures("blood6_epic", n = 3)$beta
#' projectCellType_CP(beta, "blood6_epic")
#' rowSums(projectWBCnew(beta, "blood6_epic"))
#' @export
projectCellType_CP <- function(Y, coefWBC, contrastWBC = NULL, nonnegative = TRUE,
                               lessThanOne = FALSE, scale = "auto", positions = NULL,
                               threads = NULL) {
  sum <- if (check_flag(lessThanOne, "lessThanOne")) "inequality" else "free"
  estimator <- cp_estimator(sum, check_flag(nonnegative, "nonnegative"))
  fractions <- project(Y, coefWBC, contrastWBC, estimator, scale, positions, threads)
  if (ncol(fractions) == 2L) fractions else round(fractions, 4L)
}

#' @rdname projectCellType_CP
#' @export
projectWBCnew <- function(Y, coefWBC, contrastWBC = NULL, nonnegative = TRUE, scale = "auto",
                          positions = NULL, threads = NULL) {
  nonnegative <- check_flag(nonnegative, "nonnegative")
  estimator <- cp_estimator(if (nonnegative) "inequality" else "free", nonnegative)
  project(Y, coefWBC, contrastWBC, estimator, scale, positions, threads)
}

# nolint end

project <- function(x, panel, contrast, estimator, scale, positions, threads) {
  once_per_kind({
    reference <- as_reference(panel, "coefWBC", x)
    if (!is.null(contrast)) reference <- apply_contrast(reference, contrast)
    data <- as_methylation(x, "Y", scale, rownames(reference$centroids), positions, threads)
    if (is.null(data$probes) || is.null(rownames(reference$centroids))) {
      if (data$n_probes != nrow(reference$centroids)) {
        abort(
          "overlap", "`Y` has %s and `coefWBC` has %s. Name the probes on both sides.",
          count_of(data$n_probes, "row"), with_commas(nrow(reference$centroids))
        )
      }
      data$probes <- rownames(reference$centroids) <- paste("row", seq_len(data$n_probes))
    }
    fit_fractions(data, reference, estimator, threads, positions)$fractions
  })
}

apply_contrast <- function(reference, contrast) {
  contrast <- as_named_matrix(contrast, "contrastWBC")
  centroids <- reference$centroids
  if (ncol(contrast) != ncol(centroids) || nrow(contrast) < 2L || !all(is.finite(contrast))) {
    abort(
      "argument",
      "`contrastWBC` is %d x %d. It needs finite values, 2 or more rows, and %d columns.",
      nrow(contrast), ncol(contrast), ncol(centroids)
    )
  }
  place <- match_types(as.character(colnames(centroids)), as.character(colnames(contrast)))
  if (setequal(place, seq_len(ncol(contrast)))) contrast <- contrast[, place, drop = FALSE]
  # Sums and differences of beta values need not lie in [0, 1].
  reference$any_scale <- identical(scale_of(pooled(summarise_columns(centroids))), "beta")
  reference$centroids <- centroids %*% t(contrast)
  reference
}
