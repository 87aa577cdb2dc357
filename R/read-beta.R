#' Read a table of beta values
#'
#' Reads a text table of methylation values, plain or gzip, into a matrix. The file is streamed, so
#' with `probes` it may be far larger than memory. Every function that takes methylation data also
#' takes a path, and reads it in this way.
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
#'
#' Columns of detection p-values are never taken for samples. They are paired with the samples by
#' name; one that is called only `Detection Pval` belongs to the sample before it.
#'
#' `NA`, `NaN`, `null` (in any case) and an empty cell are missing. Any other text where a value is
#' read is an error that gives its line and column. The whole file is checked, even for a few
#' `probes`: a line with too few or too many fields, a gzip stream that is cut short or a series
#' matrix without its last line is an error, and no part of such a file is returned.
#'
#' @section Limits:
#' A line may be up to 64 MB long and hold two million fields. Up to 10,000 comment lines, and 256
#' MB, may precede the table. Only memory limits the rows: the values of a plain file take 8 bytes
#' each, and those of a gzip file twice that for a moment. A read that would not fit is refused, and
#' a large one early on.
#'
#' What a column holds is judged from the first 64 lines. A quoted field cannot hold a line break.
#' The path must be a file on disk, not an address or a pipe. An uncompressed table that was cut
#' exactly at the end of a line cannot be told from a complete one. One that stops without a line
#' end, at a value shorter than those above it, gives a warning.
#'
#' @param path The path of one file.
#' @param probes The IDs of the probes to keep, or `NULL` for all. A plain ID such as `cg00000029`
#'   also keeps its EPICv2 or MSA rows, such as `cg00000029_TC21`, and the reverse. It is an error
#'   if the file has none of them.
#' @param detection_p If given, a value whose detection p-value is above this becomes `NA`.
#' @param offset Added to the total signal where beta values are computed from signals. Use 0 for
#'   counts of reads.
#' @param encoding The file's text encoding, such as `"windows-1252"`. A byte-order mark overrules
#'   it.
#' @param threads The number of threads; see [epiprism-package].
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
                      threads = NULL) {
  file <- as_files(check_string(path, "path"), "path", encoding)
  probes <- as_probe_list(probes)
  if (!is.null(detection_p)) detection_p <- check_number(detection_p, "detection_p", 0, 1)
  offset <- check_number(offset, "offset", min = 0)
  head <- peek(file)
  if (head$is_counts) {
    abort(
      "file", "The file '%s' holds counts from sequencing. Read it with read_bisulfite().", path
    )
  }
  read_table_values(file, plan_table(head, file, probes, detection_p), probes, offset, threads)
}

# `sites`, where given, keeps the rows named by those positions in place of the rows of `probes`.
read_table_values <- function(file, plan, probes, offset = 100, threads = NULL, sites = NULL) {
  columns <- lapply(list(plan$id, plan$values, plan$unmethylated, plan$detection), as.integer)
  values <- rust(.Call(
    wrap__read_values, file, c(columns, list(plan$names)),
    offset, plan$threshold %||% 1, if (!plan$transposed) sites %||% probes, plan$transposed,
    runtime(threads, "Reading")
  ))
  if (length(values) == 0L && is.null(sites)) {
    abort_none_found(
      probes, sprintf("'%s'", file$paths), plan$examples,
      if (look_like_positions(plan$examples)) positions_advice else array_advice
    )
  }
  if (length(plan$unmethylated) > 0L) {
    note(
      "signals", "Computed beta values from the signals in '%s', as M / (M + U + %s).",
      file$paths, format(offset)
    )
  }
  if (plan$transposed || !is.null(sites)) values else without_totals(values, file)
}

array_advice <- "Check that they suit the array, and that the file has all its probes, with IDs."

# A spreadsheet may end with a row of sums or means.
without_totals <- function(values, file) {
  ids <- dimnames(values)[[1L]]
  last <- ids[length(ids)]
  if (length(ids) < 2L || !is_summary_name(last)) {
    return(values)
  }
  note("totals", "Left out the last row of '%s', which is called %s.", file$paths, last)
  values[-length(ids), , drop = FALSE]
}
