test_that("the argument comes before the option, and both are checked", {
  withr::local_options(epiprism.threads = 3)
  expect_identical(resolve_threads(NULL), 3L)
  expect_identical(resolve_threads(5), 5L)
  for (threads in list(0, 1.5, NA, "2", 1:2, 1e6)) {
    expect_error(resolve_threads(threads), "`threads`", class = "epiprism_argument")
  }
})

test_that("a parallel worker defaults to one thread", {
  skip_on_os("windows")
  expect_false(in_parallel_worker())
  expect_identical(
    parallel::mclapply(1:2, function(i) default_threads(), mc.cores = 2), list(1L, 1L)
  )
  cluster <- parallel::makePSOCKcluster(1L)
  withr::defer(parallel::stopCluster(cluster))
  parallel::clusterCall(cluster, function(paths) .libPaths(paths), .libPaths())
  expect_identical(parallel::clusterCall(cluster, default_threads), list(1L))
})
