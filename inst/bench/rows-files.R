# Reading files, beside data.table::fread, which needs R.utils for gzip.

# Simulated betas at six decimals. One block of rows repeats, too far apart for gzip to see.
write_betas <- function(rows, samples, ending, top = NULL) {
  path <- tempfile(fileext = ending)
  size <- min(rows, 5000)
  block <- data.table::as.data.table(matrix(round(stats::rbeta(size * samples, 0.5, 0.5), 6), size))
  append <- function(ids, values, first) {
    table <- data.table::data.table(ID_REF = ids, values)
    data.table::fwrite(table, path, append = !first, col.names = first, nThread = 2L)
  }
  for (start in seq(0, rows - 1, by = size)) {
    append(sprintf("cg9%07d", start + 1:size), block, start == 0)
  }
  if (!is.null(top)) append(rownames(top), data.table::as.data.table(round(top, 6)), FALSE)
  path
}

fread <- function(path, threads = 1L) {
  data.table::fread(path, nThread = threads, showProgress = FALSE)
}

panel <- as.matrix(get_panel("blood12_epic"))
mixed <- panel %*% proportions(matrix(stats::rexp(ncol(panel) * 200), ncol(panel)), 2)
mixed <- pmin(pmax(mixed + stats::rnorm(length(mixed), sd = 0.02), 0), 1)
rows <- as.numeric(Sys.getenv("EPIPRISM_BENCH_ROWS", 450000))
size <- format(rows, big.mark = ",", scientific = FALSE)

path <- write_betas(rows, 200, ".csv.gz", mixed)
compare(
  sprintf("Fractions from a %s x 200 .csv.gz (fread + rlm)", size),
  function(threads) withr::with_options(list(epiprism.threads = threads), deconvolve(path, panel)),
  function() {
    table <- fread(path)
    markers <- as.matrix(table[match(rownames(panel), table$ID_REF), -1L])
    apply(markers, 2L, function(y) summary(MASS::rlm(y ~ panel, maxit = 50))$coefficients[-1L, 1L])
  },
  target = 3
)
unlink(path)

for (shape in list(c(rows / 3, 200), c(2 * rows, 4), c(600, 10000), c(600, 10))) {
  path <- write_betas(shape[1L], shape[2L], ".csv")
  name <- paste(format(shape, big.mark = ",", scientific = FALSE, trim = TRUE), collapse = " x ")
  compare(
    sprintf("A whole CSV, %s (fread)", name),
    function(threads) read_beta(path, threads = threads), function() fread(path),
    target = 1
  )
  compare(
    "  The same, both on two threads",
    function(threads) read_beta(path, threads = 2L), function() fread(path, 2L),
    target = 1
  )
  unlink(path)
}
