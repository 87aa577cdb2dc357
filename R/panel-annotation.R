# Lists of probes and their annotation, in whatever form they are given.

as_probe_ids <- function(x, arg) {
  if (is.data.frame(x) || isS4(x)) x <- as_annotation(x, arg)$ids
  if (!is.character(x) && !is.factor(x)) {
    abort("argument", "`%s` must hold probe IDs, but it is %s.", arg, describe(x))
  }
  if (length(x) == 1L && utils::file_test("-f", as.character(x))) {
    abort("argument", "`%s` takes probe IDs, not a path. Read '%s' first.", arg, as.character(x))
  }
  trimws(as.character(x[!is.na(x)]))
}

# list(ids, columns), from a table or a GRanges with a row for each probe, or a named vector.
as_annotation <- function(x, arg = "annotation") {
  if (is.atomic(x) && !is.null(names(x))) {
    return(list(ids = names(x), columns = list(annotation = unname(x))))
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
  id <- id_column(columns, is_text, given_row_names(x))
  ids <- if (is.na(id)) given_row_names(x) else as.character(columns[[id]])
  if (is.null(ids)) {
    abort("overlap", "`%s` has no probe IDs. Give them as row names, or in a text column.", arg)
  }
  list(ids = ids, columns = if (is.na(id)) columns else columns[-id])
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
  column <- grep("(?i)^(chr|chrom|chromosome|seqnames|cpg_chrm|annotation)$", names)[1L]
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
