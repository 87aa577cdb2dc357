# Beta values, for the methods that need them. Each sample is judged alone, so that it gets the same
# result in any batch: percentages are converted, and codes become missing values.

# "beta", "percent" or "other" for each column of `values`, or NA where it has none.
sample_scales <- function(values, summary, data) {
  scales <- scale_of(summary)
  declared <- !data$scale %in% c("auto", "unchecked")
  if (declared) scales[!is.na(scales) & is_near_unit(summary)] <- "beta"
  for (j in which(scales == "percent")) {
    column <- if (is.list(values)) values[[j]] else values[, j]
    if (is_counts(column, summary[j, , drop = FALSE])) scales[j] <- "other"
  }
  scales
}

# Stops if a sample is on no known scale; if that is `tolerated`, only if half of them are.
require_betas <- function(scales, summary, data, tolerated = FALSE, names = data$samples) {
  other <- which(scales == "other")
  if (length(other) >= max(1, tolerated * sum(!is.na(scales)) / 2)) {
    abort(
      "scale",
      paste(
        "Beta values are needed, but `%s` ranges from %s in %s (%s). For M-values, add scale =",
        "\"m\", and for percentages scale = \"percent\". Residuals, z-scores and counts of reads",
        "will not do: use the beta values that they came from."
      ),
      data$arg, describe_range(summary[other, , drop = FALSE]), count_of(length(other), "sample"),
      enumerate(labels_at(names, other), 3L)
    )
  }
  scales
}

# `values`, a matrix or a list of columns, as beta values; the caller's own if they need no change.
as_beta_values <- function(values, summary, scales, arg, names = colnames(values)) {
  percent <- scales %in% "percent"
  strayed <- which(holds_strays(summary, scales))
  if (is.list(values) && any(percent, strayed > 0L)) values <- do.call(cbind, unname(values))
  if (length(strayed) > 0L) {
    some <- values[, strayed, drop = FALSE]
    stray <- which(ifelse(percent[strayed][col(some)], is_code(some, "percent"), is_stray(some)))
    warn(
      "range", "`%s` has %s far outside [0, 1], such as %g, in %s. They were treated as missing.",
      arg, count_of(length(stray), "value"), some[stray[1L]], enumerate(labels_at(names, strayed))
    )
    values[, strayed] <- replace(some, stray, NA)
  }
  if (!any(percent)) {
    return(values)
  }
  note(
    "scale", "`%s` holds percentages in %s, which were divided by 100.",
    arg, count_of(sum(percent), "sample")
  )
  values / if (all(percent)) 100 else rep(ifelse(percent, 100, 1), each = nrow(values))
}

holds_strays <- function(summary, scales) {
  (scales %in% "beta" & has_strays(summary)) |
    (scales %in% "percent" & is_code(summary[, "min"], "percent"))
}

# The markers of a model. A sample that is on no known scale is missing throughout.
scoring_betas <- function(values, data) {
  summary <- summarise_columns(values)
  report_infinite(summary, colnames(values), data$arg)
  scales <- sample_scales(values, summary, data)
  other <- which(require_betas(scales, summary, data, TRUE, colnames(values)) == "other")
  if (length(other) > 0L) {
    warn(
      "scale", "`%s` does not hold beta values in %s (%s), whose scores are NA.",
      data$arg, count_of(length(other), "sample"), enumerate(labels_at(colnames(values), other))
    )
    values[, other] <- NA
  }
  as_beta_values(values, summary, scales, data$arg)
}

report_infinite <- function(summary, samples, arg) {
  infinite <- summary[, "infinite"]
  if (any(infinite > 0)) {
    warn(
      "infinite", "`%s` has %s at markers, in %s. They were treated as missing.",
      arg, count_of(sum(infinite), "infinite value"), enumerate(labels_at(samples, infinite > 0))
    )
  }
}

# All of `data` as beta values. Beta values in memory stay where they are. Other data are converted
# as they are read, and a sample keeps the scale of the first values that were read of it.
beta_source <- function(data) {
  scales <- rep(NA_character_, data$n_samples)
  if (is_usable_as_stored(data)) {
    summary <- summarise_columns(data$values)
    scales <- require_betas(sample_scales(data$values, summary, data), summary, data)
    if (!any(has_strays(summary))) {
      return(replace(data, "scale", "beta"))
    }
  }
  told <- c(percent = FALSE, stray = FALSE)
  read <- function(rows, columns = NULL) {
    values <- read_rows(data, rows, columns)
    columns <- columns %||% seq_along(scales)
    summary <- summarise_columns(values)
    if (anyNA(scales[columns])) {
      found <- ifelse(is.na(scales[columns]), sample_scales(values, summary, data), scales[columns])
      names <- labels_at(data$samples, columns)
      scales[columns] <<- require_betas(found, summary, data, names = names)
    }
    seen <- c(any(scales[columns] %in% "percent"), any(holds_strays(summary, scales[columns])))
    report_conversion(seen & !told, data$arg)
    told <<- told | seen
    suppressMessages(suppressWarnings(as_beta_values(values, summary, scales[columns], data$arg)))
  }
  replace(reread(data, read, seq_len(data$n_probes)), "scale", "beta")
}

# A block cannot tell how many samples of the whole are concerned.
report_conversion <- function(seen, arg) {
  if (seen[1L]) note("scale", "`%s` holds percentages, which were divided by 100.", arg)
  if (seen[2L]) warn("range", "`%s` has values far outside [0, 1], taken as missing.", arg)
}
