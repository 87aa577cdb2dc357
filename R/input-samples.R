# The one door for what is known of the samples: it is lined up with the data here.
#
# `data` is what as_methylation() or row_samples() gives. Further fields set the rules:
#   absent      "drop" gives NA for a sample that the object lacks, and "stop" names that choice in
#               the error. A function that offers no choice leaves it out.
#   published   TRUE for the functions of EpiDISH and IDOL, whose originals pair by position.
#   unnamed     The argument, if any, that has no names and so stays in the order of the data.
#   is_table    TRUE if the samples are the rows of a table, which R numbers if they have no names.
#   same_sheet  TRUE if the object is likely to come from the same table as that argument.

# `object` (a vector, a matrix, a table or its path) in the order of the samples of `data`. A table
# becomes a data frame whose attribute `ids` marks the columns that only name the samples.
as_samples <- function(object, data, arg) {
  if (is_sample_table(object, data)) object <- sample_frame(object, arg)
  naming <- sample_naming(object, data, arg)
  object <- take_samples(object, pair_samples(naming, NROW(object), data, arg))
  if (is.data.frame(object)) attr(object, "ids") <- naming$columns
  object
}

is_table <- function(x) is.data.frame(x) || (isS4(x) && length(dim(x)) == 2L)

is_sample_table <- function(x, data) is_table(x) || is_single_name(x, data)

# Whether `x` names a column or a file, and so is no value for each sample.
is_single_name <- function(x, data) is_path(x) && !identical(data$n_samples, 1L)

take_samples <- function(object, rows) {
  if (identical(rows, seq_len(NROW(object)))) {
    object
  } else if (is.data.frame(object)) {
    # `[` would make repeated column names unique, and so hide them.
    structure(
      lapply(object, take_samples, rows),
      class = "data.frame", row.names = seq_along(rows), ids = attr(object, "ids")
    )
  } else if (length(dim(object)) == 2L) {
    object[rows, , drop = FALSE]
  } else {
    object[rows]
  }
}

# The samples of a matrix that has them in its rows.
row_samples <- function(x, arg) list(samples = rownames(x), n_samples = nrow(x), arg = arg)

# Where the data do not name their samples, the other inputs must still agree with each other. So
# the first of `objects` that has a name for every sample lends them, and `lent` says so.
with_names_of <- function(data, objects) {
  for (object in if (is.null(data$samples)) objects) {
    ids <- own_names(object, data)
    if (length(ids) == data$n_samples) {
      return(replace(data, c("samples", "lent"), list(ids, TRUE)))
    }
  }
  data
}

own_names <- function(object, data) {
  if (is_fit(object)) object <- unwrap_fractions(object, data$arg)
  is_file <- is_path(object) && file.exists(object)
  if (is_table(object) || is_file) object <- sample_frame(object, data$arg)
  naming <- sample_naming(if (is.atomic(object) || is.data.frame(object)) object, data, data$arg)
  if (!naming$row_numbers) naming$ids
}

# For each sample of `data`, its place among `count` entries. `naming` is from sample_naming().
pair_samples <- function(naming, count, data, arg) {
  ids <- naming$ids
  samples <- data$samples
  if (!is.null(ids) && identical(ids, samples)) {
    return(seq_len(count))
  }
  place <- naming$place
  if (all(is.na(place))) {
    if (isTRUE(data$is_table) && is.null(samples)) check_not_renumbered(ids, data, arg)
    return(pair_by_position(naming, count, data, arg))
  }
  check_pairing(place, ids, data, arg)
  respelt <- which(ids[place] != samples)
  if (length(respelt) > 0L) {
    note(
      "names", "Matched %s of `%s` to another spelling in `%s`, such as %s to %s.",
      count_of(length(respelt), "sample name"), data$arg, arg, samples[respelt[1L]],
      ids[place[respelt[1L]]]
    )
  }
  if (is.unsorted(place, na.rm = TRUE)) report_order(naming, data, arg)
  place
}

# An input without names stays in the order of the data, though it may come from the same sheet as
# one that is put in that order. And a sheet that was sorted to fit the data keeps its old numbers.
report_order <- function(naming, data, arg) {
  at_risk <- isTRUE(data$same_sheet) && !is.null(data$unnamed)
  if (at_risk && naming$row_numbers && !is_counting(naming$ids)) {
    abort(
      "samples",
      paste(
        "The rows of `%s` are numbered %s, which could be samples or be left from sorting. If it",
        "is in the order of `%s`, use unname() on it. Otherwise name the %s of `%s`."
      ),
      arg, enumerate(naming$ids, 3L), data$arg, count_of(data$n_samples, "sample"), data$unnamed
    )
  }
  if (isTRUE(data$published) || naming$row_numbers) {
    by_numbers <- "taking its row numbers for the samples' names. If they are not, give it the IDs"
    kept <- sprintf(" `%s` has no names, so it must be in that of `%s`.", data$unnamed, data$arg)
    (if (at_risk) warn else note)(
      "order", "`%s` lists its %s in another order than `%s`, so they were aligned by %s.%s",
      arg, count_of(data$n_samples, "sample"), data$arg,
      if (naming$row_numbers) by_numbers else "name", paste(kept, collapse = "")
    )
  }
}

check_pairing <- function(place, ids, data, arg) {
  if (anyNA(place) && !identical(data$absent, "drop")) {
    abort(
      "samples",
      paste(
        "`%s` has %s and `%s` has %s, named like %s, and it lacks %s: %s. Correct the names (read",
        "files with check.names = FALSE), or %s. model.matrix() drops samples with a missing",
        "value, and passes on row numbers as names: use unname() if those are not the samples'."
      ),
      data$arg, count_of(data$n_samples, "sample"), arg, with_commas(length(ids)),
      ids[c(setdiff(seq_along(ids), place), 1L)[1L]], with_commas(sum(is.na(place))),
      enumerate(data$samples[is.na(place)]),
      if (is.null(data$absent)) "leave those samples out" else "set absent = \"drop\""
    )
  }
  twice <- c(
    data$samples[duplicated(place, incomparables = NA)],
    intersect(ids[duplicated(ids, incomparables = NA)], ids[place])
  )
  if (length(twice) > 0L) {
    abort(
      "samples", "`%s` cannot be aligned with `%s`, because %s repeated: %s. Make them unique.",
      arg, data$arg, count_of(length(unique(twice)), "sample name is", "sample names are"),
      enumerate(unique(twice))
    )
  }
}

# The IDs 2, 3, 1 could stand for the rows of a table without IDs, or be in its order.
check_not_renumbered <- function(ids, data, arg) {
  if (!is_counting(ids) && setequal(ids, seq_len(data$n_samples))) {
    abort(
      "samples", "`%s` numbers its %s out of order (%s), and `%s` has no IDs. Give both Sample_ID.",
      arg, count_of(length(ids), "sample"), enumerate(ids, 3L), data$arg
    )
  }
}

# For two sides that share no name. Rising row numbers, and samples numbered 1 to n, are no names.
pair_by_position <- function(naming, count, data, arg) {
  # Beside V2, V3 and so on, the IDs 1 to n are likely to be the header that was lost.
  has_ids <- are_names(naming$ids, naming$row_numbers) ||
    (!is.null(naming$ids) && !naming$row_numbers && are_placeholders(data$samples, NULL))
  # Data with samples in rows may be a filtered table too.
  if (has_ids && are_names(data$samples, is.null(data$n_probes))) {
    report_unrelated(naming, count, data, arg)
  }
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
  if ((has_ids || !is.null(data$samples)) && !isTRUE(data$published)) {
    note(
      "position", "`%s` and `%s` do not both name the samples, so the %s were paired in order.",
      arg, data$arg, with_commas(count)
    )
  }
  seq_len(count)
}

are_names <- function(ids, of_rows) {
  rising <- of_rows && are_row_numbers(ids) && !is.unsorted(strtoi(ids, 10L))
  !is.null(ids) && !is_counting(ids) && !rising
}

is_counting <- function(ids) "1" %in% ids[1L] && identical(ids, sprintf("%d", seq_along(ids)))

# Arrays and people often have different names, but so do the samples of a wrong or re-sorted table.
report_unrelated <- function(naming, count, data, arg) {
  as_original <- isTRUE(data$published) && count == data$n_samples &&
    (naming$row_numbers || !names_cross(data$samples, naming$ids))
  (if (as_original) warn else abort)(
    "samples", "`%s` (%s%s) and `%s` (%s) share no sample name%s. %s",
    arg, if (naming$row_numbers) "with the row numbers " else "", enumerate(naming$ids, 3L),
    data$arg, enumerate(data$samples, 3L), if (as_original) ", and were paired in order" else "",
    sprintf(
      "Give `%s` the names in `%s` (read files with %s), or %s.", arg, data$arg,
      if (are_placeholders(data$samples, naming$ids)) "header = TRUE" else "check.names = FALSE",
      "remove its names if it is in the same order"
    )
  )
}

# A model would count a sample that is there twice as two.
check_distinct_samples <- function(data, used = TRUE) {
  names <- data$samples[used]
  twice <- unique(names[duplicated(names, incomparables = c(NA, ""))])
  if (length(twice) > 0L) {
    (if (isTRUE(data$published)) warn else abort)(
      "samples",
      paste(
        "`%s` has %s more than once (%s), and a model takes each column for an independent sample.",
        "Keep or average one of each; if they are different samples, name them apart."
      ),
      data$arg, count_of(length(twice), "sample name"), enumerate(twice)
    )
  }
}

# The numbers of the samples that a vector of names or numbers chooses; NULL for NULL.
select_samples <- function(chosen, data, arg) {
  known <- if (is.numeric(chosen)) seq_len(data$n_samples) else data$samples
  if (!is.null(chosen) && (!is.atomic(chosen) || !all(chosen %in% known))) {
    abort(
      "samples", "`%s` must give the names or the numbers of samples of `%s`, but it has %s.", arg,
      data$arg, if (is.atomic(chosen)) enumerate(chosen[!chosen %in% known]) else describe(chosen)
    )
  }
  if (!is.null(chosen)) which(known %in% chosen)
}

# The people of a PLINK file set, of whom a study may have measured only some.
genotyped <- function(genotypes, arg = "genotypes") {
  ids <- genotypes$people$id
  list(samples = ids, n_samples = length(ids), arg = arg, absent = "drop")
}

# For each sample of `data`, its column in `other`, which is methylation data too.
pair_columns <- function(other, data) {
  columns <- stats::setNames(seq_len(other$n_samples), other$samples)
  unname(as_samples(columns, data, other$arg))
}
