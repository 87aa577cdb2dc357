# Temporary files in a folder that processes share. Each is named for the process that owns it, so
# that others can tell a file in use from one that a killed process left behind.

# Process IDs can be compared within one machine, and on Linux within one container.
machine_tag <- local({
  tag <- NULL
  place <- function() paste(Sys.info()[["nodename"]], Sys.readlink("/proc/self/ns/pid"))
  function() tag <<- tag %||% substr(cli::hash_md5(place()), 1L, 8L)
})

# A new path in each of `folders`, such as ".epiprism-5f2b90c1-4711-126754a1".
owned_path <- function(folders, prefix) {
  tempfile(sprintf("%s%s-%d-", prefix, machine_tag(), Sys.getpid()), folders)
}

# Deletes the abandoned files with this prefix, and tells whether any but `own` is left. A process
# on another machine cannot be seen, so its file is abandoned once unchanged for `seconds`.
clear_abandoned <- function(folder, prefix, seconds, own = NULL) {
  start <- gsub(".", "[.]", prefix, fixed = TRUE)
  # A name that does not end as those of owned_path() do is the user's.
  names <- list.files(folder, sprintf("^%s.*-[0-9]+-[0-9a-f]+$", start), all.files = TRUE)
  paths <- file.path(folder, names[!names %in% own])
  abandoned <- vapply(paths, is_abandoned, NA, seconds)
  unlink(paths[abandoned], recursive = TRUE, expand = FALSE)
  !all(abandoned)
}

is_abandoned <- function(path, seconds) {
  name <- basename(path)
  owner <- regmatches(name, regexec(paste0(machine_tag(), "-([0-9]+)-"), name))[[1L]][2L]
  is_fresh <- isTRUE(unclass(Sys.time()) - unclass(file.mtime(path)) < seconds)
  !is_fresh || (!is.na(owner) && !is_running(as.integer(owner)))
}

# Linux lists a killed process, in state Z, until its parent collects it.
is_running <- function(pid) {
  status <- sprintf("/proc/%d/stat", pid)
  status <- on_failure(suppressWarnings(readLines(status)), function(cause) "")
  !is.na(tools::psnice(pid)) && !any(grepl(") Z ", status, fixed = TRUE))
}

# Evaluates `expr`, which must be quick, while no other process does so for the same `path`. A
# process leaves its mark and then looks for others, so of two that overlap at least one sees the
# other and tries again. That needs neither hard links nor locks, which many shared disks lack.
one_at_a_time <- function(path, expr) {
  prefix <- sprintf(".epiprism-%s-", cli::hash_md5(basename(path)))
  mark <- owned_path(dirname(path), prefix)
  on.exit(unlink(mark, expand = FALSE))
  repeat {
    if (!file.create(mark)) stop("no file can be made there", call. = FALSE)
    if (!clear_abandoned(dirname(path), prefix, seconds = 60, own = basename(mark))) {
      return(suspendInterrupts(expr))
    }
    unlink(mark, expand = FALSE)
    # The clock's last digits part the rivals, and leave the user's random numbers alone.
    Sys.sleep((1e3 * unclass(Sys.time())) %% 1 / 20)
  }
}
