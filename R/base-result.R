# Results that users may store. Each carries the version of its layout, so that a later release can
# migrate it.

stored_form <- function(noun, version = 1L) list(noun = noun, version = version)

# A result of kind "panel" has the class "epiprism_panel". The model store is a file, with its
# version in its header.
stored_forms <- list(
  accuracy = stored_form("accuracy"), comparison = stored_form("comparison"),
  components = stored_form("set of components"), cv = stored_form("cross-validated path"),
  effects = stored_form("result"), ewas = stored_form("result"),
  fractions = stored_form("set of fractions"), meta = stored_form("result"),
  models = stored_form("set of models"), mwas = stored_form("result"),
  panel = stored_form("panel"), panel_summary = stored_form("panel summary"),
  path = stored_form("path"), plink = stored_form("PLINK file set"),
  population = stored_form("population model"), population_evaluation = stored_form("evaluation"),
  purity = stored_form("purity"), replication = stored_form("replication"),
  run = stored_form("checkpoint"), store = stored_form("model store")
)

# `content` is a list or a data frame, and `...` are further attributes.
new_result <- function(content, kind, ...) {
  structure(
    content,
    class = c(paste0("epiprism_", kind), if (is.data.frame(content)) "data.frame"), ...,
    format_version = stored_forms[[kind]]$version
  )
}

# Gives `x`, if this release knows its layout.
check_result <- function(x, kind) {
  check_version(attr(x, "format_version", exact = TRUE), kind)
  x
}

check_version <- function(version, kind) {
  form <- stored_forms[[kind]]
  if (!isTRUE(version <= form$version)) {
    abort(
      "format", "This %s has format version %s, and this epiprism reads up to %d. Update epiprism.",
      form$noun, version %||% "unknown", form$version
    )
  }
}
