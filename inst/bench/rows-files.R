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

# Each of the other readers, on a file of the size that users have.
reader_row <- function(job, table, read, ending = ".tsv", header = TRUE, peer = fread) {
  path <- tempfile(fileext = ending)
  on.exit(unlink(path))
  data.table::fwrite(table, path, sep = "\t", col.names = header)
  compare(job, function(threads) read(path, threads), function() peer(path))
}

n <- 5e5
snps <- data.frame(
  chr = 1L, rsid = paste0("rs", sample.int(1e8, n)), cm = seq_len(n) / 1e4, pos = 100L * seq_len(n),
  effect_allele = sample(c("A", "C"), n, TRUE), other_allele = "G"
)
effect <- round(stats::rnorm(n, sd = 0.0123), 5)
p <- round(2 * stats::pnorm(-abs(effect / 0.0123)), 4)
gwas <- cbind(snps[-3L], beta = effect, se = 0.0123, p = p, n = 50000L)
reader_row("read_sumstats, 500,000 rows (fread)", gwas, function(path, threads) {
  read_sumstats(path, threads = threads)
})
cpg <- sprintf("cg%08d", seq_len(n) %/% 200L)
reader_row("read_mqtl, 1 CpG of 2,500, gzip (fread)", cbind(cpg, gwas), function(path, threads) {
  read_mqtl(path, "cg00000007", threads = threads)
}, ".tsv.gz")
reader_row(
  "read_genetic_map, 500,000 rows (fread)", snps[c("pos", "chr", "cm")],
  function(path, threads) read_genetic_map(path)
)
calls <- data.frame("chr1", snps$pos, snps$pos, 75, 15L, 5L)
sites <- data.frame(probe = unique(cpg), chr = "chr1", pos = snps$pos[!duplicated(cpg)])
reader_row("read_bisulfite, 500,000 lines (fread)", calls, function(path, threads) {
  read_bisulfite(path, sites, threads = threads)
}, header = FALSE)
reader_row(
  "read_sample_sheet, 5,000 x 9 (read.delim)", gwas[1:5000, ],
  function(path, threads) read_sample_sheet(path), peer = utils::read.delim
)
sets <- data.frame(paste0("set", 1:5000), "na", matrix(sample(snps$rsid[1:2e4], n, TRUE), 5000))
reader_row(
  "read_gmt, 5,000 sets of 100 (readLines + strsplit)", sets,
  function(path, threads) read_gmt(path),
  header = FALSE, peer = function(path) lapply(strsplit(readLines(path), "\t", TRUE), unique)
)

prefix <- tempfile()
data.table::fwrite(snps, paste0(prefix, ".bim"), sep = "\t", col.names = FALSE)
writeLines(paste(1:4, 1:4, 0, 0, 0, -9), paste0(prefix, ".fam"))
writeBin(as.raw(c(0x6c, 0x1b, 1, rep(0xe0, n))), paste0(prefix, ".bed"))
compare(
  "read_plink, 500,000 variants (fread of the .bim)",
  function(threads) read_plink(prefix, threads), function() fread(paste0(prefix, ".bim"))
)

models <- read_models(system.file("extdata", "mwas", "models.epm", package = "epiprism"))
models <- do.call(c, lapply(1:500, function(copy) {
  models$cpgs$CpG <- paste0(models$cpgs$CpG, copy)
  models
}))
size <- format(nrow(models$cpgs), big.mark = ",")
paths <- tempfile(fileext = c(".epm", ".rds"))
compare(
  sprintf("write_models, %s CpGs (saveRDS)", size),
  function(threads) write_models(models, paths[1L], overwrite = TRUE),
  function() saveRDS(models, paths[2L])
)
compare(
  sprintf("read_models, %s CpGs (readRDS)", size),
  function(threads) read_models(paths[1L]), function() readRDS(paths[2L])
)
unlink(c(paths, paste0(prefix, c(".bed", ".bim", ".fam"))))
