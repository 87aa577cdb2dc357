#' Compare rankers and sizes, or cross-validate a panel
#'
#' Builds a panel for every ranker and size, and measures how well each recovers the same mixtures.
#'
#' Without `mixtures`, the donors are dealt into folds. For each fold the panels are built again
#' from the other donors, markers and all, and judged on mixtures computed from the fold's samples,
#' with flat Dirichlet fractions and no added noise. Computed mixtures have no batch effect, so
#' expect larger errors on new arrays. Set a seed to repeat the result.
#'
#' @inheritParams build_panel
#' @param ranker,n The rankers and the numbers of markers for each type; see [build_panel()].
#' @param mixtures,truth Independent mixtures and their composition, as in [panel_accuracy()].
#' @param method Passed to [deconvolve()]. RPC is the default here because `"weighted"` adds further
#'   markers to every panel, which hides the differences between them.
#' @param sums Further sums of types that `truth` names; see [panel_accuracy()].
#' @param donor For cross-validation: the donor of each sample, or the name of that column in a
#'   table `cell_type` or in the sample table of `x`. A donor's samples, replicates included, are
#'   held out together. By default each sample is its own donor.
#' @param n_folds,n_mixtures For cross-validation: the number of folds, which is lowered if there
#'   are too few donors, and of mixtures for each.
#' @param ... Further arguments of [build_panel()]. `scale` applies to the mixtures too.
#' @return An [epiprism_comparison], with a row for each `ranker` and `n`. Its `panels` are built
#'   from all the samples.
#' @examples
#' set.seed(1)
#' sorted <- simulate_sorted_cells(n_background = 500)
#' compare_panels(sorted$beta, sorted$cell_type, c("gss_hypo", "t_both"), n = c(5, 20))
#' @export
compare_panels <- function(x, cell_type, ranker = "gss_hypo", n = 50, mixtures = NULL, truth = NULL,
                           method = "rpc", sums = NULL, donor = NULL, n_folds = 3,
                           n_mixtures = 50, ..., assay = NULL) {
  options <- panel_options(list(..., assay = assay))
  judging <- judging_options(mixtures, truth, method, sums, donor, n_folds, n_mixtures, options)
  keys <- expand.grid(
    n = check_each(n, check_marker_count, "n"), ranker = check_each(ranker, check_ranker, "ranker"),
    stringsAsFactors = FALSE
  )[2:1]
  build <- function(cells, whole) {
    further <- if (whole) further_rankings(length(cells$types))
    choices <- choose_markers(cells, keys$ranker, keys$n, options, further)
    lapply(choices, function(choice) attempt(assemble_panel(choice, options)))
  }
  once_per_kind(judge_panels(x, cell_type, options, build, keys, judging, for_use = TRUE))
}

# The distinct values of an argument that takes several.
check_each <- function(values, check, arg) {
  if (length(values) == 0L || !is.atomic(values)) {
    abort("argument", "`%s` must be a vector of values, but it is %s.", arg, describe(values))
  }
  unique(unlist(lapply(values, check, arg), use.names = FALSE))
}
