# Makes the simulated example files in inst/extdata. Run it from the package's root, with the
# package installed. The probe IDs are those of an embedded panel; their positions are made up.

library(epiprism)
set.seed(1)

write_file <- function(lines, name) {
  path <- file.path("inst", "extdata", name)
  connection <- if (endsWith(name, ".gz")) gzfile(path, "wb") else file(path, "wb")
  on.exit(close(connection))
  writeLines(lines, connection)
}
rows <- function(..., sep = "\t") do.call(paste, c(data.frame(...), sep = sep))
line <- function(key, values) paste(c(key, dQuote(values, FALSE)), collapse = "\t")

panel <- as.matrix(get_panel("blood6_epic"))
probes <- rownames(panel)
weights <- matrix(rgamma(4 * ncol(panel), ifelse(colnames(panel) == "Neu", 22, 3)), ncol(panel))
beta <- panel %*% proportions(weights, 2) + rnorm(4 * nrow(panel), sd = 0.01)
beta <- round(pmin(pmax(beta, 0.001), 0.999), 3)
samples <- paste0("SIM", 1:4)
ages <- c(34, 61, 47, 58)
status <- c("control", "case", "control", "case")

write_file(c(
  line("!Series_title", "Simulated blood samples"),
  line("!Sample_title", paste("simulated blood", 1:4)),
  line("!Sample_geo_accession", samples),
  line("!Sample_characteristics_ch1", paste("age:", ages)),
  line("!Sample_characteristics_ch1", paste("status:", status)),
  "!series_matrix_table_begin",
  line('"ID_REF"', samples),
  rows(dQuote(probes, FALSE), beta),
  "!series_matrix_table_end"
), "simulated_series_matrix.txt.gz")

signals <- lapply(1:2, function(j) {
  methylated <- round(beta[1:5, j] * 8100)
  data.frame(8000 - methylated, methylated, ifelse(1:5 == 2 * j, 0.2, 0))
})
endings <- c("Unmethylated Signal", "Methylated Signal", "Detection Pval")
write_file(c(
  paste(c("ID_REF", paste(rep(samples[1:2], each = 3), endings)), collapse = "\t"),
  rows(probes[1:5], signals)
), "simulated_signals.tsv")

write_file(c(
  "[Header],,,,", "Project Name,Simulated blood samples,,,", ",,,,", "[Data],,,,",
  "Sample_Name,Sentrix_ID,Sentrix_Position,age,status",
  rows(samples, "200000000001", sprintf("R%02dC01", 1:4), ages, status, sep = ",")
), "simulated_sample_sheet.csv")

chromosome <- sort(sample(22L, length(probes), replace = TRUE))
position <- 10000L + 5000L * seq_along(probes)
write_file(c(
  "[Heading]", "Descriptor File Name,Simulated positions", "[Assay]", "IlmnID,CHR,MAPINFO",
  rows(probes, chromosome, position, sep = ",")
), "simulated_manifest.csv.gz")

# A line for each strand.
strands <- function(sample) {
  reads <- 1L + rpois(2 * length(probes), 15)
  methylated <- rbinom(length(reads), reads, rep(beta[, sample], each = 2))
  data.frame(
    chr = paste0("chr", rep(chromosome, each = 2)), at = rep(position, each = 2) + 0:1,
    strand = c("+", "-"), reads, methylated, percent = round(100 * methylated / reads, 2)
  )
}
write_file(
  with(strands(1), rows(chr, at, at, percent, methylated, reads - methylated)),
  "simulated_1.bismark.cov.gz"
)
write_file(
  with(strands(2), rows(
    chr, at - 1L, at, "m", reads, strand, at - 1L, at, "255,0,0", reads, percent, methylated,
    reads - methylated, 0, 0, 0, 0, 0
  )),
  "simulated_2.bedmethyl.gz"
)
