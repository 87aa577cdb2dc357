# IDOL, beside a quadratic programme for each left-out probe and mixture and an lm() for each type.

# One iteration, leaving out only the first `probes` of the library.
peer_iteration <- function(centroids, mixtures, percent, size, probes) {
  library <- sample.int(nrow(centroids), size, prob = rep(1, nrow(centroids)))
  types <- ncol(centroids)
  lapply(seq_len(probes), function(left_out) {
    x <- centroids[library[-left_out], ]
    y <- mixtures[library[-left_out], ]
    gram <- crossprod(x)
    estimates <- 100 * t(vapply(seq_len(ncol(y)), function(j) {
      quadprog::solve.QP(gram, crossprod(x, y[, j]), diag(types))$solution
    }, numeric(types)))
    r2 <- vapply(
      seq_len(types), function(k) summary(lm(estimates[, k] ~ percent[, k]))$r.squared, 0
    )
    c(sqrt(sum((estimates - percent)^2) / types), mean(r2))
  })
}

idol_row <- function(job, panel, count, size, mixtures, target = NA, alpha = 1, missing = 0,
                     iterations = 100) {
  sorted <- simulate_sorted_cells(panel, n = 4, n_background = 5 * count)
  info <- data.frame(CellType = sorted$cell_type)
  types <- unique(info$CellType)
  found <- CandidateDMRFinder.v2(types, sorted$beta, info, M = ceiling(count / length(types)))
  found$candidateSet <- sample(found$candidateSet, count)
  centroids <- found$coefEsts[found$candidateSet, ]
  mixed <- simulate_mixtures(sorted$beta[found$candidateSet, ], mixtures, sorted$cell_type, alpha)
  percent <- 100 * mixed$fractions[, types]
  beta <- replace(mixed$beta, runif(length(mixed$beta)) < missing, NA)
  compare(
    job, function(threads) IDOLoptimize(found, beta, percent, size, iterations, threads),
    function() peer_iteration(centroids, mixed$beta, percent, size, 25),
    target, 25 / size / iterations
  )
}

idol_row(
  "IDOLoptimize, 1,200 of 3,535, 12 mixtures, 500 iterations", "blood12_epic", 3535, 1200, 12, 600,
  iterations = 500
)
idol_row("  100 iterations: many fractions at 0", "blood12_epic", 3535, 1200, 12, alpha = 0.2)
idol_row("  100 iterations: 5% missing", "blood12_epic", 3535, 1200, 12, missing = 0.05)
idol_row("  100 iterations: 300 of 1,800, 6 types, 6 mixtures", "blood6_epic", 1800, 300, 6)
idol_row("  100 iterations: 100 mixtures", "blood12_epic", 3535, 1200, 100)

sorted <- simulate_sorted_cells(n = 4)
candidates <- CandidateDMRFinder.v2(
  unique(sorted$cell_type), sorted$beta, data.frame(CellType = sorted$cell_type)
)
mixed <- simulate_mixtures(sorted$beta, 12, sorted$cell_type)
sizes <- c(250, 500, 750)
compare(
  "scan_idol_sizes, 3 sizes, beside their IDOLoptimize calls",
  function(threads) scan_idol_sizes(candidates, mixed, mixed, sizes, 100, threads = threads),
  function() {
    for (size in sizes) IDOLoptimize(candidates, mixed$beta, 100 * mixed$fractions, size, 100, 1)
  }
)
