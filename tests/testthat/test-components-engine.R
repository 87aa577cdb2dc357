structured_values <- function(p, n) {
  0.5 + 0.02 * (matrix(rnorm(p * 3), p) %*% (3:1 * matrix(rnorm(3 * n), 3)) + rnorm(p * n))
}

test_that("components are those of svd(), for few samples and for many", {
  set.seed(1)
  for (shape in list(c(9000, 11), c(700, 900), c(4, 700))) {
    x <- structured_values(shape[1], shape[2])
    product <- sample_cross_product(as_methylation(x), threads = 1)
    expect_identical(sample_cross_product(as_methylation(x), threads = 2), product)
    found <- leading_components(product, 6)
    k <- min(6, shape[1])
    peer <- svd(x - rowMeans(x), nu = 0, nv = k)
    expect_close(abs(unname(found$scores)), abs(peer$v %*% diag(peer$d[1:k])), 1e-8)
    expect_close(found$variance, peer$d[1:k]^2 / sum(peer$d^2), 1e-12)
    expect_true(all(apply(found$scores, 2, function(u) max(u) >= -min(u))))
  }
})

test_that("probes are chosen, filled, adjusted and scaled, in any blocks", {
  set.seed(2)
  x <- structured_values(1500, 40)
  covariates <- matrix(rnorm(35 * 2), 35)
  x[sample(length(x), 500)] <- NA
  x[2, ] <- 0.1
  x[4, ] <- NA
  x[6, 1:35] <- 0.3 + covariates[, 1] / 50
  rows <- seq(1500, 2, by = -2)
  z <- x[setdiff(rows, c(2, 4, 6)), 1:35]
  z <- z - rowMeans(z, na.rm = TRUE)
  z[is.na(z)] <- 0
  z <- t(residuals(lm(t(z) ~ covariates)))
  z <- unname(z / sqrt(rowMeans(z^2)))
  withr::local_options(epiprism.block_bytes = 40 * 8 * 200)
  product <- sample_cross_product(as_methylation(x), rows, 1:35, covariates[, c(1, 2, 1)], TRUE)
  expect_equal(product$probes, nrow(z))
  expect_close(product$gram, crossprod(z), 1e-9)
  expect_close(product$sums, colSums(z), 1e-9)
  expect_error(sample_cross_product(as_methylation(x), c(2, 4)), class = "epiprism_input")
})

test_that("the centred edge finds the planted factors, and none in noise", {
  set.seed(3)
  dimension <- function(x, edge) {
    random_matrix_dimension(sample_cross_product(as_methylation(x)), edge)$dimension
  }
  noise <- matrix(rnorm(1e5 * 20), 1e5)
  expect_equal(dimension(noise, "centred"), 0)
  expect_gt(dimension(noise, "isva"), 5)
  expect_equal(dimension(structured_values(3000, 60), "centred"), 3)
})

test_that("eigenpairs are those of eigen(), also where values repeat or vanish", {
  set.seed(4)
  rotated <- function(values) {
    q <- qr.Q(qr(matrix(rnorm(length(values)^2), length(values))))
    tcrossprod(q * rep(sqrt(values), each = nrow(q)))
  }
  matrices <- c(
    lapply(c(1, 2, 3, 32, 33, 300), function(n) rotated(rexp(n))),
    list(
      diag(5), diag(c(1, 3, 0, 3)), diag(40) - 1 / 40, matrix(1, 50, 50),
      diag(4) %x% rotated(1:10), rotated(rep(c(5, 1, 0), 30)), rotated(10^-(0:39)),
      1e-20 * rotated(1:9), 1e20 * rotated(1:9)
    )
  )
  for (x in matrices) {
    n <- nrow(x)
    found <- symmetric_eigen(x, n, n, threads = 1)
    expect_identical(symmetric_eigen(x, n, n, threads = 2), found)
    size <- found$values[1]
    expect_close(found$values / size, eigen(x, symmetric = TRUE)$values / size, 1e-13)
    expect_close(crossprod(found$vectors), diag(n), 1e-11)
    expect_lt(max(abs(x %*% found$vectors - t(found$values * t(found$vectors)))), 1e-12 * size)
  }
})
