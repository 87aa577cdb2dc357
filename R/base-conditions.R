# Every condition gives the fact, the number and the next step. `format` is a sprintf() format
# written here; users' text only ever goes in through `...`.

abort <- function(kind, format, ...) {
  stop(new_condition(kind, sprintf(format, ...), c("epiprism_error", "error")))
}

warn <- function(kind, format, ...) {
  warning(new_condition(kind, sprintf(format, ...), c("epiprism_warning", "warning")))
}

note <- function(kind, format, ...) {
  message(new_condition(kind, paste0(sprintf(format, ...), "\n"), c("epiprism_note", "message")))
}

new_condition <- function(kind, message, classes) {
  structure(
    list(message = message, call = NULL),
    class = c(paste0("epiprism_", kind), classes, "condition")
  )
}

# Holds back the warnings and notes of a call with several steps, and gives one of each kind. They
# are also given ahead of an error, which they may explain.
once_per_kind <- function(expr) {
  held <- list()
  hold <- function(condition) {
    key <- paste(class(condition)[1:2], collapse = " ")
    earlier <- held[[key]]$message
    if (is.null(earlier)) {
      held[[key]] <<- condition
    } else if (!grepl(condition$message, earlier, fixed = TRUE)) {
      held[[key]]$message <<- paste0(sub("\n$", "", earlier), "\n", condition$message)
    }
    tryInvokeRestart(if (inherits(condition, "warning")) "muffleWarning" else "muffleMessage")
  }
  release <- function(...) {
    conditions <- held
    held <<- list()
    for (condition in conditions) {
      if (inherits(condition, "warning")) warning(condition) else message(condition)
    }
  }
  value <- withCallingHandlers(expr, epiprism_warning = hold, epiprism_note = hold, error = release)
  release()
  value
}

# tryCatch(expr, error = handler), except that a time limit is no failure of `expr`, and goes on to
# the caller as itself.
on_failure <- function(expr, handler) {
  tryCatch(expr, error = function(cause) if (is_time_limit(cause)) stop(cause) else handler(cause))
}

# R gives these errors no class, and S4 dispatch puts its own words before theirs.
is_time_limit <- function(condition) {
  limits <- sprintf("reached %s time limit", c("elapsed", "CPU", "session elapsed", "session CPU"))
  any(endsWith(conditionMessage(condition), gettext(limits, domain = "R")))
}

# "a, b, c and 7 more"
enumerate <- function(x, most = 5L) {
  shown <- paste(x[seq_len(min(most, length(x)))], collapse = ", ")
  if (length(x) > most) paste(shown, "and", with_commas(length(x) - most), "more") else shown
}

# "1 sample", "1,200 samples"
count_of <- function(n, noun, plural = paste0(noun, "s")) {
  paste(with_commas(n), if (n == 1) noun else plural)
}

with_commas <- function(n) {
  gsub("(?<=[0-9])(?=([0-9]{3})+$)", ",", sprintf("%.0f", n), perl = TRUE)
}

# Names for a message: the chosen names, or their numbers where there are no names.
labels_at <- function(names, which) {
  if (is.logical(which)) which <- which(which)
  if (is.null(names)) paste0("#", which) else names[which]
}

# A short account of a value that was not what an argument needs.
describe <- function(x) {
  if (is.null(x)) {
    "NULL"
  } else if (is.atomic(x) && !is.object(x) && length(x) == 1L) {
    deparse1(as.vector(x))
  } else {
    sprintf("of class %s and length %s", class(x)[1L], with_commas(length(x)))
  }
}

# ranger consumes Ctrl-C, and raises an ordinary error in its place. This raises the interrupt.
interruptibly <- function(expr) {
  withCallingHandlers(expr, error = function(cause) {
    if (startsWith(conditionMessage(cause), "User interrupt")) {
      signalCondition(structure(list(), class = c("interrupt", "condition")))
      invokeRestart("abort")
    }
  })
}
