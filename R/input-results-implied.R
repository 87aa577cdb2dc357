# What follows from the columns of a table of results, and whether it holds all of its tests.

# `numbers`, with those of `needs` that follow from the others. A p-value does not follow from t
# without the degrees of freedom.
with_implied <- function(numbers, needs, study, n_tests) {
  has <- function(...) any(c(...) %in% names(numbers))
  lacks <- function(role) role %in% needs && !has(role)
  if (all("se" %in% needs, has("estimate"), has("se", "t", "p"))) {
    errors <- if (has("se")) refined_errors else implied_errors
    numbers$se <- errors(numbers, study$label)
  }
  if (all(lacks("t"), has("estimate"), has("se", "p"))) {
    numbers$t <- sign(numbers$estimate) * test_sizes(numbers, has("p") && is_coarse(numbers$se))
  }
  # A replication can do with the sign of t.
  if (all(lacks("estimate"), "t" %in% needs, has("t"))) numbers$estimate <- NA_real_ * numbers$t
  if (lacks("fdr") && has("p")) {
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

# The table's SEs. Where one is so coarse that it misses the test by a tenth, and the effect has
# more digits, it is moved within its rounding.
refined_errors <- function(numbers, label) {
  se <- numbers$se
  if (!is_coarse(se)) {
    some <- lapply(numbers, `[`, evenly_spaced(seq_along(se), 200L))
    if (sum(some$estimate == 0 & test_sizes(some, coarse = TRUE) > 0.5, na.rm = TRUE) > 2L) {
      warn("rounded", "%s has effects of 0 where its tests are not. Ask for more digits.", label)
    }
    return(se)
  }
  effect <- abs(numbers$estimate)
  implied <- effect / test_sizes(numbers, coarse = TRUE)
  slack <- rounding_of(se)
  moved <- which(rounding_of(effect) / effect < slack / se & abs(implied - se) > 0.1 * se)
  se[moved] <- pmin(pmax(implied, se - slack), se + slack)[moved]
  lost <- sum(is.finite(effect) & se == 0, na.rm = TRUE)
  if (lost + length(moved) > 0L) {
    warn(
      "rounded",
      paste(
        "%s has too few digits for its SEs. Of %s, %s had the SE corrected by its test, and %s",
        "gave none and were left out. Ask for a table with more digits."
      ),
      label, count_of(length(effect), "row"), with_commas(length(moved)), with_commas(lost)
    )
  }
  se
}

# |effect / t|, for a table without SEs.
implied_errors <- function(numbers, label) {
  if (is.null(numbers[["t"]])) check_no_floor(numbers$p, label)
  size <- test_sizes(numbers, coarse = TRUE)
  lost <- sum(numbers$estimate * size == 0, na.rm = TRUE)
  if (lost > 0L) {
    warn(
      "no_se", "%s has an effect or a test of 0 in %s, which gives no SE. Add a column se.",
      label, count_of(lost, "row")
    )
  }
  abs(numbers$estimate) / size
}

# A p of 0, or one such as "<0.001" that several rows share, only bounds the SE.
check_no_floor <- function(p, label) {
  least <- min(p, 0.01, na.rm = TRUE)
  rows <- sum(p == least, na.rm = TRUE)
  if (least == 0 || rows > 2L) {
    abort(
      "columns", "%s has no SE or t, and its p stops at %g in %s. Add a column se or t.",
      label, least, count_of(rows, "row")
    )
  }
}

# Whether a table holds only the best of its tests; NA if it may as well be a study of a few good
# candidates. A whole study has some weak tests, so its |z| reach down towards 0.
is_top_hits <- function(numbers) {
  some <- lapply(numbers, `[`, evenly_spaced(seq_len(max(0L, lengths(numbers))), 2000L))
  z <- some[["t"]] %||% if (is.null(some$p)) some$estimate / some$se else stats::qnorm(some$p / 2)
  z <- pmin(abs(z[!is.na(z)]), 40)
  if (!stops_short(z)) {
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

# Whether ten or more |z| all pass p = 0.05, or end far further from 0 than their spacing allows.
stops_short <- function(z) {
  if (length(z) < 10L || min(z) < 0.1) {
    return(FALSE)
  }
  lowest <- sort(unique(z))[c(1L, 10L)]
  lowest[1L] > 1.959 || isTRUE(lowest[1L] > 5 * diff(lowest))
}

# Stops if `study` holds only top hits, as `purpose` needs all the tests.
check_all_tests <- function(study, purpose,
                            advice = "Give all the tests, or their number as `n_tests`.") {
  format <- "%s has no weak tests, so it %s only the top hits, and %s needs every test. %s"
  if (is.na(study$top_hits)) {
    warn("top_hits", format, study$label, "may hold", purpose, advice)
  } else if (study$top_hits) {
    abort("top_hits", format, study$label, "seems to hold", purpose, advice)
  }
}

# The number of tests of which `p` are the best, or all.
count_tests <- function(p, study, n_tests, purpose) {
  rows <- count_known(p)
  if (!is.null(n_tests)) {
    return(check_number(n_tests, "n_tests", min = rows, whole = TRUE))
  }
  check_all_tests(study, purpose)
  rows
}

count_known <- function(x) if (anyNA(x)) sum(!is.na(x)) else length(x)

# p.adjust(p, "BH", n).
fdr_among <- function(p, n, threads = NULL) {
  fdr <- adjust_p(p, "BH", threads)
  rows <- count_known(p)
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
  study_rows(study, !again)
}
