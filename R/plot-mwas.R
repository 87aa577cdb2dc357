#' @rdname epiprism_models
#' @export
plot.epiprism_models <- function(x, ...) {
  check_result(x, "models")
  fits <- take_rows(x$fits, which(x$fits$satisfactory & !is.na(x$fits$r2)))
  if (nrow(fits) == 0L) {
    abort(
      "empty", "No satisfactory model has a validation R2 to plot. Train with a validation cohort."
    )
  }
  groups <- split(fits$r2, factor(fits$method, x$methods), drop = TRUE)
  if (length(groups) > 1L) groups$Best <- stats::na.omit(x$fits$r2[best_fits(x)])
  # Five numbers for each box, so that half a million models plot at once.
  boxes <- as.data.frame(t(vapply(groups, function(r2) {
    stats::quantile(r2, c(0.05, 0.25, 0.5, 0.75, 0.95), names = FALSE)
  }, c(low = 0, lower = 0, middle = 0, upper = 0, high = 0))))
  labels <- paste0(names(groups), "\n", vapply(lengths(groups), count_of, "", "CpG"))
  boxes$method <- factor(labels, labels)
  ggplot2::ggplot(boxes, ggplot2::aes(
    .data$method,
    ymin = .data$low, lower = .data$lower, middle = .data$middle, upper = .data$upper,
    ymax = .data$high, fill = .data$method
  )) +
    ggplot2::geom_boxplot(stat = "identity", width = 0.6, alpha = 0.75, show.legend = FALSE) +
    ggplot2::scale_fill_manual(values = category_colours(length(groups))) +
    ggplot2::scale_y_continuous(limits = function(range) c(min(0, range[1L]), range[2L])) +
    ggplot2::labs(
      x = NULL, y = expression(Validation ~ R^2),
      caption = "Satisfactory models. Whiskers reach the 5th and 95th percentiles."
    ) +
    plot_theme() +
    ggplot2::theme(panel.grid.major.x = ggplot2::element_blank())
}

#' @rdname mwas
#' @param x A result.
#' @param ... Passed to [plot_manhattan()].
#' @export
plot.epiprism_mwas <- function(x, ...) plot_manhattan(x, ...)
