# The cohorts in which models are tuned and validated. A cohort is a list of
#   genotypes, people    A PLINK file set, and those of its people who take part.
#   rows, signs          For each variant of the panel, its row in `genotypes` or NA, and its sign.
#   data, columns        Its methylation, and the people's columns.
#   probes               Where the study's CpGs are in `data`.
#   design               The people's covariates, after a column of ones.

fewest_people <- 10L

# A list with `tuning` and `validation`, or with `validation` alone, or empty.
held_out_cohorts <- function(tuning, validation, tunes, study, rules, threads, assay) {
  given <- Filter(Negate(is.null), list(tuning = tuning, validation = validation))
  cohorts <- Map(
    as_cohort, given, names(given), list(study), list(rules), list(threads), list(assay)
  )
  if (length(cohorts) == 2L) {
    cohorts$validation <- without_tuning_people(cohorts$validation, cohorts$tuning)
  } else if (length(cohorts) == 1L) {
    cohorts <- if (tunes) halves_of(cohorts[[1L]]) else list(validation = cohorts[[1L]])
  }
  for (role in names(cohorts)) {
    design <- cohorts[[role]]$design
    needed <- fewest_people + length(independent_columns(design)) - 1L
    if (nrow(design) < needed) {
      abort(
        "samples", "Only %s left for %s, which needs at least %d. Give a larger, separate cohort.",
        count_of(nrow(design), "person is", "people are"), role, needed
      )
    }
  }
  cohorts
}

as_cohort <- function(cohort, arg, study, rules, threads, assay) {
  check_cohort_fields(cohort, arg)
  field <- function(name) paste0(arg, "$", name)
  genotypes <- as_plink(cohort[["genotypes"]], field("genotypes"), threads)
  located <- locate_methylation(
    cohort[["methylation"]], field("methylation"), study$cpgs$CpG, threads, assay
  )
  data <- located$data
  everyone <- genotyped(genotypes, field("genotypes"))
  columns <- pair_columns(data, everyone)
  covariates <- as_covariates(cohort[["covariates"]], everyone, field("covariates"))
  people <- which(complete_rows(covariates) & !is.na(columns))
  if (length(people) < sum(!is.na(columns))) {
    note(
      "samples", "Left out %s of `%s` for a missing covariate.",
      count_of(sum(!is.na(columns)) - length(people), "person", "people"), arg
    )
  }
  panel <- study$panel$variants
  labels <- c(paste("the", arg, "genotypes"), "the panel")
  aligned <- align_variants(genotypes$variants, panel, labels, rules, threads)
  rows <- match(seq_len(n_variants(panel)), aligned$row)
  c(located, list(
    genotypes = genotypes, people = people, rows = rows, signs = aligned$sign[rows],
    columns = columns[people], design = unname(as_design(covariates, people))
  ))
}

check_cohort_fields <- function(cohort, arg) {
  fields <- if (is.list(cohort)) names(cohort)
  # A simulated cohort has a trait too. Any other name may be the covariates, misspelt.
  known <- c("genotypes", "methylation", "covariates", "trait")
  if (!all(known[1:2] %in% fields) || !all(fields %in% known)) {
    abort(
      "argument", "`%s` must be a list of `genotypes`, `methylation` and any `covariates`, not %s.",
      arg, if (is.null(fields)) describe(cohort) else enumerate(fields)
    )
  }
}

# list(data, probes). `probes` has the `rows` of `data`, and each CpG's `count` and `start` in them.
locate_methylation <- function(x, arg, cpgs, threads, assay) {
  data <- as_methylation(x, arg, probes = cpgs, threads = threads, assay = assay, want = "as_is")
  matched <- match_probes(cpgs, data$probes %||% character())
  if (length(matched$found) == 0L && any(cpgs %in% data$samples)) {
    data <- transposed(data)
    matched <- match_probes(cpgs, data$probes)
  }
  if (length(matched$found) == 0L) {
    abort(
      "overlap", "None of the %s of the mQTL table (%s) is among the row names of `%s` (%s).",
      count_of(length(cpgs), "CpG"), enumerate(cpgs, 3L), arg,
      enumerate(data$probes %||% "none", 3L)
    )
  }
  report_matching(matched, arg)
  count <- tabulate(matched$found[matched$markers], length(cpgs))
  list(
    data = data, probes = list(rows = matched$rows, count = count, start = cumsum(count) - count)
  )
}

some_people <- function(cohort, which) {
  cohort$people <- cohort$people[which]
  cohort$columns <- cohort$columns[which]
  cohort$design <- cohort$design[which, , drop = FALSE]
  cohort
}

people_of <- function(cohort) cohort$genotypes$people$id[cohort$people]

# A hash follows neither the order of the file nor the state of R's generator.
halves_of <- function(cohort) {
  ranks <- order(order(cli::hash_md5(enc2utf8(people_of(cohort))), method = "radix"))
  first <- ranks <= length(ranks) / 2
  note(
    "split", "Split the one cohort into %s for tuning and %s for validation.",
    count_of(sum(first), "person", "people"), with_commas(sum(!first))
  )
  list(tuning = some_people(cohort, first), validation = some_people(cohort, !first))
}

# Two cohorts may both number their people from 1, so a shared ID counts as one person only if the
# genotypes agree too, or are too few to tell.
without_tuning_people <- function(validation, tuning) {
  twin <- match(people_of(validation), people_of(tuning))
  shared <- which(!is.na(twin))
  if (length(shared) == 0L) {
    return(validation)
  }
  common <- which(!is.na(validation$rows) & !is.na(tuning$rows))
  if (length(common) >= 50L) {
    common <- evenly_spaced(common, 500L)
    values <- function(cohort, who) {
      counts <- read_genotypes(cohort$genotypes, cohort$rows[common])
      t(counts[cohort$people[who], , drop = FALSE] - 1) * cohort$signs[common]
    }
    agreement <- colMeans(values(validation, shared) == values(tuning, twin[shared]), na.rm = TRUE)
    shared <- shared[which(agreement > 0.98)]
  }
  if (length(shared) == length(twin)) {
    abort(
      "samples",
      "All %s of `validation` are in `tuning` too. Give `tuning` alone to have it split.",
      count_of(length(shared), "person", "people")
    )
  }
  if (length(shared) > 0L) {
    note(
      "samples", "Left out of validation %s who are in `tuning` too: %s.",
      count_of(length(shared), "person", "people"), enumerate(people_of(validation)[shared], 3L)
    )
  }
  some_people(validation, setdiff(seq_along(twin), shared))
}

# People x `members` (rows of the study's CpGs): residuals on the covariates. A CpG is all NA if it
# is absent, has too few values or does not vary beyond the covariates.
cohort_methylation <- function(cohort, members) {
  count <- cohort$probes$count[members]
  found <- which(count > 0L)
  residuals <- matrix(NA_real_, length(cohort$people), length(members))
  if (length(found) == 0L) {
    return(residuals)
  }
  matched <- list(
    rows = cohort$probes$rows[sequence(count, cohort$probes$start[members] + 1L)],
    markers = rep.int(seq_along(found), count[found])
  )
  values <- take_markers(cohort$data, matched, as.character(found), threads = 1L)
  complete <- qr(cohort$design)
  for (i in seq_along(found)) {
    y <- values[i, cohort$columns]
    seen <- is.finite(y)
    if (sum(seen) < fewest_people) next
    basis <- if (all(seen)) complete else qr(cohort$design[seen, , drop = FALSE])
    rest <- qr.resid(basis, y[seen])
    if (sum(seen) - basis$rank >= fewest_people - 1L && sum(rest^2) > 1e-20 * sum(y[seen]^2)) {
      residuals[seen, found[i]] <- rest
    }
  }
  residuals
}
