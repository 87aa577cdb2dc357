# The single-file model store. It holds only plain vectors, so reading one runs no code:
#   magic, format version, number of sections; each section's name, type, length and values; CRC-32.
# Numbers are little-endian. Text is stored as its distinct strings, then a code for each value.

store_magic <- charToRaw("epiprism models\n")
store_types <- c("raw", "logical", "integer", "double", "character")

#' Save prediction models
#'
#' The store is one file, which loads in a fraction of the time that a folder of models takes. It
#' carries a format version and a checksum. It is written under another name and then renamed, so a
#' failed or interrupted call leaves any earlier file as it was.
#'
#' @param models Models, or a path that [read_models()] reads.
#' @param path The file to write, by convention ending in `.epm`; for `"mimosa"`, a new or empty
#'   folder.
#' @param format `"store"`, or `"mimosa"` for a file `<CpG>.rds` for each CpG in the layout that
#'   MIMOSA documents. That needs MIMOSA's five methods, weights per SD and a validation R².
#'   Only SNPs with a weight are written, and their mQTL p-values are `NA`.
#' @param overwrite Whether to replace an existing store.
#' @return `path`, invisibly.
#' @examples
#' models <- read_models(system.file("extdata", "mwas", "models.epm", package = "epiprism"))
#' folder <- write_models(models, tempfile(), format = "mimosa")
#' store <- write_models(folder, tempfile(fileext = ".epm"))
#' read_models(store)
#' @export
write_models <- function(models, path, format = c("store", "mimosa"), overwrite = FALSE) {
  path <- path.expand(check_string(path, "path"))
  format <- check_choice(format, c("store", "mimosa"), "format")
  replaceable <- if (format == "store") {
    check_flag(overwrite, "overwrite") && !dir.exists(path)
  } else {
    dir.exists(path) && length(list.files(path, all.files = TRUE, no.. = TRUE)) == 0L
  }
  if (file.exists(path) && !replaceable) {
    abort(
      "exists", "%s exists. Choose another path%s.", path,
      if (format == "store" && !dir.exists(path)) ", or set overwrite = TRUE" else ""
    )
  }
  models <- as_models(models)
  write <- if (format == "store") write_store else write_mimosa
  write_atomically(path, function(draft) write(models, draft))
}

write_store <- function(models, path) {
  tables <- c("cpgs", "fits", "variants")
  nested <- lapply(tables, function(name) {
    stats::setNames(as.list(models[[name]]), paste0(name, "/", names(models[[name]])))
  })
  sections <- c(unclass(models)[setdiff(names(models), tables)], unlist(nested, recursive = FALSE))
  connection <- file(path, "wb")
  tryCatch(finally = close(connection), {
    put <- function(x) writeBin(x, connection, endian = "little", useBytes = TRUE)
    put(store_magic)
    put(c(models_format, length(sections)))
    for (name in names(sections)) write_section(put, name, sections[[name]])
  })
  rust(.Call(wrap__seal_file, path, runtime(1L)))
}

write_section <- function(put, name, values) {
  values <- as.vector(values)
  put(name)
  put(match(typeof(values), store_types))
  put(as.double(length(values)))
  if (is.character(values)) {
    strings <- unique(values[!is.na(values)])
    put(length(strings))
    put(enc2utf8(strings))
    values <- match(values, strings)
  }
  put(values)
}

is_store <- function(start) identical(start[seq_along(store_magic)], store_magic)

read_store <- function(path) {
  connection <- file(path, "rb")
  on.exit(close(connection))
  size <- file.size(path)
  take <- function(type, n = 1L) {
    if (!isTRUE(type %in% store_types & n >= 0 & n <= size)) abort_damaged_store(path)
    readBin(connection, type, n, endian = "little")
  }
  take("raw", length(store_magic))
  # The version comes before the checksum, which a later format may place elsewhere.
  version <- take("integer")
  if (length(version) == 1L) {
    check_format(structure(list(), format_version = version), models_format, "model store")
  }
  if (!rust(.Call(wrap__file_is_intact, path, runtime(1L)))) abort_damaged_store(path)
  sections <- list()
  for (i in seq_len(take("integer"))) {
    name <- take("character")
    sections[[name]] <- read_section(take)
  }
  table <- function(name) {
    columns <- sections[startsWith(names(sections), paste0(name, "/"))]
    stats::setNames(columns, substring(names(columns), nchar(name) + 2L))
  }
  as_models_object(c(
    list(
      cpgs = list2DF(table("cpgs")), fits = list2DF(table("fits")), variants = table("variants")
    ),
    sections[!grepl("/", names(sections), fixed = TRUE)]
  ))
}

read_section <- function(take) {
  type <- store_types[take("integer")]
  n <- take("double")
  if (!identical(type, "character")) {
    return(take(type, n))
  }
  strings <- take("character", take("integer"))
  Encoding(strings) <- "UTF-8"
  strings[take("integer", n)]
}

abort_damaged_store <- function(path) {
  abort(
    "damaged",
    paste(
      "The model store %s (%s) does not match its checksum, so it was cut short or changed.",
      "Copy or write it again."
    ),
    path, count_of(file.size(path), "byte")
  )
}
