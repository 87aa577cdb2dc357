cohorts <- withr::with_seed(1, list(a = tested_cohort(), b = tested_cohort(), c = tested_cohort()))
right <- do.call(pooled_by_hand, cohorts)
times <- function(x, by) transform(x, estimate = by * estimate, se = abs(by) * se, t = sign(by) * t)
common <- function(...) meta_analyse(..., method = "common")$estimate

test_that("a study on another scale or the other way round is named, and can be converted", {
  for (by in c(100, 10, 6, 1 / 12, -1)) {
    odd <- replace(cohorts, "b", list(times(cohorts$b, by)))
    class <- if (by < 0) "epiprism_contrast" else "epiprism_scale"
    expect_error(meta_analyse(odd), "of b", class = class)
    part <- function(name) sapply(odd, `[[`, name)
    expect_error(meta_analyse(part("estimate"), part("se")), class = class)
    expect_equal(common(odd, multiplier = c(b = 1 / by)), right)
    expect_equal(common(odd, multiplier = c(b = 1)), do.call(pooled_by_hand, odd))
  }
  expect_error(meta_analyse(cohorts, multiplier = c(d = 1)), "a, b, c", class = "epiprism_argument")
  nulls <- withr::with_seed(2, list(tested_cohort(hits = 0), times(tested_cohort(hits = 0), 100)))
  expect_error(meta_analyse(nulls), class = "epiprism_scale")
})

test_that("a small study passes beside a large one, with a signal or without", {
  set.seed(3)
  for (hits in rep(c(0, 40), 5)) {
    expect_silent(meta_analyse(lapply(c(12, 40, 10000), tested_cohort, hits = hits)))
  }
})

test_that("a reversed study is found by a few hits among many rows", {
  set.seed(4)
  many <- replicate(2, tested_cohort(rows = 50000, hits = 15), simplify = FALSE)
  expect_silent(meta_analyse(many))
  many[[2]] <- times(many[[2]], -1)
  expect_error(meta_analyse(many), "opposite", class = "epiprism_contrast")
})

test_that("replication and Efron's meta-analysis warn of reversed and repeated studies", {
  turned <- times(cohorts$b, -1)
  expect_warning(result <- replicate_ewas(cohorts$a, turned), class = "epiprism_contrast")
  expect_lt(result$sign_agreement, 0.1)
  expect_equal(
    replicate_ewas(cohorts$a, turned, multiplier = c(replication = -1)),
    replicate_ewas(cohorts$a, cohorts$b)
  )
  expect_warning(replicate_ewas(cohorts$a, cohorts$a), class = "epiprism_same_study")
  z <- withr::with_seed(5, replicate(2, tested_cohort(rows = 2000)$t))
  efron <- function(z) DoMetaEfron(z, 2 * pnorm(-abs(z)))
  expect_silent(efron(z))
  expect_warning(efron(cbind(z[, 1], -z[, 2])), class = "epiprism_contrast")
  expect_warning(efron(z[, c(1, 2, 1)]), class = "epiprism_same_study")
})

test_that("one study given twice is refused, however it was saved", {
  rounded <- transform(cohorts$a[400:101, 1:3], estimate = signif(estimate, 3), se = signif(se, 3))
  for (again in list(cohorts$a, rounded, times(cohorts$a, -100))) {
    expect_error(
      meta_analyse(c(cohorts, list(d = again))), "a and d", class = "epiprism_same_study"
    )
  }
})

test_that("the contrast and the scale survive subset(), as.data.frame() and a file", {
  set.seed(6)
  data <- replicate(2, small_ewas(), simplify = FALSE)
  fit <- function(study, levels = c("control", "case"), scale = identity) {
    group <- factor(c("control", "case")[1 + study$samples$case], levels)
    quietly(ewas(scale(study$beta), ~group))
  }
  first <- fit(data[[1]])
  expected <- meta_analyse(list(first, fit(data[[2]])))
  expect_identical(levels(expected$contrast), "group: case minus control")
  expect_identical(levels(expected$scale), "beta")
  expect_false(any(grepl("scale|contrast", capture.output(first, head(first), expected))))
  turned <- fit(data[[2]], c("case", "control"), function(x) 100 * x)
  expect_output(print(rbind(first[1, ], turned[1, ])), "control minus case")
  on_m <- fit(data[[2]], scale = function(x) log2(x / (1 - x)))
  forms <- list(
    identity, as.data.frame, function(x) subset(x, !is.na(p)),
    function(x) saved_as_csv(x, env = testthat::teardown_env())
  )
  for (form in forms) {
    run <- with_conditions(meta_analyse(list(form(first), form(turned))))
    expect_setequal(run$classes, c("epiprism_contrast", "epiprism_scale"))
    expect_equal(as.data.frame(run$value), as.data.frame(expected), tolerance = 1e-6)
    expect_equal(quietly(replicate_ewas(form(first), form(turned)))$cpgs$t[1], max(first$t))
    expect_gt(quietly(replicate_ewas(form(first), form(turned)))$sign_agreement, 0.8)
    expect_error(meta_analyse(list(form(first), form(on_m))), "units", class = "epiprism_scale")
    expect_silent(replicate_ewas(form(first), form(on_m)))
  }
})

test_that("groups are compared in any case, and a group on the other side is refused", {
  stating <- function(...) Map(transform, cohorts[1:2], contrast = c(...))
  turned <- stating("ER: ER plus minus ER minus", "er: er minus minus er plus")
  turned$b <- times(turned$b, -1)
  expect_equal(quietly(common(turned)), pooled_by_hand(cohorts$a, cohorts$b))
  expect_warning(
    meta_analyse(stating("g: b minus a, where sex is F", "g: b minus a")), "sex is F",
    class = "epiprism_contrast"
  )
  expect_error(
    meta_analyse(stating("g: RA minus control", "g: control minus patient")), "multiplier",
    class = "epiprism_contrast"
  )
})

test_that("a stored result that states its contrast only in an attribute is turned round", {
  old <- readRDS(test_path("fixtures", "stored-0.1.0", "results.rds"))$results$ewas
  study <- attr(old, "study")
  new <- transform(
    as.data.frame(old)[1:3],
    estimate = -estimate + withr::with_seed(7, rnorm(nrow(old))) * se,
    contrast = paste(rev(study$levels), collapse = " minus ")
  )
  expect_message(result <- common(list(old, new)), class = "epiprism_contrast")
  expect_equal(result, (old$estimate - new$estimate) / 2)
})

test_that("a study that is converted from percent is still checked for its direction", {
  odd <- replace(cohorts, "b", list(times(cohorts$b, -100)))
  expect_warning(common(odd, multiplier = c(b = 0.01)), "opposite", class = "epiprism_contrast")
  expect_equal(expect_silent(common(odd, multiplier = c(b = -0.01))), right)
})

test_that("M-values are told from beta values without a signal", {
  set.seed(5)
  mean <- stats::rbeta(400, 0.5, 0.5) * 0.96 + 0.02
  on_m <- times(tested_cohort(hits = 0), 1 / (log(2) * mean * (1 - mean)))
  expect_error(meta_analyse(list(tested_cohort(hits = 0), on_m)), class = "epiprism_scale")
})
