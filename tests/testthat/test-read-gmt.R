test_that("a GMT file of another layout is read with sep, skip and columns", {
  path <- file_of(c("Sets, of mine", "A,one,B", "C,two,D,E"))
  expect_error(read_gmt(path), "`sep`", class = "epiprism_file")
  expect_identical(
    read_gmt(path, sep = ",", skip = 1, columns = c(name = 2)),
    list(one = c("A", "B"), two = c("C", "D", "E"))
  )
  expect_error(read_gmt(path, sep = ",", columns = c(gene = 2)), class = "epiprism_argument")
})

test_that("a GMT file without descriptions does not lose its first genes", {
  read <- function(second, genes, ...) {
    read_gmt(file_of(paste(c("one", "two", "three"), second, genes, sep = "\t")), ...)
  }
  human <- c("EGFR\tMYC", "TP53", "IL6\tCD4")
  mouse <- c("Egfr\tMyc", "Trp53", "Il6\tCd4")
  entrez <- c("1956\t4609", "7157", "3569")
  expect_error(read(c("KRAS", "BRCA1", "AKT1"), human), "hold genes", class = "epiprism_file")
  expect_error(read(c("Kras", "Brca1", "Akt1"), mouse), "hold genes")
  expect_error(read(c("3845", "672", "207"), entrez), "hold genes")
  expect_error(read(paste0("G", 1:3), paste0("G", 4:6)), "hold genes")
  expect_identical(read(c("A", "B", "C"), human, columns = c(name = 1))$two, c("B", "TP53"))
  expect_identical(read(c("A", "B", "C"), human, columns = c(description = 2))$two, "TP53")
  descriptions <- list(
    "", "NA", "KEGG", paste0("WP", 1:3), paste0("GO:000", 1:3), paste0("R-HSA-", 1:3),
    paste0("hsa0411", 1:3), c("one", "two", "three"), c("first", "second", "third"),
    c("Apoptosis", "Glycolysis", "Cell cycle")
  )
  for (second in descriptions) for (genes in list(human, mouse, entrez)) {
    expect_identical(read(second, genes)$two, genes[2L])
  }
  targets <- file_of(c("MYC_targets\tMYC\tTP53", "TP53_targets\tTP53\tMYC"))
  expect_identical(read_gmt(targets), list(MYC_targets = "TP53", TP53_targets = "MYC"))
})

test_that("a numbered set is no header, and blanks may run", {
  path <- file_of(c("Pathway1\tna\t7157\t672", "set2\tdesc\tgene1"))
  expect_identical(read_gmt(path), list(Pathway1 = c("7157", "672"), set2 = "gene1"))
  expect_named(read_gmt(file_of("set1\tdesc\tgene1\tgene2")), "set1")
  expect_identical(read_gmt(file_of("a  na   TP53 MYC"), sep = " "), list(a = c("TP53", "MYC")))
})
