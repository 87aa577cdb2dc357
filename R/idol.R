# IDOL (Koestler et al. 2016): a random search that favours the probes without which known
# mixtures are recovered less well.

# list(centroids, values, percent): the candidates that the mixtures have, the mixtures' values
# there, and their composition. `args` names the mixtures and the truth.
idol_problem <- function(centroids, mixtures, truth, args, threads, scale = "auto", assay = NULL) {
  reference <- list(centroids = centroids, name = "the candidate set")
  centroids <- usable_centroids(reference)
  data <- as_methylation(mixtures, args[1L], scale, rownames(centroids), NULL, threads, assay)
  data$published <- args[2L] == "trainingCovariates"
  percent <- idol_truth(truth, data, colnames(centroids), args[2L])
  matched <- marker_values(data, rownames(centroids), reference$name, threads)
  seen <- rowSums(is.finite(matched$values)) > 0L
  absent <- rownames(centroids)[setdiff(seq_len(nrow(centroids)), matched$found[seen])]
  if (length(absent) > 0L) {
    note(
      "coverage", "Removed %s of the %s, which `%s` lacks: %s.",
      with_commas(length(absent)), count_of(nrow(centroids), "candidate"), args[1L],
      enumerate(absent)
    )
  }
  centroids <- centroids[matched$found[seen], , drop = FALSE]
  estimator <- cp_estimator("free")
  check_identifiable(centroids, nrow(reference$centroids), reference$name, args[1L], estimator)
  values <- matched$values[seen, , drop = FALSE]
  scaled <- common_scale(values, centroids, data, reference, estimator)
  unusable <- union(scaled$off_scale, which(colSums(is.finite(values)) <= ncol(centroids)))
  if (length(unusable) > 0L) {
    abort(
      "samples", "`%s` has %s without enough beta values at the candidates: %s. Remove them.",
      args[1L], count_of(length(unusable), "mixture"), enumerate(labels_at(data$samples, unusable))
    )
  }
  list(centroids = scaled$centroids, values = scaled$values, percent = percent)
}

# The composition of each mixture in percent, with the columns of `types`.
idol_truth <- function(truth, data, types, arg) {
  truth <- truth_table(truth, data, arg)
  truth <- known_fractions(truth, !is.na(match_types(names(truth), types)), arg)
  rownames(truth) <- data$samples
  column <- match_types(types, colnames(truth))
  if (anyNA(column)) {
    abort(
      "labels", "`%s` has no column for %s: %s. IDOL needs the true share of every type.",
      arg, count_of(sum(is.na(column)), "cell type"), enumerate(types[is.na(column)], 20L)
    )
  }
  truth <- truth[, column, drop = FALSE]
  check_idol_truth(truth, types, arg)
  if (all(rowSums(truth) <= 1.5)) {
    if (arg == "trainingCovariates") {
      note("scale", "`%s` holds fractions, which were multiplied by 100.", arg)
    }
    truth <- 100 * truth
  }
  truth
}

check_idol_truth <- function(truth, types, arg) {
  if (nrow(truth) < 3L) {
    abort(
      "samples", "IDOL compares correlations, which need 3 mixtures or more, but `%s` has %d.",
      arg, nrow(truth)
    )
  }
  if (!all(is.finite(truth))) {
    abort(
      "missing", "`%s` has %s. Remove the mixtures whose composition is not fully known.",
      arg, count_of(sum(!is.finite(truth)), "missing value")
    )
  }
  check_share_range(truth, arg)
  constant <- apply(truth, 2L, function(share) all(share == share[1L]))
  if (any(constant)) {
    abort(
      "constant", "`%s` is the same in every mixture for %s: %s. Add mixtures in which they vary.",
      arg, count_of(sum(constant), "cell type"), enumerate(types[constant], 20L)
    )
  }
}

# The papers run 500.
check_idol_iterations <- function(count, arg) check_count(count, arg, max = 1e6)

check_library_size <- function(size, problem, what) {
  limits <- dim(problem$centroids)
  if (size > limits[1L] || size <= limits[2L]) {
    abort(
      "argument", "%s is %s. It must be above the %d cell types, and at most the %s.",
      what, with_commas(size), limits[2L], count_of(limits[1L], "candidate")
    )
  }
}

try_library <- function(problem, drawn, threads) {
  rust(
    wrap__try_library, centroids = problem$centroids, mixtures = problem$values,
    truth = problem$percent, drawn = drawn, runtime = runtime(threads)
  )
}

# list(chosen, rmse, r2, best): the rows of the best library, each iteration's accuracy, and which
# iteration won. A library wins only if neither its RMSE nor its R2 is worse than the last winner's.
idol_search <- function(problem, size, iterations, threads) {
  candidates <- nrow(problem$centroids)
  chance <- rep(1 / candidates, candidates)
  rmse <- r2 <- numeric(iterations)
  best <- list(rmse = Inf, r2 = 0)
  report <- progress_reporter("Optimising the library", environment())
  for (i in seq_len(iterations)) {
    drawn <- sample.int(candidates, size, prob = chance)
    trial <- try_library(problem, drawn, threads)
    chance[drawn] <- chance[drawn] * trial$multipliers
    # In a very long search a chance could fall to 0, leaving too few probes to draw.
    chance <- pmax.int(chance / sum(chance), .Machine$double.xmin)
    rmse[i] <- trial$rmse
    r2[i] <- trial$r2
    if (isTRUE(trial$rmse <= best$rmse && trial$r2 >= best$r2)) {
      best <- list(rmse = trial$rmse, r2 = trial$r2, drawn = drawn, iteration = i)
    }
    report(i, iterations)
  }
  failed <- is.na(rmse)
  if (any(failed)) {
    (if (all(failed)) abort else warn)(
      "collinear", "%s of the %s drawn could not tell the cell types apart. Draw larger ones.",
      with_commas(sum(failed)), count_of(iterations, "library", "libraries")
    )
  }
  list(
    chosen = best$drawn, rmse = replace(rmse, failed, NA), r2 = replace(r2, failed, NA),
    best = best$iteration
  )
}

# The centroids of a candidate set, in its order; or those of a panel.
candidate_centroids <- function(candidates, arg) {
  if (!is.list(candidates) || is.null(candidates[["candidateSet"]])) {
    return(as_reference(candidates, arg)$centroids)
  }
  centroids <- as_reference(candidates[["coefEsts"]], paste0(arg, "$coefEsts"))$centroids
  ids <- unique(as.character(candidates[["candidateSet"]]))
  absent <- setdiff(ids, rownames(centroids))
  if (length(absent) > 0L) {
    abort(
      "overlap", "`%s$coefEsts` has no row for %s: %s. Keep its two parts in step.",
      arg, count_of(length(absent), "candidate"), enumerate(absent)
    )
  }
  centroids[ids, , drop = FALSE]
}
