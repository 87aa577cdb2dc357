test_that("a published panel credits each probe to the type that stands apart", {
  centroids <- rbind(a = c(A = 0.1, B = 0.8, C = 0.9), b = c(0.3, 0.2, 0.4), c = c(0.1, 0.2, 0.9))
  panel <- panel_from_centroids(centroids, "three")
  expect_identical(panel$markers$cell_type[c(1L, 3L)], c("A", "C"))
  expect_equal(panel$markers$gap, c(0.7, 0.1, 0.7))
  expect_identical(as.data.frame(panel)$B, unname(centroids[, "B"]))
})

test_that("a panel prints its weak types, and plots every centroid", {
  panel <- get_panel("blood12_epic")
  expect_output(print(panel), "240 probes, 12 cell types.*Weak markers.*CD4mem")
  expect_identical(sort(plot(panel)$data$beta), sort(as.vector(as.matrix(panel))))
  expect_identical(nrow(ggplot2::layer_data(plot(panel))), 2880L)
})
