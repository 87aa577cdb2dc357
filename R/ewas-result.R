#' The result of an EWAS
#'
#' [ewas()] gives a data frame that prints as a summary. Its attribute `study` lists the `term` that
#' was tested and its `levels`, the counts of `samples` used and `left_out`, the `aliased` columns,
#' the residual `df`, and the `prior_df` and `prior_variance` of the moderation.
#'
#' The last two columns say what the effects are, so that a subset or a saved file says so too.
#' `contrast` is the term, such as `"age"` or `"disease: case minus control"`. `scale` is that of
#' the data: `"beta"`, `"percent"`, `"m"` or `"other"`. [meta_analyse()] and [replicate_ewas()] go
#' by these columns, and `print()` shows them only where they differ between rows.
#'
#' @param x A result of [ewas()].
#' @param type The plot; see [plot_volcano()], [plot_qq()] and [plot_manhattan()].
#' @param positions For the Manhattan plot, each probe's chromosome and position: a manifest, its
#'   path or a `GRanges`.
#' @param row.names,optional Not used.
#' @param ... Passed on to the plot.
#' @return `plot()` gives a ggplot, and `as.data.frame()` a plain data frame.
#' @examples
#' set.seed(1)
#' study <- simulate_ewas(n = 120, n_probes = 1000)
#' result <- ewas(study$beta, ~ disease + study$fractions + study$pcs, study$samples)
#' plot(result)
#' plot(result, "manhattan", positions = study$probes)
#' @name epiprism_ewas
NULL

# The contrast and the scale are factors of one level, which share their codes.
new_tests <- function(ids, tests, kind) {
  facts <- effect_facts(tests$study)
  codes <- if (length(facts) > 0L) rep.int(1L, length(ids[[1L]]))
  facts <- lapply(facts, function(fact) structure(codes, levels = unname(fact), class = "factor"))
  new_result(list2DF(c(ids, tests$columns, facts)), kind, study = tests$study)
}

#' @rdname epiprism_ewas
#' @export
print.epiprism_ewas <- function(x, ...) {
  if (!is_whole_result(x)) {
    return(print_part(x, ...))
  }
  cat(sprintf("EWAS of %s at %s\n", describe_study(x), count_of(nrow(x), "CpG")))
  cat(sprintf(
    "%s at FDR < 0.05; inflation %.2f\n\n",
    count_of(sum(x$fdr < 0.05, na.rm = TRUE), "CpG"),
    inflation_of(-log10(x$p[which(x$p >= 0 & x$p <= 1)]))
  ))
  print_leading(x, names(x))
}

# A part of a result keeps the class, but the summary would not describe it.
is_whole_result <- function(x, columns = c("estimate", "p", "fdr")) {
  identical(attr(x, "study")$rows, nrow(x)) && all(columns %in% names(x)) &&
    is.data.frame(check_result(x, "ewas"))
}

describe_study <- function(x) {
  study <- attr(x, "study")
  sprintf(
    "%s%s%s in %s%s", study$term,
    if (is.null(study$levels)) "" else sprintf(" (%s)", paste(study$levels, collapse = " minus ")),
    if (is.null(study$where)) "" else sprintf(", where %s,", study$where),
    count_of(study$samples, "sample"),
    if (study$left_out > 0L) sprintf(" (%s left out)", with_commas(study$left_out)) else ""
  )
}

# A short table whole, and of a long one the rows with the smallest p.
print_leading <- function(x, columns) {
  rows <- if (nrow(x) > 20L) utils::head(order(x$p), 6L) else seq_len(nrow(x))
  columns <- setdiff(columns, names(x)[!is_shown(x)])
  print(plain_table(x)[rows, columns], digits = 3L, row.names = FALSE)
  if (nrow(x) > 20L) cat(sprintf("... and %s more, by p\n", with_commas(nrow(x) - 6L)))
  invisible(x)
}

print_part <- function(x, ...) {
  shown <- is_shown(x)
  print(plain_table(x)[shown | !any(shown)], ...)
  invisible(x)
}

# The contrast and the scale are hidden unless they differ between rows, as they may after rbind().
is_shown <- function(x) !(names(x) %in% c("contrast", "scale") & vapply(x, nlevels, 0L) == 1L)

plain_table <- function(x) {
  structure(x, class = "data.frame", study = NULL, format_version = NULL)
}

#' @rdname epiprism_ewas
#' @export
as.data.frame.epiprism_ewas <- function(x, row.names = NULL, optional = FALSE, ...) { # nolint
  plain_table(x)
}
