# Cell types in any spelling, and the sums that they form.

# One key for "Naive CD4+ T cells", "CD4T_naive" and "CD4Tnv". A sign stays in the key as "pos" or
# "neg", since NeuN+ is not NeuN-. A name with Greek letters, as of gamma-delta T cells, is its own.
type_keys <- function(types) {
  edit <- function(text, from, to = "") gsub(from, to, text, perl = TRUE, useBytes = TRUE)
  text <- edit(enc2utf8(types %||% character()), "\\xc3\\xaf", "i") # The diaeresis of "naive".
  text <- edit(text, any_case(sprintf("^(%1$s)[ ._]|[ ._](%1$s)$", vocabulary$share_word)))
  text <- edit(text, any_case("[+]|positive"), "pos")
  text <- edit(text, any_case("-(?![a-z0-9])|(?<=[0-9])-(?=cd)|negative"), "neg")
  keys <- edit(edit(plain_names(text), "^total(?=.)"), "(?<=.)(cells?|lymphocytes?)|(?<!po)s$")
  keys <- edit(edit(keys, "^(.*)naive(.*)$", "\\1\\2nv"), "^(.*)memory(.*)$", "\\1\\2mem")
  ifelse(grepl("[^ -~]", text, useBytes = TRUE) | !nzchar(keys), types, keys)
}

is_adult_type <- function(types) type_keys(types) %in% vocabulary$adult_types

has_adult_prefix <- function(types) any(is_adult_type(types))

# The vocabulary's name for each type, or else `others`.
standard_type_names <- function(types, others = types) {
  keys <- gsub("pos", "", type_keys(types), fixed = TRUE)
  keys <- substring(keys, 1L + keys %in% vocabulary$adult_types)
  standard <- rep(names(vocabulary$cell_types), lengths(vocabulary$cell_types))
  known <- standard[match(keys, unlist(vocabulary$cell_types, use.names = FALSE))]
  replace(known, is.na(known), others[is.na(known)])
}

# The same, for the types of one panel: UniLIFE's aMono is "Mono", and its Mono is "cord Mono".
distinct_type_names <- function(types, others = types) {
  standard <- standard_type_names(types, others)
  adult <- is_adult_type(types)
  cord <- any(adult) & !adult & standard %in% c(blood_types, names(blood_sums))
  replace(standard, cord, paste("cord", standard[cord]))
}

# The place of each of `types` among `names`; NA where it has none. The very name comes first, and
# then any other spelling.
match_types <- function(types, names) {
  place <- match(types, names)
  open <- is.na(place)
  if (any(open)) {
    wanted <- distinct_type_names(types, type_keys(types))[open]
    free <- replace(distinct_type_names(names, type_keys(names)), place[!open], NA)
    check_spellings(types[open][wanted %in% free])
    check_spellings(names[free %in% wanted])
    place[open] <- match(wanted, free)
  }
  place
}

# Two columns for one type may be a copy, two measurements, or parts to add up.
check_spellings <- function(types) {
  distinct <- if (length(types) > 1L) distinct_type_names(types, type_keys(types))
  if (anyDuplicated(distinct) > 0L) {
    twins <- types[distinct == distinct[anyDuplicated(distinct)]]
    abort(
      "labels", "%d names stand for one cell type: %s. Keep one, or rename those that differ.",
      length(twins), enumerate(twins)
    )
  }
  types
}

blood_types <- c(
  "Bas", "Bmem", "Bnv", "CD4mem", "CD4nv", "CD8mem", "CD8nv", "Eos", "Mono", "Neu", "NK", "Treg"
)

# The sums of Salas et al. (2022). Each is made of types, or of sums before it.
blood_sums <- list(
  CD4T = c("CD4nv", "CD4mem", "Treg"), CD8T = c("CD8nv", "CD8mem"), Tcell = c("CD4T", "CD8T"),
  Bcell = c("Bnv", "Bmem"), Gran = c("Neu", "Eos", "Bas"), Lymphoid = c("Tcell", "Bcell", "NK"),
  Myeloid = c("Gran", "Mono")
)

# For each blood type and sum that `types` can form, which of `types` add up to it.
blood_members <- function(types) {
  standard <- standard_type_names(types)
  # UniLIFE's B and Gran are types of cord blood, and not sums.
  cord <- has_adult_prefix(types)
  members <- lapply(stats::setNames(nm = blood_types), function(type) types[standard == type])
  formed <- lengths(members) > 0L
  for (sum in names(blood_sums)) {
    own <- types[standard == sum]
    parts <- blood_sums[[sum]]
    complete <- all(formed[parts])
    # Beside all its parts, a column is their sum. Beside some of them, it is the remainder.
    is_total <- length(own) > 0L && complete && !cord
    members[[sum]] <- if (is_total) own else c(own, unlist(members[parts], use.names = FALSE))
    formed[sum] <- length(own) > 0L || complete
  }
  members[formed]
}

# A count of lymphocytes beside CD4 T cells may include them. It is the remainder only if the shares
# bear that out: they sum to 1, or the parts sometimes exceed it.
check_remainders <- function(fractions, members) {
  total <- stats::median(rowSums(fractions, na.rm = TRUE))
  if (!isTRUE(abs(total - 1) > 0.1) || has_adult_prefix(colnames(fractions))) {
    return(invisible())
  }
  for (sum in names(members)) {
    own <- members[[sum]][standard_type_names(members[[sum]]) == sum]
    parts <- setdiff(members[[sum]], own)
    shares <- add_up(fractions, list(own, parts))
    if (length(own) * length(parts) > 0L && all(shares[, 1L] >= shares[, 2L], na.rm = TRUE)) {
      abort(
        "labels",
        paste(
          "The column %s may or may not include %s, as the rows sum to %.2f and not to 1. If it",
          "does, give sums = list(%s = \"%s\"); if not, list all its parts there."
        ),
        own, enumerate(parts), total, sum, own
      )
    }
  }
}

# Which of `types` add up to `name`: one of the user's `sums`, or a type or blood sum in any
# spelling. NULL if it is none of these. With UniLIFE, Mono is cord and adult, and aMono adult only.
members_of <- function(name, types, sums = NULL, blood = blood_members(types)) {
  if (!is.null(sums[[name]])) {
    return(sums[[name]])
  }
  members <- blood[[standard_type_names(name)]] %||% types[match_types(name, types)]
  if (is_adult_type(name) && has_adult_prefix(members)) members <- members[is_adult_type(members)]
  if (!anyNA(members)) check_spellings(members)
}

# The user's sums, as a named list of the `types` in each.
check_sums <- function(sums, types) {
  if (length(sums) == 0L) {
    return(list())
  }
  named <- !is.null(names(sums)) && all(nzchar(names(sums))) && anyDuplicated(names(sums)) == 0L
  if (!named || !all(vapply(sums, function(parts) is.character(parts) && length(parts) > 0L, NA))) {
    abort("argument", "`sums` must be like list(Gran = c(\"Neu\", \"Eos\")), with distinct names.")
  }
  lapply(sums, function(parts) {
    members <- lapply(parts, function(part) if (part %in% types) part else members_of(part, types))
    check_formed(parts[lengths(members) == 0L], "sums", types)
    unique(unlist(members))
  })
}

# The two names of each ratio such as "Neu/NK", under its own name or else one such as Neu_to_NK.
ratio_sides <- function(ratios) {
  sides <- if (is.character(ratios)) strsplit(trimws(ratios), "\\s*/\\s*")
  if (is.null(sides) || any(lengths(sides) != 2L)) {
    abort("argument", "Each of `ratios` must be two names around a slash, such as \"Neu/NK\".")
  }
  given <- names(ratios) %||% character(length(ratios))
  stats::setNames(sides, ifelse(nzchar(given), given, vapply(sides, paste, "", collapse = "_to_")))
}

check_formed <- function(unknown, arg, types) {
  if (length(unknown) > 0L) {
    abort(
      "labels", "`%s` names %s that cannot be formed: %s. The cell types are %s.",
      arg, count_of(length(unknown), "variable"), enumerate(unknown), enumerate(types, 20L)
    )
  }
}

# A column for each entry of `members`.
add_up <- function(fractions, members) {
  sums <- lapply(members, function(types) {
    if (length(types) == 1L) fractions[, types] else rowSums(fractions[, types, drop = FALSE])
  })
  matrix(
    as.double(unlist(sums, use.names = FALSE)), nrow(fractions), length(members),
    dimnames = list(rownames(fractions), names(members))
  )
}
