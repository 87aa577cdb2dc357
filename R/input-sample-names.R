# Telling when two names are spellings of one sample.

# The place of each of `samples` among `ids`, or NA. Names that differ are matched only one to one.
# With `affixes`, one side may have further words, as GSM1_2038_R01C01 has for GSM1.
match_sample_names <- function(samples, ids, affixes = TRUE) {
  place <- match(samples, ids, incomparables = NA)
  open <- which(is.na(place) & !is.na(samples))
  free <- which(!ids %in% samples & !is.na(ids))
  if (length(open) == 0L || length(free) == 0L || are_placeholders(samples, ids)) {
    return(place)
  }
  # Respelling keeps a name's digits, but for zeros. That soon narrows down a biobank's IDs.
  near <- free
  if (length(free) > 1000L) near <- free[digits_of(ids[free]) %in% digits_of(samples[open])]
  place[open] <- near[as.integer(match_respelt(samples[open], ids[near]))]
  if (affixes && all(is.na(place))) place[open] <- free[match_affixed(samples[open], ids[free])]
  place
}

# Whether either side has the names that R gives to columns without a header. V2 is not sample 2.
are_placeholders <- function(samples, ids) {
  made_up <- function(names) grepl("^(V|[.]{3})[0-9]+$", utils::head(names, 100L), useBytes = TRUE)
  (length(samples) > 0L && all(made_up(samples))) || (length(ids) > 0L && all(made_up(ids)))
}

digits_of <- function(names) gsub("[^1-9]+", "", names, perl = TRUE, useBytes = TRUE)

# read.csv() passes a header through make.names(), which gives CD4+ and CD4- one name. Such names
# stay unmatched.
match_respelt <- function(samples, ids) {
  sides <- list(samples, ids)
  mangled <- lapply(sides, mangled_names)
  clashes <- unlist(Map(shared_keys, mangled, sides))
  words <- Map(function(x, key) replace(name_words(x), key %in% clashes, NA), sides, mangled)
  by_mangling <- match(mangled[[1L]], mangled[[2L]], incomparables = clashes)
  by_mangling[which(samples != mangled[[1L]] & (ids != mangled[[2L]])[by_mangling])] <- NA
  words[[2L]][by_mangling[!is.na(by_mangling)]] <- NA
  clashes <- c(NA, unlist(Map(shared_keys, words, sides)))
  ifelse(is.na(by_mangling), match(words[[1L]], words[[2L]], incomparables = clashes), by_mangling)
}

mangled_names <- function(names) make.names(iconv(enc2utf8(names), "UTF-8", sub = "."))

# The keys that different names have in common.
shared_keys <- function(keys, names) keys[duplicated(keys) & !duplicated(names)]

# The runs of letters and of digits in a name, without case or leading zeros: "ab 12" for "AB-012".
name_words <- function(names) {
  edits <- c(
    "^X(?=[0-9])" = "", "(?<=[0-9])(?=[^0-9])|(?<=[^0-9])(?=[0-9])" = " ",
    "[^A-Za-z0-9+\\x80-\\xff]+" = " ", "(?<![0-9])0+(?=[0-9])" = "", "^ | $" = ""
  )
  for (i in seq_along(edits)) {
    names <- gsub(names(edits)[i], edits[[i]], names, perl = TRUE, useBytes = TRUE)
  }
  lower_case(iconv(names, "latin1", "ASCII", sub = "byte"))
}

# For every way to cut some words from the start and the end of all the names, what is left.
cut_names <- function(names) {
  words <- name_words(names)
  most <- min(12L, max(lengths(strsplit(utils::head(words, 100L), " ", fixed = TRUE))))
  cuts <- which(outer(seq_len(most), seq_len(most), `+`) <= most + 1L, arr.ind = TRUE) - 1L
  patterns <- sprintf("^(?:\\S+ ){%d}(.+?)(?: \\S+){%d}$", cuts[, 1L], cuts[, 2L])
  c(list(words), lapply(patterns[-1L], sub, "\\1", words, perl = TRUE))
}

# The pairing that cutting one side's names gives, if it covers most samples and has no rival.
match_affixed <- function(samples, ids) {
  cuts <- lapply(list(samples, ids), cut_names)
  pair <- function(left, right) {
    one_to_one <- length(c(shared_keys(left, samples), shared_keys(right, ids))) == 0L
    if (one_to_one) match(left, right) else NA
  }
  pairings <- c(
    lapply(cuts[[1L]], pair, cuts[[2L]][[1L]]), lapply(cuts[[2L]], pair, left = cuts[[1L]][[1L]])
  )
  counts <- vapply(pairings, function(place) sum(!is.na(place)), 0L)
  best <- unique(pairings[counts == max(counts)])
  enough <- max(counts) > max(1, min(length(samples), length(ids)) / 2)
  if (enough && length(best) == 1L) best[[1L]] else rep(NA_integer_, length(samples))
}

# Whether most names have a part of their own that the other side has at another place, as with
# Sample_1, Sample_2 against S2, S1. Such names do not say how to pair, but they rule out position.
names_cross <- function(samples, ids) {
  parts <- lapply(list(samples, ids), function(names) {
    unique(data.frame(part = unlist(cut_names(names)), place = seq_along(names)))
  })
  crosses <- function(own, other) {
    own <- own[!own$part %in% own$part[duplicated(own$part)] & own$part %in% other$part, ]
    in_place <- own$place[do.call(paste, own) %in% do.call(paste, other)]
    length(unique(own$place)) > length(ids) / 2 && !all(own$place %in% in_place)
  }
  any(mangled_names(samples) %in% mangled_names(ids)) ||
    crosses(parts[[1L]], parts[[2L]]) || crosses(parts[[2L]], parts[[1L]])
}

# Names such as R leaves on a table whose rows were sorted or filtered.
are_row_numbers <- function(ids) {
  numbers <- strtoi(ids, 10L)
  isTRUE(max(numbers, 0L) <= 4 * length(ids)) && identical(sprintf("%d", numbers), ids)
}
