simulated_arrays <- function(probes = 4000, n = 3) {
  type <- sample(1:2, probes, replace = TRUE, prob = c(0.3, 0.7))
  state <- sample(3, probes, replace = TRUE, prob = c(0.4, 0.15, 0.45))
  pull <- 2 * (type == 2)
  beta <- matrix(rbeta(probes * n, c(2, 4, 20)[state] + pull, c(40, 4, 2)[state] + pull), probes)
  dimnames(beta) <- list(sprintf("cg%08d", seq_len(probes)), paste0("s", seq_len(n)))
  list(beta = beta, type = type, state = state)
}

set.seed(1)
arrays <- simulated_arrays()
beta <- arrays$beta
type <- arrays$type
clean <- bmiq(beta, type, threads = 1)

test_that("the stored answers of ChAMP are reproduced", {
  for (case in stored_ewas("bmiq")) {
    ours <- bmiq(case$beta, case$design, case$nfit, details = TRUE)
    expect_close(ours$beta[, 1], case$champ$nbeta, 1e-6)
    expect_close(c(ours$fits$low_I, ours$fits$high_I), case$champ$th1, 1e-12)
    expect_close(ours$fits$stretch, case$champ$hf, 1e-5)
  }
})

test_that("the outer states take the quantiles of pbeta() and qbeta(), and order is kept", {
  fit <- bmiq(beta, type, details = TRUE)$fits[2, ]
  x <- beta[type == 2, 2]
  y <- clean[type == 2, 2]
  low <- x < fit$low_II
  high <- x > max(fit$high_II, fit$a_M_II / (fit$a_M_II + fit$b_M_II))
  expect_close(y[low], with(fit, qbeta(pbeta(x[low], a_U_II, b_U_II), a_U_I, b_U_I)), 1e-9)
  expect_close(
    y[high], 1 - with(fit, qbeta(pbeta(1 - x[high], b_M_II, a_M_II), b_M_I, a_M_I)), 1e-9
  )
  expect_equal(coef(lm(y ~ x, subset = !low & !high))[[2]], fit$stretch)
  expect_identical(order(y), order(x))
  expect_identical(clean[type == 1, ], beta[type == 1, ])
  gap <- function(x) abs(diff(tapply(x[arrays$state == 1, 1], type[arrays$state == 1], median)))
  expect_lt(gap(clean), gap(beta) / 5)
})

test_that("types come from a vector, a manifest or the suffixes", {
  roman <- c("I", "II")[type]
  order <- sample(nrow(beta))
  manifest <- data.frame(IlmnID = rownames(beta), Infinium_Design_Type = roman, CHR = 1)[order, ]
  path <- withr::local_tempfile(fileext = ".csv")
  write.csv(manifest, path, row.names = FALSE)
  minfi <- data.frame(Type = roman, row.names = rownames(beta))
  sesame <- data.frame(Probe_ID = rownames(beta), address_B = c(1234, NA)[type], type = "cg")
  named <- setNames(roman, rownames(beta))[order]
  for (given in list(named, factor(roman), manifest, path, minfi, sesame)) {
    expect_identical(bmiq(beta, given, threads = 2), clean)
  }
  suffixed <- `rownames<-`(beta, paste0(rownames(beta), "_TC", type, c("1", "12")))
  expect_identical(unname(bmiq(suffixed)), unname(clean))

  expect_warning(
    partial <- bmiq(rbind(beta, rs1 = 0.5), manifest), "rs1", class = "epiprism_untyped"
  )
  expect_identical(partial, rbind(clean, rs1 = 0.5))
  expect_error(bmiq(beta), "manifest", class = "epiprism_design")
  expect_error(bmiq(beta, type[-1]), class = "epiprism_design")
  expect_error(bmiq(beta, type - 1), class = "epiprism_argument")
  expect_error(bmiq(beta, manifest[-2]), class = "epiprism_columns")
})

test_that("other forms and scales give the clean result", {
  expect_identical(bmiq(as.data.frame(beta), type), clean)
  expect_equal(quietly(bmiq(100 * beta, type)), clean)
  expect_equal(bmiq(log2(beta / (1 - beta)), type, scale = "m"), clean)
  expect_error(bmiq(log2(beta / (1 - beta)), type), "scale = \"m\"", class = "epiprism_scale")
  ends <- which(type == 2)[1:2]
  inside <- beta
  inside[ends, 1] <- range(beta[setdiff(which(type == 2), ends), 1])
  expect_identical(bmiq(replace(beta, ends, c(-0.02, 1)), type), bmiq(inside, type))
})

test_that("a sample is fitted on its observed probes, and a bad one is named", {
  gone <- sample(nrow(beta), 300)
  beta[gone, 1] <- NA
  beta[, 3] <- beta[, 3] / 2
  expect_warning(
    result <- bmiq(cbind(beta, s4 = NA), type, n_probes = 500), "s3.*s4", class = "epiprism_bmiq"
  )
  expect_identical(result[-gone, 1], bmiq(beta[-gone, 1], type[-gone], n_probes = 500)[, 1])
  expect_identical(result[, 2], bmiq(beta[, 2], type, n_probes = 500)[, 1])
  expect_true(all(is.na(result[gone, 1]), is.na(result[, 3:4])))
  expect_error(bmiq(beta[, 3], type), class = "epiprism_bmiq")
})

test_that("the caller's random state is neither used nor changed", {
  expected <- bmiq(beta, type, n_probes = 500)
  withr::defer(RNGkind("default"))
  set.seed(2, kind = "L'Ecuyer-CMRG")
  before <- .Random.seed
  expect_identical(bmiq(beta, type, n_probes = 500), expected)
  expect_identical(.Random.seed, before)
  rm(".Random.seed", envir = globalenv())
  bmiq(beta, type, n_probes = 500)
  expect_false(exists(".Random.seed", globalenv()))
  expect_identical(RNGkind()[1], "L'Ecuyer-CMRG")
})
