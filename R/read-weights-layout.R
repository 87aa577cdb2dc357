# Telling which columns of a weight table hold the probes, the score names and the weights.

stored_fields <- c("training_mean", "training_sd", "score_intercept", "score_slope")

# list(probe, score, weights): the IDs, the score of each row or NULL, and a named list of the
# columns of weights. `chosen` has the places of the columns that the user named, by role.
weight_layout <- function(table, chosen) {
  id <- chosen$probe %||% probe_column(table)
  probe <- label_text(table_columns(table, id)[[1L]])
  names <- table$names
  # A first column without a name only numbers the rows, or names them as an earlier table did.
  is_row_names <- seq_along(names) == 1L & table$has_header &
    (!nzchar(names) | has_role(names, "nameless") & table$is_whole)
  taken <- is_row_names | names %in% stored_fields | seq_along(names) %in% c(id, unlist(chosen))
  open <- which(!taken & !has_role(names, "annotation"))
  score <- chosen$score %||% if (length(chosen$weight) < 2L) score_column(table, open, probe)
  at <- chosen$weight %||% setdiff(open[!table$is_text[open]], score)
  if (is.null(chosen$weight)) at <- at[which_weights(table_columns(table, numbers = at))]
  if (length(at) == 0L || (length(score) > 0L && length(at) > 1L)) {
    abort(
      "columns", "Cannot tell which column of %s has the weights. Name it with `weight`: %s.",
      table$label, enumerate(names[-id], 15L)
    )
  }
  unused <- setdiff(names[!taken], c("", names[c(score, at)]))
  if (length(unused) > 0L && is.null(chosen$weight)) {
    note(
      "annotation", "Left out columns of %s that hold no weights: %s.", table$label,
      enumerate(unused)
    )
  }
  list(
    probe = probe, weights = table_columns(table, numbers = at),
    score = if (length(score) > 0L) component_labels(table_columns(table, score)[[1L]])
  )
}

# Of the columns at `open`, the one that is called a score, or whose labels are numbered like PC1
# and PC2, or without which a probe would be repeated. NULL for a wide table.
score_column <- function(table, open, probe) {
  # Labels are words, or numbers that count from 1.
  columns <- lapply(table_columns(table, open), label_text)
  are_labels <- table$is_text[open] | vapply(columns, function(x) {
    !all(is.na(x)) && all(parse_numbers(x) %in% c(NA, seq_len(1000L)))
  }, NA)
  at <- open[are_labels]
  columns <- columns[are_labels]
  named <- order(match(plain_names(table$names[at]), vocabulary$component), na.last = NA)
  numbered <- vapply(columns, function(labels) {
    stems <- unique(sub("[0-9]+$", "", plain_names(unique(labels))))
    length(stems) == 1L && any(endsWith(stems, vocabulary$component))
  }, NA)
  separates <- anyDuplicated(probe) > 0L &
    vapply(columns, function(labels) anyDuplicated(paste(probe, labels)) == 0L, NA)
  found <- at[c(named, which(numbered), which(separates))]
  repeats <- vapply(columns, anyDuplicated, 0L) > 0L & !has_role(table$names[at], "weight")
  if (length(found) == 0L && length(open) == 2L && isTRUE(repeats)) {
    abort(
      "columns",
      "Cannot tell whether the column %s of %s names scores. Give it as `score`, or remove it.",
      table$names[at], table$label
    )
  }
  if (length(found) > 0L) found[1L]
}

# Which of some named columns of numbers hold weights; none if that is in doubt. Published tables
# have summaries beside the weights, such as each CpG's variance, under any name.
which_weights <- function(columns) {
  plain <- plain_names(names(columns))
  values <- lapply(columns, function(x) x[!is.na(x)])
  each <- function(test) vapply(values, function(x) length(x) > 0L && test(x), NA)
  stem <- ifelse(grepl("[0-9]$", plain), sub("[0-9]+$", "", plain), NA)
  in_series <- !is.na(stem) & stem %in% stem[duplicated(stem)]
  is_count <- each(function(x) all(x >= 0 & x == round(x)) && any(x > 0))
  is_place <- is_count & !all(is_count) & (!in_series | each(function(x) max(x) > 1000))
  # A statistic may be named after its score, as bmi_se is after bmi.
  words <- vocabulary$weight_statistic
  is_statistic <- plain %in% c(words, outer(plain, words, paste0), outer(words, plain, paste0))
  open <- !is_place & !is_statistic & (nzchar(plain) | lengths(values) > 0L)
  is_summary <- has_word(names(columns), vocabulary$summary_word) |
    (sum(open) > 1L & plain == "beta" & each(function(x) all(x > 0 & x < 1)))
  named <- which(open & plain %in% vocabulary$weight & !is_summary & !in_series)
  signed <- open & each(function(x) any(x < 0))
  if (length(named) > 0L && sum(open & in_series) < 2L) {
    # Beside BMI and Height, Weight may be one score among several.
    may_be_trait <- plain[named] == "weight" & sum((signed & !is_summary)[-named]) > 1L
    return(if (length(named) == 1L) named[!may_be_trait])
  }
  # Weights take both signs, and a score among several seldom uses every probe. One row may be the
  # intercept's.
  one_sided <- each(function(x) sum(x > 0) >= length(columns[[1L]]) - 1L) & !signed & any(signed)
  called <- open & has_word(names(columns), vocabulary$weight) & !is_summary
  if (any(called)) {
    return(if (all((called | is_summary | one_sided)[open])) which(called))
  }
  doubtful <- is_summary | (one_sided & !in_series & lengths(values) > 5L)
  if (!any(doubtful[open])) which(open)
}
