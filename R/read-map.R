#' Read a genetic map
#'
#' Recognises the maps of SHAPEIT4 (`pos chr cM`), Eagle, IMPUTE2 and HapMap by their headers, and
#' without a header PLINK's `.map` (chromosome, ID, cM, position) and Pickrell's interpolated maps
#' (ID, position, cM). Where a file has no chromosome column, `chr<N>` in its name gives it.
#'
#' A SNP's genetic position is interpolated from its position in bases, never joined by ID.
#'
#' @param path One file, or one for each chromosome.
#' @param chromosome The chromosome of each file that does not say.
#' @return A data frame with `chromosome` (X is 23), `position` and `cm`, in genome order.
#' @examples
#' head(read_genetic_map(system.file("extdata", "mwas", "map.txt", package = "epiprism")))
#' @export
read_genetic_map <- function(path, chromosome = NULL) {
  paths <- existing_paths(path, "path")
  if (!is.null(chromosome) && (!is.atomic(chromosome) || length(chromosome) != length(paths))) {
    abort(
      "argument", "`chromosome` must have one value for each of the %s.",
      count_of(length(paths), "file")
    )
  }
  named <- regexpr("(?i)(?<=chr)([0-9]{1,2}|X)(?![0-9])", basename(paths), perl = TRUE)
  in_name <- substring(basename(paths), named, named + attr(named, "match.length") - 1L)
  checked_map(bind_rows(Map(read_map_file, paths, chromosome %||% in_name)), enumerate(paths, 2L))
}

find_map_columns <- function(names) vapply(vocabulary$map, column_named, 0L, plain_names(names))

read_map_file <- function(path, chromosome) {
  file <- as_files(path, "path")
  names <- peek(file)$names
  at <- find_map_columns(names)
  has_header <- !anyNA(at[-1L])
  if (!has_header) {
    top <- rust(.Call(wrap__top_fields, file))
    at <- switch(as.character(length(top)), `3` = c(NA, 2L, 3L), `4` = c(1L, 4L, 3L))
    if (is.null(at) || !grepl("^[0-9]", top[at[2L]])) {
      abort(
        "columns",
        "%s starts with %s, which is no known genetic map. Head its columns pos, chr and cM.",
        path, enumerate(top, 8L)
      )
    }
  }
  texts <- at[1L][!is.na(at[1L])]
  found <- rust(if (has_header) {
    .Call(wrap__read_columns, file, texts, at[-1L], NULL, runtime(NULL))
  } else {
    .Call(wrap__read_headerless, file, texts, at[-1L], runtime(NULL))
  })
  chromosome <- chromosome_numbers(if (length(texts) > 0L) found$texts[[1L]] else chromosome)
  position <- found$numbers[[1L]]
  list(
    chromosome = rep_len(chromosome, length(position)), position = position,
    cm = found$numbers[[2L]]
  )
}

checked_map <- function(map, label) {
  complete <- is.finite(map$position) & is.finite(map$cm)
  if (!all(complete)) {
    note("missing", "Dropped %s of %s for a missing value.", count_of(sum(!complete), "row"), label)
    map <- take_rows(map, complete)
  }
  rows <- order(map$chromosome, map$position, map$cm)
  map <- if (is.unsorted(rows)) take_rows(map, rows) else list2DF(as.list(map))
  # The rows that have a next one on their chromosome.
  at <- which(duplicated(map$chromosome, fromLast = TRUE))
  steps <- map$cm[at + 1L] - map$cm[at]
  whole <- all(map$position == trunc(map$position))
  # Published maps have a few small inversions. A column of rates falls at every other step.
  problem <- if (!any(steps > 0)) {
    "its cM never rise"
  } else if (mean(steps < 0) > 0.05) {
    sprintf("its cM fall at %s of %s", with_commas(sum(steps < 0)), count_of(length(steps), "step"))
  } else if (mean(map$position[at + 1L] == map$position[at]) > 0.5 || !whole) {
    "its positions are not distinct whole numbers"
  }
  if (!is.null(problem)) {
    abort("map", "%s is not a genetic map: %s. Head its columns pos, chr and cM.", label, problem)
  }
  map
}

# The cM of every variant of the PLINK file set `panel`. `map` is NULL, a path or a data frame.
genetic_positions <- function(map, panel) {
  sites <- panel$variants
  if (is.null(map)) {
    if (length(panel$cm) > 0L && !anyNA(panel$cm)) {
      note("map", "No genetic map was given, so the cM of the .bim file are used.")
      return(panel$cm)
    }
    note("map", "No genetic map was given and the .bim file has no cM, so 1 Mb is taken as 1 cM.")
    return(sites$position / 1e6)
  }
  map <- as_genetic_map(map)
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

as_genetic_map <- function(map) {
  if (is.character(map)) {
    return(read_genetic_map(map))
  }
  at <- find_map_columns(names(map))
  if (!is.data.frame(map) || anyNA(at[-1L])) {
    abort("argument", "`map` must be a path, or a data frame of chromosome, position and cm.")
  }
  chromosome <- chromosome_numbers(if (is.na(at[1L])) rep(NA, nrow(map)) else map[[at[1L]]])
  numbers <- lapply(at[-1L], function(j) parse_column(map[[j]], names(map)[j], NULL, "map"))
  checked_map(c(list(chromosome = chromosome), numbers), "`map`")
}
