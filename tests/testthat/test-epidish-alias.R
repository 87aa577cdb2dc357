invented <- as.matrix(get_panel("blood6_epic"))

test_that("the alias runs EpiDISH:: scripts, and leaves a real EpiDISH to supply its data", {
  local_bare_machine()
  real <- withr::local_tempdir()
  install_stand_in(real, invented, "pantissue8CT.m")
  checksums <- function() tools::md5sum(list.files(real, recursive = TRUE, full.names = TRUE))
  before <- checksums()
  expect_error(install_epidish_alias(real), "real EpiDISH", class = "epiprism_alias")

  lib <- file.path(withr::local_tempdir(), "it's a library")
  libraries <- .libPaths()
  expect_message(install_epidish_alias(lib), class = "epiprism_alias")
  expect_identical(.libPaths(), libraries)
  use_both <- sprintf(".libPaths(c(%s, .libPaths()))", deparse1(c(lib, real)))
  output <- run_script(attach = use_both, c(
    "data(pantissue8CT.m, package = 'EpiDISH')",
    "fit <- EpiDISH::epidish(pantissue8CT.m[, 'NK'], EpiDISH::pantissue8CT.m, method = 'CP')",
    "library(EpiDISH)",
    "cat(round(fit$estF[, 'NK'], 6), identical(CellDMC, epiprism::CellDMC), '')",
    "cat(format(packageVersion('EpiDISH')))"
  ))
  expect_identical(output, "1 TRUE 2.28.0")
  expect_identical(checksums(), before)
})

test_that("a script in EpiDISH's style runs with only its library line changed, or none", {
  local_bare_machine()
  script <- c(
    "data(centDHSbloodDMC.m); data(LiuDataSub.m); data(DummyBeta.m); data(centEpiFibIC.m)",
    "f <- epidish(beta.m = LiuDataSub.m, ref = centDHSbloodDMC.m, method = 'RPC')$estF",
    "h <- hepidish(DummyBeta.m, centEpiFibIC.m, centBloodSub.m, h.CT.idx = 3, method = 'RPC')",
    "d <- suppressMessages(CellDMC(LiuDataSub.m, rep(0:1, 25), f[, 1:6]))",
    "cat(sprintf('%.6f', c(f[1, 'Neutro'], h[1, 'Epi'])), dim(d$dmct))"
  )
  cases <- stored_cases("deconvolution", c("epidish", "hepidish"))
  expected <- sprintf(
    "%.6f %.6f 500 7",
    cases$rpc_liu$expected$estF[1, "Neutro"], cases$hepidish_rpc$expected[1, "Epi"]
  )
  panels <- c(EPIPRISM_PANELS = stored_path("data"))
  expect_identical(run_script(script, panels), expected)

  lib <- withr::local_tempdir()
  quietly(install_epidish_alias(lib))
  named <- gsub("(epidish|hepidish|CellDMC)\\(", "EpiDISH::\\1(", script)
  named <- gsub("(data\\([A-Za-z.]+)\\)", "\\1, package = 'EpiDISH')", named)
  named <- sub("centBloodSub.m", "EpiDISH::centBloodSub.m", named)
  use_alias <- sprintf(".libPaths(c(%s, .libPaths()))", deparse1(lib))
  expect_identical(run_script(named, panels, attach = use_alias), expected)
})

test_that("the calls of EpiDISH's vignette run to their end on a machine without its data", {
  local_bare_machine()
  withr::local_options(epiprism.mirror = local_server(stored_path("data", "epidish")))
  data <- new.env()
  quietly(data(centEpiFibIC.m, DummyBeta.m, centBloodSub.m, envir = data))
  fractions <- with(data, hepidish(DummyBeta.m, centEpiFibIC.m, centBloodSub.m[, c(1, 2, 5)], 3))
  seen <- with_conditions(CellDMC(data$DummyBeta.m, rep(0:1, each = 5), fractions))
  expect_true("epiprism_design" %in% seen$classes)
  expect_true(all(seen$value$dmct == 0))
  design <- cbind(fractions, fractions * rep(0:1, each = 5))
  solved <- solve(design, t(data$DummyBeta.m))[6, ]
  expect_equal(seen$value$coe[[1]]$Estimate, unname(pmin(pmax(solved, -1), 1)), tolerance = 1e-6)
})
