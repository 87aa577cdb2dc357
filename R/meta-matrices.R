# Results that come as two matrices of rows by studies.

# A study for each column of `estimate`, with `se` matched to it by name.
studies_in_matrices <- function(estimate, se) {
  as_rows <- function(x) if (is.numeric(x) && length(dim(x)) < 2L) t(x) else x
  estimate <- as_named_matrix(as_rows(estimate), "x")
  se <- paired_matrix(as_named_matrix(as_rows(se), "se"), estimate, c("se", "x"))
  ids <- rownames(estimate) %||% as.character(seq_len(nrow(estimate)))
  labels <- study_names(colnames(estimate), ncol(se))
  lapply(stats::setNames(seq_along(labels), labels), function(j) {
    values <- list(estimate = bare_column(estimate, j), se = bare_column(se, j))
    check_study_values(values, labels[j])
    if (nrow(se) >= 100L) check_agreement(as_statistics(values), labels[j], "Check `se`.")
    top_hits <- is_top_hits(values)
    list(label = labels[j], key = "probe", id = ids, values = values, top_hits = top_hits)
  })
}

# x[, j] would copy the row names too.
bare_column <- function(x, j) x[seq.int((j - 1) * nrow(x) + 1, j * as.double(nrow(x)))]

# `x` in the order of the rows and columns of `model`. `args` are the names of the two.
paired_matrix <- function(x, model, args) {
  if (!identical(dim(x), dim(model)) || length(x) == 0L) {
    abort(
      "input", "`%s` is %s and `%s` is %s. Give both the same rows and studies, and not none.",
      args[2L], paste(dim(model), collapse = " x "), args[1L], paste(dim(x), collapse = " x ")
    )
  }
  rows <- paired_by_name(rownames(model), rownames(x), "row", args)
  if (!is.null(rows)) x <- x[rows, , drop = FALSE]
  columns <- paired_by_name(colnames(model), colnames(x), "column", args)
  if (is.null(columns)) x else x[, columns, drop = FALSE]
}

# The places of `wanted` in `names`, or NULL to take them in order.
paired_by_name <- function(wanted, names, what, args) {
  if (is.null(wanted) || is.null(names) || identical(wanted, names)) {
    return(NULL)
  }
  places <- match(wanted, names)
  unpaired <- is.na(places) | duplicated(places)
  # Columns are often named apart, as b1 and se1. Any that share a name must then share a place.
  if (what == "column" && all(is.na(places) | wanted == names, na.rm = TRUE)) {
    return(NULL)
  }
  if (any(unpaired)) {
    abort(
      "overlap", "%s of `%s` cannot be paired with `%s`: %s. Give both the same names.",
      count_of(sum(unpaired), what), args[2L], args[1L], enumerate(wanted[unpaired])
    )
  }
  places
}
