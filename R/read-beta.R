#' Read a table of beta values
#'
#' Reads a table of methylation values into a matrix. A text file, plain or gzip, is streamed, so
#' with `probes` it may be far larger than memory. Every function that takes methylation data also
#' takes a path or a data frame, and finds its samples in this way.
#'
#' @section Files that it reads:
#' * **Tables** with tabs, commas, semicolons or spaces between the fields, and decimal points or
#'   commas. Titles and comments above the header are skipped. The header may lack a name for the
#'   column of IDs. Index and annotation columns are left out, with a note. A table with its probes
#'   in columns is turned round, and one with columns for chromosome and position in place of IDs
#'   gets row names such as `chr1:15865`.
#' * **GEO series matrices.** [read_sample_sheet()] gives the sample table of the same file.
#' * **GEO signal tables**, with methylated (M) and unmethylated (U) signals for each sample, in any
#'   order. Beta is M / (M + U + `offset`). A negative signal counts as 0, and beta is missing where
#'   both signals are 0. Signals and positions may have thousands separators, as in `12,345`, if
#'   other numbers in the file show which mark is the decimal one.
#' * **GenomeStudio exports**, of which the `AVG_Beta` columns are used.
#' * **methylprep's** `*_processed.csv`, which holds one sample, named after the file.
#' * **TCGA tables** with two header lines, of which the `Beta_value` columns are used.
#' * **Files of one sample** with no header, as the GDC gives them. The sample is named after the
#'   file.
#' * **Excel workbooks** (`.xlsx`, `.xls`) with one sheet of data, if readxl is installed.
#'
#' Columns of detection p-values, such as `S1.Detection Pval` or `detP_S1`, are never taken for
#' samples. They are paired with the samples by name; one that is called only `Detection Pval`
#' belongs to the sample before it. Whole numbers beside beta values, such as counts of beads, are
#' left out too, with a note, and so are summaries of the rows (`mean`, `sd`) and other values that
#' are named after each sample (`S1_M` beside `S1`). A table of another shape is an error: one with
#' a row for each probe and sample, a BED file, counts of reads, or the results of tests.
#'
#' `NA`, `N/A`, `#N/A`, `#NA`, `<NA>`, `NaN`, `null` (all in any case), `.` and an empty cell are
#' missing. Numbers may be typeset, with a Unicode minus or a power of ten, and a bound of at most
#' 0.001, such as `<1E-16`, is taken as the value. Any other text where a value is read is an error
#' that gives its line and column. The whole file is checked, even for a few `probes`:
#' a line with too few or too many fields, a gzip stream that is cut short or a series matrix
#' without its last line is an error, and no part of such a file is returned.
#'
#' @section Limits:
#' A line may be up to 64 MB long and hold two million fields. Up to 10,000 comment lines, and 256
#' MB, may precede the table. Only memory limits the rows: the values of a plain file take 8 bytes
#' each, and those of a gzip file twice that for a moment. A read that would not fit is refused, and
#' a large one early on.
#'
#' What a column holds is judged from the first 64 lines. If a column that was left out for its
#' words has a fraction further down, that is an error. A quoted field cannot hold a line break.
#' The path must be a file on disk, not an address or a pipe. An uncompressed table that was cut
#' exactly at the end of a line cannot be told from a complete one. One that stops without a line
#' end, at a value shorter than those above it, gives a warning.
#'
#' @param path The path of a file. Several files are joined by probe, with `NA` where one lacks a
#'   probe. Names of the paths become those of the files' single samples.
#' @param probes The IDs of the probes to keep, or `NULL` for all. A plain ID such as `cg00000029`
#'   also keeps its EPICv2 or MSA rows, such as `cg00000029_TC21`, and the reverse. It is an error
#'   if the file has none of them.
#' @param detection_p If given, a value whose detection p-value is above this becomes `NA`.
#' @param offset Added to the total signal where beta values are computed from signals. Use 0 for
#'   counts of reads.
#' @param encoding The file's text encoding, such as `"windows-1252"`. A byte-order mark overrules
#'   it.
#' @param threads The number of threads; see [epiprism-package].
#' @param sep The separator of fields: `"\t"`, `","`, `";"`, `"|"`, or `" "` for any run of blanks.
#'   By default it is judged from the first lines, as are `dec` and `skip`.
#' @param dec The decimal mark, `"."` or `","`. The other mark may then group thousands.
#' @param skip The number of lines above the header, or above the first row if there is no header.
#' @param columns A list that names or numbers the columns, where they are misjudged: `probe`, or
#'   `chromosome` and `position`, for the row names; and `samples`, which are then read without any
#'   check of the table's shape. For a bedGraph file it is
#'   `list(chromosome = 1, position = 3, samples = 4)`.
#' @return A numeric matrix with probes in rows and samples in columns. Both are in the file's order
#'   and keep its names. Values are not rescaled.
#' @seealso [read_bisulfite()] for sequencing, and `vignette("bringing-your-data")`.
#' @examples
#' # Simulated files
#' series <- system.file("extdata", "simulated_series_matrix.txt.gz", package = "epiprism")
#' beta <- read_beta(series)
#' beta[1:3, ]
#' read_beta(series, probes = rownames(beta)[c(5, 9)])
#'
#' signals <- system.file("extdata", "simulated_signals.tsv", package = "epiprism")
#' read_beta(signals, detection_p = 0.01)
#' @export
read_beta <- function(path, probes = NULL, detection_p = NULL, offset = 100, encoding = "UTF-8",
                      threads = NULL, sep = NULL, dec = NULL, skip = NULL, columns = NULL) {
  probes <- as_probe_list(probes)
  if (!is.null(detection_p)) detection_p <- check_number(detection_p, "detection_p", 0, 1)
  offset <- check_number(offset, "offset", min = 0)
  join_files(path, "path", function(path) {
    table <- as_table(path, "path", encoding, sep, dec, skip)
    if (is.null(columns) && holds_counts(table)) {
      abort_table(table, "holds counts from sequencing. Read it with read_bisulfite().")
    }
    table <- with_one_header(table)
    read_betas(table, plan_betas(table, probes, detection_p, columns), probes, offset, threads)
  })
}
