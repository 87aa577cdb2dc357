# The beta values of a file or a data frame, by the plan of plan_betas().

# A data frame or a text matrix as methylation data. Columns of doubles are not copied.
from_table <- function(x, arg, probes = NULL) {
  table <- with_one_header(as_table(x, arg))
  plan <- plan_betas(table, probes)
  ids <- row_ids(table, plan$id)
  values <- table$columns[plan$values]
  other <- !vapply(values, is.double, NA) | lengths(lapply(values, attributes)) > 0L
  values[other] <- lapply(plan$values[other], column_numbers, table = table)
  if (length(plan$unmethylated) > 0L) {
    note_signals(table, 100)
    signal <- function(column) pmax(column_numbers(table, column, amounts = 20), 0)
    beta <- function(m, u) ifelse(m + u > 0, m / (m + u + 100), NA_real_)
    values <- Map(beta, lapply(plan$values, signal), lapply(plan$unmethylated, signal))
  }
  size <- c(length(values[[1L]]), length(values))
  data <- new_methylation(stats::setNames(values, plan$names), size, list(ids, plan$names), arg)
  data$was_table <- is.data.frame(x)
  if (plan$transposed) {
    return(transposed(data))
  }
  check_row_ids(ids, table, plan, NULL)
  data
}

# The matrix in the files at `path`, of only the rows that `probes` need where those are given.
read_methylation <- function(path, arg, probes, positions, threads = NULL) {
  if (!is.null(probes)) probes <- enc2utf8(probes)
  first <- as_table(check_paths(path, arg)[[1L]], arg)
  if (holds_counts(first)) {
    return(sequenced_values(path, arg, probes, positions, first, threads))
  }
  join_files(path, arg, function(one) {
    table <- with_one_header(if (one == path[1L]) first else as_table(one, arg))
    plan <- plan_betas(table, probes)
    # A panel may itself be named by position.
    by_position <- !is.null(positions) && !plan$transposed && !look_like_positions(probes) &&
      look_like_positions(first_ids(table, plan$id))
    if (!by_position) {
      return(read_betas(table, plan, probes, threads = threads))
    }
    manifest <- as_manifest(positions, probes, threads)
    values <- read_betas(table, plan, probes, threads = threads, sites = manifest)
    rownames(values) <- name_positions(
      as.character(rownames(values)), manifest, probes, table$label, first_ids(table, plan$id),
      attr(values, "lines")
    )
    structure(values, lines = NULL)
  })
}

# What `read` gives for each of `paths`, side by side, with a row for every probe of any file.
join_files <- function(paths, arg, read) {
  check_paths(paths, arg)
  parts <- lapply(unname(paths), read)
  for (i in which(nzchar(names(paths)))) {
    if (ncol(parts[[i]]) == 1L) colnames(parts[[i]]) <- names(paths)[i]
  }
  if (length(parts) == 1L) parts[[1L]] else join_by_probe(parts, arg)
}

join_by_probe <- function(parts, arg) {
  ids <- lapply(parts, rownames)
  samples <- unlist(lapply(parts, function(part) colnames(part) %||% NA))
  is_aligned <- length(unique(ids)) == 1L
  has_keys <- all(lengths(ids) > 0L) && (is_aligned || !any(vapply(ids, anyDuplicated, 0L) > 0L))
  if (!has_keys || anyNA(samples) || anyDuplicated(samples) > 0L) {
    abort(
      "input", "The %d files of `%s` can be joined only if %s. Its samples are %s.", length(parts),
      arg, "each has its own probes once, and each sample has its own name (or a named path)",
      enumerate(samples)
    )
  }
  probes <- if (is_aligned) ids[[1L]] else unique(unlist(ids))
  aligned <- function(part, own) if (is_aligned) part else part[match(probes, own), , drop = FALSE]
  `rownames<-`(do.call(cbind, Map(aligned, parts, ids)), probes)
}

# TCGA names the samples on one line, and says on the next what each of their columns holds.
with_one_header <- function(table) {
  is_words <- table$rows > 0L && length(table$names) > 1L && is.na(table$numbers[1L, 2L])
  if (!is_words || !has_role(first_cells(table, 1L)[1L], "second_header")) {
    return(table)
  }
  below <- if (is.null(table$file)) {
    as_table(list2DF(lapply(table$columns, `[`, -1L)), "x")
  } else {
    table_of_file(replace(table$file, "skip", table$line))
  }
  holds <- vapply(seq_along(table$names), function(j) first_cells(table, j)[1L], "")
  names <- ifelse(column_roles(holds)$role == "beta", table$names, holds)
  replace(below, c("names", "label", "has_header"), list(names, table$label, TRUE))
}

# `sites`, where given, keeps the rows named by those positions in place of the rows of `probes`.
read_betas <- function(table, plan, probes, offset = 100, threads = NULL, sites = NULL) {
  kept <- plan
  if (plan$transposed) {
    note("transposed", "%s has its probes in columns, so its rows are the samples.", table$label)
    if (!is.null(probes) && !look_like_positions(plan$names)) {
      wanted <- plan$names %in% plan$names[match_probes(probes, plan$names)$rows]
      kept[c("values", "names")] <- list(plan$values[wanted], plan$names[wanted])
    }
  }
  values <- if (length(kept$values) > 0L) {
    rust(
      wrap__read_values,
      file = table$file, plan = kept, offset = offset, ids = if (!plan$transposed) probes,
      sites = sites, runtime = runtime(threads, "Reading")
    )
  }
  if (length(values) == 0L && is.null(sites)) {
    ids <- if (plan$transposed) plan$names else first_ids(table, plan$id)
    advice <- "Check that they suit the array, and that the file has all its probes, with IDs."
    if (look_like_positions(ids)) advice <- positions_advice
    abort_none_found(probes, table$label, ids, advice)
  }
  if (length(plan$unmethylated) > 0L) note_signals(table, offset)
  if (!plan$transposed) check_row_ids(dimnames(values)[[1L]], table, plan, probes)
  values
}

note_signals <- function(table, offset) {
  note("signals", "Took betas from the signals in %s, as M / (M + U + %g).", table$label, offset)
}
