# The table of these lines as a file, and as the data frame that read.csv() makes of it.
both_tables <- function(lines, frame = parent.frame()) {
  path <- file_of(lines, frame = frame)
  list(as_table(path, "x"), as_table(utils::read.csv(path), "x"))
}

workbook_of <- function(sheets, ..., frame = parent.frame()) {
  skip_if_not_installed("readxl")
  skip_if_not_installed("openxlsx")
  path <- withr::local_tempfile(fileext = ".xlsx", .local_envir = frame)
  openxlsx::write.xlsx(sheets, path, ...)
  path
}

test_that("the column of IDs is found by its contents, in a file and a data frame alike", {
  expect_id <- function(lines, column, ...) {
    for (table in both_tables(lines)) expect_identical(id_column(table, ...), column)
  }
  expect_id(c("target,region,a", paste0("Liver,r", 1:4, ",0.5")), 2L)
  expect_id(c("ID,Feature,a", "rs1,cg1,0.5", "rs2,cg1,0.5"), 2L)
  expect_id(c(",Feature,a", "cg1,cg1,0.5", "cg11,cg1,0.5"), 2L)
  expect_id(c(",Name,a", "cg1_TC21,cg1,0.5", "cg1_TC22,cg1,0.5"), 1L)
  expect_id(c("name,code,a", "x,m1,0.5", "y,m2,0.5"), 2L, like = c("m2", "m9"))
  expect_id(c(",a", "17,0.5", "4,0.5"), 1L)
  expect_id(c(",a", "1,0.5", "2,0.5"), NA_integer_)
})

test_that("columns are found by synonym, or by the user's choice", {
  roles <- list(se = c("se", "stderr"), p = "p", n = "n")
  for (table in both_tables(c("id,Std Err,P,other", "a,1,0.5,3"))) {
    expect_identical(find_columns(table, roles), c(se = 2L, p = 3L, n = NA))
    chosen <- list(n = "std err", p = 4)
    expect_identical(find_columns(table, roles, chosen), c(se = NA, p = 4L, n = 2L))
    expect_error(find_columns(table, roles, c(n = "size")), "size", class = "epiprism_columns")
    expect_error(find_columns(table, roles, c(size = 1)), class = "epiprism_argument")
  }
  twice <- as_table(file_of(c("id,p,P", "a,0.1,0.2")), "x")
  expect_error(find_columns(twice, roles), "2 different columns", class = "epiprism_columns")
})

test_that("numbers and missing values are read by one rule in files and in text columns", {
  cells <- c("2.1E\u221208", "<1E-16", "3\u00d710\u207b\u2074", "0,25", "N/A", "#N/A", "null", ".")
  expected <- c(2.1e-8, 1e-16, 3e-4, 0.25, rep(NA, 4L))
  path <- file_of(c("id\tp", paste0("a\t", cells)))
  for (x in list(path, data.frame(id = "a", p = cells))) {
    read <- table_columns(as_table(x, "x"), numbers = 2L)$p
    expect_identical(replace(read, is.na(read), NA), expected)
  }
  expect_identical(parse_numbers(c("<0.05", "None", "1,234")), rep(NA_real_, 3L))
  expect_identical(c(parse_numbers("1,234", "."), parse_numbers("1,234", ",")), c(1234, 1.234))
  expect_identical(is_missing_word(c(NA, " n/a ", "none", "0")), c(TRUE, TRUE, FALSE, FALSE))
})

test_that("what write.table() writes is read as read.table() reads it", {
  path <- withr::local_tempfile()
  results <- data.frame(probeID = paste0("cg", 1:4), BETA = 1:4 / 10, P = 4:1 / 100)
  frames <- list(
    results, results[c(4L, 2L), ], `rownames<-`(results, results$probeID), results["probeID"],
    data.frame(age = c(30, 41), row.names = c("a", "b")), data.frame(Sample_ID = c("a", "b"), n = 3)
  )
  for (frame in frames) {
    for (sep in c(" ", "\t")) {
      utils::write.table(frame, path, sep = sep)
      expect_equal(expect_silent(table_frame(as_table(path, "x"))), frame)
    }
  }
})

test_that("sep, dec and skip overrule what the first lines suggest", {
  path <- file_of(c("made|by|hand", "id|a, b|c", "x|1,234|2"))
  expect_identical(
    expect_silent(read_sample_sheet(path, sep = "|", dec = ",", skip = 1)),
    data.frame(id = "x", `a, b` = 1.234, c = 2, check.names = FALSE)
  )
  expect_identical(read_beta(path, sep = "|", dec = ",", skip = 1)["x", ], c(`a, b` = 1.234, c = 2))
  expect_error(read_beta(path, skip = 3), "Check `skip`", class = "epiprism_file")
  expect_error(read_beta(path, sep = "::"), class = "epiprism_argument")
})

test_that("every reader notices a last number that is cut short", {
  path <- file_of("id,p\ncg1,0.1234\ncg2,0.5678\ncg3,0.9", eol = "")
  for (read in list(read_beta, read_sample_sheet, inflation)) {
    expect_true("epiprism_truncated" %in% with_conditions(read(path))$classes)
  }
  expect_silent(read_beta(file_of("id,a\ncg1,0.25\ncg2,0.75\ncg3,0.5", eol = "")))
})

test_that("a workbook is read as the table on its one sheet with data", {
  beta <- replace(random_betas(5L, 2L), 3L, NA)
  table <- data.frame(ID_REF = rownames(beta), beta, check.names = FALSE)
  path <- workbook_of(list(empty = data.frame(), betas = table), startRow = 3L)
  expect_identical(expect_silent(read_beta(path)), beta)
  sheet <- data.frame(
    Sample_Name = c("M\u00fcller", "5\" tube, b"), Sentrix_ID = 203175700025,
    code = c("007", "010"), drawn = as.Date(c("2024-01-31", NA)), age = c(30.5, NA)
  )
  expected <- transform(sheet, Sentrix_ID = "203175700025", drawn = as.character(drawn))
  expect_identical(read_sample_sheet(workbook_of(sheet), "latin1"), expected)
  expect_error(read_beta(workbook_of(list(a = table, b = table))), "2 sheets with data \\(a, b\\)")
  table[["S 2"]][4L] <- "failed"
  expect_error(read_beta(workbook_of(table)), "xlsx', line 5, column 3", class = "epiprism_file")
  expect_error(read_beta(file_of("a,b", ".xlsx")), "workbook", class = "epiprism_file")
})

test_that("IDs do not depend on how R prints numbers", {
  withr::local_options(scipen = -5)
  table <- data.frame(chr = 1, pos = c(1e5, 2e5), a = c(0.1, 0.2))
  expect_identical(rownames(as_named_matrix(table, "x")), c("1:100000", "1:200000"))
  table <- data.frame(a = 0.5, row.names = 100000L)
  expect_identical(rownames(as_named_matrix(table, "x")), "100000")
})

test_that("a column's number is the same with and without row names", {
  frame <- data.frame(a = 1:3, b = 4:6)
  for (x in list(frame, frame[3:1, ], `rownames<-`(frame, c("x", "y", "z")))) {
    table <- as_table(x, "x")
    expect_identical(table$names[find_columns(table, list(p = "p"), c(p = 2))], "b")
  }
})

test_that("a workbook in the old format is read", {
  skip_if_not_installed("readxl")
  path <- readxl::readxl_example("geometry.xls")
  expect_identical(quietly(read_sample_sheet(path)), as.data.frame(readxl::read_excel(path)))
})

test_that("a workbook's numbers keep their value beside text with decimal commas", {
  path <- workbook_of(data.frame(id = c("a", "b"), dose = c(1.234, -22.125), x = c("0,5", "1,5")))
  expect_equal(read_sample_sheet(path)[-1L], data.frame(dose = c(1.234, -22.125), x = c(0.5, 1.5)))
})
