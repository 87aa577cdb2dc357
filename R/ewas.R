#' Epigenome-wide association study
#'
#' Regresses every CpG on the variables of a formula, and tests one coefficient with the moderated t
#' of Smyth (2004). The numbers are those of limma's `lmFit()` and `eBayes()` (from limma 3.61.8,
#' with `legacy = TRUE`).
#'
#' @section Variables:
#' A variable is a column of `data`, or else an object where the formula was written. So the result
#' of [deconvolve()] or [epidish()], or a matrix of scores or components, goes into the formula as
#' it is, and so does a table of covariates. Tables and objects are matched to the samples of `x` by
#' name, and a column such as `table$age` by the names of its table; [sample-matching] has the
#' rules.
#'
#' A character column is a factor, and each level is compared with the first in alphabetical order.
#' Numbered batches, such as `plate` from 1 to 6, and chip barcodes are factors too. For paired
#' samples, add the donor. A sample with a missing, blank or infinite variable is left out. Codes
#' such as -9, and measurements that are held as text, are refused; see [covariate-coding].
#'
#' With an interaction, as in `~ disease * age`, the coefficient of `disease` is its effect at age
#' 0, as in [lm()], and a warning says so. Write `~ disease * scale(age)` for the effect at the mean
#' age.
#'
#' A name with spaces or other odd characters goes between backticks in the formula, as anywhere in
#' R; `term` takes it with or without them.
#'
#' Collinear columns, such as the last of the cell fractions, are dropped from the design, and the
#' result lists them. If the tested term is collinear with the covariates, nothing can be learnt of
#' it, and the call stops.
#'
#' @section Missing values:
#' A missing value removes that sample for that CpG alone. Where the remaining samples confound the
#' tested term with a covariate, the CpG's results are `NA`; limma would drop the covariate. A CpG
#' with too few samples to leave a residual is fitted, as by limma, on the leading columns, and
#' tested with the prior variance: filter out such CpGs first.
#'
#' @param x Methylation values, CpGs in rows and samples in columns, in any form that [deconvolve()]
#'   takes. Beta values and M-values are both used as they are, but a mixture of scales among the
#'   samples is refused, as is a code such as -999 in place of `NA`. A `DelayedMatrix` is read once,
#'   in blocks; chunks that are too tall for memory pass through a file in [tempdir()].
#' @param formula A formula with nothing on its left, such as `~ disease + age + fractions`.
#' @param data A table with a row for each sample, and their names as row names or in a column, or
#'   the path of one. By default, the sample table of a `SummarizedExperiment`, an
#'   `ExpressionSet` or a GEO series matrix.
#' @param term The term or the coefficient to test, such as `"smoking"` or `"smokingformer"`. By
#'   default, the first in the formula.
#' @param moderated `FALSE` gives the ordinary t test of [lm()].
#' @param BPPARAM A BiocParallel back end, to share the CpGs among processes or machines. Workers
#'   read their own rows of a file-backed `x`; other forms are copied to them.
#' @param subset The samples to use: a condition on the variables, such as `sex == "F"`, or the
#'   names or numbers of columns of `x`. Numbers are refused where they could as well count the
#'   rows of a `data` in another order. The data are not copied.
#' @param absent What to do with samples of `x` that a table lacks. By default they are an error, as
#'   they may be misspelt; `"drop"` leaves them out, and so does a `subset`.
#' @inheritParams deconvolve
#' @return `ewas()` gives a data frame of class [epiprism_ewas], with a row for each row of `x`, in
#'   order: `probe`, `estimate` (in the units of `x`), `se`, `t`, `p` and `fdr`
#'   (Benjamini-Hochberg), and then `contrast` and `scale`, which say what was estimated.
#'
#'   `ewas_fit()` gives what `limma::lmFit()` would: an `MArrayLM` with every coefficient, for
#'   limma's `contrasts.fit()`, `eBayes()`, `treat()` and `topTable()`. It needs limma.
#' @seealso [inflation()], [plot_qq()], [replicate_ewas()], [meta_analyse()], [ewas_enrichment()],
#'   [find_confounders()], and [CellDMC()] for effects within cell types.
#' @references Smyth (2004), on the moderated t.
#' @examples
#' set.seed(1)
#' study <- simulate_ewas(n = 120, n_probes = 1000)
#' cells <- deconvolve(study$beta, "blood6_epic")
#' inflation(ewas(study$beta, ~ disease + age, study$samples))
#' ewas(study$beta, ~ disease + age + cells + study$pcs, study$samples)
#'
#' if (requireNamespace("limma", quietly = TRUE)) {
#'   fit <- ewas_fit(study$beta, ~ disease + age + fraction_covariates(cells), study$samples)
#'   limma::topTable(limma::eBayes(fit), "age", number = 3)
#' }
#' @export
ewas <- function(x, formula, data = NULL, term = NULL, moderated = TRUE, threads = NULL,
                 BPPARAM = NULL, assay = NULL, # nolint: object_name_linter.
                 subset = NULL, absent = c("stop", "drop")) {
  moderated <- check_flag(moderated, "moderated")
  subset <- as_subset(substitute(subset), parent.frame())
  once_per_kind({
    values <- as_methylation(x, threads = threads, assay = assay, want = "as_is")
    tests <- test_term(
      with_absent(values, absent, subset), formula, data %||% own_sample_table(x), subset, term,
      moderated, threads, BPPARAM
    )
    probe <- values$probes %||% as.character(seq_len(values$n_probes))
    new_tests(list(probe = probe), tests, "ewas")
  })
}

# The test of one coefficient in every row of `data`: the `columns` of the result, the `samples`
# used, each row's residual `df`, and what the `study` was.
test_term <- function(data, formula, table, subset, term, moderated, threads = NULL,
                      cluster = NULL) {
  model <- study_design(formula, table, data, subset)
  tested <- tested_coefficient(model, term)
  aliased <- report_aliased(model)
  fit <- fit_term(data, model, tested$column, threads, cluster)
  prior <- if (moderated) variance_prior(fit, threads) else no_prior
  tests <- t_tests(fit, prior, threads)
  list(
    columns = c(fit["estimate"], tests, list(fdr = adjust_p(tests$p, "BH", threads))),
    samples = model$samples, df = fit$df,
    study = list(
      term = tested$name, levels = tested$levels, where = tested$where, rows = data$n_probes,
      samples = length(model$samples), left_out = data$n_samples - length(model$samples),
      aliased = aliased, df = length(model$samples) - length(model$kept), scale = fit$scale,
      prior_df = if (moderated) prior$df, prior_variance = if (moderated) prior$variance
    )
  )
}

fit_term <- function(data, model, column, threads, cluster) {
  design <- model$design[, model$kept, drop = FALSE]
  term <- match(column, model$kept)
  fit <- fit_probes(
    data, design, term, model$samples,
    protected = ncol(design), threads = threads, cluster = cluster
  )
  check_residuals(fit$df, design, data)
  fit$estimate <- as.vector(fit$coefficients)
  fit$unscaled <- as.vector(fit$unscaled)
  if (anyNA(fit$estimate)) {
    untested <- is.na(fit$estimate)
    note(
      "untestable", "The results are NA for %s whose observed samples cannot show the effect: %s.",
      count_of(sum(untested), "row"), enumerate(labels_at(data$probes, untested))
    )
  }
  fit
}

check_residuals <- function(df, design, data) {
  if (max(df) == 0) {
    abort(
      "design",
      "No row of `%s` has more observed values than the model's %s. Check its missing values.",
      data$arg, count_of(ncol(design), "coefficient")
    )
  }
}

#' @rdname ewas
#' @export
ewas_fit <- function(x, formula, data = NULL, threads = NULL,
                     BPPARAM = NULL, assay = NULL, # nolint: object_name_linter.
                     subset = NULL, absent = c("stop", "drop")) {
  check_installed("limma", "to hold the fit")
  subset <- as_subset(substitute(subset), parent.frame())
  once_per_kind({
    values <- as_methylation(x, threads = threads, assay = assay, want = "as_is")
    table <- data %||% own_sample_table(x)
    model <- study_design(formula, table, with_absent(values, absent, subset), subset)
    report_aliased(model)
    design <- model$design
    fit <- fit_probes(values, design, samples = model$samples, threads = threads, cluster = BPPARAM)
    check_residuals(fit$df, design, values)
    rownames(fit$coefficients) <- rownames(fit$unscaled) <- values$probes
    qr <- qr(design)
    covariance <- chol2inv(qr$qr, size = qr$rank)
    dimnames(covariance) <- rep(list(colnames(design)[qr$pivot[seq_len(qr$rank)]]), 2L)
    methods::new(methods::getClass("MArrayLM", where = asNamespace("limma")), list(
      coefficients = fit$coefficients, stdev.unscaled = fit$unscaled,
      sigma = stats::setNames(fit$sigma, values$probes), df.residual = fit$df,
      Amean = stats::setNames(fit$mean, values$probes), cov.coefficients = covariance,
      pivot = qr$pivot, rank = qr$rank, qr = qr, assign = attr(design, "assign"), method = "ls",
      design = design
    ))
  })
}
