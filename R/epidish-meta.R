# nolint start: object_name_linter.

#' Meta-analysis against each study's empirical null
#'
#' Combines the signed tests of several studies by Stouffer's method, after correcting each study
#' for its own bias and inflation. It keeps the arguments, result and numbers of the function of the
#' same name in EpiDISH.
#'
#' Each p-value becomes a z-score with the sign of its statistic. A study's null is the normal
#' distribution fitted by maximum likelihood to its central z-scores (Efron 2004, 2007), so most
#' features must be null, and there should be a thousand or more. The corrected scores of a feature
#' are summed over the studies that have it, and divided by the square root of their number.
#'
#' A study that holds only its top hits has no null, and is refused. A study that is given twice, or
#' whose best hits are plainly opposite to another's, gets a warning.
#'
#' @param stat.m Signed statistics, features in rows and studies in columns: a matrix or a data
#'   frame. Only the signs are used.
#' @param pval.m The two-sided p-values. Rows and columns are matched to `stat.m` by name.
#' @param bre The number of bars in the histograms.
#' @param df,pct0 Accepted for EpiDISH's sake. They do not affect the result, there or here.
#' @param plotlocfdr If above 0, draws each study's z-scores with its fitted null.
#' @return A matrix with the rows of `stat.m` and the columns `z(Stouffer)`, `P(Stouffer)`
#'   (two-sided) and `AdjP(BH)`.
#' @references Efron (2004, 2007), on the empirical null.
#' @examples
#' # Three simulated studies, inflated and biased, which share 20 real effects.
#' set.seed(1)
#' z <- matrix(rnorm(5000 * 3, mean = 0.2, sd = 1.3), 5000)
#' z[1:20, ] <- z[1:20, ] + 5
#' combined <- DoMetaEfron(z, 2 * pnorm(-abs(z)))
#' which(combined[, "AdjP(BH)"] < 0.05)
#' @export
DoMetaEfron <- function(stat.m, pval.m, bre = 120, df = 15, pct0 = 0.25, plotlocfdr = 0) {
  draw <- isTRUE(plotlocfdr) || (!isFALSE(plotlocfdr) && check_number(plotlocfdr, "plotlocfdr") > 0)
  once_per_kind({
    statistics <- as_named_matrix(stat.m, "stat.m")
    p <- as_named_matrix(pval.m, "pval.m", p_values = TRUE)
    z <- signed_scores(statistics, paired_matrix(p, statistics, c("pval.m", "stat.m")))
    nulls <- empirical_nulls(z)
    check_scores_comparable(z)
    if (draw) {
      bars <- if (length(bre) == 1L) check_count(bre, "bre", max = 1e5) else 120L
      print(plot_nulls(z, nulls, bars))
    }
    combine_scores(z, nulls, rownames(statistics))
  })
}

# nolint end

# A list of the z-scores of each study.
signed_scores <- function(statistics, p) {
  least <- min(p, 1, na.rm = TRUE)
  if (least < 0 || max(p, 1, na.rm = TRUE) > 1) {
    abort(
      "input", "`pval.m` has %s outside [0, 1]. Give the statistics first, then plain p-values.",
      count_of(sum(p < 0 | p > 1, na.rm = TRUE), "value")
    )
  }
  if (least == 0) {
    warn(
      "zero_p", "`pval.m` has %s of 0, taken as the smallest positive double (z = 38.5).",
      count_of(sum(p == 0, na.rm = TRUE), "value")
    )
  }
  studies <- seq_len(ncol(p))
  lapply(stats::setNames(studies, labels_at(colnames(statistics), studies)), function(s) {
    own <- bare_column(p, s)
    size <- stats::qnorm(own / 2, lower.tail = FALSE)
    # Halving the very smallest doubles would round them.
    tiny <- if (least < 1e-300) which(own < 1e-300)
    size[tiny] <- -stats::qnorm(log(pmax(own[tiny], 2^-1074)) - log(2), log.p = TRUE)
    sign(bare_column(statistics, s)) * size
  })
}

check_scores_comparable <- function(z) {
  evidence <- 0
  for (x in z) evidence <- evidence + (if (anyNA(x)) replace(x, is.na(x), 0) else x)^2
  studies <- list(
    z = z, labels = paste("study", names(z)), sampled = evenly_spaced(seq_along(evidence), 1000L)
  )
  check_comparable(studies, evidence, warn, "z", function(names) {
    "Check that `stat.m` compares the groups the same way round in both."
  })
}

# A data frame of each study's name, and the mean and standard deviation of its null.
empirical_nulls <- function(z) {
  studies <- names(z)
  fits <- vapply(seq_along(studies), function(s) empirical_null(z[[s]], studies[s]), numeric(3L))
  few <- fits[3L, ] < 1000
  if (any(few)) {
    warn(
      "few_features",
      "The null of %s (%s) rests on under 1,000 features. Pass all features, not a selection.",
      count_of(sum(few), "study", "studies"), enumerate(studies[few])
    )
  }
  data.frame(study = make.unique(studies), mean = fits[1L, ], sd = fits[2L, ])
}

# c(mean, sd, count). The window's half-width, in standard deviations, is Efron's.
empirical_null <- function(z, study) {
  if (anyNA(z)) z <- z[!is.na(z)]
  if (min(z, 0) == 0 || max(z, 0) == 0) {
    abort(
      "unsigned",
      "Study %s lacks positive or negative statistics among its %s. Give signed ones, such as t.",
      study, count_of(length(z), "feature")
    )
  }
  if (!isFALSE(is_top_hits(list(t = z)))) {
    abort(
      "null", "Study %s has no weak tests among its %s. Pass all features, not the top hits.",
      study, count_of(length(z), "feature")
    )
  }
  reach <- if (length(z) > 5e5) 1 else 4.3 * exp(-0.26 * log10(length(z)))
  quartiles <- stats::quantile(z, 1:3 / 4, names = FALSE)
  null <- c(quartiles[2L], (quartiles[3L] - quartiles[1L]) / (2 * stats::qnorm(0.75)))
  for (round in 1:2) {
    null <- truncated_normal(z, null[1L], reach * null[2L])
    if (is.null(null)) {
      abort(
        "null",
        "The centre of study %s (%s) fits no normal null. Pass all features, not a selection.",
        study, count_of(length(z), "feature")
      )
    }
  }
  c(null, length(z))
}

# The maximum-likelihood c(mean, sd) from the z within `width` of `centre`, or NULL if none exists.
# On that window, scaled to [-1, 1], the density is proportional to exp(a x + b x^2). Its likelihood
# is concave in (a, b), and Newton's method matches the first two moments, by Simpson's rule.
truncated_normal <- function(z, centre, width) {
  x <- (z[z >= centre - width & z <= centre + width] - centre) / width
  moments <- c(sum(x), sum(x * x)) / length(x)
  variance <- moments[2L] - moments[1L]^2
  if (!isTRUE(variance > 1e-4)) {
    return(NULL)
  }
  nodes <- seq(-1, 1, length.out = 2001L)
  powers <- cbind(nodes, nodes^2, deparse.level = 0L)
  simpson <- c(1, rep_len(c(4, 2), length(nodes) - 2L), 1)
  natural <- c(moments[1L], -0.5) / variance
  for (iteration in 1:50) {
    weights <- simpson * exp(drop(powers %*% natural))
    if (!all(is.finite(weights))) break
    model <- stats::cov.wt(powers, weights, method = "ML")
    if (rcond(model$cov) < 1e-12) break
    step <- solve(model$cov, moments - model$center)
    natural <- natural + step
    if (max(abs(step)) < 1e-10 * max(1, abs(natural))) {
      spread <- -0.5 / natural[2L]
      return(if (spread > 0) c(centre + width * natural[1L] * spread, width * sqrt(spread)))
    }
  }
  NULL
}

combine_scores <- function(z, nulls, features) {
  total <- studies <- 0
  for (s in seq_along(z)) {
    corrected <- (z[[s]] - nulls$mean[s]) / nulls$sd[s]
    known <- if (anyNA(corrected)) !is.na(corrected) else TRUE
    total <- total + if (all(known)) corrected else replace(corrected, !known, 0)
    studies <- studies + known
  }
  combined <- total / sqrt(studies)
  combined[is.nan(combined)] <- NA
  p <- two_sided_p(combined)
  result <- cbind(combined, p, adjust_p(p))
  dimnames(result) <- list(features, c("z(Stouffer)", "P(Stouffer)", "AdjP(BH)"))
  result
}

plot_nulls <- function(z, nulls, bars) {
  panels <- lapply(seq_len(nrow(nulls)), function(s) {
    scores <- z[[s]][!is.na(z[[s]])]
    # A few strong hits would squeeze the null into one bar.
    limit <- min(max(abs(scores)), abs(nulls$mean[s]) + 8 * nulls$sd[s])
    edges <- seq(-limit, limit, length.out = bars + 1L)
    width <- 2 * limit / bars
    middles <- edges[-1L] - width / 2
    data.frame(
      study = sprintf("%s: mean %.2f, SD %.2f", nulls$study[s], nulls$mean[s], nulls$sd[s]),
      z = middles, width = width,
      count = tabulate(findInterval(scores, edges, all.inside = TRUE), bars),
      null = length(scores) * width * stats::dnorm(middles, nulls$mean[s], nulls$sd[s])
    )
  })
  table <- do.call(rbind, panels)
  table$study <- in_order(table$study)
  ggplot2::ggplot(table, ggplot2::aes(.data$z)) +
    ggplot2::geom_tile(
      ggplot2::aes(y = .data$count / 2, height = .data$count, width = .data$width),
      fill = "grey70"
    ) +
    ggplot2::geom_line(ggplot2::aes(y = .data$null), colour = category_colours(1L)) +
    ggplot2::facet_wrap("study", scales = "free") +
    ggplot2::labs(x = "z-score, with the fitted null", y = "Features") +
    plot_theme()
}
