# Bringing the samples and the panel to one scale. Nothing is checked unless one side holds beta
# values, so that expression data on both sides pass as they are.

# list(values, centroids, on_beta, off_scale), where `off_scale` are samples to leave unfitted.
common_scale <- function(values, centroids, data, reference, estimator) {
  summary <- summarise_columns(values)
  report_infinite(summary, colnames(values), data$arg)
  result <- list(values = values, centroids = centroids, on_beta = TRUE, off_scale = integer())
  by_type <- summarise_columns(centroids)
  if (within_unit(summary) && within_unit(by_type)) {
    return(result)
  }
  reconcile_scales(result, summary, pooled(by_type), data, reference, estimator)
}

# `result` as it must be where either side reaches outside [0, 1].
reconcile_scales <- function(result, summary, panel_summary, data, reference, estimator) {
  sample_scale <- sample_scales(result$values, summary, data)
  coefficients <- holds_coefficients(result$centroids)
  panel_scale <- if (coefficients) "beta" else scale_of(panel_summary)
  if (panel_scale != "beta" || (!coefficients && is_sparse_counts(panel_summary))) {
    is_beta <- sample_scale == "beta" & !is_sparse_counts(summary)
    mostly_beta <- isTRUE(mean(is_beta, na.rm = TRUE) > 0.5)
    if (mostly_beta) refuse_mixed_types(result$centroids, reference$name)
    result$on_beta <- mostly_beta && panel_scale == "percent" && !isTRUE(reference$any_scale)
    if (!result$on_beta) {
      if (mostly_beta) check_panel_scale(panel_summary, summary, reference, data$arg, estimator)
      return(result)
    }
    note("scale", "%s holds percentages, which were divided by 100.", reference$name)
    result$centroids <- result$centroids / 100
  }
  if (!any(reference$any_scale, coefficients)) refuse_strays(result$centroids, reference$name)
  result$off_scale <- which(sample_scale == "other")
  require_betas(sample_scale, summary, data, tolerated = TRUE)
  result$values <- as_beta_values(result$values, summary, sample_scale, data$arg)
  result
}

within_unit <- function(summary) all(summary[, "min"] >= 0, summary[, "max"] <= 1)

# Sparse expression lies mostly under 1 too, but more than a slip or two of it lies far above.
is_sparse_counts <- function(summary) summary[, "max"] > 1.5 & summary[, "high"] > 2

# A panel may come from regressing beta values on cell counts, as two of ewastools' do. The common
# types then hold beta values, and the rare ones scatter far beyond. Codes such as -9 are whole
# numbers, a slip comes alone, and expression is never negative.
holds_coefficients <- function(centroids) {
  strays <- unique(centroids[which(is_stray(centroids))])
  length(strays) >= 3L && any(strays < 0) && all(abs(strays) < 20) &&
    any(strays != round(strays)) && any(is_near_unit(summarise_columns(centroids)))
}

# A stray value would dominate every fit on a panel, and would pass for the best marker of all.
refuse_strays <- function(values, name) {
  stray <- which(is_stray(values), arr.ind = TRUE)
  if (nrow(stray) > 0L) {
    abort(
      "range", "%s has %s far outside [0, 1], such as %g at %s in %s. Set such values to NA.",
      name, count_of(nrow(stray), "value"), values[stray][1L],
      labels_at(rownames(values), stray[1L, 1L]), labels_at(colnames(values), stray[1L, 2L])
    )
  }
}

# A rank, a count of CpGs or a statistic beside the centroids would be fitted as a cell type.
refuse_mixed_types <- function(centroids, name) {
  summary <- summarise_columns(centroids)
  far <- which(is_far_from_beta(summary))
  if (length(far) > 0L && sum(is_near_unit(summary) & summary[, "max"] > 0.5) > 1L) {
    abort(
      "scale", "%s holds beta values, but ranges from %s in %s. Remove or convert those columns.",
      name, describe_range(summary[far, , drop = FALSE]),
      enumerate(labels_at(colnames(centroids), far))
    )
  }
}

# RPC is unchanged by the panel's unit, but no method survives a panel of M-values.
check_panel_scale <- function(panel_summary, summary, reference, arg, estimator) {
  only_unit_differs <- panel_summary[, "negative"] < panel_summary[, "finite"] / 20
  if (!isTRUE(reference$any_scale) && !(isTRUE(estimator$unit_free) && only_unit_differs)) {
    abort(
      "scale",
      "%s ranges from %s, but `%s` holds beta values (%s). Convert the panel to beta values.",
      reference$name, describe_range(panel_summary), arg, describe_range(summary)
    )
  }
}

# Gives whether the markers of sorted `cells` are beta values. The engine takes any one scale.
check_marker_scale <- function(values, cells) {
  if (nrow(values) == 0L) {
    return(TRUE)
  }
  values <- values[, !is.na(cells$labels), drop = FALSE]
  summary <- summarise_columns(values)
  arg <- cells$data$arg
  on_beta <- scale_of(pooled(summary)) == "beta"
  if (on_beta) {
    refuse_strays(values, sprintf("`%s`", arg))
  } else {
    warn(
      "scale",
      paste(
        "The markers in `%s` range from %s, so they are not beta values, and the panel and its",
        "gaps are on that scale. For beta values, give build_panel() scale = \"m\" or \"percent\"."
      ),
      arg, describe_range(summary)
    )
  }
  on_beta
}
