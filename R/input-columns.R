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

# A user's numbers do not count the row names of an object.
column_places <- function(table, wanted) {
  numbers <- seq_along(table$names) - (table$added %||% 0L)
  at <- match(wanted, if (is.numeric(wanted)) numbers else table$names)
  # S1_1 is not S11.
  loosely <- function(names) plain_names(gsub("(?<=\\d)[\\W_]+(?=\\d)", "to", names, perl = TRUE))
  for (spell in if (is.character(wanted)) list(make.names, loosely)) {
    at[is.na(at)] <- match(spell(wanted[is.na(at)]), spell(table$names))
  }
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
#   2. holds probe IDs, of which those of SNPs come last;
#   3. holds row names that are words, or words under one of the `known` names;
#   4. holds other words, most of which differ, as labels of groups do not;
#   5. holds whole numbers under one of the `known` names or under none, but no nameless counter.
# Among equals, the earlier of the `known` names wins. The columns at `exclude` have other roles.
id_column <- function(table, like = NULL, known = vocabulary$probe, exclude = NULL) {
  at <- which(replace(table$is_text | table$is_whole, exclude[!is.na(exclude)], FALSE))
  cells <- lapply(at, first_cells, table = table)
  is_probes <- vapply(cells, look_like_probes, NA)
  if (identical(is_probes, TRUE)) {
    return(at)
  }
  plain <- plain_names(table$names[at])
  rank <- match(plain, known)
  is_text <- table$is_text[at]
  has_row_names <- table$has_header && table$names[1L] %in% ""
  is_nameless <- at <= 1L + has_row_names & plain %in% vocabulary$nameless
  distinct <- lengths(lapply(cells, unique)) / table$rows
  counts_rows <- function(j) isTRUE(table$numbers[1L, j] <= 1 && all(diff(table$numbers[, j]) == 1))
  may_name <- is_text | !is.na(rank) | is_nameless
  shared <- vapply(cells, function(x) sum(unique(x) %in% like), 0) * may_name
  merit <- pmax(
    is_probes * (5 + vapply(cells, function(x) any(is_probe_id(x, "cpg")), NA)),
    4 * (is_text & is_nameless & distinct == 1), 3 * (is_text & !is.na(rank)),
    (2 - 0.5 * plain %in% vocabulary$annotation) * (is_text & distinct > 0.5),
    may_name & distinct == 1 & !(is_nameless & vapply(at, counts_rows, NA))
  )
  # EPICv2's row names tell replicates apart, and its column Name does not. Other row names may be
  # left from an earlier table.
  is_suffixed <- vapply(cells, function(x) !identical(probe_sites(x), x), NA)
  best <- order(-shared, -merit, !is_suffixed, rank, is_nameless, plain == "", -distinct)[1L]
  if (isTRUE(shared[best] + merit[best] > 0)) at[best] else NA_integer_
}
