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
      "barcode", "%s numbers groups of samples, such as chips or plates, so it was taken as %s.",
      name, count_of(length(unique(x[!is.na(x)])), "category", "categories")
    )
    return(factor(x, labels = id_text(sort(unique(x)))))
  }
  x
}

# Spaces around a label do not make another group, and a word such as N/A is none.
as_groups <- function(x, name, literal) {
  groups <- if (is.factor(x)) x else factor(as.vector(x))
  labels <- label_text(levels(groups))
  labels[is_missing_word(labels) & !labels %in% vocabulary$null_genotype] <- NA
  if (!identical(labels, levels(groups))) levels(groups) <- labels
  if (!literal) check_not_measured(groups, name, is.factor(x))
  groups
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

# Whether most of `text` is like 67, 1,546.17, <5, 45 years or 2019-03-02.
reads_as_measurement <- function(text) {
  number <- "^[^A-Za-z0-9]{0,4}[0-9][-0-9.,/: ]*([eE][-+]?[0-9]+)? ?[^0-9_]{0,12}([/^]\\S+)?$"
  mean(grepl(number, text, perl = TRUE, useBytes = TRUE)) > 0.7
}

# One stray word or a unit makes text of a measurement, and a model would give each value its own
# group. A factor of whole numbers, such as donors, was made so on purpose.
check_not_measured <- function(groups, name, is_factor) {
  labels <- levels(groups)[tabulate(groups, nlevels(groups)) > 0L]
  many <- length(labels) > min(10, max(4, sum(!is.na(groups)) / 2))
  if (!many || is_group_name(name)) {
    return(invisible())
  }
  whole <- all(grepl("^[0-9]+$", labels, useBytes = TRUE))
  meant <- whole && (is_factor || are_barcodes(as.double(labels)))
  if (!meant && reads_as_measurement(labels)) {
    odd <- labels[is.na(suppressWarnings(as.numeric(labels)))]
    abort(
      "design",
      paste(
        "%s looks like a measurement, but is text (%s), and would be fitted as %s. Make it",
        "numeric, without units and with NA where unknown. For groups, write factor(%s) in a",
        "formula, or start each label with a letter."
      ),
      name, enumerate(dQuote(unique(c(odd, labels)), FALSE), 3L),
      count_of(length(labels), "group"), name
    )
  }
}

# The values that are a usual code for "unknown" and lie apart from the rest: -9 or -1 beside ages,
# 9 beside 0 and 1, or 999 beside anything under 100.
missing_codes <- function(x) {
  extremes <- c(min(x, Inf, na.rm = TRUE), max(x, -Inf, na.rm = TRUE))
  codes <- if (any(extremes %in% vocabulary$missing_codes)) intersect(vocabulary$missing_codes, x)
  rest <- if (length(codes) > 0L) x[!is.na(x) & !x %in% codes]
  if (length(rest) == 0L) {
    return(numeric())
  }
  gap <- pmax(min(rest) - codes, codes - max(rest))
  span <- diff(range(rest))
  below_all <- min(rest) >= 0 & (codes <= -7 | (codes < 0 & gap > max(2, span / 2)))
  # An outlier of a continuous variable is seldom tied, or its only whole number, as -9 among z
  # scores is. So such a value need not be as far out.
  stands_out <- length(unique(rest)) > 10L &
    (tabulate(match(x, codes), length(codes)) > 1L | all(rest != round(rest)))
  # A code has no neighbours, as the 9 of a score from 0 to 9 has.
  codes[below_all | (span > 0 & gap > pmax(2, span * ifelse(stands_out, 0.4, 2)))]
}

check_missing_codes <- function(x, name) {
  codes <- missing_codes(x)
  if (length(codes) > 0L) {
    abort(
      "missing_code",
      paste(
        "%s is %s in %s, far from its other values (%s), as a code for a missing value would be.",
        "Make those NA. If they are real, rescale the variable, or write I(%s) in a formula."
      ),
      name, paste(id_text(codes), collapse = " or "), count_of(sum(x %in% codes), "sample"),
      paste(signif(range(x[!x %in% codes], na.rm = TRUE), 4L), collapse = " to "), name
    )
  }
}

# Whole numbers that samples share. Two groups give one test however they are coded.
are_group_numbers <- function(x, name) {
  if (!are_whole(x)) {
    return(FALSE)
  }
  values <- unique(x[!is.na(x)])
  length(values) < sum(!is.na(x)) &&
    (are_barcodes(values) || (length(values) > 2L && is_group_name(name)))
}

# The first value settles it for most measurements.
are_whole <- function(x) {
  is.integer(x) || (!isTRUE(x[1L] != trunc(x[1L])) && all(x == trunc(x), na.rm = TRUE))
}

# Illumina's are whole numbers of 10 or 12 digits. Counts per litre end in zeros.
are_barcodes <- function(x) all(x >= 1e9 & x < 1e13) && any(x %% 1e4 != 0)

# By the last word, so Sample_Plate and plateID are groups, but platelets and age_donor are not.
is_group_name <- function(name) {
  ending <- "(?i)[^a-z]*(id|no|nr|num|number|code)?[^a-z]*$"
  stem <- sub(ending, "", name, perl = TRUE, useBytes = TRUE)
  last <- sub("^.*([^A-Za-z]|[a-z](?=[A-Z]))", "", c(name, stem), perl = TRUE, useBytes = TRUE)
  if (!any(has_role(c(stem, last), "group"))) {
    return(FALSE)
  }
  words <- name_words(gsub("([a-z])([A-Z])", "\\1 \\2", name, perl = TRUE, useBytes = TRUE))
  !any(strsplit(words, " ", fixed = TRUE)[[1L]] %in% vocabulary$measure)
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
