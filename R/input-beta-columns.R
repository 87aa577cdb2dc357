# Which columns of a file hold the IDs, the samples and their detection p-values. A plan has:
#   id            The ID column; a chromosome and a position column; or none.
#   values        The columns of beta values or methylated signals.       names   Their names.
#   unmethylated, detection   The matching columns, where they are needed.
#   threshold     The detection p-value above which a value is masked.
#   transposed    Whether the file's rows are samples.
#   examples      The first IDs of the file's probes.

plan_table <- function(head, file, probes, threshold = NULL) {
  if (head$rows == 0L) {
    abort(
      "file", "The file '%s' has a header but no rows of values. %s", file$paths,
      if (head$is_series) {
        "The series probably keeps them in a supplementary file: download that from GEO."
      } else {
        "Export or download it again."
      }
    )
  }
  head <- with_spoilt_samples(head)
  across <- probe_columns(head, probes)
  if (length(across) == 0L && is_sample_sheet(head)) {
    abort("file", "The file '%s' is a sample sheet. Read it with read_sample_sheet().", file$paths)
  }
  note_preamble(head, file)
  warn_of_doubtful_end(head, file)
  plan <- if (length(across) > 0L) {
    plan_transposed(head, file, across, probes)
  } else {
    plan_samples(head, file)
  }
  if (!is.null(threshold)) plan$detection <- pair_detection(plan, file)
  c(plan, list(threshold = threshold, transposed = length(across) > 0L))
}

# A table of values can have such names too, but then it has probes or fractions.
is_sample_sheet <- function(head) {
  any(startsWith(as.character(head$names), "Sentrix")) && !look_like_probes(head$text[[1L]]) &&
    !any(head$largest > 0 & head$largest < 1)
}

warn_of_doubtful_end <- function(head, file) {
  if (!is.null(head$doubtful_end)) {
    warn(
      "truncated",
      paste(
        "The file '%s' may be cut short: it has no final line end, and its last value (\"%s\") is",
        "shorter than those above it. Copy it again, or if it is whole, end it with a new line."
      ),
      file$paths, head$doubtful_end
    )
  }
}

# A column with a fraction among its words is no annotation to leave out: it is read, so that its
# first bad cell is reported. Nor is one of signals like 12,345.
with_spoilt_samples <- function(head) {
  head$is_text[head$largest > 0 & head$largest < 1] <- FALSE
  grouped <- which(head$is_text & head$is_grouped)
  if (length(grouped) > 0L && !is.null(head$names)) {
    signals <- grouped[endsWith(column_roles(head$names[grouped])$role, "methylated")]
    head$is_text[signals] <- FALSE
    head$largest[signals] <- 1000
  }
  head
}

# The columns that are probes, in a table whose rows are samples.
probe_columns <- function(head, probes) {
  names <- head$names
  if (is.null(names) || look_like_probes(head$text[[1L]])) {
    return(integer())
  }
  numeric <- which(!head$is_text)
  spread <- names[numeric[unique(ceiling(length(numeric) * 1:8 / 8))]]
  if (look_like_probes(spread)) {
    return(numeric[is_probe_id(names[numeric])])
  }
  # Samples can be called 1_1 or 2.1, but no probe lies so near the end of a chromosome.
  far <- spread[grepl("[0-9]{4}$", spread, perl = TRUE)]
  if (2L * length(far) > length(spread) && is_position_header(far, head)) {
    return(numeric[rust(wrap__are_positions, ids = names[numeric])])
  }
  numeric[any(names[-1L] %in% probes) & !any(unlist(head$text) %in% probes)]
}

is_position_header <- function(names, head) {
  look_like_positions(names) && !look_like_positions(head$text[[1L]]) &&
    !any(plain_names(head$names[1:2]) %in% c(vocabulary$chromosome, "idref", "targetid"))
}

plan_transposed <- function(head, file, columns, probes) {
  note(
    "transposed", "'%s' has its probes in columns, so its rows were taken as samples.", file$paths
  )
  others <- setdiff(head$text_columns, columns)
  named <- others[grepl("^sample|^id$|^$", plain_names(head$names[others]))]
  text <- others[head$is_text[others]]
  id <- utils::head(c(intersect(named, text), text, named), 1L)
  note_left_out(head, file, seq_along(head$names)[-c(id, columns)])
  examples <- head$names[utils::head(columns, 3L)]
  if (!is.null(probes) && !look_like_positions(examples)) {
    names <- head$names[columns]
    columns <- columns[names %in% names[match_probes(probes, names)$rows]]
    if (length(columns) == 0L) {
      abort_none_found(probes, sprintf("'%s'", file$paths), examples, array_advice)
    }
  }
  list(id = id, values = columns, names = head$names[columns], examples = examples)
}

plan_samples <- function(head, file) {
  names <- head$names %||% character(length(head$is_text))
  plain <- plain_names(names)
  id <- id_columns(head, plain)
  candidate <- !head$is_text & !(head$is_empty & names == "")
  candidate[c(id, which(head$is_empty & plain %in% vocabulary$probe))] <- FALSE
  roles <- column_roles(names)
  candidate[annotation_columns(head, names, plain, roles$role, candidate, id)] <- FALSE
  role <- replace(roles$role, !candidate, "none")
  plan <- choose_values(role, roles$sample, names, head, file)
  if (length(plan$values) == 0L) {
    abort(
      "file", "The file '%s' has no columns of beta values or signals. Line %.0f starts: %s.",
      file$paths, head$line, enumerate(head$names %||% head$text[[1L]][1L])
    )
  }
  left_out <- which(replace(role != "detection", c(id, plan$values, plan$unmethylated), FALSE))
  note_left_out(head, file, left_out)
  if (is.null(head$names)) plan["names"] <- list(NULL) else check_named(plan, head, file)
  examples <- do.call(paste, c(lapply(id, first_cells, table = head), sep = ":"))
  c(plan, list(id = id, examples = examples, role = role, sample = roles$sample))
}

# Probe IDs win; then a known name; then a chromosome with a position; then any other text.
id_columns <- function(head, plain) {
  text <- head$text_columns[head$is_text[head$text_columns]]
  probe_like <- text[vapply(text, function(j) look_like_probes(first_cells(head, j)), NA)]
  if (length(probe_like) > 0L) {
    return(probe_like[which.min(match(plain[probe_like], vocabulary$probe, length(vocabulary$probe) + 1L))])
  }
  named <- text[column_named(vocabulary$probe, plain[text])]
  place <- c(column_named(vocabulary$chromosome, plain), column_named(vocabulary$position, plain))
  if (is.na(named) && all(place %in% head$text_columns)) {
    return(place)
  }
  text <- text[order(plain[text] %in% vocabulary$annotation)]
  numbered <- if (plain[1L] %in% c("", vocabulary$probe) && head$is_whole[1L]) 1L
  found <- c(named[!is.na(named)], text, numbered)
  utils::head(as.integer(found), 1L)
}

# Those of the candidates that hold row counters, positions or other annotation.
annotation_columns <- function(head, names, plain, role, candidate, id) {
  before_id <- which(candidate & seq_along(names) < min(id, length(names)) * (length(id) > 0L))
  unnamed <- if (!is.null(head$names)) before_id[names[before_id] %in% c("", "X", "V1", "...1")]
  candidate[unnamed] <- FALSE
  judged <- which(candidate & role %in% c("plain", "beta"))
  if (!any(head$is_whole[judged] | plain[judged] %in% vocabulary$annotation)) {
    return(unnamed)
  }
  # The cells of a column with fractions are not at hand, so one such value stands for them.
  cells <- as.list(ifelse(head$is_empty, NA, head$largest + 1e-6))
  cells[head$text_columns] <- lapply(head$text, chartr, old = ",", new = ".")
  c(unnamed, judged[is_annotation(stats::setNames(cells, names)[judged])])
}

# list(values, unmethylated, names). A sample may well be called "islet_beta" or "Methylated", so an
# ending counts only where the rest of the table bears it out.
choose_values <- function(role, sample, names, head, file) {
  is_signal <- role %in% c("methylated", "unmethylated")
  largest <- max(0, head$largest[is_signal])
  has_signals <- largest > 110 || (largest > 1 + overshoot && !any(role == "plain"))
  companion <- role %in% c("detection", "other") | (is_signal & has_signals)
  beta <- which(role == "beta")
  if (length(beta) > 0L && is_export(names[beta], sample[beta], sample[companion])) {
    alone <- sample[beta] == ""
    return(list(values = beta, names = replace(sample[beta], alone, sample_of_file(file$paths))))
  }
  own <- which(role != "none" & !companion)
  if (has_signals && !all(sample[is_signal] %in% names[own])) {
    return(pair_signals(role, sample, names, head, file))
  }
  own <- which(replace(role == "other" & !sample %in% c("", names[own]), own, TRUE))
  list(values = own, names = names[own])
}

# Whether columns whose `names` end in "beta" are the values of these `samples`.
is_export <- function(names, samples, companions) {
  any(grepl("(?i)avg[ ._]*beta$", names, perl = TRUE)) || any(samples %in% companions) ||
    identical(samples, "")
}

pair_signals <- function(role, sample, names, head, file) {
  methylated <- which(role == "methylated")
  unmethylated <- which(role == "unmethylated")
  partner <- unmethylated[match_samples(sample[methylated], sample[unmethylated])]
  single <- c(methylated[is.na(partner)], setdiff(unmethylated, partner))
  if (length(single) > 0L) {
    abort(
      "file",
      paste(
        "In '%s', line %.0f, column %d: %s no partner of the same sample name (%s). Each sample",
        "needs one methylated and one unmethylated signal."
      ),
      file$paths, head$line, single[1L],
      count_of(length(single), "signal column has", "signal columns have"), enumerate(names[single])
    )
  }
  sample <- replace(sample[methylated], sample[methylated] == "", sample_of_file(file$paths))
  list(values = methylated, unmethylated = partner, names = sample)
}

# As match(), but the second "S1" finds the second "S1", and a name may have met make.names().
match_samples <- function(names, table) {
  found <- match(make.unique(names), make.unique(table))
  mangled <- lapply(list(names, table), make.names)
  if (anyNA(found) && !any(vapply(mangled, anyDuplicated, 0L) > 0L)) {
    found <- match(mangled[[1L]], mangled[[2L]])
  }
  found
}

# The detection column of each sample. One without a sample's name follows its sample.
pair_detection <- function(plan, file) {
  columns <- which(plan$role == "detection")
  owner <- as.character(plan$sample[columns])
  bare <- owner == ""
  before <- findInterval(columns[bare], plan$values)
  # With all the p-values in a block at the end, nothing but their order would pair them.
  owner[bare] <- if (anyDuplicated(before) > 0L) NA else c(NA, plan$names)[before + 1L]
  if (length(plan$values) == 1L && length(columns) == 1L && all(bare)) owner <- plan$names
  paired <- columns[!is.na(owner)][match_samples(as.character(plan$names), owner[!is.na(owner)])]
  if (length(columns) == 0L || length(paired) == 0L || anyNA(paired)) {
    lacking <- if (length(paired) > 0L) is.na(paired) else seq_along(plan$values)
    lacking <- labels_at(plan$names, lacking)
    abort(
      "file",
      paste(
        "The file '%s' has no column of detection p-values for %s: %s. Leave out `detection_p`, or",
        "name the columns like \"S1.Detection Pval\"."
      ),
      file$paths, count_of(length(lacking), "sample"), enumerate(lacking)
    )
  }
  paired
}

check_named <- function(plan, head, file) {
  unnamed <- plan$values[plan$names == ""]
  if (length(unnamed) > 0L) {
    abort(
      "file", "In '%s', line %.0f, column %d: %s no name in the header. Name or remove each.",
      file$paths, head$line, unnamed[1L],
      count_of(length(unnamed), "column of values has", "columns of values have")
    )
  }
}

# Unnamed row counters and the empty column after a closing separator go unremarked.
note_left_out <- function(head, file, columns) {
  if (!is.null(head$names)) columns <- columns[head$names[columns] != "" | head$is_text[columns]]
  if (length(columns) > 0L) {
    note(
      "annotation", "Left out %s of '%s' without beta values: %s.",
      count_of(length(columns), "column"), file$paths, enumerate(labels_at(head$names, columns))
    )
  }
}
