test_that("RPC, CP, hepidish and the projections give the originals' stored answers", {
  cases <- c(
    stored_cases("deconvolution", c("epidish", "hepidish", "projectCellType_CP")),
    stored_cases("panels", "projectWBCnew")
  )
  expect_length(cases, 51L)
  for (name in names(cases)) {
    case <- cases[[name]]
    result <- quietly(do.call(case$fun, case$args))
    if (case$fun != "epidish") {
      expect_close(result, case$expected, case$tol, name)
      next
    }
    if (!is.null(case$expected$probes)) {
      expect_identical(rownames(result$ref), case$expected$probes, label = name)
      expect_identical(rownames(result$dataREF), case$expected$probes, label = name)
    }
    if (startsWith(name, "shape_")) {
      expect_named(result, names(case$expected))
      expect_identical(result[c("ref", "dataREF")], case$expected[c("ref", "dataREF")])
    }
    if (is.null(case$by_nu)) expect_close(result$estF, case$expected$estF, case$tol, name)
  }
})

test_that("CBS reaches the optimum for each nu, and chooses the best of them", {
  cases <- Filter(function(case) !is.null(case$by_nu), stored_cases("deconvolution", "epidish"))
  expect_length(cases, 8L)
  for (name in names(cases)) {
    case <- cases[[name]]
    full <- quietly(do.call(epidish, case$args))
    tried <- case$args$nu.v %||% c(0.25, 0.5, 0.75)
    for (i in seq_along(tried)) {
      alone <- quietly(do.call(epidish, utils::modifyList(case$args, list(nu.v = tried[i]))))$estF
      expect_close(alone, case$by_nu[[i]], 5e-3, name)
      expect_close(alone, case$optimum$by_nu[[i]], 1e-4, name)
      expect_identical(full$estF[full$nu == tried[i], ], alone[full$nu == tried[i], ])
    }
    rmse <- case$optimum$rmse
    chosen <- rmse[cbind(seq_len(nrow(rmse)), match(full$nu, tried))]
    expect_lte(max(chosen - apply(rmse, 1L, min)), 1e-4, label = name)
  }
})

test_that("whole blood on a fifth of the array gives its neutrophils, and reports low coverage", {
  blood <- real_data("reinius2012_whole_blood")$beta
  expect_warning(fit <- deconvolve(blood, "blood6_450k"), "125 of 600", class = "epiprism_coverage")
  expect_equal(mean(fit$fractions[, "Neu"]), 0.58, tolerance = 0.02)
  expect_identical(unique(fit$quality$reason), "low coverage")
})

test_that("no real blood sample is flagged, and its complement always is", {
  blood <- stored_object("epidish/LiuDataSub.m.rda")
  panel <- stored_object("epidish/centDHSbloodDMC.m.rda")
  expect_silent(quality <- deconvolve(blood, panel, "rpc")$quality)
  expect_identical(round(range(quality$rmse), 3L), c(0.045, 0.094))
  expect_true(all(quietly(deconvolve(1 - blood, panel, "rpc"))$quality$flagged))
})
