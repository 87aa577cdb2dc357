# Downloading a published data set into the cache.

repositories <- c(
  EpiDISH = "bioc/EpiDISH/150c50f1a745961062b2e573622a1a3cc89835ee",
  FlowSorted.Blood.EPIC =
    "immunomethylomics/FlowSorted.Blood.EPIC/d7fe58f02529978f8846f819d0856a158c45d20d"
)

data_address <- function(entry) {
  folder <- getOption("epiprism.mirror") %||%
    sprintf("https://raw.githubusercontent.com/%s/data", repositories[[entry$source]])
  paste0(sub("/$", "", folder), "/", entry$name, ".rda")
}

cache_path <- function(entry) {
  file.path(tools::R_user_dir("epiprism", "cache"), paste0(entry$name, ".rda"))
}

has_checksum <- function(path, sha256) {
  file.exists(path) && identical(cli::hash_file_sha256(path), sha256)
}

# The path of a verified copy. It reaches the cache whole or not at all; where the cache cannot be
# written, it stays among the session's temporary files.
download_data <- function(entry) {
  if (is.na(entry$sha256)) abort_unavailable(entry, "it has no public address to download from")
  address <- data_address(entry)
  cached <- cache_path(entry)
  dir.create(dirname(cached), showWarnings = FALSE, recursive = TRUE)
  writable <- file.access(dirname(cached), 2L) == 0L
  if (!writable) cached <- file.path(tempdir(), basename(cached))
  if (has_checksum(cached, entry$sha256)) {
    return(cached)
  }
  note("download", "Downloading %s from %s into %s.", entry$name, address, dirname(cached))
  write_atomically(cached, function(draft) {
    fetch <- function() utils::download.file(address, draft, mode = "wb", quiet = TRUE) == 0L
    cause <- if (!on_failure(suppressWarnings(fetch()), function(cause) FALSE)) {
      "could not be downloaded (check the network, and the free space of the cache)"
    } else if (!has_checksum(draft, entry$sha256)) {
      "does not have the known SHA-256"
    }
    if (!is.null(cause)) abort_unavailable(entry, paste(address, cause))
  })
  cached
}

abort_unavailable <- function(entry, cause) {
  abort(
    "unavailable",
    paste(
      "%s is not on this machine, and %s. Put %s.rda in a folder and name that in the environment",
      "variable EPIPRISM_PANELS, or copy it to the cache %s, or install %s. The embedded panels",
      "need none of this: %s."
    ),
    entry$name, cause, entry$name, dirname(cache_path(entry)), entry$source,
    toString(embedded_panels())
  )
}
