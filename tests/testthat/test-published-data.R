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

test_that("offline, naming a data set is harmless and using it explains the routes", {
  local_bare_machine()
  expect_silent(stub <- epiprism::cent12CT.m)
  expect_output(print(stub), "not on this machine")
  expect_identical(expect_silent(length(stub)), 7200L)
  uses <- list(
    function() epidish(invented, stub), function() epidish(stub, invented), function() stub[, 1:3],
    function() dim(stub), function() rownames(stub), function() 100 * stub,
    function() "cg1" %in% epiprism::IDOLOptimizedCpGs, function() get_panel("pantissue8CT.m")
  )
  for (use in uses) {
    said <- tryCatch(suppressMessages(use()), epiprism_unavailable = conditionMessage)
    expect_match(said, "EPIPRISM_PANELS.*cache.*install.*blood6_450k")
  }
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

test_that("every published file downloads with its known checksum, through the placeholder", {
  local_bare_machine()
  served <- withr::local_tempdir()
  files <- list.files(stored_path("data", c("epidish", "flowsorted")), "rda$", full.names = TRUE)
  file.copy(files, served)
  withr::local_options(epiprism.mirror = local_server(served))
  expect_length(files, sum(!is.na(catalogue()$sha256)))
  for (file in files) {
    name <- sub("\\.rda$", "", basename(file))
    expected <- get(load(file))
    expect_message(value <- getExportedValue("epiprism", name)[], class = "epiprism_download")
    expect_identical(value, expected)
    expect_identical(getExportedValue("epiprism", name), expected)
    entry <- catalogue_entry(name)
    expect_identical(c(NROW(value), NCOL(value)), c(entry$probes, entry$columns))
  }
})
