#' Correct the bias of type II probes
#'
#' Beta-mixture quantile normalisation (BMIQ; Teschendorff et al. 2013) maps the type II probes of
#' each sample onto the distribution of its type I probes. The numbers are those of ChAMP's version.
#'
#' Each type is fitted as a mixture of three beta distributions, by five rounds of EM on `n_probes`
#' of its probes. Unmethylated type II probes, and methylated ones above their mean, take the
#' quantiles of the same state of type I. The rest are stretched linearly between them. Type I
#' values are kept, except that 0, 1 and anything beyond them become the nearest other value of
#' their type.
#'
#' The probes to fit are ChAMP's draw, from its fixed seed; your random state is neither used nor
#' changed. Samples are independent, so with `path` a cohort is done a few at a time. Missing
#' values stay missing, and a sample gets the result that it would have on its observed probes
#' alone. A sample that cannot be fitted is `NA` throughout, with a warning. Give whole arrays: a
#' selection of probes does not have the distribution that the method assumes.
#'
#' @param x Beta values, probes in rows and samples in columns, in any form that [deconvolve()]
#'   takes.
#' @param type Each probe's design, as 1 and 2 or as `"I"` and `"II"`: a vector, named by probe or
#'   in the order of the rows; or a manifest of Illumina, minfi or sesame, as a table or a path. By
#'   default it is read from EPICv2 or MSA suffixes. Probes without a type are left as they are,
#'   and so is an ID without a suffix whose replicates in the manifest are of both types.
#' @param n_probes The number of probes of each type to fit (ChAMP's `nfit`), or all if there are
#'   fewer.
#' @param details Whether to return the fitted mixtures too.
#' @inheritParams deconvolve
#' @inheritParams adjust_for_cells
#' @return A matrix with the shape and names of `x`; with `path`, an `HDF5Matrix`. With `details`, a
#'   list of that (`beta`) and `fits`: a row for each sample, with the shapes `a` and `b` and the
#'   `share` of each state (`U`, `H`, `M`) and the two boundaries of each type, the `stretch` of the
#'   middle, and any `failure`.
#' @references Teschendorff et al. (2013), on beta-mixture quantile normalisation.
#' @examples
#' # One simulated array, whose type II probes are drawn towards the middle.
#' set.seed(1)
#' type <- rep(1:2, c(5000, 15000))
#' state <- sample(3, 20000, replace = TRUE, prob = c(0.4, 0.15, 0.45))
#' beta <- rbeta(20000, c(2, 4, 20)[state] + 2 * (type == 2), c(40, 4, 2)[state] + 2 * (type == 2))
#' corrected <- bmiq(beta, type)
#' rbind(
#'   before = tapply(beta[state == 3], type[state == 3], median),
#'   after = tapply(corrected[state == 3], type[state == 3], median)
#' )
#' @export
bmiq <- function(x, type = NULL, n_probes = 10000, scale = "auto", details = FALSE, path = NULL,
                 overwrite = FALSE, threads = NULL, assay = NULL) {
  n_probes <- check_number(n_probes, "n_probes", min = 100, whole = TRUE, finite = FALSE)
  details <- check_flag(details, "details")
  once_per_kind({
    data <- as_methylation(x, scale = scale, threads = threads, assay = assay)
    path <- result_path(path, overwrite, x, data, copies = 2 - is_usable_as_stored(data))
    rows <- rows_by_design(type, data)
    fitted <- list(failure = character())
    normalise <- function(some, label = NULL) {
      part <- normalise_samples(some, rows, n_probes, threads, label)
      fitted <<- list(
        fits = c(fitted$fits, part$fits),
        failure = c(fitted$failure, replace(part$failure, part$failure == "", NA))
      )
      # Before a file is put in place, as it is an error if every sample failed.
      if (length(fitted$failure) == data$n_samples) report_failures(fitted$failure, data)
      part
    }
    label <- "Normalising samples"
    beta <- if (is.null(path)) {
      whole <- normalise(data, label)
      warn_infinite(whole$infinite, data$arg)
      whole$values
    } else {
      write_blocks(path, overwrite, data, normalise, label, margin = 2L)
    }
    if (details) list(beta = beta, fits = fit_table(fitted$fits, fitted$failure, data)) else beta
  })
}

# list(values, failure, fits, infinite) for every sample of `data`.
normalise_samples <- function(data, rows, n_probes, threads, label) {
  values <- if (is_usable_as_stored(data)) data$values else all_values(data)
  summary <- summarise_columns(values)
  scales <- require_betas(sample_scales(values, summary, data), summary, data)
  values <- as_beta_values(values, summary, scales, data$arg, data$samples)
  run <- runtime(threads, label)
  counts <- rust(wrap__count_by_type, values = values, rows = rows, runtime = run)
  distinct <- unique(counts)
  result <- rust(
    wrap__normalise_types, values = values, rows = rows, draws = draw_probes(distinct, n_probes),
    chosen = match(counts, distinct), names = list(data$probes, data$samples), runtime = run
  )
  c(result, list(infinite = sum(summary[, "infinite"])))
}

# For each of `counts`, which of that many probes to fit.
draw_probes <- function(counts, n_probes) {
  if (all(counts <= n_probes)) {
    return(lapply(counts, seq_len))
  }
  kinds <- RNGkind()
  seed <- get0(".Random.seed", globalenv(), inherits = FALSE)
  on.exit(if (is.null(seed)) {
    suppressWarnings(do.call(RNGkind, as.list(kinds)))
    rm(".Random.seed", envir = globalenv())
  } else {
    assign(".Random.seed", seed, globalenv()) # nolint: object_name_linter.
    # This makes R read the restored kind.
    RNGkind()
  })
  lapply(counts, function(count) {
    set.seed(1234567L, kind = "Mersenne-Twister", sample.kind = "Rejection")
    if (count <= n_probes) seq_len(count) else sample.int(count, n_probes)
  })
}

report_failures <- function(failure, data) {
  failed <- which(!is.na(failure))
  if (length(failed) == 0L) {
    return(invisible())
  }
  (if (length(failed) == data$n_samples) abort else warn)(
    "bmiq",
    paste(
      "Cannot normalise %s: %s. Each needs unmethylated, intermediate and methylated probes of",
      "both types; check its quality, and `type`.%s"
    ),
    count_of(length(failed), "sample"),
    enumerate(sprintf("%s (%s)", labels_at(data$samples, failed), failure[failed])),
    if (length(failed) < data$n_samples) " Its values are NA." else ""
  )
}

fit_table <- function(numbers, failure, data) {
  fields <- c(
    outer(c("U", "H", "M"), c("a", "b", "share"), function(s, f) paste0(f, "_", s)), "low", "high"
  )
  names <- c(outer(fields, c("I", "II"), paste, sep = "_"), "stretch")
  data.frame(
    sample = data$samples %||% seq_len(data$n_samples),
    matrix(numbers, ncol = length(names), byrow = TRUE, dimnames = list(NULL, names)),
    failure = failure
  )
}
