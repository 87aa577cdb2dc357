# From the phenotype, fractions and covariates of CellDMC() to its design.

# The design has the fractions, then their products with each column of the phenotype, then the
# covariates. So a covariate that repeats the phenotype is dropped, and never a tested term.
interaction_model <- function(data, phenotype, fractions, covariates) {
  fractions <- as_fractions(fractions, "frac.m")
  # Where the data do not name the samples, the other inputs must still agree with each other.
  if (is.null(data$samples) && nrow(fractions) == data$n_samples) {
    data$samples <- rownames(fractions)
  }
  fractions <- check_model_fractions(align_samples(fractions, data, "frac.m"), data)
  coded <- code_phenotype(as_phenotype(phenotype, data), ncol(fractions))
  covariates <- as_covariates(covariates, data)
  samples <- samples_with_covariates(covariates, data)
  check_design_size(data$n_samples, ncol(fractions) * (1 + ncol(coded)) + ncol(covariates))
  products <- lapply(seq_len(ncol(coded)), function(level) fractions * coded[, level])
  design <- do.call(cbind, c(list(fractions), products, list(covariates)))
  check_finite_design(design[samples, , drop = FALSE])
  list(
    design = design[samples, , drop = FALSE], samples = samples, types = colnames(fractions),
    terms = ncol(fractions) + seq_len(ncol(fractions)), protected = ncol(design) - ncol(covariates)
  )
}

check_model_fractions <- function(fractions, data) {
  if (ncol(fractions) < 2L) {
    abort("design", "`frac.m` has one cell type, and at least two are needed. Give every type.")
  }
  unknown <- !is.finite(rowSums(fractions))
  if (any(unknown)) {
    abort(
      "missing", "`frac.m` has missing fractions for %s: %s. Remove them from every input.",
      count_of(sum(unknown), "sample"), enumerate(labels_at(data$samples, unknown))
    )
  }
  total <- stats::median(rowSums(check_not_percent(fractions, "frac.m")))
  if (abs(total - 1) > 0.1) {
    warn(
      "fraction_sum",
      paste(
        "The median row of `frac.m` sums to %.3g. The model has no intercept, so its tests are",
        "sound only if the rows sum to about 1: give every cell type, once."
      ),
      total
    )
  }
  without_dust(fractions)
}

# A vector without missing values, in the order of the samples.
as_phenotype <- function(x, data) {
  if (length(dim(x)) == 2L) {
    x <- as_sample_table(x, data, "pheno.v")
    if (ncol(x) == 1L) x <- x[[1L]]
  } else if (is.atomic(x) && !is.null(x)) {
    x <- align_samples(x, data, "pheno.v")
  }
  if (!is.atomic(x) || is.null(x)) {
    abort("argument", "`pheno.v` must hold one value for each sample, but it is %s.", describe(x))
  }
  unknown <- if (is.numeric(x)) !is.finite(x) else is.na(x) | !nzchar(trimws(x))
  if (any(unknown)) {
    abort(
      "missing", "`pheno.v` is missing for %s: %s. Remove them from every input.",
      count_of(sum(unknown), "sample"), enumerate(labels_at(data$samples, unknown))
    )
  }
  x
}

# A matrix whose first column is the one to test.
code_phenotype <- function(x, n_types) {
  if (length(unique(x)) > 2L && !is.factor(x) && !is.character(x)) {
    return(cbind(as.double(x)))
  }
  x <- factor(x)
  levels <- levels(x)
  if (length(levels) == 1L) {
    abort("design", "`pheno.v` is %s for every sample, so there is nothing to compare.", levels)
  }
  if (length(levels) == 2L) {
    note("contrast", "Effects are for `pheno.v` of %s minus %s.", levels[2L], levels[1L])
  } else if (length(levels) * n_types >= length(x)) {
    abort(
      "design",
      paste(
        "`pheno.v` has %s (%s), too many for %s and %s. If it is a measurement, pass it as",
        "numbers; otherwise merge levels or cell types."
      ),
      count_of(length(levels), "level"), enumerate(levels), count_of(length(x), "sample"),
      count_of(n_types, "cell type")
    )
  } else {
    warn(
      "contrast",
      paste(
        "`pheno.v` has %s (%s). All are in the model, but only %s minus %s is reported. To choose,",
        "pass factor(pheno.v, levels = ) with the reference first and the level to test second."
      ),
      count_of(length(levels), "level"), enumerate(levels), levels[2L], levels[1L]
    )
  }
  indicators(x)
}

# A 0/1 column for each level but the first, whatever options("contrasts") says.
indicators <- function(x, prefix = "") {
  check_design_size(length(x), nlevels(x))
  columns <- outer(as.integer(x), seq_len(nlevels(x))[-1L], "==") + 0
  colnames(columns) <- paste0(prefix, levels(x))[-1L]
  columns
}

# A plain data frame in the order of the samples, without the columns that only name them.
as_sample_table <- function(x, data, arg) {
  x <- as.data.frame(x, optional = TRUE)
  id <- which(is_sample_id_name(names(x)))[1L]
  if (!is.na(id) && ncol(x) > 1L) x[[id]] <- id_text(x[[id]])
  x <- align_samples(x, data, arg)
  names_samples <- function(column) {
    is_id(column) ||
      (is.numeric(column) && identical(make.names(id_text(column)), make.names(data$samples)))
  }
  if (ncol(x) > 1L) x[!vapply(x, names_samples, NA)] else x
}

# A double matrix in the order of the samples, without an intercept.
as_covariates <- function(x, data) {
  if (is.null(x)) {
    return(matrix(0, data$n_samples, 0L))
  }
  if (is.atomic(x) && length(dim(x)) < 2L) {
    x <- covariate_columns(align_samples(x, data, "cov.mod"), "cov.mod")
  } else if (is.matrix(x) && (is.numeric(x) || is.logical(x))) {
    x <- align_samples(x, data, "cov.mod") + 0
  } else if (is.data.frame(x) || methods::is(x, "DataFrame")) {
    table <- as_sample_table(x, data, "cov.mod")
    parts <- unname(Map(covariate_columns, table, names(table)))
    x <- do.call(cbind, c(list(as_covariates(NULL, data)), parts))
  } else {
    abort(
      "argument", "`cov.mod` must be a numeric matrix, as from model.matrix(), but it is %s.",
      describe(x)
    )
  }
  colnames(x) <- labels_at(colnames(x), seq_len(ncol(x)))[seq_len(ncol(x))]
  without_intercept(x)
}

covariate_columns <- function(x, name) {
  if (is.list(x)) abort("argument", "The covariate %s in `cov.mod` is a list. Give a vector.", name)
  if (is.factor(x) || is.character(x)) {
    return(indicators(factor(x), name))
  }
  matrix(
    as.double(x), NROW(x), dimnames = list(NULL, paste0(name, character(NCOL(x)), colnames(x)))
  )
}

without_intercept <- function(x) {
  if (ncol(x) == 0L) {
    return(x)
  }
  if (length(unique(x[!is.na(x[, 1L]), 1L])) == 1L) {
    return(x[, -1L, drop = FALSE])
  }
  warn(
    "intercept",
    paste(
      "`cov.mod` does not start with an intercept, so all of it was used. EpiDISH would have",
      "discarded its first column (%s). Build it with model.matrix() for the same result in both."
    ),
    colnames(x)[1L]
  )
  x
}

samples_with_covariates <- function(covariates, data) {
  unknown <- !is.finite(rowSums(covariates))
  if (all(unknown)) {
    abort(
      "missing", "Every sample has a missing value in `cov.mod`. Remove the covariate at fault."
    )
  }
  if (any(unknown)) {
    note(
      "missing", "Left out %s with a missing value in `cov.mod`: %s.",
      count_of(sum(unknown), "sample"), enumerate(labels_at(data$samples, unknown))
    )
  }
  which(!unknown, useNames = FALSE)
}

# `examined` says which columns are kept, and which types have an estimate.
check_interaction_model <- function(model, examined) {
  if (nrow(model$design) <= length(examined$kept)) {
    abort(
      "design",
      "The model has %s, so it needs more samples than %s. Merge cell types, or drop covariates.",
      count_of(ncol(model$design), "coefficient"), with_commas(nrow(model$design))
    )
  }
  untestable <- model$types[!examined$estimable]
  reason <- "absent in a whole group, or in fixed proportion to other types"
  if (!any(examined$estimable)) {
    abort(
      "design",
      paste(
        "No cell type can be tested: each is %s. Check that the fractions vary, and that each",
        "group of `pheno.v` has at least %s."
      ),
      reason, count_of(length(model$types), "sample")
    )
  }
  if (length(untestable) > 0L) {
    warn(
      "untestable",
      "Cannot test %s (%s): %s. The results are NA; merging with a related type helps.",
      count_of(length(untestable), "cell type"), enumerate(untestable, 20L), reason
    )
  }
  aliased <- setdiff(seq_len(ncol(model$design))[-seq_len(model$protected)], examined$kept)
  if (length(aliased) > 0L) {
    note(
      "aliased", "Dropped %s of `cov.mod` that the rest of the model already holds: %s.",
      count_of(length(aliased), "column"), enumerate(colnames(model$design)[aliased])
    )
  }
}
