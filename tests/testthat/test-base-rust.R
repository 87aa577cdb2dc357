test_that("the caller's matrix is not copied, even just after renaming", {
  shared <- matrix(
    0.5, 100000L, 60L, dimnames = list(c(rownames(blood), paste0("p", 601:100000)), NULL)
  )
  shared[1:600, ] <- some_mixtures(60)
  renamed <- shared
  colnames(renamed) <- paste0("s", 1:60)
  expect_lt(heap_growth(deconvolve(renamed, blood)), 10)
  expect_lt(heap_growth(epidish(renamed, blood, "CP")), 10)
  expect_gt(heap_growth(renamed + 1), 45)
})

test_that("a large result is not copied when it is given its names", {
  values <- matrix(0.5, 1000L, 4000L, dimnames = list(paste0("p", 1:1000), NULL))
  expect_lt(heap_growth(marker_values(as_methylation(values), paste0("p", 1000:1), "")), 40)
})

test_that("a failure in Rust becomes a classed error, with its text untouched", {
  unknown <- function() cp_estimator("40% of %s")$fit(blood, blood, runtime(1))
  expect_error(unknown(), "40% of %s", fixed = TRUE, class = "epiprism_internal")
})

test_that("a panic in a worker becomes a classed error, and the next call works", {
  beta <- some_mixtures(3000)
  past_the_end <- function() gather(beta, 2:601, 1:600, "beta", 2)
  expect_error(past_the_end(), "out of bounds", class = "epiprism_internal")
  expect_false(anyNA(deconvolve(beta, blood, threads = 2)$fractions))
})

test_that("a result too large for memory is an error, not the end of the session", {
  output <- run_script(env = c(R_MAX_VSIZE = "200M"), c(
    "columns <- rep(list(runif(10000)), 10000)",
    "failed <- tryCatch(epiprism:::gather(columns, 1:10000, 1:10000, 'beta', 1), error = identity)",
    "cat(class(failed)[1], sub(' more.*', '', conditionMessage(failed)))"
  ))
  expect_identical(output, "epiprism_memory The result needs 0.8 GB")
})

test_that("forked workers finish after the parent has used threads", {
  skip_on_os("windows")
  output <- run_script(timeout = 60, c(
    "beta <- simulate_mixtures('blood6_epic', 100)$beta",
    "fit <- function(i) deconvolve(beta, 'blood6_epic', 'svr', threads = 2)",
    "first <- fit(0)",
    "cat(identical(parallel::mclapply(1:2, fit, mc.cores = 2), list(first, first)))"
  ))
  expect_identical(output, "TRUE")
})

test_that("Ctrl-C stops minutes of work as an interrupt, after its progress was shown", {
  skip_on_os("windows")
  output <- run_script(timeout = 60, c(
    "beta <- simulate_mixtures('blood6_epic', 10000)$beta",
    "options(cli.progress_show_after = 0)",
    "for (threads in 1:2) {",
    "  system(sprintf('(sleep 1.5; kill -INT %d)', Sys.getpid()), wait = FALSE)",
    "  writeLines(tryCatch(",
    "    epidish(beta, 'blood6_epic', 'CBS', nu.v = rep(0.5, 300), threads = threads),",
    "    interrupt = function(condition) 'interrupted'",
    "  ))",
    "}",
    "writeLines(class(deconvolve(beta, 'blood6_epic')))"
  ))
  expect_match(output[1L], "Estimating fractions")
  expect_identical(
    grep("^[a-z]", output, value = TRUE), c("interrupted", "interrupted", "epiprism_fractions")
  )
})

test_that("progress counts up to the number of samples", {
  seen <- NULL
  watch <- list(threads = 1L, progress = function(...) seen <<- rbind(seen, c(...)))
  rust(
    wrap__fit_svr, panel = blood, samples = some_mixtures(100), nu = rep(0.5, 80), unbiased = TRUE,
    runtime = watch
  )
  seen <- seen[seen[, 2L] > 0, , drop = FALSE]
  expect_identical(unique(seen[, 2L]), 100)
  expect_true(!is.unsorted(seen[, 1L]) && max(seen[, 1L]) > 0 && max(seen[, 1L]) <= 100)
})

test_that("a time limit is caught as R's own error, and the next call works", {
  beta <- some_mixtures(3000)
  slow <- function(threads) {
    on.exit(setTimeLimit())
    setTimeLimit(elapsed = 0.3, transient = TRUE)
    rust(
      wrap__fit_svr, panel = blood, samples = beta, nu = rep(0.5, 3000), unbiased = TRUE,
      runtime = runtime(threads)
    )
  }
  for (threads in 1:2) {
    expect_error(
      slow(threads), gettext("reached elapsed time limit", domain = "R"), class = "simpleError"
    )
  }
  expect_false(anyNA(deconvolve(beta[, 1:3], blood)$fractions))
})

test_that("a condition of the progress function reaches the caller as itself", {
  beta <- some_mixtures(3000)
  watched_by <- function(progress) {
    run <- list(threads = 2L, progress = progress)
    rust(
      wrap__fit_svr, panel = blood, samples = beta, nu = rep(0.5, 3000), unbiased = TRUE,
      runtime = run
    )
  }
  fault <- errorCondition("The console is gone.", class = "console")
  expect_identical(tryCatch(watched_by(function(...) stop(fault)), error = identity), fault)
  expect_error(watched_by(function(...) stop("100% plain")), "^100% plain$")
  expect_identical(tryCatch(watched_by(function(...) warning("w")), warning = class)[2L], "warning")
  expect_identical(withRestarts(watched_by(function(...) invokeRestart("go", 7)), go = c), 7)
})

test_that("an absent or mistyped argument is named", {
  expect_error(rust(wrap__are_probes, kinds = "cpg"), "`ids`", class = "epiprism_internal")
  expect_error(rust(wrap__are_probes, ids = "a", kinds = 1), "`kinds`", class = "epiprism_internal")
})

test_that("running out of memory for a lazy vector or a list of results is an ordinary error", {
  output <- run_script(env = c(R_MAX_VSIZE = "200M"), c(
    "failed <- function(call) class(tryCatch(call, error = identity))[1]",
    "writeLines(failed(epiprism:::gather(matrix(0), 1:2e8, 1L, 'beta', 1)))",
    "ids <- rep('cg00000029_TC21', 2e7)",
    "writeLines(failed(epiprism:::probe_sites(ids)))",
    "writeLines(epiprism:::probe_sites(ids[1]))"
  ))
  expect_match(output[1L], "[Ee]rror")
  expect_identical(output[-1L], c("epiprism_memory", "cg00000029"))
})
