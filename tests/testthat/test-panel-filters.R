toy <- toy_cells()
ids <- rownames(toy$beta)
build <- function(beta = toy$beta, ...) quietly(build_panel(beta, toy$labels, 10, ...))
top <- build()$markers$probe

test_that("filters act before ranking, and each is counted", {
  beta <- toy$beta
  rownames(beta)[match(top[1:2], ids)] <- c("rs123", "ch.1.44F")
  chromosome <- replace(rep("chr1", 600), match(top[3:5], ids), c("chrX", "Y", "chrX"))
  detection <- matrix(0.001, 600, 12, dimnames = dimnames(beta))
  detection[top[c(6, 8)], 3] <- c(0.2, 0.06)
  beta[top[9], 1] <- NA
  seen <- with_conditions(build_panel(
    beta, toy$labels, 10,
    annotation = data.frame(Name = ids, CHR = chromosome), exclude = top[5:7],
    detection_p = detection[600:1, ], array = list(setdiff(ids, top[10]), setdiff(ids, top[11]))
  ))
  expect_identical(seen$value$markers, build(toy$beta[setdiff(ids, top[1:11]), ])$markers)
  expect_equal(seen$value$probes, c(
    ranked = 589, `not a CpG` = 2, `not on the array` = 2, `on chromosome X or Y` = 3,
    excluded = 2, `not detected` = 1, missing = 1
  ))
  expect_match(seen$messages[seen$classes == "epiprism_filter"], "3 on chromosome X or Y")
  expect_true("rs123" %in% build(beta, cpg_only = FALSE)$markers$probe)
})

test_that("filters that match nothing, or leave nothing, are refused", {
  expect_error(build(array = c("x", "y")), class = "epiprism_filter")
  expect_error(build(annotation = c(x = "chrX")), class = "epiprism_overlap")
  expect_error(build(annotation = data.frame(id = ids, gene = "A")), "chromosomes")
  expect_error(build(detection_p = toy$beta[-1, ]), class = "epiprism_overlap")
  expect_error(build(exclude = 1:3), class = "epiprism_argument")
})

test_that("an annotation's IDs may be its row names, whatever they look like", {
  beta <- toy$beta
  rownames(beta) <- paste0("site", 1:600)
  annotation <- data.frame(
    context = "Island", seqnames = rep(c("chr1", "chrX"), 300), row.names = rownames(beta)
  )
  kept <- build(beta[c(TRUE, FALSE), ])
  expect_identical(build(beta, annotation = annotation)$markers, kept$markers)
})

test_that("EPICv2 suffixes are set aside, and replicates averaged", {
  suffixed <- toy$beta
  rownames(suffixed) <- paste0(ids, "_TC21")
  expect_identical(build(suffixed)$markers, build()$markers)
  expect_identical(build(suffixed, exclude = top[1])$markers, build(exclude = top[1])$markers)
  expect_identical(
    build(array = paste0(ids[1:400], "_BC11"))$markers, build(toy$beta[1:400, ])$markers
  )

  replicates <- toy$beta[top[1:2], ] + 0.01
  suffixed[match(top[1:2], ids), ] <- toy$beta[top[1:2], ] - 0.01
  rownames(replicates) <- paste0(top[1:2], "_TC22")
  replicates <- rbind(replicates, NA)
  rownames(replicates)[3] <- paste0(top[3], "_BC11")
  seen <- with_conditions(build_panel(rbind(suffixed, replicates), toy$labels, 10))
  expect_equal(seen$value[c("markers", "centroids")], build()[c("markers", "centroids")])
  expect_match(seen$messages[seen$classes == "epiprism_suffix"], "3 sites had replicates")
})

test_that("averaged replicates rank as plain rows do, with ties, filters, blocks and folds", {
  coarse <- round(toy$beta * 8) / 8
  twice <- union(match(top, ids), 1:100)
  split <- rbind(coarse, coarse[twice, ] + 1 / 16, 1 - coarse[twice, ])
  split[twice, ] <- split[twice, ] - 1 / 16
  faulty <- paste0(ids[twice], "_TC23")
  rownames(split) <- c(paste0(ids, "_TC21"), paste0(ids[twice], "_TC22"), faulty)
  parts <- c("markers", "centroids", "variation")
  for (ranker in c("gss_hypo", "anova_f")) {
    expected <- build(coarse, ranker = ranker)[parts]
    expect_identical(build(split, ranker = ranker, exclude = faulty)[parts], expected)
  }
  validate <- function(...) withr::with_seed(1, quietly(compare_panels(..., n = 10)))$summary
  expect_identical(validate(split, toy$labels, exclude = faulty), validate(coarse, toy$labels))
  withr::local_options(epiprism.block_bytes = 8 * 12 * 70)
  in_blocks <- build(100 * split, scale = "percent", exclude = faulty)
  expect_identical(in_blocks[parts], build(coarse)[parts])
})

test_that("further markers obey the filters, the least gap and the choice of types", {
  further <- function(panel) setdiff(rownames(panel$variation$centroids), panel$markers$probe)
  gaps <- vapply(unique(toy$labels), function(type) {
    with(plain_scores(toy$beta, toy$labels == type), ifelse(difference > 0, hyper, hypo))
  }, numeric(600L))
  rownames(gaps) <- ids
  filtered <- further(build(array = ids[1:500], exclude = ids[seq(1, 500, 5)]))
  expect_setequal(intersect(filtered, ids[1:500][-seq(1, 500, 5)]), filtered)
  wide <- build(min_gap = 0.05)
  expect_setequal(c(further(wide), wide$markers$probe), ids[apply(gaps, 1L, max) >= 0.05])
  two <- further(build(types = colnames(gaps)[1:2]))
  expect_setequal(max.col(gaps[two, ], "first"), 1:2)
})

test_that("a list that excludes nothing is reported, and the usual few SNP probes are not", {
  classes <- function(...) with_conditions(build_panel(..., cell_type = toy$labels, n = 10))$classes
  expect_true("epiprism_exclude" %in% classes(toy$beta, exclude = "absent"))
  with_snps <- function(n) `rownames<-`(toy$beta, replace(ids, 601 - 1:n, paste0("rs", 1:n)))
  expect_false("epiprism_filter" %in% classes(with_snps(3)))
  expect_true("epiprism_filter" %in% classes(with_snps(60)))
})

test_that("lists of probes and annotations are taken by their paths", {
  chromosome <- replace(rep("1", 600), match(top[1:2], ids), c("X", "Y"))
  table <- data.frame(IlmnID = ids, CHR = chromosome, Island = c("Shore", "", "Island"))
  manifest <- withr::local_tempfile(fileext = ".csv")
  rows <- do.call(paste, c(table[ids != top[3], ], sep = ","))
  top_lines <- c("[Heading]", "[Assay]", "IlmnID,CHR,Island")
  writeLines(c(top_lines, rows, "[Controls]", "1,STAIN"), manifest)
  listed <- withr::local_tempfile(lines = c("TargetID", top[4:5]))
  expect_identical(
    build(annotation = manifest, array = manifest, exclude = listed)$markers,
    build(toy$beta[setdiff(ids, top[1:5]), ])$markers
  )
  for (columns in list(NULL, "Island")) {
    expect_identical(
      quietly(marker_enrichment(top[-3], manifest, columns = columns)),
      marker_enrichment(top[-3], table[ids != top[3], ], columns = columns)
    )
  }
  for (header in list(NULL, "cross_reactive")) {
    writeLines(c(header, top), listed)
    expect_identical(build(exclude = listed)$markers, build(toy$beta[setdiff(ids, top), ])$markers)
  }
  expect_error(build(exclude = "mistyped.txt"), class = "epiprism_file")
})

test_that("a series matrix gives its own cell types and donors", {
  line <- function(key, cells) paste(c(key, cells), collapse = "\t")
  beta <- round(toy$beta, 3)
  colnames(beta) <- paste0("GSM", 1:12)
  labels <- unname(toy$labels)
  donor <- paste0("d", stats::ave(1:12, labels, FUN = seq_along))
  series <- withr::local_tempfile(lines = c(
    line("!Series_title", "Simulated"), line("!Sample_geo_accession", colnames(beta)),
    line("!Sample_characteristics_ch1", paste("cell type:", labels)),
    line("!Sample_characteristics_ch1", paste("donor:", donor)), "!series_matrix_table_begin",
    line("ID_REF", colnames(beta)), paste(ids, apply(beta, 1L, paste, collapse = "\t"), sep = "\t"),
    "!series_matrix_table_end"
  ))
  compare <- function(...) withr::with_seed(1, quietly(compare_panels(..., n = 10)))
  expect_equal(compare(series, "cell type", donor = "donor"), compare(beta, labels, donor = donor))
  expect_error(build_panel(series, "tissue"), "no sample column", class = "epiprism_labels")
})

test_that("no probe of another kind than a CpG becomes a marker", {
  beta <- toy$beta
  others <- c("nv-GRCh38-chr1-100-100-T-C", "ctl_10609447_NEGATIVE", "ch12345678")
  best <- match(build(beta)$markers$probe[1:4], rownames(beta))
  rownames(beta)[best] <- c(others, "mu00012345")
  expect_identical(intersect(rownames(beta)[best], build(beta)$markers$probe), "mu00012345")
  expect_true(all(others %in% build(beta, cpg_only = FALSE)$markers$probe))
})
