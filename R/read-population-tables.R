# What tables of weights and of screens share: several may be given, and each row has a probe and
# a label.

# Each table of `x`, opened by as_table(), under its name in `x` or "".
open_tables <- function(x, arg, ...) {
  if (is.character(x) && is.null(dim(x))) x <- as.list(x)
  if (!is.list(x) || is.object(x)) x <- list(x)
  if (length(x) == 0L) abort("input", "`%s` is empty. Give at least one table or path.", arg)
  args <- if (length(x) > 1L) sprintf("%s[[%d]]", arg, seq_along(x)) else arg
  tables <- Map(function(one, arg) {
    table <- as_table(one, arg, ...)
    if (table$rows == 0L) abort("input", "%s has no rows of values. Export it again.", table$label)
    if (any(is_probe_id(table$names))) {
      abort(
        "columns", "%s has probe IDs as column names, such as %s. %s", table$label,
        table$names[is_probe_id(table$names)][1L], "Give it a header, and a row for each probe."
      )
    }
    table
  }, x, args)
  stats::setNames(tables, names(x) %||% character(length(x)))
}

# The place of the IDs, which may be the user's own. Rows such as (Intercept) may come first.
probe_column <- function(table) {
  is_label <- has_role(table$names, "component") | has_role(table$names, "cohort")
  text <- which(table$is_text & !is_label)
  with_probes <- Filter(function(j) any(is_probe_id(first_cells(table, j))), text)
  id <- if (length(with_probes) == 1L) {
    with_probes
  } else {
    id_column(table, exclude = setdiff(seq_along(table$names), text))
  }
  if (is.na(id)) {
    abort(
      "columns", "%s has no column of probe IDs, such as cg00000029. Its columns are: %s.",
      table$label, enumerate(table$names, 15L)
    )
  }
  id
}

# Names for the labels of a column of components, which may be bare numbers.
component_labels <- function(column) {
  labels <- label_text(column)
  distinct <- unique(labels)
  if (all(grepl("^[0-9]+$", distinct[!is.na(distinct)]))) {
    labels <- ifelse(is.na(distinct), NA, paste0("PC", distinct))[match(labels, distinct)]
  }
  labels
}

check_labelled <- function(rows, label) {
  unlabelled <- is.na(rows[[1L]]) | is.na(rows[[2L]])
  if (any(unlabelled)) {
    abort(
      "labels", "%s has %s with no %s or %s: %s. Complete or remove them.",
      label, count_of(sum(unlabelled), "row"), names(rows)[1L], names(rows)[2L],
      enumerate(rownames(rows)[unlabelled])
    )
  }
  rows
}

refuse_repeats <- function(probe, group, label, noun) {
  again <- duplicated(match(probe, probe) + length(probe) * as.double(match(group, group)))
  if (any(again)) {
    abort(
      "repeated", "%s repeats %s within one %s: %s. Keep one row for each.",
      label, count_of(sum(again), "probe"), noun,
      enumerate(sprintf("%s (%s)", probe[again], group[again]), 3L)
    )
  }
}
