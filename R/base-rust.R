# The R side of the boundary.

# Calls a Rust routine, as in rust(wrap__all_ascii, ids = ids), and gives its value or raises the
# failure that it returned. Every argument is named, and a long call takes a runtime().
rust <- function(.routine, ...) {
  value <- call_routine(.routine, list(...))
  if (!inherits(value, "epiprism_failure")) {
    return(value)
  }
  # R was leaving the call, for an error, a time limit or Ctrl-C. Rust's threads have stopped.
  if (value$kind == "jump") .External(resume_jump)
  abort(value$kind, "%s", value$message)
}

# R CMD check takes a routine that is chosen at run time only in this form.
call_routine <- function(...) .Call(...)

# Rust calls this when R cannot allocate a result.
abort_allocation <- function(bytes) {
  abort(
    "memory",
    paste(
      "The result needs %.1f GB more memory than R can get. Free some memory, or work on fewer",
      "rows or samples at a time."
    ),
    bytes / 1e9
  )
}

# The threads of a call, and a progress function that Rust calls ten times a second. The bar ends
# with `frame`.
runtime <- function(threads, label = NULL, frame = parent.frame()) {
  force(frame)
  progress <- if (!is.null(label)) progress_reporter(label, frame)
  list(threads = resolve_threads(threads), progress = progress)
}

# A function of (done, total). It touches cli only once the job is long enough to need a bar.
progress_reporter <- function(label, frame) {
  bar <- NULL
  started <- NULL
  function(done, total) {
    started <<- started %||% proc.time()[[3L]]
    if (total <= 0 || proc.time()[[3L]] - started < getOption("cli.progress_show_after", 2)) {
      return(invisible())
    }
    first <- is.null(bar)
    if (first) bar <<- cli::cli_progress_bar(label, total = 100, current = FALSE, .envir = frame)
    cli::cli_progress_update(set = min(99, 100 * done / total), id = bar, force = first)
  }
}
