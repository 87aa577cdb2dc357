# Panel building, beside the steps that EpiDISH takes for each cell type.

peer_panel <- function(beta, labels, types = unique(labels), n = 100) {
  if (anyNA(beta)) beta <- beta[!matrixStats::rowAnyNAs(beta), ]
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

# The peer does the same work for every type, so on a whole array it is timed on `peer_types`.
panel_row <- function(job, x, labels, target = NA, peer_types = 1, as_matrix = identity) {
  types <- unique(labels)
  info <- data.frame(CellType = labels)
  compare(
    job, function(threads) ConstructDNAmPanel(x, info, types, threads = threads),
    function() peer_panel(as_matrix(x), labels, head(types, peer_types)),
    target, peer_types / length(types)
  )
}

sizes <- c(6, 4, 6, 4, 4, 5, 4, 5, 5, 4, 6, 3)
sorted <- simulate_sorted_cells(
  "blood12_epic", sizes, 675992 - nrow(as.matrix(get_panel("blood12_epic")))
)
beta <- sorted$beta
labels <- unname(sorted$cell_type)
rm(sorted)

panel_row("ConstructDNAmPanel, 675,992 x 56, 12 types", beta, labels, 50, peer_types = 4)
panel_row("  3 types", beta, rep(c("a", "b", "c"), c(20, 18, 18)))
panel_row("  19 types", beta, letters[c(rep(1:18, each = 3), 19, 19)])
panel_row("  2,000 probes", beta[1:2000, ], labels, peer_types = 12)
panel_row(
  "  a data frame", as.data.frame(beta), labels, peer_types = 2, as_matrix = function(x) beta
)
holes <- replace(beta, sample.int(length(beta), 0.001 * length(beta)), NA)
panel_row("  0.1% missing (5% of probes)", holes, labels, peer_types = 2)
rm(holes)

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

if (requireNamespace("HDF5Array", quietly = TRUE)) {
  stored <- HDF5Array::writeHDF5Array(beta, level = 0, with.dimnames = TRUE)
  compare(
    "build_panel from HDF5, beside reading it all",
    function(threads) build_panel(stored, labels, threads = threads), function() as.matrix(stored)
  )
}
