# The elastic-net ranker: multinomial regression of type on the pool, by glmnet.

net_alphas <- 1:10 / 10
net_lambdas <- 25L

learn_elastic_net <- function(values, cells, size, options) {
  check_installed("glmnet", "for ranker = \"elastic_net\"")
  set <- training_set(values, cells, "elastic net", least = 3L)
  check_memory(
    8 * 4 * nrow(values) * (nlevels(set$y) * net_lambdas + length(set$y)), "The elastic net",
    "Lower `n_candidates`."
  )
  lambdas <- net_grid(set)
  errors <- net_errors(set, lambdas)
  best <- arrayInd(which.min(errors), dim(errors))
  fit <- fit_net(set$x, set$y, net_alphas[best[2L]], lambdas[seq_len(best[1L]), best[2L]])
  weight <- largest_weights(fit, length(fit$lambda))
  if (sum(weight > 0) <= length(cells$types) + 1L) {
    abort(
      "markers", "The elastic net kept %s, too few for %d cell types. Use ranker = \"gss_hypo\".",
      count_of(sum(weight > 0), "probe"), length(cells$types)
    )
  }
  list(
    chosen = order(-weight)[seq_len(sum(weight > 0))],
    tuning = list(pool = nrow(values), alpha = net_alphas[best[2L]], lambda = min(fit$lambda))
  )
}

# glmnet's own sequence of lambdas, with a column for each alpha. The first keeps no probe.
net_grid <- function(set) {
  residuals <- centred(diag(nlevels(set$y))[, as.integer(set$y)])
  x <- centred(t(set$x))
  slopes <- tcrossprod(x, residuals) / sqrt(rowMeans(x^2)) / ncol(x)
  ratio <- if (ncol(x) < nrow(x)) 0.01 else 1e-4
  largest <- max(abs(slopes[is.finite(slopes)]))
  outer(ratio^seq(0, 1, length.out = net_lambdas), largest / net_alphas)
}

# The held-out deviance for each of `lambdas`. To save time, each alpha sees only the probes that
# the last, denser one used. A looser `thresh` would save more, but favours alpha = 1.
net_errors <- function(set, lambdas) {
  errors <- array(0, dim(lambdas))
  report <- progress_reporter("Tuning the elastic net", environment())
  for (fold in seq_len(learn_folds)) {
    held <- set$fold == fold
    x <- set$x
    for (i in seq_along(net_alphas)) {
      report((fold - 1L) * length(net_alphas) + i - 1L, learn_folds * length(net_alphas))
      fit <- fit_net(x[!held, ], set$y[!held], net_alphas[i], lambdas[, i])
      deviance <- held_out_deviance(fit, x[held, , drop = FALSE], set$y[held])
      # A path that has explained everything ends early.
      errors[, i] <- errors[, i] + deviance[pmin(seq_len(net_lambdas), length(deviance))]
      used <- largest_weights(fit, seq_along(fit$lambda)) > 0
      if (sum(used) > 1L) x <- x[, used]
    }
  }
  errors / length(set$y)
}

# glmnet warns of classes with under 8 samples, which is what sorted cells always are. It heeds
# Ctrl-C only while it draws its own progress bar, so that is drawn and thrown away.
fit_net <- function(x, y, alpha, lambda) {
  utils::capture.output(fit <- suppressWarnings(
    glmnet::glmnet(x, y, "multinomial", alpha = alpha, lambda = lambda, trace.it = 1L)
  ))
  fit
}

# For each lambda, summed over the samples, and with probabilities bounded as in cv.glmnet().
held_out_deviance <- function(fit, x, y) {
  chances <- stats::predict(fit, x, type = "response")
  own <- apply(chances, 3L, function(chance) chance[cbind(seq_along(y), as.integer(y))])
  -2 * colSums(log(matrix(pmin(pmax(own, 1e-5), 1 - 1e-5), length(y))))
}

# For each probe, the largest over the types of its absolute weights' sum over some `steps`.
largest_weights <- function(fit, steps) {
  chosen <- seq_along(fit$lambda) %in% steps
  do.call(pmax.int, lapply(unname(fit$beta), function(b) as.vector(abs(b) %*% as.double(chosen))))
}
