# Every file is written whole or not at all, so a failure leaves the old one as it was.

# `write` makes a file or a folder at the path that it is given, which then becomes `path`. Files
# that belong together are several paths: none is put in place until all are written.
write_atomically <- function(path, write) {
  # Through a link, it is the linked file that is replaced.
  target <- ifelse(file.exists(path), normalizePath(path, mustWork = FALSE), path.expand(path))
  draft <- tempfile(".epiprism-", dirname(target))
  on.exit(unlink(draft, recursive = TRUE, expand = FALSE))
  refuse <- function(cause) {
    if (inherits(cause, "epiprism_error") && !inherits(cause, "epiprism_file")) stop(cause)
    abort(
      "file", "Cannot write %s (%s). Check the folder and its free space.",
      enumerate(path), sub("[.]$", "", conditionMessage(cause))
    )
  }
  # R reports a full disk or a missing folder by a warning or an error, and for gzip by neither.
  failure <- tryCatch(warning = identity, error = identity, {
    write(draft)
    check_drafts(draft)
    suspendInterrupts(put_in_place(draft, target))
  })
  if (inherits(failure, "condition")) refuse(failure)
  invisible(path)
}

check_drafts <- function(drafts) {
  files <- c(drafts[!dir.exists(drafts)], list.files(drafts, full.names = TRUE, recursive = TRUE))
  if (!isTRUE(all(file.size(files) > 0))) stop("nothing reached the disk", call. = FALSE)
  if (length(files) > 0L) check_packed(files)
}

# A replaced file keeps its permissions, which may be what keeps it private.
put_in_place <- function(drafts, targets) {
  old <- file.exists(targets)
  folders <- targets[dir.exists(targets) & !dir.exists(drafts)]
  if (length(folders) > 0L) stop(folders[1L], " is a folder", call. = FALSE)
  if (any(old)) Sys.chmod(drafts[old], file.mode(targets[old]), use_umask = FALSE)
  file.rename(drafts, targets)
}

# The paths that a writer was given, if it may write there.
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
