clean <- some_mixtures()
with_ids <- function(name) {
  `names<-`(data.frame(rownames(clean), clean, row.names = NULL), c(name, colnames(clean)))
}

test_that("data frames give the matrix's result, with IDs as row names or in any column", {
  expect_same_fractions(as.data.frame(clean), clean)
  for (name in c("ID_REF", "V1", "X", "gene")) expect_same_fractions(with_ids(name), clean)
  expect_same_fractions(transform(with_ids("rn"), rn = factor(rn))[c(2:7, 1L)], clean)
  expect_same_fractions(with_ids("CpG")[600:1, ], clean)
})

test_that("tibbles and data.tables work, and are left as they were", {
  skip_if_not_installed("tibble")
  skip_if_not_installed("data.table")
  expect_same_fractions(tibble::as_tibble(with_ids("CpG")), clean)
  table <- data.table::as.data.table(clean, keep.rownames = TRUE)
  before <- data.table::copy(table)
  expect_same_fractions(table, clean)
  expect_identical(table, before)
})

test_that("annotation, positions, counters and detection p-values never become samples", {
  table <- data.frame(
    X = 0:599, Gene = "TP53", with_ids("ID"), chr = 1L, where = 15865L + 7L * (1:600),
    mix1.Detection.Pval = 0.001
  )
  expect_same_fractions(table, clean, "annotation")
  expect_message(epidish(table, blood), "X, Gene, chr, where.")
})

test_that("read depths never become samples, in a table or a file, but a sample may be called so", {
  named <- `colnames<-`(clean, c("P1_cov", colnames(clean)[-1L]))
  table <- data.frame(id = rownames(clean), named, mix2_cov = rep(c(31, 8, 60), 200L))
  path <- withr::local_tempfile(fileext = ".csv")
  write.csv(table, path, row.names = FALSE)
  for (x in list(table, path)) expect_same_fractions(x, named, "annotation")
})

test_that("whole numbers and an empty sample are still samples", {
  percent <- round(100 * clean)
  table <- as.data.frame(`storage.mode<-`(percent, "integer"))
  table$mix2 <- percent[, 2L] <- 100 * clean[, 2L]
  expect_same_fractions(table, percent / 100, "scale")
  expect_same_fractions(`storage.mode<-`(round(percent), "integer"), round(percent) / 100, "scale")
  expect_warning(fit <- epidish(data.frame(clean, failed = NA), blood), "failed")
  expect_identical(rownames(fit$estF), c(colnames(clean), "failed"))
})

test_that("numbers held as text are parsed, and a cell that is not one is named", {
  rounded <- round(clean, 4L)
  text <- as.matrix(data.frame(ID = rownames(clean), rounded, row.names = NULL))
  expect_same_fractions(text, rounded)
  text[5L, "mix2"] <- "null"
  expect_same_fractions(text, replace(rounded, 605L, NA))
  text[5L, "mix2"] <- "failed"
  expect_error(
    epidish(text, blood), paste0("mix2.*\"failed\".*", rownames(clean)[5L]),
    class = "epiprism_input"
  )
})

test_that("a panel may be a name, an object, a data frame or transposed", {
  for (panel in list("blood6_epic", get_panel("blood6_epic"), as.data.frame(blood))) {
    expect_same_fractions(clean, clean, panel = panel)
  }
  expect_same_fractions(
    clean, clean, panel = data.frame(id = rownames(blood), blood, row.names = NULL)
  )
  expect_same_fractions(clean, clean, "transposed", panel = t(blood))
})

test_that("one sample, unnamed samples and samples in rows work", {
  expected <- fractions_by("RPC", clean)
  expect_identical(fractions_by("RPC", clean[, 2L, drop = FALSE]), expected[2L, , drop = FALSE])
  expect_identical(fractions_by("RPC", clean[, 2L])[1L, ], expected[2L, ])
  expect_identical(fractions_by("RPC", `colnames<-`(clean, NULL)), `rownames<-`(expected, NULL))
  expect_same_fractions(t(clean), clean, "transposed")
  expect_same_fractions(
    data.frame(sample = colnames(clean), t(clean), row.names = NULL), clean, "transposed"
  )
  own <- paste0("site", 1:600)
  expect_same_fractions(t(`rownames<-`(clean, own)), clean, "transposed", `rownames<-`(blood, own))
})

test_that("what is not methylation data is refused", {
  bad <- list(
    NULL, list(1), clean > 0.5, clean[0L, ], clean[, 0L], array(0, c(2, 2, 2)), mean, data.frame()
  )
  for (x in bad) expect_error(epidish(x, blood), class = "epiprism_input")
  expect_error(
    epidish(data.frame(id = rownames(clean), m = I(clean)), blood), class = "epiprism_input"
  )
})

test_that("samples may have the names of annotation, in a data frame or a file", {
  for (values in list(round(clean, 4L), round(clean), round(100 * clean))) {
    colnames(values) <- c("Start", "End", "Pos", "index", "BP", "other")
    table <- data.frame(chr = 1L, where = 15865L + 7L * (1:600), values)
    expect_identical(quietly(as_named_matrix(table, "x")), values)
    expect_identical(quietly(read_beta(file_of(lines_of(as.matrix(table))))), values)
  }
  table <- data.frame(index = 1:50, start = 11:60, end = 12:61, clean[1:50, ])
  expect_identical(quietly(as_named_matrix(table, "x")), clean[1:50, ])
})

test_that("deep libraries beside a failed one are not taken for positions", {
  counts <- round(5000 * clean^4)
  counts[, 6L] <- round(counts[, 6L] / 1000)
  counts[c(1L, 600L), 6L] <- 0
  expect_identical(expect_silent(as_named_matrix(as.data.frame(counts), "x")), counts)
})

test_that("IDs may be whole numbers, as read.csv() leaves them", {
  ids <- 100000L - 7L * (0:599)
  panel <- `rownames<-`(blood, ids)
  expected <- fractions_by("RPC", clean)
  tables <- list(
    data.frame(clean, row.names = ids), data.frame(X = ids, clean, row.names = NULL),
    data.frame(entrez = as.character(ids), clean, row.names = NULL)
  )
  for (table in tables) {
    expect_identical(fractions_by("RPC", table[600:1, ], panel), expected)
  }
  expect_identical(fractions_by("RPC", tables[[2L]], data.frame(blood, row.names = ids)), expected)
})
