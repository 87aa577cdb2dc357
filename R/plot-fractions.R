#' @rdname epiprism_fractions
#' @export
plot.epiprism_fractions <- function(x, type = c("bars", "boxes"), ...) {
  type <- check_choice(type, c("bars", "boxes"), "type")
  fractions <- labelled_fractions(x)
  types <- make.unique(colnames(fractions))
  long <- data.frame(
    sample = as.vector(row(fractions)), cell_type = factor(types[col(fractions)], types),
    fraction = as.vector(fractions)
  )
  # The first type is on top. Left to ggplot2, stacking takes longer than drawing.
  stacked <- fractions %*% lower.tri(diag(ncol(fractions)), diag = TRUE)
  long$top <- as.vector(stacked)
  long <- long[!is.na(long$fraction), ]
  shown <- ggplot2::ggplot(long, ggplot2::aes(fill = .data$cell_type)) +
    ggplot2::scale_fill_manual(values = cell_type_colours(types)) +
    ggplot2::labs(x = NULL, y = "Estimated fraction", fill = NULL) +
    plot_theme() +
    ggplot2::theme(panel.grid.major.x = ggplot2::element_blank())
  if (type == "bars") shown + stacked_bars(rownames(fractions)) else shown + boxes(types)
}

stacked_bars <- function(samples) {
  named <- length(samples) <= 40L
  half <- if (named) 0.425 else 0.5
  list(
    ggplot2::geom_rect(ggplot2::aes(
      xmin = .data$sample - half, xmax = .data$sample + half, ymin = .data$top - .data$fraction,
      ymax = .data$top
    )),
    ggplot2::scale_y_continuous(expand = c(0, 0)),
    if (named) {
      list(
        ggplot2::scale_x_continuous(
          breaks = seq_along(samples), labels = samples, expand = c(0.01, 0)
        ),
        slanted_labels()
      )
    } else {
      ggplot2::scale_x_continuous("Sample", expand = c(0, 0))
    }
  )
}

boxes <- function(types) {
  list(
    ggplot2::geom_boxplot(
      ggplot2::aes(.data$cell_type, .data$fraction),
      alpha = 0.75, outlier.size = 0.8, show.legend = FALSE
    ),
    if (length(types) > 8L) slanted_labels()
  )
}
