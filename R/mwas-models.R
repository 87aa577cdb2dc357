models_format <- 1L
mimosa_methods <- c("ElNet", "MNet", "SCAD", "MCP", "LASSO")

#' Models that predict methylation from genotypes
#'
#' What [read_models()] returns and [mwas()] takes: for each CpG, up to one model by each method,
#' with its non-zero SNP weights. It is a plain list, and survives `saveRDS()`.
#'
#' A model is *satisfactory* if its source calls it usable, its validation R² passes the limit and
#' it has a weight. Only those are tested. A CpG's *best* model is the satisfactory one with the
#' largest R², or for FUSION the smallest cross-validation p-value.
#'
#' @param x,object Models.
#' @param i CpGs, by name, number or a logical vector.
#' @param cpgs The names of the CpGs whose weights are wanted. The default is all.
#' @param ... For `c()`, models of different CpGs. Otherwise unused.
#' @return `as.data.frame()` gives a row for each model: `CpG`, `method`, `r2`, `n_snps`,
#'   `satisfactory`, `status` and what else its source recorded. `coef()` gives a row for each
#'   weight: `CpG`, `method`, `id`, `chromosome`, `position`, `effect_allele`, `other_allele` and
#'   `weight`. `[` and `c()` give models. `plot()` shows the accuracy of each method. `x$cpgs` has
#'   a row for each CpG.
#' @examples
#' models <- read_models(system.file("extdata", "mwas", "models.epm", package = "epiprism"))
#' models
#' head(as.data.frame(models))
#' head(coef(models[1]))
#' plot(models)
#' @name epiprism_models
NULL

# `cpgs` has CpG, and optionally chromosome, position and status (why it has no model).
# `fits` has a row for each model: cpg (a row of `cpgs`), method, r2, n_snps, optionally status
# ("ok", or why it is not satisfactory) and any further plain columns. A column `cv_p`, where given,
# ranks a CpG's models in place of r2.
# `variant` (a row of the packed `variants`) and `weight` run through the fits in order.
# A weight of 10 SDs or more shows a diverged fit, in those fits that are `bounded`.
new_models <- function(cpgs, fits, variants, variant, weight, source, methods = mimosa_methods,
                       per_allele = FALSE, bounded = !per_allele) {
  fit <- rep.int(seq_len(nrow(fits)), fits$n_snps)
  large <- which(abs(weight) >= 10)
  diverged <- large[rep_len(bounded, nrow(fits))[fit[large]] | is.infinite(weight[large])]
  kept <- which(weight != 0)
  kept <- kept[order(fits$cpg[fit[kept]], method = "radix")]
  fits$n_snps <- tabulate(fit[kept], nrow(fits))
  fits$status <- fits$status %||% rep("ok", nrow(fits))
  fits$status[fits$status == "ok" & fits$n_snps == 0L] <- "all weights are zero"
  fits$status[intersect(fit[diverged], which(fits$status == "ok"))] <- "diverged"
  fits$satisfactory <- fits$status == "ok"
  fits$cpg <- as.integer(fits$cpg)
  fits$r2 <- as.double(fits$r2)
  distinct <- rust(.Call(wrap__distinct_variants, variants, runtime(1L)))
  as_models_object(list(
    cpgs = complete_cpgs(cpgs), fits = take_rows(fits, order(fits$cpg)),
    variants = distinct$variants, variant = distinct$place[variant[kept]],
    weight = as.double(weight[kept]), methods = methods, per_allele = per_allele, source = source
  ))
}

as_models_object <- function(fields) {
  structure(fields, class = "epiprism_models", format_version = models_format)
}

complete_cpgs <- function(cpgs) {
  n <- nrow(cpgs)
  cpgs$chromosome <- rep_len(chromosome_numbers(cpgs[["chromosome"]] %||% NA), n)
  cpgs$position <- rep_len(as_positions(cpgs[["position"]] %||% NA), n)
  cpgs$status <- rep_len(as.character(cpgs[["status"]] %||% NA), n)
  take_rows(cpgs, seq_len(n))
}

# As table[rows, ], without the cost of row names.
take_rows <- function(table, rows) list2DF(lapply(table, `[`, rows))

# As rbind(), with NA for the columns that a table lacks.
bind_rows <- function(tables) {
  columns <- unique(unlist(lapply(tables, names)))
  list2DF(lapply(stats::setNames(nm = columns), function(name) {
    parts <- lapply(tables, function(table) table[[name]] %||% rep(NA, length(table[[1L]])))
    unlist(parts, use.names = FALSE)
  }))
}

# How many weights come before each fit's.
fit_starts <- function(fits) cumsum(as.double(fits$n_snps)) - fits$n_snps

fit_entries <- function(fits, rows) {
  sequence(fits$n_snps[rows], from = fit_starts(fits)[rows] + 1)
}

# For each CpG, the row of its best fit: the best of those `preferred`, or else of the others that
# are satisfactory.
best_fits <- function(models, preferred = TRUE) {
  fits <- models$fits
  ranked <- order(
    !rep_len(preferred, nrow(fits)), fits[["cv_p"]] %||% numeric(nrow(fits)), -fits$r2,
    match(fits$method, models$methods)
  )
  ranked <- ranked[fits$satisfactory[ranked]]
  ranked[match(seq_len(nrow(models$cpgs)), fits$cpg[ranked])]
}

#' @rdname epiprism_models
#' @export
`[.epiprism_models` <- function(x, i) {
  check_format(x, models_format, "set of models")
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
  x
}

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
  as_models_object(list(
    cpgs = cpgs, fits = fits, variants = merged$variants, variant = merged$rows,
    weight = unlist(part("weight")), methods = unique(unlist(part("methods"))),
    per_allele = sets[[1L]]$per_allele, source = unique(unlist(part("source")))
  ))
}

#' @rdname epiprism_models
#' @export
as.data.frame.epiprism_models <- function(x, ...) {
  check_format(x, models_format, "set of models")
  first <- c("method", "r2", "n_snps", "satisfactory", "status")
  list2DF(
    c(list(CpG = x$cpgs$CpG[x$fits$cpg]), x$fits[union(first, setdiff(names(x$fits), "cpg"))])
  )
}

#' @rdname epiprism_models
#' @importFrom stats coef
#' @export
coef.epiprism_models <- function(object, cpgs = NULL, ...) {
  if (!is.null(cpgs)) object <- object[cpgs]
  check_format(object, models_format, "set of models")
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
  best <- best_fits(check_format(x, models_format, "set of models"))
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
