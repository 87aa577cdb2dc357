# Gene sets, in the forms that users have them.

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

sets_in_table <- function(x) {
  table <- as_table(x, "sets")
  at <- find_columns(table, list(set = vocabulary$gene_set, gene = vocabulary$gene))
  # Under other names, the set comes before the gene.
  open <- setdiff(utils::tail(seq_along(table$names), length(x)), at)
  at[is.na(at)] <- open[seq_len(sum(is.na(at)))]
  names <- id_text(table$columns[[at[["set"]]]])
  split(table$columns[[at[["gene"]]]], factor(names, unique(names)))
}
