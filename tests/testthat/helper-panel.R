# Sorted cells of a few invented types, with markers of every strength in both directions.
toy_cells <- function(sizes = c(A = 4, B = 3, C = 5), probes = 600, seed = 1, sd = 0.03) {
  withr::local_seed(seed)
  labels <- rep(names(sizes), sizes)
  means <- matrix(stats::runif(probes, 0.4, 0.6), probes, length(sizes))
  marked <- cbind(seq_len(probes / 2), seq_len(probes / 2) %% length(sizes) + 1L)
  means[marked] <- means[marked] + stats::runif(probes / 2, -0.35, 0.35)
  beta <- means[sample.int(probes), match(labels, names(sizes))]
  beta <- beta + stats::rnorm(length(beta), sd = sd * stats::runif(probes, 0.2, 1.5))
  dimnames(beta) <- list(sprintf("cg%06d", seq_len(probes)), paste0(labels, sequence(sizes)))
  list(beta = beta, labels = labels, info = data.frame(CellType = labels), types = names(sizes))
}

# One type against the rest, straight from the formulas.
plain_scores <- function(beta, own, pooled = FALSE, satterthwaite = TRUE) {
  a <- beta[, own, drop = FALSE]
  b <- beta[, !own, drop = FALSE]
  squares <- function(x) rowSums((x - rowMeans(x))^2)
  extreme <- function(x, pick) do.call(pick, unname(asplit(x, 2L)))
  s <- sqrt((squares(a) + squares(b)) / (ncol(beta) - 2))
  u <- squares(a) / (ncol(a) - 1) / ncol(a)
  v <- squares(b) / (ncol(b) - 1) / ncol(b)
  difference <- rowMeans(a) - rowMeans(b)
  t <- difference / if (pooled) s * sqrt(1 / ncol(a) + 1 / ncol(b)) else sqrt(u + v)
  df <- (u + v)^2 / (u^2 / (ncol(a) - 1) + v^2 / (ncol(b) - 1))
  data.frame(
    hypo = as.vector(extreme(b, pmin) - extreme(a, pmax)),
    hyper = as.vector(extreme(a, pmin) - extreme(b, pmax)),
    difference = difference, t = t, d = difference / s,
    p = 2 * stats::pt(-abs(t), if (pooled || !satterthwaite) ncol(beta) - 2 else df)
  )
}

best_of <- function(scores, score, eligible, n) {
  utils::head(rownames(scores)[eligible][order(-score[eligible])], n)
}

markers_of <- function(panel) {
  split(panel$markers$probe, factor(panel$markers$cell_type, colnames(as.matrix(panel))))
}

stored_panel_inputs <- function() readRDS(stored_path("expected", "panels.rds"))$inputs
