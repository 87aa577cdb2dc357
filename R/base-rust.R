# The R side of the boundary. Every .Call() is wrapped in rust(), and a long one takes a runtime().

# Gives a routine's value, or raises the failure that it returned.
rust <- function(value) {
  if (!inherits(value, "epiprism_failure")) {
    return(value)
  }
  if (value$kind == "interrupt") raise_interrupt()
  abort(value$kind, "%s", value$message)
}

# Rust consumed the interrupt in order to stop its threads. This does what R would have done.
raise_interrupt <- function() {
  signalCondition(structure(list(), class = c("interrupt", "condition")))
  invokeRestart("abort")
}

# The threads of a call, and a progress function that Rust calls ten times a second. The bar ends
# with `frame`.
runtime <- function(threads, label = NULL, frame = parent.frame()) {
  force(frame)
  list(resolve_threads(threads), if (!is.null(label)) progress_reporter(label, frame))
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
