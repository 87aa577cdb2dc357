a <- withr::with_seed(1, tested_cohort())
b <- withr::with_seed(2, tested_cohort())
common <- function(...) meta_analyse(..., method = "common")$estimate

test_that("the tables of other programs give the plain answer, as files and as data frames", {
  forms <- with(b, list(
    limma = data.frame(
      logFC = estimate, AveExpr = 0.5, t, P.Value = p, adj.P.Val = fdr, B = t^2 / 2 - 6,
      row.names = probe
    ),
    meffil = data.frame(
      p.value = p, fdr, p.holm = p.adjust(p), t.statistic = t, coefficient = estimate,
      coefficient.ci.high = estimate + 2 * se, coefficient.se = se, n = 80, row.names = probe
    ),
    lm = `dimnames<-`(
      cbind(estimate, se, t, p), list(probe, c("Estimate", "Std. Error", "t value", "Pr(>|t|)"))
    ),
    broom = data.frame(
      cpg = probe, term = "age", estimate, std.error = se, statistic = t, p.value = p
    ),
    metal = data.frame(
      MarkerName = probe, Allele1 = "a", Effect = estimate, StdErr = se, `P-value` = p,
      Direction = "++", HetPVal = 0.5, check.names = FALSE
    ),
    minfi = data.frame(
      intercept = 0.5, beta = estimate, t, pval = p, qval = fdr, row.names = probe
    ),
    cpgassoc = data.frame(
      CPG.Labels = probe, T.statistic = t, P.value = p, Holm.sig = FALSE, FDR = fdr,
      gc.p.value = sqrt(p), effect.size = estimate, std.error = se
    ),
    catalog = data.frame(CpG = probe, Gene = "AHRR", Beta = estimate, SE = se, P = p),
    mean_beta = data.frame(ID = 1:400, Name = probe, beta = 0.5 + se, coef = estimate, se, p),
    empty = data.frame(probe, estimate, se = NA, t, p, fdr = NA),
    two_p = data.frame(probe, estimate, se, p = rev(p), pvalue = p),
    words = data.frame(probe, effect = ifelse(t > 0, "hyper", "hypo"), coef = estimate, t, p)
  ))
  replicated <- replicate_ewas(b, a)$cpgs
  for (name in names(forms)) {
    path <- saved_as_csv(forms[[name]])
    for (x in list(forms[[name]], path, read.csv(path))) {
      expect_equal(expect_silent(common(list(a, x))), pooled_by_hand(a, b), label = name)
      expect_equal(replicate_ewas(x, a)$cpgs, replicated, label = name)
    }
    expect_equal(inflation(path), median(qchisq(b$p, 1, lower.tail = FALSE)) / qchisq(0.5, 1))
  }
  expect_equal(range(plot_volcano(forms$limma)$data$estimate), range(b$estimate))
})

test_that("two columns that both fit a role are settled by `columns`", {
  both <- transform(b[c("probe", "se")], beta = 3 * b$estimate, coef = b$estimate)
  expect_error(meta_analyse(list(a, both)), "beta, coef.*columns", class = "epiprism_columns")
  for (columns in list(c(estimate = "coef"), list(NULL, c(estimate = "coef")))) {
    expect_equal(common(list(a, both), columns = columns), pooled_by_hand(a, b))
  }
  expect_error(common(list(a, b), columns = c(se = "typo")), "typo", class = "epiprism_columns")
  two <- data.frame(p = a$p, pval = b$p)
  expect_error(inflation(two), "p, pval", class = "epiprism_columns")
  expect_identical(inflation(two, "pval"), inflation(b$p))
})

test_that("columns that contradict each other are refused", {
  altered <- list(
    transform(b, estimate = 100 * estimate), transform(b, estimate = -estimate),
    transform(b, se = se^2), transform(b, p = rev(p)), transform(b, t = abs(t)),
    transform(b[c("probe", "estimate", "p")], estimate = exp(estimate)),
    transform(b[c("probe", "estimate", "se", "p")], estimate = abs(estimate))
  )
  for (x in altered) {
    expect_error(meta_analyse(list(a, x)), class = "epiprism_columns")
    expect_error(replicate_ewas(x, a), class = "epiprism_columns")
    expect_error(plot_volcano(x), class = "epiprism_columns")
  }
  expect_equal(common(list(a, altered[[4]]), columns = c(p = NA)), pooled_by_hand(a, b))
  terms <- rbind(b, transform(a, probe = b$probe))
  expect_error(meta_analyse(list(a, terms)), "one term", class = "epiprism_repeated")
})

test_that("what follows from other columns is worked out", {
  z <- sign(b$t) * qnorm(b$p / 2, lower.tail = FALSE)
  bare <- b[c("probe", "estimate", "p")]
  expect_equal(meta_analyse(list(bare))$z, z)
  floored <- transform(bare, p = pmax(p, 0.001))
  expect_error(meta_analyse(list(floored)), "stops at 0.001", class = "epiprism_columns")
  counts <- c("discovered", "replicated", "sign_agreement")
  for (x in list(bare, b[c("probe", "t", "p")])) {
    expect_identical(replicate_ewas(x, a)[counts], replicate_ewas(b, a)[counts])
  }
  coarse <- transform(bare, estimate = round(estimate / 120, 4), se = round(b$se / 120, 4))
  lost <- coarse$se == 0 & coarse$estimate == 0
  expect_warning(
    result <- meta_analyse(list(coarse)), sprintf("%d gave none", sum(lost)),
    class = "epiprism_rounded"
  )
  expect_identical(result$k == 0L, lost)
  # An effect of 0.0003 is itself known only to a sixth.
  strong <- abs(coarse$estimate) >= 3e-4
  expect_lt(max(abs(result$z / z - 1)[strong]), 1 / 6)
})

test_that("p-values are read as a paper prints them", {
  printed <- data.frame(probe = c("cg1", "cg2", "cg3"), p = c("<1E-16", "4.0E\u221202", "0.6"))
  for (x in list(printed, printed$p, saved_as_csv(printed, fileEncoding = "UTF-8"))) {
    expect_equal(inflation(x), qchisq(0.96, 1) / qchisq(0.5, 1))
  }
})

test_that("top hits are not taken for all the tests", {
  whole <- withr::with_seed(3, tested_cohort(rows = 2000))
  other <- withr::with_seed(4, tested_cohort(rows = 2000))
  placed <- function(x) transform(x, chr = 1, pos = seq_along(p))
  for (rows in list(which(whole$p < 0.05), order(whole$p)[1:700])) {
    top <- whole[rows, ]
    bare <- top[-6]
    expect_identical(replicate_ewas(top, other)$discovered, sum(whole$fdr < 0.05))
    expect_error(replicate_ewas(bare, other), "n_tests", class = "epiprism_top_hits")
    told <- replicate_ewas(bare, other, n_tests = 2000)
    expect_equal(told$cpgs, replicate_ewas(whole, other)$cpgs)
    expect_silent(replicate_ewas(other[other$fdr >= 0.05 | other$probe %in% top$probe, ], bare))
    expect_warning(replicate_ewas(other, bare[-1, ]), "too high", class = "epiprism_top_hits")
    expect_error(plot_volcano(bare), class = "epiprism_top_hits")
    for (x in list(top, bare)) {
      expect_error(inflation(x), class = "epiprism_top_hits")
      expect_error(plot_qq(x$p), class = "epiprism_top_hits")
      expect_error(plot_manhattan(placed(x)), class = "epiprism_top_hits")
      expect_error(ewas_enrichment(x, list(), NULL), "tested", class = "epiprism_top_hits")
      expect_error(meta_analyse(list(x, other[rows, ])), class = "epiprism_top_hits")
      expect_silent(meta_analyse(list(x, other)))
    }
    pooled <- meta_analyse(list(top, other[rows, ]), n_tests = 2000)
    expect_equal(pooled$fdr, p.adjust(pooled$p, "BH", 2000))
    expect_equal(max(plot_qq(top, n_tests = 2000)$data$x), -log10(0.5 / 2000))
    expect_error(inflation(top, n_tests = 2000), "half", class = "epiprism_top_hits")
    expect_error(DoMetaEfron(cbind(top$t), cbind(top$p)), "top hits", class = "epiprism_null")
  }
  expect_equal(inflation(whole$p[whole$p < 0.6], n_tests = 2000), inflation(whole))
  expect_error(inflation(whole, n_tests = 10), class = "epiprism_argument")
  expect_error(inflation(whole[order(whole$p)[1:10], ]), class = "epiprism_top_hits")
  expect_warning(inflation(sort(whole$p)[1:20]), class = "epiprism_top_hits")
})

test_that("a strong signal, a few candidates and cell types are whole studies", {
  set.seed(5)
  types <- setNames(tested_cohort(rows = 12)[-6], c("cell_type", names(a)[2:5]))
  studies <- list(
    tested_cohort(rows = 400, hits = 380)[-6], tested_cohort(rows = 20, hits = 16)[-6],
    tested_cohort(rows = 60, hits = 60), tested_cohort(rows = 6)[-6], types
  )
  for (x in studies) {
    expect_silent(inflation(x))
    expect_silent(plot_volcano(x))
    expect_silent(meta_analyse(list(x)))
  }
})

test_that("a table of CpGs within one cell type can be top hits, and one-sided tests are not", {
  top <- transform(a[a$p < 0.05, ], cell_type = "Neu")
  expect_error(inflation(top), class = "epiprism_top_hits")
  expect_equal(common(list(a, transform(b[-6], p = p / 2))), pooled_by_hand(a, b))
})

test_that("the FDR is neither a mark of the hits nor a Bonferroni p beside a q-value", {
  marked <- transform(a, fdr = as.numeric(fdr < 0.05))
  expect_error(replicate_ewas(marked, b), "no FDR", class = "epiprism_columns")
  expect_equal(replicate_ewas(marked, b, columns = c(fdr = NA)), replicate_ewas(a, b))
  two <- transform(a[-6], padj = p.adjust(p, "bonferroni"), qval = a$fdr)
  expect_equal(replicate_ewas(two, b), replicate_ewas(a, b))
})

test_that("where only p is needed, a refusal names the argument `p`", {
  neither <- transform(a, p = sqrt(rev(p)), pval = rev(p))
  expect_error(inflation(neither), "as in p = ", class = "epiprism_columns")
  expect_identical(inflation(data.frame(beta = 0.5 + a$se, p = a$p, pval = a$p)), inflation(a))
})

test_that("padded IDs are matched, missing ones are not, and IDs of another kind are noticed", {
  expect_equal(common(list(a, transform(b, probe = paste(probe, "")))), pooled_by_hand(a, b))
  nameless <- lapply(list(a, b), transform, probe = replace(probe, 7, NA))
  expect_message(pooled <- common(nameless), "no ID", class = "epiprism_ids")
  expect_equal(pooled, pooled_by_hand(a, b)[-7])
  other <- transform(withr::with_seed(3, tested_cohort()), probe = paste0("chr1:", 1:400))
  expect_warning(common(list(other, a, b)), "Study 1 has chr1:1", class = "epiprism_overlap")
})

test_that("a t against a threshold gives no SE, and is told from a rounded t", {
  treated <- with(b, data.frame(
    probe, logFC = estimate, t = sign(t) * pmax(abs(estimate) - 0.005, 0) / se,
    P.Value = pt((0.005 - abs(estimate)) / se, 78) + pt((-0.005 - abs(estimate)) / se, 78)
  ))
  expect_error(meta_analyse(list(a, treated)), "treat", class = "epiprism_columns")
  expect_equal(common(list(a, transform(treated, se = b$se))), pooled_by_hand(a, b))
  hits <- sum(p.adjust(treated$P.Value, "BH") < 0.05)
  expect_identical(replicate_ewas(treated, a)$discovered, hits)
  expect_silent(plot_volcano(treated))
  rounded <- transform(b[c("probe", "estimate", "t")], t = round(t, 1))
  expect_warning(result <- meta_analyse(list(rounded)), "no SE", class = "epiprism_no_se")
  expect_identical(result$k == 0L, rounded$t == 0)
})

test_that("of two columns named as IDs, the one that holds probes is taken", {
  right <- pooled_by_hand(a, b)
  expect_equal(common(list(a, data.frame(ID = paste0("g", 1:400), Name = b$probe, b[-1]))), right)
  expect_equal(common(list(a, data.frame(probe = c("I", "II"), cpg = b$probe, b[-1]))), right)
})

test_that("an unsigned statistic gives no direction, and a family-wise p is no FDR", {
  unsigned <- data.frame(probe = a$probe, statistic = a$t^2, p = a$p)
  expect_error(replicate_ewas(unsigned, b), "one sign", class = "epiprism_columns")
  for (rule in c("bonferroni", "holm")) {
    adjusted <- transform(a, fdr = NULL, padj = p.adjust(p, rule))
    expect_message(found <- replicate_ewas(adjusted, b, fdr = 0.3), class = "epiprism_fdr")
    expect_identical(found$discovered, sum(a$fdr < 0.3))
  }
  expect_silent(replicate_ewas(transform(a, fdr = NULL, padj = fdr), b))
})

test_that("a study's effects and SEs are judged where it gives no test", {
  expect_error(common(list(a, transform(b[1:3], se = se^2))), "variances")
  expect_error(common(cbind(a$estimate, b$estimate), cbind(a$se, b$se)^2), "variances")
  expect_error(common(list(a, transform(b[1:3], se = 20 * se))), "no z")
  coded <- transform(b[1:3], estimate = replace(estimate, 101:102, -999))
  expect_error(common(list(a, coded)), "-999", class = "epiprism_input")
  failed <- transform(b[1:3], estimate = NA, se = NA)
  expect_warning(common(list(a, failed)), class = "epiprism_empty")
  rounded <- transform(b[1:3], se = round(se / 1.4, 2))
  expect_warning(common(list(a, rounded)), class = "epiprism_rounded")
  rounded <- transform(b, estimate = round(estimate, 2))
  expect_warning(common(list(a, rounded)), class = "epiprism_rounded")
})
