test_that("penalised regression withstands awkward input", {
  withr::local_seed(1)
  x <- matrix(rnorm(120), 30, dimnames = list(paste0("s", 1:30), letters[1:4]))
  y <- x[, 1] + rnorm(30)
  args <- list(x = x, y = y, weights = rep(1:2, 15), penalty_factor = c(1, 1, 0, 2))
  expect_withstands(penalised, args)
  expect_labels_are_text(penalised, args, c("a", "s2"))
})
