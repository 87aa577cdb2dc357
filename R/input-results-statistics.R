# The effect, SE, t, p and FDR of a table of results: which columns hold them, and whether they fit.

# The `text` columns, and `numbers`: the one column of each statistic, checked against the others.
# A file is read once. `setting` is the form of the argument that names a column.
read_tests <- function(table, found, needs, columns = NULL, text = NULL,
                       setting = "columns = c(%s = \"%s\")") {
  # Where only p is needed, the other statistics serve just to choose between two columns of p.
  only_p <- !"estimate" %in% needs
  found <- found[c(if (!only_p || length(found$p) > 1L) c("estimate", "se", "t"), "p", "fdr")]
  read <- read_candidates(table, found, needs, text)
  candidates <- read$candidates
  if (!only_p && !any(effect_column(candidates) == names(columns))) {
    candidates <- with_signed_effects(candidates, table$label)
  }
  if ("fdr" %in% needs && !"fdr" %in% names(columns)) {
    candidates <- without_family_wise(candidates, table$label)
  }
  chosen <- settle_roles(candidates, needs, table$label, setting)
  numbers <- lapply(chosen, `[[`, 1L)
  from <- lapply(chosen, names)
  check_study_values(numbers, table$label)
  if ("fdr" %in% needs) check_fdr(numbers, from$fdr, table$label)
  if (is_against_threshold(numbers)) {
    numbers <- without_threshold(numbers, needs, table$label)
  } else if (!only_p && length(numbers) > 1L) {
    advice <- paste(
      "Name the right columns, or set one aside that is from another test, as in",
      "columns = c(estimate = \"coef\", p = NA)."
    )
    check_agreement(as_statistics(numbers), table$label, advice, as_statistics(from))
  }
  c(read$text, list(numbers = numbers, from = from))
}

# The `text` columns, and the `candidates`: for each role, a named list of its columns of numbers.
read_candidates <- function(table, found, needs, text) {
  # Words are read only if a needed role has nothing else, so that the error can show them.
  found[] <- Map(function(at, role) {
    if (role %in% needs && all(table$is_text[at])) at else at[!table$is_text[at]]
  }, found, names(found))
  at <- unlist(found, use.names = FALSE)
  roles <- rep(names(found), lengths(found))
  read <- result_columns(table, text, at)
  values <- utils::tail(read, length(at))
  # An empty column gives way to another, or to what follows from the others.
  empty <- table$is_empty[at]
  empty[empty] <- vapply(values[empty], function(x) all(is.na(x)), NA)
  kept <- !empty | all(empty) | roles %in% setdiff(c("estimate", "p"), roles[!empty])
  candidates <- split(values[kept], factor(roles[kept], unique(roles[kept])))
  list(text = read[seq_len(length(read) - length(at))], candidates = candidates)
}

# As table_columns(), but an object lends its `text` columns as they are, which costs nothing.
result_columns <- function(table, text = NULL, numbers = NULL) {
  if (!is.null(table$file)) {
    return(if (!all(is.na(c(text, numbers)))) table_columns(table, text, numbers))
  }
  c(lapply(text[!is.na(text)], function(j) table$columns[[j]]), table_columns(table, NULL, numbers))
}

as_statistics <- function(x) list(effect = x$estimate, se = x$se, z = x[["t"]], p = x$p)

# limma's treat() tests against a threshold, and gives t = 0 to every effect below it. Rounding t to
# within h does that only to a share of about h.
is_against_threshold <- function(numbers) {
  t <- evenly_spaced(numbers[["t"]], 1000L)
  flat <- sum(t == 0 & evenly_spaced(numbers$estimate, 1000L) != 0, na.rm = TRUE)
  flat > 2L && flat > 2 + 3 * length(t) * min(rounding_of(c(1, t[t != 0]))[1L], 0.05)
}

# The p of such a test still ranks the hits, but neither it nor t says anything of the SE.
without_threshold <- function(numbers, needs, label) {
  if ("se" %in% needs && is.null(numbers$se)) {
    abort(
      "columns",
      paste(
        "%s has t = 0 for effects other than 0, as limma's treat() gives, so its t is no test",
        "against 0 and gives no SE. Use topTable() of eBayes(), or add a column se."
      ),
      label
    )
  }
  numbers[setdiff(names(numbers), c("t", if ("se" %in% needs) "p"))]
}

# Some of the rows whose p is above 0.5.
weak_rows <- function(p) {
  rows <- evenly_spaced(seq_along(p), 1000L)
  rows[which(p[rows] > 0.5)]
}

# A column that marks the hits with 1 and the rest with 0 would turn the hits inside out.
check_fdr <- function(numbers, column, label) {
  if (any(numbers$fdr[weak_rows(numbers$p)] == 0, na.rm = TRUE)) {
    abort(
      "columns",
      "In %s, `%s` is 0 where p is above 0.5, so it is no FDR. Leave it: columns = c(fdr = NA).",
      label, column
    )
  }
}

# Bonferroni's and Holm's rules multiply all the small p-values by about one number, where an FDR
# divides that by the rank. A name such as `padj` does not say which was used.
without_family_wise <- function(candidates, label) {
  is_family_wise <- function(adjusted, name) {
    if (is.null(candidates$p) || !has_role(name, "adjusted_p")) {
      return(FALSE)
    }
    rows <- evenly_spaced(which(adjusted < 1 & candidates$p[[1L]] > 0), 200L)
    p <- candidates$p[[1L]][rows]
    length(p) >= 5L && max(p) > 100 * min(p) && diff(range(log(adjusted[rows] / p))) < 0.25
  }
  unfit <- unlist(Map(is_family_wise, candidates$fdr, names(candidates$fdr)))
  if (!isTRUE(any(unfit))) {
    return(candidates)
  }
  if (all(unfit)) {
    name <- names(candidates$fdr)[1L]
    note("fdr", "Left aside `%s` of %s, which is a multiple of p and so no FDR.", name, label)
  }
  Filter(length, replace(candidates, "fdr", list(candidates$fdr[!unfit])))
}

# The role that gives the direction of an effect.
effect_column <- function(candidates) if (is.null(candidates$estimate)) "t" else "estimate"

# The effects of weak tests fall on both sides of 0. Mean methylation, odds ratios and F do not.
with_signed_effects <- function(candidates, label) {
  role <- effect_column(candidates)
  if (is.null(candidates[[role]]) || is.null(candidates$p)) {
    return(candidates)
  }
  weak <- weak_rows(candidates$p[[1L]])
  one_sided <- vapply(candidates[[role]], function(x) {
    counts <- tabulate(2 + sign(x[weak]), 3L)[-2L]
    min(counts) == 0L && max(counts) >= 20L && (role != "t" || is_one_sided(x))
  }, NA)
  if (all(one_sided)) {
    abort(
      "columns",
      paste(
        "In %s, `%s` has one sign even where p is above 0.5, so it is no signed effect. Name the",
        "effect: columns = c(estimate = \"...\")."
      ),
      label, names(one_sided)[1L]
    )
  }
  replace(candidates, role, list(candidates[[role]][!one_sided]))
}

# One of the `candidates` for each role: those that agree best with each other. Either of two t or
# two FDR that fit will do, but two effects, SEs or p-values that fit and differ are two meanings.
settle_roles <- function(candidates, needs, label, setting) {
  if (all(lengths(candidates) == 1L)) {
    return(candidates)
  }
  choices <- expand.grid(lapply(candidates, seq_along))
  # A gap is at most 1 where the columns agree, and at least 2 where they do not.
  gaps <- apply(choices, 1L, function(choice) {
    verdict <- agreement(as_statistics(Map(`[[`, candidates, choice)))
    max(0, verdict$gap, na.rm = TRUE) + 2 * !is.null(verdict$problem)
  })
  best <- choices[gaps <= min(gaps) + 0.02, , drop = FALSE]
  decisive <- c(intersect(needs, c("estimate", "se", "p")), if (is.null(candidates$se)) "p")
  # If nothing fits, check_agreement() will say why, or the user must choose the p-values.
  if (min(gaps) >= 2) {
    if ("estimate" %in% needs) decisive <- NULL else best <- choices
  }
  for (role in intersect(decisive, names(best))) {
    rivals <- candidates[[role]][unique(best[[role]])]
    if (!all(vapply(rivals, function(x) isTRUE(all.equal(x, rivals[[1L]])), NA))) {
      abort(
        "columns", "%s has %d columns that could be the %s: %s. Name the right one, as in %s.",
        label, length(rivals), role, enumerate(names(rivals)),
        sprintf(setting, role, names(rivals)[1L])
      )
    }
  }
  Map(`[`, candidates, best[1L, ])
}

check_study_values <- function(numbers, label) {
  limits <- c(se = Inf, p = 1, fdr = 1)
  for (column in intersect(names(limits), names(numbers))) {
    x <- numbers[[column]]
    if (min(x, 0, na.rm = TRUE) < 0 || (column != "se" && max(x, 0, na.rm = TRUE) > 1)) {
      abort(
        "input",
        "%s has %s in `%s` outside [0, %g] (%s negative). Check that it is the right column.",
        label, count_of(sum(x < 0 | x > limits[[column]], na.rm = TRUE), "value"), column,
        limits[[column]], with_commas(sum(x < 0, na.rm = TRUE))
      )
    }
  }
}
