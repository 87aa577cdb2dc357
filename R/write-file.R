# Every file is written whole or not at all, so a failure leaves the old one as it was.

# `write` makes a file or a folder at the path that it is given, which then becomes `path`.
write_atomically <- function(path, write) {
  draft <- tempfile(paste0(".", basename(path), "-"), dirname(path))
  on.exit(unlink(draft, recursive = TRUE, expand = FALSE))
  # R reports a full disk or a missing folder by a warning.
  tryCatch(
    {
      write(draft)
      file.rename(draft, path)
    },
    warning = function(cause) {
      abort(
        "file", "Cannot write %s (%s). Check the folder and its free space.",
        path, conditionMessage(cause)
      )
    }
  )
  invisible(path)
}
