#' epiprism: from methylation values to findings
#'
#' Build a reference panel from sorted cells with [build_panel()], or take an embedded one from
#' [list_panels()], and estimate the cell fractions of mixed samples with [deconvolve()].
#' Adjust an [ewas()] for those fractions, and for ancestry with [train_population_scores()]. Test
#' genetically predicted methylation with [mwas()], on published models or from [train_mwas()].
#' Scripts written for EpiDISH run on [epidish()] and its companions.
#'
#' @section Threads:
#' Functions that can use several cores take `threads`. Its default is the option
#' `epiprism.threads`, or else every core that the process may use: at most 2 under
#' `R CMD check`, and 1 inside a parallel worker. Results never depend on it. Long calls stop
#' on Ctrl-C, and show their progress unless `options(cli.progress_show_after = Inf)` is set.
#'
#' @section Conditions:
#' Every error, warning and note has the class `epiprism_error`, `epiprism_warning` or
#' `epiprism_note`, and a second class that names its kind, such as `epiprism_overlap` or
#' `epiprism_scale`. A call gives at most one condition of each kind, however many samples it
#' concerns.
#'
#' @useDynLib epiprism, .registration = TRUE
#' @keywords internal
"_PACKAGE"

# ggplot2 supplies this pronoun inside aes(). Importing it would load ggplot2 with the package.
utils::globalVariables(".data")
