# The two-stage weighted lasso of population scores, on the pooled training samples.

# Cross-validation ends this many lambdas after its least error.
population_patience <- 10

# What all components share:
#   probes    Those of `ids` that every cohort measured.
#   stores    For each source: `values`, the `rows` there of `probes`, and its training `samples`.
#   training, pcs   As in the study.
#   design    The unpenalised covariates of the training samples, with the intercept first.
#   folds     The fold of each training sample.
pool_study <- function(study, ids, n_folds) {
  training <- study$training
  cohorts <- training_by_cohort(study)
  ids <- as.character(ids)
  for (source in study$sources) ids <- ids[ids %in% source$probes]
  stores <- Map(function(source, number) {
    store <- hold_probes(source, ids)
    samples <- study$column[training[study$source[training] == number]]
    list(values = store$values, rows = match(ids, store$probes), samples = samples)
  }, unname(study$sources), seq_along(study$sources))
  measured <- Reduce(`&`, lapply(cohorts, function(rows) {
    store <- stores[[study$source[rows[1L]]]]
    measured_rows(store$values, store$rows, study$column[rows])
  }))
  for (i in seq_along(stores)) stores[[i]]$rows <- stores[[i]]$rows[measured]
  list(
    probes = ids[measured], stores = stores, training = training, pcs = study$pcs,
    design = lasso_design(study), folds = sample(rep_len(seq_len(n_folds), length(training)))
  )
}

lasso_design <- function(study) {
  table <- shared_covariates(study, c(study$training, study$test))
  unshared <- setdiff(names(study$fit_covariates), names(table))
  if (length(unshared) > 0L) {
    note("left_out", "The lasso left out %s, which a cohort lacks.", enumerate(unshared))
  }
  design <- full_rank_design(with_cohort(table, study), study$training)
  if (ncol(design) > nrow(design) / 2) {
    abort(
      "design",
      "The covariates and cohorts make %s, too many for %s. Merge rare categories, or use fewer.",
      count_of(ncol(design), "column"), count_of(nrow(design), "training sample")
    )
  }
  design
}

# The cohort goes last, so that it is the one dropped if it is aliased with a centre.
with_cohort <- function(table, study) list2DF(c(table, list(`(cohort)` = study$cohort)))

fit_components <- function(pool, candidates, settings) {
  report <- progress_reporter("Training scores", environment())
  done <- cumsum(lengths(candidates)) - lengths(candidates)
  Map(function(ids, name, done) {
    report(done, sum(lengths(candidates)))
    # R would keep the last component's predictors while it made the next.
    if (length(ids) * length(pool$training) > 2^23) gc()
    unfitted <- list(candidates = length(ids))
    if (length(ids) == 0L) {
      return(unfitted)
    }
    tryCatch(
      fit_component(pool, match(ids, pool$probes), name, settings),
      epiprism_constant = function(condition) unfitted
    )
  }, candidates, names(candidates), done)
}

# `first` and `final` are the scores of every sample of the study after each stage.
fit_component <- function(pool, candidates, name, settings) {
  y <- pool$pcs[pool$training, name]
  problem <- lasso_problem(pool, candidates, y, settings)
  stage <- function(alphas, weights = NULL) {
    fit <- best_lasso(problem, alphas, weights, pool$folds, settings$threads)
    fit$scores <- pooled_scores(pool, candidates, fit$weight, problem$mean, settings$threads)
    c(fit, list(line = stats::lm.fit(cbind(1, fit$scores[pool$training]), y)))
  }
  first <- final <- stage(settings$alphas)
  if (settings$weighting != "none" && any(first$weight != 0)) {
    final <- stage(first$alpha, residual_weights(first$line$residuals, settings$weighting))
  }
  kept <- final$weight != 0
  list(
    weights = weight_rows(
      pool$probes[candidates[kept]], name, final$weight[kept], problem$mean[kept], problem$sd[kept]
    ),
    candidates = length(candidates), selected = sum(kept), alpha = final$alpha,
    lambda = final$lambda, converged = first$converged && final$converged,
    intercept = final$line$coefficients[[1L]], slope = final$line$coefficients[[2L]],
    first = first$scores, final = final$scores
  )
}

# list(x, y, mean, sd), where `x` has the candidates and then any covariates.
lasso_problem <- function(pool, candidates, y, settings) {
  cohorts <- lapply(pool$stores, function(store) {
    list(values = store$values, rows = store$rows[candidates], samples = store$samples)
  })
  covariates <- if (settings$residualise) numeric() else pool$design[, -1L]
  problem <- rust(
    wrap__pool_predictors, cohorts = cohorts, covariates = covariates,
    runtime = runtime(settings$threads)
  )
  problem$y <- y
  if (settings$residualise) {
    # With the component left as it is, cross-validation would select almost nothing.
    basis <- qr.Q(qr(pool$design))
    residuals <- function(x) x - basis %*% crossprod(basis, x)
    problem$x <- residuals(problem$x)
    problem$y <- as.vector(residuals(y))
  }
  problem
}

# The CpGs' coefficients at the alpha and lambda of least cross-validated error.
best_lasso <- function(problem, alphas, weights, folds, threads) {
  count <- length(problem$mean)
  fits <- lapply(alphas, function(alpha) {
    cv_penalised(
      problem$x, problem$y,
      alpha = alpha, weights = weights,
      penalty_factor = as.double(seq_len(ncol(problem$x)) <= count),
      foldid = folds, patience = population_patience, threads = threads
    )
  })
  best <- which.min(vapply(fits, function(fit) min(fit$cvm), 0))
  fit <- fits[[best]]
  list(
    weight = unname(stats::coef(fit, "lambda_min")[1L + seq_len(count), 1L]), alpha = alphas[best],
    lambda = fit$lambda_min, converged = fit$fit$converged[[which.min(fit$cvm)]]
  )
}

pooled_scores <- function(pool, candidates, weight, fill, threads) {
  kept <- weight != 0
  scores <- unlist(lapply(pool$stores, function(store) {
    terms <- list(
      row = store$rows[candidates[kept]], index = rep(1L, sum(kept)), weight = weight[kept],
      fill = fill[kept], share = numeric(sum(kept))
    )
    sum_terms(store$values, terms, 1L, threads)$scores
  }))
  # A training sample with none of the CpGs entered the lasso at their means.
  replace(scores, intersect(which(is.na(scores)), pool$training), sum(weight * fill))
}

# Squared residuals or their inverses, capped at the 90th percentile. The solver rescales them.
residual_weights <- function(residuals, weighting) {
  weights <- if (weighting == "squared") residuals^2 else 1 / residuals^2
  cap <- stats::quantile(weights, 0.9, names = FALSE)
  if (is.finite(cap) && cap > 0) pmin(weights, cap) else rep(1, length(weights))
}
