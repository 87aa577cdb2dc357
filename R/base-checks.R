# Checks of arguments. Each returns the value in the type that Rust takes.

# `finite = FALSE` lets a bound of Inf be reached. `open` leaves the bounds themselves out.
check_number <- function(x, arg, min = -Inf, max = Inf, whole = FALSE, finite = TRUE,
                         open = FALSE) {
  valid <- is.numeric(x) && length(x) == 1L && isTRUE(all(
    x >= min, x <= max, !open | (x != min & x != max), !whole | x == round(x),
    !finite | is.finite(x)
  ))
  if (!valid) {
    abort(
      "argument", "`%s` must be one %s%s, but it is %s.",
      arg, if (whole) "whole number" else "number", describe_bounds(min, max, open), describe(x)
    )
  }
  as.double(x)
}

describe_bounds <- function(min, max, open) {
  words <- if (open) c(" above", " below") else c(" of at least", " at most")
  bounds <- paste(words, vapply(c(min, max), format, "", big.mark = ",", scientific = FALSE))
  paste(bounds[is.finite(c(min, max))], collapse = " and")
}

check_count <- function(x, arg, min = 1, max = .Machine$integer.max) {
  as.integer(check_number(x, arg, min, max, whole = TRUE))
}

is_numbers <- function(x) is.numeric(x) || is.logical(x)

# A vector of numbers, or a table with one column of them, as named doubles.
check_numbers <- function(x, arg, min = -Inf, finite = TRUE) {
  if (length(dim(x)) == 2L && ncol(x) == 1L) x <- as.matrix(x)[, 1L]
  if (!all(is_numbers(x), length(dim(x)) <= 1L, length(x) > 0L)) {
    abort("argument", "`%s` must be a vector of numbers, but it is %s.", arg, describe(x))
  }
  bad <- if (finite) !is.finite(x) else is.na(x)
  if (any(bad)) {
    abort(
      "nonfinite", "`%s` has %s: %s. Remove or replace them.", arg,
      count_of(sum(bad), "missing or infinite value"), enumerate(labels_at(names(x), bad))
    )
  }
  if (any(x < min)) {
    abort(
      "argument", "`%s` must be at least %g, but has %s below that: %s.",
      arg, min, count_of(sum(x < min), "value"), enumerate(labels_at(names(x), x < min))
    )
  }
  stats::setNames(as.double(x), names(x))
}

# An argument that a method does not know would otherwise be dropped in silence.
refuse_dots <- function(...) {
  if (...length() > 0L) {
    names <- names(substitute(list(...)))[-1L] %||% character(...length())
    abort(
      "argument", "There is no use for %s: %s. See the help page for the names.",
      count_of(...length(), "argument"), enumerate(ifelse(nzchar(names), names, "one with no name"))
    )
  }
}

check_flag <- function(x, arg) {
  if (!isTRUE(x) && !isFALSE(x)) {
    abort("argument", "`%s` must be TRUE or FALSE, but it is %s.", arg, describe(x))
  }
  isTRUE(x)
}

check_string <- function(x, arg) {
  if (!is.character(x) || length(x) != 1L || is.na(x)) {
    abort("argument", "`%s` must be one string, but it is %s.", arg, describe(x))
  }
  as.vector(x)
}

# As match.arg(): a unique prefix will do, and the whole set means its first member.
check_choice <- function(x, choices, arg) {
  if (is.null(x) || identical(x, choices)) {
    return(choices[1L])
  }
  index <- if (is.character(x) && length(x) == 1L) pmatch(x, choices) else NA
  if (is.na(index)) {
    abort(
      "argument", "`%s` must be one of %s, but it is %s.",
      arg, paste0("\"", choices, "\"", collapse = ", "), describe(x)
    )
  }
  choices[index]
}

# Refuses work that would need `bytes` more memory than the process can get. `what` is the subject
# of the message, and `advice` its last sentence.
check_memory <- function(bytes, what, advice) {
  rust(wrap__require_memory, bytes = bytes, what = what, advice = advice)
}

check_installed <- function(package, purpose) {
  if (!requireNamespace(package, quietly = TRUE)) {
    abort("package", "The package %s is needed %s. Install it first.", package, purpose)
  }
}

# For a table that only some inputs have a use for, and that is therefore not always opened.
check_table_or_path <- function(x, arg) {
  if (is.character(x) && length(x) == 1L) {
    if (!file.exists(x)) abort("file", "Cannot find '%s', given as `%s`. Check the path.", x, arg)
  } else if (!isS4(x) && length(dim(x)) != 2L) {
    abort("argument", "`%s` must be a table or the path of one, but it is %s.", arg, describe(x))
  }
}
