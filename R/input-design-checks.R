# Signs that a variable is not what its type says: codes, measurements as text, numbered groups.

# Male and male are one group. Case tells genotypes such as Aa and aa apart, and it may tell IDs.
in_one_case <- function(labels, name) {
  key <- if (length(labels) <= 10L) lower_case(iconv(labels, "latin1", "ASCII", sub = "byte"))
  again <- which(duplicated(key, incomparables = NA) & !duplicated(labels))
  if (length(again) == 0L || any(grepl("^(([a-z])/?\\2)+$", key[again], perl = TRUE))) {
    return(labels)
  }
  merged <- labels[match(key, key)]
  note(
    "labels", "In %s, %s in case alone, and taken as one: %s. factor(%s) in a formula parts them.",
    name, count_of(length(again), "pair of labels is different", "pairs of labels are different"),
    enumerate(paste(merged[again], "and", labels[again])), name
  )
  merged
}

# A spreadsheet saves 203866300012 as 2.03866E+11, which merges chips.
check_whole_barcodes <- function(groups, name) {
  rounded <- "^([0-9][.,][0-9]{1,5}[eE][+](09|11)|[0-9]{6}0{4}(00)?)$"
  cut <- grepl(rounded, levels(groups), perl = TRUE, useBytes = TRUE)
  if (length(cut) > 0L && all(cut) && is_group_name(name)) {
    abort(
      "design",
      paste(
        "%s has %s that a spreadsheet has rounded, such as %s, so chips cannot be told apart.",
        "Take them from the original sheet, or from the names of the arrays."
      ),
      name, count_of(length(cut), "barcode"), levels(groups)[1L]
    )
  }
  groups
}

# Whether most of `text` is like 67, 1,546.17, <5, 45 years, GEO's "age: 67", 39w2d or a date.
reads_as_measurement <- function(text) {
  month <- "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
  number <- paste0(
    "(?i)^([^:=0-9]+[:=]|(", month, ")[a-z]* (?=[0-9]+,? ))?", # a name or a month
    "[^a-z0-9]{0,4}[0-9][-+0-9.,/: ]*",
    "((e|x|w|y|weeks?|years?|t(?=..:)|", month, ")[-+ ,]*[0-9][0-9:]*)?", # a second number
    " ?[^0-9_]{0,20}([/^]\\S+)?$" # a unit
  )
  mean(grepl(number, text, perl = TRUE, useBytes = TRUE)) > 0.7
}

# One stray word or a unit makes text of a measurement, and a model would give each value its own
# group. A factor of whole numbers, such as donors, was made so on purpose.
check_not_measured <- function(groups, name, is_factor) {
  labels <- levels(groups)[tabulate(groups, nlevels(groups)) > 0L]
  many <- length(labels) > min(10, max(4, sum(!is.na(groups)) / 2))
  # GEO puts the name before each value, as in "plate: 12".
  inner_name <- function() sub("[:=].*", "", labels[1L], useBytes = TRUE)
  if (!many || is_group_name(name) || is_group_name(inner_name())) {
    return(invisible())
  }
  whole <- all(grepl("^[0-9]+$", labels, useBytes = TRUE))
  meant <- whole && (is_factor || are_barcodes(as.double(labels)))
  if (!meant && reads_as_measurement(labels)) {
    odd <- labels[is.na(suppressWarnings(as.numeric(labels)))]
    abort(
      "design",
      paste(
        "%s looks like a measurement, but is text (%s), and would be fitted as %s. Make it",
        "numeric, without units and with NA where unknown. For groups, write factor(%s) in a",
        "formula, or start each label with a letter."
      ),
      name, enumerate(dQuote(unique(c(odd, labels)), FALSE), 3L),
      count_of(length(labels), "group"), name
    )
  }
}

# The values that are a usual code for "unknown" and lie apart from the rest: -9 or -1 beside ages,
# 9 beside 0 and 1, or 999 beside anything under 100.
missing_codes <- function(x) {
  extremes <- c(min(x, Inf, na.rm = TRUE), max(x, -Inf, na.rm = TRUE))
  codes <- if (any(extremes %in% vocabulary$missing_codes)) intersect(vocabulary$missing_codes, x)
  # Beside 9, questionnaires use 7 and 8 for "refused" and "does not apply".
  if (9 %in% codes) codes <- c(intersect(c(7, 8), x), codes)
  rest <- if (length(codes) > 0L) x[!is.na(x) & !x %in% codes]
  # Contrasts such as -3, -1, 1 and 3 are no codes.
  if (length(rest) == 0L || setequal(c(codes, rest), -c(codes, rest))) {
    return(numeric())
  }
  is_amount <- min(rest) >= 0
  # A code has no neighbours, as the 9 of a score from 0 to 9 has.
  repeat {
    gap <- pmax(min(rest) - codes, codes - max(rest))
    if (all(gap > 1)) break
    rest <- c(rest, codes[gap <= 1])
    codes <- codes[gap > 1]
  }
  span <- diff(range(rest))
  # Beside a short scale a code may be near, as -1 is to 1 and 2, or -3 to 0, 1 and 2.
  is_scale <- span %in% 1:5 & length(unique(rest)) == span + 1
  is_apart <- gap > if (is_scale) 2 * (0 %in% rest) else max(3, span / 5)
  below_all <- is_amount & codes < 0 & (codes <= -7 | is_apart)
  # An outlier of a continuous variable is seldom tied, or its only whole number, as -9 among z
  # scores is. So such a value need not be as far out, and nor need a tied 9 beside 1, 2, 3 and 4.
  stands_out <- (length(unique(rest)) > 10L | is_scale) &
    (tabulate(match(x, codes), length(codes)) > 1L | all(rest != round(rest)))
  codes[below_all | (span > 0 & gap > pmax(2, span * ifelse(stands_out, 0.4, 2)))]
}

check_missing_codes <- function(x, name) {
  codes <- missing_codes(x)
  if (length(codes) > 0L) {
    abort(
      "missing_code",
      paste(
        "%s is %s in %s, far from its other values (%s), as a code for a missing value would be.",
        "Make those NA. If they are real, rescale the variable, or write I(%s) in a formula."
      ),
      name, paste(id_text(codes), collapse = " or "), count_of(sum(x %in% codes), "sample"),
      paste(signif(range(x[!x %in% codes], na.rm = TRUE), 4L), collapse = " to "), name
    )
  }
}

# Whole numbers that samples share. Two groups give one test however they are coded.
are_group_numbers <- function(x, name) {
  if (!are_whole(x)) {
    return(FALSE)
  }
  values <- unique(x[!is.na(x)])
  length(values) < sum(!is.na(x)) &&
    (are_barcodes(values) || ((length(values) > 2L || all(values > 1e9)) && is_group_name(name)))
}

# The first value settles it for most measurements.
are_whole <- function(x) {
  is.integer(x) || (!isTRUE(x[1L] != trunc(x[1L])) && all(x == trunc(x), na.rm = TRUE))
}

# Illumina's are whole numbers of 10 or 12 digits. Counts per litre end in zeros, and times in
# seconds since 1970 are smaller.
are_barcodes <- function(x) all(x >= 2e9 & x < 1e13) && any(x %% 1e4 != 0)

# By the last word, so Sample_Plate and plateID are groups, but platelets and age_donor are not.
is_group_name <- function(name) {
  ending <- "(?i)[^A-Za-z]*([iI]d|no|nr|num|number|code)?([.:](x|y|ch))?[^A-Za-z]*$"
  stem <- sub(ending, "", name, perl = TRUE, useBytes = TRUE)
  last <- sub("^.*([^A-Za-z]|[a-z](?=[A-Z]))", "", c(name, stem), perl = TRUE, useBytes = TRUE)
  any(has_role(c(stem, last), "group")) && !has_word(name, vocabulary$measure)
}
