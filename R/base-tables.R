# Small tools for vectors and tables.

`%||%` <- function(x, fallback) if (is.null(x)) fallback else x

# As rbind() of long tables, with NA for the columns that a table lacks.
bind_rows <- function(tables) {
  columns <- unique(unlist(lapply(tables, names)))
  list2DF(lapply(stats::setNames(nm = columns), function(name) {
    parts <- lapply(tables, function(table) table[[name]] %||% rep(NA, length(table[[1L]])))
    unname(do.call(c, unname(parts)))
  }))
}

# As table[rows, ], without the cost of row names.
take_rows <- function(table, rows) list2DF(lapply(table, `[`, rows))

# At most `n` of `x`, from its first to its last.
evenly_spaced <- function(x, n) x[round(seq(1, length(x), length.out = min(n, length(x))))]

# IDs as text. as.character() would write 100000 as 1e+05, and sprintf() the bits of an integer64.
id_text <- function(ids) {
  if (inherits(ids, "integer64")) {
    check_installed("bit64", "to read IDs of class integer64")
  } else if (is.numeric(ids)) {
    distinct <- unique(as.vector(ids))
    return(sprintf("%.15g", distinct)[match(ids, distinct)])
  }
  trimws(as.character(ids))
}

# 3 for PC3, and NA for a name that ends in no number.
final_number <- function(names) as.numeric(sub("^.*[^0-9]", "", names, useBytes = TRUE))

# The values of a long table as a matrix, with a row for each probe and the given `columns`.
spread_values <- function(values, probe, column, columns, empty = NA_real_) {
  probes <- unique(probe)
  wide <- matrix(empty, length(probes), length(columns), dimnames = list(probes, columns))
  wide[cbind(match(probe, probes), match(column, columns))] <- values
  wide
}

# The row names that as.matrix() would keep.
kept_row_names <- function(x) if (!is.data.frame(x) || .row_names_info(x) > 0L) rownames(x)
