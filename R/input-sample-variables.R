# What is known of the samples, without the columns that only name them.

# The variables of a vector, a matrix, a table or its path, as a data frame of plain columns in the
# order of the samples. Columns without a name are called `stem`1, `stem`2 and so on.
sample_variables <- function(object, data, arg, stem = arg) {
  if (inherits(object, "epiprism_fractions")) object <- as.matrix(object)
  is_flat <- is.atomic(object) && length(object) > 0L && length(dim(object)) <= 2L
  if (!is_flat && !is_sample_table(object, data)) {
    abort(
      "argument", "`%s` must be a vector or a table with a row for each sample, but it is %s.",
      arg, describe(object)
    )
  }
  object <- as_samples(object, data, arg)
  columns <- flat_columns(object)
  names <- names(columns) %||% character(length(columns))
  numbered <- paste0(stem, if (length(columns) > 1L || stem != arg) seq_along(columns))
  names(columns) <- ifelse(names %in% c(NA, ""), numbered, names)
  # cbind() of two model matrices repeats "(Intercept)".
  if (is.matrix(object)) names(columns) <- make.unique(names(columns))
  faulty <- duplicated(names(columns)) | !vapply(columns, is_plain_column, NA)
  if (any(faulty)) {
    abort(
      "labels", "`%s` has %s with a repeated name, or of neither numbers nor text: %s. Mend each.",
      arg, count_of(sum(faulty), "column"), enumerate(names(columns)[faulty])
    )
  }
  list2DF(columns, data$n_samples)
}

is_plain_column <- function(x) typeof(x) %in% c("logical", "integer", "double", "character")

# The columns of a vector, a matrix, or a table that may itself hold matrices, without its IDs.
flat_columns <- function(object) {
  if (is.list(object)) {
    object <- as.list(object)[!(attr(object, "ids") %||% FALSE)]
    parts <- lapply(object, function(x) if (is.null(dim(x))) list(x) else flat_columns(x))
    return(do.call(c, c(list(list()), parts)))
  }
  if (length(dim(object)) < 2L) {
    return(list(unname(if (is.array(object)) c(object) else object)))
  }
  stats::setNames(lapply(seq_len(ncol(object)), function(j) unname(object[, j])), colnames(object))
}

# One value for each sample, from a vector, or from a table with one variable beside its IDs. In a
# table with more, it is the column that has the `role` of the vocabulary.
sample_values <- function(object, data, arg, role = NULL) {
  table <- sample_variables(object, data, arg)
  column <- if (length(table) == 1L) 1L else if (!is.null(role)) which(has_role(names(table), role))
  if (length(column) != 1L) {
    abort(
      "argument", "`%s` must hold one value for each sample%s, but it has %s beside the IDs: %s.",
      arg, if (is.null(role)) "" else sprintf(", or one column called %s", role),
      count_of(length(table), "column"), enumerate(names(table), 12L)
    )
  }
  table[[column]]
}

# A label for every sample, as text. One string is the name of a column of one of `tables`, or else
# the path of a sample sheet. A stray space does not make a new label.
sample_labels <- function(labels, data, arg, tables = list(), role = NULL) {
  if (is_single_name(labels, data) && !utils::file_test("-f", labels)) {
    labels <- named_column(labels, tables, data, arg)
  } else {
    labels <- sample_values(labels, data, arg, role)
  }
  labels <- label_text(labels)
  if (anyNA(labels)) {
    abort(
      "labels", "`%s` is missing for %s: %s. Label or remove them.",
      arg, count_of(sum(is.na(labels)), "sample"), enumerate(labels_at(data$samples, is.na(labels)))
    )
  }
  labels
}

named_column <- function(name, tables, data, arg) {
  for (table in tables) {
    if (is_path(table) && utils::file_test("-f", table)) table <- sample_frame(table, arg)
    if (name %in% colnames(table)) {
      return(as_samples(sample_frame(table, arg), data, arg)[[name]])
    }
  }
  abort(
    "labels",
    "`%s` is \"%s\", but there is no such sample sheet, and no sample column of that name.",
    arg, name
  )
}

# The cell type of each sample of `x`, which `data` was made from.
sample_types <- function(cell_type, x, data, arg = "cell_type") {
  sample_labels(cell_type, data, arg, list(own_sample_table(x)), "cell_type")
}

# A data frame that starts or ends with a column such as Sample_ID, with those as its row names
# instead. The columns between may be very many, and named after genes such as IDS.
with_id_rows <- function(x) {
  ends <- if (is.data.frame(x) && length(x) > 1L) c(1L, length(x))
  called <- ends[plain_names(names(x)[ends]) %in% c(vocabulary$sample, vocabulary$person)]
  ids <- function(j) column_ids(x[[j]], called = j == 1L, suggested = TRUE)
  j <- Find(function(j) length(unique(ids(j))) == nrow(x), called)
  if (is.null(j)) x else structure(as.list(x)[-j], class = "data.frame", row.names = ids(j))
}
