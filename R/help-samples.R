#' How samples are matched
#'
#' Phenotypes, covariates, fractions and labels are lined up with the data by sample name, in every
#' function, so you need not sort them. Names are those of a vector, the row names of a matrix or a
#' table, or a column of a table. Numbers are names too: samples called 1, 10, 2 are matched to the
#' IDs 1, 10, 2.
#'
#' | The two sides | What happens |
#' |---|---|
#' | Have the same names, or the table has more samples | They are matched by name |
#' | Spell the names differently | They are matched one to one, with a note, or the call stops |
#' | Have unrelated names | An error shows names from each side |
#' | The table has only some of the samples | An error lists the others |
#' | One side has no names | They are paired in order, with a note, if the counts agree |
#'
#' Spellings may differ in letter case, punctuation, spaces and leading zeros, or by what
#' [read.csv()] does to a header. One side may also have further words at its start or end, as
#' `GSM1_2038_R01C01` has for `GSM1`, and `S1_Grn` for `S1`.
#'
#' If several columns could name the samples and they disagree, the one with a name such as
#' `Sample_ID`, `Sample_Name`, `ID` or `IID` is used, and otherwise the call stops. An array's
#' name may be split over two columns, such as `Sentrix_ID` and `Sentrix_Position`.
#'
#' R numbers the rows of a table that has no row names, and [model.matrix()] passes those numbers
#' on. They name samples that are themselves numbered. Beside other names they count as no names
#' while they rise. Row numbers that are out of order show that the table was sorted, so the call
#' stops: add a column of IDs. It also stops if a table of fractions or predictors has no IDs, and
#' another input lists the numbers 1 to n out of order.
#'
#' To use only the samples that a table has, give `absent = "drop"` or `subset` to [ewas()] and the
#' other functions that have those arguments. [mwas_individual()] and [train_mwas()] always leave
#' out genotyped people who were not measured.
#'
#' @section The functions of EpiDISH and IDOL:
#' Their originals pair samples by position. Here they follow the same rules, with three
#' differences. Unrelated names are paired in order, with a warning. An input without names is
#' paired in order without a note. A note says when names changed the order. In [CellDMC()] that is
#' a warning if `cov.mod` is moved and `pheno.v` has no names, and an error if `cov.mod` has only
#' row numbers out of order, as sorting leaves them.
#' @seealso [covariate-coding]
#' @examples
#' set.seed(1)
#' study <- simulate_ewas(n = 40, n_probes = 100)
#' sheet <- data.frame(Sample_ID = toupper(colnames(study$beta)), age = study$samples$age)
#' ewas(study$beta, ~age, sheet[order(sheet$age), ])
#' try(ewas(study$beta, ~age, sheet[1:30, ]))
#' ewas(study$beta, ~age, sheet[1:30, ], absent = "drop")
#' @name sample-matching
NULL
