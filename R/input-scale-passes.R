# The scale of data that a genome-wide pass takes as they are. Any one scale will do, but a mixture
# of scales or a code such as -999 would pass for an effect. The pass gives the range of all values
# and a few whole rows, so the check reads nothing of its own.

# At most 256 rows, in runs that lie evenly through the data.
watched_rows <- function(data) {
  if (data$n_probes <= 256L) {
    return(seq_len(data$n_probes))
  }
  rep(as.integer(0:31 * (data$n_probes - 8) / 31), each = 8L) + 1:8
}

# "beta", "percent", "m" or "other", for `samples` of `data`, whose range is `limits`. `values` are
# the watched rows, or NULL for data in memory.
check_scales <- function(values, limits, data, samples) {
  if (data$scale == "unchecked") {
    return("other")
  }
  if (limits[1L] >= 0 && limits[2L] <= 1) {
    return("beta")
  }
  values <- (values %||% read_rows(data, watched_rows(data)))[, samples, drop = FALSE]
  # With a code such as 999 among them, M-values and percentages would not be known as such.
  values[is_code(values, "m")] <- NA
  summary <- summarise_columns(values)
  refuse_mixture(values, summary, labels_at(data$samples, samples), data$arg)
  values <- values[, unique(round(seq(1, length(samples), length.out = 48L))), drop = FALSE]
  known <- values[is.finite(values)]
  # Single cells have only 0 and 1, beside any code.
  is_beta <- holds_betas(known) || limits[2L] == 1 && all(known %in% c(0, limits))
  scale <- if (is_beta) "beta" else unbounded_scale(values, pooled(summary))
  # Batch correction may pass the limits of is_stray(), but never these.
  far <- scale == "beta" & (limits <= -1 | limits > 2)
  codes <- limits[far | is_code(limits, scale)]
  refuse_codes(codes, sprintf("`%s`", data$arg), place_of(codes[1L], data, samples))
  if (scale == "other" && limits[1L] >= 0) warn_counts(known, limits[2L], data)
  scale
}

# Such as " at cg00000029 in S1". Data that are read on demand would need another pass to tell.
place_of <- function(value, data, samples) {
  for (j in if (is_usable_as_stored(data)) samples) {
    row <- match(value, if (is.list(data$values)) data$values[[j]] else data$values[, j])
    if (!is.na(row)) {
      return(sprintf(" at %s in %s", labels_at(data$probes, row), labels_at(data$samples, j)))
    }
  }
  ""
}

# Whether these are beta values, but for whole numbers, which may be codes. Expression that lies
# mostly under 1 has a tail of other values, residuals are often negative, and counts are all whole.
holds_betas <- function(values) {
  values <- values[values != round(values)]
  length(values) >= 10L && mean(is_stray(values)) <= 0.002 && mean(values < 0) < 0.2
}

# M-values differ from residuals and z-scores in that each probe has a level of its own.
unbounded_scale <- function(values, summary) {
  levels <- rowMeans(replace(values, is.infinite(values), NA), na.rm = TRUE)
  if (identical(scale_of(summary), "percent") && !is_counts(values, summary)) {
    "percent"
  } else if (any(levels < -1, na.rm = TRUE) && all(abs(levels) < 12, na.rm = TRUE)) {
    "m"
  } else {
    "other"
  }
}

# Stops where the samples fall into two groups, on two scales.
refuse_mixture <- function(values, summary, names, arg) {
  plain <- beta_samples(values, summary)
  scale <- "beta values"
  far <- which(is_far_from_beta(summary))
  if (nrow(values) < 10L) {
    # So few probes show only a plain split: each sample reaches 0.2 to 1, or 100 times that.
    top <- summary[, "max"]
    plain <- summary[, "min"] >= 0 & top > 0.2 & top < 1
    far <- which(top > 20)
    sizes <- c(sum(plain), length(far))
    # Percentages at an unmethylated probe lie on both sides of 1.
    is_split <- sum(sizes) >= 0.9 * sum(is.finite(top)) && !any(top > 1 & top < 5)
    if (min(sizes) < 3L || !is_split) far <- NULL
  } else if (!any(plain)) {
    judged <- summary[, "finite"] >= 10
    plain <- judged & summary[, "negative"] == 0 & scale_of(summary) == "percent"
    scale <- "percentages"
    far <- which(judged & summary[, "min"] < -1 & summary[, "max"] < 20)
    # M-values and percentages leave no sample between them, as scaled expression might.
    if (length(far) + sum(plain) < 0.9 * sum(judged)) far <- NULL
  }
  if (any(plain) && length(far) > 0L) {
    abort(
      "scale",
      paste(
        "`%s` holds %s in %s (%s), but ranges from %s in %s (%s). Put all samples on one scale:",
        "percentages are 100 * beta, and M-values log2(beta / (1 - beta)). Set any codes to NA."
      ),
      arg, scale, count_of(sum(plain), "sample"), enumerate(names[plain], 3L),
      describe_range(summary[far, , drop = FALSE]), count_of(length(far), "sample"),
      enumerate(names[far], 3L)
    )
  }
}

# Counts of reads rise with the depth of sequencing. Genes' counts are left to the user.
warn_counts <- function(values, top, data) {
  if (top > 2 && all(values == round(values)) &&
        (is.null(data$probes) || look_like_probes(data$probes))) {
    warn(
      "scale",
      "`%s` holds whole numbers up to %s. If they count reads, divide them by the coverage first.",
      data$arg, with_commas(top)
    )
  }
}
