# Telling from a header which column of a GWAS or mQTL table plays which role.

# list(format, roles): the format's entry, and the place of the column of each role that is filled.
recognise_columns <- function(table, chosen, mqtl) {
  plain <- plain_names(table$names)
  format <- Find(function(format) {
    has <- vapply(format$has, function(any_of) any(any_of %in% plain), NA)
    all(has, format$filled %in% plain[!table$is_empty])
  }, sumstats_formats)
  known <- replace(vocabulary$sumstats, names(format$roles), format$roles)
  known[c(names(chosen), if (!mqtl) c("cpg", "cis"))] <- list(NULL)
  roles <- find_columns(table, known)
  groups <- find_columns(table, sample_size_parts)
  if (is.na(roles[["n"]]) && !anyNA(groups)) roles[names(groups)] <- groups
  if (isTRUE(all(is.na(roles[["id"]]), !nzchar(plain[1L]), table$is_text[1L]))) roles[["id"]] <- 1L
  unflipped <- names(format$flipped)[!table$names[roles[names(format$flipped)]] %in% format$flipped]
  set_aside <- table$names[stats::na.omit(roles[unflipped])]
  roles[unflipped] <- NA
  if (!"effect_allele" %in% names(chosen)) check_effect_allele(roles, table, format$name, mqtl)
  if (!is.na(roles[["vcf_keys"]]) && !"study" %in% names(chosen)) {
    roles[["study"]] <- only_study(table, roles[["vcf_keys"]])
  }
  roles <- with_chosen_columns(roles, chosen, table)
  roles <- with_other_allele(roles, plain, "other_allele" %in% names(chosen))
  # A score or likelihood-ratio test need not agree with the effect over its SE, and is the better.
  if (!is.na(roles[["chi_squared"]])) roles[["se"]] <- NA
  roles <- roles[!is.na(roles)]
  check_roles(names(roles), table, set_aside, mqtl)
  list(format = format, roles = roles)
}

# A GWAS-VCF has a column for each study, after FORMAT.
only_study <- function(table, keys) {
  studies <- table$names[-seq_len(keys)]
  if (length(studies) != 1L) {
    abort(
      "columns", "%s holds %s. Choose one, as in read_sumstats(path, columns = c(study = \"%s\")).",
      table$label, count_of(length(studies), "study", "studies"), studies[1L]
    )
  }
  keys + 1L
}

check_effect_allele <- function(roles, table, format, mqtl) {
  names <- table$names
  plain <- plain_names(names)
  cause <- if (may_be_munged(plain) && identical(plain[roles[["effect_allele"]]], "a1")) {
    "has SNP, CHR, BP, A1 and A2, where MungeSumstats means A2 for the effect allele and others A1"
  } else if (!is.na(roles[["effect_allele"]]) || format == "Neale lab") {
    return(invisible())
  } else if (all(c("nmiss", "r2", "t") %in% plain)) {
    abort("effect_allele", "%s is PLINK's .qassoc, with no allele. Use --linear.", table$label)
  } else {
    paste("has the columns", enumerate(names, 15L), "- and none is clearly the effect allele")
  }
  pair <- Find(function(pair) all(pair %in% plain), allele_pairs)
  offered <- if (is.null(pair)) "EA" else names[plain %in% pair]
  differ <- "Programs differ: SAIGE means Allele2, and METAL, REGENIE and BOLT-LMM mean Allele1. "
  abort(
    "effect_allele",
    "%s %s. %sThe wrong one flips every sign. Look it up, and give %s(path, effect_allele = %s).",
    table$label, cause, if ("allele1" %in% pair) differ else "", reader_name(mqtl),
    paste(dQuote(offered, FALSE), collapse = " or ")
  )
}

# MungeSumstats' five names, in whatever order the table was saved again. PLINK's .assoc and
# RICOPILI's daner files have them too, with frequencies of their own, and so do files for FUSION,
# in PLINK's order and without the P that MungeSumstats always writes. It would have renamed
# the Freq and b of GCTA and SMR.
may_be_munged <- function(plain) {
  at <- match(c("snp", "chr", "bp", "a1", "a2"), plain)
  if (anyNA(at) || all(c("freq", "b") %in% plain)) {
    return(FALSE)
  }
  for_fusion <- all(diff(at[c(2L, 1L, 3:5)]) == 1L) && !"p" %in% plain
  all(diff(at) == 1L) || !(for_fusion || any(grepl("^(fa|frqa[0-9]+)$", plain)))
}

with_chosen_columns <- function(roles, chosen, table) {
  at <- unlist(overridden_columns(table, chosen[!is.na(chosen)], names(roles)))
  # What the user names must not lose to a column that was only recognised.
  for (role in names(at)) roles[outranked_by[[role]]] <- NA
  roles[roles %in% at & names(roles) %in% c("beta", "odds_ratio", "z", "p", "log10_p")] <- NA
  roles[names(chosen)] <- NA
  replace(roles, names(at), at)
}

outranked_by <- list(
  beta = c("z", "odds_ratio"), odds_ratio = c("z", "beta"), se = c("z", "chi_squared"),
  p = "log10_p", n = "n_controls"
)

with_other_allele <- function(roles, plain, chosen) {
  effect <- roles[["effect_allele"]]
  settled <- !is.na(roles[["alternative"]]) || !roles[["other_allele"]] %in% c(NA, effect)
  if (chosen || is.na(effect) || settled) {
    return(roles)
  }
  pairs <- Filter(function(pair) plain[effect] %in% pair && all(pair %in% plain), allele_pairs)
  if (length(pairs) > 0L) {
    roles["other_allele"] <- match(setdiff(pairs[[1L]], plain[effect]), plain)
  } else if (all(c("ref", "alt") %in% plain)) {
    roles[c("other_allele", "alternative")] <- match(c("ref", "alt"), plain)
  } else {
    roles["other_allele"] <- NA
  }
  roles
}

reader_name <- function(mqtl) if (mqtl) "read_mqtl" else "read_sumstats"

check_roles <- function(filled, table, set_aside, mqtl) {
  has <- function(...) any(c(...) %in% filled)
  lacking <- c(
    "variant ID, nor a chromosome and a position" =
      !has("id", "marker") & !(has("chromosome") & has("position")),
    "z, nor an effect with its SE or p-value" =
      !has("z", "study") & !(has("beta", "odds_ratio") & has("se", "p", "log10_p", "chi_squared")),
    "CpG column" = mqtl & !has("cpg")
  )
  if (any(lacking)) {
    unflipped <- sprintf(" The harmoniser swaps alleles but does not flip `%s`.", set_aside)
    abort(
      "columns", "%s has no %s, among %s.%s Name the columns with `columns` in %s().",
      table$label, names(lacking)[lacking][1L], enumerate(table$names, 15L),
      paste(unflipped, collapse = ""), reader_name(mqtl)
    )
  }
}
