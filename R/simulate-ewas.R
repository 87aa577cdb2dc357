#' Simulate a case-control study in blood
#'
#' Invents a cohort with the troubles of a real one. Cases have more neutrophils, natural killer
#' cells rise and CD8 T cells fall with age, chips shift some CpGs, and so does ancestry, in which
#' the cases differ a little. The data are for examples and tests: the probes, positions, genes and
#' sets are all made up.
#'
#' The CpGs are the markers of `"blood6_epic"` and `n_probes` more, a third of which differ between
#' cell types. One in a hundred changes with the disease in every cell, one in two hundred in its
#' CD4 T cells only, and one in a hundred with age. Which do so depends only on `n_probes`, so that
#' separate calls give cohorts of one disease.
#'
#' @param n The number of samples, half of them cases.
#' @param n_probes The number of CpGs besides the panel's markers.
#' @return A list: `beta` (CpGs by samples); `samples` (`disease`, `age`, `sex`, `chip`); the true
#'   `fractions`; `pcs`, two genetic principal components; `probes` (`probe`, `chromosome`,
#'   `position`, `gene`, and the true `effect`: `"none"`, `"disease"`, `"CD4T"` or `"age"`); and
#'   gene `sets`, the first of which holds genes of the disease.
#' @seealso [ewas()]
#' @examples
#' set.seed(1)
#' str(simulate_ewas(n = 20, n_probes = 500), max.level = 1)
#' @export
simulate_ewas <- function(n = 200, n_probes = 5000) {
  n <- check_count(n, "n", min = 4)
  n_probes <- check_count(n_probes, "n_probes", min = 0)
  markers <- simulation_centroids("blood6_epic", "panel")
  check_memory(
    8 * (n + 10) * 4 * (as.double(n_probes) + nrow(markers)),
    sprintf("Simulating %s at %s", count_of(n, "sample"), count_of(n_probes, "CpG")),
    "Lower `n` or `n_probes`."
  )
  samples <- data.frame(
    disease = factor(rep_len(c("control", "case"), n), c("control", "case")),
    age = round(stats::runif(n, 25, 80)), sex = sample(c("F", "M"), n, replace = TRUE),
    chip = sprintf("chip%02d", (seq_len(n) - 1L) %/% 8L + 1L),
    row.names = sprintf("sample%0*d", nchar(n), seq_len(n))
  )
  case <- samples$disease == "case"
  fractions <- draw_blood(case, samples$age, colnames(markers))
  rownames(fractions) <- rownames(samples)

  probes <- invented_probes(n_probes, rownames(markers))
  index <- seq_len(nrow(probes))
  level <- 0.2 + 0.6 * evenly(seq_len(n_probes), 2)
  by_type <- outer(seq_len(n_probes), c(3, 5, 7, 11, 13, 17), evenly) - 0.5
  centroids <- rbind(level + 0.3 * (seq_len(n_probes) %% 3L == 0L) * by_type, markers)
  size <- ifelse(evenly(index, 19) < 0.5, -1, 1) * (0.5 + evenly(index, 23))
  effects <- size * outer(probes$effect, c("disease", "CD4T", "age"), "==")
  causes <- cbind(0.015 * case, 0.15 * case * fractions[, "CD4T"], 5e-4 * (samples$age - 50))
  chip <- stats::rnorm(ceiling(n / 8), sd = 0.012)[(seq_len(n) - 1L) %/% 8L + 1L]
  pcs <- cbind(GPC1 = stats::rnorm(n, 0.6 * case), GPC2 = stats::rnorm(n))
  rownames(pcs) <- rownames(samples)
  shifts <- (index <= n_probes) * cbind(
    evenly(index, 29) < 0.2, 0.015 * size * (outer(index, c(59, 61), evenly) < 0.08)
  )
  beta <- tcrossprod(cbind(centroids, effects, shifts), cbind(fractions, causes, chip, pcs))
  beta <- pmin(pmax(beta + stats::rnorm(length(beta)) * (0.012 + 0.008 * evenly(index, 31)), 0), 1)
  dimnames(beta) <- list(probes$probe, rownames(samples))
  list(
    beta = beta, samples = samples, fractions = fractions, pcs = pcs, probes = probes,
    sets = invented_sets(probes)
  )
}

# Numbers spread evenly over (0, 1), which are the same in every call (Weyl's sequence).
evenly <- function(index, prime) (index * sqrt(prime)) %% 1

draw_blood <- function(case, age, types) {
  usual <- c(CD8T = 0.08, CD4T = 0.16, NK = 0.06, Bcell = 0.06, Mono = 0.08, Neu = 0.56)[types]
  logs <- log(draw_dirichlet(length(case), 30 * usual)) + outer(0.35 * case, types == "Neu") +
    outer(0.012 * (age - 50), (types == "NK") - (types == "CD8T"))
  colnames(logs) <- types
  exp(logs) / rowSums(exp(logs))
}

# Genes have from a few CpGs to some dozens, and a quarter of the CpGs have none.
invented_probes <- function(n_probes, markers) {
  index <- seq_len(n_probes + length(markers))
  effect <- cut(evenly(index, 37), c(0, 0.01, 0.015, 0.025, 1), c("disease", "CD4T", "age", "none"))
  gene <- sprintf("GENE%d", ceiling(length(index) / 6 * evenly(index, 41)^1.5))
  data.frame(
    probe = c(sprintf("sim%07d", seq_len(n_probes)), markers),
    chromosome = ceiling(22 * evenly(index, 43)^1.3), position = ceiling(1e8 * evenly(index, 47)),
    gene = ifelse(evenly(index, 53) < 0.25, NA, gene),
    effect = ifelse(index > n_probes, "none", as.character(effect))
  )
}

invented_sets <- function(probes) {
  genes <- unique(probes$gene[!is.na(probes$gene)])
  sets <- lapply(1:20, function(set) genes[evenly(seq_along(genes), set^2 + 59.5) < 0.04])
  changed <- intersect(probes$gene[probes$effect == "disease"], genes)
  sets[[1L]] <- union(changed[seq_along(changed) %% 2L == 1L], sets[[1L]])
  stats::setNames(sets, c("disease_genes", sprintf("other_%02d", 2:20)))
}
