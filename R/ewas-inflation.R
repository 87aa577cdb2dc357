#' Genomic inflation factor
#'
#' The median chi-squared statistic over its expected value under the null (Devlin and Roeder 1999).
#' A value well above 1 means confounding, or that much of the genome is truly associated.
#'
#' @param x P-values, a table that has them (such as a result of [ewas()]), the path of an EWAS's
#'   table, or a list of these.
#' @param p The name of the table's column, if it is not the usual one.
#' @param n_tests The number of tests that were made. A table of top hits is refused, as its median
#'   is not that of all the tests; this gives the factor if the table holds the better half.
#' @return A number, or one for each element of a list. Missing p-values are ignored.
#' @seealso [plot_qq()]
#' @examples
#' set.seed(1)
#' inflation(list(null = runif(5000), inflated = 2 * pnorm(-abs(rnorm(5000, sd = 1.2)))))
#' @export
inflation <- function(x, p = NULL, n_tests = NULL) {
  values <- vapply(p_series(x, p, n_tests, "the inflation factor"), inflation_of, 0)
  if (anyNA(values)) {
    abort(
      "top_hits", "`x` has under half of its %s, so their median is unknown. Give all the tests.",
      count_of(n_tests, "test")
    )
  }
  if (identical(names(values), "")) unname(values) else values
}

# From the largest -log10 p of `n` tests, or NA if those do not reach the middle. Only the middle
# values need turning into statistics.
inflation_of <- function(y, n = attr(y, "n") %||% length(y)) {
  ranks <- length(y) + 1 - c(floor((n + 1) / 2), ceiling((n + 1) / 2))
  if (min(ranks) < 1 || n == 0) {
    return(NA_real_)
  }
  middle <- sort(y, partial = ranks)[ranks]
  statistics <- stats::qchisq(-middle * log(10), 1, lower.tail = FALSE, log.p = TRUE)
  mean(statistics) / stats::qchisq(0.5, 1)
}
