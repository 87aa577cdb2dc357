for (folder in Sys.glob(test_path("fixtures", "stored-*"))) {
  stored <- readRDS(file.path(folder, "results.rds"))
  results <- stored$results

  test_that(paste("every result of", basename(folder), "opens whole"), {
    for (name in names(results)) {
      expect_identical(as.data.frame(results[[name]]), stored$tables[[name]], label = name)
      expect_output(print(results[[name]]))
    }
    for (result in results[names(results) != "panel_summary"]) {
      expect_s3_class(quietly(plot(result)), "ggplot")
    }
  })

  test_that(paste("the panel and models of", basename(folder), "give their old answers"), {
    expect_equal(deconvolve(stored$mixtures, results$panel)$fractions, results$fractions$fractions)
    expect_equal(predict(results$population, stored$beta), stored$scores)
    weights <- read_population_weights(file.path(folder, "weights.csv"))
    expect_equal(predict(weights, stored$beta), stored$scores)
    example <- system.file("extdata", "mwas", package = "epiprism")
    for (models in list(results$models, file.path(folder, "models.epm"))) {
      again <- quietly(mwas(models, file.path(example, "gwas.tsv.gz"), file.path(example, "panel")))
      expect_equal(again$p_ACAT, results$mwas$p_ACAT)
    }
  })
}
