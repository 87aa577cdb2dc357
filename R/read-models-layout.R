# The layout of a set of models, and the helpers that every step uses on it.

mimosa_methods <- c("ElNet", "MNet", "SCAD", "MCP", "LASSO")

# `cpgs` has CpG, and optionally chromosome, position and status (why it has no model).
# `fits` has a row for each model: cpg (a row of `cpgs`), method, r2, n_snps, optionally status
# ("ok", or why it is not satisfactory) and any further plain columns. A column `cv_p`, where given,
# ranks a CpG's models in place of r2.
# `variant` (a row of the packed `variants`) and `weight` run through the fits in order.
# A weight of 10 SDs or more shows a diverged fit, in those fits that are `bounded`.
# FUSION's models also have `reserves`: CpG, method, id, effect_allele and weight of the SNPs that
# may stand in for that of a top1 model, the strongest first.
new_models <- function(cpgs, fits, variants, variant, weight, source, methods = mimosa_methods,
                       per_allele = FALSE, bounded = !per_allele) {
  fit <- rep.int(seq_len(nrow(fits)), fits$n_snps)
  large <- which(abs(weight) >= 10)
  diverged <- large[rep_len(bounded, nrow(fits))[fit[large]] | is.infinite(weight[large])]
  kept <- which(weight != 0)
  kept <- kept[order(fits$cpg[fit[kept]], method = "radix")]
  fits$n_snps <- tabulate(fit[kept], nrow(fits))
  fits$status <- fits$status %||% rep("ok", nrow(fits))
  fits$status[fits$status == "ok" & fits$n_snps == 0L] <- "all weights are zero"
  fits$status[intersect(fit[diverged], which(fits$status == "ok"))] <- "diverged"
  fits$satisfactory <- fits$status == "ok"
  fits$cpg <- as.integer(fits$cpg)
  fits$r2 <- as.double(fits$r2)
  distinct <- rust(wrap__distinct_variants, variants = variants, runtime = runtime(1L))
  as_models_object(list(
    cpgs = complete_cpgs(cpgs), fits = take_rows(fits, order(fits$cpg)),
    variants = distinct$variants, variant = distinct$place[variant[kept]],
    weight = as.double(weight[kept]), methods = methods, per_allele = per_allele, source = source
  ))
}

as_models_object <- function(fields) {
  new_result(fields, "models")
}

complete_cpgs <- function(cpgs) {
  n <- nrow(cpgs)
  cpgs$chromosome <- rep_len(chromosome_numbers(cpgs[["chromosome"]] %||% NA), n)
  cpgs$position <- rep_len(as_positions(cpgs[["position"]] %||% NA), n)
  cpgs$status <- rep_len(as.character(cpgs[["status"]] %||% NA), n)
  take_rows(cpgs, seq_len(n))
}

# How many weights come before each fit's.
fit_starts <- function(fits) cumsum(as.double(fits$n_snps)) - fits$n_snps

fit_entries <- function(fits, rows) {
  sequence(fits$n_snps[rows], from = fit_starts(fits)[rows] + 1)
}

# For each CpG, the row of its best fit: the best of those `preferred`, or else of the others that
# are satisfactory.
best_fits <- function(models, preferred = TRUE) {
  fits <- models$fits
  ranked <- order(
    !rep_len(preferred, nrow(fits)), fits[["cv_p"]] %||% numeric(nrow(fits)), -fits$r2,
    match(fits$method, models$methods)
  )
  ranked <- ranked[fits$satisfactory[ranked]]
  ranked[match(seq_len(nrow(models$cpgs)), fits$cpg[ranked])]
}
