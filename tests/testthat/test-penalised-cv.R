test_that("cross-validation matches cv.glmnet on the same folds and grid", {
  skip_if_not_installed("glmnet")
  set.seed(1)
  # The last case has under 3 samples a fold, and more folds than advance together.
  for (case in list(c(120, 30, 5, 1), c(60, 250, 4, 1), c(60, 250, 3, 0.5), c(40, 210, 20, 1))) {
    data <- regression_data(case[1], case[2])
    foldid <- sample(rep_len(seq_len(case[3]), case[1]))
    # A predictor that is constant once its fold is held out.
    data$x[, 7] <- seq_along(foldid) == 1
    weights <- runif(case[1], 0.2, 2)
    factors <- c(1, 0, runif(case[2] - 2, 0.5, 2))
    ours <- cv_penalised(
      data$x, data$y,
      alpha = case[4], weights = weights, penalty_factor = factors, n_lambda = 25, foldid = foldid
    )
    theirs <- exact_glmnet(
      data$x, data$y,
      alpha = case[4], weights = weights, penalty.factor = factors, lambda = ours$lambda,
      foldid = foldid, fit = glmnet::cv.glmnet
    )
    expect_close(ours$cvm, unname(theirs$cvm), 1e-6)
    expect_close(ours$cvsd, unname(theirs$cvsd), 1e-6)
    expect_equal(c(ours$lambda_min, ours$lambda_1se), c(theirs$lambda.min, theirs$lambda.1se))
    expect_lt(max(abs(coef(ours) - as.matrix(coef(theirs)))), 1e-6)
  }
})

test_that("the error of a non-convex penalty is that of separate fits", {
  set.seed(2)
  data <- regression_data(90, 12, correlation = 0.2)
  foldid <- rep(c("a", "b", "c"), 30)
  cv <- cv_penalised(data$x, data$y, "scad", foldid = foldid)
  errors <- lapply(split(1:90, foldid), function(out) {
    path <- penalised(data$x[-out, ], data$y[-out], "scad", lambda = cv$lambda)
    data$y[out] - predict(path, data$x[out, ])
  })
  expect_equal(cv$cvm, colMeans(do.call(rbind, errors)^2), tolerance = 1e-8)
})

test_that("folds come from R's generator, and threads change nothing", {
  set.seed(3)
  for (data in list(regression_data(100, 900), regression_data(3000, 30))) {
    fit <- function(threads) withr::with_seed(1, cv_penalised(data$x, data$y, threads = threads))
    expect_identical(fit(1), fit(2))
    expect_identical(fit(1)$foldid, withr::with_seed(1, sample(rep_len(1:10, nrow(data$x)))))
  }
})

test_that("patience ends the path soon after the least error", {
  set.seed(4)
  for (p in c(60, 400)) {
    data <- regression_data(100, p)
    whole <- cv_penalised(data$x, data$y, foldid = rep(1:5, 20))
    short <- cv_penalised(data$x, data$y, foldid = rep(1:5, 20), patience = 10)
    expect_length(short$lambda, which.min(whole$cvm) + 10)
    expect_equal(short$cvm, whole$cvm[seq_along(short$cvm)], tolerance = 1e-8)
  }
})

test_that("bad folds and unknown arguments are refused", {
  set.seed(5)
  data <- regression_data(20, 6)
  refused <- function(pattern, ...) {
    expect_error(cv_penalised(data$x, data$y, ...), pattern, class = "epiprism_error")
  }
  refused("3 folds", foldid = rep(1:2, 10))
  refused("missing", foldid = c(NA, 1:19))
  refused("20 samples", foldid = 1:5)
  refused("`n_folds`", n_folds = 2)
  refused("15 folds", n_folds = 20, patience = 5)
  refused("penalty.factor", penalty.factor = 1:6)
})
