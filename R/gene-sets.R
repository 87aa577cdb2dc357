# Gene sets, and the links from CpGs to genes, in the forms that users have them.

# A named list of distinct genes, from that, from a table of set and gene, or from a GMT file.
as_gene_sets <- function(sets, label = "`sets`") {
  if (is_path(sets)) {
    return(read_gmt(sets))
  }
  if (is.data.frame(sets) && ncol(sets) >= 2L) sets <- sets_in_table(sets)
  named <- length(sets) > 0L & sum(nzchar(as_text(names(sets)))) == length(sets)
  if (!is.list(sets) || !all(named, vapply(sets, is.atomic, NA))) {
    abort(
      "argument", "%s must hold sets of genes, each with a name: a list, a table or a GMT file.",
      label
    )
  }
  texts <- lapply(sets, function(x) if (is.character(x)) x else id_text(x[!is.na(x)]))
  pairs <- distinct_pairs(rep(seq_along(sets), lengths(texts)), unlist(texts, use.names = FALSE))
  sets <- split(pairs$gene, structure(pairs$row, levels = names(sets), class = "factor"))
  repeated <- which(duplicated(names(sets)))
  same <- vapply(repeated, function(i) setequal(sets[[i]], sets[[names(sets)[i]]]), NA)
  if (!all(same)) {
    abort(
      "sets", "%s gives different genes under the same name for %s: %s. Rename them.",
      label, count_of(sum(!same), "set"), enumerate(names(sets)[repeated[!same]])
    )
  }
  sets[!duplicated(names(sets))]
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

sets_in_table <- function(table) {
  plain <- plain_names(names(table))
  gene <- column_named(vocabulary$gene, plain)
  set <- column_named(vocabulary$gene_set, plain)
  if (is.na(set)) set <- setdiff(1:2, gene)[1L]
  if (is.na(gene)) gene <- setdiff(1:2, set)[1L]
  names <- as.character(table[[set]])
  split(table[[gene]], factor(names, unique(names)))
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

# Each distinct link between one of `cpgs` and a gene, as a data frame of `row` (of `cpgs`) and
# `gene`. `genes` is a table, its path, or a vector or list named by CpG; an entry may join several
# genes by semicolons, as Illumina's manifests do.
as_gene_links <- function(genes, cpgs, arg = "genes") {
  given <- if (is_path(genes) && is.null(names(genes))) {
    links_in_file(genes, arg)
  } else if (length(dim(genes)) == 2L) {
    links_in_table(as.data.frame(genes), cpgs, arg)
  } else if (!is.null(names(genes))) {
    list(cpg = rep(names(genes), lengths(genes)), gene = unlist(genes, use.names = FALSE))
  } else {
    abort(
      "argument", "`%s` must be a table of CpGs and genes, or genes named by CpG, but it is %s.",
      arg, describe(genes)
    )
  }
  row <- match(given$cpg, cpgs)
  # EPICv2 adds a suffix to the IDs, on either side.
  sites <- if (anyNA(match(cpgs, given$cpg))) probe_sites(cpgs) else cpgs
  if (anyNA(row)) row[is.na(row)] <- match(probe_sites(given$cpg[is.na(row)]), sites)
  kept <- which(!is.na(row) & !is.na(given$gene))
  entries <- unique(given$gene[kept])
  parts <- strsplit(id_text(entries), ";", fixed = TRUE)[match(given$gene[kept], entries)]
  links <- distinct_pairs(rep(row[kept], lengths(parts)), unlist(parts), c("", "NA"))
  if (nrow(links) == 0L) {
    abort(
      "overlap", "`%s` gives no gene for any of the %s (%s). It has %s. Check its IDs.",
      arg, count_of(length(cpgs), "CpG"), enumerate(cpgs, 3L), enumerate(given$cpg, 3L)
    )
  }
  with_replicates(links, sites)
}

# CpGs without a link of their own share those of the first probe at their site.
with_replicates <- function(links, sites) {
  if (anyDuplicated(sites) == 0L) {
    return(links)
  }
  first <- match(sites, sites)
  others <- setdiff(which(first != seq_along(first)), links$row)
  shared <- merge(data.frame(row = first[others], other = others), links)
  bind_rows(list(links, list(row = shared$other, gene = shared$gene)))
}

# The IDs are in the row names or the column that holds most of a sample of `cpgs`.
links_in_table <- function(table, cpgs, arg) {
  plain <- plain_names(names(table))
  gene <- column_named(vocabulary$gene, plain)
  named <- which(plain %in% vocabulary$probe)
  candidates <- if (length(named) > 0L) named else setdiff(seq_along(table), gene)
  candidates <- candidates[!vapply(table[candidates], is.numeric, NA)]
  ids <- c(lapply(table[candidates], as.character), list(as.character(given_row_names(table))))
  some <- probe_sites(cpgs[seq(1L, length(cpgs), by = length(cpgs) %/% 1000L + 1L)])
  id <- which.max(vapply(ids, function(x) sum(some %in% probe_sites(x)), 0L))
  others <- setdiff(seq_along(table), candidates[id])
  if (is.na(gene) && length(others) == 1L) gene <- others
  if (is.na(gene) || length(ids[[id]]) == 0L) {
    abort(
      "columns", "`%s` needs CpG IDs and a column `gene`, but it has %s. Rename or add them.",
      arg, enumerate(names(table), 12L)
    )
  }
  list(cpg = ids[[id]], gene = table[[gene]])
}

links_in_file <- function(path, arg) {
  header <- peek(as_files(path, arg))$names
  at <- vapply(list(vocabulary$probe, vocabulary$gene), column_named, 0L, plain_names(header))
  columns <- ifelse(is.na(at), c("CpG", "gene"), header[at])
  stats::setNames(read_text_columns(path, columns, "A table of genes"), c("cpg", "gene"))
}
