example_file <- function(name) system.file("extdata", name, package = "epiprism", mustWork = TRUE)

# A file of these lines, which lasts as long as the calling test.
file_of <- function(lines, ending = ".csv", eol = "\n", frame = parent.frame()) {
  path <- withr::local_tempfile(fileext = ending, .local_envir = frame)
  connection <- if (endsWith(ending, ".gz")) gzfile(path, "wb") else file(path, "wb")
  on.exit(close(connection))
  writeLines(lines, connection, sep = eol, useBytes = TRUE)
  path
}

lines_of <- function(values, sep = ",", corner = "ID_REF") {
  rows <- do.call(paste, c(list(rownames(values)), unname(asplit(values, 2L)), sep = sep))
  c(paste(c(corner, colnames(values)), collapse = sep), rows)
}

random_betas <- function(rows, samples, digits = 4L) {
  names <- list(sprintf("cg%08d", seq_len(rows)), paste("S", seq_len(samples)))
  withr::with_seed(1, matrix(round(stats::runif(rows * samples), digits), rows, dimnames = names))
}
