#' Screen CpGs for population scores, cohort by cohort
#'
#' The first two steps of [train_population_scores()], for cohorts that can exchange summary tables
#' but not samples. Each runs `screen_population_cpgs()` and shares the result;
#' `combine_population_screens()` meta-analyses the tables.
#'
#' The screen regresses each genetic component on one CpG and the covariates, by least squares. A
#' missing beta value removes that sample for that CpG alone. The meta-analysis is of a common
#' effect, weighted by inverse variance, over the cohorts that have the CpG. Its p-values are
#' adjusted by the Benjamini-Hochberg method, for each component.
#'
#' @inheritParams train_population_scores
#' @param test The names or numbers of samples to leave out, so that they can test the scores.
#' @param screens A result of `screen_population_cpgs()`, the path of a text file that holds one, or
#'   a list or vector of either. A table from other software needs a column of probe IDs and the
#'   columns `component`, `estimate` and `se`, and `cohort` if it holds several. Its estimate must
#'   be the slope of the component on the CpG, not the reverse.
#' @param columns The names of any columns that are not recognised, by role, such as
#'   `c(component = "axis", estimate = "slope")`. The estimate and `se` must agree with any z or p.
#' @inheritParams read_beta
#' @return `screen_population_cpgs()` gives a data frame of `cohort`, `probe`, `component`,
#'   `estimate` and `se`, without the CpGs that have no residual variance in a cohort.
#'
#'   `combine_population_screens()` gives a data frame of `probe`, `component`, the number of
#'   `cohorts`, `estimate`, `se`, `p` and `fdr`, which `train_population_scores()` takes as
#'   `screen`.
#' @references Wang et al. (2026) \doi{10.1093/bib/bbag142}.
#' @examples
#' set.seed(1)
#' study <- simulate_cohorts(n = 400, n_probes = 300, n_cohorts = 2)
#' screens <- lapply(split(colnames(study$beta), study$cohort), function(people) {
#'   screen_population_cpgs(study$beta[, people], study$pcs, study$covariates[c("age", "sex")])
#' })
#' combined <- combine_population_screens(screens)
#' table(combined$component, passed = combined$fdr < 0.05)
#' @export
screen_population_cpgs <- function(x, pcs, covariates = NULL, cohort = NULL, test = NULL,
                                   scale = "auto", threads = NULL,
                                   BPPARAM = NULL, assay = NULL, # nolint: object_name_linter.
                                   absent = c("stop", "drop")) {
  refuse_random_test(test)
  once_per_kind({
    study <- as_population_study(
      x, pcs, covariates, cohort, character(), test, scale, threads, assay, absent
    )
    screens <- screen_cohorts(study, threads, BPPARAM)
    components <- colnames(study$pcs)
    parts <- Map(function(screen, number) {
      fitted <- which(screen$se > 0, arr.ind = TRUE, useNames = FALSE)
      list2DF(list(
        cohort = as_factor_of(rep(number, nrow(fitted)), names(screens)),
        probe = screen$probes[fitted[, 1L]], component = as_factor_of(fitted[, 2L], components),
        estimate = screen$estimate[fitted], se = screen$se[fitted]
      ))
    }, screens, seq_along(screens))
    bind_rows(parts)
  })
}

as_factor_of <- function(codes, levels) structure(codes, levels = levels, class = "factor")

refuse_random_test <- function(test) {
  if (is_share(test) && test != 0) {
    abort(
      "argument",
      paste(
        "A separate screen and the training must leave out the same samples, or the accuracy is",
        "overstated. Give their names as `test` in both calls, or hold out none with test = 0."
      )
    )
  }
}

#' @rdname screen_population_cpgs
#' @export
combine_population_screens <- function(screens, encoding = "UTF-8", threads = NULL, sep = NULL,
                                       dec = NULL, skip = NULL, columns = NULL) {
  once_per_kind({
    screens <- as_screens(screens, columns, encoding, sep, dec, skip)
    components <- unique(unlist(lapply(screens, function(screen) colnames(screen$estimate))))
    combine <- screen_combiner(screens, threads)
    bind_rows(lapply(seq_along(components), function(k) {
      table <- combine(components[k])
      component <- as_factor_of(rep(k, nrow(table)), components)
      list2DF(c(table[1L], list(component = component), table[-1L]))
    }))
  })
}

# For each cohort: `probes`; `estimate` and `se`, probes by components; and the covariates that
# were `dropped`.
screen_cohorts <- function(study, threads, cluster) {
  cohorts <- training_by_cohort(study)
  models <- lapply(cohorts, function(rows) {
    kept <- recorded(study$covariates, rows)
    design <- full_rank_design(study$covariates[kept], rows)
    list(
      design = design, samples = study$column[rows], pcs = study$pcs[rows, , drop = FALSE],
      dropped = c(setdiff(names(study$covariates), kept), attr(design, "dropped"))
    )
  })
  source <- vapply(cohorts, function(rows) study$source[rows[1L]], 0L)
  screens <- models
  for (i in unique(source)) {
    own <- source == i
    screens[own] <- screen_source(study$sources[[i]], models[own], threads, cluster)
  }
  report_screens(screens)
  screens
}

screen_source <- function(source, models, threads, cluster) {
  shares <- scan_shares(source, cluster, screen_rows, models, threads)
  blocks <- unlist(shares, recursive = FALSE)
  warn_infinite(sum_over(unlist(blocks, recursive = FALSE), "infinite"), source$arg)
  lapply(seq_along(models), function(i) {
    fit <- join_fits(lapply(blocks, `[[`, i))
    colnames(fit$slope) <- colnames(fit$slope_se) <- colnames(models[[i]]$pcs)
    list(
      probes = source$probes, estimate = fit$slope, se = fit$slope_se, dropped = models[[i]]$dropped
    )
  })
}

# For each block, the fit of each cohort. Data on disk are read once for all their cohorts.
screen_rows <- function(source, models, threads) {
  label <- "Screening CpGs"
  tasks <- lapply(models, function(model) {
    linear_task(model$design, integer(), model$samples, model$pcs)
  })
  map_blocks(source, function(values, rows) {
    lapply(tasks, fit_rows, data = as_block(source, values, rows), threads = threads, label = label)
  }, label)
}

report_screens <- function(screens) {
  dropped <- Filter(nzchar, dropped_covariates(screens))
  if (length(dropped) > 0L) {
    note(
      "left_out", "The screen left out covariates that are absent, constant or aliased: %s.",
      enumerate(sprintf("%s (%s)", dropped, names(dropped)))
    )
  }
  empty <- vapply(screens, function(screen) all(is.na(screen$se)), NA)
  if (any(empty)) {
    (if (all(empty)) abort else warn)(
      "design", "No CpG could be fitted in %s: %s. Each needs more samples than covariates.",
      count_of(sum(empty), "cohort"), enumerate(names(screens)[empty])
    )
  }
}

dropped_covariates <- function(screens) vapply(screens, function(s) toString(s$dropped), "")

# A function from a component's name to its meta-analysis, a row for each CpG that a cohort has.
screen_combiner <- function(screens, threads) {
  own <- lapply(screens, `[[`, "probes")
  same <- all(vapply(own, identical, NA, own[[1L]]))
  probes <- if (same) own[[1L]] else unique(unlist(own, use.names = FALSE))
  places <- lapply(own, function(ids) if (same) seq_along(ids) else match(probes, ids))
  function(component) {
    field <- function(name) {
      Map(function(screen, rows) {
        values <- screen[[name]]
        unname(values[rows, match(component, colnames(values))])
      }, screens, places)
    }
    fit <- meta_rows(field("estimate"), field("se"), "common", threads)
    table <- list(
      probe = probes, cohorts = fit$k, estimate = fit$common, se = fit$common_se, p = fit$common_p,
      fdr = adjust_p(fit$common_p, threads = threads)
    )
    list2DF(if (all(fit$k > 0L)) table else lapply(table, `[`, fit$k > 0L))
  }
}
