# How a row of the benchmark is measured and printed.

# The median wall time of a call, repeated for about `budget` seconds and at least three times.
seconds_for <- function(call, budget = 1) {
  invisible(gc())
  times <- numeric()
  while (length(times) < 3L || sum(times) < budget) {
    started <- Sys.time()
    suppressMessages(suppressWarnings(call()))
    times <- c(times, as.numeric(Sys.time() - started, units = "secs"))
  }
  stats::median(times)
}

status_megabytes <- function(field) {
  line <- grep(paste0("^", field, ":"), readLines("/proc/self/status"), value = TRUE)
  as.numeric(gsub("[^0-9]", "", line)) / 1024
}

# The time of one call, and how far it raised the peak resident memory of the process, which counts
# Rust's memory as well as R's. Only Linux reports that.
first_call <- function(call) {
  invisible(gc())
  linux <- file.access("/proc/self/clear_refs", 2L) == 0L
  if (linux) cat("5", file = "/proc/self/clear_refs")
  before <- if (linux) status_megabytes("VmRSS")
  started <- Sys.time()
  suppressMessages(suppressWarnings(call()))
  seconds <- as.numeric(Sys.time() - started, units = "secs")
  list(seconds = seconds, megabytes = if (linux) max(0, status_megabytes("VmHWM") - before) else NA)
}

measure <- function(call) {
  result <- first_call(call)
  if (result$seconds < 15) result$seconds <- seconds_for(call)
  result
}

format_seconds <- function(seconds) {
  if (seconds < 1) paste(signif(1000 * seconds, 3), "ms") else paste(signif(seconds, 3), "s")
}

print_row <- function(...) {
  cat(sprintf("| %-58s | %9s | %9s | %7s | %6s | %9s | %7s | %7s |\n", ...))
}

print_header <- function() {
  print_row("Job", "Ours", "Peer", "Ratio", "Target", "2 threads", "Our MB", "Peer MB")
  cat(
    "|", strrep("-", 60), "|", paste0(strrep("-", c(10, 10, 8, 7, 10, 8, 8)), ":|"), "\n", sep = ""
  )
}

# One row. `ours` is a function of the thread count and `peer` a function of nothing. A slow peer
# may do only `peer_share` of a job that it does in a loop; its time is scaled up, and marked *.
compare <- function(job, ours, peer, target = NA, peer_share = 1) {
  one <- measure(function() ours(1L))
  two <- measure(function() ours(2L))
  other <- measure(peer)
  peer_seconds <- other$seconds / peer_share
  print_row(
    job, format_seconds(one$seconds),
    paste0(format_seconds(peer_seconds), if (peer_share < 1) "*"),
    paste0(signif(peer_seconds / one$seconds, 3), "x"),
    if (is.na(target)) "" else paste0(target, "x"),
    sprintf("%.2fx", one$seconds / two$seconds),
    sprintf("%.0f", one$megabytes), sprintf("%.0f", other$megabytes)
  )
}
