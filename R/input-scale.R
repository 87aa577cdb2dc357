# Telling beta values from percentages, M-values and residuals.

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
