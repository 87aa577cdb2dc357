# Bioconductor's containers. None of their packages is loaded unless the user brings one.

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
check_assay <- function(assay, assays, x, arg) {
  if (is.null(assay) || (is.null(assays) && inherits(assay, "AsIs"))) {
    return(NULL)
  }
  if (is.null(assays)) {
    abort("argument", "`%s` is %s, which has no assays. Leave `assay` out.", arg, describe(x))
  }
  assay <- unclass(assay)
  number <- match(assay, if (is.numeric(assay)) seq_along(assays) else names(assays))
  if (length(number) != 1L || is.na(number)) {
    abort(
      "argument", "`assay` must be one of the assays of `%s` (%s), but it is %s.",
      arg, enumerate(names(assays) %||% seq_along(assays), 10L), describe(assay)
    )
  }
  number
}

from_container <- function(x, arg) {
  if (methods::is(x, "DataFrame")) {
    from_table(as.data.frame(x, optional = TRUE), arg)
  } else if (length(dim(x)) == 2L) {
    from_assay(x, dimnames(x), arg)
  } else {
    from_matrix(x, arg)
  }
}

from_assay <- function(assay, dimnames, arg, scale = "auto") {
  values <- if (is.matrix(assay) && is.double(assay)) assay else on_demand(assay)
  data <- new_methylation(values, dim(assay), dimnames, arg, scale)
  if (methods::is(assay, "DelayedArray")) data$chunk_rows <- DelayedArray::chunkdim(assay)[1L]
  data
}

from_assays <- function(x, assays, assay, arg, want) {
  known <- lower_case(names(assays) %||% character(length(assays)))
  named <- function(name) assays[[match(name, known)]]
  chosen <- c(assay, which(known %in% c("beta", "betas")))
  if (length(chosen) == 0L) {
    if (all(c("meth", "unmeth") %in% known)) {
      return(from_signals(named("meth"), named("unmeth"), dimnames(x), arg))
    }
    if (any(c("green", "red") %in% known)) abort_raw_intensities(arg)
    chosen <- if ("exprs" %in% known) which(known == "exprs") else which(known != "cn")
    if (length(chosen) != 1L) {
      abort(
        "input", "`%s` has %s (%s), and none is named Beta. Name the one to use as `assay`.",
        arg, count_of(length(assays), "assay"), enumerate(names(assays) %||% "unnamed", 10L)
      )
    }
  }
  converts <- known[chosen[1L]] == "m" && want == "beta"
  if (converts) {
    note("scale", "`%s` holds M-values (assay M), which were converted to beta values.", arg)
  }
  from_assay(assays[[chosen[1L]]], dimnames(x), arg, if (converts) "m" else "auto")
}

from_signals <- function(methylated, unmethylated, dimnames, arg) {
  data <- from_assay(methylated, dimnames, arg)
  read_methylated <- on_demand(methylated)
  read_unmethylated <- on_demand(unmethylated)
  data$values <- function(rows) {
    signal <- read_methylated(rows)
    signal / (signal + read_unmethylated(rows))
  }
  data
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
  } else if (methods::is(x, "ExpressionSet")) {
    Biobase::pData(x)
  } else if (is_path(x) && suppressMessages(as_table(x, "x"))$is_series) {
    sample_frame(x, "x")
  }
}
