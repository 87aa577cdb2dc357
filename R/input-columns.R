# Finding the columns of a table from as_table().

# The place of the column of each role, or NA. `roles` is a named list of synonyms, of which the
# earlier wins. `columns` holds the user's choices, such as c(se = "StdErr"), by name or number.
# With `all`, a list of every candidate of each role, the best first.
find_columns <- function(table, roles, columns = NULL, all = FALSE) {
  chosen <- overridden_columns(table, columns, names(roles))
  plain <- replace(plain_names(table$names), unlist(chosen), NA)
  found <- lapply(roles, function(known) order(match(plain, known), na.last = NA))
  found[names(chosen)] <- chosen
  if (all) {
    return(found)
  }
  for (at in found[lengths(found) > 1L & !names(found) %in% names(chosen)]) {
    twins <- at[plain[at] == plain[at[1L]]]
    if (length(unique(lapply(twins, first_cells, table = table))) > 1L) {
      abort(
        "columns", "%s has %d different columns called %s. Rename all but the right one.",
        table$label, length(twins), table$names[at[1L]]
      )
    }
  }
  vapply(found, `[`, 0L, 1L)
}

# The places of the columns that the user chose, as a list by role.
overridden_columns <- function(table, columns, roles) {
  if (length(columns) == 0L) {
    return(list())
  }
  if (!is.vector(columns) || is.null(names(columns)) || !all(names(columns) %in% roles)) {
    abort(
      "argument", "Each entry of `columns` must be named for its role, which is one of: %s.",
      enumerate(roles, 30L)
    )
  }
  places <- lapply(as.list(columns), column_places, table = table)
  lapply(split(places, factor(names(places), unique(names(places)))), unlist, use.names = FALSE)
}

column_places <- function(table, wanted) {
  at <- match(wanted, if (is.numeric(wanted)) seq_along(table$names) else table$names)
  if (is.character(wanted)) at[is.na(at)] <- match(make.names(wanted), make.names(table$names))[is.na(at)]
  if (length(at) == 0L || anyNA(at)) {
    abort(
      "columns", "%s has no column %s. Check `columns` against its own: %s.",
      table$label, enumerate(wanted[is.na(at)]), enumerate(table$names, 15L)
    )
  }
  at
}

# The place of the column that names the rows, or NA. In order of merit, it is the column that:
#   1. holds the most of the IDs in `like`, such as those of the data that the table must match;
#   2. holds probe IDs;
#   3. holds row names that are words, or words under one of the `known` names;
#   4. holds other words, most of which differ, as labels of groups do not;
#   5. holds whole numbers under one of the `known` names or under none, but no row counter.
# Among equals, the earlier of the `known` names wins. The columns at `exclude` have other roles.
id_column <- function(table, like = NULL, known = vocabulary$probe, exclude = NULL) {
  at <- setdiff(which(table$is_text | table$is_whole), exclude)
  cells <- lapply(at, first_cells, table = table)
  plain <- plain_names(table$names[at])
  rank <- match(plain, known)
  is_text <- table$is_text[at]
  is_nameless <- at == 1L & plain %in% vocabulary$nameless
  distinct <- lengths(lapply(cells, unique)) / table$rows
  is_counter <- vapply(cells, function(x) identical(x, id_text(seq_along(x))), NA)
  may_name <- is_text | !is.na(rank) | is_nameless
  shared <- vapply(cells, function(x) sum(unique(x) %in% like), 0) * may_name
  is_probes <- vapply(cells, look_like_probes, NA)
  merit <- pmax(
    5 * is_probes, 4 * (is_text & is_nameless & distinct == 1), 3 * (is_text & !is.na(rank)),
    (2 - 0.5 * plain %in% vocabulary$annotation) * (is_text & distinct > 0.5),
    may_name & distinct == 1 & !is_counter
  )
  # EPICv2's row names tell replicates apart, and its column Name does not.
  is_suffixed <- is_probes & vapply(cells, function(x) any(grepl("_[TB][CO][12]", x)), NA)
  best <- order(-shared, -merit, !is_suffixed, rank, -distinct)[1L]
  if (isTRUE(shared[best] + merit[best] > 0)) at[best] else NA_integer_
}
