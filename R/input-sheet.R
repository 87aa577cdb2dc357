# Small tables that are read whole: sample sheets, and the sample table of a GEO series matrix.

# A table from as_table() as a plain data frame. An object keeps its types, and a file is typed as
# read_sample_sheet() describes. A first column without a name gives the row names, if it can.
table_frame <- function(table) {
  columns <- table$columns
  columns <- if (is.null(columns)) sheet_columns(table) else stats::setNames(columns, table$names)
  first <- if (length(columns) > 0L) columns[[1L]]
  is_nameless <- table$names[1L] %in% "" & names(columns)[1L] %in% c("", "V1") & table$has_header
  is_names <- isTRUE(all(is_nameless, !anyNA(first), anyDuplicated(first) == 0L))
  rows <- if (is_names) id_text(first) else seq_len(NROW(first))
  if (is_names && all(grepl("^[1-9][0-9]{0,8}$", rows))) rows <- as.integer(rows)
  structure(if (is_names) columns[-1L] else columns, class = "data.frame", row.names = rows)
}

# The typed columns of a file. `columns` is as in read_sample_sheet().
sheet_columns <- function(table, columns = NULL) {
  read <- rust(wrap__read_small_table, file = table$file)
  texts <- if (table$is_series) series_columns(read, table$file) else named_texts(read$texts, table)
  if (length(texts) == 0L || length(texts[[1L]]) == 0L) {
    abort_table(table, "has a header but no rows. Export or download it again.")
  }
  table$names <- names(texts)
  at <- find_columns(table, vocabulary$sheet, columns, all = TRUE)
  typed <- Map(typed_column, texts, names(texts), list(read$dec))
  typed[at$text] <- texts[at$text]
  if (table$is_series) typed else with_array(typed, at$chip[1L], at$position[1L], table)
}

named_texts <- function(texts, table) {
  if (!table$has_header) {
    abort_table(table, "has no header at line %.0f. Add one, or give `skip`.", table$line)
  }
  if (table$rows > 1L && all(grepl("^(-*|[(].*[)]|\\[.*\\])$", vapply(texts, `[`, "", 1L)))) {
    abort_table(table, "has a row of units under its header. Remove that row.")
  }
  refuse_totals(texts[[1L]], table)
  names(texts) <- ifelse(table$names == "", paste0("V", seq_along(texts)), table$names)
  texts[table$names != "" | !vapply(texts, function(text) all(text == ""), NA)]
}

# A spreadsheet may end with a row of sums or means.
refuse_totals <- function(ids, table) {
  last <- ids[length(ids)]
  is_total <- length(ids) > 1L && !is_probe_id(last) && has_role(last, "totals")
  if (is_total && sum(ids %in% last) == 1L) {
    abort_table(table, "ends with a row called %s. Remove it or, if it is data, rename it.", last)
  }
}

is_label_name <- function(names) {
  labels <- any_case("(^|[^a-zI])id|name|barcode|slide|accession|sentrix.*|^sample")
  grepl(paste0(labels, "$|[a-z]I[Dd]$"), names, perl = TRUE)
}

# Numbers, unless the column has a word or holds identifiers.
typed_column <- function(text, name, dec) {
  cells <- text
  text <- column_text(cells)
  numbers <- parse_numbers(text, dec)
  if (all(is.na(text)) || sum(is.na(numbers)) > sum(is.na(text))) {
    return(ifelse(is.na(text) & !is_missing_label(cells), cells, text))
  }
  # Barcodes are long, and so are counts per litre, but those end in zeros.
  is_label <- is_label_name(name) ||
    any(grepl("^0[0-9]|^[0-9]{10,}(?<!0000)([.]0)?$|^[0-9]{16,}$", text, perl = TRUE))
  # pandas writes whole numbers with ".0" in a column that has gaps.
  if (is_label) sub("^([0-9]{10,})[.]0$", "\\1", text, perl = TRUE) else numbers
}

with_array <- function(columns, chip, place, table) {
  if (is.na(chip) || is.na(place) || "array" %in% names(columns)) {
    return(columns)
  }
  barcodes <- column_text(columns[[chip]])
  rounded <- grepl("^[0-9][.,][0-9]+[eE][+]?[0-9]+$", barcodes)
  if (any(rounded)) {
    warn(
      "file",
      paste(
        "In %s, a spreadsheet has rounded %s in column %s, such as %s, so `array` is NA there.",
        "Save the sheet again with that column as text."
      ),
      table$label, count_of(sum(rounded), "barcode"), names(columns)[chip], barcodes[rounded][1L]
    )
  }
  arrays <- paste(barcodes, column_text(columns[[place]]), sep = "_")
  c(columns, list(array = replace(arrays, rounded | is.na(barcodes) | is.na(columns[[place]]), NA)))
}

# The text of each !Sample_ line and of each characteristic.
series_columns <- function(table, file) {
  keys <- sub("^!Sample_", "", vapply(table$series, `[`, "", 1L))
  cells <- lapply(table$series, `[`, -1L)
  # A spreadsheet pads every line to the width of the widest.
  count <- max(0L, which(nzchar(cells[match("geo_accession", keys, 1L)][[1L]])))
  ragged <- which(vapply(cells, function(x) length(x) < count || any(x[-seq_len(count)] != ""), NA))
  if (length(ragged) > 0L) {
    abort(
      "file", "In '%s', line %.0f: !Sample_%s has %s, for %s. Download the file again.",
      file$paths, table$lines[ragged[1L]], keys[ragged[1L]],
      count_of(length(cells[[ragged[1L]]]), "value"), count_of(count, "sample")
    )
  }
  cells <- lapply(cells, `[`, seq_len(count))
  is_trait <- startsWith(keys, "characteristics")
  columns <- c(stats::setNames(cells, keys)[!is_trait], characteristics(cells[is_trait]))
  garbled <- vapply(columns, function(x) any(grepl("\ufffd", x, fixed = TRUE, useBytes = TRUE)), NA)
  if (any(garbled)) {
    warn(
      "file", "In '%s', %s text that is not UTF-8: %s. Give `encoding`, such as \"windows-1252\".",
      file$paths, count_of(sum(garbled), "column has", "columns have"),
      enumerate(names(columns)[garbled])
    )
  }
  columns[order(names(columns) != "geo_accession")]
}

# A column for each key. GEO packs a sample's pairs upwards, so one line can mix several keys.
characteristics <- function(lines) {
  cells <- unlist(lines)
  sample <- unlist(lapply(lines, seq_along))[cells != ""]
  cells <- cells[cells != ""]
  colon <- regexpr(": |:$", cells)
  colon[colon < 0L] <- regexpr(":", cells[colon < 0L], fixed = TRUE)
  key <- ifelse(colon > 1L, trimws(substr(cells, 1L, colon - 1L)), "characteristics")
  value <- trimws(substring(cells, colon + 1L))
  lapply(split(seq_along(cells), factor(key, unique(key))), function(own) {
    by_sample <- split(value[own], factor(sample[own], seq_along(lines[[1L]])))
    unname(vapply(by_sample, paste, "", collapse = "; "))
  })
}
