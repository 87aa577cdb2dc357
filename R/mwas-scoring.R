# Handing aligned models to the core, in one piece or over a cluster.

# The models with `row` and `sign`, which align each of their variants to `panel`.
align_models <- function(models, panel, label, rules, threads) {
  if (!any(models$fits$satisfactory)) {
    reasons <- table(c(models$fits$status, models$cpgs$status))
    abort(
      "models", "None of the %s has a satisfactory model (%s). Check the models, or lower min_r2.",
      count_of(nrow(models$cpgs), "CpG"), enumerate(paste(with_commas(reasons), names(reasons)))
    )
  }
  aligned <- align_variants(models$variants, panel, c("the models", label), rules, threads)
  models[names(aligned)] <- aligned
  with_reserve_snps(models)
}

# What the core needs to score the fits at `rows`, which are in rising order.
scoring_task <- function(models, rows, bed) {
  list(
    cpg = models$fits$cpg[rows], start = fit_starts(models$fits)[rows],
    count = models$fits$n_snps[rows], variant = models$variant, weight = models$weight,
    row = models$row, sign = models$sign, per_allele = models$per_allele, bed = bed
  )
}

# The part of a task, and of the `z` that goes with its variants, that some of its fits need.
narrow_task <- function(task, fits) {
  entries <- sequence(task$count[fits], from = task$start[fits] + 1)
  variant <- task$variant[entries]
  needed <- which(tabulate(variant, length(task$row)) > 0L)
  count <- task$count[fits]
  utils::modifyList(task, list(
    cpg = task$cpg[fits], start = cumsum(as.double(count)) - count, count = count,
    variant = match(variant, needed), weight = task$weight[entries], row = task$row[needed],
    sign = task$sign[needed], z = if (!is.null(task[["z"]])) task$z[needed, , drop = FALSE]
  ))
}

# One trait's part of results that run through `n_traits` traits within fits.
tests_of_trait <- function(tests, trait, n_traits) {
  if (n_traits == 1L) tests else lapply(tests, function(x) matrix(x, n_traits)[trait, ])
}

# Each trait needs about 50 bytes for each model and 400 for each CpG's row, and perhaps a number
# for each of `n_variants`.
check_room_for_traits <- function(models, n_traits, n_variants = 0) {
  check_memory(
    n_traits * (50 * nrow(models$fits) + 400 * nrow(models$cpgs) + 8 * n_variants),
    sprintf("Testing %s", count_of(n_traits, "trait")), "Give fewer traits in each call."
  )
}

# Runs `test(task, threads)`, which gives a list of vectors in order of fit. Workers get only their
# own weights, and read the genotypes from the shared file system.
run_task <- function(task, test, threads, cluster) {
  if (is.null(check_cluster(cluster))) {
    return(test(task, threads))
  }
  pieces <- lapply(share_out(task$cpg, cluster), narrow_task, task = task)
  as.list(bind_rows(map_on(cluster, pieces, test, threads)))
}
