clean <- some_mixtures()
suffixed <- function(x, suffix = "_TC21") `rownames<-`(x, paste0(rownames(x), suffix))

test_that("probes are matched by ID, whatever their order and company", {
  extra <- matrix(NA, 3L, 6L, dimnames = list(c("rs1", "ch.1.5", NA), NULL))
  expect_same_fractions(rbind(extra, clean)[withr::with_seed(1, sample(603L)), ], clean)
})

test_that("EPICv2 suffixes are set aside on either side, and replicates averaged", {
  expect_same_fractions(suffixed(clean), clean, "suffix")
  expect_same_fractions(clean, clean, "suffix", panel = suffixed(blood))
  expect_same_fractions(rbind(clean[-1L, ], suffixed(clean[1L, , drop = FALSE])), clean, "suffix")

  replicated <- rbind(
    suffixed(clean[1:3, ] + 0.01, "_BC11"), suffixed(clean[-(1:3), ]),
    suffixed(clean[1:3, ] - 0.01, "_TC110"), suffixed(clean[1:4, ] * NA, "_BO22")
  )
  replicated[startsWith(rownames(replicated), rownames(clean)[1L]), 1L] <- NA
  expect_same_fractions(replicated, replace(clean, 1L, NA), "suffix")
  expect_message(epidish(replicated, blood), "600 markers.*4 had replicates")
})

test_that("suffixed IDs on both sides match exactly", {
  both <- rbind(suffixed(clean * 0, "_TC22"), suffixed(clean))
  expect_same_fractions(both, clean, panel = suffixed(blood))
})

test_that("of repeated row names the first is used, with a warning only if it is a marker", {
  expect_same_fractions(rbind(clean, clean[1:2, ] * 0), clean, "repeated")
  expect_same_fractions(rbind(clean, other = 0, other = 1), clean)
})

test_that("the user's own IDs match exactly, in any encoding", {
  ids <- c(paste0("chr1_", 1:598, "_200"), "R_17", "g\u00e8ne")
  panel <- `rownames<-`(blood, ids)
  expect_same_fractions(`rownames<-`(clean, iconv(ids, "UTF-8", "latin1")), clean, panel = panel)
  expect_error(epidish(suffixed(clean, "_200"), blood), class = "epiprism_overlap")
})

test_that("no match gives examples from each side, and a poor match its count", {
  expect_error(
    epidish(`rownames<-`(clean, paste0("50%s", 1:600)), blood),
    paste0("0 of 600.*", rownames(blood)[1L], ".*50%s1"), class = "epiprism_overlap"
  )
  expect_error(epidish(unname(clean), blood), "0 of 600.*no names", class = "epiprism_overlap")
  expect_error(epidish(clean, unname(blood)), "0 of 600", class = "epiprism_overlap")
  expect_warning(
    epidish(clean[seq(3, 600, by = 2), ], blood), "299 of 600", class = "epiprism_coverage"
  )
  expect_silent(epidish(clean[seq(1, 600, by = 2), ], blood))
})

test_that("one rule tells probe IDs, and which of them are no CpGs", {
  cpgs <- c("cg00000029", "cg00000029_TC21", "mu00012345_BC11", "rp00012345_TC21")
  others <- c("ch.1.839062R", "rs10033147", "nv-GRCh38-chr1-100-100-T-C_BC11", "ctl_10609447")
  names <- c("chr1:100", "ch1", "uk12", "rsid", "", NA)
  expect_identical(is_probe_id(c(cpgs, others, names)), rep(c(TRUE, FALSE), c(8, 6)))
  expect_identical(is_non_cpg(c(cpgs, others, names)), rep(c(FALSE, TRUE, FALSE), c(4, 4, 6)))
  expect_true(look_like_probes(factor(c(cpgs, "total"))))
  for (samples in list(NULL, 1:9, paste0("ctl_", 1:9), paste0("uk", 1:9))) {
    expect_false(look_like_probes(samples))
  }
})
