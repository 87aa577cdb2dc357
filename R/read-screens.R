# The summary tables that cohorts exchange.

# As screen_cohorts() gives them, from the cohorts' tables. `...` goes to as_table().
as_screens <- function(screens, columns, ...) {
  tables <- open_tables(screens, "screens", ...)
  screens <- unlist(lapply(unname(tables), table_screens, columns), recursive = FALSE)
  if (anyDuplicated(unname(screens)) > 0L) {
    abort("repeated", "`screens` has the same results twice. Give each cohort once.")
  }
  components <- lapply(screens, function(screen) colnames(screen$se))
  lacking <- setdiff(unlist(components), Reduce(intersect, components))
  if (length(lacking) > 0L) {
    warn(
      "components", "Only some cohorts have %s. Check that all give the components the same names.",
      enumerate(lacking, 10L)
    )
  }
  screens
}

table_screens <- function(table, columns) {
  rows <- summary_rows(table, c("estimate", "se"), columns)
  bad <- which(is.infinite(rows$estimate))
  if (length(bad) > 0L) {
    abort(
      "input", "%s has %s with an infinite estimate: %s. Remove them.",
      table$label, count_of(length(bad), "row"), enumerate(rows$probe[bad])
    )
  }
  cohort <- rows$cohort %||% integer(nrow(rows))
  lapply(split(seq_along(cohort), match(cohort, cohort)), function(own) {
    rows <- lapply(rows, `[`, own)
    check_all_tests(
      list(label = table$label, top_hits = is_top_hits(rows[c("estimate", "se")])),
      "the combined FDR", "Have each cohort share all the rows of its screen."
    )
    cells <- spread_values(seq_along(own), rows$probe, rows$component, unique(rows$component))
    if (sum(!is.na(cells)) < length(own)) {
      refuse_repeats(rows$probe, rows$component, table$label, "component")
    }
    sites <- screen_sites(rownames(cells), table$label)
    cells <- cells[!is.na(sites), , drop = FALSE]
    wide <- lapply(rows[c("estimate", "se")], function(values) {
      matrix(values[cells], nrow(cells), dimnames = list(NULL, colnames(cells)))
    })
    c(list(probes = sites[!is.na(sites)]), wide)
  })
}

# The IDs without EPICv2 suffixes, or NA for a replicate: it is no independent estimate.
screen_sites <- function(ids, label) {
  sites <- probe_sites(ids)
  again <- duplicated(sites)
  if (!identical(sites, ids)) {
    note(
      "suffix", "Dropped the EPICv2 or MSA suffixes of %s, and %s after a CpG's first.",
      label, count_of(sum(again), "replicate")
    )
  }
  replace(sites, again, NA)
}

# `probe`, `component` and `fdr`, from a combined screen that covers the `components`.
as_combined_screen <- function(screen, components) {
  tables <- open_tables(screen, "screen")
  rows <- bind_rows(lapply(tables, summary_rows, "fdr"))
  if (!any(components %in% rows$component)) {
    abort(
      "labels", "`screen` has the components %s, but `pcs` has %s. Give them the same names.",
      enumerate(unique(rows$component)), enumerate(components)
    )
  }
  rows
}

# `probe`, `component`, any `cohort`, and the statistics that the caller `needs`.
summary_rows <- function(table, needs, columns = NULL) {
  roles <- vocabulary[c("probe", "component", "cohort")]
  is_label <- names(columns) %in% names(roles)
  at <- find_columns(table, roles, if (any(is_label)) columns[is_label])
  if (!"probe" %in% names(columns)) at[["probe"]] <- probe_column(table)
  columns <- if (any(is_label)) columns[!is_label] else columns
  read <- read_tests(table, result_candidates(table, columns), needs, columns, at)
  numbers <- with_implied(read$numbers, setdiff(needs, "fdr"), table, NULL)
  absent <- setdiff(c("component", needs), c(names(read), names(numbers)))
  if (length(absent) > 0L) {
    abort(
      "columns", "%s has no column named %s. Its columns are: %s.",
      table$label, paste(absent, collapse = " or "), enumerate(table$names, 15L)
    )
  }
  rows <- list(probe = label_text(read$probe), component = component_labels(read$component))
  rows$cohort <- if (!is.null(read$cohort)) label_text(read$cohort)
  check_labelled(list2DF(c(rows, numbers[needs])), table$label)
}
