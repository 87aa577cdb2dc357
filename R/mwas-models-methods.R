#' Models that predict methylation from genotypes
#'
#' What [read_models()] and [train_mwas()] return and [mwas()] takes: for each CpG, up to one model
#' by each method, with its non-zero SNP weights. It is a plain list, and survives `saveRDS()`.
#'
#' A model is *satisfactory* if its source calls it usable, its validation R² passes the limit and
#' it has a weight. Only those are tested. A CpG's *best* model is the satisfactory one with the
#' largest R², or for FUSION the smallest cross-validation p-value.
#'
#' @param x,object Models.
#' @param i CpGs, by name, number or a logical vector.
#' @param n How many CpGs to take, or if negative to leave.
#' @param cpgs The names of the CpGs whose weights are wanted. The default is all.
#' @param ... For `c()`, models of different CpGs. Otherwise unused.
#' @return `as.data.frame()` gives a row for each model: `CpG`, `method`, `r2`, `n_snps`,
#'   `satisfactory`, `status` and what else its source recorded. `coef()` gives a row for each
#'   weight: `CpG`, `method`, `id`, `chromosome`, `position`, `effect_allele`, `other_allele` and
#'   `weight`. `[`, `head()`, `tail()` and `c()` give models. `plot()` shows the accuracy of each
#'   method. `x$cpgs` has a row for each CpG.
#' @examples
#' models <- read_models(system.file("extdata", "mwas", "models.epm", package = "epiprism"))
#' models
#' head(as.data.frame(models))
#' head(coef(models[1]))
#' plot(models)
#' @name epiprism_models
NULL

#' @rdname epiprism_models
#' @export
`[.epiprism_models` <- function(x, i) {
  check_result(x, "models")
  if (missing(i)) {
    return(x)
  }
  chosen <- chosen_cpgs(x$cpgs$CpG, i)
  place <- match(x$fits$cpg, chosen)
  rows <- order(place, na.last = NA)
  entries <- fit_entries(x$fits, rows)
  x$cpgs <- take_rows(x$cpgs, chosen)
  x$fits$cpg <- place
  x$fits <- take_rows(x$fits, rows)
  # The variants all stay: they are the evidence of the models' strand.
  x$variant <- x$variant[entries]
  x$weight <- x$weight[entries]
  if (!is.null(x$reserves)) x$reserves <- take_rows(x$reserves, x$reserves$CpG %in% x$cpgs$CpG)
  x
}

#' @rdname epiprism_models
#' @importFrom utils head
#' @export
head.epiprism_models <- function(x, n = 6, ...) x[head(seq_len(nrow(x$cpgs)), check_end(n))]

#' @rdname epiprism_models
#' @importFrom utils tail
#' @export
tail.epiprism_models <- function(x, n = 6, ...) x[tail(seq_len(nrow(x$cpgs)), check_end(n))]

check_end <- function(n) check_number(n, "n", whole = TRUE, finite = FALSE)

# The distinct places in `cpgs` that the subscript `i` picks.
chosen_cpgs <- function(cpgs, i) {
  if (is.factor(i)) i <- as.character(i)
  valid <- if (is.logical(i)) {
    length(i) %in% c(1L, length(cpgs))
  } else {
    is.character(i) || (is.numeric(i) && !isTRUE(any(i < 0) && any(i > 0)))
  }
  if (!valid || anyNA(i)) {
    abort(
      "argument", "Choose CpGs by name, by number or by %s, with no NA. The choice is %s.",
      count_of(length(cpgs), "logical value"), describe(i)
    )
  }
  chosen <- if (is.character(i)) match(i, cpgs) else seq_along(cpgs)[i]
  if (anyNA(chosen)) {
    abort(
      "argument", "The models lack %s of those asked for: %s. They have %s, such as %s.",
      count_of(sum(is.na(chosen)), "CpG"), enumerate(i[i != 0][is.na(chosen)]),
      with_commas(length(cpgs)), enumerate(cpgs, 3L)
    )
  }
  unique(chosen)
}

#' @rdname epiprism_models
#' @export
c.epiprism_models <- function(...) {
  sets <- lapply(unname(list(...)), as_models, "...")
  part <- function(name) lapply(sets, `[[`, name)
  if (length(unique(part("per_allele"))) > 1L) {
    abort("models", "Models with weights per allele cannot be combined with those per SD.")
  }
  cpgs <- bind_rows(part("cpgs"))
  if (anyDuplicated(cpgs$CpG)) {
    repeated <- unique(cpgs$CpG[duplicated(cpgs$CpG)])
    abort(
      "models", "%s in more than one set of models: %s. Keep one set's with `[`.",
      count_of(length(repeated), "CpG is", "CpGs are"), enumerate(repeated)
    )
  }
  counts <- vapply(part("cpgs"), nrow, 0L)
  fits <- bind_rows(part("fits"))
  fits$cpg <- fits$cpg + rep(cumsum(counts) - counts, vapply(part("fits"), nrow, 0L))
  merged <- merge_variants(part("variants"), part("variant"))
  models <- as_models_object(list(
    cpgs = cpgs, fits = fits, variants = merged$variants, variant = merged$rows,
    weight = unlist(part("weight")), methods = unique(unlist(part("methods"))),
    per_allele = sets[[1L]]$per_allele, source = unique(unlist(part("source")))
  ))
  reserves <- Filter(length, part("reserves"))
  if (length(reserves) > 0L) models$reserves <- bind_rows(reserves)
  models
}

#' @rdname epiprism_models
#' @export
as.data.frame.epiprism_models <- function(x, ...) {
  check_result(x, "models")
  first <- c("method", "r2", "n_snps", "satisfactory", "status")
  list2DF(
    c(list(CpG = x$cpgs$CpG[x$fits$cpg]), x$fits[union(first, setdiff(names(x$fits), "cpg"))])
  )
}

#' @rdname epiprism_models
#' @importFrom stats coef
#' @export
coef.epiprism_models <- function(object, cpgs = NULL, ...) {
  refuse_dots(...)
  if (!is.null(cpgs)) object <- object[cpgs]
  check_result(object, "models")
  check_memory(
    64 * length(object$weight), sprintf("A table of %s", count_of(length(object$weight), "weight")),
    "Choose some `cpgs`."
  )
  fits <- object$fits
  # Each variant is unpacked once, however many models weight it.
  used <- tabulate(object$variant, n_variants(object$variants)) > 0L
  list2DF(c(
    lapply(list(CpG = object$cpgs$CpG[fits$cpg], method = fits$method), rep.int, fits$n_snps),
    take_rows(variant_table(object$variants, which(used)), cumsum(used)[object$variant]),
    list(weight = object$weight)
  ))
}

#' @rdname epiprism_models
#' @export
print.epiprism_models <- function(x, ...) {
  best <- best_fits(check_result(x, "models"))
  cat(sprintf(
    "Prediction models (%s) for %s, %s with a satisfactory model\n%s, per %s\n",
    paste(x$source, collapse = ", "), count_of(nrow(x$cpgs), "CpG"), with_commas(sum(!is.na(best))),
    count_of(length(x$weight), "non-zero weight"), if (x$per_allele) "allele" else "SD of genotype"
  ))
  good <- take_rows(x$fits, x$fits$satisfactory)
  method <- factor(good$method, x$methods)
  print(data.frame(
    satisfactory = as.vector(table(method)),
    best = as.vector(table(factor(x$fits$method[best], x$methods))),
    median_r2 = signif(as.vector(tapply(good$r2, method, stats::median)), 3L),
    median_snps = as.vector(tapply(good$n_snps, method, stats::median)), row.names = x$methods
  ))
  invisible(x)
}
