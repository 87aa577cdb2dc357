# A study: the cohorts' data lined up with what is known of their samples, and split for testing.
#   sources      See open_cohorts(). All else has an entry for each of their samples in turn.
#   everyone     The samples' names and number, for as_samples().
#   source, column, cohort   Where each sample is stored, and its cohort's name.
#   pcs          Samples by components.
#   covariates, fit_covariates   Those of the screen and those of the lasso.
#   training, test   The numbers of the samples in each set.

as_population_study <- function(x, pcs, covariates, cohort, fit_covariates, test, scale, threads,
                                assay = NULL, absent = "stop") {
  sources <- open_cohorts(x, scale, threads, assay)
  sizes <- vapply(sources, `[[`, 0L, "n_samples")
  names <- unlist(lapply(sources, `[[`, "samples"), use.names = FALSE)
  study <- list(
    sources = sources, source = rep(seq_along(sources), sizes), column = sequence(sizes),
    everyone = list(
      samples = if (length(names) == sum(sizes)) names, n_samples = sum(sizes), arg = "x"
    )
  )
  study$everyone <- with_absent(with_names_of(study$everyone, list(pcs, covariates)), absent)
  study$pcs <- as.matrix(pooled_table(pcs, study, "pcs", component_table))
  study$covariates <- pooled_covariates(covariates, study, "covariates")
  study$cohort <- cohort_labels(cohort, study)
  study$fit_covariates <- lasso_covariates(fit_covariates, study)
  check_components(study)
  split_study(study, usable_samples(study), test)
}

# Genetic components or scores as a table of doubles, in the order of the samples of `data`.
component_table <- function(pcs, data, arg) {
  table <- sample_variables(pcs, data, arg, "PC")
  unusable <- !vapply(table, function(x) is.numeric(x) && !any(is.infinite(x)), NA)
  if (length(table) == 0L || any(unusable)) {
    abort(
      "input", "`%s` must hold sample IDs and finite numbers for each component, but it has %s.",
      arg, if (any(unusable)) paste("others in", enumerate(names(table)[unusable])) else "none"
    )
  }
  stats::setNames(list2DF(lapply(table, as.double)), component_labels(names(table)))
}

component_matrix <- function(pcs, data, arg) {
  `rownames<-`(as.matrix(component_table(pcs, data, arg)), data$samples)
}

# The cohorts' tables are joined first, so that a variable is judged on all its values.
pooled_covariates <- function(covariates, study, arg) {
  as_variables(pooled_table(covariates, study, arg, covariate_columns))
}

# One table for all samples, from that or from a list with one for each cohort.
pooled_table <- function(object, study, arg, read) {
  sources <- study$sources
  if (!is_cohort_list(object) || is.null(attr(sources, "listed"))) {
    return(read(object, study$everyone, arg))
  }
  by_name <- attr(sources, "named") && !is.null(names(object))
  if (length(object) != length(sources) || (by_name && !setequal(names(object), names(sources)))) {
    abort(
      "samples", "`%s` must be one table for all samples, or list one for each cohort of `x`: %s.",
      arg, enumerate(names(sources), 20L)
    )
  }
  places <- if (by_name) match(names(sources), names(object)) else seq_along(sources)
  tables <- Map(function(i, data) {
    read(object[[i]], with_absent(data, study$everyone$absent), sprintf("%s[[%d]]", arg, i))
  }, places, sources)
  stack_tables(tables, arg)
}

stack_tables <- function(tables, arg) {
  names <- unique(unlist(lapply(tables, names)))
  columns <- lapply(stats::setNames(nm = names), function(name) {
    parts <- lapply(tables, function(table) table[[name]] %||% rep(NA, nrow(table)))
    parts <- lapply(parts, as.vector)
    is_text <- vapply(Filter(function(x) !all(is.na(x)), parts), is.character, NA)
    if (length(unique(is_text)) > 1L) {
      abort(
        "input", "`%s` has %s as numbers in one cohort and as labels in another. Code it one way.",
        arg, name
      )
    }
    unlist(parts, use.names = FALSE)
  })
  list2DF(columns, sum(vapply(tables, nrow, 0L)))
}

cohort_labels <- function(cohort, study) {
  if (is.null(cohort)) {
    return(names(study$sources)[study$source])
  }
  labels <- label_text(sample_values(cohort, study$everyone, "cohort"))
  # Each cohort is screened in one pass, so one that spans several tables counts once for each.
  spans <- tapply(study$source, labels, function(source) length(unique(source)) > 1L)
  divided <- labels %in% names(which(spans))
  replace(labels, divided, paste(labels, names(study$sources)[study$source])[divided])
}

lasso_covariates <- function(chosen, study) {
  if (is.null(chosen)) {
    return(study$covariates)
  }
  if (!is.character(chosen) || is.matrix(chosen) || isTRUE(utils::file_test("-f", chosen))) {
    return(pooled_covariates(chosen, study, "fit_covariates"))
  }
  unknown <- setdiff(chosen, names(study$covariates))
  if (length(unknown) > 0L) {
    abort(
      "argument", "`fit_covariates` names %s, but the columns of `covariates` are: %s.",
      enumerate(unknown), enumerate(names(study$covariates), 20L)
    )
  }
  study$covariates[unique(chosen)]
}

check_components <- function(study) {
  components <- colnames(study$pcs)
  lacking <- rowsum(1 - is.na(study$pcs), study$source) == 0
  if (any(lacking)) {
    abort(
      "input", "`pcs` has no values of %s for a whole cohort. Take them from one PCA of everyone.",
      enumerate(components[colSums(lacking) > 0L])
    )
  }
  covariates <- c(study$covariates, study$fit_covariates)
  both <- vapply(covariates, function(x) {
    is.double(x) && any(apply(study$pcs, 2L, function(pc) identical(unname(pc), x)))
  }, NA)
  if (any(both)) {
    abort(
      "input", "The covariates include %s of `pcs`, which leaves nothing to predict. Remove them.",
      enumerate(unique(names(covariates)[both]))
    )
  }
}

# The names of the covariates that any of `rows` has.
recorded <- function(table, rows) names(table)[vapply(table, function(x) !all(is.na(x[rows])), NA)]

# The covariates that every cohort has.
shared_covariates <- function(study, rows, table = study$fit_covariates) {
  table[Reduce(intersect, lapply(split(rows, study$cohort[rows]), recorded, table = table))]
}

# The samples with a cohort, all components, and all the covariates that their cohort records.
usable_samples <- function(study) {
  usable <- !is.na(study$cohort) & stats::complete.cases(study$pcs)
  typed <- which(usable)
  for (rows in split(typed, study$cohort[typed])) {
    usable[rows] <- complete_rows(study$covariates[recorded(study$covariates, rows)])[rows]
  }
  usable <- usable & complete_rows(shared_covariates(study, typed))
  if (!all(usable)) {
    note(
      "missing", "Left out %s with a missing component, covariate or cohort: %s.",
      count_of(sum(!usable), "sample"), enumerate(labels_at(study$everyone$samples, !usable))
    )
  }
  which(usable)
}

is_share <- function(test) is.numeric(test) && length(test) == 1L && isTRUE(test < 1)

split_study <- function(study, usable, test) {
  person <- first_of_person(study, usable)
  held_out <- if (is_share(test)) {
    share <- check_number(test, "test", min = 0, max = 0.9)
    cohort <- study$cohort[unique(person)]
    unlist(lapply(split(unique(person), match(cohort, cohort)), function(rows) {
      rows[sample.int(length(rows), round(share * length(rows)))]
    }))
  } else {
    chosen_samples(test, study$everyone)
  }
  held_out <- usable[person %in% person[usable %in% held_out]]
  study$training <- setdiff(usable, held_out)
  study$test <- held_out
  if (length(study$training) < 10L) {
    abort(
      "samples", "Only %d of the %s of `x` are left for training. At least 10 are needed.",
      length(study$training), count_of(study$everyone$n_samples, "sample")
    )
  }
  study
}

# More samples than this with the same components share a rounded value, and are not one person.
most_visits <- 10L

# For each of `rows`, the first that has the same components, and so is the same person or a twin.
# With one sample in training and another held out, the accuracy would be overstated.
first_of_person <- function(study, rows) {
  pcs <- study$pcs[rows, , drop = FALSE]
  key <- do.call(paste, lapply(seq_len(ncol(pcs)), function(k) match(pcs[, k], pcs[, k])))
  first <- match(key, key)
  again <- first != seq_along(first) & tabulate(first)[first] <= most_visits
  if (any(again)) {
    note(
      "repeated",
      paste(
        "`pcs` repeats an earlier sample's components in %s: %s. Such samples are held out",
        "together. If they are the same people or twins, keep one sample of each."
      ),
      count_of(sum(again), "sample"), enumerate(sample_ids(study, rows[again]))
    )
  }
  replace(rows, again, rows[first[again]])
}

chosen_samples <- function(test, everyone) {
  if (is.logical(test) && length(test) >= everyone$n_samples && !anyNA(test)) {
    return(which(as_samples(test, everyone, "test")))
  }
  select_samples(test, everyone, "test")
}

# The training samples of each cohort, in order of first appearance.
training_by_cohort <- function(study) {
  cohort <- study$cohort[study$training]
  split(study$training, factor(cohort, unique(cohort)))
}

# The data that hold one cohort's `rows`.
source_of <- function(study, rows) study$sources[[study$source[rows[1L]]]]

sample_ids <- function(study, rows) {
  if (isTRUE(study$everyone$lent)) rows else study$everyone$samples[rows] %||% rows
}
