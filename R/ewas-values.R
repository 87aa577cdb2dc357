# Evaluating one variable of a formula. `study` is what aligned_table() gives.

# A vector, a factor or a numeric matrix, with NA for whatever is blank or infinite.
variable_values <- function(expression, study) {
  label <- deparse1(expression)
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
  tryCatch(eval(expression, study$table, study$env), error = function(cause) {
    abort("variable", "Cannot work out %s in `%s`: %s.", label, study$arg, conditionMessage(cause))
  })
}

# The expression, with each part that is not in the table replaced by its value, in the order of
# the samples. R would take such a value by position.
with_outside_values <- function(expression, study) {
  inside <- intersect(variable_names(expression), names(study$table))
  repeated <- intersect(inside, names(study$table)[duplicated(names(study$table))])
  if (length(repeated) > 0L) {
    abort("variable", "`data` has several columns named %s. Rename them.", enumerate(repeated))
  }
  if (length(inside) == 0L && length(variable_names(expression)) > 0L) {
    return(outside_value(expression, study))
  }
  if (is.call(expression) && length(inside) > 0L && !is_extraction(expression)) {
    expression[-1L] <- lapply(as.list(expression)[-1L], with_outside_values, study)
  }
  expression
}

is_extraction <- function(call) deparse1(call[[1L]]) %in% c("$", "@")

# As all.vars(), but `fit$age` does not use `age`.
variable_names <- function(expression) {
  if (!is.call(expression)) {
    return(all.vars(expression))
  }
  parts <- as.list(expression)[-1L]
  unlist(lapply(if (is_extraction(expression)) parts[1L] else parts, variable_names))
}

outside_value <- function(expression, study) {
  label <- deparse1(expression)
  check_defined(expression, study)
  value <- evaluate_in(expression, study, label)
  if (inherits(value, "epiprism_fractions") || (is.list(value) && "estF" %in% names(value))) {
    value <- as_fractions(value, label)
  }
  # The table may know the samples by other names than the data do.
  data <- study$data
  for (samples in list(data$samples, given_row_names(study$table))) {
    data$samples <- samples
    if (any(make.names(sample_names_of(value, samples)) %in% make.names(samples))) {
      return(align_samples(value, data, label))
    }
  }
  if (NROW(value) >= data$n_samples) check_unnamed(label, study, is.symbol(expression))
  value
}

check_defined <- function(expression, study) {
  absent <- Filter(function(name) {
    value <- get0(name, study$env)
    is.null(value) || (is.function(value) && is.symbol(expression))
  }, variable_names(expression))
  if (length(absent) > 0L) {
    abort(
      "variable", "`%s` uses %s, which is not in `data`. Its columns are: %s.",
      study$arg, enumerate(absent), if (study$given) enumerate(names(study$table), 20L) else "none"
    )
  }
}

check_unnamed <- function(label, study, is_name) {
  if (study$moved) {
    abort(
      "samples",
      paste(
        "%s is not in `data` and does not name the samples, so it could be in the order of `%s` or",
        "of `data`, which differ. Make it a column of `data`."
      ),
      label, study$data$arg
    )
  }
  if (study$given && is_name && !is.null(study$data$samples)) {
    note("outside", "%s is not in `data`, so the object of that name was used, in order.", label)
  }
}

as_model_variable <- function(x, label) {
  if (is.matrix(x)) {
    x <- as_named_matrix(if (is.logical(x)) x + 0 else x, label)
    return(replace(x, !is.finite(x), NA))
  }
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

# Illumina's have 10 or 12 digits, and several samples share each.
are_barcodes <- function(x) {
  x <- if (is.numeric(x)) x[is.finite(x)]
  length(x) > 0L && all(x >= 1e9 & x < 1e13 & x == round(x)) && anyDuplicated(x) > 0L
}
