# What is known of the samples of a population study: components, covariates and groups.

# The rows of a matrix, in the form that align_samples() takes.
row_samples <- function(x, arg) list(samples = rownames(x), n_samples = nrow(x), arg = arg)

# A vector, matrix or table as a data frame without its ID columns, with the IDs in `ids`.
sample_columns <- function(object, samples, arg) {
  object <- as_sample_object(object, arg)
  ids <- sample_names_of(object, samples)
  columns <- flat_columns(object)
  names(columns) <- names(columns) %||% character(length(columns))
  names(columns)[is.na(names(columns))] <- ""
  named <- is_sample_id_name(names(columns)) | grepl("^(X\\.|#)?[FI]ID$", names(columns))
  if (!any(named) && count_named(samples, ids) == 0L) named <- numbered_ids(columns, samples)
  by_column <- is.data.frame(object) && is.null(given_row_names(object))
  # A column that may only number the rows is tried last.
  counting <- vapply(columns[named], function(x) identical(id_text(x), id_text(seq_along(x))), NA)
  for (column in lapply(columns[named][order(counting)], id_text)) {
    better <- count_named(samples, column) > count_named(samples, ids)
    if (better || is.null(c(samples, ids))) ids <- column
  }
  # Text that differs in every row names the samples, and says nothing about them.
  distinct <- vapply(columns, function(x) is_label(x) && anyDuplicated(x) == 0L, NA)
  is_id <- named | (distinct & NROW(object) > 2L)
  list(table = list2DF(columns[!is_id], NROW(object)), ids = ids, by_column = by_column)
}

count_named <- function(samples, ids) sum(make.names(samples) %in% make.names(ids))

# Biobanks number their people, and call that column what they like.
numbered_ids <- function(columns, samples) {
  vapply(columns, function(column) {
    is.numeric(column) && length(column) > 2L && isTRUE(all(column == round(column))) &&
      anyDuplicated(column) == 0L && count_named(samples, id_text(column)) > length(samples) / 2
  }, NA)
}

as_sample_object <- function(object, arg) {
  if (inherits(object, "epiprism_fractions")) object <- as.matrix(object)
  if (isS4(object)) object <- as.data.frame(object, optional = TRUE)
  if (!is.data.frame(object) && !is_flat_table(object)) {
    abort(
      "input", "`%s` must be a data frame or a matrix with a row for each sample, but it is %s.",
      arg, describe(object)
    )
  }
  object
}

is_flat_table <- function(x) is.atomic(x) && length(x) > 0L && length(dim(x)) <= 2L

is_label <- function(x) is.character(x) || is.factor(x)

# The columns of a vector, a matrix or a data frame, which may itself hold matrices.
flat_columns <- function(object) {
  if (is.data.frame(object)) {
    return(do.call(c, c(list(list()), lapply(unclass(object), flat_columns))))
  }
  if (length(dim(object)) < 2L) {
    return(list(unname(object)))
  }
  stats::setNames(lapply(seq_len(ncol(object)), function(j) unname(object[, j])), colnames(object))
}

# The same, in the order of the samples of `data`. Unnamed columns are called `stem`1, `stem`2, ...
sample_table <- function(object, data, arg, stem) {
  parts <- sample_columns(object, data$samples, arg)
  table <- parts$table
  names <- names(table)
  names(table) <- ifelse(nzchar(names), names, paste0(stem, seq_along(table)))
  if (anyDuplicated(names(table)) > 0L) {
    abort(
      "labels", "`%s` has several columns named %s. Rename them.",
      arg, enumerate(unique(names[duplicated(names(table))]))
    )
  }
  infinite <- vapply(table, function(x) is.numeric(x) && any(is.infinite(x)), NA)
  if (any(infinite)) {
    abort(
      "input", "`%s` has infinite values in %s. Correct them, or make them NA.",
      arg, enumerate(names(table)[infinite])
    )
  }
  order <- table_order(parts, data, arg)
  list2DF(lapply(table, `[`, order), length(order))
}

# Row names of 1 to n say nothing of the samples, but a column of those IDs does.
table_order <- function(parts, data, arg) {
  count <- nrow(parts$table)
  order <- match(make.names(data$samples), make.names(parts$ids))
  numbered <- parts$by_column && identical(parts$ids, as.character(seq_len(count)))
  if (all(is.na(order)) && !identical(parts$ids, as.character(seq_len(count)))) {
    refuse_unrelated_names(parts$ids, data, arg)
  }
  if (!numbered || all(is.na(order))) {
    return(sample_order(parts$ids, count, data, arg))
  }
  check_sample_matches(order, parts$ids, data, arg)
  order
}

# Genetic components or scores as a double matrix, in the order of the samples of `data`.
component_matrix <- function(pcs, data, arg) {
  table <- sample_table(pcs, data, arg, "PC")
  text <- !vapply(table, is.numeric, NA)
  if (length(table) == 0L || any(text)) {
    abort(
      "input", "`%s` must hold sample IDs and a numeric column for each component, but it has %s.",
      arg, if (any(text)) paste("other values in", enumerate(names(table)[text])) else "no numbers"
    )
  }
  values <- as.double(unlist(table, use.names = FALSE))
  matrix(values, nrow(table), dimnames = list(data$samples, component_labels(names(table))))
}

# Columns of doubles or of text, in the order of the samples of `data`.
covariate_table <- function(covariates, data, arg) {
  if (is.null(covariates)) {
    return(list2DF(nrow = data$n_samples))
  }
  table <- sample_table(covariates, data, arg, "covariate")
  nested <- !vapply(table, is.atomic, NA)
  if (any(nested)) {
    abort(
      "input", "`%s` has a list in place of a column: %s.", arg, enumerate(names(table)[nested])
    )
  }
  table[] <- lapply(table, function(x) if (is_label(x)) label_text(x) else as.double(x))
  table
}

# Trimmed text, with NA for a blank.
label_text <- function(x) {
  distinct <- unique(x)
  text <- as.character(distinct)
  padded <- grepl("^[^!-~]|[^!-~]$", text, perl = TRUE, useBytes = TRUE)
  text[padded] <- trimws(text[padded], whitespace = "[\\h\\v]")
  text[!nzchar(text)] <- NA
  if (identical(text, distinct)) unname(x) else text[match(x, distinct)]
}

# A label for each sample of `data`, as text.
sample_labels <- function(labels, data, arg) {
  if (is.data.frame(labels)) {
    table <- sample_table(labels, data, arg, arg)
    if (length(table) == 1L) {
      return(label_text(table[[1L]]))
    }
  }
  if (!is.atomic(labels) || NCOL(labels) != 1L) {
    abort("argument", "`%s` must be a vector of labels, but it is %s.", arg, describe(labels))
  }
  label_text(align_samples(labels, data, arg))
}

complete_rows <- function(table) Reduce(`&`, lapply(table, Negate(is.na)), rep(TRUE, nrow(table)))

# An intercept and the covariates of the chosen `rows`, with labels as treatment dummies. Columns
# that are constant or aliased there are left out, and named in the attribute "dropped".
dummy_design <- function(table, rows) {
  blocks <- Map(function(column, name) {
    column <- column[rows]
    levels <- if (is.character(column)) sort(unique(column), method = "radix")[-1L]
    if (length(levels) == 0L) {
      values <- if (is.character(column)) numeric(length(column)) else column
      return(matrix(values, dimnames = list(NULL, name)))
    }
    check_memory(
      24 * length(column) * length(levels), sprintf("Coding the categories of %s", name),
      "If it holds numbers, convert it; if it holds IDs, leave it out."
    )
    structure(outer(column, levels, `==`) + 0, dimnames = list(NULL, paste(name, levels)))
  }, table, names(table))
  count <- length(seq_len(nrow(table))[rows])
  design <- do.call(cbind, c(list(`(Intercept)` = rep(1, count)), unname(blocks)))
  kept <- independent_columns(design)
  structure(design[, kept, drop = FALSE], dropped = colnames(design)[-kept])
}
