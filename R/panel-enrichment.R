most_categories <- 30L

#' Genomic context of a panel's markers
#'
#' Tests whether the markers lie in each category, such as islands, open sea or enhancers, more or
#' less often than the probes that they were chosen from.
#'
#' A logical or 0/1 column of `annotation` is one category, with `NA` as no. A column of text has a
#' category for each value, and `"(none)"` for empty ones. A column with over 30 values, such as the
#' names of enhancers, is one category: whether the probe has any.
#'
#' @param panel A panel, in any form that [deconvolve()] takes, or probe IDs.
#' @param annotation A table or `GRanges` with one row for each probe, with the IDs as row names or
#'   in a column; the path of a manifest; or a vector of categories named by probe.
#' @param background The IDs of the probes that could have been chosen, such as the row names of the
#'   filtered sorted cells, or a table of them or its path. By default, all of `annotation`.
#' @param columns The columns of `annotation` to test. By default, all with 2 to 30 values.
#' @return A data frame with a row for each `column` and `category`: the `markers` in it and their
#'   `share`; the same for the `background`, markers included; the `odds_ratio` of the markers
#'   against the rest of the background, with the `lower` and `upper` ends of Fisher's 95% interval;
#'   and the hypergeometric `p_enriched` and `p_depleted`.
#' @references Salas et al. (2022) \doi{10.1038/s41467-021-27864-7}.
#' @examples
#' set.seed(1)
#' sorted <- simulate_sorted_cells()
#' panel <- build_panel(sorted$beta, sorted$cell_type, n = 20)
#' # An invented annotation, so nothing is enriched.
#' annotation <- data.frame(
#'   probe = rownames(sorted$beta),
#'   context = sample(c("Island", "Shore", "OpenSea"), nrow(sorted$beta), replace = TRUE)
#' )
#' marker_enrichment(panel, annotation)
#' @export
marker_enrichment <- function(panel, annotation, background = NULL, columns = NULL) {
  annotation <- as_annotation(
    annotation, "annotation", other = if (is.character(columns)) columns else TRUE
  )
  given_ids <- is.character(panel) && is.null(dim(panel)) && length(panel) > 1L
  ids <- if (given_ids) panel else rownames(panel_centroids(panel))
  markers <- unique(probe_sites(as_probe_ids(ids, "panel")))
  sites <- probe_sites(annotation$probe)
  again <- if (anyDuplicated(sites) > 0L) which(duplicated(sites, incomparables = NA))
  counted <- replace(!is.na(sites), again, FALSE)
  if (!is.null(background)) {
    counted <- counted & sites %in% c(markers, probe_sites(as_probe_ids(background, "background")))
  }
  is_marker <- (sites %in% markers)[counted]
  check_annotated(markers, is_marker, sites)
  columns <- context_columns(annotation$columns, columns)
  check_one_row_each(annotation$probe, again, columns)
  if (!all(counted)) columns <- lapply(columns, `[`, counted)
  tables <- lapply(names(columns), function(name) {
    data.frame(column = name, context_table(columns[[name]], is_marker, name))
  })
  do.call(rbind, tables)
}

check_annotated <- function(markers, is_marker, sites) {
  if (!any(is_marker)) abort_unannotated(sites, markers, "panel")
  if (all(is_marker)) {
    abort("overlap", "The background has only the markers. It needs the probes not chosen too.")
  }
  if (sum(is_marker) < length(markers)) {
    absent <- setdiff(markers, sites)
    warn(
      "coverage", "Left out %s that `annotation` lacks: %s. Check that it is for this array.",
      count_of(length(absent), "marker"), enumerate(absent)
    )
  }
}

# Only a probe's first row is counted, so the rows `again` must not say anything else of it.
check_one_row_each <- function(ids, again, columns) {
  first <- if (length(again) > 0L) match(ids[again], ids)
  differs <- vapply(columns, function(column) !identical(column[again], column[first]), NA)
  if (any(differs)) {
    abort(
      "repeated", "`annotation` repeats probes with other values of %s. %s",
      enumerate(names(columns)[differs]),
      "Give each probe one row, with a TRUE or FALSE column for each category that can overlap."
    )
  }
}

context_columns <- function(columns, wanted) {
  columns <- Filter(is.atomic, columns)
  categorical <- function(column) length(unique(column)) %in% 2:most_categories
  wanted <- wanted %||% names(Filter(categorical, columns))
  if (!is.atomic(wanted) || length(wanted) == 0L || !all(wanted %in% names(columns))) {
    abort(
      "argument", "`columns` must name some of the %s of `annotation` beside its IDs: %s.",
      count_of(length(columns), "column"), enumerate(names(columns), 20L)
    )
  }
  columns[as.character(wanted)]
}

context_table <- function(column, is_marker, name) {
  values <- unique(column)
  labels <- column_text(values)
  blank <- is.na(labels)
  if (all(labels[!blank] %in% unlist(vocabulary$flag))) {
    labels <- ifelse(labels %in% vocabulary$flag$yes, name, NA)
    categories <- name
  } else if (length(values) > most_categories) {
    labels <- ifelse(blank, NA, name)
    categories <- name
  } else {
    labels[blank] <- "(none)"
    categories <- sort(unique(labels), method = "radix")
  }
  category <- match(labels, categories)[match(column, values)]
  count <- function(x) tabulate(x, length(categories))
  data.frame(
    category = categories,
    enrichment(count(category[is_marker]), sum(is_marker), count(category), length(column))
  )
}

# x of the k markers are in a category, and so are `all` of the n probes.
enrichment <- function(x, k, all, n) {
  odds <- mapply(function(x, all) {
    test <- stats::fisher.test(matrix(c(x, k - x, all - x, n - k - all + x), 2L))
    c(if (all %in% c(0L, n)) NA else test$estimate, test$conf.int)
  }, x, all)
  data.frame(
    markers = x, share = x / k, background = all, background_share = all / n,
    odds_ratio = odds[1L, ], lower = odds[2L, ], upper = odds[3L, ],
    p_enriched = stats::phyper(x - 1L, all, n - all, k, lower.tail = FALSE),
    p_depleted = stats::phyper(x, all, n - all, k), row.names = NULL
  )
}
