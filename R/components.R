#' Find what drives the variation between samples
#'
#' Takes the principal components of the data, counts those that stand above noise by random matrix
#' theory (Teschendorff et al. 2011), and tests each against each recorded factor alone. A leading
#' component that follows the chip, the plate or a cell fraction belongs in the model.
#'
#' Each CpG's mean is subtracted, a missing value takes that mean, and constant CpGs are left out.
#' The dimension is the number of eigenvalues of the samples' correlation matrix above the
#' Marchenko-Pastur edge. Centring leaves n - 1 dimensions, so with p CpGs the default edge is
#' \eqn{n / (n - 1) (1 + \sqrt{(n - 1) / p})^2}. That of `isva::EstDimRMT()` ignores this, and finds
#' components in pure noise when p is large against n. Both assume independent CpGs of equal
#' variance, and count too many where variances differ widely, unless `standardise = TRUE`.
#'
#' A number is tested by linear regression, and a category by one-way analysis of variance, on the
#' samples that have it. Chip barcodes are categories, and so are whole numbers under a name such as
#' chip, slide, plate, batch or position. Sample IDs and constant columns are skipped.
#'
#' @param data A table of the recorded factors, with a row for each sample. By default, the sample
#'   table of a `SummarizedExperiment`, an `ExpressionSet` or a GEO series matrix.
#' @param factors A formula of the variables to test, read as by [ewas()]. By default every column
#'   of `data`; `~ . + cells` adds each type of the cell fractions `cells`.
#' @param n_components How many components to keep and test. By default the dimension.
#' @param edge `"centred"` or `"isva"`; see Details.
#' @param standardise Whether each CpG is scaled to unit variance.
#' @param x Methylation values, as for [ewas()]; for the methods, a result of `find_confounders()`.
#' @inheritParams deconvolve
#' @inheritParams ewas
#' @param row.names,optional,... Not used.
#' @return A list:
#'   * `dimension`, and the `eigenvalues` and the lower and upper `edges` behind it;
#'   * `scores`: samples by components, which can go into the formula of [ewas()];
#'   * `variance`: each component's share of the total;
#'   * `p` and `r2`: components by factors.
#'
#'   `as.data.frame()` gives a row for each component and factor. `plot()` draws the p-values of up
#'   to 20 components.
#' @references Teschendorff et al. (2011), on independent surrogate variable analysis.
#' @examples
#' set.seed(1)
#' study <- simulate_ewas(n = 96, n_probes = 2000)
#' cells <- deconvolve(study$beta, "blood6_epic")
#' found <- find_confounders(study$beta, study$samples, ~ . + cells)
#' found
#' plot(found)
#' @export
find_confounders <- function(x, data = NULL, factors = NULL, n_components = NULL,
                             edge = c("centred", "isva"), standardise = FALSE, threads = NULL,
                             BPPARAM = NULL, assay = NULL, # nolint: object_name_linter.
                             absent = c("stop", "drop")) {
  edge <- check_choice(edge, c("centred", "isva"), "edge")
  standardise <- check_flag(standardise, "standardise")
  if (!is.null(n_components)) n_components <- check_count(n_components, "n_components")
  once_per_kind({
    values <- as_methylation(x, threads = threads, assay = assay, want = "as_is")
    check_component_size(values)
    table <- data %||% own_sample_table(x)
    recorded <- recorded_factors(factors, table, with_absent(values, absent))
    product <- sample_cross_product(values, NULL, NULL, NULL, standardise, threads, BPPARAM)
    result <- random_matrix_dimension(product, edge, threads)
    leading <- leading_components(product, n_components %||% result$dimension, threads)
    rownames(leading$scores) <- values$samples
    leading$scores[blank_samples(product, values), ] <- NA
    new_result(
      c(result, leading, test_factors(leading$scores, recorded), list(probes = product$probes)),
      "components"
    )
  })
}

check_component_size <- function(data) {
  if (min(data$n_samples, data$n_probes) < 3L || data$n_samples > 30000L) {
    abort(
      "input", "`x` has %s and %s. Give at least 3 of each, and at most 30,000 samples.",
      count_of(data$n_probes, "probe"), count_of(data$n_samples, "sample")
    )
  }
  check_squares(data$n_samples, 5)
  data
}

blank_samples <- function(product, data) {
  blank <- diag(product$gram) == 0
  if (any(blank)) {
    warn(
      "missing", "`x` has no values for %s, whose scores are NA: %s.",
      count_of(sum(blank), "sample"), enumerate(labels_at(data$samples, blank))
    )
  }
  blank
}

# A named list of numeric vectors and factors, in the order of the samples.
recorded_factors <- function(formula, table, data) {
  if (is.null(formula) && (is.null(table) || identical(ncol(table), 0L))) {
    return(list())
  }
  variables <- study_variables(formula %||% ~., table, data, "factors")
  values <- variables$values[variables$used]
  parts <- Map(function(x, name) {
    if (!is.matrix(x)) {
      return(stats::setNames(list(x), name))
    }
    columns <- lapply(seq_len(ncol(x)), function(j) x[, j])
    stats::setNames(columns, colnames(x) %||% paste0(name, if (ncol(x) > 1L) seq_len(ncol(x))))
  }, values, names(values))
  factors <- Filter(function(x) length(unique(x[!is.na(x)])) > 1L, do.call(c, unname(parts)))
  stats::setNames(factors, make.unique(as.character(names(factors))))
}

# list(p, r2): the F test of each column of `scores` on each of `factors` alone.
test_factors <- function(scores, factors) {
  p <- matrix(NA_real_, ncol(scores), length(factors))
  dimnames(p) <- list(colnames(scores), names(factors))
  r2 <- p
  for (j in seq_along(factors)) {
    known <- !is.na(factors[[j]]) & !is.na(rowSums(scores))
    x <- factors[[j]][known]
    y <- scale(scores[known, , drop = FALSE], scale = FALSE)
    sums <- if (is.factor(x)) {
      rowsum(y, as.integer(x)) / sqrt(tabulate(droplevels(x)))
    } else {
      crossprod(x - mean(x), y) / sqrt(sum((x - mean(x))^2))
    }
    df <- if (is.factor(x)) nrow(sums) - 1L else 1L
    if (length(unique(x)) < 2L || length(x) <= df + 1L) next
    r2[, j] <- pmin(1, colSums(sums^2) / colSums(y^2))
    p[, j] <- stats::pbeta(r2[, j], df / 2, (length(x) - df - 1) / 2, lower.tail = FALSE)
  }
  list(p = p, r2 = r2)
}

#' @rdname find_confounders
#' @export
as.data.frame.epiprism_components <- function(x, row.names = NULL, optional = FALSE, ...) { # nolint
  p <- check_result(x, "components")$p
  data.frame(
    component = as.character(rownames(p))[row(p)], variance = x$variance[row(p)],
    factor = as.character(colnames(p))[col(p)], r2 = as.vector(x$r2), p = as.vector(p)
  )
}

#' @rdname find_confounders
#' @export
print.epiprism_components <- function(x, ...) {
  p <- check_result(x, "components")$p
  cat(sprintf(
    "%s above noise, in %s and %s\n", count_of(x$dimension, "component"),
    count_of(x$probes, "CpG"), count_of(nrow(x$scores), "sample")
  ))
  shown <- seq_len(min(10L, nrow(p)))
  if (length(shown) > 0L && ncol(p) > 0L) cat("With the factors that pass Bonferroni's 0.05:\n")
  for (i in shown) {
    passing <- utils::head(order(p[i, ]), sum(p[i, ] < 0.05 / length(p), na.rm = TRUE))
    values <- ifelse(p[i, passing] == 0, "p < 1e-300", sprintf("p = %.1g", p[i, passing]))
    found <- enumerate(sprintf("%s (%s)", colnames(p)[passing], values), 3L)
    cat(sprintf("  %-4s %5.1f%%  %s\n", rownames(p)[i], 100 * x$variance[i], found))
  }
  if (nrow(p) > 10L) cat(sprintf("  ... and %d more\n", nrow(p) - 10L))
  invisible(x)
}
