blood <- as.matrix(get_panel("blood6_epic"))

# Simulated mixtures of `panel`, the same on every call.
some_mixtures <- function(n = 6, panel = blood, noise = 0.03, seed = 1) {
  withr::with_seed(seed, simulate_mixtures(panel, n, noise = noise))$beta
}

epidish_methods <- c("RPC", "CBS", "CP")

fractions_by <- function(method, beta, panel = blood, ...) epidish(beta, panel, method, ...)$estF

# `disguised` gives the fractions of `clean` in every method, with just the conditions of `kinds`.
expect_same_fractions <- function(disguised, clean, kinds = character(), panel = blood, ...) {
  for (method in epidish_methods) {
    seen <- with_conditions(fractions_by(method, disguised, panel, ...))
    expect_close(seen$value, fractions_by(method, clean), if (method == "CBS") 1e-6 else 1e-12)
    testthat::expect_setequal(seen$classes, sprintf("epiprism_%s", kinds))
    testthat::expect_length(seen$classes, length(kinds))
  }
}

as_m_values <- function(beta) log2(beta / (1 - beta))
