# The links from CpGs to genes.

# Each distinct link between one of `cpgs` and a gene, as a data frame of `row` (of `cpgs`) and
# `gene`. With `regions`, the column `inside` says whether the CpG lies in one of those regions of
# the gene.
as_gene_links <- function(genes, cpgs, regions = NULL) {
  # The names in `regions` are checked against all the rows, and not only those of `cpgs`.
  wanted <- if (is.null(regions) || !look_like_probes(cpgs)) cpgs
  given <- as_annotation(genes, "genes", c("gene", if (!is.null(regions)) "region"), wanted)
  pairs <- line_up(cpgs, given$probe)
  entries <- split_entries(given$gene[pairs$row])
  count <- lengths(entries)
  row <- rep.int(pairs$probe, count)
  gene <- unlist(entries)
  links <- distinct_pairs(row, gene, c("", "NA", NA))
  if (nrow(links) == 0L) {
    abort(
      "overlap", "`genes` gives no gene for any of the %s (%s). It has %s. Check its IDs.",
      count_of(length(cpgs), "CpG"), enumerate(cpgs, 3L), enumerate(utils::head(given$examples, 3L))
    )
  }
  if (!is.null(regions)) {
    check_regions(regions, trimws(unique(unlist(split_entries(unique(given$region))))))
    # A manifest lists regions in step with the genes. Genes beyond the last region take that one.
    places <- split_entries(given$region[pairs$row])
    last <- cumsum(lengths(places))
    at <- pmin(sequence(count, last - lengths(places) + 1L), rep.int(last, count))
    places <- unlist(places)
    inside <- (places %in% unique(places)[trimws(unique(places)) %in% regions])[at]
    within <- distinct_pairs(row[inside], gene[inside])
    key <- function(x) x$row + length(cpgs) * as.double(match(x$gene, links$gene))
    links$inside <- key(links) %in% key(within)
  }
  links
}

# Illumina's manifests join a probe's genes, and their regions, by semicolons.
split_entries <- function(entries) {
  distinct <- unique(entries)
  strsplit(distinct, ";", fixed = TRUE)[match(entries, distinct)]
}

# A data frame of each distinct `row` and `gene`, without the `blank` genes. There are few genes
# for many pairs, so each spelling is trimmed once.
distinct_pairs <- function(row, gene, blank = c("", NA)) {
  spellings <- unique(gene)
  names <- trimws(spellings)
  gene <- match(names, names)[match(gene, spellings)]
  kept <- which(!(names %in% blank)[gene] & !duplicated(row * as.double(length(names)) + gene))
  list2DF(list(row = row[kept], gene = names[gene[kept]]))
}

check_regions <- function(regions, known) {
  if (!is.character(regions) && !is.factor(regions) || length(regions) == 0L) {
    abort("argument", "`regions` must be names of gene regions, but it is %s.", describe(regions))
  }
  if (!all(regions %in% known)) {
    abort(
      "argument", "`regions` has %s, but those in `genes` are %s.",
      enumerate(setdiff(regions, known)), enumerate(setdiff(known, NA), 12L)
    )
  }
}
