# From the tests of single models to a row for each CpG.

# The Cauchy combination (Liu and Xie 2020) of each row of natural-log p-values, as a log. NA
# p-values are left out. A row whose weights are unknown, or all 0, gets equal ones.
cauchy_log_p <- function(log_p, weights) {
  if (any(log_p > 0, weights < 0, na.rm = TRUE)) {
    abort("argument", "P-values must lie from 0 to 1, and their weights must not be negative.")
  }
  tested <- !is.na(log_p)
  weights[!tested] <- 0
  total <- rowSums(weights)
  even <- is.na(total) | total == 0
  weights[even, ] <- tested[even, ]
  weights <- weights / rowSums(weights)
  log_p[!tested | weights == 0] <- log(0.5)
  # cot(pi p), from 1 - p above a half so that nothing cancels. That is capped, so that one p of 1
  # cannot erase the rest.
  upper <- log_p > log(0.5)
  tail <- ifelse(upper, pmax(-expm1(log_p), 1e-15), exp(log_p))
  statistic <- rowSums(weights * (1 - 2 * upper) * cospi(tail) / sinpi(tail))
  combined <- log(atan2(1, statistic) / pi)
  # Where a cotangent would overflow it is 1 / (pi p), and p = 1 / sum(weight / p).
  terms <- log(weights) - log_p
  largest <- do.call(pmax, as.data.frame(terms))
  tiny <- which(largest > 600)
  spread <- exp(terms[tiny, , drop = FALSE] - largest[tiny])
  combined[tiny] <- ifelse(largest[tiny] == Inf, -Inf, -largest[tiny] - log(rowSums(spread)))
  alone <- which(rowSums(weights > 0) == 1L)
  combined[alone] <- -largest[alone]
  replace(combined, rowSums(tested) == 0L, NA)
}

# The models' CpGs, with the positions that the user gave, and the chromosomes that the panel shows.
locate_cpgs <- function(models, cpg_positions, panel) {
  cpgs <- with_positions(models$cpgs, cpg_positions)
  unknown <- which(is.na(cpgs$chromosome))
  cpgs$chromosome[unknown] <- middle_site(models, best_fits(models)[unknown], panel, "chromosome")
  cpgs
}

# `cpgs`, with the chromosome and position of those that `positions` has.
with_positions <- function(cpgs, positions) {
  if (!is.null(positions)) {
    given <- as_cpg_positions(positions, cpgs$CpG)
    known <- which(!is.na(given$position))
    cpgs$chromosome[known] <- given$chromosome[known]
    cpgs$position[known] <- given$position[known]
  }
  cpgs
}

# On GRCh37. The same stretch holds the MHC on GRCh38.
in_mhc <- function(chromosome, position) chromosome == 6L & position >= 26e6 & position <= 34e6

# list(chromosome, position) for each of `ids`, which are NA for those that `positions` lacks.
as_cpg_positions <- function(positions, ids) {
  places <- probe_places(positions, ids)
  list(chromosome = chromosome_numbers(places$chromosome), position = as_positions(places$position))
}

# The chromosome or position of the middle SNP of each fit at `rows`, by the panel if it has it.
middle_site <- function(models, rows, panel, part) {
  variant <- models$variant[fit_starts(models$fits)[rows] + (models$fits$n_snps[rows] + 1L) %/% 2L]
  site <- panel[[part]][models$row[variant]]
  ifelse(is.na(site), models$variants[[part]][variant], site)
}

# `tests` has, for the fits at `row`: z, log_p, the SNPs `used`, and `why` if z is missing. Its
# `extra` columns are reported for the best model.
mwas_table <- function(models, cpgs, panel, tests) {
  fits <- models$fits
  tests$z[is.na(tests$z)] <- NA
  tests$log_p <- replace(pmin(tests$log_p, 0), is.na(tests$z), NA)
  cells <- cbind(fits$cpg[tests$row], match(fits$method[tests$row], models$methods))
  by_method <- function(values) {
    replace(matrix(NA_real_, nrow(cpgs), length(models$methods)), cells, values)
  }
  columns <- function(values, prefix) {
    stats::setNames(as.data.frame(by_method(values)), paste0(prefix, models$methods))
  }
  combined <- cauchy_log_p(by_method(tests$log_p), by_method(pmax(fits$r2[tests$row], 0)))
  best_row <- best_fits(models, replace(logical(nrow(fits)), tests$row, !is.na(tests$z)))
  best <- match(best_row, tests$row)
  model_pos <- middle_site(models, best_row, panel, "position")
  place <- ifelse(is.na(cpgs$position), model_pos, cpgs$position)
  status <- replace(fits$status, tests$row, replace(tests$why, !is.na(tests$z), "ok"))
  list2DF(c(
    list(
      CpG = cpgs$CpG, chromosome = cpgs$chromosome, model_best = fits$method[best_row],
      r2_best = fits$r2[best_row]
    ),
    columns(exp(tests$log_p), "p_"), columns(tests$z, "z_"),
    list(
      p_Union = exp(tests$log_p[best]), p_ACAT = exp(combined), CpG_pos = cpgs$position,
      z_best = tests$z[best]
    ),
    lapply(tests$extra, function(values) replace(values, is.na(tests$z), NA)[best]),
    list(
      log10_p_Union = tests$log_p[best] / log(10), log10_p_ACAT = combined / log(10),
      significant = !is.na(combined) & combined < log(0.05 / sum(!is.na(combined))),
      snps_used = replace(tests$used[best], is.na(best), 0L),
      snps_model = replace(fits$n_snps[best_row], is.na(best), 0L), model_pos = model_pos,
      mhc = in_mhc(cpgs$chromosome, place)
    ),
    cpg_status(cpgs, fits, status, best_row), cpgs[intersect("gene_name", names(cpgs))]
  ))
}

cpg_status <- function(cpgs, fits, status, best_row) {
  # Models that were merely not good enough are no news.
  failed <- which(!status %in% c("ok", "low R2", "unusable", "all weights are zero"))
  listed <- vapply(
    split(sprintf("%s: %s", fits$method[failed], status[failed]), fits$cpg[failed]),
    paste, "",
    collapse = "; "
  )
  without_model <- ifelse(is.na(cpgs$status), "no satisfactory model", cpgs$status)
  list(
    status = ifelse(is.na(best_row), without_model, status[best_row]),
    failed_models = replace(rep(NA_character_, nrow(cpgs)), as.integer(names(listed)), listed)
  )
}

# `tables` has one for each of `traits`, which is NULL for a single unnamed one.
new_mwas <- function(tables, traits, counts) {
  table <- bind_rows(tables)
  note_thin_tests(table)
  if (!is.null(traits)) {
    table <- list2DF(c(list(trait = rep(traits, each = nrow(tables[[1L]]))), table))
  }
  new_result(table, "mwas", alignment = do.call(rbind, counts))
}

# Such a test is valid, but it is not of the model whose R2 is reported.
note_thin_tests <- function(table) {
  tested <- !is.na(table$p_ACAT)
  thin <- tested & table$snps_used < table$snps_model / 2
  if (any(thin)) {
    note(
      "coverage",
      paste(
        "%s of the %s on under half of the best model's SNPs, and so on less than `r2_best`",
        "suggests. See `snps_used`; denser or imputed SNPs would help."
      ),
      with_commas(sum(thin)), count_of(sum(tested), "test rests", "tests rest")
    )
  }
}
