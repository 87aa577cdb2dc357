# Finding the names of the samples in a vector, a matrix or a table.

# A table or its path as a plain data frame. Only a base data frame has row names that mean
# anything, and the attribute `unnumbered` marks the others.
sample_frame <- function(x, arg) {
  if (is_path(x)) {
    return(table_frame(as_table(x, arg)))
  }
  x <- samples_table_of(x)
  if (length(dim(x)) != 2L) {
    abort(
      "argument", "`%s` must be a table with a row for each sample, but it is %s.", arg, describe(x)
    )
  }
  # as.data.frame() would split a matrix in a DataFrame, such as the fractions, into its columns.
  columns <- if (is.data.frame(x) || methods::is(x, "DataFrame")) as.list(x)
  if (is.null(columns)) x <- columns <- as.data.frame(as.matrix(x), optional = TRUE)
  rows <- if (is.data.frame(x)) attr(x, "row.names") else rownames(x) %||% seq_len(nrow(x))
  structure(
    lapply(columns, without_integer64),
    class = "data.frame", row.names = rows,
    unnumbered = isTRUE(attr(x, "unnumbered")) || inherits(x, c("tbl_df", "data.table"))
  )
}

# A SummarizedExperiment or an ExpressionSet stands for the table of its samples.
samples_table_of <- function(x) if (isS4(x)) own_sample_table(x) %||% x else x

# fread() gives that class to long IDs and to counts per litre alike. A double keeps 15 digits.
without_integer64 <- function(x) {
  if (!inherits(x, "integer64")) {
    return(x)
  }
  text <- id_text(x)
  if (any(nchar(text) > 15L, na.rm = TRUE)) text else as.double(text)
}

# How `object` names the samples of `data`:
#   ids           A name for each of its entries, or NULL.
#   row_numbers   Whether those are only the numbers of its rows.
#   place         The place of each sample among `ids`; NA where it has none.
#   columns       For a table, which columns hold names and no variable.
sample_naming <- function(object, data, arg) {
  if (is.data.frame(object)) {
    return(table_naming(object, data, arg))
  }
  ids <- if (length(dim(object)) == 2L) rownames(object) else names(object)
  if (is.null(ids) || identical(ids, data$samples)) {
    return(list(ids = ids, row_numbers = FALSE, place = if (!is.null(ids)) seq_along(ids)))
  }
  best_naming(list(new_naming(ids, called = TRUE, of_rows = TRUE)), data, arg)
}

table_naming <- function(object, data, arg) {
  # A lone column is the variable itself, whatever it is called.
  headings <- plain_names(names(object))
  several <- length(object) > 1L
  called <- several & headings %in% vocabulary$sample
  # write.csv() leaves the row names in a first column without a name.
  saved <- several & seq_along(object) == 1L & headings %in% vocabulary$nameless &
    names(object) != "x"
  family <- any(called) & headings %in% vocabulary$family
  person <- several & headings %in% vocabulary$person
  ids <- Map(column_ids, object, called, saved | person, list(data$samples))
  distinct <- vapply(ids, function(x) length(x) > 0L && !anyDuplicated(x, incomparables = NA), NA)
  saved <- saved & distinct
  own_text <- several & distinct & !headings %in% vocabulary$cell_type
  own_text[own_text] <- as.logical(Map(are_own_names, .subset(object, own_text), ids[own_text]))
  is_name <- distinct & (called | saved | own_text | person)
  namings <- lapply(which(lengths(ids) > 0L), function(j) {
    new_naming(ids[[j]], called[j] || saved[[j]], saved[[j]], is_name[[j]], j, names(object)[j])
  })
  # read_plink() joins the family to the person where IDs repeat, and an array is named by its chip
  # and its position.
  joined <- c(
    joined_namings(object, which(family), which(called)),
    joined_namings(
      object, which(headings %in% vocabulary$sheet$chip),
      which(headings %in% vocabulary$sheet$position)
    )
  )
  rows <- row_naming(object, data, has_ids = any(is_name & (called | saved)))
  naming <- best_naming(unname(c(list(rows), namings, joined)), data, arg)
  if (isTRUE(attr(object, "unnumbered"))) check_own_row_numbers(naming, data, arg)
  naming$columns <- unname(is_name | family | seq_along(object) %in% naming$column)
  naming
}

# Row numbers give way to a column of IDs. The numbers 1 to n say nothing to samples without names.
row_naming <- function(object, data, has_ids) {
  rows <- attr(object, "row.names")
  is_idle <- has_ids || (is.null(data$samples) && identical(rows, seq_along(rows)))
  new_naming(if (is.character(rows) || !is_idle) id_text(rows), called = TRUE, of_rows = TRUE)
}

# Names made of the first of the columns `starts`, an underscore, and each of the columns `ends`.
joined_namings <- function(object, starts, ends) {
  lapply(if (length(starts) > 0L) ends, function(end) {
    ids <- paste0(id_text(object[[starts[1L]]]), "_", id_text(object[[end]]))
    label <- paste(names(object)[c(starts[1L], end)], collapse = " with ")
    new_naming(ids, called = TRUE, is_name = FALSE, label = label)
  })
}

# `is_name` says that these are names even if they match nothing, which is not so of a column of
# ranks. Row numbers have no better claim than a column that is not called an ID.
new_naming <- function(ids, called, of_rows = FALSE, is_name = TRUE, column = NA, label = NULL) {
  if (all(is.na(ids) | !nzchar(ids))) ids <- NULL
  row_numbers <- of_rows && !is.null(ids) && are_row_numbers(ids)
  list(
    ids = ids, row_numbers = row_numbers, called = called && !row_numbers, is_name = is_name,
    column = column, label = label %||% "its row names"
  )
}

# A column as text, if it could name the samples. Its heading may have `suggested` that it does, and
# under one that is `called` an ID even numbers such as 101.2 do.
column_ids <- function(column, called, suggested, samples) {
  usable <- is_label(column) || (is.numeric(column) && (called || are_whole(column)))
  if (is.null(dim(column)) && usable && (called || suggested || holds_ids(column, samples))) {
    replace(id_text(column), is.na(column), NA)
  }
}

# IDs differ in most rows, as cell types do not. Numbers must also be the first or the last in
# the names of most samples, as 341 is in S0341_T1 and in 7_341.
holds_ids <- function(column, samples) {
  if (length(unique(column)) <= length(column) / 2) {
    return(FALSE)
  }
  half <- min(length(samples), length(column)) / 2
  holds <- function(numbers) sum(numbers %in% column[!is.na(column)]) > half
  is_label(column) || holds(first_number(samples)) || holds(final_number(samples))
}

first_number <- function(names) {
  as.numeric(sub("^[^0-9]*([0-9]*).*", "\\1", names, perl = TRUE, useBytes = TRUE))
}

is_label <- function(x) is.character(x) || is.factor(x)

# Whether a column that differs in every row holds names, and not measurements or ranks. `ids` are
# from column_ids(), so numbers are known to be those of the samples.
are_own_names <- function(column, ids) {
  ids <- ids[!is.na(ids)]
  if (length(column) < 3L || length(ids) <= length(column) / 2) {
    FALSE
  } else if (is.numeric(column)) {
    max(column, na.rm = TRUE) > 4 * length(ids)
  } else {
    !reads_as_measurement(ids) || all(grepl("^(0[0-9]+|[0-9]{6,})$", ids))
  }
}

# The naming that matches most samples. One that is called an ID is preferred.
best_naming <- function(namings, data, arg) {
  namings <- Filter(function(naming) !is.null(naming$ids), namings)
  field <- function(name) vapply(namings, `[[`, NA, name)
  samples <- as.character(data$samples)
  matched <- match_namings(namings, samples, field("called"), field("is_name"))
  places <- matched$places
  counts <- matched$counts
  most <- matched$most
  # Ranks and row numbers meet some numbered samples by chance, and R renumbers a filtered table.
  renumbered <- vapply(namings, function(x) {
    x$row_numbers && length(x$ids) == length(samples) && is_counting(x$ids)
  }, NA)
  counts[!most & (field("row_numbers") | !field("is_name"))] <- 0L
  counts[renumbered & counts < length(samples)] <- 0L
  if (any(most & field("called"))) counts[!field("called")] <- 0L
  if (all(counts == 0L)) {
    named <- which(field("is_name"))
    named <- named[order(field("row_numbers")[named], !field("called")[named])]
    return(if (length(named) > 0L) namings[[named[1L]]] else list(row_numbers = FALSE))
  }
  best <- which(counts == max(counts))
  if (length(unique(places[best])) > 1L) abort_rival_namings(namings[best], data, arg)
  best <- best[which.min(field("row_numbers")[best])]
  c(namings[[best]], list(place = places[[best]]))
}

# For each naming, the `places` of the samples, how many it `counts`, and whether those are `most`.
match_namings <- function(namings, samples, called, is_name) {
  half <- pmin(length(samples), lengths(lapply(namings, `[[`, "ids"))) / 2
  places <- vector("list", length(namings))
  open <- rep(TRUE, length(namings))
  # Looser spellings are slow, so they are tried only where they could change the choice.
  for (way in c("exact", "respelt", "affixed")) {
    places[open] <- lapply(namings[open], place_samples, samples, way)
    counts <- vapply(places, function(place) sum(!is.na(place)), 0L)
    most <- counts > half
    if (any(if (way == "exact") counts == length(samples) & called else most)) break
    if (any(most)) open <- most | called | is_name
    if (any(most & called)) open <- called
  }
  list(places = places, counts = counts, most = most)
}

# Row numbers stand for samples that are numbered, as 01 or X1, but not for S1 and S2.
place_samples <- function(naming, samples, way) {
  numbered <- function() any(grepl("^X?[^A-Za-z]+$", samples, perl = TRUE, useBytes = TRUE))
  if (way == "exact" || (naming$row_numbers && !numbered())) {
    return(match(samples, naming$ids, incomparables = NA))
  }
  match_sample_names(samples, naming$ids, way == "affixed" && naming$is_name && !naming$row_numbers)
}

abort_rival_namings <- function(namings, data, arg) {
  abort(
    "samples",
    paste(
      "`%s` names the samples of `%s` in %d ways that disagree: by %s. Call the right column",
      "Sample_ID, and rename or remove any other with such a name."
    ),
    arg, data$arg, length(namings), enumerate(vapply(namings, `[[`, "", "label"))
  )
}

# A tibble is numbered afresh whenever it is sorted, so it could be in either order.
check_own_row_numbers <- function(naming, data, arg) {
  if (naming$row_numbers && is.na(naming$column) && is.unsorted(naming$place, na.rm = TRUE)) {
    abort(
      "samples",
      paste(
        "The %s of `%s` are numbered out of order (%s), and `%s` has no IDs, so it could follow",
        "the numbers or the columns. Give it a column Sample_ID."
      ),
      count_of(data$n_samples, "sample"), data$arg, enumerate(data$samples, 3L), arg
    )
  }
}
