# Evaluating one variable of a formula. `study` is what aligned_table() gives.

# A vector, a factor or a numeric matrix, with NA for whatever is blank or infinite.
variable_values <- function(expression, study) {
  label <- deparse1(expression)
  if (is.symbol(expression) && !as.character(expression) %in% names(study$table)) {
    check_defined(expression, study, Negate(is.function))
  }
  value <- evaluate_in(with_outside_values(expression, study), study, label)
  if (is.data.frame(value)) value <- as_named_matrix(value, label)
  if (!is.atomic(value) || is.null(value) || NROW(value) != study$data$n_samples) {
    abort(
      "samples", "%s must have a value for each of %s, but it is %s.",
      label, count_of(study$data$n_samples, "sample"), describe(value)
    )
  }
  if (is.matrix(value) && any(rownames(value) %in% study$data$samples)) {
    value <- align_samples(value, study$data, label)
  }
  as_model_variable(value, label)
}

evaluate_in <- function(expression, study, label) {
  force(expression)
  env <- study$env
  if (identical(get0("poly", env, "function"), stats::poly)) {
    env <- list2env(list(poly = poly_of_known), parent = env)
  }
  tryCatch(eval(expression, study$table, env), error = function(cause) {
    abort("variable", "Cannot work out %s in `%s`: %s.", label, study$arg, conditionMessage(cause))
  })
}

# poly() refuses a missing value, where every other term leaves the sample out.
poly_of_known <- function(x, ...) {
  if (is.matrix(x) || !anyNA(x)) {
    return(stats::poly(x, ...))
  }
  known <- which(!is.na(x))
  stats::poly(x[known], ...)[match(seq_along(x), known), , drop = FALSE]
}

as_model_variable <- function(x, label) {
  if (is.matrix(x)) {
    x <- as_named_matrix(if (is.logical(x)) x + 0 else x, label)
    return(replace(x, !is.finite(x), NA))
  }
  if (is.character(x)) note_numeric_text(x, label)
  if (is.character(x) || is.logical(x)) x <- factor(as.vector(x))
  if (is.factor(x)) {
    blank <- !nzchar(trimws(levels(x)))
    if (any(blank)) levels(x)[blank] <- NA
    return(x)
  }
  if (are_barcodes(x)) {
    note("barcode", "%s holds chip barcodes, so it was taken as categories.", label)
    return(factor(id_text(x)))
  }
  replace(as.double(x), !is.finite(as.double(x)), NA)
}

# GEO's tables hold ages as text.
note_numeric_text <- function(x, label) {
  numbers <- suppressWarnings(as.numeric(x[!is.na(x)]))
  if (!anyNA(numbers) && length(unique(numbers)) > 10L && !are_barcodes(numbers)) {
    warn(
      "text",
      "%s holds numbers as text, so it was taken as %s. Write as.numeric(%s) or factor(%s).",
      label, count_of(length(unique(numbers)), "group"), label, label
    )
  }
}

# Illumina's have 10 or 12 digits, and several samples share each.
are_barcodes <- function(x) {
  x <- if (is.numeric(x)) x[is.finite(x)]
  length(x) > 0L && all(x >= 1e9 & x < 1e13 & x == round(x)) && anyDuplicated(x) > 0L
}
