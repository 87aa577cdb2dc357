# Genome-wide p-values and their adjustment, computed in parallel.

# 2 * pt(-abs(t), df), as a plain vector. `df` is one number or one for each `t`; Inf gives the
# normal distribution.
two_sided_p <- function(t, df = Inf, threads = NULL) {
  rust(wrap__t_tails, t = as.double(t), df = as.double(df), runtime = runtime(threads))
}

# p.adjust(p, method), as a plain vector; for a list, of each of its vectors. Missing values are not
# counted as tests.
adjust_p <- function(p, method = "BH", threads = NULL) {
  if (!is.list(p)) {
    return(adjust_p(list(p), method, threads)[[1L]])
  }
  sets <- lapply(p, as.double)
  if (!method %in% c("BH", "fdr", "BY")) {
    return(lapply(sets, stats::p.adjust, method))
  }
  adjusted <- rust(wrap__benjamini_hochberg, sets = sets, runtime = runtime(threads))
  if (method == "BY") {
    adjusted <- lapply(adjusted, function(q) pmin(1, q * sum(1 / seq_len(sum(!is.na(q))))))
  }
  stats::setNames(adjusted, names(p))
}
