# What a built panel knows of how donors vary: the input of the weighted estimator and of confint().

# Further markers: for each type the widest gaps in either direction, and overall the largest F.
further_rankings <- function(n_types) {
  list(ranking("gap", "either", 100), ranking("f", "either", max(1000, 100 * n_types)))
}

# The panel with its `variation`, from the values of its `own` markers and of the `further` ones.
with_variation <- function(panel, own, further, cells, options) {
  types <- colnames(panel$centroids)
  used <- !is.na(cells$labels)
  joins <- may_join(further, cells, types, options$min_gap)
  if (panel$on_beta) joins <- joins & rowSums(is_stray(further[, used, drop = FALSE])) == 0
  values <- rbind(own, further[joins, , drop = FALSE])
  centroids <- type_centres(values, cells, options$centre)[, types, drop = FALSE]
  panel$variation <- donor_variation(values, type_members(cells)[types], centroids, nrow(own))
  panel
}

# A further marker belongs to the type with the widest gap there. That of a type with no column
# would let its cells, where a sample has them, distort the other fractions.
may_join <- function(further, cells, types, min_gap) {
  cells$types <- names(type_members(cells))
  if (nrow(further) == 0L || (all(cells$types %in% types) && min_gap == -Inf)) {
    return(rep(TRUE, nrow(further)))
  }
  scores <- score_probes(further, t_design(cells, TRUE))
  cells$types[scores[, "type"]] %in% types & scores[, "gap"] >= min_gap
}

most_patterns <- 32L
# The share of a pattern's variance that is expected again in a new donor. Patterns are estimated
# from a few donors, so most of each is peculiar to them.
pattern_trust <- 0.3
# The degrees of freedom given to the typical variance when a marker's own is shrunk towards it.
prior_df <- 4
# Enough donors of a type to find its patterns; more only cost time.
most_donors <- 200L

# `values` are the panel's markers and then the further ones, by samples; `members` the columns of
# each type. The result has, on those rows:
#   centroids, spread   Each marker's mean in each type, and its standard deviation between donors.
#   patterns, owners    The directions in which donors differ, and the type of each.
#   errors              For "weighted" and for the "other" methods, the error that each held-out
#                       donor causes in each type's fraction; `donor_types` are the donors' types.
# It is NULL where no type has two samples that differ.
donor_variation <- function(values, members, centroids, own) {
  members <- lapply(members, function(columns) {
    columns[unique(round(seq(1, length(columns), length.out = min(length(columns), most_donors))))]
  })
  donors <- lapply(members, function(columns) unname(values[, columns, drop = FALSE]))
  spread <- marker_spread(donors, centroids)
  if (is.null(spread)) {
    return(NULL)
  }
  scaled <- lapply(donors, `/`, spread)
  patterns <- donor_patterns(scaled)
  replicated <- lengths(members) > 1L
  list(
    centroids = centroids, spread = spread, patterns = patterns$patterns * spread,
    owners = patterns$owners, donor_types = rep(which(replicated), lengths(members)[replicated]),
    errors = list(
      weighted = held_out_errors(scaled, 1 / spread, with_patterns = TRUE),
      other = held_out_errors(
        lapply(donors, function(x) x[seq_len(own), , drop = FALSE]), rep(1, own)
      )
    )
  )
}

centred <- function(x) x - rowMeans(x)

# Beta values vary least near 0 and 1. Elsewhere nothing is assumed.
typical_variance <- function(centroids) {
  if (min(centroids) < -overshoot || max(centroids) > 1 + overshoot) {
    return(rep(1, nrow(centroids)))
  }
  binomial <- pmax.int(centroids * (1 - centroids), 0)
  .rowMeans(binomial, nrow(centroids), ncol(centroids)) + 0.02
}

# Each variance is shrunk towards that typical of its level. The median is then added for the noise
# of a new batch, which the sorted samples cannot show, so that no marker is trusted without limit.
marker_spread <- function(donors, centroids) {
  donors <- Filter(function(x) ncol(x) > 1L, donors)
  variances <- lapply(donors, function(x) rowSums(centred(x)^2) / (ncol(x) - 1L))
  variance <- Reduce(`+`, variances, 0) / max(1L, length(donors))
  if (!isTRUE(mean(variance) > 0)) {
    return(NULL)
  }
  typical <- typical_variance(centroids)
  df <- sum(vapply(donors, ncol, 0L) - 1L)
  prior <- prior_df * typical * mean(variance) / mean(typical)
  shrunken <- (df * variance + prior) / (df + prior_df)
  sqrt(shrunken + stats::median(shrunken))
}

# The strongest principal components of the types' donors, each as long as its standard deviation.
donor_patterns <- function(donors) {
  deviations <- lapply(donors, function(x) centred(x) * sqrt(pattern_trust / max(1L, ncol(x) - 1L)))
  parts <- lapply(deviations, function(x) eigen(crossprod(x), symmetric = TRUE))
  strengths <- lapply(parts, function(part) utils::head(part$values, -1L))
  strength <- unlist(strengths, use.names = FALSE)
  kept <- utils::head(
    order(-strength), min(most_patterns, sum(strength > 1e-10 * max(0, strength)))
  )
  owners <- rep(seq_along(donors), lengths(strengths))[kept]
  patterns <- Map(function(owner, component) {
    deviations[[owner]] %*% parts[[owner]]$vectors[, component]
  }, owners, sequence(lengths(strengths))[kept])
  list(patterns = matrix(as.double(unlist(patterns)), nrow(donors[[1L]])), owners = owners)
}

# Types x donors: how far each type's fraction moves, for each unit of a donor's own fraction, when
# that donor is new to the panel. Donors are held out in five folds, and the estimator is taken as
# linear around an even mixture. `ones` is the intercept, on the scale of `donors`.
held_out_errors <- function(donors, ones, with_patterns = FALSE) {
  sizes <- vapply(donors, ncol, 0L, USE.NAMES = FALSE)
  type <- rep(seq_along(donors), sizes)
  fold <- replace(seq_along(type) %% 5L, sizes[type] == 1L, NA)
  # Only inner products matter, so the donors' coordinates in their own span will do.
  values <- in_own_span(cbind(do.call(cbind, donors), ones))
  ones <- values[, ncol(values)]
  errors <- matrix(0, length(donors), length(type))
  for (held in split(seq_along(type), fold)) {
    rest <- lapply(
      split(seq_along(type)[-held], type[-held]), function(j) values[, j, drop = FALSE]
    )
    means <- vapply(rest, rowMeans, ones)
    design <- cbind(means, ones, if (with_patterns) donor_patterns(rest)$patterns)
    # An even mixture has 1 / K of each donor, and its noise has about 1 / 2K of a spread squared.
    ridge <- diag(sqrt(length(donors) / 2), ncol(design))[-(0:ncol(means) + 1L), , drop = FALSE]
    deviations <- values[, held, drop = FALSE] - means[, type[held], drop = FALSE]
    moves <- qr.coef(
      qr(rbind(design, ridge)), rbind(deviations, matrix(0, nrow(ridge), length(held)))
    )
    errors[, held] <- moves[seq_along(donors), ]
  }
  replace(errors, is.na(errors), 0)[, !is.na(fold), drop = FALSE]
}

in_own_span <- function(x) {
  if (nrow(x) <= 2L * ncol(x)) {
    return(x)
  }
  parts <- eigen(crossprod(x), symmetric = TRUE)
  t(parts$vectors) * sqrt(pmax(parts$values, 0))
}
