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
#' Wang et al. (2026) publish weights for ten scores at \doi{10.5281/zenodo.17074835}. Those files
#' have not been tested with this reader. Save a spreadsheet as text first.
#'
#' @param x A data frame, a matrix or the path of a delimited text file, which may be gzipped; or a
#'   list or vector of these.
#' @param probe,score,weight The names of the columns that hold the probe IDs, the score names (in
#'   the long shape) and the weights. For the wide shape, `weight` names a column for each score.
#' @param encoding The encoding of the files.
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
                                    encoding = "UTF-8") {
  if (!is.null(probe)) probe <- check_string(probe, "probe")
  if (!is.null(score)) score <- check_string(score, "score")
  if (!is.null(weight) && !is.character(weight)) {
    abort("argument", "`weight` must be names of columns, but it is %s.", describe(weight))
  }
  once_per_kind({
    tables <- open_tables(x, "x", encoding)
    parts <- lapply(tables, function(table) {
      rows <- table_weights(table, weight_layout(table, probe, score, weight))
      refuse_repeats(rows$probe, rows$score, table$label, "score")
      rows
    })
    weights_model(name_single_scores(parts, vapply(tables, `[[`, NA, "from_file")))
  })
}

# A table with one score takes its name in the list; else the name within it, if no other table has
# that; else its file's.
name_single_scores <- function(parts, from_file) {
  own <- lapply(parts, function(rows) unique(rows$score))
  for (i in which(lengths(own) == 1L)) {
    telling <- nzchar(own[[i]]) && !own[[i]] %in% unlist(own[-i])
    name <- c(if (!from_file[i] || !telling) names(parts)[i], own[[i]], paste0("PC", i))
    parts[[i]]$score <- name[nzchar(name)][1L]
  }
  parts
}

# A row for each probe and score of a table. An unnamed score is "".
table_weights <- function(table, layout) {
  ids <- label_text(table$columns[[layout$probe]])
  names <- names(table$columns)[layout$weight]
  if (length(names) > 1L) names[!nzchar(names)] <- paste0("PC", which(!nzchar(names)))
  if (length(names) == 1L && plain_names(names) %in% c(vocabulary$weight, "score", "x")) names <- ""
  rows <- list(
    probe = rep(ids, length(names)),
    score = if (is.na(layout$score)) {
      rep(names, each = length(ids))
    } else {
      component_labels(table$columns[[layout$score]])
    },
    weight = unlist(lapply(layout$weight, number_column, table = table, ids = ids))
  )
  for (field in stored_fields) {
    place <- match(field, names(table$columns))
    stored <- if (is.na(place)) NA_real_ else number_column(table, place, ids)
    rows[[field]] <- rep_len(stored, length(rows$probe))
  }
  rows <- list2DF(rows)
  blank <- is.na(rows$probe) & is.na(rows$weight)
  check_labelled(probe_rows(rows[!blank, ], table$label), table$label)
}

probe_rows <- function(rows, label) {
  probe <- is_probe_id(rows$probe)
  if (!any(probe)) probe <- !grepl("(?i)^[(.X]*intercept[).]*$", rows$probe, perl = TRUE)
  # A table that this package wrote has training means, and nothing but probes.
  probe <- probe | !is.na(rows$training_mean) | is.na(rows$probe)
  if (!all(probe)) {
    others <- unique(rows$probe[!probe])
    refuse_damaged_ids(others, label)
    note(
      "not_probes", "Set aside %s of `%s`: %s.",
      count_of(length(others), "row that is not a probe", "rows that are not probes"), label,
      enumerate(others)
    )
  }
  rows <- rows[probe, ]
  bad <- is.infinite(rows$weight) | is.infinite(rows$training_sd) | rows$training_sd %in% 0 |
    abs(rows$training_mean - 0.5) > 1
  if (any(bad, na.rm = TRUE)) {
    abort(
      "input", "`%s` has an infinite weight, or an impossible training mean or SD, for %s.",
      label, enumerate(unique(rows$probe[which(bad)]))
    )
  }
  rows
}

# Setting such a row aside would lose a CpG from its score.
refuse_damaged_ids <- function(ids, label) {
  damaged <- grep("(?i)cg[0-9]{8}", ids, perl = TRUE, value = TRUE)
  if (length(damaged) > 0L) {
    abort(
      "labels", "`%s` has %s with something added or changed: %s. Correct them.",
      label, count_of(length(damaged), "probe ID"), enumerate(encodeString(damaged), 3L)
    )
  }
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
  # 17 digits bring every double back as it was.
  table[-(1:2)] <- lapply(table[-(1:2)], sprintf, fmt = "%.17g")
  open <- if (grepl("\\.gz$", path)) gzfile else file
  separator <- if (grepl("\\.(tsv|txt)(\\.gz)?$", path)) "\t" else ","
  write_atomically(path, overwrite = overwrite, function(draft) {
    connection <- open(draft, "w", encoding = "UTF-8")
    on.exit(close(connection))
    utils::write.table(
      table, connection, sep = separator, quote = 1:2, qmethod = "double", row.names = FALSE
    )
  })
}
