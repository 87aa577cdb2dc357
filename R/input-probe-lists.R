# Lists of probes, such as those to keep or to exclude.

# Distinct IDs, from IDs, paths, or anything that as_annotation() takes. With `masks`, a table may
# flag the rows that are meant.
as_probe_ids <- function(x, arg, masks = FALSE) {
  if (isS4(x) || length(dim(x)) == 2L) {
    ids <- ids_in_table(x, arg, masks)
  } else if (is.character(x) || is.factor(x)) {
    ids <- as.character(if (look_like_probes(names(x)) && !look_like_probes(x)) names(x) else x)
    files <- if (is.character(x)) which(looks_like_path(ids))
    listed <- unlist(lapply(ids[files], ids_in_table, arg, masks))
    if (length(files) > 0L) ids <- c(ids[-files], listed)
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

# A list of such lists. Several paths are several lists.
as_probe_lists <- function(x, arg) {
  are_paths <- is.character(x) && length(x) > 0L && all(looks_like_path(utils::head(x)))
  lapply(if (are_paths || is.list(x) && !is.data.frame(x)) x else list(x), as_probe_ids, arg)
}

# As as_probe_ids(), for an argument where NULL means all probes.
as_probe_list <- function(x, arg = "probes") {
  ids <- if (!is.null(x)) enc2utf8(as_probe_ids(x, arg))
  if (identical(ids, character())) abort("argument", "`%s` has no IDs. Give some, or NULL.", arg)
  ids
}

# A mistyped path must be an error, and never an ID that matches nothing. The user's own IDs may
# have dots and slashes too, so among several strings only the ending of a table counts, or, among
# a few, that the file exists.
looks_like_path <- function(x) {
  exists <- if (length(x) <= 50L) utils::file_test("-f", x) else FALSE
  form <- if (length(x) == 1L) "[/\\\\]|[.][A-Za-z]{2,}$" else "[.](txt|csv|tsv|bed|gz|xlsx?|rds)$"
  exists | grepl(paste0("(?i)", form), x, perl = TRUE, useBytes = TRUE)
}

ids_in_table <- function(x, arg, masks) {
  table <- annotation_table(x, arg)
  # SNPs beside the probes that they affect are no second list.
  holds_cpgs <- function(j) any(is_probe_id(first_cells(table, j), c("cpg", "cph")))
  lists <- Filter(holds_cpgs, which(table$is_text))
  is_named <- has_role(table$names, "probe") | has_role(table$names, "nameless")
  headed <- union(which(is_probe_id(table$names)), with_cpg_id(table$names))
  # The user's own IDs cannot be told from an unknown header, so that is kept as an ID.
  if (all(identical(is_named, FALSE), length(lists) == 0L, !is.null(table$file))) headed <- 1L
  if (length(headed) > 0L || !table$has_header && length(lists) > 1L) {
    return(ids_without_header(table, sort(headed), lists))
  }
  id <- c(stats::na.omit(role_places(table, list(), NULL)), lists, NA)[[1L]]
  check_annotation_columns(table, c(probe = id))
  if (!is_named[id] && length(lists) > 1L) {
    abort(
      "columns", "%s has probe IDs in %s: %s. Call the right one `probe`, or pass the IDs.",
      table$label, count_of(length(lists), "column"), enumerate(table$names[lists])
    )
  }
  if (table$rows == 0L && !is.null(table$file)) {
    warn("empty", "%s has a header, but lists no probes. Check that it is whole.", table$label)
  }
  ids <- table_columns(table, id)[[1L]]
  if (masks) ids[masked_rows(table)] else ids
}

# The tables of Zhou et al. (2017) list every probe of an array, and flag those to leave out. TRUE
# in a column of another name may as well mean that a probe is good.
masked_rows <- function(table) {
  flags <- unlist(vocabulary$flag)
  is_flag <- function(j) {
    cells <- stats::na.omit(first_cells(table, j))
    is_mask <- grepl("mask", plain_names(table$names[j]), fixed = TRUE)
    # Under another name, 0 and 1 may be counts, and T and F a base or a strand.
    length(cells) > 0L && all(cells %in% flags & (is_mask | nchar(cells, "bytes") > 1L))
  }
  at <- Filter(is_flag, seq_along(table$names))
  general <- at[has_role(table$names[at], "mask")]
  if (length(general) == 1L) at <- general
  if (length(at) == 0L) {
    return(TRUE)
  }
  masked <- Reduce(`|`, lapply(table_columns(table, at), `%in%`, vocabulary$flag$yes))
  if (length(general) != 1L && !all(masked)) {
    abort(
      "columns",
      "%s flags only some rows, in %s. Call the column to go by `mask`, or pass those rows' IDs.",
      table$label, enumerate(table$names[at])
    )
  }
  masked
}

# A published list often has no header, so the names of the columns at `headed` are its first IDs.
# IDs may then fill whole lines.
ids_without_header <- function(table, headed, lists) {
  at <- if (length(lists) > 0L) lists else headed
  below <- intersect(at, which(table$is_text))
  c(
    table$names[headed[table$is_empty[headed] | headed %in% at]],
    if (length(below) > 0L) unlist(table_columns(table, below), use.names = FALSE)
  )
}

with_cpg_id <- function(text) grep("(?i)cg[0-9]{8}", text, perl = TRUE, useBytes = TRUE)

is_clean_id <- function(ids) {
  is_probe_id(ids) & !grepl("[^\\w.-]", ids, perl = TRUE, useBytes = TRUE)
}

# Passing over an ID such as CG00000029 or cg00000029* would lose a probe in silence. Where no ID is
# clean they are the user's own, such as TP53_cg00000029.
refuse_damaged_ids <- function(ids, label) {
  clean <- is_clean_id(ids)
  odd <- unique(ids[!clean][with_cpg_id(ids[!clean])])
  marked_or_joined <- grepl("^\\w+\\W+$|.cg[0-9]{8}", odd, perl = TRUE, useBytes = TRUE)
  damaged <- odd[marked_or_joined | !is_probe_id(odd)]
  if (length(damaged) > 0L && any(clean)) {
    abort(
      "labels", "%s has %s with something added or changed: %s. Correct them.",
      label, count_of(length(damaged), "probe ID"), enumerate(encodeString(damaged), 3L)
    )
  }
}
