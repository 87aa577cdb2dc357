#' Read and write the weights of population scores
#'
#' `read_population_weights()` makes a model from weights trained elsewhere.
#' `write_population_weights()` writes a model as one long table, which loses nothing that
#' [predict()][predict.epiprism_population] uses.
#'
#' @section Shapes:
#' * **Wide**: probe IDs, as a column or as row names, and a numeric column for each score. `NA`,
#'   a blank or 0 means that the score does not use the probe.
#' * **Long**: probe ID, score name and weight.
#' * **A table for each score**: probe ID and weight, as a named list or as several files. A score
#'   that has no other name takes its file's.
#'
#' The ID column is found by its content. Row numbers and annotation are ignored, and rows that are
#' not probes, such as `(Intercept)` or covariates, are set aside with a note. A probe that is
#' repeated within a score is an error. Where the shape is unclear, name the columns.
#'
#' Summaries beside the weights, such as standard errors or each CpG's variance, are left out if the
#' weights are called so, as `coef` and `CoefficientShrunk` are. Otherwise a column that looks like
#' a summary, by its name or by being positive throughout, is an error until `weight` is given.
#'
#' Wang et al. (2026) publish weights for ten scores at \doi{10.5281/zenodo.17074835}. Those files
#' have not been tested with this reader.
#'
#' @param x A data frame, a matrix or the path of a text file or Excel workbook; or a
#'   list or vector of these.
#' @param probe,score,weight The names of the columns that hold the probe IDs, the score names (in
#'   the long shape) and the weights. For the wide shape, `weight` names a column for each score.
#' @param columns The same choices in one argument, such as `c(probe = "CpG", weight = "b")`.
#' @inheritParams read_beta
#' @param model A model from [train_population_scores()] or `read_population_weights()`.
#' @param path The file to write: tab-separated if it ends in `.tsv` or `.txt`, otherwise
#'   comma-separated, and gzipped if `.gz` follows.
#' @param overwrite Whether to replace a file that exists.
#' @return `read_population_weights()` gives an [epiprism_population] model.
#'   `write_population_weights()` gives `path`, invisibly. The file has the columns `probe`, `score`
#'   and `weight`, and for a trained model `training_mean`, `training_sd`, `score_intercept` and
#'   `score_slope`.
#' @references Wang et al. (2026) \doi{10.1093/bib/bbag142}.
#' @examples
#' invented <- data.frame(
#'   Feature = c("(Intercept)", "cg90000001", "cg90000002"),
#'   MPS1 = c(0.3, 1.5, NA), MPS2 = c(-1, 0.2, -0.7)
#' )
#' model <- read_population_weights(invented)
#' coef(model)
#'
#' path <- write_population_weights(model, tempfile(fileext = ".csv"))
#' readLines(path)
#' unlink(path)
#' @export
read_population_weights <- function(x, probe = NULL, score = NULL, weight = NULL,
                                    encoding = "UTF-8", sep = NULL, dec = NULL, skip = NULL,
                                    columns = NULL) {
  if (!is.null(probe)) probe <- check_string(probe, "probe")
  if (!is.null(score)) score <- check_string(score, "score")
  if (!is.null(weight) && !is.character(weight)) {
    abort("argument", "`weight` must be names of columns, but it is %s.", describe(weight))
  }
  named <- Filter(length, list(probe = probe, score = score, weight = weight))
  columns <- c(as.list(columns), named)
  once_per_kind(weights_model(read_weight_tables(x, columns, encoding, sep, dec, skip)))
}

weights_model <- function(parts) {
  names <- unlist(lapply(parts, function(rows) unique(rows$score)), use.names = FALSE)
  if (anyDuplicated(names) > 0L) {
    abort(
      "labels",
      "Several tables of `x` have a score named %s. Read them one by one, or rename them.",
      enumerate(unique(names[duplicated(names)]))
    )
  }
  rows <- bind_rows(parts)
  rows <- rows[which(rows$weight != 0), ]
  if (nrow(rows) == 0L) abort("input", "`x` has no probe with a weight other than 0.")
  empty <- setdiff(names, rows$score)
  if (length(empty) > 0L) note("no_score", "Left out %s, with no weights.", enumerate(empty))
  rows <- rows[order(match(rows$score, names)), ]
  first <- rows[!duplicated(rows$score), ]
  new_population_model(
    rows[1:5],
    data.frame(score = first$score, intercept = first$score_intercept, slope = first$score_slope)
  )
}

#' @rdname read_population_weights
#' @export
write_population_weights <- function(model, path, overwrite = FALSE) {
  table <- check_population_model(model, "model")$weights
  path <- check_destination(check_string(path, "path"), overwrite)
  if (nrow(table) == 0L) abort("model", "The model has no scores, so there is nothing to write.")
  line <- model$scores[match(table$score, model$scores$score), ]
  table[c("score_intercept", "score_slope")] <- line[c("intercept", "slope")]
  table <- table[!vapply(table, function(column) all(is.na(column)), NA)]
  write_weight_table(table, path, overwrite)
}
