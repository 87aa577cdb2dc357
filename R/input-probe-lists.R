# Lists of probes, such as those to keep or to exclude.

# Distinct IDs, from IDs, paths, or anything that as_annotation() takes.
as_probe_ids <- function(x, arg) {
  if (isS4(x) || length(dim(x)) == 2L) {
    ids <- ids_in_table(x, arg)
  } else if (is.character(x) || is.factor(x)) {
    ids <- as.character(if (look_like_probes(names(x)) && !look_like_probes(x)) names(x) else x)
    files <- if (is.character(x)) which(looks_like_path(ids))
    if (length(files) > 0L) ids <- c(ids[-files], unlist(lapply(ids[files], ids_in_table, arg)))
  } else {
    abort(
      "argument", "`%s` must be probe IDs, a table of them or its path, but it is %s.",
      arg, describe(x)
    )
  }
  odd <- which(!is_clean_id(ids))
  ids[odd] <- gsub("^['\"]|['\"]$", "", label_text(ids[odd]))
  if (length(odd) > 0L) refuse_damaged_ids(ids, sprintf("`%s`", arg))
  unique(ids[!is.na(ids)])
}

# The same, for an argument where NULL means all probes.
as_probe_list <- function(x, arg = "probes") {
  ids <- if (!is.null(x)) enc2utf8(as_probe_ids(x, arg))
  if (identical(ids, character())) abort("argument", "`%s` has no IDs. Give some, or NULL.", arg)
  ids
}

# A mistyped path must be an error, and never an ID that matches nothing. The user's own IDs may
# have dots and slashes too, so among several strings only the ending of a table counts.
looks_like_path <- function(x) {
  if (length(x) == 1L) {
    return(utils::file_test("-f", x) || grepl("[/\\\\]|[.][A-Za-z]{2,}$", x, useBytes = TRUE))
  }
  grepl("(?i)[.](txt|csv|tsv|gz|xlsx?)$", x, perl = TRUE, useBytes = TRUE)
}

ids_in_table <- function(x, arg) {
  table <- annotation_table(x, arg)
  # A published list often has no header, so its first line looks like one. IDs may then fill
  # whole lines.
  headed_by_id <- which(is_probe_id(table$names))
  holds_probes <- function(j) look_like_probes(stats::na.omit(first_cells(table, j)))
  probe_columns <- Filter(holds_probes, which(table$is_text))
  if (length(headed_by_id) > 0L) {
    at <- union(probe_columns, intersect(headed_by_id, which(table$is_empty)))
    if (length(at) > 0L) {
      return(c(table$names[headed_by_id], unlist(table_columns(table, at), use.names = FALSE)))
    }
  }
  id <- if (length(table$names) == 1L && !isTRUE(table$is_whole)) 1L else id_column(table)
  check_annotation_columns(table, c(probe = id))
  # SNPs beside the probes that they affect are no second list.
  holds_cpgs <- function(j) any(is_probe_id(first_cells(table, j), c("cpg", "cph")))
  lists <- Filter(holds_cpgs, probe_columns)
  is_named <- has_role(table$names[id], "probe") || has_role(table$names[id], "nameless")
  if (!is_named && length(lists) > 1L) {
    abort(
      "columns", "%s has probe IDs in %s: %s. Call the right one `probe`, or pass the IDs.",
      table$label, count_of(length(lists), "column"), enumerate(table$names[lists])
    )
  }
  table_columns(table, if (is_named || length(lists) == 0L) id else lists)[[1L]]
}

is_clean_id <- function(ids) is_probe_id(ids) & !grepl("[^\\w.-]", ids, perl = TRUE, useBytes = TRUE)

# Passing over an ID such as CG00000029 or cg00000029* would lose a probe in silence. Where no ID is
# clean they are the user's own, such as TP53_cg00000029.
refuse_damaged_ids <- function(ids, label) {
  clean <- is_clean_id(ids)
  damaged <- unique(grep("(?i)cg[0-9]{8}", ids[!clean], perl = TRUE, value = TRUE))
  if (length(damaged) > 0L && any(clean)) {
    abort(
      "labels", "%s has %s with something added or changed: %s. Correct them.",
      label, count_of(length(damaged), "probe ID"), enumerate(encodeString(damaged), 3L)
    )
  }
}
