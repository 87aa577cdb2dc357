# Finding p-values and positions in the tables that the association plots take.

# The name of the column that the user chose, or else of the first with a usual name.
plotted_column <- function(x, role, chosen = NULL, required = TRUE) {
  found <- if (is.null(chosen)) {
    column_named(vocabulary$plotted[[role]], plain_names(names(x)))
  } else {
    match(check_string(chosen, role), names(x))
  }
  if (is.na(found) && required) {
    abort(
      "columns", "`x` has no column for `%s` among %s. Add one, or name it with that argument.",
      role, enumerate(names(x), 12L)
    )
  }
  names(x)[found]
}

# -log10 p of a table or a vector. A p of 0 goes at the height of the smallest positive double.
minus_log_p <- function(x, p) {
  if (is.data.frame(x)) {
    p <- plotted_column(x, "p", p)
    logged <- x[[paste0("log10_", p)]]
    x <- x[[p]]
  } else {
    logged <- NULL
  }
  if (!is.atomic(x)) abort("argument", "P-values must be numbers, but they are %s.", describe(x))
  if (all(is.na(x))) abort("empty", "`x` has no p-value. Check the status of its tests.")
  if (!is.numeric(x) || min(x, na.rm = TRUE) < 0 || max(x, na.rm = TRUE) > 1) {
    odd <- if (is.numeric(x)) x[which(x < 0 | x > 1)] else x
    abort(
      "argument", "P-values must be numbers from 0 to 1, but %s not: %s. Choose another column.",
      count_of(length(odd), "value is", "values are"), enumerate(odd, 3L)
    )
  }
  y <- -as.vector(if (is.numeric(logged)) logged else log10(x))
  y[y == Inf] <- 324
  y
}

trait_of <- function(x) {
  trait <- x[["trait"]]
  if (is.null(trait)) {
    return(structure(rep(1L, nrow(x)), levels = "", class = "factor"))
  }
  factor(trait, unique(trait), exclude = NULL)
}

# A named list of the -log10 p of each series.
qq_series <- function(x, p) {
  in_memory <- function(x) if (is_path(x)) read_results(x) else x
  x <- if (is.list(x) && !is.data.frame(x)) lapply(x, in_memory) else in_memory(x)
  series <- if (is.data.frame(x)) {
    split(minus_log_p(x, p), trait_of(x))
  } else if (is.list(x) && length(x) > 0L) {
    stats::setNames(lapply(x, minus_log_p, p), names(x) %||% seq_along(x))
  } else {
    stats::setNames(list(minus_log_p(x, p)), "")
  }
  Filter(length, lapply(series, function(y) y[!is.na(y)]))
}

# The rows that can be placed, with chromosomes numbered in genome order.
genome_points <- function(x, p, chromosome, position) {
  if (!is.data.frame(x)) abort("argument", "`x` must be a data frame, but it is %s.", describe(x))
  y <- minus_log_p(x, p)
  chromosome <- x[[plotted_column(x, "chromosome", chromosome)]]
  place <- as.double(as_positions(x[[plotted_column(x, "position", position)]]))
  # Published models do not say where their CpGs are, but their SNPs are close by.
  if (is.null(position) && !is.null(x[["model_pos"]])) {
    place[is.na(place)] <- x[["model_pos"]][is.na(place)]
  }
  placed <- which(!is.na(y) & !is.na(place) & !is.na(chromosome))
  unplaced <- sum(!is.na(y)) - length(placed)
  if (length(placed) == 0L) {
    abort("empty", "None of the tests in `x` has a chromosome and a position. Add them first.")
  }
  if (unplaced > 0L) {
    note("positions", "Left out %s with no chromosome or position.", count_of(unplaced, "test"))
  }
  spellings <- unique(chromosome[placed])
  numbers <- chromosome_numbers(spellings)
  names <- ifelse(is.na(numbers), as.character(spellings), chromosome_labels(numbers))
  ordered <- unique(names[order(numbers, names)])
  name <- plotted_column(x, "name", required = FALSE)
  name <- if (is.na(name)) given_row_names(x) else as.character(x[[name]])
  trait <- trait_of(x)
  points <- list2DF(list(
    y = y[placed], position = place[placed], trait = trait[placed],
    chromosome = match(names, ordered)[match(chromosome[placed], spellings)],
    name = as.character(name)[placed]
  ))
  structure(points, chromosomes = ordered, tests = max(tabulate(trait[!is.na(y)])))
}
