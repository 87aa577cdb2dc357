# A gzip file of `top` and then `text` many times over. Its members repeat, so it is quick to make.
bomb_of <- function(text, times, top = "", frame = parent.frame()) {
  packed <- function(text) readBin(file_of(text, ".gz", eol = ""), "raw", 1e7)
  path <- withr::local_tempfile(fileext = ".gz", .local_envir = frame)
  writeBin(c(packed(top), rep(packed(text), times)), path)
  path
}

test_that("a file without line ends, or without a table, is refused by every reader", {
  endless <- bomb_of(strrep("a", 2^20), 4000)
  for (read in list(read_beta, read_sample_sheet, read_gmt, read_sumstats, read_genetic_map)) {
    expect_error(read(endless), "limit of 64 MB", class = "epiprism_file")
  }
  blank <- bomb_of(strrep("\n", 2^20), 4000)
  expect_error(read_beta(blank), "2,000,000 lines", class = "epiprism_file")
  expect_error(read_gmt(blank), "2,000,000 lines", class = "epiprism_file")
  comments <- bomb_of(paste0("#", strrep("a", 2^20), "\n"), 4000)
  expect_error(read_beta(comments), "256 MB", class = "epiprism_file")
})

test_that("too many columns are refused", {
  expect_error(read_beta(bomb_of(strrep("1,", 2^20), 2)), "2,000,000", class = "epiprism_file")
  expect_error(read_sample_sheet(file_of(strrep("a,", 20000))), "20,000", class = "epiprism_file")
})

test_that("what would not fit in memory is refused, and the session lives", {
  rows <- function(line, top = "") {
    deparse(bomb_of(strrep(line, 2^20 %/% nchar(line)), 4000, top, parent.frame()))
  }
  values <- rows(paste0("cg1", strrep(",0", 500), "\n"), paste0("id", strrep(",s", 500), "\n"))
  statistics <- rows("c1 rs1 A G 1 1 5\n", "cpg id ea oa z chr pos\n")
  model <- withr::local_tempfile(fileext = ".rds")
  file.copy(bomb_of(strrep("a", 2^20), 4000), model)
  expect_refused_under_cap(megabytes = 300, "options(epiprism.threads = 2)", c(
    sprintf("read_beta(%s)", values),
    sprintf("read_beta(%s, probes = 'cg1')", values),
    sprintf("read_sumstats(%s)", statistics), sprintf("read_mqtl(%s)", statistics),
    sprintf("read_genetic_map(%s)", rows("5 1 0.5\n", "pos chr cM\n")),
    sprintf("read_gmt(%s)", rows(paste0("set\tna", strrep("\tA", 500), "\n"))),
    sprintf("read_models(%s)", deparse(model))
  ))
})

test_that("genotypes and data on disk are not realised beyond memory", {
  skip_if_not_installed("DelayedArray")
  setup <- c(
    "panel <- read_plink(system.file('extdata', 'mwas', 'panel.bed', package = 'epiprism'))",
    "ids <- rownames(as.matrix(get_panel('blood6_epic')))",
    "x <- suppressMessages(DelayedArray::ConstantArray(c(length(ids), 1e6), 0.5))",
    "rownames(x) <- ids"
  )
  expect_refused_under_cap(
    setup, c("as.matrix(panel, rep(1, 1e6))", "deconvolve(x, 'blood6_epic')")
  )
})

test_that("a count in the store's header is not believed", {
  store <- readBin(example_file("mwas/models.epm"), "raw", 1e6)
  path <- withr::local_tempfile()
  first_name_ends <- 24L + match(as.raw(0L), store[-(1:24)])
  forged <- list(
    replace(store, 21:24, writeBin(.Machine$integer.max, raw())),
    replace(store, first_name_ends + 5:12, writeBin(1e15, raw())),
    replace(store, first_name_ends + 13:16, writeBin(1000000L, raw()))
  )
  for (bytes in forged) {
    writeBin(utils::head(bytes, -4L), path)
    rust(wrap__seal_file, path = path, runtime = runtime(1L))
    expect_error(read_models(path), "not laid out", class = "epiprism_damaged")
  }
})
