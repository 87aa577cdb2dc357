#' Gene sets enriched in the hits of an EWAS
#'
#' A gene with many probes is hit more often by chance, so sets of such genes look enriched in any
#' study. This corrects for that, and for CpGs that belong to several genes, as missMethyl's
#' `gsameth()` does (Phipson et al. 2016; Maksimovic et al. 2021), on your own annotation and sets.
#'
#' The universe is the genes of the tested CpGs. A CpG with c genes gives each the weight 1/c. A
#' gene's chance of being hit is a tricube moving average of the hits, over the genes in order of
#' their total weight. A set's count is then tested against Wallenius' distribution, with the odds
#' of its genes' mean chance against that of the others.
#'
#' Unlike in missMethyl, a gene listed twice in a set counts once, gene IDs are used as they are,
#' probes other than `cg` are kept, and a very small p-value is never replaced by the uncorrected
#' one.
#'
#' @param x A result of [ewas()] or [meta_analyse()], or a table with IDs and `p`, or its path. Or
#'   the IDs of the hits, with `tested`.
#' @inheritParams mwas_enrichment
#' @param tested The IDs of all the CpGs that were tested, when `x` gives only the hits. Either
#'   list may also be a table of IDs, or its path.
#' @param fdr The hits of a table are its CpGs below this false discovery rate.
#' @param n_hits Or they are this many with the smallest p, to compare lists of one length.
#' @param regions Gene regions, such as `c("TSS200", "TSS1500", "1stExon")`, outside which a hit is
#'   ignored. The universe stays whole. `genes` must then be a table or file with a column
#'   `UCSC_RefGene_Group` or `region`.
#' @param bias What makes a gene likelier to be hit: the total `"weight"` of its CpGs, their
#'   `"count"`, or `"none"`, for the plain hypergeometric test on whole counts.
#' @param fractional Whether a gene counts as the sum of its hits' weights, up to 1, or as 1.
#' @param columns The columns of a table `x`, where their names do not settle it, such as
#'   `c(p = "p_bacon")`; see [meta_analyse()]. A table of top hits has no universe, and is
#'   refused.
#' @return A data frame with a row for each set that has a gene in the universe, in order of p:
#'   `set`, its `N` genes, the count `DE` of those hit (rounded down), `P.DE`, `FDR`
#'   (Benjamini-Hochberg) and the hit `genes`, joined by semicolons.
#' @references
#' Phipson et al. (2016), on missMethyl.
#'
#' Maksimovic et al. (2021), on gene sets in methylation data.
#' @examples
#' set.seed(1)
#' study <- simulate_ewas(n = 150, n_probes = 3000)
#' result <- ewas(study$beta, ~ disease + study$fractions + study$pcs, study$samples)
#' head(ewas_enrichment(result, study$sets, study$probes)[1:5])
#' @export
ewas_enrichment <- function(x, sets, genes, tested = NULL, fdr = 0.05, n_hits = NULL,
                            regions = NULL, bias = c("weight", "count", "none"),
                            fractional = TRUE, columns = NULL) {
  bias <- check_choice(bias, c("weight", "count", "none"), "bias")
  fractional <- check_flag(fractional, "fractional") && bias != "none"
  fdr <- check_number(fdr, "fdr", 0, 1)
  if (!is.null(n_hits)) n_hits <- check_count(n_hits, "n_hits")
  cpgs <- once_per_kind(hit_cpgs(x, tested, fdr, n_hits, columns))
  sets <- as_gene_sets(sets)
  links <- as_gene_links(genes, cpgs$tested, regions)
  links$hit <- cpgs$hit[links$row] & (links$inside %||% TRUE)
  if (!any(links$hit)) {
    abort(
      "empty",
      "None of the %s lies in a gene%s, so no set can be enriched. Use more hits.",
      count_of(sum(cpgs$hit), "hit"), if (is.null(regions)) "" else "'s chosen regions"
    )
  }
  universe <- gene_universe(links, bias)
  members <- Filter(length, gene_set_members(sets, universe$gene))
  total <- function(values) vapply(members, function(i) sum(values[i]), 0, USE.NAMES = FALSE)
  size <- unname(lengths(members))
  # Thirds must add up to 1.
  count <- as.integer(total(if (fractional) universe$share else universe$hit) + 1e-9)
  rest <- nrow(universe) - size
  p <- if (bias == "none") {
    stats::phyper(count - 1L, size, rest, sum(universe$hit), lower.tail = FALSE)
  } else {
    chance <- total(universe$chance)
    odds <- (chance / size) / (pmax(0, sum(universe$chance) - chance) / rest)
    wallenius_tail(count, size, rest, sum(universe$hit), odds)
  }
  hits <- vapply(members, function(i) paste(universe$gene[i[universe$hit[i]]], collapse = ";"), "")
  table <- list2DF(list(
    set = names(members), N = size, DE = count, P.DE = p, FDR = adjust_p(p), genes = unname(hits)
  ))
  take_rows(table, order(p))
}

# list(tested, hit): the distinct IDs that have a test, and whether each is a hit.
hit_cpgs <- function(x, tested, fdr, n_hits, columns) {
  is_file <- is_path(x) && looks_like_path(x)
  if (!is.null(tested) || (!is_file && (is.character(x) || is.factor(x)))) {
    if (!is.null(c(n_hits, names(columns)))) {
      abort("argument", "`x` lists the hits, so leave out `n_hits` and `columns`.")
    }
    return(listed_hits(x, tested, is_table = is_file || length(dim(x)) == 2L))
  }
  study <- with_distinct_ids(study_results(x, "`x`", c("p", "fdr"), columns, all_tests = c(
    "the universe of genes", "Give all the tests, or the hits' IDs as `x` and all IDs as `tested`."
  )))
  known <- which(!is.na(study$values$p))
  hit <- if (is.null(n_hits)) {
    study$values$fdr[known] < fdr
  } else {
    rank(study$values$p[known], ties.method = "first") <= n_hits
  }
  check_hits(study$id[known], hit & !is.na(hit))
}

listed_hits <- function(x, tested, is_table) {
  if (is.null(tested)) {
    abort("argument", "With the IDs of hits in `x`, `tested` must give those of all CpGs tested.")
  }
  if (is_table && any(lengths(result_candidates(as_table(x, "x"), NULL)[c("p", "fdr")]) > 0L)) {
    abort(
      "argument",
      "`x` is a table of tests, of which only some may be hits. With `tested`, give the hits' IDs."
    )
  }
  hits <- as_probe_ids(x, "x")
  tested <- as_probe_ids(tested, "tested")
  untested <- hits[!is_listed(hits, tested)]
  if (length(untested) > 0L) {
    abort(
      "overlap", "`tested` lacks %s of `x`: %s. It must hold every CpG tested, hits included.",
      count_of(length(untested), "hit"), enumerate(untested)
    )
  }
  check_hits(tested, is_listed(tested, hits))
}

check_hits <- function(tested, hit) {
  if (!any(hit) || all(hit)) {
    abort(
      "empty",
      "%s of the %s a hit. Give the results of every CpG, and choose hits with `fdr` or `n_hits`.",
      if (any(hit)) "Each" else "None", count_of(length(hit), "CpG is", "CpGs is")
    )
  }
  list(tested = tested, hit = hit)
}

# For each set, the places of its genes in `universe`. Stops if no set has any.
gene_set_members <- function(sets, universe) {
  genes <- unlist(sets, use.names = FALSE)
  place <- match(genes, universe)
  if (all(is.na(place))) {
    abort(
      "overlap",
      "None of the sets' genes (%s) is among those tested (%s). Use one kind of gene ID.",
      enumerate(unique(genes), 3L), enumerate(universe, 3L)
    )
  }
  set <- structure(rep(seq_along(sets), lengths(sets)), levels = names(sets), class = "factor")
  split(place[!is.na(place)], set[!is.na(place)])
}

# A row for each gene, in the order of their IDs: whether it is `hit`, the `share` of a gene that
# its hits count as, and its `chance` of being hit.
gene_universe <- function(links, bias) {
  ids <- sort(unique(links$gene), method = "radix")
  gene <- structure(match(links$gene, ids), levels = ids, class = "factor")
  total <- function(x) vapply(split(x, gene), sum, 0, USE.NAMES = FALSE)
  weight <- 1 / tabulate(links$row)[links$row]
  share <- pmin(1, total(weight * links$hit))
  by_bias <- order(if (bias == "weight") total(weight) else tabulate(gene))
  chance <- numeric(length(ids))
  chance[by_bias] <- tricube_average(share[by_bias] > 0)
  list2DF(list(gene = ids, hit = share > 0, share = share, chance = chance))
}

# The moving average over half of the values, with tricube weights, renormalised at the ends.
tricube_average <- function(x) {
  n <- length(x)
  h <- n %/% 4L
  if (h == 0L) {
    return(as.double(x))
  }
  weights <- (1 - abs(-h:h / h * (2 * h + 1) / (2 * h + 2))^3)^3
  size <- stats::nextn(n + 2L * h)
  spectrum <- function(values) stats::fft(c(values, numeric(size - length(values))))
  smooth <- function(values) {
    Re(stats::fft(spectrum(values) * spectrum(weights), inverse = TRUE))[h + seq_len(n)]
  }
  pmax(0, smooth(x) / smooth(rep(1, n)))
}
