# Which probes may become markers (Salas et al. 2022). Rows are skipped, never taken out.

detection_limit <- 0.05

filter_probes <- function(cells, options) {
  probes <- cells$data$probes
  if (options$cpg_only) cells <- skip_rows(cells, cells$ids$non_cpg, "not a CpG")
  if (!is.null(options$array)) {
    on_each <- lapply(as_probe_lists(options$array, "array"), is_listed, probes = probes)
    cells <- skip_rows(cells, which(!Reduce(`&`, on_each, TRUE)), "not on the array")
  }
  if (!is.null(options$annotation)) {
    rows <- which(on_sex_chromosome(options$annotation, cells$data))
    cells <- skip_rows(cells, rows, "on chromosome X or Y")
  }
  if (!is.null(options$exclude)) {
    ids <- as_probe_ids(options$exclude, "exclude", masks = TRUE)
    rows <- which(is_listed(probes, ids))
    if (length(ids) > 0L && length(rows) == 0L) warn_none_excluded(ids, cells$data)
    cells <- skip_rows(cells, rows, "excluded")
  }
  if (!is.null(options$detection_p)) {
    rows <- undetected_rows(options$detection_p, cells$data, options$threads)
    cells <- skip_rows(cells, rows, "not detected")
  }
  report_filters(cells)
  if (cells$ids$suffixed > 0L) merge_replicates(cells) else cells
}

warn_none_excluded <- function(ids, data) {
  warn(
    "exclude", "`%s` has none of the %s in `exclude`, such as %s. Check that they look like %s.",
    data$arg, count_of(length(ids), "ID"), ids[1L], data$probes[1L]
  )
}

report_filters <- function(cells) {
  reported <- names(cells$removed) %in% c("no ID", "repeated ID")
  removed <- cells$removed[cells$removed > 0L & !reported]
  # Every array has a few CpH and SNP probes, so losing those alone is no news.
  routine <- all(names(removed) == "not a CpG") && sum(removed) <= 0.02 * cells$data$n_probes
  if (routine) {
    return(invisible())
  }
  left <- cells$data$n_probes - length(cells$skipped)
  account <- paste(with_commas(removed), names(removed), collapse = ", ")
  if (left == 0L) {
    abort(
      "filter", "The filters leave none of the %s of `%s` (%s). Check that their IDs look like %s.",
      count_of(cells$data$n_probes, "probe"), cells$data$arg, account, cells$data$probes[1L]
    )
  }
  note("filter", "Filters left %s, after removing: %s.", count_of(left, "probe"), account)
}

# The rows of `data` with a detection p-value above the limit in any sample.
undetected_rows <- function(detection_p, data, threads) {
  detection <- as_methylation(detection_p, "detection_p", threads = threads)
  columns <- pair_columns(detection, data)
  failed <- unlist(map_blocks(detection, function(values, rows) {
    rows[rust(
      wrap__rows_above, values = values, samples = columns, limit = detection_limit,
      runtime = runtime(threads)
    )]
  }))
  by_position <- is.null(detection$probes) && detection$n_probes == data$n_probes
  if (by_position || identical(detection$probes, data$probes)) {
    return(failed)
  }
  place <- match(data$probes, detection$probes)
  if (anyNA(place)) {
    abort(
      "overlap", "`detection_p` lacks %s of `%s`: %s. Give it a named row for each.",
      count_of(sum(is.na(place)), "probe"), data$arg, enumerate(data$probes[is.na(place)])
    )
  }
  which(place %in% failed)
}

# The first probe of a site stands for the mean of its replicates, and the others are skipped.
merge_replicates <- function(cells) {
  data <- cells$data
  found <- rust(wrap__find_replicates, ids = data$probes, skipped = cells$skipped)
  heads <- sort(unique(found$first))
  note(
    "suffix", "Set aside the EPICv2 or MSA suffixes of %s in `%s`; %s had replicates, averaged.",
    count_of(cells$ids$suffixed, "probe"), data$arg, count_of(length(heads), "site")
  )
  cells$data$averaged <- list(rows = heads)
  if (length(heads) == 0L) {
    return(cells)
  }
  site <- match(c(heads, found$first), heads)
  matched <- list(rows = c(heads, found$later)[order(site)], markers = sort(site))
  cells$data$averaged <- list(rows = heads, values = take_markers(data, matched, NULL, 1L))
  cells <- skip_rows(cells, found$later, "replicate")
  cells$skipped <- sort(c(cells$skipped, heads))
  cells
}
