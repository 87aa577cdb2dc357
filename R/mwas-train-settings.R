# The settings of train_mwas(), checked and in the form that the core takes.

training_defaults <- list(
  n_lambda = 100, lambda_ratio = 1e-3, patience = 15, tolerance = 1e-6, max_passes = 10000,
  effective_size = 11400, map_size = 183, shrinkage_cutoff = 1e-3, shard_size = 100,
  check_build = TRUE
)

training_control <- function(control) {
  given <- names(control) %||% character(length(control))
  unknown <- given[!given %in% names(training_defaults) | duplicated(given)]
  if (!is.list(control) || length(unknown) > 0L) {
    abort(
      "argument", "`control` must be a list that names each of %s at most once, but it %s.",
      enumerate(names(training_defaults), 20L),
      if (is.list(control)) sprintf("has \"%s\"", unknown[1L]) else paste("is", describe(control))
    )
  }
  replace(training_defaults, given, control)
}

# The penalties by the names of MIMOSA's files, in its order.
method_of_penalty <- c(enet = "ElNet", mnet = "MNet", scad = "SCAD", mcp = "MCP", lasso = "LASSO")

training_search <- function(penalties, theta, lambda, control) {
  if (!is.character(penalties) || length(penalties) == 0L) {
    abort("argument", "`penalties` must name at least one, but it is %s.", describe(penalties))
  }
  known <- names(method_of_penalty)
  penalties <- lower_case(penalties)
  penalties[penalties %in% "elnet"] <- "enet"
  penalties <- intersect(known, vapply(penalties, check_choice, "", known, "penalties"))
  list(
    methods = unname(method_of_penalty[penalties]),
    penalties = lapply(lapply(penalties, as_penalty), penalty_family),
    theta = sort(unique(check_numbers(theta, "theta", min = 0))),
    lambda = unique(as.double(as_lambda(lambda))),
    grid = grid_settings(control$n_lambda, control$lambda_ratio),
    limits = solver_limits(control$tolerance, control$max_passes),
    patience = check_number(control$patience, "patience", min = 1, whole = TRUE, finite = FALSE),
    effective_size = check_number(control$effective_size, "effective_size", min = 0),
    map_size = check_number(control$map_size, "map_size", min = 1),
    shrinkage_cutoff = check_number(control$shrinkage_cutoff, "shrinkage_cutoff", 0, 1)
  )
}
