test_that("the stored answers of metagen are reproduced", {
  fields <- c(
    k = "k", common = "TE.common", common_se = "seTE.common", common_p = "pval.common",
    estimate = "TE.random", se = "seTE.random", lower = "lower.random", upper = "upper.random",
    z = "statistic.random", p = "pval.random", tau2 = "tau2", q = "Q", q_p = "pval.Q", i2 = "I2",
    i2_lower = "lower.I2", i2_upper = "upper.I2"
  )
  cases <- stored_ewas("metagen")
  for (name in names(cases)) {
    for (method in c("REML", "DL")) {
      case <- cases[[name]]
      ours <- unname(unlist(meta_analyse(case$TE, case$seTE, method)[names(fields)]))
      peer <- unname(case[[if (method == "DL") "DL" else "REML_tight"]][fields])
      size <- ifelse(abs(peer) < 1e-25 & !grepl("pval", fields), 1, abs(peer))
      expect_close(ours / size, peer / size, 1e-7, label = paste(name, method))
    }
  }
})

studies <- list(
  a = data.frame(probe = c("cg1", "cg2", "cg3"), estimate = c(1, 2, 3), se = c(1, 1, 2)),
  b = data.frame(probe = c("cg4", "cg2", "cg1"), estimate = c(4, 6, 2), se = c(1, 0.5, 3))
)
clean <- as.data.frame(meta_analyse(studies))

test_that("rows are matched by ID, in tables and in matrices", {
  expect_identical(clean$probe, paste0("cg", 1:4))
  expect_identical(clean$k, c(2L, 2L, 1L, 1L))
  expect_equal(clean$common, c(1.1, 5.2, 3, 4))
  expect_equal(clean$tau2[2], (4^2 - 1.25) / 2)
  expect_equal(clean$fdr, p.adjust(clean$p, "BH"))
  expect_equal(meta_analyse(studies, method = "common")$estimate, clean$common)

  estimate <- cbind(a = c(cg1 = 1, cg2 = 2, cg3 = 3, cg4 = NA), b = c(2, 6, NA, 4))
  se <- cbind(a = c(cg1 = 1, cg2 = 1, cg3 = 2, cg4 = NA), b = c(3, 0.5, NA, 1))
  expect_equal(as.data.frame(meta_analyse(estimate, se[4:1, 2:1])), clean)
  expect_error(meta_analyse(estimate, se[-1, ]), class = "epiprism_input")
  expect_error(meta_analyse(estimate, -se), class = "epiprism_input")
  expect_error(meta_analyse(estimate, `rownames<-`(se, 1:4)), class = "epiprism_overlap")
  expect_error(meta_analyse(studies$a), class = "epiprism_argument")
})

test_that("others' column names, suffixes and repeats give the clean result", {
  limma <- with(studies$a, data.frame(logFC = estimate, t = estimate / se, row.names = probe))
  metal <- setNames(studies$b, c("MarkerName", "Effect", "StdErr"))
  expect_equal(as.data.frame(meta_analyse(list(limma, metal))), clean)

  second <- rbind(data.frame(probe = "cg2", estimate = 50, se = 9), studies$b)
  second$probe <- paste0(second$probe, c("_TC22", "_TC21", "_TC21", "_BC11"))
  expect_message(result <- meta_analyse(list(studies$a, second)), class = "epiprism_suffix")
  expect_equal(as.data.frame(result), clean)

  repeated <- rbind(studies$a, data.frame(probe = "cg1", estimate = 50, se = 1))
  expect_warning(result <- meta_analyse(list(repeated, studies$b)), class = "epiprism_repeated")
  expect_equal(as.data.frame(result), clean)
})

test_that("the forest plot shows the studies of the rows asked for, in any order of the result", {
  result <- meta_analyse(studies)
  plot <- plot_forest(result[4:1, ], c("cg2", "cg3"))
  expect_equal(plot$data$estimate, c(2, 6, 5.2, clean$estimate[2], 3, 3, 3))
  expect_match(levels(plot$data$panel)[1], "= 92%")
  expect_draws(plot)
  expect_draws(plot(result))
  expect_output(print(result), "REML.*4 rows in 2 studies")
  expect_error(plot_forest(result, "cg9"), "cg9", class = "epiprism_argument")
})

test_that("studies of different terms are not combined silently", {
  set.seed(9)
  test <- function(formula) with(small_ewas(20), ewas(beta, formula, transform(samples, Age = age)))
  expect_warning(
    meta_analyse(list(test(~ case + age), test(~ age + case))), "case, age",
    class = "epiprism_contrast"
  )
  expect_silent(meta_analyse(list(test(~age), test(~Age))))
})

test_that("rows are the union of the IDs, in any order and encoding", {
  set.seed(9)
  ids <- c("\u00e2ge", paste0("p", 1:299))
  studies <- lapply(c(200, 250, 120, 250), function(rows) {
    data.frame(probe = c(sample(ids[-1], rows), ids[1]), estimate = rnorm(rows + 1), se = 1)
  })
  studies[[5]] <- transform(studies[[1]], estimate = rnorm(201))
  all <- do.call(rbind, studies)
  studies[[2]]$probe <- iconv(studies[[2]]$probe, "UTF-8", "latin1")
  result <- meta_analyse(studies, method = "common")
  expect_identical(result$probe, unique(all$probe))
  expect_equal(result$estimate, ave(all$estimate, all$probe)[!duplicated(all$probe)])
  studies[[3]] <- rbind(studies[[3]], transform(studies[[3]][1:2, ], estimate = 9))
  expect_warning(again <- meta_analyse(studies, method = "common"), class = "epiprism_repeated")
  expect_identical(again, result)
})

test_that("results are read from files, as R, limma and METAL save them", {
  set.seed(10)
  results <- replicate(3, simplify = FALSE, {
    study <- small_ewas(40)
    study$beta[5, ] <- NA
    quietly(ewas(study$beta, ~case, study$samples))
  })
  result <- results[[1]]
  paths <- file.path(withr::local_tempdir(), c("own.csv", "limma.txt", "metal.txt.gz", "odd.csv"))
  write.csv(result, paths[1])
  limma <- with(results[[2]], data.frame(logFC = estimate, t, P.Value = p, row.names = probe))
  write.table(limma, paths[2], sep = "\t")
  metal <- with(results[[3]], data.frame(MarkerName = probe, Effect = estimate, StdErr = se))
  write.table(metal[40:1, ], gzfile(paths[3]), sep = "\t", row.names = FALSE, quote = FALSE)
  expect_equal(as.data.frame(meta_analyse(paths[1:3])), as.data.frame(meta_analyse(results)))
  expect_equal(replicate_ewas(paths[1], paths[2]), replicate_ewas(result, results[[2]]))
  write.csv(limma, paths[4])
  expect_equal(replicate_ewas(read.csv(paths[4]), result), replicate_ewas(results[[2]], result))
  write.csv(result[-1], paths[4])
  expect_error(meta_analyse(paths), "needs IDs", class = "epiprism_columns")
})
