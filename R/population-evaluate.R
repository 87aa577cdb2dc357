#' Evaluate population scores
#'
#' Compares scores with genetic principal components and with known groups. Use samples that took
#' no part in training, such as a model's `test`.
#'
#' A component is paired with the score of the same name; failing any such pair, with the score
#' whose name ends in the same number; and failing that, by position.
#'
#' The between/within ratio is the sum of squares between the groups' centres over that within the
#' groups, on the first three columns as they are. It depends on the columns' relative scales, and
#' a method can have the highest ratio and still separate the groups worst: look at the plots too.
#'
#' @param scores A matrix of samples by scores, or a named list with one for each method, such as
#'   the results of [predict.epiprism_population()] and [population_components()].
#' @param pcs The genetic components: a matrix or data frame with a row for each sample. Rows are
#'   matched by name, so it may hold further samples.
#' @param covariates The covariates for the partial R2, in the same form.
#' @param group The group of each sample.
#' @return An object with
#'   * `accuracy`: a row for each method and component: its paired `score`, their squared
#'     correlation `r2`, the `partial_r2` (the share of the variance left by the covariates that the
#'     score explains), and `r2_all`, from all the method's scores together;
#'   * `correlation`: a matrix of scores by components for each method;
#'   * `ratio`: the between/within ratio of each method and of the genetic components.
#'
#'   Each measure uses the samples that have its inputs. `as.data.frame()` gives `accuracy`, and
#'   `plot()` a ggplot.
#' @references Wang et al. (2026) \doi{10.1093/bib/bbag142}.
#' @examples
#' set.seed(1)
#' study <- simulate_cohorts(n = 500, n_probes = 400, n_components = 3)
#' model <- train_population_scores(study$beta, study$pcs)
#' held_out <- study$beta[, model$test]
#' methods <- list(
#'   Scores = predict(model, held_out), PCA = population_components(held_out, n_components = 3)
#' )
#' fit <- evaluate_population_scores(methods, study$pcs, group = study$covariates["group"])
#' fit
#' plot(fit, type = "components")
#' @export
evaluate_population_scores <- function(scores, pcs = NULL, covariates = NULL, group = NULL) {
  if (is.null(pcs) && is.null(group)) {
    abort("argument", "There is nothing to compare `scores` with. Give `pcs`, `group` or both.")
  }
  once_per_kind({
    methods <- score_methods(scores)
    data <- with_names_of(row_samples(methods[[1L]], "scores"), list(pcs, covariates, group))
    result <- list()
    if (!is.null(pcs)) {
      pcs <- component_matrix(pcs, data, "pcs")
      table <- as_covariates(covariates, data, "covariates")
      result$correlation <- lapply(methods, pair_correlations, pcs)
      result$accuracy <- bind_rows(
        Map(method_accuracy, methods, names(methods), list(pcs), list(table))
      )
      methods <- c(list(`Genetic PCs` = pcs), methods)
    }
    if (!is.null(group)) {
      result$group <- label_text(sample_values(group, data, "group"))
      result$ratio <- vapply(methods, between_within_ratio, 0, result$group)
    }
    new_result(
      c(result, list(scores = methods)),
      "population_evaluation"
    )
  })
}

# A named list of matrices, all in the order of the first.
score_methods <- function(scores) {
  with_coverage <- function(x) is_cohort_list(x) && all(c("scores", "by_sample") %in% names(x))
  if (!is_cohort_list(scores) || with_coverage(scores)) scores <- list(Scores = scores)
  scores <- lapply(scores, function(x) if (with_coverage(x)) x$scores else x)
  names <- names(scores) %||% paste("Method", seq_along(scores))
  if (length(scores) == 0L || anyDuplicated(c(names, "", "Genetic PCs")) > 0L) {
    abort("labels", "`scores` must list at least one method, each under a name of its own.")
  }
  scores <- lapply(scores, function(x) if (is_path(x)) sample_frame(x, "scores") else x)
  args <- if (length(scores) > 1L) sprintf("scores[[%d]]", seq_along(scores)) else "scores"
  first <- scores[[1L]]
  data <- with_names_of(list(n_samples = NROW(first), arg = args[1L]), list(first))
  data$samples <- data$samples %||% kept_row_names(first)
  data <- with_names_of(data, scores)
  stats::setNames(Map(component_matrix, scores, list(data), args), names)
}

method_accuracy <- function(scores, method, pcs, covariates) {
  paired <- paired_scores(colnames(pcs), colnames(scores))
  each <- function(measure) vapply(seq_len(ncol(pcs)), measure, 0)
  none <- list2DF(nrow = nrow(pcs))
  # A score that is missing for everyone would leave no samples for the others.
  usable <- scores[, colSums(!is.na(scores)) > 0L, drop = FALSE]
  data.frame(
    method, component = colnames(pcs), score = colnames(scores)[paired],
    r2 = each(function(k) partial_r2(pcs[, k], scores[, paired[k]], none)),
    partial_r2 = each(function(k) partial_r2(pcs[, k], scores[, paired[k]], covariates)),
    r2_all = each(function(k) partial_r2(pcs[, k], usable, none))
  )
}

paired_scores <- function(components, scores) {
  ways <- list(
    match(components, scores),
    match(final_number(components), final_number(scores), incomparables = NA),
    match(seq_along(components), seq_along(scores))
  )
  Find(function(places) !all(is.na(places)), ways)
}

# NA where fewer than three samples have both, or where either is constant.
pair_correlations <- function(scores, pcs) {
  correlation <- matrix(NA_real_, ncol(scores), ncol(pcs))
  if (nrow(pcs) > 0L) correlation <- suppressWarnings(stats::cor(scores, pcs, "pairwise"))
  correlation[crossprod(!is.na(scores), !is.na(pcs)) < 3] <- NA
  structure(correlation, dimnames = list(colnames(scores), colnames(pcs)))
}

# 1 - RSS(covariates + scores) / RSS(covariates), or NA if the larger model could fit anything.
partial_r2 <- function(pc, scores, covariates) {
  both <- cbind(pc, scores)
  used <- complete_rows(covariates) & rowSums(is.na(both)) == 0L
  if (sum(used) < 3L || ncol(both) == 1L) {
    return(NA_real_)
  }
  design <- full_rank_design(covariates, used)
  rss <- function(x) sum(qr.resid(qr(x), pc[used])^2)
  left <- rss(design)
  if (ncol(design) + ncol(both) > sum(used) || left <= 1e-20 * sum(pc[used]^2)) {
    return(NA_real_)
  }
  max(0, 1 - rss(cbind(design, both[used, -1L])) / left)
}

first_columns <- function(x, count) x[, seq_len(min(count, ncol(x))), drop = FALSE]

# trace(B) / trace(W), with no division by degrees of freedom.
between_within_ratio <- function(scores, group) {
  scores <- first_columns(scores, 3L)
  used <- !is.na(group) & stats::complete.cases(scores)
  if (length(unique(group[used])) < 2L) {
    return(NA_real_)
  }
  scores <- scores[used, , drop = FALSE]
  centres <- apply(scores, 2L, stats::ave, group[used])
  sum(sweep(centres, 2L, colMeans(scores))^2) / sum((scores - centres)^2)
}

check_evaluation <- function(x) check_result(x, "population_evaluation")

#' @rdname evaluate_population_scores
#' @param x A result of `evaluate_population_scores()`.
#' @param row.names,optional,... Not used.
#' @export
print.epiprism_population_evaluation <- function(x, ...) { # nolint: object_length_linter.
  cat(
    sprintf("Population scores in %s\n", count_of(nrow(check_evaluation(x)$scores[[1L]]), "sample"))
  )
  if (!is.null(x$accuracy)) {
    shown <- x$accuracy
    shown[4:6] <- round(shown[4:6], 3L)
    cat("\n")
    print(shown, row.names = FALSE)
  }
  if (!is.null(x$ratio)) {
    cat("\nBetween/within ratio of the groups\n")
    print(signif(x$ratio, 3L))
  }
  invisible(x)
}

# nolint start: object_name_linter, object_length_linter.
#' @rdname evaluate_population_scores
#' @export
as.data.frame.epiprism_population_evaluation <- function(x, row.names = NULL, optional = FALSE,
                                                         ...) {
  check_evaluation(x)$accuracy %||% data.frame(method = names(x$ratio), ratio = unname(x$ratio))
}
# nolint end
