# From a formula and a sample table to the values of its variables, sample by sample.

# list(terms, values, first): the formula's terms; each variable's values in the order of the
# samples of `data`, named as model.frame() would; and the label of the term written first.
study_variables <- function(formula, table, data, arg = "formula") {
  check_formula(formula, arg)
  study <- aligned_table(table, data, environment(formula), arg)
  formula <- without_dot(formula, study$table)
  terms <- formula_terms(formula, arg)
  expressions <- as.list(attr(terms, "variables"))[-1L]
  used <- rowSums(attr(terms, "factors")) > 0L
  values <- Map(function(expression, used) {
    if (used) variable_values(expression, study) else numeric(data$n_samples)
  }, expressions, used)
  names(values) <- vapply(expressions, deparse1, "")
  written <- formula_terms(formula, arg, keep.order = TRUE)
  list(terms = terms, values = values, used = used, first = attr(written, "term.labels")[1L])
}

check_formula <- function(formula, arg) {
  if (!inherits(formula, "formula")) {
    abort(
      "argument", "`%s` must be a formula, such as ~ disease + age, but it is %s.",
      arg, describe(formula)
    )
  }
  if (length(formula) == 3L) {
    abort(
      "argument",
      "`%s` has %s on its left, but the outcomes are the values in `x`. Start it with ~.",
      arg, deparse1(formula[[2L]])
    )
  }
}

# A dot stands for every column but those that name the samples, or that have no name.
without_dot <- function(formula, table) {
  if (!"." %in% all.vars(formula)) {
    return(formula)
  }
  columns <- lapply(setdiff(names(table)[!vapply(table, is_id, NA)], ""), as.name)
  all <- Reduce(function(left, right) call("+", left, right), columns) %||% 1
  formula[[2L]] <- do.call(substitute, list(formula[[2L]], list(. = call("(", all))))
  formula
}

formula_terms <- function(formula, arg, ...) {
  terms <- tryCatch(stats::terms(formula, ...), error = function(cause) {
    abort("argument", "`%s` cannot be read as a model (%s).", arg, conditionMessage(cause))
  })
  if (length(attr(terms, "term.labels")) == 0L) {
    abort("argument", "`%s` has no term to test. Name a variable, as in ~ disease + age.", arg)
  }
  unsupported <- Filter(
    function(variable) calls(variable, c("|", "||", "offset")),
    as.list(attr(terms, "variables"))[-1L]
  )
  if (length(unsupported) > 0L) {
    abort(
      "argument",
      "`%s` has %s, but offsets and random effects are not fitted. Use it as a plain term.",
      arg, deparse1(unsupported[[1L]])
    )
  }
  terms
}

# The table in the order of the samples, and what is needed to evaluate variables beside it.
aligned_table <- function(table, data, env, arg) {
  study <- list(data = data, env = env %||% baseenv(), arg = arg, moved = FALSE, given = FALSE)
  if (is.null(table)) {
    return(c(study, list(table = list2DF(list(), data$n_samples))))
  }
  if (is_path(table)) table <- read_sample_sheet(table)
  if (length(dim(table)) != 2L) {
    abort(
      "argument", "`data` must be a table with a row for each sample, but it is %s.",
      describe(table)
    )
  }
  table <- as_plain_frame(table)
  for (id in which(is_sample_id_name(names(table)))) {
    if (is.numeric(table[[id]]) && !anyDuplicated(table[[id]])) table[[id]] <- id_text(table[[id]])
  }
  # Where the values do not name the samples, the other inputs must still agree with each other.
  if (nrow(table) == data$n_samples) study$data$samples <- data$samples %||% given_row_names(table)
  names <- sample_names_of(table, data$samples)
  rows <- sample_order(names, nrow(table), data, "data")
  check_related(names, table, data)
  study$moved <- !identical(rows, seq_len(nrow(table)))
  study$given <- TRUE
  # Taking rows would make repeated names unique, and so hide them.
  study$table <- stats::setNames(table[rows, , drop = FALSE], names(table))
  study
}

is_id <- function(x) (is.character(x) || is.factor(x)) && anyDuplicated(x) == 0L

# as.data.frame() would split a matrix in a DataFrame, such as the fractions, into its columns.
as_plain_frame <- function(table) {
  matrices <- if (methods::is(table, "DataFrame")) {
    Filter(function(name) is.matrix(table[[name]]), names(table))
  }
  plain <- if (length(matrices) > 0L) table[setdiff(names(table), matrices)] else table
  plain <- as.data.frame(plain, optional = TRUE)
  for (name in matrices) plain[[name]] <- table[[name]]
  plain
}

# The samples' table that a Bioconductor container or a GEO series matrix holds, or NULL.
own_sample_table <- function(x) {
  if (methods::is(x, "SummarizedExperiment")) {
    SummarizedExperiment::colData(x)
  } else if (methods::is(x, "ExpressionSet")) {
    Biobase::pData(x)
  } else if (is_path(x) && peek(as_files(x, "x"))$is_series) {
    read_sample_sheet(x)
  }
}

check_related <- function(names, table, data) {
  if (!any(make.names(data$samples) %in% make.names(names))) {
    refuse_unrelated_names(given_row_names(table) %||% Find(is_id, table), data, "data")
  }
}
