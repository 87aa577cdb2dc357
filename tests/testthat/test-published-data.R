invented <- as.matrix(get_panel("blood6_epic"))

test_that("every way of naming a data set gives the plain matrix in EPIPRISM_PANELS", {
  local_bare_machine()
  folder <- withr::local_tempdir()
  save_as(invented, "centUniLIFE.m", file.path(folder, "deep", "down"))
  withr::local_envvar(EPIPRISM_PANELS = folder)
  loaded <- new.env()
  expect_silent(data(list = "centUniLIFE.m", package = "epiprism", envir = loaded))
  expect_silent(data(centCAB100i.m, package = "epiprism", envir = loaded))
  expect_identical(loaded$centUniLIFE.m, invented)
  expect_identical(loaded$centCAB100i.m, invented)
  expect_identical(get("centUniLIFE.m", "package:epiprism"), invented)
  expect_identical(epiprism::centUniLIFE.m, invented)
  expect_identical(getExportedValue("epiprism", "centUniLIFE.m"), invented)
  expect_identical(as.matrix(get_panel("centUniLIFE.m")), invented)
  expect_setequal(
    list_panels()$name[list_panels()$available], c(embedded_panels(), "centUniLIFE.m")
  )
  expect_setequal(data(package = "epiprism")$results[, "Item"], published_names())
})

test_that("offline, asking for a data set is an error that explains the routes", {
  local_bare_machine()
  uses <- list(
    function() data(cent12CT.m, package = "epiprism", envir = new.env()),
    function() epiprism::cent12CT.m, function() get("LiuDataSub.m", "package:epiprism"),
    function() tools::toTitleCase(colnames(epiprism::cent12CT.m)),
    function() epidish(invented, "cent12CT.m"), function() get_panel("pantissue8CT.m")
  )
  for (use in uses) {
    said <- tryCatch(suppressMessages(use()), epiprism_unavailable = conditionMessage)
    expect_match(said, "EPIPRISM_PANELS.*cache.*install.*blood6_450k")
  }
})

test_that("attaching, listing and R's checks of the package ask for no data set", {
  local_bare_machine()
  lib <- withr::local_tempdir()
  quietly(install_epidish_alias(lib))
  output <- run_script(attach = sprintf("options(epiprism.mirror = 'file://%s')", lib), c(
    "cent12CT.m <- 1",
    "suppressPackageStartupMessages(library(epiprism))",
    sprintf("suppressPackageStartupMessages(library(EpiDISH, lib.loc = '%s'))", lib),
    "listed <- list(list_panels(), data(package = 'epiprism'), apropos('^cent', mode = 'numeric'))",
    "listed <- capture.output(ls.str('package:epiprism'), lsf.str('package:EpiDISH'))",
    "checked <- lapply(list(tools::checkReplaceFuns, tools::checkS3methods), function(check) {",
    "  check('epiprism')",
    "})",
    "checked <- tools:::.check_package_datasets(system.file(package = 'epiprism'))",
    "tools:::.check_package_datasets2('cent12CT.m', 'epiprism')",
    "print(tools:::.check_package_datalist('epiprism'))",
    "cat('done')"
  ))
  expect_identical(output, "done")
  expect_false(dir.exists(tools::R_user_dir("epiprism", "cache")))
})

test_that("a placeholder from a saved workspace stands for its data set", {
  local_bare_machine()
  folder <- withr::local_tempdir()
  save_as(invented, "cent12CT.m", folder)
  withr::local_envvar(EPIPRISM_PANELS = folder)
  saved <- structure(list(emptyenv()), name = "cent12CT.m", class = "epiprism_absent")
  expect_identical(epidish(saved, saved, "CP"), epidish(invented, invented, "CP"))
  expect_identical(as.matrix(saved), invented)
  expect_identical(saved[1:2, "NK"], invented[1:2, "NK"])
  expect_identical(rownames(saved), rownames(invented))
})

test_that("a damaged or mistaken file is named", {
  local_bare_machine()
  folder <- withr::local_tempdir()
  withr::local_envvar(EPIPRISM_PANELS = folder)
  writeLines("not data", file.path(folder, "cent12CT.m.rda"))
  file.rename(save_as(invented, "other", folder), file.path(folder, "centBloodSub.m.rda"))
  expect_error(as.matrix(epiprism::cent12CT.m), "cent12CT.m.rda is not", class = "epiprism_file")
  expect_error(get_panel("centBloodSub.m"), "does not hold", class = "epiprism_file")
})

test_that("a download is announced, verified and then served from the cache", {
  local_bare_machine()
  served <- withr::local_tempdir()
  path <- save_as(invented, "cent12CT.m", served)
  withr::local_options(epiprism.mirror = local_server(served))
  expect_error(quietly(get_panel("cent12CT.m")), "SHA-256", class = "epiprism_unavailable")
  expect_error(quietly(get_panel("centBloodSub.m")), "could not be", class = "epiprism_unavailable")
  expect_length(list.files(tools::R_user_dir("epiprism", "cache")), 0L)

  entry <- replace(catalogue_entry("cent12CT.m"), "sha256", cli::hash_file_sha256(path))
  expect_message(cached <- download_data(entry), "127.0.0.1", class = "epiprism_download")
  expect_identical(find_in_cache(entry), invented)
  writeLines("damaged", cached)
  expect_null(find_in_cache(entry))
})

test_that("every published file downloads with its known checksum, and is a plain object", {
  local_bare_machine()
  served <- withr::local_tempdir()
  files <- list.files(stored_path("data", c("epidish", "flowsorted")), "rda$", full.names = TRUE)
  file.copy(files, served)
  withr::local_options(epiprism.mirror = local_server(served))
  expect_length(files, sum(!is.na(catalogue()$sha256)))
  for (file in files) {
    name <- sub("\\.rda$", "", basename(file))
    expected <- get(load(file))
    loaded <- new.env()
    expect_message(data(list = name, envir = loaded), class = "epiprism_download")
    value <- loaded[[name]]
    expect_identical(value, expected)
    expect_identical(getExportedValue("epiprism", name), expected)
    entry <- catalogue_entry(name)
    expect_identical(c(NROW(value), NCOL(value)), c(entry$probes, entry$columns))
  }
})
