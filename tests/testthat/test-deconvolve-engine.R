# A random panel and noisy samples with outliers, missing values and absent cell types.
random_problem <- function(seed) {
  withr::with_seed(seed, {
    types <- sample(2:19, 1L)
    panel <- matrix(runif(types * sample(60:300, 1L)), ncol = types)
    dimnames(panel) <- list(paste0("p", seq_len(nrow(panel))), paste0("t", seq_len(types)))
    beta <- simulate_mixtures(panel, 4, alpha = 0.3, noise = 0.04)$beta * runif(1L, 0.9, 1.1)
    beta[sample(length(beta), 12L)] <- runif(12L)
    beta[sample(nrow(beta), 9L), 1:2] <- NA
    list(panel = panel, beta = beta)
  })
}

# Applies `oracle(y, panel)` to each sample's observed markers.
by_oracle <- function(problem, oracle) {
  fractions <- t(
    apply(problem$beta, 2L, function(y) oracle(y[!is.na(y)], problem$panel[!is.na(y), ]))
  )
  structure(fractions, dimnames = list(colnames(problem$beta), colnames(problem$panel)))
}

normalised <- function(weights) pmax(weights, 0) / sum(pmax(weights, 0))

test_that("RPC is MASS::rlm on each sample's observed markers, converged or not", {
  skip_if_not_installed("MASS")
  for (seed in 1:20) {
    problem <- random_problem(seed)
    maxit <- if (seed %% 4L == 0L) 2 else 50
    expected <- by_oracle(
      problem, function(y, x) normalised(coef(quietly(MASS::rlm(y ~ x, maxit = maxit)))[-1L])
    )
    expect_close(quietly(fractions_by("RPC", problem$beta, problem$panel, maxit)), expected, 1e-10)
  }
})

test_that("each set of constraints gives quadprog's optimum", {
  skip_if_not_installed("quadprog")
  for (seed in 1:20) {
    problem <- random_problem(seed)
    types <- ncol(problem$panel)
    optimum <- function(which, equalities = 0) {
      by_oracle(problem, function(y, x) {
        bounds <- cbind(-1, diag(types))[, which, drop = FALSE]
        limits <- c(-1, numeric(types))[which]
        quadprog::solve.QP(crossprod(x), crossprod(x, y), bounds, limits, equalities)$solution
      })
    }
    fit <- function(fun, ...) fun(problem$beta, problem$panel, ...)
    expect_close(fit(deconvolve, "cp")$fractions, optimum(TRUE), 1e-10)
    expect_close(fit(deconvolve, "cp", "equality")$fractions, optimum(TRUE, 1), 1e-10)
    expect_close(fit(projectWBCnew), optimum(TRUE), 1e-10)
    expect_close(
      fit(projectWBCnew, nonnegative = FALSE), by_oracle(problem, function(y, x) qr.solve(x, y)),
      1e-10
    )
    digits <- if (types == 2L) 15L else 4L
    expect_close(fit(projectCellType_CP), round(optimum(-1L), digits), 1e-10)
    expect_close(
      fit(projectCellType_CP, nonnegative = FALSE, lessThanOne = TRUE), round(optimum(1L), digits),
      1e-10
    )
  }
})

test_that("CBS is libsvm's answer once libsvm is run to convergence", {
  skip_if_not_installed("e1071")
  for (seed in 1:4) {
    problem <- random_problem(seed)
    nu <- c(0.05, 0.25, 0.75, 1)[seed]
    expected <- by_oracle(problem, function(y, x) {
      model <- e1071::svm(
        x, y, type = "nu-regression", kernel = "linear", nu = nu, tolerance = 1e-7
      )
      normalised(drop(crossprod(model$coefs, model$SV)))
    })
    expect_close(fractions_by("CBS", problem$beta, problem$panel, nu.v = nu), expected, 1e-4)
  }
})

test_that("exact mixtures are recovered, with absent types exactly 0; CBS keeps its known bias", {
  truth <- c(0.2, 0, 0.3, 0, 0.1, 0.4)
  exact <- blood %*% truth
  for (method in c("weighted", "rpc", "cp")) {
    fractions <- unname(deconvolve(exact, blood, method)$fractions[1L, ])
    expect_close(fractions, truth, 1e-12)
    expect_identical(fractions == 0, truth == 0)
  }
  expect_close(unname(deconvolve(exact, blood, "svr")$fractions[1L, ]), truth, 1e-6)
  expect_close(fractions_by("CBS", exact)[1L, ], normalised(truth * apply(blood, 2L, sd)), 1e-6)
})

test_that("fractions depend on neither the threads nor the other samples", {
  beta <- some_mixtures(400)
  beta[withr::with_seed(2, sample(length(beta), 5000))] <- NA
  for (method in eval(formals(deconvolve)$method)) {
    whole <- deconvolve(beta, blood, method, threads = 1)
    expect_identical(deconvolve(beta, blood, method, threads = 2), whole)
    expect_identical(
      deconvolve(beta[, 301:310], blood, method)$fractions, whole$fractions[301:310, ]
    )
  }
})

test_that("samples that cannot be fitted are NA and named in one warning; the others go on", {
  clean <- some_mixtures()
  twins <- blood
  twins[-(1:20), "NK"] <- twins[-(1:20), "Mono"]
  beta <- cbind(
    clean, empty = NA, few = c(clean[1:6, 1L], rep(NA, 594L)),
    blind = c(rep(NA, 20L), clean[-(1:20), 1L])
  )
  for (method in epidish_methods) {
    seen <- with_conditions(fractions_by(method, beta, twins))
    expect_identical(seen$classes, "epiprism_unfitted")
    expect_match(seen$messages, "3 samples.*empty, few \\(too few markers\\); blind \\(its markers")
    expect_identical(seen$value[1:6, ], fractions_by(method, clean, twins))
    expect_identical(unique(as.vector(seen$value[7:9, ])), NA_real_)
  }
  odd <- cbind(clean, flat = 0.3, zero = 0, opposite = 1 - rowMeans(blood))
  for (method in c("RPC", "CBS")) {
    expect_warning(
      fit <- fractions_by(method, odd), "flat, zero \\(constant\\); opposite \\(no cell"
    )
    expect_identical(unique(as.vector(fit[7:9, ])), NA_real_)
  }
})

test_that("a panel that cannot separate its types is refused, naming them", {
  beta <- some_mixtures()
  blended <- cbind(blood, Lymph = (blood[, "NK"] + blood[, "Bcell"]) / 2)
  for (method in epidish_methods) {
    expect_error(
      epidish(beta, blended, method), "Lymph is determined by NK, Bcell",
      class = "epiprism_collinear"
    )
  }
  expect_error(
    epidish(beta, cbind(blood, Flat = 0.5)), "Flat is constant", class = "epiprism_collinear"
  )
  expect_error(epidish(beta, cbind(blood, Flat = 0.5), "CBS"), class = "epiprism_collinear")
  expect_identical(dim(fractions_by("CP", beta, cbind(blood, Flat = 0.5))), c(6L, 7L))
  expect_error(epidish(beta, blood[, 1L, drop = FALSE]), "1 column", class = "epiprism_panel")
})

test_that("markers must outnumber coefficients", {
  beta <- some_mixtures()[seq(1, 600, by = 75), ]
  expect_error(
    epidish(beta[1:7, ], blood), "Only 7 of 600.*7 coefficients", class = "epiprism_overlap"
  )
  expect_error(
    epidish(beta[1:6, ], blood, "CP"), "Only 6 of 600.*6 coefficients", class = "epiprism_overlap"
  )
  expect_false(anyNA(quietly(fractions_by("CP", beta[1:7, ]))))
})

test_that("a panel's missing and repeated markers are reported", {
  beta <- some_mixtures()
  holed <- replace(blood, c(3L, 700L), c(NA, Inf))
  for (method in epidish_methods) {
    expect_message(fit <- epidish(beta, holed, method), "2 markers", class = "epiprism_missing")
    expect_identical(fit, epidish(beta, blood[-c(3L, 100L), ], method))
  }
  twice <- c(1:600, 1:50)
  expect_warning(
    fit <- fractions_by("CP", beta, blood[twice, ]), "50 probes", class = "epiprism_repeated"
  )
  expect_identical(projectWBCnew(unname(beta[twice, ]), blood[twice, ]), `rownames<-`(fit, NULL))
})
