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
