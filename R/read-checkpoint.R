# The checkpoint of a training run. Its folder holds
#   run.rds               The hashes of the run's inputs.
#   shard-<number>.rds    Each finished shard, written whole or not at all.
#   epiprism-inputs-*     A running call's aligned inputs.
# Several calls may share it: each has its own inputs, and a shard is the same whoever trains it.

scratch_prefix <- "epiprism-inputs-"

# A new folder within the checkpoint, or among the session's temporary files.
scratch_folder <- function(checkpoint) {
  parent <- if (is.null(checkpoint)) tempdir(TRUE) else check_string(checkpoint, "checkpoint")
  scratch <- owned_path(path.expand(parent), scratch_prefix)
  if (!nzchar(parent) || !dir.create(scratch, showWarnings = FALSE, recursive = TRUE)) {
    abort("file", "Cannot write in the folder \"%s\". Choose another `checkpoint`.", parent)
  }
  # A run that was killed could not remove its inputs.
  clear_abandoned(dirname(scratch), scratch_prefix, seconds = 7 * 86400)
  normalizePath(scratch)
}

# NULL if the file is absent or damaged.
read_saved <- function(path) {
  if (file.exists(path)) tryCatch(read_r_objects(path)[[1L]], epiprism_file = function(cause) NULL)
}

read_shard <- function(path) {
  saved <- read_saved(path)
  if (is.list(saved) && identical(saved$hash, cli::hash_obj_md5(saved$shard))) saved$shard
}

write_shard <- function(shard, path) {
  saved <- list(shard = shard, hash = cli::hash_obj_md5(shard))
  write_atomically(path, function(draft) saveRDS(saved, draft, compress = FALSE))
}

# Starts a run in `folder`, or checks that the run there had the same inputs.
open_checkpoint <- function(folder, hashes) {
  path <- file.path(folder, "run.rds")
  if (length(list.files(folder, "^(run[.]rds$|shard-)")) == 0L) {
    write <- function(draft) saveRDS(new_result(hashes, "run"), draft)
    tryCatch(write_atomically(path, write, overwrite = FALSE), epiprism_exists = identity)
  }
  run <- read_saved(path)
  if (!inherits(run, "epiprism_run")) {
    abort(
      "checkpoint",
      "%s holds files of an unknown run, or its run.rds is damaged. Use a new folder.",
      folder
    )
  }
  changed <- names(hashes)[hashes != unclass(check_result(run, "run"))]
  if (length(changed) > 0L) {
    abort(
      "checkpoint",
      "The run saved in %s differs from this one in %s. Restore its inputs, or use a new folder.",
      folder, enumerate(changed, 8L)
    )
  }
}
