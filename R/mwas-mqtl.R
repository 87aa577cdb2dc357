# An mQTL table of any size, aligned to a panel and indexed on disk.

# Streams `mqtl`, aligns it to the PLINK file set `panel`, and writes it to `file` sorted by CpG.
# The result is small, and does not depend on the order of the rows:
# - `cpgs` has every CpG of the table (or of `cpgs`), in the panel's order: CpG, n_snps, start, and
#   the chromosome and position of its first cis SNP;
# - `has_cis` says whether the table marks cis pairs; `counts` has the outcomes of the alignment.
# `n` is a sample size for all rows, in place of the table's.
index_mqtl <- function(mqtl, panel, file, rules = allele_rules(), cpgs = NULL, n = NULL,
                       threads = NULL) {
  source <- statistics_source(mqtl, "mqtl", mqtl = TRUE)
  sizes <- source$roles[["n"]] %||% source$roles[["study"]]
  sized <- !is.null(sizes) && (is.null(source$columns) || !all(is.na(source$columns[[sizes]])))
  if (is.null(n) && !sized) {
    abort("columns", "%s gives no sample size. Add a column `n`, or set `n_mqtl`.", source$label)
  }
  rules$one_allele <- source$one_allele
  file <- path.expand(file)
  target <- list(
    file = file, scratch = paste0(file, ".unsorted"), cpgs = cpgs, n = if (!is.null(n)) as.double(n)
  )
  on.exit(unlink(target$scratch, expand = FALSE))
  labels <- c("the mQTL table", "the panel")
  found <- with_alignment_checks(panel$variants, labels, rules, function(rules) {
    index <- rust(
      wrap__index_mqtl, source = source, panel = panel$variants, rules = rules, target = target,
      runtime = runtime(threads, "Reading mQTL")
    )
    check_no_codes(index$sample$z, source$label, "Give the result of read_mqtl(), which drops it.")
    check_statistics(index$sample, source)
    index
  })
  row <- replace(found$row, found$row == 0L, NA)
  list(
    file = file, has_cis = !is.null(source$roles[["cis"]]), counts = found$counts,
    cpgs = list2DF(list(
      CpG = found$CpG, n_snps = found$n_snps, start = fit_starts(found),
      chromosome = panel$variants$chromosome[row], position = panel$variants$position[row]
    ))
  )
}

# The pairs of the rows `which` of `index$cpgs`: cpg (that row), row (of the panel, rising within a
# CpG), z (signed for the panel's counted allele), n and cis (TRUE if the table does not say).
mqtl_rows <- function(index, which) {
  counts <- index$cpgs$n_snps[which]
  pairs <- rust(
    wrap__read_mqtl_index, file = index$file, starts = index$cpgs$start[which], counts = counts
  )
  list2DF(c(list(cpg = rep(which, counts)), pairs))
}
