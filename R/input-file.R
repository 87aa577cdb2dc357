# A file path where data are expected.

# A matrix, of only the rows that `probes` need where those are given.
read_methylation <- function(path, arg, probes, positions, threads = NULL) {
  if (!is.null(probes)) probes <- enc2utf8(probes)
  files <- as_files(path, arg)
  file <- replace(files, "paths", files$paths[1L])
  head <- peek(file)
  if (holds_counts(head)) {
    return(sequenced_values(path, arg, probes, positions, head, threads))
  }
  if (length(path) > 1L) {
    abort(
      "input",
      paste(
        "`%s` names %s, but only files from sequencing can be given together. Read each table with",
        "read_beta(), and join them by probe."
      ),
      arg, count_of(length(path), "file")
    )
  }
  plan <- plan_table(head, file, probes)
  # A panel may itself be named by position.
  by_position <- look_like_positions(plan$examples) && !look_like_positions(probes)
  if (is.null(positions) || plan$transposed || !by_position) {
    return(read_table_values(file, plan, probes, threads = threads))
  }
  manifest <- as_manifest(positions, probes, threads)
  values <- read_table_values(file, plan, probes, threads = threads, sites = manifest)
  rownames(values) <- name_positions(
    as.character(rownames(values)), manifest, probes, sprintf("'%s'", path), plan$examples,
    attr(values, "lines")
  )
  structure(values, lines = NULL)
}

is_path <- function(x) is.character(x) && length(x) == 1L && is.null(dim(x))

# A small table, such as fractions or a panel, as a data frame. A first column without a name holds
# the row names, as write.csv() leaves them.
table_in_file <- function(path, arg) {
  file <- as_files(path, arg)
  table <- read_small_table(file)
  if (!is.null(table$series) || length(table$texts[[1L]]) == 0L) {
    abort("file", "The file '%s' has no plain table with rows. Check `%s`.", path, arg)
  }
  columns <- sheet_columns(table, file)
  if (table$names[1L] == "" && identical(names(columns)[1L], "V1")) {
    ids <- id_text(columns[[1L]])
    columns <- c(if (!identical(ids, as.character(seq_along(ids)))) list(ID = ids), columns[-1L])
  }
  list2DF(columns)
}
