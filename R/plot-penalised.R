#' @rdname epiprism_path
#' @export
plot.epiprism_path <- function(x, ...) {
  values <- check_path(x)$coefficients
  names <- make.unique(predictor_names(x)[x$selected])
  # The predictors that stay longest on the path are named; the rest are grey.
  leading <- utils::head(order(-rowSums(values != 0), -rowSums(abs(values))), 6L)
  long <- data.frame(
    predictor = rep(names, ncol(values)), lambda = rep(x$lambda, each = nrow(values)),
    coefficient = as.vector(values)
  )
  long <- long[long$lambda > 0, ]
  named <- long$predictor %in% names[leading]
  mark <- if (sum(x$lambda > 0) > 1L) ggplot2::geom_line else ggplot2::geom_point
  ggplot2::ggplot(long, ggplot2::aes(.data$lambda, .data$coefficient, group = .data$predictor)) +
    mark(data = long[!named, ], colour = "grey80") +
    mark(ggplot2::aes(colour = .data$predictor), data = long[named, ]) +
    ggplot2::scale_colour_manual(
      values = category_colours(length(leading)), limits = names[leading]
    ) +
    ggplot2::scale_x_log10() +
    ggplot2::labs(
      title = path_title(x), x = "Lambda", y = "Coefficient", colour = "First to enter"
    ) +
    plot_theme()
}

#' @rdname epiprism_path
#' @export
plot.epiprism_cv <- function(x, ...) {
  table <- as.data.frame(x)
  chosen <- table[match(c(x$lambda_min, x$lambda_1se), x$lambda), ]
  chosen$label <- paste0(c("lambda_min: ", "lambda_1se: "), chosen$nonzero, " non-zero")
  ggplot2::ggplot(table[table$lambda > 0, ], ggplot2::aes(.data$lambda, .data$cvm)) +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$cvm - .data$cvsd, ymax = .data$cvm + .data$cvsd),
      colour = "grey75"
    ) +
    ggplot2::geom_point(size = 1) +
    ggplot2::geom_vline(
      ggplot2::aes(xintercept = .data$lambda, colour = .data$label), chosen[chosen$lambda > 0, ]
    ) +
    ggplot2::scale_colour_manual(values = category_colours(2L)) +
    ggplot2::scale_x_log10() +
    ggplot2::labs(
      title = path_title(x$fit), x = "Lambda", y = "Cross-validated MSE",
      colour = NULL
    ) +
    plot_theme() +
    ggplot2::theme(legend.position = "bottom")
}
