# What all the readers share.

# Files as Rust takes them.
as_files <- function(paths, arg, encoding = "UTF-8") {
  if (!is.character(paths) || length(paths) == 0L || anyNA(paths) || !all(nzchar(paths))) {
    abort("argument", "`%s` must give the path of a file, but it is %s.", arg, describe(paths))
  }
  if (any(endsWith(paths, ".idat") | endsWith(paths, ".idat.gz"))) abort_raw_intensities(arg)
  unusual <- dir.exists(paths) | !file.exists(paths)
  if (any(unusual)) explain_paths(paths[unusual], arg)
  list(paths = enc2native(path.expand(paths)), encoding = check_string(encoding, "encoding"))
}

existing_paths <- function(paths, arg) {
  if (!is.character(paths) || length(paths) == 0L || anyNA(paths)) {
    abort("argument", "`%s` must be a path, but it is %s.", arg, describe(paths))
  }
  paths <- path.expand(paths)
  absent <- paths[!file.exists(paths)]
  if (length(absent) > 0L) {
    abort(
      "file", "Cannot find %s: %s. Check the path.", count_of(length(absent), "file"),
      enumerate(absent)
    )
  }
  unname(paths)
}

# Paths that are no files may be addresses, or stand for IDAT files: a pair's stem, or a folder.
explain_paths <- function(paths, arg) {
  remote <- grep("://", paths, fixed = TRUE, useBytes = TRUE, value = TRUE)
  if (length(remote) > 0L) {
    abort("file", "'%s' is an address. Download the file, and give its path.", remote[1L])
  }
  inside <- list.files(c(paths, list.dirs(paths, recursive = FALSE)), "[.]idat([.]gz)?$")
  green <- outer(paths, c("_Grn.idat", "_Grn.idat.gz"), paste0)
  if (length(inside) > 0L || any(file.exists(green))) abort_raw_intensities(arg)
}

# The first lines of a file. Rust's `peek_table` lists the fields.
peek <- function(file) {
  head <- rust(.Call(wrap__peek_table, file))
  check_header_text(head, file)
  head
}

check_header_text <- function(head, file) {
  garbled <- grep("\ufffd", head$names, fixed = TRUE, useBytes = TRUE)
  if (length(garbled) > 0L) {
    abort(
      "file",
      paste(
        "In '%s', line %.0f, column %d: the name \"%s\" is not UTF-8 text. Save the file as UTF-8,",
        "or give its `encoding`, such as \"windows-1252\"."
      ),
      file$paths, head$line, garbled[1L], head$names[garbled[1L]]
    )
  }
}

header_of <- function(file) {
  head <- peek(file)
  note_preamble(head, file)
  head$names %||%
    abort("columns", "%s has no header, so its columns are not known. Add one.", file$paths)
}

# The columns of a file with these `names`, in any case; `what` says what the file should be.
read_text_columns <- function(path, names, what, numeric = NULL, threads = 1L) {
  file <- as_files(path, "path")
  header <- header_of(file)
  at <- stats::setNames(match(plain_names(names), plain_names(header)), names)
  if (anyNA(at)) {
    abort(
      "columns", "%s has the columns %s, but %s has %s. Check the file.",
      what, enumerate(names), path, enumerate(header, 10L)
    )
  }
  text <- setdiff(names, numeric)
  found <- rust(.Call(wrap__read_columns, file, at[text], at[numeric], NULL, runtime(threads)))
  stats::setNames(c(found$texts, found$numbers), c(text, numeric))
}

note_preamble <- function(head, file) {
  if (head$skipped > 0L) {
    note(
      "preamble", "Skipped %s above the table in '%s', which starts at line %.0f.",
      count_of(head$skipped, "line of titles or comments", "lines of titles or comments"),
      file$paths, head$line
    )
  }
}

# A sample's name from its file's: "S1" for "S1_processed.csv" or "S1.bismark.cov.gz".
sample_of_file <- function(paths) {
  endings <- "gz|bgz|txt|tsv|csv|cov|bed|bedmethyl|bedgraph|bismark|C(pG|X)_report|cytosineReport"
  sub(sprintf("(?i)(_processed)?([.](%s))+$", endings), "", basename(paths), perl = TRUE)
}

is_summary_name <- function(name) {
  tolower(name) %in% c("total", "totals", "grand total", "sum", "mean", "average")
}

abort_none_found <- function(probes, place, examples, advice) {
  rows <- paste("like", toString(utils::head(examples, 3L)))
  if (length(examples) == 0L) rows <- "have no IDs"
  abort(
    "overlap", "0 of %s asked for are in %s. They are named like %s, and its rows %s. %s",
    count_of(length(probes), "probe"), place, enumerate(utils::head(probes, 3L)),
    rows, advice
  )
}

# A small table of any dialect: list(names, line, skipped, texts, numbers), where `names` is NULL
# without a header and a column's `numbers` are NULL unless every cell is one or is missing.
read_small_table <- function(file) rust(.Call(wrap__read_small_table, file))
