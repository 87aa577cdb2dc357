max_threads <- 1024L

# The threads to use, from a `threads` argument that may be NULL.
resolve_threads <- function(threads) {
  threads <- threads %||% getOption("epiprism.threads") %||% default_threads()
  check_count(threads, "threads", max = max_threads)
}

default_threads <- function() {
  if (in_parallel_worker()) {
    return(1L)
  }
  limit <- if (nzchar(Sys.getenv("_R_CHECK_PACKAGE_NAME_"))) 2L else max_threads
  min(limit, usable_cores())
}

# Asking the system costs as much as a small call, so the answer is kept.
usable_cores <- local({
  cores <- NULL
  function() cores <<- cores %||% rust(wrap__available_cores)
})

# A worker shares the cores with its siblings. Forked workers are known to parallel; the others
# are known by the command that started them.
in_parallel_worker <- function() {
  is_child <- if (isNamespaceLoaded("parallel")) get0("isChild", asNamespace("parallel"))
  (!is.null(is_child) && is_child()) ||
    any(grepl("RSOCK|RMPInode|doJobCollection", commandArgs(), perl = TRUE))
}
