# Data frames, tibbles, data.tables and text matrices: finding the IDs and the samples.

from_table <- function(x, arg) {
  parts <- split_table(x, arg)
  data <- new_methylation(
    parts$columns, c(nrow(x), length(parts$columns)), list(parts$ids, names(parts$columns)), arg
  )
  data$was_table <- TRUE
  data
}

from_text_matrix <- function(x, arg) {
  columns <- lapply(seq_len(ncol(x)), function(j) unname(x[, j]))
  names(columns) <- colnames(x) %||% paste0("V", seq_len(ncol(x)))
  parts <- split_columns(columns, rownames(x), arg)
  samples <- if (!is.null(colnames(x))) names(parts$columns)
  new_methylation(parts$columns, c(nrow(x), length(parts$columns)), list(parts$ids, samples), arg)
}

# A small table, such as a panel or fractions, as a double matrix with its IDs as row names.
as_named_matrix <- function(x, arg) {
  x <- resolved(x)
  if (isS4(x) && length(dim(x)) == 2L) x <- as.matrix(x)
  if (is.numeric(x) && is.matrix(x)) {
    return(matrix(as.double(x), nrow(x), ncol(x), dimnames = dimnames(x)))
  }
  if (!is.data.frame(x) && !(is.matrix(x) && is.character(x))) {
    abort("input", "`%s` must be a numeric matrix or a data frame, but it is %s.", arg, describe(x))
  }
  data <- if (is.matrix(x)) from_text_matrix(x, arg) else from_table(x, arg)
  matrix(
    as.double(unlist(data$values, use.names = FALSE)), data$n_probes, data$n_samples,
    dimnames = list(data$probes, data$samples)
  )
}

# Row names that someone gave, as opposed to the numbers that R gives.
given_row_names <- function(x) {
  names <- attr(x, "row.names")
  if (is.character(names)) names
}

split_table <- function(x, arg) {
  split_columns(unclass(x)[seq_along(x)], given_row_names(x), arg)
}

# list(ids, columns): the row IDs, and the columns that hold measurements, as doubles.
split_columns <- function(columns, row_names, arg) {
  nested <- lengths(columns) != max(0L, min(lengths(columns), Inf)) | vapply(columns, is.list, NA)
  if (any(nested)) {
    abort(
      "input", "`%s` has a list or a matrix in place of a column: %s. Give each sample a column.",
      arg, enumerate(names(columns)[nested])
    )
  }
  is_text <- !vapply(columns, is.numeric, NA)
  is_text[is_text] <- !vapply(columns[is_text], holds_numbers, NA)
  id <- id_column(columns, is_text, row_names)
  ids <- if (is.na(id)) row_names else trimws(as.character(columns[[id]]))
  other <- is_text | is_annotation_name(names(columns)) | is_detection_name(names(columns))
  other[!other] <- is_coordinate(columns[!other])
  dropped <- setdiff(which(other), id)
  if (length(dropped) > 0L) {
    note(
      "annotation", "Left out %s of `%s` that hold no measurements: %s.",
      count_of(length(dropped), "column"), arg, enumerate(names(columns)[dropped])
    )
  }
  columns <- columns[!other]
  for (j in which(!vapply(columns, is.double, NA) | vapply(columns, is.object, NA))) {
    columns[[j]] <- parse_column(columns[[j]], names(columns)[j], ids, arg)
  }
  list(ids = ids, columns = columns)
}

# The text column with the row IDs, or NA. Probe IDs win over row names, and those over other text.
id_column <- function(columns, is_text, row_names) {
  if (look_like_probes(row_names)) {
    return(NA_integer_)
  }
  text <- which(is_text)
  probe_like <- vapply(
    columns[text], function(x) look_like_probes(as.character(utils::head(x))), NA
  )
  numbered <- is.null(row_names) || all(grepl("^[0-9]+$", utils::head(row_names, 100L)))
  plain_first <- text[order(is_annotation_name(names(columns)[text]))]
  unname(c(text[probe_like], if (numbered) plain_first, NA_integer_)[1L])
}

missing_words <- c("", "NA", "NaN", "null", "NULL")

# A sample's column read as text, because of a stray word or of as.matrix(), is still a sample.
holds_numbers <- function(column) {
  text <- trimws(as.character(utils::head(column, 1000L)))
  text <- text[!is.na(text) & !text %in% missing_words]
  numbers <- suppressWarnings(as.numeric(chartr(",", ".", text)))
  length(text) == 0L || mean(!is.na(numbers)) >= 0.5
}

parse_column <- function(column, name, ids, arg) {
  if (is.numeric(column)) {
    return(as.double(column))
  }
  text <- trimws(as.character(column))
  values <- suppressWarnings(as.numeric(text))
  bad <- which(is.na(values) & !is.na(text) & !text %in% missing_words)
  if (length(bad) > 0L) {
    abort(
      "input", "`%s` has %s in column %s: the first is \"%s\", in row %s. Use numbers or NA.",
      arg, count_of(length(bad), "value that is not a number", "values that are not numbers"),
      name, text[bad[1L]], labels_at(ids, bad[1L])
    )
  }
  values
}

# Positions and row counters under any name: whole numbers that reach beyond any percentage, or
# that count the rows, beside columns of fractions. A table of counts has no such columns.
is_coordinate <- function(columns) {
  ends <- function(x) c(x[1L], x[length(x)])
  suspect <- vapply(columns, is.numeric, NA)
  edge <- vapply(columns[suspect], function(x) as.double(ends(x)), c(0, 0))
  suspect[suspect] <- colSums(edge != round(edge), na.rm = TRUE) == 0L &
    colSums(edge > 1, na.rm = TRUE) > 0L
  if (!any(suspect) || all(suspect)) {
    return(logical(length(columns)))
  }
  largest <- function(x) {
    max(0, abs(suppressWarnings(as.numeric(utils::head(x, 1000L)))), na.rm = TRUE)
  }
  if (max(vapply(columns[!suspect], largest, 0)) > 110) {
    return(logical(length(columns)))
  }
  suspect[suspect] <- vapply(columns[suspect], function(x) {
    all(x == round(x), na.rm = TRUE) &&
      (max(x, na.rm = TRUE) > 1000 || (length(x) > 5L && isTRUE(all(diff(x) == 1))))
  }, NA)
  suspect
}
