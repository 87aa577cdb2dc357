model <- admixed_model()
beta <- admixed()$beta[, 1:30]
weights <- coef(model)
means <- with(model$weights, setNames(training_mean, probe))[rownames(weights)]
by_hand <- function(values) crossprod(values[rownames(weights), , drop = FALSE], weights)
bare <- read_population_weights(weights)

test_that("scores are a plain matrix of weighted sums, whatever the order of the rows", {
  expect_silent(scores <- predict(model, beta))
  expect_named(attributes(scores), c("dim", "dimnames"))
  expect_close(scores, by_hand(beta), 1e-12)
  expect_identical(predict(model, beta[500:1, ]), scores)
  expect_identical(predict(bare, beta), predict(bare, beta[500:1, ]))
})

test_that("every input form gives the same scores", {
  scores <- predict(model, beta)
  path <- withr::local_tempfile(fileext = ".csv")
  write.csv(beta, path)
  forms <- list(
    path, as.data.frame(beta), data.frame(probe = rownames(beta), beta, row.names = NULL), t(beta),
    100 * beta, `rownames<-`(beta, paste0(rownames(beta), "_TC21"))
  )
  for (form in forms) expect_close(quietly(predict(model, form)), scores, 1e-11)
  expect_close(predict(model, as_m_values(beta), scale = "m"), scores, 1e-11)
  expect_error(predict(model, as_m_values(beta)), "scale = \"m\"", class = "epiprism_scale")
  skip_if_not_installed("DelayedArray")
  expect_identical(predict(model, DelayedArray::DelayedArray(beta)), scores)
})

test_that("absent and missing CpGs take training means, so a sample scores the same alone", {
  set.seed(1)
  holes <- replace(beta, sample(length(beta), 300), NA)
  absent <- rownames(weights)[1:3]
  filled <- holes[rownames(weights), ]
  filled[absent, ] <- NA
  filled[is.na(filled)] <- means[row(filled)[is.na(filled)]]
  holes <- holes[!rownames(holes) %in% absent, ]
  scores <- quietly(predict(model, holes))
  expect_close(scores, by_hand(filled), 1e-12)
  for (i in 1:30) {
    expect_identical(quietly(predict(model, holes[, i, drop = FALSE])), scores[i, , drop = FALSE])
  }
})

test_that("bare weights fill gaps from the cohort, and leave absent CpGs out", {
  first <- rownames(weights)[1:2]
  holes <- filled <- beta
  holes[first[1], 1:2] <- NA
  filled[first[1], 1:2] <- mean(beta[first[1], -(1:2)])
  filled[first[2], ] <- 0
  scores <- quietly(predict(bare, holes[rownames(holes) != first[2], ]))
  expect_close(scores, by_hand(filled), 1e-12)
  expect_error(predict(bare, beta, rescale = TRUE), class = "epiprism_model")
})

test_that("coverage is the share of weight times SD, by score and by sample", {
  own <- model$weights[model$weights$score == "PC1", ]
  share <- proportions(abs(own$weight) * own$training_sd)
  beta[own$probe[2], 4] <- NA
  result <- quietly(predict(model, beta[rownames(beta) != own$probe[1], ], coverage = TRUE))
  expect_identical(result$by_score$cpgs[1], nrow(own))
  expect_identical(result$by_score$found[1], nrow(own) - 1L)
  expect_close(result$by_score$coverage[1], 1 - share[1], 1e-12)
  expect_close(unname(result$by_sample[3:4, 1]), 1 - cumsum(share[1:2]), 1e-12)
  plain <- quietly(predict(bare, beta[rownames(beta) != own$probe[1], ], coverage = TRUE))
  expect_close(plain$by_score$coverage[1], 1 - proportions(abs(own$weight))[1], 1e-12)
})

test_that("low coverage warns once, and nothing found gives NA", {
  least <- rownames(weights)[which.min(rowSums(abs(weights)))]
  expect_message(predict(model, beta[rownames(beta) != least, ]), class = "epiprism_coverage")
  kept <- beta[!rownames(beta) %in% rownames(weights)[weights[, "PC2"] != 0], ]
  kept[, 2] <- NA
  seen <- with_conditions(predict(model, kept))
  expect_identical(seen$classes, "epiprism_coverage")
  expect_match(seen$messages, "PC2 \\(0%\\).*1 sample .*person002")
  expect_identical(unname(is.na(seen$value)), row(seen$value) == 2 | col(seen$value) == 2)
  rownames(beta) <- sub("cg9", "cg0", rownames(beta))
  expect_error(predict(model, beta), "0 of", class = "epiprism_overlap")
})

test_that("one bad sample is marked, and the others are unchanged", {
  bad <- beta
  bad[, 3] <- as_m_values(beta[, 3])
  bad[rownames(weights)[1], 5] <- Inf
  seen <- with_conditions(predict(model, bad))
  expect_setequal(seen$classes, paste0("epiprism_", c("infinite", "scale", "coverage")))
  expect_true(all(is.na(seen$value[3, ])) && all(is.finite(seen$value[5, ])))
  expect_identical(seen$value[-c(3, 5), ], predict(model, beta)[-c(3, 5), ])
})

test_that("scoring can keep to some probes, or residualise the CpGs first", {
  half <- rownames(beta)[c(TRUE, FALSE)]
  expect_identical(
    quietly(predict(model, beta, probes = half)), quietly(predict(model, beta[half, ]))
  )
  covariates <- admixed()$covariates[1:30, c("age", "group")]
  residual <- t(residuals(lm(t(beta) ~ age + group, covariates)))
  expect_close(predict(model, beta, residualise = covariates), by_hand(residual), 1e-12)
})

test_that("a slip in the call, or a model from a later release, is refused", {
  expect_error(predict(model), class = "epiprism_argument")
  expect_error(predict(model, newdata = beta), "newdata", class = "epiprism_argument")
  expect_error(predict(structure(model, format_version = 99L), beta), class = "epiprism_format")
})
