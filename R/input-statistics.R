# Whether the effect, SE, z (or t) and p of a table can be what their names say, and agree with each
# other. GWAS, mQTL and EWAS tables are all judged here, on an evenly spaced sample of their rows.
#
# `numbers` is a list of columns, named by any of the roles `effect`, `odds_ratio`, `se`, `z`,
# `chi_squared`, `p` and `log10_p`. `columns` gives the table's own name for each role. `min_df` is
# the fewest degrees of freedom that a t test in such a table may have.

# `label` is the subject of the message, and `advice` its last sentence.
check_agreement <- function(numbers, label, advice, columns = NULL, min_df = 2) {
  verdict <- agreement(numbers, columns, min_df)
  if (!is.null(verdict$problem)) abort("columns", "In %s, %s. %s", label, verdict$problem, advice)
  invisible(verdict)
}

# list(problem, gap). `problem` is NULL, or says what is wrong. `gap` ranks candidates for a role:
# it is near 0 where the columns give the same test, at most 1, and NA if nothing can be compared.
agreement <- function(numbers, columns = NULL, min_df = 2) {
  n <- max(0L, lengths(numbers))
  if (n > 1000L) numbers <- lapply(numbers, `[`, evenly_spaced(seq_len(n), 1000L))
  numbers <- Filter(function(x) !all(is.na(x)), numbers)
  called <- function(role) sprintf("`%s`", if (role %in% names(columns)) columns[[role]] else role)
  problem <- impossible_values(numbers, called)
  if (!is.null(problem)) {
    return(list(problem = problem, gap = 1))
  }
  routes <- routes_to_z(numbers, called)
  compare <- function(i) compare_sizes(routes[[i - 1L]], routes[[i]], min_df)
  signs <- list(compare_signs(numbers, called), compare_with_ratio(numbers, called))
  alone <- if (length(routes) == 1L) list(judge_alone(routes[[1L]], numbers[["se"]], called))
  verdicts <- c(signs, lapply(seq_along(routes)[-1L], compare), alone)
  gaps <- unlist(lapply(verdicts, `[[`, "gap"))
  problem <- unlist(lapply(verdicts, `[[`, "problem"))[1L]
  if (!is.null(problem) && look_like_ratios(numbers[["effect"]])) {
    problem <- sprintf("%s; %s lies around 1, as odds ratios do", problem, called("effect"))
  }
  list(problem = problem, gap = if (length(gaps) > 0L) max(gaps) else NA_real_)
}

look_like_ratios <- function(x) {
  x <- x[is.finite(x)]
  length(x) > 0L && all(x >= 0) && abs(log(stats::median(x))) < log(1.5)
}

# A few impossible values are damage, and one repeated value is a code for "missing". More than that
# shows a column that holds something else.
impossible_values <- function(numbers, called) {
  kinds <- c(odds_ratio = "an odds ratio", se = "an SE", chi_squared = "a square", p = "a p-value")
  for (role in intersect(names(kinds), names(numbers))) {
    x <- numbers[[role]][!is.na(numbers[[role]])]
    bad <- x[x < 0 | (role == "p" & x > 1)]
    if (length(bad) > length(x) * (if (length(unique(bad)) > 2L) 0.02 else 0.5)) {
      return(sprintf(
        "%s cannot be %s: it is %s in %s", called(role), kinds[[role]],
        if (role == "p") "outside 0 to 1" else "negative", rows_checked(length(bad), length(x))
      ))
    }
  }
  # Even among null tests, a tenth have a p-value under 0.1.
  x <- unique(abs(numbers[["log10_p"]] %||% numeric()))
  if (length(x) > 100L && max(x, na.rm = TRUE) <= 1) {
    sprintf("%s cannot be a log10 p-value: it is never above 1", called("log10_p"))
  }
}

# With no second test to compare, only the spread of |z| can show a wrong column. Most tests of a
# large table are null, and the quartiles of their |z| are 0.32, 0.67 and 1.15.
judge_alone <- function(route, se, called) {
  size <- route$size[is.finite(route$size)]
  n <- length(size)
  is_small <- mean(size < 0.2) > 0.85
  is_large <- !is.null(se) && mean(size > 12) > 0.5
  if (!isTRUE(is_small || is_large) || length(unique(size)) < 100L || !is.null(route$log_p)) {
    return(NULL)
  }
  is_null <- function(z) {
    all(abs(log(stats::quantile(z, 1:3 / 4, na.rm = TRUE) / c(0.32, 0.67, 1.15))) < 0.4)
  }
  list(problem = if (is_small) {
    sprintf("%s is no z: it is under 0.2 in %s", route$name, rows_checked(sum(size < 0.2), n))
  } else if (is_null(route$size * sqrt(abs(se)))) {
    sprintf(
      "%s seems to hold variances: half of the |z| pass %.0f, but with its root they look like %s",
      called("se"), stats::median(size), "those of a study. Take the root, or add a column z"
    )
  })
}

rows_checked <- function(count, of) paste(with_commas(count), "of", count_of(of, "row"), "checked")

# The role that holds the effect, or NA, and the effect on the scale of its SE.
effect_role <- function(numbers) intersect(c("effect", "odds_ratio"), names(numbers))[1L]

effect_of <- function(numbers) {
  numbers[["effect"]] %||% log(pmax(numbers[["odds_ratio"]], 0))
}

# Without an SE, the effect and z may come from two models, such as of beta values and of M-values,
# whose weak effects can differ in sign.
compare_signs <- function(numbers, called) {
  role <- effect_role(numbers)
  z <- numbers[["z"]]
  if (is.na(role) || is.null(z)) {
    return(NULL)
  }
  effect <- effect_of(numbers)
  se <- numbers[["se"]]
  clear <- which(is.finite(effect) & abs(z) > 1 & abs(effect) > (se %||% 0))
  opposed <- sum(effect[clear] * z[clear] < 0)
  list(
    gap = if (length(clear) > 0L) opposed / length(clear),
    problem = if (opposed > length(clear) * (if (is.null(se)) 0.1 else 0.01)) {
      sprintf(
        "%s and %s point in opposite directions in %s", called(role), called("z"),
        rows_checked(opposed, length(clear))
      )
    }
  )
}

# Where a table gives both, a positive effect goes with an odds ratio above 1.
compare_with_ratio <- function(numbers, called) {
  opposed <- stats::na.omit(numbers[["effect"]] * (numbers[["odds_ratio"]] - 1) < 0)
  if (sum(opposed) > length(opposed) / 10) {
    list(gap = mean(opposed), problem = sprintf(
      "%s and %s point in opposite directions in %s", called("effect"), called("odds_ratio"),
      rows_checked(sum(opposed), length(opposed))
    ))
  }
}

# Each way in which the table gives |z|: its `name`, its `size`, and a function that gives the
# `bounds` within which the size lay before the table was printed.
routes_to_z <- function(numbers, called) {
  role <- effect_role(numbers)
  given <- numbers[["z"]] %||% sqrt(pmax(numbers[["chi_squared"]], 0))
  log_p <- log(pmax(numbers[["p"]], 0))
  if (!is.null(numbers[["log10_p"]])) log_p <- -log(10) * abs(numbers[["log10_p"]])
  first_of <- function(...) called(intersect(c(...), names(numbers))[1L])
  routes <- list(
    if (!is.na(role) && !is.null(numbers[["se"]])) ratio_route(numbers, role, called),
    if (length(given) > 0L) {
      list(name = first_of("z", "chi_squared"), size = abs(given), bounds = function() {
        list(low = abs(given) - rounding_of(given), high = abs(given) + rounding_of(given))
      })
    },
    if (length(log_p) > 0L) p_route(log_p, first_of("log10_p", "p"))
  )
  routes[lengths(routes) > 0L]
}

ratio_route <- function(numbers, role, called) {
  effect <- abs(effect_of(numbers))
  se <- replace(numbers[["se"]], numbers[["se"]] <= 0, NA)
  name <- sprintf(if (role == "effect") "%s / %s" else "log(%s) / %s", called(role), called("se"))
  list(name = name, size = effect / se, bounds = function() {
    slack <- rounding_of(numbers[[role]]) / (if (role == "effect") 1 else abs(numbers[[role]]))
    se_slack <- rounding_of(se)
    list(low = (effect - slack) / (se + se_slack), high = (effect + slack) / (se - se_slack))
  })
}

# A p-value of 0 has underflowed. A small one that is the least and repeats, such as 2.2e-16, is a
# floor, and only bounds |z| from below.
p_route <- function(log_p, name, df = Inf) {
  log_p[log_p > 0 | log_p == -Inf] <- NA
  size <- -stats::qt(log_p - log(2), df, log.p = TRUE)
  list(name = name, size = size, log_p = log_p, bounds = function() {
    least <- which(log_p == min(log_p, log(0.01), na.rm = TRUE))
    list(low = size, high = replace(size, if (length(least) > 1L) least, Inf))
  })
}

# Half a unit in the last digit, for a column that was printed with a fixed number of decimals or of
# significant digits: 0.00005 for 0.0004 and 0.0123.
rounding_of <- function(x) {
  seen <- evenly_spaced(x[is.finite(x)], 200L)
  digits_kept <- function(round, digits) {
    is_kept <- function(d) all(abs(round(seen, d) - seen) <= 1e-12 * abs(seen))
    if (is_kept(max(digits))) Find(is_kept, digits) else Inf
  }
  decimals <- digits_kept(round, 0:10)
  significant <- digits_kept(signif, 1:6)
  10^pmax(-decimals, floor(log10(abs(x))) + 1 - significant) / 2
}

# Genomic control, moderated variances and a second kind of test move |z| by less than half. A t
# test with few degrees of freedom moves it further, but by one rule, so it must fit more closely.
compare_sizes <- function(a, b, min_df) {
  rows <- which(is.finite(a$size + b$size) & pmax(a$size, b$size) > 1)
  if (length(rows) == 0L) {
    return(NULL)
  }
  gap <- function(size, at = rows) mean(pmin(abs(log(a$size[at] / size)), 1))
  verdict <- list(gap = gap(b$size[rows]))
  apart <- if (verdict$gap > 0.02) rows_apart(a, b, 1.5)
  if (length(apart) > 0L && !is.null(b$log_p)) {
    few <- evenly_spaced(rows, 100L)
    misfit <- function(log_df) {
      mean(abs(log((a$size[few] + 0.01) / (p_route(b$log_p[few], "", exp(log_df))$size + 0.01))))
    }
    df <- exp(stats::optimize(misfit, log(c(min_df, 1e4)), tol = 0.02)$minimum)
    as_t <- p_route(b$log_p, b$name, df)
    if (length(rows_apart(a, as_t, 1.25)) == 0L) {
      return(list(gap = gap(as_t$size[rows])))
    }
  }
  if (length(apart) > 0L) {
    shown <- apart[ceiling(length(apart) / 2)]
    verdict$problem <- sprintf(
      "%s and %s give different tests in %s, such as |z| of %.3g and %.3g", a$name, b$name,
      rows_checked(length(apart), length(rows)), a$size[shown], b$size[shown]
    )
  }
  verdict
}

# The rows that differ by more than the factor `allowed`, if those are most of the rows with a
# signal, or if a tenth differ grossly. Saddlepoint and Firth corrections change fewer than that,
# and none changes several rows tenfold.
rows_apart <- function(a, b, allowed) {
  a <- a$bounds()
  b <- b$bounds()
  larger <- pmax(a$low, b$low)
  smaller <- pmin(a$high, b$high)
  signal <- is.finite(larger) & larger > 1
  apart <- which(signal & larger > allowed * smaller)
  gross <- sum(signal & larger > 2 * smaller + 2, na.rm = TRUE)
  wild <- which(signal & larger > 10 * smaller + 10)
  most <- sum(signal) / 2
  if (length(apart) > max(most, 2) || gross > min(most, max(4, sum(signal) / 10))) {
    apart
  } else if (length(wild) > max(4, sum(signal) / 100)) {
    wild
  }
}

# Were the signs a matter of chance, fewer than 1 in 4,000 tables would be so.
is_one_sided <- function(x) {
  length(x) >= 12L && min(x, 0, na.rm = TRUE) == 0 && length(unique(x[is.finite(x)])) >= 12L
}

# The codes for "missing" among effects or z. A real one can be -9, but hardly five times, or as
# the only value beyond 1.
codes_among <- function(x) {
  codes <- if (length(x) >= 20L) missing_codes(x) else numeric()
  is_nine_coded <- -9 %in% codes && sum(x %in% -9) >= min(5L, sum(abs(x) > 1, na.rm = TRUE))
  codes[abs(codes) >= 77 | (codes == -9 & is_nine_coded)]
}

check_no_codes <- function(x, label, advice) {
  codes <- codes_among(x)
  if (length(codes) > 0L) {
    abort(
      "input", "%s has %s in place of a statistic, which is a code for a missing value. %s",
      label, enumerate(codes), advice
    )
  }
}
