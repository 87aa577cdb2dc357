toy <- toy_cells(c(b = 4, A = 3, C = 5, D = 4))
candidates <- CandidateDMRFinder.v2(toy$types, toy$beta, toy$info, M = 12)
mixed <- withr::with_seed(1, simulate_mixtures(toy$beta, 7, toy$labels, alpha = 0.25))
percent <- as.data.frame(100 * mixed$fractions)
optimise <- function(beta = mixed$beta, truth = percent, size = 20, set = candidates, ...) {
  withr::with_seed(3, IDOLoptimize(set, beta, truth, size, maxIt = 10, ...))
}

test_that("the original's candidates and libraries are reproduced", {
  cases <- stored_cases("panels", c("CandidateDMRFinder.v2", "IDOLoptimize"))
  expect_length(cases, 5L)
  for (case in cases) {
    result <- withr::with_seed(case$seed %||% 1, do.call(case$fun, case$args))
    expect_identical(lapply(result, attributes), lapply(case$expected, attributes))
    expect_identical(result[[1L]], case$expected[[1L]])
    expect_close(unlist(result[-1L]), unlist(case$expected[-1L]), case$tol)
  }
})

test_that("every stored iteration is reproduced", {
  for (case in stored_cases("panels", "IDOLoptimize")) {
    args <- unname(case$args)
    problem <- idol_problem(args[[1L]]$coefEsts, args[[2L]], args[[3L]], c("x", "truth"), 1L)
    chance <- rep(1, nrow(problem$centroids))
    for (step in case$trace) {
      trial <- try_library(problem, step$drawn, 1L)
      expect_close(trial$rmse_without, unname(step$RMSE_without), case$tol)
      expect_close(trial$r2_without, unname(step$R2_without), case$tol)
      chance[step$drawn] <- chance[step$drawn] * trial$multipliers
      expect_close(chance / sum(chance), unname(step$prob_after), case$tol)
    }
  }
})

test_that("leaving out a probe equals a fresh fit, at the bounds and with missing values", {
  skip_if_not_installed("quadprog")
  beta <- mixed$beta
  beta[candidates$candidateSet[c(2, 5)], 3] <- NA
  problem <- idol_problem(candidates$coefEsts, beta, percent, c("x", "truth"), 1L)
  judge <- function(rows) {
    estimates <- t(apply(problem$values[rows, ], 2L, function(y) {
      x <- problem$centroids[rows[!is.na(y)], ]
      100 * quadprog::solve.QP(crossprod(x), crossprod(x, y[!is.na(y)]), diag(4))$solution
    }))
    c(sqrt(sum((estimates - problem$percent)^2) / 4), mean(diag(cor(estimates, problem$percent))^2))
  }
  for (drawn in list(1:70, c(2, 14, 26, 38, 50, 62, 74, 86, 5))) {
    trial <- try_library(problem, as.integer(drawn), 1L)
    without <- vapply(seq_along(drawn), function(j) judge(drawn[-j]), c(0, 0))
    expect_close(c(trial$rmse, trial$r2), judge(drawn), 1e-8)
    expect_close(rbind(trial$rmse_without, trial$r2_without), without, 1e-7)
  }
})

test_that("candidates are the ends of t, with the types in sorted or level order", {
  ends <- function(type) {
    s <- plain_scores(toy$beta, toy$labels == type)
    c(best_of(s, s$t, TRUE, 12), best_of(s, -s$t, TRUE, 12))
  }
  expect_identical(candidates$candidateSet, unique(unlist(lapply(c("A", "b", "C", "D"), ends))))
  expect_identical(colnames(candidates$coefEsts), toy$types)
  info <- data.frame(CellType = factor(toy$labels, c("D", "C", "b", "A")))
  some <- CandidateDMRFinder.v2(c("b", "D"), toy$beta, info, M = 3)
  own <- toy$labels %in% c("b", "D")
  s <- plain_scores(toy$beta[, own], toy$labels[own] == "D")
  expect_identical(some$candidateSet, c(best_of(s, s$t, TRUE, 3), best_of(s, -s$t, TRUE, 3)))
  expect_error(CandidateDMRFinder.v2(toy$types, toy$beta, toy$info, M = 601), "600 complete")
  expect_error(
    CandidateDMRFinder.v2(toy$types, toy$beta[, -(5:6)], toy$info[-(5:6), , drop = FALSE]),
    class = "epiprism_replicates"
  )
})

test_that("the truth is aligned and converted, and absent candidates are removed", {
  withr::local_dir(withr::local_tempdir())
  expect_silent(clean <- optimise())
  expect_length(list.files(), 0L)
  expect_identical(optimise(numCores = 1), clean)
  expect_message(from_fractions <- optimise(truth = mixed$fractions), class = "epiprism_scale")
  expect_equal(from_fractions, clean)
  sheet <- data.frame(
    sex = "F", name = rownames(percent), age = 31:37, percent[4:1], row.names = NULL
  )
  expect_message(shuffled <- optimise(truth = sheet[7:1, ]), class = "epiprism_order")
  expect_identical(shuffled, clean)
  absent <- candidates$candidateSet[1:2]
  expect_message(
    fewer <- optimise(mixed$beta[!rownames(mixed$beta) %in% absent, ]), "Removed 2 of"
  )
  expect_identical(fewer, optimise(set = candidates$coefEsts[-(1:2), ]))
})

test_that("a search that cannot work is refused before it starts", {
  expect_error(optimise(size = 4), "above the 4 cell types")
  expect_error(optimise(size = 1000), "at most the")
  expect_error(optimise(mixed$beta[, 1:2], percent[1:2, ]), "3 mixtures or more")
  expect_error(optimise(truth = transform(percent, C = 10)), "C", class = "epiprism_constant")
  expect_error(optimise(truth = percent[-2]), "A", class = "epiprism_labels")
  expect_error(optimise(truth = replace(percent, cbind(1, 1), NA)), class = "epiprism_missing")
})

test_that("two types stay non-negative, and gains that do not vary change nothing", {
  centroids <- cbind(a = c(1, 0, 1, 0), b = c(0, 1, 0, 1))
  truth <- cbind(a = c(100, 50, 25), b = c(0, 50, 75))
  values <- centroids %*% rbind(c(1, 0.5, 0.25), c(-0.25, 0.5, 0.75))
  trial <- try_library(list(centroids = centroids, values = values, percent = truth), 1:4, 1L)
  expect_identical(trial$rmse, 0)
  expect_identical(trial$multipliers, rep(1, 4))
})

test_that("the scan judges each size's winner on both sets", {
  held_out <- withr::with_seed(2, simulate_mixtures(toy$beta, 6, toy$labels))
  scanned <- withr::with_seed(3, scan_idol_sizes(candidates, mixed, held_out, c(20, 40), 10))
  expect_identical(scanned$summary$set, rep(c("training", "held_out"), each = 2))
  library <- optimise()$`IDOL Optimized CoefEsts`
  expect_identical(as.matrix(scanned$panels$training_20), library)
  direct <- panel_accuracy(held_out$beta, held_out$fractions, library, "cp")
  expect_equal(scanned$accuracy$held_out_20, direct)
  expect_error(scan_idol_sizes(candidates, mixed), "One of `sizes` is 250")
})
