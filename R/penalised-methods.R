#' Paths of penalised fits
#'
#' Methods for the results of [penalised()], [penalised_summary()] and [cv_penalised()], which can
#' be stored with [saveRDS()].
#'
#' @param object,x A path, or a cross-validated path.
#' @param lambda,s The lambdas wanted, under either name. Between those of the path, coefficients
#'   are interpolated linearly; beyond its ends, they are those of the end. A path gives all of its
#'   own by default. A cross-validated path also takes `"lambda_1se"`, its default, and
#'   `"lambda_min"`.
#' @param newx New samples in rows, on the scale of the data that were fitted; for a path from
#'   summary statistics, standardised. Columns are matched by name, and only the selected ones are
#'   needed. A missing value makes the predictions that use it `NA`.
#' @param row.names,optional,... Not used.
#' @return `coef()` gives a matrix with a column for each lambda and a row for each predictor, after
#'   one for the intercept unless the path is from summary statistics. `predict()` gives samples by
#'   lambdas. `as.data.frame()` gives a row for each lambda. `plot()` gives a ggplot of the
#'   coefficients along a path, or of the cross-validated error.
#' @examples
#' set.seed(1)
#' x <- matrix(rnorm(80 * 20), 80, dimnames = list(NULL, letters[1:20]))
#' cv <- cv_penalised(x, x[, "a"] - 0.5 * x[, "b"] + rnorm(80))
#' head(coef(cv, lambda = "lambda_min"))
#' predict(cv, x[1:3, 20:1])
#' head(as.data.frame(cv))
#' plot(cv)
#' plot(cv$fit)
#' @importFrom stats coef predict
#' @name epiprism_path
#' @aliases epiprism_cv
NULL

check_path <- function(x) check_result(x, "path")

check_cv <- function(x) check_result(x, "cv")

predictor_names <- function(path) path$predictors %||% paste0("V", seq_len(path$n_predictors))

# The intercept, where there is one, and then the selected coefficients, at each of `lambda`.
coefficients_at <- function(path, lambda) {
  values <- rbind(check_path(path)$intercept, path$coefficients)
  if (is.null(lambda)) {
    return(values)
  }
  grid <- path$lambda
  lambda <- pmin(pmax(check_numbers(lambda, "lambda", min = 0), min(grid)), max(grid))
  above <- findInterval(-lambda, -grid)
  below <- pmin(above + 1L, length(grid))
  share <- ifelse(lambda == grid[above], 0, (grid[above] - lambda) / (grid[above] - grid[below]))
  share <- rep(share, each = nrow(values))
  values[, above, drop = FALSE] * (1 - share) + values[, below, drop = FALSE] * share
}

#' @rdname epiprism_path
#' @export
coef.epiprism_path <- function(object, lambda = s, s = NULL, ...) {
  refuse_dots(...)
  values <- coefficients_at(object, lambda)
  intercept <- if (!is.null(object$intercept)) "(Intercept)"
  names <- c(intercept, predictor_names(object))
  all <- coefficient_matrix(length(names), ncol(values))
  dimnames(all) <- list(names, NULL)
  all[c(seq_along(intercept), length(intercept) + object$selected), ] <- values
  all
}

#' @rdname epiprism_path
#' @export
predict.epiprism_path <- function(object, newx, lambda = s, s = NULL, ...) {
  refuse_dots(...)
  if (missing(newx)) abort("argument", "`newx` is needed: a path does not keep its samples.")
  if (is.numeric(newx) && is.null(dim(newx))) newx <- t(newx)
  if (length(dim(newx)) != 2L) as_predictors(newx, "newx")
  values <- coefficients_at(object, lambda)
  intercept <- if (is.null(object$intercept)) 0 else values[1L, ]
  if (!is.null(object$intercept)) values <- values[-1L, , drop = FALSE]
  used <- rowSums(values != 0) > 0
  values <- values[used, , drop = FALSE]
  columns <- match_predictors(
    object$predictors, object$n_predictors, colnames(newx), ncol(newx), "newx",
    object$selected[used]
  )
  if (is.data.frame(newx)) newx <- as.data.frame(newx, optional = TRUE)
  data <- as_predictors(newx[, columns, drop = FALSE], "newx")
  x <- matrix(as.double(unlist(data$values, use.names = FALSE)), data$n_samples, length(columns))
  unknown <- !is.finite(x)
  predictions <- replace(x, unknown, 0) %*% values + rep(intercept, each = nrow(x))
  if (any(unknown)) predictions[unknown %*% (values != 0) > 0] <- NA
  rownames(predictions) <- data$samples
  predictions
}

#' @rdname epiprism_path
#' @export
as.data.frame.epiprism_path <- function(x, row.names = NULL, optional = FALSE, ...) { # nolint
  fields <- intersect(c("lambda", "nonzero", "explained", "converged"), names(check_path(x)))
  as.data.frame(unclass(x)[fields])
}

path_title <- function(path) {
  settings <- c(alpha = if (path$alpha < 1) path$alpha, gamma = path$gamma, theta = path$theta)
  settings <- settings[!is.na(settings)]
  paste0(
    penalty_labels[[path$penalty]],
    if (length(settings) > 0L) sprintf(
      " (%s)", toString(paste(names(settings), signif(settings, 3)))
    ),
    " on ", count_of(path$n_predictors, "predictor"), ", from ",
    if (is.null(path$n_samples)) "summary statistics" else count_of(path$n_samples, "sample")
  )
}

penalty_labels <- c(
  lasso = "Lasso", enet = "Elastic net", mcp = "MCP", scad = "SCAD", mnet = "MNet"
)

#' @rdname epiprism_path
#' @export
print.epiprism_path <- function(x, ...) {
  table <- as.data.frame(x)
  cat(path_title(x), "\n\n", sep = "")
  shown <- unique(round(seq(1, nrow(table), length.out = 10L)))
  print(table[shown, names(table) != "converged"], digits = 3L)
  cat(sprintf(
    "\n%s, of which %s converged.%s\n", count_of(nrow(table), "fit"),
    if (all(x$converged)) "all" else sum(x$converged),
    if (identical(x$status, "diverged")) " The next diverged." else ""
  ))
  invisible(x)
}

chosen_lambda <- function(cv, lambda) {
  check_cv(cv)
  if (!is.character(lambda)) {
    return(lambda %||% cv$lambda_1se)
  }
  cv[[check_choice(chartr(".", "_", lambda), c("lambda_1se", "lambda_min"), "lambda")]]
}

#' @rdname epiprism_path
#' @export
coef.epiprism_cv <- function(object, lambda = s, s = "lambda_1se", ...) {
  stats::coef(object$fit, chosen_lambda(object, lambda), ...)
}

#' @rdname epiprism_path
#' @export
predict.epiprism_cv <- function(object, newx, lambda = s, s = "lambda_1se", ...) {
  predict.epiprism_path(object$fit, newx, chosen_lambda(object, lambda), ...)
}

#' @rdname epiprism_path
#' @export
as.data.frame.epiprism_cv <- function(x, row.names = NULL, optional = FALSE, ...) { # nolint
  table <- as.data.frame(check_cv(x)$fit)
  table$converged <- table$converged & x$folds_converged
  data.frame(table[1L], cvm = x$cvm, cvsd = x$cvsd, table[-1L])
}

#' @rdname epiprism_path
#' @export
print.epiprism_cv <- function(x, ...) {
  table <- as.data.frame(x)
  cat(path_title(x$fit), " in ", length(unique(x$foldid)), " folds\n\n", sep = "")
  chosen <- table[match(c(x$lambda_min, x$lambda_1se), x$lambda), ]
  rownames(chosen) <- c("lambda_min", "lambda_1se")
  print(chosen, digits = 3L)
  if (x$lambda_min == min(x$lambda)) cat("\nThe error is least at the last lambda of the grid.\n")
  invisible(x)
}
