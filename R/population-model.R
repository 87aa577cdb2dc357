# `weights` has a row for each CpG of each score: probe, score, weight, training_mean and
# training_sd. `scores` has a row for each score: score, intercept and slope.
new_population_model <- function(weights, scores, ...) {
  rownames(weights) <- rownames(scores) <- NULL
  new_result(
    list(weights = weights, scores = scores, ...),
    "population"
  )
}

weight_rows <- function(probe, score, weight, mean = NA_real_, sd = NA_real_) {
  columns <- list(
    probe = probe, score = score, weight = weight, training_mean = mean, training_sd = sd
  )
  list2DF(lapply(columns, rep_len, length(probe)))
}

check_population_model <- function(model, arg) {
  if (!inherits(model, "epiprism_population")) {
    abort(
      "argument",
      "`%s` must come from train_population_scores() or read_population_weights(), but it is %s.",
      arg, describe(model)
    )
  }
  check_result(model, "population")
}

#' A model of population scores
#'
#' What [train_population_scores()] and [read_population_weights()] return. It holds no sample's
#' methylation, components or covariates, and can be stored with [saveRDS()].
#'
#' @section Fields:
#' * `weights`: a row for each CpG of each score: `probe`, `score`, `weight`, `training_mean` and
#'   `training_sd`. The last two are `NA` for a table of bare weights.
#' * `scores`: a row for each score, with the `intercept` and `slope` of its genetic component on
#'   it in the training samples.
#'
#' A trained model also has:
#' * `summary`: a row for each component: the CpGs that passed the screen (`screened`), those that
#'   the lasso could use (`candidates`) and those that it kept (`selected`); `alpha`, `lambda` and
#'   `converged`; and, in the held-out samples, the squared correlation of score and component after
#'   the first stage (`r2_first`) and at the end (`r2`), and the `partial_r2` after the covariates.
#' * `correlation`: scores by components, in the held-out samples.
#' * `test`: the names of the held-out samples, or their numbers where they have no names.
#' * `cohorts`: each cohort's numbers of samples and probes, and the covariates left out of its
#'   screen.
#'
#' @param x,object A model.
#' @param row.names,optional,... Not used.
#' @return `coef()` gives a matrix of CpGs by scores, with 0 where a score does not use a CpG.
#'   `as.data.frame()` gives `weights`. `plot()` gives a ggplot of `correlation`.
#' @seealso [predict.epiprism_population()], [write_population_weights()]
#' @examples
#' set.seed(1)
#' study <- simulate_cohorts(n = 400, n_probes = 400)
#' model <- train_population_scores(study$beta, study$pcs[, 1:3])
#' model
#' head(coef(model))
#' plot(model)
#' @name epiprism_population
NULL

#' @rdname epiprism_population
#' @export
print.epiprism_population <- function(x, ...) {
  check_population_model(x, "x")
  cat(sprintf(
    "%s on %s\n", count_of(nrow(x$scores), "population score"),
    count_of(length(unique(x$weights$probe)), "CpG")
  ))
  if (is.null(x$summary)) {
    cpgs <- tabulate(match(x$weights$score, x$scores$score), nrow(x$scores))
    cat("\n")
    print(data.frame(score = x$scores$score, cpgs), row.names = FALSE)
    return(invisible(x))
  }
  held_out <- length(x$test)
  cat(sprintf(
    "Trained on %s in %s, with weighting \"%s\"\n%s\n\n",
    count_of(sum(x$cohorts$training), "sample"), count_of(nrow(x$cohorts), "cohort"), x$weighting,
    if (held_out > 0L) {
      paste0(
        "R2 is from ", count_of(held_out, "held-out sample"),
        if (anyNA(x$cohorts$dropped)) ", and is too high if the separate screen used them"
      )
    } else {
      "No samples were held out, so the accuracy is not known"
    }
  ))
  shown <- x$summary[c("component", "screened", "selected")]
  if (held_out > 0L) shown <- cbind(shown, round(x$summary[c("r2_first", "r2", "partial_r2")], 3L))
  print(shown, row.names = FALSE)
  invisible(x)
}

#' @rdname epiprism_population
#' @export
coef.epiprism_population <- function(object, ...) {
  weights <- check_population_model(object, "object")$weights
  spread_values(weights$weight, weights$probe, weights$score, object$scores$score, empty = 0)
}

#' @rdname epiprism_population
#' @export
as.data.frame.epiprism_population <- function(x, row.names = NULL, optional = FALSE, ...) { # nolint
  check_population_model(x, "x")$weights
}
