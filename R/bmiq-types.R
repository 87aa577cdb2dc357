# Which probes are of which Infinium design.

# The row numbers of the type I probes and of the type II probes.
rows_by_design <- function(type, data) {
  design <- probe_designs(type, data)
  rows <- list(which(design == 1L), which(design == 2L))
  untyped <- data$n_probes - sum(lengths(rows))
  if (any(lengths(rows) == 0L) || untyped > data$n_probes / 2) {
    abort(
      "design",
      paste(
        "Of the %s of `x`, %s are of type I and %s of type II. BMIQ needs both, and a type for",
        "most: pass this array's manifest as `type`."
      ),
      count_of(data$n_probes, "probe"), with_commas(length(rows[[1L]])),
      with_commas(length(rows[[2L]]))
    )
  }
  if (untyped > 0L) {
    warn(
      "untyped", "Left %s unchanged, with no type or with both: %s. Remove them, or amend `type`.",
      count_of(untyped, "probe"), enumerate(labels_at(data$probes, is.na(design)))
    )
  }
  rows
}
