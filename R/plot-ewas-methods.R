# The plot() methods of the results of an EWAS and of what follows it.

#' @rdname epiprism_ewas
#' @export
plot.epiprism_ewas <- function(x, type = c("volcano", "qq", "manhattan"), positions = NULL, ...) {
  type <- check_choice(type, c("volcano", "qq", "manhattan"), "type")
  if (!is.null(positions) && type != "manhattan") check_table_or_path(positions, "positions")
  switch(type,
    volcano = plot_volcano(x, ...),
    qq = plot_qq(x, ...),
    manhattan = plot_manhattan(placed_by(x, positions, ...names()), ...)
  )
}

placed_by <- function(x, positions, given) {
  if (is.null(positions)) {
    if (!"chromosome" %in% given && !any(has_role(names(x), "chromosome"))) {
      abort(
        "columns", "The result does not say where its CpGs are. Give a manifest as `positions`."
      )
    }
    return(x)
  }
  x[c("chromosome", "position")] <- probe_places(positions, x$probe)
  x
}

#' @rdname fraction_effects
#' @export
plot.epiprism_effects <- function(x, ...) plot_cell_effects(x)

#' @rdname meta_analyse
#' @export
plot.epiprism_meta <- function(x, ...) {
  if ("cell_type" %in% names(x) && ...length() == 0L) plot_cell_effects(x) else plot_forest(x, ...)
}

#' @rdname replicate_ewas
#' @export
plot.epiprism_replication <- function(x, ...) {
  cpgs <- as.data.frame(x)
  cpgs <- cpgs[!is.na(cpgs$replicated), ]
  if (nrow(cpgs) == 0L) {
    abort("empty", "No CpG was both discovered and tested, so none can be drawn.")
  }
  ggplot2::ggplot(cpgs, ggplot2::aes(.data$t, .data$replication_t, colour = .data$replicated)) +
    ggplot2::geom_hline(yintercept = 0, colour = safe_colours[["grey"]]) +
    ggplot2::geom_vline(xintercept = 0, colour = safe_colours[["grey"]]) +
    ggplot2::geom_point(size = 1.5) +
    ggplot2::scale_colour_manual(
      NULL,
      values = c(`TRUE` = safe_colours[["blue"]], `FALSE` = safe_colours[["orange"]]),
      breaks = c(TRUE, FALSE), labels = c("Replicated", "Not replicated")
    ) +
    ggplot2::labs(
      x = "t in the discovery cohort", y = "t in the replication cohort",
      subtitle = sprintf("%s of %s replicated", with_commas(x$replicated), with_commas(x$tested))
    ) +
    plot_theme()
}
