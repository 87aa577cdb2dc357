# As rbind() of long tables, with NA for the columns that a table lacks.
bind_rows <- function(tables) {
  columns <- unique(unlist(lapply(tables, names)))
  list2DF(lapply(stats::setNames(nm = columns), function(name) {
    parts <- lapply(tables, function(table) table[[name]] %||% rep(NA, length(table[[1L]])))
    unname(do.call(c, unname(parts)))
  }))
}
