# A score with less of its weight than this behind it is reported.
low_score_coverage <- 0.8

#' Score the population structure of a cohort
#'
#' Computes each score as the weighted sum of its CpGs' beta values (Wang et al. 2026). The result
#' stands in for genetic principal components as covariates. Only the rows of the model's CpGs are
#' read.
#'
#' A score describes structure in a data set. It is not a test of a person's race or ancestry.
#'
#' @section Missing CpGs:
#' A CpG that is absent, or missing in a sample, takes its mean in the training samples, so a sample
#' gets the same scores alone as in a batch. A table of bare weights has no such means. There an
#' absent CpG adds nothing, and a missing value takes the CpG's mean in `x`.
#'
#' Coverage is the share of a score's absolute weights, each times its CpG's training SD where
#' that is known, that belongs to observed CpGs. Under 80% brings a warning, and a score with no
#' observed CpG is `NA`. The usual filter against SNP-affected probes removes many of the CpGs that
#' scores rely on: compute the scores before it.
#'
#' @param object A model from [train_population_scores()] or [read_population_weights()].
#' @inheritParams deconvolve
#' @param rescale Whether to put each score on the scale of its genetic component. A covariate does
#'   not need this.
#' @param coverage Whether to return the coverage as well.
#' @param probes If given, the IDs of the only probes to use, such as those of the 450k array.
#'   Training on these probes is more accurate than leaving the others out here.
#' @param residualise Covariates to regress out of the CpGs before scoring, as a data frame or
#'   matrix with a row for each sample. This variant is for comparison only: any covariate that
#'   follows ancestry takes the signal with it.
#' @param ... Not used.
#' @return A matrix of samples by scores. With `coverage = TRUE`, a list: `scores`, that matrix;
#'   `by_score`, a data frame of each score's `cpgs`, the number `found` and their `coverage`; and
#'   `by_sample`, a matrix of coverage with the shape of `scores`.
#' @references Wang et al. (2026) \doi{10.1093/bib/bbag142}.
#' @examples
#' set.seed(1)
#' study <- simulate_cohorts(n = 500, n_probes = 400)
#' model <- train_population_scores(study$beta[, 1:400], study$pcs[1:400, 1:3])
#' scores <- predict(model, study$beta[, 401:500])
#' head(scores)
#' predict(model, study$beta[-(1:20), 401:500], coverage = TRUE)$by_score
#' @export
predict.epiprism_population <- function(object, x, rescale = FALSE, coverage = FALSE, probes = NULL,
                                        residualise = NULL, scale = "auto", positions = NULL,
                                        threads = NULL, ..., assay = NULL) {
  refuse_dots(...)
  if (missing(x)) abort("argument", "A model keeps no samples. Give their beta values as `x`.")
  check_scoring(check_population_model(object, "object"), rescale)
  coverage <- check_flag(coverage, "coverage")
  line <- object$scores
  once_per_kind({
    ids <- allowed_probes(unique(object$weights$probe), probes)
    if (length(ids) == 0L) abort("overlap", "None of the model's CpGs is among `probes`.")
    data <- as_methylation(x, "x", scale, ids, positions, threads, assay)
    values <- marker_values(data, ids, "the model", threads, positions)$values
    result <- score_values(object, scoring_betas(values, data), threads)
    report_coverage(result)
    if (!is.null(residualise)) result$scores <- residual_scores(result$scores, residualise)
    if (rescale) result$scores <- t(t(result$scores) * line$slope + line$intercept)
    if (coverage) result else result$scores
  })
}

check_scoring <- function(model, rescale) {
  if (nrow(model$scores) == 0L) {
    abort("model", "The model has no scores, as no CpG was selected. Train it on more samples.")
  }
  if (check_flag(rescale, "rescale") && anyNA(model$scores$slope)) {
    abort("model", "Bare weights do not give the components' scale. Use rescale = FALSE.")
  }
}

# list(scores, by_score, by_sample), from a matrix of beta values with the model's probe IDs.
score_values <- function(model, values, threads) {
  terms <- model$weights
  names <- model$scores$score
  terms$index <- match(terms$score, names)
  size <- abs(terms$weight) * ifelse(is.na(terms$training_sd), 1, terms$training_sd)
  terms$share <- size / stats::ave(size, terms$index, FUN = sum)
  terms$row <- match(terms$probe, rownames(values))
  found <- measured_rows(values, seq_len(nrow(values)), seq_len(ncol(values)))[terms$row] %in% TRUE
  terms$fill <- stand_ins(terms, found, values)

  absent <- is.na(terms$row)
  sums <- sum_terms(values, terms[!absent, ], length(names), threads)
  total <- function(x) vapply(split(x, terms$index), sum, 0, USE.NAMES = FALSE)
  scores <- sums$scores + rep(total(terms$weight * terms$fill * absent), each = ncol(values))
  by_sample <- pmin(sums$coverage, 1)
  dimnames(scores) <- dimnames(by_sample) <- list(colnames(values), names)
  by_score <- data.frame(
    score = names, cpgs = tabulate(terms$index), found = as.integer(total(found)),
    coverage = pmin(total(terms$share * found), 1)
  )
  list(scores = scores, by_score = by_score, by_sample = by_sample)
}

# What takes the place of each term's missing values.
stand_ins <- function(terms, found, values) {
  fill <- terms$training_mean
  bare <- is.na(fill) & found
  if (any(bare) && sum(summarise_columns(values)[, "finite"]) < length(values)) {
    values[is.infinite(values)] <- NA
    fill[bare] <- rowMeans(values, na.rm = TRUE)[terms$row[bare]]
  }
  replace(fill, is.na(fill), 0)
}

measured_rows <- function(values, rows, samples) {
  rust(wrap__measured_rows, values = values, rows = rows, samples = samples)
}

# `terms` has the `row` of `values`, the score's `index`, `weight`, `fill` and `share`.
sum_terms <- function(values, terms, count, threads) {
  rust(
    wrap__score_samples, values = values, row = terms$row, score = terms$index, count = count,
    weight = terms$weight, fill = terms$fill, share = terms$share, runtime = runtime(threads)
  )
}

report_coverage <- function(result) {
  by_score <- result$by_score
  percent <- function(share) sprintf("%.0f%%", floor(100 * share + 1e-9))
  low <- by_score$coverage < low_score_coverage
  if (any(low)) {
    warn(
      "coverage",
      paste(
        "`x` has under %s of the weight of %s: %s. These scores lose accuracy, and are NA where no",
        "CpG is left. Score the data before filtering probes, or train on the probes of `x`."
      ),
      percent(low_score_coverage), count_of(sum(low), "score"),
      enumerate(sprintf("%s (%s)", by_score$score, percent(by_score$coverage))[low], 10L)
    )
  } else if (any(by_score$found < by_score$cpgs)) {
    worst <- by_score[which.min(by_score$coverage), ]
    note(
      "coverage",
      "`x` lacks some of the model's CpGs. At worst, %s has %d of %d: %s of its weight.",
      worst$score, worst$found, worst$cpgs, percent(worst$coverage)
    )
  }
  by_sample <- result$by_sample
  # Where a score is low for everyone, only the samples that lose much more are named.
  limit <- low_score_coverage * ifelse(low, by_score$coverage, 1)
  sparse <- colSums(t(by_sample) < limit) > 0L
  if (any(sparse)) {
    warn(
      "coverage",
      "Missing values leave %s with under %s of a score's weight: %s. See coverage = TRUE.",
      count_of(sum(sparse), "sample"), percent(low_score_coverage),
      enumerate(labels_at(rownames(by_sample), sparse))
    )
  }
}

# A weighted sum of residuals is the residual of the weighted sum.
residual_scores <- function(scores, covariates) {
  table <- as_covariates(covariates, row_samples(scores, "x"), "residualise")
  for (k in seq_len(ncol(scores))) {
    used <- complete_rows(table) & !is.na(scores[, k])
    scores[!used, k] <- NA
    if (any(used)) scores[used, k] <- qr.resid(qr(full_rank_design(table, used)), scores[used, k])
  }
  scores
}
