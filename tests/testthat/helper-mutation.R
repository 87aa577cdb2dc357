# Seeded mutation of the files whose readers are written in R. EPIPRISM_MUTATIONS sets how many
# the test tries for each reader.

mutation_words <- c(
  "", "\n", "\t", ",", ";", " ", "\"", "#", ":", "NA", "null", "Inf", "-1", "0", "1e999", "0,5",
  "1,234", "99999999999", "%s", "\u00e9", "\xff", "[Data]", "Total", "ID", "name", "pos", "chr",
  "cg1", "chr1:5", "Detection Pval", "Methylated", "!Sample_title", "!series_matrix_table_begin"
)

pick <- function(x) x[[sample.int(length(x), 1L)]]

# Replaces, repeats, drops or swaps a few fields and lines.
mutated_text <- function(lines) {
  parts <- unlist(regmatches(lines, gregexpr("[^\t, ]+|.|$", lines)) |> lapply(c, "\n"))
  for (i in seq_len(pick(1:3))) {
    at <- pick(seq_len(min(length(parts), pick(c(12L, 1e6L)))))
    span <- at:min(length(parts), at + pick(0:20))
    parts <- switch(pick(c(1, 1, 1:6)),
      replace(parts, at, pick(mutation_words)), append(parts, pick(mutation_words), at),
      replace(parts, parts == parts[at], pick(mutation_words)), append(parts, parts[span], at),
      c(parts[-span], "\n"), parts[seq_len(at)]
    )
  }
  unlist(lapply(parts, charToRaw))
}

mutated_bytes <- function(bytes) {
  at <- pick(seq_len(min(length(bytes), pick(c(200L, 1e6L)))))
  switch(pick(c(1, 1, 1:3)),
    replace(bytes, at, as.raw(pick(c(0, 1, 127, 255, pick(0:255))))), bytes[-at], bytes[seq_len(at)]
  )
}

# Replaces one part of a nested object.
mutated_object <- function(x) {
  if (is.list(x) && length(x) > 0L && stats::runif(1) < 0.85) {
    at <- pick(seq_along(x))
    return(`attributes<-`(replace(unclass(x), at, list(mutated_object(x[[at]]))), attributes(x)))
  }
  pick(c(wrong_values, if (is.atomic(x)) damaged_values(x)))
}

# Functions that each read one new mutant, and give its fault or NULL.
mutation_targets <- function(folder = withr::local_tempdir(.local_envir = parent.frame())) {
  target <- function(name, write, read) {
    function() {
      path <- file.path(folder, name)
      write(path)
      fault <- fault_of(read, list(path))
      if (!is.null(fault)) paste0(name, ": ", fault)
    }
  }
  text <- function(name, read, lines = readLines(example_file(name), 12L)) {
    force(lines)
    target(basename(name), function(path) writeBin(mutated_text(lines), path), read)
  }
  series <- readLines(example_file("simulated_series_matrix.txt.gz"))
  series <- series[!startsWith(series, "\"cg") | cumsum(startsWith(series, "\"cg")) < 4L]
  c(
    text("simulated_sample_sheet.csv", read_sample_sheet),
    text("series.txt", read_sample_sheet, series), text("values.txt", read_beta, series),
    text("simulated_signals.tsv", function(path) read_beta(path, detection_p = 0.01)),
    text("wide.csv", read_beta, c("id,age,cg1,cg2,cg3", "a,40,0.1,0.2,0.3", "b,50,0.4,0.5,0.6")),
    text("fractions.csv", as_fractions, c(",B,T", "a,0.1,0.9", "b,0.4,0.6")),
    text("simulated_manifest.csv.gz", as_manifest), text("mwas/sets.gmt", read_gmt),
    text("mwas/map.txt", read_genetic_map), text("mwas/gwas.tsv.gz", read_sumstats),
    text("mwas/mqtl.csv.gz", read_mqtl), model_targets(target, folder)
  )
}

model_targets <- function(target, folder) {
  models <- read_models(example_file("mwas/models.epm"))[1:2]
  use <- function(path) {
    models <- read_models(path)
    list(utils::capture.output(print(models)), coef(models[1]), as.data.frame(models))
  }
  store <- write_models(models, file.path(folder, "sound.epm"))
  store <- readBin(store, "raw", file.size(store) - 4L)
  reseal <- function(path) {
    writeBin(mutated_bytes(store), path)
    rust(wrap__seal_file, path = path, runtime = runtime(1L))
  }
  sound <- list.files(write_models(models, file.path(folder, "m"), "mimosa"), full.names = TRUE)[1L]
  fusion <- list(
    snps = data.frame(1L, c("rs1", "rs2"), 0, 5:6, "A", "G"),
    wgt.matrix = cbind(top1 = c(2, 1), enet = c(0.1, 0)),
    cv.performance = cbind(top1 = c(rsq = 0.1, pval = 0.01), enet = c(0.2, 0.001))
  )
  save_fusion <- function(path) {
    at <- pick(1:3)
    parts <- replace(fusion, at, list(mutated_object(fusion[[at]])))
    save(list = names(parts), envir = list2env(parts), file = path)
  }
  c(
    target("models.epm", reseal, use), target("gene.wgt.RDat", save_fusion, use),
    target("cg1.rds", function(path) saveRDS(mutated_object(readRDS(sound)), path), use),
    target("cg2.rds", function(path) writeBin(mutated_bytes(readBin(sound, "raw", 1e6)), path), use)
  )
}
