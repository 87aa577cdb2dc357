# The one engine behind deconvolve(), epidish(), hepidish() and the projection functions.

# An estimator is list(name, intercept, fit), where fit(centroids, values, runtime) calls Rust.
# `unit_free` says that multiplying the panel by a constant changes nothing, and `limit` names the
# argument that caps its iterations.
rpc_estimator <- function(max_iterations, arg = "max_iterations") {
  max_iterations <- check_count(max_iterations, arg)
  fit <- function(centroids, values, runtime) {
    rust(
      wrap__fit_robust, panel = centroids, samples = values, max_iterations = max_iterations,
      runtime = runtime
    )
  }
  list(name = "RPC", intercept = TRUE, unit_free = TRUE, limit = arg, fit = fit)
}

# `sum` is "free", "inequality" or "equality".
cp_estimator <- function(sum, nonnegative = TRUE) {
  list(name = "CP", intercept = FALSE, fit = function(centroids, values, runtime) {
    rust(
      wrap__fit_projection, panel = centroids, samples = values, nonnegative = nonnegative,
      sum = sum, runtime = runtime
    )
  })
}

svr_estimator <- function(nu, unbiased, arg = "nu") {
  if (!is.numeric(nu) || length(nu) == 0L || !isTRUE(all(nu > 0 & nu <= 1))) {
    abort(
      "argument", "`%s` must hold numbers above 0 and at most 1, but it is %s.", arg, describe(nu)
    )
  }
  list(name = "SVR", intercept = TRUE, fit = function(centroids, values, runtime) {
    rust(
      wrap__fit_svr, panel = centroids, samples = values, nu = as.double(nu), unbiased = unbiased,
      runtime = runtime
    )
  })
}

# A panel in any form as list(centroids, name), without the markers that cannot be used.
as_reference <- function(panel, arg, data = NULL) {
  centroids <- panel_centroids(panel, arg, data)
  name <- sprintf("`%s`", arg)
  if (look_like_probes(colnames(centroids)) && !look_like_probes(rownames(centroids))) {
    note("transposed", "%s has its probes in columns, so its rows were taken as cell types.", name)
    centroids <- t(centroids)
  }
  if (ncol(centroids) < 2L || ncol(centroids) > max_cell_types) {
    abort(
      "panel", "%s has %s. A panel needs from 2 to %d cell types, in columns.",
      name, count_of(ncol(centroids), "column"), max_cell_types
    )
  }
  # An estimator keeps the panel as a basis, by rows and by columns, and beside its patterns.
  check_memory(
    8 * nrow(centroids) * (6 * ncol(centroids) + 64), sprintf("Fitting on %s", name),
    "Use a panel with fewer markers."
  )
  list(centroids = centroids, name = name)
}

max_cell_types <- 500L

usable_centroids <- function(reference) {
  centroids <- reference$centroids
  ids <- rownames(centroids)
  if (is.null(ids)) {
    abort(
      "overlap", "0 of %s markers of %s can be matched, as it has no probe IDs. Give row names.",
      with_commas(nrow(centroids)), reference$name
    )
  }
  if (anyDuplicated(ids) > 0L) {
    repeated <- unique(ids[duplicated(ids)])
    warn(
      "repeated", "%s lists %s more than once (%s). Each row counts; remove any not meant to.",
      reference$name, count_of(length(repeated), "probe"), enumerate(repeated)
    )
  }
  if (is.finite(sum(centroids))) {
    return(centroids)
  }
  complete <- is.finite(rowSums(centroids))
  note(
    "missing", "Left out %s with missing values in %s: %s.",
    count_of(sum(!complete), "marker"), reference$name, enumerate(ids[!complete])
  )
  centroids[complete, , drop = FALSE]
}

# Matches, checks and fits. The result has what Rust gave (`fractions`, `extras`, `status`,
# `markers`, `rmse`), the matched `centroids` and `values`, and the `problems` of each sample.
# Where the panel is meant to explain only a `share` of each sample, a poor fit is no problem, and
# nothing is where that share is 0.
fit_fractions <- function(data, reference, estimator, threads = NULL, positions = NULL,
                          share = NULL) {
  threads <- resolve_threads(threads)
  centroids <- usable_centroids(reference)
  matched <- marker_values(data, rownames(centroids), reference$name, threads, positions)
  # Further markers are a bonus, so only the panel's own count towards coverage.
  size <- c(panel = nrow(centroids) - (reference$further %||% 0L))
  size[["matched"]] <- sum(matched$found <= size[["panel"]])
  if (length(matched$found) < nrow(centroids)) {
    centroids <- centroids[matched$found, , drop = FALSE]
  }
  check_identifiable(centroids, size[["panel"]], reference$name, data$arg, estimator)
  scaled <- common_scale(matched$values, centroids, data, reference, estimator)

  fit <- estimator$fit(scaled$centroids, scaled$values, runtime(threads, "Estimating fractions"))
  fit$status[scaled$off_scale] <- "not beta values"
  unfitted <- !fit$status %in% c("fitted", "did not converge")
  fit$fractions[unfitted, ] <- fit$extras[unfitted, ] <- fit$rmse[unfitted] <- NA
  dimnames(fit$fractions) <- list(colnames(scaled$values), colnames(centroids))
  coverage <- own_markers(fit$markers, scaled$values, size[["matched"]]) / size[["panel"]]
  fit <- c(fit, scaled[c("centroids", "values")], list(size = size, coverage = coverage))
  fit$problems <- sample_problems(fit, unfitted, is.null(share) && scaled$on_beta)
  if (!is.null(share)) fit$problems <- lapply(fit$problems, `&`, !share %in% 0)
  report_problems(fit, reference$name, data$arg, estimator$limit)
  fit
}

# How many of each sample's `markers` are among the first `own` rows of `values`.
own_markers <- function(markers, values, own) {
  if (own == nrow(values)) {
    return(markers)
  }
  patchy <- which(markers < nrow(values))
  observed <- summarise_columns(values[seq_len(own), patchy, drop = FALSE])[, "finite"]
  replace(rep(own, length(markers)), patchy, observed)
}

check_identifiable <- function(centroids, panel_size, name, arg, estimator) {
  coefficients <- ncol(centroids) + estimator$intercept
  if (nrow(centroids) <= coefficients) {
    abort(
      "overlap",
      paste(
        "Only %d of %s markers of %s are in `%s`, and fitting %d coefficients needs more than",
        "that many. Use a panel made for this array."
      ),
      nrow(centroids), with_commas(panel_size), name, arg, coefficients
    )
  }
  dependent <- rust(
    wrap__find_dependent_types, panel = centroids, intercept = estimator$intercept,
    runtime = runtime(1L)
  )
  if (length(dependent) > 0L) {
    abort(
      "collinear",
      "On the %s matched, %s cannot tell its cell types apart: %s. Remove or merge those columns.",
      count_of(nrow(centroids), "marker"), name, describe_dependence(centroids, dependent)
    )
  }
}

describe_dependence <- function(centroids, dependent) {
  types <- labels_at(colnames(centroids), seq_len(ncol(centroids)))
  others <- cbind(centroids[, -dependent, drop = FALSE], 1)
  weights <- qr.coef(qr(others), centroids[, dependent, drop = FALSE])
  accounts <- vapply(seq_along(dependent), function(j) {
    parts <- types[-dependent][which(abs(weights[-ncol(others), j]) > 1e-6)]
    if (length(parts) == 0L) "is constant" else paste("is determined by", enumerate(parts))
  }, "")
  paste(types[dependent], accounts, collapse = "; ")
}
