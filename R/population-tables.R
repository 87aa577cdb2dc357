# Tables of weights and of summary statistics, from data frames or text files.

# Each table of `x` as list(columns, label, from_file), under its own name or else its file's.
open_tables <- function(x, arg, encoding = "UTF-8") {
  if (is.character(x) && is.null(dim(x))) x <- as.list(x)
  several <- is_cohort_list(x)
  if (!several) x <- list(x)
  if (length(x) == 0L) abort("input", "`%s` is empty. Give at least one table or path.", arg)
  is_path <- vapply(x, function(one) is.character(one) && length(one) == 1L, NA)
  labels <- if (length(x) > 1L) sprintf("%s[[%d]]", arg, seq_along(x)) else arg
  labels[is_path] <- unlist(x[is_path])
  names <- names(x) %||% character(length(x))
  from_file <- is_path & !nzchar(names) & length(x) > 1L
  names[from_file] <- sub("(\\.[A-Za-z]{3})?(\\.gz)?$", "", basename(labels[from_file]))
  tables <- Map(function(table, is_path, label, from_file) {
    if (is_path) table <- read_any_table(table, arg, encoding)
    list(columns = listed_columns(table, label), label = label, from_file = from_file)
  }, x, is_path, labels, from_file)
  stats::setNames(tables, names)
}

# Every column of a file, as text or as numbers. Those with no header are named "".
read_any_table <- function(path, arg, encoding) {
  file <- as_files(path, arg, encoding)
  head <- peek(file)
  note_preamble(head, file)
  places <- list(which(head$is_text), which(!head$is_text))
  read <- rust(.Call(
    wrap__read_columns, file, places[[1L]], places[[2L]], NULL, runtime(NULL, "Reading")
  ))
  columns <- c(read$texts, read$numbers)[order(unlist(places))]
  list2DF(stats::setNames(columns, head$names %||% character(length(columns))))
}

# A list of columns, with any row names in front and without a column that only numbers the rows.
listed_columns <- function(table, label) {
  if (isS4(table)) table <- as.matrix(table)
  if (is.numeric(table) && is.null(dim(table))) table <- cbind(weight = table)
  if (length(dim(table)) != 2L) {
    abort("input", "`%s` must be a table or the path of one, but it is %s.", label, describe(table))
  }
  if (any(dim(table) == 0L)) abort("input", "`%s` has no rows of values. Export it again.", label)
  columns <- flat_columns(table)
  names(columns) <- trimws(names(columns) %||% character(length(columns)))
  if (length(columns) > 1L && numbers_the_rows(columns[1L])) columns <- columns[-1L]
  row_names <- if (is.data.frame(table)) given_row_names(table) else rownames(table)
  if (all(grepl("^[0-9]+$", utils::head(row_names, 100L)))) columns else c(list(row_names), columns)
}

# The names are those that readers give to a column that has none.
numbers_the_rows <- function(column) {
  first <- suppressWarnings(as.numeric(as.character(utils::head(column[[1L]], 1000L))))
  grepl("^(|X|V1|\\.\\.\\.1|Unnamed: 0)$", names(column)) && isTRUE(all(first == round(first))) &&
    anyDuplicated(first) == 0L
}

is_number_column <- function(column) is.numeric(column) || holds_numbers(column)

# The place of the column that the user `chose`, or else of the first with one of the `usual` names,
# which are compared by their letters and digits alone. NA if there is none.
find_column <- function(table, usual, chose = NULL, arg = NULL) {
  names <- names(table$columns)
  if (is.null(chose)) {
    places <- match(usual, plain_names(names))
    return(places[!is.na(places)][1L])
  }
  places <- match(chose, names)
  if (!is.character(chose) || length(chose) == 0L || anyNA(places)) {
    abort(
      "columns", "`%s` must name columns of `%s`, but it is %s. The columns are: %s.",
      arg, table$label, describe(chose), column_list(table)
    )
  }
  places
}

column_list <- function(table) enumerate(Filter(nzchar, names(table$columns)), 15L)

# The column with the most array probe IDs or, where the IDs are the user's own, the text column
# with the most distinct values. Of equals the last wins, as row names may be left from an earlier
# table.
probe_column <- function(table) {
  text <- lapply(table$columns, function(column) {
    if (!is_number_column(column)) label_text(utils::head(column, 10000L))
  })
  merit <- vapply(text, function(ids) sum(is_probe_id(ids)), 0)
  if (all(merit == 0)) {
    merit <- lengths(lapply(text, unique))
    merit[plain_names(names(text)) %in% c(vocabulary$component, vocabulary$cohort)] <- 0
  }
  if (all(merit == 0)) {
    abort(
      "columns", "`%s` has no column of probe IDs, such as cg00000029. Its columns are: %s.",
      table$label, column_list(table)
    )
  }
  max(which(merit == max(merit)))
}

number_column <- function(table, place, ids) {
  parse_column(table$columns[[place]], names(table$columns)[place], ids, table$label)
}

# Names for the labels of a column of components, which may be bare numbers.
component_labels <- function(column) {
  labels <- label_text(column)
  distinct <- unique(labels)
  if (all(grepl("^[0-9]+$", distinct[!is.na(distinct)]))) {
    labels <- ifelse(is.na(distinct), NA, paste0("PC", distinct))[match(labels, distinct)]
  }
  labels
}

check_labelled <- function(rows, label) {
  unlabelled <- is.na(rows[[1L]]) | is.na(rows[[2L]])
  if (any(unlabelled)) {
    abort(
      "labels", "`%s` has %s with no %s or %s: %s. Complete or remove them.",
      label, count_of(sum(unlabelled), "row"), names(rows)[1L], names(rows)[2L],
      enumerate(rownames(rows)[unlabelled])
    )
  }
  rows
}

refuse_repeats <- function(probe, group, label, noun) {
  again <- duplicated(match(probe, probe) + length(probe) * as.double(match(group, group)))
  if (any(again)) {
    abort(
      "repeated", "`%s` repeats %s within one %s: %s. Keep one row for each.",
      label, count_of(sum(again), "probe"), noun,
      enumerate(sprintf("%s (%s)", probe[again], group[again]), 3L)
    )
  }
}
