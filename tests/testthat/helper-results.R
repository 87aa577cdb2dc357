# The t tests of two groups at `rows` CpGs, of which the first `hits` differ by about 0.05.
tested_cohort <- function(n = 80, rows = 400, hits = 40) {
  truth <- (seq_len(rows) <= hits) * rep_len(c(0.04, -0.05, 0.06), rows)
  se <- 0.06 / sqrt(n) * sqrt(stats::rchisq(rows, n - 2) / (n - 2))
  estimate <- truth + stats::rnorm(rows, sd = 0.06 / sqrt(n))
  p <- 2 * stats::pt(-abs(estimate / se), n - 2)
  data.frame(
    probe = sprintf("cg%08d", seq_len(rows)), estimate, se, t = estimate / se, p,
    fdr = stats::p.adjust(p, "BH")
  )
}

# The common effect of tables whose rows are in one order.
pooled_by_hand <- function(...) {
  total <- function(f) Reduce(`+`, lapply(list(...), f))
  total(function(x) x$estimate / x$se^2) / total(function(x) 1 / x$se^2)
}

saved_as_csv <- function(table, ..., env = parent.frame()) {
  path <- withr::local_tempfile(fileext = ".csv", .local_envir = env)
  utils::write.csv(table, path, ...)
  path
}
