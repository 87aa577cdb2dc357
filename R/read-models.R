#' Read prediction models
#'
#' The format is recognised from the path and the file's first bytes.
#'
#' * **The package's store**, as [write_models()] writes it, or models saved by `saveRDS()`.
#' * **MIMOSA** (Melton et al. 2024): a folder of files `<CpG>.rds`, or some of those files. The
#'   reader follows the layout that MIMOSA documents, and has not met a published file. Reading
#'   123,365 files takes minutes, so save the result with [write_models()].
#' * **FUSION** (Gusev et al. 2016): a `.pos` index, a folder of `.wgt.RDat` files, or some of
#'   those files. SUMMIT's `.wgt.RData` files are read too. A model whose name starts with `top1`
#'   is the SNP with the largest z-score. If the panel lacks that SNP, the next of the 20 strongest
#'   takes its place, as in FUSION.
#' * **PredictDB** (Barbeira et al. 2018): an SQLite file, whose weights are per allele. This needs
#'   the package RSQLite. Genes take the place of CpGs.
#'
#' A missing weight counts as 0. A model with a weight of 10 SDs or more has diverged and is not
#' used. A file that cannot be read marks its own CpG, with a warning. Files are read as data, into
#' a private environment.
#'
#' @param path A file, a folder, or several model files.
#' @param min_r2 A model is satisfactory only if its R² is above this. The default is 0.005 for
#'   MIMOSA. Other formats are taken as their makers filtered them.
#' @param methods The methods to keep, such as `"enet"` or `c("LASSO", "MCP")`. The default is all.
#' @param weights_dir The folder to which the paths in a `.pos` file are relative. The default is
#'   the folder of that file.
#' @param BPPARAM A BiocParallel back end, over which to spread the reading of many files.
#' @return [Models][epiprism_models].
#' @references
#' Melton et al. (2024), on MIMOSA.
#' @examples
#' models <- read_models(system.file("extdata", "mwas", "models.epm", package = "epiprism"))
#' folder <- write_models(models, tempfile(), format = "mimosa")
#' read_models(folder, min_r2 = 0.05)
#' @export
read_models <- function(path, min_r2 = NULL, methods = NULL, weights_dir = NULL,
                        BPPARAM = NULL) { # nolint: object_name_linter.
  if (!is.null(min_r2)) min_r2 <- check_number(min_r2, "min_r2", max = 1, finite = FALSE)
  if (!is.null(methods) && !is.character(methods)) {
    abort("argument", "`methods` must be names of methods, but it is %s.", describe(methods))
  }
  if (!is.null(weights_dir)) check_string(weights_dir, "weights_dir")
  check_cluster(BPPARAM)
  files <- model_files(path)
  models <- switch(model_format(files),
    store = read_store(files),
    saved = as_models(read_r_objects(files)[[1L]]),
    predictdb = read_predictdb(files),
    index = read_model_files(fusion_index(files, weights_dir), read_fusion_file, "FUSION", BPPARAM),
    fusion = read_model_files(files_by_name(files), read_fusion_file, "FUSION", BPPARAM),
    mimosa = {
      min_r2 <- min_r2 %||% 0.005
      read_model_files(files_by_name(files), read_mimosa_file, "MIMOSA", BPPARAM)
    }
  )
  if (!is.null(min_r2)) {
    low <- which(models$fits$satisfactory & !(is.finite(models$fits$r2) & models$fits$r2 > min_r2))
    models$fits$satisfactory[low] <- FALSE
    models$fits$status[low] <- "low R2"
  }
  if (is.null(methods)) models else keep_methods(models, methods)
}

as_models <- function(models, arg = "models", cluster = NULL) {
  if (inherits(models, "epiprism_models")) {
    return(check_result(models, "models"))
  }
  if (!is.character(models)) {
    abort(
      "argument", "`%s` must come from read_models() or train_mwas(), or be a path, but it is %s.",
      arg, describe(models)
    )
  }
  read_models(models, BPPARAM = cluster)
}

model_file_pattern <- "(\\.wgt)?\\.(rds|rdat|rdata|rda)$"

model_files <- function(path) {
  path <- existing_paths(path, "path")
  if (length(path) > 1L || !dir.exists(path)) {
    return(path)
  }
  files <- list.files(path, full.names = TRUE)
  found <- lapply(c("\\.pos$", "\\.rds$", model_file_pattern), function(pattern) {
    grep(pattern, files, ignore.case = TRUE, value = TRUE)
  })
  Find(length, if (length(found[[1L]]) == 1L) found else found[-1L]) %||% abort(
    "file", "The folder %s holds no .rds or .wgt.RDat file. Give the folder of the models.", path
  )
}

model_format <- function(files) {
  all_end <- function(pattern) all(grepl(pattern, files, ignore.case = TRUE))
  start <- if (length(files) == 1L) first_bytes(files)
  if (is_store(start)) {
    "store"
  } else if (identical(start[1:15], charToRaw("SQLite format 3"))) {
    "predictdb"
  } else if (length(files) == 1L && all_end("\\.pos$")) {
    "index"
  } else if (all_end("\\.rds$")) {
    if (length(files) == 1L && holds_saved_models(files)) "saved" else "mimosa"
  } else if (all_end("\\.(rdat|rdata|rda)$")) {
    "fusion"
  } else {
    abort(
      "damaged",
      paste(
        "%s is not a model store or a PredictDB file, or its start is damaged; nor does it end in",
        ".pos, .rds or .RDat. See ?read_models for the formats."
      ),
      enumerate(files, 3L)
    )
  }
}

# A pipe has no size, and opening one may wait for ever.
first_bytes <- function(file) {
  if (file.access(file, 4L) != 0L) abort("file", "Cannot read %s. Check its permissions.", file)
  if (file.size(file) > 0 && !dir.exists(file)) readBin(file, "raw", 16L)
}

holds_saved_models <- function(file) {
  inherits(tryCatch(read_r_objects(file)[[1L]], epiprism_file = identity), "epiprism_models")
}

files_by_name <- function(files) {
  list2DF(
    list(CpG = sub(model_file_pattern, "", basename(files), ignore.case = TRUE), file = files)
  )
}

keep_methods <- function(models, methods) {
  chosen <- models$methods[match(lower_case(methods), lower_case(models$methods))]
  if (length(chosen) == 0L || anyNA(chosen)) {
    abort(
      "argument", "`methods` must be among %s, but it has %s.",
      enumerate(models$methods, 10L), enumerate(methods[is.na(chosen)])
    )
  }
  rows <- which(models$fits$method %in% chosen)
  entries <- fit_entries(models$fits, rows)
  models$fits <- take_rows(models$fits, rows)
  models$variant <- models$variant[entries]
  models$weight <- models$weight[entries]
  models$methods <- intersect(models$methods, chosen)
  models
}

# `index` has a row for each CpG, with its `file`. `read_file` gives a list of that CpG's fits.
read_model_files <- function(index, read_file, source, cluster) {
  if (anyDuplicated(index$CpG)) {
    repeated <- unique(index$CpG[duplicated(index$CpG)])
    abort(
      "models", "%s more than one model file: %s. Read one set at a time.",
      count_of(length(repeated), "name has", "names have"), enumerate(repeated)
    )
  }
  batches <- lapply(split_evenly(nrow(index), 500L), take_rows, table = index)
  report <- progress_reporter("Reading models", environment())
  # Batches repeat each other's variants, so they are merged before too many are held.
  rounds <- lapply(split_evenly(length(batches), 32L), function(round) {
    done <- function(i) report(round[i], length(batches))
    do.call(c, map_on(cluster, batches[round], read_model_batch, read_file, source, done = done))
  })
  models <- if (length(rounds) == 1L) rounds[[1L]] else do.call(c, rounds)
  unread <- which(!is.na(models$cpgs$status))
  if (length(unread) > 0L) {
    (if (length(unread) == nrow(index)) abort else warn)(
      "models", "%s of %s could not be read as %s's: %s. The first is %s. See ?read_models.",
      with_commas(length(unread)), count_of(nrow(index), "model file"), source,
      enumerate(index$file[unread], 3L), models$cpgs$status[unread[1L]]
    )
  }
  models
}

read_model_batch <- function(index, read_file, source) {
  unreadable <- function(cause) paste("unreadable:", conditionMessage(cause))
  per_cpg <- lapply(index$file, function(file) {
    tryCatch(on_failure(read_file(file), unreadable), warning = unreadable)
  })
  failed <- vapply(per_cpg, is.character, NA)
  index$status <- replace(rep(NA_character_, nrow(index)), failed, unlist(per_cpg[failed]))
  per_cpg[failed] <- list(NULL)
  each <- unlist(per_cpg, recursive = FALSE, use.names = FALSE)
  gather <- function(name, empty = character()) {
    unlist(c(list(empty), lapply(each, `[[`, name)), use.names = FALSE)
  }
  fits <- list2DF(Filter(function(column) length(column) == length(each), list(
    cpg = rep(seq_along(per_cpg), lengths(per_cpg)), method = gather("method"),
    r2 = gather("r2", double()), n_snps = lengths(lapply(each, `[[`, "weight")),
    status = gather("status"), lambda = gather("lambda", double()), cv_p = gather("cv_p", double())
  )))
  variants <- pack_variants(
    gather("id"), gather("chromosome", NULL) %||% NA, gather("position", integer()),
    gather("effect_allele"), gather("other_allele")
  )
  index$chromosome <- index[["chromosome"]] %||%
    variants$chromosome[match(seq_len(nrow(index)), rep(fits$cpg, fits$n_snps))]
  models <- new_models(
    index[names(index) != "file"], fits, variants, seq_len(n_variants(variants)),
    gather("weight", double()), source,
    methods = if (source == "MIMOSA") mimosa_methods else unique(fits$method),
    bounded = !is_top1(fits$method)
  )
  reserves <- lapply(each, `[[`, "reserves")
  fit <- rep(seq_along(each), lengths(lapply(reserves, `[[`, "id")))
  if (length(fit) > 0L) {
    owner <- list(CpG = index$CpG[fits$cpg[fit]], method = fits$method[fit])
    models$reserves <- list2DF(c(owner, bind_rows(Filter(length, reserves))))
  }
  models
}

# The columns of a fit, from a table of SNPs and the names or numbers of its columns.
snp_columns <- function(snps, id, chromosome, position, effect, other) {
  snps <- if (is.matrix(snps)) as.data.frame(snps) else snps
  column <- function(which) if (!is.na(which)) .subset2(snps, which)
  text <- lapply(list(id = id, effect_allele = effect, other_allele = other), function(which) {
    as_text(column(which))
  })
  n <- length(text$id)
  if (n == 0L || any(lengths(text) != n)) stop("its SNPs lack IDs or alleles", call. = FALSE)
  chromosome <- column(chromosome) %||% NA
  c(text, list(
    chromosome = rep_len(if (is.factor(chromosome)) as.character(chromosome) else chromosome, n),
    position = rep_len(as_positions(column(position) %||% NA), n)
  ))
}

# MIMOSA and SUMMIT name their columns. Only that of the position is in doubt.
named_snp_columns <- function(snps) {
  position <- find_columns(list(names = colnames(snps)), vocabulary$sumstats, all = TRUE)$position
  snp_columns(snps, "SNP", "SNPChr", position[1L], "a1", "a2")
}

one_number <- function(x) if (is.numeric(x) && length(x) == 1L) as.double(x) else NA_real_
