# Telling the IDs, the measurements and the annotation of a table apart.

# A small table, such as a panel or fractions, or its path, as a double matrix with its IDs as row
# names. With `p_values`, columns that are named as such are kept. `like` is as in id_column().
as_named_matrix <- function(x, arg, p_values = FALSE, like = NULL) {
  if (is_path(x)) x <- table_frame(as_table(x, arg))
  if (all(isS4(x), length(dim(x)) == 2L)) x <- as.matrix(x)
  if (is.numeric(x) && is.matrix(x)) {
    return(plain_matrix(x))
  }
  if (!is.data.frame(x) && !all(is.matrix(x), is.character(x))) {
    abort("input", "`%s` must be a numeric matrix or a data frame, but it is %s.", arg, describe(x))
  }
  table <- as_table(x, arg)
  id <- row_id_columns(table, like)
  at <- measured_columns(table, id)
  if (!p_values) at <- at[column_roles(table$names[at])$role != "detection"]
  note_left_out(table, c(id, at))
  values <- as.double(unlist(lapply(at, column_numbers, table = table)))
  names <- list(row_ids(table, id), if (table$has_header) table$names[at])
  matrix(values, nrow(x), length(at), dimnames = names)
}

plain_matrix <- function(x) {
  plain <- is.double(x) && identical(names(attributes(x)), c("dim", "dimnames"))
  if (plain) x else matrix(as.double(x), nrow(x), ncol(x), dimnames = dimnames(x))
}

# The column of IDs; or the columns of chromosome and position, where there are no better IDs; or
# none. `like` is as in id_column().
row_id_columns <- function(table, like = NULL) {
  id <- id_column(table, like)
  if (!is.na(id) && look_like_probes(first_cells(table, id))) {
    return(id)
  }
  plain <- plain_names(table$names)
  place <- find_columns(table, vocabulary[c("chromosome", "position")], all = TRUE)
  place <- vapply(place, `[`, 0L, 1L, USE.NAMES = FALSE)
  is_named <- plain[id] %in% c("", vocabulary$probe) |
    !plain[id] %in% vocabulary$annotation & !look_like_probes(like)
  if (!anyNA(place) && !isTRUE(table$is_text[id] & is_named)) {
    return(place)
  }
  # Large whole numbers in front of the measurements are IDs under any name, as Entrez's are.
  has_row_names <- table$has_header & table$names[1L] %in% ""
  first <- 1L + has_row_names
  is_numbered <- all(
    id %in% c(NA, first - 1L), !table$is_text, is_coordinate(table, first),
    !plain[first] %in% vocabulary$position
  ) && !first %in% measured_columns(table, id[!is.na(id)])
  utils::head(c(first[is_numbered], id[!is.na(id)], which(table$is_text), which(has_row_names)), 1L)
}

# The IDs of an object's rows, such as "chr1:15865" from two columns.
row_ids <- function(table, id) {
  if (length(id) == 1L) {
    ids <- table$columns[[id]]
    if (is.character(ids) && table$names[id] %in% "") ids else column_text(ids)
  } else if (length(id) == 2L) {
    place <- table_columns(table, id[1L], c(position = id[2L]))
    paste(place[[1L]], id_text(place[[2L]]), sep = ":")
  }
}

# The columns that hold neither IDs, words, row counters, positions nor other annotation.
measured_columns <- function(table, id) {
  plain <- plain_names(table$names)
  is_annotation <- plain %in% vocabulary$annotation
  open <- replace(!table$is_text, id, FALSE)
  # A column with a fraction among its words is read, so that its first bad cell is reported.
  for (j in setdiff(which(table$is_text & !is_annotation), id)) open[j] <- has_fraction(table, j)
  for (j in which(open & is_annotation)) open[j] <- may_be_sample(table$numbers[, j], plain[j])
  is_spare <- table$has_header | seq_along(plain) == length(plain) & !is.null(table$file)
  open[is_spare & table$is_empty & plain %in% c("", vocabulary$probe)] <- FALSE
  for (j in which(plain %in% vocabulary$nameless & seq_along(plain) < id[1L] & table$has_header)) {
    open[j] <- all(open[j], plain[j] != "", has_fraction(table, j))
  }
  if (any(open & table$is_whole)) without_positions(table, open) else which(open)
}

# The columns that are `open`, but for whole numbers that are positions, counters or read depths.
without_positions <- function(table, open) {
  whole <- which(open & table$is_whole)
  whole <- whole[!endsWith(column_roles(table$names[whole])$role, "methylated")]
  far <- vapply(whole, is_coordinate, NA, table = table) |
    any(is_beta_column(table)[open]) & table$largest[whole] > 1000
  depth <- whole[is_depth(table, whole)]
  if (length(depth) < sum(open)) open[depth] <- FALSE
  others <- which(replace(open, whole[far], FALSE))
  # Among counts, any column may look like positions.
  if (length(others) == 0L || max(table$largest[others]) > top_percent) which(open) else others
}

# Which columns of `values` sum up the others, row by row. A sample may be called Max or SD, and a
# cell type delta, so the contents must agree: a mean lies among the others in every row, an extreme
# is one of them, a spread or a p-value is smaller, and a difference takes both signs.
are_summaries <- function(values, names) {
  proposed <- summary_roles(names)
  own <- proposed == if (all(proposed != "none")) "centre" else "none"
  if (all(own) || !any(own) || nrow(values) < 4L) {
    return(logical(length(names)))
  }
  limits <- summarise_columns(t(values[, own, drop = FALSE]))
  rows <- limits[, "finite"] > 0
  top <- max(0, limits[, "max"])
  agrees <- function(j) {
    x <- values[rows, j]
    low <- x - limits[rows, "min"]
    high <- limits[rows, "max"] - x
    holds <- function(test) isTRUE(mean(test, na.rm = TRUE) == 1)
    is_signed <- all(limits[, "negative"] == 0) && isTRUE(mean(x < 0, na.rm = TRUE) > 0.2)
    is_signed || switch(proposed[j],
      centre = holds(pmin(low, high) > -0.01), change = FALSE,
      spread = holds(low * high == 0) || holds(x < 0.75 * top) || isTRUE(any(x > 2 * top))
    )
  }
  replace(!own, !own, vapply(which(!own), agrees, NA) | has_role(names[!own], "row_statistic"))
}

# What each name proposes. Numbered names, such as SD_1 and SD_2, are those of samples.
summary_roles <- function(names) {
  role <- rep("none", length(names))
  at <- grep("(?i)[^0-9]$|mean|median|^p[.]", names, perl = TRUE, useBytes = TRUE)
  names <- names[at]
  is_p <- grepl("^[Pp]([.]+[0-9]+)?$", names)
  role[at[has_word(names, vocabulary$change_word) | has_role(names, "row_statistic")]] <- "change"
  role[at[has_word(names, vocabulary$summary_word) | is_p]] <- "spread"
  replace(role, at[has_word(names, vocabulary$centre_word)], "centre")
}

is_beta_column <- function(table) table$largest > 0 & table$largest < 1

# A file shows only its first rows, and is watched for fractions as it is read.
has_fraction <- function(table, column) {
  x <- table$numbers[, column]
  if (is.null(table$file)) x <- c(x, parse_numbers(evenly_spaced(table$columns[[column]], 1000L)))
  any(x != round(x), na.rm = TRUE)
}

# Samples are called Start, End or Pos too. Annotation has no small fractions, and positions and
# counters, unlike single reads' calls of 0 and 1, reach beyond any percentage or only rise.
may_be_sample <- function(x, plain) {
  x <- x[is.finite(x)]
  if (length(x) == 0L || max(abs(x)) > top_percent) {
    return(FALSE)
  }
  is_call <- length(x) > 2L && all(x <= 1)
  any(x != round(x)) ||
    (plain %in% c("start", "end", "pos", "bp", "index") && (is_call || is.unsorted(x)))
}

# Sequencing tables give each sample's depth beside it. A sample's name can end so too, but then
# its values are not all whole.
is_depth <- function(table, at) {
  table$is_whole[at] & grepl(vocabulary$depth_ending, plain_names(table$names[at]))
}

# Positions and row counters under any name: whole numbers far beyond any percentage, or that count
# the rows.
is_coordinate <- function(table, column) {
  isTRUE(table$is_whole[column]) && (
    mean(table$numbers[, column] > 1000, na.rm = TRUE) > 0.9 ||
      (table$rows > 5L && isTRUE(all(diff(table$numbers[, column]) == 1)))
  )
}

# Row names, unnamed row counters and the empty column after a closing separator go unremarked.
note_left_out <- function(table, used) {
  at <- which(replace(table$names != "" | !table$has_header, used, FALSE))
  if (length(at) > 0L) {
    note(
      "annotation", "Left out %s of %s without measurements: %s.", count_of(length(at), "column"),
      table$label, enumerate(labels_at(if (table$has_header) table$names, at))
    )
  }
}
