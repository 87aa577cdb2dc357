# Running the shards, here or on a cluster, and going on from a checkpoint. Its folder holds
#   run.rds               The hashes of the run's inputs.
#   shard-<number>.rds    Each finished shard, written whole or not at all.
#   epiprism-inputs-*     A running call's aligned inputs.

scratch_prefix <- "epiprism-inputs-"

# A new folder within the checkpoint, or among the session's temporary files.
scratch_folder <- function(checkpoint) {
  parent <- if (is.null(checkpoint)) tempdir(TRUE) else check_string(checkpoint, "checkpoint")
  scratch <- tempfile(scratch_prefix, path.expand(parent))
  if (!nzchar(parent) || !dir.create(scratch, showWarnings = FALSE, recursive = TRUE)) {
    abort("file", "Cannot write in the folder \"%s\". Choose another `checkpoint`.", parent)
  }
  normalizePath(scratch)
}

# What train_shard() gives, for each shard.
train_shards <- function(study, search, scratch, saving, threads, cluster) {
  numbers <- seq_along(study$shards)
  report <- progress_reporter("Training models", environment())
  after <- function(before, all) function(done, total) report(before + done / max(total, 1), all)
  if (!saving && is.null(cluster)) {
    return(lapply(numbers, function(i) {
      train_shard(shard_task(study, i), search, threads, after(i - 1L, length(numbers)))
    }))
  }
  name <- function(folder, kind) file.path(folder, sprintf("%s-%06d.rds", kind, numbers))
  files <- Map(
    c, task = name(scratch, "task"),
    result = name(if (saving) dirname(scratch) else scratch, "shard")
  )
  hashes <- lapply(numbers, function(i) {
    task <- shard_task(study, i)
    write_atomically(files[[i]][["task"]], function(draft) saveRDS(task, draft, compress = FALSE))
    if (saving) task_hashes(task)
  })
  if (saving) open_checkpoint(scratch, run_hashes(study, search, hashes))
  results <- lapply(unname(files), read_shard)
  left <- which(vapply(results, is.null, NA))
  if (length(left) < length(numbers)) {
    note(
      "resume", "Resuming: %s of the %s done.", with_commas(length(numbers) - length(left)),
      count_of(length(numbers), "shard is", "shards are")
    )
  }
  if (is.null(cluster)) {
    for (k in seq_along(left)) {
      run_shard(files[[left[k]]], search, threads, after(k - 1L, length(left)))
    }
  } else {
    # A worker gets a run of the list, so this deals each of them shards from the whole genome.
    dealt <- left[order(seq_along(left) %% BiocParallel::bpnworkers(cluster))]
    map_on(cluster, unname(files[dealt]), run_shard, search, threads)
  }
  results[left] <- lapply(files[left], read_shard)
  if (any(lengths(results) == 0L)) abort_unshared(dirname(files[[1L]][["result"]]))
  results
}

abort_unshared <- function(folder) {
  abort(
    "file", "A worker and the main process do not both see %s. Put `checkpoint` on a shared disk.",
    folder
  )
}

run_shard <- function(files, search, threads, progress = NULL) {
  if (!file.exists(files[["task"]])) abort_unshared(dirname(files[["task"]]))
  shard <- train_shard(readRDS(files[["task"]]), search, threads, progress)
  saved <- list(shard = shard, hash = cli::hash_obj_md5(shard))
  write_atomically(files[["result"]], function(draft) saveRDS(saved, draft, compress = FALSE))
  NULL
}

# NULL if the file is absent or damaged.
read_saved <- function(path) {
  if (file.exists(path)) {
    tryCatch(readRDS(path), error = function(e) NULL, warning = function(w) NULL)
  }
}

read_shard <- function(files) {
  saved <- read_saved(files[["result"]])
  if (is.list(saved) && identical(saved$hash, cli::hash_obj_md5(saved$shard))) saved$shard
}

# Hashes are of contents, so files may be moved, and a table's rows put in another order.
task_hashes <- function(task) {
  cohort <- function(part) part[names(part) != "bed"]
  parts <- list(
    "the SNPs and their statistics" = task[c("status", "counts", "snp", "r", "rows")],
    "the genetic positions" = task$cm, "the tuning data" = cohort(task$tuning),
    "the validation data" = cohort(task$validation)
  )
  vapply(parts, cli::hash_obj_md5, "")
}

run_hashes <- function(study, search, task_hashes) {
  sets <- c(list(study$panel), lapply(study$cohorts, `[[`, "genotypes"))
  paths <- lapply(sets, function(set) set$bed$paths)
  distinct <- unique(unlist(paths))
  sums <- unname(tools::md5sum(distinct))
  genotypes <- lapply(paths, function(own) sums[match(own, distinct)])
  parts <- list(
    "the version of epiprism" = getNamespaceVersion("epiprism"),
    "the settings" = search,
    "the CpGs or `shard_size`" = list(study$cpgs$CpG, lengths(study$shards)),
    "the panel" = list(study$panel$variants, genotypes[[1L]]),
    "the cohorts' genotypes" = genotypes[-1L]
  )
  c(vapply(parts, cli::hash_obj_md5, ""), apply(do.call(rbind, task_hashes), 2L, cli::hash_obj_md5))
}

# Starts a run in the folder above `scratch`, or checks that the run there had the same inputs.
open_checkpoint <- function(scratch, hashes) {
  folder <- dirname(scratch)
  path <- file.path(folder, "run.rds")
  files <- list.files(folder)
  if (!"run.rds" %in% files && !any(startsWith(files, "shard-"))) {
    run <- new_result(hashes, "run")
    write_atomically(path, function(draft) saveRDS(run, draft))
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
  # A run that was killed could not remove its inputs.
  stale <- setdiff(files[startsWith(files, scratch_prefix)], basename(scratch))
  unlink(file.path(folder, stale), recursive = TRUE, expand = FALSE)
}
