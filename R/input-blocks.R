# Genome-wide passes over what as_methylation() gave. Data in memory are one block, and are not
# copied; data read on demand come in blocks of rows.

block_bytes <- function() {
  check_number(getOption("epiprism.block_bytes", 2^26), "epiprism.block_bytes", min = 1)
}

# The row numbers of each block. Blocks end where the chunks of an HDF5 file do, where that fits.
block_rows <- function(data) {
  if (!is.function(data$values) && !needs_conversion(data)) {
    return(list(seq_len(data$n_probes)))
  }
  size <- max(1, block_bytes() %/% (8 * data$n_samples))
  chunk <- data$chunk_rows %||% 1
  if (chunk <= 4 * size) size <- chunk * max(1, size %/% chunk)
  lapply(seq(1, data$n_probes, by = size), function(first) {
    first:min(first + size - 1, data$n_probes)
  })
}

needs_conversion <- function(data) data$scale %in% c("m", "percent")

# Some rows, as a double matrix or a list of double columns. Declared scales become beta values.
read_rows <- function(data, rows) {
  values <- data$values
  if (is.function(values)) {
    values <- values(rows)
    rows <- seq_along(rows)
  }
  if (!needs_conversion(data) && identical(rows, seq_len(stored_rows(values)))) {
    return(values)
  }
  gather(values, rows, seq_along(rows), data$scale, threads = 1L)
}

stored_rows <- function(values) if (is.list(values)) length(values[[1L]]) else nrow(values)

# A matrix of `rows`, in which neighbours with the same number in `markers` are averaged.
gather <- function(values, rows, markers, scale, threads) {
  gathered <- rust(
    wrap__gather_markers, values = values, rows = rows, markers = markers, m_values = scale == "m",
    runtime = runtime(threads)
  )
  if (scale == "percent") gathered / 100 else gathered
}

# The list of `visit(values, rows)` over the blocks.
map_blocks <- function(data, visit, label = "Reading blocks") {
  blocks <- block_rows(data)
  report <- progress_reporter(label, environment())
  lapply(seq_along(blocks), function(i) {
    if (length(blocks) > 1L) report(i - 1L, length(blocks))
    visit(read_block(data, blocks[[i]], collect = i > 1L), blocks[[i]])
  })
}

# R would let several spent blocks pile up before collecting them.
read_block <- function(data, rows, collect) {
  if (collect && length(rows) * data$n_samples > 2^21) gc(full = FALSE)
  if (!is.function(data$values) && !needs_conversion(data)) data$values else read_rows(data, rows)
}

# The same blocks, for a Rust routine to pull with `for_each_block`. Reading a block takes longer
# than computing on it, so `report`, from progress_reporter(), is told of each.
block_reader <- function(data, report = NULL) {
  blocks <- block_rows(data)
  function(number) {
    if (number > length(blocks)) {
      return(NULL)
    }
    if (length(blocks) > 1L && !is.null(report)) report(number - 1L, length(blocks))
    tryCatch(read_block(data, blocks[[number]], collect = number > 1L), error = function(cause) {
      text <- sprintf("Cannot read `%s`: %s", data$arg, conditionMessage(cause))
      structure(text, class = c("epiprism_unreadable", class(cause)[1L]))
    })
  }
}

# Everything as one named double matrix, for the few jobs that need it all at once.
all_values <- function(data) {
  rows <- seq_len(data$n_probes)
  take_markers(data, list(rows = rows, markers = rows), data$probes, threads = 1L)
}
