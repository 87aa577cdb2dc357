# Other programs' model files. A reader of one file gives a list of fits, each a list of plain
# vectors, and fails with a few words if the file is not what it should be.

# A list of five, by position: usable, SNPs, weights, validation R2, lambda.
read_mimosa_file <- function(file) {
  content <- read_r_objects(file)[[1L]]
  other <- inherits(content, c("data.frame", "epiprism_models"))
  if (!is.list(content) || other || length(content) < 5L) {
    stop("it is not a list of five models", call. = FALSE)
  }
  Map(mimosa_fit, unname(content[1:5]), mimosa_methods)
}

mimosa_fit <- function(entry, method) {
  entry <- if (is.list(entry)) entry[1:5] else vector("list", 5L)
  fit <- list(method = method, r2 = one_number(entry[[4L]]), lambda = one_number(entry[[5L]]))
  if (!isTRUE(entry[[1L]]) || is.na(fit$r2)) {
    return(c(fit, status = "unusable"))
  }
  snps <- on_failure(named_snp_columns(entry[[2L]]), function(cause) NULL)
  weight <- if (isS4(entry[[3L]])) as.matrix(entry[[3L]]) else entry[[3L]]
  if (is.null(snps) || length(weight) != length(snps$id) || !is_weights(weight)) {
    return(c(fit, status = "malformed"))
  }
  c(fit, snps, list(status = "ok", weight = as.double(weight)))
}

is_weights <- function(x) is.numeric(x) || (is.logical(x) && all(is.na(x)))

write_mimosa <- function(models, folder) {
  if (models$per_allele || !all(models$methods %in% mimosa_methods)) {
    abort(
      "models",
      "MIMOSA's layout holds weights per SD by %s, but these are per %s by %s. Write a store.",
      enumerate(mimosa_methods), if (models$per_allele) "allele" else "SD",
      enumerate(models$methods)
    )
  }
  unvalidated <- sum(models$fits$satisfactory & is.na(models$fits$r2))
  if (unvalidated > 0L) {
    abort(
      "models", "%s no validation R2, which makes a model unusable in MIMOSA's layout. %s",
      count_of(unvalidated, "model has", "models have"), "Write a store."
    )
  }
  cpgs <- models$cpgs$CpG
  unsafe <- grepl("^[.]|^$|[/\\\\:*?\"<>|]", cpgs) | duplicated(lower_case(cpgs))
  if (any(unsafe)) {
    abort(
      "models", "%s cannot name a file: %s. Rename them, or write a store.",
      count_of(sum(unsafe), "CpG"), enumerate(cpgs[unsafe])
    )
  }
  dir.create(folder)
  snps <- variant_table(models$variants)
  fits <- models$fits
  starts <- fit_starts(fits)
  rows <- matrix(NA_integer_, length(cpgs), 5L)
  rows[cbind(fits$cpg, match(fits$method, mimosa_methods))] <- seq_len(nrow(fits))
  report <- progress_reporter("Writing models", environment())
  for (cpg in seq_along(cpgs)) {
    content <- lapply(rows[cpg, ], function(row) {
      if (is.na(row) || fits$n_snps[row] == 0L) {
        return(list(FALSE, NA, NA, NA, NA))
      }
      entries <- starts[row] + seq_len(fits$n_snps[row])
      used <- lapply(snps, `[`, models$variant[entries])
      table <- list2DF(list(
        Pvalue = rep(NA_real_, length(entries)), SNP = used$id, SNPChr = used$chromosome,
        SNPPos = used$position, a1 = used$effect_allele, a2 = used$other_allele,
        CpG = rep(cpgs[cpg], length(entries))
      ))
      lambda <- fits[["lambda"]][row] %||% NA_real_
      list(fits$satisfactory[row], table, models$weight[entries], fits$r2[row], lambda)
    })
    saveRDS(stats::setNames(content, mimosa_methods), file.path(folder, paste0(cpgs[cpg], ".rds")))
    report(cpg, length(cpgs))
  }
}

fusion_index <- function(path, weights_dir) {
  index <- fixed_columns(path, "A FUSION index", c("WGT", "ID", "CHR"), "P0")
  if (length(index$WGT) == 0L) abort("empty", "%s lists no weight file. Check the file.", path)
  folder <- path.expand(weights_dir %||% dirname(path))
  # One gene can have a file for each tissue.
  repeated <- index$ID %in% index$ID[duplicated(index$ID)]
  index$ID[repeated] <- sub(model_file_pattern, "", index$WGT[repeated], ignore.case = TRUE)
  list2DF(list(
    CpG = index$ID, chromosome = index$CHR, position = index$P0, file = file.path(folder, index$WGT)
  ))
}

# SUMMIT's published files hold the same under other names, with an R2 and no p-value.
read_fusion_file <- function(file) {
  held <- Filter(Negate(is.language), read_r_objects(file))
  weights <- held[["wgt.matrix"]] %||% held[["out.weight"]]
  cv <- held[["cv.performance"]] %||% rbind(rsq = rbind(drop(held[["out.r2"]]))[1L, ])
  if (is.null(held[["snps"]]) || is.null(weights) || is.null(cv)) {
    stop("it lacks snps, wgt.matrix or cv.performance", call. = FALSE)
  }
  named <- all(c("SNP", "a1", "a2") %in% colnames(held$snps))
  snps <- if (named) named_snp_columns(held$snps) else snp_columns(held$snps, 2L, 1L, 4L, 5L, 6L)
  weights <- as.matrix(weights)
  if (nrow(weights) != length(snps$id) || is.null(colnames(weights)) || !is_weights(weights)) {
    stop("its weights do not fit its SNPs", call. = FALSE)
  }
  cv <- as.matrix(cv)
  colnames(cv) <- colnames(cv) %||% colnames(weights)
  lapply(colnames(weights), function(method) {
    # Allele-specific models have several rows of a measure, such as hap.pval. The best counts.
    measure <- function(name, decreasing) {
      one_number(sort(cv[grep(name, rownames(cv)), match(method, colnames(cv))], decreasing)[1L])
    }
    fit <- c(snps, list(
      method = method, r2 = measure("rsq", TRUE), cv_p = measure("pval", FALSE), status = "ok",
      weight = as.double(weights[, method])
    ))
    if (is_top1(method)) with_top_snp(fit) else fit
  })
}

# FUSION's `top1`, and stratAS's `top1.as` and `top1.combined`, hold the marginal z of every SNP.
is_top1 <- function(method) startsWith(lower_case(method), "top1")

# The model is the strongest SNP. The next are kept in reserve, for a panel that lacks it.
with_top_snp <- function(fit) {
  ranked <- utils::head(order(-abs(fit$weight), na.last = NA), 20L)
  fit$reserves <- lapply(fit[c("id", "effect_allele", "weight")], `[`, ranked[-1L])
  fit$weight[-ranked[1L]] <- 0
  fit
}

read_predictdb <- function(path) {
  check_installed("RSQLite", "to read PredictDB models")
  database <- DBI::dbConnect(
    RSQLite::SQLite(), normalizePath(path),
    flags = RSQLite::SQLITE_RO, synchronous = NULL, loadable.extensions = FALSE
  )
  on.exit(DBI::dbDisconnect(database))
  table <- function(name, columns) {
    content <- on_failure(DBI::dbReadTable(database, name), conditionMessage)
    if (!all(columns %in% names(content))) {
      abort(
        "damaged", "%s has no readable table `%s` with the columns %s%s. Is it a PredictDB file?",
        path, name, enumerate(columns), if (is.character(content)) sprintf(" (%s)", content) else ""
      )
    }
    content
  }
  weights <- table("weights", c("gene", "rsid", "weight", "eff_allele", "ref_allele"))
  extra <- table("extra", "gene")
  genes <- unique(c(extra$gene, weights$gene))
  gene <- match(weights$gene, genes)
  weights <- take_rows(weights, order(gene))
  extra <- take_rows(extra, match(genes, extra$gene))
  # A varID, such as chr1_52238_G_T_b37, gives the site.
  none <- rep(NA_character_, nrow(weights))
  marker <- weights[["varID"]] %||% weights$rsid
  sites <- pack_variants(marker, NA, NA, none, none)
  id <- ifelse(is_missing_word(weights$rsid), marker, weights$rsid)
  variants <- pack_variants(
    id, sites$chromosome, sites$position, weights$eff_allele, weights$ref_allele
  )
  cpgs <- data.frame(CpG = genes, chromosome = sites$chromosome[match(genes, weights$gene)])
  cpgs$gene_name <- extra[["genename"]]
  fits <- data.frame(
    cpg = seq_along(genes), method = rep("PredictDB", length(genes)),
    r2 = extra[["pred.perf.R2"]] %||% rep(NA, length(genes)), n_snps = tabulate(gene, length(genes))
  )
  new_models(
    cpgs, fits, variants, seq_len(nrow(weights)), as.double(weights$weight), "PredictDB",
    methods = "PredictDB", per_allele = TRUE
  )
}

# The columns `text` and `numbers` of a file whose program fixes their names. `what` is such a file.
fixed_columns <- function(path, what, text, numbers, threads = 1L) {
  table <- as_table(path, "path")
  at <- find_columns(table, lapply(stats::setNames(nm = c(text, numbers)), plain_names))
  if (anyNA(at)) {
    abort(
      "columns", "%s has the columns %s, but %s has %s. Check the file.",
      what, enumerate(names(at)), table$label, enumerate(table$names, 10L)
    )
  }
  table_columns(table, at[text], at[numbers], threads = threads)
}
