#' Read a sample sheet
#'
#' Reads an Illumina sample sheet, any other text table of samples, or the sample table of a GEO
#' series matrix.
#'
#' Of an Illumina sheet, the `[Data]` section is read. Where there are columns for the chip and the
#' position on it (`Sentrix_ID` and `Sentrix_Position`, or `Slide` and `Array`), a column `array`
#' joins them, as in `203175700025_R01C01`, which is how most pipelines name the samples.
#'
#' Of a series matrix, each `!Sample_` line becomes a column, with `geo_accession` first. Cells of
#' the form `key: value` under `characteristics` become a column for each key, on whichever line a
#' sample has it.
#'
#' A column of numbers becomes numeric, unless it holds identifiers: those with a name such as
#' `Sample_ID`, with leading zeros or with ten or more digits stay text. Empty cells and `NA` are
#' missing. Separators and decimal marks are found as in [read_beta()]. A quoted field may hold line
#' breaks. A sheet may have up to 64 MB, two million lines and 20,000 columns; a series matrix may
#' be any size, since only its top is read.
#'
#' @inheritParams read_beta
#' @return A data frame with a row for each sample, and the file's own column names. Functions that
#'   take facts about samples line it up with the data by whichever column names the samples.
#' @examples
#' # Simulated files
#' read_sample_sheet(system.file("extdata", "simulated_sample_sheet.csv", package = "epiprism"))
#' read_sample_sheet(system.file("extdata", "simulated_series_matrix.txt.gz", package = "epiprism"))
#' @export
read_sample_sheet <- function(path, encoding = "UTF-8") {
  file <- as_files(check_string(path, "path"), "path", encoding)
  table <- read_small_table(file)
  columns <- if (is.null(table$series)) sheet_columns(table, file) else series_columns(table, file)
  if (length(columns) == 0L || length(columns[[1L]]) == 0L) {
    abort("file", "The file '%s' describes no samples. Export or download it again.", path)
  }
  names(columns) <- make.unique(names(columns))
  list2DF(columns)
}

sheet_columns <- function(table, file) {
  if (is.null(table$names)) {
    abort(
      "file", "In '%s', line %.0f: the table has no header. Add a line of column names.",
      file$paths, table$line
    )
  }
  check_header_text(table, file)
  note_preamble(table, file)
  table <- without_extra_rows(table, file)
  columns <- Map(typed_column, table$texts, table$numbers, table$names)
  names(columns) <- ifelse(table$names == "", paste0("V", seq_along(columns)), table$names)
  spare <- table$names == "" & vapply(columns, function(column) all(is.na(column)), NA)
  warn_of_stray_words(columns[vapply(table$numbers, is.null, NA)], file)
  with_array(columns[!spare], file)
}

# A spreadsheet may have a row of units under its header, and one of totals at its end.
without_extra_rows <- function(table, file) {
  count <- length(table$texts[[1L]])
  if (count < 2L) {
    return(table)
  }
  cells <- function(row) vapply(table$texts, `[`, "", row)
  summed <- any(cells(count) == "") || all(lengths(table$numbers[-1L]) > 0L)
  extra <- c(
    units = if (all(grepl("^(-*|[(].*[)]|\\[.*\\])$", cells(1L)))) 1L,
    totals = if (is_summary_name(cells(count)[1L]) && summed) count
  )
  if (length(extra) > 0L) {
    note(
      "totals", "Left out the row of %s in '%s'.",
      paste(names(extra), collapse = " and of "), file$paths
    )
    table$texts <- lapply(table$texts, `[`, -extra)
    again <- function(numbers, text) numbers[-extra] %||% numbers_of(text)
    table$numbers <- Map(again, table$numbers, table$texts)
  }
  table
}

# NULL unless every cell is a number or missing.
numbers_of <- function(text) {
  numbers <- suppressWarnings(as.numeric(sub("^(-?[0-9]+),([0-9]{1,2})$", "\\1.\\2", text)))
  if (all(!is.na(numbers) | text %in% vocabulary$missing)) numbers
}

# One stray word would turn ages into the levels of a factor in a model.
warn_of_stray_words <- function(columns, file) {
  suspect <- vapply(columns, holds_numbers, NA) & !is_label_name(names(columns))
  words <- vapply(columns[suspect], function(text) {
    text[!is.na(text) & is.na(suppressWarnings(as.numeric(chartr(",", ".", text))))][1L]
  }, "")
  words <- words[!is.na(words)]
  if (length(words) > 0L) {
    warn(
      "text",
      "In '%s', %s of numbers stayed text because of a word: %s. Correct it, or write NA.",
      file$paths, count_of(length(words), "column"),
      enumerate(sprintf("%s (\"%s\")", names(words), words))
    )
  }
}

is_label_name <- function(names) {
  labels <- "(?i:(^|[^a-z])id|name|barcode|slide|basename|accession|sentrix.*|^sample)$|[a-z]I[Dd]$"
  grepl(labels, names, perl = TRUE)
}

# `numbers` is NULL unless every cell is a number or missing.
typed_column <- function(text, numbers, name) {
  text[text %in% c("", "NA")] <- NA
  # pandas writes whole numbers with ".0" in a column that has gaps.
  text <- sub("^([0-9]{10,})[.]0$", "\\1", text)
  is_label <- is_label_name(name) || any(grepl("^0[0-9]|^[0-9]{10,}$", text))
  if (is.null(numbers) || is_label || all(is.na(text))) text else numbers
}

with_array <- function(columns, file) {
  plain <- plain_names(names(columns))
  chip <- column_named(c("sentrixid", "sentrixbarcode", "sentrixbarcodea", "slide"), plain)
  place <- column_named(c("sentrixposition", "sentrixpositiona", "array"), plain)
  if (is.na(chip) || is.na(place) || "array" %in% names(columns)) {
    return(columns)
  }
  barcodes <- columns[[chip]]
  rounded <- grepl("^[0-9][.,][0-9]+[eE][+]?[0-9]+$", barcodes)
  if (any(rounded)) {
    warn(
      "file",
      paste(
        "In '%s', a spreadsheet has rounded %s in column %s, such as %s, so `array` is NA there.",
        "Save the sheet again with that column as text."
      ),
      file$paths, count_of(sum(rounded), "barcode"), names(columns)[chip], barcodes[rounded][1L]
    )
  }
  unknown <- rounded | is.na(barcodes) | is.na(columns[[place]])
  c(columns, list(array = replace(paste(barcodes, columns[[place]], sep = "_"), unknown, NA)))
}

series_columns <- function(table, file) {
  keys <- sub("^!Sample_", "", vapply(table$series, `[`, "", 1L))
  cells <- lapply(table$series, `[`, -1L)
  # A spreadsheet pads every line to the width of the widest.
  count <- max(0L, which(nzchar(cells[match("geo_accession", keys, 1L)][[1L]])))
  ragged <- which(vapply(cells, function(x) length(x) < count || any(x[-seq_len(count)] != ""), NA))
  if (length(ragged) > 0L) {
    abort(
      "file", "In '%s', line %.0f: !Sample_%s has %s, for %s. Download the file again.",
      file$paths, table$lines[ragged[1L]], keys[ragged[1L]],
      count_of(length(cells[[ragged[1L]]]), "value"), count_of(count, "sample")
    )
  }
  cells <- lapply(cells, `[`, seq_len(count))
  is_trait <- startsWith(keys, "characteristics")
  columns <- c(stats::setNames(cells, keys)[!is_trait], characteristics(cells[is_trait]))
  garbled <- vapply(columns, function(x) any(grepl("\ufffd", x, fixed = TRUE, useBytes = TRUE)), NA)
  if (any(garbled)) {
    warn(
      "file", "In '%s', %s text that is not UTF-8: %s. Give `encoding`, such as \"windows-1252\".",
      file$paths, count_of(sum(garbled), "column has", "columns have"),
      enumerate(names(columns)[garbled])
    )
  }
  columns <- Map(typed_column, columns, lapply(columns, numbers_of), names(columns))
  columns[order(names(columns) != "geo_accession")]
}

# A column for each key. GEO packs a sample's pairs upwards, so one line can mix several keys.
characteristics <- function(lines) {
  cells <- unlist(lines)
  sample <- unlist(lapply(lines, seq_along))[cells != ""]
  cells <- cells[cells != ""]
  colon <- regexpr(": |:$", cells)
  colon[colon < 0L] <- regexpr(":", cells[colon < 0L], fixed = TRUE)
  key <- ifelse(colon > 1L, trimws(substr(cells, 1L, colon - 1L)), "characteristics")
  value <- trimws(substring(cells, colon + 1L))
  lapply(split(seq_along(cells), factor(key, unique(key))), function(own) {
    by_sample <- split(value[own], factor(sample[own], seq_along(lines[[1L]])))
    unname(vapply(by_sample, paste, "", collapse = "; "))
  })
}
