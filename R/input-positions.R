# Rows named by genomic position.

# The row names of `data`, with positions replaced by the IDs of the probes there.
probes_at_positions <- function(data, ids, positions) {
  data$probes
}
