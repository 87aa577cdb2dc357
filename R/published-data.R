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
#' Naming a data set never downloads it. If it is not on the machine, the name gives a placeholder,
#' which downloads when it is passed to an epiprism function, indexed, or given to `as.matrix()`,
#' `dim()` or `as.character()`. From then on the name gives the data themselves.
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

published_names <- function(sources = names(repositories)) {
  names <- catalogue()$name[catalogue()$source %in% sources]
  c(names, names(former_names)[former_names %in% names])
}

# The lazy-data environment is where library(), `::` and the scripts in data/ all look.
.onLoad <- function(libname, pkgname) { # nolint: object_name_linter.
  lazy_data <- getNamespaceInfo(pkgname, "lazydata")
  lapply(published_names(), function(name) {
    makeActiveBinding(name, function() data_or_stub(name), lazy_data)
  })
}

# R's own tools evaluate every data set, so this must neither fail nor download.
data_or_stub <- function(name) {
  tryCatch(find_locally(catalogue_entry(name)), error = function(cause) NULL) %||% new_stub(name)
}

# The data set, wherever it has to come from.
published_data <- function(name) {
  entry <- catalogue_entry(name)
  find_locally(entry) %||% read_data_file(download_data(entry), entry)
}

find_locally <- function(entry) {
  folder <- Sys.getenv("EPIPRISM_PANELS")
  remember(
    paste(c(entry$name, folder, cache_path(entry), .libPaths()), collapse = "\n"),
    find_in_folder(entry, folder) %||% find_in_cache(entry) %||% find_in_package(entry)
  )
}

all_names <- function(entry) c(entry$name, names(former_names)[former_names == entry$name])

find_in_folder <- function(entry, folder) {
  files <- if (nzchar(folder)) {
    list.files(folder, "\\.(rda|rdata)$", full.names = TRUE, recursive = TRUE, ignore.case = TRUE)
  }
  files <- files[tools::file_path_sans_ext(basename(as.character(files))) %in% all_names(entry)]
  if (length(files) > 0L) read_data_file(files[which.min(nchar(files))], entry)
}

find_in_cache <- function(entry) {
  if (has_checksum(cache_path(entry), entry$sha256)) read_data_file(cache_path(entry), entry)
}

# The alias package would only lead back here.
find_in_package <- function(entry) {
  for (library in Filter(function(library) holds_original(library, entry$source), .libPaths())) {
    objects <- new.env()
    suppressWarnings(
      utils::data(
        list = all_names(entry), package = entry$source, lib.loc = library, envir = objects
      )
    )
    if (length(objects) > 0L) {
      return(the_data_set(objects, entry, file.path(library, entry$source)))
    }
  }
}

read_data_file <- function(path, entry) the_data_set(read_r_objects(path), entry, path)

the_data_set <- function(objects, entry, where) {
  value <- objects[[c(intersect(all_names(entry), names(objects)), entry$name)[1L]]]
  if (!if (entry$kind == "probes") is.character(value) else is.matrix(value) && is.numeric(value)) {
    abort("file", "%s does not hold the data set %s. Replace or remove it.", where, entry$name)
  }
  value
}
