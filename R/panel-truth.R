# The known composition of mixtures, in whatever form it is given.

as_truth_table <- function(x, arg) {
  if (is_path(x)) table_in_file(x, arg) else if (isS4(x)) as.data.frame(x, optional = TRUE) else x
}

# The columns of `truth` with `usable` names, as a matrix in the order of the samples of `data`.
known_fractions <- function(truth, data, arg, usable) {
  truth <- as_truth_table(truth, arg)
  if (!is.data.frame(truth)) {
    truth <- as_fractions(truth, arg)
    return(align_samples(truth[, usable(colnames(truth)), drop = FALSE], data, arg))
  }
  if (!any(usable(names(truth)))) {
    return(matrix(0, data$n_samples, 0L, dimnames = list(NULL, character())))
  }
  names <- sample_names_of(truth, data$samples)
  kept <- usable(names(truth)) | is_sample_id_name(names(truth))
  truth <- as_fractions(list2DF(unclass(truth)[kept], nrow(truth)), arg)
  if (is.null(rownames(truth)) || any(data$samples %in% names)) rownames(truth) <- names
  align_samples(truth, data, arg)
}

# list(fractions, members): the truth as fractions, and the `types` behind each of its columns.
as_truth <- function(truth, data, types, sums, arg = "truth") {
  truth <- as_truth_table(truth, arg)
  sums <- check_sums(sums, types)
  blood <- blood_members(types)
  columns <- colnames(truth) %||% colnames(as_fractions(truth, arg))
  # Flow counts of Mono are not UniLIFE's cord-blood type of that name.
  exact <- if (has_adult_prefix(types) && !has_adult_prefix(columns)) character() else types
  members <- function(name) {
    if (name %in% setdiff(exact, names(sums))) name else members_of(name, types, sums, blood)
  }
  usable <- function(names) lengths(lapply(names, members)) > 0L
  fractions <- known_fractions(truth, data, arg, usable)
  numeric <- if (is.data.frame(truth)) vapply(truth, is.numeric, NA) else TRUE
  unknown <- columns[numeric & !usable(columns) & !is_sample_id_name(columns)]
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
