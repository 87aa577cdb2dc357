# Every file is written whole or not at all, so a failure leaves the old one as it was.

draft_prefix <- ".epiprism-"

# `write` makes a file or a folder at the path that it is given, which then becomes `path`. Files
# that belong together are several paths: none is put in place until all are written. Without
# `overwrite`, a file that another process has made meanwhile stays, and this writer is refused.
write_atomically <- function(path, write, overwrite = TRUE) {
  # Through a link, it is the linked file that is replaced.
  target <- ifelse(file.exists(path), normalizePath(path, mustWork = FALSE), path.expand(path))
  for (folder in unique(dirname(target))) clear_abandoned(folder, draft_prefix, seconds = 86400)
  draft <- owned_path(dirname(target), draft_prefix)
  on.exit(unlink(draft, recursive = TRUE, expand = FALSE))
  # R reports a full disk or a missing folder by a warning or an error, and for gzip by neither.
  # To leave at the warning would keep the file open. The package's own warnings are about the data.
  failure <- NULL
  keep <- function(cause) failure <<- failure %||% cause
  defer <- function(cause) {
    if (!inherits(cause, "epiprism_warning")) {
      keep(cause)
      tryInvokeRestart("muffleWarning")
    }
  }
  on_failure(handler = keep, withCallingHandlers(warning = defer, {
    write(draft)
    if (is.null(failure)) {
      check_drafts(draft)
      one_at_a_time(target[1L], put_in_place(draft, target, overwrite))
      return(invisible(path))
    }
  }))
  if (inherits(failure, "epiprism_error") && !inherits(failure, "epiprism_file")) stop(failure)
  abort(
    "file", "Cannot write %s (%s). Check the folder and its free space.",
    enumerate(path), sub("[.]$", "", conditionMessage(failure))
  )
}

check_drafts <- function(drafts) {
  files <- c(drafts[!dir.exists(drafts)], list.files(drafts, full.names = TRUE, recursive = TRUE))
  if (!isTRUE(all(file.size(files) > 0))) stop("nothing reached the disk", call. = FALSE)
  if (length(files) > 0L) check_packed(files)
}

# R's readers of .rds and .RData files would take a damaged gzip stream at its word.
check_packed <- function(paths) {
  bytes <- sum(file.size(paths), na.rm = TRUE)
  rust(wrap__check_packed, paths = enc2native(paths), bytes = bytes, runtime = runtime(1L))
}

put_in_place <- function(drafts, targets, overwrite) {
  old <- file.exists(targets)
  taken <- if (!overwrite) Filter(Negate(is_empty_folder), targets[old])
  if (length(taken) > 0L) {
    abort("exists", "Another process has written %s meanwhile. Choose another path.", taken[1L])
  }
  folders <- targets[dir.exists(targets) & !dir.exists(drafts)]
  if (length(folders) > 0L) stop(folders[1L], " is a folder", call. = FALSE)
  # A replaced file keeps its permissions, which may be what keeps it private.
  if (any(old)) Sys.chmod(drafts[old], file.mode(targets[old]), use_umask = FALSE)
  # One file replaces another in a single step. An old folder or set of files is first moved aside.
  aside <- targets[old & (length(targets) > 1L | dir.exists(targets))]
  spare <- if (length(aside) > 0L) owned_path(dirname(aside), draft_prefix)
  rename_all(c(aside, drafts), c(spare, targets))
  unlink(spare, recursive = TRUE, expand = FALSE)
}

# Renames in order. If one step fails, those before it are undone.
rename_all <- function(from, to) {
  done <- integer()
  on.exit(file.rename(to[done], from[done]))
  for (i in seq_along(from)) {
    if (!file.rename(from[i], to[i])) stop(to[i], " cannot be replaced", call. = FALSE)
    done <- c(i, done)
  }
  on.exit()
}

is_empty_folder <- function(path) {
  dir.exists(path) && length(list.files(path, all.files = TRUE, no.. = TRUE)) == 0L
}

# The paths that a writer was given, if it may write there. This spares the work of a write that
# write_atomically() would refuse at its end.
check_destination <- function(path, overwrite = NULL) {
  if (!all(nzchar(path))) abort("argument", "`path` is empty. Give the path to write to.")
  taken <- path[file.exists(path)]
  replaceable <- !is.null(overwrite) && !any(dir.exists(taken))
  if (!is.null(overwrite)) overwrite <- check_flag(overwrite, "overwrite")
  if (length(taken) > 0L && !(replaceable && overwrite)) {
    abort(
      "exists", "%s exists. Choose another path%s.", taken[1L],
      if (replaceable) ", or set overwrite = TRUE" else ""
    )
  }
  path
}

# Distinct names that hold no slash, space or other sign that a file system might refuse.
as_file_names <- function(names) make.names(names, unique = TRUE)
