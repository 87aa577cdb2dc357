# Principal components of a table of probes by samples, from one pass over it.

# Z'Z for `data`, from as_methylation(). A row of Z is a probe less its mean, with 0 for a missing
# value. Probes that do not vary are left out.
#   rows         The numbers of the rows to use. Only these are read.
#   samples      The numbers of the columns to use.
#   covariates   A finite matrix with a row for each of `samples`, regressed out of every probe
#                along with an intercept. Aliased columns do no harm.
#   cluster      A BiocParallel back end among whose workers to share the rows.
#   standardise  Whether each probe is then divided by its standard deviation, with divisor n.
# The result has `gram` (samples x samples), `sums` (the column sums of Z) and `probes` (its rows).
sample_cross_product <- function(data, rows = NULL, samples = NULL, covariates = NULL,
                                 standardise = FALSE, threads = NULL, cluster = NULL) {
  if (!is.null(rows)) data <- some_probes(data, rows)
  samples <- as.integer(samples %||% seq_len(data$n_samples))
  if (!is.null(covariates)) {
    covariates <- cbind(1, covariates)
    stopifnot(nrow(covariates) == length(samples), is.finite(covariates))
  }
  check_squares(length(samples), 2)
  shares <- scan_shares(data, cluster, cross_rows, samples, covariates, standardise, threads)
  review_pass(shares, data, samples)
  product <- lapply(c(gram = "gram", sums = "sums", probes = "probes"), sum_over, shares = shares)
  if (product$probes == 0) {
    abort(
      "input", "None of %s of `%s` varies between its %s, so there are no components.",
      count_of(data$n_probes, "probe"), data$arg, count_of(length(samples), "sample")
    )
  }
  if (!all(is.finite(diag(product$gram)))) {
    abort("input", "`%s` has values too large to square. Check for codes in place of NA.", data$arg)
  }
  product
}

cross_rows <- function(data, samples, covariates, standardise, threads) {
  run <- runtime(threads, "Finding components")
  run_pass(data, function(read, blocks) {
    rust(
      wrap__cross_product, reader = read, probes = data$n_probes, samples = samples,
      covariates = covariates, standardise = standardise, runtime = run
    )
  }, run$progress)
}

# Asks for the memory of `copies` matrices of n x n.
check_squares <- function(n, copies) {
  check_memory(
    8 * copies * n^2, sprintf("Finding the components of %s", count_of(n, "sample")),
    "Use a random part of the samples."
  )
}

# The first `k` components of a sample_cross_product(), or as many as exist:
#   scores     Samples x components, U D of the SVD. The entry of largest size is positive.
#   variance   Each component's share of the total.
leading_components <- function(product, k, threads = NULL) {
  gram <- product$gram
  if (k == 0L) {
    return(list(scores = matrix(0, nrow(gram), 0L), variance = numeric()))
  }
  pairs <- leading_eigen(gram, min(k, nrow(gram)), threads)
  exists <- pairs$values > 1e-12 * pairs$values[1L]
  values <- pairs$values[exists]
  vectors <- pairs$vectors[, exists, drop = FALSE]
  signs <- apply(vectors, 2L, function(u) sign(u[which.max(abs(u))]))
  scores <- vectors * rep(signs * sqrt(values), each = nrow(vectors))
  colnames(scores) <- sprintf("PC%d", seq_along(values))
  list(scores = scores, variance = values / sum(diag(gram)))
}

# The `k` largest eigenpairs of a positive semi-definite matrix. A few of a large one come from a
# block Krylov space, which costs n^2 a step where the whole decomposition costs n^3.
leading_eigen <- function(gram, k, threads = NULL) {
  n <- nrow(gram)
  width <- k + 2L
  basis <- images <- matrix(0, n, 0L)
  # Any start that is not orthogonal to an eigenvector will do, so no random numbers are spent.
  block <- matrix(sin(seq_len(n * width)^2), n)
  next_check <- 4L * width
  while (n > 500L && ncol(basis) + 4L * width < n / 3) {
    for (pass in 1:2) block <- qr.Q(qr(block - basis %*% crossprod(basis, block), LAPACK = TRUE))
    basis <- cbind(basis, block)
    block <- gram %*% block
    images <- cbind(images, block)
    if (ncol(basis) < next_check) next
    next_check <- 1.3 * ncol(basis)
    ritz <- symmetric_eigen(crossprod(basis, images), k, k, threads)
    vectors <- basis %*% ritz$vectors
    residuals <- images %*% ritz$vectors - vectors * rep(ritz$values, each = n)
    if (all(sqrt(colSums(residuals^2)) <= 1e-11 * ritz$values + 1e-14 * ritz$values[1L])) {
      return(list(values = ritz$values, vectors = vectors))
    }
  }
  symmetric_eigen(gram, k, k, threads)
}

# The `values` largest eigenvalues of a symmetric matrix, and the vectors of the first `vectors`.
# Unlike eigen(), it shows progress and can be interrupted.
symmetric_eigen <- function(x, values = nrow(x), vectors = 0L, threads = NULL) {
  check_squares(nrow(x), 1 + 2 * vectors / nrow(x))
  run <- runtime(threads, "Finding eigenvalues")
  rust(wrap__symmetric_eigen, matrix = x, values = values, vectors = vectors, runtime = run)
}

# The eigenvalues of the samples' correlations, the Marchenko-Pastur edges, and the count above the
# upper one (Teschendorff et al. 2011). Centring the probes leaves n - 1 dimensions, which the
# "centred" edge allows for and "isva"'s does not.
random_matrix_dimension <- function(product, edge = "centred", threads = NULL) {
  p <- product$probes
  covariance <- product$gram - tcrossprod(product$sums) / p
  spread <- sqrt(pmax(0, diag(covariance)))
  # A sample that is wholly missing lies at the mean of every probe, and has no correlations.
  varies <- spread > 1e-7 * max(spread)
  if (!all(varies)) covariance <- covariance[varies, varies, drop = FALSE]
  n <- sum(varies)
  correlation <- covariance / tcrossprod(spread[varies])
  values <- symmetric_eigen(correlation, threads = threads)$values * (p - 1) / p
  edges <- if (edge == "isva") {
    n * (p - 1) / (n * p - 1) * (1 + c(-1, 1) * sqrt(n / p))^2
  } else {
    n / (n - 1) * (1 + c(-1, 1) * sqrt((n - 1) / p))^2
  }
  list(dimension = sum(values > edges[2L]), eigenvalues = values, edges = edges)
}
