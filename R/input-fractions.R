# Cell fractions in whatever form they come.

# A double matrix of samples by cell types, with distinct column names and the samples' names, if
# any, as row names. With `data`, it is in the order of those samples. Missing values and the scale
# are left for the caller to judge.
as_fractions <- function(x, arg = "fractions", data = NULL) {
  x <- unwrap_fractions(x, arg)
  if (length(dim(x)) != 2L) {
    abort(
      "input",
      paste(
        "`%s` must be a matrix or a data frame of samples by cell types, its path, or a result of",
        "deconvolve() or epidish(), but it is %s."
      ),
      arg, describe(x)
    )
  }
  if (is.data.frame(x)) {
    return(check_type_names(fractions_from_table(x, arg, data), arg))
  }
  fractions <- check_type_names(as_named_matrix(x, arg), arg)
  if (is.null(data)) fractions else as_samples(fractions, data, arg)
}

# Whether `x` is a result of deconvolve() or epidish().
is_fit <- function(x) inherits(x, "epiprism_fractions") || (is.list(x) && "estF" %in% names(x))

unwrap_fractions <- function(x, arg) {
  if (is_fit(x)) {
    if (is.object(x)) as.matrix(x) else x[["estF"]]
  } else if (is_path(x) || is.data.frame(x) || inherits(x, "DataFrame")) {
    sample_frame(x, arg)
  } else if (is.vector(x, "numeric") && !is.null(names(x))) {
    t(x)
  } else {
    x
  }
}

# The quality columns that as.data.frame() can add to a result of deconvolve() are no cell types.
fractions_from_table <- function(x, arg, data) {
  quality <- c("markers", "coverage", "rmse", "converged", "flagged", "reason")
  naming <- sample_naming(x, data, arg)
  values <- !naming$columns & !(names(x) %in% quality & all(quality %in% names(x)))
  fractions <- as_named_matrix(list2DF(as.list(x)[values], nrow(x)), arg)
  # as_named_matrix() would take any column of text for names, even one of groups.
  if (anyDuplicated(rownames(fractions)) > 0L) rownames(fractions) <- NULL
  if (!naming$row_numbers || !is_counting(naming$ids)) {
    rownames(fractions) <- naming$ids %||% rownames(fractions)
  }
  rows <- if (is.null(data)) seq_len(nrow(x)) else pair_samples(naming, nrow(x), data, arg)
  take_samples(fractions, rows)
}

check_type_names <- function(fractions, arg) {
  types <- colnames(fractions)
  if (is.null(types) || anyNA(types) || !all(nzchar(types))) {
    abort("labels", "`%s` needs a column for each cell type, with the type as its name.", arg)
  }
  if (anyDuplicated(types) > 0L) {
    abort(
      "labels", "`%s` has several columns named %s. Add them up, or rename them.",
      arg, enumerate(unique(types[duplicated(types)]))
    )
  }
  fractions
}

# For methods whose answer depends on the unit of the fractions.
check_not_percent <- function(fractions, arg) {
  total <- stats::median(rowSums(fractions), na.rm = TRUE)
  if (isTRUE(total > 10)) {
    abort(
      "scale", "The rows of `%s` sum to about %.3g, not to 1. Divide percentages by 100.",
      arg, total
    )
  }
  fractions
}

# Some solvers give 1e-19 for an absent type, which a regression would take for a real predictor.
without_dust <- function(fractions) {
  fractions[which(abs(fractions) < 1e-12)] <- 0
  fractions
}
