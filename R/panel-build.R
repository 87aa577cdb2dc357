#' Build a reference panel from sorted cells
#'
#' Finds the probes that best tell each cell type from all the other samples, and averages each
#' type's samples there.
#'
#' @section Rankers:
#' For one probe, let A be a type's samples and B all the others. The gap specificity score is
#' min B - max A where the type is hypomethylated, and min A - max B where it is hypermethylated.
#' Ties keep the order of the rows.
#'
#' | `ranker` | Markers |
#' |:--|:--|
#' | `"gss_hypo"` | The `n` widest gaps where the type is hypomethylated |
#' | `"gss_hyper"` | The same, where it is hypermethylated |
#' | `"gss_both"` | Half from each of those lists; an odd one is hypomethylated |
#' | `"gss_combined"` | The `n` widest gaps in either direction |
#' | `"t_hypo"`, `"t_both"` | The most negative t; or half those and half the most positive |
#' | `"cohen_d"` | The largest absolute Cohen's d |
#' | `"anova_f"`, `"cohen_f"` | One list for all types, `n` times their number, by ANOVA's F |
#' | `"minfi_both"`, `"minfi_any"` | By difference of means: half each way, or by size |
#' | `"elastic_net"` | The probes of the pool that a multinomial elastic net keeps, whatever `n` |
#' | `"random_forest"` | One list, by a forest's permutation importance in the pool |
#' | `"idol"` | One library, drawn from the pool by [IDOLoptimize()]'s search |
#'
#' Markers must be significant in a t-test of A against B, unless `test = FALSE`; F takes no test.
#' minfi's rankers keep its rules: samples of other `types` are removed, the pooled t must have
#' p < 1e-8, and `n = 100` is its default of 50 each way. A marker from a single list is credited to
#' the type with the widest gap.
#'
#' The last three rankers are random, and start from a pool: the `n_candidates` best probes of each
#' type by `"t_both"`. The elastic net (package glmnet) tries alpha from 0.1 to 1, and the forest
#' (package ranger) has 500 trees and tries `mtry` at 0.5, 1 and 2 times the square root of the
#' pool's size. Both are tuned by 3-fold cross-validation within types. In that tuning, each alpha
#' sees only the probes that the alpha below it used; the final net sees the whole pool. These three
#' rankers are by far the slowest, and their time grows with `n_candidates`.
#'
#' @section Guidance:
#' Guo and Teschendorff advise about 50 markers a type with gaps above 0.3. Hypomethylated markers
#' suit adult, differentiated cells; cord blood and progenitors may need `"gss_combined"`.
#' [summary()][summary.epiprism_panel] applies their advice to a panel, and [compare_panels()]
#' measures it.
#'
#' @section Input:
#' A probe with a missing value in any sample is left out. EPICv2 and MSA suffixes are set aside,
#' and replicate probes averaged. A type with under three samples gets the pooled t, with a warning.
#' A marker with a value far outside 0 to 1, such as the code -999, is an error.
#' For an atlas, with one sample of each type, use `test = FALSE`.
#'
#' @param x Beta values of sorted cells, probes in rows and samples in columns, in any form that
#'   [deconvolve()] takes.
#' @param cell_type The type of each sample: a vector (matched by name, if named), a table with a
#'   column `CellType` or the path of such a sample sheet, or the name of a sample column of a
#'   container or a GEO series matrix.
#' @param n The number of markers for each type. `Inf` takes all that are eligible.
#' @param ranker How to choose them; see Rankers.
#' @param types The types that get markers and a column, in order. By default, all. Samples of other
#'   types still count among B.
#' @param test,fdr Whether markers must be significant, and at what false discovery rate (Benjamini
#'   and Hochberg, over all probes, for each type).
#' @param equal_variance Whether t is pooled rather than Welch's.
#' @param df The degrees of freedom of Welch's t: Satterthwaite's, or `"n-2"` as in
#'   [ConstructDNAmPanel()], which passes far more probes by chance.
#' @param min_gap The least gap that a marker may have. It does not apply to ranking by F.
#' @param omit_empty Whether to leave out a type with no eligible probe, rather than stop.
#' @param centre Whether the panel holds each type's mean or its median.
#' @param array The array that the panel is for, as probe IDs, a manifest or its path; or a list of
#'   several. Only probes on all of them are ranked, which is better than subsetting a finished
#'   panel.
#' @param exclude Probes to leave out, such as polymorphic and cross-reactive ones: their IDs, or a
#'   table of them or its path. A published list needs no header, and several paths are joined.
#'   If a table has a column `MASK_general` or `mask`, only the rows that it flags are left out.
#' @param annotation A table or `GRanges` of probes with a column `chr`, or the path of a manifest.
#'   Probes on X and Y are left out.
#' @param detection_p Detection p-values, shaped like `x`. A probe with one above 0.05 is left out.
#' @param cpg_only Whether to leave out the probes that measure no CpG: CpH probes (`ch.`), SNPs
#'   (`rs`), somatic variants (`nv-`) and controls (`ctl_`).
#' @param n_candidates For the random rankers: the number of candidates for each type.
#' @param training For `"idol"`: known mixtures, as a list of `beta` (probes by mixtures) and
#'   `fractions` (mixtures by types). Without it, 12 mixtures are computed from the samples.
#' @param n_iterations For `"idol"`: the number of libraries to try, up to a million.
#' @param name A name for the panel.
#' @inheritParams deconvolve
#' @return An [epiprism_panel]. `as.matrix()` gives its centroids, and it has
#'   * `markers`: a row for each marker of each type, best first, with its `gap`, `direction`,
#'     `effect` (the absolute difference of means), `t` and unadjusted `p`;
#'   * `samples`: each sample's `cell_type` and its `mean` over the markers;
#'   * `probes`: how many probes were `ranked`, and how many each reason left out;
#'   * `variation`: how donors vary, and further markers, for the [weighted-method];
#'   * `ranker`, and for the random rankers what their `tuning` chose.
#' @references
#' Guo and Teschendorff (2026), on the gap specificity score.
#'
#' Salas et al. (2022) \doi{10.1038/s41467-021-27864-7}.
#'
#' Jaffe and Irizarry (2014), on minfi's library.
#' @seealso [sample_purity()], [compare_panels()], [marker_scores()]
#' @examples
#' set.seed(1)
#' sorted <- simulate_sorted_cells()
#' panel <- build_panel(sorted$beta, sorted$cell_type, n = 20)
#' panel
#' head(panel$markers)
#'
#' # An atlas has one sample of each type.
#' atlas <- as.matrix(get_panel("blood6_epic"))
#' build_panel(atlas, colnames(atlas), n = 10, test = FALSE)
#' @export
build_panel <- function(x, cell_type, n = 50, ranker = "gss_hypo", types = NULL, test = TRUE,
                        fdr = 0.05, equal_variance = FALSE, df = c("satterthwaite", "n-2"),
                        min_gap = -Inf, omit_empty = FALSE, centre = c("mean", "median"),
                        array = NULL, exclude = NULL, annotation = NULL, detection_p = NULL,
                        cpg_only = TRUE, n_candidates = 1000, training = NULL, n_iterations = 500,
                        name = NULL, scale = "auto", threads = NULL, assay = NULL) {
  n <- check_marker_count(n, "n")
  ranker <- check_ranker(ranker)
  options <- panel_options(mget(panel_option_names()))
  once_per_kind({
    cells <- prepare_cells(x, cell_type, options)
    further <- further_rankings(length(cells$types))
    choice <- choose_markers(cells, ranker, n, options, further)[[1L]]
    note_other_types(choice$cells)
    panel <- assemble_panel(choice, options)
    report_markers(panel, choice)
    panel
  })
}

check_marker_count <- function(n, arg) check_number(n, arg, min = 1, whole = TRUE, finite = FALSE)

panel_option_names <- function() {
  setdiff(names(formals(build_panel)), c("x", "cell_type", "n", "ranker"))
}

# build_panel()'s further arguments, checked, with its defaults for those not `given`.
panel_options <- function(given, allowed = panel_option_names()) {
  unknown <- setdiff(names(given) %||% character(length(given)), allowed)
  if (length(unknown) > 0L) {
    abort(
      "argument", "%s is not among the named options of build_panel() that apply here: %s.",
      enumerate(ifelse(nzchar(unknown), unknown, "An unnamed argument")), toString(allowed)
    )
  }
  absent <- setdiff(panel_option_names(), names(given))
  options <- c(given, lapply(formals(build_panel)[absent], eval))
  for (flag in c("test", "equal_variance", "omit_empty", "cpg_only")) {
    options[[flag]] <- check_flag(options[[flag]], flag)
  }
  options$fdr <- check_number(options$fdr, "fdr", 0, 1)
  options$df <- check_choice(options$df, c("satterthwaite", "n-2"), "df")
  options$min_gap <- check_number(options$min_gap, "min_gap", finite = FALSE)
  options$centre <- check_choice(options$centre, c("mean", "median"), "centre")
  options$n_candidates <- check_count(options$n_candidates, "n_candidates", min = 2)
  options$n_iterations <- check_idol_iterations(options$n_iterations, "n_iterations")
  options$threads <- resolve_threads(options$threads)
  check_training(options$training, "training")
  if (!is.null(options$name)) check_string(options$name, "name")
  options
}

prepare_cells <- function(x, cell_type, options) {
  data <- as_methylation(x, "x", options$scale, threads = options$threads, assay = options$assay)
  labels <- sample_types(cell_type, x, data)
  types <- options$types %||% intersect(trimws(levels(cell_type) %||% labels), labels)
  if (is.atomic(types)) types <- trimws(types)
  types_arg <- if (is.null(options$types)) "cell_type" else "types"
  filter_probes(as_sorted_cells(data, labels, types, types_arg), options)
}

# A choice of markers, as a panel. If it was made with further_rankings(), that has its variation.
assemble_panel <- function(choice, options) {
  cells <- choice$cells
  rows <- unlist(choice$rows, use.names = FALSE)
  candidates <- unique(c(rows, unlist(choice$further, use.names = FALSE)))
  check_marker_memory(length(rows) + length(candidates), cells$data, "`n`")
  read <- probe_values(cells$data, candidates, options$threads)
  values <- read[seq_along(unique(rows)), , drop = FALSE]
  on_beta <- check_marker_scale(values, cells)
  by_type <- is_by_type(choice$ranker)
  kept <- cells$types
  if (by_type || sum(lengths(choice$rows)) == 0L) {
    remedies <- "or relax `fdr`, `min_gap` or `test`"
    kept <- types_with_markers(
      lengths(choice$rows), options$omit_empty, "omit_empty = TRUE", remedies
    )
  }
  check_enough_probes(nrow(values), length(kept))
  learn <- rankers[[choice$ranker]]$learn
  if (!is.null(learn)) {
    learnt <- do.call(learn, list(values, cells, choice$n * length(kept), options))
    rows <- unique(rows)[learnt$chosen]
    values <- values[learnt$chosen, , drop = FALSE]
  }
  type <- if (by_type) rep(seq_along(choice$rows), lengths(choice$rows)) else integer()
  markers <- marker_table(values[match(rows, unique(rows)), , drop = FALSE], choice, type)
  used <- which(!is.na(cells$labels))
  panel <- new_panel(
    type_centres(values, cells, options$centre)[, kept, drop = FALSE], markers,
    options$name %||% sprintf(
      "%s markers from %s", choice$ranker, count_of(length(used), "sample")
    ),
    ranker = choice$ranker, on_beta = on_beta, tuning = if (!is.null(learn)) learnt$tuning,
    samples = list2DF(list(
      sample = labels_at(cells$data$samples, used), cell_type = cells$labels[used],
      mean = unname(colMeans(values)[used])
    )),
    probes = c(ranked = choice$counts$complete, cells$removed, missing = choice$counts$incomplete)
  )
  if (length(choice$further) == 0L) {
    return(panel)
  }
  further <- read[match(setdiff(unlist(choice$further), rows), candidates), , drop = FALSE]
  with_variation(panel, values, further, cells, options)
}

check_enough_probes <- function(probes, types) {
  if (probes < types) {
    abort(
      "markers", "The markers are only %s, which cannot tell %d cell types apart. Raise `n`.",
      count_of(probes, "distinct probe"), types
    )
  }
}

marker_table <- function(values, choice, type) {
  scores <- as.data.frame(score_probes(values, choice$design, type))
  list2DF(list(
    probe = rownames(values), cell_type = choice$cells$types[scores$type], gap = scores$gap,
    direction = c("hypo", "hyper")[1L + (scores$difference > 0)], effect = abs(scores$difference),
    t = scores$t, p = scores$p
  ))
}

report_markers <- function(panel, choice) {
  if (is_by_type(choice$ranker)) {
    report_shortfall(lengths(choice$rows), choice$n, if (is_minfi(choice$ranker)) warn else note)
  }
  if (rankers[[choice$ranker]]$statistic == "gap") {
    report_negative_gaps(panel$markers$gap, panel$markers$cell_type, "min_gap = 0")
  }
  weak <- weak_types(panel)
  if (panel$on_beta && length(weak) > 0L) {
    note(
      "weak", "%s weak markers (median gap of %.1f or less): %s. See summary() of the panel.",
      count_of(length(weak), "cell type has", "cell types have"), strong_gap, enumerate(weak, 20L)
    )
  }
}
