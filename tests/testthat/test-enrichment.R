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

test_that("the stored answers of missMethyl are reproduced", {
  skip_if_not_installed("limma")
  case <- stored_ewas("gometh")
  options <- list(
    default = list(), no_fract = list(fractional = FALSE), no_equiv = list(bias = "count"),
    no_prior = list(bias = "none")
  )
  repeats <- names(Filter(anyDuplicated, case$sets))
  # The peer's tail, BiasedUrn::pWNCHypergeo(), differs from the sum of its own terms: by 2% at
  # 1e-46, and by up to 3e-4 in six sets of 300 genes. Drawing ball by ball settles those.
  far <- "strongly_enriched"
  large <- sprintf("set%02d", c(7, 18, 21, 22, 35, 39))
  inexact <- list(default = far, no_fract = c(far, large), no_equiv = far)
  genes <- case$genes
  chances <- function(name) {
    if (name != "no_equiv") {
      return(genes$pwf)
    }
    by_count <- order(genes$n_cpg)
    replace(genes$pwf, by_count, limma::tricubeMovingAverage(genes$de[by_count]))
  }
  exact_p <- function(set, count, chance) {
    inside <- genes$gene %in% case$sets[[set]]
    odds <- mean(chance[inside]) / mean(chance[!inside])
    by_drawing(count, sum(inside), sum(!inside), sum(genes$de), odds)
  }
  for (name in names(options)) {
    inputs <- list(case$sig_cpg, case$sets, case$map, case$all_cpg)
    ours <- do.call(ewas_enrichment, c(inputs, options[[name]]))
    expect_setequal(ours$set, rownames(case[[name]]))
    # The peer counts a repeated gene twice.
    ours <- ours[!ours$set %in% repeats, ]
    peer <- case[[name]][ours$set, ]
    expect_equal(ours[c("N", "DE")], peer[c("N", "DE")], ignore_attr = TRUE)
    sound <- !ours$set %in% inexact[[name]]
    expect_lt(max(abs(ours$P.DE / peer$P.DE - 1)[sound]), 1e-7, label = name)
    if (name == "no_prior") next
    exact <- mapply(exact_p, ours$set, ours$DE, list(chances(name)))
    expect_lt(max(abs(ours$P.DE / exact - 1)), 1e-7, label = name)
  }
})

test_that("Wallenius' tail is that of drawing ball by ball", {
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
  p <- function(...) {
    with(ewas_enrichment(tests, sets, genes, n_hits = 250, ...), setNames(P.DE, set))
  }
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
  expect_error(ewas_enrichment(tests, sets, manifest, n_hits = 9, regions = "TSS"), "Body, TSS200")
  expect_error(
    ewas_enrichment(tests, sets, genes, n_hits = 9, regions = "Body"), class = "epiprism_columns"
  )
})

test_that("hits that cannot be tested stop with the cause", {
  expect_error(ewas_enrichment(tests, sets, genes, fdr = 0), class = "epiprism_empty")
  expect_error(ewas_enrichment(tests[1:5, ], sets, genes, n_hits = 5), "every CpG")
  expect_error(ewas_enrichment("cg00001", sets, genes), "tested", class = "epiprism_argument")
  expect_error(ewas_enrichment("cg0", sets, genes, tests$probe), class = "epiprism_overlap")
  expect_error(ewas_enrichment("cg0", sets, genes, c("cg0", tests$probe)), class = "epiprism_empty")
})

test_that("the hits and the tested CpGs may be lists in files, with or without suffixes", {
  hits <- tests$probe[tests$p < 0.02]
  expected <- ewas_enrichment(hits, sets, genes, tests$probe)
  expect_identical(ewas_enrichment(file_of(hits), sets, genes, file_of(tests$probe)), expected)
  expect_identical(ewas_enrichment(hits, sets, genes, paste0(tests$probe, "_TC21")), expected)
  expect_identical(ewas_enrichment(data.frame(hits), sets, genes, genes), expected)
  expect_error(ewas_enrichment(tests, sets, genes, tests$probe), class = "epiprism_argument")
  expect_error(ewas_enrichment("absent.csv", sets, genes), class = "epiprism_file")
})

test_that("a table of top hits is not taken for all the tests", {
  top <- tests$p < 0.05
  expect_error(ewas_enrichment(tests[top, ], sets, genes, n_hits = 50), class = "epiprism_top_hits")
  result <- data.frame(CpG = tests$probe, z_best = qnorm(tests$p / 2) * sign(sin(seq_along(top))))
  result$r2_best <- 0.1
  expect_silent(mwas_enrichment(result, sets, genes, n_permutations = 10))
  expect_error(mwas_enrichment(result[top, ], sets, genes), class = "epiprism_top_hits")
})
