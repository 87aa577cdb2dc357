#' @rdname epiprism_panel
#' @export
plot.epiprism_panel <- function(x, ...) {
  centroids <- panel_centroids(x)
  types <- colnames(centroids)
  markers <- x$markers[!duplicated(x$markers$probe), ]
  marked <- factor(markers$cell_type, types)
  centroids <- centroids[markers$probe, , drop = FALSE]
  own <- centroids[cbind(seq_along(marked), as.integer(marked))]
  shown <- order(marked, own > rowMeans(centroids), -markers$gap)
  long <- data.frame(
    marker = seq_along(shown), cell_type = factor(rep(types, each = length(shown)), rev(types)),
    beta = as.vector(centroids[shown, ])
  )
  blocks <- rle(as.character(marked[shown]))
  ends <- cumsum(blocks$lengths) + 0.5
  ggplot2::ggplot(long, ggplot2::aes(.data$marker, .data$cell_type, fill = .data$beta)) +
    ggplot2::geom_raster() +
    ggplot2::geom_vline(xintercept = utils::head(ends, -1L), colour = "white") +
    ggplot2::scale_x_continuous(
      breaks = ends - blocks$lengths / 2, labels = blocks$values, expand = c(0, 0)
    ) +
    ggplot2::scale_y_discrete(expand = c(0, 0)) +
    ggplot2::scale_fill_viridis_c(option = "cividis", limits = range(0, 1, long$beta)) +
    ggplot2::labs(
      title = x$name, x = "Markers, by the type that they mark", y = NULL, fill = "Beta"
    ) +
    plot_theme() +
    if (length(types) > 8L) slanted_labels()
}
