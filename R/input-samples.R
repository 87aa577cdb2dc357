# Lining up what is known of the samples with the columns of the data.

# `object` (a vector, a matrix or a data frame with an entry for each sample) in the order of the
# samples of `data`.
align_samples <- function(object, data, arg) {
  order <- sample_order(sample_names_of(object, data$samples), NROW(object), data, arg)
  if (identical(order, seq_len(NROW(object)))) {
    object
  } else if (is.data.frame(object)) {
    as.data.frame(object, optional = TRUE)[order, , drop = FALSE]
  } else if (length(dim(object)) == 2L) {
    object[order, , drop = FALSE]
  } else {
    object[order]
  }
}

# Names or row names; for a table without useful ones, the column that names most of the samples.
sample_names_of <- function(object, samples) {
  if (!is.data.frame(object)) {
    return(if (length(dim(object)) == 2L) rownames(object) else names(object))
  }
  text <- Filter(function(column) is.character(column) || is.factor(column), unclass(object))
  candidates <- c(
    list(given_row_names(object)), lapply(text, as.character), numbered_names(object, samples)
  )
  shared <- vapply(candidates, function(names) {
    # Labels that samples share, such as a cell type, do not name them.
    if (length(unique(names)) <= length(names) / 2) {
      return(0L)
    }
    sum(samples %in% names | make.names(samples) %in% make.names(names))
  }, 0L)
  candidates[[which.max(shared)]]
}

# Row names and columns of whole numbers that name most of the samples. Any ranks or row numbers
# would match samples that are merely numbered, so those need a column that is called an ID.
numbered_names <- function(table, samples) {
  numbers <- sub("^X", "", samples, useBytes = TRUE)
  if (!any(grepl("^[0-9]+$", numbers, useBytes = TRUE))) {
    return(list())
  }
  whole <- function(x) is.numeric(x) && isTRUE(all(x == round(x))) && anyDuplicated(x) == 0L
  columns <- lapply(Filter(whole, unclass(table)), id_text)
  called_id <- is_sample_id_name(names(columns))
  others <- if (!setequal(numbers, seq_along(numbers))) {
    c(columns[!called_id], list(integer_row_names(table)))
  }
  c(columns[called_id], Filter(function(names) mean(numbers %in% names) > 0.5, others))
}

# For each sample of `data`, its place among `count` entries called `names`.
sample_order <- function(names, count, data, arg) {
  samples <- data$samples
  unnamed <- is.null(names) || is.null(samples) || identical(names, as.character(seq_len(count)))
  if (unnamed || identical(names, samples)) {
    return(by_position(count, data, arg))
  }
  order <- match(samples, names)
  if (anyNA(order)) order <- match_mangled(samples, names, order, data$arg, arg)
  if (all(is.na(order))) {
    return(by_position(count, data, arg))
  }
  check_sample_matches(order, names, data, arg)
  if (is.unsorted(order)) {
    warn(
      "order", "`%s` lists its %s in another order than `%s`, so they were aligned by name.",
      arg, count_of(length(order), "sample"), data$arg
    )
  }
  order
}

# For the table that a whole study rests on. Arrays and people often have different names, but so
# do the samples of a wrong or re-sorted table.
refuse_unrelated_names <- function(names, data, arg) {
  if (!is.null(names) && !is.null(data$samples)) {
    abort(
      "samples",
      paste(
        "`%s` (%s) and `%s` (%s) share no sample name. Add a column to `%s` with the names in",
        "`%s`, or remove its names to pair the samples in order."
      ),
      arg, enumerate(as.character(names), 2L), data$arg, enumerate(data$samples, 2L), arg, data$arg
    )
  }
}

by_position <- function(count, data, arg) {
  if (count != data$n_samples) {
    abort(
      "samples",
      paste(
        "`%s` has %s, but `%s` has %s. model.matrix() and na.omit() drop samples with a missing",
        "value: remove those from every input, or name the samples on both sides."
      ),
      data$arg, count_of(data$n_samples, "sample"), arg, with_commas(count)
    )
  }
  seq_len(count)
}

# read.csv() and data.frame() pass names through make.names(), often on one side only.
match_mangled <- function(samples, names, order, data_arg, arg) {
  mangled <- lapply(list(samples, names), make.names)
  again <- match(mangled[[1L]], mangled[[2L]])
  if (sum(!is.na(again)) <= sum(!is.na(order))) {
    return(order)
  }
  clash <- lapply(mangled, function(x) x %in% intersect(x[duplicated(x)], mangled[[1L]]))
  if (any(unlist(clash))) {
    abort(
      "samples",
      paste(
        "The sample names of `%s` and `%s` agree only after make.names(), which cannot tell %s",
        "apart. Read the data with check.names = FALSE."
      ),
      data_arg, arg, enumerate(unique(c(samples, names)[unlist(clash)]))
    )
  }
  changed <- which(is.na(order) & !is.na(again))
  note(
    "names", "Matched %s of `%s` and `%s` through make.names(), such as %s and %s.",
    count_of(length(changed), "sample name"), data_arg, arg,
    samples[changed[1L]], names[again[changed[1L]]]
  )
  again
}

check_sample_matches <- function(order, names, data, arg) {
  if (anyNA(order)) {
    abort(
      "samples",
      paste(
        "`%s` has %s and `%s` has %s, and it lacks %s: %s. model.matrix() drops samples with a",
        "missing value. Correct the names, or remove those samples from `%s`."
      ),
      data$arg, count_of(data$n_samples, "sample"), arg, with_commas(length(names)),
      with_commas(sum(is.na(order))), enumerate(data$samples[is.na(order)]), data$arg
    )
  }
  repeated <- c(data$samples[duplicated(order)], intersect(names[duplicated(names)], names[order]))
  if (length(repeated) > 0L) {
    abort(
      "samples", "`%s` cannot be aligned with `%s`, because %s repeated: %s. Make them unique.",
      arg, data$arg, count_of(length(unique(repeated)), "sample name is", "sample names are"),
      enumerate(unique(repeated))
    )
  }
}

# The cell type of each sample of `data`, as text.
as_cell_types <- function(labels, data, arg = "cell_type") {
  if (!is.atomic(labels) || is.null(labels) || !is.null(dim(labels))) {
    abort("argument", "`%s` must be a vector of labels, but it is %s.", arg, describe(labels))
  }
  labels <- as.character(align_samples(labels, data, arg))
  unlabelled <- is.na(labels) | !nzchar(trimws(labels))
  if (any(unlabelled)) {
    abort(
      "labels", "`%s` gives no cell type for %s: %s. Label or remove them.",
      arg, count_of(sum(unlabelled), "sample"), enumerate(labels_at(data$samples, unlabelled))
    )
  }
  labels
}
