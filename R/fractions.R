#' Estimated cell fractions
#'
#' Methods for the result of [deconvolve()], which can be stored with [saveRDS()].
#'
#' @param x A result of [deconvolve()].
#' @param quality Whether to add the columns of `x$quality`.
#' @param type `"bars"` stacks the fractions of each sample; `"boxes"` shows the spread of each
#'   cell type.
#' @param row.names,optional,... Not used.
#' @return `as.matrix()` gives the fractions. `as.data.frame()` gives a `sample` column and a column
#'   for each cell type, ready to merge with a sample table. `plot()` gives a ggplot.
#' @examples
#' set.seed(1)
#' fit <- deconvolve(simulate_mixtures("blood6_epic", n = 12)$beta, "blood6_epic")
#' head(as.data.frame(fit))
#' plot(fit)
#' plot(fit, type = "boxes")
#' @name epiprism_fractions
NULL

#' @rdname epiprism_fractions
#' @export
as.matrix.epiprism_fractions <- function(x, ...) {
  check_result(x, "fractions")$fractions
}

# The fractions, with numbers in place of any names that they lack.
labelled_fractions <- function(x) {
  fractions <- as.matrix(x)
  dimnames(fractions) <- list(
    rownames(fractions) %||% seq_len(nrow(fractions)),
    colnames(fractions) %||% paste0("type", seq_len(ncol(fractions)))
  )
  fractions
}

#' @rdname epiprism_fractions
#' @export
print.epiprism_fractions <- function(x, ...) {
  fractions <- labelled_fractions(x)
  quality <- x$quality
  cat(sprintf(
    "Fractions of %s in %s, by method \"%s\"\n\n",
    count_of(ncol(fractions), "cell type"), count_of(nrow(fractions), "sample"), x$method
  ))
  print(round(utils::head(fractions), 3L))
  if (nrow(fractions) > 6L) cat(sprintf("... and %s more\n", with_commas(nrow(fractions) - 6L)))
  cat(sprintf(
    "\nMedian sample: %s (%.0f%% of the panel), RMSE %.3f\n",
    count_of(stats::median(quality$markers), "marker"), 100 * stats::median(quality$coverage),
    stats::median(quality$rmse, na.rm = TRUE)
  ))
  reasons <- table(quality$reason)
  if (length(reasons) > 0L) {
    cat(
      sprintf("Flagged: %s. See $quality.\n", toString(paste0(reasons, " (", names(reasons), ")")))
    )
  }
  imprecise <- imprecise_types(x)
  if (length(imprecise) > 0L) cat(sprintf("Imprecise: %s. See confint().\n", toString(imprecise)))
  invisible(x)
}

#' @rdname epiprism_fractions
#' @export
as.data.frame.epiprism_fractions <- function(x, row.names = NULL, optional = FALSE, # nolint
                                             quality = FALSE, ...) {
  fractions <- labelled_fractions(x)
  table <- data.frame(
    sample = rownames(fractions), fractions, row.names = NULL, check.names = FALSE
  )
  if (check_flag(quality, "quality")) {
    table <- data.frame(table, x$quality, row.names = NULL, check.names = FALSE)
  }
  table
}

# Fractions from elsewhere. No estimator comes near 10, so such a value is a code or a slip.
given_fractions <- function(x, arg) {
  fractions <- check_not_percent(as_fractions(x, arg), arg)
  stray <- which(abs(fractions) > 10)
  if (length(stray) > 0L) {
    warn(
      "range", "`%s` has %s that cannot be a fraction, such as %g. They were treated as missing.",
      arg, count_of(length(stray), "value"), fractions[stray[1L]]
    )
    fractions[stray] <- NA
  }
  fractions
}
