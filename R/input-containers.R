# Bioconductor's containers. None of their packages is loaded unless the user brings one.

# An object that was saved elsewhere can have a class from a package that is not installed here.
check_class_package <- function(x, arg) {
  if (!methods::isClass(class(x)[1L])) {
    check_installed(attr(class(x), "package"), sprintf("to read `%s`, a %s", arg, class(x)[1L]))
  }
}

# The list of a container's assays, or NULL for data of another kind.
assays_of <- function(x) {
  if (!isS4(x)) {
    NULL
  } else if (methods::is(x, "SummarizedExperiment")) {
    # With dimnames, each assay would be renamed and so copied.
    as.list(SummarizedExperiment::assays(x, withDimnames = FALSE))
  } else if (methods::is(x, "eSet")) {
    as.list(Biobase::assayData(x))[Biobase::assayDataElementNames(x)]
  }
}

# The `assay` of `x`, for further data in the same call, which may be a plain matrix.
where_present <- function(assay) if (!is.null(assay)) I(assay)

# The number of the assay asked for, or NULL.
check_assay <- function(assay, assays, arg) {
  if (is.null(assay)) {
    return(NULL)
  }
  is_optional <- inherits(assay, "AsIs")
  assay <- (if (is.numeric(assay)) check_count else check_string)(unclass(assay), "assay")
  if (is.null(assays)) {
    if (!is_optional) abort("argument", "`%s` has no assays. Leave `assay` out.", arg)
    return(NULL)
  }
  number <- match(assay, if (is.numeric(assay)) seq_along(assays) else names(assays))
  if (is.na(number)) {
    abort(
      "argument", "`assay` must be one of the assays of `%s` (%s), but it is %s.",
      arg, enumerate(names(assays) %||% seq_along(assays), 10L), describe(assay)
    )
  }
  number
}

from_container <- function(x, assays, assay, arg, want, probes, positions) {
  plain <- plain_names(names(assays) %||% character(length(assays)))
  at <- lapply(vocabulary$assays, function(known) utils::head(which(plain %in% known), 1L))
  has <- function(...) all(lengths(at[c(...)]) > 0L)
  chosen <- c(assay, at$beta, if (methods::is(x, "eSet")) at$exprs)[1L]
  if (is.na(chosen)) {
    if (has("m", "coverage")) {
      return(from_counts(assays[[at$m]], assays[[at$coverage]], x, arg, probes, positions))
    }
    if (has("methylated", "unmethylated")) {
      read <- on_demand(assays[[at$methylated]], assays[[at$unmethylated]], combine = signal_share)
      return(new_methylation(read, dim(assays[[at$methylated]]), container_names(x), arg))
    }
    if (has("raw")) abort_raw_intensities(arg)
    chosen <- setdiff(seq_along(assays), if (has("m")) at$copy_number)
  }
  check_chosen_assay(chosen, assays, if (has("coverage")) c(at$m, at$coverage), arg)
  converts <- chosen %in% at$m && want == "beta"
  if (converts) {
    note("scale", "`%s` holds M-values (assay M), which were converted to beta values.", arg)
  }
  from_matrix(assays[[chosen]], arg, container_names(x), if (converts) "m" else "auto")
}

signal_share <- function(methylated, unmethylated) methylated / (methylated + unmethylated)

# The assays at the places `counts` hold numbers of reads.
check_chosen_assay <- function(chosen, assays, counts, arg) {
  if (length(chosen) != 1L) {
    abort(
      "input", "`%s` has %s (%s), and none is named Beta. Choose one with `assay`, or assay().",
      arg, count_of(length(assays), "assay"), enumerate(names(assays) %||% "unnamed", 10L)
    )
  }
  if (chosen %in% counts) {
    abort(
      "input", "The assay %s of `%s` counts reads. Leave `assay` out, to use beta values: M / Cov.",
      names(assays)[chosen], arg
    )
  }
}

# Rows without names are named by any probe IDs in their annotation, or else by position.
container_names <- function(x) {
  names <- reading_disk(dimnames(x))
  rows <- names[[1L]]
  if (is.null(rows) && methods::is(x, "SummarizedExperiment")) {
    ranges <- own_ranges(x)
    rows <- annotated_probes(x) %||% if (!is.null(ranges)) range_names(ranges)
  }
  list(rows, names[[2L]])
}

annotated_probes <- function(x) {
  is_probes <- function(column) is.atomic(column) && look_like_probes(column)
  ids <- Find(is_probes, as.list(SummarizedExperiment::rowData(x)))
  if (!is.null(ids)) as.character(ids)
}

# The GRanges of the rows of a SummarizedExperiment, or NULL.
own_ranges <- function(x) {
  ranges <- if (methods::is(x, "RangedSummarizedExperiment")) SummarizedExperiment::rowRanges(x)
  if (methods::is(ranges, "GenomicRanges")) ranges
}

# "chr1:15865" for a base, and "chr1:15865-15900" for more.
range_names <- function(ranges) {
  chromosome <- as.character(GenomicRanges::seqnames(ranges))
  names <- sprintf("%s:%d", chromosome, GenomicRanges::start(ranges))
  wide <- which(GenomicRanges::width(ranges) > 1L)
  replace(names, wide, sprintf("%s-%d", names[wide], GenomicRanges::end(ranges)[wide]))
}

abort_raw_intensities <- function(arg) {
  abort(
    "input",
    paste(
      "`%s` holds raw intensities, which need preprocessing first. Get beta values with",
      "minfi::preprocessNoob() and getBeta(), or with sesame::openSesame()."
    ),
    arg
  )
}

# The samples' table that a Bioconductor container or a GEO series matrix holds, or NULL.
own_sample_table <- function(x) {
  if (methods::is(x, "SummarizedExperiment")) {
    SummarizedExperiment::colData(x)
  } else if (methods::is(x, "eSet") || methods::is(x, "AnnotatedDataFrame")) {
    Biobase::pData(x)
  } else if (is_path(x) && suppressMessages(as_table(x, "x"))$is_series) {
    sample_frame(x, "x")
  }
}
