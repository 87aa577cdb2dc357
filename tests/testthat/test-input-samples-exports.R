# One table of naming cases, through every export that pairs samples.

n <- 36L
set.seed(1)
sorted <- simulate_sorted_cells(n = 6, n_background = 50)
mixed <- simulate_mixtures(sorted$beta, n, sorted$cell_type)
people <- simulate_cohorts(n, 60, n_cohorts = 1, n_components = 2, n_snps = 200)
genetics <- training_inputs(n_cpgs = 2, n_snps = 15)
models <- quietly(train_with(genetics, penalties = "lasso"))
counts <- as.matrix(genetics$validation$genotypes)[seq_len(n), ]
candidates <- CandidateDMRFinder.v2(
  unique(sorted$cell_type), sorted$beta, data.frame(CellType = unname(sorted$cell_type)), M = 5
)
scorer <- quietly(admixed_model())
age <- round(runif(n, 20, 80), 1)
shuffle <- sample(n)

# Each gets `named`, which gives a matrix the data's names in its columns, and `given`, which turns
# a table in the data's order into what the user hands over.
fractions <- as.data.frame(unname(mixed$fractions)) |> setNames(colnames(mixed$fractions))
traits <- data.frame(age, sex = rep(c("F", "M", "M"), n / 3))
types <- data.frame(CellType = unname(sorted$cell_type))
pcs <- as.data.frame(`rownames<-`(people$pcs, NULL))
by_row <- function(named, x) t(named(t(x)))
plink_of <- function(named) {
  plink_from(counts, as.data.frame(genetics$validation$genotypes), rownames(by_row(named, counts)))
}
own <- list(
  ewas = function(named, given) ewas(named(mixed$beta), ~ age + sex, given(traits))$t,
  ewas_outside = function(named, given) {
    read <- function(table) if (is.character(table)) read_sample_sheet(table) else table
    outside <- read(given(fractions[-1]))
    table <- read(given(traits))
    ewas(named(mixed$beta), ~ table$age + outside)$t
  },
  ewas_fit = function(named, given) {
    skip_if_not_installed("limma")
    ewas_fit(named(mixed$beta), ~age, given(traits))$coefficients
  },
  fraction_effects = function(named, given) {
    fraction_effects(by_row(named, mixed$fractions), ~age, given(traits))$t
  },
  find_confounders = function(named, given) {
    find_confounders(named(mixed$beta), given(traits), ~ age + sex, n_components = 2)$p
  },
  adjust_for_cells = function(named, given) adjust_for_cells(named(mixed$beta), given(fractions)),
  immune_profile = function(named, given) {
    immune_profile(by_row(named, mixed$fractions), given(traits[1]))$Neu_count
  },
  penalised = function(named, given) {
    coef(penalised(t(named(mixed$beta[1:8, ])), given(traits[1]), lambda = 0.5))
  },
  cv_penalised = function(named, given) {
    folds <- given(data.frame(fold = rep(1:3, n / 3)))
    cv_penalised(t(named(mixed$beta[1:8, ])), given(traits[1]), foldid = folds, lambda = 2:1)$cvm
  },
  panel_accuracy = function(named, given) {
    panel_accuracy(named(mixed$beta), given(fractions), "blood6_epic")$overall
  },
  build_panel = function(named, given) as.matrix(build_panel(named(sorted$beta), given(types), 5)),
  marker_scores = function(named, given) {
    Filter(is.numeric, as.data.frame(marker_scores(named(sorted$beta), given(types))))
  },
  sample_purity = function(named, given) {
    sample_purity(named(sorted$beta), given(types), 5)$fractions
  },
  compare_panels = function(named, given) {
    donor <- given(data.frame(donor = rep(1:6, 6)))
    result <- compare_panels(named(sorted$beta), given(types), n = 5, donor = donor, n_mixtures = 5)
    result$by_type$rmse
  },
  compare_rank_windows = function(named, given) {
    compare_rank_windows(
      sorted$beta, sorted$cell_type, named(mixed$beta), given(fractions), width = 6, n_windows = 3
    )$by_type$rmse
  },
  scan_idol_sizes = function(named, given) {
    training <- list(beta = named(mixed$beta), fractions = given(fractions))
    scan_idol_sizes(candidates, training, sizes = 20, n_iterations = 2)$by_type$rmse
  },
  simulate_mixtures = function(named, given) {
    simulate_mixtures(named(sorted$beta), 2, given(types))$beta
  },
  screen_population_cpgs = function(named, given) {
    screen_population_cpgs(named(people$beta), given(pcs), given(traits))$estimate
  },
  train_population_scores = function(named, given) {
    coef(train_population_scores(named(people$beta), given(pcs), given(traits), test = 0, fdr = 1))
  },
  population_components = function(named, given) {
    population_components(named(people$beta), covariates = given(traits), n_components = 2)
  },
  evaluate_population_scores = function(named, given) {
    scores <- t(named(people$beta[1:2, ]))
    result <- evaluate_population_scores(scores, given(pcs), given(traits), given(traits[2]))
    c(result$accuracy$partial_r2, result$ratio)
  },
  predict_scores = function(named, given) {
    predict(scorer, named(admixed()$beta[, seq_len(n)]), residualise = given(traits))
  },
  mwas_individual = function(named, given) {
    mwas_individual(models, plink_of(named), given(traits[1]), given(traits[2]))$estimate
  },
  train_mwas = function(named, given) {
    cohort <- list(
      genotypes = plink_of(named), covariates = given(traits),
      methylation = named(genetics$validation$methylation[, rownames(counts)])
    )
    train_with(genetics, validation = cohort, penalties = "lasso", min_r2 = 0)$fits$r2
  }
)
published <- list(
  phenotype = function(named, given) {
    CellDMC(named(mixed$beta), given(traits[1]), by_row(named, mixed$fractions))$coe$Neu$t
  },
  fractions = function(named, given) CellDMC(named(mixed$beta), age, given(fractions))$coe$Neu$t,
  covariates = function(named, given) {
    covariates <- given(data.frame(one = 1, sex = traits$sex))
    CellDMC(named(mixed$beta), age, by_row(named, mixed$fractions), cov.mod = covariates)$coe$Neu$t
  },
  ConstructDNAmPanel = function(named, given) {
    ConstructDNAmPanel(named(sorted$beta), given(types), unique(types$CellType), 5)$ReferencePanel
  },
  CandidateDMRFinder.v2 = function(named, given) {
    CandidateDMRFinder.v2(unique(types$CellType), named(sorted$beta), given(types), 5)$coefEsts
  },
  IDOLoptimize = function(named, given) {
    IDOLoptimize(candidates, named(mixed$beta), given(100 * fractions), 20, maxIt = 2)$RMSE
  }
)

plain <- sprintf("S%02d", seq_len(n))
text_sorted <- sort(as.character(seq_len(n)))
numbers <- as.integer(text_sorted)
arrays <- sprintf("2038663000%d_R0%dC01", rep(10:15, each = 6L), 1:6)
long <- sprintf("%.0f", 4e9 + 7919 * seq_len(n))

# `samples` name the data, and `ids` are the table's columns of names, both in the data's order. The
# table is handed over with its `rows`.
naming <- function(samples, ids, outcome = "matched", rows = shuffle) {
  if (!is.list(ids)) ids <- list(Sample_ID = ids)
  list(samples = samples, ids = ids, outcome = outcome, rows = rows)
}
cases <- list(
  same = naming(plain, plain),
  `any heading` = naming(plain, list(tube = plain)),
  numbered = naming(as.character(seq_len(n)), seq_len(n)),
  `text-sorted` = naming(text_sorted, numbers, rows = order(numbers)),
  `numbered, and mangled` = naming(paste0("X", text_sorted), numbers),
  mangled = naming(make.names(arrays), arrays),
  `case and spaces` = naming(paste0("case", seq_len(n)), paste0(" CASE ", seq_len(n))),
  `lost zeros` = naming(sprintf("%04d", 7L * seq_len(n)), list(subject = 7L * seq_len(n))),
  suffix = naming(paste0(plain, "_Grn"), plain),
  `varying suffix` = naming(paste0("GSM90", seq_len(n), "_", arrays), paste0("GSM90", seq_len(n))),
  `path as prefix` = naming(arrays, list(Basename = paste0("raw/idat/", arrays))),
  `ten digits` = naming(long, list(barcode = as.double(long))),
  `two ID columns` = naming(plain, list(Matched_to = rev(plain), Sample_ID = plain)),
  `two ID columns, neither so called` = naming(plain, list(a = rev(plain), b = plain), "refused"),
  `another prefix` = naming(plain, paste0("Sample", seq_len(n)), "refused"),
  repeated = naming(plain, plain, "refused", c(shuffle, 1L)),
  unrelated = naming(
    plain, paste0("donor_", letters[1:6], rep(letters[1:6], each = 6L)),
    "unrelated", seq_len(n)
  )
)
if (requireNamespace("bit64", quietly = TRUE)) {
  cases$integer64 <- naming(long, list(barcode = bit64::as.integer64(long)))
}

# The numbers that an export gives in one case, with its table in one form.
numbers_of_case <- function(export, case, form) {
  folder <- withr::local_tempdir()
  given <- function(table) {
    table <- list2DF(lapply(c(case$ids, table), `[`, case$rows))
    if (form == "data frame") {
      return(table)
    }
    path <- tempfile(tmpdir = folder, fileext = ".csv")
    utils::write.csv(table, path, row.names = FALSE)
    path
  }
  withr::local_seed(2)
  unname(unlist(c(export(function(x) `colnames<-`(x, case$samples), given))))
}

expect_case <- function(name, case, form, clean) {
  run <- function() numbers_of_case(c(own, published)[[name]], cases[[case]], form)
  outcome <- cases[[case]]$outcome
  label <- paste(case, "in a", form)
  if (outcome == "matched") {
    expect_equal(quietly(run()), clean, label = label)
  } else if (outcome == "unrelated" && name %in% names(published)) {
    seen <- with_conditions(run())
    expect_equal(seen$value, clean, label = label)
    expect_true("epiprism_samples" %in% seen$classes, label = label)
  } else {
    expect_error(quietly(run()), class = "epiprism_samples", label = label)
  }
}

in_order <- naming(plain, list(), rows = seq_len(n))
for (name in names(c(own, published))) {
  test_that(paste(name, "pairs samples by name, or stops"), {
    clean <- quietly(numbers_of_case(c(own, published)[[name]], in_order, "data frame"))
    expect_gt(sum(is.finite(clean)), 0L)
    for (case in names(cases)) {
      for (form in c("data frame", "file")) expect_case(name, case, form, clean)
    }
  })
}

test_that("a first column of IDs names the rows of predictors", {
  x <- matrix(rnorm(60), 20, dimnames = list(101:120, c("a", "b", "c")))
  y <- x[, 1] + rnorm(20)
  table <- data.frame(Sample_ID = 101:120, x, row.names = NULL)
  expect_equal(coef(penalised(table, rev(y))), coef(penalised(x, y)))
})
