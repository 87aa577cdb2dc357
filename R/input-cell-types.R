# The spellings that published blood panels use for the same cell type.

# The spelling of Salas et al. (2022), where it has one.
standard_type_names <- function(types) {
  standard <- rep(names(vocabulary$cell_types), lengths(vocabulary$cell_types))
  known <- match(types, unlist(vocabulary$cell_types))
  ifelse(is.na(known), types, standard[known])
}

# The place of each of `types` among `names`, in any spelling; NA where it has none.
match_types <- function(types, names) {
  place <- match(types, names)
  free <- replace(standard_type_names(names), place[!is.na(place)], NA)
  ifelse(is.na(place), match(standard_type_names(types), free), place)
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

# UniLIFE prefixes its adult types with "a". Its other columns are cord-blood types, and not sums.
has_adult_prefix <- function(types) any(startsWith(types, "a") & types %in% unlist(vocabulary$cell_types))

# For each blood type and sum that `types` can form, which of `types` add up to it.
blood_members <- function(types) {
  standard <- standard_type_names(types)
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

# Which of `types` add up to `name`: one of the user's `sums`, a blood type or sum in any spelling,
# or a type itself. NULL if it is none of these.
members_of <- function(name, types, sums = NULL, blood = blood_members(types)) {
  sums[[name]] %||% blood[[standard_type_names(name)]] %||% if (name %in% types) name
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
  sums <- lapply(members, function(types) rowSums(fractions[, types, drop = FALSE]))
  matrix(
    as.double(unlist(sums, use.names = FALSE)), nrow(fractions), length(members),
    dimnames = list(rownames(fractions), names(members))
  )
}
