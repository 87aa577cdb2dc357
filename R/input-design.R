# The one door for traits and covariates: each becomes numbers or groups here, and then a design.

most_levels <- 2000L

# A double vector or a factor, with NA for whatever is blank or infinite. `name` is the variable's.
# With `literal`, the user has said which of the two it is, as by I() or factor() in a formula.
as_variable <- function(x, name, literal = FALSE) {
  x <- without_integer64(x)
  if (is_label(x) || is.logical(x)) {
    return(as_groups(x, name, literal))
  }
  is_plain <- is.numeric(x) && !literal
  x <- as.double(x)
  x[!is.finite(x)] <- NA
  if (any(abs(x) > 1e100, na.rm = TRUE)) {
    abort("nonfinite", "%s has values beyond 1e100. Make them NA, or rescale it.", name)
  }
  if (is_plain) check_missing_codes(x, name)
  if (is_plain && are_group_numbers(x, name)) {
    note(
      "barcode",
      paste(
        "%s numbers groups of samples, such as chips or plates, so it was taken as %s. For a",
        "slope, write I(%s) in a formula."
      ),
      name, count_of(length(unique(x[!is.na(x)])), "category", "categories"), name
    )
    return(check_whole_barcodes(factor(x, labels = id_text(sort(unique(x)))), name))
  }
  x
}

# Spaces around a label do not make another group, and a word such as N/A is none.
as_groups <- function(x, name, literal) {
  groups <- if (is.factor(x)) x else factor(as.vector(x))
  labels <- label_text(levels(groups))
  labels[is_missing_label(labels)] <- NA
  if (!literal) labels <- in_one_case(labels, name)
  if (!identical(labels, levels(groups))) levels(groups) <- labels
  if (!literal) check_not_measured(groups, name, is.factor(x))
  check_whole_barcodes(groups, name)
}

# null is missing beside case and control, but a group beside a genotype or a single other label.
is_missing_label <- function(labels) {
  missing <- is_missing_word(labels)
  null <- labels %in% c("null", "Null")
  others <- if (any(null)) unique(labels[!missing])
  missing & !(null & (length(others) == 1L || any(has_role(others, "genotype"))))
}

# Trimmed text, with NA for a blank.
label_text <- function(x) {
  distinct <- unique(x)
  text <- replace(id_text(distinct), is.na(distinct), NA)
  padded <- grepl("^[^!-~]|[^!-~]$", text, perl = TRUE, useBytes = TRUE)
  text[padded] <- trimws(text[padded], whitespace = "[\\h\\v]")
  text[!nzchar(text)] <- NA
  if (identical(text, distinct)) unname(x) else text[match(x, distinct)]
}

# A table from sample_variables(), with each column as doubles or a factor.
as_variables <- function(table, literal = FALSE) {
  list2DF(Map(as_variable, table, names(table), literal), nrow(table))
}

# The covariates of the samples of `data`, from whatever as_samples() takes, or from NULL.
as_covariates <- function(...) as_variables(covariate_columns(...))

covariate_columns <- function(x, data, arg) {
  if (is.null(x)) list2DF(nrow = data$n_samples) else sample_variables(x, data, arg, "covariate")
}

complete_rows <- function(table) Reduce(`&`, lapply(table, Negate(is.na)), rep(TRUE, nrow(table)))

# The numbers of the `chosen` samples that have every variable of a list.
complete_samples <- function(values, data, chosen = rep(TRUE, data$n_samples)) {
  lacking <- lapply(values, function(x) chosen & !stats::complete.cases(x))
  incomplete <- Reduce(`|`, lacking, FALSE)
  counts <- Filter(identity, vapply(lacking, sum, 0L))
  causes <- enumerate(sprintf("%s in %s", names(counts), with_commas(counts)))
  if (all(incomplete[chosen] %in% TRUE)) {
    abort("missing", "Every sample lacks a variable (%s). Drop the one at fault.", causes)
  }
  if (any(incomplete)) {
    note(
      "missing", "Left out %s with a missing or infinite variable (%s): %s.",
      count_of(sum(incomplete), "sample"), causes, enumerate(labels_at(data$samples, incomplete))
    )
  }
  which(chosen & !incomplete, useNames = FALSE)
}

# The columns of a model for some `rows` of such a table: numbers as they are, and for groups a 0/1
# column for each level but the first, whatever options("contrasts") says.
as_design <- function(table, rows = TRUE, intercept = TRUE) {
  count <- length(seq_len(nrow(table))[rows])
  variables <- lapply(table, function(x) if (is.numeric(x)) x[rows] else factor(x[rows]))
  widths <- vapply(variables, nlevels, 0L)
  check_design_size(count, 1 + sum(pmax(widths, 1L)))
  if (any(widths > most_levels)) {
    abort(
      "limit", "The covariate %s has %s; the limit is %s. Make it numeric, or drop it.",
      names(which.max(widths)), count_of(max(widths), "category", "categories"),
      with_commas(most_levels)
    )
  }
  blocks <- Map(function(x, name) {
    if (nlevels(x) < 2L) {
      return(matrix(as.double(x), dimnames = list(NULL, name)))
    }
    columns <- outer(as.integer(x), 2:nlevels(x), `==`) + 0
    structure(columns, dimnames = list(NULL, paste0(name, levels(x)[-1L])))
  }, variables, names(table))
  ones <- matrix(1, count, intercept, dimnames = list(NULL, if (intercept) "(Intercept)"))
  check_finite_design(do.call(cbind, c(list(ones), unname(blocks))))
}

# The same without its constant and collinear columns, which the attribute `dropped` names.
full_rank_design <- function(table, rows = TRUE) {
  design <- as_design(table, rows)
  kept <- independent_columns(design)
  structure(design[, kept, drop = FALSE], dropped = colnames(design)[-kept])
}

# A column whose squares overflow would pass for one that is collinear with the others.
check_finite_design <- function(design) {
  huge <- is.infinite(colSums(design^2, na.rm = TRUE))
  if (any(huge)) {
    abort(
      "design", "The model has values too large to fit in %s: %s. Check for codes in place of NA.",
      count_of(sum(huge), "column"), enumerate(labels_at(colnames(design), huge))
    )
  }
  design
}
