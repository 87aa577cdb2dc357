# Aligning a source of variants (models, a GWAS, an mQTL table) to the counted alleles of a panel.

# By the core's names for them. The first four are matches.
outcome_labels <- c(
  same = "as written", swapped = "with alleles swapped", strand = "on the other strand",
  strand_swapped = "swapped and on the other strand", ambiguous = "A/T or C/G of unknown strand",
  mismatch = "with other alleles", indel = "not single-base SNPs", no_allele = "lacking an allele",
  no_value = "without a usable z", absent = "absent", moved = "at another position",
  repeated = "repeated", conflicting = "repeated with different values"
)

allele_rules <- function(ambiguous = "auto", other_build = "stop") {
  list(
    ambiguous = check_choice(ambiguous, c("auto", "keep", "drop"), "ambiguous"),
    other_build = check_choice(other_build, c("stop", "by_id"), "other_build"),
    use_sites = TRUE, one_allele = FALSE
  )
}

# For each of `variants`, its `row` in `panel` (NA if dropped), its `sign` and its `outcome`; and
# the `counts` of outcomes. `labels` name the two sides in messages.
align_variants <- function(variants, panel, labels, rules, threads = NULL) {
  aligned <- with_alignment_checks(panel, labels, rules, function(rules) {
    run <- runtime(threads, "Aligning alleles")
    value <- rust(wrap__harmonise, variants = variants, panel = panel, rules = rules, runtime = run)
    c(value, list(first = variants))
  })
  aligned$outcome <- match(aligned$tally$outcomes, names(outcome_labels))[aligned$outcome]
  aligned[c("row", "sign", "outcome", "counts")]
}

# Aligned `models`, in which a top1 model whose SNP the panel lacks has its strongest that is there.
with_reserve_snps <- function(models) {
  reserves <- models$reserves
  if (is.null(reserves)) {
    return(models)
  }
  snp <- function(table) paste(table$id, lower_case(table$effect_allele))
  matched <- which(!is.na(models$row))
  reserves$variant <- matched[match(snp(reserves), snp(variant_table(models$variants, matched)))]
  reserves <- take_rows(reserves, !is.na(reserves$variant))
  fits <- models$fits
  entry <- fit_starts(fits) + 1
  best <- match(paste(models$cpgs$CpG[fits$cpg], fits$method), paste(reserves$CpG, reserves$method))
  lost <- which(fits$n_snps == 1L & !is.na(best) & is.na(models$row[models$variant[entry]]))
  models$variant[entry[lost]] <- reserves$variant[best[lost]]
  models$weight[entry[lost]] <- reserves$weight[best[lost]]
  models
}

# `z`, and `n` if asked for, for each variant of `panel`. Rows without a z, and repeated rows that
# disagree, are dropped.
align_gwas <- function(gwas, panel, label, rules, threads, with_n = FALSE) {
  gwas <- as_sumstats(gwas, threads, with_n)
  rules$one_allele <- gwas$one_allele
  if (identical(gwas$format, "FinnGen")) rules$other_build <- "by_id"
  aligned <- with_alignment_checks(panel, c(label, "the panel"), rules, function(rules) {
    value <- rust(
      wrap__harmonise_z, variants = gwas$variants, z = gwas$z, panel = panel, rules = rules,
      runtime = runtime(threads, "Aligning alleles")
    )
    c(value, list(first = gwas$variants))
  })
  list(z = aligned$z, n = if (with_n) as.double(gwas$n)[aligned$from], counts = aligned$counts)
}

# Runs `align`, a function of the rules that gives a list with the core's `tally` and the source's
# `first` variants. Stops if the two sides do not belong together, and otherwise reports the counts.
with_alignment_checks <- function(panel, labels, rules, align) {
  aligned <- align(rules)
  tally <- aligned$tally
  counts <- stats::setNames(tally$counts, tally$outcomes)[names(outcome_labels)]
  # dbSNP moves a few IDs with each release; another build moves nearly all.
  if (counts[["moved"]] > 0.05 * (counts[["moved"]] + tally$confirmed)) {
    if (rules$other_build == "stop") abort_moved(tally, counts[["moved"]], panel, labels)
    rules$use_sites <- FALSE
    labels[1L] <- paste(labels[1L], "(on another genome build, so by ID alone)")
    return(with_alignment_checks(panel, labels, rules, align))
  }
  # Of the SNPs that meet by chance at a position, about half have alleles that fit.
  by_chance <- tally$by_site_mismatched >= 5 && tally$by_site_mismatched > 0.25 * tally$by_site
  if (by_chance && tally$by_site > sum(counts[1:4]) / 2) abort_misfit(tally, panel, labels)
  if (sum(counts[1:4]) == 0) {
    abort(
      "overlap",
      paste(
        "None of the %s of %s matches %s%s. The first has %s; the second has %s.",
        "Check the IDs, the allele columns and the genome builds."
      ),
      count_of(sum(counts), "variant"), labels[1L], labels[2L], list_outcomes(counts[-(1:4)]),
      describe_variants(aligned$first), describe_variants(panel)
    )
  }
  note_alignment(counts, labels)
  c(aligned, list(counts = counts))
}

list_outcomes <- function(counts) {
  counts <- counts[counts > 0]
  if (length(counts) == 0L) {
    return("")
  }
  paste0(": ", paste(with_commas(counts), outcome_labels[names(counts)], collapse = ", "))
}

note_alignment <- function(counts, labels) {
  dropped <- counts[-(1:4)]
  note(
    "alignment", "Matched %s of the %s of %s to %s%s.%s",
    with_commas(sum(counts[1:4])), count_of(sum(counts), "variant"), labels[1L], labels[2L],
    list_outcomes(counts[2:4]),
    if (any(dropped > 0)) {
      sprintf(" Dropped %s%s.", with_commas(sum(dropped)), list_outcomes(dropped))
    } else {
      ""
    }
  )
}

abort_moved <- function(tally, moved, panel, labels) {
  abort(
    "build",
    paste(
      "%s of the %s that %s and %s share lie at different positions, so their genome builds",
      "differ. The first has %s; the second has %s. Lift one over, or set other_build = \"by_id\"",
      "to match by ID alone."
    ),
    with_commas(moved), count_of(moved + tally$confirmed, "ID"), labels[1L], labels[2L],
    describe_variants(tally$examples), describe_variants(panel, utils::head(tally$example_rows, 3L))
  )
}

abort_misfit <- function(tally, panel, labels) {
  abort(
    "build",
    paste(
      "%s of the %s of %s that meet %s by position have other alleles there, so the genome builds",
      "probably differ. The first has %s; the second has %s. Lift one over, or give both rsIDs."
    ),
    with_commas(tally$by_site_mismatched), count_of(tally$by_site, "variant"), labels[1L],
    labels[2L], describe_variants(tally$examples),
    describe_variants(panel, utils::head(tally$example_rows, 3L))
  )
}
