# The random rankers. Each takes the `values` of a pool of candidates and the `size` wanted, and
# gives list(chosen, tuning): rows of `values`, best first, and what it settled on.

learn_folds <- 3L

# The panel's samples in rows, with plain names that any learner takes.
training_set <- function(values, cells, ranker, least) {
  sizes <- type_sizes(cells)
  if (any(sizes < least)) {
    abort(
      "replicates",
      "Tuning the %s needs %d samples of a type, and %s fewer: %s. Use ranker = \"gss_hypo\".",
      ranker, least, count_of(sum(sizes < least), "type has", "types have"),
      describe_counts(sizes[sizes < least])
    )
  }
  used <- which(cells$labels %in% cells$types)
  x <- t(values[, used, drop = FALSE])
  dimnames(x) <- list(NULL, paste0("x", seq_len(ncol(x))))
  y <- factor(match(cells$labels[used], cells$types))
  list(x = x, y = y, fold = assign_folds(y, seq_along(y), learn_folds))
}

learn_forest <- function(values, cells, size, options) {
  check_installed("ranger", "for ranker = \"random_forest\"")
  set <- training_set(values, cells, "forest", least = 2L)
  grow <- function(rows, mtry, threads = options$threads, ...) {
    interruptibly(ranger::ranger(
      x = set$x[rows, , drop = FALSE], y = set$y[rows], num.trees = 500L, mtry = mtry,
      num.threads = threads, verbose = FALSE, ...
    ))
  }
  tries <- unique(pmin(ncol(set$x), pmax(1, round(c(0.5, 1, 2) * sqrt(ncol(set$x))))))
  report <- progress_reporter("Tuning the forest", environment())
  # The Brier score, as error rates of 0 would tie.
  errors <- vapply(tries, function(mtry) {
    report(match(mtry, tries) - 1L, length(tries) + 1L)
    sum(vapply(unique(set$fold), function(fold) {
      held <- set$fold == fold
      forest <- grow(!held, mtry, probability = TRUE, min.node.size = 1L)
      unseen <- set$x[held, , drop = FALSE]
      votes <- interruptibly(stats::predict(forest, unseen, num.threads = 1L))$predictions
      sum((votes - outer(as.character(set$y[held]), colnames(votes), `==`))^2)
    }, 0))
  }, 0)
  mtry <- tries[which.min(errors)]
  # ranger adds importances up by thread, so their last digits, and ties, depend on the count.
  forest <- grow(TRUE, mtry, threads = 1L, importance = "permutation")
  list(
    chosen = order(-forest$variable.importance)[seq_len(min(size, nrow(values)))],
    tuning = list(pool = nrow(values), mtry = mtry)
  )
}

check_training <- function(training, arg) {
  valid <- is.list(training) && all(c("beta", "fractions") %in% names(training))
  if (!is.null(training) && !valid) {
    abort("argument", "`%s` must be list(beta, fractions), but it is %s.", arg, describe(training))
  }
}

learn_idol <- function(values, cells, size, options) {
  training <- options$training
  if (is.null(training)) {
    note("training", "IDOL trained on 12 mixtures computed from `x`. Give real ones as `training`.")
    training <- mix_samples(values, cells, 12L, noise = 0.02)
    options$scale <- "auto"
  }
  problem <- idol_problem(
    type_centres(values, cells, options$centre), training$beta, training$fractions,
    c("training$beta", "training$fractions"), options$threads, options$scale,
    where_present(options$assay)
  )
  check_library_size(size, problem, "`n` times the number of types")
  search <- idol_search(problem, size, options$n_iterations, options$threads)
  list(
    chosen = match(rownames(problem$centroids)[search$chosen], rownames(values)),
    tuning = c(list(pool = nrow(problem$centroids)), search[c("rmse", "r2", "best")])
  )
}
