# Sharing work among processes or machines, through BiocParallel.

# Consecutive runs of 1 to n, none longer than `size`.
split_evenly <- function(n, size) {
  pieces <- max(1, ceiling(n / size))
  ends <- round(seq_len(pieces) * (n / pieces))
  Map(function(before, end) seq_len(end - before) + as.integer(before), c(0, ends[-pieces]), ends)
}

# Consecutive runs of about `size` indices that keep every group whole, so a run may be much longer.
# Indices are in one group if their numbers in `groups`, which count from 0, have one whole part.
split_whole <- function(groups, size) {
  ends <- which(is_group_end(groups))
  ends <- ends[c(diff(ceiling(ends / size)) > 0, TRUE)]
  Map(`:`, c(0L, ends[-length(ends)]) + 1L, ends)
}

# Whether no group has members both up to an index and after it.
is_group_end <- function(groups) {
  groups <- as.integer(groups) + 1L
  last <- replace(integer(max(groups)), groups, seq_along(groups))
  cummax(last[groups]) == seq_along(groups)
}

# A run of whole `groups` for each worker.
share_out <- function(groups, cluster) {
  split_whole(groups, ceiling(length(groups) / BiocParallel::bpnworkers(cluster)))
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
# A worker's error, warnings and notes are raised here with their classes.
map_on <- function(cluster, pieces, work, ..., done = function(i) NULL) {
  if (is.null(check_cluster(cluster))) {
    return(lapply(seq_along(pieces), function(i) {
      on.exit(done(i))
      work(pieces[[i]], ...)
    }))
  }
  results <- BiocParallel::bplapply(pieces, caught, work, ..., BPPARAM = cluster)
  lapply(results, function(result) {
    for (said in result$said) if (inherits(said, "warning")) warning(said) else message(said)
    if (inherits(result$value, "epiprism_error")) stop(result$value)
    result$value
  })
}

caught <- function(piece, work, ...) {
  said <- list()
  hold <- function(condition) {
    said <<- c(said, list(condition))
    tryInvokeRestart(if (inherits(condition, "warning")) "muffleWarning" else "muffleMessage")
  }
  value <- tryCatch(
    withCallingHandlers(work(piece, ...), epiprism_warning = hold, epiprism_note = hold),
    epiprism_error = identity
  )
  list(value = value, said = said)
}
