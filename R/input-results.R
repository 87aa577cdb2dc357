# The one reader of tables of results, ours or others'. Names propose the role of a column, and
# the contents settle it.

# One table or file as a study, which is a list of:
#   label        What messages call it.
#   key, id      Whether the rows are of a "probe" or a "cell_type", and their IDs.
#   values       A vector for each of `needs`, which are among estimate, se, t, p and fdr.
#   about        Its contrast and scale; see effect_facts().
#   top_hits     Whether it holds only the best of its tests; see is_top_hits().
# `columns` and `n_tests` are the user's arguments. A caller that cannot use top hits at all gives
# `all_tests`: c(purpose, advice), as for check_all_tests().
study_results <- function(x, name, needs, columns = NULL, n_tests = NULL, all_tests = NULL) {
  study_in_table(result_table(x, name), needs, columns, n_tests, all_tests)
}

result_table <- function(x, name) {
  if (!is_path(x) && length(dim(x)) != 2L) {
    abort("argument", "%s must be a table of results or its path, but it is %s.", name, describe(x))
  }
  if (!is.null(attr(x, "format_version"))) check_result(x, "ewas")
  table <- as_table(x, gsub("`", "", name, fixed = TRUE))
  table$label <- if (is_path(x)) sprintf("%s (%s)", name, table$label) else name
  if (table$rows == 0L) abort("empty", "%s has no rows. Give a table with results.", table$label)
  c(table, list(study = attr(x, "study")))
}

study_in_table <- function(table, needs, columns, n_tests, all_tests = NULL) {
  if (!is.null(n_tests)) check_count(n_tests, "n_tests")
  found <- result_candidates(table, columns)
  id <- result_ids(table, found, columns)
  if (is.na(id)) abort_no_column(table, "id", what = "IDs, such as probe")
  read <- read_tests(table, found, needs, columns, c(id = unname(id)))
  key <- names(id) %||% "probe"
  study <- list(
    label = table$label, key = key, id = tidy_ids(read$id), about = stated_facts(table),
    top_hits = key == "probe" && is_top_hits(read$numbers)
  )
  if (!is.null(all_tests)) {
    check_all_tests(study, all_tests[1L], all_tests[2L])
    study$top_hits <- FALSE
  }
  numbers <- with_implied(read$numbers, needs, study, n_tests)
  absent <- setdiff(needs, names(numbers))
  if (length(absent) > 0L) abort_no_column(table, absent[1L])
  c(study, list(values = numbers[needs]))
}

# Looking at every ID for padding would cost more than the rest of the reading.
tidy_ids <- function(ids) {
  some <- evenly_spaced(ids, 200L)
  if (identical(column_text(some), some)) ids else column_text(ids)
}

study_rows <- function(study, rows) {
  replace(study, c("id", "values"), list(study$id[rows], lapply(study$values, `[`, rows)))
}

abort_no_column <- function(table, role, setting = "columns = c(%s = \"%s\")",
                            what = paste("a column", role)) {
  abort(
    "columns", "%s needs %s, and has %s. Add it, or name it: %s.",
    table$label, what, enumerate(table$names, 12L), sprintf(setting, role, "...")
  )
}

# The places of the columns that could fill each role. In `columns`, NA leaves a role unfilled.
result_candidates <- function(table, columns) {
  unused <- if (is.atomic(columns)) names(which(is.na(columns)))
  unused <- intersect(unused, names(vocabulary$result))
  if (length(unused) > 0L) columns <- columns[!names(columns) %in% unused]
  found <- find_columns(table, vocabulary$result, columns, all = TRUE)
  found[unused] <- list(integer())
  # limma's B is the log-odds of a difference.
  plain <- plain_names(table$names[found$estimate])
  if ("logfc" %in% plain) found$estimate <- found$estimate[plain != "b"]
  found
}

# The place of the IDs, which is named "cell_type" if the rows are cell types. Numbers without a
# name only count the rows.
result_ids <- function(table, found, columns = NULL) {
  types <- found$cell_type[1L]
  are_types <- !is.na(types) &&
    (length(found$id) == 0L || !anyDuplicated(first_cells(table, types)))
  if ("id" %in% names(columns)) {
    found$id[1L]
  } else if (are_types) {
    c(cell_type = types)
  } else if (length(found$id) == 1L && identical(found$id, which(table$is_text))) {
    found$id[1L]
  } else {
    others <- c(unlist(found[names(found) != "id"]), which(!table$is_text))
    id <- id_column(table, known = vocabulary$result$id, exclude = setdiff(others, found$id))
    if (is.na(id)) found$id[1L] else id
  }
}
