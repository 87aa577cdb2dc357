# The call graph of a package's R sources, and the rules of its layers.

# Each layer may use itself and those before it. A file that matches no prefix is a feature.
layers <- list(
  base = "base-", input = "input-", read = "read-", feature = character(),
  front = c("plot-", "simulate-", "epidish-", "epidish.R", "idol-published.R")
)

layer_of <- function(files) {
  vapply(files, function(file) {
    Position(function(prefixes) any(startsWith(file, prefixes)), layers, nomatch = 4L)
  }, 0L, USE.NAMES = FALSE)
}

# Features and fronts leave names and files to the doors.
door_work <- c(
  "grep", "grepl", "sub", "gsub", "regexpr", "gregexpr", "regexec", "gregexec", "regmatches",
  "agrep", "agrepl", "strsplit", "startsWith", "endsWith", "tolower", "toupper", "casefold",
  "make.names", "readRDS", "load", "readBin", "readChar", "readLines", "scan", "read.table",
  "read.csv", "read.csv2", "read.delim", "read.dcf", "fread", "read_excel", "dbReadTable", "gzfile"
)

# What features may call in R/input-sample*.R. The rest, such as the matching of names, is private.
sample_entrances <- c(
  "as_samples", "sample_frame", "sample_values", "sample_labels", "sample_variables",
  "sample_types", "row_samples", "with_names_of", "select_samples", "genotyped", "pair_columns",
  "check_distinct_samples", "is_sample_table", "with_id_rows", "own_names"
)

# Every top-level definition: its `name`, its `file`, and the global names that it `uses`.
definitions <- function(folder) {
  in_file <- function(file) {
    lapply(parse(file.path(folder, file), keep.source = FALSE, encoding = "UTF-8"), function(code) {
      assigns <- is.call(code) && identical(code[[1L]], quote(`<-`)) && !is.call(code[[2L]])
      value <- if (assigns) code[[3L]] else code
      globals <- suppressWarnings(codetools::findGlobals(as.function(list(value))))
      list(
        name = if (assigns) as.character(code[[2L]]) else NA_character_, file = file,
        uses = union(globals, qualified_names(value))
      )
    })
  }
  unlist(lapply(list.files(folder, "[.]R$"), in_file), recursive = FALSE)
}

# "read.csv" for utils::read.csv.
qualified_names <- function(code) {
  words <- all.names(code)
  words[which(words == "::") + 2L]
}

# A sentence for each breach. The names of the files that begin with `door` are private to the
# input layer, but for its `entrances`.
layer_breaches <- function(folder, door, entrances) {
  all <- definitions(folder)
  names <- vapply(all, `[[`, "", "name")
  files <- vapply(all, `[[`, "", "file")
  layer <- layer_of(files)
  private <- setdiff(names[startsWith(files, door)], entrances)
  breaches <- lapply(seq_along(all), function(i) {
    uses <- all[[i]]$uses
    wrong <- intersect(uses, names[layer > layer[i]])
    if (layer[i] >= 4L) wrong <- union(wrong, intersect(uses, c(door_work, private)))
    sprintf("%s: %s uses %s", files[i], names[i], wrong)
  })
  again <- duplicated(names, incomparables = NA)
  c(unlist(breaches), sprintf("%s: %s is defined again", files[again], names[again]))
}
