# Lints all R code. Run from the package's root, with the package installed.
library(testthat)
library(epiprism)
invisible(loadNamespace("lintr"))

# Tests and benchmark rows call functions that their runners load from these files.
helpers <- attach(NULL, name = "helpers")
for (file in c(Sys.glob("tests/testthat/helper-*.R"), "inst/bench/measure.R")) {
  sys.source(file, helpers)
}

folders <- c("R", "data", "data-raw", "inst", "scripts", "tests", "vignettes")
files <- list.files(folders, "\\.(R|Rmd)$", recursive = TRUE, full.names = TRUE)
lints <- parallel::mclapply(files, lintr::lint, mc.cores = 2L)
for (found in lints[lengths(lints) > 0L]) print(found)
cat(sum(lengths(lints)), "lints in", length(files), "R files\n")

# A namespace is flat, so a second definition of a name would silently replace the first.
names_defined <- function(file) {
  is_assignment <- function(call) is.call(call) && identical(call[[1L]], quote(`<-`))
  vapply(Filter(is_assignment, parse(file)), function(call) deparse1(call[[2L]]), "")
}
defined <- unlist(lapply(Sys.glob(c("R/*.R", "tests/testthat/helper-*.R")), names_defined))
twice <- unique(defined[duplicated(defined)])
if (length(twice) > 0L) cat("Defined twice:", twice, "\n")
quit(status = any(lengths(lints) > 0L) || length(twice) > 0L)
