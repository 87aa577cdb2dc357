# EpiDISH is not needed: each peer is a loop over the routine that EpiDISH calls.

# Fifty hypomethylated markers a type, of uneven strength.
invent_panel <- function(types, markers = 600) {
  centroids <- matrix(runif(markers, 0.7, 0.9) + rnorm(markers * types, sd = 0.03), markers)
  centroids[cbind(seq_len(markers), seq_len(markers) %% types + 1L)] <- runif(markers, 0.05, 0.5)
  dimnames(centroids) <- list(sprintf("cg%08d", sample(9e6, markers)), paste0("type", 1:types))
  pmin(centroids, 1)
}

# The rows are shuffled, so that no call can skip the matching.
invent_samples <- function(panel, n, missing = 0) {
  beta <- simulate_mixtures(panel, n, noise = 0.03)$beta[sample(nrow(panel)), , drop = FALSE]
  replace(beta, runif(length(beta)) < missing, NA)
}

peers <- list(
  RPC = function(y, ref) summary(MASS::rlm(y ~ ref, maxit = 50)),
  CBS = function(y, ref) {
    for (nu in c(0.25, 0.5, 0.75)) {
      e1071::svm(ref, y, type = "nu-regression", kernel = "linear", nu = nu)
    }
  }
)

run_peer <- function(method, beta, panel) {
  beta <- beta[match(rownames(panel), rownames(beta)), , drop = FALSE]
  if (method != "CP") {
    return(for (j in seq_len(ncol(beta))) peers[[method]](beta[, j], panel))
  }
  gram <- crossprod(panel)
  bounds <- cbind(-1, diag(ncol(panel)))
  limits <- c(-1, numeric(ncol(panel)))
  for (j in seq_len(ncol(beta))) {
    y <- beta[, j]
    if (anyNA(y)) {
      seen <- panel[!is.na(y), ]
      quadprog::solve.QP(crossprod(seen), crossprod(seen, y[!is.na(y)]), bounds, limits)
    } else {
      quadprog::solve.QP(gram, crossprod(panel, y), bounds, limits)
    }
  }
}

row <- function(method, what, beta, panel, target = NA, given = beta) {
  timed <- min(ncol(beta), c(RPC = 200, CBS = 4, CP = Inf)[[method]])
  part <- if (timed < ncol(beta)) beta[, seq_len(timed)] else beta
  compare(
    paste0(method, ", ", what),
    function(threads) epidish(given, panel, method, threads = threads),
    function() run_peer(method, part, panel),
    target, timed / ncol(beta)
  )
}

panel <- invent_panel(12)
beta <- invent_samples(panel, 2000)
targets <- c(RPC = 50, CBS = 150, CP = 4)
for (method in names(targets)) {
  row(method, "600 x 12, 2,000 samples", beta, panel, targets[[method]])
}

array <- matrix(runif(865859 * 100), 865859, dimnames = list(sprintf("cg1%07d", 1:865859), NULL))
markers <- sample(nrow(array), nrow(panel))
rownames(array)[markers] <- rownames(beta)
array[markers, ] <- beta[, 1:100]
row("RPC", "865,859 x 100", array, panel, 25)
rm(array)

patchy <- invent_samples(panel, 500, missing = 0.05)
for (method in names(targets)) {
  row(method, "500 samples, 5% missing", patchy, panel)
  row(method, "1 sample", beta[, 1L, drop = FALSE], panel)
}
row("CP", "10 samples", beta[, 1:10], panel)
for (types in c(3, 19)) {
  other <- invent_panel(types)
  row("RPC", sprintf("600 x %d, 2,000 samples", types), invent_samples(other, 2000), other)
}
row("RPC", "2,000 samples in a data frame", beta, panel, given = as.data.frame(beta))
experiment <- SummarizedExperiment::SummarizedExperiment(list(Beta = beta))
row("RPC", "2,000 samples in a SummarizedExperiment", beta, panel, given = experiment)
row(
  "RPC", "2,000 samples in HDF5", beta, panel,
  given = HDF5Array::writeHDF5Array(beta, with.dimnames = TRUE)
)
row("RPC", "600 x 12, 20,000 samples", invent_samples(panel, 20000), panel)

# The weighted method uses more markers than RPC, so its peer is our own RPC on as many.
sorted <- simulate_sorted_cells(panel, n = 5, n_background = 5000)
built <- suppressMessages(build_panel(sorted$beta, sorted$cell_type))
donors <- simulate_sorted_cells(panel, n = 5, n_background = 5000)
mixed <- simulate_mixtures(donors$beta, 2000, donors$cell_type)$beta
compare(
  sprintf("Weighted against our RPC, %d x 12, 2,000 samples", nrow(built$variation$centroids)),
  function(threads) deconvolve(mixed, built, "weighted", threads = threads),
  function() deconvolve(mixed, built$variation$centroids, "rpc", threads = 1),
  target = 0.33
)

fine <- invent_panel(7)
both <- rbind(beta, invent_samples(fine, 2000))
compare(
  "hepidish, 12 and 7 types, 2,000 samples",
  function(threads) hepidish(both, panel, fine, 1, threads = threads),
  function() lapply(list(panel, fine), run_peer, method = "RPC", beta = both[, 1:100]),
  peer_share = 100 / 2000
)
compare(
  "projectCellType_CP, 600 x 12, 2,000 samples",
  function(threads) projectCellType_CP(beta, panel, lessThanOne = TRUE, threads = threads),
  function() run_peer("CP", beta, panel)
)

# What is made from fractions has no peer, so it stands beside the fit that it follows.
blood <- simulate_mixtures("blood12_epic", 20000)
fit_blood <- function() deconvolve(blood$beta, "blood12_epic", threads = 1)
fit <- fit_blood()
total <- runif(20000, 4, 10)
after <- list(
  confint = function(threads) confint(fit),
  immune_profile = function(threads) immune_profile(fit, total),
  panel_accuracy = function(threads) panel_accuracy(fit, blood$fractions)
)
for (name in names(after)) {
  compare(paste0(name, ", 20,000 samples, beside their fit"), after[[name]], fit_blood)
}
compare(
  "simulate_mixtures, 240 x 10,000, beside rnorm",
  function(threads) simulate_mixtures("blood12_epic", 10000), function() rnorm(240 * 10000)
)
