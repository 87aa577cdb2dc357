# The placeholder for a published data set that is not on the machine yet.

# It holds no number or text, so that code with no method here stops rather than take it for data.
new_stub <- function(name) {
  structure(list(emptyenv()), name = name, class = "epiprism_absent")
}

resolved <- function(x) if (inherits(x, "epiprism_absent")) published_data(attr(x, "name")) else x

#' @export
print.epiprism_absent <- function(x, ...) {
  cat(sprintf(
    "<%s: not on this machine yet, and fetched on first use. See ?\"published-data\".>\n",
    attr(x, "name")
  ))
  invisible(x)
}

#' @export
as.matrix.epiprism_absent <- function(x, ...) as.matrix(resolved(x))

#' @export
as.data.frame.epiprism_absent <- function(x, ...) as.data.frame(resolved(x), ...)

#' @export
as.character.epiprism_absent <- function(x, ...) as.character(resolved(x))

#' @export
as.vector.epiprism_absent <- function(x, mode = "any") as.vector(resolved(x), mode)

#' @export
mtfrm.epiprism_absent <- function(x) resolved(x)

#' @export
`[.epiprism_absent` <- function(x, ...) resolved(x)[...]

#' @export
dim.epiprism_absent <- function(x) dim(resolved(x))

#' @export
dimnames.epiprism_absent <- function(x) dimnames(resolved(x))

# R CMD check and RStudio ask every object for its length, so the catalogue answers.
#' @export
length.epiprism_absent <- function(x) {
  entry <- catalogue_entry(attr(x, "name"))
  entry$probes * entry$columns
}

#' @export
c.epiprism_absent <- function(...) do.call(c, lapply(list(...), resolved))

#' @export
t.epiprism_absent <- function(x) t(resolved(x))

#' @importFrom utils head
#' @export
head.epiprism_absent <- function(x, ...) utils::head(resolved(x), ...)

#' @export
Ops.epiprism_absent <- function(e1, e2) {
  operator <- get(.Generic, baseenv()) # nolint: object_usage_linter.
  if (missing(e2)) operator(resolved(e1)) else operator(resolved(e1), resolved(e2))
}
