# A delayed matrix in chunks of the shape `chunk`. `reads$chunks` counts how often each chunk is
# unpacked, and `reads$largest` is the most values read at once.
chunked <- function(values, chunk, reads = new.env()) {
  reads$chunks <- array(0L, ceiling(dim(values) / chunk))
  seed <- chunked_seed()(values = values, chunk = as.integer(chunk), reads = reads)
  DelayedArray::DelayedArray(seed)
}

chunked_seed <- local({
  seed <- NULL
  classes <- new.env()
  extract <- function(x, index) {
    index <- Map(function(at, n) if (is.null(at)) seq_len(n) else at, index, dim(x@values))
    touched <- Map(function(at, size) unique(ceiling(at / size)), index, x@chunk)
    reads <- x@reads
    reads$chunks[touched[[1]], touched[[2]]] <- reads$chunks[touched[[1]], touched[[2]]] + 1L
    reads$largest <- max(reads$largest, prod(lengths(index)))
    unname(x@values[index[[1]], index[[2]], drop = FALSE])
  }
  function() {
    if (is.null(seed)) {
      loadNamespace("DelayedArray")
      slots <- c(values = "matrix", chunk = "integer", reads = "environment")
      seed <<- methods::setClass("ChunkedSeed", slots = slots, where = classes)
      methods <- list(
        dim = function(x) dim(x@values), dimnames = function(x) dimnames(x@values),
        chunkdim = function(x) x@chunk, extract_array = extract
      )
      for (name in names(methods)) {
        generic <- methods::getGeneric(name)
        methods::setMethod(generic, "ChunkedSeed", methods[[name]], where = classes)
      }
    }
    seed
  }
})

# Runs `code` in a new R, which may write no file over `kilobytes`, and gives its output.
with_file_limit <- function(kilobytes, code) {
  script <- withr::local_tempfile(lines = deparse(code))
  rscript <- shQuote(file.path(R.home("bin"), "Rscript"))
  command <- sprintf("trap '' XFSZ; ulimit -f %d; %s %s", kilobytes, rscript, shQuote(script))
  libraries <- paste0("R_LIBS=", shQuote(paste(.libPaths(), collapse = .Platform$path.sep)))
  system2("bash", c("-c", shQuote(command)), stdout = TRUE, stderr = TRUE, env = libraries)
}
