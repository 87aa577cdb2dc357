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
  panel_row(job, sorted$beta, unname(sorted$cell_type), peer_types = 3)
}

sorted <- sorted_cells(c(6, 4, 6, 4, 4, 5, 4, 5, 5, 4, 6, 3), 675992)
beta <- sorted$beta
labels <- unname(sorted$cell_type)
panel_row("ConstructDNAmPanel, 675,992 x 56, 12 types", beta, labels, 50, peer_types = 3)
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
for (ranker in c("gss_both", "gss_combined", "t_both", "cohen_d", "anova_f", "minfi_both")) {
  compare(
    sprintf("build_panel, %s beside gss_hypo", ranker), by_ranker(ranker), by_ranker("gss_hypo"),
    0.67
  )
}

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
