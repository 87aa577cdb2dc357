made_gwas <- function(n = 200) {
  withr::local_seed(1)
  z <- stats::rnorm(n, sd = 1.5)
  se <- stats::runif(n, 0.01, 0.03)
  data.frame(
    SNP = sprintf("rs%d", seq_len(n)), EA = "A", OA = "G", BETA = z * se, SE = se, Z = z,
    P = 2 * stats::pnorm(-abs(z))
  )
}

read_rows <- function(..., columns = NULL) quietly(read_sumstats(text_file(...), columns = columns))

without <- function(table, ...) table[setdiff(names(table), c(...))]

expect_refused <- function(table, message) {
  for (input in list(table, table_file(table))) {
    expect_error(quietly(read_sumstats(input)), message, class = "epiprism_columns")
  }
}

test_that("a mislabelled column is refused, and read once it is named", {
  gwas <- made_gwas()
  ratios <- transform(without(gwas, "Z"), BETA = exp(BETA))
  for (table in list(ratios, ratios[1:2, ], without(ratios, "P"), without(ratios, "SE"))) {
    expect_refused(table, "odds ratios")
    read <- quietly(read_sumstats(table, columns = c(odds_ratio = "BETA")))
    expect_equal(read$z, gwas$Z[seq_len(nrow(table))])
  }
  expect_error(quietly(read_sumstats(ratios, z_from = "p")), "odds ratios")
  logs <- transform(without(gwas, "Z", "BETA"), OR = gwas$BETA)
  expect_refused(logs, "`OR` cannot be an odds ratio")
  expect_equal(quietly(read_sumstats(logs, columns = c(beta = "OR")))$z, gwas$Z)
  unsigned <- transform(gwas, Z = abs(Z))
  expect_refused(unsigned, "`BETA` and `Z` point in opposite")
  expect_equal(quietly(read_sumstats(unsigned, columns = c(z = NA)))$z, gwas$Z)
  variances <- transform(without(gwas, "Z"), SE = SE^2)
  expect_refused(variances, "give different tests")
  expect_equal(quietly(read_sumstats(variances, z_from = "p"))$z, gwas$Z)
})

test_that("a long table is judged all over, and a stray opposed row is dropped", {
  gwas <- made_gwas(30000)
  expect_refused(transform(gwas, Z = Z * rep(c(1, -1), c(27000, 3000))), "opposite")
  stray <- which(gwas$Z > 2)[1L]
  gwas$Z[stray] <- -gwas$Z[stray]
  expect_identical(quietly(read_sumstats(gwas))$id, gwas$SNP[-stray])
})

test_that("effects that are all positive are taken only if something vouches for them", {
  gwas <- transform(made_gwas(), BETA = abs(BETA), Z = abs(Z))
  large <- transform(without(gwas, "Z"), BETA = 50 * BETA, SE = 50 * SE)
  bare <- without(gwas, "BETA", "SE")
  named <- stats::setNames(bare, sub("EA", "risk_allele", names(bare)))
  for (table in list(gwas, without(gwas, "Z", "P"), large, named)) {
    expect_equal(quietly(read_sumstats(table))$z, gwas$Z)
  }
  expect_refused(bare, "lost its sign.*signed = TRUE")
  expect_refused(without(large, "P"), "signed = TRUE")
  expect_refused(cbind(gwas[c("SNP", "EA", "SE")], OR = gwas$BETA), "logs of odds ratios")
  read <- quietly(read_sumstats(bare, signed = TRUE))
  for (again in list(subset(read, z > 1), table_file(subset(read, z > 1), ","))) {
    expect_equal(quietly(read_sumstats(again))$z, gwas$Z[gwas$Z > 1])
  }
})

test_that("every function that takes statistics makes the checks", {
  study <- small_study()
  bad <- transform(study$gwas, z = abs(z))
  mqtl <- cbind(cpg = "cg1", study$gwas)
  for (form in list(identity, table_file)) {
    refused <- function(call) expect_error(quietly(call), "its sign", class = "epiprism_columns")
    refused(mwas(study$models, form(bad), study$panel))
    refused(mwas_snps(study$models, form(bad), study$panel, "cg1"))
    refused(mwas_sensitivity(mqtl, form(bad), study$panel, "cg1"))
    bad_mqtl <- form(cbind(cpg = "cg1", bad))
    refused(read_mqtl(bad_mqtl))
    refused(mwas_sensitivity(bad_mqtl, study$gwas, study$panel, "cg1"))
    refused(train_mwas(bad_mqtl, study$panel, theta = 0.5, lambda = 0.01))
  }
})

test_that("a harmonised file is read by the columns that the harmoniser flips", {
  read <- function(names, values) {
    read_rows(paste("rsid effect_allele hm_code", names), paste("rs1 G 11", values))$z
  }
  expect_equal(read("beta standard_error z", "-0.1 0.05 2"), -2)
  expect_equal(read("beta standard_error zscore", "-0.1 0.05 2"), -2)
  expect_equal(read("z_score", "-2.5"), -2.5)
  expect_error(read("hazard_ratio standard_error", "1.1 0.05"), "not flip `hazard_ratio`")
})

test_that("chromosome 25 is the mitochondrion in GWAS-SSF, and else part of X", {
  ssf <- data.frame(chromosome = 25, base_pair_location = 3, effect_allele = "A", z = 0.5)
  plain <- stats::setNames(ssf, c("chr", "pos", "ea", "z"))
  for (form in list(identity, table_file)) {
    expect_identical(quietly(read_sumstats(form(ssf)))$chromosome, 26L)
    expect_identical(quietly(read_sumstats(form(plain)))$chromosome, 23L)
  }
})

test_that("REGENIE's z is that of its test", {
  read <- read_rows(
    "CHROM GENPOS ID ALLELE0 ALLELE1 TEST BETA SE CHISQ LOG10P EXTRA",
    "1 1 rs1 A G ADD-CONDTL 0.1 0.05 4 1.342 NA", "1 2 rs2 A G ADD 9.1 1.3 NA NA TEST_FAIL",
    "1 3 rs3 A G ADD -1.5 0.45 14 3.738 NA", "1 3 rs3 A G ADD-INT_SNP 0.1 0.1 1 0.5 NA"
  )
  expect_equal(read$z, c(2, -sqrt(14)))
  htp <- function(controls) {
    read_rows(
      "Name Chr Pos Ref Alt Effect LCI_Effect Pval Num_Cases Cases_Ref Num_Controls",
      paste("rs1 1 5 A G 0.8 0.7 1e-4 1000 680", controls)
    )[c("effect_allele", "z", "n")]
  }
  expect_equal(htp("4000"), data.frame(effect_allele = "G", z = qnorm(5e-5), n = 5000))
  expect_equal(htp("NA"), data.frame(effect_allele = "G", z = -qnorm(5e-5), n = 1000))
})

test_that("a GWAS-VCF is read by the keys of each row", {
  lines <- chartr(" ", "\t", c(
    "##fileformat=VCFv4.2", sprintf("##contig=<ID=%d,length=9>", 1:150),
    "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT a",
    "1 10 rs1 A G . PASS . ES:SE:LP:SS:ID 0.04:0.02:1.342:900:rs1",
    "1 20 rs2 C T . PASS . SE:ES 0.02:-0.01", "1 30 rs3 C T . PASS . ES:SE:LP -1:.:3"
  ))
  read <- read_rows(lines)
  expect_equal(read$z, c(2, -0.5, qnorm(5e-4)))
  expect_identical(paste(read$effect_allele, read$n), c("G 900", "T NA", "T NA"))
  expect_identical(quietly(read_sumstats(read.delim(text_file(lines), skip = 151))), read)
  two <- paste0(lines[152:153], c("\tb", "\t-0.04:0.02"))
  expect_error(read_rows(two), "study = ", class = "epiprism_columns")
  expect_equal(read_rows(two, columns = c(study = "b"))$z, -2)
})

test_that("alleles numbered 1 to 4 are bases, but PLINK's 1 and 2 are not", {
  table <- data.frame(SNP = c("rs1", "rs2"), A1 = 1:2, A2 = c(2, 4), Z = 0.5)
  for (input in list(table, table_file(table))) {
    read <- quietly(read_sumstats(input))
    expect_identical(paste0(read$effect_allele, read$other_allele), c("AC", "CT"))
  }
  expect_identical(quietly(read_sumstats(table[1L, ]))$effect_allele, "1")
})

test_that("a map in Morgans is converted, and a doubtful one needs its unit", {
  map <- data.frame(chromosome = 1L, position = 30:33 * 1e6, cm = c(41, 42, 42.5, 44))
  morgans <- transform(map, cm = cm / 100)
  expect_message(read <- read_genetic_map(table_file(morgans)), class = "epiprism_map_unit")
  expect_equal(read, map)
  sites <- pack_variants(1:5, c(1, 1, 1, 1, 2), c(map$position, 7e6), rep("A", 5), rep("G", 5))
  panel <- list(variants = sites, cm = c(morgans$cm, 0))
  for (given in list(NULL, morgans)) {
    expect_equal(quietly(genetic_positions(given, panel)), c(map$cm, 7))
  }
  cold <- transform(map, cm = 0:3 / 100)
  expect_error(read_genetic_map(cold), "unit = ", class = "epiprism_map")
  expect_equal(read_genetic_map(cold, unit = "M")$cm, 0:3)
  expect_equal(quietly(genetic_positions(read_genetic_map(cold, unit = "cM"), panel))[1:4], cold$cm)
  expect_error(read_genetic_map(transform(map, cm = position)), class = "epiprism_map")
  shapeit2 <- data.frame(pposition = map$position, rrate = 1, gposition = map$cm)
  expect_identical(read_genetic_map(table_file(shapeit2, " "), 1), map)
})

test_that("a .fam file may have further phenotypes, and printing options change nothing", {
  withr::local_options(scipen = -5)
  study <- small_study(people = 8)
  fam <- sub("bed$", "fam", study$panel$bed$paths)
  writeLines(paste(readLines(fam), "0.5 NA"), fam)
  expect_identical(read_plink(fam), study$panel)
  table <- data.frame(id = 1e5, chr = 20, pos = 1e5, ea = "A", z = 0.5)
  read <- quietly(read_sumstats(table))
  expect_identical(as.list(read[1:2]), list(id = "100000", chromosome = 20L))
})

test_that("a risk allele is the effect allele only if the effects bear that out", {
  z <- stats::qnorm(stats::ppoints(50))
  gwas <- data.frame(rsid = paste0("rs", 1:50), REF = "A", ALT = "G", BETA = z / 10, SE = 0.1)
  gwas$risk_allele <- ifelse(z > 0, "G", "A")
  expect_error(quietly(read_sumstats(gwas)), "negative", class = "epiprism_effect_allele")
  expect_equal(quietly(read_sumstats(gwas, effect_allele = "ALT"))$z, z)
  expect_equal(quietly(read_sumstats(transform(gwas, BETA = abs(BETA))))$z, abs(z))
  ratios <- transform(gwas, BETA = exp(abs(BETA)))
  expect_error(quietly(read_sumstats(ratios)), "odds ratios", class = "epiprism_columns")
})

test_that("neither of two bare alleles is favoured, and an odds ratio must agree with the effect", {
  gwas <- data.frame(SNP = c("rs1", "rs2"), Allele1 = "A", Allele2 = "G", BETA = c(1, -2), SE = 1)
  expect_error(read_sumstats(gwas), "SAIGE means Allele2.*\"Allele1\" or \"Allele2\"")
  read <- function(or, ...) quietly(read_sumstats(cbind(gwas, OR = or), "Allele2", ...))$z
  expect_identical(read(exp(gwas$BETA)), gwas$BETA)
  expect_error(read(exp(-gwas$BETA)), "opposite directions", class = "epiprism_columns")
  expect_identical(read(exp(-gwas$BETA), columns = c(beta = "BETA")), gwas$BETA)
})
