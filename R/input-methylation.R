# The one door through which methylation data enter. Whatever the form, the result is a list:
#   values      A double matrix or a list of double columns, which is the caller's own storage;
#               or a function from row numbers to a double matrix, for data read on demand.
#   probes      Row names, or NULL.          n_probes
#   samples     Column names, or NULL.       n_samples
#   scale       "auto", "beta", "m" or "percent": what is known of the scale of `values`.
#   arg         The argument's name, for messages.
# Nothing here modifies or copies a large double matrix. Take rows with marker_values(), and scan
# all of them with map_blocks() or run_pass().

scales <- c("auto", "beta", "m", "percent")

# `probes`, where given, are the only IDs that the caller needs, so a file may skip the others.
# An assay of M-values is read as beta values, unless the caller would `want` it "as_is".
as_methylation <- function(x, arg = "x", scale = "auto", probes = NULL, positions = NULL,
                           threads = NULL, assay = NULL, want = "beta") {
  scale <- check_choice(scale, scales, "scale")
  if (isS4(x)) check_class_package(x, arg)
  if (inherits(x, "epiprism_absent")) x <- x[]
  if (is.character(x) && is.null(dim(x))) x <- read_methylation(x, arg, probes, positions, threads)
  assays <- assays_of(x)
  assay <- check_assay(assay, assays, arg)
  data <- if (is.null(assays)) {
    from_object(x, arg, probes)
  } else {
    from_container(x, assays, assay, arg, want, probes, positions)
  }
  if (data$scale == "auto") data$scale <- scale
  if (data$n_probes == 0L || data$n_samples == 0L) {
    abort(
      "input", "`%s` has %s and %s of values. It needs at least one of each.",
      arg, count_of(data$n_probes, "row"), count_of(data$n_samples, "column")
    )
  }
  if (look_like_probes(data$samples) && !look_like_probes(data$probes)) transposed(data) else data
}

new_methylation <- function(values, dim, dimnames, arg, scale = "auto") {
  list(
    values = values, probes = dimnames[[1L]], samples = dimnames[[2L]],
    n_probes = dim[1L], n_samples = dim[2L], scale = scale, arg = arg
  )
}

from_object <- function(x, arg, probes = NULL) {
  if (isS4(x) && methods::is(x, "DataFrame")) x <- as.data.frame(x, optional = TRUE)
  if (is.data.frame(x) || is.character(x)) {
    check_sample_columns(x, arg)
    return(from_table(x, arg, probes))
  }
  if (is.list(x) && is_raw_table(Find(is.data.frame, x))) abort_raw_intensities(arg)
  if (is.numeric(x) && length(dim(x)) < 2L) x <- matrix(x, dimnames = list(names(x), NULL))
  from_matrix(x, arg)
}

# Some tables of numbers have columns that are no samples.
check_sample_columns <- function(x, arg) {
  if (is_raw_table(x)) abort_raw_intensities(arg)
  if (are_count_names(colnames(x)) && holds_counts(as_table(x, arg))) {
    abort(
      "input",
      paste(
        "`%s` holds counts of reads, in the columns %s. Give their files to read_bisulfite(), or",
        "give the methylated reads over the coverage, with a column for each sample."
      ),
      arg, enumerate(colnames(x), 8L)
    )
  }
}

is_raw_table <- function(x) all(vocabulary$raw_signals %in% plain_names(names(x)))

# A matrix, or any object that gives rows of numbers as a matrix does.
from_matrix <- function(x, arg, dimnames = reading_disk(base::dimnames(x)), scale = "auto") {
  if (!gives_numbers(x)) {
    abort(
      "input",
      paste(
        "`%s` must give numbers as a matrix, a data frame, a SummarizedExperiment, an eSet, a",
        "DelayedMatrix or a file path, but its data are %s."
      ),
      arg, describe(x)
    )
  }
  values <- if (is.matrix(x) && is.double(x)) x else on_demand(x)
  new_methylation(values, dim(x), dimnames, arg, scale)
}

gives_numbers <- function(x) {
  if (is.matrix(x)) {
    return(is.numeric(x) || all(is.na(x)))
  }
  first_row <- function() as.matrix(x[seq_len(min(1L, nrow(x))), , drop = FALSE])
  length(dim(x)) == 2L &&
    (methods::is(x, "DelayedArray") || on_failure(is.numeric(first_row()), function(cause) FALSE))
}

# The same data with samples and probes exchanged.
transposed <- function(data) {
  note("transposed", "`%s` has its probes in columns, so its rows were taken as samples.", data$arg)
  stored <- data$values
  turned <- if (is.function(stored)) attr(stored, "turned")
  # Other data read on demand can only be read by their own rows.
  if (is.function(stored) && is.null(turned)) stored <- stored(seq_len(data$n_probes))
  read <- if (!is.null(turned)) {
    turned()
  } else if (is.list(stored)) {
    function(rows, columns = TRUE) do.call(rbind, lapply(unname(stored[rows]), `[`, columns))
  } else {
    function(rows, columns = TRUE) t(stored[columns, rows, drop = FALSE])
  }
  new_methylation(
    read, c(data$n_samples, data$n_probes), list(data$samples, data$probes), data$arg, data$scale
  )
}

check_probe_ids <- function(data) {
  if (is.null(data$probes)) {
    abort(
      "overlap", "`%s` has no probe IDs. Give them as row names, or in a text column.", data$arg
    )
  }
  invisible(data)
}
