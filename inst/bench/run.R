# Times epiprism beside its peers. Usage: Rscript run.R [group ...]
# A group is a file `rows-<group>.R` in this folder, which calls compare() once for each row.
# Every input is simulated. Set OPENBLAS_NUM_THREADS=1 to keep the peers on one thread.

library(epiprism)
options(cli.progress_show_after = Inf)

folder <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
source(file.path(folder, "measure.R"))

groups <- commandArgs(trailingOnly = TRUE)
known <- sub("^rows-(.*)\\.R$", "\\1", list.files(folder, "^rows-.*\\.R$"))
if (!all(groups %in% known)) stop("The groups are: ", toString(known), call. = FALSE)

print_header()
for (group in if (length(groups) > 0L) groups else known) {
  set.seed(1)
  source(file.path(folder, paste0("rows-", group, ".R")), local = new.env())
}
