# Column names that are never samples, in a data frame or in a file.

annotation_names <- c(
  "chr", "chrom", "chromosome", "seqnames", "cpgchrm", "pos", "position", "mapinfo", "bp",
  "start", "end", "cpgbeg", "cpgend", "width", "strand", "coordinate", "gene", "genes", "symbol",
  "genesymbol", "genename", "ucscrefgenename", "ucscrefgenegroup", "relationtoisland",
  "genomebuild", "addressaid", "addressbid", "index", "unnamed0"
)

is_annotation_name <- function(names) {
  tolower(gsub("[^A-Za-z0-9]", "", names, perl = TRUE, useBytes = TRUE)) %in% annotation_names
}

is_detection_name <- function(names) {
  grepl("(?i)de(te)?ction[ ._]*p", names, perl = TRUE, useBytes = TRUE)
}
