# Tables and files of the weights of population scores.

# For each table of `x`, a data frame with a row for each probe and score. `columns` has the user's
# choices, by role, and `...` goes to as_table().
read_weight_tables <- function(x, columns, ...) {
  tables <- open_tables(x, "x", ...)
  parts <- lapply(tables, function(table) {
    chosen <- overridden_columns(table, columns, c("probe", "score", "weight"))
    if (any(lengths(chosen[c("probe", "score")]) > 1L)) {
      abort("argument", "Only one column can hold the probes, and one the score names.")
    }
    rows <- table_weights(table, weight_layout(table, chosen))
    refuse_repeats(rows$probe, rows$score, table$label, "score")
    rows
  })
  name_single_scores(parts, lapply(tables, function(table) table$file$paths))
}

# A table with one score takes its name in the list; else the name within it, if no other table has
# that; else its file's.
name_single_scores <- function(parts, paths) {
  own <- lapply(parts, function(rows) unique(rows$score))
  for (i in which(lengths(own) == 1L)) {
    file <- sub("([.][A-Za-z]{3,4})?([.]gz)?$", "", basename(paths[[i]] %||% ""))
    telling <- setdiff(own[[i]], unlist(own[-i]))
    name <- c(names(parts)[i], telling, file, own[[i]], sprintf("PC%d", i))
    parts[[i]]$score <- name[nzchar(name)][1L]
  }
  parts
}

# A row for each probe and score of a table. An unnamed score is "".
table_weights <- function(table, layout) {
  names <- trimws(names(layout$weights))
  if (length(names) > 1L) names[!nzchar(names)] <- sprintf("PC%d", which(!nzchar(names)))
  generic <- c(vocabulary$weight, vocabulary$nameless, "score", "value", "effect", "v2")
  if (length(names) == 1L && plain_names(names) %in% generic) names <- ""
  rows <- list(
    probe = rep(layout$probe, length(names)),
    score = layout$score %||% rep(names, each = length(layout$probe)),
    weight = unlist(layout$weights, use.names = FALSE)
  )
  stored <- table_columns(table, numbers = match(stored_fields, table$names))
  for (field in stored_fields) {
    rows[[field]] <- rep_len(stored[[field]] %||% NA_real_, length(rows$probe))
  }
  rows <- list2DF(rows)
  blank <- is.na(rows$probe) & is.na(rows$weight)
  check_labelled(probe_rows(rows[!blank, ], table$label), table$label)
}

probe_rows <- function(rows, label) {
  probe <- is_probe_id(rows$probe)
  if (!any(probe)) probe <- !grepl("(?i)^[(.X]*[iI]ntercept[).]*$", rows$probe, perl = TRUE)
  # A table that this package wrote has training means, and nothing but probes.
  probe <- probe | !is.na(rows$training_mean) | is.na(rows$probe)
  refuse_damaged_ids(rows$probe[is.na(rows$training_mean)], label)
  if (!all(probe)) {
    others <- unique(rows$probe[!probe])
    note(
      "not_probes", "Set aside %s of %s: %s.",
      count_of(length(others), "row that is not a probe", "rows that are not probes"), label,
      enumerate(others)
    )
  }
  rows <- rows[probe, ]
  bad <- is.infinite(rows$weight) | is.infinite(rows$training_sd) | rows$training_sd %in% 0 |
    abs(rows$training_mean - 0.5) > 1
  if (any(bad, na.rm = TRUE)) {
    abort(
      "input", "%s has an infinite weight, or an impossible training mean or SD, for %s.",
      label, enumerate(unique(rows$probe[which(bad)]))
    )
  }
  rows
}

write_weight_table <- function(table, path, overwrite) {
  # 17 digits bring every double back as it was.
  table[-(1:2)] <- lapply(table[-(1:2)], sprintf, fmt = "%.17g")
  open <- if (grepl("\\.gz$", path)) gzfile else file
  separator <- if (grepl("\\.(tsv|txt)(\\.gz)?$", path)) "\t" else ","
  write_atomically(path, overwrite = overwrite, function(draft) {
    connection <- open(draft, "w", encoding = "UTF-8")
    on.exit(close(connection))
    utils::write.table(
      table, connection, sep = separator, quote = 1:2, qmethod = "double", row.names = FALSE
    )
  })
}
