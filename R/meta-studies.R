# Lining up the results of several studies, row by row.

# list(key, ids, estimate, se, ...) from a list of result tables. `key` names what the rows are, and
# `ids` are the rows of any study. Each of `columns` is a list with a vector for each study.
align_studies <- function(tables, columns = c("estimate", "se"), threads = NULL) {
  names(tables) <- study_names(names(tables), length(tables))
  studies <- in_one_direction(Map(study_results, tables, names(tables), list(columns)))
  studies <- in_one_spelling(studies)
  places <- place_ids(studies, threads)
  repeats <- vapply(places, `[[`, NA, "repeats")
  if (any(repeats)) {
    studies[repeats] <- lapply(studies[repeats], with_distinct_ids)
    places <- place_ids(studies, threads)
  }
  own <- lapply(studies, `[[`, "id")
  new <- unlist(Map(function(id, place) id[place$new], own, places), use.names = FALSE)
  ids <- if (length(new) > 0L) c(own[[1L]], new) else own[[1L]]
  if (length(studies) > 1L && length(ids) == sum(lengths(own))) {
    abort(
      "overlap", "The studies share no row: %s has %s, and %s has %s. Give them the same IDs.",
      names(studies)[1L], enumerate(studies[[1L]]$id, 3L),
      names(studies)[2L], enumerate(studies[[2L]]$id, 3L)
    )
  }
  values <- in_common_rows(studies, places, length(ids))
  by_column <- lapply(stats::setNames(nm = columns), function(name) lapply(values, `[[`, name))
  about <- studies[[1L]]$about
  c(
    list(key = studies[[1L]]$key, ids = ids), about[names(about) %in% c("term", "levels", "unit")],
    by_column
  )
}

# For each study: its `rows` in the result (NULL if they are the first study's), which of its IDs
# are `new`, and whether it `repeats` any.
place_ids <- function(studies, threads) {
  ids <- lapply(studies, `[[`, "id")
  places <- rust(.Call(wrap__place_ids, ids, runtime(threads)))
  # One text in two encodings is two IDs to Rust. Every spelling is the first study's, or new.
  distinct <- c(ids[1L], Map(function(id, place) id[place$new], ids, places))
  if (all(vapply(distinct, function(id) rust(.Call(wrap__all_ascii, id)), NA))) {
    return(places)
  }
  rust(.Call(wrap__place_ids, lapply(ids, enc2utf8), runtime(threads)))
}

# Each study's values in `count` rows, with NA for those that it lacks.
in_common_rows <- function(studies, places, count) {
  whole <- lengths(lapply(studies, `[[`, "id")) == count &
    vapply(places, function(place) is.null(place$rows), NA)
  check_memory(
    8 * count * sum(!whole) * length(studies[[1L]]$values),
    sprintf("Lining up %s studies on %s", with_commas(length(whole)), count_of(count, "ID")),
    "Check that they share their IDs, or combine a part of the rows at a time."
  )
  Map(function(study, place, whole) {
    if (whole) {
      return(study$values)
    }
    rows <- place$rows %||% seq_along(study$id)
    lapply(study$values, function(x) `[<-`(rep(NA_real_, count), rows, x))
  }, studies, places, whole)
}

study_names <- function(names, count) {
  names <- names %||% character(count)
  make.unique(ifelse(nzchar(names) & !is.na(names), names, paste("Study", seq_len(count))))
}

# A study whose factor has its two levels the other way round has effects of the opposite sign.
in_one_direction <- function(studies) {
  units <- unique(unlist(lapply(studies, function(study) study$about$unit)))
  if (length(units) > 1L) {
    abort("input", "The studies' effects are in different units: %s. Use one.", enumerate(units))
  }
  levels <- Filter(length, lapply(studies, function(study) study$about$levels))
  reversed <- names(Filter(function(pair) identical(rev(pair), levels[[1L]]), levels))
  for (name in reversed) {
    signed <- intersect(c("estimate", "t"), names(studies[[name]]$values))
    studies[[name]]$values[signed] <- lapply(studies[[name]]$values[signed], `-`)
  }
  contrasts <- unique(vapply(levels[!names(levels) %in% reversed], paste, "", collapse = " minus "))
  if (length(reversed) > 0L) {
    note(
      "contrast", "Turned the effects of %s round, to be %s.", enumerate(reversed), contrasts[1L]
    )
  }
  terms <- unlist(lapply(studies, function(x) if (is.null(x$about$levels)) x$about$term))
  contrasts <- c(contrasts, terms[!duplicated(tolower(terms))])
  if (length(contrasts) > 1L) {
    warn(
      "contrast", "The studies name their effects differently: %s. Check that these mean the same.",
      enumerate(contrasts)
    )
  }
  studies
}

# Cell types take one spelling. If only some studies have EPICv2 suffixes these are set aside, and
# of replicate probes the most precise is kept, a choice that does not look at the effect.
in_one_spelling <- function(studies) {
  ids <- lapply(studies, `[[`, "id")
  if (all(vapply(ids, identical, NA, ids[[1L]]))) {
    return(studies)
  }
  if (studies[[1L]]$key == "cell_type") {
    return(
      lapply(studies, function(study) replace(study, "id", list(distinct_type_names(study$id))))
    )
  }
  suffixed <- vapply(ids, function(id) {
    some <- id[seq_len(min(length(id), 1000L)) * max(1L, length(id) %/% 1000L)]
    !identical(probe_sites(some), some)
  }, NA)
  if (all(suffixed) || !any(suffixed)) {
    return(studies)
  }
  replicates <- 0
  for (i in which(suffixed)) {
    values <- studies[[i]]$values
    by_precision <- order(values$se %||% (values$estimate / values$t))
    sites <- probe_sites(ids[[i]])
    rows <- sort(by_precision[!duplicated(sites[by_precision])])
    replicates <- replicates + length(ids[[i]]) - length(rows)
    studies[[i]][c("id", "values")] <- list(sites[rows], lapply(values, `[`, rows))
  }
  note(
    "suffix", "Set aside the EPICv2 or MSA suffixes of %s, and %s with a larger standard error.",
    enumerate(names(studies)[suffixed]), count_of(replicates, "replicate probe")
  )
  studies
}

with_distinct_ids <- function(study) {
  if (anyDuplicated(study$id) == 0L) {
    return(study)
  }
  again <- duplicated(study$id)
  warn(
    "repeated", "%s has several rows for %s (%s), and the first of each was used.", study$name,
    count_of(length(unique(study$id[again])), "ID"), enumerate(unique(study$id[again]))
  )
  replace(study, c("id", "values"), list(study$id[!again], lapply(study$values, `[`, !again)))
}
