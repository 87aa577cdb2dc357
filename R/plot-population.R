#' @rdname epiprism_population
#' @export
plot.epiprism_population <- function(x, ...) {
  correlation <- check_population_model(x, "x")$correlation
  if (all(is.na(correlation))) {
    abort(
      "argument", "The model has no held-out scores to show. Plot evaluate_population_scores()."
    )
  }
  correlation_plot(list(`Held-out samples` = correlation))
}

#' @rdname evaluate_population_scores
#' @param type `"correlation"` is a heat map of scores by components, and needs `pcs`.
#'   `"components"` plots each method's first score against its second and third, and `"parallel"`
#'   draws a line for each sample through all its standardised scores; both are coloured by group.
#' @export
plot.epiprism_population_evaluation <- function(x, type = NULL, ...) { # nolint
  check_evaluation(x)
  if (is.null(type) && is.null(x$correlation)) type <- "components"
  type <- check_choice(type, c("correlation", "components", "parallel"), "type")
  if (type == "correlation" && is.null(x$correlation)) {
    abort("argument", "The heat map needs genetic components. Evaluate again with `pcs`.")
  }
  switch(type,
    correlation = correlation_plot(x$correlation),
    components = by_group(component_plot(x$scores, x$group, x$ratio), x$group),
    parallel = by_group(parallel_plot(x$scores, x$group), x$group)
  )
}

correlation_plot <- function(correlations) {
  long <- bind_rows(Map(function(r, method) {
    data.frame(
      method, score = rownames(r)[row(r)], component = colnames(r)[col(r)], r = as.vector(r)
    )
  }, correlations, names(correlations)))
  long[1:3] <- lapply(long[1:3], in_order)
  long$label <- ifelse(is.na(long$r), "", sprintf("%.2f", round(long$r, 2L) + 0))
  ggplot2::ggplot(long, ggplot2::aes(.data$component, .data$score)) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$r), colour = "white") +
    ggplot2::geom_text(ggplot2::aes(label = .data$label), size = 2.8) +
    ggplot2::scale_fill_gradient2(
      low = safe_colours[["orange"]], high = safe_colours[["sky"]], limits = c(-1, 1),
      na.value = "grey90"
    ) +
    ggplot2::scale_y_discrete(limits = rev) +
    ggplot2::facet_wrap("method", scales = "free_y") +
    ggplot2::labs(x = "Genetic component", y = "Score", fill = "Correlation") +
    plot_theme() +
    ggplot2::theme(panel.grid = ggplot2::element_blank())
}

component_plot <- function(methods, group, ratio) {
  methods <- Filter(function(scores) ncol(scores) > 1L, lapply(methods, first_columns, 3L))
  if (length(methods) == 0L) {
    abort("argument", "This plot needs at least two scores. Use type = \"parallel\".")
  }
  long <- bind_rows(Map(function(scores, method) {
    if (!is.null(ratio)) method <- sprintf("%s (ratio %.2f)", method, ratio[[method]])
    others <- rep(seq_len(ncol(scores))[-1L], each = nrow(scores))
    data.frame(
      panel = sprintf("%s\n%s against %s", method, colnames(scores)[others], colnames(scores)[1L]),
      others, x = unname(scores[, 1L]), y = as.vector(scores[, -1L]), group = group %||% "all"
    )
  }, methods, names(methods)))
  long <- long[order(long$others), ]
  long$panel <- in_order(long$panel)
  ggplot2::ggplot(long[!is.na(long$x + long$y), ], ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_point(ggplot2::aes(colour = .data$group), size = 0.9, alpha = 0.7) +
    ggplot2::facet_wrap("panel", scales = "free", ncol = max(2L, length(methods))) +
    ggplot2::labs(x = NULL, y = NULL)
}

parallel_plot <- function(methods, group) {
  long <- bind_rows(Map(function(scores, method) {
    data.frame(
      method, score = colnames(scores)[col(scores)], sample = as.vector(row(scores)),
      value = as.vector(scale(scores)), group = group %||% "all"
    )
  }, methods, names(methods)))
  long[1:2] <- lapply(long[1:2], in_order)
  line <- ggplot2::aes(.data$score, .data$value, group = .data$sample, colour = .data$group)
  ggplot2::ggplot(long[!is.na(long$value), ], line) +
    ggplot2::geom_line(alpha = min(0.8, 6 / sqrt(max(long$sample)))) +
    ggplot2::scale_x_discrete(expand = c(0.05, 0)) +
    ggplot2::facet_wrap("method", scales = "free_x", ncol = 1L) +
    ggplot2::labs(x = NULL, y = "Standardised score")
}

by_group <- function(shown, group) {
  legend <- ggplot2::guide_legend(override.aes = list(alpha = 1))
  shown +
    ggplot2::scale_colour_manual(
      "Group",
      values = category_colours(max(1L, length(unique(group)))), na.value = "grey70",
      guide = if (is.null(group)) "none" else legend
    ) +
    plot_theme()
}
