# The one door for tables. as_table() opens a path or an object cheaply and alike, and gives:
#   names       A name for each column, "" where it has none. Row names count as a first column
#               without a name, just as write.csv() leaves them.
#   has_header  Whether the columns have names at all.
#   label       "'betas.csv'" or "`x`", for messages.
#   rows        How many of the first rows were looked at: up to 64, and 0 if there are none.
#   is_text     Whether most of a column's first cells are words.
#   is_whole    Whether its first numbers are whole, and some are above 1.
#   is_empty    Whether its first cells are all missing.
#   largest     The size of the largest of its first numbers.
#   file        The file as Rust takes it, or NULL.      columns   An object's columns, or NULL.
#   is_series   Whether it is a GEO series matrix.
#
# Then choose columns with find_columns(), id_column() (input-columns.R) and first_cells(), and read
# them with table_columns(), or read a small table whole with table_frame().

# `x` is a path, a data frame of any class, a DataFrame, a matrix, or a vector, whose one column is
# called "value". The other arguments are for files.
as_table <- function(x, arg, encoding = "UTF-8", sep = NULL, dec = NULL, skip = NULL) {
  if (!is_path(x) || !is.null(names(x)) && !file.exists(x)) {
    return(table_of_object(x, arg))
  }
  file <- as_files(x, arg, encoding)
  head <- peek(file)
  note_preamble(head, file)
  head$has_header <- !is.null(head$names)
  head$names <- head$names %||% character(length(head$is_text))
  c(head, list(label = sprintf("'%s'", x), file = file))
}

table_of_object <- function(x, arg) {
  if (isS4(x)) x <- as.data.frame(x, optional = TRUE)
  if (is.atomic(x) && length(x) > 0L && length(dim(x)) < 2L) {
    row_names <- names(x)
    columns <- list(value = unname(x))
  } else if (is.data.frame(x)) {
    row_names <- given_row_names(x) %||% integer_row_names(x)
    columns <- unclass(x)[seq_along(x)]
  } else if (is.matrix(x)) {
    row_names <- rownames(x)
    columns <- stats::setNames(lapply(seq_len(ncol(x)), function(j) unname(x[, j])), colnames(x))
  } else {
    abort("input", "`%s` must be a table or the path of one, but it is %s.", arg, describe(x))
  }
  has_header <- !is.null(names(columns))
  columns <- c(if (!is.null(row_names)) list(row_names), columns)
  first <- lapply(columns, utils::head, 64L)
  numbers <- lapply(first, first_numbers)
  is_text <- !vapply(first, function(x) is.numeric(x) || holds_numbers(x), NA, USE.NAMES = FALSE)
  largest <- vapply(numbers, function(x) max(0, abs(x)), 0, USE.NAMES = FALSE)
  list(
    names = names(columns) %||% character(length(columns)), has_header = has_header,
    label = sprintf("`%s`", arg), rows = min(64L, NROW(x)), is_text = is_text,
    is_whole = largest > 1 & vapply(numbers, function(x) all(x == round(x)), NA, USE.NAMES = FALSE),
    is_empty = !is_text & lengths(numbers, FALSE) == 0L, largest = largest,
    columns = unname(columns), is_series = FALSE
  )
}

# The first cells of a column, as text. Of a file's columns of fractions there may be none.
first_cells <- function(table, column) {
  if (is.null(table[["columns"]])) {
    return(table$text[[match(column, table$text_columns)]] %||% character())
  }
  column_text(table$columns[[column]][seq_len(table$rows)])
}

# A list of the columns at the places `text`, as text, and at the places `numbers`, as doubles,
# under the names of those places or else their own. A place that is NA is passed over, a missing
# cell is NA, and a word among numbers is an error that gives its place. A column of `numbers` that
# is named "position" may have thousands marks. `ids` lets a file skip the rows whose first text is
# none of them; an object gives all its rows.
table_columns <- function(table, text = NULL, numbers = NULL, ids = NULL, threads = NULL) {
  named <- function(at) {
    at <- at[!is.na(at)]
    stats::setNames(as.integer(at), names(at) %||% table$names[at])
  }
  text <- named(text)
  numbers <- named(numbers)
  if (is.null(table$file)) {
    texts <- lapply(table$columns[text], column_text)
    values <- lapply(numbers, function(j) parse_column(table$columns[[j]], table$names[j], NULL, gsub("`", "", table$label)))
  } else {
    read <- rust(.Call(wrap__read_columns, table$file, text, numbers, ids, runtime(threads, "Reading")))
    texts <- lapply(read$texts, function(x) replace(x, is_missing_word(x), NA))
    values <- read$numbers
  }
  stats::setNames(c(texts, values), c(names(text), names(numbers)))
}

# A whole small table as a plain data frame. An object keeps its types, and a file is typed as
# read_sample_sheet() describes. A first column without a name gives the row names, if it can.
table_frame <- function(table) {
  columns <- if (is.null(table$file)) {
    stats::setNames(table$columns, table$names)
  } else if (table$is_series) {
    series_columns(read_small_table(table$file), table$file)
  } else {
    sheet_columns(replace(read_small_table(table$file), "skipped", 0L), table$file)
  }
  first <- if (length(columns) > 0L) columns[[1L]]
  is_names <- table$names[1L] %in% "" && table$has_header && !anyNA(first) && !anyDuplicated(first)
  if (is_names) columns <- columns[-1L]
  rows <- if (is_names) id_text(first) else seq_len(NROW(first))
  if (is_names && all(grepl("^[1-9][0-9]{0,8}$", rows))) rows <- as.integer(rows)
  structure(columns, class = "data.frame", row.names = rows)
}

column_text <- function(column) {
  text <- id_text(column)
  replace(text, is.na(column) | is_missing_word(text), NA)
}

# Whether each text stands for a missing value.
is_missing_word <- function(text) is.na(text) | trimws(text) %in% vocabulary$missing

# The number in each text, read as in a file; NA for a missing value and for any other word.
parse_numbers <- function(text, dec = NULL) {
  suppressWarnings(as.numeric(chartr(",", ".", as.character(text))))
}
