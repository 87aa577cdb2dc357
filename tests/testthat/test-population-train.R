study <- admixed()
model <- admixed_model()
training <- setdiff(colnames(study$beta), model$test)

# The method for one component, from glmnet. The folds are the call's only draw.
glmnet_weights <- function(ids, weighting = "squared", alphas = 1, residualise = FALSE) {
  folds <- withr::with_seed(2, sample(rep_len(1:5, length(training))))
  design <- model.matrix(~ age + sex + study$cohort, study$covariates)[training, ]
  cpgs <- t(study$beta[ids, training])
  pc <- study$pcs[training, 1]
  x <- if (residualise) residuals(lm(cpgs ~ design)) else cbind(cpgs, design[, -1])
  y <- if (residualise) residuals(lm(pc ~ design)) else pc
  fit <- function(alpha, weights = rep(1, length(y))) {
    run <- function(f, ...) {
      f(x, y, weights = weights, alpha = alpha, penalty.factor = 1 * (colnames(x) %in% ids), ...)
    }
    # glmnet takes minutes to converge at the small lambdas, long past the least error.
    grid <- cv_penalised(
      x, y, alpha = alpha, weights = weights, penalty_factor = 1 * (colnames(x) %in% ids),
      foldid = folds, patience = 10
    )$lambda
    suppressWarnings(
      run(glmnet::cv.glmnet, foldid = folds, lambda = grid, thresh = 1e-22, maxit = 1e7)
    )
  }
  fits <- lapply(alphas, fit)
  best <- which.min(vapply(fits, function(fit) min(fit$cvm), 0))
  weights_of <- function(fit) as.matrix(coef(fit, s = "lambda.min"))[ids, 1]
  first <- weights_of(fits[[best]])
  if (weighting == "none") {
    return(first)
  }
  w <- residuals(lm(pc ~ I(cpgs %*% first)))^(if (weighting == "squared") 2 else -2)
  w <- w / mean(w)
  weights_of(fit(alphas[best], pmin(w, quantile(w, 0.9))))
}

screened <- function() {
  table <- combine_population_screens(screen_population_cpgs(
    study$beta, study$pcs[, 1], study$covariates[1:2], study$cohort, model$test
  ))
  table$probe[table$fdr < 0.05]
}

expect_weights <- function(expected, ...) {
  ours <- coef(train_admixed(pcs = study$pcs[, 1], test = model$test, ...))[, 1]
  expect_gt(length(ours), 10)
  expect_close(ours, expected[expected != 0][names(ours)], 1e-7)
  expect_length(ours, sum(expected != 0))
}

test_that("both stages agree with glmnet, under each weighting", {
  skip_if_not_installed("glmnet")
  for (weighting in c("squared", "inverse", "none")) {
    expect_weights(glmnet_weights(screened(), weighting), weighting = weighting)
  }
})

test_that("the elastic-net, restricted and residualised variants agree with glmnet", {
  skip_if_not_installed("glmnet")
  ids <- screened()
  expect_weights(glmnet_weights(ids, alphas = c(0.3, 0.5, 0.7, 0.9, 1)), penalty = "enet")
  expect_weights(glmnet_weights(ids, residualise = TRUE), residualise = TRUE)
  allowed <- rownames(study$beta)[c(TRUE, FALSE)]
  expect_weights(glmnet_weights(intersect(ids, allowed)), probes = allowed)
})

test_that("15% of each cohort is held out, and never touches training", {
  expect_identical(as.vector(table(study$cohort[model$test])), rep(21L, 3))
  other <- study
  other$beta[, model$test] <- 1 - other$beta[, model$test]
  other$beta[1:50, model$test] <- NA
  other$pcs[model$test, ] <- rev(other$pcs[model$test, ])
  other$covariates[model$test, "age"] <- 18
  again <- train_admixed(other$beta, other$pcs, other$covariates[1:2])
  expect_identical(again[c("weights", "scores", "test")], model[c("weights", "scores", "test")])
  expect_true(all(again$summary$r2 < model$summary$r2))
})

test_that("the accuracy is that of the held-out samples, after each stage", {
  scores <- predict(model, study$beta[, model$test])
  pcs <- study$pcs[model$test, ]
  expect_close(model$correlation, cor(scores, pcs), 1e-12)
  expect_close(model$summary$r2, unname(diag(cor(scores, pcs))^2), 1e-12)
  expect_identical(model$summary$r2_first, train_admixed(weighting = "none")$summary$r2)
  data <- data.frame(study$covariates[1:2], cohort = study$cohort)[model$test, ]
  base <- deviance(lm(pcs[, 1] ~ ., data))
  full <- deviance(lm(pcs[, 1] ~ . + scores[, 1], data))
  expect_close(model$summary$partial_r2[1], 1 - full / base, 1e-12)
  expect_output(print(model), "R2 is from 63 held-out samples")
  expect_output(print(train_admixed(test = 0)), "accuracy is not known")
})

test_that("a held-out sample with no values does not count in the accuracy", {
  beta <- study$beta
  beta[, model$test[1]] <- NA
  kept <- model$test[-1]
  expected <- cor(predict(model, beta[, kept]), study$pcs[kept, ])
  expect_close(train_admixed(beta)$correlation, expected, 1e-12)
})

test_that("the model keeps training means and SDs and the components' scale, but no one's data", {
  used <- study$beta[model$weights$probe, training]
  expect_close(model$weights$training_mean, unname(rowMeans(used)), 1e-14)
  expect_close(model$weights$training_sd, unname(apply(used, 1, sd)), 1e-14)
  rescaled <- predict(model, study$beta[, training], rescale = TRUE)
  expect_close(unname(coef(lm(study$pcs[training, 2] ~ rescaled[, 2]))), c(0, 1), 1e-10)
  expect_lt(length(serialize(model, NULL)), 100 * nrow(model$weights) + 5000)
})

test_that("a component with no CpGs is reported, and the others go on", {
  set.seed(3)
  pcs <- cbind(noise = rnorm(420), study$pcs, flat = 1)
  seen <- with_conditions(train_admixed(pcs = pcs))
  expect_identical(seen$classes, "epiprism_no_score")
  expect_match(seen$messages, "noise (no CpG passed the screen), flat", fixed = TRUE)
  expect_identical(seen$value$weights, model$weights)
  expect_identical(seen$value$summary$component, colnames(pcs))
  expect_warning(empty <- train_admixed(pcs = pcs[, 1]), class = "epiprism_no_score")
  expect_output(print(empty), "0 population scores")
  expect_error(predict(empty, study$beta), class = "epiprism_model")
  expect_warning(train_admixed(probes = "cg00000029"), "no screened CpG is allowed")
})

test_that("the lasso may take other covariates than the screen", {
  covariates <- study$covariates[c("age", "sex", "group")]
  train <- function(...) quietly(train_admixed(covariates = covariates, ...))
  by_name <- train(fit_covariates = c("age", "sex"))
  with_group <- train()
  expect_identical(by_name$summary$screened, with_group$summary$screened)
  expect_false(identical(by_name$weights, with_group$weights))
  expect_identical(train(fit_covariates = covariates[1:2]), by_name)
  expect_error(train_admixed(fit_covariates = "bmi"), "bmi", class = "epiprism_argument")
})

test_that("a zero residual takes the cap, and an exact fit leaves the weights equal", {
  weights <- epiprism:::residual_weights(0:20, "inverse")
  expect_identical(weights[1:4], c(1 / 4, 1 / 4, 1 / 4, 1 / 9))
  expect_identical(epiprism:::residual_weights(numeric(5), "inverse"), rep(1, 5))
  expect_identical(epiprism:::residual_weights(numeric(5), "squared"), rep(1, 5))
})

test_that("the thread count changes nothing", {
  expect_identical(train_admixed(threads = 1), train_admixed(threads = 2))
})

test_that("impossible settings stop with the cause", {
  bad <- list(fdr = 2, n_folds = 2, weighting = "cubed", penalty = "mcp", residualise = NA)
  for (name in names(bad)) {
    expect_error(do.call(train_admixed, bad[name]), name, class = "epiprism_argument")
  }
  expect_error(train_admixed(test = -0.1), class = "epiprism_argument")
  expect_error(train_admixed(test = "nobody"), "nobody", class = "epiprism_samples")
  expect_error(train_admixed(test = 1:415), "Only 5", class = "epiprism_samples")
})

test_that("components that name wholly other samples are refused", {
  pcs <- `rownames<-`(study$pcs, paste0("other", seq_len(nrow(study$pcs))))
  expect_error(train_population_scores(study$beta, pcs), "other1", class = "epiprism_samples")
})
