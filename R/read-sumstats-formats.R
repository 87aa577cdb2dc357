# Telling from a header which column plays which role. Names are compared in lower case and without
# punctuation, and the first that a role lists wins.

# A format has every name of `has`; an entry that lists several is met by any of them. Its `roles`
# replace the usual ones.
sumstats_formats <- list(
  list(name = "GoDMC", has = c("cpg", "betaa1"), roles = list(
    effect_allele = c("allele1", "a1"), other_allele = c("allele2", "a2"), p = NULL
  )),
  list(name = "harmonised GWAS-SSF", has = "hmeffectallele", roles = list(
    id = "hmrsid", marker = "hmvariantid", chromosome = "hmchrom", position = "hmpos",
    effect_allele = "hmeffectallele", other_allele = "hmotherallele", z = NULL, beta = "hmbeta",
    odds_ratio = "hmoddsratio"
  )),
  list(name = "GWAS-SSF", has = c("effectallele", "basepairlocation")),
  # PLINK's NMISS counts the people who are not missing; GEMMA's n_miss counts those who are.
  list(name = "PLINK 1", has = c("nmiss", "test", "stat"), roles = list(
    z = "stat", test = "test", n = "nmiss"
  )),
  list(name = "PLINK 1", has = c("fa", "fu"), roles = list(chi_squared = "chisq", se = NULL)),
  list(name = "PLINK 2", has = list(c("chrom", "xchrom"), "obsct"), roles = list(
    other_allele = "ref", alternative = c("alt", "alt1"), z = c("tstat", "zstat", "torzstat"),
    test = "test"
  )),
  list(name = "REGENIE", has = c("genpos", "log10p"), roles = list(
    position = "genpos", effect_allele = "allele1", other_allele = "allele0", test = "test"
  )),
  list(name = "SAIGE", has = "afallele2", roles = list(
    effect_allele = "allele2", other_allele = "allele1"
  )),
  list(name = "BOLT-LMM", has = list(c("pboltlmminf", "pboltlmm")), roles = list(
    effect_allele = "allele1", other_allele = "allele0", p = c("pboltlmminf", "pboltlmm")
  )),
  list(
    name = "METAL", has = list("markername", "allele1", c("direction", "stderr", "weight")),
    roles = list(
      effect_allele = "allele1", other_allele = "allele2", n = c("totalsamplesize", "n", "weight")
    )
  ),
  list(name = "Neale lab", has = c("variant", "ytx"), roles = list(
    effect_allele = NULL, other_allele = NULL, n = "ncompletesamples"
  )),
  list(name = "FinnGen", has = list(c("chrom", "xchrom"), "sebeta", "alt"), roles = list(
    effect_allele = "alt", other_allele = "ref"
  )),
  list(name = "a plain table", has = character())
)

# Where one of a pair is the effect allele, its partner is the other.
allele_pairs <- list(
  c("a1", "a2"), c("a1", "a0"), c("allele1", "allele2"), c("allele1", "allele0"), c("alt", "ref"),
  c("effectallele", "otherallele"), c("ea", "nea"), c("ea", "oa")
)

# list(format, roles): the number of the column of each role that is filled.
recognise_columns <- function(names, chosen, label, mqtl) {
  plain <- plain_names(names)
  fits <- function(format) all(vapply(format$has, function(any_of) any(any_of %in% plain), NA))
  format <- Find(fits, sumstats_formats)
  known <- vocabulary$sumstats
  known[names(format$roles)] <- format$roles
  if (!mqtl) known[c("cpg", "cis")] <- NULL
  roles <- vapply(known, column_named, 0L, plain)
  groups <- list(c("ncase", "ncases"), c("nctrl", "ncontrol", "ncontrols"))
  groups <- vapply(groups, column_named, 0L, plain)
  if (is.na(roles[["n"]]) && !anyNA(groups)) roles[c("n", "n_controls")] <- groups
  if (!"effect_allele" %in% names(chosen)) {
    check_effect_allele(roles, names, format$name, label, mqtl)
  }
  roles <- with_chosen_columns(roles, chosen, names, label)
  roles <- with_other_allele(roles, plain, "other_allele" %in% names(chosen))
  roles <- roles[!is.na(roles)]
  twice <- roles[plain[roles] %in% plain[duplicated(plain)] & !names(roles) %in% names(chosen)]
  if (length(twice) > 0L) {
    abort(
      "columns", "%s has several columns called `%s`. Rename all but the right one.",
      label, names[twice[1L]]
    )
  }
  check_roles(names(roles), names, label, mqtl)
  list(format = format$name, roles = roles)
}

check_effect_allele <- function(roles, names, format, label, mqtl) {
  plain <- plain_names(names)
  cause <- if (may_be_munged(plain) && identical(plain[roles[["effect_allele"]]], "a1")) {
    "has SNP, CHR, BP, A1 and A2, where MungeSumstats means A2 for the effect allele and others A1"
  } else if (!is.na(roles[["effect_allele"]]) || format == "Neale lab") {
    return(invisible())
  } else if (all(c("nmiss", "r2", "t") %in% plain)) {
    abort("effect_allele", "%s is PLINK's .qassoc, which names no allele. Use --linear.", label)
  } else {
    paste("has the columns", enumerate(names, 15L), "- and none is clearly the effect allele")
  }
  abort(
    "effect_allele", "%s %s. Name its column, as in %s(path, effect_allele = \"%s\").",
    label, cause, reader_name(mqtl), c(names[plain %in% c("a2", "allele1", "alt")], "EA")[1L]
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

with_chosen_columns <- function(roles, chosen, names, label) {
  if (length(chosen) == 0L) {
    return(roles)
  }
  at <- match(chosen, names)
  at[is.na(at)] <- match(plain_names(chosen), plain_names(names))[is.na(at)]
  if (any(is.na(at) & !is.na(chosen))) {
    abort(
      "columns", "%s has no column %s. It has %s.",
      label, enumerate(chosen[is.na(at) & !is.na(chosen)]), enumerate(names, 30L)
    )
  }
  given <- names(chosen)[!is.na(at)]
  # What the user names must not lose to a column that was only recognised.
  if (any(c("beta", "odds_ratio", "se") %in% given)) roles["z"] <- NA
  if ("odds_ratio" %in% given) roles["beta"] <- NA
  if ("p" %in% given) roles["log10_p"] <- NA
  if ("n" %in% given) roles["n_controls"] <- NA
  roles[roles %in% at & names(roles) %in% c("beta", "odds_ratio", "z", "p", "log10_p")] <- NA
  roles[names(chosen)] <- at
  roles
}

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

check_roles <- function(filled, names, label, mqtl) {
  has <- function(...) any(c(...) %in% filled)
  lacking <- c(
    "variant ID, nor a chromosome and a position" =
      !has("id", "marker") & !(has("chromosome") & has("position")),
    "z, nor an effect with its SE or p-value" =
      !has("z") & !(has("beta", "odds_ratio") & has("se", "p", "log10_p", "chi_squared")),
    "CpG column" = mqtl & !has("cpg")
  )
  if (any(lacking)) {
    abort(
      "columns", "%s has no %s, among %s. Name the columns with `columns` in %s().",
      label, names(lacking)[lacking][1L], enumerate(names, 15L), reader_name(mqtl)
    )
  }
}
