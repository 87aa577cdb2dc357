# Saves one small result of each class, with the table that it gave, for later releases to open.
# Run it from the package's root when a format version is raised. Never replace a file that it made.
library(epiprism)
set.seed(1)

sorted <- simulate_sorted_cells(as.matrix(get_panel("blood6_epic"))[seq(1, 600, 10), ], 4, 20)
panel <- build_panel(sorted$beta, sorted$cell_type, 5)
mixed <- simulate_mixtures(as.matrix(panel), 6, noise = 0.02)
studies <- lapply(c(a = 40, b = 40), simulate_ewas, 0)
results <- lapply(studies, function(s) ewas(s$beta[1:20, ], ~disease, s$samples))
x <- matrix(rnorm(90), 30, dimnames = list(NULL, letters[1:3]))
y <- x[, 1] + rnorm(30)
cohorts <- simulate_cohorts(300, 400, 2, 2)
model <- train_population_scores(cohorts$beta, cohorts$pcs)
example <- function(file) file.path(system.file("extdata", "mwas", package = "epiprism"), file)
models <- read_models(example("models.epm"))[1:2]

results <- list(
  panel = panel, panel_summary = summary(panel), fractions = deconvolve(mixed$beta, panel),
  accuracy = panel_accuracy(mixed$beta, mixed$fractions, panel),
  purity = sample_purity(sorted$beta, sorted$cell_type, 5),
  comparison = compare_panels(sorted$beta, sorted$cell_type, "gss_hypo", c(3, 5)),
  ewas = results$a, meta = meta_analyse(results),
  replication = replicate_ewas(results$a, results$b, fdr = 1),
  effects = fraction_effects(studies$a$fractions, ~disease, studies$a$samples),
  components = find_confounders(studies$a$beta, studies$a$samples, ~age),
  path = penalised(x, y, n_lambda = 5), cv = cv_penalised(x, y, n_lambda = 5), population = model,
  evaluation = evaluate_population_scores(predict(model, cohorts$beta[, 1:20]), cohorts$pcs),
  models = models, mwas = mwas(models, example("gwas.tsv.gz"), example("panel"))
)

folder <- file.path("tests", "testthat", "fixtures", paste0("stored-", packageVersion("epiprism")))
stopifnot(dir.create(folder, recursive = TRUE))
stored <- list(
  results = results, tables = lapply(results, as.data.frame), mixtures = mixed$beta,
  beta = cohorts$beta[, 1:3], scores = predict(model, cohorts$beta[, 1:3])
)
saveRDS(stored, file.path(folder, "results.rds"), compress = "xz")
write_models(models, file.path(folder, "models.epm"))
write_population_weights(model, file.path(folder, "weights.csv"))
