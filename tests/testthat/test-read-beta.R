beta <- random_betas(6L, 3L)
colnames(beta) <- c("203866300012_R01C01", "AB-12 01", "CD4+ T")
lines <- lines_of(beta)

test_that("every way of saving a table gives the same matrix", {
  quoted <- paste0("\"", gsub(",", "\",\"", lines), "\"")
  forms <- list(
    tabs = file_of(lines_of(beta, "\t")), gzip = file_of(lines, ".csv.gz"),
    crlf = file_of(lines, eol = "\r\n"), cr = file_of(lines, eol = "\r"), quoted = file_of(quoted),
    bom = file_of(c(paste0("\ufeff", lines[1L]), lines[-1L])),
    empty_corner = file_of(lines_of(beta, corner = "")),
    short_header = file_of(lines_of(beta, "\t", NULL)),
    semicolons = file_of(chartr(".", ",", lines_of(beta, ";"))),
    tabs_and_commas = file_of(chartr(".", ",", lines_of(beta, "\t"))),
    trailing = file_of(c(paste0(lines, ","), ",,,,", "")),
    trailing_rows = file_of(c(lines[1L], paste0(lines[-1L], ","))),
    index = file_of(paste0(c("", 0:5), ",", lines))
  )
  for (form in names(forms)) {
    expect_equal(expect_silent(read_beta(forms[[form]])), beta, tolerance = 1e-15, label = form)
  }
})

test_that("titles, annotation and a turned table are dealt with, and said to be", {
  expect_noted <- function(lines, kind) {
    read <- with_conditions(read_beta(file_of(lines)))
    expect_equal(read$value, beta)
    expect_identical(read$classes, paste0("epiprism_", kind))
  }
  expect_noted(c("# exported", "My study,,,", "", lines), "preamble")
  expect_noted(paste0(lines, c(",gene,where", paste0(",TP53,", 15865 + 7 * 1:6))), "annotation")
  expect_noted(lines_of(t(beta), corner = "sample"), "transposed")
})

test_that("names that only look like an export's are samples", {
  colnames(beta) <- c("islet_beta", "Control_Methylated", "Control_Unmethylated")
  expect_equal(read_beta(file_of(lines_of(beta))), beta)
  dimnames(beta) <- list(LETTERS[1:6], c("1_1", "1_2", "2_1"))
  expect_equal(read_beta(file_of(lines_of(beta, corner = "gene"))), beta)
})

test_that("a table without a header, or in another encoding, is read", {
  expect_equal(read_beta(file_of(lines[-1L])), `colnames<-`(beta, NULL))
  latin <- file_of(c("ID_REF,M\xfcller", "cg1,0.5"))
  expect_error(read_beta(latin), "line 1, column 2.*encoding", class = "epiprism_file")
  expect_identical(colnames(read_beta(latin, encoding = "latin1")), "M\u00fcller")
  writeBin(iconv("\ufeffID_REF\tA\r\ncg1\t0.5\r\n", "UTF-8", "UTF-16LE", toRaw = TRUE)[[1L]], latin)
  expect_identical(read_beta(latin), matrix(0.5, dimnames = list("cg1", "A")))
})

test_that("the missing words are NA, and other text is an error with its place", {
  path <- file_of(c("ID,a,b,c", "cg1,NA,NaN,null", "cg2,NULL,,0.5"))
  expect_identical(unname(read_beta(path)), matrix(c(rep(NA, 5L), 0.5), 2L))
  expect_error(read_beta(file_of(c("ID,a,b", "cg1,0.1,x", "cg2,0.1,x", "cg3,0.1,0.2"))), "line 2")
  path <- file_of(c(lines, "cg9,0.1,100%s,0.3"))
  error <- expect_error(read_beta(path), class = "epiprism_file")
  expect_match(error$message, paste0(path, "', line 8, column 3 (AB-12 01): \"100%s"), fixed = TRUE)
})

test_that("a large file reads the same on any threads, and damage anywhere stops any read", {
  large <- random_betas(12000L, 12L, 9L)
  large[5000L, 7L] <- NA
  text <- lines_of(large)
  for (path in c(file_of(text), file_of(text, ".gz"))) {
    expect_equal(read_beta(path, threads = 1), large, tolerance = 1e-15)
    expect_identical(read_beta(path, threads = 2), read_beta(path, threads = 1))
    expect_equal(read_beta(path, rownames(large)[c(11000L, 3L)]), large[c(3L, 11000L), ])
  }
  writeBin(utils::head(readBin(path, "raw", 1e7), -6L), path)
  expect_error(read_beta(path, "cg00000001"), "cut short", class = "epiprism_file")
  for (line in c(2L, 9000L, 12001L)) {
    for (bad in c("cg9,0.5", paste0(text[line], ",0.5"))) {
      path <- file_of(replace(text, line, bad))
      expect_error(read_beta(path, "cg00000005"), paste0("line ", line, ", column"))
    }
  }
  expect_equal(quietly(read_beta(file_of(lines_of(t(large))))), large, tolerance = 1e-15)
})

test_that("a whole table is held only once", {
  header <- paste(c("ID", 1:500), collapse = ",S")
  path <- file_of(c(header, paste0("cg", 1:2000, strrep(",0.5", 500))))
  expect_lt(heap_growth(read_beta(path)), 1.5 * 8e6 / 2^20)
})

test_that("a plain ID keeps its suffixed rows, and the reverse", {
  rownames(beta) <- c("cg1_TC21", "cg1_TC22", "cg2", "cg3_BC11", "cg3_BC12", "cg11")
  for (path in c(file_of(lines_of(beta)), file_of(lines_of(t(beta))))) {
    expect_equal(quietly(read_beta(path, c("cg1", "cg2_TC11", "cg3_BC12"))), beta[c(1:3, 5L), ])
    expect_error(quietly(read_beta(path, "cg7")), "0 of 1 .*cg7.*cg1_TC21")
  }
})

test_that("a series matrix is found by its markers, and must be whole", {
  series <- readLines(example_file("simulated_series_matrix.txt.gz"))
  expected <- as.matrix(utils::read.delim(text = series, comment.char = "!", row.names = 1L))
  expect_equal(expect_silent(read_beta(file_of(series))), expected)
  expect_error(read_beta(file_of(series[1:200]), rownames(expected)[1L]), "cut short")
  expect_error(read_beta(file_of(series[c(1:7, length(series))])), "supplementary file")
  expect_error(read_beta(file_of(c(series, series))), "second table")
})

test_that("detection p-values are paired by name, or follow their sample", {
  masked <- matrix(c(0.1, NA), 1L, dimnames = list("cg1", c("S1", "S2")))
  for (text in list(
    c("ID,S1,Detection Pval,S2,Detection Pval", "cg1,0.1,0,0.2,0.5"),
    c("ID,S1,Detection.Pval,S2,Detection.Pval.1", "cg1,0.1,0,0.2,0.5"),
    c("ID,S1,S2,S2_Detection_Pval,S1.Detection Pval", "cg1,0.1,0.2,0.5,0"),
    c(
      "ID,S1.AVG_Beta,S1.Signal_A,S1.Signal_B,S1.Detection Pval,S2.AVG_Beta,S2.Detection Pval",
      "cg1,0.1,900,111,0,0.2,0.5"
    )
  )) {
    expect_equal(quietly(read_beta(file_of(text))), replace(masked, 2L, 0.2))
    expect_equal(quietly(read_beta(file_of(text), detection_p = 0.01)), masked)
  }
  block <- file_of(c("ID,S1,S2,Detection Pval,Detection Pval", "cg1,0.1,0.2,0,0.5"))
  expect_error(read_beta(block, detection_p = 0.01), "no column of detection")
  expect_error(read_beta(file_of(lines), detection_p = 0.01), "for 3 samples")
})

test_that("signals are paired by name, and no signal is missing", {
  text <- c("ID,A Methylated,B Unmethylated,A Unmethylated,B Methylated", "cg1,600,0,300,0")
  expect_equal(quietly(read_beta(file_of(text)))[1L, ], c(A = 0.6, B = NA))
  expect_error(read_beta(file_of(sub("B Me", "C Me", text))), "no partner")
  grouped <- file_of(c("ID\tA Methylated\tA Unmethylated", "cg1\t1,200\t14,000"))
  expect_error(read_beta(grouped), "line 2, column 2.*thousands")
})

test_that("what is not a table of values is refused with the cause", {
  expect_error(read_beta(tempfile()), "does not exist", class = "epiprism_file")
  expect_error(read_beta(file_of(character())), "is empty")
  expect_error(read_beta(file_of(lines[1L])), "no rows")
  expect_error(read_beta(example_file("simulated_1.bismark.cov.gz")), "read_bisulfite")
  saveRDS(beta, path <- withr::local_tempfile())
  expect_error(read_beta(path), "readRDS")
  expect_error(read_beta(file_of(lines), probes = 1:3), class = "epiprism_argument")
})

test_that("real exports read to their known values", {
  known <- utils::read.csv(text = "file,samples,masked
    GSE111165_test.csv,101,1
    GSE116992_GPL21145_signals_test.csv,22,1
    GSE116924_matrix_signal_intensities_test.csv,24,0
    GSE53045_matrix_signal_GEO_test.txt,111,0
    GSE78874_datSignal_test.csv,259,27
    GSE46573_test.txt,22,193
    GSE72354_test.csv.gz,34,1020
    GSE50660_matrix_processed_test.csv,464,
    GSE41169_series_matrix_head.txt,5,
    GSE158089_series_matrix_head.txt,14,
    beadstudio_goldengate_samples_head.txt,10,
    204247480034_R08C01_processed.csv,1,", strip.white = TRUE)
  known$first <- c(
    0.6923, 0.8635, 0.4553, 0.5463, 0.9206, 0.9416, 0.9203, 0.0823, 0.4549, 0.7996, 0.6471, 0.857
  )
  for (i in seq_len(nrow(known))) {
    path <- stored_path("data", "files", known$file[i])
    read <- quietly(read_beta(path))
    expect_equal(c(ncol(read), round(read[1L], 4L)), c(known$samples[i], known$first[i]))
    if (is.na(known$masked[i])) next
    expect_identical(sum(is.na(quietly(read_beta(path, detection_p = 0.01)))), known$masked[i])
  }
})

test_that("a file that stops inside its last value is reported, and a whole one is not", {
  for (rows in c(12L, 300L)) {
    values <- random_betas(rows, 3L)
    text <- paste(lines_of(replace(values, TRUE, sprintf("%.4f", values))), collapse = "\n")
    cut_by <- function(n) {
      file_of(substr(text, 1L, nchar(text) - n), eol = "", frame = parent.frame())
    }
    expect_identical(expect_silent(read_beta(cut_by(0L))), values)
    for (n in c(1L, 3L, 6L)) expect_warning(read_beta(cut_by(n)), class = "epiprism_truncated")
  }
})

test_that("many row names keep their order", {
  values <- random_betas(70000L, 1L)
  expect_identical(read_beta(file_of(lines_of(values))), values)
})

test_that("Ctrl-C stops a long read", {
  skip_on_os("windows")
  # Joined gzip members are one stream, so a small file holds minutes of reading.
  member <- file_of(rep("chr1\t100\t100\t50\t1\t1", 2e5), ".gz")
  path <- withr::local_tempfile(fileext = ".gz")
  writeBin(rep(readBin(member, "raw", file.size(member)), 3000L), path)
  output <- run_script(timeout = 30, c(
    "system(sprintf('(sleep 0.5; kill -INT %d)', Sys.getpid()), wait = FALSE)",
    "places <- data.frame(probe = 'cg1', chr = 2, pos = 5)",
    sprintf("cat(tryCatch(read_bisulfite(%s, places), interrupt = class)[1])", deparse1(path))
  ))
  expect_identical(output[nzchar(output)], "interrupt")
})

test_that("signals may have their thousands grouped", {
  signals <- withr::with_seed(1, matrix(sample(200:30000, 60), 30))
  signals[1:3] <- c(950, 1234567, 999)
  expected <- signals[, 1] / (rowSums(signals) + 100)
  read <- function(signals, mark, p = NULL, sep = "\t") {
    text <- gsub("~", mark, formatC(signals, format = "d", big.mark = "~"))
    header <- c("ID_REF", "A Methylated", "A Unmethylated", if (!is.null(p)) "A Detection Pval")
    text[] <- dQuote(text, FALSE)
    cells <- rbind(header, cbind(paste0("cg", seq_len(nrow(text))), text, p))
    unname(quietly(read_beta(file_of(apply(cells, 1, paste, collapse = sep))))[, 1])
  }
  for (mark in c(",", ".", " ", "'")) {
    expect_equal(read(signals, mark), expected)
    expect_equal(read(signals[-2, ], mark), expected[-2])
  }
  expect_equal(read(signals[4:5, ], ",", "0.001", sep = ","), expected[4:5])
  expect_equal(read(signals[4:5, ], ".", "0,001", sep = ";"), expected[4:5])
  expect_error(read(signals[4:5, ], ","), "thousands", class = "epiprism_file")
})

test_that("positions may have their thousands grouped", {
  lines <- c("probe;chr;pos", "cg1;1;15.865", "cg2;1;1.234.567")
  expect_identical(as_manifest(file_of(lines))$position, c(15865, 1234567))
  expect_identical(as_manifest(file_of(chartr(".", ",", lines)))$position, c(15865, 1234567))
  expect_identical(as_manifest(file_of(c(lines[1], "cg1;1;15.000")))$position, 15000)
  expect_identical(as_manifest(file_of(c(lines[1], "cg1;1;15865.000")))$position, 15865)
  table <- data.frame(probe = "cg1", chr = 1, pos = "15,865")
  expect_identical(as_manifest(table)$position, 15865)
  for (text in c("15865,125", "15865 158")) {
    expect_error(as_manifest(transform(table, pos = text)), class = "epiprism_error")
  }
  path <- file_of(c("chr\tpos\tA", "chr1\t15,865\t0.5"))
  expect_identical(rownames(read_beta(path)), "chr1:15865")
})

test_that("a sample sheet or an address is not taken for a file of values", {
  expect_error(read_beta(example_file("simulated_sample_sheet.csv")), "read_sample_sheet")
  expect_error(read_beta("https://example.invalid/betas.csv"), "Download", class = "epiprism_file")
})

test_that("values that are no fractions may stand beside a sample sheet's names", {
  across <- file_of(c("Sample_Name,Sentrix_Position,cg01,cg02", "A,R01C01,2.5,-3", "B,R02C01,4,-1"))
  expect_identical(quietly(read_beta(across))["cg01", ], c(A = 2.5, B = 4))
  down <- file_of(c("ID_REF,Sentrix1_R01C01", "cg01,2.5", "cg02,-3"))
  expect_identical(quietly(read_beta(down))[, 1L], c(cg01 = 2.5, cg02 = -3))
})
