read_lines_as_gwas <- function(..., args = list()) {
  quietly(do.call(read_sumstats, c(text_file(...), args)))
}

test_that("a .bed file is decoded from the low bits up", {
  prefix <- tempfile()
  writeBin(as.raw(c(0x6c, 0x1b, 0x01, 0xe4, 0x00, 0x1b, 0x02)), paste0(prefix, ".bed"))
  writeLines(c("X 007 0.5 10 T G", "chr1\trs2  1.5\t20 t ta"), paste0(prefix, ".bim"))
  writeLines(paste(1:5, "007 0 0 0 -9"), paste0(prefix, ".fam"))
  panel <- read_plink(paste0(prefix, ".bed"))
  expected <- cbind(`007` = c(2L, NA, 1L, 0L, 2L), rs2 = c(0L, 1L, NA, 2L, 1L))
  expect_identical(as.matrix(panel), `rownames<-`(expected, paste0(1:5, "_007")))
  expect_identical(as.list(as.data.frame(panel)[c(2L, 5L, 6L)]), list(
    chromosome = c(23L, 1L), other_allele = c("G", "TA"), cm = c(0.5, 1.5)
  ))
})

test_that("genotypes come back in any order, for any number of people", {
  for (people in c(4, 33, 34, 35)) {
    study <- small_study(people, people)
    rows <- c(240, 3, 3, 100:90, 1)
    expect_equal(unname(as.matrix(study$panel, rows)), study$counts[, rows])
    expect_close(read_genotypes(study$panel, 1:240, TRUE), standardise(study$counts), 1e-12)
  }
})

test_that("a damaged file set is refused", {
  study <- small_study(people = 63)
  prefix <- sub("\\.bed$", "", study$panel$bed$paths)
  damaged <- function(ending, change, message) {
    path <- paste0(prefix, ending)
    bytes <- readBin(path, "raw", file.size(path))
    on.exit(writeBin(bytes, path))
    if (ending == ".bed") writeBin(change(bytes), path) else writeLines(
      change(readLines(path)), path
    )
    expect_error(read_plink(prefix), message, class = "epiprism_damaged")
  }
  damaged(".bed", function(x) x[-100L], "3842 bytes.*need 3843")
  damaged(".bed", function(x) replace(x, 3L, as.raw(0)), "variant-major")
  damaged(".bim", function(x) x[-5L], "239 variants")
  damaged(".bim", function(x) sub("\t0\t", "\t", x), "5 columns")
  damaged(".fam", function(x) x[-5L], "more people")
  expect_error(read_plink(tempfile()), class = "epiprism_file")
  other <- small_study(people = 62)$panel$bed$paths
  expect_error(read_plink(c(prefix, other)), class = "epiprism_samples")
})

test_that("every route to z gives the same z", {
  z <- c(-2.5, 0.3, 30)
  rows <- data.frame(SNP = paste0("rs", 1:3), A1 = "a", A2 = "g")
  p <- 2 * pnorm(-abs(z))
  routes <- list(
    list(Z = z, BETA = z / 9, SE = 0.1), list(BETA = z / 10, SE = 0.1, P = p^0.9),
    list(b = z, P = p),
    list(OR = exp(z / 10), SE = 0.1), list(OR = exp(z), P = p), list(BETA = z, LOG10P = -log10(p))
  )
  for (route in routes) {
    for (input in list(cbind(rows, route), table_file(cbind(rows, route), ";", dec = ","))) {
      expect_equal(quietly(read_sumstats(input))$z, z, tolerance = 1e-9)
    }
  }
  rounded <- cbind(rows, BETA = sign(z), SE = 1, P = p)
  expect_equal(quietly(read_sumstats(rounded, z_from = "p"))$z, z, tolerance = 1e-9)
})

test_that("p-values too small for a double give a finite z, and a bare 0 is dropped", {
  seen <- with_conditions(read_sumstats(text_file(
    "SNP A1 A2 BETA P", "rs1 A G -1 1e-400", "rs2 A G 1 4.9E-324", "rs3 A G 1 0", "rs4 A G 1 2e-290"
  )))
  log10_p <- (log(2) + pnorm(-abs(seen$value$z), log.p = TRUE)) / log(10)
  expect_close(log10_p, c(-400, log10(4.9) - 324, log10(2) - 290), 1e-8)
  expect_identical(sign(seen$value$z), c(-1, 1, 1))
  expect_match(seen$messages[seen$classes == "epiprism_missing"], "Dropped 1 of 4 rows.*rs3")
})

test_that("each format's effect allele is found and named", {
  files <- list(
    Allele1 = c("MarkerName Allele1 Allele2 Effect StdErr P-value", "rs1 a g 0.2 0.1 0.05"),
    Allele2 = c("MarkerID Allele1 Allele2 AF_Allele2 BETA SE Tstat", "rs1 G A 0.1 0.2 0.1 20"),
    ALLELE1 = c("CHROM GENPOS ID ALLELE0 ALLELE1 BETA SE LOG10P", "1 5 rs1 G A 0.2 0.1 1.3"),
    A1 = c(
      "#CHROM POS ID REF ALT A1 TEST OBS_CT BETA T_STAT", "1 5 rs1 A G A ADD 9 0.1 2",
      "1 5 rs1 A G A age 9 0.1 7"
    ),
    A1 = c(" CHR SNP BP A1 F_A F_U A2 CHISQ P OR ", " 1 rs1 5 A 0.2 0.1 G 4 0.05 1.5 "),
    alt = c("#chrom pos ref alt rsids beta sebeta", "1 5 G A rs1 0.2 0.1"),
    variant = c("variant rsid minor_allele ytx beta se", "1:5:G:A rs1 G 3 0.2 0.1"),
    hm_effect_allele = c(
      "hm_rsid hm_other_allele hm_effect_allele hm_beta effect_allele other_allele beta se",
      "rs1 G A 0.2 G A -0.2 0.1", "#NA #NA #NA #NA G A 0.3 0.1"
    )
  )
  for (i in seq_along(files)) {
    seen <- with_conditions(read_sumstats(text_file(files[[i]])))
    expected <- list(id = "rs1", effect_allele = "A", other_allele = "G", z = 2)
    expect_equal(as.list(seen$value)[names(expected)], expected)
    expect_match(seen$messages[1L], sprintf("`%s` as the effect allele", names(files)[i]))
  }
})

test_that("rows of other tests, and rows without a variant, are counted", {
  seen <- with_conditions(read_sumstats(text_file(
    "SNP,A1,TEST,NMISS,STAT", "rs1,A,ADD,9,0.5", "rs1,A,age,9,7", ",,ADD,18,7.5"
  )))
  expect_identical(seen$value$z, 0.5)
  expect_setequal(seen$classes, c("epiprism_effect_allele", "epiprism_tests", "epiprism_missing"))
})

test_that("an effect allele that is in doubt must be named", {
  doubtful <- list(
    A2 = "SNP CHR BP A1 A2 Z", Allele2 = "SNP CHR BP Allele1 Allele2 Z", ALT = "ID CHR BP REF ALT Z"
  )
  for (name in names(doubtful)) {
    lines <- c(doubtful[[name]], "rs1 1 5 G A 0.5")
    expect_error(read_lines_as_gwas(lines), class = "epiprism_effect_allele")
    named <- read_lines_as_gwas(lines, args = list(effect_allele = name))
    expect_identical(c(named$effect_allele, named$other_allele), c("A", "G"))
  }
  expect_error(
    read_lines_as_gwas("CHR SNP BP NMISS BETA SE R2 T P", "1 rs1 5 9 1 1 0.1 1 0.3"), "qassoc"
  )
})

test_that("columns can be named, and those that are lacking or wrong stop the call", {
  lines <- c("name x y stat Z", "rs1 A G 0.5 9")
  columns <- c(id = "name", effect_allele = "x", other_allele = "y", z = "stat")
  expect_identical(read_lines_as_gwas(lines, args = list(columns = columns))$z, 0.5)
  expect_error(
    read_lines_as_gwas(lines, args = list(columns = c(zed = "stat"))), class = "epiprism_argument"
  )
  expect_error(read_lines_as_gwas("SNP A1 A2 P", "rs1 A G 0.5"), class = "epiprism_columns")
  expect_error(read_lines_as_gwas("SNP A1 A2 Z Z", "rs1 A G 0.5 1"), class = "epiprism_columns")
  expect_error(read_lines_as_gwas("SNP A1 A2 Z", "rs1 A G 0.5", "rs2 A G big"), "line 3")
  expect_error(read_lines_as_gwas("SNP A1 A2 Z"), class = "epiprism_empty")
  expect_identical(read_lines_as_gwas("SNP\tA1\tA2\tZ", "rs0\t\t\t", "rs1\tA\tG\t0.5")$id, "rs1")
})

test_that("low-confidence rows are read but not tested", {
  path <- text_file(
    "variant low_confidence_variant ytx beta se", "1:5:G:A true 1 0.2 0.1",
    "1:6:G:A false 1 0.3 0.1"
  )
  table <- quietly(read_sumstats(path))
  expect_identical(table$low_confidence, c(TRUE, FALSE))
  for (gwas in list(path, table)) expect_equal(quietly(as_sumstats(gwas, 1L))$z, c(NA, 3))
})

test_that("four formats of a genetic map give one map, which is interpolated", {
  map <- data.frame(chromosome = 1L, position = c(1000, 1100, 1200) * 1000, cm = c(0, 0.5, 2.5))
  files <- with(map, c(
    table_file(data.frame(pos = position, chr = "chr1", cM = cm)),
    table_file(
      setNames(
        data.frame(1, position, c(5, 20, 0), cm),
        c("chr", "position", "COMBINED_rate(cM/Mb)", "Genetic_Map(cM)")
      ),
      " "
    ),
    table_file(data.frame(1, "rs1", cm, position), col.names = FALSE),
    table_file(data.frame("rs1", position, cm), " ", "chr1.map", col.names = FALSE)
  ))
  for (file in files) expect_identical(read_genetic_map(file), map)
  panel <- list(variants = pack_variants(1:3, 1, c(5, 1150000, 2e6), rep("A", 3), rep("G", 3)))
  expect_equal(genetic_positions(files[1L], panel), c(0, 1.5, 2.5))
  expect_message(cm <- genetic_positions(NULL, panel), class = "epiprism_map")
  expect_equal(cm, c(5e-6, 1.15, 2))
  expect_error(genetic_positions(transform(map, chromosome = 2), panel), class = "epiprism_map")
  expect_error(
    read_genetic_map(text_file("pos chr cM", "1 1 5", "2 1 0.1", "3 1 7")), class = "epiprism_map"
  )
})

test_that("an mQTL table is indexed the same in any order and on either allele", {
  withr::local_seed(1)
  study <- small_study()
  rows <- c(1:150, 101:240)
  mqtl <- data.frame(
    cpg = rep(c("cgB", "cgA"), c(150, 140)), study$variants[rows, ], z = round(rnorm(290), 6),
    n = 100 + rows, cis = rows != 7
  )
  indexed <- function(table, ...) {
    index <- quietly(index_mqtl(table, study$panel, tempfile(), ...))
    list(index$cpgs, mqtl_rows(index, seq_len(nrow(index$cpgs))), index$counts)
  }
  clean <- indexed(mqtl)
  expect_identical(clean[[1L]]$CpG, c("cgB", "cgA"))
  expect_equal(as.list(clean[[2L]][-1L]), c(list(row = rows), mqtl[c("z", "n", "cis")]))
  disguised <- swap_alleles(mqtl, 1:200, "z")[c(sample(290), 5L), ]
  expect_identical(indexed(table_file(disguised, ","))[1:2], clean[1:2])
  expect_identical(indexed(mqtl, cpgs = "cgA")[[2L]]$z, mqtl$z[151:290])
  conflicting <- indexed(rbind(mqtl, transform(mqtl[5L, ], z = 9)))
  expect_identical(conflicting[[2L]]$row, rows[-5L])
  expect_identical(conflicting[[3L]][["conflicting"]], 2)
  expect_identical(quietly(read_mqtl(table_file(mqtl), "cgA"))$z, mqtl$z[151:290])
  expect_error(indexed(mqtl[names(mqtl) != "n"]), class = "epiprism_columns")
  expect_error(
    indexed(transform(mqtl, id = NULL, chromosome = 9)), "at 9:", class = "epiprism_overlap"
  )
})

test_that("row numbers before a MungeSumstats header do not hide it", {
  path <- tempfile()
  write.csv(data.frame(SNP = c("rs1", "rs2"), CHR = 1, BP = 1:2, A1 = "A", A2 = "C", Z = 1.5), path)
  expect_error(read_sumstats(path), class = "epiprism_effect_allele")
  expect_error(read_sumstats(read.csv(path)), class = "epiprism_effect_allele")
  expect_identical(quietly(read_sumstats(path, "A2"))$effect_allele, c("C", "C"))
})

test_that("GEMMA's count of missing people is not a sample size", {
  table <- data.frame(rs = "rs1", n_miss = 4, allele1 = "A", allele0 = "C", beta = 1, se = 0.5)
  expect_identical(quietly(read_sumstats(table, "allele1"))$n, NA_real_)
})

test_that("MungeSumstats' columns are in doubt in any order, and a daner file's are not", {
  for (header in c("Z A2 A1 BP CHR SNP N", "CHR SNP BP A1 A2 Z P")) {
    expect_error(read_lines_as_gwas(header, "1 1 1 1 1 1 0.5"), class = "epiprism_effect_allele")
  }
  daner <- read_lines_as_gwas("CHR SNP BP A1 A2 FRQ_A_90 FRQ_U_80 OR SE", "1 rs1 5 A G 0.1 0.1 2 1")
  expect_identical(daner$effect_allele, "A")
  expect_identical(read_lines_as_gwas("CHR SNP BP A1 A2 Z", "1 rs1 5 A G 0.5")$effect_allele, "A")
})

test_that("GCTA's and SMR's columns are not taken for MungeSumstats'", {
  gcta <- read_lines_as_gwas("Chr SNP bp A1 A2 Freq b se p", "1 rs1 5 A G 0.1 0.5 0.25 0.05")
  expect_identical(as.list(gcta[c("effect_allele", "z")]), list(effect_allele = "A", z = 2))
  smr <- data.frame(
    SNP = "rs1", Chr = 1, BP = 5, A1 = "A", A2 = "G", Freq = 0.1, Probe = "cg1", Probe_Chr = 1,
    Probe_bp = 9, b = 0.5, SE = 0.25, p = 0.05
  )
  expect_identical(quietly(read_mqtl(smr))$effect_allele, "A")
  expect_error(read_mqtl(smr[names(smr) != "Freq"]), "read_mqtl", class = "epiprism_effect_allele")
})

test_that("a #CHROM header may end with separators, and positions and sizes may be grouped", {
  lines <- c("#CHROM POS ID REF ALT A1 OBS_CT BETA SE", "1 5,000 rs1 A G G 9,000 0.5 1")
  lines <- chartr(" ", "\t", lines)
  for (ends in list("", "\t\t", c("\t", ""), c("", "\t"))) {
    read <- quietly(read_sumstats(file_of(paste0(lines, ends))))
    expect_identical(c(read$position, read$n, read$z), c(5000, 9000, 0.5))
  }
})

test_that("a CpG may be called null", {
  table <- data.frame(cpg = c("null", "NULL", NA), id = "rs1", ea = "A", oa = "G", z = 0.5)
  path <- withr::local_tempfile()
  write.csv(table, path, row.names = FALSE)
  expect_identical(quietly(read_mqtl(table))$cpg, table$cpg)
  expect_identical(quietly(read_mqtl(path))$cpg, table$cpg)
})

test_that("a GMT file's columns are taken by their header, and never blindly by position", {
  cells <- rbind(c("name", "description", "gene1", "gene2"), c("s1", "http://a", "A", "B"))
  read <- function(cells) quietly(read_gmt(file_of(apply(cells, 1, paste, collapse = "\t"))))
  for (order in list(1:4, c(2, 1, 3, 4), c(3, 4, 2, 1), c(1, 3, 4, 2))) {
    expect_identical(read(cells[, order]), list(s1 = c("A", "B")))
    if (order[2] != 2) expect_error(read(cells[2, order, drop = FALSE]), "hold descriptions")
  }
  expect_identical(read(rbind(c("Title", "", "", ""), cells)), list(s1 = c("A", "B")))
  plain <- cbind(paste0("set", 1:3), "curated", c("A", "B", "C"), "D", "E")
  expect_length(read(plain), 3L)
  expect_error(read(plain[, 5:1]), "hold descriptions", class = "epiprism_file")
})

test_that("the columns of a map without a header can be numbered", {
  for (start in c(0, 0.5)) {
    cm <- start + 0:3 * 1.5
    path <- file_of(paste(20, 1:4 * 1500001, 2, cm))
    map <- read_genetic_map(path, columns = c(chromosome = 1, position = 2, cm = 4))
    expect_equal(map, data.frame(chromosome = 20L, position = 1:4 * 1500001, cm = cm))
  }
})
