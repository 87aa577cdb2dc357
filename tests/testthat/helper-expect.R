quietly <- function(expr) suppressMessages(suppressWarnings(expr))

# The same shape, names and missing values, and no number further off than `tolerance`.
expect_close <- function(actual, expected, tolerance, label = "largest difference") {
  testthat::expect_identical(is.na(actual), is.na(expected), label = label)
  testthat::expect_lte(max(0, abs(actual - expected), na.rm = TRUE), tolerance, label = label)
}

# list(value, classes, messages): a value, with the first class and text of each warning and note.
with_conditions <- function(expr) {
  seen <- list()
  keep <- function(restart) {
    function(condition) {
      seen[[length(seen) + 1L]] <<- condition
      invokeRestart(restart)
    }
  }
  value <- withCallingHandlers(
    expr,
    warning = keep("muffleWarning"), message = keep("muffleMessage")
  )
  list(
    value = value,
    classes = vapply(seen, function(condition) class(condition)[1L], ""),
    messages = vapply(seen, conditionMessage, "")
  )
}

# The megabytes by which R's heap grew at most while `expr` ran.
heap_growth <- function(expr) {
  before <- gc(reset = TRUE)["Vcells", "used"]
  force(expr)
  (gc()["Vcells", "max used"] - before) * 8 / 2^20
}

# Runs R code in a new process that has the package attached, and gives its output lines.
run_script <- function(lines, env = character(), attach = "library(epiprism)", timeout = 120) {
  script <- withr::local_tempfile(fileext = ".R")
  writeLines(c(attach, lines), script)
  withr::local_envvar(c(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep), R_TESTS = ""))
  if (length(env) > 0L) withr::local_envvar(env)
  rscript <- file.path(R.home("bin"), "Rscript")
  suppressWarnings(
    system2(rscript, shQuote(script), stdout = TRUE, stderr = TRUE, timeout = timeout)
  )
}
