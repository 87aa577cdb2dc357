# Whether each sample's fractions can be trusted.

# Real blood fits its panel with an RMSE under 0.1, and uniform noise with 0.35 or more.
poor_fit_rmse <- 0.3
# With half of a blood panel's markers, fractions move by about 0.04.
low_coverage <- 0.5

# A logical vector over the samples for each kind of problem.
sample_problems <- function(fit, unfitted, judge_fit) {
  list(
    unfitted = unfitted,
    convergence = fit$status == "did not converge",
    coverage = !unfitted & fit$coverage < low_coverage,
    fit = !unfitted & judge_fit & fit$rmse > poor_fit_rmse
  )
}

report_problems <- function(fit, name, arg, limit) {
  problems <- fit$problems
  count <- function(which) count_of(sum(which), "sample")
  listed <- function(which) enumerate(labels_at(rownames(fit$fractions), which))
  if (any(problems$unfitted)) {
    reasons <- unique(fit$status[problems$unfitted])
    samples <- vapply(reasons, function(reason) listed(fit$status == reason), "")
    warn(
      "unfitted", "No fractions on %s for %s, whose rows are NA: %s. Check those samples' values.",
      name, count(problems$unfitted), paste0(samples, " (", reasons, ")", collapse = "; ")
    )
  }
  if (any(problems$convergence)) {
    warn(
      "convergence",
      "The fit on %s did not converge for %s: %s. Its last step is given%s.",
      name, count(problems$convergence), listed(problems$convergence),
      if (is.null(limit)) "" else sprintf("; raise `%s` to go on", limit)
    )
  }
  if (any(problems$coverage)) {
    size <- as.list(fit$size)
    lacking <- if (size$matched < low_coverage * size$panel) {
      sprintf("Only %d of %d markers of %s are in `%s`", size$matched, size$panel, name, arg)
    } else {
      sprintf(
        "Under half of the %d markers of %s have values in %s (%s)",
        size$panel, name, count(problems$coverage), listed(problems$coverage)
      )
    }
    warn(
      "coverage", "%s. At such low coverage fractions are less accurate: %s.",
      lacking, "prefer a panel made for this array, and filter fewer probes"
    )
  }
  if (any(problems$fit)) {
    warn(
      "fit",
      "%s fits %s poorly (RMSE up to %.2f): %s. Check the tissue, and that `%s` is not 1 - beta.",
      name, count(problems$fit), max(fit$rmse[problems$fit]), listed(problems$fit), arg
    )
  }
}

quality_table <- function(fit) {
  problems <- fit$problems
  reason <- replace(fit$status, fit$status == "fitted", NA)
  add_reason <- function(reason, which, text) {
    replace(reason, which, ifelse(is.na(reason[which]), text, paste0(reason[which], "; ", text)))
  }
  reason <- add_reason(reason, problems$coverage, "low coverage")
  reason <- add_reason(reason, problems$fit, "poor fit")
  samples <- rownames(fit$fractions)
  quality <- list2DF(list(
    markers = fit$markers, coverage = fit$coverage, rmse = fit$rmse,
    converged = fit$status == "fitted", flagged = !is.na(reason), reason = reason
  ))
  if (!is.null(samples) && !anyNA(samples) && anyDuplicated(samples) == 0L) {
    row.names(quality) <- samples
  }
  quality
}

# An interval that reaches this far each way is wider than most cell types are abundant.
imprecise_margin <- 0.1

# The types that a built panel cannot measure well in the average sample of a deconvolve() result.
imprecise_types <- function(fit) {
  fitted <- !is.na(fit$quality$rmse)
  if (is.null(fit$uncertainty$donor_errors) || !any(fitted)) {
    return(character())
  }
  average <- list(
    fractions = t(colMeans(fit$fractions[fitted, , drop = FALSE])),
    quality = list(markers = stats::median(fit$quality$markers[fitted])),
    uncertainty = replace(fit$uncertainty, "noise", stats::median(fit$uncertainty$noise[fitted]))
  )
  colnames(fit$fractions)[which(fraction_margins(average, 0.95) > imprecise_margin)]
}

report_imprecision <- function(fit) {
  types <- imprecise_types(fit)
  if (length(types) > 0L) {
    warn(
      "imprecise",
      paste(
        "`panel` measures %s no better than %g each way in these samples: %s. See confint(), and",
        "merge close types or use a panel with stronger markers."
      ),
      count_of(length(types), "cell type"), imprecise_margin, enumerate(types, 20L)
    )
  }
}
