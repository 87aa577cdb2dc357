embedded_panels <- c("blood6_450k", "blood6_epic", "blood12_epic")

#' Get a panel
#' @param name Its name.
#' @export
get_panel <- function(name) {
  path <- system.file("extdata", "panels", paste0(name, ".rds"), package = "epiprism")
  panel_from_centroids(readRDS(path), name)
}
