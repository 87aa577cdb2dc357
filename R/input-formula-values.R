# Evaluating one variable of a formula. `study` is what aligned_table() gives.

# A vector of doubles, a factor or a double matrix, with NA for whatever is blank or infinite.
variable_values <- function(expression, study) {
  label <- deparse1(expression)
  value <- evaluate_variable(expression, study)
  value <- take_samples(value, replace(seq_along(study$chosen), !study$chosen, NA))
  declares <- calls(expression, c("factor", "as.factor", "ordered")) ||
    (calls(expression, "I") && is.symbol(expression[[2L]]))
  computed <- is.call(expression) && !takes_columns(expression)
  if (computed && !declares) check_codes_within(expression, value, study)
  if (length(dim(value)) == 2L) {
    return(table_variable(value, label, study))
  }
  # The name in a call such as log(plate) is not the name of the result.
  as_variable(value, label, literal = declares || (computed && is.numeric(value)))
}

evaluate_variable <- function(expression, study) {
  label <- deparse1(expression)
  inside <- any(variable_names(expression) %in% names(study$table))
  if (is.symbol(expression) && !inside) check_defined(expression, study, Negate(is.function))
  value <- evaluate_in(with_outside_values(expression, study), study, label)
  if (!(is.data.frame(value) || is.atomic(value)) || NROW(value) != study$data$n_samples) {
    abort(
      "samples", "%s must have a value for each of %s, but it is %s.",
      label, count_of(study$data$n_samples, "sample"), describe(value)
    )
  }
  if (is.matrix(value) && inside) in_own_order(value, study$data, label) else value
}

# A matrix that is a column of the table may list the samples in an order of its own.
in_own_order <- function(x, data, label) {
  naming <- sample_naming(x, data, label)
  if (naming$row_numbers || anyNA(naming$place %||% NA)) x else take_samples(x, naming$place)
}

# A code for a missing value is hard to see in scale(age), so it is looked for in age. An expression
# that makes it NA has dealt with it.
check_codes_within <- function(expression, value, study) {
  for (part in lookups_in(expression)) {
    x <- on_failure(evaluate_in(part, study, ""), function(cause) NULL)
    if (is.numeric(x) && is.null(dim(x)) && any(x %in% vocabulary$missing_codes)) {
      x <- on_failure(suppressMessages(evaluate_variable(part, study)), function(cause) NA)
      check_missing_codes(x[stats::complete.cases(value) & is.finite(x)], deparse1(part))
    }
  }
}

# The parts such as age and sheet$age.
lookups_in <- function(x) {
  if (is.symbol(x) || takes_columns(x)) {
    return(list(x))
  }
  parts <- if (is.call(x) && !calls(x, "function")) as.list(x)[-1L]
  do.call(c, lapply(parts[nzchar(as.character(parts))], lookups_in))
}

evaluate_in <- function(expression, study, label) {
  force(expression)
  env <- study$env
  if (identical(get0("poly", env, "function"), stats::poly)) {
    env <- list2env(list(poly = poly_of_known), parent = env)
  }
  on_failure(eval(expression, study$table, env), function(cause) {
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

# A table or a matrix stands for its variables, and a table with one variable for that variable.
table_variable <- function(x, label, study) {
  columns <- flat_columns(x)
  stems <- names(columns) %||% if (length(columns) > 1L) id_text(seq_along(columns)) else ""
  table <- as_variables(list2DF(stats::setNames(columns, stems), study$data$n_samples))
  if (is.data.frame(x) && length(table) == 1L) {
    return(table[[1L]])
  }
  as_design(table, intercept = FALSE)
}
