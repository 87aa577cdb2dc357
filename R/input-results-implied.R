# What follows from the columns of a table of results, and whether it holds all of its tests.

# `numbers`, with those of `needs` that follow from the others. A p-value does not follow from t
# without the degrees of freedom.
with_implied <- function(numbers, needs, study, n_tests) {
  lacks <- function(role) role %in% needs && is.null(numbers[[role]])
  has_test <- !is.null(numbers[["t"]] %||% numbers$p)
  if (!is.null(numbers$estimate) && has_test && "se" %in% needs) {
    numbers$se <- standard_errors(numbers, study$label)
  }
  if (lacks("t") && !is.null(numbers$estimate) && !is.null(numbers$se %||% numbers$p)) {
    numbers$t <- sign(numbers$estimate) * test_sizes(numbers, has_test && is_coarse(numbers$se))
  }
  # A replication can do with the sign of t.
  if (lacks("estimate") && "t" %in% needs && !is.null(numbers[["t"]])) {
    numbers$estimate <- rep(NA_real_, length(numbers$t))
  }
  if (lacks("fdr") && !is.null(numbers$p)) {
    numbers$fdr <- fdr_among(numbers$p, count_tests(numbers$p, study, n_tests, "an FDR"))
  }
  numbers
}

# |t|: the table's own, or the effect over an SE that is not `coarse`, or the normal score of p.
test_sizes <- function(numbers, coarse) {
  if (!is.null(numbers[["t"]])) {
    abs(numbers$t)
  } else if (!is.null(numbers$se) && !coarse) {
    abs(numbers$estimate) / numbers$se
  } else {
    stats::qnorm(numbers$p / 2, lower.tail = FALSE)
  }
}

# Whether SEs were printed to one digit or none, as METAL's four decimals leave an effect per year.
is_coarse <- function(se) {
  some <- evenly_spaced(se, 200L)
  length(some) >= 10L && sum(rounding_of(some) > 0.05 * some, na.rm = TRUE) > 0.02 * length(some)
}

# The table's SEs, or |effect / t| where it has none. Where an SE is so coarse that it misses the
# test by a tenth, and the effect has more digits, it is moved within its rounding.
standard_errors <- function(numbers, label) {
  se <- numbers$se
  if (!is.null(se) && !is_coarse(se)) {
    return(se)
  }
  effect <- abs(numbers$estimate)
  size <- test_sizes(numbers, coarse = TRUE)
  implied <- effect / size
  moved <- integer()
  if (!is.null(se)) {
    slack <- rounding_of(se)
    moved <- which(rounding_of(effect) / effect < slack / se & abs(implied - se) > 0.1 * se)
    implied <- replace(se, moved, pmin(pmax(implied, se - slack), se + slack)[moved])
  }
  lost <- sum(!is.na(effect + size) & !(is.finite(implied) & implied > 0))
  if (lost + length(moved) > 0L) {
    warn(
      "rounded",
      paste(
        "%s has too few digits for its SEs. Of %s, %s took the SE from the effect and its test,",
        "and %s gave none and were left out. Ask for a table with more digits."
      ),
      label, count_of(length(effect), "row"),
      with_commas(if (is.null(se)) sum(!is.na(effect + size)) - lost else length(moved)),
      with_commas(lost)
    )
  }
  implied
}

# Whether a table holds only the best of its tests; NA if it may as well be a study of a few good
# candidates. A whole study has some weak tests, so its |z| reach down towards 0.
is_top_hits <- function(numbers) {
  some <- lapply(numbers, evenly_spaced, 2000L)
  z <- some[["t"]] %||% (some$estimate / some$se)
  if (!is.null(some$p)) z <- stats::qnorm(some$p / 2)
  z <- abs(z[!is.na(z)])
  if (length(z) < 10L || min(z) < 0.1) {
    return(FALSE)
  }
  z <- sort(pmin(z, 40))
  lowest <- unique(z)[c(1L, 10L)]
  if (z[1L] < 1.959 && !isTRUE(lowest[1L] > 5 * diff(lowest))) {
    return(FALSE)
  }
  # Over all of the tests, the largest FDR equals the largest p.
  if (!all(is.na(some$fdr)) && !is.null(some$p)) {
    return(max(numbers$fdr, na.rm = TRUE) > 1.05 * max(numbers$p, na.rm = TRUE))
  }
  # Top hits crowd against their threshold, where the weakest of a whole study thin out.
  fifths <- diff(stats::quantile(z, c(0, 0.2, 0.4), names = FALSE))
  if (length(z) >= 30L && fifths[1L] < 1.5 * fifths[2L]) TRUE else NA
}

# Stops if `study` holds only top hits, as `purpose` needs all the tests.
check_all_tests <- function(study, purpose,
                            advice = "Give all the tests, or their number as `n_tests`.") {
  if (!isFALSE(study$top_hits)) {
    (if (is.na(study$top_hits)) warn else abort)(
      "top_hits", "%s has no weak tests, so it %s only the top hits, and %s needs every test. %s",
      study$label, if (is.na(study$top_hits)) "may hold" else "seems to hold", purpose, advice
    )
  }
}

# The number of tests of which `p` are the best, or all.
count_tests <- function(p, study, n_tests, purpose) {
  rows <- if (anyNA(p)) sum(!is.na(p)) else length(p)
  if (!is.null(n_tests)) {
    return(check_number(n_tests, "n_tests", min = rows, whole = TRUE))
  }
  check_all_tests(study, purpose)
  rows
}

# p.adjust(p, "BH", n).
fdr_among <- function(p, n, threads = NULL) {
  fdr <- adjust_p(p, "BH", threads)
  rows <- if (anyNA(p)) sum(!is.na(p)) else length(p)
  if (n > rows) pmin(1, fdr * n / rows) else fdr
}

# A study without its repeated rows. Many of those show several tests of each CpG, such as the
# terms of a model, of which the first need not be the one that is meant.
with_distinct_ids <- function(study) {
  if (anyDuplicated(study$id) == 0L) {
    return(study)
  }
  again <- duplicated(study$id)
  repeated <- unique(study$id[again])
  fact <- sprintf(
    "%s has several rows for %s (%s)", study$label, count_of(length(repeated), "ID"),
    enumerate(repeated)
  )
  if (length(repeated) > 2L && mean(again) > 0.1) {
    abort("repeated", "%s. Keep the rows of one term, trait or study, as with subset().", fact)
  }
  warn("repeated", "%s, and the first of each was used.", fact)
  replace(study, c("id", "values"), list(study$id[!again], lapply(study$values, `[`, !again)))
}
