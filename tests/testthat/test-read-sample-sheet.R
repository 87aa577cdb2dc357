test_that("an Illumina sheet gives its Data section, with barcodes as text", {
  sheet <- expect_silent(read_sample_sheet(example_file("simulated_sample_sheet.csv")))
  expect_identical(sheet$array, sprintf("200000000001_R%02dC01", 1:4))
  expect_identical(sheet$age, c(34, 61, 47, 58))
})

test_that("a spreadsheet's habits keep their meaning", {
  text <- c("Sample_ID;sex;bmi;code;note;", "1;F;21,5;007;\"a;\r\nb\";", "2;F;;010;5\" tube;")
  expect_identical(read_sample_sheet(file_of(text)), data.frame(
    Sample_ID = c("1", "2"), sex = "F", bmi = c(21.5, NA), code = c("007", "010"),
    note = c("a;\nb", "5\" tube")
  ))
  rounded <- file_of(c("Sentrix_ID,Sentrix_Position", "2.03176E+11,R01C01"))
  expect_warning(sheet <- read_sample_sheet(rounded), "rounded")
  expect_identical(sheet$array, NA_character_)
  expect_error(read_sample_sheet(file_of(c("a,b", "x,1", "y", "z,3"))), "line 3, column 2")
})

test_that("rows of units and totals are refused, and a stray word is pointed out", {
  text <- c("Sample_Name,Slide,age", ",-,(years)", "a,203175700025.0,30", "b,,41.5", "Total,,71.5")
  expect_error(read_sample_sheet(file_of(text[-5L])), "row of units", class = "epiprism_file")
  expect_error(read_sample_sheet(file_of(text[-2L])), "called Total", class = "epiprism_file")
  sheet <- read_sample_sheet(file_of(text[-c(2L, 5L)]))
  expect_identical(as.list(sheet[-1L]), list(Slide = c("203175700025", NA), age = c(30, 41.5)))
  path <- file_of(c("id,age", "a,30", "b,41", "c,>89"))
  expect_warning(read_sample_sheet(path), "age .*>89", class = "epiprism_text")
  expect_silent(table_frame(as_table(path, "x")))
})

test_that("thousands marks and missing words are read in every column", {
  for (income in list(c("1,546.17", "980.5"), c("1.546,17", "980,5"), c("1 546,17", "980,5"))) {
    rows <- paste(c("a", "b", "c"), c(income, "n/a"), c("NULL", "#N/A", "x"), sep = ";")
    path <- file_of(c("id;income;gene", rows))
    expect_identical(expect_silent(read_sample_sheet(path))[-1L], data.frame(
      income = c(1546.17, 980.5, NA), gene = c(NA, NA, "x")
    ))
  }
  expect_identical(read_sample_sheet(path, columns = c(text = "gene"))$gene, c("NULL", "#N/A", "x"))
  doubtful <- file_of(c("id;cells", "a;1,546", "b;2,100"))
  expect_warning(read_sample_sheet(doubtful), "`dec`", class = "epiprism_text")
  expect_identical(read_sample_sheet(doubtful, dec = ".")$cells, c(1546, 2100))
})

test_that("a sheet of version 2 gives its first section of data, or the one after `skip`", {
  path <- file_of(c(
    "[Header],", "FileFormatVersion,2", "[BCLConvert_Data],", "Sample_ID,Index", "s1,AAAA", ",",
    "[Cloud_Data],", "Sample_ID,Project", "s1,p"
  ))
  expect_identical(read_sample_sheet(path), data.frame(Sample_ID = "s1", Index = "AAAA"))
  expect_identical(read_sample_sheet(path, skip = 7), data.frame(Sample_ID = "s1", Project = "p"))
})

test_that("the chip and the position can be any columns", {
  path <- file_of(c("id,BeadChip,Row", "a,203175700025,R01C01"))
  sheet <- read_sample_sheet(path, columns = c(chip = "BeadChip", position = "Row"))
  expect_identical(sheet$array, "203175700025_R01C01")
})

test_that("a series' characteristics are taken by key, not by line", {
  text <- c(
    "!Sample_geo_accession\tG1\tG2", "!Sample_characteristics_ch1\t\"age: 30\"\t\"time: 10:30\"",
    "!Sample_characteristics_ch1\t\"time: 9:00\"\t\"\"",
    "!series_matrix_table_begin", "ID_REF\tG1\tG2", "!series_matrix_table_end"
  )
  expect_identical(
    read_sample_sheet(file_of(text)),
    data.frame(geo_accession = c("G1", "G2"), age = c(30, NA), time = c("9:00", "10:30"))
  )
  expect_error(read_sample_sheet(file_of(replace(text, 3L, "!Sample_title\tx"))), "line 3")
})

test_that("real sheets and series are read", {
  read <- function(name) read_sample_sheet(stored_path("data", "files", name))
  expect_identical(read("SampleSheet.csv")$array[1L], "5723646052_R02C02")
  expect_identical(read("GSE147391_GPL21145_samplesheet.csv")$Sentrix_ID[1L], "203175700025")
  expect_identical(read("GSE41169_series_matrix_head.txt")$age, c(32, 24, 65, 25, 32))
})
