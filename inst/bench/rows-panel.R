# Panel building, beside the steps that EpiDISH takes for each cell type.

peer_panel <- function(beta, labels, types = unique(labels), n = 100) {
  lapply(types, function(type) {
    own <- which(labels == type)
    rest <- which(labels != type)
    t <- genefilter::fastT(beta, own, rest, var.equal = FALSE)$z
    p <- p.adjust(2 * pt(-abs(t), ncol(beta) - 2), "BH")
    gap <- matrixStats::rowMins(beta[, rest]) - matrixStats::rowMaxs(beta[, own])
    effect <- abs(rowMeans(beta[, own]) - rowMeans(beta[, rest]))
    eligible <- which(p < 0.05 & t < 0)
    top <- head(eligible[order(-gap[eligible])], n)
    data.frame(gap[top], effect[top], t[top], p[top])
  })
}

# The peer does the same work for every type, so it is timed on `peer_types` of them. It takes
# only a `plain` matrix with no missing values.
panel_row <- function(job, x, labels, target = NA, peer_types = 1, plain = x) {
  force(x)
  types <- unique(labels)
  info <- data.frame(CellType = labels)
  compare(
    job, function(threads) ConstructDNAmPanel(x, info, types, threads = threads),
    function() peer_panel(plain, labels, head(types, peer_types)),
    target, peer_types / length(types)
  )
}

# Each type has `markers` probes of its own, hidden among the rest.
sorted_cells <- function(sizes, probes, markers = 50) {
  types <- length(sizes)
  low <- diag(types)[rep(seq_len(types), markers), ] * runif(types * markers, 0.2, 0.8)
  centroids <- matrix(
    0.9 - low, ncol = types, dimnames = list(paste0("cg", seq_len(nrow(low))), NULL)
  )
  simulate_sorted_cells(centroids, sizes, probes - nrow(centroids))
}

for (sizes in list(c(20, 18, 18), rep(3, 19))) {
  sorted <- sorted_cells(sizes, 1e5)
  job <- sprintf("ConstructDNAmPanel, 100,000 probes, %d types", length(sizes))
  panel_row(job, sorted$beta, unname(sorted$cell_type))
}

sorted <- sorted_cells(c(6, 4, 6, 4, 4, 5, 4, 5, 5, 4, 6, 3), 675992)
beta <- sorted$beta
labels <- unname(sorted$cell_type)
panel_row("ConstructDNAmPanel, 675,992 x 56, 12 types", beta, labels, 50)
panel_row("  2,000 probes", beta[1:2000, ], labels, peer_types = 12)
panel_row("  a data frame", as.data.frame(beta), labels, plain = beta)
holes <- replace(beta, sample.int(length(beta), 0.001 * length(beta)), NA)
complete <- holes[!matrixStats::rowAnyNAs(holes), ]
panel_row("  0.1% missing (5% of probes)", holes, labels, plain = complete)
rm(holes, complete)

# Here the peer is the default ranker, and a ratio of 0.67 means 1.5 times its time.
by_ranker <- function(ranker) {
  function(threads = 1L) build_panel(beta, labels, ranker = ranker, threads = threads)
}
for (ranker in c("gss_both", "t_both", "anova_f")) {
  compare(
    sprintf("build_panel, %s beside gss_hypo", ranker), by_ranker(ranker), by_ranker("gss_hypo"),
    0.67
  )
}

# These have no peer either. Each needs at least the one pass that build_panel() makes.
info <- data.frame(CellType = labels)
rankers <- c("gss_hypo", "t_both")
annotation <- data.frame(probe = rownames(beta), context = sample(letters[1:6], nrow(beta), TRUE))
built <- suppressMessages(by_ranker("gss_hypo")())
others <- list(
  CandidateDMRFinder.v2 = function(threads) {
    CandidateDMRFinder.v2(unique(labels), beta, info, threads = threads)
  },
  sample_purity = function(threads) sample_purity(beta, labels, threads = threads),
  marker_scores = function(threads) marker_scores(beta, labels, threads = threads),
  marker_enrichment = function(threads) marker_enrichment(built, annotation),
  `compare_panels, 4 in 3 folds` = function(threads) {
    compare_panels(beta, labels, rankers, c(20, 50), threads = threads)
  },
  `compare_rank_windows, 20 in 3 folds` = function(threads) {
    compare_rank_windows(beta, labels, n_windows = 10, threads = threads)
  }
)
for (name in names(others)) {
  compare(paste0(name, ", beside build_panel"), others[[name]], by_ranker("gss_hypo"))
}

# The peer cross-validates one alpha of the ten.
few <- sorted_cells(rep(5, 12), 5000, markers = 100)
pool <- rownames(as.matrix(suppressMessages(build_panel(few$beta, few$cell_type, 100, "t_both"))))
compare(
  "build_panel, elastic net, pool of 1,200 (cv.glmnet)",
  function(threads) {
    build_panel(few$beta, few$cell_type, 50, "elastic_net", n_candidates = 100, threads = threads)
  },
  function() {
    glmnet::cv.glmnet(
      t(few$beta[pool, ]), few$cell_type,
      family = "multinomial", alpha = 0.5, nlambda = 25, foldid = rep(1:3, 20)
    )
  },
  peer_share = 0.1
)
compare(
  "simulate_sorted_cells, 100,000 x 36, beside rnorm",
  function(threads) simulate_sorted_cells(n_background = 1e5 - 600), function() rnorm(36e5)
)

# One site in a hundred has a replicate probe.
site <- seq_len(nrow(beta)) - seq_len(nrow(beta)) %/% 100
suffixed <- `rownames<-`(beta, sprintf("cg%08d_TC2%d", site, 1 + duplicated(site)))
compare(
  "build_panel, EPICv2 IDs beside plain ones",
  function(threads) suppressMessages(build_panel(suffixed, labels, threads = threads)),
  by_ranker("gss_hypo")
)
rm(suffixed)

if (requireNamespace("HDF5Array", quietly = TRUE)) {
  stored <- HDF5Array::writeHDF5Array(beta, level = 0, with.dimnames = TRUE)
  compare(
    "build_panel from HDF5, beside reading it all",
    function(threads) build_panel(stored, labels, threads = threads), function() as.matrix(stored)
  )
}
