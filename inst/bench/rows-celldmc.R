# CellDMC beside summary(lm()) for each CpG, which is what EpiDISH runs.

simulate_study <- function(cpgs, samples, types) {
  fractions <- proportions(matrix(rgamma(samples * types, 2), samples), 1)
  colnames(fractions) <- paste0("type", seq_len(types))
  case <- rep_len(0:1, samples)
  beta <- runif(cpgs * samples, -0.05, 0.05) + runif(cpgs, 0.1, 0.7)
  dim(beta) <- c(cpgs, samples)
  changed <- seq(1, cpgs, by = 100)
  beta[changed, ] <- beta[changed, ] + rep(0.3 * case * fractions[, 1], each = length(changed))
  rownames(beta) <- sprintf("cg%08d", seq_len(cpgs))
  list(beta = beta, case = case, fractions = fractions)
}

compare_celldmc <- function(job, study, target = NA, input = study$beta, ...) {
  force(input)
  design <- data.frame(study$fractions, study$fractions * study$case)
  some <- study$beta[seq_len(min(200, nrow(study$beta))), ]
  compare(
    job,
    function(threads) CellDMC(input, study$case, study$fractions, threads = threads, ...),
    function() apply(some, 1, function(y) summary(lm(y ~ . - 1, data = design))$coefficients),
    target,
    peer_share = nrow(some) / nrow(study$beta)
  )
}

with_missing <- function(study, share) {
  study$beta[sample.int(length(study$beta), share * length(study$beta))] <- NA
  study
}

study <- simulate_study(450000, 500, 12)
compare_celldmc("CellDMC, 450,000 x 500, 12 types", study, 700)

study <- simulate_study(100000, 500, 12)
compare_celldmc("CellDMC, 100,000 x 500, 12 types", study, 700)
compare_celldmc("The same, as a data frame", study, input = as.data.frame(study$beta))
compare_celldmc("The same, sorted", study, sort = TRUE)
compare_celldmc("The same, with 0.1% NA", with_missing(study, 0.001))
compare_celldmc("The same, with 5% NA", with_missing(study, 0.05), 700)
compare(
  "adjust_for_cells, 100,000 x 500, 12 types (peer: qr.resid)",
  function(threads) adjust_for_cells(study$beta, study$fractions, threads = threads),
  function() t(qr.resid(qr(study$fractions), t(study$beta))) + rowMeans(study$beta)
)
compare(
  "The same (peer: one copy of the matrix)",
  function(threads) adjust_for_cells(study$beta, study$fractions, threads = threads),
  function() study$beta + 0
)

compare_celldmc("CellDMC, 865,000 x 50, 7 types", simulate_study(865000, 50, 7))
compare_celldmc("CellDMC, 2,000 x 100, 3 types", simulate_study(2000, 100, 3))
