# Bioconductor's containers. None of their packages is loaded unless the user brings one.

from_container <- function(x, arg) {
  if (methods::is(x, "SummarizedExperiment")) {
    from_experiment(x, arg)
  } else if (methods::is(x, "ExpressionSet")) {
    from_assay(Biobase::exprs(x), dimnames(Biobase::exprs(x)), arg)
  } else if (methods::is(x, "DataFrame")) {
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

from_experiment <- function(x, arg) {
  # With dimnames, each assay would be renamed and so copied.
  assays <- SummarizedExperiment::assays(x, withDimnames = FALSE)
  known <- tolower(names(assays))
  named <- function(name) assays[[match(name, known)]]
  beta <- intersect(c("beta", "betas"), known)
  if (length(beta) > 0L) {
    from_assay(named(beta[1L]), dimnames(x), arg)
  } else if (all(c("meth", "unmeth") %in% known)) {
    from_signals(named("meth"), named("unmeth"), dimnames(x), arg)
  } else if (any(c("green", "red") %in% known)) {
    abort_raw_intensities(arg)
  } else if ("m" %in% known && all(known %in% c("m", "cn"))) {
    note("scale", "`%s` holds M-values (assay M), which were converted to beta values.", arg)
    from_assay(named("m"), dimnames(x), arg, scale = "m")
  } else if (length(assays) == 1L) {
    from_assay(assays[[1L]], dimnames(x), arg)
  } else {
    abort(
      "input", "`%s` has %s (%s), and none is named Beta. Pass the one to use, with assay().",
      arg, count_of(length(assays), "assay"), enumerate(names(assays) %||% "unnamed", 10L)
    )
  }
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
