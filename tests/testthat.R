library(testthat)
library(epiprism)

test_check("epiprism")
