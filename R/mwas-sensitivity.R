#' Check MWAS hits for SNPs that act on the trait directly
#'
#' An MWAS hit can come from SNPs that affect the trait by another route than methylation.
#' Two-stage constrained maximum likelihood (2ScML; Xue, Shen and Pan 2023) estimates the effect of
#' methylation while letting some SNPs act directly, and chooses how many by BIC. It assumes that
#' the valid SNPs are the largest group to agree on one effect.
#'
#' A CpG's mQTL SNPs are taken strongest first. Each is kept if its r² with every SNP already kept
#' is below `max_r2` and together they explain under 90% of it, up to 100 SNPs or a fifth of the
#' panel's people. Those with an mQTL p-value below `p_relevant` predict methylation, and at least
#' three are needed. These choices have not been calibrated.
#'
#' @inheritParams mwas
#' @param cpgs The names of the CpGs, or a result of [mwas()], whose significant CpGs are taken.
#' @param mqtl mQTL statistics: a file or a data frame that [read_mqtl()] recognises.
#' @param gwas One GWAS, as for [mwas()].
#' @param ld A PLINK prefix, or what [read_plink()] gives.
#' @param n_gwas The GWAS sample size, if `gwas` does not give it.
#' @param max_r2,p_relevant The limits for choosing SNPs; see Details.
#' @return A data frame with a row for each CpG: `estimate` (SDs of the trait per SD of
#'   methylation), `se` (corrected for the finite panel), `se_exact_ld` (not corrected), `p` (from
#'   `se`), `n_snps`, `n_relevant`, `n_invalid`, `invalid` (the IDs of the SNPs that act directly)
#'   and `status`.
#' @references
#' Xue H, Shen X, Pan W (2023). Causal inference in transcriptome-wide association studies with
#' invalid instruments and GWAS summary data. *JASA* 118, 1525-1537.
#' @examples
#' # Simulated data
#' example <- function(file) file.path(system.file("extdata", "mwas", package = "epiprism"), file)
#' mwas_sensitivity("cg_sim03", example("mqtl.csv.gz"), example("gwas.tsv.gz"), example("panel"))
#' @export
mwas_sensitivity <- function(cpgs, mqtl, gwas, ld, n_gwas = NULL, max_r2 = 0.5, p_relevant = 1e-5,
                             ambiguous = c("auto", "keep", "drop"),
                             other_build = c("stop", "by_id"), threads = NULL) {
  if (is.data.frame(cpgs)) cpgs <- one_trait(cpgs, "cpgs")$CpG[cpgs[["significant"]] %||% TRUE]
  if (!is.character(cpgs) || length(cpgs) == 0L) {
    abort("argument", "`cpgs` must name at least one CpG, or be a result with a significant one.")
  }
  limits <- list(
    r2 = check_number(max_r2, "max_r2", 0, 1, open = TRUE),
    z = -stats::qnorm(check_number(p_relevant, "p_relevant", 0, 1, open = TRUE) / 2)
  )
  rules <- allele_rules(ambiguous, other_build)
  file <- tempfile()
  on.exit(unlink(file))
  once_per_kind({
    panel <- as_plink(ld, "ld", threads)
    gwas <- align_gwas(gwas, panel$variants, "the GWAS", rules, threads, with_n = TRUE)
    if (!is.null(n_gwas)) gwas$n[] <- check_number(n_gwas, "n_gwas", min = 3)
    if (all(is.na(gwas$n))) abort("columns", "`gwas` gives no sample size. Set `n_gwas`.")
    index <- index_mqtl(mqtl, panel, file, rules, cpgs = cpgs, threads = threads)
  })
  report <- progress_reporter("Fitting 2ScML", environment())
  fits <- lapply(seq_along(cpgs), function(i) {
    report(i, length(cpgs))
    sensitivity_of(index, match(cpgs[i], index$cpgs$CpG), gwas, panel, limits)
  })
  # The panel's IDs are unpacked once, for all CpGs.
  invalid <- lapply(fits, `[[`, "rows")
  ids <- variant_table(panel$variants, unlist(invalid))$id
  ids <- split(ids, factor(rep(seq_along(fits), lengths(invalid)), seq_along(fits)))
  table <- bind_rows(lapply(fits, `[[`, "row"))
  table$invalid <- ifelse(is.na(table$estimate), NA, vapply(ids, paste, "", collapse = ";"))
  list2DF(c(list(CpG = cpgs), table[c(setdiff(names(table), "status"), "status")]))
}

one_trait <- function(result, arg) {
  traits <- unique(result[["trait"]])
  if (length(traits) > 1L) {
    abort(
      "argument", "`%s` holds %s: %s. Take the rows of one.",
      arg, count_of(length(traits), "trait"), enumerate(traits)
    )
  }
  result
}

# The sample correlation behind a simple regression's t statistic.
z_to_r <- function(z, n) z / sqrt(n - 2 + z^2)

sensitivity_of <- function(index, which, gwas, panel, limits) {
  row <- list(
    estimate = NA_real_, se = NA_real_, se_exact_ld = NA_real_, p = NA_real_, n_snps = 0L,
    n_relevant = 0L, n_invalid = NA_integer_, status = "no mQTL in the panel"
  )
  if (is.na(which) || index$cpgs$n_snps[which] == 0L) {
    return(list(row = row))
  }
  snps <- mqtl_rows(index, which)
  snps <- take_rows(snps, which(!is.na(gwas$z[snps$row]) & gwas$n[snps$row] > 2 & snps$n > 2))
  snps <- take_rows(snps, order(-abs(snps$z)))
  x <- read_genotypes(panel, snps$row, standardised = TRUE, threads = 1L) / sqrt(panel$bed$people)
  kept <- prune_snps(x, limits$r2, most = min(100, nrow(x) %/% 5))
  snps <- take_rows(snps, kept)
  relevant <- which(abs(snps$z) > limits$z)
  row[c("n_snps", "n_relevant")] <- list(length(kept), length(relevant))
  row$status <- "fewer than 3 relevant SNPs"
  if (length(relevant) < 3L) {
    return(list(row = row))
  }
  n <- gwas$n[snps$row]
  fit <- fit_2scml(
    z_to_r(snps$z, snps$n), z_to_r(gwas$z[snps$row], n), stats::median(snps$n), stats::median(n),
    crossprod(x[, kept]) + diag(1e-5, length(kept)), nrow(x), relevant
  )
  row$status <- "the panel's LD does not fit the statistics"
  if (!isTRUE(fit$var_corrected > 0)) {
    return(list(row = row))
  }
  se <- sqrt(fit$var_corrected)
  list(rows = snps$row[fit$invalid], row = utils::modifyList(row, list(
    estimate = fit$beta, se = se, se_exact_ld = sqrt(fit$var),
    p = 2 * stats::pnorm(-abs(fit$beta / se)), n_invalid = length(fit$invalid), status = "ok"
  )))
}

# The columns of `x`, which have unit length or are 0, that are kept in turn.
prune_snps <- function(x, max_r2, most) {
  kept <- integer()
  basis <- matrix(0, nrow(x), 0L)
  open <- which(colSums(x^2) > 0)
  while (length(open) > 0L && length(kept) < most) {
    snp <- x[, open[1L]]
    rest <- snp - basis %*% crossprod(basis, snp)
    if (sum(rest^2) > 0.1) {
      kept <- c(kept, open[1L])
      basis <- cbind(basis, rest / sqrt(sum(rest^2)))
      open <- open[crossprod(x[, open, drop = FALSE], snp)^2 < max_r2]
    } else {
      open <- open[-1L]
    }
  }
  kept
}

# `rx` and `ry` are the SNPs' correlations with methylation (in n1 people) and with the trait (in
# n2), `s` is their LD in m people, and `relevant` those that predict methylation.
fit_2scml <- function(rx, ry, n1, n2, s, m, relevant) {
  p <- length(rx)
  gamma <- replace(numeric(p), relevant, solve(s[relevant, relevant], rx[relevant]))
  noise <- 1 - colSums(cbind(rx, ry) * solve(s, cbind(rx, ry)))
  noise <- unname(ifelse(noise > 0, noise, 1))
  d <- cbind(gamma, diag(p), deparse.level = 0L)
  path <- invalid_snp_path(
    crossprod(d, s %*% d) + diag(1e-4, p + 1L), drop(crossprod(d, ry)), n2,
    most = min(p %/% 2L, length(relevant) - 2L)
  )
  if (all(is.na(path$bic))) {
    return(list())
  }
  v <- path$estimates[[which.min(path$bic)]]
  support <- c(1L, which(v[-1L] != 0) + 1L)
  c(
    list(
      gamma = gamma, noise = noise, beta = v[1L], alpha = v[-1L], invalid = support[-1L] - 1L,
      bic = path$bic
    ),
    variances_2scml(v[support], d[, support, drop = FALSE], s, relevant, noise, n1, n2, m)
  )
}

# Minimises L(v) = 1 - 2 v'c + v'Mv with 0 to `most` direct effects, each time freeing the one with
# the steepest slope. The authors reach the same supports by a truncated-L1 constraint.
invalid_snp_path <- function(gram, target, n, most) {
  support <- 1L
  path <- list(bic = numeric(), estimates = list())
  for (k in 0:most) {
    v <- replace(numeric(length(target)), support, solve(gram[support, support], target[support]))
    loss <- 1 - sum(v * target)
    path$bic[k + 1L] <- if (loss > 0) n * log(loss) + k * log(n) else NA
    path$estimates[[k + 1L]] <- v
    support <- c(support, which.max(replace(abs(target - gram %*% v), support, -1)))
  }
  path
}

# The variance of the effect, v[1], if `s` were exact, and with `s` drawn from a Wishart law.
variances_2scml <- function(v, d, s, relevant, noise, n1, n2, m) {
  k <- length(v)
  beta <- v[1L]
  h <- crossprod(d, s %*% d)
  if (rcond(h) < 1e-13 || m <= k + 3) {
    return(list())
  }
  g <- solve(h)
  across <- s[relevant, , drop = FALSE] %*% d
  psi <- crossprod(across, solve(s[relevant, relevant], across))
  first_stage <- beta^2 * noise[1L] / n1
  q <- n2 * noise[2L] * h + first_stage * ((n2^2 + n2) * psi + n2 * length(relevant) * h)
  second_moment <- (m - k - 1) * ((n2^2 + n2) * beta^2 + (g %*% q %*% g)[1L]) +
    (n2 * (n2 + m) * sum(v * h %*% v) + sum(g * q)) * g[1L]
  list(
    var = noise[2L] * g[1L] / n2 + first_stage * (g %*% psi %*% g)[1L],
    var_corrected = (m / n2)^2 * second_moment / prod(m - k - c(0, 1, 3)) -
      (m * beta / (m - k - 1))^2
  )
}
