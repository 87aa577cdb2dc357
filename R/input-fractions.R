# Cell fractions in whatever form they come.

# A double matrix of samples by cell types, with distinct column names and the samples' names, if
# any, as row names. Missing values and the scale are left for the caller to judge.
as_fractions <- function(x, arg = "fractions") {
  x <- if (is_path(x)) table_in_file(x, arg) else unwrap_fractions(x)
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
  fractions <- if (is.data.frame(x)) fractions_from_table(x, arg) else as_named_matrix(x, arg)
  check_type_names(fractions, arg)
}

unwrap_fractions <- function(x) {
  if (inherits(x, "epiprism_fractions")) {
    as.matrix(x)
  } else if (inherits(x, "DataFrame")) {
    as.data.frame(x, optional = TRUE)
  } else if (is.list(x) && "estF" %in% names(x)) {
    x[["estF"]]
  } else if (is.vector(x, "numeric") && !is.null(names(x))) {
    t(x)
  } else {
    x
  }
}

# A column that is called an ID names the samples even if it holds numbers. The quality columns that
# as.data.frame() can add to a result of deconvolve() are no cell types.
fractions_from_table <- function(x, arg) {
  quality <- c("markers", "coverage", "rmse", "converged", "flagged", "reason")
  if (all(quality %in% names(x))) x <- as.data.frame(x)[!names(x) %in% quality]
  id <- which(is_sample_id_name(names(x)))[1L]
  if (is.na(id)) {
    return(as_named_matrix(x, arg))
  }
  fractions <- as_named_matrix(list2DF(unclass(x)[-id], nrow(x)), arg)
  if (!all(is.na(x[[id]]))) rownames(fractions) <- id_text(x[[id]])
  fractions
}

is_sample_id_name <- function(names) {
  grepl("(?i)^(id|sample[ ._]?(id|name)?)$", names, perl = TRUE, useBytes = TRUE)
}

# as.character() would write 100000 as 1e+05.
id_text <- function(ids) if (is.numeric(ids)) sprintf("%.15g", ids) else trimws(as.character(ids))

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
