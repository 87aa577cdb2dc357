#' The weighted estimator
#'
#' How `deconvolve(method = "weighted")` works, and how accurate it was found to be.
#'
#' @section Model:
#' A sample is an offset, plus a non-negative amount of each cell type, plus noise. Each type is its
#' centroid plus a random multiple of each *pattern* in which its donors differ, such as impure
#' sorting or a shift between subtypes. Each marker's noise is in proportion to its *spread*. The
#' fit is a Huber regression (k = 1.345) that stops when no fraction moves by 0.0005, and the
#' fractions are the amounts scaled to sum to 1. Nothing is set for a data set.
#'
#' [build_panel()] stores all that this needs in the panel's `$variation`:
#' * Further markers: the 100 widest gaps of each type in either direction, and the 100 largest F
#'   statistics for each type (1,000 at least). They obey the probe filters, `min_gap` and `types`,
#'   but take no test. They are used where the data have them, and do not count towards coverage.
#'   Use `as.matrix(panel)` to fit on the panel's own markers alone.
#' * Spreads: each marker's variance between donors, shrunk with 4 degrees of freedom towards the
#'   variance typical of its level, plus the median variance for the noise of a new batch.
#' * Patterns: the 32 strongest principal components of the types' donors, at 0.3 of their variance.
#'
#' Any other panel has no patterns, and its spreads follow from its centroids alone.
#'
#' @section Accuracy:
#' RMSE on four public data sets. The baseline is [ConstructDNAmPanel()] with 50 markers a type,
#' and RPC; "weighted" is the defaults of [build_panel()] and [deconvolve()]. Houseman's mixtures
#' were made in the laboratory. The others were computed from real donors that the panel had not
#' seen.
#'
#' | Data | Types | Baseline | Weighted | Change |
#' |---|--:|--:|--:|--:|
#' | Houseman et al. 2012, blood | 5 | 0.0320 | 0.0230 | -28% |
#' | Salas et al. 2018, blood | 6 | 0.0220 | 0.0195 | -12% |
#' | Guintivano et al. 2013, brain | 2 | 0.0363 | 0.0173 | -52% |
#' | Maie et al. 2023, many tissues | 10 | 0.0490 | 0.0325 | -34% |
#'
#' The geometric mean falls by 33%. The model and its constants were chosen with these sets in
#' view, so expect less elsewhere. With the donors' roles swapped the fall was 20% to 42%, and after
#' a simulated change of batch 0% to 55%. On a plain matrix the method is within 4% of RPC.
#' `bench/accuracy.R`, in the installed package, repeats all of this.
#'
#' Where a sample holds much of a cell type that the panel lacks, the further markers can make the
#' other fractions worse than RPC's. Give the panel every type that the samples have.
#'
#' @seealso [deconvolve()], [confint.epiprism_fractions()]
#' @name weighted-method
NULL

# The reference with a built panel's further markers after its own.
with_further_markers <- function(reference, variation) {
  reference$further <- nrow(variation$centroids) - nrow(reference$centroids)
  reference$centroids <- variation$centroids
  reference
}

# NULL if the panel has none, or if someone has edited its centroids since it was built.
panel_variation <- function(panel) {
  variation <- if (is_panel(panel)) panel$variation
  own <- seq_len(if (is.null(variation)) 0L else nrow(panel$centroids))
  intact <- length(own) > 0L && length(own) <= nrow(variation$centroids) &&
    identical(variation$centroids[own, , drop = FALSE], panel$centroids)
  if (intact) variation
}

# The fit also gives the `spread` of the matched markers.
weighted_estimator <- function(variation) {
  fit <- function(centroids, values, runtime) {
    model <- if (is.null(variation)) {
      plain_variation(centroids)
    } else {
      rows <- match(rownames(centroids), rownames(variation$centroids))
      # The centroids may have been converted from percentages.
      unit <- max(abs(centroids)) / max(abs(variation$centroids[rows, ]))
      list(
        spread = unit * variation$spread[rows],
        patterns = unit * variation$patterns[rows, , drop = FALSE], owners = variation$owners
      )
    }
    fitted <- rust(
      wrap__fit_weighted, panel = centroids, samples = values, spread = model$spread,
      patterns = model$patterns, owners = model$owners, runtime = runtime
    )
    c(fitted, model["spread"])
  }
  list(name = "weighted", intercept = TRUE, unit_free = TRUE, fit = fit)
}

plain_variation <- function(centroids) {
  typical <- typical_variance(centroids)
  list(
    spread = sqrt(typical + stats::median(typical)),
    patterns = matrix(0, nrow(centroids), 0L), owners = integer()
  )
}
