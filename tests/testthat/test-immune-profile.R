twelve <- withr::with_seed(1, simulate_mixtures("blood12_epic", 4))$fractions
f <- as.data.frame(twelve)
total <- c(5.1, 7.4, 6.2, 4)

test_that("twelve types give 19 proportions, 19 counts and 18 ratios", {
  profile <- expect_silent(immune_profile(twelve, setNames(total, rownames(twelve))))
  expect_identical(dim(profile), c(4L, 56L))
  expect_identical(rownames(profile), rownames(twelve))
  expect_identical(ncol(immune_profile(twelve)), 37L)
  lymphoid <- with(f, CD4nv + CD4mem + Treg + CD8nv + CD8mem + Bnv + Bmem + NK)
  expect_equal(profile$CD4T, f$CD4nv + f$CD4mem + f$Treg)
  expect_equal(profile$Myeloid_count, (1 - lymphoid) * total)
  expect_equal(profile$Neu_to_Lymphoid, f$Neu / lymphoid)
  expect_equal(immune_profile(twelve / 2)$Neu, f$Neu / 2)
  expect_equal(immune_profile(profile[1:19], total), profile)
  expect_equal(immune_profile(twelve[2, ], total[2]), profile[2, ], ignore_attr = TRUE)
})

test_that("every panel's spelling is recognised", {
  spelt <- twelve
  colnames(spelt) <- sub("^(CD[48])", "\\1T", sub("Bas", "Baso", colnames(twelve)))
  expect_identical(immune_profile(list(estF = spelt)), immune_profile(twelve))

  cord <- c(B = 0.01, CD4T = 0.02, CD8T = 0.03, Mono = 0.04, NK = 0.05, Gran = 0.06, nRBC = 0.07)
  colnames(spelt) <- paste0("a", colnames(spelt))
  expect_message(life <- immune_profile(cbind(spelt, t(cord)[rep(1, 4), ])), "nRBC")
  added <- unlist(life[1, 1:19] - immune_profile(twelve)[1, 1:19])
  expect_equal(added[abs(added) > 1e-12], c(
    Mono = 0.04, NK = 0.05, CD4T = 0.02, CD8T = 0.03, Tcell = 0.05, Bcell = 0.01, Gran = 0.06,
    Lymphoid = 0.11, Myeloid = 0.1
  ))
})

test_that("a coarser panel gives what can be formed", {
  seven <- c(B = 0.1, NK = 0.05, CD4T = 0.15, CD8T = 0.1, Mono = 0.08, Neutro = 0.5, Eosino = 0.02)
  profile <- immune_profile(seven)
  expect_equal(profile$Neu_to_Lymphoid, 0.5 / 0.4)
  expect_false(any(c("Gran", "Treg", "Bnv_to_Bmem") %in% names(profile)))
  completed <- immune_profile(seven, sums = list(Gran = c("Neu", "Eosino")))
  expect_equal(completed$Myeloid_to_Lymphoid, 0.6 / 0.4)
  expect_error(immune_profile(c(Epi = 0.5, Fib = 0.5)), class = "epiprism_labels")
  expect_error(immune_profile(100 * seven), class = "epiprism_scale")
})

test_that("sums and ratios are added by name, and a zero denominator gives NA", {
  twelve[1, "Bmem"] <- 0
  own <- immune_profile(
    twelve, total, list(Memory = c("CD4Tmem", "Bmem")), c(m = "Memory/Neutro", "NK / Eos")
  )
  expect_equal(own$m[-1], ((f$CD4mem + f$Bmem) / f$Neu)[-1])
  expect_equal(own$NK_to_Eos, f$NK / f$Eos)
  expect_identical(own$Bnv_to_Bmem[1], NA_real_)
  expect_equal(immune_profile(twelve, pseudocount = 0.01)$Bnv_to_Bmem[1], (f$Bnv[1] + 0.01) / 0.01)
  expect_equal(immune_profile(c(Epi = 0.6, Fib = 0.3), ratios = "Epi/Fib")$Epi_to_Fib, 2)
  expect_error(immune_profile(twelve, ratios = "Neu/Nothing"), "Nothing", class = "epiprism_labels")
  expect_error(immune_profile(twelve, ratios = "Neu"), class = "epiprism_argument")
  expect_error(immune_profile(twelve, sums = list("Neu")), class = "epiprism_argument")
})

test_that("totals are matched by name and never recycled", {
  expected <- immune_profile(twelve, total)
  named <- stats::setNames(total, rownames(twelve))
  expect_identical(expect_silent(immune_profile(twelve, rev(named))), expected)
  expect_identical(immune_profile(twelve, data.frame(sample = names(named), wbc = total)), expected)
  expect_identical(is.na(immune_profile(twelve, replace(total, 2, NA))$NK_count), 1:4 == 2)
  expect_error(immune_profile(twelve, 5), class = "epiprism_samples")
  expect_error(immune_profile(twelve, -total), class = "epiprism_range")
})
