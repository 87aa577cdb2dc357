# Tables of results, ours or others', as plain columns.

column_among <- function(table, known) column_named(known, plain_names(names(table)))

result_column <- function(table, role) {
  column <- column_among(table, vocabulary$result[[role]])
  if (!is.na(column)) table[[column]]
}

# list(key, id, values, about) for one table, which may be limma's or a consortium's.
study_results <- function(table, name, columns) {
  table <- as_result_table(table, name)
  found <- lapply(stats::setNames(nm = names(vocabulary$result)), result_column, table = table)
  found$id <- found$id %||% given_row_names(table) %||%
    Find(look_like_probes, Filter(is.character, unclass(table)))
  numbers <- Filter(function(x) is.numeric(x) || (is.logical(x) && all(is.na(x))), found[-1L])
  numbers <- with_implied(lapply(numbers, as.double), columns)
  absent <- c(if (is.null(found$id)) "probe", setdiff(columns, names(numbers)))
  if (length(absent) > 0L) {
    abort(
      "columns", "%s needs a column %s (numeric, but for IDs), and has %s. Rename or add it.",
      name, enumerate(absent), enumerate(names(table), 12L)
    )
  }
  check_study_values(numbers[columns], name)
  list(
    key = if ("cell_type" %in% names(table)) "cell_type" else "probe", name = name,
    id = as.character(found$id), values = numbers[columns], about = attr(table, "study")
  )
}

as_result_table <- function(table, name) {
  if (is_path(table)) table <- read_results(table)
  if (!is.data.frame(table)) {
    abort(
      "argument", "%s must be a table of results or its path, but it is %s.", name, describe(table)
    )
  }
  if (nrow(table) == 0L) abort("empty", "%s has no rows. Give a table with results.", name)
  if (is.null(attr(table, "format_version"))) table else check_result(table, "ewas")
}

# The columns of a file that have a role. Saved row names, in a column without a name, can be IDs.
read_results <- function(path) {
  file <- as_files(path, "x")
  header <- header_of(file)
  at <- vapply(vocabulary$result, column_named, 0L, plain_names(header))
  if (is.na(at[["id"]]) && !nzchar(header[1L]) && peek(file)$is_text[1L]) at[["id"]] <- 1L
  if (is.na(at[["id"]]) || all(is.na(at[-1L]))) {
    abort(
      "columns", "'%s' needs IDs and results, such as probe, estimate and se, but it has %s.",
      path, enumerate(header, 12L)
    )
  }
  at <- at[!is.na(at)]
  found <- rust(.Call(wrap__read_columns, file, at[1L], at[-1L], NULL, runtime(NULL, "Reading")))
  names <- c(if (header[at[1L]] == "cell_type") "cell_type" else "probe", names(at)[-1L])
  list2DF(stats::setNames(c(found$texts, found$numbers), names))
}

# Fills in those of `columns` that follow from the others.
with_implied <- function(numbers, columns) {
  has <- function(...) all(c(...) %in% names(numbers))
  needs <- function(name) name %in% columns && !has(name)
  if (needs("se") && has("estimate", "t")) numbers$se <- numbers$estimate / numbers$t
  if (needs("t") && has("estimate", "se")) numbers$t <- numbers$estimate / numbers$se
  if (needs("fdr") && has("p")) numbers$fdr <- adjust_p(numbers$p)
  numbers
}

check_study_values <- function(numbers, name) {
  limits <- c(se = Inf, p = 1, fdr = 1)
  for (column in intersect(names(limits), names(numbers))) {
    x <- numbers[[column]]
    if (min(x, 0, na.rm = TRUE) < 0 || max(x, 0, na.rm = TRUE) > limits[[column]]) {
      abort(
        "input", "%s has %s in `%s` outside [0, %g]. Check that it is the right column.", name,
        count_of(sum(x < 0 | x > limits[[column]], na.rm = TRUE), "value"), column, limits[[column]]
      )
    }
  }
}
