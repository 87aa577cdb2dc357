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
#              is among this many leading ones.
#   cluster    A BiocParallel back end among whose workers to share the rows.
# The result has an unnamed row or entry for each probe, and NA for what does not exist:
#   coefficients, unscaled   Probes x terms. The standard error is `unscaled * sigma`.
#   sigma, df, mean          Vectors. An exact fit, as of a constant probe, has sigma exactly 0.
#   slope, slope_se          Probes x outcomes: the probe's coefficient, with `df - 1` degrees of
#                            freedom.
# Its `kept` are the numbers of the columns kept when no value is missing.
fit_probes <- function(data, design, terms = seq_len(ncol(design)), samples = NULL, outcomes = NULL,
                       protected = 0L, threads = NULL, label = "Fitting CpGs", cluster = NULL) {
  model <- list(design, terms, samples, outcomes, protected)
  fit <- join_fits(scan_shares(data, cluster, fit_rows, model, threads, label))
  warn_infinite(fit$infinite, data$arg)
  for (field in c("coefficients", "unscaled")) {
    dimnames(fit$values[[field]]) <- list(NULL, colnames(design)[terms])
  }
  for (field in c("slope", "slope_se")) {
    dimnames(fit$values[[field]]) <- list(NULL, colnames(outcomes))
  }
  c(fit$values, list(kept = fit$kept))
}

fit_rows <- function(data, model, threads, label) {
  run <- runtime(threads, label)
  rust(.Call(wrap__fit_probes, do.call(linear_task, c(list(data), model, list(run))), run))
}

# The list of `scan(share, ...)` over the workers' shares of the rows; with no `cluster`, one share.
scan_shares <- function(data, cluster, scan, ...) {
  if (is.null(check_cluster(cluster))) {
    return(list(scan(data, ...)))
  }
  map_on(cluster, worker_shares(data, cluster), scan, ...)
}

# The rows of each worker. A share of data on disk is only a way to read it; any other is a copy,
# as the worker would otherwise be sent all the rows.
worker_shares <- function(data, cluster) {
  data$probes <- NULL
  chunk <- data$chunk_rows %||% 1
  size <- chunk * ceiling(data$n_probes / (chunk * BiocParallel::bpnworkers(cluster)))
  lapply(seq(1, data$n_probes, by = size), function(first) {
    share <- some_probes(data, first:min(first + size - 1, data$n_probes))
    share$chunk_rows <- data$chunk_rows
    if (is.null(data$chunk_rows)) share$values <- share$values(seq_len(share$n_probes))
    share
  })
}

# Each of `fits` has `values` by probe, a count of the `infinite`, and what all shares have alike.
join_fits <- function(fits) {
  fit <- fits[[1L]]
  if (length(fits) > 1L) {
    join <- function(...) if (is.matrix(..1)) rbind(...) else c(...)
    fit$values <- do.call(Map, c(list(join), lapply(fits, `[[`, "values")))
    fit$infinite <- sum_over(fits, "infinite")
  }
  fit
}

sum_over <- function(shares, field) Reduce(`+`, lapply(shares, `[[`, field))

# The arguments of fit_probes(), in the order and types that Rust takes.
linear_task <- function(data, design, terms = seq_len(ncol(design)), samples = NULL,
                        outcomes = NULL, protected = 0L, run = NULL) {
  check_design_size(nrow(design), ncol(design))
  samples <- as.integer(samples %||% seq_len(data$n_samples))
  outcomes <- outcomes %||% matrix(0, length(samples), 0L)
  storage.mode(design) <- "double"
  storage.mode(outcomes) <- "double"
  stopifnot(
    length(samples) > 0L, nrow(design) == length(samples), nrow(outcomes) == length(samples),
    ncol(design) > 0L, terms <= ncol(design), is.finite(design), is.finite(outcomes)
  )
  list(
    block_reader(data, run[[2L]]), as.integer(data$n_probes), samples, design,
    as.integer(terms), as.integer(protected), outcomes
  )
}

warn_infinite <- function(count, arg) {
  if (count > 0) {
    warn(
      "infinite",
      "`%s` has %s, taken as missing. A beta value of 0 or 1 gives an infinite M-value.",
      arg, count_of(count, "infinite value")
    )
  }
}

# The numbers of the columns that do not depend on those before them, by lm()'s rule.
independent_columns <- function(design) {
  check_design_size(nrow(design), ncol(design))
  storage.mode(design) <- "double"
  rust(.Call(wrap__independent_columns, design, runtime(1L)))
}

# A fit holds several copies of the design and its factor Q, and a few squares of its width.
check_design_size <- function(n, columns) {
  check_memory(
    8 * as.double(columns) * (5 * n + 2 * columns),
    sprintf("A model of %s for %s", count_of(columns, "coefficient"), count_of(n, "sample")),
    "Drop a factor or an interaction with many levels."
  )
}
