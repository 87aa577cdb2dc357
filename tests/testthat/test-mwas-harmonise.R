study <- small_study()
panel <- study$panel$variants
palindromic <- study$variants$effect_allele == complement(study$variants$other_allele)
align <- function(gwas, ...) quietly(align_gwas(gwas, panel, "the GWAS", allele_rules(...), 1L))

test_that("IDs and positions of every usual form find the same SNPs", {
  expect_identical(align(study$gwas)$z, study$gwas$z)
  bare <- study$gwas[c("effect_allele", "other_allele", "z")]
  for (form in c("%d:%d:G:A", "chr%d_%d_G_A_b37", "chr%d:%d_G_A", "chr%d:%d:SNP")) {
    ids <- sprintf(form, study$gwas$chromosome, study$gwas$position)
    expect_identical(align(cbind(SNP = ids, bare))$z, study$gwas$z)
  }
  expect_identical(align(cbind(SNP = paste0("rs0,", study$gwas$id), bare))$z, study$gwas$z)
  by_site <- transform(study$gwas, id = NULL, chromosome = factor(paste0("chr", chromosome)))
  expect_identical(align(by_site)$z, study$gwas$z)
  expect_identical(
    chromosome_numbers(c("X", "chrx", "23", "XY", "GL000", NA)), c(rep(23L, 4L), NA, NA)
  )
})

test_that("A/T and C/G SNPs are kept only on evidence of the strand", {
  kept <- function(gwas, ...) !anyNA(align(gwas, ...)$z[palindromic])
  others <- which(!palindromic)
  expect_true(kept(study$gwas[c(which(palindromic), others[1:100]), ]))
  expect_false(kept(study$gwas[c(which(palindromic), others[1:99]), ]))
  expect_true(kept(respell_alleles(study$gwas, complement, others[1L])))
  flipped <- respell_alleles(study$gwas, complement, others[1:3])
  expect_equal(
    align(flipped)$counts[c("strand", "ambiguous")], c(strand = 3, ambiguous = sum(palindromic))
  )
  expect_true(kept(flipped, ambiguous = "keep"))
  expect_false(kept(study$gwas, ambiguous = "drop"))
})

test_that("every dropped row is counted by its reason, in one note", {
  rows <- which(!palindromic)[1:7]
  gwas <- rbind(study$gwas, swap_alleles(study$gwas[rows[1:2], ], 1L, "z"))
  gwas$z[c(242L, rows[3L])] <- c(9, Inf)
  gwas$other_allele[rows[4:6]] <- c(NA, "AT", complement(gwas$effect_allele[rows[6L]]))
  gwas[rows[7L], c("id", "position")] <- list("rs0", 7L)
  seen <- with_conditions(align_gwas(gwas, panel, "the GWAS", allele_rules(), 1L))
  expect_identical(seen$value$z, replace(study$gwas$z, rows[-1L], NA))
  counts <- seen$value$counts
  expect_equal(counts[counts > 0], c(
    same = 234, mismatch = 1, indel = 1, no_allele = 1, no_value = 1, absent = 1, repeated = 1,
    conflicting = 2
  ))
  expect_match(seen$messages, "Matched 234 of the 242 variants .* Dropped 8")
})

test_that("the alleles, or else the ID, choose among the variants of one site", {
  site <- pack_variants(c("rs1", "rs1", "rs2"), 1, 5, c("C", "G", "AT"), c("A", "A", "A"))
  found <- function(id, effect, other, ...) {
    rules <- modifyList(allele_rules(), list(...))
    quietly(align_variants(pack_variants(id, 1, 5, effect, other), site, c("a", "b"), rules))$row
  }
  expect_identical(found(c("rs1", "rs1", NA), c("A", "A", "T"), c("G", "C", "C")), c(2L, 1L, 2L))
  expect_identical(found(rep("rs1", 2), c("G", "A"), c(NA, NA), one_allele = TRUE), c(2L, NA))
})

test_that("another genome build stops, with examples from each side", {
  moved <- transform(study$gwas, position = position + 1000L)
  example <- sprintf("sim1 at 1:%d.*sim1 at 1:%d", moved$position[1L], study$gwas$position[1L])
  expect_error(align(moved), example, class = "epiprism_build")
  expect_identical(align(moved, other_build = "by_id")$z, study$gwas$z)
  finngen <- with(moved, data.frame(
    `#chrom` = chromosome, pos = position, ref = other_allele, alt = effect_allele, rsids = id,
    beta = z, sebeta = 1, check.names = FALSE
  ))
  expect_identical(align(finngen)$z, study$gwas$z)
  expect_identical(align(quietly(read_sumstats(finngen)))$z, study$gwas$z)
  one_moved <- replace(study$gwas, "position", c(moved$position[1L], study$gwas$position[-1L]))
  expect_identical(align(one_moved)$z, c(NA, study$gwas$z[-1L]))
  by_chance <- transform(
    study$gwas, id = NULL, position = rev(position), chromosome = rev(chromosome)
  )
  expect_error(align(by_chance), "other alleles", class = "epiprism_build")
})

test_that("no overlap stops, with examples from each side", {
  elsewhere <- transform(study$gwas, id = paste0("rs", 1:240), chromosome = 9L)
  expect_error(align(elsewhere), "rs1 at 9:.*sim1 at 1:", class = "epiprism_overlap")
  expect_error(
    quietly(mwas(models_from(study$weights[1:60, ]), study$gwas[121:240, ], study$panel)),
    "at 1:.*at 2:",
    class = "epiprism_overlap"
  )
})
