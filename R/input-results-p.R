# The p-values of tables and vectors, for the inflation factor and the association plots.

# A list with `y`, the -log10 p of a table, and its `trait`, `label` and `top_hits`. `p` is the
# user's choice of a column. The columns at the places `text` are read along with it.
p_values_in <- function(table, p = NULL, text = NULL) {
  setting <- "%s = \"%s\""
  found <- result_candidates(table, if (!is.null(p)) c(p = check_string(p, "p")))
  if (length(found$p) == 0L) abort_no_column(table, "p", setting)
  # A table's FDR belongs to its usual p-values.
  if (!is.null(p)) found$fdr <- integer()
  text <- c(text, trait = match("trait", table$names))
  read <- read_tests(table, found, "p", text = text, setting = setting)
  logged <- result_columns(table, NULL, c(y = match(paste0("log10_", read$from$p), table$names)))
  trait <- read[["trait"]]
  read$trait <- if (!is.null(trait)) factor(trait, unique(trait), exclude = NULL)
  are_types <- length(found$cell_type) > 0L && !is.null(names(result_ids(table, found)))
  c(read, list(
    y = minus_log_p(read$numbers$p, table$label, logged$y), label = table$label,
    top_hits = !are_types && is_top_hits(read$numbers)
  ))
}

# A p of 0 goes at the height of the smallest positive double, unless its log was kept.
minus_log_p <- function(p, label, logged = NULL) {
  if (all(is.na(p))) abort("empty", "%s has no p-value. Check the status of its tests.", label)
  y <- abs(as.vector(logged %||% log10(p)))
  y[y == Inf] <- 324
  y
}

p_values_of_vector <- function(p, label) {
  if (!is.atomic(p)) abort("argument", "P-values must be numbers, but they are %s.", describe(p))
  values <- if (is.numeric(p)) p else parse_numbers(as.character(p))
  odd <- if (!is.numeric(p)) p[is.na(values) & !is_missing_word(as.character(p))]
  if (min(values, 0, na.rm = TRUE) < 0 || max(values, 0, na.rm = TRUE) > 1) {
    odd <- p[which(values < 0 | values > 1)]
  }
  if (length(odd) > 0L) {
    abort(
      "argument", "P-values must be numbers from 0 to 1, but %s not: %s. Choose another column.",
      count_of(length(odd), "value is", "values are"), enumerate(odd, 3L)
    )
  }
  list(y = minus_log_p(values, label), label = label, top_hits = is_top_hits(list(p = values)))
}

# A named list with the -log10 p of each series, and their number of tests as the attribute `n`.
p_series <- function(x, p, n_tests, purpose) {
  if (!is.null(p)) check_string(p, "p")
  several <- is.list(x) && !is.data.frame(x) && length(x) > 0L
  tables <- if (several) stats::setNames(x, names(x) %||% seq_along(x)) else list(x)
  series <- Map(function(x, name) {
    label <- if (several) sprintf("`%s` of `x`", name) else "`x`"
    is_table <- any(is_path(x), is.data.frame(x), isS4(x) & length(dim(x)) == 2L)
    tests <- if (is_table) p_values_in(result_table(x, label), p) else p_values_of_vector(x, label)
    parts <- stats::setNames(list(tests$y), name)
    if (!several && !is.null(tests$trait)) parts <- split(tests$y, tests$trait)
    lapply(parts, function(y) {
      if (anyNA(y)) y <- y[!is.na(y)]
      structure(y, n = count_tests(y, tests, n_tests, purpose))
    })
  }, tables, names(tables) %||% "")
  Filter(length, do.call(c, unname(series)))
}
