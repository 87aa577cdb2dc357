# Data that are not a double matrix in memory are read on demand, by a function of `rows` and
# `columns` (NULL for all) that gives a double matrix. It may have these attributes:
#   turned   A function that makes the reader of the transposed data.
#   layout   For data on disk, a function that gives their `files`, the number of values in their
#            largest `chunk`, and the `places` of their rows and columns, as by chunk_places().

# The reader of anything that can be indexed as a matrix. Several such arrays of one shape are read
# side by side, and `combine` makes one block of two.
on_demand <- function(..., combine = `+`) {
  arrays <- list(...)
  force(combine)
  shape <- dim(arrays[[1L]])
  delayed <- vapply(arrays, methods::is, NA, "DelayedArray")
  seeds <- if (any(delayed)) DelayedArray::seedApply(arrays[delayed], identity)
  packages <- unique(unlist(lapply(c(arrays, seeds), function(x) attr(class(x), "package"))))
  # A worker starts without the methods of these classes.
  load_methods <- function() lapply(packages, requireNamespace, quietly = TRUE)
  layout <- function() {
    load_methods()
    disk_layout(arrays[delayed], seeds)
  }
  turned <- function() do.call(on_demand, c(lapply(arrays, t), combine = combine))
  read <- function(rows, columns = NULL) {
    check_rows_fit(length(rows), length(columns %||% seq_len(shape[2L])))
    load_methods()
    index <- Map(function(at, n) if (!identical(at, seq_len(n))) at, list(rows, columns), shape)
    Reduce(combine, lapply(arrays, read_array, index))
  }
  on_disk <- !all(vapply(seeds, is.array, NA))
  structure(read, turned = if (all(delayed)) turned, layout = if (on_disk) layout)
}

read_array <- function(x, index) {
  block <- if (methods::is(x, "DelayedArray")) {
    # The package that owns this generic depends on the version of Bioconductor.
    reading_disk(methods::getGeneric("extract_array")(x, index))
  } else {
    as.matrix(x[index[[1L]] %||% TRUE, index[[2L]] %||% TRUE, drop = FALSE])
  }
  if (!is.double(block)) storage.mode(block) <- "double"
  block
}

reading_disk <- function(expr) {
  on_failure(expr, function(cause) {
    if (inherits(cause, "epiprism_error")) stop(cause)
    abort(
      "file", "Cannot read the data on disk (%s). Check that their file is there, and whole.",
      sub("[.]?\\s*$", "", conditionMessage(cause))
    )
  })
}

check_rows_fit <- function(n_rows, n_samples) {
  check_memory(
    12 * n_rows * n_samples,
    sprintf("Reading %s of %s", count_of(n_rows, "row"), count_of(n_samples, "sample")),
    "Work on fewer probes or samples at a time."
  )
}

# `data` as `read` gives them: beta values or values as they are, in rows that lie where `rows` do.
reread <- function(data, read, rows, probes = data$probes[rows]) {
  layout <- if (is.function(attr(data$values, "layout"))) {
    function() {
      whole <- layout_of(data)
      replace(whole, "places", list(list(whole$places[[1L]][rows], whole$places[[2L]])))
    }
  }
  new_methylation(
    structure(read, layout = layout), c(length(rows), data$n_samples), list(probes, data$samples),
    data$arg, if (needs_conversion(data)) "beta" else data$scale
  )
}

# Some rows of `data`, to be read on demand.
some_probes <- function(data, rows) {
  rows <- as.integer(rows)
  reread(data, function(some, columns = NULL) read_rows(data, rows[some], columns), rows)
}

needs_conversion <- function(data) data$scale %in% c("m", "percent")

is_usable_as_stored <- function(data) !is.function(data$values) && !needs_conversion(data)

# Some rows, as a double matrix. Declared scales become beta values.
read_rows <- function(data, rows, columns = NULL) {
  values <- data$values
  if (is.function(values)) {
    values <- if (is.null(columns)) values(rows) else values(rows, columns)
    if (!needs_conversion(data)) {
      return(values)
    }
    rows <- seq_along(rows)
  } else if (!is.null(columns)) {
    values <- if (is.list(values)) values[columns] else values[, columns, drop = FALSE]
  }
  gather(values, rows, seq_along(rows), data$scale, threads = 1L)
}

# A matrix of `rows`, in which neighbours with the same number in `markers` are averaged.
gather <- function(values, rows, markers, scale, threads) {
  if (scale %in% c("m", "percent")) {
    check_declared(gather(values, rows, seq_along(rows), "auto", threads), scale)
  }
  gathered <- rust(
    wrap__gather_markers, values = values, rows = rows, markers = markers, m_values = scale == "m",
    runtime = runtime(threads)
  )
  if (scale == "percent") gathered / 100 else gathered
}

# Everything as one named double matrix, for the few jobs that need it all at once.
all_values <- function(data) {
  rows <- seq_len(data$n_probes)
  take_markers(data, list(rows = rows, markers = rows), data$probes, threads = 1L)
}
