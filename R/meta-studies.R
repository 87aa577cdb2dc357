# Lining up the results of several studies, row by row.

# list(key, ids, estimate, se, ...) from a list of studies. `key` names what the rows are, and `ids`
# are the rows of any study. Each of the studies' values is a list with a vector for each study.
align_studies <- function(studies, multiplier = NULL, pooled = TRUE, threads = NULL) {
  if (!is.null(multiplier)) multiplier <- check_numbers(multiplier, "multiplier")
  if (any(multiplier == 0)) abort("argument", "`multiplier` cannot be 0. Leave that study out.")
  multiplier <- by_study(multiplier, names(studies), "multiplier")
  studies <- in_one_spelling(on_common_terms(lapply(studies, with_known_ids), multiplier, pooled))
  for (study in studies) if (length(study$id) > 1L) check_has_tests(study)
  places <- place_ids(studies, threads)
  repeats <- vapply(places, `[[`, NA, "repeats")
  if (any(repeats)) {
    studies[repeats] <- lapply(studies[repeats], with_distinct_ids)
    places <- place_ids(studies, threads)
  }
  own <- lapply(studies, `[[`, "id")
  new <- unlist(Map(function(id, place) id[place$new], own, places), use.names = FALSE)
  ids <- if (length(new) > 0L) c(own[[1L]], new) else own[[1L]]
  rows <- Map(function(id, place) place$rows %||% seq_along(id), own, places)
  if (length(new) > 0L) check_shared_rows(studies, rows)
  values <- in_common_rows(studies, places, length(ids))
  each <- max(10L, 400L %/% length(studies))
  first_stated <- function(fact) unlist(lapply(unname(studies), function(x) x$about[[fact]]))[1L]
  c(
    list(
      key = studies[[1L]]$key, ids = ids, contrast = first_stated("contrast"),
      scale = first_stated("scale"), labels = vapply(studies, `[[`, "", "label"),
      multipliers = vapply(multiplier, `%||%`, 0, NA_real_),
      chosen_by = selecting_study(studies, rows, length(ids)),
      sampled = unique(unlist(lapply(rows, evenly_spaced, each), use.names = FALSE))
    ),
    lapply(stats::setNames(nm = names(values[[1L]])), function(name) lapply(values, `[[`, name))
  )
}

# Rows without an ID would be matched with each other.
with_known_ids <- function(study) {
  if (!anyNA(study$id)) {
    return(study)
  }
  note("ids", "Left out %s of %s with no ID.", count_of(sum(is.na(study$id)), "row"), study$label)
  study_rows(study, !is.na(study$id))
}

# A study whose models all failed would add nothing, and be counted among the studies.
check_has_tests <- function(study) {
  is_tested <- function(x) {
    if (is.null(x$se)) !is.na(x$p %||% x[[1L]]) else is.finite(x$estimate / x$se)
  }
  if (!any(is_tested(lapply(study$values, utils::head, 100L))) && !any(is_tested(study$values))) {
    warn("empty", "%s has no row with a test, so it adds nothing. Check its columns.", study$label)
  }
}

# A study with IDs of another kind would be combined with nothing.
check_shared_rows <- function(studies, rows) {
  counts <- tabulate(unlist(rows, use.names = FALSE))
  alone <- vapply(rows, function(own) all(counts[own] == 1L), NA)
  if (any(alone)) {
    pair <- studies[order(alone)[c(1L, length(alone))]]
    raise <- if (all(alone)) abort else warn
    raise(
      "overlap", "Two studies share no row: %s has %s, and %s has %s. Give them the same IDs.",
      pair[[1L]]$label, enumerate(pair[[1L]]$id, 3L), pair[[2L]]$label, enumerate(pair[[2L]]$id, 3L)
    )
  }
}

# A study of top hits, if nearly all of the `count` rows are there for being some study's top hits.
selecting_study <- function(studies, rows, count) {
  cut <- vapply(studies, `[[`, NA, "top_hits")
  selected <- unique(unlist(rows[!cut %in% FALSE], use.names = FALSE))
  if (length(selected) < 0.9 * count) {
    return(list(top_hits = FALSE))
  }
  studies[[c(which(cut), which(is.na(cut)))[1L]]][c("label", "top_hits")]
}

# For each study: its `rows` in the result (NULL if they are the first study's), which of its IDs
# are `new`, and whether it `repeats` any.
place_ids <- function(studies, threads) {
  ids <- lapply(studies, `[[`, "id")
  places <- rust(wrap__place_ids, ids = ids, runtime = runtime(threads))
  # One text in two encodings is two IDs to Rust. Every spelling is the first study's, or new.
  distinct <- c(ids[1L], Map(function(id, place) id[place$new], ids, places))
  if (all(vapply(distinct, function(id) rust(wrap__all_ascii, ids = id), NA))) {
    return(places)
  }
  rust(wrap__place_ids, ids = lapply(ids, enc2utf8), runtime = runtime(threads))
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
    some <- evenly_spaced(id, 200L)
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
    studies[[i]] <- study_rows(replace(studies[[i]], "id", list(sites)), rows)
  }
  note(
    "suffix", "Set aside the EPICv2 or MSA suffixes of %s, and %s with a larger standard error.",
    enumerate(names(studies)[suffixed]), count_of(replicates, "replicate probe")
  )
  studies
}
