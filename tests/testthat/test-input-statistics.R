made_tests <- function(n = 2000, df = Inf, signal = 0) {
  se <- stats::runif(n, 0.01, 0.03)
  z <- stats::rt(n, df) + signal * sample(c(-1, 1), n, TRUE)
  list(effect = z * se, se = se, z = z, p = 2 * stats::pt(-abs(z), df))
}

problem_of <- function(numbers, ..., without = NULL) {
  numbers <- utils::modifyList(numbers, list(...))
  agreement(numbers[setdiff(names(numbers), without)])$problem
}

test_that("tables that are right agree, whatever their size, test and rounding", {
  set.seed(1)
  for (n in c(1, 2, 5, 30, 3000)) for (df in c(2, 4, 20, Inf)) for (signal in c(0, 12)) {
    x <- made_tests(n, df, signal)
    expect_null(problem_of(x))
    expect_null(problem_of(x, without = "z"))
    expect_null(problem_of(lapply(x, signif, 2)))
    expect_null(problem_of(lapply(x, round, 2)))
    expect_null(problem_of(lapply(x, round, 2), without = "z"))
    expect_null(problem_of(x, odds_ratio = round(exp(x$effect), 2), without = "effect"))
  }
  expect_identical(agreement(list(effect = 1:3, se = rep(NA_real_, 3)))$gap, NA_real_)
  expect_null(agreement(list())$problem)
})

test_that("corrected, moderated and bounded tests agree", {
  set.seed(2)
  x <- made_tests()
  expect_null(problem_of(x, p = 2 * pnorm(-abs(x$z) / sqrt(1.9))))
  expect_null(problem_of(x, p = replace(x$p, 1:20, 1e-12)))
  expect_null(problem_of(x, se = x$se * sqrt(2 * rbeta(2000, 2, 2))))
  expect_null(problem_of(x, se = replace(x$se, 1:300, -9)))
  expect_null(problem_of(x, log10_p = -log10(x$p), chi_squared = x$z^2, without = c("p", "z")))
  hits <- made_tests(50, signal = 40)
  expect_null(problem_of(hits))
  expect_null(problem_of(hits, p = pmax(hits$p, 2.2e-16)))
})

test_that("columns that hold something else are named", {
  set.seed(3)
  x <- made_tests()
  expect_match(problem_of(x, effect = exp(x$effect), without = "z"), "as odds ratios do")
  expect_match(problem_of(x, odds_ratio = x$effect, without = "effect"), "cannot be an odds ratio")
  expect_match(problem_of(x, se = x$effect, effect = x$se), "`se` cannot be an SE")
  expect_match(problem_of(x, p = -log10(x$p)), "`p` cannot be a p-value")
  expect_match(problem_of(x, z = abs(x$z)), "opposite directions")
  expect_match(problem_of(x, z = x$z * rep(c(-1, 1), c(100, 1900))), "opposite directions")
  for (se in list(x$se^2, x$se * 1.96, x$se / 2.3, x$se * rep(c(0.01, 1), c(300, 1700)))) {
    expect_match(problem_of(x, se = se, without = "z"), "`effect` / `se` and `p` give different")
  }
  expect_match(problem_of(x, p = sample(x$p)), "`z` and `p` give different")
  expect_match(problem_of(x, p = p.adjust(x$p, "BH")), "give different")
  expect_match(problem_of(x, log10_p = x$p, without = "p"), "cannot be a log10 p")
  two <- list(effect = c(1.01, 0.99), se = c(0.02, 0.02), p = c(0.62, 0.62))
  expect_error(
    check_agreement(two, "'a.csv'", "Name it.", c(effect = "Effect", se = "SE", p = "P")),
    "`Effect` / `SE` and `P` give different tests in 2 of 2 rows", class = "epiprism_columns"
  )
})

test_that("the gap ranks the candidates for a role", {
  set.seed(4)
  x <- made_tests()
  gap <- function(effect) agreement(list(effect = effect, se = x$se, p = x$p))$gap
  expect_lt(gap(x$effect), 1e-8)
  expect_equal(gap(1.2 * x$effect), log(1.2))
  expect_gt(gap(runif(2000)), 0.9)
})

test_that("rounding is half a unit in the last printed digit", {
  expect_equal(rounding_of(c(0.0004, 0.0123, 0)), rep(5e-5, 3))
  expect_equal(rounding_of(c(1.2e-5, 0.34)), c(5e-7, 5e-3))
  expect_equal(rounding_of(c(pi, exp(1))), c(0, 0))
})

test_that("a GWAS is refused for a part on another scale, and loses its codes for missing", {
  set.seed(9)
  x <- made_tests(5000)
  variants <- data.frame(id = paste0("rs", 1:5000), effect_allele = "A", other_allele = "G")
  z_of <- function(...) suppressMessages(read_sumstats(cbind(variants, ...))$z)
  last <- 1:5000 > 4920
  partly <- ifelse(last, exp(x$effect), x$effect)
  expect_error(z_of(beta = partly, se = x$se), "stretch", class = "epiprism_columns")
  expect_error(z_of(beta = partly, se = x$se, p = x$p), class = "epiprism_columns")
  expect_error(z_of(OR = ifelse(last, x$effect, exp(x$effect)), se = x$se), "stretch")
  strong <- partly / x$se
  expect_equal(z_of(beta = partly, se = x$se, z = strong), strong)
  expect_error(z_of(beta = x$effect, se = x$se^2), "variances")
  expect_error(z_of(z = x$effect), "no z")
  for (code in c(-99, -9, 999)) expect_equal(z_of(z = replace(x$z, 1:30, code)), x$z[-(1:30)])
  expect_equal(z_of(z = replace(x$z, 1, -9)), replace(x$z, 1, -9))
})
