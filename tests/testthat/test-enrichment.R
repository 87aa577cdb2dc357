test_that("the stored answers of missMethyl are reproduced", {
  case <- stored_ewas("gometh")
  options <- list(
    default = list(), no_fract = list(fractional = FALSE), no_equiv = list(bias = "count"),
    no_prior = list(bias = "none")
  )
  repeats <- names(Filter(anyDuplicated, case$sets))
  for (name in names(options)) {
    inputs <- list(case$sig_cpg, case$sets, case$map, case$all_cpg)
    ours <- do.call(ewas_enrichment, c(inputs, options[[name]]))
    expect_setequal(ours$set, rownames(case[[name]]))
    # The peer counts a repeated gene twice. Its tail differs from the sum of its own terms far out,
    # and by 3e-4 for one large set on whole counts.
    ours <- ours[!ours$set %in% repeats, ]
    peer <- case[[name]][ours$set, ]
    expect_equal(ours[c("N", "DE")], peer[c("N", "DE")], ignore_attr = TRUE)
    error <- abs(ours$P.DE / peer$P.DE - 1)
    expect_lt(max(error[peer$P.DE > 1e-20]), if (name == "no_fract") 1e-3 else 1e-6, label = name)
    expect_lt(max(error), 0.05, label = name)
  }
})

test_that("Wallenius' tail is that of drawing ball by ball", {
  by_drawing <- function(x, white, black, draws, odds) {
    taken <- 0:white
    chance <- c(1, numeric(white))
    for (done in seq_len(draws) - 1) {
      weight <- odds * (white - taken)
      moved <- chance * weight / pmax(1e-300, weight + pmax(0, black - (done - taken)))
      chance <- chance - moved + c(0, moved[-(white + 1)])
    }
    sum(chance[taken >= x])
  }
  set.seed(1)
  white <- ceiling(exp(runif(300, 0, 6)))
  black <- ceiling(exp(runif(300, 1, 8)))
  draws <- ceiling(runif(300)^3 * (white + black - 1))
  x <- round(runif(300) * pmin(white, draws))
  odds <- exp(rnorm(300))
  expected <- mapply(by_drawing, x, white, black, draws, odds)
  ours <- expect_silent(wallenius_tail(x, white, black, draws, odds))
  expect_lt(max(abs(ours / expected - 1)[expected > 1e-250]), 1e-7)
  expect_equal(
    wallenius_tail(150, 200, 20000, 3000, 1) / phyper(149, 200, 20000, 3000, lower.tail = FALSE), 1
  )
  expect_lt(wallenius_tail(2000, 2000, 20000, 2001, 1), 1e-300)
})

test_that("the moving average is limma's", {
  skip_if_not_installed("limma")
  set.seed(2)
  for (n in c(3, 4, 41, 1000)) {
    x <- rbinom(n, 1, 0.3)
    expect_close(tricube_average(x), as.double(limma::tricubeMovingAverage(x)), 1e-13)
  }
})

set.seed(3)
sizes <- ceiling(rexp(600, 1 / 12))
genes <- data.frame(
  probe = sprintf("cg%05d", seq_len(sum(sizes))), gene = paste0("g", rep(1:600, sizes))
)
tests <- data.frame(probe = genes$probe, p = runif(nrow(genes)))
sets <- list(large = paste0("g", order(-sizes)[1:60]), first = paste0("g", 1:30), absent = "none")

test_that("genes with many probes are not enriched by that alone, and true sets are found", {
  tests$p[match(sets$first, genes$gene)] <- 1e-8
  p <- function(...) with(ewas_enrichment(tests, sets, genes, top = 250, ...), setNames(P.DE, set))
  expect_gt(p()[["large"]], 1e4 * p(bias = "none")[["large"]])
  expect_lt(p()[["first"]], 1e-10)
  expect_named(p(), c("first", "large"))
  result <- ewas_enrichment(tests, sets, genes)
  expect_setequal(strsplit(result$genes[1], ";")[[1]], sets$first)
  hits <- tests$probe[p.adjust(tests$p, "BH") < 0.05]
  expect_equal(
    ewas_enrichment(hits, lapply(sets, rep, 2), genes[sample(nrow(genes)), ], tests$probe), result
  )
})

test_that("regions limit the hits and not the universe", {
  manifest <- data.frame(
    Name = genes$probe, UCSC_RefGene_Name = paste(genes$gene, genes$gene, sep = ";"),
    UCSC_RefGene_Group = sample(c("Body;TSS200", "Body;Body", ""), nrow(genes), replace = TRUE)
  )
  hits <- tests$p < 0.05
  expect_equal(
    ewas_enrichment(tests$probe[hits], sets, manifest, tests$probe, regions = "TSS200"),
    ewas_enrichment(tests$probe[hits & grepl("TSS", manifest[[3]])], sets, genes, tests$probe)
  )
  expect_error(ewas_enrichment(tests, sets, manifest, top = 9, regions = "TSS"), "Body, TSS200")
  expect_error(
    ewas_enrichment(tests, sets, genes, top = 9, regions = "Body"), class = "epiprism_columns"
  )
})

test_that("hits that cannot be tested stop with the cause", {
  expect_error(ewas_enrichment(tests, sets, genes, fdr = 0), class = "epiprism_empty")
  expect_error(ewas_enrichment(tests[1:5, ], sets, genes, top = 5), "every CpG")
  expect_error(ewas_enrichment("cg00001", sets, genes), "tested", class = "epiprism_argument")
  expect_error(ewas_enrichment("cg0", sets, genes, tests$probe), class = "epiprism_overlap")
  expect_error(ewas_enrichment("cg0", sets, genes, c("cg0", tests$probe)), class = "epiprism_empty")
})
