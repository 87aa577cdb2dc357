# nolint start: object_name_linter.

#' Differential methylation within cell types
#'
#' Finds the CpGs whose methylation differs with a phenotype, and the cell types in which it does,
#' from samples of mixed cells. It keeps the arguments, results and numbers of the function of the
#' same name in EpiDISH.
#'
#' Each CpG is fitted by least squares as
#' \deqn{y = \sum_k f_k a_k + \sum_k f_k x g_k + \sum_c z_c d_c + error,}
#' with fractions \eqn{f}, phenotype \eqn{x} and covariates \eqn{z}. The effect in type \eqn{k} is
#' \eqn{g_k}. P-values are adjusted within each type.
#'
#' A phenotype with two values is coded 0 for the first level of `factor(pheno.v)` and 1 for the
#' second, so `"case"` and `"control"` give **control minus case**. Pass a factor with the reference
#' level first to choose. With three or more levels, all are in the model and the second is tested
#' against the first. Any other numeric phenotype is used as it is.
#'
#' Samples are matched by name wherever both sides have names; see [sample-matching]. With as many
#' coefficients as samples there are estimates, but no tests, and a warning.
#'
#' A CpG with missing or infinite values
#' is fitted on its observed samples. A sample with a missing covariate is left out. A type whose
#' effect cannot be told from the others', as when it is absent in one group, gets `NA`. A constant
#' CpG has an `Estimate` of 0, and `NA` for the rest. Neither counts as a test in the adjustment.
#'
#' @param beta.m Methylation values, CpGs in rows and samples in columns: a matrix, a data frame, a
#'   `SummarizedExperiment`, an `ExpressionSet`, a `DelayedMatrix` (read in blocks) or a file path.
#'   Beta values, M-values and residuals are all used as they are, but all samples must be on one
#'   scale.
#' @param pheno.v The phenotype of each sample: numbers, a factor, text or logical values.
#' @param frac.m Cell fractions, samples by named cell types: a matrix, a data frame, a path, or
#'   the result of [epidish()] or [deconvolve()]. Give every type, so that the rows sum to about 1.
#' @param adjPMethod A method of [stats::p.adjust()].
#' @param adjPThresh A type is called where its adjusted p-value is below this.
#' @param cov.mod Covariates with a row for each sample, usually from [stats::model.matrix()]. The
#'   first column is dropped if it is constant. A vector or a data frame also works.
#' @param sort Whether to order each table of `coe` by p-value.
#' @param mc.cores If given, the most threads to use; otherwise all are, as for `threads`. It never
#'   changes the numbers.
#' @param clip If all the data lie in \[0, 1\], `Estimate` is limited to \[-1, 1\], as in EpiDISH;
#'   `SE`, `t` and `p` never are. `FALSE` gives the raw estimates.
#' @inheritParams deconvolve
#' @inheritParams ewas
#' @return A list of two:
#' * `dmct`, a matrix of CpGs in input order. The column of each type holds the sign of its effect
#'   where it is called, and 0 elsewhere. The first column, `DMC`, is 1 if any type is called.
#' * `coe`, a data frame for each type, with a row for each CpG and the columns `Estimate`, `SE`,
#'   `t`, `p` and `adjP`.
#' @references Zheng et al. (2018), on differential methylation within cell types.
#' @examples
#' # Simulated blood, in which ten CpGs gain methylation in the neutrophils of cases.
#' set.seed(1)
#' blood <- simulate_mixtures(as.matrix(get_panel("blood6_epic")), n = 200)
#' case <- rep(0:1, 100)
#' beta <- matrix(rnorm(500 * 200, 0.4, 0.02), 500, dimnames = list(paste0("cg", 1:500), NULL))
#' beta[1:10, ] <- beta[1:10, ] + rep(0.3 * case * blood$fractions[, "Neu"], each = 10)
#'
#' result <- CellDMC(beta, case, blood$fractions, sort = TRUE)
#' colSums(result$dmct != 0)
#' head(result$coe$Neu)
#' @export
CellDMC <- function(beta.m, pheno.v, frac.m, adjPMethod = "fdr", adjPThresh = 0.05,
                    cov.mod = NULL, sort = FALSE, mc.cores = 1, clip = TRUE, threads = NULL,
                    BPPARAM = NULL) {
  method <- check_choice(adjPMethod, stats::p.adjust.methods, "adjPMethod")
  threshold <- check_number(adjPThresh, "adjPThresh", min = 0)
  sort <- check_flag(sort, "sort")
  clip <- check_flag(clip, "clip")
  if (!missing(mc.cores)) {
    threads <- threads %||% min(check_count(mc.cores, "mc.cores"), default_threads())
  }
  once_per_kind({
    data <- as_methylation(beta.m, "beta.m", threads = threads, want = "as_is")
    model <- interaction_model(data, pheno.v, frac.m, cov.mod)
    tests <- test_cell_types(data, model, clip, threads, BPPARAM)
    if (nrow(model$design) > ncol(model$design)) report_untested(tests$p, data$probes)
    tests$adjP <- adjust_p(tests$p, method, threads)
    list(
      dmct = call_cell_types(tests, threshold, data$probes, threads),
      coe = coefficient_tables(tests, data, sort)
    )
  })
}

# nolint end

# list(Estimate, SE, t, p), each a list with a vector for each cell type.
test_cell_types <- function(data, model, clip, threads, cluster) {
  task <- linear_task(model$design, model$terms, model$samples, NULL, model$protected)
  examined <- rust(wrap__examine_design, task = task, runtime = runtime(threads))
  check_interaction_model(model, examined)
  shares <- scan_shares(data, cluster, test_interactions, task, threads)
  limits <- review_pass(shares, data, task$samples)$range
  fields <- c("Estimate", "SE", "t", "p")
  columns <- stats::setNames(join_fits(shares), rep(model$types, each = length(fields)))
  tests <- split(columns, factor(fields, fields))
  outside <- sum_over(shares, "outside")
  if (clip && any(outside > 0) && limits[1L] >= 0 && limits[2L] <= 1) {
    note(
      "clipped", "Clipped %s to [-1, 1]; SE, t and p are unaffected. `clip = FALSE` keeps them.",
      count_of(sum(outside), "estimate")
    )
    for (type in which(outside > 0)) {
      rows <- which(abs(tests$Estimate[[type]]) > 1)
      tests$Estimate[[type]][rows] <- sign(tests$Estimate[[type]][rows])
    }
  }
  tests
}

test_interactions <- function(data, task, threads) {
  linear_pass(wrap__test_interactions, data, task, threads, "Testing cell types")
}

report_untested <- function(p, probes) {
  rows <- if (anyNA(p[[1L]])) which(is.na(p[[1L]]))
  for (type in p[-1L]) rows <- rows[is.na(type[rows])]
  if (length(rows) > 0L) {
    note(
      "untested", "No test for %s, constant or observed in too few samples: %s.",
      count_of(length(rows), "CpG"), enumerate(labels_at(probes, rows))
    )
  }
}

call_cell_types <- function(tests, threshold, probes, threads) {
  dmct <- rust(
    wrap__call_cell_types, estimates = tests$Estimate, adjusted = tests$adjP, threshold = threshold,
    runtime = runtime(threads)
  )
  dimnames(dmct) <- list(probes, c("DMC", names(tests$p)))
  dmct
}

# data.frame() would check the row names again for every type.
coefficient_tables <- function(tests, data, sort) {
  rows <- unique_row_names(data$probes)
  lapply(stats::setNames(seq_along(tests$p), names(tests$p)), function(type) {
    columns <- lapply(tests, `[[`, type)
    if (!sort) {
      return(bare_data_frame(columns, rows %||% .set_row_names(data$n_probes)))
    }
    ranked <- order(columns$p, -abs(columns$t), method = "radix")
    bare_data_frame(lapply(columns, `[`, ranked), rows[ranked] %||% ranked)
  })
}

bare_data_frame <- function(columns, rows) {
  structure(columns, class = "data.frame", row.names = rows)
}

unique_row_names <- function(names) {
  if (anyNA(names)) names[is.na(names)] <- "NA"
  if (anyDuplicated(names) > 0L) make.unique(names) else unname(names)
}
