# Telling beta values from percentages, M-values, residuals and codes for missing values.

# Batch correction can push beta values this far beyond [0, 1].
overshoot <- 0.1
top_percent <- 100 * (1 + overshoot)

# A row for each column of a double matrix or list of double columns. All but `infinite` describe
# the finite values; `high` counts those beyond the beta range.
summarise_columns <- function(values) {
  summary <- rust(wrap__summarise_columns, values = values, limit = 1 + overshoot)
  dimnames(summary) <- list(NULL, c("min", "max", "finite", "infinite", "negative", "high"))
  summary
}

# "beta", "percent" or "other" for each row of a summary, or NA where there are no values.
# Shares decide, not extremes, so that one stray value cannot rescale a sample.
scale_of <- function(summary) {
  low <- summary[, "min"]
  top <- summary[, "max"]
  finite <- summary[, "finite"]
  high <- summary[, "high"]
  scale <- rep("other", nrow(summary))
  # Residuals can be as small as an overshoot, but half of them are negative.
  scale[summary[, "negative"] < finite / 4 & high <= finite / 20] <- "beta"
  # M-values and log intensities can all be positive, but stay under 20.
  in_percent <- (low >= 0 & top > 20) | (low >= -100 * overshoot & top > 30)
  scale[in_percent & top <= top_percent & high > finite / 4] <- "percent"
  scale[finite == 0] <- NA
  scale
}

# One summary for all the columns together.
pooled <- function(summary) {
  counts <- colSums(summary[, -(1:2), drop = FALSE])
  rbind(c(min = min(summary[, "min"]), max = max(summary[, "max"]), counts))
}

describe_range <- function(summary) {
  sprintf("%.3g to %.4g", min(summary[, "min"]), max(summary[, "max"]))
}

is_near_unit <- function(summary) summary[, "min"] >= -overshoot & summary[, "max"] <= 1 + overshoot

# No batch correction goes this far: such a value is a code, like -999, or a slip.
is_stray <- function(values) abs(values - 0.5) > 1

has_strays <- function(summary) summary[, "min"] < -0.5 | summary[, "max"] > 1.5

# Codes for a missing value that are plain as such on other scales than that of beta values.
is_code <- function(values, scale) {
  nines <- 10^(3:6) - 1
  large <- c(-88, -77, 777, 888, 998, nines)
  values %in% c(-99, -nines, switch(scale, m = c(large, 99), percent = c(large, -1:-9)))
}

refuse_codes <- function(codes, name, place = "") {
  if (length(codes) > 0L) {
    abort(
      "range", "%s has values far from all others, such as %g%s. Set codes for missing data to NA.",
      name, codes[1L], place
    )
  }
}

# Whole percentages reach nearly 100 and stop there, which counts of reads do not.
is_counts <- function(values, summary) {
  (summary[, "max"] < 70 || summary[, "max"] > 100) && all(values == round(values), na.rm = TRUE)
}

share_outside <- function(summary) (summary[, "negative"] + summary[, "high"]) / summary[, "finite"]

# Residuals beside beta values have no strays, but stay far below the others' top.
is_far_from_beta <- function(summary) {
  is_low <- summary[, "max"] < 0.5 & max(summary[, "max"]) > 0.8
  share_outside(summary) >= 0.4 & (has_strays(summary) | is_low)
}

# Which samples plainly hold beta values. On another scale a sample can lie between 0 and 1 by
# chance, but then as many others lie half in that range; or because its array failed, but then it
# neither spans that range nor follows the others from probe to probe.
beta_samples <- function(values, summary) {
  judged <- summary[, "finite"] >= 10 & summary[, "max"] > summary[, "min"]
  near <- judged & share_outside(summary) < 0.1 & !has_strays(summary)
  far <- judged & is_far_from_beta(summary)
  if (sum(judged & !near & !far) >= sum(near)) {
    return(logical(length(near)))
  }
  own <- values[, near, drop = FALSE]
  near[near] <- colSums(own > 0 & own < 1, na.rm = TRUE) > 0
  if (any(near) && sum(near) < sum(far) / 10) {
    profile <- rowMeans(values[, far, drop = FALSE], na.rm = TRUE)
    follows <- suppressWarnings(stats::cor(values[, near], profile, use = "pairwise")) > 0.5
    near[near] <- follows %in% TRUE | summary[near, "max"] - summary[near, "min"] > 0.9
  }
  near
}

# `values`, a matrix, were declared to be on `scale`, by the user or by the name of an assay. Values
# on another scale would be converted into nonsense.
check_declared <- function(values, scale) {
  summary <- summarise_columns(values)
  limits <- summary[, c("min", "max")]
  refuse_codes(limits[is_code(limits, scale)], "The methylation table")
  beta <- beta_samples(values, summary)
  wrong <- if (any(beta)) beta else belies_scale(values, summary, scale)
  if (any(wrong)) {
    abort(
      "scale",
      paste(
        "The data are declared as %s, but %s of the %s read hold %s (%s). Correct `scale` or leave",
        "it out, rename any assay M that holds no M-values, and put all samples on one scale."
      ),
      if (scale == "m") "M-values" else "percentages", with_commas(sum(wrong)),
      count_of(length(wrong), "sample"),
      if (any(beta)) "beta values" else if (scale == "m") "percentages or counts" else "M-values",
      describe_range(summary[wrong, , drop = FALSE])
    )
  }
}

# Which samples cannot be on the `scale` "m" or "percent". Percentages are seldom negative. M-values
# that are never negative are still under 20, and are not whole numbers.
belies_scale <- function(values, summary, scale) {
  judged <- summary[, "finite"] >= 30
  if (scale == "percent") {
    often_negative <- summary[, "negative"] > summary[, "finite"] / 4 & summary[, "min"] < -1
    return(judged & often_negative & summary[, "max"] < 20)
  }
  suspect <- judged & summary[, "negative"] == 0 & summary[, "max"] > 2
  some <- values[, suspect, drop = FALSE]
  share <- function(test) colMeans(test, na.rm = TRUE)
  replace(suspect, suspect, share(some > 20) > 1 / 4 | share(some == round(some)) == 1)
}
