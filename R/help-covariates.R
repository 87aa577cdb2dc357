#' How traits and covariates are coded
#'
#' Every function that fits a model turns each trait and covariate into numbers or into groups by
#' the same rules. A column of text, a factor or a logical column is groups, and each level is
#' compared with the first. A date is a number.
#'
#' @section What is put right:
#' * A blank, an infinite value, and words such as `N/A`, `null` or `.` are missing. Beside a label
#'   such as `present` or `WT`, or beside only one other label, `null` is a genotype and so a group.
#' * Spaces around a label are ignored. Labels such as `Male` and `male`
#'   are merged with a note, but not genotypes such as `Aa` and `aa`.
#' * Chip barcodes are groups, with a note. So are whole numbers under a name that ends in a word
#'   such as batch, plate, chip, slide, site, centre, clinic, donor, family or race. So
#'   `Sample_Plate` from 1 to 6 is six groups, while `platelets` and `age_donor` are numbers. For
#'   numbered groups under any other name, use [factor()].
#'
#' @section What is refused:
#' * **A code for a missing value**, such as -9, -99, -999, 9, 99 or 999, that lies apart from the
#'   other values: -9 among ages or z scores, 9 beside 0 and 1, or -1 beside 1 and 2. An age of 99
#'   among ages from 20 to 90 passes. Set the codes to `NA`. The error has the class
#'   `epiprism_missing_code`.
#' * **A measurement held as text**, such as `"67y"`, GEO's `"age: 67"`, dates, or numbers with one
#'   `"unknown"` among them. With over 10 different values, or over half as many as there are
#'   samples, each would get a group of its own. Convert it with [as.numeric()] or [as.Date()].
#' * **Chip barcodes that a spreadsheet has rounded**, such as `2.03866E+11`.
#'
#' In a formula, `I(x)` uses the numbers in `x` just as they are, and `factor(x)` makes groups of
#' anything. [CellDMC()] keeps EpiDISH's numbers for a numeric matrix `cov.mod`, so numbered plates
#' there remain a slope, with a warning.
#' @seealso [sample-matching]
#' @examples
#' set.seed(1)
#' study <- simulate_ewas(n = 60, n_probes = 100)
#' samples <- transform(study$samples, plate = rep(1:4, 15), age = replace(age, 1, -9))
#' try(ewas(study$beta, ~ age + plate, samples))
#' samples$age[samples$age == -9] <- NA
#' ewas(study$beta, ~ age + plate, samples)
#' @name covariate-coding
NULL
