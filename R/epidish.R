# nolint start: object_name_linter.

#' Cell fractions, as EpiDISH gives them
#'
#' `epidish()` estimates the cell fractions of each sample from a reference. `hepidish()` does so in
#' two levels: it splits one type of the first reference into the types of the second. Both keep
#' the arguments, results and numbers of the package EpiDISH. [deconvolve()] runs on the same
#' engine, and adds a quality table.
#'
#' RPC and CP agree with EpiDISH to 1e-8. For CBS, EpiDISH stops its solver early and epiprism goes
#' on to the optimum, so the two differ by up to 0.005, and by more in a sample where two values of
#' `nu` nearly tie.
#'
#' **CBS is biased by construction**: it normalises coefficients on the standardised scale, so a
#' type whose markers vary more is overstated, by up to 0.12 with the published references. It is
#' kept as published. `deconvolve(method = "svr")` removes the bias.
#'
#' RPC, CBS and equality CP sum to 1. Inequality CP sums to at most 1; `proportions(estF, 1)`
#' rescales it.
#'
#' @inheritSection deconvolve Input
#' @inheritParams deconvolve
#' @param beta.m Beta values, probes in rows and samples in columns, in any form that
#'   [deconvolve()] takes.
#' @param ref.m,ref1.m,ref2.m A reference, probes by cell types: a matrix, a data frame, a panel,
#'   a name from [list_panels()] or the path of a file.
#' @param h.CT.idx The column of `ref1.m` to split, by number or by name.
#' @param method Robust partial correlations, CIBERSORT's support-vector regression, or constrained
#'   projection.
#' @param maxit For RPC: the most iterations for a sample.
#' @param nu.v For CBS: the values of nu to try, each above 0 and at most 1.
#' @param constraint For CP: whether fractions sum to at most 1 or to exactly 1.
#' @return `epidish()` gives a list: `estF`, the fractions, samples by cell types; for CBS, `nu`,
#'   the value chosen for each sample; `ref` and `dataREF`, the reference and the data at the
#'   matched probes. A sample that cannot be fitted gets `NA`, with a warning.
#'
#'   `hepidish()` gives a matrix of samples by cell types: those of `ref1.m` except the split one,
#'   then those of `ref2.m`.
#' @references
#' Teschendorff et al. (2017) \doi{10.1186/s12859-017-1511-5}.
#'
#' Zheng et al. (2018) \doi{10.2217/epi-2018-0037}.
#' @examples
#' set.seed(1)
#' blood <- as.matrix(get_panel("blood6_epic"))
#' beta <- simulate_mixtures(blood, n = 4)$beta
#' round(epidish(beta, blood, method = "RPC")$estF, 2)
#'
#' lineages <- cbind(Lymphoid = rowMeans(blood[, 1:4]), blood[, c("Mono", "Neu")])
#' round(hepidish(beta, lineages, blood[, 1:4], h.CT.idx = "Lymphoid"), 2)
#' @export
epidish <- function(beta.m, ref.m, method = c("RPC", "CBS", "CP"), maxit = 50,
                    nu.v = c(0.25, 0.5, 0.75), constraint = c("inequality", "equality"),
                    scale = "auto", positions = NULL, threads = NULL) {
  estimator <- epidish_estimator(method, maxit, nu.v, constraint)
  reference <- as_reference(ref.m, "ref.m", beta.m)
  fit <- fit_to_panel(beta.m, "beta.m", reference, estimator, scale, positions, threads)
  c(
    list(estF = fit$fractions),
    if (estimator$name == "SVR") list(nu = fit$extras[, 1L]),
    list(ref = fit$centroids, dataREF = if (fit$was_table) matrix_frame(fit$values) else fit$values)
  )
}

#' @rdname epidish
#' @export
hepidish <- function(beta.m, ref1.m, ref2.m, h.CT.idx, method = c("RPC", "CBS", "CP"), maxit = 50,
                     nu.v = c(0.25, 0.5, 0.75), constraint = c("inequality", "equality"),
                     scale = "auto", positions = NULL, threads = NULL) {
  estimator <- epidish_estimator(method, maxit, nu.v, constraint)
  once_per_kind({
    broad <- as_reference(ref1.m, "ref1.m", beta.m)
    fine <- as_reference(ref2.m, "ref2.m", beta.m)
    split <- split_column(h.CT.idx, broad$centroids)
    probes <- union(rownames(broad$centroids), rownames(fine$centroids))
    data <- as_methylation(beta.m, "beta.m", scale, probes, positions, threads)
    first <- fit_fractions(data, broad, estimator, threads, positions)$fractions
    share <- first[, split]
    second <- fit_fractions(data, fine, estimator, threads, positions, share)$fractions
  })
  second[which(share == 0), ] <- 0
  cbind(first[, -split, drop = FALSE], second * share)
}

# nolint end

# Only the chosen method's settings are checked, since scripts pass all of them along.
epidish_estimator <- function(method, maxit, nu, constraint) {
  switch(check_choice(method, c("RPC", "CBS", "CP"), "method"),
    RPC = rpc_estimator(maxit, "maxit"),
    CBS = svr_estimator(nu, unbiased = FALSE, arg = "nu.v"),
    CP = cp_estimator(check_choice(constraint, sum_constraints, "constraint"))
  )
}

split_column <- function(column, centroids) {
  index <- if (!is.atomic(column) || length(column) != 1L || is.na(column)) {
    NA
  } else if (is.numeric(column)) {
    match(column, seq_len(ncol(centroids)))
  } else {
    match_types(as.character(column), as.character(colnames(centroids)))
  }
  if (is.na(index)) {
    abort(
      "argument", "`h.CT.idx` is %s, but must be the number or name of one column of `ref1.m`: %s.",
      describe(column), enumerate(trimws(paste(seq_len(ncol(centroids)), colnames(centroids))), 30L)
    )
  }
  index
}

# as.data.frame() takes longer on thousands of columns than the fit does.
matrix_frame <- function(values) {
  columns <- stats::setNames(rust(wrap__split_matrix, values = values), colnames(values))
  bare_data_frame(columns, make.unique(rownames(values)))
}
