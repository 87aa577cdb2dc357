# From a formula and a sample table to the values of its variables, sample by sample.

# list(terms, values, used, chosen, first): the formula's terms; each variable's values in the order
# of the samples of `data`, named as model.frame() would; whether a term uses it; which samples
# `subset` chooses; and the label of the term written first. `subset` is a formula of one
# expression, or NULL. The values of samples that are not chosen are NA.
study_variables <- function(formula, table, data, arg = "formula", subset = NULL) {
  check_formula(formula, arg)
  study <- aligned_table(table, data, environment(formula), arg)
  outside <- setdiff(variable_names(formula), names(study$table))
  study$data <- with_names_of(study$data, lapply(outside, get0, study$env))
  study$chosen <- chosen_by(subset, study)
  formula <- without_dot(formula, study$table)
  terms <- formula_terms(formula, arg)
  expressions <- as.list(attr(terms, "variables"))[-1L]
  used <- rowSums(attr(terms, "factors")) > 0L
  values <- Map(function(expression, used) {
    if (used) variable_values(expression, study) else numeric(data$n_samples)
  }, expressions, used)
  names(values) <- vapply(expressions, deparse1, "")
  first <- attr(formula_terms(formula, arg, keep.order = TRUE), "term.labels")[1L]
  list(terms = terms, values = values, used = used, chosen = study$chosen, first = first)
}

# `data` with the rule for samples that the table lacks. A `subset` asks for only some anyway.
with_absent <- function(data, absent, subset = NULL) {
  data$absent <- check_choice(absent, c("stop", "drop"), "absent")
  if (!is.null(subset)) data$absent <- "drop"
  data
}

# An unevaluated `subset` as a formula, which keeps the place where it was written.
as_subset <- function(expression, env) {
  if (!is.null(expression)) structure(call("~", expression), class = "formula", .Environment = env)
}

# Whether each sample is chosen. A condition is worked out as a variable of the formula is.
chosen_by <- function(subset, study) {
  samples <- seq_len(study$data$n_samples)
  if (is.null(subset)) {
    return(samples > 0L)
  }
  study[c("env", "arg")] <- list(environment(subset), "subset")
  plain <- on_failure(eval(subset[[2L]], study$table, study$env), function(cause) NA)
  if (!is.logical(plain)) {
    if (is.numeric(plain)) check_subset_numbers(plain, subset, study)
    return(samples %in% (select_samples(plain, study$data, "subset") %||% samples))
  }
  chosen <- evaluate_variable(subset[[2L]], study) %in% TRUE
  if (!any(chosen)) abort("samples", "`subset` is TRUE for no sample. Check its condition.")
  chosen
}

# Numbers count the samples here, but the rows of the table in lm(), and which(table$age > 50) gives
# those.
check_subset_numbers <- function(numbers, subset, study) {
  if (isTRUE(study$moved) && !any(variable_names(subset) %in% names(study$table)) &&
        all(numbers %in% study$order) && !setequal(match(numbers, study$order), numbers)) {
    abort(
      "samples",
      paste(
        "The %s in `subset` could count the samples of `%s` or the rows of `data`, which are in",
        "another order. Give the samples' names, or a condition such as age > 50."
      ),
      count_of(length(numbers), "number"), study$data$arg
    )
  }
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
  columns <- lapply(setdiff(names(table)[!attr(table, "ids")], ""), as.name)
  all <- Reduce(function(left, right) call("+", left, right), columns) %||% 1
  formula[[2L]] <- do.call(substitute, list(formula[[2L]], list(. = call("(", all))))
  formula
}

formula_terms <- function(formula, arg, ...) {
  terms <- on_failure(stats::terms(formula, ...), function(cause) {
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
# `rows` are the samples by the table's row names, which whatever is made from the table inherits.
aligned_table <- function(table, data, env, arg) {
  study <- list(data = data, env = env %||% baseenv(), arg = arg, given = !is.null(table))
  if (is.null(table)) {
    return(c(study, list(table = structure(list2DF(nrow = data$n_samples), ids = logical()))))
  }
  table <- sample_frame(table, "data")
  naming <- sample_naming(table, data, "data")
  order <- pair_samples(naming, nrow(table), data, "data")
  study$order <- order
  study$moved <- !identical(order, seq_len(nrow(table)))
  study$table <- structure(take_samples(table, order), ids = naming$columns)
  if (!is.null(naming$ids)) study$data <- with_names_of(data, list(table))
  rows <- attr(table, "row.names")
  rows <- if (!identical(rows, seq_along(rows))) id_text(rows)
  if (!anyNA(order) && !is_counting(rows)) study$rows <- rows[order]
  study
}

# Labels with the names of the variables as their table has them, not as R code would quote them.
unquoted <- function(labels, model) {
  names <- all.vars(model$terms)
  for (name in names[names != make.names(names)]) {
    labels <- gsub(deparse1(as.name(name), backtick = TRUE), name, labels, fixed = TRUE)
  }
  labels
}

# R spells an interaction in the order in which the formula first names its variables, and quotes
# only the names that need it.
same_term <- function(term, known) {
  parts <- strsplit(c(gsub("`", "", term, fixed = TRUE), known), ":", fixed = TRUE)
  c(known[vapply(parts[-1L], setequal, NA, trimws(parts[[1L]]))], term)[1L]
}
