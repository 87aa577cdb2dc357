manifest <- data.frame(probe = paste0("cg", 1:3), chr = c("1", "1", "X"), pos = c(100, 102, 50))
# cg1 has 6 of 8 reads methylated over both strands, cg2 1 of 4, and cg3 no reads.
calls <- data.frame(at = c(100, 101, 103, 900), strand = c("+", "-", "-", "+"), m = c(4, 2, 1, 9))
calls$n <- c(4, 4, 4, 10)
tabs <- function(...) paste(..., sep = "\t")
bed <- function(code, ...) {
  span <- tabs(calls$at - 1, calls$at)
  tabs("chr1", span, code, calls$n, calls$strand, span, "0,0,0", paste(calls$n, ...))
}
percent <- 100 * calls$m / calls$n
coverage <- with(calls, tabs("chr1", at, at, percent, m, n - m))
spaced <- bed("m", percent, calls$m, calls$n - calls$m, "0 0 0 0 0")

test_that("each format sums the strands before the minimum coverage is applied", {
  formats <- list(
    coverage, with(calls, c("track type=bedGraph", tabs("1", at - 1, at, percent, m, n - m))),
    with(calls, c(tabs("chr1", at, strand, m, n - m, "CG", "CGA"), "chrX\t50\t+\t9\t0\tCHH\tCAA")),
    spaced, chartr(" ", "\t", spaced), chartr(" ", "\t", bed(".", percent)),
    chartr(" ", "\t", bed("5mC", percent, calls$n - calls$m, calls$m, 0))
  )
  for (lines in formats) {
    read <- read_bisulfite(c(A = file_of(lines, ".gz")), manifest, counts = TRUE)
    expect_identical(read$beta, cbind(A = c(cg1 = 0.75, cg2 = NA, cg3 = NA)))
    expect_identical(c(read$methylated, read$coverage), c(6, 1, 0, 8, 4, 0))
  }
})

test_that("5hmC adds to the methylated reads and not to the coverage", {
  hydroxy <- bed("h", c(0, 25, 0, 0), c(0, 1, 0, 0), "0 0 0 0 0 0")
  path <- file_of(c(rbind(hydroxy, spaced), bed("a", "100 4 0 0 0 0 0 0")))
  expect_identical(read_bisulfite(path, manifest)[1L], 7 / 8)
  expect_identical(read_bisulfite(path, manifest, hydroxymethyl = FALSE)[1L], 6 / 8)
})

test_that("every form of manifest gives the same positions", {
  path <- file_of(coverage)
  expected <- read_bisulfite(path, manifest)
  illumina <- with(manifest, c(
    "Illumina, Inc.,,", "[Heading],,", "[Assay],,", "IlmnID,CHR,MAPINFO",
    paste(probe, chr, pos, sep = ","), "rs1,,", "[Controls],,", "1,STAINING,Red,DNP,"
  ))
  sesame <- with(manifest, c(
    "CpG_chrm\tCpG_beg\tCpG_end\tProbe_ID", tabs(paste0("chr", chr), pos - 1, pos + 1, probe)
  ))
  named <- data.frame(manifest[-1L], row.names = manifest$probe)
  for (positions in list(file_of(illumina), file_of(sesame, ".gz"), named)) {
    expect_identical(read_bisulfite(path, positions), expected)
    expect_identical(read_bisulfite(path, positions, "cg1_TC21"), expected[1L, , drop = FALSE])
  }
  skip_if_not_installed("GenomicRanges")
  ranges <- GenomicRanges::GRanges(with(manifest, stats::setNames(paste0(chr, ":", pos), probe)))
  expect_identical(read_bisulfite(path, ranges), expected)
})

test_that("bad counts, ragged lines and doubtful manifests are refused", {
  wrong <- file_of(replace(coverage, 2L, "chr1\t101\t101\t10\t2\t2"))
  expect_error(read_bisulfite(wrong, manifest), "line 2, column 4", class = "epiprism_file")
  expect_error(read_bisulfite(file_of(c(rep(coverage, 50L), "chr9\t5\t5")), manifest), "line 201")
  report <- with(calls, tabs("chr1", at, strand, m, n - m, c("CG", "cg"), "CGA"))
  expect_error(read_bisulfite(file_of(report), manifest), "line 2, column 6.*context")
  path <- file_of(coverage)
  expect_error(read_bisulfite(path, rbind(manifest, list("cg1", "2", 7))), "several positions")
  expect_error(read_bisulfite(path, manifest[-2L]), "needs columns")
  expect_error(read_bisulfite(c(path, path), manifest), class = "epiprism_samples")
  expect_error(read_bisulfite(path, transform(manifest, pos = pos + 9)), "0 of 3 .*genome builds")
})

test_that("real files give their known counts", {
  totals <- function(name, position, ...) {
    path <- stored_path("data", "files", name)
    rows <- utils::read.table(path)
    sites <- unique(data.frame(chr = rows$V1, pos = position(rows)))
    sites <- sites[!paste(sites$chr, sites$pos - 1) %in% paste(sites$chr, sites$pos), ]
    # One file has reads of the phage that is added as a control.
    read <- suppressWarnings(
      read_bisulfite(path, cbind(sites, id = rownames(sites)), counts = TRUE, ...),
      classes = "epiprism_chromosome"
    )
    c(sum(read$methylated), sum(read$coverage))
  }
  start <- function(rows) rows$V2 + 1
  expect_equal(totals("test_data.fastq_bismark.bismark.cov.gz", function(x) x$V2), c(1334, 2020))
  expect_equal(totals("test_data.cytosineReport.gz", function(x) x$V2 - (x$V3 == "-")), c(3, 3))
  expect_equal(totals("chr21.chr22.HG002.top1000.bed.gz", start), c(33795, 73375))
  expect_equal(totals("Hypo1.first50Bed.txt", start, hydroxymethyl = FALSE), c(136, 869))
  expect_equal(totals("ctr1.chr10.chr11.bed.gz", start), c(85711, 134677))
})

test_that("a probe on an unknown chromosome is named", {
  junk <- transform(manifest, chr = c("1", "l", "X"))
  expect_warning(read_bisulfite(file_of(coverage), junk), "cg2", class = "epiprism_chromosome")
  expect_silent(as_manifest(transform(manifest, chr = c("chr1", "chr22_KI270879v1_alt", "0"))))
})

test_that("the matrices are not copied to name them", {
  many <- rbind(manifest, data.frame(probe = paste0("p", 1:20000), chr = "2", pos = 1:20000 * 9))
  paths <- stats::setNames(rep(file_of(coverage), 100L), 1:100)
  expect_lt(heap_growth(read_bisulfite(paths, many, counts = TRUE)), 3 * 16 + 12)
})

test_that("5hmC counts only beside its 5mC line, and never beyond the reads", {
  line <- function(code, start, strand, calls) {
    paste(1, start, start + 1, code, 10, strand, 0, 0, 0, 10, 10 * calls, calls, 0, sep = "\t")
  }
  positions <- data.frame(probe = "cg1", chr = 1, pos = 5)
  read <- function(...) unname(read_bisulfite(file_of(c(...), ".bed"), positions)[1, 1])
  expect_identical(read(line("h", 4, "+", 1), line("m", 4, "+", 6), line("h", 5, "-", 9)), 0.7)
  expect_error(read(line("m", 4, "+", 6), line("h", 4, "+", 6)), "more 5mC and 5hmC calls")
})

counted <- function(lines, ...) {
  read <- read_bisulfite(file_of(lines), manifest, counts = TRUE, ...)
  c(read$methylated, read$coverage)
}
short_bed <- function(name, level, score = calls$n, n = calls$n, ...) {
  span <- tabs(calls$at - 1, calls$at)
  tabs("chr1", span, name, score, calls$strand, span, "0,0,0", n, level, ...)
}

test_that("methylKit, DSS, BISCUIT, gemBS and a plain header give the same counts", {
  layouts <- with(calls, list(
    c(
      "chrBase\tchr\tbase\tstrand\tcoverage\tfreqC\tfreqT",
      tabs(paste0("chr1.", at), "chr1", at, chartr("+-", "FR", strand), n, percent, 100 - percent)
    ),
    c("chr pos N X", paste("chr1", at, n, m)),
    tabs("chr1", at - 1, at, sprintf("%.3f", m / n), n),
    short_bed("\"s1\"", percent, n, n, "CG", "CG", 40),
    c("Unmethylated,Methylated,Chrom,Start,End", paste(n - m, m, 1, at - 1, at, sep = ",")),
    c("chr pos strand coverage methylated context bases", paste(1, at, strand, n, m, "CG CGA")),
    tabs("chr1", at, at, m / n, m, n - m)
  ))
  for (lines in layouts) expect_identical(expect_silent(counted(lines)), c(6, 1, 0, 8, 4, 0))
})

test_that("any other layout needs only its columns", {
  lines <- with(calls, tabs("chr1", at - 1, at, m, n))
  expect_error(counted(lines), "`columns`", class = "epiprism_file")
  columns <- c(chromosome = 1, position = 3, methylated = 4, coverage = 5)
  expect_identical(counted(lines, columns = columns), c(6, 1, 0, 8, 4, 0))
  expect_error(counted(lines, columns = replace(columns, 3:4, 5:4)), "more than the line's")
  expect_error(counted(lines, columns = replace(columns, 4L, 6)), class = "epiprism_columns")
  expect_error(counted(c(lines, lines), columns = columns), "several lines for one position")

  united <- with(calls, c(
    "chr,start,end,coverage1,numCs1,coverage2,numCs2",
    paste("chr1", at, at, 9, 9, replace(n, 3L, NA), replace(m, 3L, NA), sep = ",")
  ))
  expect_error(counted(united), "`columns`")
  second <- c(methylated = "numCs2", coverage = "coverage2")
  expect_identical(counted(united, columns = second), c(6, 0, 0, 8, 0, 0))

  titled <- with(calls, c("1;2;3;4", "chr;pos;ratio;depth", paste(1, at, m / n, n, sep = ";")))
  expect_identical(
    counted(chartr(".", ",", titled), sep = ";", dec = ",", skip = 1), c(6, 1, 0, 8, 4, 0)
  )
})

test_that("a level without counts has its unit judged from the whole file", {
  expect_identical(counted(short_bed(".", percent / 100)), c(6, 1, 0, 8, 4, 0))
  # Only the line that is at no probe shows that these are percentages.
  expect_identical(counted(short_bed(".", c(1, 1, 0, 90), n = 100))[1:3], c(2, 0, 0))
  expect_error(counted(short_bed(".", c(1, 1, 0, 1), n = 100)), "could be fractions")
  stray <- c(rep(short_bed(".", percent / 100)[-1L], 20L), short_bed(".", 80)[1L])
  expect_error(counted(stray), "one scale", class = "epiprism_file")
  expect_error(counted(short_bed(".", -percent)), "not a fraction or a percentage")
})

test_that("modbam2bed's reads without a call do not count", {
  level <- c("100.00", "50.00", "nan", "90.00")
  lines <- short_bed("5mC", level, score = c(400, 333, 0, 1000), n = c(10, 12, 9, 10))
  expect_identical(counted(lines), c(6, 0, 0, 8, 0, 0))
  expect_error(counted(short_bed("6mA", percent)), "no lines of 5mC", class = "epiprism_file")
})

test_that("a bedGraph gives levels, and says that it has no coverage", {
  expected <- c(cg1 = 0.75, cg2 = 0.25, cg3 = NA)
  for (level in list(percent, percent / 100)) {
    path <- file_of(c("track type=bedGraph", tabs("chr1", calls$at - 1, calls$at, level)))
    expect_warning(beta <- read_bisulfite(path, manifest), class = "epiprism_coverage")
    expect_identical(beta[, 1L], expected)
    expect_identical(expect_silent(read_bisulfite(path, manifest, min_coverage = 1)), beta)
  }
  expect_error(read_bisulfite(path, manifest, counts = TRUE), class = "epiprism_coverage")
  expect_error(counted(tabs("chr1", calls$at - 1, calls$at, calls$n)), "`columns`")
})

test_that("chromosomes that are named in another way are not blamed on the build", {
  lines <- sub("chr1", "NC_000001.11", coverage)
  expect_error(counted(lines), "No chromosome name is shared", class = "epiprism_overlap")
  renamed <- transform(manifest, chr = c("NC_000001.11", "NC_000001.11", "NC_000023.11"))
  expect_identical(read_bisulfite(file_of(lines), renamed)[1L], 0.75)
})

test_that("numbered chromosomes do not depend on how R prints numbers", {
  path <- file_of(coverage)
  withr::local_options(scipen = -5)
  expect_identical(read_bisulfite(path, manifest)[1L], 0.75)
  expect_identical(read_bisulfite(path, transform(manifest, chr = c(1, 1, 2)))[1L], 0.75)
})

test_that("counts are never taken for samples", {
  table <- with(calls, data.frame(chr = "chr1", pos = at, N = n, X = m))
  path <- file_of(c("chr,pos,N,X", do.call(paste, c(table, sep = ","))))
  expect_error(as_methylation(path), "read_bisulfite", class = "epiprism_input")
  expect_error(as_methylation(table), "counts of reads", class = "epiprism_input")
  united <- with(calls, data.frame(chr = 1, start = at, coverage1 = n, numCs1 = m, numTs1 = n - m))
  expect_error(as_methylation(united), "counts of reads", class = "epiprism_input")
  read <- as_methylation(path, probes = c("cg1", "cg2"), positions = manifest)
  expect_identical(c(read$values), 0.75)
})

test_that("methylpy's call of 0 or 1 is not taken for the methylated reads", {
  lines <- c(
    tabs("chr", "pos", "strand", "context", "mc", "cov", "methylated"),
    with(calls, tabs("chr1", at, strand, "CGA", m, n, 1))
  )
  expect_identical(c(read_bisulfite(file_of(lines), manifest)), c(0.75, NA, NA))
})
