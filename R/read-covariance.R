# PredictDB's covariance files, which can stand in for a panel of genotypes. They count the alleles
# of the models, so the models' own variants are the panel.

as_ld <- function(ld, models, threads) {
  is_text <- is.character(ld) && length(ld) == 1L && isTRUE(utils::file_test("-f", ld)) &&
    grepl("\\.(txt|tsv|csv|cov|gz)$", ld, ignore.case = TRUE)
  if (!is_text) {
    return(as_plink(ld, "ld", threads))
  }
  if (!models$per_allele) {
    abort(
      "argument",
      "`ld` is the text file %s, which serves PredictDB models only. Give a PLINK prefix.", ld
    )
  }
  table <- fixed_columns(ld, "A covariance file", c("GENE", "RSID1", "RSID2"), "VALUE", threads)
  if (!any(models$cpgs$CpG %in% table$GENE)) {
    abort(
      "overlap", "%s has none of the models' genes. It has %s; they have %s. Use their own file.",
      ld, enumerate(unique(table$GENE), 3L), enumerate(models$cpgs$CpG, 3L)
    )
  }
  snps <- variant_table(models$variants)
  named <- unique(c(table$RSID1, table$RSID2))
  id <- model_ids(named, snps)
  table[c("RSID1", "RSID2")] <- lapply(table[c("RSID1", "RSID2")], function(x) id[match(x, named)])
  gene <- rep(models$cpgs$CpG[models$fits$cpg], models$fits$n_snps)
  wanted <- snps$id[models$variant]
  covered <- has_variance(table, gene, wanted)
  lacking <- !covered[gene %in% table$GENE]
  if (sum(lacking) > length(lacking) / 2) {
    abort(
      "overlap", "%s lacks %s of the %s of its genes' models. It has %s; they have %s. %s", ld,
      with_commas(sum(lacking)), count_of(length(lacking), "SNP"), enumerate(named, 3L),
      enumerate(wanted[!covered], 3L), "Use the models' own file."
    )
  }
  list(variants = models$variants, covariances = table)
}

has_variance <- function(covariances, gene, id) {
  diagonal <- which(covariances$RSID1 == covariances$RSID2 & covariances$VALUE > 0)
  paste(gene, id) %in% paste(covariances$GENE[diagonal], covariances$RSID1[diagonal])
}

# The models' IDs for `ids`. MASHR's files go by site and alleles, as in chr1_52238_G_T_b38, where
# its models have rsIDs.
model_ids <- function(ids, snps) {
  other <- which(!ids %in% snps$id)
  parts <- strsplit(ids[other], "[:_]")
  part <- function(i) vapply(parts, `[`, "", i)
  site <- function(chromosome, position, a, b) {
    paste(chromosome, position, lower_case(pmin(a, b)), lower_case(pmax(a, b)))
  }
  placed <- take_rows(snps, !is.na(snps$position))
  row <- match(
    site(chromosome_numbers(part(1L)), as_positions(part(2L)), part(3L), part(4L)),
    site(placed$chromosome, placed$position, placed$effect_allele, placed$other_allele)
  )
  replace(ids, other, ifelse(is.na(row), ids[other], placed$id[row]))
}
