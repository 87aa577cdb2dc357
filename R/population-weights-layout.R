# Telling which columns of a weight table hold the probes, the score names and the weights.

stored_fields <- c("training_mean", "training_sd", "score_intercept", "score_slope")
statistic_names <- "(?i)^(mean|sd|se|std[ ._]?err(or)?|[ptzq]([ ._-]?val(ue)?)?|fdr|n)$"

# The places of the `probe` column, of the `score` column or NA, and of the `weight` columns.
weight_layout <- function(table, probe, score, weight) {
  columns <- table$columns
  id <- if (is.null(probe)) probe_column(table) else find_column(table, NULL, probe, "probe")
  open <- setdiff(seq_along(columns), id)
  open <- open[!is_annotation_name(names(columns)[open]) & !names(columns)[open] %in% stored_fields]
  kind <- vapply(columns[open], column_kind, "")
  label <- if (!is.null(score)) find_column(table, NULL, score, "score")
  chosen <- if (!is.null(weight)) find_column(table, NULL, weight, "weight")
  if (is.null(label)) {
    labels <- setdiff(open[kind %in% c("text", "whole")], chosen)
    label <- if (length(chosen) > 1L) NA else score_column(table, labels, id)
  }
  numbers <- setdiff(open[kind %in% c("fraction", "whole", "empty")], label)
  chosen <- chosen %||% weight_columns(table, numbers, kind[match(numbers, open)], !is.na(label))
  if (length(chosen) == 0L || (!is.na(label) && length(chosen) > 1L)) {
    abort(
      "columns", "Cannot tell which column of `%s` has the weights. Name it with `weight`: %s.",
      table$label, column_list(table)
    )
  }
  unused <- setdiff(names(columns)[-c(id, label[!is.na(label)], chosen)], c("", stored_fields))
  if (length(unused) > 0L && is.null(weight)) {
    note(
      "annotation", "Left out columns of `%s` that hold no weights: %s.", table$label,
      enumerate(unused)
    )
  }
  list(probe = id, score = label, weight = chosen)
}

column_kind <- function(column) {
  if (!is_number_column(column)) {
    return("text")
  }
  text <- if (is.numeric(column)) column else chartr(",", ".", as.character(column))
  values <- suppressWarnings(as.numeric(text))
  values <- values[!is.na(values)]
  counts <- all(values >= 1 & values == round(values))
  if (length(values) == 0L) "empty" else if (counts) "whole" else "fraction"
}

# Among the `candidates`, the column that is called a score, or whose labels are numbered like PC1
# and PC2, or without which a probe would be repeated. NA for a wide table.
score_column <- function(table, candidates, id) {
  others <- list(columns = table$columns[candidates])
  named <- candidates[find_column(others, vocabulary$component)]
  ids <- table$columns[[id]]
  numbered <- vapply(others$columns, function(labels) {
    labels <- unique(label_text(labels))
    stems <- unique(sub("[0-9]+$", "", labels))
    length(stems) == 1L && grepl("(?i)(pc|mps|score|component)[ ._]?$", stems, perl = TRUE)
  }, NA)
  separates <- anyDuplicated(ids) > 0L &
    vapply(others$columns, function(labels) anyDuplicated(paste(ids, labels)) == 0L, NA)
  found <- c(named[!is.na(named)], candidates[numbered], candidates[separates])
  if (length(found) == 0L && length(candidates) == 1L && length(table$columns) == 3L &&
        anyDuplicated(table$columns[[candidates]]) > 0L) {
    abort(
      "columns",
      "Cannot tell whether the column %s of `%s` names scores. Give it as `score`, or remove it.",
      names(table$columns)[candidates], table$label
    )
  }
  c(found, NA_integer_)[1L]
}

# The weights among the numeric columns: the one that is called so, or else all but statistics,
# positions and unnamed blanks.
weight_columns <- function(table, numbers, kind, long) {
  names <- names(table$columns)[numbers]
  numbered <- grepl("[0-9]$", names)
  named <- numbers[find_column(list(columns = table$columns[numbers]), vocabulary$weight)]
  if (!is.na(named) && (long || sum(numbered & kind == "fraction") < 2L)) {
    return(named)
  }
  position <- kind == "whole" & !numbered & any(kind == "fraction")
  blank <- kind == "empty" & !nzchar(names)
  numbers[!grepl(statistic_names, names, perl = TRUE) & !position & !blank]
}
