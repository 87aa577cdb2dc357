#' Read GWAS summary statistics
#'
#' Recognises the format from the header, and says in a note which column it took for the effect
#' allele. Files may be compressed with gzip or bgzip. [mwas()] takes a path as well, and is
#' quicker that way.
#'
#' | Format | Effect allele | Notes |
#' |---|---|---|
#' | GWAS-SSF | `effect_allele` | If there are `hm_` columns, only those |
#' | PLINK 1 | `A1` | Rows of the `ADD` test. Regressions name no other allele |
#' | PLINK 2 | `A1` | Rows of the `ADD` test. The other is `REF` or `ALT` |
#' | REGENIE, BOLT-LMM | `ALLELE1` | |
#' | SAIGE | `Allele2` | |
#' | METAL | `Allele1` | |
#' | Neale lab UK Biobank | The last part of `variant` | Low-confidence rows are never tested |
#' | FinnGen | `alt` | On GRCh38, so matched by rsID where positions differ |
#' | LDSC, FUSION, MIMOSA and others | `effect_allele`, `EA` or `A1` | |
#'
#' The call stops where programs disagree on the effect allele: for a bare `Allele1` and `Allele2`
#' or `REF` and `ALT`, and for the columns `SNP CHR BP A1 A2` in any order, since MungeSumstats
#' means `A2` by them and others `A1`. Name it with `effect_allele`. PLINK's `.assoc`, daner, GCTA
#' and SMR files are known by their frequency columns, and FUSION's `CHR SNP BP A1 A2 Z` by its lack
#' of `P`; those need no name.
#'
#' z is taken from its own column, or else from the effect (or the log of an odds or hazard ratio)
#' over its SE, or else from the effect's sign and the p-value. A p-value such as `1e-400` is read
#' on the log scale. Rows that give no finite z are dropped, and counted in the note.
#'
#' @param path A file, several files with the same columns, or a data frame. A prefix stands for
#'   the files `<prefix>-<chromosome>.sumstats`.
#' @param effect_allele The name of the column whose allele the effects are for.
#' @param columns Other columns, as in `c(id = "Marker", beta = "b_fixed")`, by these roles: `id`,
#'   `chromosome`, `position`, `effect_allele`, `other_allele`, `z`, `beta`, `odds_ratio`, `se`,
#'   `p`, `log10_p`, `n`, and for mQTL `cpg` and `cis`. `NA` leaves a role unfilled.
#' @param z_from `"p"` takes the size of z from the p-value, which is better where effects and SEs
#'   were rounded to a digit or two.
#' @param encoding The file's text encoding.
#' @inheritParams mwas
#' @return A data frame with `id`, `chromosome` (X is 23), `position`, `effect_allele`,
#'   `other_allele`, `z` and `n`, which are `NA` where the file does not give them; and
#'   `low_confidence` if it has that. The attribute `format` names the format.
#' @examples
#' head(read_sumstats(system.file("extdata", "mwas", "gwas.tsv.gz", package = "epiprism")))
#' @export
read_sumstats <- function(path, effect_allele = NULL, columns = NULL, z_from = c("auto", "p"),
                          encoding = "UTF-8", threads = NULL) {
  chosen <- chosen_columns(effect_allele, columns)
  prefer_p <- check_choice(z_from, c("auto", "p"), "z_from") == "p"
  once_per_kind({
    source <- statistics_source(path, "path", chosen, prefer_p, encoding = encoding)
    statistics_table(source, NULL, threads)
  })
}

statistics_table <- function(source, cpgs, threads) {
  found <- read_statistics(source, cpgs, threads)
  check_memory(
    200 * length(found$z), sprintf("A data frame of %s", source$label),
    "Functions that take a path need far less."
  )
  n <- rep_len(replace(found$n, is.nan(found$n), NA), length(found$z))
  table <- c(
    found["cpg"], variant_table(found$variants), list(z = found$z, n = n),
    found[c("low_confidence", "cis")]
  )
  table <- list2DF(table[lengths(table) > 0L])
  if (anyNA(found$z)) {
    lost <- which(is.na(found$z))
    (if (length(lost) == nrow(table)) abort else note)(
      "missing", "Dropped %s of %s without a variant or a finite z, such as %s.",
      with_commas(length(lost)),
      count_of(nrow(table), "row"), describe_variants(found$variants, lost[1L])
    )
    table <- take_rows(table, -lost)
  }
  structure(table, format = source$format)
}

read_statistics <- function(source, cpgs, threads) {
  found <- rust(.Call(wrap__read_statistics, source, cpgs, runtime(threads, "Reading statistics")))
  if (length(found$z) > 0L && found$other_tests > 0) {
    note(
      "tests", "Passed over %s of %s whose TEST is not ADD.",
      count_of(found$other_tests, "row"), source$label
    )
  }
  if (length(found$z) == 0L) {
    abort(
      "empty", "%s has no row%s. Check the file.", source$label,
      if (!is.null(cpgs)) {
        paste(" for", enumerate(cpgs, 3L))
      } else if (found$other_tests > 0) {
        " of the additive test, ADD"
      } else {
        ""
      }
    )
  }
  found
}

# Packed `variants` with `z` and `n`, ready to be aligned.
as_sumstats <- function(gwas, threads, with_n = TRUE) {
  source <- statistics_source(gwas, "gwas")
  if (!with_n) source$roles[c("n", "n_controls")] <- NULL
  found <- read_statistics(source, NULL, threads)
  if (any(found$low_confidence)) found$z[found$low_confidence] <- NA
  c(found[c("variants", "z", "n")], source[c("format", "one_allele")])
}

chosen_columns <- function(effect_allele, columns) {
  if (!is.null(effect_allele)) effect_allele <- check_string(effect_allele, "effect_allele")
  chosen <- c(effect_allele = effect_allele, unlist(columns))
  if (!is.null(chosen) && !is.character(chosen) && !(is.logical(chosen) && all(is.na(chosen)))) {
    abort("argument", "`columns` must give names of columns, but it is %s.", describe(columns))
  }
  unknown <- setdiff(names(chosen) %||% rep("", length(chosen)), names(vocabulary$sumstats))
  if (length(unknown) > 0L) {
    abort(
      "argument", "`columns` must be named by role, among %s, but it has \"%s\".",
      enumerate(names(vocabulary$sumstats), 30L), unknown[1L]
    )
  }
  chosen[!duplicated(names(chosen))]
}

# What Rust reads rows from: `files` or `columns`, and the `roles` of their columns.
statistics_source <- function(x, arg, chosen = NULL, prefer_p = FALSE, mqtl = FALSE,
                              encoding = "UTF-8") {
  if (!is.data.frame(x) && !is.character(x)) {
    abort("argument", "`%s` must be a path or a data frame, but it is %s.", arg, describe(x))
  }
  source <- if (is.data.frame(x)) {
    list(files = NULL, names = names(x), label = sprintf("`%s`", arg))
  } else {
    statistics_files(x, arg, encoding)
  }
  found <- recognise_columns(source$names, chosen, source$label, mqtl)
  roles <- found$roles
  if (prefer_p && !any(c("p", "log10_p") %in% names(roles))) {
    abort(
      "columns", "%s has no p-value to take z from. Name its column in `columns`.", source$label
    )
  }
  named <- source$names[roles["effect_allele"]]
  if (!is.data.frame(x) || !identical(named, "effect_allele")) {
    note(
      "effect_allele", "Read %s as %s, with %s as the effect allele.", source$label, found$format,
      if (is.na(named)) "the last part of `variant`" else sprintf("`%s`", named)
    )
  }
  source$one_allele <- !is.na(named) & !"other_allele" %in% names(roles)
  source[c("format", "columns", "roles")] <- list(found$format, NULL, as.list(roles))
  if (is.data.frame(x)) source <- with_columns_of(source, x, roles)
  source$roles$prefer_p <- prefer_p
  source
}

# Rust is handed only the columns that have a role, in the type that it needs.
with_columns_of <- function(source, table, roles) {
  source$format <- attr(table, "format") %||% source$format
  source$columns <- Map(statistics_column, unclass(table)[roles], names(roles))
  source$roles[] <- seq_along(roles)
  other <- source$roles[["other_allele"]]
  if (!is.null(other)) source$one_allele <- !any(nzchar(source$columns[[other]]))
  source
}

statistics_files <- function(paths, arg, encoding) {
  if (length(paths) == 1L && !is.na(paths) && !utils::file_test("-f", paths)) {
    found <- lapply(c(".sumstats", ".sumstats.gz"), function(ending) {
      paste0(by_chromosome(paths, ending), ending, recycle0 = TRUE)
    })
    paths <- Find(length, found) %||% paths
  }
  paths <- existing_paths(paths, arg)
  headers <- lapply(paths, function(path) header_of(as_files(path, arg, encoding)))
  odd <- which(!vapply(headers, identical, NA, headers[[1L]]))
  if (length(odd) > 0L) {
    abort(
      "columns", "%s and %s have different columns. Read them one at a time.", paths[1L],
      paths[odd[1L]]
    )
  }
  list(
    files = as_files(paths, arg, encoding), names = headers[[1L]],
    label = enumerate(basename(paths), 2L)
  )
}

statistics_column <- function(x, role) {
  if (role %in% c("id", "marker", "cpg", "test") && is.double(x)) {
    x <- replace(id_text(x), is.na(x), NA)
  }
  textual <- c("id", "marker", "effect_allele", "other_allele", "alternative", "cpg", "test")
  if (role %in% textual || !(is.numeric(x) || is.logical(x))) as_text(x) else as.double(x)
}

# "height" for "gwas/height.tsv.gz".
trait_name <- function(gwas, place) {
  if (!is.character(gwas) || is.na(gwas[1L])) {
    return(sprintf("trait%d", place))
  }
  sub("\\.[[:alpha:]]+$", "", sub("\\.b?gz$", "", basename(gwas[1L])))
}
