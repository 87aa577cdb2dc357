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
#   numbers     The first rows as a matrix, with NaN for words and missing values.
#   file        The file as Rust takes it, or NULL.      columns   An object's columns, or NULL.
#   is_series   Whether it is a GEO series matrix.
#   added       1 if an object's row names were put in front of its columns, and else 0 or NULL.
#
# Then choose columns with find_columns(), id_column() (input-columns.R) and first_cells(), and read
# them with table_columns(), or read a small table whole with table_frame() (input-sheet.R).

# `x` is a path, a data frame of any class, a DataFrame, a matrix, or a vector, whose one column is
# called "value". The other arguments are for files.
as_table <- function(x, arg, encoding = "UTF-8", sep = NULL, dec = NULL, skip = NULL) {
  if (!is_path(x) || !is.null(names(x)) && !file.exists(x)) {
    check_dialect(encoding, sep, dec, skip)
    return(table_of_object(x, arg))
  }
  table_of_file(as_files(x, arg, encoding, sep, dec, skip))
}

table_of_file <- function(file) {
  head <- rust(wrap__peek_table, file = file)
  has_header <- !is.null(head$names)
  if (!has_header) head$names <- character(length(head$profile$is_text))
  about <- list(has_header = has_header, label = sprintf("'%s'", file$paths), file = file)
  table <- c(about, head[-1L], head$profile)
  garbled <- grep("\ufffd", table$names, fixed = TRUE, useBytes = TRUE)[1L]
  if (!is.na(garbled)) {
    abort_table(
      table, "is not UTF-8 text at line %.0f, column %d (\"%s\"). %s", table$line, garbled,
      table$names[garbled], "Save it as UTF-8, or give its `encoding`, such as \"windows-1252\"."
    )
  }
  if (table$skipped > 0L && !table$is_counts) {
    note(
      "preamble", "Skipped %s of titles or comments in %s, above the table at line %.0f.",
      count_of(table$skipped, "line"), table$label, table$line
    )
  }
  if (!is.null(table$doubtful_end)) {
    warn(
      "truncated",
      paste(
        "The file %s may be cut short: it has no final line end, and its last value (\"%s\") is",
        "shorter than those above it. Copy it again, or if it is whole, end it with a new line."
      ),
      table$label, table$doubtful_end
    )
  }
  table
}

table_of_object <- function(x, arg) {
  if (isS4(x)) x <- if (inherits(x, "Matrix")) as.matrix(x) else as.data.frame(x, optional = TRUE)
  if (is.atomic(x) && length(x) > 0L && length(dim(x)) < 2L) {
    row_names <- names(x)
    columns <- list(value = unname(x))
  } else if (is.data.frame(x)) {
    row_names <- given_row_names(x)
    columns <- unclass(x)[seq_along(x)]
  } else if (is.matrix(x)) {
    row_names <- rownames(x)
    columns <- stats::setNames(lapply(seq_len(ncol(x)), function(j) unname(x[, j])), colnames(x))
  } else {
    abort("input", "`%s` must be a table or the path of one, but it is %s.", arg, describe(x))
  }
  has_header <- !is.null(names(columns))
  if (anyNA(names(columns))) names(columns)[is.na(names(columns))] <- "NA"
  columns <- c(if (!is.null(row_names)) list(row_names), columns)
  # Of a table with a column for each probe, fewer rows must do.
  rows <- min(NROW(x), 64L, max(3L, 2^18 %/% length(columns)))
  other <- !vapply(columns, is.double, NA) | vapply(columns, is.object, NA)
  top <- function(x) if (is.numeric(x)) as.double(x[seq_len(rows)]) else top_text(x, rows)
  first <- replace(columns, other, lapply(columns[other], top))
  about <- list(
    names = names(columns) %||% character(length(columns)), has_header = has_header,
    label = sprintf("`%s`", arg), columns = unname(columns), is_series = FALSE,
    added = as.integer(!is.null(row_names))
  )
  c(about, rust(wrap__profile_columns, columns = first, rows = rows))
}

top_text <- function(x, rows) if (is.list(x)) rep("a list", rows) else column_text(x[seq_len(rows)])

# Row names that someone gave, as opposed to the numbers 1 to n that R gives. Other whole numbers
# may be Entrez or subject IDs, or be left over from taking rows, so any other names win.
given_row_names <- function(x) {
  names <- if (.row_names_info(x) > 0L) attr(x, "row.names")
  if (length(names) > 0L && !identical(names, seq_along(names))) as.character(names)
}

# `format` continues a sentence that starts with the table's label.
abort_table <- function(table, format, ...) {
  abort(if (is.null(table$file)) "input" else "file", paste("%s", format), table$label, ...)
}

# The first cells of a column, as text.
first_cells <- function(table, column) {
  if (is.null(table$file)) {
    return(top_text(table$columns[[column]], table$rows))
  }
  cells <- table$text[[match(column, table$text_columns)]] %||% id_text(table$numbers[, column])
  replace(cells, is_missing_word(cells), NA)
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
  is_position <- names(numbers) %in% "position"
  read <- if (is.null(table$file)) {
    parse <- function(column, amounts) column_numbers(table, column, amounts)
    list(texts = table$columns[text], numbers = Map(parse, numbers, ifelse(is_position, 1, Inf)))
  } else {
    rust(
      wrap__read_columns,
      file = table$file, texts = text, numbers = numbers, positions = numbers[is_position],
      ids = ids, runtime = runtime(threads, "Reading")
    )
  }
  stats::setNames(c(lapply(read$texts, column_text), read$numbers), c(names(text), names(numbers)))
}

# One column of an object as doubles. `amounts` is as in parse_numbers().
column_numbers <- function(table, column, amounts = Inf) {
  cells <- table$columns[[column]]
  if (is.list(cells) || NCOL(cells) > 1L) {
    abort_table(table, "has a list or a matrix as its column %s. Unpack it.", table$names[column])
  }
  if (is.numeric(cells)) {
    return(as.double(cells))
  }
  values <- parse_numbers(cells, amounts = amounts)
  bad <- which(is.na(values) & !is_missing_word(cells))
  if (length(bad) > 0L) {
    abort_table(
      table, "has %s in column %s: the first is \"%s\", in row %d (%s). Use numbers or NA.",
      count_of(length(bad), "value that is not a number", "values that are not numbers"),
      table$names[column], as.character(cells[bad[1L]]), bad[1L],
      column_text(table$columns[[1L]][bad[1L]])
    )
  }
  values
}

# A column as text without padding, with NA for a missing value.
column_text <- function(column) {
  text <- if (is.numeric(column)) id_text(column) else as.character(column)
  odd <- rust(wrap__untidy_cells, text = text)
  if (length(odd) > 0L) text[odd] <- ifelse(is_missing_word(text[odd]), NA, trimws(text[odd]))
  text
}

# Whether each text stands for a missing value, as "", "NA", "#N/A", "null" and "." do.
is_missing_word <- function(text) rust(wrap__are_missing, text = as.character(text))

# The number in each text, read as in a file; NA for a missing value and for any other word. "1,234"
# is a word unless `dec` or other cells show the decimal mark, or `amounts` cells look like it.
parse_numbers <- function(text, dec = NULL, amounts = Inf) {
  rust(wrap__parse_numbers, text = enc2utf8(as.character(text)), dec = dec, amounts = amounts)
}
