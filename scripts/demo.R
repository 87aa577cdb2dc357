# Usage: Rscript demo.R output-folder [file of beta values [panel]]
library(epiprism)
options(warn = 1L, width = 110L)
arguments <- commandArgs(trailingOnly = TRUE)

simulated_study <- function() {
  set.seed(1)
  cat("\nBuilding a panel from simulated sorted cells\n\n")
  sorted <- simulate_sorted_cells(n_background = 20000)
  panel <- build_panel(sorted$beta, sorted$cell_type, n = 50)
  print(panel)

  cat("\nDeconvolving simulated mixtures of other donors\n\n")
  donors <- simulate_sorted_cells(n_background = 20000)
  mixed <- simulate_mixtures(donors$beta, n = 24, cell_type = donors$cell_type)
  fit <- deconvolve(mixed$beta, panel)
  print(fit)

  cat("\nAccuracy against the known fractions\n\n")
  truth <- mixed$fractions[, colnames(fit$fractions)]
  print(round(rbind(
    RMSE = sqrt(colMeans((fit$fractions - truth)^2)), correlation = diag(cor(fit$fractions, truth))
  ), 4L))
  fit
}

# Unless a panel is named, the six-type blood panel with more of its markers in the file is used.
own_study <- function(path, panel) {
  choices <- if (is.na(panel)) c("blood6_epic", "blood6_450k") else panel
  markers <- lapply(choices, function(name) rownames(as.matrix(get_panel(name))))
  beta <- read_beta(path, probes = unique(unlist(markers)))
  present <- vapply(markers, function(ids) sum(ids %in% sub("_.*", "", rownames(beta))), 0L)
  panel <- choices[which.max(present)]
  cat("\nDeconvolving", path, "on the panel", panel, "\n\n")
  fit <- deconvolve(beta, panel)
  print(fit)
  fit
}

fit <- if (length(arguments) > 1L) own_study(arguments[2L], arguments[3L]) else simulated_study()
files <- file.path(arguments[1L], c("fractions.csv", "fractions.png"))
write.csv(as.data.frame(fit, quality = TRUE), files[1L], row.names = FALSE)
ggplot2::ggsave(files[2L], plot(fit), width = 8, height = 4, dpi = 110)
cat("\nWrote", files[1L], "and", files[2L], "\n")
