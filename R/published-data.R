#' Data sets of EpiDISH and FlowSorted.Blood.EPIC
#'
#' These data sets work by their own names: bare, through `data()`, or as `epiprism::name`. They are
#' under the GPL, so epiprism does not ship them. It looks for each, in this order:
#'
#' 1. As `NAME.rda` in the folder named by the environment variable `EPIPRISM_PANELS`, or any
#'    folder below it.
#' 2. In the cache, `tools::R_user_dir("epiprism", "cache")`.
#' 3. In an installed EpiDISH or FlowSorted.Blood.EPIC, which is not loaded.
#' 4. In its makers' repository on GitHub, at a fixed commit. A note says that it downloads, the
#'    file's SHA-256 is checked before it is read, and it is then kept in the cache.
#'    `options(epiprism.mirror = )` names another address that holds the `.rda` files. Downloading
#'    has been tested against a local server only, not against the public addresses.
#'
#' Asking for a data set gives the plain matrix or vector. If it is not on the machine and cannot be
#' downloaded, the error has the class `epiprism_unavailable` and says where to put the file.
#' Loading or attaching the package, listing its data sets and `R CMD check` never download.
#'
#' For a cluster whose nodes have no network, run `data(list = c("cent12CT.m", "centEpiFibIC.m"))`
#' once on a machine that has one and shares the cache, naming the data sets that the job needs.
#'
#' The three `pantissue8CT` panels are newer than the fixed commit, so only the first three routes
#' find them. `centCAB100i.m` is the former name of `centUniLIFE.m`.
#'
#' @format [list_panels()] describes the reference panels, which are matrices of probes by cell
#'   types. `LiuDataSub.m` holds 500 probes of 50 whole-blood samples (Liu et al. 2013), and
#'   `DummyBeta.m` 2,000 probes of 10 invented samples. `IDOLOptimizedCpGs`,
#'   `IDOLOptimizedCpGs450klegacy` and `IDOLOptimizedCpGsCordBlood` are vectors of probe IDs.
#' @source EpiDISH 2.23.1 (GPL-2), by Teschendorff and Zheng; FlowSorted.Blood.EPIC 2.5.2 (GPL-3),
#'   by Salas, Koestler and colleagues. Cite the paper that [list_panels()] names.
#' @examples
#' panels <- list_panels()
#' if (panels$available[panels$name == "centDHSbloodDMC.m"]) {
#'   data(centDHSbloodDMC.m)
#'   head(centDHSbloodDMC.m)
#' }
#' @aliases centDHSbloodDMC.m centBloodSub.m centEpiFibIC.m centEpiFibFatIC.m cent12CT.m
#'   cent12CT450k.m centUniLIFE.m centCAB100i.m pantissue8CT.m pantissue8CTepic2.m
#'   pantissue8CTmsa.m DummyBeta.m LiuDataSub.m IDOLOptimizedCpGs IDOLOptimizedCpGs.compTable
#'   IDOLOptimizedCpGs450klegacy IDOLOptimizedCpGs450klegacy.compTable IDOLOptimizedCpGsCordBlood
#' @docType data
#' @keywords datasets
#' @name published-data
NULL

# The lazy-data environment is where library(), `::` and the scripts in data/ all look.
.onLoad <- function(libname, pkgname) { # nolint: object_name_linter.
  lapply(published_names(), function(name) {
    get_data <- function() data_at_hand(name) %||% if (!is_survey()) published_data(name)
    makeActiveBinding(name, get_data, getNamespaceInfo(pkgname, "lazydata"))
  })
}

# Whether R itself is looking over the package's objects, and nobody has asked for this one.
# R CMD check evaluates every data set, from the package tools, and library() evaluates those that
# mask others. The callers are followed outwards until one is neither R's own nor ours, so that a
# vignette that tools is running still gets its data.
is_survey <- function() {
  surveyors <- list(library, utils::ls.str, utils::apropos, utils::find)
  surveyors <- c(surveyors, utils::getS3method("print", "ls_str"))
  frame <- sys.nframe()
  while (frame > 0L) {
    home <- environmentName(topenv(sys.frame(frame), NULL))
    if (home == "tools" || any(vapply(surveyors, identical, NA, sys.function(frame)))) {
      return(TRUE)
    }
    # A binding has no caller of its own, and is evaluated by the frame below it.
    is_ours <- home %in% c("epiprism", "EpiDISH")
    if (!is_ours && !home %in% c("base", "methods", "utils")) break
    frame <- min(frame - 1L, if (!is_ours) sys.parents()[frame])
  }
  FALSE
}

# Release 0.99.0 gave a placeholder for a data set that was not on the machine, which a saved
# workspace may hold.

#' @export
as.matrix.epiprism_absent <- function(x, ...) as.matrix(x[])

#' @export
as.character.epiprism_absent <- function(x, ...) as.character(x[])

#' @export
`[.epiprism_absent` <- function(x, ...) published_data(attr(x, "name"))[...]

#' @export
dim.epiprism_absent <- function(x) dim(x[])

#' @export
dimnames.epiprism_absent <- function(x) dimnames(x[])
