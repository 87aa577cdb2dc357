# Simulated donors whose sorting was impure, so that they vary in patterns as real ones do.
impure_donors <- function(seed, samples = 8) {
  withr::with_seed(seed, {
    sorted <- simulate_sorted_cells(blood, samples, n_background = 300)
    other <- sorted$beta[, sample(ncol(sorted$beta))]
    share <- rep(runif(ncol(other), 0, 0.06), each = nrow(other))
    sorted$beta <- (1 - share) * sorted$beta + share * other
    sorted$beta[1:200, ] <- plogis(qlogis(sorted$beta[1:200, ]) + rnorm(200 * ncol(other)))
    sorted
  })
}
sorted <- impure_donors(1)
panel <- quietly(build_panel(sorted$beta, sorted$cell_type))
donors <- impure_donors(2)
mixed <- withr::with_seed(3, simulate_mixtures(donors$beta, 200, donors$cell_type, noise = 0.01))
error_of <- function(...) sqrt(mean((deconvolve(...)$fractions - mixed$fractions)^2))

test_that("the fit is the fixed point of Huber's equations, solved here by reweighting", {
  skip_if_not_installed("quadprog")
  known <- panel$variation
  beta <- mixed$beta[rownames(known$centroids), 1:6]
  beta[1:40, 1:2] <- NA
  expected <- apply(beta, 2L, function(y) {
    x <- (cbind(known$centroids, 1, known$patterns) / known$spread)[!is.na(y), ]
    y <- (y / known$spread)[!is.na(y)]
    weights <- rep(1, length(y))
    ridge <- rep(1e9, length(known$owners))
    for (step in 1:60) {
      gram <- crossprod(x * sqrt(weights)) + diag(c(numeric(7L), ridge))
      b <- quadprog::solve.QP(gram, crossprod(x, weights * y), diag(ncol(x))[, 1:6])$solution
      residuals <- drop(y - x %*% b)
      noise <- median(abs(residuals)) / 0.6745
      weights <- pmin(1, 1.345 * noise / abs(residuals))
      ridge <- pmin(1e9, (noise / b[known$owners])^2)
    }
    b[1:6] / sum(b[1:6])
  })
  expect_close(unname(deconvolve(beta, panel)$fractions), unname(t(expected)), 1e-3)
})

test_that("it is the default, and beats RPC on unseen donors whose markers vary unevenly", {
  expect_identical(deconvolve(mixed$beta, panel)$method, "weighted")
  expect_lt(error_of(mixed$beta, panel), 0.9 * error_of(mixed$beta, panel, "rpc"))
})

test_that("an offset and a scale change nothing, and outliers little", {
  for (reference in list(panel, blood)) {
    expected <- deconvolve(mixed$beta, reference)$fractions
    expect_close(deconvolve(0.08 + 0.85 * mixed$beta, reference)$fractions, expected, 1e-8)
    expect_true(all(expected >= 0) && all(abs(rowSums(expected) - 1) < 1e-12))
  }
  spoilt <- withr::with_seed(4, replace(mixed$beta, runif(length(mixed$beta)) < 0.05, 0.5))
  expect_lt(error_of(spoilt, panel), 1.3 * error_of(mixed$beta, panel))
})

test_that("further markers are used where present, and never count against coverage", {
  own <- rownames(as.matrix(panel))
  expect_gt(deconvolve(mixed$beta, panel)$quality$markers[1L], length(own))
  quality <- expect_silent(deconvolve(mixed$beta[own, ], panel))$quality
  expect_identical(c(quality$markers[1L], quality$coverage[1L]), c(length(own), 1))
  merged <- mixed$beta[, 1:3]
  merged[!rownames(merged) %in% own, 1L] <- merged[own, 2L] <- NA
  expect_identical(quietly(deconvolve(merged, panel))$quality$coverage, c(1, 0, 1))
  expect_warning(
    few <- deconvolve(mixed$beta[own[c(TRUE, logical(9L))], ], panel), class = "epiprism_coverage"
  )
  expect_lt(sqrt(mean((few$fractions - mixed$fractions)^2)), 0.05)
})

test_that("a panel whose centroids were edited is taken as a plain matrix", {
  edited <- panel
  edited$centroids <- edited$centroids[, 6:1]
  expect_identical(deconvolve(mixed$beta, edited), deconvolve(mixed$beta, edited$centroids))
})

test_that("an atlas has no variation, and a type with one sample still gets intervals", {
  first <- !duplicated(sorted$cell_type)
  atlas <- quietly(build_panel(sorted$beta[, first], sorted$cell_type[first], test = FALSE))
  expect_null(atlas$variation)
  some <- first | sorted$cell_type != "NK"
  lopsided <- quietly(build_panel(sorted$beta[, some], sorted$cell_type[some]))
  for (reference in list(atlas, lopsided)) {
    expect_false(anyNA(confint(deconvolve(mixed$beta, reference))))
  }
})

test_that("intervals have their shape, widen with the level, and cover unseen donors", {
  for (method in c("weighted", "rpc", "cp", "svr")) {
    fit <- deconvolve(mixed$beta, panel, method)
    limits <- confint(fit)
    expect_identical(dimnames(limits), c(dimnames(fit$fractions), list(c("2.5 %", "97.5 %"))))
    expect_true(all(limits[, , 1L] <= fit$fractions & fit$fractions <= limits[, , 2L]))
    expect_true(all(confint(fit, level = 0.5)[, , 1L] >= limits[, , 1L]))
    covered <- mean(limits[, , 1L] <= mixed$fractions & mixed$fractions <= limits[, , 2L])
    expect_true(covered > 0.9 && covered < 0.999, label = paste(method, covered))
  }
  expect_identical(confint(fit, "NK"), limits[, "NK", , drop = FALSE])
  expect_error(confint(fit, "Fat"), "Fat", class = "epiprism_argument")
  failed <- quietly(deconvolve(cbind(mixed$beta[, 1L], NA), panel))
  expect_identical(is.na(confint(failed)[, 1L, 1L]), c(FALSE, TRUE))
})

test_that("intervals hold with few markers, and with few donors", {
  covered <- function(beta, panel) {
    limits <- confint(quietly(deconvolve(beta, panel)))
    mean(limits[, , 1L] <= mixed$fractions & mixed$fractions <= limits[, , 2L], na.rm = TRUE)
  }
  own <- rownames(as.matrix(panel))
  expect_gt(covered(mixed$beta[own[seq(1, 300, 25)], ], panel), 0.9)
  few <- c(which(!duplicated(sorted$cell_type)), 2L)
  scant <- quietly(build_panel(sorted$beta[, few], sorted$cell_type[few], test = FALSE))
  expect_gt(covered(mixed$beta, scant), 0.9)
})

test_that("on real data it beats RPC on EpiDISH's panel, and its intervals hold", {
  script <- system.file("bench", "accuracy.R", package = "epiprism")
  run <- new.env()
  run$commandArgs <- function(...) stored_path("data", "real")
  withr::local_options(width = 80L)
  withr::with_preserve_seed(capture.output(sys.source(script, run)))
  expect_lt(exp(mean(log(run$ratio[1:4]))), 0.75)
  expect_lt(max(run$ratio), 1.05)
  coverage <- run$results["coverage", "weighted", c("Salas", "Guintivano")]
  expect_true(all(coverage >= 0.9 & coverage <= 0.98))
})
