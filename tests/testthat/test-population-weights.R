wide <- data.frame(
  Feature = sprintf("cg%08d", 1:4), MPS1 = c(0.5, NA, -1.25, 0), MPS2 = c(0, 2.5, 0.125, -3)
)
long <- data.frame(
  probe = sprintf("cg%08d", c(1, 3, 2, 3, 4)), score = rep(c("MPS1", "MPS2"), 2:3),
  weight = c(0.5, -1.25, 2.5, 0.125, -3)
)
weights_of <- function(...) quietly(read_population_weights(...))$weights[1:3]

test_that("wide tables are read wherever the IDs are, and whatever lies beside them", {
  expect_identical(expect_silent(read_population_weights(wide))$weights[1:3], long)
  forms <- list(
    wide[c(2, 1, 3)], data.frame(wide[-1], row.names = wide$Feature),
    `rownames<-`(as.matrix(wide[-1]), wide$Feature), as.matrix(wide), cbind(X = 4:1, wide),
    cbind(wide, chr = c(1, 1, 2, 2), where = 1:4 * 1e5, gene = c("A", "A", "B", "C"))
  )
  for (form in forms) expect_identical(weights_of(form), long)
  expect_identical(weights_of(wide, weight = "MPS2")$weight, long$weight[3:5])
})

test_that("long tables are read under any column names and in any order", {
  expect_identical(weights_of(long), long)
  expect_identical(weights_of(setNames(long[3:1], c("a", "b", "c"))), long)
  expect_identical(weights_of(setNames(long[-2, ], c("a", "b", "c")))$score, long$score[-2])
  expect_identical(weights_of(cbind(se = 0.1, long, p = 0.01)), long)
  numbered <- data.frame(CpG = long$probe, k = rep(1:2, 2:3), value = long$weight)
  expect_identical(weights_of(numbered)$score, sub("MPS", "PC", long$score))
})

test_that("an unclear table is refused until its columns are named", {
  two <- data.frame(long[1:2], first = long$weight, second = 0.5)
  expect_error(read_population_weights(two), "Name it with `weight`", class = "epiprism_columns")
  expect_identical(weights_of(two, weight = "first"), long)
  axes <- data.frame(id = wide$Feature, axis = c("east", "east", "north", "north"), w = 1:4 / 8)
  expect_error(read_population_weights(axes), "axis", class = "epiprism_columns")
  expect_identical(weights_of(axes, score = "axis")$score, axes$axis)
  expect_error(read_population_weights(wide, probe = "ID"), "Feature", class = "epiprism_columns")
  expect_error(read_population_weights(wide[-1]), "no column of probe", class = "epiprism_columns")
})

test_that("a table for each score is named by the list or by its file", {
  tables <- split(long[-2], long$score)
  expect_identical(weights_of(tables), long)
  expect_identical(weights_of(lapply(tables, function(t) setNames(t$weight, t$probe))), long)
  paths <- file.path(withr::local_tempdir(), c("MPS1.csv", "MPS2.csv"))
  Map(write.csv, tables, paths)
  expect_identical(weights_of(paths), long)
  expect_error(read_population_weights(list(wide, wide)), "MPS1", class = "epiprism_labels")
})

test_that("rows that are not probes are set aside, with a note", {
  terms <- rbind(data.frame(Feature = c("(Intercept)", "age", "sexM"), MPS1 = 1, MPS2 = 2), wide)
  seen <- with_conditions(read_population_weights(terms))
  expect_identical(seen$classes, "epiprism_not_probes")
  expect_match(seen$messages, "(Intercept), age, sexM", fixed = TRUE)
  expect_identical(seen$value$weights[1:3], long)
  own <- data.frame(site = c("(Intercept)", "chr1_100", "chr2_7"), coef = c(1, 0.5, 2))
  expect_identical(weights_of(own)$probe, own$site[-1])
})

test_that("repeated probes and bad weights are errors", {
  expect_error(
    read_population_weights(long[c(1:5, 2), ]), "cg00000003", class = "epiprism_repeated"
  )
  expect_error(read_population_weights(wide[c(1:4, 1), ]), class = "epiprism_repeated")
  with_weight <- function(value) `[<-`(long, 2, 3, value)
  expect_error(read_population_weights(with_weight(Inf)), "cg00000003", class = "epiprism_input")
  expect_error(read_population_weights(with_weight("high")), "high", class = "epiprism_input")
  expect_error(read_population_weights(`[<-`(long, 2, 2, NA)), class = "epiprism_labels")
  expect_error(read_population_weights(transform(long, weight = 0)), class = "epiprism_input")
  expect_error(read_population_weights(long[0, ]), class = "epiprism_input")
})

test_that("a written model comes back with every digit, and scores the same", {
  model <- admixed_model()
  beta <- admixed()$beta[-(1:10), 1:5]
  for (ending in c(".csv", ".tsv", ".csv.gz")) {
    path <- write_population_weights(model, withr::local_tempfile(fileext = ending))
    back <- expect_silent(read_population_weights(path))
    expect_identical(back[c("weights", "scores")], model[c("weights", "scores")])
  }
  scores <- function(model) quietly(predict(model, beta, rescale = TRUE))
  expect_identical(scores(back), scores(model))
  write_population_weights(read_population_weights(wide), path, overwrite = TRUE)
  expect_identical(read.csv(path), long)
  expect_error(write_population_weights(model, file.path(path, "x")), class = "epiprism_file")
  expect_error(write_population_weights(long, path), class = "epiprism_argument")
})

test_that("files as people save them give the clean table's weights", {
  path <- withr::local_tempfile(fileext = ".txt")
  savers <- list(
    function() write.csv(wide, path, na = ""),
    function() write.csv2(long, path, row.names = FALSE),
    function() write.table(data.frame(wide[-1], row.names = wide$Feature), path, sep = "\t"),
    function() write.table(long, path, quote = FALSE, row.names = FALSE, col.names = FALSE),
    function() {
      rows <- paste0(do.call(paste, c(long, sep = ",")), "\r")
      writeLines(c("Table S1", "", "CpG,MPS,Weight", rows, "Total,,-1.125"), path)
    }
  )
  for (save in savers) {
    save()
    expect_identical(weights_of(path), long)
  }
  writeLines("probe,score,weight", path)
  expect_error(read_population_weights(path), "no rows", class = "epiprism_input")
})

test_that("a probe ID is trimmed, and a damaged one is never dropped in silence", {
  with_id <- function(id) `[<-`(long, 1, 1, id)
  expect_identical(weights_of(with_id("\u00a0cg00000001 ")), long)
  expect_error(read_population_weights(with_id("`cg00000001`")), class = "epiprism_labels")
  expect_error(read_population_weights(with_id("")), "no probe", class = "epiprism_labels")
  expect_error(read_population_weights(long[-1]), "no column of probe", class = "epiprism_columns")
})

test_that("a score's own name wins over its file's", {
  paths <- file.path(withr::local_tempdir(), c("first.csv", "second.csv"))
  Map(write.csv, split(long, long$score), paths)
  expect_identical(weights_of(paths), long)
})

test_that("one file's only score is named after the file, if it has no other name", {
  path <- file.path(withr::local_tempdir(), "smoking_score.csv")
  name_from <- function(header) {
    writeLines(c(header, "cg00000001,-2.5", "cg00000002,0.75"), path)
    colnames(coef(read_population_weights(path)))
  }
  expect_identical(name_from("CpG,coef"), "smoking_score")
  expect_identical(name_from(NULL), "smoking_score")
  expect_identical(name_from("CpG,packyears"), "packyears")
  expect_identical(colnames(coef(read_population_weights(c(mine = path)))), "mine")
})

test_that("summaries beside the weights never become scores", {
  a <- c(-2, 1.5, 0.25, -0.5, 1, 3)
  scores <- function(...) {
    unique(weights_of(data.frame(CpGmarker = sprintf("cg%08d", 1:6), ...))$score)
  }
  level <- 1:6 / 7
  expect_identical(
    scores(CoefFull = a, CoefShrunk = a / 2, varByCpG = level, SourceVersion = 36.1),
    c("CoefFull", "CoefShrunk")
  )
  expect_identical(scores(beta = level, CoefficientTraining = a), "CoefficientTraining")
  expect_identical(scores(bmi = a, bmi_se = level, age = -a, t.age = a), c("bmi", "age"))
  expect_identical(scores(MPS1 = a, MPS2 = level, hg19 = 1:6 * 1e4, hg38 = 9e5), c("MPS1", "MPS2"))
  expect_identical(scores(T_cell = a, mitotic = c(NA, level[-1])), c("T_cell", "mitotic"))
  expect_identical(scores(coef_bmi = a, correlation = a / 4), "coef_bmi")
  doubtful <- list(
    list(smoking = a, Correlation = -a), list(PC1 = a, PC2 = -a, distance = 1e3 * a),
    list(bmi = a, age = -a, goldstandard = level), list(bmi = a, mean_change = -a),
    list(coef = a, estimate = -a), list(coef_bmi = a, rho = a / 4), list(meanBeta = level),
    list(BMI = a, Height = -a, Weight = a / 2)
  )
  for (columns in doubtful) {
    expect_error(do.call(scores, columns), "`weight`", class = "epiprism_columns")
  }
})

test_that("a table whose header is its first probe is refused", {
  path <- file_of(c("cg00000001,0.5", "cg00000002,-1.5"))
  expect_error(read_population_weights(read.csv(path)), "header", class = "epiprism_columns")
})

test_that("flags and summaries beside an intercept's row are no scores", {
  weights <- data.frame(probe = sprintf("cg%08d", 1:8), EUR = -3:4 / 7, AFR = 4:-3 / 9)
  flagged <- quietly(read_population_weights(data.frame(weights, in_epic = 0:1)))
  expect_identical(colnames(coef(flagged)), c("EUR", "AFR"))
  weights$probe[1L] <- "(Intercept)"
  expect_error(
    read_population_weights(data.frame(weights, impute = c(NA, 1:7 / 8))),
    class = "epiprism_columns"
  )
})
