# Results as large as the data, written to an HDF5 file a block at a time.

# NULL for a result in memory, once it is known that `copies` of the data fit; otherwise the path.
result_path <- function(path, overwrite, data, copies) {
  overwrite <- check_flag(overwrite, "overwrite")
  if (!is.null(path)) {
    check_installed("HDF5Array", "to write the result to a file")
    return(check_destination(check_string(path, "path"), overwrite))
  }
  check_memory(
    8 * copies * data$n_probes * data$n_samples, "The result",
    "Give a `path`, to have it written to an HDF5 file."
  )
  NULL
}

# An HDF5Array with the shape and names of `data`, from blocks of `size` rows and columns.
# `compute(rows, columns)` gives a block's values.
write_blocks <- function(path, data, size, compute, label) {
  shape <- as.integer(c(data$n_probes, data$n_samples))
  size <- as.integer(pmin(size, shape))
  grid <- DelayedArray::RegularArrayGrid(shape, size)
  report <- progress_reporter(label, environment())
  write <- function(draft) {
    sink <- HDF5Array::HDF5RealizationSink(
      shape, list(data$probes, data$samples),
      filepath = draft, name = "beta", chunkdim = pmin(size, c(10000L, 100L)), level = 0L
    )
    for (i in seq_along(grid)) {
      report(i - 1L, length(grid))
      before <- (arrayInd(i, dim(grid)) - 1L) * size
      DelayedArray::write_block(sink, grid[[i]], do.call(compute, Map(
        function(before, count) before + seq_len(count), before, dim(grid[[i]])
      )))
      # R would let several spent blocks pile up before collecting them.
      if (length(grid) > 1L && prod(size) > 2^21) gc(full = FALSE)
    }
  }
  # A warning about the data is not a failure to write.
  held <- list()
  write_atomically(path, function(draft) {
    withCallingHandlers(write(draft), epiprism_warning = function(condition) {
      held <<- c(held, list(condition))
      invokeRestart("muffleWarning")
    })
  })
  for (condition in held) warning(condition)
  HDF5Array::HDF5Array(path, "beta")
}
