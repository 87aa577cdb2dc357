# The CpGs of the EMT score, and the direction in which each moves with the transition.
emt_directions <- local({
  down <- c("cg00247334", "cg09255732")
  up <- c(
    "cg00201234", "cg02271895", "cg02327997", "cg02935338", "cg04081201", "cg05237641",
    "cg06266514", "cg06375949", "cg07035659", "cg07249459", "cg08009622", "cg09949775",
    "cg10266211", "cg11668399", "cg12681727", "cg14621053", "cg15574301", "cg16670307",
    "cg16695483", "cg17285225", "cg18390610", "cg19214331", "cg19485202", "cg19907305",
    "cg20640433", "cg22670329", "cg22881914", "cg25144207", "cg26669793", "cg26948907",
    "cg26949694"
  )
  stats::setNames(rep(c(-1, 1), c(length(down), length(up))), c(down, up))
})

# nolint start: object_name_linter.

#' Scores of epithelial-mesenchymal transition and of fibroblast content
#'
#' Two scores for solid tissue, which keep the arguments, results and numbers of the functions of
#' the same names in EpiDISH.
#'
#' `calculate_EMTS()` standardises each of 33 CpGs across the samples given, gives it the sign of
#' its change in the epithelial-mesenchymal transition, and averages those that a sample has. A CpG
#' that is absent or does not vary is skipped. **Scores are relative to the cohort**: those from
#' separate calls cannot be compared, and one sample alone has no score.
#'
#' `calculate_mFDI()` is `log2((Fibroblast + epsilon) / (Epithelial + epsilon))`.
#'
#' @param beta Beta values, CpGs in rows and samples in columns, in any form that [deconvolve()]
#'   takes. Values that are not finite are missing.
#' @param estF Cell fractions, samples by cell types, with the columns `Fibroblast` and `Epithelial`
#'   in any spelling, such as `Fib` and `Epi`: a matrix, a data frame, the path of a table, or the
#'   result of [epidish()] or [deconvolve()].
#' @param epsilon Added to both fractions, so that a fraction of 0 has a score.
#' @return A number for each sample, with the samples' names; `NA` where there is none.
#' @examples
#' set.seed(1)
#' cpgs <- c("cg00247334", "cg00201234", "cg02271895", "cg02327997")
#' beta <- matrix(runif(4 * 3), 4, dimnames = list(cpgs, c("a", "b", "c")))
#' calculate_EMTS(beta)
#'
#' fractions <- cbind(Epithelial = c(a = 0.7, b = 0.2), Fibroblast = c(0.1, 0.6), Immune = 0.2)
#' calculate_mFDI(fractions)
#' @export
calculate_EMTS <- function(beta) {
  once_per_kind({
    ids <- names(emt_directions)
    data <- as_methylation(beta, "beta", probes = ids)
    markers <- marker_values(data, ids, "the EMT score", required = FALSE)
    if (length(markers$found) == 0L) check_probe_ids(data)
    terms <- standardise_rows(markers$values) * emt_directions[markers$found]
    scores <- colMeans(terms, na.rm = TRUE)
    scores[is.nan(scores)] <- NA
    report_emt_coverage(terms, scores)
    scores
  })
}

#' @rdname calculate_EMTS
#' @export
calculate_mFDI <- function(estF, epsilon = 0.01) {
  epsilon <- check_number(epsilon, "epsilon", min = 0)
  fractions <- check_not_percent(as_fractions(estF, "estF"), "estF")
  terms <- fractions[, stroma_columns(colnames(fractions)), drop = FALSE] + epsilon
  terms[!is.finite(terms) | terms <= 0] <- NA
  stats::setNames(log2(terms[, 1L] / terms[, 2L]), rownames(fractions))
}

# nolint end

# A row that has fewer than two values, or does not vary, is missing throughout.
standardise_rows <- function(values) {
  values[!is.finite(values)] <- NA
  spread <- vapply(seq_len(nrow(values)), function(i) stats::sd(values[i, ], na.rm = TRUE), 0)
  spread[which(spread == 0)] <- NA
  (values - rowMeans(values, na.rm = TRUE)) / spread
}

report_emt_coverage <- function(terms, scores) {
  total <- length(emt_directions)
  used <- sum(rowSums(!is.na(terms)) > 0L)
  if (nrow(terms) == 0L) {
    warn(
      "overlap", "0 of the %d CpGs of the EMT score (such as %s) are in `beta`, so all are NA.",
      total, names(emt_directions)[1L]
    )
  } else if (used == 0L) {
    warn(
      "unscored",
      "EMT scores compare samples, and no CpG varies across the %s given. Pass the whole cohort.",
      count_of(length(scores), "sample")
    )
  } else {
    if (used < total) {
      note(
        "coverage", "The EMT score uses %d of its %d CpGs: %d absent, %d without variation.",
        used, total, total - nrow(terms), nrow(terms) - used
      )
    }
    if (anyNA(scores)) {
      warn(
        "unscored", "The EMT score is NA for %s with none of its CpGs: %s.",
        count_of(sum(is.na(scores)), "sample"), enumerate(labels_at(names(scores), is.na(scores)))
      )
    }
  }
}

stroma_columns <- function(types) {
  full <- c("Fibroblast", "Epithelial")
  columns <- types[match_types(full, types)]
  if (anyNA(columns)) {
    abort(
      "labels",
      "`estF` needs the columns Fibroblast and Epithelial, or Fib and Epi, but it has %s.",
      enumerate(types, 12L)
    )
  }
  if (!identical(columns, full)) {
    note("columns", "Took %s as fibroblasts and %s as epithelial cells.", columns[1L], columns[2L])
  }
  columns
}
