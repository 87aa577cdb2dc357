# Runs the tests, and keeps a few small calls of each Rust routine for replay-calls.R.
# Usage: Rscript record-calls.R FOLDER [PATTERN], from the package's root. PATTERN picks test files.
library(epiprism)
folder <- normalizePath(commandArgs(TRUE)[1L])
kept <- new.env()

# Arguments that stand alone: the tests delete their files, and a progress bar holds a whole frame.
detached <- function(x) {
  if (is.function(x) && identical(names(formals(x)), c("done", "total"))) {
    return(`environment<-`(function(done, total) NULL, baseenv()))
  }
  if (is.list(x) && !is.object(x)) x[] <- lapply(x, detached)
  if (is.character(x) && length(x) %in% 1:9 && all(startsWith(x, "/") %in% TRUE)) {
    x[] <- vapply(x, kept_file, "")
  }
  x
}

kept_file <- function(path) {
  copy <- tempfile(tmpdir = folder, fileext = basename(path))
  if (file_test("-f", path) && file.size(path) < 1e5 && file.copy(path, copy)) copy else path
}

keep <- function(routine, args, value) {
  key <- paste(routine, if (inherits(value, "epiprism_failure")) value$kind else "value")
  if (length(kept[[key]]) < 4L && object.size(args) < 2e5 && object.size(value) < 2e5) {
    bytes <- suppressWarnings(serialize(detached(args), NULL))
    # Loading Bioconductor would make each collection take a hundred times as long.
    alone <- length(grepRaw("DelayedArray", bytes, fixed = TRUE)) == 0L
    if (length(bytes) < 4e5 && alone) kept[[key]] <- c(kept[[key]], list(bytes))
  }
}

# rust() is run with this .Call() in place of R's. A call that R left, as on a time limit, cannot be
# repeated.
recording <- new.env(parent = asNamespace("epiprism"))
recording$.Call <- function(routine, args) {
  value <- .Call(routine, args)
  left <- inherits(value, "epiprism_failure") && value$kind == "jump"
  if (!left) keep(routine$name, args, value)
  value
}
assignInNamespace("rust", `environment<-`(epiprism:::rust, recording), "epiprism")

pattern <- commandArgs(TRUE)[2L]
testthat::test_dir(
  "tests/testthat", filter = if (is.na(pattern)) "awkward-[^p]|stored" else pattern,
  invert = is.na(pattern), package = "epiprism", load_package = "installed", reporter = "silent",
  stop_on_failure = FALSE
)
saveRDS(as.list(kept), file.path(folder, "calls.rds"))
