screen <- withr::with_seed(1, data.frame(
  probe = sprintf("cg%08d", 1:2000), component = "PC1", estimate = rnorm(2000, sd = 0.2),
  se = runif(2000, 0.1, 0.2)
))
z <- screen$estimate / screen$se
p <- 2 * pnorm(-abs(z))
pooled_p <- function(...) combine_population_screens(...)$p

test_that("the effect and SE of a screen are those that agree with its test", {
  level <- seq(0.1, 0.9, length.out = 2000)
  both <- data.frame(screen[-3], beta = level, coef = screen$estimate)
  expect_equal(expect_silent(pooled_p(cbind(both, p))), p)
  expect_equal(pooled_p(cbind(screen[-4], z)), p)
  expect_error(pooled_p(both), "could be the estimate", class = "epiprism_columns")
  expect_equal(pooled_p(both, columns = c(estimate = "coef")), p)
  expect_error(pooled_p(cbind(screen, z = -z)), "opposite", class = "epiprism_columns")
  expect_error(pooled_p(transform(screen, se = se^2, p = p)), class = "epiprism_columns")
})

test_that("a screen's file may have any names and marks, if they are given", {
  path <- withr::local_tempfile()
  table <- stats::setNames(screen, c("site", "axis", "slope", "error"))
  utils::write.table(table, path, sep = "|", dec = ",", row.names = FALSE)
  columns <- c(component = "axis", estimate = "slope", se = "error")
  expect_equal(pooled_p(path, sep = "|", dec = ",", columns = columns), p)
})

test_that("a screen that was cut to its top hits gives no FDR", {
  expect_error(pooled_p(screen[p < 0.05, ]), class = "epiprism_top_hits")
})
