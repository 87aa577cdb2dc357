ids <- sprintf("cg%08d", 1:6)
manifest <- data.frame(
  IlmnID = ids, CHR = c("1", "2", "X", "Y", "1", "22"), MAPINFO = 1:6 * 1e5,
  Infinium_Design_Type = c("I", "II"), UCSC_RefGene_Name = c("A;B", "A", NA, "C", "C", "D"),
  UCSC_RefGene_Group = c("Body;TSS200", "TSS200", NA, "Body", "Body", "TSS200")
)
roles <- c("chromosome", "position", "design", "gene")
expected <- list(
  probe = ids, chromosome = manifest$CHR, position = manifest$MAPINFO, design = rep(1:2, 3),
  gene = manifest$UCSC_RefGene_Name
)
roles_of <- function(x) as_annotation(x, "x", roles)[c("probe", roles)]
saved <- function(table, write = utils::write.csv, ..., frame = parent.frame()) {
  path <- withr::local_tempfile(fileext = ".csv", .local_envir = frame)
  write(table, path, ...)
  path
}

test_that("every form of annotation gives the same roles", {
  by_row <- data.frame(manifest[-1], row.names = ids)
  forms <- list(
    manifest, manifest[6:1], by_row, as.matrix(by_row), saved(manifest), saved(by_row, na = ""),
    saved(manifest, utils::write.csv2), utils::read.csv(saved(by_row), stringsAsFactors = TRUE)
  )
  for (form in forms) expect_identical(expect_silent(roles_of(form)), expected)
  for (role in roles[-2]) {
    named <- stats::setNames(expected[[role]], ids)
    expect_identical(as_annotation(named, "x", role)[c("probe", role)], expected[c("probe", role)])
  }
  expect_error(roles_of(ids), class = "epiprism_argument")
  expect_error(roles_of(manifest[-3]), "MAPINFO or pos", class = "epiprism_columns")
  expect_error(roles_of(cbind(manifest, chr = "7")), "different", class = "epiprism_columns")
})

test_that("ranges place their probes, whatever older columns say", {
  skip_if_not_installed("GenomicRanges")
  ranges <- GenomicRanges::GRanges(sprintf("%s:%.0f", manifest$CHR, manifest$MAPINFO))
  GenomicRanges::mcols(ranges) <- transform(manifest, CHR = "9", MAPINFO = 5)
  expect_identical(roles_of(ranges), expected)
  expect_identical(roles_of(stats::setNames(ranges[, -1], ids)), expected)
  expect_identical(as_probe_ids(ranges, "x"), ids)
})

test_that("the way that R prints numbers changes no label", {
  table <- data.frame(probe = ids, chr = c(1, 2, 23, 24, 1, 22), pos = 1:6, type = 1:2, gene = 1e5)
  flags <- data.frame(probe = ids, enhancer = c(1, 0))
  results <- function() {
    list(
      roles_of(table), on_sex_chromosome(table, list(probes = ids, n_probes = 6)),
      marker_enrichment(ids[1:2], flags)$category
    )
  }
  plain <- results()
  expect_identical(plain[[1]]$gene, rep("100000", 6))
  expect_identical(plain[-1], list(1:6 %in% 3:4, "enhancer"))
  expect_identical(withr::with_options(list(scipen = -5), results()), plain)
})

test_that("probes meet their own rows first, and then those of their site", {
  rows <- c("cg1_TC21", "cg1_BC11", "cg2", "cg3_TC21", "cg2")
  probes <- c("cg1", "cg1_BC11", "cg2_TC21", "cg3_TC22", "cg4", NA)
  pairs <- function(...) with(line_up(probes, rows, ...), sort(10 * probe + row))
  expect_identical(pairs(), c(11, 12, 22, 33, 35, 44))
  expect_identical(pairs(replicates = FALSE), c(11, 12, 22, 33, 35))
  expect_identical(annotation_rows(probes, rows), c(1L, 2L, 3L, 4L, NA, NA))
})

test_that("designs are found with suffixes on either side, and never guessed", {
  designs <- function(type, probes) probe_designs(type, list(probes = probes, n_probes = 6L))
  suffixed <- paste0(ids, c("_TC11", "_TC21"))
  v2 <- transform(manifest, IlmnID = suffixed, Name = ids)
  for (type in list(v2, saved(v2), v2[6:1, -7])) expect_identical(designs(type, ids), rep(1:2, 3))
  expect_identical(designs(manifest, suffixed), rep(1:2, 3))
  expect_identical(designs(transform(manifest, Infinium_Design_Type = "I"), suffixed), rep(1:2, 3))
  replicates <- data.frame(IlmnID = paste0(ids[1:2], "_BC22"), Infinium_Design_Type = "II")
  expect_identical(designs(rbind(v2[c(1, 4)], replicates), ids), c(NA, 2L, 1L, 2L, 1L, 2L))
  expect_identical(designs(manifest[4], ids), rep(1:2, 3))
})

test_that("chromosomes under unknown names cannot pass for autosomes", {
  accessions <- transform(manifest, CHR = "NC_000023.10")
  expect_error(
    on_sex_chromosome(accessions, list(probes = ids, n_probes = 6)), class = "epiprism_columns"
  )
})

test_that("genes and their regions come from any form", {
  links <- data.frame(
    row = c(1L, 1L, 2L, 4L, 5L, 6L), gene = c("A", "B", "A", "C", "C", "D"),
    inside = c(FALSE, TRUE, TRUE, FALSE, FALSE, TRUE)
  )
  long <- data.frame(
    cpg = ids[links$row], symbol = links$gene, region = ifelse(links$inside, "TSS200", "Body")
  )
  for (form in list(manifest, saved(manifest), long)) {
    expect_identical(as_gene_links(form, ids, "TSS200"), links)
    expect_identical(as_gene_links(form, paste0(ids, "_TC21")), links[1:2])
  }
  expect_identical(as_gene_links(stats::setNames(long[2:1], c("a", "b")), ids), links[1:2])
  expect_error(as_gene_links(manifest[1:2], ids), class = "epiprism_columns")
})

test_that("a probe in two categories of one column is not counted in the first alone", {
  long <- data.frame(probe = ids[c(1:6, 1)], context = rep(c("promoter", "enhancer"), 3:4))
  expect_error(marker_enrichment(ids[1:2], long), "context", class = "epiprism_repeated")
})

test_that("no role of the vocabulary hides another of the same name", {
  expect_identical(anyDuplicated(names(vocabulary)), 0L)
})

test_that("bmiq() takes an EPICv2 manifest for IDs without suffixes", {
  withr::local_seed(1)
  type <- rep(1:2, 1000)
  state <- sample(3, 2000, replace = TRUE)
  beta <- stats::rbeta(2000, c(2, 6, 20)[state] + type, c(40, 6, 2)[state] + type)
  beta <- matrix(beta, dimnames = list(sprintf("cg%08d", 1:2000), "S1"))
  v2 <- data.frame(IlmnID = sprintf("%s_TC%d1", rownames(beta), type), Type = c("I", "II"))
  expect_identical(expect_silent(bmiq(beta, saved(v2[2000:1, ]))), bmiq(beta, type))
})

test_that("a region that none of the CpGs lies in is known, in a file as in a data frame", {
  genes <- data.frame(probe = sprintf("cg%08d", 1:2), gene = "A", region = c("Body", "TSS200"))
  path <- withr::local_tempfile(fileext = ".csv")
  utils::write.csv(genes, path, row.names = FALSE)
  for (form in list(genes, path)) expect_false(as_gene_links(form, genes$probe[1], "TSS200")$inside)
})
