# Lists of probes and their annotation, in whatever form they are given.

as_probe_ids <- function(x, arg) {
  is_file <- is_path(x) && utils::file_test("-f", x)
  if (is_file || is.data.frame(x) || isS4(x)) x <- as_annotation(x, arg, character())$ids
  if (!is.character(x) && !is.factor(x)) {
    abort("argument", "`%s` must hold probe IDs, but it is %s.", arg, describe(x))
  }
  trimws(as.character(x[!is.na(x)]))
}

# list(ids, columns), from a table or a GRanges with a row for each probe, or a named vector. Of a
# file, only the IDs and any `wanted` columns are read; NULL wants them all.
as_annotation <- function(x, arg = "annotation", wanted = NULL) {
  if (is.atomic(x) && !is.null(names(x))) {
    return(list(ids = names(x), columns = list(annotation = unname(x))))
  }
  if (is_path(x)) {
    return(annotation_in_file(x, arg, wanted))
  }
  if (isS4(x) || is.matrix(x)) x <- as.data.frame(x)
  if (!is.data.frame(x)) {
    abort(
      "argument", "`%s` must be a table with a row for each probe, but it is %s.", arg, describe(x)
    )
  }
  columns <- unclass(x)[seq_along(x)]
  is_text <- vapply(columns, inherits, NA, c("character", "factor"))
  # Categories, which probes share, are not IDs.
  first <- seq_len(min(100L, nrow(x)))
  distinct <- function(column) sum(duplicated(column[first])) <= length(first) / 2
  is_text <- is_text & vapply(columns, distinct, NA) & !is_annotation_name(names(columns))
  id <- text_id_column(columns, is_text, given_row_names(x))
  ids <- if (is.na(id)) given_row_names(x) else as.character(columns[[id]])
  if (is.null(ids)) {
    abort("overlap", "`%s` has no probe IDs. Give them as row names, or in a text column.", arg)
  }
  list(ids = ids, columns = if (is.na(id)) columns else columns[-id])
}

annotation_in_file <- function(path, arg, wanted) {
  header <- peek(as_files(path, arg))$names
  plain <- plain_names(header)
  id <- column_named(vocabulary$probe, plain)
  if (is.na(id)) {
    abort(
      "columns", "`%s` is '%s', which has no column such as IlmnID or probe. %s", arg, path,
      "Add a header that names its IDs, or pass the IDs or the table from R."
    )
  }
  kept <- !duplicated(plain) & nzchar(plain) & (is.null(wanted) | plain %in% plain_names(wanted))
  columns <- read_text_columns(path, header[union(id, which(kept))], "An annotation")
  columns <- lapply(columns, function(column) replace(column, column == "NA", NA))
  list(ids = columns[[1L]], columns = columns[-1L])
}

abort_unannotated <- function(ids, probes, arg) {
  abort(
    "overlap", "`annotation` has none of the %s of `%s`. Its IDs are like %s, and theirs like %s.",
    count_of(length(probes), "probe"), arg, enumerate(utils::head(ids, 3L)),
    enumerate(utils::head(probes, 3L))
  )
}

sex_probes <- function(annotation) {
  names <- names(annotation$columns)
  column <- column_among(annotation$columns, c(vocabulary$chromosome, "annotation"))
  if (is.na(column)) {
    abort(
      "argument", "`annotation` needs a column of chromosomes, named chr; it has %s.",
      if (length(names) > 0L) enumerate(names) else "only IDs"
    )
  }
  chromosome <- annotation$columns[[column]]
  sex <- grep("(?i)^(chr)?(x|y|23|24)$", unique(chromosome), value = TRUE)
  annotation$ids[chromosome %in% sex]
}
