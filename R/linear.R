# The per-probe linear-model engine.

# Least squares of every row of `data`, from as_methylation(), on one design, in one pass and
# without a copy. A non-finite value removes that sample for that probe alone.
#   design     A finite matrix with a row for each of `samples`. A column that depends on those
#              before it is dropped, as by lm(), and again for each probe with missing values.
#   terms      The numbers of the columns whose coefficients are wanted.
#   samples    The numbers of the columns of `data` to use, in the order of the design's rows.
#   outcomes   A finite matrix with the design's rows. Each column is regressed on the design and
#              the probe.
#   protected  A term has no estimate where it would absorb the effect of a dropped column that
#              is among this many leading ones. As in limma, a probe with no residual is exempt.
#   cluster    A BiocParallel back end among whose workers to share the rows.
# The result has an unnamed row or entry for each probe, and NA for what does not exist:
#   coefficients, unscaled   Probes x terms. The standard error is `unscaled * sigma`.
#   sigma, df, mean          Vectors. An exact fit, as of a constant probe, has sigma exactly 0.
#   slope, slope_se          Probes x outcomes: the probe's coefficient, with `df - 1` degrees of
#                            freedom.
# Its `kept` are the numbers of the columns kept when no value is missing, and its `scale` is
# that of the data, from check_scales().
fit_probes <- function(data, design, terms = seq_len(ncol(design)), samples = NULL, outcomes = NULL,
                       protected = 0L, threads = NULL, label = "Fitting CpGs", cluster = NULL) {
  task <- linear_task(design, terms, samples, outcomes, protected, protect_saturated = FALSE)
  shares <- scan_shares(data, cluster, fit_rows, task, threads, label)
  scale <- review_pass(shares, data, task$samples)$scale
  fit <- join_fits(shares)
  for (field in c("coefficients", "unscaled")) {
    dimnames(fit[[field]]) <- list(NULL, colnames(design)[terms])
  }
  for (field in c("slope", "slope_se")) {
    dimnames(fit[[field]]) <- list(NULL, colnames(outcomes))
  }
  c(fit, list(kept = shares[[1L]]$kept, scale = scale))
}

fit_rows <- function(data, task, threads, label) {
  linear_pass(wrap__fit_probes, data, task, threads, label)
}

# One pass of a Rust `routine` that takes a linear_task(), and further arguments by name.
linear_pass <- function(routine, data, task, threads, label, ...) {
  run <- runtime(threads, label)
  run_pass(data, function(read, blocks) {
    rust(routine, task = task, reader = read, probes = data$n_probes, runtime = run, ...)
  }, run$progress)
}

# The `values` by probe of several shares or blocks, as one.
join_fits <- function(fits) {
  values <- lapply(fits, `[[`, "values")
  join <- function(...) if (is.matrix(..1)) rbind(...) else c(...)
  if (length(fits) == 1L) values[[1L]] else do.call(Map, c(list(join), values))
}

# The model of fit_probes(), in the types that Rust takes.
linear_task <- function(design, terms = seq_len(ncol(design)), samples = NULL, outcomes = NULL,
                        protected = 0L, protect_saturated = TRUE) {
  check_design_size(nrow(design), ncol(design))
  samples <- as.integer(samples %||% seq_len(nrow(design)))
  outcomes <- outcomes %||% matrix(0, length(samples), 0L)
  storage.mode(design) <- "double"
  storage.mode(outcomes) <- "double"
  stopifnot(
    length(samples) > 0L, nrow(design) == length(samples), nrow(outcomes) == length(samples),
    ncol(design) > 0L, terms <= ncol(design), is.finite(design), is.finite(outcomes)
  )
  list(
    samples = samples, design = design, terms = as.integer(terms), outcomes = outcomes,
    protected = protected, protect_saturated = protect_saturated
  )
}
