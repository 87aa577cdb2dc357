# The methylation data of one or several cohorts, as beta values with a row for each CpG.

# A list of results of as_methylation(), named by cohort.
open_cohorts <- function(x, scale, threads, assay) {
  open <- function(x, arg) tidy_source(as_methylation(x, arg, scale, NULL, NULL, threads, assay))
  several <- is_cohort_list(x) || (is.character(x) && is.null(dim(x)) && length(x) > 1L)
  if (!several) {
    return(list(all = open(x, "x")))
  }
  names <- names(x) %||% paste0("cohort", seq_along(x))
  if (length(x) == 0L || anyDuplicated(names) > 0L || !all(nzchar(names))) {
    abort("input", "`x` must list at least one cohort. Give each its own name, or name none.")
  }
  sources <- lapply(seq_along(x), function(i) open(x[[i]], sprintf("x[[%d]]", i)))
  structure(sources, names = names, listed = TRUE, named = !is.null(names(x)))
}

is_cohort_list <- function(x) is.list(x) && !is.object(x)

# EPICv2 replicates become their CpG, so that arrays can be combined. Beta values in memory with
# no replicates are left as they are, and so are never copied.
tidy_source <- function(data) {
  data <- beta_source(check_probe_ids(data))
  ids <- unique(probe_sites(data$probes))
  if (identical(ids, data$probes)) {
    return(data)
  }
  matched <- match_probes(ids, data$probes)
  report_matching(matched, data$arg)
  if (length(ids) == data$n_probes) {
    return(replace(data, "probes", list(ids)))
  }
  size <- tabulate(matched$markers)
  first <- cumsum(size) - size + 1L
  read <- function(rows, columns = NULL) {
    needed <- matched$rows[sequence(size[rows], first[rows])]
    markers <- rep.int(seq_along(rows), size[rows])
    gather(read_rows(data, needed, columns), seq_along(needed), markers, "beta", threads = 1L)
  }
  reread(data, read, matched$rows[first], ids)
}

# list(values, probes): storage that holds the source's rows for `ids`. It is the caller's own
# where that is in memory; otherwise the rows are read, once for all components.
hold_probes <- function(source, ids) {
  if (!is.function(source$values)) {
    return(source[c("values", "probes")])
  }
  rows <- which(source$probes %in% ids)
  check_memory(
    8 * length(rows) * source$n_samples, "Holding the screened CpGs", "Lower `fdr` to pass fewer."
  )
  values <- matrix(0, length(rows), source$n_samples)
  hold <- function(block, at) {
    values[at, ] <<- block
    NULL
  }
  if (length(rows) > 0L) map_blocks(some_probes(source, rows), hold)
  list(values = values, probes = source$probes[rows])
}

# Those of `ids` that are among `probes`, whatever their EPICv2 suffixes. NULL allows all.
allowed_probes <- function(ids, probes) {
  if (is.null(probes)) ids else ids[!is.na(annotation_rows(ids, as_probe_list(probes)))]
}
