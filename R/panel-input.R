# A panel in whatever form it is given.

# A double matrix of probes by cell types. Of a table's columns, the IDs are the one that best
# matches the rows of `data`, the user's samples.
panel_centroids <- function(panel, arg = "panel", data = NULL) {
  panel <- resolve_panel(panel, arg)
  if (is_panel(panel)) panel <- check_result(panel, "panel")$centroids
  centroids <- without_marker_scores(as_named_matrix(panel, arg, like = some_row_ids(data)))
  extra <- if (!is.matrix(panel)) which(are_summaries(centroids, colnames(centroids)))
  if (length(extra) == 0L) {
    return(centroids)
  }
  names <- colnames(centroids)[extra]
  note("annotation", "Left out columns of `%s` that are no cell types: %s.", arg, enumerate(names))
  centroids[, -extra, drop = FALSE]
}

# A few probe IDs are as telling as all. The methylation door will report any fault in `x`.
some_row_ids <- function(x) {
  ids <- on_failure(handler = function(cause) NULL, suppressWarnings(suppressMessages({
    table <- if (is_path(x) || is.data.frame(x)) as_table(x, "x")
    if (is.null(table)) rownames(x) else first_cells(table, id_column(table))
  })))
  if (look_like_probes(ids)) utils::head(ids, 64L) else ids
}

# What a name or the path of an R file stands for, and anything else as it is.
resolve_panel <- function(panel, arg) {
  if (inherits(panel, "epiprism_absent")) panel <- panel[]
  if (!is.character(panel) || !is.null(dim(panel))) {
    return(panel)
  }
  entry <- catalogue_entry(check_string(panel, arg))
  if (identical(entry$kind, "panel")) {
    return(published_data(panel))
  }
  if (!utils::file_test("-f", panel)) abort_unknown_panel(panel, "No panel or file")
  if (is_r_file(panel)) read_panel_object(panel) else panel
}

read_panel_object <- function(path) {
  objects <- read_r_objects(path)
  panels <- Filter(function(x) is_panel(x) || length(dim(x)) == 2L, objects)
  if (length(panels) != 1L) {
    abort(
      "file", "%s holds %s, and one is needed. Save the panel alone, with saveRDS().",
      path, count_of(length(panels), "panel or matrix", "panels or matrices")
    )
  }
  panels[[1L]]
}

# as.data.frame() of a panel has each marker's scores before its centroids, and a row for each type
# that it marks. Those scores are no cell types.
without_marker_scores <- function(centroids) {
  if (!identical(colnames(centroids)[1L], "gap")) {
    return(centroids)
  }
  scores <- cumprod(colnames(centroids) %in% c("gap", "effect", "t", "p")) == 1
  centroids[!duplicated(rownames(centroids) %||% seq_len(nrow(centroids))), !scores, drop = FALSE]
}
