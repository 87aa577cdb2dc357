# The EWAS beside limma, the meta-analysis beside metafor, and BMIQ beside its two dearest calls.

simulate_cohort <- function(cpgs, samples) {
  beta <- vapply(seq_len(samples), local({
    level <- runif(cpgs, 0.2, 0.8)
    spread <- 0.03 * exp(runif(cpgs, -1, 1))
    function(i) level + spread * runif(cpgs, -1, 1)
  }), numeric(cpgs))
  dimnames(beta) <- list(sprintf("cg%08d", seq_len(cpgs)), paste0("s", seq_len(samples)))
  covariates <- matrix(rnorm(samples * min(19, samples %/% 10)), samples)
  list(beta = beta, samples = data.frame(case = rep_len(0:1, samples), covariates))
}

# With missing values limma fits CpG by CpG, so a share of them is enough.
compare_ewas <- function(job, cohort, target = NA, input = cohort$beta, share = 1) {
  force(input)
  design <- model.matrix(~., cohort$samples)
  some <- if (share < 1) cohort$beta[seq_len(share * nrow(cohort$beta)), ] else input
  compare(
    job, function(threads) ewas(input, ~., cohort$samples, threads = threads),
    function() limma::eBayes(limma::lmFit(some, design)), target, share
  )
}

cohort <- simulate_cohort(100000, 1000)
compare_ewas("ewas, 100,000 x 1,000, 21 columns", cohort, 15)
cohort$beta[sample.int(length(cohort$beta), 1e5)] <- NA
compare_ewas("The same, with 0.1% NA", cohort, 40, share = 0.05)
compare_ewas("The same, as a data frame", cohort, input = as.data.frame(cohort$beta), share = 0.05)
compare_ewas("ewas, 865,000 x 20, 4 columns", simulate_cohort(865000, 20), 5)
rm(cohort)
compare_ewas("ewas, 20,000 x 10,000, 21 columns", simulate_cohort(20000, 10000), 5, share = 0.25)

cohort <- simulate_cohort(50000, 200)
compare(
  "ewas_fit, 50,000 x 200, 21 columns",
  function(threads) ewas_fit(cohort$beta, ~., cohort$samples, threads = threads),
  function() limma::lmFit(cohort$beta, model.matrix(~., cohort$samples))
)
on_disk <- HDF5Array::writeHDF5Array(cohort$beta, tempfile(), with.dimnames = TRUE, level = 0)
compare(
  "ewas, the same from HDF5 (peer: reading it)",
  function(threads) ewas(on_disk, ~., cohort$samples, threads = threads),
  function() as.matrix(on_disk)
)

# One band of chunks, in the layouts that HDF5Array gives to 866,000 probes, and then a chunk for
# each sample.
compare_layout <- function(job, samples, chunk = NULL) {
  if (is.null(chunk)) chunk <- HDF5Array::getHDF5DumpChunkDim(c(866000L, samples))
  path <- tempfile()
  on.exit(unlink(path))
  values <- matrix(round(runif(chunk[1] * samples), 3), ncol = samples)
  packed <- HDF5Array::writeHDF5Array(values, path, chunkdim = chunk, level = 1)
  rm(values)
  table <- data.frame(case = rep_len(0:1, samples))
  compare(
    job, function(threads) ewas(packed, ~case, table, threads = threads),
    function() as.matrix(packed), 0.8
  )
}
compare_layout("ewas, HDF5 chunks of 2,000 samples (peer: reading it)", 2000)
compare_layout("The same, 5,000 samples", 5000)
compare_layout("The same, a chunk for each of 60 samples", 60, c(866000, 1))
cohort$samples <- data.frame(case = 0:1, pair = gl(100, 2))
cohort$beta[sample.int(length(cohort$beta), 5e5)] <- NA
compare_ewas("ewas, 50,000 x 100 pairs, 5% NA", cohort, share = 0.004)

cohort <- simulate_cohort(10000, 700)
compare(
  "find_confounders, 10,000 x 700 (peer: eigen and svd)",
  function(threads) {
    find_confounders(cohort$beta, cohort$samples, n_components = 10, threads = threads)
  },
  function() {
    centred <- cohort$beta - rowMeans(cohort$beta)
    list(eigen(crossprod(scale(centred)), symmetric = TRUE), svd(centred, nu = 0))
  }
)

rows <- 200000
ids <- sprintf("cg%08d", seq_len(rows))
between <- rexp(rows, 1 / 0.004)
studies <- lapply(runif(15, 0.002, 0.008), function(size) {
  se <- size * exp(runif(rows, -0.3, 0.3))
  data.frame(probe = ids, estimate = rnorm(rows, 0.01, sqrt(se^2 + between^2)), se = se)
})
some <- lapply(c("estimate", "se"), function(name) sapply(studies, function(s) s[[name]][1:200]))
compare_meta <- function(job, studies, target = NA) {
  force(studies)
  compare(
    job, function(threads) meta_analyse(studies, threads = threads),
    function() for (i in 1:200) try(metafor::rma.uni(some[[1]][i, ], sei = some[[2]][i, ]), TRUE),
    target, 200 / rows
  )
}
compare_meta("meta_analyse, 200,000 CpGs, 15 studies, REML", studies, 500)
compare_meta(
  "The same, each study in its own order", lapply(studies, function(s) s[sample(rows), ])
)

# ChAMP's BMIQ takes about ten times as long as these calls, so 20 times its speed is twice theirs.
probes <- 800000
type <- sample(1:2, probes, replace = TRUE, prob = c(0.16, 0.84))
state <- sample(3, probes, replace = TRUE, prob = c(0.3, 0.15, 0.55))
pull <- 2 * (type == 2)
beta <- matrix(rbeta(probes * 16, c(2, 4, 20)[state] + pull, c(40, 4, 2)[state] + pull), probes)
outer_states <- function() {
  x <- beta[type == 2, 1]
  list(qbeta(pbeta(x[x < 0.25], 4, 42), 2, 40), qbeta(pbeta(x[x > 0.85], 22, 4), 20, 2))
}
compare(
  "bmiq, 800,000 x 16 (peer: ChAMP's pbeta and qbeta alone)",
  function(threads) bmiq(beta, type, threads = threads), outer_states, 2, 1 / 16
)
compare(
  "The same, one sample", local({
    one <- beta[, 1]
    function(threads) bmiq(one, type, threads = threads)
  }), outer_states, 2
)
