# Data frames, tibbles, data.tables and text matrices: finding the IDs and the samples.

from_table <- function(x, arg, p_values = FALSE) {
  parts <- split_table(x, arg, p_values)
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

# A small table, such as a panel or fractions, or its path, as a double matrix with its IDs as row
# names. With `p_values`, columns that are named as such are kept.
as_named_matrix <- function(x, arg, p_values = FALSE) {
  if (is_path(x)) x <- table_in_file(x, arg)
  if (isS4(x) && length(dim(x)) == 2L) x <- as.matrix(x)
  if (is.numeric(x) && is.matrix(x)) {
    return(plain_matrix(x))
  }
  if (!is.data.frame(x) && !(is.matrix(x) && is.character(x))) {
    abort("input", "`%s` must be a numeric matrix or a data frame, but it is %s.", arg, describe(x))
  }
  data <- if (is.matrix(x)) from_text_matrix(x, arg) else from_table(x, arg, p_values)
  matrix(
    as.double(unlist(data$values, use.names = FALSE)), data$n_probes, data$n_samples,
    dimnames = list(data$probes, data$samples)
  )
}

plain_matrix <- function(x) {
  plain <- is.double(x) && identical(names(attributes(x)), c("dim", "dimnames"))
  if (plain) x else matrix(as.double(x), nrow(x), ncol(x), dimnames = dimnames(x))
}

# Row names that someone gave, as opposed to the numbers that R gives.
given_row_names <- function(x) {
  names <- attr(x, "row.names")
  if (is.character(names)) names
}

# R stores row names that are whole numbers, such as Entrez or subject IDs, as integers. They may
# also be left over from taking rows, so any other names win.
integer_row_names <- function(x) {
  names <- attr(x, "row.names")
  if (is.integer(names) && !identical(names, seq_along(names))) as.character(names)
}

split_table <- function(x, arg, p_values = FALSE) {
  parts <- split_columns(unclass(x)[seq_along(x)], given_row_names(x), arg, p_values)
  list(ids = parts$ids %||% integer_row_names(x), columns = parts$columns)
}

# list(ids, columns): the row IDs, and the columns that hold measurements, as doubles.
split_columns <- function(columns, row_names, arg, p_values = FALSE) {
  nested <- lengths(columns) != max(0L, min(lengths(columns), Inf)) | vapply(columns, is.list, NA)
  if (any(nested)) {
    abort(
      "input", "`%s` has a list or a matrix in place of a column: %s. Give each sample a column.",
      arg, enumerate(names(columns)[nested])
    )
  }
  is_text <- !vapply(columns, is.numeric, NA)
  is_text[is_text] <- !vapply(columns[is_text], holds_numbers, NA)
  id <- text_id_column(columns, is_text, row_names)
  other <- is_text | (!p_values & is_detection_name(names(columns)))
  other[!other] <- is_annotation(columns[!other])
  if (is.null(row_names)) id <- place_columns(columns, id) %||% id
  if (is.null(row_names) && anyNA(id) && starts_with_numeric_ids(columns, other)) id <- 1L
  ids <- row_names
  if (!anyNA(id)) {
    ids <- Reduce(function(a, b) paste(a, b, sep = ":"), lapply(columns[id], id_text))
    other[id] <- TRUE
  }
  dropped <- setdiff(which(other), id)
  if (length(dropped) > 0L) {
    note(
      "annotation", "Left out %s of `%s` without measurements: %s.",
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
text_id_column <- function(columns, is_text, row_names) {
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

# The columns of chromosome and position, where there are no better IDs.
place_columns <- function(columns, id) {
  plain <- plain_names(names(columns))
  place <- c(column_named(vocabulary$chromosome, plain), column_named(vocabulary$position, plain))
  if (!anyNA(place) && id %in% c(NA, place[1L])) place
}

# Whole numbers name the rows if they are called IDs, as read.csv() calls row names X, or if they
# are no measurements. A row counter names nothing.
starts_with_numeric_ids <- function(columns, other) {
  if (length(columns) < 2L) {
    return(FALSE)
  }
  called_id <- plain_names(names(columns)[1L]) %in% c(vocabulary$probe, "", "x", "v1", "geneid", "entrezid")
  ids <- if (called_id || other[1L]) as_numbers(columns[[1L]])
  length(ids) > 0L && isTRUE(all(ids == round(ids) & ids > 0)) && anyDuplicated(ids) == 0L &&
    !identical(ids, as.double(seq_along(ids)))
}

# A sample's column read as text, because of a stray word or of as.matrix(), is still a sample.
holds_numbers <- function(column) {
  text <- trimws(as.character(utils::head(column, 1000L)))
  text <- text[!is.na(text) & !text %in% vocabulary$missing]
  numbers <- suppressWarnings(as.numeric(chartr(",", ".", text)))
  length(text) == 0L || mean(!is.na(numbers)) >= 0.5
}

parse_column <- function(column, name, ids, arg) {
  if (is.numeric(column)) {
    return(as.double(column))
  }
  text <- trimws(as.character(column))
  values <- suppressWarnings(as.numeric(text))
  bad <- which(is.na(values) & !is.na(text) & !text %in% vocabulary$missing)
  if (length(bad) > 0L) {
    abort(
      "input", "`%s` has %s in column %s: the first is \"%s\", in row %s. Use numbers or NA.",
      arg, count_of(length(bad), "value that is not a number", "values that are not numbers"),
      name, text[bad[1L]], labels_at(ids, bad[1L])
    )
  }
  values
}
