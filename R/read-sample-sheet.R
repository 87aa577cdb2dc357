#' Read a sample sheet
#'
#' Reads an Illumina sample sheet, any other table of samples in a text file or an Excel workbook,
#' or the sample table of a GEO series matrix.
#'
#' Of an Illumina sheet, the `[Data]` section is read or, in version 2, the first section such as
#' `[BCLConvert_Data]`. Where there are columns for the chip and the position on it (`Sentrix_ID`
#' and `Sentrix_Position`, or `Slide` and `Array`), a column `array` joins them, as in
#' `203175700025_R01C01`, which is how most pipelines name the samples.
#'
#' Of a series matrix, each `!Sample_` line becomes a column, with `geo_accession` first. Cells of
#' the form `key: value` under `characteristics` become a column for each key, on whichever line a
#' sample has it.
#'
#' A column of numbers becomes numeric, unless it holds identifiers: those with a name such as
#' `Sample_ID`, with leading zeros or with ten or more digits stay text. Separators, numbers and
#' missing values are read as in [read_beta()], so `N/A`, `NULL` and `.` are missing in any column.
#' `null` is kept where it names a genotype; see [covariate-coding].
#' Thousands may be grouped, as in `1,546.17`, if `dec` or other numbers show the decimal mark. A
#' row of units under the header or of totals at the end is an error. A quoted field may hold line
#' breaks. A sheet may have up to 64 MB, two million lines and 20,000 columns; a series matrix may
#' be any size, since only its top is read.
#'
#' @inheritParams read_beta
#' @param columns A list that names or numbers columns for these roles: `chip` and `position`, which
#'   `array` joins, and `text`, the columns to keep exactly as they are written. An example is
#'   `list(text = c("GSTM1", "family"))`.
#' @return A data frame with a row for each sample, and the file's own column names. Functions that
#'   take facts about samples line it up with the data by whichever column names the samples.
#' @examples
#' # Simulated files
#' read_sample_sheet(system.file("extdata", "simulated_sample_sheet.csv", package = "epiprism"))
#' read_sample_sheet(system.file("extdata", "simulated_series_matrix.txt.gz", package = "epiprism"))
#' @export
read_sample_sheet <- function(path, encoding = "UTF-8", sep = NULL, dec = NULL, skip = NULL,
                              columns = NULL) {
  table <- as_table(check_string(path, "path"), "path", encoding, sep, dec, skip)
  sheet <- sheet_columns(table, columns)
  names(sheet) <- make.unique(names(sheet))
  is_label <- is_label_name(names(sheet)) | names(sheet) %in% unlist(columns)
  if (!table$is_series) warn_of_stray_words(Filter(is.character, sheet[!is_label]), table)
  list2DF(sheet)
}

# One stray word would turn ages into the levels of a factor in a model.
warn_of_stray_words <- function(columns, table) {
  first_word <- function(text) {
    text <- text[!is.na(text)]
    is_numbers <- isTRUE(mean(!is.na(parse_numbers(utils::head(text, 1000L), "."))) >= 0.5)
    if (is_numbers) text[is.na(parse_numbers(text, table$file$dec))][1L] else NA_character_
  }
  words <- Filter(Negate(is.na), lapply(columns, first_word))
  if (length(words) > 0L) {
    warn(
      "text", "In %s, %s of numbers stayed text: %s. Correct the cell, write NA, or give `dec`.",
      table$label, count_of(length(words), "column"),
      enumerate(sprintf("%s (\"%s\")", names(words), words))
    )
  }
}
