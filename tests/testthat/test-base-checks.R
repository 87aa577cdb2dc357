test_that("an argument is checked even where the call has no use for it", {
  withr::local_seed(1)
  toy <- toy_cells(c(A = 3, B = 3, C = 3), probes = 80)
  labels <- stats::setNames(toy$labels, colnames(toy$beta))
  mixed <- simulate_mixtures(toy$beta, 4, labels)
  beta <- some_mixtures(2)
  refuses <- function(call, arg) {
    expect_error(quietly(call), sprintf("`%s`", arg), class = "epiprism_error")
  }
  for (method in c("weighted", "rpc", "cp", "svr")) {
    refuses(deconvolve(beta, blood, method, constraint = "nonsense"), "constraint")
    refuses(deconvolve(beta, blood, method, max_iterations = -1), "max_iterations")
  }
  refuses(deconvolve(beta, blood, positions = "absent.csv"), "positions")
  refuses(panel_accuracy(mixed$fractions, mixed$fractions, method = "nonsense"), "method")
  refuses(
    compare_panels(toy$beta, labels, mixtures = mixed$beta, truth = mixed$fractions, donor = 1:2),
    "donor"
  )
  x <- matrix(rnorm(60), 12)
  refuses(cv_penalised(x, rnorm(12), foldid = rep(1:3, 4), n_folds = -1), "n_folds")
  refuses(read_models("absent.epm", weights_dir = 1), "weights_dir")
})

test_that("EpiDISH's names pass over the arguments of the other methods, as EpiDISH does", {
  beta <- some_mixtures(2)
  expect_identical(epidish(beta, blood, "CP", maxit = -1, nu.v = 7), epidish(beta, blood, "CP"))
})
