# The test of PredictDB's models on their covariance file, in place of a panel of genotypes.

# Z = sum(w sqrt(V_jj) z) / sqrt(w'Vw) (Barbeira et al. 2018), laid out as burden_tests() does.
covariance_tests <- function(models, rows, z, panel) {
  entries <- fit_entries(models$fits, rows)
  fit <- rep(seq_along(rows), models$fits$n_snps[rows])
  variant <- models$variant[entries]
  ids <- variant_table(models$variants)$id
  key <- function(fit, id) fit * as.double(length(ids)) + match(id, ids)
  own <- key(fit, ids[variant])
  table <- panel$covariances
  gene <- match(table$GENE, models$cpgs$CpG[models$fits$cpg[rows]])
  i <- match(key(gene, table$RSID1), own)
  j <- match(key(gene, table$RSID2), own)
  # Either triangle will do, or both.
  pair <- pmin(i, j) * as.double(length(own)) + pmax(i, j)
  kept <- which(!is.na(pair) & !duplicated(pair) & is.finite(table$VALUE))
  cells <- list2DF(list(i = i[kept], j = j[kept], value = table$VALUE[kept]))
  diagonal <- take_rows(cells, cells$i == cells$j & cells$value > 0)
  sd <- replace(rep(NA_real_, length(own)), diagonal$i, sqrt(diagonal$value))
  per_fit <- function(values, fit) {
    as.vector(rowsum(c(values, numeric(length(rows))), c(fit, seq_along(rows))))
  }
  known <- per_fit(!is.na(sd), fit)
  complete <- per_fit(!is.na(sd[cells$i] + sd[cells$j]), fit[cells$i]) == known * (known + 1) / 2
  if (!all(complete)) {
    abort(
      "damaged", "The covariance file lacks pairs of SNPs for %s: %s. Copy it again.",
      count_of(sum(!complete), "gene"), enumerate(models$cpgs$CpG[models$fits$cpg[rows]][!complete])
    )
  }
  tests <- lapply(seq_len(ncol(z)), function(trait) {
    terms <- sd * z[variant, trait] * models$sign[variant]
    weight <- ifelse(is.na(terms), 0, models$weight[entries])
    products <- (1 + (cells$i != cells$j)) * weight[cells$i] * weight[cells$j] * cells$value
    variance <- per_fit(products, fit[cells$i])
    variance[variance <= 1e-12 * per_fit(abs(products), fit[cells$i])] <- NA
    list(
      z = per_fit(ifelse(is.na(terms), 0, weight * terms), fit) / sqrt(variance),
      used = as.integer(per_fit(!is.na(terms), fit))
    )
  })
  lapply(c(z = "z", used = "used"), function(name) c(do.call(rbind, lapply(tests, `[[`, name))))
}
