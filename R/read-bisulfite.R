#' Read methylation from sequencing, at the probes of an array
#'
#' Reads counts of methylated reads from bisulfite, enzymatic or long-read sequencing, and gives
#' beta values named by probe, so that panels and scores made for arrays apply. Files are streamed,
#' and only the lines at a probe are kept.
#'
#' @section Formats:
#' Each file holds one sample, may be gzip, and is recognised by its columns.
#'
#' | Format | Columns | Beta |
#' |---|---|---|
#' | Bismark coverage, MethylDackel bedGraph | 6 | column 5 / (5 + 6) |
#' | Bismark cytosine report | 7 | column 4 / (4 + 5), in CpG context |
#' | bedMethyl from modkit | 18 | column 12 / 10 |
#' | bedMethyl from modbam2bed | 14 to 16 | column 13 / (12 + 13 + 16) |
#' | bedMethyl from modbam2bed, without counts | 11 | column 11 / 100, on the reads with a call |
#' | bedMethyl from ENCODE or gemBS | 11 or 14 | column 11 / 100, on the reads of column 10 |
#' | BED of beta and coverage, as from BISCUIT | 5 | column 4, on the reads of column 5 |
#' | bedGraph, as from Bismark | 4 | column 4 / 100 |
#' | methylKit's text files | 7 | `freqC` / 100, on the reads of `coverage` |
#' | DSS | 4 | `X` / `N` |
#'
#' Other files are read by their header, such as `chr`, `pos`, `methylated` and `coverage`, or by
#' `columns`. Counts are checked against the percentage on their line. Where there are no counts of
#' methylated reads, the values of the file show whether it holds percentages or fractions. A
#' bedGraph has no coverage either, so its two strands are averaged and `min_coverage` cannot be
#' applied: that is a warning, unless `min_coverage` is 1.
#'
#' The two strands of a CpG are summed before `min_coverage` is applied. In bedMethyl, the codes
#' `m`, `5mC` and `C` are methylation; a line coded `h` or `5hmC` describes the same reads, and adds
#' only to the methylated count; other codes are passed over. Only CpG probes are read, not `ch.`,
#' `rs` or `nv` probes. A ragged or truncated file is an error, and the limits are those of
#' [read_beta()].
#'
#' @section Positions:
#' The positions must be on the genome build to which the reads were aligned. Nothing is lifted
#' over. `chr1` and `1` are the same chromosome.
#'
#' * **Illumina's manifest** (CSV): `IlmnID`, `CHR` and `MAPINFO`, which is on hg19 for 450k and
#'   EPIC, and on hg38 for EPICv2.
#' * **sesame's manifest** (TSV), which is published for both builds: `Probe_ID`, `CpG_chrm` and
#'   `CpG_beg`, which counts from 0.
#' * **A data frame**, or any other text table, with those columns or with `probe` (or row names),
#'   `chr` and `pos`: the position of the C on the plus strand, counted from 1.
#' * **A GRanges** named by probe, whose ranges start at that C.
#'
#' It is an error if no chromosome name is shared (accessions such as `NC_000001.11` must be on both
#' sides), if no probe is met, or if far more would be with every position moved by one base. If so
#' few are met that it could be chance (from 2% for a sparse file, as from RRBS, to 10% for a whole
#' genome), a warning points to the genome build; where a path is given straight to [deconvolve()],
#' that too is an error.
#'
#' @section Counts that are already in R:
#' A `BSseq` object from bsseq, in memory or in HDF5, can be given wherever beta values are. Its
#' values are `M / Cov`, or `NA` with fewer than 5 reads, and its rows are named by position, as in
#' `chr1:15865`. A row on the minus strand is added to that of the plus strand, one base lower. With
#' `positions`, as in [deconvolve()], the two strands are summed even if the rows have no strand.
#'
#' @param path The paths of one or more files. Their names, or else the files' own, name the
#'   samples.
#' @param positions The probes' positions: the path of a manifest, a data frame or a `GRanges`.
#' @param probes The IDs of the probes to keep, or `NULL` for all in `positions`.
#' @param min_coverage The fewest reads, over both strands, that give a value. Fewer give `NA`.
#' @param hydroxymethyl Whether 5hmC counts as methylated in files that report it apart. Arrays
#'   cannot tell it from 5mC, so `TRUE` is what their panels expect.
#' @param counts Whether to return the counts of reads as well.
#' @param columns For another layout, the names or numbers of its columns: `chromosome`; `position`,
#'   of the cytosine on either strand and counted from 1, as the end of a BED line is; and
#'   `methylated` with `unmethylated` or `coverage`, or else `percent` or `beta`, with `coverage` if
#'   the file has it. For example, `c(chromosome = 1, position = 2, methylated = 7, coverage = 8)`.
#' @inheritParams read_beta
#' @return A matrix of beta values, with a row for each probe of `positions` and a column for each
#'   file. With `counts = TRUE`, a list of three such matrices: `beta`, `methylated` and `coverage`.
#' @examples
#' # Simulated reads, at made-up positions
#' folder <- system.file("extdata", package = "epiprism")
#' files <- file.path(folder, c("simulated_1.bismark.cov.gz", "simulated_2.bedmethyl.gz"))
#' beta <- read_bisulfite(files, positions = file.path(folder, "simulated_manifest.csv.gz"))
#' head(beta)
#' deconvolve(beta, "blood6_epic")
#' @export
read_bisulfite <- function(path, positions, probes = NULL, min_coverage = 5, hydroxymethyl = TRUE,
                           counts = FALSE, threads = NULL, sep = NULL, dec = NULL, skip = NULL,
                           columns = NULL, encoding = "UTF-8") {
  if (missing(positions) || is.null(positions)) {
    abort("argument", "`positions` is missing. Give the array's manifest: see ?read_bisulfite.")
  }
  read <- read_counts(
    path, "path", positions, as_probe_list(probes), check_count(min_coverage, "min_coverage"),
    check_flag(hydroxymethyl, "hydroxymethyl"), check_flag(counts, "counts"), threads,
    columns = columns, encoding = encoding, sep = sep, dec = dec, skip = skip
  )
  if (counts) read else read$beta
}
