# Mixtures of known composition, computed from profiles of pure cells.

# list(beta, fractions) for `n` mixtures, each of one random column of `profiles` for each type.
# `alpha` has the Dirichlet parameter of each type, in the order of their first appearance.
draw_mixtures <- function(profiles, cell_type, n, alpha, noise) {
  members <- split(seq_along(cell_type), factor(cell_type, unique(cell_type)))
  check_memory(
    8 * as.double(n) * (nrow(profiles) + 8 * length(members) + 16),
    sprintf("Simulating %s", count_of(n, "mixture")), "Mix fewer, or at fewer probes."
  )
  fractions <- draw_dirichlet(n, vapply(alpha, check_number, 0, "alpha", min = 1e-9))
  dimnames(fractions) <- list(sprintf("mix%0*d", nchar(n), seq_len(n)), names(members))

  donors <- vapply(members, function(m) m[sample.int(length(m), n, replace = TRUE)], integer(n))
  donors <- matrix(donors, n)
  beta <- vapply(seq_len(n), function(i) {
    mixed <- profiles[, donors[i, ], drop = FALSE] %*% fractions[i, ]
    pmin.int(pmax.int(mixed + stats::rnorm(nrow(profiles), sd = noise), 0), 1)
  }, numeric(nrow(profiles)))
  dim(beta) <- c(nrow(profiles), n)
  dimnames(beta) <- list(rownames(profiles), rownames(fractions))
  list(beta = beta, fractions = fractions)
}

# In logs, as Gamma(a) = Gamma(a + 1) U^(1/a), because a small alpha underflows to 0 / 0.
draw_dirichlet <- function(n, alpha) {
  shape <- rep(alpha, each = n)
  logs <- log(stats::rgamma(length(shape), shape + 1)) + log(stats::runif(length(shape))) / shape
  logs <- matrix(logs, n)
  draws <- exp(logs - logs[cbind(seq_len(n), max.col(logs, ties.method = "first"))])
  draws / rowSums(draws)
}

# Simulated values are clipped to [0, 1], which would hide any other scale.
check_beta_profiles <- function(profiles, arg) {
  summary <- if (length(profiles) > 0L) pooled(summarise_columns(profiles))
  valid <- !is.null(summary) && identical(scale_of(summary), "beta") &&
    summary[, "infinite"] == 0 && !has_strays(summary)
  if (!valid) {
    abort(
      "scale", "`%s` must hold beta values, between 0 and 1, or NA. Convert any other scale.", arg
    )
  }
  profiles
}

# Mixtures of the panel's types, from one of their samples each.
mix_samples <- function(values, cells, count, noise) {
  used <- which(cells$labels %in% cells$types)
  values <- values[, used, drop = FALSE]
  if (!identical(scale_of(pooled(summarise_columns(values))), "beta")) {
    abort("scale", "Mixtures can only be computed from beta values. Declare the `scale` of `x`.")
  }
  labels <- cells$labels[used]
  alpha <- rep(1, length(unique(labels)))
  draw_mixtures(check_beta_profiles(values, "x"), labels, count, alpha, noise)
}
