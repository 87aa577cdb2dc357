# Which probes are of which Infinium design.

# The row numbers of the type I probes and of the type II probes.
rows_by_design <- function(type, data) {
  design <- if (is.null(type)) design_from_suffixes(data) else given_design(type, data)
  rows <- list(which(design == 1L), which(design == 2L))
  untyped <- data$n_probes - sum(lengths(rows))
  if (any(lengths(rows) == 0L) || untyped > data$n_probes / 2) {
    abort(
      "design",
      paste(
        "Of the %s of `x`, %s are of type I and %s of type II. BMIQ needs both, and a type for",
        "most: pass this array's manifest as `type`."
      ),
      count_of(data$n_probes, "probe"), with_commas(length(rows[[1L]])),
      with_commas(length(rows[[2L]]))
    )
  }
  if (untyped > 0L) {
    warn(
      "untyped", "Left %s without a type unchanged: %s. Remove them, or add them to `type`.",
      count_of(untyped, "probe"), enumerate(labels_at(data$probes, is.na(design)))
    )
  }
  rows
}

# The design is the fourth character of a suffix such as _TC21.
design_from_suffixes <- function(data) {
  ids <- check_probe_ids(data)$probes
  suffix <- rust(.Call(wrap__suffix_lengths, ids))
  place <- nchar(ids) - suffix + 4L
  match(substr(ids, place, place), c("1", "2"))
}

# list(ids, design), as the user wrote them.
as_designs <- function(type) {
  if (is_path(type) && is.null(names(type))) type <- read_designs(type)
  if (length(dim(type)) == 2L || isS4(type)) {
    return(design_in_table(as.data.frame(type)))
  }
  if (!is.atomic(type)) {
    abort("argument", "`type` must be a vector, a table or a path, but it is %s.", describe(type))
  }
  list(ids = names(type), design = type)
}

given_design <- function(type, data) {
  given <- as_designs(type)
  design <- design_numbers(given$design)
  if (!is.null(given$ids) && !is.null(data$probes)) {
    return(if (identical(given$ids, data$probes)) design else design[match(data$probes, given$ids)])
  }
  if (length(design) != data$n_probes) {
    abort(
      "design",
      "`x` has %s, but `type` has %s. Name the probes in both, or give one type for each.",
      count_of(data$n_probes, "probe"), with_commas(length(design))
    )
  }
  design
}

# The columns of a manifest file that design_in_table() looks at, or else its first.
read_designs <- function(path) {
  header <- peek(as_files(path, "type"))$names
  known <- plain_names(header) %in% c(vocabulary$probe, vocabulary$design, vocabulary$second_address)
  list2DF(read_text_columns(path, if (any(known)) header[known] else header[1L], "A manifest"))
}

design_in_table <- function(table) {
  id <- column_among(table, vocabulary$probe)
  ids <- if (is.na(id)) given_row_names(table) else as.character(table[[id]])
  candidates <- table[stats::na.omit(match(vocabulary$design, plain_names(names(table))))]
  design <- Find(function(x) any(utils::head(x, 1000L) %in% c("I", "II", 1:2)), candidates)
  second <- column_among(table, vocabulary$second_address)
  if (is.null(design) && !is.na(second)) design <- 1L + table[[second]] %in% c(NA, "", "NA")
  if (is.null(design)) {
    abort(
      "columns", "`type` needs a column Infinium_Design_Type or Type, of I and II, but it has %s.",
      enumerate(names(table), 12L)
    )
  }
  list(ids = ids, design = design)
}

design_numbers <- function(design) {
  spellings <- unique(design)
  text <- sub("^TYPE[ _]?", "", toupper(trimws(spellings)))
  numbers <- c(1L, 2L, 1L, 2L)[match(text, c("1", "2", "I", "II"))]
  if (all(is.na(numbers)) || (is.numeric(design) && anyNA(numbers[!is.na(spellings)]))) {
    abort(
      "argument", "`type` must hold 1 and 2, or I and II, but it has %s.",
      enumerate(spellings[is.na(numbers)])
    )
  }
  numbers[match(design, spellings)]
}
