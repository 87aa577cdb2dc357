# Sharing work among processes or machines, through BiocParallel.

# Consecutive runs of 1 to n, none longer than `size`.
split_evenly <- function(n, size) {
  pieces <- max(1, ceiling(n / size))
  ends <- round(seq_len(pieces) * (n / pieces))
  Map(function(before, end) seq_len(end - before) + as.integer(before), c(0, ends[-pieces]), ends)
}

check_cluster <- function(cluster) {
  if (!is.null(cluster) && !methods::is(cluster, "BiocParallelParam")) {
    abort(
      "argument", "`BPPARAM` must be a back end such as BiocParallel::SnowParam(), but it is %s.",
      describe(cluster)
    )
  }
  cluster
}

# lapply() on a BiocParallel back end, or here if there is none; `done` then follows each piece.
# A worker's error is raised here with its class.
map_on <- function(cluster, pieces, work, ..., done = function(i) NULL) {
  if (is.null(check_cluster(cluster))) {
    return(lapply(seq_along(pieces), function(i) {
      on.exit(done(i))
      work(pieces[[i]], ...)
    }))
  }
  results <- BiocParallel::bplapply(pieces, caught, work, ..., BPPARAM = cluster)
  for (result in results) if (inherits(result, "epiprism_error")) stop(result)
  results
}

caught <- function(piece, work, ...) tryCatch(work(piece, ...), epiprism_error = identity)
