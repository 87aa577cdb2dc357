toy <- toy_cells(c(A = 3, B = 4, C = 5))
mixed <- withr::with_seed(2, simulate_mixtures(toy$beta, 10, toy$labels, noise = 0.01))
pool <- quietly(build_panel(toy$beta, toy$labels, 30, "t_both"))
learn <- function(ranker, ...) {
  built <- function() build_panel(toy$beta, toy$labels, 8, ranker, n_candidates = 30, ...)
  suppressMessages(withr::with_seed(1, built()))
}

test_that("each random ranker draws a useful panel from the pool, repeatably", {
  skip_if_not_installed("glmnet")
  skip_if_not_installed("ranger")
  for (ranker in c("elastic_net", "random_forest", "idol")) {
    panel <- learn(ranker, n_iterations = 30, threads = 1)
    expect_true(all(panel$markers$probe %in% pool$markers$probe))
    expect_identical(panel$markers$probe, rownames(as.matrix(panel)))
    expect_lt(panel_accuracy(mixed$beta, mixed$fractions, panel)$overall[["rmse"]], 0.06)
    if (ranker == "elastic_net") next
    expect_identical(nrow(panel$markers), 24L)
    expect_identical(learn(ranker, n_iterations = 30, threads = 2), panel)
  }
  expect_error(
    quietly(build_panel(toy$beta[, -1], toy$labels[-1], ranker = "elastic_net")), "A 2",
    class = "epiprism_replicates"
  )
})

test_that("IDOL as a ranker is IDOLoptimize() on the pool", {
  panel <- learn("idol", training = mixed, n_iterations = 20)
  direct <- withr::with_seed(1, IDOLoptimize(pool, mixed$beta, 100 * mixed$fractions, 24, 20))
  expect_identical(as.matrix(panel), direct$`IDOL Optimized CoefEsts`)
  expect_error(learn("idol", training = mixed$beta), class = "epiprism_argument")
})

test_that("the elastic net is tuned on the errors of cv.glmnet, over glmnet's own lambdas", {
  skip_if_not_installed("glmnet")
  cells <- list(labels = toy$labels, types = toy$types)
  values <- toy$beta[rownames(as.matrix(pool)), ]
  set <- withr::with_seed(1, training_set(values, cells, "elastic net", 3L))
  lambdas <- net_grid(set)
  errors <- net_errors(set, lambdas)
  for (i in c(1L, 5L, 9L)) {
    run <- function(f, ...) quietly(f(set$x, set$y, family = "multinomial", alpha = i / 10, ...))
    own <- run(glmnet::glmnet, nlambda = 25L)$lambda
    expect_equal(lambdas[seq_along(own), i], own, tolerance = 1e-8)
    whole <- run(glmnet::cv.glmnet, lambda = lambdas[, i], foldid = set$fold)
    expect_lt(max(abs(errors[, i] / whole$cvm - 1)), 0.001)
  }
})

test_that("Ctrl-C in the forest is an interrupt, and no error", {
  skip_on_os("windows")
  skip_if_not_installed("ranger")
  output <- run_script(timeout = 60, c(
    "cells <- simulate_sorted_cells(n = 150, n_background = 3000)",
    "invisible(loadNamespace('ranger'))",
    "system(sprintf('(sleep 1.5; kill -INT %d)', Sys.getpid()), wait = FALSE)",
    "grow <- function() build_panel(cells$beta, cells$cell_type, 50, 'random_forest', threads = 1)",
    "writeLines(tryCatch(repeat grow(), interrupt = function(condition) 'interrupted'))"
  ))
  expect_identical(output[length(output)], "interrupted")
})
