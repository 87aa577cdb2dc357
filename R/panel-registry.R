#' Published reference panels
#'
#' `list_panels()` lists the panels that are known by name, and `get_panel()` gives one. Wherever
#' a panel is taken, its name will do.
#'
#' Three blood panels are embedded, so they always work offline: `blood6_450k`, `blood6_epic` and
#' `blood12_epic`. They come from the Python package biolearn, and are not EpiDISH's or IDOL's
#' selections; the file `COPYRIGHTS` has the credit. The others belong to EpiDISH and
#' FlowSorted.Blood.EPIC, and are found or downloaded as [published-data] describes.
#'
#' Choose a panel made for your array: under half of an EPIC panel's probes are on the 450k array.
#' Salas et al. (2022) advise noob preprocessing for samples that are to be deconvolved.
#'
#' @param name A name from `list_panels()`.
#' @return `list_panels()` gives a data frame: each panel's `name`, `tissue`, `age` range, `array`,
#'   numbers of `cell_types` and `probes`, advised `preprocessing`, `citation`, `source` package,
#'   and whether it is `available` on this machine without a download. `get_panel()` gives an
#'   [epiprism_panel].
#' @examples
#' list_panels()[, c("name", "tissue", "array", "cell_types", "available")]
#' get_panel("blood12_epic")
#' @export
list_panels <- function() {
  panels <- catalogue()[catalogue()$kind == "panel", ]
  panels$cell_types <- panels$columns
  panels$available <- lengths(lapply(panels$name, data_at_hand)) > 0L
  panels[c(
    "name", "tissue", "age", "array", "cell_types", "probes", "preprocessing", "citation",
    "source", "available"
  )]
}

#' @rdname list_panels
#' @export
get_panel <- function(name) {
  entry <- catalogue_entry(check_string(name, "name"))
  if (!identical(entry$kind, "panel")) abort_unknown_panel(name, "No panel")
  panel <- function() panel_from_centroids(published_data(name), name)
  if (entry$source == "epiprism") remember(paste(name, "panel"), panel()) else panel()
}

abort_unknown_panel <- function(name, subject) {
  abort(
    "panel", "%s is called \"%s\". The embedded panels are %s; list_panels() shows all %d.",
    subject, name, toString(embedded_panels()), sum(catalogue()$kind == "panel")
  )
}
