# Paths, and what the user says of the files there.

is_path <- function(x) is.character(x) && length(x) == 1L && is.null(dim(x))

# Files as Rust takes them. `sources` are the paths of their text, which differ for workbooks.
as_files <- function(paths, arg, encoding = "UTF-8", sep = NULL, dec = NULL, skip = NULL) {
  check_paths(paths, arg)
  if (any(endsWith(paths, ".idat") | endsWith(paths, ".idat.gz"))) abort_raw_intensities(arg)
  unusual <- dir.exists(paths) | !file.exists(paths)
  if (any(unusual)) explain_paths(paths[unusual], arg)
  sources <- paths <- enc2native(path.expand(paths))
  workbooks <- grep("[.](?i)xls[xm]?$", paths, perl = TRUE, useBytes = TRUE)
  for (i in workbooks) sources[i] <- workbook_as_text(paths[i])
  c(list(paths = paths, sources = sources), check_dialect(encoding, sep, dec, skip))
}

check_paths <- function(paths, arg) {
  if (!is.character(paths) || length(paths) == 0L || anyNA(paths) || !all(nzchar(paths))) {
    abort("argument", "`%s` must give the path of a file, but it is %s.", arg, describe(paths))
  }
  paths
}

check_dialect <- function(encoding, sep, dec, skip) {
  list(
    encoding = check_string(encoding, "encoding"),
    sep = check_mark(sep, c("\t", ",", ";", "|", " ", ""), "sep"),
    dec = check_mark(dec, c(".", ","), "dec"),
    skip = if (!is.null(skip)) check_count(skip, "skip", min = 0),
    header_words = vocabulary$header, id_words = vocabulary$first_column
  )
}

check_mark <- function(x, marks, arg) {
  if (!is.null(x) && !check_string(x, arg) %in% marks) {
    abort("argument", "`%s` must be NULL or one of %s.", arg, toString(vapply(marks, deparse, "")))
  }
  x
}

# The path of a text copy of a workbook's one sheet with data, which is then read as any table is.
# The copy starts with a byte-order mark, which overrules `encoding`.
workbook_as_text <- function(path) {
  check_installed("readxl", "to read Excel workbooks")
  from_top <- readxl::cell_limits(c(1L, NA), c(NA, NA))
  read <- \(name) readxl::read_excel(path, name, from_top, FALSE, "list", .name_repair = "minimal")
  sheets <- on_failure(Map(read, readxl::excel_sheets(path)), function(cause) {
    abort("file", "The file '%s' is not a whole workbook. Save it again, or as CSV.", path)
  })
  sheets <- Filter(function(sheet) !all(is.na(unlist(sheet, use.names = FALSE))), sheets)
  if (length(sheets) != 1L) {
    abort(
      "file",
      paste(
        "The workbook '%s' has %s with data (%s), and needs one. Save a sheet as a file of its",
        "own, or pass the data frame from readxl::read_excel(path, sheet = )."
      ),
      path, count_of(length(sheets), "sheet"), enumerate(names(sheets))
    )
  }
  lines <- do.call(paste, c(unname(lapply(sheets[[1L]], workbook_fields)), sep = "\t"))
  copy <- tempfile(fileext = ".tsv")
  writeLines(replace(lines, 1L, paste0("\ufeff", lines[1L])), copy, useBytes = TRUE)
  copy
}

# Each cell has a type of its own. Dates are written as 2024-01-31, and 1.234 as 1.2340, which
# cannot pass for thousands beside text with decimal commas.
workbook_fields <- function(cells) {
  is_number <- vapply(cells, is.numeric, NA)
  text <- gsub("[\t\r\n]+", " ", vapply(cells[!is_number], as.character, ""))
  quoted <- ifelse(is.na(text), "", dQuote(gsub("\"", "\"\"", text, fixed = TRUE), FALSE))
  fields <- replace(character(length(cells)), !is_number, quoted)
  numbers <- id_text(as.double(unlist(cells[is_number])))
  replace(fields, is_number, sub("^(-?[1-9][0-9]{0,2}[.][0-9]{3})$", "\\10", numbers))
}

existing_paths <- function(paths, arg) {
  paths <- path.expand(check_paths(paths, arg))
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

# A sample's name from its file's: "S1" for "S1_processed.csv" or "S1.bismark.cov.gz".
sample_of_file <- function(paths) {
  endings <- "b?gz|txt|tsv|csv|xlsx?|cov|bed(methyl|graph)?|bismark|C(pG|X)_report|cytosineReport"
  sub(any_case(sprintf("(_processed)?([.](%s))+$", endings)), "", basename(paths), perl = TRUE)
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
