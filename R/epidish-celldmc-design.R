# From the phenotype, fractions and covariates of CellDMC() to its design.

# The design has the fractions, then their products with each column of the phenotype, then the
# covariates. So a covariate that repeats the phenotype is dropped, and never a tested term.
interaction_model <- function(data, phenotype, fractions, covariates) {
  data$published <- TRUE
  check_distinct_samples(data)
  data <- with_names_of(data, list(fractions, phenotype, covariates))
  if (is.atomic(phenotype) && is.null(own_names(phenotype, data))) data$unnamed <- "pheno.v"
  fractions <- check_model_fractions(as_fractions(fractions, "frac.m", data), data)
  coded <- code_phenotype(as_phenotype(phenotype, data), ncol(fractions))
  covariates <- covariate_model(covariates, c(data, same_sheet = TRUE))
  samples <- complete_samples(list(cov.mod = cbind(0, covariates)), data)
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
  x <- as_variable(sample_values(x, data, "pheno.v"), "`pheno.v`")
  unknown <- is.na(x)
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
  if (length(unique(x)) > 2L && !is.factor(x)) {
    return(cbind(as.double(x)))
  }
  x <- factor(x)
  levels <- levels(x)
  if (length(levels) == 1L) {
    abort("design", "`pheno.v` is %s for every sample, so there is nothing to compare.", levels)
  }
  if (length(levels) == 2L) {
    note("contrast", "Effects are for `pheno.v` of %s minus %s.", levels[2L], levels[1L])
    return(cbind(as.integer(x) - 1))
  }
  if (length(levels) * n_types >= length(x)) {
    abort(
      "design",
      paste(
        "`pheno.v` has %s (%s), too many for %s and %s. If it is a measurement, pass it as",
        "numbers; otherwise merge levels or cell types."
      ),
      count_of(length(levels), "level"), enumerate(levels), count_of(length(x), "sample"),
      count_of(n_types, "cell type")
    )
  }
  warn(
    "contrast",
    paste(
      "`pheno.v` has %s (%s). All are in the model, but only %s minus %s is reported. To choose,",
      "pass factor(pheno.v, levels = ) with the reference first and the level to test second."
    ),
    count_of(length(levels), "level"), enumerate(levels), levels[2L], levels[1L]
  )
  as_design(list2DF(list(pheno.v = x)), intercept = FALSE)
}

# A double matrix in the order of the samples, without an intercept.
covariate_model <- function(x, data) {
  if (is.null(x)) {
    return(matrix(0, data$n_samples, 0L))
  }
  table <- sample_variables(x, data, "cov.mod")
  # EpiDISH fits a slope on numbered batches in a model matrix, and its numbers are kept.
  is_batch <- function(x, name) {
    is.numeric(x) && are_group_numbers(x, name) && !are_barcodes(x[!is.na(x)])
  }
  is_coded <- is.matrix(x) || (length(table) > 0L && all(table[[1L]] %in% 1))
  slopes <- is_coded & as.logical(Map(is_batch, table, names(table)))
  if (any(slopes)) {
    warn(
      "slope",
      "`cov.mod` has numbered groups, fitted as a slope as in EpiDISH: %s. Use factor() on them.",
      enumerate(names(table)[slopes])
    )
  }
  without_intercept(as_design(as_variables(table, literal = slopes), intercept = FALSE))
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

# `examined` says which columns are kept, and which types have an estimate.
check_interaction_model <- function(model, examined) {
  if (nrow(model$design) <= length(examined$kept)) {
    (if (any(examined$estimable)) warn else abort)(
      "design",
      paste(
        "The model has %s, so its tests need more samples than %s. There are no standard errors,",
        "p-values or calls. Merge cell types, or drop covariates."
      ),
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
