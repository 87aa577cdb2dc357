# What a manifest says of its probes: their places and their designs.

# list(probe, chromosome, position) of the probes that have a place. With `probes`, only those are
# kept, with or without their array suffixes.
as_manifest <- function(positions, probes = NULL, threads = NULL) {
  roles <- c("chromosome", "position")
  given <- as_annotation(positions, "positions", roles, probes, threads = threads)
  manifest <- given[c("probe", roles)]
  if (!is.null(probes)) {
    ids <- manifest$probe
    manifest <- lapply(manifest, `[`, ids %in% ids[match_probes(probes, ids)$rows])
  }
  # Manifests mark the probes that map nowhere, or to several places, in either column.
  mapped <- !manifest$chromosome %in% c(NA, "0", "chr0", "*", "MULTI")
  placed <- which(manifest$position > 0 & mapped & !is.na(manifest$probe))
  check_whole_positions(manifest, placed)
  if (length(placed) == 0L) {
    if (is.null(probes)) abort("input", "`positions` places no probes. Check its columns.")
    abort_none_found(probes, "`positions`", given$examples, "Give the manifest of their array.")
  }
  manifest <- distinct_probes(lapply(manifest, `[`, placed))
  warn_of_odd_chromosomes(manifest)
  manifest
}

# list(chromosome, position) for each of `probes`, which are NA for those that `positions` lacks.
probe_places <- function(positions, probes) {
  manifest <- as_manifest(positions, probe_sites(probes))
  lapply(manifest[c("chromosome", "position")], `[`, annotation_rows(probes, manifest$probe))
}

check_whole_positions <- function(manifest, rows) {
  position <- manifest$position[rows]
  odd <- rows[position != trunc(position) | position > 1e15]
  if (length(odd) > 0L) {
    abort(
      "input",
      "`positions` gives %s no whole number of bases, such as %s for %s. Save it without %s.",
      count_of(length(odd), "probe"), format(manifest$position[odd[1L]]), manifest$probe[odd[1L]],
      "thousands separators"
    )
  }
}

# A genome may name its sequences in any way, so only a few odd names among usual ones are doubtful.
warn_of_odd_chromosomes <- function(manifest) {
  usual <- "(?i)^((chr)?([0-9]{1,2}|X|Y|XY|MT?|Un)(_.+)?|(GL|KI|JH)[0-9.]+)$"
  names <- grep(usual, unique(manifest$chromosome), perl = TRUE, invert = TRUE, value = TRUE)
  odd <- which(manifest$chromosome %in% names)
  if (length(odd) > 0L && length(odd) < length(manifest$probe) / 2) {
    warn(
      "chromosome",
      "`positions` puts %s on an unknown chromosome, where nothing may match: %s. Correct those.",
      count_of(length(odd), "probe"),
      enumerate(sprintf("%s (\"%s\")", manifest$probe[odd], manifest$chromosome[odd]))
    )
  }
}

# A column of chromosomes or designs that was once numeric can hold "1.0".
plain_numerals <- function(names) {
  distinct <- unique(names)
  numbers <- parse_numbers(distinct)
  ifelse(is.na(numbers), distinct, id_text(numbers))[match(names, distinct)]
}

distinct_probes <- function(manifest) {
  first <- match(manifest$probe, manifest$probe)
  moved <- manifest$position != manifest$position[first] |
    manifest$chromosome != manifest$chromosome[first]
  if (any(moved)) {
    abort(
      "input", "`positions` gives several positions for %s: %s. Keep one row for each probe.",
      count_of(length(unique(first[moved])), "probe"), enumerate(unique(manifest$probe[moved]))
    )
  }
  lapply(manifest, `[`, first == seq_along(first))
}

# Whether `annotation` puts each probe of `data` on X or Y.
on_sex_chromosome <- function(annotation, data) {
  given <- as_annotation(annotation, "annotation", "chromosome", data$probes)
  pairs <- line_up(data$probes, given$probe)
  if (length(pairs$row) == 0L) abort_unannotated(given$examples, data$probes, data$arg)
  names <- unique(given$chromosome)
  plain <- sub("^chr(om(osome)?)?", "", plain_names(names))
  if (!any(plain %in% c(id_text(1:24), "x", "y"))) {
    abort(
      "columns", "`annotation` has the chromosomes %s, so X and Y are not known. Name them %s.",
      enumerate(names, 3L), "1 to 22, X and Y"
    )
  }
  sex <- given$chromosome[pairs$row] %in% names[plain %in% c("x", "y", "23", "24")]
  tabulate(pairs$probe[sex], data$n_probes) > 0L
}

# The Infinium design of each probe of `data`, as 1, 2 or NA.
probe_designs <- function(type, data) {
  if (is.null(type)) {
    return(design_from_suffixes(check_probe_ids(data)$probes))
  }
  given <- if (all(is.atomic(type), is.null(c(names(type), dim(type))), !is_path(type))) {
    list(design = design_numbers(type))
  } else {
    as_annotation(type, "type", "design", data$probes, anonymous = TRUE)
  }
  if (!is.null(given$probe) && !is.null(data$probes) && !identical(given$probe, data$probes)) {
    return(designs_by_name(data$probes, given))
  }
  if (length(given$design) != data$n_probes) {
    abort(
      "design",
      "`x` has %s, but `type` has %s. Name the probes in both, or give one type for each.",
      count_of(data$n_probes, "probe"), with_commas(length(given$design))
    )
  }
  given$design
}

# The replicates of a site can be of both designs. An ID without a suffix then has neither, and one
# with a suffix has the design that the suffix gives.
designs_by_name <- function(probes, given) {
  pairs <- line_up(probes, given$probe)
  found <- given$design[pairs$row]
  has <- function(type) tabulate(pairs$probe[found %in% type], length(probes)) > 0L
  design <- c(NA, 1L, 2L, NA)[1L + has(1L) + 2L * has(2L)]
  own <- which(is_suffixed(probes))
  own <- own[!probes[own] %in% given$probe]
  replace(design, own, design_from_suffixes(probes[own]))
}

# The design is the fourth character of a suffix such as _TC21.
design_from_suffixes <- function(ids) {
  place <- nchar(ids) - rust(wrap__suffix_lengths, ids = ids) + 4L
  match(substr(ids, place, place), c("1", "2"))
}

spelt_designs <- function(text) {
  c(1L, 2L, 1L, 2L)[match(sub("^(type|infinium)", "", plain_names(text)), c("1", "2", "i", "ii"))]
}

# In sesame's manifests the column `type` holds cg, ch and rs.
holds_designs <- function(cells, name) {
  name %in% vocabulary$second_address || !all(is.na(spelt_designs(cells))) || all(is.na(cells))
}

design_numbers <- function(design, name = "") {
  if (name %in% vocabulary$second_address) {
    return(1L + is.na(design))
  }
  spellings <- unique(design)
  text <- plain_numerals(column_text(spellings))
  numbers <- spelt_designs(text)
  if (length(design) > 0L && (all(is.na(numbers)) || !all(parse_numbers(text) %in% c(NA, 1:2)))) {
    abort(
      "argument", "`type` must hold 1 and 2, or I and II, but it has %s.",
      enumerate(spellings[is.na(numbers)])
    )
  }
  numbers[match(design, spellings)]
}
