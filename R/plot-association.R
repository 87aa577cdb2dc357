#' Manhattan and QQ plots
#'
#' Both draw only one of the points that would fall on the same spot, so a million tests plot
#' quickly and make a small file. No point that can be told from its neighbours is left out.
#'
#' @param x A result of [mwas()], or any table with p-values and, for `plot_manhattan()`, positions,
#'   or its path; `plot(x, "manhattan", positions)` adds positions to a result of [ewas()]. For
#'   `plot_qq()`, also a vector of p-values, or a named list of any of these to overlay. A table
#'   with a `trait` column is split by it.
#' @param p,chromosome,position The names of those columns, if they are not the usual ones. Where a
#'   column `log10_<p>` exists it is used, so p-values too small to store keep their height.
#' @param threshold The p-value at which to draw a line. The default is 0.05 divided by the number
#'   of tests; `NA` draws none.
#' @param n_labels How many chromosomes' top hits, of those past the threshold, to name.
#' @param n_tests The number of tests that were made, where `x` holds only the top hits. It sets the
#'   default threshold, and the expected p-values of the QQ plot.
#' @return A ggplot. The legend of the QQ plot gives the inflation factor \eqn{\lambda}: the median
#'   chi-squared statistic over its expected value (Devlin and Roeder 1999). Its grey band holds
#'   95% of each order statistic of independent null tests.
#' @examples
#' set.seed(1)
#' tests <- data.frame(
#'   probe = paste0("cg", 1:5000), chromosome = sample(22, 5000, replace = TRUE),
#'   position = sample(1e8, 5000), p = c(1e-12, 1e-8, runif(4998))
#' )
#' plot_manhattan(tests)
#' plot_qq(list(adjusted = tests, unadjusted = tests$p^1.3))
#' @export
plot_manhattan <- function(x, p = NULL, chromosome = NULL, position = NULL, threshold = NULL,
                           n_labels = 5, n_tests = NULL) {
  n_labels <- check_count(n_labels, "n_labels", min = 0)
  if (!is.null(n_tests)) check_count(n_tests, "n_tests")
  points <- genome_points(x, p, chromosome, position)
  threshold <- threshold %||% (0.05 / count_tests(
    seq_len(attr(points, "tests")), attr(points, "study"), n_tests, "the default `threshold`"
  ))
  if (!identical(threshold, NA) && !identical(threshold, NA_real_)) {
    check_number(threshold, "threshold", 0, 1, open = TRUE)
  }
  axis <- genome_axis(points)
  points$x <- axis$offset[points$chromosome] + points$position
  points$shade <- points$chromosome %% 2L == 0L
  points <- take_rows(points, visible_points(points$x, points$y, points$trait))
  hits <- take_rows(points, order(-points$y))
  hits <- take_rows(hits, which(hits$y > -log10(threshold) & !is.na(hits$name)))
  hits <- take_rows(hits, !duplicated(hits[c("trait", "chromosome")]))
  hits <- take_rows(hits, stats::ave(hits$y, hits$trait, FUN = seq_along) <= n_labels)
  ggplot2::ggplot(points, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_point(ggplot2::aes(colour = .data$shade), size = 1, show.legend = FALSE) +
    ggplot2::geom_hline(
      yintercept = -log10(threshold[!is.na(threshold)]),
      colour = safe_colours[["vermilion"]], linetype = "dashed"
    ) +
    ggplot2::geom_text(
      ggplot2::aes(label = .data$name), hits,
      size = 3, vjust = -0.8, hjust = "inward", check_overlap = TRUE
    ) +
    ggplot2::scale_colour_manual(values = unname(safe_colours[c("blue", "sky")])) +
    axis$scale +
    ggplot2::scale_y_continuous(
      expression(-log[10] * italic(p)),
      limits = c(0, NA), expand = ggplot2::expansion(c(0.01, 0.1))
    ) +
    list(
      if (nlevels(points$trait) > 1L) ggplot2::facet_wrap("trait", ncol = 1L, scales = "free_y")
    ) +
    plot_theme() +
    ggplot2::theme(panel.grid.major.x = ggplot2::element_blank())
}

#' @rdname plot_manhattan
#' @export
plot_qq <- function(x, p = NULL, n_tests = NULL) {
  series <- p_series(x, p, n_tests, "a QQ plot")
  tests <- vapply(series, attr, 0, "n")
  series <- lapply(series, sort, decreasing = TRUE, method = "radix")
  inflation <- mapply(inflation_of, series, tests)
  points <- bind_rows(lapply(seq_along(series), function(i) {
    y <- series[[i]]
    expected <- -log10((seq_along(y) - 0.5) / tests[i])
    shown <- visible_points(expected, y)
    list(x = expected[shown], y = y[shown], series = rep(i, length(shown)))
  }))
  points$series <- factor(points$series)
  # Names go into the expression as strings, and are never parsed.
  legend <- Map(function(name, value) {
    bquote(.(name) * lambda == .(if (is.na(value)) "unknown" else sprintf("%.2f", value)))
  }, ifelse(nzchar(names(series)), paste0(names(series), ", "), ""), inflation)
  ggplot2::ggplot(points, ggplot2::aes(.data$x)) +
    null_band(max(tests)) +
    ggplot2::geom_abline(colour = safe_colours[["slate"]]) +
    ggplot2::geom_point(ggplot2::aes(y = .data$y, colour = .data$series), size = 1) +
    ggplot2::scale_colour_manual(
      NULL,
      values = category_colours(length(series)), labels = as.expression(unname(legend))
    ) +
    ggplot2::labs(
      x = expression(Expected ~ -log[10] * italic(p)),
      y = expression(Observed ~ -log[10] * italic(p))
    ) +
    plot_theme() +
    ggplot2::theme(legend.position = "top", legend.justification = "left")
}

# The k-th smallest of n uniform p-values is Beta(k, n + 1 - k).
null_band <- function(n) {
  k <- unique(round(exp(seq(0, log(n), length.out = 200L))))
  bound <- function(level) -log10(stats::qbeta(level, k, n + 1 - k))
  ggplot2::geom_ribbon(
    ggplot2::aes(ymin = .data$low, ymax = .data$high),
    data.frame(x = -log10((k - 0.5) / n), low = bound(0.975), high = bound(0.025)),
    fill = "grey88"
  )
}

# One point for each cell of a grid whose cells are smaller than a point is drawn. Each `panel` has
# its own vertical scale.
visible_points <- function(x, y, panel = NULL, columns = 600, rows = 300) {
  top <- if (nlevels(panel) > 1L) as.vector(tapply(y, panel, max))[panel] else max(y)
  cell <- as.integer((x - min(x)) * (columns / max(max(x) - min(x), 1e-9))) +
    (columns + 1) * (as.integer(y * (rows / pmax(top, 1e-9))) + (rows + 1) * unclass(panel %||% 0L))
  # The highest point of each cell, so that a label names the true peak.
  by_height <- order(y, decreasing = TRUE, method = "radix")
  by_height[!duplicated(as.integer(cell)[by_height])]
}

# Chromosomes end to end; a single one gets an axis in megabases.
genome_axis <- function(points) {
  names <- attr(points, "chromosomes")
  if (length(names) == 1L) {
    title <- sprintf("Position on chromosome %s (Mb)", names)
    return(
      list(offset = 0, scale = ggplot2::scale_x_continuous(title, labels = function(x) x / 1e6))
    )
  }
  ranges <- vapply(split(points$position, points$chromosome), range, numeric(2L))
  span <- ranges[2L, ] - ranges[1L, ]
  width <- span + max(1, 0.004 * sum(span))
  start <- unname(cumsum(width) - width)
  list(offset = start - unname(ranges[1L, ]), scale = ggplot2::scale_x_continuous(
    "Chromosome",
    breaks = start + unname(span) / 2, labels = names, expand = c(0.01, 0),
    guide = ggplot2::guide_axis(check.overlap = TRUE)
  ))
}
