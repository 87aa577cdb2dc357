inputs <- c(training_inputs(n_cpgs = 12), list(theta = c(0.1, 0.5)))
models <- train_with(inputs, threads = 1)
sharded <- c(inputs, list(shard_size = 2))

test_that("threads, shards and the other CpGs of a call change no model", {
  expect_identical(train_with(inputs, threads = 2), models)
  expect_identical(train_with(inputs, shard_size = 1), models)
  expect_identical(coef(train_with(inputs, cpgs = "cg_sim05")), coef(models["cg_sim05"]))
})

test_that("every back end gives the same models", {
  skip_if_not_installed("BiocParallel")
  skip_on_os("windows")
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep), R_TESTS = "")
  on_backend <- function(backend) train_with(sharded, BPPARAM = backend)
  expect_identical(on_backend(BiocParallel::SerialParam()), models)
  loopback <- function(make) make(2, manager.hostname = "127.0.0.1")
  expect_identical(on_backend(loopback(BiocParallel::MulticoreParam)), models)
  expect_identical(on_backend(loopback(BiocParallel::SnowParam)), models)
  skip_if_not_installed("batchtools")
  withr::local_options(batchtools.verbose = FALSE, batchtools.progress = FALSE)
  registry <- BiocParallel::batchtoolsRegistryargs(file.dir = tempfile())
  expect_identical(on_backend(BiocParallel::BatchtoolsParam(2, "multicore", registry)), models)
})

test_that("a run that is killed half-way keeps its finished shards, and resumes", {
  skip_on_os("windows")
  folder <- withr::local_tempfile()
  saved <- withr::local_tempfile()
  saveRDS(c(inputs, list(control = list(shard_size = 2), checkpoint = folder)), saved)
  run_script(c(
    "started <- 0",
    "kill <- function() if ((started <<- started + 1) == 4) tools::pskill(Sys.getpid(), 9L)",
    "trace('train_shard', quote(kill()), where = asNamespace('epiprism'), print = FALSE)",
    sprintf("do.call(train_mwas, readRDS(%s))", deparse(saved))
  ))
  shards <- list.files(folder, "^shard-", full.names = TRUE)
  expect_length(shards, 3)
  written <- file.mtime(shards)
  seen <- with_conditions(do.call(train_mwas, readRDS(saved)))
  expect_identical(seen$value, models)
  expect_match(seen$messages[seen$classes == "epiprism_resume"], "3 of the 6 shards")
  expect_identical(file.mtime(shards), written)
  expect_setequal(list.files(folder), c("run.rds", sprintf("shard-%06d.rds", 1:6)))
})

test_that("damaged shards are trained again, and changed inputs are refused", {
  folder <- withr::local_tempfile()
  resume <- function(...) train_with(sharded, checkpoint = folder, ...)
  resume()
  shards <- list.files(folder, "^shard-", full.names = TRUE)
  writeBin(readBin(shards[1], "raw", 100), shards[1])
  saveRDS(within(readRDS(shards[2]), shard$weight[1] <- 9), shards[2])
  expect_identical(resume(mqtl = inputs$mqtl[rev(seq_len(nrow(inputs$mqtl))), ]), models)
  expect_identical(resume(tuning = rewritten(inputs$tuning), threads = 2), models)

  before <- tools::md5sum(shards)
  refused <- function(what, ...) expect_error(resume(...), what, class = "epiprism_checkpoint")
  refused("the settings", theta = 0.3)
  refused("shard_size", shard_size = 3)
  refused("statistics", mqtl = transform(inputs$mqtl, z = z + 1e-9))
  refused("statistics", window = 2e4)
  refused("genetic positions", map = data.frame(chromosome = 1, position = c(1, 9e6), cm = c(0, 1)))
  refused("the tuning data", tuning = within(inputs$tuning, methylation[12, 1] <- 0))
  one_call <- function(plink) `[<-`(as.matrix(plink), 1, 1, NA)
  refused("the panel", ld = rewritten(list(genotypes = inputs$ld), one_call(inputs$ld))$genotypes)
  refused(
    "genotypes", validation = rewritten(inputs$validation, one_call(inputs$validation$genotypes))
  )
  unlink(file.path(folder, "run.rds"))
  refused("unknown run")
  expect_identical(tools::md5sum(shards), before)
  expect_error(train_with(inputs, checkpoint = shards[1]), class = "epiprism_file")
})
