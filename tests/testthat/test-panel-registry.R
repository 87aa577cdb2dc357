test_that("the embedded panels are complete, and as the catalogue describes them", {
  listed <- list_panels()
  for (name in c("blood6_450k", "blood6_epic", "blood12_epic")) {
    centroids <- as.matrix(get_panel(name))
    entry <- listed[listed$name == name, ]
    expect_true(entry$available)
    expect_identical(dim(centroids), c(entry$probes, entry$cell_types))
    expect_true(all(centroids > 0 & centroids < 1))
    expect_identical(anyDuplicated(rownames(centroids)), 0L)
    expect_identical(standard_type_names(colnames(centroids)), colnames(centroids))
  }
})

test_that("an unknown name gets the known ones", {
  expect_error(get_panel("blood 100%d"), "\"blood 100%d\".*blood6_450k", class = "epiprism_panel")
  expect_error(get_panel("LiuDataSub.m"), class = "epiprism_panel")
  expect_error(get_panel(1), class = "epiprism_argument")
})
