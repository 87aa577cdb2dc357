contents_of <- function(folder) {
  tools::md5sum(list.files(folder, all.files = TRUE, full.names = TRUE, recursive = TRUE))
}

test_that("a write that the system refuses leaves the folder as it was", {
  skip_if_not(nzchar(Sys.which("prlimit")), "needs Linux's prlimit")
  folder <- withr::local_tempdir()
  writeLines("old", file.path(folder, "old"))
  before <- contents_of(folder)
  calls <- c(
    "write_models(models, 'old', overwrite = TRUE)", "write_models(models, 'new', 'mimosa')",
    # Small files fail only as they are closed, and gzip ones without a word.
    "write_atomically('old', function(draft) writeLines(strrep('a', 300), draft))",
    "write_atomically('old', function(draft) saveRDS(runif(100), draft))",
    # The .bed and .bim files fit, and the .fam file does not.
    "write_plink('new', variants, paste0('person', 1:40), function(rows) rep(1, 40))"
  )
  script <- file_of(ending = ".R", c(
    "attach(asNamespace('epiprism'), name = 'inside', warn.conflicts = FALSE)",
    sprintf("models <- read_models(%s)", deparse1(example_file("mwas/models.epm"))),
    "variants <- variant_table(models$variants, 1)", sprintf("setwd(%s)", deparse1(folder)),
    "system(sprintf('prlimit --pid %d --fsize=200', Sys.getpid()))",
    sprintf("writeLines(class(tryCatch(%s, error = identity))[1])", calls)
  ))
  # A write past the limit fails, as on a full disk, where its signal is ignored.
  command <- paste("trap '' XFSZ;", shQuote(file.path(R.home("bin"), "Rscript")), shQuote(script))
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep), R_TESTS = "")
  expect_identical(system(command, intern = TRUE), rep("epiprism_file", length(calls)))
  expect_identical(contents_of(folder), before)
})

test_that("a replaced file keeps its permissions, and a link to it stays a link", {
  skip_on_os("windows")
  paths <- file.path(withr::local_tempdir(), c("file", "link"))
  writeLines("old", paths[1])
  Sys.chmod(paths[1], "600")
  file.symlink(paths[1], paths[2])
  write_atomically(paths[2], function(draft) writeLines("new", draft))
  expect_identical(readLines(paths[1]), "new")
  expect_identical(format(file.mode(paths[1])), "600")
  expect_identical(Sys.readlink(paths[2]), paths[1])
})

test_that("a missing folder is a classed error, and a writer's own refusal keeps its class", {
  path <- file.path(tempfile(), "file")
  expect_error(write_atomically(path, function(to) writeLines("a", to)), class = "epiprism_file")
  expect_error(write_atomically(path, function(to) abort("odd", "No.")), class = "epiprism_odd")
})
