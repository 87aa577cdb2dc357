# What a column's name says of it, in a data frame or in a file.

annotation_names <- c(
  "chr", "chrom", "chromosome", "seqnames", "cpgchrm", "pos", "position", "mapinfo", "bp",
  "start", "end", "cpgbeg", "cpgend", "width", "strand", "coordinate", "gene", "genes", "symbol",
  "genesymbol", "genename", "ucscrefgenename", "ucscrefgenegroup", "relationtoisland",
  "genomebuild", "addressaid", "addressbid", "index", "unnamed0", "unnamed01", "probeid",
  "probeida", "probeidb", "geneid", "cpgcoordinate", "disttotss", "coordinate36", "chromosome36"
)

# In each of these, the earlier name wins.
id_names <- c(
  "ilmnid", "idref", "targetid", "probeid", "probe", "probes", "cpg", "cpgid", "id", "name",
  "rownames"
)
chromosome_names <- c("chr", "chrom", "chromosome", "seqnames", "cpgchrm", "chrm")
position_names <- c("pos", "position", "mapinfo", "cpgbeg", "start", "bp", "coordinate")

# "Probe ID", "probe_id" and "ProbeID" are one name.
plain_names <- function(names) {
  tolower(gsub("[^A-Za-z0-9]", "", names, perl = TRUE, useBytes = TRUE))
}

# The column that has the first of the `known` names, or NA.
column_named <- function(known, plain) {
  found <- match(known, plain)
  found[!is.na(found)][1L]
}

is_annotation_name <- function(names) {
  plain_names(names) %in% annotation_names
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
