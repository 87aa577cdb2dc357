# The sizes that Salas et al. (2022) tried.
salas_sizes <- c(seq(250, 1100, 50), seq(1200, 2000, 100), 2500, 3000)

#' Run IDOL for a range of library sizes
#'
#' Runs the search of [IDOLoptimize()] for each size, and judges each winner on the training
#' mixtures and on held-out ones. Choose a size by the held-out figures.
#'
#' @param candidates The result of [CandidateDMRFinder.v2()], or a panel to draw from.
#' @param training,held_out Known mixtures, each as a list of `beta` (probes by mixtures) and
#'   `fractions` (mixtures by types, as fractions or percentages).
#' @param sizes The library sizes. By default those of Salas et al., from 250 to 3,000, as far as
#'   the candidates reach.
#' @param n_iterations The number of libraries to try for each size, up to a million.
#' @param method Passed to [deconvolve()] to judge the winners.
#' @inheritParams deconvolve
#' @return An [epiprism_comparison], with a row for each `set` of mixtures and `size`. Its RMSE is
#'   the usual one, of fractions. The library of size 300 is `$panels$training_300`.
#' @references Salas et al. (2022) \doi{10.1038/s41467-021-27864-7}.
#' @examples
#' set.seed(1)
#' sorted <- simulate_sorted_cells()
#' info <- data.frame(CellType = sorted$cell_type)
#' candidates <- CandidateDMRFinder.v2(unique(info$CellType), sorted$beta, info, M = 30)
#' mix <- function() simulate_mixtures(sorted$beta, 8, sorted$cell_type)
#' scanned <- scan_idol_sizes(candidates, mix(), mix(), c(30, 60, 120), n_iterations = 50)
#' scanned
#' plot(scanned)
#' @export
scan_idol_sizes <- function(candidates, training, held_out = NULL, sizes = NULL,
                            n_iterations = 500, method = "cp", scale = "auto", threads = NULL,
                            assay = NULL) {
  check_training(training %||% list(), "training")
  check_training(held_out, "held_out")
  n_iterations <- check_idol_iterations(n_iterations, "n_iterations")
  threads <- resolve_threads(threads)
  judging <- list(method = check_method(method), scale = scale, threads = threads, assay = assay)
  sets <- Filter(Negate(is.null), list(training = training, held_out = held_out))
  args <- lapply(stats::setNames(nm = names(sets)), paste0, c("$beta", "$fractions"))
  once_per_kind({
    centroids <- candidate_centroids(candidates, "candidates")
    problem <- idol_problem(
      centroids, training$beta, training$fractions, args[[1L]], threads, scale, assay
    )
    judge <- function(panels) {
      Map(function(set, args) {
        estimates_on_mixtures(panels, set$beta, set$fractions, colnames(centroids), judging, args)
      }, sets, args)
    }
    sizes <- library_sizes(sizes, problem)
    # Faults in the held-out mixtures should show before the search, and not after it.
    trial <- hushed(judge(list(panel_from_centroids(problem$centroids, "candidates"))))
    for (outcome in do.call(c, trial)) if (has_failed(outcome)) stop(outcome)
    panels <- idol_panels(problem, sizes, n_iterations, threads)
    keys <- data.frame(set = rep(names(sets), each = length(sizes)), size = sizes)
    estimates <- do.call(c, unname(judge(panels)))
    new_comparison(keys, rep(panels, length(sets)), estimates, "known mixtures", method)
  })
}

library_sizes <- function(sizes, problem) {
  reachable <- salas_sizes[salas_sizes <= max(salas_sizes[1L], nrow(problem$centroids))]
  sizes <- check_each(sizes %||% reachable, check_count, "sizes")
  for (size in sizes) check_library_size(size, problem, "One of `sizes`")
  sizes
}

idol_panels <- function(problem, sizes, n_iterations, threads) {
  report <- progress_reporter("Scanning library sizes", environment())
  lapply(seq_along(sizes), function(i) {
    report(sum(sizes[seq_len(i - 1L)]), sum(sizes))
    attempt({
      chosen <- idol_search(problem, sizes[i], n_iterations, threads)$chosen
      name <- sprintf("IDOL library of %s", count_of(sizes[i], "probe"))
      panel_from_centroids(problem$centroids[chosen, , drop = FALSE], name)
    })
  })
}
