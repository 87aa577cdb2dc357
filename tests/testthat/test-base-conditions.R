test_that("an error does not discard the warnings and notes that were held back", {
  steps <- function() {
    once_per_kind({
      warn("text", "First.")
      once_per_kind({
        note("missing", "Second.")
        warn("text", "Third.")
        abort("samples", "Too few.")
      })
    })
  }
  seen <- with_conditions(tryCatch(steps(), error = identity))
  expect_s3_class(seen$value, "epiprism_samples")
  expect_identical(seen$messages, c("First.\nThird.", "Second.\n"))
})

test_that("an error that a step catches itself releases nothing twice", {
  seen <- with_conditions(once_per_kind({
    warn("text", "First.")
    try(stop("Caught."), silent = TRUE)
    warn("text", "Second.")
  }))
  expect_identical(seen$messages, "First.\nSecond.")
})

test_that("a time limit is not reported as a failure of the step that it cut short", {
  expect_identical(on_failure(stop("Damaged."), conditionMessage), "Damaged.")
  endless <- function() {
    on.exit(setTimeLimit())
    setTimeLimit(elapsed = 0.05, transient = TRUE)
    on_failure(repeat sum(1:10), function(cause) "swallowed")
  }
  expect_error(endless(), gettext("reached elapsed time limit", domain = "R"))
})
