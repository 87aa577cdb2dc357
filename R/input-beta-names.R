# What a column's name says of it, in a data frame or in a file.

is_annotation_name <- function(names) {
  plain_names(names) %in% vocabulary$annotation
}

# Which of some named columns of numbers are positions, counters or other annotation.
is_annotation <- function(columns) {
  plain <- plain_names(names(columns))
  named <- plain %in% vocabulary$annotation
  named[named] <- !as.logical(Map(may_be_sample, columns[named], plain[named]))
  named <- named | is_read_depth(columns, plain)
  replace(named, !named, is_coordinate(columns[!named]))
}

# Sequencing tables give each sample's depth beside it. A sample's name can end so too, but then
# its values are not all whole.
is_read_depth <- function(columns, plain) {
  depth <- grepl("(cov|coverage|depth)[0-9]*$", plain, perl = TRUE)
  depth[depth] <- vapply(lapply(columns[depth], first_numbers), function(x) {
    all(x == round(x)) && any(x > 1)
  }, NA)
  depth & !all(depth)
}

# Samples are called Start, End or Pos too. Annotation has no small fractions, and positions and
# counters, unlike single reads' calls of 0 and 1, reach beyond any percentage or only rise.
may_be_sample <- function(column, plain) {
  x <- first_numbers(column)
  if (length(x) == 0L || max(abs(x)) > top_percent) {
    return(FALSE)
  }
  is_call <- length(x) > 2L && all(x <= 1)
  any(x != round(x)) ||
    (plain %in% c("start", "end", "pos", "bp", "index") && (is_call || is.unsorted(x)))
}

# Positions and row counters under any name: whole numbers far beyond any percentage, or that count
# the rows, beside columns that could be beta values or percentages.
is_coordinate <- function(columns) {
  ends <- vapply(columns, function(x) as_numbers(x[c(1L, max(1L, length(x)))]), c(0, 0))
  found <- colSums(ends != round(ends), na.rm = TRUE) == 0L & colSums(ends > 1, na.rm = TRUE) > 0L
  found[found] <- vapply(columns[found], function(column) {
    x <- as_numbers(column)
    all(x == round(x), na.rm = TRUE) && (max(x, na.rm = TRUE) > 1000 || counts_rows(x))
  }, NA)
  others <- if (any(found)) unlist(lapply(columns[!found], first_numbers), use.names = FALSE)
  if (length(others) == 0L || max(abs(others)) > top_percent) {
    return(logical(length(columns)))
  }
  # The others may be failed libraries in a table of counts, but counts are often small.
  if (all(others == round(others)) && !(all(others <= 1) && mean(others) > 0.1)) {
    found[found] <- vapply(lapply(columns[found], first_numbers), function(x) {
      mean(x > 1000) > 0.9 || counts_rows(x)
    }, NA)
  }
  unname(found)
}

counts_rows <- function(x) length(x) > 5L && isTRUE(all(diff(x) == 1))

as_numbers <- function(x) {
  if (is.numeric(x)) as.double(x) else suppressWarnings(as.numeric(as.character(x)))
}

first_numbers <- function(column) {
  x <- as_numbers(utils::head(column, 1000L))
  x[is.finite(x)]
}

is_detection_name <- function(names) {
  grepl("(?i)de(te)?ction[ ._]*p|(^|[ ._])p[ ._-]?val(ue)?s?$", names, perl = TRUE, useBytes = TRUE)
}

# How exports end the names of a sample's columns. `~` stands for any punctuation, or none, and `<`
# for the start of a word. In GenomeStudio, signal A is the unmethylated one.
role_endings <- c(
  detection = "(de(te)?ction~p|<det~p|<(poobah~)?p(?=~val))(~val(ue)?s?)?([._]+[0-9]+)?",
  unmethylated = "(un~methylated|<unmeth)(~signal|~intensity)?|signal~a",
  methylated = "(methylated|<meth)(~signal|~intensity)?|signal~b",
  beta = "avg~beta|<betas?(~values?)?",
  other = paste0(
    "<(intensity|m~value|cm~value|signal~(cy[35]|red|grn)|(avg~)?nbeads(~[ab])?|",
    "bead~stderr(~[ab])?|narrays(~[ab])?|array~stdev(~[ab])?)"
  )
)

role_pattern <- local({
  groups <- paste0("(?<", names(role_endings), ">", role_endings, ")", collapse = "|")
  groups <- gsub("(?<![?])<", "(?<![a-z0-9])", groups, perl = TRUE)
  paste0("(?i)~(?:", groups, ")$") |> gsub(pattern = "~", replacement = "[ ._:-]*", fixed = TRUE)
})

# list(role, sample): one of the names of `role_endings`, or "plain", and the name without that end.
column_roles <- function(names) {
  role <- rep("plain", length(names))
  # Compiling the full pattern takes as long as reading a small file.
  hints <- "(?i)val|det|ction|meth|signal|beta|intensity|bead|array"
  if (!any(grepl(hints, names, perl = TRUE, useBytes = TRUE))) {
    return(list(role = role, sample = names))
  }
  ending <- regexpr(role_pattern, names, perl = TRUE)
  found <- which(ending > 0L)
  if (length(found) > 0L) {
    groups <- attr(ending, "capture.length")[found, names(role_endings), drop = FALSE] > 0L
    role[found] <- names(role_endings)[max.col(groups, "first")]
    names[found] <- substr(names[found], 1L, ending[found] - 1L)
  }
  # The ending can also come first, as in "Detection Pval S1".
  leading <- which(role == "plain" & is_detection_name(names))
  role[leading] <- "detection"
  names[leading] <- sub(
    "(?i)[ ._]*de(te)?ction[ ._]*p([ ._-]*val(ue)?s?)?[ ._]*", "", names[leading],
    perl = TRUE
  )
  list(role = role, sample = names)
}
