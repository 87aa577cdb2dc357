z <- withr::with_seed(1, {
  z <- cbind(a = rnorm(5000, 0.3, 1.4), b = rnorm(5000, -0.1, 0.9), c = rnorm(5000))
  z[1, ] <- c(30, 20, 15)
  `rownames<-`(z, paste0("cg", 1:5000))
})
p <- 2 * pnorm(-abs(z))
clean <- DoMetaEfron(z, p)

test_that("EpiDISH's stored results are reproduced", {
  cases <- stored_cases("deconvolution", "DoMetaEfron")
  expect_length(cases, 2L)
  for (case in cases) {
    result <- quietly(do.call(DoMetaEfron, case$args))
    expect_identical(dimnames(result), dimnames(case$expected))
    expect_close(result, case$expected, case$tol)
    nulls <- quietly(empirical_nulls(signed_scores(case$args$stat.m, case$args$pval.m)))
    expect_close(cbind(nulls$mean, nulls$sd), unname(case$null), 1e-5)
  }
})

test_that("the truncated fit maximises its likelihood", {
  inside <- z[abs(z[, 1] - 0.5) <= 2, 1]
  cost <- function(null) {
    mass <- diff(pnorm(c(-1.5, 2.5), null[1], null[2]))
    log(mass) - mean(dnorm(inside, null[1], null[2], log = TRUE))
  }
  best <- optim(c(0, 1), cost, control = list(reltol = 1e-15))$par
  expect_close(truncated_normal(z[, 1], 0.5, 2), best, 1e-5)
})

test_that("bias and inflation are removed, and a strong hit keeps its p-value", {
  expect_close(c(mean(clean[-1, 1]), sd(clean[-1, 1])), c(0, 1), 0.06)
  expect_gt(clean[1, 1], 30)
  expect_lt(max(abs(clean[, 2] / (2 * pnorm(-abs(clean[, 1]))) - 1)), 1e-9)
  expect_identical(clean[, 3], p.adjust(clean[, 2], "BH"))
  expect_identical(DoMetaEfron(sign(z), p, bre = 10, df = 3, pct0 = 0.4), clean)
})

test_that("rows and studies are matched by name", {
  expect_identical(DoMetaEfron(as.data.frame(z), p[5000:1, 3:1]), clean)
  expect_identical(DoMetaEfron(z, unname(p)), clean)
  expect_error(DoMetaEfron(z[-1, ], p[-2, ]), "cg2", class = "epiprism_overlap")
  expect_error(DoMetaEfron(z, p[, 1:2]), "5000 x 2", class = "epiprism_input")
})

test_that("each row is combined over the studies that have it", {
  p[2:100, 1] <- NA
  z[2, ] <- NA
  result <- DoMetaEfron(z, p)
  expect_equal(result[3:100, 1], DoMetaEfron(z[, 2:3], p[, 2:3])[3:100, 1])
  alone <- vapply(1:3, function(s) {
    seen <- !is.na(z[, s] + p[, s])
    DoMetaEfron(z[seen, s, drop = FALSE], p[seen, s, drop = FALSE])["cg200", 1]
  }, 0)
  expect_equal(result["cg200", 1], sum(alone) / sqrt(3))
  expect_identical(unname(result[2, ]), rep(NA_real_, 3))
})

test_that("doubtful input gets a warning, and unusable input an error", {
  expect_warning(result <- DoMetaEfron(z, replace(p, 1, 0)), class = "epiprism_zero_p")
  expect_true(is.finite(result[1, 1]) && result[1, 1] > clean[1, 1])
  expect_warning(DoMetaEfron(z[1:500, ], p[1:500, ]), class = "epiprism_few_features")
  expect_error(DoMetaEfron(cbind(z[, -2], b = z[, 2]^2), p), "Study b", class = "epiprism_unsigned")
  expect_error(DoMetaEfron(p, z), "outside", class = "epiprism_input")
  p[1:4000, "c"] <- 1
  expect_error(DoMetaEfron(z, p), "study c", class = "epiprism_null")
  expect_null(truncated_normal(c(-0.9, -0.8, 0.8, 0.9), 0, 1))
})

test_that("the nulls are drawn on request", {
  file <- withr::local_tempfile(fileext = ".pdf")
  expect_identical(withr::with_pdf(file, DoMetaEfron(z, p, plotlocfdr = 1)), clean)
  expect_equal(sum(ggplot2::last_plot()$data$count), length(z))
})

test_that("columns that are named as p-values are taken from a data frame", {
  z <- withr::with_seed(1, matrix(stats::rnorm(4000L), 2000L))
  p <- `colnames<-`(2 * stats::pnorm(-abs(z)), c("a.pval", "b.pval"))
  expect_identical(DoMetaEfron(z, as.data.frame(p)), DoMetaEfron(z, p))
})
