# Matching traits and covariates to the people of a PLINK file set.

most_levels <- 2000L

# A vector, a table or its path as a data frame with a row for each of `people`, NA for those that
# it lacks, and without its ID columns.
per_person <- function(object, people, arg) {
  if (is_path(object)) object <- table_in_file(object, arg)
  table <- plain_columns(object, arg)
  plain <- plain_names(names(table))
  is_family <- plain %in% c("fid", "xfid")
  is_id <- plain %in% c("iid", "xiid", "id", "eid", "feid", "sample", "sampleid", "person")
  if (!any(is_id) && length(table) > 1L) is_id <- vapply(table, numbers_people, NA, people)
  names <- if (any(is_id)) {
    person_ids(table[is_id], table[is_family], people)
  } else {
    sample_names_of(object, people)
  }
  is_id <- is_id | is_family |
    vapply(table, function(column) identical(as.character(column), names), NA)
  if (all(is_id)) abort("argument", "`%s` has IDs but no values. Add a column of values.", arg)
  # Row numbers are no names, unless the people are numbered too.
  numbered <- !any(is_id) & identical(names, as.character(seq_len(NROW(object))))
  unnamed <- is.null(names) | (numbered & !all(names %in% people))
  rows <- if (unnamed) {
    by_position(NROW(object), list(n_samples = length(people), arg = "genotypes"), arg)
  } else {
    match_people(people, names, arg)
  }
  take_rows(table[!is_id], rows)
}

plain_columns <- function(object, arg) {
  table <- if (!is.null(object) && (is.atomic(object) || is.data.frame(object))) {
    vector_columns(object, arg)
  }
  is_plain <- function(x) {
    typeof(x) %in% c("logical", "integer", "double", "character") && length(x) == NROW(object)
  }
  if (length(table) == 0L || !all(vapply(table, is_plain, NA))) {
    abort(
      "argument", "`%s` must be a vector or a table of numbers, text or factors, but it is %s.",
      arg, describe(object)
    )
  }
  # Their squares would overflow, and they can only be a code or a slip.
  is_huge <- function(x) is.double(x) && any(is.finite(x) & abs(x) > 1e100)
  if (any(vapply(table, is_huge, NA))) {
    abort("nonfinite", "`%s` has values beyond 1e100. Make them NA, or rescale it.", arg)
  }
  table
}

# A named list of vectors. As in a model formula, a matrix within a table stands for all its
# columns, and a date or a duration is a number.
vector_columns <- function(x, name) {
  if (length(dim(x)) == 2L) {
    table <- as.data.frame(if (is.matrix(x)) unclass(x) else x)
    return(do.call(c, unname(Map(vector_columns, table, names(table)))))
  }
  if (inherits(x, c("Date", "POSIXt", "difftime"))) x <- as.double(x)
  stats::setNames(list(if (is.array(x)) c(x) else x), name)
}

# Biobanks number their people, under any heading. No measurement is distinct for everyone and also
# among the IDs.
numbers_people <- function(column, people) {
  is.numeric(column) && !anyDuplicated(column) &&
    sum(id_text(column) %in% people) > min(length(column), length(people)) / 2
}

# Of the `columns` of IDs, alone or joined to the `families` as read_fam() joins them, the one that
# names most of `people`.
person_ids <- function(columns, families, people) {
  ids <- lapply(columns, id_text)
  if (length(families) > 0L) {
    ids <- c(ids, lapply(ids, function(id) paste0(id_text(families[[1L]]), "_", id)))
  }
  ids[[which.max(vapply(ids, function(id) sum(people %in% id), 0L))]]
}

match_people <- function(people, names, arg) {
  rows <- match(people, names)
  if (anyNA(rows)) rows <- match_mangled(people, names, rows, "genotypes", arg)
  if (all(is.na(rows))) {
    abort(
      "samples", "None of the people in `%s` (%s) is among the genotypes (%s). Use the .fam's IDs.",
      arg, enumerate(names, 3L), enumerate(people, 3L)
    )
  }
  repeated <- intersect(names[duplicated(names)], names[rows])
  if (length(repeated) > 0L) {
    abort(
      "samples", "`%s` lists %s more than once: %s. Keep one row for each.",
      arg, count_of(length(repeated), "person", "people"), enumerate(repeated)
    )
  }
  if (sum(!is.na(rows)) < length(names)) {
    strangers <- setdiff(names, names[rows])
    note(
      "samples", "Left out %s in `%s` without genotypes: %s.",
      count_of(length(strangers), "person", "people"), arg, enumerate(strangers, 3L)
    )
  }
  rows
}

is_known <- function(x) if (is.numeric(x)) is.finite(x) else !is.na(x) & nzchar(as.character(x))

# An intercept and the covariates of `people`, with text and factors as indicators. The caller will
# hold about so many `copies`.
people_design <- function(covariates, people, copies = 2) {
  covariates <- lapply(covariates, `[`, people)
  levels <- lapply(covariates, function(x) if (!is.numeric(x)) unique(as.character(x)))
  many <- which(lengths(levels) > most_levels)
  if (length(many) > 0L) {
    abort(
      "limit", "The covariate `%s` is text with %s; the limit is %s. Make it numeric or drop it.",
      names(levels)[many[1L]], count_of(length(levels[[many[1L]]]), "different value"),
      with_commas(most_levels)
    )
  }
  check_memory(
    8 * (copies + 2) * length(people) * (1 + sum(pmax(lengths(levels) - 1, 1))),
    "The table of covariates", "Use fewer covariates, or fewer traits in each call."
  )
  columns <- Map(function(x, levels) {
    if (is.numeric(x)) as.double(x) else outer(as.character(x), levels[-1L], `==`)
  }, covariates, levels)
  do.call(cbind, c(list(rep(1, length(people))), unname(columns)))
}
