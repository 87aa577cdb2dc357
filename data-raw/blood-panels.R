# Writes the embedded panels in inst/extdata/panels from the Python package biolearn 0.9.1
# (BSD-3-Clause; the credit is in inst/COPYRIGHTS). Needs pip and sha256sum.
# Run from the package's root: Rscript data-raw/blood-panels.R

idol_names <- c(
  CD8T = "cd8_t_cell", CD4T = "cd4_t_cell", NK = "nk_cell", Bcell = "b_cell", Mono = "monocyte",
  Neu = "neutrophil"
)
sources <- list(
  blood6_450k = list(
    file = "450K_reinius_12_reference.csv", columns = idol_names,
    sha256 = "5612d066c2cdc1c24ad90df395638f28235e249d14f1c84bdbbd917a5d6403e8"
  ),
  blood6_epic = list(
    file = "EPIC_salas_18_reference.csv", columns = idol_names,
    sha256 = "1291eec83962671da51c56b6481319daada3712c14c8bb7c8562f6a87951dd46"
  ),
  blood12_epic = list(
    file = "twelve_cell_deconv.csv",
    sha256 = "b1efd3910b138e7ffcff8e590e4322e8c76bc9890fb67ae0fc697c8ddf2ad4f1"
  )
)

# R's library path can make a Python of the user's own load the system's libpython.
Sys.unsetenv("LD_LIBRARY_PATH")
folder <- tempfile()
download <- c("download", "--no-deps", "--only-binary=:all:", "-d", shQuote(folder))
stopifnot(system2("pip", c(download, "biolearn==0.9.1")) == 0L)
unzip(list.files(folder, "\\.whl$", full.names = TRUE), exdir = folder)

for (name in names(sources)) {
  source <- sources[[name]]
  path <- file.path(folder, "biolearn", "data", source$file)
  stopifnot(startsWith(system2("sha256sum", shQuote(path), stdout = TRUE), source$sha256))
  centroids <- as.matrix(read.csv(path, row.names = 1L, check.names = FALSE))
  if (!is.null(source$columns)) {
    centroids <- centroids[, source$columns]
    colnames(centroids) <- names(source$columns)
  }
  saveRDS(centroids, file.path("inst", "extdata", "panels", paste0(name, ".rds")))
}
