# Judging several panels on the same mixtures. A panel that cannot be built or fitted is carried
# along as its error, so that the others go on.

attempt <- function(expr) tryCatch(expr, epiprism_error = identity)

has_failed <- function(x) inherits(x, "epiprism_error")

# For steps that repeat what the user has been told, or whose data are computed here.
hushed <- function(expr) {
  withCallingHandlers(
    expr,
    epiprism_warning = function(condition) tryInvokeRestart("muffleWarning"),
    epiprism_note = function(condition) tryInvokeRestart("muffleMessage")
  )
}

# Every probe that deconvolving on any of `panels` may use.
probes_of <- function(panels) {
  ids <- function(panel) c(rownames(panel$centroids), rownames(panel$variation$centroids))
  unique(unlist(lapply(Filter(is_panel, panels), ids)))
}

# For each panel, its estimates beside the truth. `values` has the rows of probes_of().
estimates_for <- function(panels, values, known, method, threads) {
  report <- progress_reporter("Judging panels", environment())
  lapply(seq_along(panels), function(i) {
    report(i - 1L, length(panels))
    if (has_failed(panels[[i]])) {
      return(panels[[i]])
    }
    attempt({
      fit <- judged_fit(values, panels[[i]], method, threads = threads)
      paired_estimates(fit$fractions, known)
    })
  })
}

# The same, on known mixtures in any form. They are read once for all the panels.
estimates_on_mixtures <- function(panels, mixtures, truth, types, judging,
                                  args = c("mixtures", "truth")) {
  ids <- probes_of(panels)
  data <- as_methylation(
    mixtures, args[1L], judging$scale, ids, NULL, judging$threads, judging$assay
  )
  known <- as_truth(truth, data, types, judging$sums, args[2L])
  values <- marker_values(data, ids, "the panels", judging$threads)$values
  estimates_for(panels, values, known, judging$method, judging$threads)
}

# Deals donors, in random order, to the fold that has fewest samples of their types.
assign_folds <- function(labels, donors, folds) {
  type <- match(labels, unique(labels))
  counts <- matrix(0L, max(type), folds)
  fold <- integer(length(labels))
  by_donor <- split(seq_along(labels), match(donors, donors))
  for (samples in by_donor[sample.int(length(by_donor))]) {
    chosen <- order(colSums(counts[type[samples], , drop = FALSE]), colSums(counts))[1L]
    fold[samples] <- chosen
    counts[, chosen] <- counts[, chosen] + tabulate(type[samples], nrow(counts))
  }
  fold
}

as_donors <- function(donor, x, cell_type, data) {
  if (is.null(donor)) {
    return(seq_len(data$n_samples))
  }
  sample_labels(donor, data, "donor", list(cell_type, own_sample_table(x)))
}

# The samples that each fold holds out. A type that would have none left keeps them.
held_out_samples <- function(cells, donors, folds) {
  # A fold needs two types to mix, so the second best supplied type limits their number.
  supply <- vapply(cells$types, function(type) length(unique(donors[cells$labels == type])), 0L)
  fold <- assign_folds(cells$labels, donors, min(folds, max(2L, sort(supply, TRUE)[2L])))
  held <- lapply(
    sort(unique(fold)), function(k) fold == k & cells$labels %in% cells$labels[fold != k]
  )
  held <- Filter(function(out) length(intersect(cells$labels[out], cells$types)) >= 2L, held)
  if (length(held) == 0L) {
    abort(
      "replicates",
      "Cross-validation needs two cell types with two donors each. Give `mixtures` and `truth`."
    )
  }
  untested <- setdiff(cells$types, cells$labels[Reduce(`|`, held)])
  if (length(untested) > 0L) {
    warn(
      "untested", "No donor could be held out for %s: %s. The figures say nothing about them.",
      count_of(length(untested), "cell type"), enumerate(untested, 20L)
    )
  }
  held
}

abort_fold <- function(cause) {
  abort("replicates", "Too few samples are left once a fold is held out. %s", cause$message)
}

# Each fold builds the panels afresh without its donors, and mixes those donors.
estimates_by_fold <- function(cells, build, judging) {
  held <- held_out_samples(cells, judging$donor, judging$n_folds)
  by_fold <- lapply(seq_along(held), function(k) {
    only <- function(kept) replace(cells, "labels", list(replace(cells$labels, !kept, NA)))
    rest <- only(!held[[k]])
    panels <- tryCatch(hushed(build(rest, judging$weighted)), epiprism_replicates = abort_fold)
    if (all(vapply(panels, has_failed, NA))) {
      return(panels)
    }
    values <- values_named(cells, probes_of(panels), judging$threads)
    mixed <- mix_samples(values, only(held[[k]]), judging$n_mixtures, noise = 0)
    colnames(mixed$beta) <- paste0("fold", k, "_", colnames(mixed$beta))
    types <- intersect(cells$types, colnames(mixed$fractions))
    known <- list(
      fractions = mixed$fractions[, types, drop = FALSE],
      members = as.list(stats::setNames(nm = types))
    )
    hushed(estimates_for(panels, mixed$beta, known, judging$method, judging$threads))
  })
  do.call(Map, c(list(function(...) Find(has_failed, list(...)) %||% rbind(...)), by_fold))
}

check_method <- function(method) check_choice(method, eval(formals(deconvolve)$method), "method")

# The settings that compare_panels() and compare_rank_windows() share, checked.
judging_options <- function(mixtures, truth, method, sums, donor, n_folds, n_mixtures, options) {
  if (is.null(mixtures) != is.null(truth)) {
    abort("argument", "Give both `mixtures` and `truth`, or neither for cross-validation.")
  }
  method <- check_method(method)
  list(
    mixtures = mixtures, truth = truth, method = method, weighted = method == "weighted",
    sums = sums, donor = donor, n_folds = check_count(n_folds, "n_folds", 2, 1000),
    n_mixtures = check_count(n_mixtures, "n_mixtures", 3, 1e5), scale = options$scale,
    threads = options$threads, assay = where_present(options$assay)
  )
}

# A comparison of the panels that `build(cells, whole)` gives, one for each row of `keys`. A `whole`
# panel has its variation, which the weighted method needs, as does any panel meant `for_use`.
judge_panels <- function(x, cell_type, options, build, keys, judging, for_use = FALSE) {
  cells <- prepare_cells(x, cell_type, options)
  judging$donor <- as_donors(judging$donor, x, cell_type, cells$data)
  panels <- build(cells, for_use || judging$weighted)
  if (all(vapply(panels, has_failed, NA))) stop(panels[[1L]])
  if (is.null(judging$mixtures)) {
    estimates <- estimates_by_fold(cells, build, judging)
    basis <- "computed mixtures of held-out donors"
  } else {
    estimates <- estimates_on_mixtures(
      panels, judging$mixtures, judging$truth, cells$types, judging
    )
    basis <- "known mixtures"
  }
  new_comparison(keys, panels, estimates, basis, judging$method)
}
