# Whether the CpGs' positions are on the panel's genome build. Another build moves whole stretches
# of a chromosome by one distance, mostly from 50 kb to a few Mb, and the mQTL table shows that.

usual_cis_window <- 1e6
# CpGs or SNPs closer than this may share one signal.
locus_bases <- 1e5

# `cpgs` is in genome order, with each CpG's `entry` in `index`.
check_cpg_build <- function(cpgs, index, variants, window) {
  placed <- which(!is.na(cpgs$position) & index$cpgs$n_snps[cpgs$entry] > 0L)
  if (length(placed) < 2L) {
    return()
  }
  sites <- mqtl_landmarks(take_rows(cpgs, evenly_spaced(placed, 3000L)), index, variants)
  middle <- (sites$first + sites$last) / 2
  refuse <- function(shifted, landmark, what) {
    if (length(shifted) > 0L) abort_cpg_build(take_rows(sites, shifted), landmark[shifted], what)
  }
  refuse(shifted_together(sites, sites$strongest), sites$strongest, "their strongest mQTL")
  refuse(shifted_together(sites, middle), middle, "the middle of their SNPs")
  if (index$has_cis) {
    refuse(off_centre(sites, variants, window), middle, "the centres of their cis windows")
  }
}

# `cpgs`, with the positions of the `first` and `last` of each one's cis SNPs, and of the
# `strongest` within 3 Mb if that is significant genome-wide; and its `strength`, |z|.
mqtl_landmarks <- function(cpgs, index, variants) {
  of_one <- function(entry, chromosome, place) {
    pairs <- mqtl_rows(index, entry)
    position <- variants$position[pairs$row]
    cis <- which(pairs$cis & variants$chromosome[pairs$row] == chromosome & !is.na(position))
    if (length(cis) == 0L) {
      return(rep(NA_real_, 4L))
    }
    position <- as.double(position[cis])
    strength <- abs(pairs$z[cis]) * (abs(position - place) <= 3e6)
    # SNPs in complete LD tie, and the first of them would lean to one side.
    strongest <- mean(position[strength == max(strength)])
    c(range(position), if (max(strength) > 5.45) strongest else NA, max(strength))
  }
  found <- mapply(of_one, cpgs$entry, cpgs$chromosome, cpgs$position)
  cpgs[c("first", "last", "strongest", "strength")] <- lapply(1:4, function(i) found[i, ])
  cpgs
}

# The sites whose offset from their `landmark` repeats that of the loci before them, if that is more
# than chance. On the right build offsets are independent, and no likelier at a distance s than
# nearer 0. So one falls within t s of any s foreseen with a chance of at most t / (1 + t), for t up
# to 1. A few close repeats show by Fisher's method, and many loose ones by the count of hits, at
# t = 1 / 3. An offset also falls as often near -s as near s.
shifted_together <- function(sites, landmark) {
  known <- which(!is.na(landmark))
  groups <- lapply(split(known, sites$chromosome[known]), function(rows) {
    loci <- rows[separate_loci(sites$position[rows], landmark[rows], sites$strength[rows])]
    offset <- landmark[loci] - sites$position[loci]
    later <- seq_along(loci)[-1L]
    foreseen <- vapply(later, function(i) stats::median(offset[max(1L, i - 7L):(i - 1L)]), 0)
    near <- function(s) abs(offset[later] - s) < pmin(abs(s) / 3, locus_bases) & abs(s) > 1e4
    t <- pmax(abs(offset[later] - foreseen), 5e3) / abs(foreseen)
    list(
      row = loci[later], hit = near(foreseen), mirrored = near(-foreseen),
      chance = ifelse(t < 1, t / (1 + t), 1)
    )
  })
  # Some chromosomes hardly move between builds, so each is judged alone as well as all together.
  if (length(groups) > 1L) groups <- c(list(bind_rows(groups)), groups)
  is_shifted <- function(group) {
    n <- length(group$hit)
    hits <- sum(group$hit)
    p <- c(
      stats::pchisq(-2 * sum(log(group$chance)), 2 * n, lower.tail = FALSE),
      stats::pbinom(hits - 1L, n, 1 / 4, lower.tail = FALSE)
    )
    min(p) < 1e-4 / length(groups) && hits >= max(5, n / 2, 4 * sum(group$mirrored))
  }
  shifted <- Find(is_shifted, groups)
  shifted$row[shifted$hit]
}

# Of a chromosome's CpGs, those that are apart from any stronger one kept, as are their landmarks.
separate_loci <- function(position, landmark, strength) {
  kept <- integer()
  for (i in order(-strength)) {
    apart <- c(position[i] - position[kept], landmark[i] - landmark[kept])
    if (all(abs(apart) >= locus_bases)) kept <- c(kept, i)
  }
  sort(kept)
}

# Where the table's cis SNPs fill windows of the usual size, those fix each CpG's place. Gives the
# sites that are too far from one end of theirs, if most are and they lie in more than one window.
off_centre <- function(sites, variants, window) {
  span <- (sites$last - sites$first) / (2 * usual_cis_window)
  reach <- pmax(sites$last - sites$position, sites$position - sites$first)
  off <- which(span > 0.9 & reach > 1.02 * max(window, usual_cis_window))
  most <- function(off) {
    length(off) > sum(span > 0.9, na.rm = TRUE) / 2 &&
      diff(range(sites$chromosome[off] * 2^32 + sites$first[off])) >= locus_bases
  }
  if (any(span > 1.001, na.rm = TRUE) || !most(off)) {
    return(NULL)
  }
  # A wider window looks the same where the panel ends.
  ends <- tapply(variants$position, variants$chromosome, range, na.rm = TRUE, simplify = FALSE)
  ends <- do.call(rbind, ends[as.character(sites$chromosome[off])])
  off <- off[pmin(sites$first[off] - ends[, 1L], ends[, 2L] - sites$last[off]) > locus_bases]
  if (most(off)) off
}

abort_cpg_build <- function(sites, landmark, what) {
  abort(
    "build",
    paste(
      "`cpg_positions` seems to be on another genome build than the panel: %s lie about %s kb to",
      "one side of %s, such as %s. Give positions on the panel's build. If they are, set",
      "`control = list(check_build = FALSE)`."
    ),
    count_of(nrow(sites), "CpG"),
    with_commas(stats::median(abs(landmark - sites$position)) / 1000),
    what, enumerate(sprintf(
      "%s at %s:%d (against %.0f)", sites$CpG, chromosome_labels(sites$chromosome), sites$position,
      landmark
    ), 2L)
  )
}
