#' Read a genetic map
#'
#' Recognises the maps of SHAPEIT4 (`pos chr cM`), SHAPEIT2, Eagle, IMPUTE2 and HapMap by their
#' headers, and without a header PLINK's `.map` and `.bim` (chromosome, ID, cM, position) and
#' Pickrell's interpolated maps (ID, position, cM).
#' Where a file has no chromosome column, `chr<N>` in its name gives it.
#'
#' A SNP's genetic position is interpolated from its position in bases, never joined by ID.
#'
#' @param path One file, one for each chromosome, or a data frame.
#' @param chromosome The chromosome of each file that does not say.
#' @param unit The unit of the genetic positions: `"cM"`, or `"M"` for Morgans, which PLINK allows.
#'   People have about 1 cM in each Mb, so by default a map with under 0.1 is taken as Morgans and
#'   converted, with a note. If it is too short for that to be clear, the call stops.
#' @param columns The names or numbers of columns that are not recognised, by the roles
#'   `chromosome`, `position` and `cm`, as in `c(cm = "sex_average")`.
#' @inheritParams read_beta
#' @return A data frame with `chromosome` (X is 23), `position` and `cm`, in genome order.
#' @examples
#' head(read_genetic_map(system.file("extdata", "mwas", "map.txt", package = "epiprism")))
#' @export
read_genetic_map <- function(path, chromosome = NULL, unit = c("auto", "cM", "M"), columns = NULL,
                             sep = NULL, dec = NULL, skip = NULL) {
  unit <- check_choice(unit, c("auto", "cM", "M"), "unit")
  inputs <- if (is.null(dim(path))) existing_paths(path, "path") else list(path)
  known <- if (is.atomic(chromosome)) !is.na(chromosome_numbers(chromosome))
  if (!is.null(chromosome) && !identical(known, rep(TRUE, length(inputs)))) {
    abort(
      "argument", "`chromosome` must name one, such as 20 or \"X\", for each of the %s.",
      count_of(length(inputs), "file")
    )
  }
  maps <- once_per_kind(lapply(seq_along(inputs), function(i) {
    table <- as_table(inputs[[i]], "map", sep = sep, dec = dec, skip = skip)
    map <- map_columns(table, columns)
    named <- map$chromosome %||% chromosome[i] %||% chromosome_of_file(inputs[[i]])
    map$chromosome <- rep_len(chromosome_numbers(named), length(map$position))
    map <- checked_map(map[c("chromosome", "position", "cm")], table$label)
    replace(map, "cm", list(in_centimorgans(map$cm, map, table$label, unit)))
  }))
  map <- if (length(maps) == 1L) maps[[1L]] else checked_map(bind_rows(maps), enumerate(path, 2L))
  structure(map, unit = if (unit != "auto") "cM")
}

chromosome_of_file <- function(path) {
  name <- if (is.character(path)) basename(path) else ""
  regmatches(name, regexpr("(?i)(?<=chr)([0-9]{1,2}|X)(?![0-9])", name, perl = TRUE))[1L]
}

# The places of chromosome, position and cM by the number of columns: Pickrell's, .map and .bim.
headerless_maps <- list("3" = c(NA, 2L, 3L), "4" = c(1L, 4L, 3L), "6" = c(1L, 4L, 3L))

map_columns <- function(table, columns) {
  at <- find_columns(table, vocabulary$map, columns)
  # A first line without a fraction may have been taken for a header.
  is_headed <- table$has_header & is.na(parse_numbers(table$names[at[2L]]))
  if (!anyNA(at[-1L]) && any(is_headed, is.null(table$file))) {
    return(table_columns(table, at[1L], at[-1L]))
  }
  top <- if (is.null(table$file)) table$names else rust(wrap__top_fields, file = table$file)
  if (anyNA(at[-1L])) at <- headerless_maps[[id_text(length(top))]]
  if (is.null(table$file) || is.null(at) || is.na(parse_numbers(top[at[2L]]))) {
    abort(
      "columns", "%s starts with %s, which is no known genetic map. %s", table$label,
      enumerate(top, 8L), "Name its columns, as in read_genetic_map(path, columns = c(cm = \"d\"))."
    )
  }
  found <- headerless_columns(table$file, stats::na.omit(at[1L]), at[-1L])
  list(chromosome = unlist(found$texts), position = found$numbers[[1L]], cm = found$numbers[[2L]])
}

# A whole map has about 1 cM in each Mb from the chromosome's start. A local one may start from 0,
# and if it is short and has under 0.1, it could be in Morgans or a stretch that seldom recombines.
in_centimorgans <- function(cm, sites, label, unit = "auto") {
  is_usual <- max(cm) < 1e4 && 1e6 * max(cm) >= 0.1 * max(sites$position, 0, na.rm = TRUE)
  if (unit != "auto" || is_usual) {
    return(if (unit == "M") 100 * cm else cm)
  }
  rows <- split(seq_along(cm), match(sites$chromosome, unique(sites$chromosome)))
  ends <- function(x) rowSums(vapply(rows, function(i) range(x[i]), c(0, 0)))
  genetic <- ends(cm)
  mb <- ends(replace(sites$position, is.na(sites$position), 0)) / 1e6
  from_start <- genetic[2L] / mb[2L]
  rate <- max(from_start, diff(genetic) / diff(mb), na.rm = TRUE)
  if (rate >= 0.1 && max(cm) < 1e4) {
    return(cm)
  }
  is_long <- from_start >= 0.002 | diff(mb) >= 5
  if (any(rate < 0.002, rate >= 0.1, !is_long)) {
    abort(
      "map",
      paste(
        "The genetic positions of %s rise by %.2g in each Mb, where cM rise by about 1 and Morgans",
        "by 0.01. Give a map, and its unit with read_genetic_map(path, unit = \"cM\") or \"M\"."
      ),
      label, rate
    )
  }
  note("map_unit", "Took %s to be in Morgans, as it has %.2g in each Mb.", label, rate)
  100 * cm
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
