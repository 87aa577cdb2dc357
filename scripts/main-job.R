# Runs the main job in a session that can see only R's own packages, epiprism and its Imports.
# Usage: Rscript --vanilla main-job.R library-that-holds-epiprism
.libPaths(c(commandArgs(trailingOnly = TRUE), .libPaths()))
installed <- installed.packages()
installed <- installed[!duplicated(rownames(installed)), ]
needed <- tools::package_dependencies("epiprism", installed, c("Depends", "Imports"), TRUE)[[1L]]

only_imports <- tempfile("library")
dir.create(only_imports)
invisible(file.symlink(find.package(c("epiprism", needed)), only_imports))
.libPaths(only_imports, include.site = FALSE)
library(epiprism)

set.seed(1)
sorted <- simulate_sorted_cells()
panel <- suppressMessages(build_panel(sorted$beta, sorted$cell_type))
donors <- simulate_sorted_cells()
mixed <- simulate_mixtures(donors$beta, 24, donors$cell_type)
path <- tempfile(fileext = ".csv")
write.csv(mixed$beta, path)
fit <- deconvolve(path, panel)
picture <- tempfile(fileext = ".pdf")
ggplot2::ggsave(picture, plot(fit), width = 8, height = 4)

error <- fit$fractions - mixed$fractions[, colnames(fit$fractions)]
# Some systems keep further packages in R's own library, which cannot be hidden.
part_of_r <- rownames(installed)[installed[, "Priority"] %in% "base"]
stopifnot(
  sqrt(mean(error^2)) < 0.02,
  file.size(picture) > 0,
  loadedNamespaces() %in% c("epiprism", needed, part_of_r)
)
