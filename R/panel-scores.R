#' Score every probe
#'
#' Gives the statistics by which [build_panel()] ranks, for all probes at once.
#'
#' @inheritParams build_panel
#' @param target A cell type to contrast with all the other samples, or `NULL` to compare all types.
#' @return A data frame with a row for each row of `x`; a probe with a missing value has `NA`. It
#'   has the `probe`, ANOVA's `anova_f` over all types, its p-value `anova_p`, and `cohen_f`. Then
#'   * with a `target`: the gap specificity scores `gss_hypo` and `gss_hyper`, the `effect` (the
#'     absolute difference of means), `t_welch` with its `p_welch` (Satterthwaite's degrees of
#'     freedom), `t_pooled` with its `p_pooled`, and `cohen_d`;
#'   * without: the `low` and `high` of all samples, their `range`, and each type's mean, which
#'     together are what minfi's `compTable` holds.
#' @examples
#' set.seed(1)
#' sorted <- simulate_sorted_cells()
#' scores <- marker_scores(sorted$beta, sorted$cell_type, "NK")
#' head(scores[order(-scores$gss_hypo), ], 3)
#' @export
marker_scores <- function(x, cell_type, target = NULL, scale = "auto", threads = NULL,
                          assay = NULL) {
  data <- check_probe_ids(as_methylation(x, "x", scale, threads = threads, assay = assay))
  labels <- sample_types(cell_type, x, data)
  if (!is.null(target)) check_string(target, "target")
  cells <- list(labels = labels, types = check_types(c(target, labels), labels, "target"))
  check_memory(
    8 * data$n_probes * (24 + 3 * length(cells$types)),
    sprintf("Scoring %s", count_of(data$n_probes, "probe")), "Score a part of `x` at a time."
  )
  score <- function(values, rows) block_scores(values, cells, target, threads)
  blocks <- map_blocks(data, score, samples = which(!is.na(labels)))
  columns <- if (length(blocks) == 1L) blocks[[1L]] else do.call(Map, c(list(c), blocks))
  columns <- c(list(probe = data$probes), columns)
  list2DF(stats::setNames(columns, make.unique(names(columns))))
}

# The columns of the result for some rows. Any `target` is the first of the types.
block_scores <- function(values, cells, target, threads) {
  scores_by <- function(pooled) score_probes(values, t_design(cells, pooled, TRUE), 1L, threads)
  pooled <- scores_by(TRUE)
  low <- pooled[, "low"]
  further <- if (is.null(target)) {
    means <- type_centres(values, cells, threads = threads)
    dimnames(means) <- NULL
    high <- pooled[, "high"]
    c(
      list(low = low, high = high, range = high - low),
      lapply(stats::setNames(seq_along(cells$types), cells$types), function(type) means[, type])
    )
  } else {
    contrast_columns(pooled, scores_by(FALSE))
  }
  columns <- c(anova_columns(pooled[, "variance_ratio"], cells), further)
  if (length(low) == 1L) columns <- lapply(columns, unname)
  if (anyNA(low)) lapply(columns, replace, which(is.na(low)), NA) else columns
}

anova_columns <- function(variance_ratio, cells) {
  between <- length(cells$types) - 1
  within <- length(cells$labels) - length(cells$types)
  f <- variance_ratio * within / between
  p <- if (within > 0) stats::pf(f, between, within, lower.tail = FALSE) else f
  list(anova_f = f, anova_p = p, cohen_f = sqrt(variance_ratio))
}

contrast_columns <- function(pooled, welch) {
  list(
    gss_hypo = pooled[, "gap_hypo"], gss_hyper = pooled[, "gap_hyper"],
    effect = abs(pooled[, "difference"]), t_welch = welch[, "t"], p_welch = welch[, "p"],
    t_pooled = pooled[, "t"], p_pooled = pooled[, "p"], cohen_d = pooled[, "cohen_d"]
  )
}
