# The rank and the size of a design.

# The numbers of the columns that do not depend on those before them, by lm()'s rule.
independent_columns <- function(design) {
  check_design_size(nrow(design), ncol(design))
  storage.mode(design) <- "double"
  rust(wrap__independent_columns, design = design, runtime = runtime(1L))
}

# A fit holds several copies of the design and its factor Q, and a few squares of its width.
check_design_size <- function(n, columns) {
  bytes <- 8 * as.double(columns) * (5 * n + 2 * columns)
  # For a small model, wording the message would take longer than the fit.
  if (bytes < 1e6) {
    return(invisible())
  }
  check_memory(
    bytes,
    sprintf("A model of %s for %s", count_of(columns, "coefficient"), count_of(n, "sample")),
    "Drop a factor or an interaction with many levels."
  )
}
