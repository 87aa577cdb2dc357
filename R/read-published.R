# The catalogue of panels and data sets that are known by name, and the one resolver that finds
# them: in the folder EPIPRISM_PANELS, the cache, an installed package, or their makers' repository.

# What has been read in this session.
remembered <- new.env(parent = emptyenv())

remember <- function(key, value) {
  remembered[[key]] <- remembered[[key]] %||% value
  remembered[[key]]
}

shipped_file <- function(...) system.file("extdata", ..., package = "epiprism", mustWork = TRUE)

catalogue <- function() {
  remember("catalogue", utils::read.csv(shipped_file("catalogue.csv"), na.strings = ""))
}

former_names <- c(centCAB100i.m = "centUniLIFE.m")

# The catalogue's row for a name, as a list; NULL if there is none.
catalogue_entry <- function(name) {
  if (name %in% names(former_names)) name <- former_names[[name]]
  row <- match(name, catalogue()$name)
  if (!is.na(row)) lapply(catalogue(), `[`, row)
}

embedded_panels <- function() catalogue()$name[catalogue()$source == "epiprism"]

published_names <- function(sources = names(repositories)) {
  names <- catalogue()$name[catalogue()$source %in% sources]
  c(names, names(former_names)[former_names %in% names])
}

# The data set, wherever it has to come from.
published_data <- function(name) {
  entry <- catalogue_entry(name)
  find_locally(entry) %||% read_data_file(download_data(entry), entry)
}

# The data set, or NULL if this machine has no sound copy. It neither fails nor downloads.
data_at_hand <- function(name) on_failure(find_locally(catalogue_entry(name)), function(cause) NULL)

find_locally <- function(entry) {
  if (entry$source == "epiprism") {
    return(remember(entry$name, readRDS(shipped_file("panels", paste0(entry$name, ".rds")))))
  }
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

# The field of DESCRIPTION that marks the package which install_epidish_alias() makes.
alias_field <- "Config/epiprism/alias"

# Whether a library has something called `package` that is not the alias.
holds_original <- function(library, package) {
  description <- file.path(library, package, "DESCRIPTION")
  file.exists(dirname(description)) &&
    !(file.exists(description) && identical(c(read.dcf(description, alias_field)), "true"))
}
