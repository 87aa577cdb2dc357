# The peer fits one lasso path for a CpG. Training fits and tunes 45 paths, validates five models,
# and also aligns its inputs and computes the LD.

peer <- new.env()
source(file.path(folder, "summary-peer.R"), local = peer)

train <- function(study, ...) {
  function(threads) {
    train_mwas(
      study$mqtl, study$ld, study$cohorts$tuning, study$cohorts$validation, ..., threads = threads
    )
  }
}

row <- function(what, problem, thresh, target = NA, study = problem$study) {
  force(study)
  compare(
    sprintf("train_mwas, %s; glmnet at %g", what, thresh), train(study),
    peer$glmnet_summary_path(problem, thresh), target, peer_share = 1 / nrow(study$cpgs)
  )
}

problem <- peer$invent_mqtl(500)
row("1 CpG of 500 SNPs", problem, 1e-10, 2)
row("1 CpG of 500 SNPs", problem, 1e-7, 2)

# One CpG's time depends much on its mQTLs, so here each side does ten more, one call for each.
draws <- replicate(10L, peer$invent_mqtl(500), simplify = FALSE)
paths <- lapply(draws, peer$glmnet_summary_path, 1e-10)
compare(
  "train_mwas, 10 other CpGs, one at a time; glmnet at 1e-10",
  function(threads) for (draw in draws) train(draw$study)(threads),
  function() for (path in paths) path(), target = 2
)
row("1 CpG of 2,000 SNPs", peer$invent_mqtl(2000), 1e-7)

# Ten times the CpGs, at the same density along ten times the genome.
for (cpgs in c(15, 150)) {
  population <- simulate_genotypes(n = 503, n_snps = 40 * cpgs, spacing = 4000)
  row(paste(cpgs, "CpGs of 500 SNPs"), problem, 1e-10, study = simulate_mwas(population, cpgs))
}
