epidish_functions <- c(
  "epidish", "hepidish", "CellDMC", "DoMetaEfron", "ConstructDNAmPanel", "calculate_EMTS",
  "calculate_mFDI"
)

#' Run scripts that name EpiDISH on epiprism
#'
#' Installs a tiny package called EpiDISH that passes on epiprism's functions and data sets. With
#' it, `library(EpiDISH)`, `EpiDISH::epidish()` and `data(..., package = "EpiDISH")` need no change.
#'
#' The alias is used wherever `lib` comes first among the libraries: put `.libPaths(c(lib,
#' .libPaths()))` at the top of a script, or set the environment variable `R_LIBS`. A real EpiDISH
#' is never replaced or changed, and one in a later library still supplies its data sets. The alias
#' carries the version of EpiDISH whose functions it exports, 2.28.0. To remove it, delete its
#' folder.
#'
#' @param lib A library folder for the alias, made if need be. It must not hold a real EpiDISH.
#' @return The folder of the installed alias, invisibly.
#' @examples
#' lib <- file.path(tempdir(), "alias")
#' install_epidish_alias(lib)
#' packageDescription("EpiDISH", lib.loc = lib)$Title
#' unlink(lib, recursive = TRUE)
#' @export
install_epidish_alias <- function(lib) {
  if (missing(lib)) abort("argument", "Name a library folder for the alias, in `lib`.")
  lib <- check_string(lib, "lib")
  if (holds_original(lib, "EpiDISH")) {
    abort("alias", "%s holds a real EpiDISH, which is left as it is. Name another folder.", lib)
  }
  dir.create(lib, showWarnings = FALSE, recursive = TRUE)
  if (!dir.exists(lib) || file.access(lib, 2L) != 0L) {
    abort("file", "Cannot write to the folder \"%s\". Name another.", lib)
  }
  lib <- normalizePath(lib, "/")
  install_package("EpiDISH", write_alias_source, lib)
  note(
    "alias", "Installed the alias. To use it, start a script with .libPaths(c(%s, .libPaths())).",
    deparse1(lib)
  )
  invisible(file.path(lib, "EpiDISH"))
}

write_alias_source <- function(folder) {
  for (part in c("R", "data")) dir.create(file.path(folder, part), recursive = TRUE)
  description <- c(
    Package = "EpiDISH", Title = "An Alias of 'epiprism'", Version = "2.28.0",
    Author = "The epiprism authors", Maintainer = utils::maintainer("epiprism"),
    Description = "Passes on the functions of 'epiprism'. This is not the real 'EpiDISH'.",
    License = "MIT", Imports = "epiprism", stats::setNames("true", alias_field)
  )
  write.dcf(t(description), file.path(folder, "DESCRIPTION"))
  functions <- toString(epidish_functions)
  writeLines(
    c(sprintf("importFrom(epiprism, %s)", functions), sprintf("export(%s)", functions)),
    file.path(folder, "NAMESPACE")
  )
  names <- published_names("EpiDISH")
  on_load <- bquote(.onLoad <- function(libname, pkgname) { # nolint: object_name_linter.
    lapply(.(names), function(name) {
      getter <- function() getExportedValue("epiprism", name)
      makeActiveBinding(name, getter, getNamespaceInfo(pkgname, "lazydata"))
    })
  })
  writeLines(deparse(on_load), file.path(folder, "R", "load.R"))
  writeLines(names, file.path(folder, "data", "datalist"))
  scripts <- system.file("data", paste0(names, ".R"), package = "epiprism")
  file.copy(scripts, file.path(folder, "data"))
}

# Installs the package whose source `write_source` puts in the folder that it is given. R CMD
# INSTALL mangles a path with quotes, so it installs among temporary files, and the rest is a copy.
install_package <- function(package, write_source, lib) {
  work <- tempfile(c("source", "library"))
  before <- Sys.getenv("R_LIBS")
  on.exit({
    unlink(work, recursive = TRUE, expand = FALSE)
    Sys.setenv(R_LIBS = before)
  })
  # The child process must see the libraries of this one, where epiprism is.
  libraries <- c(dirname(system.file(package = "epiprism")), .libPaths())
  Sys.setenv(R_LIBS = paste(libraries, collapse = .Platform$path.sep))
  write_atomically(file.path(lib, package), function(draft) {
    for (folder in c(work, draft)) dir.create(folder)
    write_source(work[1L])
    arguments <- c("INSTALL", "--no-docs", "-l", shQuote(rev(work)))
    output <- suppressWarnings(tools::Rcmd(arguments, stdout = TRUE, stderr = TRUE))
    if (!is.null(attr(output, "status"))) {
      abort("alias", "The alias cannot be installed. R said:\n%s", paste(output, collapse = "\n"))
    }
    parts <- list.files(file.path(work[2L], package), full.names = TRUE)
    # R leaves an empty help index, which would pass for a failed write.
    parts <- parts[basename(parts) != "help"]
    if (!all(file.copy(parts, draft, recursive = TRUE))) stop("the copy failed")
  })
}
