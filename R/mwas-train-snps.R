# Which SNPs each CpG is trained on, and the work of one shard.

most_snps <- 20000L

# list(panel, index, cpgs, shards, selection). `cpgs` is in genome order, with each CpG's `entry` in
# the index of the mQTL table, and `shards` holds runs of its rows.
locate_mqtl <- function(mqtl, panel, cpg_positions, selection, rules, scratch, threads) {
  file <- file.path(scratch, "mqtl")
  index <- index_mqtl(mqtl, panel, file, rules, selection$cpgs, selection$n, threads)
  ids <- union(index$cpgs$CpG, selection$cpgs)
  entry <- match(ids, index$cpgs$CpG)
  cpgs <- list(
    CpG = ids, chromosome = index$cpgs$chromosome[entry], position = rep(NA_integer_, length(ids)),
    entry = entry
  )
  cpgs <- with_positions(cpgs, cpg_positions)
  check_windows(cpgs, index$has_cis, selection$window_given)
  place <- ifelse(is.na(cpgs$position), index$cpgs$position[entry], cpgs$position)
  cpgs <- take_rows(cpgs, order(cpgs$chromosome, place, ids, method = "radix"))
  if (selection$check_build) check_cpg_build(cpgs, index, panel$variants, selection$window)
  list(
    panel = panel, index = index, selection = selection, cpgs = cpgs,
    shards = split_evenly(length(ids), selection$shard_size)
  )
}

check_windows <- function(cpgs, has_cis, window_given) {
  unplaced <- is.na(cpgs$position) & !is.na(cpgs$entry)
  if (!any(!is.na(cpgs$position)) && (!has_cis || window_given)) {
    abort(
      "positions", "%s, and no CpG has a position. Give `cpg_positions`.",
      if (has_cis) "`window` is set" else "The mQTL table does not mark its cis pairs"
    )
  }
  if (has_cis && any(unplaced) && !all(is.na(cpgs$position))) {
    note(
      "positions", "Used the table's cis pairs for %s without a position: %s.",
      count_of(sum(unplaced), "CpG"), enumerate(cpgs$CpG[unplaced], 3L)
    )
  }
}

# The usable mQTL pairs of `cpgs` (rows of `study$cpgs`), in order of CpG and position, and the
# `status` of each CpG that has none.
cis_pairs <- function(study, cpgs) {
  listed <- which(!is.na(cpgs$entry))
  pairs <- mqtl_rows(study$index, cpgs$entry[listed])
  pairs$cpg <- match(pairs$cpg, cpgs$entry)
  chromosome <- study$panel$variants$chromosome[pairs$row]
  position <- study$panel$variants$position[pairs$row]
  distance <- abs(position - as.double(cpgs$position[pairs$cpg]))
  cis <- ifelse(
    is.na(distance), pairs$cis & study$index$has_cis, distance <= study$selection$window
  )
  sized <- is.finite(pairs$n) & pairs$n > 2
  in_cohort <- function(cohort) !is.na(cohort$rows[pairs$row])
  filters <- list(
    "no SNP in the panel" = TRUE,
    "no cis SNP" = cis & chromosome == cpgs$chromosome[pairs$cpg] & !is.na(position),
    "in the MHC" = !(study$selection$remove_mhc & in_mhc(chromosome, position)),
    "no sample size" = sized,
    "no SNP in the cohorts" = Reduce(`&`, lapply(study$cohorts, in_cohort), TRUE)
  )
  status <- rep(NA_character_, nrow(cpgs))
  status[is.na(cpgs$position) & !study$index$has_cis] <- "no position"
  status[is.na(cpgs$entry)] <- "not in the mQTL table"
  kept <- rep(TRUE, nrow(pairs))
  for (reason in names(filters)) {
    kept <- kept & filters[[reason]] %in% TRUE
    counts <- tabulate(pairs$cpg[kept], nrow(cpgs))
    status[is.na(status) & counts == 0L] <- reason
  }
  status[counts > most_snps] <- "too many SNPs"
  kept <- which(kept)
  kept <- kept[order(pairs$cpg[kept], position[kept])]
  list(pairs = take_rows(pairs, kept), status = status, unsized = sum(!sized))
}

# All that a worker needs for one shard, but the genotype files. `snp` and `r` run through the
# CpGs without a `status`, and `snp` is a place in `rows`.
shard_task <- function(study, shard) {
  members <- study$shards[[shard]]
  found <- cis_pairs(study, take_rows(study$cpgs, members))
  status <- found$status
  methylation <- lapply(study$cohorts, cohort_methylation, members)
  seen <- lapply(methylation, function(values) as.integer(colSums(!is.na(values))))
  status[is.na(status) & Reduce(`|`, lapply(seen, `==`, 0L), FALSE)] <- "no usable methylation"
  usable <- is.na(status)
  pairs <- take_rows(found$pairs, usable[found$pairs$cpg])
  rows <- sort(unique(pairs$row))
  cohort_part <- function(name) {
    cohort <- study$cohorts[[name]]
    if (!is.null(cohort)) {
      list(
        bed = cohort$genotypes$bed, people = cohort$people, rows = cohort$rows[rows],
        signs = cohort$signs[rows], methylation = methylation[[name]][, usable, drop = FALSE]
      )
    }
  }
  list(
    status = status, unsized = found$unsized, n_validation = seen$validation %||% NA_integer_,
    counts = tabulate(pairs$cpg, length(members))[usable], snp = match(pairs$row, rows),
    r = z_to_r(pairs$z, pairs$n),
    bed = study$panel$bed, rows = rows, cm = study$cm[rows],
    tuning = cohort_part("tuning"), validation = cohort_part("validation")
  )
}

# `progress` is a function of (done, total), or NULL.
train_shard <- function(task, search, threads, progress = NULL) {
  run <- list(threads = resolve_threads(threads), progress = progress)
  trained <- rust(wrap__train_shard, task = task, search = search, runtime = run)
  status <- task$status
  n_candidates <- replace(integer(length(status)), is.na(status), trained$n_candidates)
  status[is.na(status) & n_candidates == 0L] <- "no SNP varies in the panel"
  list(
    cpgs = list(
      status = status, n_candidates = n_candidates,
      n_validation = rep_len(task$n_validation, length(status))
    ),
    fits = trained$fits, row = task$rows[trained$snp], weight = trained$weight, rows = task$rows,
    unsized = task$unsized
  )
}
