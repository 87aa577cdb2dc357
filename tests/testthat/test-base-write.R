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
    "write_plink('new', variants, paste0('person', 1:40), function(rows) rep(1, 40))",
    "write_population_weights(weights, 'old', overwrite = TRUE)",
    "write_population_weights(weights, 'new.csv.gz')", "simulate_genotypes(40, 50, path = 'new')",
    "install_epidish_alias('.')"
  )
  script <- file_of(ending = ".R", c(
    "attach(asNamespace('epiprism'), name = 'inside', warn.conflicts = FALSE)",
    sprintf("models <- read_models(%s)", deparse1(example_file("mwas/models.epm"))),
    "weights <- data.frame(probe = sprintf('cg%08d', 1:50), weight = sqrt(1:50))",
    "weights <- suppressMessages(read_population_weights(weights))",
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

everything_in <- function(folder) list.files(folder, all.files = TRUE, no.. = TRUE)

test_that("without overwrite, a file that appears during the write is kept", {
  path <- file.path(withr::local_tempdir(), "file")
  slow <- function(draft) {
    writeLines("slow", draft)
    write_atomically(path, function(draft) writeLines("quick", draft), overwrite = FALSE)
  }
  expect_error(write_atomically(path, slow, overwrite = FALSE), class = "epiprism_exists")
  expect_identical(readLines(path), "quick")
  expect_identical(everything_in(dirname(path)), "file")
})

test_that("of writers that finish together one wins, and a set of files is never mixed", {
  skip_on_os("windows")
  for (overwrite in c(FALSE, TRUE)) {
    folder <- withr::local_tempdir()
    sets <- lapply(1:10, function(set) file.path(folder, paste0(set, c(".bed", ".bim", ".fam"))))
    writer <- function(name) {
      write <- function(drafts) lapply(drafts, writeLines, text = name)
      vapply(sets, function(paths) {
        tryCatch(
          is.character(write_atomically(paths, write, overwrite)),
          epiprism_exists = function(refusal) FALSE
        )
      }, NA)
    }
    wrote <- do.call(cbind, parallel::mclapply(c(a = "a", b = "b"), writer, mc.cores = 2))
    held <- t(vapply(sets, function(paths) unname(vapply(paths, readLines, "")), character(3)))
    expect_true(all(held == held[, 1]))
    expect_identical(rowSums(wrote), rep(1 + overwrite, 10))
    if (!overwrite) expect_identical(held[, 1], ifelse(wrote[, "a"], "a", "b"))
    expect_length(everything_in(folder), 30)
  }
})

test_that("a process waits for the one that is putting its file in place", {
  skip_on_os("windows")
  paths <- file.path(withr::local_tempdir(), c("file", "entered"))
  first <- parallel::mcparallel(one_at_a_time(paths[1], {
    file.create(paths[2])
    Sys.sleep(0.3)
    writeLines("first", paths[1])
  }))
  while (!file.exists(paths[2])) Sys.sleep(0.01)
  second <- function(draft) writeLines("second", draft)
  expect_error(write_atomically(paths[1], second, overwrite = FALSE), class = "epiprism_exists")
  parallel::mccollect(first)
})

test_that("if the last of a set cannot be put in place, all the old files come back", {
  paths <- file.path(withr::local_tempdir(), c("a", "b"))
  drafts <- paste0(paths, ".new")
  for (path in c(paths, drafts[1])) writeLines(path, path)
  before <- contents_of(dirname(paths[1]))
  expect_error(suppressWarnings(put_in_place(drafts, paths, TRUE)), "cannot be replaced")
  expect_identical(contents_of(dirname(paths[1])), before)
})

test_that("the next write clears a killed process's draft, but not a running one's", {
  skip_on_os("windows")
  folder <- withr::local_tempdir()
  write <- function(draft) writeLines("a", draft)
  stalled <- parallel::mcparallel(
    write_atomically(file.path(folder, "stalled"), function(draft) c(write(draft), Sys.sleep(60)))
  )
  while (length(everything_in(folder)) == 0L) Sys.sleep(0.01)
  elsewhere <- file.path(folder, c(".epiprism-00000000-1-a", ".epiprism-00000000-1-b"))
  file.create(elsewhere)
  Sys.setFileTime(elsewhere[2], Sys.time() - 2 * 86400)
  write_atomically(file.path(folder, "file"), write)
  expect_length(everything_in(folder), 3)
  tools::pskill(stalled$pid, tools::SIGKILL)
  suppressWarnings(parallel::mccollect(stalled))
  while (is_running(stalled$pid)) Sys.sleep(0.01)
  write_atomically(file.path(folder, "file"), write)
  expect_setequal(everything_in(folder), c(basename(elsewhere[1]), "file"))
})

test_that("a warning about the data is no failure to write", {
  path <- withr::local_tempfile()
  write <- function(draft) c(warn("odd", "Odd data."), writeLines("a", draft))
  expect_warning(write_atomically(path, write), class = "epiprism_odd")
  expect_identical(readLines(path), "a")
})

test_that("a time limit that ends a write is raised as itself, and leaves no draft", {
  folder <- withr::local_tempdir()
  withr::defer(setTimeLimit())
  slow <- function(draft) {
    writeLines("a", draft)
    setTimeLimit(elapsed = 0.05, transient = TRUE)
    repeat sum(1:10)
  }
  caught <- tryCatch(write_atomically(file.path(folder, "file"), slow), error = identity)
  expect_true(is_time_limit(caught))
  expect_length(everything_in(folder), 0)
})

test_that("an old file of the user's is not taken for an abandoned draft", {
  folder <- withr::local_tempdir()
  own <- file.path(folder, ".epiprism-settings")
  writeLines("kept", own)
  Sys.setFileTime(own, Sys.time() - 30 * 86400)
  write_atomically(file.path(folder, "new.txt"), function(draft) writeLines("new", draft))
  expect_identical(readLines(own), "kept")
})
