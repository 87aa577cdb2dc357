# Population scores, beside the same steps in limma and glmnet. The full size is a 4 GB matrix and
# takes several minutes, so it runs only with EPIPRISM_BENCH_FULL=true.

# Ten components, each with small effects on its own number of CpGs, among hidden factors and noise.
ten_components <- function(n, probes) {
  linked <- round(probes * c(80, 50, 30, 20, 10, 6, 4, 3, 2, 1) / 1000)
  effects <- vapply(linked, function(count) {
    replace(numeric(probes), sample.int(probes, count), rnorm(count, sd = 0.25 / sqrt(n)))
  }, numeric(probes))
  effects <- cbind(effects, matrix(rnorm(4 * probes, sd = 0.01), probes))
  people <- paste0("s", seq_len(n))
  factors <- matrix(rnorm(14 * n), n, dimnames = list(people, paste0("PC", 1:14)))
  low <- runif(probes, 0.2, 0.6)
  beta <- vapply(people, function(i) {
    low + drop(effects %*% factors[i, ]) + 0.17 * runif(probes)
  }, setNames(low, sprintf("cg9%07d", seq_len(probes))))
  covariates <- data.frame(
    age = 55 + 10 * factors[, 11], sex = sample(c("F", "M"), n, TRUE), bmi = rnorm(n, 27, 4),
    matrix(runif(5 * n, 0, 0.2), n)
  )
  list(beta = beta, pcs = factors[, 1:10], covariates = covariates, cohort = rep_len(1:5, n))
}

# One lmFit() of each cohort serves all components, which is the least that limma can do. Blocks of
# probes keep its memory down.
peer_screen <- function(study, training) {
  blocks <- split(seq_len(nrow(study$beta)), seq_len(nrow(study$beta)) %/% 20001)
  sums <- lapply(split(training, study$cohort[training]), function(own) {
    design <- model.matrix(~., study$covariates[own, ])
    y <- qr.resid(qr(design), study$pcs[own, ])
    do.call(rbind, lapply(blocks, function(rows) {
      beta <- study$beta[rows, own]
      fit <- limma::lmFit(beta, design)
      xx <- fit$sigma^2 * fit$df.residual
      b <- (beta %*% y) / xx
      w <- (fit$df.residual - 1) * xx / (rep(colSums(y^2), each = nrow(b)) - b^2 * xx)
      cbind(w * b, w)
    }))
  })
  sums <- Reduce(`+`, sums)
  p <- 2 * pnorm(-abs(sums[, 1:10] / sqrt(sums[, 11:20])))
  apply(p, 2, function(p) which(p.adjust(p, "BH") < 0.05), simplify = FALSE)
}

peer_scores <- function(study) {
  n <- ncol(study$beta)
  training <- sort(sample.int(n, 0.85 * n))
  design <- model.matrix(~ . + factor(study$cohort), study$covariates)[training, -1]
  folds <- sample(rep_len(1:5, length(training)))
  Map(function(rows, y) {
    x <- cbind(t(study$beta[rows, training]), design)
    stage <- function(weights) {
      fit <- glmnet::cv.glmnet(
        x, y, weights, foldid = folds, penalty.factor = seq_len(ncol(x)) <= length(rows)
      )
      coef(fit, s = "lambda.min")[1 + seq_along(rows)]
    }
    squares <- lm.fit(cbind(1, x[, seq_along(rows)] %*% stage(NULL)), y)$residuals^2
    stage(pmin(squares, quantile(squares, 0.9)))
  }, peer_screen(study, training), as.data.frame(study$pcs[training, ]))
}

train <- function(study, x = study$beta, threads = 1L) {
  train_population_scores(x, study$pcs, study$covariates, study$cohort, threads = threads)
}

training_row <- function(study, target = NA) {
  size <- format(rev(dim(study$beta)), big.mark = ",", trim = TRUE)
  compare(
    sprintf("train_population_scores, 10 scores, %s x %s", size[1], size[2]),
    function(threads) train(study, threads = threads), function() peer_scores(study), target
  )
}

study <- ten_components(2000, 20000)
training_row(study)

# Here the peer is the same call on a matrix.
frame <- as.data.frame(study$beta)
compare(
  "  from a data frame, beside a matrix", function(threads) train(study, frame, threads),
  function() train(study)
)
rm(frame)

model <- train(study)
weights <- coef(model)
compare(
  "predict, 10 scores, 2,000 x 20,000",
  function(threads) predict(model, study$beta, threads = threads),
  function() crossprod(study$beta[rownames(weights), ], weights)
)

if (identical(Sys.getenv("EPIPRISM_BENCH_FULL"), "true")) {
  rm(study)
  training_row(ten_components(5000, 100000), 5)
}
