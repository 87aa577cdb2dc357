# The single-file model store. It holds only plain vectors, so reading one runs no code:
#   magic, format version, number of sections; each section's name, type, length and values; CRC-32.
# Numbers are little-endian. Text is stored as its distinct strings, then a code for each value.

store_magic <- charToRaw("epiprism models\n")
# The types, in the order of their codes, with the fewest bytes that a value takes.
store_widths <- c(raw = 1, logical = 4, integer = 4, double = 8, character = 1)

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
  overwrite <- check_flag(overwrite, "overwrite")
  store <- format == "store"
  if (store || !is_empty_folder(path)) check_destination(path, if (store) overwrite)
  models <- as_models(models)
  write <- if (store) write_store else write_mimosa
  write_atomically(path, function(draft) write(models, draft), overwrite && store)
}

write_store <- function(models, path) {
  tables <- intersect(c("cpgs", "fits", "variants", "reserves"), names(models))
  nested <- lapply(tables, function(name) {
    stats::setNames(as.list(models[[name]]), paste0(name, "/", names(models[[name]])))
  })
  sections <- c(unclass(models)[setdiff(names(models), tables)], unlist(nested, recursive = FALSE))
  connection <- file(path, "wb")
  tryCatch(finally = close(connection), {
    put <- function(x) writeBin(x, connection, endian = "little", useBytes = TRUE)
    put(store_magic)
    put(c(stored_forms$store$version, length(sections)))
    for (name in names(sections)) write_section(put, name, sections[[name]])
  })
  rust(wrap__seal_file, path = path, runtime = runtime(1L))
}

write_section <- function(put, name, values) {
  values <- as.vector(values)
  put(name)
  put(match(typeof(values), names(store_widths)))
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
  # A count in the file is believed only as far as the file is long.
  take <- function(type, n = 1L) {
    if (!isTRUE(n * store_widths[type] <= size - seek(connection))) stop("a count is too large")
    values <- readBin(connection, type, n, endian = "little")
    if (length(values) != n) stop("it ends early")
    values
  }
  check_sound <- function(expr) {
    value <- tryCatch(on_failure(expr, identity), warning = identity)
    if (inherits(value, "condition")) abort_damaged_store(path, "is not laid out as one")
    value
  }
  take("raw", length(store_magic))
  # The version comes before the checksum, which a later format may place elsewhere.
  version <- check_sound(take("integer"))
  check_version(version, "store")
  check_memory(3 * size, sprintf("The model store %s", path), "Free some memory.")
  if (!rust(wrap__file_is_intact, path = path, runtime = runtime(1L))) {
    abort_damaged_store(path, "does not match its checksum")
  }
  check_sound(check_model_layout(models_of_sections(read_sections(take))))
}

read_sections <- function(take) {
  count <- take("integer")
  stopifnot(count <= 1000L)
  sections <- list()
  for (i in seq_len(count)) {
    name <- take("character")
    type <- names(store_widths)[take("integer")]
    n <- take("double")
    sections[[name]] <- if (type == "character") read_strings(take, n) else take(type, n)
  }
  sections
}

read_strings <- function(take, n) {
  strings <- take("character", take("integer"))
  Encoding(strings) <- "UTF-8"
  codes <- take("integer", n)
  stopifnot(validUTF8(strings), are_rows(codes[!is.na(codes)], length(strings)))
  strings[codes]
}

models_of_sections <- function(sections) {
  table <- function(name) {
    columns <- sections[startsWith(names(sections), paste0(name, "/"))]
    stats::setNames(columns, substring(names(columns), nchar(name) + 2L))
  }
  as_models_object(c(
    list(
      cpgs = list2DF(table("cpgs")), fits = list2DF(table("fits")), variants = table("variants")
    ),
    sections[!grepl("/", names(sections), fixed = TRUE)],
    Filter(length, list(reserves = list2DF(table("reserves"))))
  ))
}

# A checksum shows only that a file is as it was written. The engines index by these fields.
check_model_layout <- function(models) {
  types <- function(x, fields) unname(vapply(unclass(x)[fields], typeof, ""))
  fits <- models[["fits"]]
  variants <- models[["variants"]]
  stopifnot(
    types(models, c("weight", "methods", "source")) == c("double", "character", "character"),
    types(models[["cpgs"]], c("CpG", "status")) == "character",
    types(models[["cpgs"]], c("chromosome", "position")) == "integer",
    types(fits, c("method", "status", "r2")) == c("character", "character", "double"),
    types(variants, c("text", "chromosome", "position")) == c("raw", "integer", "integer"),
    isTRUE(models[["per_allele"]]) || isFALSE(models[["per_allele"]]),
    is.logical(fits[["satisfactory"]]), !anyNA(fits$satisfactory),
    fits$method %in% models$methods, !anyNA(models$methods), !anyDuplicated(models$methods),
    is.integer(fits[["n_snps"]]), fits$n_snps >= 0L,
    length(models$weight) == c(sum(as.double(fits$n_snps)), length(models[["variant"]])),
    length(variants$chromosome) == n_variants(variants),
    are_rows(fits[["cpg"]], nrow(models$cpgs)), are_rows(models$variant, n_variants(variants))
  )
  models
}

are_rows <- function(x, n) is.integer(x) && (length(x) == 0L || isTRUE(min(x) >= 1L && max(x) <= n))

abort_damaged_store <- function(path, problem) {
  abort(
    "damaged",
    "The model store %s (%s) %s, so it was cut short or changed. Copy or write it again.",
    path, count_of(file.size(path), "byte"), problem
  )
}
