# Accuracy and interval coverage on real data. Usage: Rscript accuracy.R folder
# The folder holds four public data sets, which cannot be shipped: the example data of Houseman et
# al. 2012, and probe subsets of Salas et al. 2018 (GSE110554), Guintivano et al. 2013 (in the
# package quantro) and Maie et al. 2023 (in CimpleG). Each is an .rds list with `sorted` (probes x
# samples) and `sorted_info`; Houseman's also has `mixtures` and `truth`.

library(epiprism)
options(width = 120L)
quietly <- function(expr) suppressMessages(suppressWarnings(expr))
read_set <- function(name) readRDS(file.path(commandArgs(TRUE)[1L], paste0(name, ".rds")))

# Alternate samples of each type build the panel, and the others are mixed.
halves <- function(set, keep, first) {
  beta <- set$sorted[, keep]
  type <- as.character(set$sorted_info$cell_type[keep])
  builds <- ave(seq_along(type), type, FUN = seq_along) %% 2L == first
  mixed <- simulate_mixtures(beta[, !builds], 1000, type[!builds], noise = 0)
  list(sorted = beta[, builds], type = type[builds], beta = mixed$beta, truth = mixed$fractions)
}

# A simulated change of batch: a warp of the scale, a shift of each probe, noise and 1% of outliers.
in_another_batch <- function(study) {
  logits <- qlogis(pmin(pmax(study$beta, 0.001), 0.999))
  shifts <- rnorm(nrow(logits), sd = 0.15) + rnorm(length(logits), sd = 0.1)
  study$beta <- plogis(0.1 + 0.9 * logits + shifts)
  outliers <- runif(length(logits)) < 0.01
  study$beta[outliers] <- runif(sum(outliers))
  study
}

set.seed(1)
houseman <- read_set("houseman2012_mixtures")
sets <- lapply(
  c(
    Salas = "salas2018_sorted", Guintivano = "guintivano2013_brain_sorted",
    Maie = "maie2023_cell_types"
  ),
  read_set
)
kept <- list(
  !duplicated(sets$Salas$sorted_info[c("cell_type", "donor")]), TRUE,
  with(sets$Maie$sorted_info, ave(seq_along(cell_type), cell_type, FUN = length) >= 10L)
)
studies <- c(
  list(Houseman = list(
    sorted = houseman$sorted, type = as.character(houseman$sorted_info$lineage),
    beta = houseman$mixtures, truth = as.matrix(houseman$truth)
  )),
  Map(halves, sets, kept, 1L),
  swapped = Map(halves, sets, kept, 0L)
)
studies <- c(studies, batch = lapply(studies[2:4], in_another_batch))

judge <- function(study) {
  labels <- data.frame(CellType = study$type)
  published <- ConstructDNAmPanel(study$sorted, labels, unique(study$type), n.probes = 50)
  panel <- build_panel(study$sorted, study$type)
  methods <- c(weighted = "weighted", rpc = "rpc", cp = "cp", svr = "svr")
  fits <- c(
    list(baseline = deconvolve(study$beta, published$ReferencePanel, "rpc")),
    lapply(methods, deconvolve, x = study$beta, panel = panel),
    matrix = lapply(methods, deconvolve, x = study$beta, panel = as.matrix(panel))
  )
  vapply(fits, function(fit) {
    truth <- study$truth[, colnames(fit$fractions)]
    limits <- confint(fit)
    c(
      rmse = sqrt(mean((fit$fractions - truth)^2)),
      coverage = mean(limits[, , 1L] <= truth & truth <= limits[, , 2L])
    )
  }, c(rmse = 0, coverage = 0))
}

results <- simplify2array(quietly(lapply(studies, judge)))
rmse <- t(results["rmse", c("baseline", "weighted", "matrix.weighted", "matrix.rpc"), ])
ratio <- rmse[, "weighted"] / rmse[, "baseline"]
cat("RMSE, and the weighted method's as a share of the baseline's\n")
print(round(cbind(rmse, ratio), 4L))
cat(sprintf("Geometric mean of the first four ratios: %.3f\n\n", exp(mean(log(ratio[1:4])))))
cat("Coverage of 95% intervals\n")
print(round(100 * t(results["coverage", -1L, ]), 1L))
