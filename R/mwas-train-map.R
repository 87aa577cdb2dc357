# The genetic positions by which LD is shrunk.

# The cM of every variant of the PLINK file set `panel`. `map` is NULL, a path or a data frame.
genetic_positions <- function(map, panel) {
  sites <- panel$variants
  if (is.null(map)) {
    if (length(panel$cm) > 0L && !anyNA(panel$cm)) {
      note("map", "No genetic map was given, so the cM of the .bim file are used.")
      mapped <- sites$chromosome %in% sites$chromosome[panel$cm != 0]
      own <- take_rows(sites[c("chromosome", "position")], mapped)
      own <- in_centimorgans(panel$cm[mapped], own, "the .bim file")
      return(replace(sites$position / 1e6, mapped, own))
    }
    note("map", "No genetic map was given and the .bim file has no cM, so 1 Mb is taken as 1 cM.")
    return(sites$position / 1e6)
  }
  map <- read_genetic_map(map, unit = attr(map, "unit"))
  rows <- split(seq_along(sites$position), sites$chromosome)
  if (all(is.na(map$chromosome)) && length(rows) == 1L) map$chromosome <- as.integer(names(rows))
  points <- split(seq_len(nrow(map)), map$chromosome)
  mapped <- intersect(names(rows), names(points)[lengths(points) > 1L])
  if (length(mapped) == 0L) {
    abort(
      "map", "The map has chromosome %s and the panel %s. Set `chromosome` in read_genetic_map().",
      enumerate(unique(map$chromosome)), enumerate(names(rows))
    )
  }
  if (length(mapped) < length(rows)) {
    unmapped <- enumerate(setdiff(names(rows), mapped))
    note("map", "The map lacks chromosome %s, where 1 Mb is taken as 1 cM.", unmapped)
  }
  cm <- sites$position / 1e6
  for (chromosome in mapped) {
    known <- take_rows(map, points[[chromosome]])
    wanted <- sites$position[rows[[chromosome]]]
    found <- stats::approx(known$position, known$cm, wanted, rule = 2, ties = "ordered")
    cm[rows[[chromosome]]] <- found$y
  }
  cm
}
