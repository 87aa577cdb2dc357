# Running the shards, here or on a cluster, and going on from a checkpoint.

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
  tasks <- name(scratch, "task")
  saved <- name(if (saving) dirname(scratch) else scratch, "shard")
  hashes <- write_tasks(study, tasks, saving)
  if (saving) open_checkpoint(dirname(scratch), run_hashes(study, search, hashes))
  files <- unname(Map(c, task = tasks, result = saved))
  results <- lapply(saved, read_shard)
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
    map_on(cluster, files[dealt], run_shard, search, threads)
  }
  results[left] <- lapply(saved[left], read_shard)
  if (any(lengths(results) == 0L)) abort_unshared(dirname(saved[1L]))
  results
}

# Gives the hashes of each task, if `hashed`.
write_tasks <- function(study, paths, hashed) {
  hashes <- list()
  write_atomically(paths, function(drafts) {
    for (i in seq_along(drafts)) {
      task <- shard_task(study, i)
      saveRDS(task, drafts[i], compress = FALSE)
      if (hashed) hashes[[i]] <<- task_hashes(task)
    }
  })
  hashes
}

abort_unshared <- function(folder) {
  abort(
    "file", "A worker and the main process do not both see %s. Put `checkpoint` on a shared disk.",
    folder
  )
}

run_shard <- function(files, search, threads, progress = NULL) {
  # Another call on the same checkpoint may have trained it meanwhile.
  if (is.null(read_shard(files[["result"]]))) {
    scratch <- dirname(files[["task"]])
    task <- read_saved(files[["task"]]) %||% abort_unshared(scratch)
    # This shows a call on another machine that these inputs are in use.
    Sys.setFileTime(scratch, Sys.time())
    write_shard(train_shard(task, search, threads, progress), files[["result"]])
  }
  NULL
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
