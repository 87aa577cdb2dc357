#' Read gene sets from a GMT file
#'
#' Each line holds a set's name, a description and its genes, separated by tabs. The format has no
#' header, but if there is one, it says which columns those are. Without one, a file is refused if
#' it has web addresses or phrases in place of names or genes, or genes in place of descriptions. It
#' may have up to two million lines and 256 MB. Functions that take `sets` also take the path.
#'
#' @param path The file, which may be compressed with gzip.
#' @param encoding Its text encoding.
#' @param sep The separator of fields, if it is not a tab: `","`, `";"`, `"|"` or `" "`.
#' @param skip The number of lines to pass over at the top.
#' @param columns The numbers of the columns that hold no genes, where they are not the first two:
#'   `c(name = 2, description = 1)`, or `c(name = 1)` for a file without descriptions. With
#'   `c(description = 2)`, descriptions that look like genes are taken as descriptions.
#' @return A named list of genes. A gene listed twice in a set is kept once.
#' @examples
#' str(read_gmt(system.file("extdata", "mwas", "sets.gmt", package = "epiprism")))
#' @export
read_gmt <- function(path, encoding = "UTF-8", sep = NULL, skip = NULL, columns = NULL) {
  cells <- gmt_cells(as_files(check_string(path, "path"), "path", encoding, sep, skip = skip))
  # A title has only its first field.
  top <- cells$line[match(TRUE, cells$place > 1L & nzchar(cells$text), 1L)]
  roles <- gmt_header(cells$text[cells$line == top])
  if (!is.null(roles)) {
    cells <- take_rows(cells, cells$line > top)
    note("preamble", "Took line %d of %s for a header.", top, path)
  }
  if (!is.null(columns)) {
    places <- list(names = character(max(cells$place)), label = path)
    at <- utils::modifyList(list(name = 1L), overridden_columns(places, columns, gmt_roles))
    roles <- replace(rep("gene", max(unlist(at))), unlist(at), rep(names(at), lengths(at)))
  }
  roles <- roles %||% usual_gmt_roles(take_rows(cells, cells$line < top + 200L), path)
  role <- c(roles, "gene")[pmin(cells$place, length(roles) + 1L)]
  garbled <- cells$line[role != "description" & grepl("\ufffd", cells$text, fixed = TRUE)]
  if (length(garbled) > 0L) {
    abort("file", "Line %d of %s is not UTF-8 text. Give its `encoding`.", garbled[1L], path)
  }
  lines <- unique(cells$line)
  sets <- split(cells$text[role == "gene"], factor(cells$line[role == "gene"], lines))
  names(sets) <- cells$text[role == "name"][match(lines, cells$line[role == "name"])]
  without_empty_sets(as_gene_sets(sets, path), path)
}

# A row for each field of the file: its line, its place in that line, and its text.
gmt_cells <- function(file) {
  path <- file$paths
  sep <- sub("^$", " ", file$sep %||% "\t")
  lines <- as_text(rust(wrap__read_lines, file = file))
  lines[seq_len(min(length(lines), file$skip %||% 0L))] <- ""
  if (sep == " ") lines <- gsub("[ \t]+", " ", trimws(lines))
  # At worst every byte ends a field, which takes a place in several vectors.
  check_memory(60 * sum(nchar(lines, "bytes")), sprintf("Reading %s", path), "Split the file.")
  numbers <- grep("^[\\s\",;]*+(#|$)", lines, perl = TRUE, invert = TRUE)
  untabbed <- numbers[!grepl(sep, lines[numbers], fixed = TRUE)]
  if (length(numbers) == 0L || length(untabbed) > 0L) {
    abort(
      "file", "%s is not a GMT file: %s. Each line needs a name, a description and genes, %s.",
      path,
      if (length(numbers) > 0L) paste("no tab on line", enumerate(untabbed)) else "it is empty",
      "with tabs or `sep` between them. Pass over titles with `skip`"
    )
  }
  fields <- strsplit(lines[numbers], sep, fixed = TRUE)
  text <- unlist(fields)
  # A spreadsheet pads short lines, and quotes what holds a comma.
  padded <- grep("[\\s\"]", text, perl = TRUE)
  text[padded] <- gsub("^[\\s\"]+|(?<![\\s\"])[\\s\"]++$", "", text[padded], perl = TRUE)
  list2DF(
    list(line = rep(numbers, lengths(fields)), place = sequence(lengths(fields)), text = text)
  )
}

# What each column holds, if the first line is a header. Only genes have numbered headings, so
# "Set1" names a set.
gmt_header <- function(fields) {
  plain <- sub("s?[0-9]*$", "", plain_names(fields))
  roles <- rep(names(vocabulary$gmt), lengths(vocabulary$gmt))[match(plain, unlist(vocabulary$gmt))]
  roles[roles %in% "name" & grepl("[0-9]$", fields)] <- NA
  if (all(c("description", "gene") %in% roles[nzchar(plain)])) roles[is.na(roles)] <- "gene"
  if (identical(roles[1L], "name") && !"description" %in% roles) roles[2L] <- "description"
  if (!anyNA(roles) && sum(roles == "name") == 1L) roles
}

gmt_roles <- c("name", "description")

# Refuses another order. Descriptions are mostly addresses, phrases or words such as "na", and names
# and genes are not.
usual_gmt_roles <- function(cells, path) {
  is_word <- cells$place > 2L & grepl("^[a-z]+$", cells$text)
  wordy <- grepl("://", cells$text, fixed = TRUE) | cells$text == "na" |
    (cells$place > 2L & grepl(" ", cells$text, fixed = TRUE)) |
    (is_word & mean(is_word[cells$place > 2L]) < 0.4)
  counts <- tabulate(cells$place[wordy], max(cells$place))
  most <- which(counts > sum(cells$place == 1L) / 2)
  if (length(most) > 0L && !2L %in% most && (most[1L] == 1L || length(most) <= 2L)) {
    abort(
      "file", "Column %d of %s seems to hold descriptions, such as \"%s\". Give `columns`.",
      most[1L], path, cells$text[wordy & cells$place == most[1L]][1L]
    )
  }
  if (lacks_descriptions(take_rows(cells, nzchar(cells$text)))) {
    abort(
      "file", "Column 2 of %s seems to hold genes, such as %s, and no descriptions. %s", path,
      enumerate(unique(cells$text[cells$place == 2L]), 3L),
      "Read it with read_gmt(path, columns = c(name = 1)), or if they describe, c(description = 2)."
    )
  }
  gmt_roles
}

# Whether the second fields are spelt as the genes are, and mostly differ. The ID of a set, such as
# WP254, has a prefix that all share and the genes lack. A gene that describes a set, such as its
# transcription factor, is in its name.
lacks_descriptions <- function(cells) {
  second <- take_rows(cells, cells$place == 2L)
  genes <- unique(cells$text[cells$place > 2L])
  names <- cells$text[match(second$line, cells$line)]
  if (length(unique(second$text)) <= max(1, length(unique(cells$line)) / 2)) {
    return(FALSE)
  }
  prefix <- function(x) sub("[0-9].*", "", x)
  spelling <- function(x) sub("(?<=.)[a-z]+$", "a", sub("^[A-Z]+", "A", prefix(x)), perl = TRUE)
  form <- if (length(unique(prefix(second$text))) == 1L) prefix else spelling
  is_alike <- form(second$text) %in% form(genes) & grepl("^[A-Z0-9]|[0-9]", second$text) &
    nchar(second$text) <= max(0L, nchar(genes)) + 3L & !grepl("[ :_]", second$text)
  in_name <- mapply(grepl, second$text, names, fixed = TRUE)
  mean((is_alike | second$text %in% genes) & !in_name) > 0.8
}

without_empty_sets <- function(sets, path) {
  empty <- lengths(sets) == 0L
  if (all(empty)) {
    abort(
      "file", "%s has no genes after its second column. Give a table of sets as a data frame.", path
    )
  }
  if (any(empty)) {
    note(
      "preamble", "Skipped %s of %s without genes: %s.",
      count_of(sum(empty), "line"), path, enumerate(names(sets)[empty], 3L)
    )
  }
  sets[!empty]
}
