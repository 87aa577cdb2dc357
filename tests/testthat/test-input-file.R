beta <- read_beta(example_file("simulated_series_matrix.txt.gz"))
manifest <- example_file("simulated_manifest.csv.gz")
places <- utils::read.csv(manifest, skip = 3L)
fractions <- function(x, ...) quietly(deconvolve(x, "blood6_epic", ...))$fractions
expected <- fractions(beta)
at <- function(form, shift = 0L) {
  `rownames<-`(beta, sprintf(form, places$CHR, places$MAPINFO + shift))
}

test_that("a path gives the fractions of its matrix, and only marker rows are kept", {
  path <- file_of(lines_of(rbind(beta, random_betas(300L, 4L))), ".gz")
  expect_equal(fractions(path), expected)
  expect_equal(as_methylation(path, probes = rownames(beta)[1:5])$values, beta[1:5, ])
  expect_equal(fractions(file_of(lines_of(t(beta)))), expected)
  expect_equal(fractions(file_of(lines_of(log2(beta / (1 - beta)))), scale = "m"), expected)
  suffixed <- `rownames<-`(beta, paste0(rownames(beta), "_TC21"))
  expect_equal(fractions(file_of(lines_of(suffixed))), expected)
})

test_that("a file without the markers shows IDs from both sides", {
  path <- file_of(c("ID,a", "ILMN_1,0.5"))
  message <- sprintf("0 of %d .*%s.*ILMN_1", nrow(beta), rownames(beta)[1L])
  expect_error(fractions(path), message, class = "epiprism_overlap")
})

test_that("IDAT files and folders of them are refused as raw intensities", {
  folder <- withr::local_tempdir()
  file.create(idat <- file.path(folder, "1_R01C01_Grn.idat"))
  for (path in c(idat, folder, file.path(folder, "1_R01C01"))) {
    expect_error(fractions(path), "raw intensities", class = "epiprism_input")
  }
})

test_that("rows named by position are matched through the manifest", {
  for (form in c("chr%d:%d", "%d:%d", "chr%d_%d", "chr%d.%d")) {
    expect_equal(fractions(at(form), positions = places), expected)
    expect_equal(fractions(file_of(lines_of(at(form))), positions = manifest), expected)
  }
  columns <- file_of(lines_of(at("chr%d,%d"), corner = "chr,pos"))
  expect_equal(fractions(columns, positions = places), expected)
})

test_that("absent, shifted and foreign positions are each explained", {
  for (as_input in list(identity, function(x) file_of(lines_of(x), frame = parent.frame(2L)))) {
    expect_cause <- function(shift, positions, message) {
      x <- as_input(at("chr%d:%d", shift))
      expect_error(fractions(x, positions = positions), message, class = "epiprism_overlap")
    }
    expect_cause(0L, NULL, "0 of .*manifest")
    expect_cause(-1L, places, "one base lower")
    expect_cause(c(0L, 0L, rep(77L, nrow(beta) - 2L)), places, "2 of .*genome builds")
  }
})

test_that("sequencing files go straight to fractions", {
  paths <- example_file(c("simulated_1.bismark.cov.gz", "simulated_2.bedmethyl.gz"))
  sequenced <- fractions(paths, positions = manifest)
  expect_identical(rownames(sequenced), c("simulated_1", "simulated_2"))
  expect_close(unname(sequenced), unname(expected[1:2, ]), 0.05)
  expect_error(fractions(paths), "manifest", class = "epiprism_overlap")
  for (path in paths) {
    expect_error(fractions(path, positions = transform(places, MAPINFO = MAPINFO - 1)), "one base")
  }
})

test_that("a data frame may give its positions in two columns", {
  table <- data.frame(chr = paste0("chr", places$CHR), pos = places$MAPINFO, beta, row.names = NULL)
  expect_equal(fractions(table, positions = places), expected)
})

test_that("sparse sequencing data are answered, and flagged for their coverage", {
  kept <- seq(1L, nrow(beta), by = 15L)
  sparse <- at("chr%d:%d")[kept, ]
  for (x in list(sparse, file_of(lines_of(sparse)))) {
    expect_equal(fractions(x, positions = places), fractions(beta[kept, ]))
  }
  reads <- round(50 * beta[kept, 1L])
  path <- with(places[kept, ], paste(CHR, MAPINFO, MAPINFO, 2 * reads, reads, 50 - reads))
  fit <- quietly(deconvolve(file_of(path), "blood6_epic", positions = places))
  expect_equal(c(fit$fractions), c(fractions(reads / 50)))
  expect_identical(fit$quality$reason, "low coverage")
  expect_identical(chance_share(c(1e3, 14e6, 56e6)), c(0.02, 0.05, 0.1))
})

test_that("genome-wide functions and scores take a path", {
  values <- random_betas(40L, 30L)
  rownames(values)[1:33] <- names(emt_directions)
  path <- file_of(lines_of(values), ".gz")
  cells <- cbind(A = 1:30 / 40, B = 1 - 1:30 / 40)
  expect_identical(CellDMC(path, sin(1:30), cells), CellDMC(values, sin(1:30), cells)) |> quietly()
  expect_identical(adjust_for_cells(path, cells), adjust_for_cells(values, cells))
  expect_identical(calculate_EMTS(path), calculate_EMTS(values))
})
