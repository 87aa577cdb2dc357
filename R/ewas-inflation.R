#' Genomic inflation factor
#'
#' The median chi-squared statistic over its expected value under the null (Devlin and Roeder 1999).
#' A value well above 1 means confounding, or that much of the genome is truly associated.
#'
#' @param x P-values, a table that has them (such as a result of [ewas()]), the path of an EWAS's
#'   table, or a list of these.
#' @param p The name of the table's column, if it is not the usual one.
#' @return A number, or one for each element of a list. Missing p-values are ignored.
#' @seealso [plot_qq()]
#' @examples
#' set.seed(1)
#' inflation(list(null = runif(5000), inflated = 2 * pnorm(-abs(rnorm(5000, sd = 1.2)))))
#' @export
inflation <- function(x, p = NULL) {
  values <- vapply(qq_series(x, p), inflation_of, 0)
  if (identical(names(values), "")) unname(values) else values
}

# From -log10 p. Only the middle values need turning into statistics.
inflation_of <- function(y) {
  ranks <- c(floor((length(y) + 1) / 2), ceiling((length(y) + 1) / 2))
  middle <- sort(y, partial = ranks)[ranks]
  statistics <- stats::qchisq(-middle * log(10), 1, lower.tail = FALSE, log.p = TRUE)
  mean(statistics) / stats::qchisq(0.5, 1)
}
