# Files that R wrote.

# The objects of a file, as a list: one without a name from saveRDS(), or named ones from save().
# The contents tell the two apart, whatever the file is called.
read_r_objects <- function(path) {
  check_packed(path)
  from_save <- function(cause) {
    objects <- new.env(parent = emptyenv())
    # Unlike get(), substitute() does not run an object that was saved as a promise.
    held <- function(name) do.call(substitute, list(as.name(name), objects))
    lapply(stats::setNames(nm = load(path, objects)), held)
  }
  on_failure(suppressWarnings(on_failure(list(readRDS(path)), from_save)), function(cause) {
    abort("file", "%s is not an R data file, or is damaged. Replace or remove it.", path)
  })
}

is_r_file <- function(path) {
  grepl("[.](rds|rda|rdata)$", path, ignore.case = TRUE, useBytes = TRUE)
}
