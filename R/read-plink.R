#' Open a PLINK file set
#'
#' Reads the people and the variants of a PLINK 1 binary file set, and checks the `.bed` file.
#' Genotypes stay on disk, and are read only as they are needed. Functions that take a PLINK prefix
#' also take the result, which saves reading a large `.bim` file again.
#'
#' @param path The prefix, without `.bed`. If there is no such file set, it stands for one for each
#'   chromosome: `<prefix>1.bed`, `<prefix>2.bed` and so on. Several prefixes are read as one. All
#'   must hold the same people in the same order.
#' @param x A file set.
#' @param variants The IDs or row numbers of the variants wanted. The default is all.
#' @param ... Unused.
#' @inheritParams mwas
#' @return An `epiprism_plink`, whose `people` has a row for each line of the `.fam` file. `dim()`
#'   gives people and variants. `as.data.frame()` lists the variants: `id`, `chromosome` (X is 23),
#'   `position`, `effect_allele` (the counted one, in column 5 of the `.bim` file), `other_allele`
#'   and `cm`. `as.matrix()` gives people x variants allele counts, with `NA` for a missing call.
#' @examples
#' panel <- read_plink(file.path(system.file("extdata", "mwas", package = "epiprism"), "panel"))
#' panel
#' head(as.data.frame(panel), 3)
#' as.matrix(panel, variants = 1:3)[1:4, ]
#' @export
read_plink <- function(path, threads = NULL) {
  prefixes <- plink_prefixes(path)
  files <- function(ending) existing_paths(paste0(prefixes, ending), "path")
  people <- lapply(files(".fam"), read_fam)
  differing <- which(!vapply(people, function(x) identical(x$id, people[[1L]]$id), NA))
  if (length(differing) > 0L) {
    listed <- function(i) paste0(prefixes[i], ".fam has ", enumerate(people[[i]]$id, 3L))
    abort(
      "samples", "The file sets must list the same people in the same order, but %s, and %s.",
      listed(1L), listed(differing[1L])
    )
  }
  bims <- lapply(files(".bim"), function(path) {
    run <- runtime(threads, "Reading variants")
    rust(wrap__read_bim, file = plink_text(path, 6L), runtime = run)
  })
  counts <- vapply(bims, function(bim) n_variants(bim$variants), 0L)
  bed <- list(paths = normalizePath(files(".bed")), variants = counts, people = nrow(people[[1L]]))
  rust(wrap__check_bed, bed = bed)
  cm <- lapply(bims, `[[`, "cm")
  if (any(lengths(cm) > 0L)) cm <- Map(function(x, n) if (length(x)) x else numeric(n), cm, counts)
  new_result(
    list(
      bed = bed, people = people[[1L]], variants = bind_variants(lapply(bims, `[[`, "variants")),
      cm = unlist(cm)
    ),
    "plink"
  )
}

as_plink <- function(x, arg, threads = NULL) {
  if (inherits(x, "epiprism_plink")) {
    return(check_result(x, "plink"))
  }
  if (!is.character(x)) {
    abort(
      "argument", "`%s` must be a PLINK prefix or come from read_plink(), but it is %s.", arg,
      describe(x)
    )
  }
  read_plink(x, threads)
}

plink_prefixes <- function(prefix) {
  if (!is.character(prefix) || length(prefix) == 0L || anyNA(prefix)) {
    abort("argument", "`path` must be a path without .bed, but it is %s.", describe(prefix))
  }
  unique(unlist(lapply(sub("\\.(bed|bim|fam)$", "", path.expand(prefix)), function(prefix) {
    candidates <- if (file.exists(paste0(prefix, ".bed"))) prefix else by_chromosome(prefix, ".bed")
    if (length(candidates) == 0L) {
      abort(
        "file", "Cannot find %s.bed, nor one for each chromosome such as %s1.bed. %s", prefix,
        prefix,
        if (file.exists(paste0(prefix, ".pgen"))) "Run plink2 --make-bed." else "Check the path."
      )
    }
    candidates
  })))
}

# The paths <prefix><chromosome>, in order, for which a file with `ending` exists.
by_chromosome <- function(prefix, ending) {
  for (link in c("", ".", "-", "_", "chr", ".chr", "-chr", "_chr")) {
    candidates <- paste0(prefix, link, c(id_text(1:26), "X", "Y", "XY", "MT"))
    found <- candidates[file.exists(paste0(candidates, ending))]
    if (length(found) > 0L) break
  }
  found
}

# Some programs add further phenotypes to the six columns of a .fam file.
plink_text <- function(path, most) {
  file <- as_files(path, "path")
  fields <- rust(wrap__top_fields, file = file)
  if (length(fields) < 6L || length(fields) > most) {
    abort(
      "damaged", "%s has %s, but PLINK writes 6. Its first line is: %s. Write the file set again.",
      path, count_of(length(fields), "column"), enumerate(fields, 8L)
    )
  }
  file
}

# A person's ID is the one within the family, unless those repeat.
read_fam <- function(path) {
  columns <- headerless_columns(plink_text(path, Inf), 1:6, NULL)$texts
  names(columns) <- c("family", "person", "father", "mother", "sex", "phenotype")
  id <- columns$person
  list2DF(c(list(id = if (anyDuplicated(id)) paste0(columns$family, "_", id) else id), columns))
}

headerless_columns <- function(file, texts, numbers) {
  rust(
    wrap__read_headerless, file = file, texts = as.integer(texts), numbers = as.integer(numbers),
    runtime = runtime(NULL)
  )
}

# People x `rows`: allele counts, or genotypes with a missing call at the mean and unit mean square.
read_genotypes <- function(plink, rows, standardised = FALSE, threads = NULL) {
  rust(
    wrap__read_bed, bed = plink$bed, rows = as.integer(rows), standardised = standardised,
    runtime = runtime(threads)
  )
}

# Runs of variants whose genotypes take about 32 MB as numbers.
variant_blocks <- function(plink) {
  split_evenly(n_variants(plink$variants), max(1, 4e6 %/% plink$bed$people))
}

# `counts` gives the people x variants allele counts of the `rows` that it is asked for, in order.
write_plink <- function(prefix, variants, people, counts) {
  paths <- check_destination(paste0(check_string(prefix, "path"), c(".bed", ".bim", ".fam")))
  bim <- lapply(variants, function(x) replace(id_text(x), is.na(x), "0"))
  write_atomically(paths, overwrite = FALSE, function(drafts) {
    write_bed(drafts[1L], length(people), nrow(variants), counts)
    alleles <- c("effect_allele", "other_allele")
    fields <- c(bim[c("chromosome", "id")], "0", bim[c("position", alleles)])
    writeLines(do.call(paste, c(fields, sep = "\t")), drafts[2L])
    writeLines(paste(people, people, "0 0 0 -9"), drafts[3L])
  })
  read_plink(prefix)
}

write_bed <- function(path, n, n_variants, counts) {
  connection <- file(path, "wb")
  on.exit(close(connection))
  writeBin(as.raw(c(0x6c, 0x1b, 0x01)), connection)
  for (rows in split_evenly(n_variants, max(1, 4e6 %/% n))) {
    codes <- matrix(0, 4L * ceiling(n / 4), length(rows))
    codes[seq_len(n), ] <- c(3, 2, 0)[counts(rows) + 1]
    codes[is.na(codes)] <- 1
    writeBin(as.raw(crossprod(4^(0:3), matrix(codes, 4L))), connection)
  }
}

#' @rdname read_plink
#' @export
dim.epiprism_plink <- function(x) c(x$bed$people, sum(x$bed$variants))

#' @rdname read_plink
#' @export
as.data.frame.epiprism_plink <- function(x, ...) {
  cbind(variant_table(x$variants), cm = if (length(x$cm) > 0L) x$cm else 0)
}

#' @rdname read_plink
#' @export
as.matrix.epiprism_plink <- function(x, variants = NULL, ...) {
  all <- seq_len(ncol(x))
  if (!is.null(variants) && !is.atomic(variants)) {
    abort("argument", "`variants` must be IDs or row numbers, but it is %s.", describe(variants))
  }
  if (is.logical(variants) && length(variants) == ncol(x)) variants <- all[variants]
  rows <- match(
    variants %||% all, if (is.numeric(variants %||% all)) all else variant_table(x$variants)$id
  )
  if (anyNA(variants)) rows[is.na(variants)] <- NA
  if (anyNA(rows)) {
    abort(
      "argument", "The file set lacks %s: %s. It has %s, such as %s.",
      count_of(sum(is.na(rows)), "variant"), enumerate(variants[is.na(rows)]), with_commas(ncol(x)),
      describe_variants(x$variants)
    )
  }
  check_memory(12 * nrow(x) * length(rows), "The matrix of genotypes", "Ask for fewer `variants`.")
  counts <- read_genotypes(x, rows)
  storage.mode(counts) <- "integer"
  dimnames(counts) <- list(x$people$id, variant_table(x$variants, rows)$id)
  counts
}

#' @rdname read_plink
#' @export
print.epiprism_plink <- function(x, ...) {
  cat(sprintf(
    "PLINK genotypes of %s at %s, on chromosome %s\n", count_of(nrow(x), "person", "people"),
    count_of(ncol(x), "variant"),
    enumerate(chromosome_labels(sort(unique(x$variants$chromosome))), 25L)
  ))
  invisible(x)
}
