#' Read gene sets from a GMT file
#'
#' Each line holds a set's name, a description and its genes, separated by tabs. The format has no
#' header, but if there is one, it says which columns those are. Without one, a file that has web
#' addresses or phrases in place of names or genes is refused. It may have up to two million lines
#' and 256 MB. Functions that take `sets` also take the path.
#'
#' @param path The file, which may be compressed with gzip.
#' @param encoding Its text encoding.
#' @return A named list of genes. A gene listed twice in a set is kept once.
#' @examples
#' str(read_gmt(system.file("extdata", "mwas", "sets.gmt", package = "epiprism")))
#' @export
read_gmt <- function(path, encoding = "UTF-8") {
  cells <- gmt_cells(path, encoding)
  # A title has only its first field.
  top <- cells$line[match(TRUE, cells$place > 1L & nzchar(cells$text), 1L)]
  roles <- gmt_header(cells$text[cells$line == top])
  if (is.null(roles)) {
    roles <- c("name", "description")
    check_gmt_order(cells, path)
  } else {
    cells <- take_rows(cells, cells$line > top)
    note("preamble", "Took line %d of %s for a header.", top, path)
  }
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
gmt_cells <- function(path, encoding) {
  lines <- rust(wrap__read_lines, file = as_files(check_string(path, "path"), "path", encoding))
  lines <- as_text(lines)
  # At worst every byte ends a field, which takes a place in several vectors.
  check_memory(60 * sum(nchar(lines, "bytes")), sprintf("Reading %s", path), "Split the file.")
  numbers <- grep("^[\\s\",;]*+(#|$)", lines, perl = TRUE, invert = TRUE)
  untabbed <- numbers[!grepl("\t", lines[numbers], fixed = TRUE)]
  if (length(numbers) == 0L || length(untabbed) > 0L) {
    abort(
      "file",
      "%s is not a GMT file: %s. Each line needs a name, a description and genes, with tabs.",
      path,
      if (length(numbers) > 0L) paste("no tab on line", enumerate(untabbed)) else "it is empty"
    )
  }
  fields <- strsplit(lines[numbers], "\t", fixed = TRUE)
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
  plain <- plain_names(fields)
  roles <- rep(NA_character_, length(plain))
  roles[grepl("^(gene|member|symbol|$)", plain)] <- "gene"
  roles[grepl("^(desc|url|link|source|note|comment|remark)", plain)] <- "description"
  roles[plain %in% c(vocabulary$gene_set, "name", "setname", "genesetname", "id", "setid")] <- "name"
  if (all(c("description", "gene") %in% roles[nzchar(plain)])) roles[is.na(roles)] <- "gene"
  if (identical(roles[1L], "name") && !"description" %in% roles) roles[2L] <- "description"
  if (!anyNA(roles) && sum(roles == "name") == 1L) roles
}

# Descriptions are mostly addresses, phrases or "na", and names and genes are not.
check_gmt_order <- function(cells, path) {
  address <- grepl("://", cells$text, fixed = TRUE) | cells$text == "na"
  wordy <- address | (cells$place > 2L & grepl(" ", cells$text, fixed = TRUE))
  wordy <- wordy | is_lower_among_symbols(cells)
  counts <- tabulate(cells$place[wordy], max(cells$place))
  most <- which(counts > sum(cells$place == 1L) / 2)
  if (length(most) > 0L && !2L %in% most && (most[1L] == 1L || length(most) <= 2L)) {
    abort(
      "file",
      paste(
        "Column %d of %s seems to hold descriptions, such as \"%s\". Put the name first, then the",
        "description and the genes, or head the columns name, description and gene."
      ),
      most[1L], path, cells$text[wordy & cells$place == most[1L]][1L]
    )
  }
}

# The cells of a column that is lower case on every line, where the supposed descriptions and the
# other genes are in capitals, as symbols are.
is_lower_among_symbols <- function(cells) {
  second <- cells$text[cells$place == 2L]
  if (length(second) < 3L || !all(grepl("^[A-Z0-9.-]+$", second, perl = TRUE))) {
    return(FALSE)
  }
  lower <- grepl("[a-z]", cells$text, perl = TRUE) & cells$place > 2L
  odd <- lower & tabulate(cells$place[lower], max(cells$place))[cells$place] == length(second)
  odd & isTRUE(mean(lower[cells$place > 2L & !odd & nzchar(cells$text)]) < 0.1)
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
