# Plots of how good a panel and its samples are.

#' @export
plot.epiprism_accuracy <- function(x, ...) {
  by_type <- as.data.frame(x)
  points <- x$estimates[!is.na(x$estimates$truth + x$estimates$estimate), ]
  titles <- sprintf("%s\nRMSE %.3f, r %.2f", by_type$cell_type, by_type$rmse, by_type$r)
  points$title <- factor(points$cell_type, by_type$cell_type, titles)
  ggplot2::ggplot(points, ggplot2::aes(.data$truth, .data$estimate, fill = .data$cell_type)) +
    ggplot2::geom_abline(colour = "grey60") +
    # Gives both axes of a facet the same range.
    ggplot2::geom_blank(ggplot2::aes(.data$estimate, .data$truth)) +
    ggplot2::geom_point(shape = 21, stroke = 0.2, size = 1.8, show.legend = FALSE) +
    ggplot2::facet_wrap("title", scales = "free") +
    ggplot2::scale_x_continuous(n.breaks = 4) +
    ggplot2::scale_y_continuous(n.breaks = 4) +
    ggplot2::scale_fill_manual(values = cell_type_colours(by_type$cell_type)) +
    ggplot2::labs(x = "True fraction", y = "Estimated fraction") +
    plot_theme()
}

#' @rdname epiprism_comparison
#' @export
plot.epiprism_comparison <- function(x, type = c("accuracy", "effect"),
                                     measure = c("rmse", "r", "r2"), ...) {
  table <- as.data.frame(x)
  measure <- check_choice(measure, c("rmse", "r", "r2"), "measure")
  if (check_choice(type, c("accuracy", "effect"), "type") == "effect") {
    return(plot_effects(table, x$panels))
  }
  points <- data.frame(label = in_order(table[[1L]]), x = table[[2L]], y = table[[measure]])
  points <- points[!is.na(points$y), ]
  across <- c(n = "Markers for each type", size = "Probes in the library", window = "Window")
  up <- c(rmse = "RMSE", r = "Correlation", r2 = "R squared")
  ggplot2::ggplot(points, ggplot2::aes(.data$x, .data$y, colour = .data$label)) +
    (if (anyDuplicated(points$label) > 0L) ggplot2::geom_line()) +
    ggplot2::geom_point() +
    (if (measure == "rmse") ggplot2::expand_limits(y = 0)) +
    ggplot2::scale_colour_manual(values = category_colours(nlevels(points$label))) +
    ggplot2::labs(
      x = across[[names(table)[2L]]], y = paste0(up[[measure]], ", mean over cell types"),
      colour = NULL, caption = paste("On", x$basis)
    ) +
    plot_theme()
}

# With several sizes, each gets a facet. Windows are pooled.
plot_effects <- function(table, panels) {
  effects <- lapply(panels, function(panel) panel$markers[["effect"]])
  if (sum(lengths(effects)) == 0L) {
    abort("argument", "These panels were not built from samples, so they have no effect sizes.")
  }
  row <- rep(seq_along(effects), lengths(effects))
  points <- data.frame(
    label = in_order(table[[1L]][row]), size = in_order(paste("n =", table[[2L]][row])),
    effect = unlist(effects, use.names = FALSE)
  )
  ggplot2::ggplot(points, ggplot2::aes(.data$label, .data$effect, fill = .data$label)) +
    ggplot2::geom_boxplot(outlier.size = 0.6, alpha = 0.8, show.legend = FALSE) +
    (if (names(table)[2L] == "n" && nlevels(points$size) > 1L) ggplot2::facet_wrap("size")) +
    ggplot2::expand_limits(y = 0) +
    ggplot2::scale_fill_manual(values = category_colours(nlevels(points$label))) +
    ggplot2::labs(x = NULL, y = "Effect size (difference of means)") +
    plot_theme() +
    slanted_labels()
}

#' @export
plot.epiprism_purity <- function(x, ...) {
  samples <- as.data.frame(x)
  samples <- samples[!is.na(samples$purity), ]
  types <- colnames(x$fractions)
  type <- match(samples$cell_type, types)
  # Samples of a type stand side by side, at places that need no random jitter.
  spread <- function(i) if (length(i) > 1L) seq(-0.2, 0.2, length.out = length(i)) else 0
  samples$place <- type + stats::ave(as.double(type), type, FUN = spread)
  samples$text <- ifelse(
    samples$mislabelled, sprintf("%s: like %s", samples$sample, samples$other), samples$sample
  )
  ggplot2::ggplot(samples, ggplot2::aes(.data$place, .data$purity)) +
    ggplot2::geom_hline(yintercept = x$threshold, linetype = "dashed", colour = "grey50") +
    ggplot2::geom_point(
      ggplot2::aes(fill = .data$cell_type),
      shape = 21, stroke = 0.2, size = 2.2, show.legend = FALSE
    ) +
    ggplot2::geom_text(
      ggplot2::aes(label = .data$text), samples[samples$flagged, ],
      size = 3, hjust = "inward", vjust = -0.9, check_overlap = TRUE
    ) +
    ggplot2::scale_x_continuous(breaks = seq_along(types), labels = types) +
    ggplot2::scale_fill_manual(values = cell_type_colours(types)) +
    ggplot2::labs(x = NULL, y = "Methylation purity") +
    plot_theme() +
    slanted_labels()
}
