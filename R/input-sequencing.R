# Counts of reads from sequencing, in files or in a container, as beta values.

# The fewest reads that give a beta value, wherever the user cannot choose.
fewest_reads <- 5

count_roles <- function() c(vocabulary["chromosome"], vocabulary$reads)

# Whether a header names the parts of one sample's counts, or the counts of methylKit's samples.
are_count_names <- function(names) {
  plain <- plain_names(names)
  has <- function(...) any(plain %in% unlist(count_roles()[c(...)]))
  any(plain %in% vocabulary$united_reads) || has("chromosome") && has("position") &&
    has("methylated", "percent", "beta") && has("coverage", "unmethylated")
}

# Whether a table from as_table() is from sequencing, and so has no column for each sample.
holds_counts <- function(table) {
  is_probes <- function(column) look_like_probes(first_cells(table, column))
  isTRUE(table$is_counts) ||
    any(table$is_whole) && are_count_names(table$names) &&
      !any(vapply(which(table$is_text), is_probes, NA))
}

# The places of a file's columns by role, or an empty list for a standard format, which Rust knows.
count_columns <- function(table, columns) {
  if (table$rows == 0L) abort("file", "%s has a header, but no rows. Check the file.", table$label)
  # The lines of a bedMethyl file must be told apart by their code, whatever its header says.
  is_standard <- table$is_counts && length(columns) == 0L
  if (is_standard && (length(table$names) > 9L || !are_count_names(table$names))) {
    return(list())
  }
  at <- find_columns(table, count_roles(), columns)
  amounts <- c("methylated", "unmethylated", "percent", "beta")
  if (any(amounts %in% names(columns))) at[setdiff(amounts, names(columns))] <- NA
  if (all(is.na(at[c("coverage", "unmethylated")]))) at["methylated"] <- NA
  if (is.na(at["methylated"])) at["unmethylated"] <- NA
  if (anyNA(at[c("chromosome", "position")]) || all(is.na(at[amounts]))) {
    abort(
      "file",
      paste(
        "%s is not one sample's counts in a known layout, with whole numbers free of thousands",
        "separators. Give read_bisulfite() the names or numbers of its `columns`: the chromosome,",
        "the position, and the methylated reads or a percent or beta, as in columns =",
        "c(chromosome = 1, position = 2, methylated = 3, coverage = 4)."
      ),
      table$label
    )
  }
  as.list(at[!is.na(at)])
}

# list(beta, methylated, coverage), probes by files. The arguments are those of read_bisulfite(),
# and `...` those of as_files().
read_counts <- function(paths, arg, positions, probes, min_coverage = fewest_reads,
                        hydroxymethyl = TRUE, counts = FALSE, threads = NULL, strict = FALSE,
                        columns = NULL, ...) {
  files <- as_files(paths, arg, ...)
  samples <- samples_of_files(paths, arg)
  layouts <- lapply(unname(paths), function(path) {
    count_columns(suppressMessages(as_table(path, arg, ...)), columns)
  })
  manifest <- cpg_manifest(positions, probes, threads)
  read <- rust(
    wrap__read_counts, files = files, layouts = layouts, manifest = manifest, samples = samples,
    min_coverage = min_coverage, hydroxymethyl = hydroxymethyl, counts = counts,
    runtime = runtime(threads, "Reading")
  )
  check_tallies(read$tallies, manifest, paths, strict)
  uncounted <- !vapply(read$tallies, `[[`, NA, "has_coverage")
  if (any(uncounted) && (counts || min_coverage > 1)) {
    (if (counts) abort else warn)(
      "coverage",
      paste(
        "There are no counts of reads in %s, so a value may rest on one read, and the two strands",
        "weigh the same. Give files with counts, such as Bismark's .cov, or accept these in",
        "read_bisulfite() with min_coverage = 1 and counts = FALSE."
      ),
      enumerate(paths[uncounted])
    )
  }
  read[c("beta", "methylated", "coverage")]
}

cpg_manifest <- function(positions, probes, threads = NULL) {
  manifest <- as_manifest(positions, probes, threads)
  manifest <- lapply(manifest, `[`, !is_non_cpg(manifest$probe))
  if (length(manifest$probe) == 0L) {
    abort("input", "`positions` has no CpG probes, and only those are read from sequencing.")
  }
  manifest
}

samples_of_files <- function(paths, arg) {
  samples <- sample_of_file(paths)
  given <- which(!is.na(names(paths)) & names(paths) != "")
  samples[given] <- names(paths)[given]
  if (anyDuplicated(samples) > 0L) {
    abort(
      "samples", "Several files of `%s` would be the sample %s. Give the paths different names.",
      arg, enumerate(unique(samples[duplicated(samples)]))
    )
  }
  samples
}

# Any file can stop the call, but only the three that meet the fewest probes are warned of.
check_tallies <- function(tallies, manifest, paths, strict) {
  check <- function(i) check_placing(tallies[[i]], manifest, sprintf("'%s'", paths[i]), strict)
  files <- order(vapply(tallies, `[[`, 0, "found"))
  once_per_kind(lapply(utils::head(files, 3L), check))
  suppressWarnings(lapply(files[-(1:3)], check))
}

# Files from sequencing that are given where beta values are expected.
sequenced_values <- function(paths, arg, probes, positions, table, threads) {
  if (is.null(positions)) {
    if (is.null(probes)) abort("input", "`%s` holds counts. Read them with read_bisulfite().", arg)
    examples <- paste(first_cells(table, 1L), first_cells(table, 2L), sep = ":")
    abort_none_found(probes, sprintf("'%s'", paths[1L]), examples, positions_advice)
  }
  beta <- read_counts(paths, arg, positions, probes, threads = threads, strict = TRUE)$beta
  covered_rows(beta, arg)
}

covered_rows <- function(beta, arg) {
  covered <- rowSums(!is.na(beta)) > 0L
  if (!any(covered)) {
    abort(
      "overlap", "0 of %s have %d reads in `%s`. See `min_coverage` in ?read_bisulfite.",
      count_of(nrow(beta), "probe"), fewest_reads, arg
    )
  }
  beta[covered, , drop = FALSE]
}

# The assays M and Cov of a container such as bsseq's BSseq. With `positions` there is a row for
# each of `probes`, and otherwise for each CpG, at the position of its C on the plus strand.
from_counts <- function(methylated, coverage, x, arg, probes, positions) {
  ranges <- own_ranges(x)
  if (!is.null(ranges) && !is.null(positions) && !look_like_positions(probes)) {
    manifest <- cpg_manifest(positions, probes)
    near <- which(GenomicRanges::start(ranges) %in% outer(manifest$position, -1:2, `+`))
    hits <- match_positions(
      range_names(ranges[near]), manifest, sprintf("`%s`", arg),
      range_names(utils::head(ranges, 3L)), length(ranges), reach = 1L
    )
    site <- unique(hits$site)
    read <- summed_reader(methylated, coverage, near[hits$row], match(hits$site, site))
    beta <- structure(read(seq_along(site)), dimnames = list(manifest$probe[site], colnames(x)))
    return(from_matrix(covered_rows(beta, arg), arg))
  }
  read <- on_demand(methylated, coverage, combine = share_of_reads)
  data <- new_methylation(read, dim(x), container_names(x), arg)
  is_minus <- if (!is.null(ranges)) as.logical(GenomicRanges::strand(ranges) == "-")
  # Rows that have names of their own are left as they are.
  if (!any(is_minus) || data$probes[1L] != range_names(ranges[1L])) {
    return(data)
  }
  names <- replace(data$probes, is_minus, range_names(GenomicRanges::shift(ranges[is_minus], -1L)))
  first <- which(!duplicated(names))
  read <- summed_reader(methylated, coverage, seq_along(names), match(names, names[first]))
  reread(data, read, first, names[first])
}

# Reads beta values by CpG, from the counts of the `rows` that have the same number in `cpg`.
summed_reader <- function(methylated, coverage, rows, cpg) {
  readers <- list(on_demand(methylated), on_demand(coverage))
  rows <- rows[order(cpg)]
  size <- tabulate(cpg)
  first <- cumsum(size) - size + 1L
  function(cpgs, columns = NULL) {
    wanted <- rows[sequence(size[cpgs], first[cpgs])]
    needed <- sort(unique(wanted))
    sums <- lapply(readers, function(read) {
      block <- read(needed, columns)[match(wanted, needed), , drop = FALSE]
      unname(rowsum(block, rep.int(seq_along(cpgs), size[cpgs]), na.rm = TRUE))
    })
    share_of_reads(sums[[1L]], sums[[2L]])
  }
}

share_of_reads <- function(methylated, coverage) {
  if (any(methylated < 0 | methylated > coverage, na.rm = TRUE)) {
    abort("input", "The assay M is not between 0 and Cov, so it counts no reads. Check the assays.")
  }
  replace(methylated / coverage, which(coverage < fewest_reads), NA)
}
