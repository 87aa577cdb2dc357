# Awkward versions of a valid call, which every export must answer or refuse with a classed error.

wrong_values <- list(
  null = NULL, na = NA, text = "50% %s%n", number = -1.5, inf = Inf, nothing = numeric(),
  several = c(2, NA), flag = TRUE, list = list(1, "a"), code = sum, date = Sys.Date(),
  complex = matrix(1i, 2, 2), cube = array(0.5, c(2, 2, 2)), frame = data.frame()
)

# Versions of a matrix, a data frame or a vector that keep its type.
damaged_values <- function(x) {
  if (is.matrix(x) || is.data.frame(x)) {
    c(damaged_numbers(x), list(
      no_rows = x[0, , drop = FALSE], no_columns = x[, 0, drop = FALSE],
      one_row = x[1, , drop = FALSE], one_column = x[, 1, drop = FALSE],
      unnamed = unname(x), repeated_row = x[c(1, seq_len(nrow(x))), , drop = FALSE],
      repeated_column = `colnames<-`(x, replace(colnames(x), ncol(x), colnames(x)[1])),
      missing_name = `colnames<-`(x, replace(as.character(seq_len(ncol(x))), 1, NA))
    ))
  } else if (is.atomic(x) && length(x) > 1) {
    c(damaged_numbers(x), list(
      empty = x[0], one = x[1], constant = replace(x, TRUE, x[1]),
      repeated_names = `names<-`(x, rep("a", length(x)))
    ))
  }
}

damaged_numbers <- function(x) {
  fill <- function(where, value) {
    set <- function(column) if (is.numeric(column) || is.na(value)) replace(column, where, value)
    if (!is.data.frame(x)) {
      return(set(x))
    }
    replace(x, TRUE, lapply(x, function(column) set(column) %||% column))
  }
  list(
    all_na = fill(TRUE, NA), one_na = fill(1, NA), one_inf = fill(1, Inf),
    all_inf = fill(TRUE, -Inf), zeros = fill(TRUE, 0L), huge = fill(1, 1e300)
  )
}

# What is wrong with the outcome of a call, or NULL.
fault_of <- function(f, args) {
  classed <- function(condition) inherits(condition, c("epiprism_warning", "epiprism_note"))
  muffle <- function(condition) {
    if (classed(condition)) tryInvokeRestart("muffleWarning")
    tryInvokeRestart("muffleMessage")
  }
  tryCatch(
    withCallingHandlers(
      {
        do.call(f, args, quote = TRUE)
        NULL
      },
      warning = muffle, message = muffle
    ),
    epiprism_internal = conditionMessage, epiprism_error = function(error) NULL,
    error = conditionMessage, warning = conditionMessage
  )
}

# `args` is a small valid call, as a named list. Each argument of `f` but those in `except` is
# made awkward in turn.
expect_withstands <- function(f, args, except = character()) {
  quietly(do.call(f, args, quote = TRUE))
  faults <- character()
  for (arg in setdiff(union(names(args), names(formals(f))), c("...", except))) {
    values <- c(wrong_values, damaged_values(args[[arg]]))
    for (kind in names(values)) {
      fault <- fault_of(f, replace(args, arg, values[kind]))
      faults <- c(faults, sprintf("%s = <%s>: %s", arg, kind, fault))
    }
  }
  testthat::expect(length(faults) == 0, paste(faults, collapse = "\n"))
}

# Giving `labels` (sample names, say) accents and printf codes, wherever they occur in `args`,
# changes no number in the result.
expect_labels_are_text <- function(f, args, labels) {
  relabel <- function(x) {
    if (is.character(x)) x[x %in% labels] <- paste0(x[x %in% labels], "\u00e9\u4e2d 5%s%n")
    if (is.list(x)) x[] <- lapply(x, relabel)
    for (part in intersect(names(attributes(x)), c("names", "dimnames", "row.names", "levels"))) {
      attr(x, part) <- relabel(attr(x, part))
    }
    x
  }
  numbers <- function(args) {
    result <- withr::with_seed(1, quietly(do.call(f, args, quote = TRUE)))
    unname(rapply(list(result), function(x) if (is.numeric(x)) as.double(x)))
  }
  plain <- numbers(args)
  testthat::expect_true(length(plain) > 0 && !identical(relabel(args), args))
  testthat::expect_equal(numbers(relabel(args)), plain)
}

# Runs `setup` in a new process, caps its memory at `megabytes` more than it then holds, and expects
# each of `calls` to be refused for lack of memory, with the session still alive.
expect_refused_under_cap <- function(setup, calls, megabytes = 500) {
  testthat::skip_if_not(nzchar(Sys.which("prlimit")), "needs Linux's prlimit")
  output <- run_script(timeout = 60, c(
    setup,
    "held <- grep('^VmSize', readLines('/proc/self/status'), value = TRUE)",
    sprintf("cap <- 1024 * as.numeric(gsub('[^0-9]', '', held)) + %d * 1e6", megabytes),
    "system(sprintf('prlimit --pid %d --as=%.0f', Sys.getpid(), cap))",
    "refusal <- function(call) class(tryCatch(call, error = identity))[1]",
    sprintf("writeLines(refusal(suppressMessages(%s)))", calls)
  ))
  testthat::expect_identical(output, rep("epiprism_memory", length(calls)))
}
