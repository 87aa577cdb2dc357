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

# EPICv2 replicates become their CpG, so that arrays can be combined, and percentages become beta
# values. Data that need neither are left as they are, and so are never copied.
tidy_source <- function(data) {
  check_probe_ids(data)
  sites <- probe_sites(data$probes)
  ids <- unique(sites)
  matched <- list(rows = seq_along(ids), markers = seq_along(ids))
  if (!identical(ids, data$probes)) {
    matched <- match_probes(ids, data$probes)
    report_matching(matched, data$arg)
  }
  in_memory <- !is.function(data$values) && !needs_conversion(data)
  seen <- if (in_memory) data$values else read_rows(data, seq_len(min(data$n_probes, 1000L)))
  summary <- summarise_columns(seen)
  sample_scale <- beta_scales(summary, data, tolerated = FALSE)
  as_stored <- report_untidy(summary, sample_scale, data) && length(ids) == data$n_probes

  tidy <- data
  tidy[c("probes", "n_probes", "scale")] <- list(ids, length(ids), "beta")
  if (!in_memory || !as_stored) tidy$values <- tidy_reader(data, matched, sample_scale)
  tidy
}

tidy_reader <- function(data, matched, sample_scale) {
  size <- tabulate(matched$markers)
  first <- cumsum(size) - size + 1L
  function(rows) {
    wanted <- list(
      rows = matched$rows[sequence(size[rows], first[rows])],
      markers = rep.int(seq_along(rows), size[rows])
    )
    block <- take_markers(data, wanted, NULL, threads = 1L)
    # report_untidy() has spoken for all blocks.
    suppressMessages(suppressWarnings(
      as_beta_values(block, summarise_columns(block), sample_scale, data$arg)
    ))
  }
}

# The scale of each sample. Data that are mostly on none that is known stop the call, and unless
# `tolerated` so does any one sample.
beta_scales <- function(summary, data, tolerated = TRUE) {
  sample_scale <- scale_of(summary)
  if (data$scale != "auto") sample_scale[!is.na(sample_scale) & is_near_unit(summary)] <- "beta"
  other <- which(sample_scale == "other")
  if (length(other) >= max(1, tolerated * sum(!is.na(sample_scale)) / 2)) {
    abort(
      "scale",
      paste(
        "Population scores need beta values, but `%s` ranges from %s in %s (%s). For M-values,",
        "add scale = \"m\". For residuals or z-scores, use the beta values that they came from."
      ),
      data$arg, describe_range(summary[other, , drop = FALSE]), count_of(length(other), "sample"),
      enumerate(labels_at(data$samples, other), 3L)
    )
  }
  sample_scale
}

# Says what must be done to the values, and gives TRUE if that is nothing.
report_untidy <- function(summary, sample_scale, data) {
  percent <- sum(sample_scale %in% "percent")
  if (percent > 0L) {
    note(
      "scale", "`%s` holds percentages in %s, which were divided by 100.",
      data$arg, count_of(percent, "sample")
    )
  }
  strayed <- sample_scale %in% "beta" & (summary[, "min"] < -0.5 | summary[, "max"] > 1.5)
  if (any(strayed)) {
    warn(
      "range", "`%s` has values far outside [0, 1] in %s. They were treated as missing.",
      data$arg, enumerate(labels_at(data$samples, strayed))
    )
  }
  percent == 0L && !any(strayed)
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
  for (block in block_rows(source)) {
    inside <- which(rows >= block[1L] & rows <= block[length(block)])
    if (length(inside) > 0L) values[inside, ] <- read_block(source, rows[inside], collect = TRUE)
  }
  list(values = values, probes = source$probes[rows])
}

# Those of `ids` that are among `probes`, whatever their EPICv2 suffixes. NULL allows all.
allowed_probes <- function(ids, probes) {
  if (is.null(probes)) ids else ids[!is.na(annotation_rows(ids, as_probe_list(probes)))]
}
