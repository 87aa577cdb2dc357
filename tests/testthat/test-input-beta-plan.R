beta <- random_betas(12L, 2L)
colnames(beta) <- c("S1", "S2")
table <- data.frame(ID_REF = rownames(beta), beta, row.names = NULL)

# The data frame, and a file of it.
both_forms <- function(table, frame = parent.frame()) {
  path <- withr::local_tempfile(fileext = ".csv", .local_envir = frame)
  utils::write.csv(table, path, row.names = FALSE)
  list(table, path)
}

expect_betas <- function(table, expected = beta) {
  for (x in both_forms(table)) {
    data <- quietly(as_methylation(x))
    expect_identical(list(data$probes, data$samples), dimnames(expected))
    expect_equal(c(quietly(marker_values(data, rownames(expected), "panel"))$values), c(expected))
  }
}

expect_refused <- function(table, cause) {
  for (x in both_forms(table)) {
    expect_error(quietly(as_methylation(x)), cause, class = "epiprism_error")
  }
}

test_that("an export gives the same samples as a file and as a data frame", {
  expect_betas(data.frame(
    TargetID = table$ID_REF, S1.AVG_Beta = table$S1, S1.Avg_NBEADS_A = 12.5, S1.Detection.Pval = 0,
    S2.AVG_Beta = table$S2, S2.Signal_A = 900
  ))
  signals <- data.frame(table[1L], 1000 * beta, 900 - 1000 * beta, row.names = NULL)
  names(signals)[-1L] <- paste0(rep(c("Methylated_", "Unmethylated_"), each = 2L), colnames(beta))
  expect_betas(signals, 1000 * beta / (pmax(1000 * beta, 900) + 100))
  expect_betas(data.frame(sample = colnames(beta), age = c(30.5, 41), t(beta), row.names = NULL))
})

test_that("a sample's companions are no samples, whatever they are called", {
  small <- seq(0, 0.01, length.out = 12L)
  for (form in c("detP_%s", "pval.%s", "%s_detP", "%s_p", "q_%s", "%s_sd")) {
    expect_betas(`[<-`(table, sprintf(form, colnames(beta)), value = list(small, small)))
  }
  expect_betas(data.frame(table[1:2], P = small, table[3L], P = small))
  expect_betas(data.frame(table, beads = rep(c(9, 14, 11), 4L)))
  names <- c("beta", "S1_rep")
  expect_betas(`names<-`(table, c("ID", names)), `colnames<-`(beta, names))
  lines <- c("ID_REF S1 detP_S1 S2 detP_S2", "cg1 0.1 <1E-16 0.2 0.3", "cg2 0.3 <1E-16 0.4 <1E-16")
  expect_identical(c(read_beta(file_of(lines), detection_p = 0.01)), c(0.1, 0.3, NA, 0.4))
})

test_that("words at the top of a sample's column do not make it annotation", {
  long <- random_betas(200L, 2L)
  table <- data.frame(ID = rownames(long), long, check.names = FALSE)
  table[1:80, 2L] <- "N/A"
  expect_betas(table, replace(long, 1:80, NA))
  table[1:80, 2L] <- "failed"
  expect_refused(table, "S 1")
})

test_that("tables of another shape are refused", {
  long <- data.frame(probe = rownames(beta), array = rep(colnames(beta), each = 12L), b = c(beta))
  expect_refused(long, "12 rows repeat an ID")
  expect_refused(data.frame(long[-2L], sample = rep(1:2, each = 12L)), "long table")
  expect_refused(transform(table, S2 = 1 - S1), "sum to a whole")
  expect_refused(data.frame(table[1L], beta = table$S1, se = table$S2), "results of tests")
  places <- data.frame(chr = "chr1", pos = 10000 + 70 * 1:12)
  expect_refused(data.frame(places, all = 30, called = round(30 * table$S1)), "pairs of counts")
  expect_refused(data.frame(table[1L], A_M = c(3, 9), A_U = c(7, 2)), "pairs of counts")
  expect_refused(rbind(table, list("Total", 6.1, 5.9)), "called Total")
  bed <- file_of(paste(1, places$pos - 1, places$pos, table$S1, 20, sep = "\t"))
  expect_error(read_beta(bed), class = "epiprism_file")
  chosen <- read_beta(bed, columns = list(chromosome = 1, position = 3, samples = 4))
  expect_identical(chosen[, 1L], stats::setNames(table$S1, paste0("1:", places$pos)))
  expect_error(read_beta(file_of(c("^SAMPLE = GSM1", "ID_REF\tVALUE"))), "SOFT")
})

test_that("TCGA's second header line says which columns hold the betas", {
  path <- file_of(c(
    "Hybridization REF\tS1\tS1\tS1\tS2\tS2\tS2",
    paste0("Composite Element REF", strrep("\tBeta_value\tGene_Symbol\tChromosome", 2L)),
    paste(table$ID_REF, table$S1, "TP53", 17, table$S2, "TP53", 17, sep = "\t")
  ))
  expect_identical(quietly(read_beta(path)), beta)
  expect_identical(quietly(as_methylation(utils::read.delim(path)))$values, as.list(table[-1L]))
})

test_that("files of one sample are named after the file, and joined by probe", {
  paths <- file.path(withr::local_tempdir(), c("S1.txt", "S2.txt"))
  writeLines(paste(table$ID_REF, table$S1, sep = "\t"), paths[1L])
  writeLines(paste(table$ID_REF, table$S2, sep = "\t")[12:2], paths[2L])
  expected <- replace(beta, 13L, NA)
  expect_identical(read_beta(paths), expected)
  expect_identical(as_methylation(paths)$values, expected)
  expect_identical(colnames(read_beta(c(a = paths[1L], b = paths[1L]))), c("a", "b"))
  expect_error(read_beta(paths[c(1L, 1L)]), "its own name", class = "epiprism_input")
})

test_that("counts and results of tests are no samples, under any names", {
  set.seed(1)
  probes <- sprintf("cg%08d", 1:60)
  level <- stats::rbeta(60, 0.5, 0.5)
  depth <- stats::rpois(60, 30)
  reads <- stats::rbinom(60, depth, level)
  expect_refused(data.frame(probes, a = reads, b = depth - reads), "pairs of counts")
  percent <- cbind(a = round(100 * level), b = round(100 * reads / depth))
  expect_equal(c(read_beta(both_forms(data.frame(probes, percent))[[2L]])), c(percent))
  deep <- both_forms(data.frame(probes, S1 = 100 * level, S1_n = depth))[[2L]]
  expect_identical(colnames(quietly(read_beta(deep))), "S1")
  expect_refused(data.frame(probes, intercept = level, pval = level, qval = level), "of tests")
  expect_refused(data.frame(probes, Effect = level, P.value = level), "of tests")
})

test_that("samples may be named in another script", {
  skip_if_not(l10n_info()$`UTF-8`)
  names <- c("\u7532", "\u4e59", "\u4e191")
  path <- file_of(c(paste(c(names[1L], "ID", names[-1L]), collapse = ","), "0.1,cg1,NA,0.3"))
  expect_identical(colnames(read_beta(path)), names)
  expect_error(read_beta(path, columns = list(samples = "\u4e01")), class = "epiprism_columns")
})

test_that("names in capitals are known in Turkish", {
  suppressWarnings(withr::local_locale(c(LC_CTYPE = "tr_TR.UTF-8")))
  skip_if_not(tolower("I") != "i", "No Turkish locale")
  for (header in c("S1.SIGNAL_A,S1.SIGNAL_B", "S1 Unmeth Intensity,S1 Meth Intensity")) {
    path <- file_of(c(paste0("ID,", header), "cg1,300,600"))
    expect_equal(quietly(read_beta(path)), rbind(cg1 = c(S1 = 0.6)))
  }
  expect_identical(read_sample_sheet(file_of(c("Sample_ID,age", "1,40")))$Sample_ID, "1")
})

test_that("summaries of rows and values on another scale are no samples", {
  set.seed(2)
  beta <- `colnames<-`(random_betas(30L, 3L), c("S1", "S2", "S10"))
  with_ids <- function(...) data.frame(ID = rownames(beta), ..., row.names = NULL)
  named <- function(x, form) `colnames<-`(x, sprintf(form, colnames(beta)))
  by_row <- function(f) apply(beta, 1L, f)
  expect_betas(with_ids(beta, mean = by_row(mean), sd = by_row(stats::sd), Max = by_row(max)), beta)
  expect_betas(with_ids(beta, mean_group1 = rowMeans(beta[, 1:2])), beta)
  expect_betas(with_ids(named(beta, "%s.AVG_Beta"), S1.Intensity = 900.5, low = 0), beta)
  expect_betas(with_ids(beta, delta = beta[, 1L] - beta[, 2L]), beta)
  expect_betas(with_ids(named(stats::qlogis(beta), "M_%s"), beta, named(beta / 99, "%s_q")), beta)
  expect_refused(with_ids(beta, named(beta / 1e6, "d_%s")[, 1:2], dp3 = 0), "near 0")
  expect_refused(with_ids(named(beta, "%s_a"), named(1 - beta, "%s_b")), "sum to a whole")
  expect_refused(with_ids(named(beta * 999.7, "%s_M"), named(beta * 2e3, "%s_U")), "or signals")

  alike <- `colnames<-`(beta, c("Max", "SD", "ESC_diff"))
  expect_betas(with_ids(alike, Rex = beta[30:1, 1L]), cbind(alike, Rex = beta[30:1, 1L]))
  knockout <- cbind(HCT116 = beta[, 1L], HCT116_DKO = 0.01 + beta[, 2L] / 30)
  expect_betas(with_ids(knockout), knockout)
  tumour <- round(cbind(P1_T = seq(2, 98, length.out = 30L), P1_C = seq(6, 92, length.out = 30L)))
  expect_equal(c(read_beta(both_forms(with_ids(tumour))[[2L]])), c(tumour))
})

test_that("a sample that starts with codes is kept, and a choice of columns keeps digits apart", {
  long <- replace(`colnames<-`(random_betas(100L, 2L), c("S11", "S12")), 1:70, -999)
  path <- both_forms(data.frame(ID = rownames(long), long))[[2L]]
  expect_equal(read_beta(path), long)
  expect_error(read_beta(path, columns = list(samples = "S1_1")), class = "epiprism_columns")
  path <- both_forms(data.frame(ID = rownames(long), subject = rep(1:3, each = 100L), b = 0.5))
  expect_error(read_beta(path[[2L]], probes = rownames(long)[1:3]), "repeat an ID")
})
