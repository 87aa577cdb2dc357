set.seed(1)
data <- regression_data(60, 12)
cv <- cv_penalised(data$x, data$y)
path <- cv$fit

test_that("coefficients are interpolated between lambdas and held beyond the ends", {
  all <- coef(path)
  expect_identical(rownames(all), c("(Intercept)", colnames(data$x)))
  between <- sum(path$lambda[10:11] * c(0.25, 0.75))
  expected <- cbind(all[, 10:11] %*% c(0.25, 0.75), all[, c(1, ncol(all))])
  expect_equal(coef(path, c(between, 1e6, 0)), expected)
  expect_identical(coef(cv), coef(path, s = cv$lambda_1se))
  expect_identical(coef(cv, s = "lambda.min"), all[, which.min(cv$cvm), drop = FALSE])
  expect_error(coef(cv, "best"), class = "epiprism_argument")
  expect_error(coef(path, exact = TRUE), "exact", class = "epiprism_argument")
})

test_that("prediction matches columns by name and needs only the selected ones", {
  expected <- cbind(1, data$x) %*% coef(path)
  expect_equal(predict(path, data$x[, 12:1]), expected)
  expect_equal(predict(path, unname(data$x)), expected)
  expect_equal(predict(path, data.frame(id = "a", data$x)), expected)
  expect_equal(predict(path, data$x[3, ]), expected[3, , drop = FALSE])
  selected <- data$x[, coef(path)[-1, 2] != 0, drop = FALSE]
  expect_equal(predict(path, selected, path$lambda[1:2]), expected[, 1:2])
  expect_equal(predict(path, data$x, path$lambda[1]), expected[, 1, drop = FALSE])
  expect_equal(predict(cv, data$x), cbind(1, data$x) %*% coef(cv))
  expect_error(predict(path, data$x[, -1]), "x1", class = "epiprism_predictors")
  expect_error(predict(path, unname(data$x)[, -1]), class = "epiprism_predictors")
  expect_error(predict(path, cbind(data$x, x1 = 0)), "repeated", class = "epiprism_predictors")
  expect_error(predict(cv, newdata = data$x), "newdata", class = "epiprism_argument")
})

test_that("a missing value spoils only the predictions that use it", {
  predictions <- predict(path, replace(data$x, cbind(2, 12), NA))
  expect_identical(is.na(predictions[2, ]), coef(path)["x12", ] != 0)
  expect_false(anyNA(predictions[-2, ]))
})

test_that("paths print, tabulate and plot, and a later format is refused", {
  summary <- penalised_summary(cor(data$x, data$y), cor(data$x), "mnet")
  expect_output(print(path), "Lasso on 12 predictors, from 60 samples")
  expect_output(print(summary), "MNet \\(alpha 0.5, gamma 3, theta 0.1\\)")
  expect_output(print(cv), "lambda_1se")
  expect_equal(as.data.frame(cv)$nonzero, colSums(coef(path)[-1, ] != 0))
  for (x in list(path, summary, cv, penalised(data$x, data$y, lambda = 100))) {
    expect_silent(ggplot2::ggplot_build(plot(x)))
    expect_error(coef(structure(x, format_version = 99L)), class = "epiprism_format")
  }
})
