# Data that are not a double matrix in memory, and are read on demand.

# Reads rows of anything that can be indexed as a matrix.
on_demand <- function(x) {
  delayed <- isS4(x) && methods::is(x, "DelayedArray")
  read <- function(rows) {
    check_rows_fit(length(rows), ncol(x))
    block <- if (delayed) {
      read_delayed(x, rows)
    } else {
      as.matrix(x[rows, , drop = FALSE])
    }
    if (!is.double(block)) storage.mode(block) <- "double"
    block
  }
  structure(read, turned = if (delayed) function() on_demand(DelayedArray::t(x)))
}

read_delayed <- function(x, rows) {
  index <- list(if (!identical(rows, seq_len(nrow(x)))) rows, NULL)
  tryCatch(DelayedArray::extract_array(x, index), error = function(cause) {
    abort("file", "Cannot read the data on disk (%s). Check their file.", conditionMessage(cause))
  })
}

check_rows_fit <- function(n_rows, n_samples) {
  check_memory(
    12 * n_rows * n_samples,
    sprintf("Reading %s of %s", count_of(n_rows, "row"), count_of(n_samples, "sample")),
    "Work on fewer probes or samples at a time."
  )
}
