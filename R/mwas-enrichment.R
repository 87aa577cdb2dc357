#' Pre-ranked gene-set enrichment of an MWAS
#'
#' A gene's score is the Z of its best-predicted CpG, the one with the highest validation R². That
#' choice ignores the trait, so a gene gains nothing by having many CpGs. Each set's running-sum
#' statistic (Subramanian et al. 2005) is compared with those of random sets of its size and sign,
#' as in fgsea's simple method.
#'
#' Neighbouring genes share SNPs, and so have correlated scores. The random sets ignore that, so a
#' set whose genes lie together on the genome gets too small a p-value.
#'
#' @param x A result of [mwas()] or [mwas_individual()] for one trait, or gene scores as a named
#'   vector. A result that was cut to its top hits is refused.
#' @param sets A named list of genes, a data frame of set and gene, or the path of a GMT file.
#' @param genes Each CpG's genes: a data frame with columns for the two, such as a manifest; its
#'   path; a `GRanges`; or a vector named by CpG. Semicolons may join several genes.
#' @param min_genes,max_genes The limits on a set's number of scored genes. Others are not tested.
#' @param n_permutations The number of random sets of each size, drawn with R's generator. The
#'   smallest p-value is about 2 divided by this.
#' @inheritParams mwas
#' @return A data frame with a row for each tested set, in order of p-value: `set`, `size`, `ES`,
#'   `NES` (ES over the mean of the random ones), `p`, `fdr` (Benjamini-Hochberg) and
#'   `leading_edge` (genes, joined by semicolons).
#' @references
#' Subramanian et al. (2005), on gene set enrichment analysis.
#' @examples
#' set.seed(1)
#' scores <- setNames(rnorm(200, mean = rep(c(1.5, 0), c(15, 185))), paste0("gene", 1:200))
#' sets <- list(raised = paste0("gene", 1:15), other = paste0("gene", 101:130))
#' mwas_enrichment(scores, sets, n_permutations = 2000)[1:6]
#' @export
mwas_enrichment <- function(x, sets, genes = NULL, min_genes = 2, max_genes = 500,
                            n_permutations = 10000, threads = NULL) {
  min_genes <- check_count(min_genes, "min_genes")
  max_genes <- check_number(max_genes, "max_genes", min_genes, finite = FALSE)
  n_permutations <- check_count(n_permutations, "n_permutations", max = 1e8)
  scores <- gene_scores(x, genes)
  sets <- as_gene_sets(sets)
  ranks <- lapply(gene_set_members(sets, names(scores)), sort.int)
  most <- min(max_genes, length(scores) - 1)
  ranks <- ranks[lengths(ranks) >= min_genes & lengths(ranks) <= most]
  if (length(ranks) == 0L) {
    abort(
      "overlap", "None of the %s has from %d to %s of the %s with a score. Widen those limits.",
      count_of(length(sets), "set"), min_genes, format(max_genes), count_of(length(scores), "gene")
    )
  }
  size <- unname(lengths(ranks))
  # The statistic does not depend on the scale, and on this one no sum can overflow.
  magnitudes <- abs(scores) / 2^floor(log2(max(abs(scores))))
  observed <- rust(
    wrap__score_gene_sets, members = unlist(ranks, use.names = FALSE), counts = size,
    sizes = magnitudes
  )
  null <- random_gene_sets(size, observed$score, magnitudes, n_permutations, threads)
  p <- (1 + null$as_extreme) / (1 + null$same_sign)
  edge <- Map(function(members, score, peak) {
    leading <- if (score > 0) seq_len(peak) else if (score < 0) length(members):peak
    paste(names(scores)[members[leading]], collapse = ";")
  }, ranks, observed$score, observed$peak)
  table <- list2DF(list(
    set = names(ranks), size = size, ES = observed$score,
    NES = ifelse(null$sum > 0, observed$score * null$same_sign / null$sum, NA_real_), p = p,
    fdr = adjust_p(p, "BH"), leading_edge = unlist(edge, use.names = FALSE)
  ))
  take_rows(table, order(p, -abs(table$NES)))
}

# Named, finite, and in decreasing order; ties go by name, so that the input's order cannot matter.
gene_scores <- function(x, genes) {
  if (is.data.frame(x) && all(c("CpG", "z_best", "r2_best") %in% names(x))) {
    tested <- take_rows(one_trait(x, "x"), which(is.finite(x$z_best)))
    check_all_tests(
      list(label = "`x`", top_hits = is_top_hits(list(t = tested$z_best))),
      "a ranking of genes", "Give the whole result."
    )
    tested <- take_rows(tested, order(-tested$r2_best, tested$CpG, method = "radix"))
    links <- as_gene_links(genes, tested$CpG)
    links <- take_rows(links, order(links$row))
    x <- stats::setNames(tested$z_best[links$row], links$gene)[!duplicated(links$gene)]
  }
  if (!is.numeric(x) || is.null(names(x)) || anyDuplicated(names(x))) {
    abort(
      "argument",
      "`x` must be a result of mwas(), or scores named once by each gene, but it is %s.",
      describe(x)
    )
  }
  x <- stats::setNames(as.double(x), names(x))[is.finite(x) & !is.na(names(x)) & nzchar(names(x))]
  if (length(unique(x)) < 2L) {
    abort(
      "empty", "`x` has %s with a score, and no two differ, so they cannot be ranked. Check it.",
      count_of(length(x), "gene")
    )
  }
  x[order(-x, names(x), method = "radix")]
}

random_gene_sets <- function(size, observed, magnitudes, n_permutations, threads) {
  n <- length(magnitudes)
  largest <- max(size)
  total <- list(same_sign = 0, as_extreme = 0, sum = 0)
  report <- progress_reporter("Drawing random sets", environment())
  batch <- max(100, 1e6 %/% largest)
  for (done in seq(0, n_permutations - 1, by = batch)) {
    draw <- function(i) sample.int(n, largest, useHash = largest < n / 8)
    draws <- vapply(seq_len(min(batch, n_permutations - done)), draw, integer(largest))
    null <- rust(
      wrap__draw_gene_sets, counts = size, scores = observed, sizes = magnitudes, draws = draws,
      runtime = runtime(threads)
    )
    total <- Map(`+`, total, null)
    report(done + batch, n_permutations)
  }
  total
}
