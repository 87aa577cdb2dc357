#' Simulate sorted cells
#'
#' Invents donors around the centroids of a panel, and hides its markers among probes that say
#' little or nothing about cell type. The data are for examples and tests: they are tidier than
#' any real array.
#'
#' Each call draws new donors of the same population. They vary normally on the logit scale. A tenth
#' of the background probes are decoys: one type differs there by about 0.03, with so little
#' variance that the t statistic is large.
#'
#' @param panel The centroids: a panel of beta values, in any form that [deconvolve()] takes.
#' @param n The number of samples of each type: one number, or one for each type (matched by
#'   name, if named).
#' @param n_background The number of further probes, named `sim0000001` and so on.
#' @param donor_sd The standard deviation between donors, on the logit scale.
#' @return A list: `beta`, a matrix of probes by samples, and `cell_type`, the type of each sample.
#' @seealso [simulate_mixtures()], [build_panel()]
#' @examples
#' set.seed(1)
#' sorted <- simulate_sorted_cells(n = 4, n_background = 500)
#' dim(sorted$beta)
#' table(sorted$cell_type)
#' @export
simulate_sorted_cells <- function(panel = "blood6_epic", n = 6, n_background = 2000,
                                  donor_sd = 0.25) {
  centroids <- simulation_centroids(panel, "panel")
  types <- colnames(centroids)
  rownames(centroids) <- rownames(centroids) %||% paste0("marker", seq_len(nrow(centroids)))
  samples <- vapply(per_type(n, types, "n"), check_count, 0L, "n")
  n_background <- check_count(n_background, "n_background", min = 0)
  donor_sd <- check_number(donor_sd, "donor_sd", min = 0)
  check_memory(
    8 * (nrow(centroids) + as.double(n_background)) * (sum(samples, 0) + 5 * length(types) + 16),
    "Simulating these cells", "Lower `n` or `n_background`."
  )

  filler <- background_probes(n_background, length(types))
  logits <- stats::qlogis(pmin(pmax(rbind(centroids, filler$means), 0.001), 0.999))
  spread <- donor_sd * c(rep(1, nrow(centroids)), filler$spread)
  probes <- rownames(logits)
  dimnames(logits) <- NULL
  type <- rep(seq_along(types), samples)
  beta <- vapply(type, function(k) {
    1 / (1 + exp(-(logits[, k] + spread * stats::rnorm(nrow(logits)))))
  }, numeric(nrow(logits)))
  dim(beta) <- c(nrow(logits), length(type))
  dimnames(beta) <- list(probes, paste(types[type], sequence(samples), sep = "_"))
  list(beta = beta, cell_type = stats::setNames(types[type], colnames(beta)))
}

# The means are not random, so that every call draws donors of the same population. Multiples of the
# golden ratio fill (0, 1) evenly, and the squared sine bends them into an array's U shape.
background_probes <- function(count, n_types) {
  level <- (seq_len(count) * (sqrt(5) - 1) / 2) %% 1
  means <- matrix(sin(level * pi / 2)^2, count, n_types)
  rownames(means) <- sprintf("sim%07d", seq_len(count))
  decoy <- which(seq_len(count) %% 10L == 0L)
  means[decoy, ] <- 0.2 + 0.6 * level[decoy]
  shifted <- cbind(decoy, seq_along(decoy) %% n_types + 1L)
  means[shifted] <- means[shifted] + ifelse(level[decoy] < 0.5, -0.03, 0.03)
  list(means = means, spread = replace(rep(1, count), decoy, 0.02))
}

#' Simulate mixtures of known composition
#'
#' Draws fractions from a Dirichlet distribution, mixes one profile of each cell type in those
#' proportions, adds normal noise and clips the result to \[0, 1\].
#'
#' Mixtures made from the samples that built a panel flatter that panel. To judge it, mix donors
#' that it has not seen.
#'
#' @param x A panel, in any form that [deconvolve()] takes. With `cell_type`, the beta values of
#'   sorted samples instead: each mixture then takes one random sample of each type.
#' @param n The number of mixtures.
#' @param cell_type The type of each sample of `x`, as in [build_panel()]; `NULL` for a panel.
#' @param alpha The Dirichlet parameter: one number, or one for each type (matched by name, if
#'   named). Mean fractions are proportional to it, and larger values vary less.
#' @param noise The standard deviation of the noise, on the beta scale.
#' @inheritParams deconvolve
#' @return A list: `beta`, a matrix of probes by mixtures, and `fractions`, the true fractions,
#'   mixtures by types.
#' @seealso [simulate_sorted_cells()], [deconvolve()]
#' @examples
#' set.seed(1)
#' mixed <- simulate_mixtures("blood6_epic", n = 3)
#' round(mixed$fractions, 2)
#' @export
simulate_mixtures <- function(x, n = 20, cell_type = NULL, alpha = 1, noise = 0.02, assay = NULL) {
  n <- check_count(n, "n")
  noise <- check_number(noise, "noise", min = 0)
  if (is.null(cell_type)) {
    if (!is.null(assay)) abort("argument", "`assay` is for sorted samples. Give `cell_type` too.")
    profiles <- simulation_centroids(x, "x")
    cell_type <- colnames(profiles)
  } else {
    data <- as_methylation(x, assay = assay)
    cell_type <- sample_types(cell_type, x, data)
    profiles <- check_beta_profiles(all_values(data), "x")
  }
  draw_mixtures(profiles, cell_type, n, per_type(alpha, unique(cell_type), "alpha"), noise)
}

simulation_centroids <- function(panel, arg) {
  centroids <- check_beta_profiles(panel_centroids(panel, arg), arg)
  if (is.null(colnames(centroids))) colnames(centroids) <- paste0("type", seq_len(ncol(centroids)))
  check_type_names(centroids, arg)
}

# One value for each type, from one value for all, a value for each in order, or values by name.
per_type <- function(x, types, arg) {
  if (!is.numeric(x)) abort("argument", "`%s` must be numeric, but it is %s.", arg, describe(x))
  place <- match_types(types, as.character(names(x)))
  if (setequal(place, seq_along(x)) && length(x) == length(types)) {
    return(unname(x[place]))
  }
  if (!is.null(names(x)) || !length(x) %in% c(1L, length(types))) {
    abort(
      "argument", "`%s` has %s, and needs one for all cell types or one for each: %s.",
      arg, count_of(length(x), "value"), enumerate(types, 20L)
    )
  }
  rep_len(x, length(types))
}
