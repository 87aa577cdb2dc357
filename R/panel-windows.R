#' Accuracy along a ranking
#'
#' Slides a window down each cell type's ranked lists of hypomethylated and hypermethylated probes,
#' and judges the panel of each window. If a score ranks well, accuracy falls as the window moves.
#'
#' Half of a window comes from each list, so by default window i has the 25 probes from rank
#' 5 (i - 1) + 1 of each. Where a list runs out, the window has what is left; windows in which some
#' type has nothing are not judged.
#'
#' @inheritParams compare_panels
#' @param score The scores to rank by: the gap specificity score, t, or both.
#' @param width,step The probes of a type in a window, and how many it moves by. Both are even.
#' @param n_windows The number of windows.
#' @return An [epiprism_comparison], with a row for each `score` and `window`. Its `trend` has
#'   Spearman's correlation between the window's number and each measure.
#' @references Guo and Teschendorff (2026), on the gap specificity score.
#' @examples
#' set.seed(1)
#' sorted <- simulate_sorted_cells()
#' mixed <- simulate_mixtures(simulate_sorted_cells(n_background = 0)$beta, 20, sorted$cell_type)
#' slid <- compare_rank_windows(
#'   sorted$beta[rownames(mixed$beta), ], sorted$cell_type, mixed$beta, mixed$fractions,
#'   width = 10, step = 6, n_windows = 8
#' )
#' slid$trend
#' plot(slid)
#' @export
compare_rank_windows <- function(x, cell_type, mixtures = NULL, truth = NULL, score = c("gss", "t"),
                                 width = 50, step = 10, n_windows = 46, method = "rpc", sums = NULL,
                                 donor = NULL, n_folds = 3, n_mixtures = 50, ..., assay = NULL) {
  options <- panel_options(list(..., assay = assay))
  judging <- judging_options(mixtures, truth, method, sums, donor, n_folds, n_mixtures, options)
  score <- check_each(score, function(x, arg) check_choice(x, c("gss", "t"), arg), "score")
  width <- half_of(width, "width")
  starts <- half_of(step, "step") * (seq_len(check_count(n_windows, "n_windows", 3, 1000)) - 1)
  keys <- data.frame(score = rep(score, each = length(starts)), window = seq_along(starts))
  n <- rep(2 * (max(starts) + width), length(score))
  build <- function(cells, whole) {
    further <- if (whole) further_rankings(length(cells$types))
    choices <- choose_markers(cells, paste0(score, "_both"), n, options, further)
    do.call(c, lapply(choices, function(choice) {
      report_shortfall(lengths(choice$rows), choice$n)
      lapply(starts, function(start) window_panel(choice, start + seq_len(width), options))
    }))
  }
  compared <- once_per_kind(judge_panels(x, cell_type, options, build, keys, judging))
  compared$trend <- window_trend(compared$summary)
  compared
}

half_of <- function(count, arg) {
  if (check_count(count, arg, min = 2) %% 2L == 1L) {
    abort("argument", "`%s` is shared by two lists, so it must be even, but it is %d.", arg, count)
  }
  count / 2
}

window_panel <- function(choice, ranks, options) {
  in_window <- function(rows) rows[ranks[ranks <= length(rows)]]
  choice$rows <- join_lists(lapply(choice$lists, lapply, in_window))
  attempt(assemble_panel(choice, options))
}

window_trend <- function(summary) {
  scores <- unique(summary$score)
  trend <- lapply(summary[c("rmse", "r", "r2")], function(measure) {
    vapply(scores, function(score) {
      own <- summary$score == score & !is.na(measure)
      if (length(unique(measure[own])) < 2L) {
        return(NA_real_)
      }
      stats::cor(summary$window[own], measure[own], method = "spearman")
    }, 0, USE.NAMES = FALSE)
  })
  data.frame(score = scores, trend)
}
