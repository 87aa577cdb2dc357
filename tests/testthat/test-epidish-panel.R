toy <- toy_cells()
construct <- function(beta = toy$beta, info = toy$info, types = toy$types, n = 10, ...) {
  ConstructDNAmPanel(beta, info, types, n, ...)
}
clean <- construct()

test_that("the original's stored answers are reproduced", {
  cases <- stored_cases("panels", "ConstructDNAmPanel")
  expect_length(cases, 7L)
  for (case in cases) {
    built <- quietly(do.call(ConstructDNAmPanel, case$args))
    expect_close(built$ReferencePanel, case$expected$ReferencePanel, case$tol)
    expect_equal(built, case$expected, tolerance = 1e-8)
    ours <- do.call(rbind, built$DetailedResults)
    theirs <- do.call(rbind, case$expected$DetailedResults)
    expect_close(as.matrix(ours[2:4]), as.matrix(theirs[2:4]), case$tol)
    expect_close(ours$Pvalue / theirs$Pvalue, rep(1, nrow(ours)), 1e-6)
  }
  warned <- with_conditions(do.call(ConstructDNAmPanel, cases$panel_default$args))
  expect_match(warned$messages[warned$classes == "epiprism_gap"], "^202 markers")
})

test_that("every adjustment method selects what p.adjust() would", {
  noisy <- toy_cells(probes = 1200, sd = 0.06)
  for (method in stats::p.adjust.methods) {
    for (level in c(0.01, 0.4, 1)) {
      built <- quietly(construct(
        noisy$beta,
        n = Inf, p.adjust.method = method, fdr.threshold = level
      ))
      scores <- plain_scores(noisy$beta, noisy$labels == "B", satterthwaite = FALSE)
      eligible <- stats::p.adjust(scores$p, method) < level & scores$t < 0
      expect_identical(built$DetailedResults$B$ProbeID, best_of(scores, scores$hypo, eligible, Inf))
    }
  }
})

test_that("a clean call is silent, and its panel goes straight into epidish()", {
  expect_silent(construct())
  fit <- epidish(toy$beta, clean$ReferencePanel)
  expect_identical(toy$types[max.col(fit$estF)], toy$labels)
})

test_that("a type with no eligible probe stops the call, unless it may be omitted", {
  beta <- toy$beta
  beta[, toy$labels == "C"] <- 1
  expect_error(construct(beta), "1 of the 3 cell types: C.*omit.empty", class = "epiprism_markers")
  omitted <- with_conditions(construct(beta, omit.empty = TRUE))
  expect_identical(colnames(omitted$value$ReferencePanel), c("A", "B"))
  expect_named(omitted$value$DetailedResults, c("A", "B"))
  expect_true("epiprism_omitted" %in% omitted$classes)
  expect_error(construct(fdr.threshold = 0, omit.empty = TRUE), class = "epiprism_markers")
})

test_that("single samples need the pooled t, and an atlas needs no test", {
  one <- -(5:6)
  info <- toy$info[one, , drop = FALSE]
  expect_error(construct(toy$beta[, one], info), "B.*equal.variance", class = "epiprism_replicates")
  pooled <- quietly(construct(toy$beta[, one], info, equal.variance = TRUE))
  expect_identical(colnames(pooled$ReferencePanel), toy$types)
  atlas <- c(1, 5, 8)
  expect_error(construct(toy$beta[, atlas], toy$info[atlas, , drop = FALSE]), "test = FALSE")
})

test_that("negative gaps, short lists and other types are each reported once", {
  swapped <- toy$info
  swapped$CellType[1] <- "C"
  seen <- with_conditions(construct(info = swapped, n = 500, types = c("C", "A")))
  expect_setequal(seen$classes, c("epiprism_types", "epiprism_shortfall", "epiprism_gap"))
  expect_length(seen$classes, 3L)
  expect_match(seen$messages[seen$classes == "epiprism_gap"], "C [0-9]+.*sample_purity")
  wide <- quietly(construct(n = 500, min.gap = 0.2))
  all <- quietly(construct(n = 500))
  expect_identical(wide$DetailedResults$A, subset(all$DetailedResults$A, GapScore >= 0.2))
})

test_that("a perfect marker has an infinite t, and a constant probe is none", {
  beta <- rbind(toy$beta, perfect = ifelse(toy$labels == "B", 0.1, 0.9), flat = 0.3)
  built <- quietly(construct(beta, n = Inf))
  expect_identical(unlist(built$DetailedResults$B["perfect", 4:5], use.names = FALSE), c(-Inf, 0))
  expect_false("flat" %in% rownames(built$ReferencePanel))
})

test_that("labels are aligned by name, and must all be there", {
  named <- data.frame(CellType = toy$labels, row.names = colnames(toy$beta))
  expect_message(
    shuffled <- construct(info = named[12:1, , drop = FALSE]), class = "epiprism_order"
  )
  expect_identical(shuffled, clean)
  for (blank in c(NA, "")) {
    info <- data.frame(CellType = replace(toy$labels, 2, blank))
    expect_error(construct(info = info), "A2", class = "epiprism_labels")
  }
})

test_that("incomplete probes and repeated names are left out before testing", {
  top <- clean$DetailedResults$A$ProbeID[1:2]
  beta <- toy$beta
  beta[top[1], 12] <- NA
  beta[top[2], 1] <- -Inf
  seen <- with_conditions(construct(beta))
  expect_identical(seen$value, construct(toy$beta[!rownames(beta) %in% top, ]))
  expect_identical(seen$classes, c("epiprism_infinite", "epiprism_missing"))
  expect_match(seen$messages[2], "2 of the 600")
  beta[, 3] <- NA
  expect_error(quietly(construct(beta)), class = "epiprism_missing")

  again <- rbind(toy$beta, ifelse(toy$labels == "A", 0, 1))
  rownames(again)[601] <- rownames(again)[7]
  expect_warning(built <- construct(again), "cg000007", class = "epiprism_repeated")
  expect_identical(built, clean)
})

test_that("other scales keep their numbers and warn, and mixed scales stop", {
  expect_warning(percent <- construct(100 * toy$beta), class = "epiprism_scale")
  expect_equal(percent$ReferencePanel, 100 * clean$ReferencePanel)
  expect_warning(construct(8 * toy$beta - 4), class = "epiprism_scale")
  mixed <- toy$beta
  mixed[, 2] <- 100 * mixed[, 2]
  expect_error(quietly(construct(mixed, fdr.threshold = 1)), "A2", class = "epiprism_scale")
})

test_that("invalid arguments are refused", {
  for (n in list(0, -1, 2.5, NA, "3")) expect_error(construct(n = n), class = "epiprism_argument")
  expect_error(construct(p.adjust.method = "x"), class = "epiprism_argument")
  expect_error(construct(summary.method = "mode"), class = "epiprism_argument")
  expect_error(construct(info = data.frame(type = toy$labels)), "CellType")
  expect_error(construct(info = toy$labels), "CellType")
  expect_error(construct(info = toy$info[-1, , drop = FALSE]), class = "epiprism_samples")
  expect_error(construct(unname(toy$beta)), class = "epiprism_overlap")
  expect_error(construct(types = c("A", "Z")), "Z", class = "epiprism_labels")
  expect_error(construct(types = c("A", "A")), class = "epiprism_labels")
})
