#' Volcano plot
#'
#' Each CpG's effect against its evidence. As in [plot_manhattan()], only one of the points that
#' would fall on the same spot is drawn.
#'
#' @param x A result of [ewas()] or [meta_analyse()], or a table with IDs, `estimate` and `p`, or
#'   its path.
#' @param fdr CpGs below this false discovery rate are coloured by the sign of their effect.
#' @param n_labels How many of those, with the smallest p, to name.
#' @inheritParams meta_analyse
#' @inheritSection meta_analyse Tables of results
#' @return A ggplot.
#' @examples
#' set.seed(1)
#' study <- simulate_ewas(n = 120, n_probes = 2000)
#' plot_volcano(ewas(study$beta, ~ disease + study$fractions + study$pcs, study$samples))
#' @export
plot_volcano <- function(x, fdr = 0.05, n_labels = 5, columns = NULL, n_tests = NULL) {
  fdr <- check_number(fdr, "fdr", 0, 1)
  n_labels <- check_count(n_labels, "n_labels", min = 0)
  study <- study_results(x, "`x`", c("estimate", "p", "fdr"), columns, n_tests)
  y <- minus_log_p(study$values$p, study$label)
  points <- list2DF(c(study$values, list(name = study$id, y = y)))
  points <- take_rows(points, which(is.finite(points$estimate + points$y)))
  if (nrow(points) == 0L) abort("empty", "No row of `x` has both an estimate and a p-value.")
  side <- 3L - (points$fdr < fdr) * (1L + (points$estimate < 0))
  counts <- with_commas(tabulate(side, 2L))
  points$side <- factor(side, 1:3)
  points <- take_rows(points, visible_points(points$estimate, points$y))
  named <- take_rows(points, utils::head(which(points$side != 3L), n_labels))
  ggplot2::ggplot(points, ggplot2::aes(.data$estimate, .data$y)) +
    ggplot2::geom_point(ggplot2::aes(colour = .data$side), size = 1) +
    ggplot2::geom_text(
      ggplot2::aes(label = .data$name), named,
      size = 3, vjust = -0.8, hjust = "inward", check_overlap = TRUE
    ) +
    ggplot2::scale_colour_manual(
      sprintf("FDR < %g", fdr),
      values = stats::setNames(safe_colours[c("blue", "vermilion", "grey")], 1:3), drop = FALSE,
      breaks = 1:2, labels = sprintf(c("Lower (%s)", "Higher (%s)"), counts)
    ) +
    ggplot2::scale_y_continuous(
      expression(-log[10] * italic(p)),
      limits = c(0, NA), expand = ggplot2::expansion(c(0.01, 0.08))
    ) +
    ggplot2::labs(x = effect_label(study$about)) +
    plot_theme() +
    ggplot2::theme(legend.position = "top", legend.justification = "left")
}

effect_label <- function(facts) {
  unit <- c(percent = "percent", m = "M-values", SD = "SD", fraction = "fraction")[facts$scale]
  paste0("Effect", sprintf(" of %s", facts$contrast), sprintf(" (%s)", unit[!is.na(unit)]))
}

plot_cell_effects <- function(x) {
  needed <- c("cell_type", "estimate", "lower", "upper")
  absent <- setdiff(needed, names(x))
  if (length(absent) > 0L) {
    abort("columns", "`x` lacks %s. Plot the result with all its columns.", enumerate(absent))
  }
  table <- plain_table(x)[needed]
  if (all(is.na(table$estimate))) abort("empty", "No cell type of `x` has an effect to draw.")
  label <- effect_label(stated_facts(result_table(x, "`x`")))
  label <- paste(strwrap(label, 32L), collapse = "\n")
  table$cell_type <- in_order(table$cell_type)
  table <- table[!is.na(table$estimate), ]
  ggplot2::ggplot(table, ggplot2::aes(.data$cell_type, .data$estimate)) +
    ggplot2::geom_col(ggplot2::aes(fill = .data$cell_type), width = 0.7, show.legend = FALSE) +
    ggplot2::scale_x_discrete(drop = FALSE) +
    ggplot2::geom_hline(yintercept = 0, colour = safe_colours[["slate"]]) +
    ggplot2::geom_errorbar(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper),
      width = 0.2, na.rm = TRUE
    ) +
    ggplot2::scale_fill_manual(values = cell_type_colours(levels(table$cell_type))) +
    ggplot2::labs(x = NULL, y = label, caption = "With 95% intervals") +
    plot_theme() +
    ggplot2::theme(panel.grid.major.x = ggplot2::element_blank()) +
    list(if (nrow(table) > 8L) slanted_labels())
}

#' Forest plot
#'
#' Each study's estimate with its 95% interval, and the combined estimates beneath. The area of a
#' study's square grows with its weight. The heading gives \eqn{I^2} and the p-value of Q.
#'
#' @param x A result of [meta_analyse()].
#' @param rows The IDs of up to 24 CpGs or cell types, each of which gets a panel. By default, the
#'   one with the smallest p.
#' @return A ggplot.
#' @examples
#' estimates <- c(Oslo = 0.12, Lima = 0.30, Pune = 0.05, Accra = 0.16)
#' plot_forest(meta_analyse(estimates, se = c(0.05, 0.08, 0.04, 0.03)))
#' @export
plot_forest <- function(x, rows = NULL) {
  study <- attr(x, "study")
  needed <- c("k", "estimate", "se", "p", "common", "common_se", "tau2", "q_p", "i2")
  if (!inherits(x, "epiprism_meta") || is.null(study) || !all(c(study$key, needed) %in% names(x))) {
    abort("argument", "`x` must be a result of meta_analyse(), with all of its columns.")
  }
  ids <- check_result(x, "ewas")[[study$key]]
  if (!is.null(rows) && !is.atomic(rows)) abort("argument", "`rows` must be IDs, as text.")
  rows <- unique(as.character(rows %||% ids[which.min(x$p)]))
  # The studies' own estimates are kept under the IDs that they came with.
  unknown <- rows[!(rows %in% ids[x$k > 0L] & rows %in% study$ids)]
  if (length(unknown) > 0L || !length(rows) %in% 1:24) {
    abort(
      "argument", "`rows` must name 1 to 24 tested rows of `x`, such as %s, but it has %s.",
      enumerate(study$ids, 3L), if (length(unknown) > 0L) enumerate(unknown) else length(rows)
    )
  }
  lines <- bind_rows(lapply(match(rows, ids), function(i) forest_lines(take_rows(x, i), study)))
  lines$panel <- in_order(lines$panel)
  labels <- c(names(study$se), "Common effect", "Random effects")
  lines$line <- factor(lines$line, rev(seq_along(labels)))
  reach <- stats::qnorm(0.975)
  ggplot2::ggplot(lines, ggplot2::aes(.data$estimate, .data$line, colour = .data$pooled)) +
    ggplot2::geom_vline(xintercept = 0, colour = safe_colours[["grey"]]) +
    ggplot2::geom_linerange(
      ggplot2::aes(
        xmin = .data$estimate - reach * .data$se, xmax = .data$estimate + reach * .data$se
      )
    ) +
    ggplot2::geom_point(ggplot2::aes(size = .data$weight, shape = .data$pooled)) +
    ggplot2::scale_size_area(max_size = 5) +
    ggplot2::scale_shape_manual(values = c(15, 18)) +
    ggplot2::scale_colour_manual(values = unname(safe_colours[c("slate", "blue")])) +
    ggplot2::scale_y_discrete(NULL, labels = stats::setNames(labels, seq_along(labels))) +
    ggplot2::facet_wrap("panel", scales = "free_x") +
    ggplot2::labs(x = effect_label(effect_facts(study))) +
    plot_theme() +
    ggplot2::theme(
      legend.position = "none", panel.grid.major.y = ggplot2::element_blank(),
      panel.spacing.x = ggplot2::unit(2, "lines")
    )
}

forest_lines <- function(row, study) {
  id <- row[[study$key]]
  place <- match(id, study$ids)
  own <- lapply(study[c("estimate", "se")], vapply, `[`, 0, place)
  used <- which(is.finite(own$estimate + own$se) & own$se > 0)
  weight <- 1 / (own$se[used]^2 + max(0, row$tau2, na.rm = TRUE))
  pooled <- seq_len(if (study$method == "common") 1L else 2L)
  spread <- sprintf("I\u00b2 = %.0f%%, p = %.2g", 100 * row$i2, row$q_p)
  data.frame(
    panel = paste(c(if (study$rows > 1L || id != "1") id, if (row$k > 1L) spread), collapse = "\n"),
    line = c(used, length(own$se) + pooled),
    estimate = c(own$estimate[used], c(row$common, row$estimate)[pooled]),
    se = c(own$se[used], c(row$common_se, row$se)[pooled]),
    weight = c(0.6 * weight / max(weight), c(1, 1)[pooled]),
    pooled = rep(c(FALSE, TRUE), c(length(used), length(pooled)))
  )
}
