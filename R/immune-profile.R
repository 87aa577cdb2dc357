immune_ratios <- c(
  "Neu/Lymphoid", "CD4nv/CD4mem", "CD8nv/CD8mem", "Bnv/Bmem",
  "Lymphoid/Mono", "Neu/Mono", "Eos/Lymphoid", "Bas/Lymphoid", "Myeloid/Lymphoid", "CD4T/CD8T",
  "Tcell/Bcell", "CD8T/Treg",
  "Treg/CD4T", "CD4nv/CD4T", "CD8nv/CD8T", "Bnv/Bcell", "NK/Lymphoid", "Tcell/Lymphoid"
)

#' Immune profiles from cell fractions
#'
#' Turns the fractions of 12 blood cell types into 56 variables: 19 proportions, 19 counts and 18
#' ratios. A coarser panel gives those that can be formed from it.
#'
#' @section Proportions and counts:
#' The 12 types are `Bas`, `Bmem`, `Bnv`, `CD4mem`, `CD4nv`, `CD8mem`, `CD8nv`, `Eos`, `Mono`,
#' `Neu`, `NK` and `Treg`. Other common spellings are recognised in any case, such as `Neutro`,
#' `neutrophils`, `nk_cell`, `CD4Tnv` and `Naive CD4+ T cells`. Two columns for one type are an
#' error. The sums are:
#'
#' | Sum | Members |
#' |:--|:--|
#' | `CD4T` | `CD4nv`, `CD4mem`, `Treg` |
#' | `CD8T` | `CD8nv`, `CD8mem` |
#' | `Tcell` | `CD4T`, `CD8T` |
#' | `Bcell` | `Bnv`, `Bmem` |
#' | `Gran` | `Neu`, `Eos`, `Bas` |
#' | `Lymphoid` | `Tcell`, `Bcell`, `NK` |
#' | `Myeloid` | `Gran`, `Mono` |
#'
#' A sum needs all its members, or a column of its own. To let neutrophils stand for granulocytes
#' with a 6-type panel, give `sums = list(Gran = "Neu")`. UniLIFE's cord-blood types are added to
#' the matching totals, and its `nRBC` to none. Fractions are used as given, and counts are not
#' rounded.
#'
#' A high basophil estimate may come from nucleated red cells, above all in newborns.
#'
#' @section Ratios:
#' Salas et al. name the neutrophil-to-lymphocyte ratio and the naive-to-memory ratios. The rest of
#' the list is epiprism's own choice, and not the paper's.
#'
#' * Named in the paper: `Neu/Lymphoid`, `CD4nv/CD4mem`, `CD8nv/CD8mem`, `Bnv/Bmem`.
#' * Between lineages: `Lymphoid/Mono`, `Neu/Mono`, `Eos/Lymphoid`, `Bas/Lymphoid`,
#'   `Myeloid/Lymphoid`, `CD4T/CD8T`, `Tcell/Bcell`, `CD8T/Treg`.
#' * Shares of the parent: `Treg/CD4T`, `CD4nv/CD4T`, `CD8nv/CD8T`, `Bnv/Bcell`, `NK/Lymphoid`,
#'   `Tcell/Lymphoid`.
#'
#' @param fractions A result of [deconvolve()] or [epidish()], a matrix or data frame of samples
#'   by cell types, or the path of such a table.
#' @param total Each sample's total leukocyte count, in any unit: a vector (matched by name, if
#'   named), or a table of sample names and counts, or its path. Without it there are no counts.
#' @param sums Further sums, such as `list(Memory = c("CD4mem", "CD8mem", "Bmem"))`.
#' @param ratios Further ratios of types or sums, such as `"Memory/Lymphoid"`. Names, if given, name
#'   the columns.
#' @param pseudocount A fraction added to both sides of every ratio. Without it, a denominator of 0
#'   gives `NA`.
#' @return A data frame with a row for each sample, named by it. The columns are named like `Neu`,
#'   `Neu_count` and `Neu_to_Lymphoid`.
#' @references Salas et al. (2022) \doi{10.1038/s41467-021-27864-7}.
#' @examples
#' set.seed(1)
#' fit <- deconvolve(simulate_mixtures("blood12_epic", n = 3)$beta, "blood12_epic")
#' profile <- immune_profile(fit, total = c(5.1, 7.4, 6.2))
#' profile[c("Neu", "Neu_count", "Neu_to_Lymphoid")]
#' @export
immune_profile <- function(fractions, total = NULL, sums = NULL, ratios = NULL, pseudocount = 0) {
  pseudocount <- check_number(pseudocount, "pseudocount", min = 0)
  fractions <- given_fractions(fractions, "fractions")
  members <- profile_members(colnames(fractions), sums)
  check_remainders(fractions, members[setdiff(names(members), names(sums))])
  pairs <- c(standard_ratios(members), given_ratios(ratios, colnames(fractions), members))
  pairs <- pairs[!duplicated(names(pairs), fromLast = TRUE)]
  report_unused_types(colnames(fractions), unlist(c(members, pairs)))

  proportions <- add_up(fractions, members)
  counts <- if (is.null(total)) add_up(fractions, NULL) else leukocyte_counts(proportions, total)
  side <- function(i) add_up(fractions, lapply(pairs, `[[`, i)) + pseudocount
  denominators <- side(2L)
  profile <- cbind(proportions, counts, side(1L) / replace(denominators, denominators == 0, NA))
  repeated <- unique(colnames(profile)[duplicated(colnames(profile))])
  if (length(repeated) > 0L) {
    abort(
      "labels", "Several columns would be named %s. Rename them in `sums` or `ratios`.",
      enumerate(repeated)
    )
  }
  if (!is.null(rownames(profile))) rownames(profile) <- make.unique(paste(rownames(profile)))
  as.data.frame(profile, optional = FALSE)
}

# The columns behind each proportion. A user's sum that completes a standard one is passed upwards.
profile_members <- function(types, sums) {
  sums <- check_sums(sums, types)
  members <- blood_members(types)
  check_spellings(types[standard_type_names(types) %in% setdiff(names(members), names(sums))])
  members[names(sums)] <- sums
  for (sum in setdiff(names(blood_sums), names(members))) {
    parts <- blood_sums[[sum]]
    if (all(parts %in% names(members))) members[[sum]] <- unique(unlist(members[parts]))
  }
  members[union(intersect(c(blood_types, names(blood_sums)), names(members)), names(sums))]
}

# Each ratio as the columns of its numerator and of its denominator.
standard_ratios <- function(members) {
  sides <- ratio_sides(immune_ratios)
  lapply(Filter(function(pair) all(pair %in% names(members)), sides), function(pair) members[pair])
}

given_ratios <- function(ratios, types, members) {
  if (length(ratios) == 0L) {
    return(list())
  }
  sides <- ratio_sides(ratios)
  pairs <- lapply(sides, lapply, members_of, types, members, members)
  check_formed(unique(unlist(sides)[unlist(lapply(pairs, lengths)) == 0L]), "ratios", types)
  pairs
}

report_unused_types <- function(types, used) {
  if (length(used) == 0L) {
    abort(
      "labels", "None of the %s of `fractions` (%s) is a blood cell type, such as Neu or CD4T. %s",
      count_of(length(types), "column"), enumerate(types), "Rename them, or give `sums`."
    )
  }
  unused <- setdiff(types, used)
  if (length(unused) > 0L) {
    note(
      "types", "No variable of the profile uses %s of `fractions`: %s. Add any with `sums`.",
      count_of(length(unused), "column"), enumerate(unused)
    )
  }
}

leukocyte_counts <- function(fractions, total) {
  if (is_path(total)) total <- sample_frame(total, "total")
  total <- sample_values(total, row_samples(fractions, "fractions"), "total")
  if (!is.numeric(total)) {
    abort("argument", "`total` must be one count for each sample, but it is %s.", describe(total))
  }
  invalid <- which(total < 0 | is.infinite(total))
  if (length(invalid) > 0L) {
    abort(
      "range", "`total` is negative or infinite for %s: %s. Use NA for an unknown count.",
      count_of(length(invalid), "sample"), enumerate(labels_at(rownames(fractions), invalid))
    )
  }
  colnames(fractions) <- sprintf("%s_count", colnames(fractions))
  fractions * total
}
