# Whether studies can be compared: by what their tables say of their effects, and by their numbers.

# The studies with one contrast and, if they are to be `pooled`, on one scale. A study that has a
# `multiplier` is taken at the user's word. The first of the others to state a fact sets it.
on_common_terms <- function(studies, multiplier, pooled) {
  free <- studies[lengths(multiplier) == 0L]
  stated <- function(fact) Filter(length, lapply(free, function(study) study$about[[fact]]))
  signs <- contrast_signs(stated("compared"), stated("meaning"), unlist(stated("contrast")))
  sizes <- if (pooled) scale_factors(unlist(stated("scale")))
  Map(function(study, name, given) {
    by <- given %||% prod(signs[name], sizes[name], na.rm = TRUE)
    if (!is.null(given)) study$about <- NULL
    if (by != 1) {
      factors <- c(estimate = by, se = abs(by), t = sign(by))
      changed <- intersect(names(factors), names(study$values))
      study$values[changed] <- Map(`*`, study$values[changed], factors[changed])
    }
    study
  }, studies, names(studies), multiplier)
}

# -1 for each study whose two groups are the other way round, and 1 for the rest.
contrast_signs <- function(compared, meanings, contrasts) {
  if (length(compared) < 2L) {
    return(NULL)
  }
  pairs <- compared[lengths(compared) == 2L]
  reversed <- names(Filter(function(pair) identical(rev(pair), pairs[[1L]]), pairs))
  crossed <- names(Filter(function(pair) any(rev(pair) == pairs[[1L]]), pairs))
  unclear <- setdiff(crossed, reversed)
  first <- contrasts[names(pairs)[1L]]
  if (length(unclear) > 0L && pairs[[1L]][1L] != pairs[[1L]][2L]) {
    abort(
      "contrast",
      paste(
        "%s is of %s, and %s of %s, with a group on the other side. Fit both against one",
        "reference, or turn one round: multiplier = c(\"%s\" = -1)."
      ),
      names(first), first, unclear[1L], contrasts[unclear[1L]], unclear[1L]
    )
  }
  if (length(reversed) > 0L) {
    note("contrast", "Turned the effects of %s round, to be %s.", enumerate(reversed), first)
  }
  distinct <- contrasts[!duplicated(meanings)]
  if (length(distinct) > 1L) {
    warn(
      "contrast", "The studies name their effects differently: %s. Check that these mean the same.",
      enumerate(distinct)
    )
  }
  stats::setNames(ifelse(names(compared) %in% reversed, -1, 1), names(compared))
}

# What puts each study on the scale of the first. Only beta values and percentages convert exactly.
scale_factors <- function(scales) {
  other <- scales != scales[1L]
  if (!any(other)) {
    return(NULL)
  }
  sizes <- c(beta = 1, percent = 100)[scales]
  if (anyNA(sizes)) {
    odd <- which(other & is.na(sizes + sizes[1L]))[1L]
    abort(
      c("scale", "input"),
      paste(
        "The studies' effects are in different units: \"%s\" in %s, and \"%s\" in %s. Fit all on",
        "one scale, or give the factor that converts one: multiplier = c(\"%s\" = ...)."
      ),
      scales[1L], names(scales)[1L], scales[odd], names(scales)[odd], names(scales)[odd]
    )
  }
  note("scale", "Converted the effects of %s to %s.", enumerate(names(scales)[other]), scales[1L])
  stats::setNames(sizes[1L] / sizes, names(scales))
}

# The rows on which studies are compared: those `sampled` from each, and the 200 with the most
# `evidence`. That is made of squared z, and so is blind to their signs.
telling_rows <- function(sampled, evidence) {
  least <- stats::quantile(evenly_spaced(evidence, 2000L), 0.98, na.rm = TRUE, names = FALSE)
  rows <- if (length(evidence) > 20000L) which(evidence >= least) else seq_along(evidence)
  union(sampled, rows[utils::head(order(evidence[rows], decreasing = TRUE), 200L)])
}

# Some `rows` of a list with a vector for each study, as a matrix.
rows_by_study <- function(values, rows) do.call(cbind, lapply(values, `[`, rows))

# The z of independent studies differ by about 1, however strong their signal. `z` is a matrix of
# rows by studies, and `raise` is abort() or warn().
check_independent <- function(z, labels, raise) {
  shared <- crossprod(!is.na(z))
  apart <- as.matrix(stats::dist(t(abs(z)), "manhattan")) / nrow(z)
  # Made-up studies may all have one z.
  varies <- apply(abs(z), 2L, function(x) length(unique(x[!is.na(x)])) > 2L)
  same <- which(
    upper.tri(apart) & shared >= 3L & apart < ifelse(shared >= 10L, 0.05, 1e-6) & varies,
    arr.ind = TRUE
  )
  if (nrow(same) > 0L) {
    raise(
      "same_study",
      "%s and %s have the same tests in the %s compared, so they are one study. Give it once.",
      labels[same[1L, 1L]], labels[same[1L, 2L]], count_of(shared[same][1L], "row")
    )
  }
}

# Compares each study with the one that has the strongest signal, at that one's best hits, which
# have |z| above `least`. Without `se`, only directions are compared.
check_alike <- function(z, se, least, labels, raise, advice) {
  lead <- which.max(colSums(pmax(z^2 - 9, 0), na.rm = TRUE))
  for (i in seq_len(ncol(z))[-lead]) {
    shared <- which(!is.na(z[, i] + z[, lead]))
    shared <- shared[order(-abs(z[shared, lead]))]
    hits <- which(abs(z[utils::head(shared, 20L), lead]) > least)
    pair <- z[shared[hits], c(i, lead), drop = FALSE]
    step <- advice(colnames(z)[c(i, lead)])
    check_direction(pair, labels[c(i, lead)], raise, step)
    if (!is.null(se) && length(shared) >= 5L) {
      check_units(pair, se[shared, i] / se[shared, lead], labels[c(i, lead)], step)
    }
  }
}

# `hits` has two studies' z at the hits of the second. Confounding alone can give a weak study the
# opposite signs, so its own z must be large too.
check_direction <- function(hits, labels, raise, step) {
  echo <- hits[, 1L] * sign(hits[, 2L])
  if (length(echo) >= 6L && stats::median(echo) < -2 && mean(echo > 1) <= 0.1) {
    raise(
      "contrast", "The effects of %s are opposite to those of %s at %d of its %d best hits. %s",
      labels[1L], labels[2L], sum(echo < 0), length(echo), step
    )
  }
}

# A small study has larger SEs than a large one, but where it shows the hits too, its effects are no
# larger. `ratios` are those of the SEs, the hits' first. A ratio of 35 needs 1,200 times the n.
# The ratio of M-values to beta values is smaller, but differs from CpG to CpG with the mean.
check_units <- function(hits, ratios, labels, step) {
  errors <- stats::median(ratios)
  shows_hits <- nrow(hits) >= 3L && stats::median(hits[, 1L] * sign(hits[, 2L])) > 2
  effects <- if (shows_hits) stats::median(ratios[seq_len(nrow(hits))] * hits[, 1L] / hits[, 2L])
  # Ratios under 1 are turned over, so that it does not matter which study is the larger.
  apart <- c(errors, effects)^sign(log(errors))
  varies <- isTRUE(apart[1L] > 8 && length(ratios) >= 50L && stats::IQR(log(ratios)) > log(2))
  limit <- if (varies) 8 else 35
  if (isTRUE(all(apart > if (shows_hits) c(2, 4) else limit) || apart[1L] > 100)) {
    abort(
      "scale",
      paste(
        "The SEs of %s are %g times those of %s%s, as if one were in percent, in M-values or for",
        "another unit of the trait. %s"
      ),
      labels[1L], signif(errors, 2L), labels[2L],
      if (shows_hits) sprintf(", and its effects %g times", signif(effects, 2L)) else "", step
    )
  }
}

# Checks the numbers of studies from align_studies(). `values` names their effects or their t.
check_comparable <- function(studies, evidence, raise, values = "estimate", advice = ask_factor) {
  if (length(studies$labels) < 2L || length(evidence) < 3L) {
    return(invisible())
  }
  rows <- telling_rows(studies$sampled, evidence)
  se <- if (!is.null(studies$se)) rows_by_study(studies$se, rows)
  effects <- rows_by_study(studies[[values]], rows)
  z <- effects / (se %||% 1)
  effects[!is.finite(z)] <- NA
  z[!is.finite(z)] <- NA
  for (i in seq_len(ncol(z))) check_no_codes(effects[, i], studies$labels[i], "Write NA for it.")
  check_independent(z, studies$labels, raise)
  given <- studies$multipliers %||% rep(NA, ncol(z))
  free <- is.na(given)
  # Chance alone gives about one row beyond this.
  least <- max(3.5, -stats::qnorm(0.5 / length(evidence)))
  check_alike(
    z[, free, drop = FALSE], se[, free, drop = FALSE], least, studies$labels[free], raise, advice
  )
  # A factor such as 0.01 settles a study's unit, and says little about its direction.
  open <- free | (given > 0 & given != 1)
  if (any(open & !free)) {
    directions <- z[, open, drop = FALSE]
    once_per_kind(check_alike(directions, NULL, least, studies$labels[open], warn, advice))
  }
}

# The numbers cannot tell which of the two studies is at fault.
ask_factor <- function(names) {
  paste0(
    "Give one a factor, as in multiplier = c(\"", names[1L], "\" = ...) or c(\"", names[2L],
    "\" = ...): -1 turns it round, 0.01 converts percent, and 1 says that it is right."
  )
}
