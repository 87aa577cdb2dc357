# The known composition of mixtures, in whatever form it is given.

# `truth` as a data frame in the order of the samples of `data`, without their IDs.
truth_table <- function(truth, data, arg) {
  truth <- unwrap_fractions(truth, arg)
  if (!is.data.frame(truth)) {
    return(as.data.frame(`rownames<-`(as_fractions(truth, arg, data), NULL), optional = TRUE))
  }
  truth <- as_samples(truth, data, arg)
  list2DF(as.list(truth)[!attr(truth, "ids")], data$n_samples)
}

# Some of its columns as a matrix.
known_fractions <- function(truth, columns, arg) {
  columns <- as.list(truth)[columns]
  if (length(columns) == 0L) {
    return(matrix(0, nrow(truth), 0L, dimnames = list(NULL, character())))
  }
  check_type_names(as_named_matrix(list2DF(columns), arg), arg)
}

# list(fractions, members): the truth as fractions, and the `types` behind each of its columns.
as_truth <- function(truth, data, types, sums, arg = "truth") {
  truth <- truth_table(truth, data, arg)
  sums <- check_sums(sums, types)
  blood <- blood_members(types)
  columns <- names(truth)
  # Flow counts of Mono are not UniLIFE's cord-blood type of that name.
  exact <- if (has_adult_prefix(types) && !has_adult_prefix(columns)) character() else types
  members <- function(name) {
    if (name %in% setdiff(exact, names(sums))) name else members_of(name, types, sums, blood)
  }
  usable <- function(names) lengths(lapply(names, members)) > 0L
  fractions <- known_fractions(truth, usable(columns), arg)
  unknown <- columns[vapply(truth, is.numeric, NA) & !usable(columns)]
  if (length(unknown) > 0L || ncol(fractions) == 0L) {
    (if (ncol(fractions) == 0L) abort else note)(
      "labels",
      "No estimate matches %s of `%s`: %s. The cell types are %s; `sums` can add them up.",
      count_of(length(unknown), "column"), arg, enumerate(unknown), enumerate(types, 20L)
    )
  }
  list(
    fractions = truth_as_fractions(fractions, arg),
    members = lapply(stats::setNames(nm = colnames(fractions)), members)
  )
}

check_share_range <- function(truth, arg) {
  limits <- range(0, truth, na.rm = TRUE)
  if (limits[1L] < -overshoot || limits[2L] > top_percent) {
    abort(
      "scale", "`%s` ranges from %.3g to %.3g. Give fractions or percentages, and NA if unknown.",
      arg, limits[1L], limits[2L]
    )
  }
  truth
}

truth_as_fractions <- function(truth, arg) {
  if (max(0, check_share_range(truth, arg), na.rm = TRUE) <= 1.5) {
    return(truth)
  }
  note("scale", "`%s` holds percentages, which were divided by 100.", arg)
  truth / 100
}
