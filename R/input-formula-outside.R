# The parts of a formula that are not in the sample table. R would take these by position.

# The expression, with each such part replaced by its value, in the order of the samples.
with_outside_values <- function(expression, study) {
  inside <- intersect(variable_names(expression), names(study$table))
  repeated <- intersect(inside, names(study$table)[duplicated(names(study$table))])
  if (length(repeated) > 0L) {
    abort("variable", "`data` has several columns named %s. Rename them.", enumerate(repeated))
  }
  if (length(inside) == 0L && length(variable_names(expression)) > 0L) {
    return(outside_value(expression, study))
  }
  if (is.call(expression) && length(inside) > 0L) in_parts(expression, study) else expression
}

in_parts <- function(call, study) {
  parts <- seq_along(call)[-1L]
  if (calls(call, c("$", "@"))) parts <- 2L
  # Rows that the table chooses, as in bmi[donor], are in the order that the user meant.
  rows <- if (calls(call, "[")) variable_names(call[[3L]])
  if (calls(call, "function") || any(rows %in% names(study$table))) parts <- integer()
  call[parts] <- lapply(as.list(call)[parts], with_outside_values, study)
  call
}

calls <- function(x, functions) is.call(x) && deparse1(x[[1L]]) %in% functions

# Whether the rows of `x` are those of its first argument, as in a$b, a[["b"]] and a[, 1].
takes_columns <- function(x) {
  calls(x, c("$", "@", "[[")) || (calls(x, "[") && length(x) > 3L && !nzchar(deparse1(x[[3L]])))
}

# As all.vars(), but `fit$age` does not use `age`, nor a function its own arguments.
variable_names <- function(expression) {
  if (!is.call(expression)) {
    return(all.vars(expression))
  }
  if (calls(expression, c("function", "::"))) {
    return(character())
  }
  parts <- as.list(expression)[-1L]
  unlist(lapply(if (calls(expression, c("$", "@"))) parts[1L] else parts, variable_names))
}

outside_value <- function(expression, study) {
  label <- deparse1(expression)
  check_defined(expression, study)
  # Objects in different orders are aligned before they are combined.
  orders <- sample_orders(expression, study)
  if (length(orders) > 1L) {
    return(in_parts(expression, study))
  }
  found <- value_with_naming(expression, study, label)
  value <- found$value
  if (is.null(found$place)) {
    if (NROW(value) < study$data$n_samples) {
      return(value)
    }
    # The names were lost on the way, as in as.numeric().
    if (length(orders) == 1L) {
      return(in_parts(expression, study))
    }
    check_order_is_plain(label, study)
  }
  value <- take_samples(value, pair_samples(found, NROW(value), found$data, label))
  if (is.data.frame(value)) attr(value, "ids") <- found$columns
  value
}

# The `value`, with its outside_naming(). A column has that of its table.
value_with_naming <- function(expression, study, label) {
  table <- if (takes_columns(expression)) evaluate_in(expression[[2L]], study, label)
  if (!is.null(table)) expression[[2L]] <- table
  value <- evaluate_in(expression, study, label)
  if (is_fit(value)) value <- as_fractions(value, label)
  if (is_table(value)) value <- sample_frame(value, label)
  naming <- outside_naming(value, study, label)
  table <- samples_table_of(table)
  if (length(dim(table)) == 2L && NROW(table) == NROW(value)) {
    whole <- outside_naming(table, study, label)
    if (is.null(naming$place) || naming$row_numbers) {
      naming <- c(whole[names(whole) != "columns"], naming["columns"])
    }
  }
  c(list(value = value), naming)
}

# Whether `x` is an object or a part of one, and so costs nothing to evaluate.
is_lookup <- function(x) is.symbol(x) || (calls(x, c("$", "@", "[[", "[")) && is_lookup(x[[2L]]))

# The distinct orders in which the objects of an expression name the samples.
sample_orders <- function(expression, study) {
  if (length(variable_names(expression)) == 0L) {
    return(list())
  }
  if (is_lookup(expression)) {
    label <- deparse1(expression)
    value <- samples_table_of(evaluate_in(expression, study, label))
    # Methylation data, as in colMeans(beta), have far too many rows to search for samples.
    naming <- if (!look_like_probes(rownames(value))) outside_naming(value, study, label)
    if (!is.null(naming$place)) {
      return(list(naming$ids))
    }
  }
  if (takes_columns(expression)) {
    return(sample_orders(expression[[2L]], study))
  }
  # Rows that the user chose are in the order that the user meant.
  if (is.symbol(expression) || calls(expression, "[")) {
    return(list())
  }
  unique(do.call(c, lapply(as.list(expression)[-1L], sample_orders, study)))
}

# sample_naming() of `value`, with the `data` that it was matched to. The table may know the samples
# by other names than the data do, and `data` then has those.
outside_naming <- function(value, study, label) {
  if (is_table(value)) value <- sample_frame(value, label) else if (!is.atomic(value)) value <- NULL
  naming_by <- function(samples) {
    data <- replace(study$data, "samples", list(samples))
    c(sample_naming(value, data, label), list(data = data))
  }
  naming <- naming_by(study$data$samples)
  if (is.null(study$rows) || !(is.null(naming$place) || naming$row_numbers)) {
    return(naming)
  }
  by_rows <- naming_by(study$rows)
  if (anyNA(by_rows$place %||% NA)) naming else replace(by_rows, "row_numbers", FALSE)
}

check_defined <- function(expression, study, usable = function(value) TRUE) {
  absent <- Filter(
    function(name) !exists(name, study$env) || !usable(get(name, study$env)),
    variable_names(expression)
  )
  if (length(absent) > 0L) {
    abort(
      "variable", "`%s` uses %s, which is not in `data`. %s.", study$arg, enumerate(absent),
      if (study$given) {
        paste("Its columns are:", enumerate(varying_first(study$table), 60L))
      } else {
        "Give the table of the samples as `data`"
      }
    )
  }
}

# GEO's tables start with dozens of constant columns, and R cuts a long message short.
varying_first <- function(table) {
  names(table)[order(vapply(table, function(column) NROW(unique(column)) == 1L, NA))]
}

check_order_is_plain <- function(label, study) {
  if (isTRUE(study$moved)) {
    abort(
      "samples",
      paste(
        "%s is not in `data` and does not name the samples, so it could be in the order of `%s` or",
        "of `data`, which differ. Make it a column of `data`."
      ),
      label, study$data$arg
    )
  }
}
