#' Read gene sets from a GMT file
#'
#' Each line holds a set's name, a description and its genes, separated by tabs. The format has no
#' header, but if there is one, it says which columns those are. Without one, a file that has web
#' addresses or phrases in place of names or genes is refused. It may have up to two million lines
#' and 256 MB. Functions that take `sets` also take the path.
#'
#' @param path The file, which may be compressed with gzip.
#' @param encoding Its text encoding.
#' @param sep The separator of fields, if it is not a tab: `","`, `";"`, `"|"` or `" "`.
#' @param skip The number of lines to pass over at the top.
#' @param columns The numbers of the columns that hold no genes, where they are not the first two:
#'   `c(name = 2, description = 1)`, or `c(name = 1)` for a file without descriptions.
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

# What each column holds, if the first line is a header. A set's name is never its heading.
gmt_header <- function(fields) {
  plain <- sub("s?[0-9]*$", "", plain_names(fields))
  roles <- rep(names(vocabulary$gmt), lengths(vocabulary$gmt))[match(plain, unlist(vocabulary$gmt))]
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
  gmt_roles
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
