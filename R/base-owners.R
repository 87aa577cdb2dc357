# Temporary files in a folder that processes share. Each is named for the process that owns it, so
# that others can tell a file in use from one that a killed process left behind.

# Process IDs can be compared within one machine, and on Linux within one container.
machine_tag <- function() {
  place <- paste(Sys.info()[["nodename"]], Sys.readlink("/proc/self/ns/pid"))
  substr(cli::hash_md5(place), 1L, 8L)
}

# A new path in each of `folders`, such as ".epiprism-5f2b90c1-4711-126754a1".
owned_path <- function(folders, prefix) {
  tempfile(sprintf("%s%s-%d-", prefix, machine_tag(), Sys.getpid()), folders)
}

# Deletes the abandoned files with this prefix, and gives the names of the others. A process on
# another machine cannot be seen, so its file is abandoned once unchanged for `seconds`.
clear_abandoned <- function(folder, prefix, seconds) {
  names <- list.files(folder, utils::glob2rx(paste0(prefix, "*")), all.files = TRUE)
  paths <- file.path(folder, names)
  abandoned <- (unclass(Sys.time()) - unclass(file.mtime(paths)) > seconds) %in% c(TRUE, NA)
  owner <- sprintf("^.*-%s-([0-9]+)-[0-9a-f]+$", machine_tag())
  here <- !abandoned & grepl(owner, names)
  pids <- as.integer(sub(owner, "\\1", names[here]))
  abandoned[here] <- !vapply(pids, function(pid) pid == Sys.getpid() || is_running(pid), NA)
  unlink(paths[abandoned], recursive = TRUE, expand = FALSE)
  names[!abandoned]
}

# Linux lists a killed process, in state Z, until its parent collects it.
is_running <- function(pid) {
  status <- sprintf("/proc/%d/stat", pid)
  status <- tryCatch(suppressWarnings(readLines(status)), error = function(cause) "")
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
    if (all(clear_abandoned(dirname(path), prefix, seconds = 60) == basename(mark))) {
      return(suspendInterrupts(expr))
    }
    unlink(mark, expand = FALSE)
    # The clock's last digits part the rivals, and leave the user's random numbers alone.
    Sys.sleep((1e3 * unclass(Sys.time())) %% 1 / 20)
  }
}
