# A file path where methylation data are expected.

read_methylation <- function(path, arg, probes, positions) {
  abort("input", "`%s` is text. Read the file first, and pass a matrix or a data frame.", arg)
}
