# The points of a Manhattan plot.

# The rows that can be placed, with chromosomes numbered in genome order. The attribute `tests`
# holds the most that any trait has, and `study` whether they are only top hits.
genome_points <- function(x, p, chromosome, position) {
  table <- result_table(x, "`x`")
  chosen <- c(
    chromosome = if (!is.null(chromosome)) check_string(chromosome, "chromosome"),
    position = if (!is.null(position)) check_string(position, "position")
  )
  at <- find_columns(table, vocabulary$plotted, chosen)
  for (role in names(which(is.na(at)))) abort_no_column(table, role, "%s = \"%s\"")
  name <- unname(result_ids(table, result_candidates(table, NULL)))
  nearby <- if (is.null(position)) match("model_pos", table$names)
  tests <- p_values_in(table, p, c(at, name = if (!name %in% at) name, nearby = nearby))
  y <- tests$y
  chromosome <- tests$chromosome
  place <- as.double(as_positions(tests$position))
  # Published models do not say where their CpGs are, but their SNPs are close by.
  if (!is.null(tests$nearby)) place[is.na(place)] <- as_positions(tests$nearby)[is.na(place)]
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
  trait <- tests$trait %||% structure(rep(1L, length(y)), levels = "", class = "factor")
  points <- list2DF(list(
    y = y[placed], position = place[placed], trait = trait[placed],
    chromosome = match(names, ordered)[match(chromosome[placed], spellings)],
    name = as.character(tests[["name"]])[placed]
  ))
  structure(
    points,
    chromosomes = ordered, tests = max(tabulate(trait[!is.na(y)])),
    study = tests[c("label", "top_hits")]
  )
}
