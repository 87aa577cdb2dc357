genetic_file <- function(name) example_file(file.path("mwas", name))

test_that("the readers withstand awkward arguments", {
  signals <- example_file("simulated_signals.tsv")
  probes <- rownames(quietly(read_beta(signals)))
  expect_withstands(read_beta, list(path = signals, probes = probes, detection_p = 0.01))
  expect_withstands(read_sample_sheet, list(path = example_file("simulated_sample_sheet.csv")))
  expect_withstands(read_gmt, list(path = genetic_file("sets.gmt")))
  expect_withstands(read_genetic_map, list(path = genetic_file("map.txt"), chromosome = 1))
  expect_withstands(read_plink, list(path = genetic_file("panel.bed")))
  expect_withstands(read_models, list(path = genetic_file("models.epm"), methods = "MCP"))
  panel <- read_plink(genetic_file("panel.bed"))
  expect_withstands(as.matrix.epiprism_plink, list(x = panel, variants = 1:3), except = "x")
})

test_that("read_bisulfite() withstands awkward positions and names", {
  path <- c(first = file_of(c("chr1\t5\t5\t75\t6\t2", "chr1\t9\t9\t50\t4\t4"), ".cov"))
  positions <- data.frame(probe = c("cg1", "cg2"), chr = "1", pos = c(5, 9))
  args <- list(path = path, positions = positions, probes = positions$probe)
  expect_withstands(read_bisulfite, args)
  expect_labels_are_text(read_bisulfite, args, c("first", "cg2"))
  positions$pos[1] <- 5.5
  expect_error(read_bisulfite(path, positions), "no whole number", class = "epiprism_input")
})

test_that("statistics and maps in data frames withstand awkward values", {
  table <- data.frame(
    cpg = c("c1", "c2"), id = c("rs1", "rs2"), chr = 1, pos = c(5, 9), effect_allele = "A",
    other_allele = "G", beta = c(1, -2), se = 0.5, p = 0.01, n = 100
  )
  args <- list(path = table, columns = c(beta = "beta", se = "se"))
  expect_withstands(read_sumstats, args)
  expect_labels_are_text(read_sumstats, args, "rs1")
  expect_withstands(read_mqtl, c(args, list(cpgs = c("c1", "c2"))))
  expect_labels_are_text(read_mqtl, c(args, list(cpgs = "c1")), c("c1", "rs1"))
  expect_withstands(read_genetic_map, list(path = data.frame(chr = 1, pos = 1:3, cm = 1:3 / 10)))
})

test_that("write_models() withstands awkward arguments and names", {
  withr::local_dir(withr::local_tempdir())
  models <- read_models(genetic_file("models.epm"))[1:2]
  expect_withstands(write_models, list(models = models, path = "models.epm", overwrite = TRUE))
  saved <- function(models) coef(read_models(write_models(models, tempfile(tmpdir = "."))))
  expect_labels_are_text(saved, list(models = models), models$cpgs$CpG)
})

test_that("a path is text, whatever it holds", {
  skip_if_not(l10n_info()[["UTF-8"]])
  folder <- file.path(withr::local_tempdir(), "5%s%n \u00e9 [*]")
  dir.create(folder)
  file.copy(list.files(example_file("mwas"), full.names = TRUE), folder)
  readers <- list(
    sets.gmt = read_gmt, map.txt = read_genetic_map, gwas.tsv.gz = read_sumstats,
    mqtl.csv.gz = read_mqtl, models.epm = read_models, genes.tsv = read_sample_sheet,
    panel.bed = function(path) as.matrix(read_plink(path))
  )
  for (name in names(readers)) {
    read <- function(path) quietly(readers[[name]](path))
    expect_identical(read(file.path(folder, name)), read(genetic_file(name)))
    file.create(file.path(folder, name))
    expect_error(read(file.path(folder, name)), "5%s%n", fixed = TRUE, class = "epiprism_error")
  }
})

test_that("every reader answers or refuses a mutated file", {
  withr::local_seed(1)
  runs <- as.integer(Sys.getenv("EPIPRISM_MUTATIONS", 25))
  for (target in mutation_targets()) {
    faults <- unlist(lapply(seq_len(runs), function(i) target()))
    expect_identical(faults, NULL)
  }
})
