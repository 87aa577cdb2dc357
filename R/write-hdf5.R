# Results as large as the data, written to an HDF5 file a block at a time.

# NULL for a result in memory, once it is known that `copies` of the data fit; otherwise the path.
result_path <- function(path, overwrite, x, data, copies) {
  overwrite <- check_flag(overwrite, "overwrite")
  if (!is.null(path)) {
    check_installed("HDF5Array", "to write the result to a file")
    check_destination(check_string(path, "path"), overwrite)
    if (file.exists(path)) check_replaceable(path, x, data)
    return(path)
  }
  check_memory(
    8 * copies * data$n_probes * data$n_samples, "The result",
    "Give a `path`, to have it written to an HDF5 file."
  )
  NULL
}

# `overwrite` gives leave to replace an earlier result, but not the input or other data sets.
check_replaceable <- function(path, x, data) {
  sources <- c(character(), if (is.character(x) && is.null(dim(x))) x, layout_of(data)$files)
  if (normalizePath(path) %in% normalizePath(sources, mustWork = FALSE)) {
    abort("exists", "`%s` is read from %s, and would be lost. Choose another path.", data$arg, path)
  }
  held <- if (rhdf5::H5Fis_hdf5(normalizePath(path), showWarnings = FALSE) %in% TRUE) {
    on_failure(rhdf5::h5ls(path, recursive = FALSE, datasetinfo = FALSE)$name, function(cause) NULL)
  }
  others <- setdiff(held, c("beta", ".beta_dimnames"))
  if (length(others) > 0L) {
    abort(
      "exists", "%s holds other data (%s), which would be lost. Choose another path.",
      path, enumerate(others)
    )
  }
}

# An HDF5Array with the shape and names of `data`. For a block of rows or of samples, which is data
# in memory, `compute(block)` gives the `values` and a count of the `infinite` ones that it met. The
# other arguments are those of map_blocks().
write_blocks <- function(path, overwrite, data, compute, label, margin = 1L, samples = NULL) {
  shape <- c(data$n_probes, data$n_samples)
  # No larger than a block, and filled evenly.
  chunk <- pmin(if (margin == 1L) c(1000L, 100L) else c(10000L, 10L), shape)
  chunk <- as.integer(ceiling(shape / ceiling(shape / chunk)))
  infinite <- 0
  write <- function(draft, values, at) {
    index <- replace(lapply(shape, seq_len), margin, list(at))
    result <- compute(as_block(data, values, index[[1L]], index[[2L]]))
    infinite <<- infinite + result$infinite
    write_block(draft, result$values, index, chunk)
  }
  write_atomically(path, overwrite = overwrite, function(draft) {
    names <- list(data$probes, data$samples)
    widths <- vapply(names, function(ids) max(0, nchar(ids, "bytes")) + 1, 0)
    reserve_room(draft, sum(lengths(names) * widths))
    unlink(draft, expand = FALSE)
    HDF5Array::HDF5RealizationSink(
      shape, names, filepath = draft, name = "beta", chunkdim = chunk, level = 0L
    )
    # Data in memory would be one block.
    source <- some_probes(data, seq_len(data$n_probes))
    map_blocks(source, function(values, at) write(draft, values, at), label, margin, samples)
  })
  warn_infinite(infinite, data$arg)
  HDF5Array::HDF5Array(path, "beta")
}

# rhdf5 does not report a failed write, so the last value is read back.
write_block <- function(path, values, index, chunk) {
  first <- vapply(index, min, 0)
  last <- first + dim(values) - 1
  # A chunk takes all its room when its first value is written.
  new_chunks <- prod(ceiling(last / chunk) - ceiling((first - 1) / chunk))
  reserve_room(path, new_chunks * (8 * prod(chunk) + 100))
  rhdf5::h5write(values, path, "beta", start = first, count = dim(values))
  written <- HDF5Array::h5mread(path, "beta", as.list(last))
  if (!identical(c(written), values[[length(values)]])) stop("a block did not reach the disk")
}

# Once a write has failed, the HDF5 library crashes R at its next use or at exit. So the file is
# first lengthened with zeros, where a full disk is an ordinary error. The library writes over them,
# and cuts off the rest.
reserve_room <- function(path, bytes) {
  zeros <- raw(2^16)
  pieces <- ceiling(bytes / length(zeros)) + 1
  needed <- max(0, file.size(path), na.rm = TRUE) + pieces * length(zeros)
  connection <- file(path, "ab")
  tryCatch(for (i in seq_len(pieces)) writeBin(zeros, connection), finally = close(connection))
  if (file.size(path) < needed) stop("the disk has no room")
}
