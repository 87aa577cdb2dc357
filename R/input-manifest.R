# The user's probe positions, in any form, as list(probe, chromosome, position). The position is
# that of the CpG's cytosine on the plus strand, from 1.

# With `probes`, only those are kept, with or without their array suffixes.
as_manifest <- function(positions, probes = NULL, threads = NULL) {
  manifest <- if (is.character(positions) && is.null(dim(positions))) {
    read_manifest(as_files(check_string(positions, "positions"), "positions"), probes, threads)
  } else if (methods::is(positions, "GRanges")) {
    manifest_of_ranges(positions)
  } else if (is.data.frame(positions) || methods::is(positions, "DataFrame")) {
    manifest_of_table(as.data.frame(positions, optional = TRUE))
  } else {
    abort(
      "argument", "`positions` must be a manifest's path, a data frame or a GRanges, but it is %s.",
      describe(positions)
    )
  }
  examples <- manifest$examples %||% manifest$probe
  manifest <- manifest[c("probe", "chromosome", "position")]
  if (!is.null(probes)) {
    names <- manifest$probe
    manifest <- lapply(manifest, `[`, names %in% names[match_probes(probes, names)$rows])
  }
  manifest$chromosome <- plain_chromosomes(manifest$chromosome)
  # Manifests mark the probes that map nowhere, or to several places, in either column.
  mapped <- !manifest$chromosome %in% c(NA, "NA", "", "0", "chr0", "*", "MULTI")
  placed <- which(manifest$position > 0 & mapped & !is.na(manifest$probe))
  last <- length(placed)
  if (isTRUE(is_summary_name(manifest$probe[placed[last]]))) placed <- placed[-last]
  check_whole_positions(manifest, placed)
  if (length(placed) == 0L) {
    if (is.null(probes)) abort("input", "`positions` places no probes. Check its columns.")
    abort_none_found(probes, "`positions`", examples, "Give the manifest of their array.")
  }
  manifest <- distinct_probes(lapply(manifest, `[`, placed))
  warn_of_odd_chromosomes(manifest)
  manifest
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

# A column of chromosomes that was once numeric can hold "1.0".
plain_chromosomes <- function(names) {
  distinct <- unique(names)
  numbers <- suppressWarnings(as.numeric(distinct))
  ifelse(is.na(numbers), distinct, as.character(numbers))[match(names, distinct)]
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

# The columns of the ID (NA if there is none), the chromosome and the position, and what to add to
# that position: sesame's CpG_beg counts from 0.
manifest_columns <- function(names, first_cells, has_ids, place) {
  plain <- plain_names(names)
  probe_like <- which(vapply(first_cells, look_like_probes, NA))
  named <- column_named(vocabulary$probe, plain)
  id <- if (named %in% probe_like) named else c(probe_like, if (!has_ids) named, NA)[1L]
  found <- list(
    id = unname(id), chromosome = column_named(vocabulary$chromosome, plain),
    position = column_named(vocabulary$position, plain)
  )
  if (anyNA(found[-1L]) || (is.na(id) && !has_ids)) {
    abort(
      "input",
      paste(
        "%s needs columns for the probe, the chromosome and the position, such as IlmnID, CHR and",
        "MAPINFO, or probe, chr and pos. It has %s."
      ),
      place, if (length(names) > 0L) enumerate(names, 8L) else "no header"
    )
  }
  c(found, list(shift = as.numeric(plain[found$position] == "cpgbeg")))
}

read_manifest <- function(file, probes, threads) {
  head <- peek(file)
  cells <- vector("list", length(head$names))
  if (length(cells) > 0L) cells[head$text_columns] <- head$text
  columns <- manifest_columns(head$names, cells, FALSE, sprintf("The manifest '%s'", file$paths))
  read <- rust(.Call(
    wrap__read_columns, file, c(columns$id, columns$chromosome), c(position = columns$position),
    probes, runtime(threads, "Reading the manifest")
  ))
  list(
    probe = read$texts[[1L]], chromosome = read$texts[[2L]],
    position = read$numbers[[1L]] + columns$shift, examples = cells[[columns$id]]
  )
}

without_thousands <- function(text) {
  grouped <- grepl("^ *[1-9][0-9]{0,2}([, ][0-9]{3})+([.]0*)? *$", text, perl = TRUE)
  replace(text, grouped, gsub("[, ]", "", text[grouped]))
}

manifest_of_table <- function(table) {
  row_names <- given_row_names(table)
  has_id_column <- any(plain_names(names(table)) %in% vocabulary$probe)
  if (has_id_column && !look_like_probes(row_names)) row_names <- NULL
  cells <- lapply(table, function(column) as.character(utils::head(column, 8L)))
  columns <- manifest_columns(names(table), cells, !is.null(row_names), "`positions`")
  probe <- if (is.na(columns$id)) row_names else as.character(table[[columns$id]])
  position <- table[[columns$position]]
  if (!is.numeric(position)) position <- without_thousands(as.character(position))
  position <- parse_column(position, names(table)[columns$position], probe, "positions")
  list(
    probe = probe, chromosome = as.character(table[[columns$chromosome]]),
    position = position + columns$shift
  )
}

manifest_of_ranges <- function(ranges) {
  extra <- GenomicRanges::mcols(ranges)
  id <- column_named(vocabulary$probe, plain_names(names(extra)))
  probe <- if (is.na(id) || look_like_probes(names(ranges))) names(ranges) else extra[[id]]
  if (is.null(probe)) {
    abort("input", "`positions` has no probe IDs. Give them as the names of the GRanges.")
  }
  list(
    probe = as.character(probe), chromosome = as.character(GenomicRanges::seqnames(ranges)),
    position = as.double(GenomicRanges::start(ranges))
  )
}

# What Rust takes.
sites_of <- function(manifest) list(manifest$chromosome, manifest$position)
