# The panels and other data sets that are known by name.

# What has been read in this session.
remembered <- new.env(parent = emptyenv())

remember <- function(key, value) {
  remembered[[key]] <- remembered[[key]] %||% value
  remembered[[key]]
}

catalogue <- function() {
  remember("catalogue", utils::read.csv(
    system.file("extdata", "catalogue.csv", package = "epiprism", mustWork = TRUE),
    na.strings = ""
  ))
}

former_names <- c(centCAB100i.m = "centUniLIFE.m")

# The catalogue's row for a name, as a list; NULL if there is none.
catalogue_entry <- function(name) {
  if (name %in% names(former_names)) name <- former_names[[name]]
  row <- match(name, catalogue()$name)
  if (!is.na(row)) lapply(catalogue(), `[`, row)
}

embedded_panels <- function() catalogue()$name[catalogue()$source == "epiprism"]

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
  panels$available <- vapply(panels$name, function(name) {
    name %in% embedded_panels() || !inherits(data_or_stub(name), "epiprism_absent")
  }, NA, USE.NAMES = FALSE)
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
  if (entry$source != "epiprism") {
    return(panel_from_centroids(published_data(name), name))
  }
  remember(name, panel_from_centroids(
    readRDS(system.file("extdata", "panels", paste0(name, ".rds"), package = "epiprism")), name
  ))
}

abort_unknown_panel <- function(name, subject) {
  abort(
    "panel", "%s is called \"%s\". The embedded panels are %s; list_panels() shows all %d.",
    subject, name, toString(embedded_panels()), sum(catalogue()$kind == "panel")
  )
}
