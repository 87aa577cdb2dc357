# The rankers of Guo & Teschendorff (2026), and minfi's, as rankings for the engine.

# `directions` share a type's markers evenly. The last three make a pool of candidates, and name
# the function that chooses from it.
rankers <- list(
  gss_hypo = list(statistic = "gap", directions = "hypo"),
  gss_hyper = list(statistic = "gap", directions = "hyper"),
  gss_both = list(statistic = "gap", directions = c("hypo", "hyper")),
  gss_combined = list(statistic = "gap", directions = "either"),
  t_both = list(statistic = "t", directions = c("hypo", "hyper")),
  t_hypo = list(statistic = "t", directions = "hypo"),
  cohen_d = list(statistic = "cohen_d", directions = "either"),
  anova_f = list(statistic = "f", directions = "either"),
  cohen_f = list(statistic = "f", directions = "either"),
  minfi_both = list(statistic = "difference", directions = c("hypo", "hyper")),
  minfi_any = list(statistic = "difference", directions = "either"),
  elastic_net = list(statistic = "t", directions = c("hypo", "hyper"), learn = "learn_elastic_net"),
  random_forest = list(statistic = "t", directions = c("hypo", "hyper"), learn = "learn_forest"),
  idol = list(statistic = "t", directions = c("hypo", "hyper"), learn = "learn_idol")
)

check_ranker <- function(ranker, arg = "ranker") {
  check_choice(lower_case(check_string(ranker, arg)), names(rankers), arg)
}

is_minfi <- function(ranker) rankers[[ranker]]$statistic == "difference"

is_by_type <- function(ranker) {
  rankers[[ranker]]$statistic != "f" && is.null(rankers[[ranker]]$learn)
}

rankings_for <- function(ranker, n, n_types, options) {
  rule <- rankers[[ranker]]
  if (rule$statistic == "f") {
    return(list(ranking("f", "either", n * n_types)))
  }
  if (!is.null(rule$learn)) n <- options$n_candidates
  sizes <- if (length(rule$directions) == 2L) c(ceiling(n / 2), floor(n / 2)) else n
  Map(
    ranking, rule$statistic, rule$directions, sizes, options$test, !is_minfi(ranker),
    options$min_gap, USE.NAMES = FALSE
  )
}

# With two samples, Welch's t has about one degree of freedom, and passes only the probes at which
# the two happen to agree. Such a type borrows the variance of the rest.
few_samples <- function(cells) type_sizes(cells) < 3L

# The samples, the t statistic and the test that a ranker works with.
ranker_setting <- function(ranker, cells, options) {
  if (is_minfi(ranker)) {
    cells <- without_other_types(cells)
    return(list(cells = cells, design = t_design(cells, TRUE), test = significance("none", 1e-8)))
  }
  pooled <- options$equal_variance | few_samples(cells)
  design <- t_design(cells, unname(pooled), options$df == "satterthwaite")
  list(cells = cells, design = design, test = significance("BH", options$fdr))
}

check_ranker_replicates <- function(ranker, cells, options) {
  statistic <- rankers[[ranker]]$statistic
  if (!options$test && statistic %in% c("gap", "difference")) {
    return(invisible())
  }
  welch <- !options$equal_variance & !statistic %in% c("f", "difference")
  check_not_atlas(cells, pooled = !welch & statistic != "f")
  sizes <- type_sizes(cells)
  few <- few_samples(cells)
  if (welch && any(few)) {
    warn(
      "replicates",
      "%s under three samples (%s), so the pooled t was used there, and the markers are uncertain.",
      count_of(sum(few), "cell type has", "cell types have"), describe_counts(sizes[few])
    )
  }
}

# A choice for each pair of a ranker and a size. One pass serves them all, or two if minfi's
# rankers are among others. A choice is a setting with its `ranker`, `n`, the `counts` of probes,
# its ranked `lists` and their `rows` for each type. `further` rankings join the pass, and come back
# in each choice.
choose_markers <- function(cells, ranker, n, options, further = list()) {
  choices <- vector("list", length(ranker))
  for (pass in split(seq_along(ranker), vapply(ranker, is_minfi, NA))) {
    setting <- ranker_setting(ranker[pass[1L]], cells, options)
    for (each in unique(ranker[pass])) check_ranker_replicates(each, setting$cells, options)
    wanted <- lapply(pass, function(i) rankings_for(ranker[i], n[i], length(cells$types), options))
    found <- rank_probes(
      setting$cells, setting$design, c(do.call(c, wanted), further), setting$test, options$threads
    )
    owner <- c(rep(pass, lengths(wanted)), integer(length(further)))
    choices[pass] <- lapply(pass, function(i) {
      lists <- found$rows[owner == i]
      c(setting, list(
        ranker = ranker[i], n = n[i], lists = lists, rows = join_lists(lists),
        further = found$rows[owner == 0L], counts = found[c("complete", "incomplete")]
      ))
    })
  }
  choices
}
