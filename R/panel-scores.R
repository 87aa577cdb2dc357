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
marker_scores <- function(x, cell_type, target = NULL, scale = "auto", threads = NULL) {
  data <- check_probe_ids(as_methylation(x, "x", scale, threads = threads))
  labels <- sample_types(cell_type, x, data)
  if (!is.null(target)) check_string(target, "target")
  cells <- list(labels = labels, types = check_types(c(target, labels), labels, "target"))
  scores_by <- function(values, pooled) {
    as.data.frame(score_probes(values, t_design(cells, pooled, TRUE), 1L, threads))
  }
  blocks <- map_blocks(data, function(values, rows) {
    pooled <- scores_by(values, TRUE)
    further <- if (is.null(target)) {
      means <- type_centres(if (is.list(values)) do.call(cbind, values) else values, cells)
      c(pooled[c("low", "high")], list(range = pooled$high - pooled$low), asplit(means, 2L))
    } else {
      contrast_columns(pooled, scores_by(values, FALSE))
    }
    columns <- c(anova_columns(pooled$variance_ratio, cells), further)
    lapply(columns, function(column) replace(as.vector(column), is.na(pooled$low), NA))
  })
  list2DF(c(list(probe = data$probes), do.call(Map, c(list(c), blocks))))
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
    gss_hypo = pooled$gap_hypo, gss_hyper = pooled$gap_hyper, effect = abs(pooled$difference),
    t_welch = welch$t, p_welch = welch$p, t_pooled = pooled$t, p_pooled = pooled$p,
    cohen_d = pooled$cohen_d
  )
}
