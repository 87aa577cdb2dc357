# From the variables of a formula to a design, and the coefficient to test.

# The model of `formula` for `data`, from as_methylation():
#   design    Every column that the formula gives, for the samples that have every variable.
#   samples   The numbers of those samples.
#   kept      The columns that do not depend on those before them.
# It also holds what study_variables() gives.
study_design <- function(formula, table, data, subset = NULL) {
  model <- study_variables(formula, table, data, subset = subset)
  model$samples <- complete_samples(model$values, data, model$chosen)
  check_distinct_samples(data, model$samples)
  model$values <- lapply(model$values, in_samples, model$samples)
  factors <- Filter(function(x) is.factor(x) && is.null(attr(x, "contrasts")), model$values)
  widest <- which(vapply(factors, nlevels, 0L) >= length(model$samples))
  if (length(widest) > 0L) {
    abort(
      "design", "%s has a level for each of the %s. Drop it, or give measurements as numbers.",
      names(widest)[1L], count_of(length(model$samples), "sample")
    )
  }
  check_design_size(length(model$samples), most_columns(model))
  frame <- structure(
    model$values,
    class = "data.frame", row.names = seq_along(model$samples), terms = model$terms
  )
  # Each level is compared with the first, whatever options("contrasts") says.
  contrasts <- if (length(factors) > 0L) lapply(factors, function(x) "contr.treatment")
  model$design <- stats::model.matrix(model$terms, frame, contrasts)
  names <- unquoted(colnames(model$design), model)
  dimnames(model$design) <- list(data$samples[model$samples], names)
  check_finite_design(model$design)
  model$kept <- independent_columns(model$design)
  if (length(model$samples) <= length(model$kept)) {
    abort(
      "design", "The model has %s, so it needs more samples than %s. Drop some covariates.",
      count_of(ncol(model$design), "coefficient"), with_commas(length(model$samples))
    )
  }
  model
}

most_columns <- function(model) {
  widths <- vapply(model$values, function(x) max(nlevels(x), NCOL(x)), 0)
  1 + sum(apply(attr(model$terms, "factors") > 0L, 2L, function(used) prod(widths[used])))
}

# A factor left with one level becomes a column of zeros, which is then dropped as aliased.
in_samples <- function(x, samples) {
  if (is.matrix(x)) {
    return(x[samples, , drop = FALSE])
  }
  x <- x[samples]
  if (!is.factor(x)) {
    return(x)
  }
  if (!all(tabulate(x, nlevels(x)) > 0L)) x <- droplevels(x)
  if (nlevels(x) > 1L) x else numeric(length(x))
}

# list(column, name, levels): the coefficient to test. For a factor, `levels` are the one tested and
# its reference.
tested_coefficient <- function(model, term) {
  names <- colnames(model$design)
  labels <- unquoted(attr(model$terms, "term.labels"), model)
  assign <- attr(model$design, "assign")
  term <- unquoted(if (is.null(term)) model$first else check_string(term, "term"), model)
  if (!term %in% c(labels, names)) term <- same_term(term, c(labels, names))
  columns <- if (term %in% labels) which(assign == match(term, labels)) else which(names == term)
  if (length(columns) == 0L) {
    abort(
      "argument", "`term` is %s, which is not in the model. Choose from: %s.",
      term, enumerate(unique(c(labels, names[assign > 0L])), 20L)
    )
  }
  tested <- list(column = columns[1L], name = names[columns[1L]])
  check_estimable(model, tested)
  tested$levels <- compared_levels(model, tested$column)
  check_intercept(model, tested)
  tested$where <- held_fixed(model, tested)
  if (length(columns) > 1L) {
    warn(
      "contrast",
      paste(
        "%s has %s (%s). All are in the model, but only %s is reported. Choose another with",
        "term = \"%s\", and a factor's reference with relevel()."
      ),
      term, count_of(length(columns), "coefficient"), enumerate(names[columns]),
      paste(tested$levels %||% tested$name, collapse = " minus "), names[columns[2L]]
    )
  } else if (!is.null(tested$levels) && is.null(tested$where)) {
    note(
      "contrast", "Effects are for %s of %s minus %s.",
      labels[assign[tested$column]], tested$levels[1L], tested$levels[2L]
    )
  }
  tested
}

compared_levels <- function(model, column) {
  assign <- attr(model$design, "assign")
  variable <- model$values[attr(model$terms, "factors")[, assign[column]] > 0L]
  x <- if (length(variable) == 1L) variable[[1L]]
  if (!is.factor(x) || !is.null(attr(x, "contrasts"))) {
    return(NULL)
  }
  columns <- which(assign == assign[column])
  if (length(columns) == nlevels(x)) {
    abort(
      "design",
      paste(
        "Without an intercept, the %s of %s are group means and not differences. Keep the",
        "intercept, or use ewas_fit() and limma::contrasts.fit()."
      ),
      count_of(nlevels(x), "coefficient"), names(variable)
    )
  }
  levels(x)[c(1L + match(column, columns), 1L)]
}

# Without a constant, or columns that add up to one as fractions do, a slope would test the mean.
check_intercept <- function(model, tested) {
  others <- model$design[, setdiff(model$kept, tested$column), drop = FALSE]
  if (attr(model$terms, "intercept") == 0L &&
        mean(qr.resid(qr(others), rep(1, nrow(others)))^2) > 1e-4) {
    abort(
      "design",
      paste(
        "The model has no intercept, so %s would be tested against a methylation of 0 and not",
        "between samples. Remove the `0 +` or `- 1`, or use ewas_fit()."
      ),
      tested$name
    )
  }
}

# In ~ disease * age, the coefficient of disease is its effect where age is 0. Gives those words,
# with a warning, or NULL where the tested term is in no interaction.
held_fixed <- function(model, tested) {
  uses <- attr(model$terms, "factors") > 0L
  own <- uses[, attr(model$design, "assign")[tested$column]]
  wider <- colSums(uses[own, , drop = FALSE]) == sum(own) & colSums(uses) > sum(own)
  partners <- model$values[rowSums(uses[, wider, drop = FALSE]) > 0L & !own]
  if (length(partners) == 0L) {
    return(NULL)
  }
  at <- vapply(partners, function(x) if (is.factor(x)) levels(x)[1L] else "0", "")
  where <- paste(names(partners), "is", at, collapse = " and ")
  # Where every partner is centred, that is the effect at their means, as the user meant.
  is_centred <- function(x) !is.factor(x) && abs(mean(x)) < 0.1 * stats::sd(x)
  if (all(vapply(partners, is_centred, NA))) {
    return(where)
  }
  warn(
    "interaction",
    paste(
      "%s is part of an interaction, so this is its effect only where %s. For the effect at the",
      "mean of a variable, centre it, as in scale(age). For the interaction, use term = \"%s\"."
    ),
    tested$name, where, unquoted(colnames(uses)[wider][1L], model)
  )
  where
}

# Dropping a covariate that the tested term repeats would credit its effect to the term.
check_estimable <- function(model, tested) {
  design <- model$design
  column <- design[, tested$column]
  if (all(column == column[1L])) {
    abort(
      "aliased", "%s is the same in all %s used, so there is nothing to test.",
      tested$name, count_of(nrow(design), "sample")
    )
  }
  if (length(model$kept) == ncol(design)) {
    return(invisible())
  }
  others <- seq_len(ncol(design))[-tested$column]
  kept <- independent_columns(design[, c(others, tested$column), drop = FALSE])
  if (ncol(design) %in% kept && tested$column %in% model$kept) {
    return(invisible())
  }
  parts <- design[, others[setdiff(kept, ncol(design))], drop = FALSE]
  shares <- abs(qr.coef(qr(parts), column)) * sqrt(colSums(parts^2) / sum(column^2))
  terms <- attr(design, "assign")[others[setdiff(kept, ncol(design))]][which(shares > 1e-6)]
  involved <- rowSums(attr(model$terms, "factors")[, terms, drop = FALSE]) > 0L
  matrices <- names(Filter(function(x) NCOL(x) > 1L, model$values[involved]))
  abort(
    "aliased", "%s follows exactly from %s, so their effects cannot be told apart. Drop %s.",
    tested$name, enumerate(unique(unquoted(attr(model$terms, "term.labels"), model)[terms])),
    if (length(matrices) > 0L) paste("a column of", matrices[1L]) else "the covariate"
  )
}

# The names of the columns that are dropped, after a note.
report_aliased <- function(model) {
  aliased <- colnames(model$design)[-model$kept]
  if (length(aliased) > 0L) {
    note(
      "aliased", "Dropped %s that the rest of the model already holds: %s.",
      count_of(length(aliased), "column"), enumerate(aliased, 10L)
    )
  }
  aliased
}
