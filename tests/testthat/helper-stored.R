# Real data and the original programs' answers cannot be shipped. EPIPRISM_TEST_DATA names a folder
# that holds them, in `data` and `expected`; without it, the tests that need them are skipped.

stored_path <- function(...) {
  folder <- Sys.getenv("EPIPRISM_TEST_DATA")
  testthat::skip_if(!nzchar(folder), "EPIPRISM_TEST_DATA is not set")
  file.path(folder, ...)
}

real_data <- function(name) readRDS(stored_path("data", "real", paste0(name, ".rds")))

stored_object <- function(file) {
  objects <- new.env()
  objects[[load(stored_path("data", file), objects)]]
}

# The stored cases of `funs`, with their arguments filled in.
stored_cases <- function(topic, funs) {
  stored <- readRDS(stored_path("expected", paste0(topic, ".rds")))
  cases <- Filter(function(case) case$fun %in% funs, stored$cases)
  lapply(cases, function(case) {
    case$args <- lapply(case$args, stored_argument, stored$inputs)
    case
  })
}

stored_argument <- function(arg, inputs) {
  if (!is.list(arg) || !any(c(".input", ".data") %in% names(arg))) {
    return(arg)
  }
  value <- if (is.null(arg$.input)) stored_object(arg$.data) else inputs[[arg$.input]]
  if (!is.null(arg$rows)) value <- value[arg$rows, , drop = FALSE]
  if (!is.null(arg$cols)) value <- value[, arg$cols, drop = FALSE]
  value
}
