test_that("each file keeps to its layer, and features leave names and files to the doors", {
  skip_if_not_installed("codetools")
  # In the source tree, and under R CMD check.
  places <- test_path(c("../../R", "../../00_pkg_src/epiprism/R"))
  folder <- places[file.exists(file.path(places, "base-rust.R"))]
  expect_length(folder, 1L)
  breaches <- layer_breaches(folder, "input-sample", sample_entrances)
  expect(length(breaches) == 0L, paste(breaches, collapse = "\n"))
})

test_that("every kind of breach is found, and local names are none", {
  skip_if_not_installed("codetools")
  folder <- withr::local_tempdir()
  sources <- list(
    `base-a.R` = c("low <- function(x = door()) x", "tidy <- function(fit) fit$draw"),
    `input-samples.R` = c("door <- function() inner(low)", "inner <- function(x) sub('a', '', x)"),
    `read-a.R` = c("reader <- function(path) readRDS(path)", "table <- list(fit)"),
    `model.R` = c(
      "fit <- function(x) lapply(door(reader(x)), draw)",
      "guess <- function(x) Map(tolower, inner(utils::read.csv(x)))"
    ),
    `plot-a.R` = c("draw <- function(x) fit(grepl('a', x))", "tidy <- 1")
  )
  for (file in names(sources)) writeLines(sources[[file]], file.path(folder, file))
  expect_setequal(layer_breaches(folder, "input-sample", entrances = "door"), c(
    "base-a.R: low uses door", "read-a.R: table uses fit", "model.R: fit uses draw",
    "model.R: guess uses tolower", "model.R: guess uses inner", "model.R: guess uses read.csv",
    "plot-a.R: draw uses grepl", "plot-a.R: tidy is defined again"
  ))
})
