ids <- c(sprintf("cg%08d", 1:5), "ch.1.123456F")

test_that("lists of probes are read as they are published", {
  forms <- list(
    ids, c("TargetID", ids), c("Cross-reactive probes", ids), c("x", ids, "", ids[1]),
    sprintf("\"%s\"", ids), sprintf("'%s'", ids), paste0(" ", ids, " "), c("# Masked", ids),
    paste(ids, collapse = ","), paste(ids, collapse = ", "), paste(ids, collapse = " "),
    paste(ids[c(1, 4)], ids[c(2, 5)], ids[c(3, 6)], sep = "\t"),
    paste(ids, "SNP at the CpG", sep = "\t"), paste(ids, 47:52, sep = ","),
    paste(ids, paste0("rs", 1:6), sep = ","), paste(1:6, ids, sep = "\t"),
    paste(paste0("chr", 1:6), 1:6 * 100, 1:6 * 100 + 2, ids, sep = "\t"),
    c("SNP,Affected,MAF", paste(paste0("rs", 1:6), ids, 0.1, sep = ",")),
    c("\"\",\"x\"", sprintf("\"%d\",\"%s\"", 1:6, ids))
  )
  for (lines in forms) {
    found <- suppressMessages(as_probe_ids(file_of(lines, ".txt"), "x"))
    expect_identical(sort(found), sort(ids), label = lines[1])
  }
  expect_identical(as_probe_ids(file_of(ids[1]), "x"), ids[1])
  expect_identical(as_probe_ids(c(file_of(ids[1:2]), file_of(ids[-1], ".gz")), "x"), ids)
})

test_that("a list is the same in any object", {
  forms <- list(
    factor(ids), c(ids, NA), data.frame(a = ids), cbind(ids), stats::setNames(rep("SNP", 6), ids),
    utils::read.csv(file_of(ids)), data.frame(n = 1:6 / 2, row.names = ids)
  )
  for (form in forms) expect_identical(as_probe_ids(form, "x"), ids)
  own <- c("chr1.15865", "a/b", "GENE.tss")
  expect_identical(as_probe_ids(own, "x"), own)
  expect_identical(as_probe_ids(file_of(own), "x"), own)
})

test_that("a mistyped path, a damaged ID and two lists in one are refused", {
  for (path in list("probes.txt", "probes.cvs", "lists/probes", c(ids, "more.csv"))) {
    expect_error(as_probe_ids(path, "x"), class = "epiprism_file")
  }
  for (damaged in c("CG00000009", "cg00000009*", "cg00000008;cg00000009")) {
    expect_error(as_probe_ids(c(ids, damaged), "x"), class = "epiprism_labels")
  }
  two <- data.frame(polymorphic = ids[1:3], cross_reactive = ids[4:6])
  expect_error(as_probe_ids(two, "x"), "2 columns", class = "epiprism_columns")
})

test_that("every export that takes probes takes a list's path", {
  beta <- random_betas(8, 6)
  path <- file_of(ids[1:5], ".txt")
  expect_identical(read_beta(file_of(lines_of(beta)), probes = path), beta[1:5, ])
  model <- read_population_weights(data.frame(probe = rownames(beta), weight = 1:8 / 4))
  scores <- function(probes) quietly(predict(model, beta, probes = probes))
  expect_identical(scores(path), scores(ids[1:5]))
  expect_identical(scores(data.frame(ids)), scores(ids[1:5]))
  expect_error(scores("absent.txt"), class = "epiprism_file")
})

test_that("a workbook may hold a list, or the weights of the score that it is named after", {
  skip_if_not_installed("readxl")
  skip_if_not_installed("openxlsx")
  path <- file.path(withr::local_tempdir(), "smoking.xlsx")
  for (header in c(TRUE, FALSE)) {
    openxlsx::write.xlsx(data.frame(CpG = ids, coef = -2:3 + 0.5), path, colNames = header)
    expect_identical(as_probe_ids(path, "x"), ids)
    expect_identical(
      coef(read_population_weights(path)), matrix(-2:3 + 0.5, dimnames = list(ids, "smoking"))
    )
  }
})

test_that("each of several paths is read whatever its ending, and none is passed over", {
  paths <- c(file_of(ids[1:2], ".txt"), file_of(ids[3:4], ".list"), file_of(ids[5:6], ""))
  expect_identical(as_probe_ids(paths, "x"), ids)
  expect_identical(as_probe_lists(paths[-1], "x"), list(ids[3:4], ids[5:6]))
  expect_error(as_probe_ids(c(paths, "absent.bed"), "x"), class = "epiprism_file")
  expect_warning(as_probe_ids(c(paths, file_of("probe")), "x"), class = "epiprism_empty")
})

test_that("a table of masks excludes only the probes that it flags", {
  flag <- c(TRUE, FALSE, FALSE, TRUE, FALSE, FALSE)
  for (form in c("frame", "file")) {
    excluded <- function(...) {
      table <- data.frame(probeID = ids, ...)
      path <- withr::local_tempfile(fileext = ".tsv")
      utils::write.table(table, path, sep = "\t", row.names = FALSE)
      as_probe_ids(if (form == "file") path else table, "x", masks = TRUE)
    }
    expect_identical(excluded(MASK_snp = rev(flag), MASK_general = flag), ids[flag])
    expect_identical(excluded(mask = as.integer(flag)), ids[flag])
    expect_identical(excluded(snp = flag, cross = !flag), ids)
    expect_identical(excluded(hits = as.integer(flag), strand = "F"), ids)
    expect_error(excluded(keep = flag), "`mask`", class = "epiprism_columns")
  }
  expect_identical(as_probe_ids(data.frame(probe = ids, mask = flag), "x"), ids)
})
