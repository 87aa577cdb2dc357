# The arguments that the penalised fits share.

penalty_names <- c("lasso", "enet", "mcp", "scad", "mnet")
penalty_shapes <- c(lasso = "l1", enet = "l1", mcp = "mcp", scad = "scad", mnet = "mcp")

# list(penalty, alpha, gamma). The name follows `alpha`, so that it says what was fitted.
as_penalty <- function(penalty, alpha = NULL, gamma = NULL) {
  penalty <- check_choice(penalty, penalty_names, "penalty")
  shape <- penalty_shapes[[penalty]]
  alpha <- check_number(alpha %||% if (penalty %in% c("enet", "mnet")) 0.5 else 1, "alpha", 0, 1)
  if (alpha == 0) {
    abort("argument", "`alpha` must be above 0: a pure ridge selects nothing. Try 0.01.")
  }
  if (shape == "l1" && !is.null(gamma) && !(is.atomic(gamma) && all(is.na(gamma)))) {
    abort("argument", "`gamma` has no meaning for \"%s\". Leave it out, or use \"mcp\".", penalty)
  }
  gamma <- switch(shape,
    l1 = NA_real_,
    mcp = check_number(gamma %||% 3, "gamma", min = 1, open = TRUE),
    scad = check_number(gamma %||% 3.7, "gamma", min = 2, open = TRUE)
  )
  if (alpha < 1) penalty <- switch(shape, l1 = "enet", mcp = "mnet", penalty)
  list(penalty = penalty, alpha = alpha, gamma = gamma)
}

# A result of as_penalty() as Rust takes it. `theta` is the weight of a ridge on summary statistics.
penalty_family <- function(penalty, theta = 0) {
  c(penalty[c("alpha", "gamma")], shape = penalty_shapes[[penalty$penalty]], theta = theta)
}

solver_limits <- function(tolerance, max_passes) {
  list(
    tolerance = check_number(tolerance, "tolerance", 1e-14, 1),
    max_passes = check_count(max_passes, "max_passes")
  )
}

most_lambdas <- 10000

grid_settings <- function(n_lambda, lambda_ratio) {
  list(
    count = check_count(n_lambda, "n_lambda", max = most_lambdas),
    ratio = check_number(lambda_ratio, "lambda_ratio", 0, 1, open = TRUE)
  )
}

as_lambda <- function(lambda) {
  if (length(lambda) > most_lambdas) {
    abort(
      "limit", "`lambda` has %s, and the limit is %s. A path needs about 100.",
      count_of(length(lambda), "value"), with_commas(most_lambdas)
    )
  }
  if (!is.null(lambda)) sort(unname(check_numbers(lambda, "lambda", min = 0)), decreasing = TRUE)
}

# A table of samples by predictors. `values` is a double matrix or a list of double columns.
as_predictors <- function(x, arg) {
  if (length(dim(x)) == 2L && !is.double(x) && !is.data.frame(x)) x <- dense_copy(x, arg)
  if (is.data.frame(x)) {
    usable <- vapply(x, function(v) is_numbers(v) && is.null(dim(v)), NA)
    if (!all(usable)) {
      abort(
        "input", "`%s` has %s not numbers: %s. Remove them, or code them with model.matrix().",
        arg, count_of(sum(!usable), "column that is", "columns that are"),
        enumerate(names(x)[!usable])
      )
    }
    values <- lapply(x, as.double)
  } else if (is.matrix(x) && is_numbers(x)) {
    values <- x
  } else {
    abort(
      "input", "`%s` must be a numeric matrix or data frame with samples in rows, but it is %s.",
      arg, describe(x)
    )
  }
  list(
    values = values, samples = kept_row_names(x), is_table = is.data.frame(x),
    n_samples = nrow(x), predictors = colnames(x), n_predictors = ncol(x), arg = arg
  )
}

dense_copy <- function(x, arg) {
  check_memory(8 * prod(dim(x)), sprintf("A dense copy of `%s`", arg), "Use fewer predictors.")
  x <- as.matrix(x)
  if (is_numbers(x) && !is.double(x)) x + 0 else x
}

refuse_nonfinite <- function(data) {
  count <- function(column) sum(is.na(column) | abs(column) > 1e150)
  values <- data$values
  counts <- vapply(seq_len(data$n_predictors), function(j) {
    count(if (is.list(values)) values[[j]] else values[, j])
  }, 0)
  abort(
    "nonfinite", "`%s` has %s, in %s: %s. Impute them, or remove those columns or samples.",
    data$arg, count_of(sum(counts), "missing, infinite or huge value"),
    count_of(sum(counts > 0), "column"), enumerate(labels_at(data$predictors, counts > 0))
  )
}

sample_numbers <- function(x, data, arg, min = -Inf) {
  if (is_sample_table(x, data)) {
    return(check_numbers(sample_values(x, data, arg), arg, min))
  }
  x <- check_numbers(x, arg, min)
  if (length(x) != data$n_samples && length(x) == data$n_predictors) {
    abort(
      "samples", "`x` has %s, but `%s` has %s, as many as `x` has columns. Use t(x).",
      count_of(data$n_samples, "row"), arg, count_of(length(x), "value")
    )
  }
  unname(as_samples(x, data, arg))
}

# They sum to 1.
sample_weights <- function(weights, data) {
  weights <- if (is.null(weights)) {
    rep(1, data$n_samples)
  } else {
    sample_numbers(weights, data, "weights", min = 0)
  }
  if (sum(weights > 0) < 2L) {
    abort("argument", "`weights` must be above 0 for at least 2 samples, not %d.", sum(weights > 0))
  }
  proportions(weights / max(weights))
}

varying_outcome <- function(y, weights, data) {
  y <- sample_numbers(y, data, "y")
  check_missing_codes(y, "`y`")
  spread <- diff(range(y[weights > 0]))
  if (spread == 0) {
    abort(
      "constant", "`y` is the same for all %s: there is nothing to fit.",
      count_of(length(y), "sample")
    )
  }
  if (max(abs(y)) > 1e150 || spread < 1e-150) {
    abort("nonfinite", "`y` spans %.3g, and its squares cannot be held. Rescale it.", spread)
  }
  y
}

# As glmnet's, they sum to the number of predictors, with 1 for each that is left out.
penalty_factors <- function(factors, data) {
  p <- data$n_predictors
  if (is.null(factors)) {
    return(rep(1, p))
  }
  factors <- check_numbers(factors, "penalty_factor", min = 0, finite = FALSE)
  order <- match_predictors(data$predictors, p, names(factors), length(factors), "penalty_factor")
  factors <- unname(factors[order])
  if (!any(factors > 0 & factors < Inf)) {
    abort(
      "argument", "`penalty_factor` leaves no predictor to penalise. Use lm() for such a model."
    )
  }
  factors * p / sum(replace(factors, factors == Inf, 1))
}

# The places in `arg`, which has `count` entries called `names`, of the `needed` among `p`
# predictors. Positions serve only where one side has no names, or both have the same.
match_predictors <- function(predictors, p, names, count, arg, needed = seq_len(p)) {
  if (is.null(predictors) || is.null(names) || identical(predictors, names)) {
    if (count != p) {
      abort(
        "predictors", "`%s` has %s in place of %s. Give them all in order, or name both sides.",
        arg, count_of(count, "predictor"), with_commas(p)
      )
    }
    return(needed)
  }
  wanted <- predictors[needed]
  repeated <- intersect(wanted, c(predictors[duplicated(predictors)], names[duplicated(names)]))
  if (length(repeated) > 0L) {
    abort(
      "predictors", "`%s` cannot be matched by name, because %s repeated: %s. Make them unique.",
      arg, count_of(length(repeated), "predictor is", "predictors are"),
      enumerate(dQuote(repeated, FALSE))
    )
  }
  order <- match(wanted, names)
  if (anyNA(order)) {
    abort(
      "predictors", "`%s` lacks %s: %s. Its own names are %s.", arg,
      count_of(sum(is.na(order)), "predictor"), enumerate(wanted[is.na(order)]),
      enumerate(names, 3L)
    )
  }
  order
}
