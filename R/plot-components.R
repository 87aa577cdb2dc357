#' @rdname find_confounders
#' @export
plot.epiprism_components <- function(x, ...) {
  table <- as.data.frame(x)
  if (nrow(table) == 0L) {
    abort("empty", "There is no component or no factor to draw. Give `n_components` and `data`.")
  }
  table <- table[table$component %in% utils::head(rownames(x$p), 20L), ]
  crowded <- nrow(x$p) > 10L
  gap <- if (crowded) ", " else "\n"
  labels <- sprintf("%s%s%.1f%%", table$component, gap, 100 * table$variance)
  table$component <- in_order(labels)
  table$factor <- factor(table$factor, rev(colnames(x$p)))
  table$band <- cut(
    table$p, c(0, 1e-10, 1e-5, 1e-3, 0.05, Inf),
    c("< 1e-10", "< 1e-5", "< 0.001", "< 0.05", "0.05 or more"),
    right = FALSE
  )
  ggplot2::ggplot(table, ggplot2::aes(.data$component, .data$factor, fill = .data$band)) +
    ggplot2::geom_tile(colour = "white", linewidth = 1) +
    ggplot2::scale_fill_manual(
      "p",
      values = c(grDevices::hcl.colors(5L, "Blues")[1:4], "grey95"), drop = FALSE,
      na.value = "white"
    ) +
    ggplot2::labs(x = "Component, with its share of the variance", y = NULL) +
    plot_theme() +
    ggplot2::theme(panel.grid.major = ggplot2::element_blank()) +
    list(if (crowded) slanted_labels())
}
