# The several columns that an export gives each sample: beta values, signals, detection p-values.

# Every affix has one of these. Compiling the full patterns takes as long as reading a small file.
affix_hints <- "val|det|ct[iI]on|meth|gnal|beta|ntens|bead|array|[ ._]s[det]"

# list(role, sample): one of the names of `vocabulary$affix`, or "plain", and the name without that
# affix.
column_roles <- function(names) {
  role <- rep("plain", length(names))
  if (!any(grepl(affix_hints, names, ignore.case = TRUE, perl = TRUE, useBytes = TRUE))) {
    return(list(role = role, sample = names))
  }
  affixes <- vocabulary$affix
  groups <- paste0("(?<", names(affixes), ">", any_case(affixes), ")", collapse = "|")
  groups <- gsub("(?<![?])<", "(?<![a-z0-9])", groups, perl = TRUE)
  at_end <- sprintf("(?i)~(?:%s)$", sub("#", "([._]+[0-9]+)?", groups))
  at_start <- sprintf("(?i)(^|~(?=de(te)?ct))(?:%s)(?!(?-i:[a-z]))~", sub("#", "", groups))
  for (pattern in gsub("~", "[ ._:-]*", c(at_end, at_start), fixed = TRUE)) {
    found <- regexpr(pattern, names, perl = TRUE)
    at <- which(found > 0L & role == "plain")
    matched <- attr(found, "capture.length")[at, names(affixes), drop = FALSE] > 0L
    role[at] <- names(affixes)[max.col(matched, "first")]
    names[at] <- sub(pattern, "", names[at], perl = TRUE)
  }
  list(role = role, sample = names)
}

# list(values, unmethylated, names). A sample may well be called "islet_beta" or "Methylated", so an
# affix counts only where the rest of the table bears it out.
choose_values <- function(role, sample, table) {
  names <- table$names
  is_signal <- role %in% c("methylated", "unmethylated")
  largest <- max(0, table$largest[is_signal])
  has_signals <- largest > top_percent || (largest > 1 + overshoot && !any(role == "plain"))
  companion <- role %in% c("detection", "other") | (is_signal & has_signals)
  own <- which(role != "none" & !companion)
  beta <- which(role == "beta")
  is_export <- endsWith(plain_names(names[beta]), "avgbeta") | sample[beta] %in% sample[companion]
  if (any(is_export) || identical(own, beta) && identical(sample[beta], "")) {
    return(list(values = beta, names = sample[beta]))
  }
  if (has_signals && !all(sample[is_signal] %in% names[own])) {
    return(pair_signals(role, sample, table))
  }
  own <- which(replace(role == "other" & !sample %in% c("", names[own]), own, TRUE))
  list(values = own, names = names[own])
}

pair_signals <- function(role, sample, table) {
  methylated <- which(role == "methylated")
  unmethylated <- which(role == "unmethylated")
  partner <- unmethylated[match_partners(sample[methylated], sample[unmethylated])]
  single <- c(methylated[is.na(partner)], setdiff(unmethylated, partner))
  if (length(single) > 0L) {
    abort_table(
      table, "has %s with no partner of the same sample name: %s. %s",
      count_of(length(single), "signal column"), enumerate(table$names[single]),
      "Each sample needs one methylated and one unmethylated signal."
    )
  }
  list(values = methylated, unmethylated = partner, names = sample[methylated])
}

# The second "S1" finds the second "S1".
match_partners <- function(names, others) {
  match_sample_names(make.unique(names), make.unique(others), affixes = FALSE)
}

# The detection column of each sample. One without a sample's name follows its sample.
pair_detection <- function(plan, table) {
  columns <- which(plan$roles$role == "detection")
  owner <- as.character(plan$roles$sample[columns])
  bare <- owner == ""
  before <- findInterval(columns[bare], sort(plan$values))
  # With all the p-values in a block at the end, nothing but their order would pair them.
  if (anyDuplicated(before) > 0L) before <- 0L
  owner[bare] <- c(NA, plan$names[order(plan$values)])[before + 1L]
  if (length(plan$values) == 1L && length(columns) == 1L && all(bare)) owner <- plan$names
  paired <- columns[!is.na(owner)][match_partners(as.character(plan$names), owner[!is.na(owner)])]
  lacking <- which(is.na(paired[seq_along(plan$values)]))
  if (length(lacking) > 0L) {
    abort_table(
      table, "has no column of detection p-values for %s: %s. %s",
      count_of(length(lacking), "sample"), enumerate(labels_at(plan$names, lacking)),
      "Leave out `detection_p`, or name the columns like \"S1.Detection Pval\"."
    )
  }
  paired
}

# Those of the columns `at` that are named after each sample, as q_S1 and q_S2 are, and hold
# something else: whole numbers, numbers near 0, or values on another scale than the betas'.
companions <- function(table, at, samples) {
  under <- function(limit) colMeans(abs(table$numbers[, at, drop = FALSE]) <= limit, TRUE) > 0.8
  # An unmethylated sample beside its parent, such as HCT116_DKO, lies near 0.03.
  small <- under(if (length(at) > 2L) 0.05 else 0.01) %in% TRUE
  beyond <- is_stray(table$largest[at])
  odd <- small | table$is_whole[at] | beyond & any(!small & is_beta_column(table)[at])
  own <- samples[at[!odd]]
  names <- table$names[at[odd]]
  if (!table$has_header || !any(odd) || !any(nzchar(own))) {
    return(NULL)
  }
  key <- own[which.max(nchar(own, "bytes"))]
  sets <- lapply(grep(key, names, fixed = TRUE, value = TRUE), function(name) {
    match(vapply(own, sub, "", pattern = key, x = name, fixed = TRUE), names)
  })
  tied <- at[odd][unlist(Filter(Negate(anyNA), sets))]
  loose <- setdiff(at[under(0.001) %in% TRUE], tied)
  if (length(loose) == length(own) && length(own) > 1L) {
    abort_shape(table, sprintf("%s are near 0, as p-values are", enumerate(table$names[loose])))
  }
  tied
}
