# Several studies' results, and what each says of its effects.

# The studies in a list of result tables. `needs` has the values to read from each.
read_studies <- function(tables, needs, columns, n_tests = NULL, labels = names(tables)) {
  names(tables) <- study_names(names(tables), length(tables))
  tables <- Map(result_table, tables, labels)
  columns <- own_columns(tables, columns)
  Map(study_in_table, tables, needs, columns, list(n_tests))
}

# The `columns` of each table. One vector serves those tables that have its columns.
own_columns <- function(tables, columns) {
  if (!is.character(columns)) {
    return(if (is.list(columns)) by_study(columns, names(tables), "columns") else list(columns))
  }
  has <- lapply(tables, function(table) make.names(columns) %in% make.names(table$names))
  lapply(has, function(own) columns[own | !Reduce(`|`, has)])
}

# A list with an entry, or NULL, for each study, from entries for all in order or for some by name.
by_study <- function(x, names, arg) {
  places <- match(names(x) %||% if (length(x) == length(names)) names, names)
  if (length(places) != length(x) || anyNA(places)) {
    abort(
      "argument", "`%s` must have an entry for each study, or entries named for some of: %s.",
      arg, enumerate(names, 12L)
    )
  }
  replace(vector("list", length(names)), places, as.list(x))
}

study_names <- function(names, count) {
  names <- names %||% character(count)
  make.unique(ifelse(nzchar(names) & !is.na(names), names, paste("Study", seq_len(count))))
}

# What the effects of a result are, as text: the `contrast`, such as "age" or "disease: case minus
# control", and the `scale`, such as "beta". Either may be absent.
effect_facts <- function(study) {
  levels <- study$levels
  contrast <- study[["contrast"]] %||% study$term
  if (!is.null(levels)) {
    variable <- substr(study$term, 1L, nchar(study$term) - nchar(levels[1L]))
    contrast <- sprintf("%s: %s minus %s", variable, levels[1L], levels[2L])
  }
  if (!is.null(study$where)) contrast <- paste0(contrast, ", where ", study$where)
  c(list(), contrast = contrast, scale = study$unit %||% study$scale)
}

# The same from a table's columns, or else from its attribute. `compared` holds the contrast's two
# levels or its one term, and `meaning` is the same for a contrast and its reverse.
stated_facts <- function(table) {
  facts <- effect_facts(table$study)
  for (fact in intersect(c("contrast", "scale"), table$names[table$is_text])) {
    cells <- unique(first_cells(table, match(fact, table$names)))
    facts[[fact]] <- if (length(cells) == 1L) cells
  }
  if (!isTRUE(facts$scale %in% vocabulary$effect_scale)) facts$scale <- NULL
  if (!is.null(facts$contrast)) {
    parts <- strsplit(lower_case(facts$contrast), ", where ", fixed = TRUE)[[1L]]
    levels <- sub("^.*?: (?=.* minus )", "", parts[1L], perl = TRUE)
    facts$compared <- strsplit(levels, " minus (?!minus )", perl = TRUE)[[1L]]
    facts$meaning <- c(sort(facts$compared), parts[-1L])
  }
  facts
}
