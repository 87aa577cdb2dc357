#' Find candidates for IDOL
#'
#' For each cell type, takes the `M` probes with the largest t against the other types and the `M`
#' with the smallest. There is no test of significance.
#'
#' The arguments and numbers are those of the IDOL package, which rounds the data to 32 bits for t.
#' Probes with missing values are left out, and types are sorted alphabetically with case ignored,
#' so that the result is the same in every locale.
#'
#' @param cellTypes The cell types, in the order of the result's columns. Samples of other types are
#'   removed.
#' @param referenceBetas Beta values of sorted cells, probes by samples, in any form that
#'   [deconvolve()] takes.
#' @param referenceCovars A table with a row for each sample and a column `CellType`.
#' @param M The number of probes for each type in each direction.
#' @param equal.variance Whether t is pooled rather than Welch's.
#' @inheritParams deconvolve
#' @return A list: `candidateSet`, the IDs without repeats, with the types in sorted order (level
#'   order for a factor); and `coefEsts`, each type's mean at those probes.
#' @references Koestler et al. (2016) \doi{10.1186/s12859-016-0943-7}.
#' @seealso [IDOLoptimize()]
#' @examples
#' set.seed(1)
#' sorted <- simulate_sorted_cells()
#' info <- data.frame(CellType = sorted$cell_type)
#' candidates <- CandidateDMRFinder.v2(unique(info$CellType), sorted$beta, info, M = 20)
#' head(candidates$coefEsts)
#' @export
# nolint start: object_name_linter.
CandidateDMRFinder.v2 <- function(cellTypes, referenceBetas, referenceCovars, M = 150,
                                  equal.variance = FALSE, threads = NULL) {
  # nolint end
  size <- check_count(M, "M")
  pooled <- check_flag(equal.variance, "equal.variance")
  data <- as_methylation(referenceBetas, "referenceBetas", threads = threads)
  labels <- published_labels(referenceCovars, data, "referenceCovars")
  cells <- without_other_types(as_sorted_cells(data, labels, cellTypes, "cellTypes"))
  check_replicates(cells, pooled, "equal.variance = TRUE")

  ends <- lapply(c("hyper", "hypo"), function(end) ranking("t", end, size, signed = FALSE))
  design <- t_design(cells, pooled, single_precision = TRUE)
  found <- rank_probes(cells, design, ends, threads = threads)
  if (size > found$complete) {
    abort(
      "argument", "`M` is %s, but `referenceBetas` has only %s. Ask for fewer.",
      with_commas(size), count_of(found$complete, "complete probe")
    )
  }
  given <- sample_frame(referenceCovars, "referenceCovars")$CellType
  visited <- intersect(levels(given) %||% alphabetical(cells$types), cells$types)
  rows <- join_lists(found$rows)[visited]
  check_marker_memory(min(sum(lengths(rows)), data$n_probes), data, "`M`")
  values <- probe_values(cells$data, unique(unlist(rows, use.names = FALSE)), threads)
  check_marker_scale(values, cells)
  list(candidateSet = rownames(values), coefEsts = type_centres(values, cells))
}

# As an English locale sorts (Neu before NK), whatever the user's locale.
alphabetical <- function(labels) {
  lower <- lower_case(enc2utf8(labels))
  labels[order(lower, enc2utf8(labels), decreasing = c(FALSE, TRUE), method = "radix")]
}

#' Optimise a library on known mixtures
#'
#' IDOL draws a library from the candidates, estimates the composition of the training mixtures by
#' non-negative least squares, and leaves out each probe in turn. Probes whose loss hurts become
#' more likely to be drawn. The same seed gives the libraries of the IDOL package.
#'
#' A library becomes the best if its RMSE is no higher and its R2 no lower than those of the best so
#' far. IDOL's RMSE is in percentage points, and divides the sum of squares by the number of types
#' only: it is the usual RMSE times the square root of the number of mixtures.
#'
#' A search on few mixtures can fit their noise. Judge the library on others, with
#' [panel_accuracy()]; [scan_idol_sizes()] does so for a range of sizes.
#'
#' @section Differences from the IDOL package:
#' * It writes no files and prints nothing.
#' * Named rows of `trainingCovariates` are aligned with the mixtures by name, and fractions are
#'   converted to percentages.
#' * Candidates that `trainingBetas` lacks are removed first.
#' * Estimates are non-negative with two cell types too.
#'
#' @param candDMRFinderObject The result of [CandidateDMRFinder.v2()].
#' @param trainingBetas Beta values of three mixtures or more, probes by mixtures, in any form that
#'   [deconvolve()] takes.
#' @param trainingCovariates Their composition in percent: a table with a column for each type.
#' @param libSize The number of probes in a library.
#' @param maxIt The number of libraries to try, up to a million.
#' @param numCores The most threads to use. It never changes the result.
#' @return A list: the IDs of the `IDOL Optimized Library`, its `IDOL Optimized CoefEsts` (a panel
#'   for [deconvolve()]), the `RMSE` and `R2` of each iteration, the `Number of Iterations` and the
#'   `LibrarySize`.
#' @references Koestler et al. (2016) \doi{10.1186/s12859-016-0943-7}.
#' @examples
#' set.seed(1)
#' sorted <- simulate_sorted_cells()
#' info <- data.frame(CellType = sorted$cell_type)
#' candidates <- CandidateDMRFinder.v2(unique(info$CellType), sorted$beta, info, M = 30)
#' mixed <- simulate_mixtures(sorted$beta, 12, sorted$cell_type)
#' best <- IDOLoptimize(candidates, mixed$beta, 100 * mixed$fractions, libSize = 60, maxIt = 100)
#' best$RMSE[c(1, 100)]
#' @export
# nolint start: object_name_linter.
IDOLoptimize <- function(candDMRFinderObject, trainingBetas, trainingCovariates, libSize = 300,
                         maxIt = 500, numCores = 4) {
  # nolint end
  size <- check_count(libSize, "libSize")
  iterations <- check_idol_iterations(maxIt, "maxIt")
  threads <- min(check_count(numCores, "numCores"), resolve_threads(NULL))
  centroids <- candidate_centroids(candDMRFinderObject, "candDMRFinderObject")
  problem <- once_per_kind(idol_problem(
    centroids, trainingBetas, trainingCovariates, c("trainingBetas", "trainingCovariates"), threads
  ))
  check_library_size(size, problem, "`libSize`")
  search <- idol_search(problem, size, iterations, threads)
  library <- rownames(problem$centroids)[search$chosen]
  list(
    `IDOL Optimized Library` = library,
    `IDOL Optimized CoefEsts` = centroids[library, , drop = FALSE],
    RMSE = search$rmse, R2 = search$r2, `Number of Iterations` = maxIt, LibrarySize = libSize
  )
}
