#' Comparisons of panels
#'
#' The result of [compare_panels()], [compare_rank_windows()] and [scan_idol_sizes()].
#'
#' * `summary` has a row for each panel: what defines it, its number of `probes`, its markers' mean
#'   `effect` and median `gap`, and the means over cell types of `rmse`, `r` and `r2`. A panel that
#'   could not be built or fitted has `NA`, and the reason in `problem`.
#' * `by_type` has the same for each panel and cell type, with the markers' mean absolute `t`.
#' * `panels` and `accuracy` hold each panel and its [panel_accuracy()], in the order of `summary`.
#'
#' @param x A comparison.
#' @param type `"accuracy"` draws the `measure` against the panels' size or window; `"effect"` shows
#'   the effect sizes of each ranker's markers.
#' @param measure `"rmse"`, `"r"` or `"r2"`.
#' @param ... Not used.
#' @return `as.data.frame()` gives `summary`, and `plot()` a ggplot.
#' @examples
#' set.seed(1)
#' sorted <- simulate_sorted_cells(n_background = 500)
#' compared <- compare_panels(sorted$beta, sorted$cell_type, c("gss_hypo", "t_both"), c(5, 20))
#' plot(compared)
#' plot(compared, type = "effect")
#' @name epiprism_comparison
NULL

# `keys` has two columns, a label and a number, and a row for each of `panels` and `estimates`.
new_comparison <- function(keys, panels, estimates, basis, method) {
  estimates <- Map(function(panel, own) if (has_failed(panel)) panel else own, panels, estimates)
  failed <- vapply(estimates, has_failed, NA)
  if (all(failed)) stop(estimates[[1L]])
  names <- paste(keys[[1L]], keys[[2L]], sep = "_")
  panels <- stats::setNames(lapply(panels, function(panel) if (is_panel(panel)) panel), names)
  accuracy <- lapply(estimates, function(own) if (!has_failed(own)) new_accuracy(own))
  problem <- rep(NA_character_, length(failed))
  problem[failed] <- vapply(estimates[failed], conditionMessage, "")
  if (any(failed)) {
    warn(
      "failed", "%s of the %s could not be judged (%s). The first: %s", with_commas(sum(failed)),
      count_of(length(failed), "panel"), enumerate(names[failed]), problem[failed][1L]
    )
  }
  by_type <- lapply(which(!failed), function(i) {
    table <- accuracy[[i]]$by_type
    markers <- panels[[i]]$markers
    of_types <- lapply(table$cell_type, function(type) markers[markers$cell_type == type, ])
    scores <- do.call(rbind, lapply(of_types, marker_figures))
    data.frame(keys[i, ], table, scores, row.names = NULL)
  })
  summary <- t(mapply(comparison_row, panels, accuracy))
  new_result(
    list(
      summary = data.frame(keys, summary, problem, row.names = NULL),
      by_type = do.call(rbind, unname(by_type)), panels = panels,
      accuracy = stats::setNames(accuracy, names), basis = basis, method = method
    ),
    "comparison"
  )
}

marker_figures <- function(markers) {
  average <- function(x) if (length(x) > 0L) mean(abs(x)) else NA
  gap <- if (length(markers$gap) > 0L) stats::median(markers$gap) else NA
  c(effect = average(markers[["effect"]]), gap = gap, t = average(markers[["t"]]))
}

comparison_row <- function(panel, accuracy) {
  c(
    probes = nrow(panel$centroids) %||% NA, marker_figures(panel$markers)[c("effect", "gap")],
    accuracy$overall %||% c(rmse = NA, r = NA, r2 = NA)
  )
}

#' @rdname epiprism_comparison
#' @export
as.data.frame.epiprism_comparison <- function(x, ...) {
  check_result(x, "comparison")$summary
}

#' @rdname epiprism_comparison
#' @export
print.epiprism_comparison <- function(x, ...) {
  table <- as.data.frame(x)
  cat(sprintf("Panels judged by method \"%s\" on %s\n\n", x$method, x$basis))
  shown <- names(table) != "problem" & colSums(!is.na(table)) > 0L
  print_rounded(table[shown], if (is.null(x$trend)) 30L else 10L)
  if (!all(is.na(table$problem))) cat("\nFor the rows with NA, see $summary$problem.\n")
  if (!is.null(x$trend)) {
    cat("\nSpearman's correlation with the window's number:\n")
    print_rounded(x$trend)
  }
  invisible(x)
}
