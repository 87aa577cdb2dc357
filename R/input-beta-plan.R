# Which columns of a table of betas, in a file or a data frame, hold what. A plan has:
#   id            The ID column; a chromosome and a position column; or none.
#   values        The columns of beta values or methylated signals.       names   Their names.
#   unmethylated, detection   The matching columns, where they are needed.
#   watched       Columns that are left out for the words or gaps at their top.
#   threshold     The detection p-value above which a value is masked.
#   transposed    Whether the table's rows are samples.

# `probes` are the IDs that the caller needs. `columns` is as in read_beta().
plan_betas <- function(table, probes = NULL, threshold = NULL, columns = NULL) {
  if (table$rows == 0L) {
    abort_table(table, "has no rows of values. %s", if (table$is_series) {
      "The series probably keeps them in a supplementary file: download that from GEO."
    } else {
      "Export or download it again."
    })
  }
  if (is.null(threshold) && is.null(columns) && is_usual_table(table)) {
    values <- seq_along(table$names)[-1L]
    return(list(id = 1L, values = values, names = table$names[values], transposed = FALSE))
  }
  # A sample may start with a run of codes such as -999, which count nothing.
  whole <- which(table$is_whole)
  top <- table$numbers[, whole, drop = FALSE]
  table$is_whole[whole] <- colSums(abs(top) > 1 & !is_code(top, "percent"), na.rm = TRUE) > 0
  chosen <- overridden_columns(table, columns, c("probe", "chromosome", "position", "samples"))
  across <- if (length(chosen) == 0L) probe_columns(table, probes)
  plan <- if (length(across) > 0L) plan_across(table, across) else plan_down(table, probes, chosen)
  if (!is.null(threshold)) plan$detection <- pair_detection(plan, table)
  c(plan, list(threshold = threshold, transposed = length(across) > 0L))
}

# Probe IDs, and then columns of fractions with names such as S1, of which no rule below would leave
# out or refuse any. Those rules take as long as reading a small file.
is_usual_table <- function(table) {
  # Thousands of numbered samples have only a few patterns of name.
  names <- unique(gsub("[0-9]+", "0", table$names[-1L], perl = TRUE, useBytes = TRUE))
  hints <- paste0(affix_hints, "|", paste(vocabulary$centre_word, collapse = "|"))
  means <- .colMeans(table$numbers, table$rows, length(table$names), TRUE)[-1L]
  isTRUE(all(table$largest[-1L] <= 1, mean(means > 0.25) > 0.5, !table$is_text[-1L])) &&
    all(grepl(paste0("^(?!.*(", hints, ")).*[0-9]"), names, TRUE, TRUE, useBytes = TRUE)) &&
    isTRUE(all(abs(means[1L] + means[c(2L, length(means) %/% 2L + 1L)] - 1) > 0.001)) &&
    look_like_probes(first_cells(table, 1L))
}

# The columns that are probes, in a table whose rows are samples.
probe_columns <- function(table, probes) {
  first <- first_cells(table, 1L)
  if (!table$has_header || look_like_probes(first)) {
    return(integer())
  }
  numeric <- which(!table$is_text & table$names != "")
  names <- table$names[numeric]
  spread <- names[unique(ceiling(length(names) * 1:8 / 8))]
  if (look_like_probes(spread)) {
    return(numeric[is_probe_id(names)])
  }
  # Samples can be called 1_1 or 2.1, but no probe lies so near the end of a chromosome.
  far <- spread[grepl("[0-9]{4}$", spread, perl = TRUE)]
  is_placed <- 2L * length(far) > length(spread) && look_like_positions(far) &&
    !look_like_positions(first) &&
    !any(plain_names(table$names[1:2]) %in% c(vocabulary$chromosome, "idref", "targetid"))
  if (is_placed) {
    return(numeric[rust(wrap__are_positions, ids = names)])
  }
  numeric[any(names %in% probes) & !any(c(first, unlist(table$text)) %in% probes)]
}

plan_across <- function(table, values) {
  id <- id_column(table, known = vocabulary$sample, exclude = values)
  others <- c(id[!is.na(id)], which(table$is_text), which(table$names == ""))
  id <- utils::head(others, 1L)
  note_left_out(table, c(id, values))
  list(id = id, values = values, names = table$names[values])
}

plan_down <- function(table, probes, chosen) {
  id <- chosen$probe %||% c(chosen$chromosome, chosen$position) %||% row_id_columns(table, probes)
  if (length(chosen$probe) > 1L || length(chosen$chromosome) != length(chosen$position)) {
    abort("argument", "`columns` must give one `probe`, or one `chromosome` and one `position`.")
  }
  roles <- column_roles(table$names)
  if (is.null(chosen$samples)) {
    role <- roles$role
    role[!seq_along(role) %in% sample_columns_of(table, id, roles)] <- "none"
    plan <- choose_values(role, roles$sample, table)
    check_beta_shape(table, id, plan)
    used <- c(id, plan$values, plan$unmethylated, which(role == "detection"))
    note_left_out(table, used)
    watched <- which(replace(table$is_text | table$is_empty, used, FALSE))
    if (length(watched) > 0L) plan$watched <- watched[!has_role(table$names[watched], "annotation")]
  } else {
    plan <- list(values = chosen$samples, names = table$names[chosen$samples])
  }
  plan$names <- planned_names(plan, table)
  c(plan, list(id = id, roles = roles))
}

# The columns of values and of their known companions, such as detection p-values. Others are left
# out by their contents: whole numbers beside fractions, which count beads or reads; summaries of
# the rows; and companions under any name.
sample_columns_of <- function(table, id, roles) {
  at <- measured_columns(table, id)
  plain <- at[roles$role[at] %in% c("plain", "beta", "other")]
  names <- ifelse(roles$role == "other", table$names, roles$sample)[plain]
  at <- at[!at %in% plain[are_summaries(table$numbers[, plain, drop = FALSE], names)]]
  plain <- at[roles$role[at] %in% c("plain", "beta")]
  if (table$rows < 4L) {
    return(at)
  }
  counts <- plain[table$is_whole[plain]]
  is_beside <- sum(is_beta_column(table)[plain]) >= length(counts) / 2 &&
    all(table$largest[plain] <= 1 + overshoot | table$is_whole[plain])
  if (!is_beside) counts <- NULL
  at[!at %in% c(counts, companions(table, plain[!plain %in% counts], roles$sample))]
}

# The one sample of a file may be named after the file.
planned_names <- function(plan, table) {
  unnamed <- plan$values[plan$names == ""]
  if (length(plan$values) == 1L && length(unnamed) == 1L && !is.null(table$file)) {
    return(sample_of_file(table$file$paths))
  }
  if (table$has_header && any(table$names[unnamed] == "")) {
    abort_table(table, "has values without a name in column %d. Name or remove it.", unnamed[1L])
  }
  if (table$has_header) replace(plan$names, plan$names == "", table$names[unnamed])
}

# Refuses a table whose columns are not samples, though they hold numbers.
check_beta_shape <- function(table, id, plan) {
  plain <- plain_names(table$names)
  labels <- setdiff(which(are_sample_labels(plain)), c(id, plan$values))
  is_sheet <- any(startsWith(plain, "sentrix")) & !any(is_beta_column(table))
  if (is_sheet && !look_like_probes(first_ids(table, id))) {
    abort_table(table, "is a sample sheet. Read it with read_sample_sheet().")
  }
  # One sample may have a beta and a p-value of its detection.
  statistics <- intersect(vocabulary$statistic, plain)
  is_tests <- length(statistics) > 1L && !all(statistics %in% c("beta", "pval", "pvalue"))
  cause <- if (length(plan$values) == 0L) {
    sprintf("it has no columns of beta values or signals, but %s", enumerate(table$names))
  } else if (any(vapply(labels, function(j) anyDuplicated(first_cells(table, j)) > 0L, NA))) {
    "it is a long table, with a column that names the samples"
  } else if (!table$has_header && all(is_coordinate(table, 2L), is.na(id_column(table)))) {
    "it has positions and no header, as BED files have"
  } else if (is_tests) {
    "it holds the results of tests"
  } else if (is.null(plan$unmethylated)) {
    paired_columns(table, id, plan$values)
  }
  if (!is.null(cause)) abort_shape(table, cause)
}

# What columns that come in pairs hold, or NULL if they may be samples.
paired_columns <- function(table, id, values) {
  is_counts <- all(table$is_whole[values] | table$largest[values] > top_percent) &&
    are_sites(first_ids(table, id))
  if (is_counts) values <- sort(union(values, which(is_depth(table, seq_along(table$names)))))
  # The two columns of a pair lie side by side, or in two blocks.
  places <- seq_along(values)
  pair_cause(table, values, places %% 2L == 1L, is_counts) %||%
    pair_cause(table, values, places <= ceiling(length(values) / 2), is_counts)
}

pair_cause <- function(table, values, is_first, is_counts) {
  is_paired <- length(values) %% 2L == 0L & table$rows >= 5L
  first <- table$numbers[, values[is_first]]
  second <- if (is_paired) table$numbers[, values[!is_first]] else first
  holds <- function(test) any(first != second, na.rm = TRUE) & all(test, na.rm = TRUE)
  is_nested <- table$rows >= 10L & (holds(first <= second) | holds(first >= second))
  last_letters <- sub(".*([a-z])[0-9]*$", "\\1", plain_names(table$names[values]))
  is_lettered <- any(vapply(vocabulary$count_letters, setequal, NA, last_letters))
  total <- if (max(table$largest[values]) > 1) 100 else 1
  if (holds(abs(first + second - total) <= total / 1000)) {
    "its columns are pairs that sum to a whole, as methylated and unmethylated shares do"
  } else if (is_counts) {
    z <- concordance(first, second)
    # The percentages of a tumour and its control, P1_T and P1_C, reach nearly 100 together.
    is_percent <- is_paired && z > 3 && all(abs(table$largest[values] - 90) <= 10)
    if (any(is_lettered & !is_percent, is_nested, z < -3)) {
      "its columns are pairs of counts or signals, as methylated reads and coverage are"
    }
  }
}

# Two samples rise and fall together from site to site. Methylated and unmethylated reads do the
# reverse. Spearman's correlation times the root of n is about normal where there is no relation.
concordance <- function(first, second) {
  both <- which(!is.na(first + second))
  r <- suppressWarnings(stats::cor(first[both], second[both], method = "spearman"))
  if (is.na(r)) 0 else r * sqrt(length(both))
}

are_sample_labels <- function(names) has_role(names, "sample") | has_role(names, "person")

are_sites <- function(ids) look_like_probes(ids) || look_like_positions(ids)

first_ids <- function(table, id) {
  do.call(paste, c(lapply(id, first_cells, table = table), sep = ":"))
}

abort_shape <- function(table, cause) {
  abort_table(
    table,
    paste(
      "is not a table of probes by samples: %s. Give each probe one row, and each sample one",
      "column of betas. read_beta() can choose a file's `columns`, and takes `sep` and `skip`."
    ),
    cause
  )
}

# A long table repeats every ID. A few of the chosen `probes` may well have replicates.
check_row_ids <- function(ids, table, plan, probes) {
  refuse_totals(ids, table)
  is_suspect <- length(plan$values) <= 3L || anyDuplicated(ids[seq_len(min(64L, length(ids)))]) > 0L
  repeats <- if (is_suspect && sum(ids == ids[1L], na.rm = TRUE) > 1L) sum(duplicated(ids)) else 0
  is_labelled <- length(plan$watched) > 0L || repeats > 0 && any(are_sample_labels(plan$names))
  if (repeats >= max(0.4 * length(ids), if (is.null(probes) || is_labelled) 2 else 10)) {
    abort_shape(table, sprintf("%s repeat an ID, such as %s", count_of(repeats, "row"), ids[1L]))
  }
}
