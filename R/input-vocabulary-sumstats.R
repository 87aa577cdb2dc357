# The formats of GWAS and mQTL tables, in the names that plain_names() gives. The first that fits
# is taken.

# A format has every name of `has`; an entry that lists several is met by any of them. The columns
# in `filled` must hold values too. Its `roles` replace those of `vocabulary$sumstats`. Where there
# is `flipped`, only columns of exactly those names follow the effect allele.
sumstats_formats <- list(
  list(name = "GoDMC", has = c("cpg", "betaa1"), roles = list(
    effect_allele = c("allele1", "a1"), other_allele = c("allele2", "a2")
  )),
  list(name = "harmonised GWAS-SSF", has = "hmeffectallele", ssf = TRUE, roles = list(
    id = "hmrsid", marker = "hmvariantid", chromosome = "hmchrom", position = "hmpos",
    effect_allele = "hmeffectallele", other_allele = "hmotherallele", z = NULL, beta = "hmbeta",
    odds_ratio = "hmoddsratio"
  )),
  list(
    name = "harmonised GWAS-SSF", has = "hmcode", ssf = TRUE,
    flipped = c(z = "z_score", beta = "beta", odds_ratio = "odds_ratio")
  ),
  list(name = "GWAS-SSF", has = c("effectallele", "basepairlocation"), ssf = TRUE),
  list(name = "GWAS-VCF", has = c("ref", "alt", "qual", "filter", "format"), roles = list(
    effect_allele = "alt", other_allele = "ref", vcf_keys = "format"
  )),
  # PLINK's NMISS counts the people who are not missing; GEMMA's n_miss counts those who are.
  list(name = "PLINK 1", has = c("nmiss", "test", "stat"), roles = list(
    z = "stat", test = "test", n = "nmiss"
  )),
  list(name = "PLINK 1", has = c("fa", "fu"), roles = list(chi_squared = "chisq")),
  list(name = "PLINK 2", has = list(c("chrom", "xchrom"), "obsct"), roles = list(
    other_allele = "ref", alternative = c("alt", "alt1"), z = c("tstat", "zstat", "torzstat"),
    test = "test"
  )),
  list(name = "REGENIE", has = c("genpos", "log10p"), roles = list(
    position = "genpos", effect_allele = "allele1", other_allele = "allele0", test = "test",
    chi_squared = "chisq"
  )),
  # With --htp, Effect is an odds ratio if the trait has controls.
  list(
    name = "REGENIE --htp", has = c("lcieffect", "casesref"), filled = "numcontrols",
    roles = list(id = "name", effect_allele = "alt", beta = NULL, odds_ratio = "effect")
  ),
  list(name = "REGENIE --htp", has = c("lcieffect", "casesref"), roles = list(
    id = "name", effect_allele = "alt", n = "numcases"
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

sample_size_parts <- list(
  n = c("ncase", "ncases", "numcases"),
  n_controls = c("nctrl", "ncontrol", "ncontrols", "numcontrols")
)

# An effect allele under one of these names was chosen so that every effect is positive.
risk_alleles <- c("riskallele", "increasingallele", "incallele")
