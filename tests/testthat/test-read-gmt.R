test_that("a GMT file of another layout is read with sep, skip and columns", {
  path <- file_of(c("Sets, of mine", "A,one,B", "C,two,D,E"))
  expect_error(read_gmt(path), "`sep`", class = "epiprism_file")
  expect_identical(
    read_gmt(path, sep = ",", skip = 1, columns = c(name = 2)),
    list(one = c("A", "B"), two = c("C", "D", "E"))
  )
  expect_error(read_gmt(path, sep = ",", columns = c(gene = 2)), class = "epiprism_argument")
})
