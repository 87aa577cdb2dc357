# Opening a GWAS or mQTL table for Rust to read, and judging the rows that it sampled.

# What Rust reads rows from: `files` or `columns`, and the `roles` of their columns. `called` has
# the table's own name for each role. `...` go to as_table().
statistics_source <- function(x, arg, settings = statistics_settings(), mqtl = FALSE, ...) {
  is_file <- is.null(dim(x))
  if (all(is_file, !is.character(x))) {
    abort("argument", "`%s` must be a path or a data frame, but it is %s.", arg, describe(x))
  }
  tables <- if (is_file) statistics_files(x, arg, ...) else list(as_table(x, arg))
  table <- tables[[1L]]
  table$label <- enumerate(vapply(tables, `[[`, "", "label"), 2L)
  found <- recognise_columns(table, settings$chosen, mqtl)
  roles <- found$roles
  if (settings$prefer_p && !any(c("p", "log10_p", "study") %in% names(roles))) {
    abort("columns", "%s has no p-value to take z from. Name its column in `columns`.", table$label)
  }
  called <- stats::setNames(table$names[roles], names(roles))
  allele <- unname(called["effect_allele"])
  if (is_file || !identical(allele, "effect_allele")) {
    note(
      "effect_allele", "Read %s as %s, with %s as the effect allele.", table$label,
      found$format$name,
      if (is.na(allele)) "the last part of `variant`" else sprintf("`%s`", allele)
    )
  }
  marked <- !is.na(roles["signed"]) && all(first_cells(table, roles[["signed"]]) %in% "TRUE")
  source <- list(
    label = table$label, format = attr(x, "format") %||% found$format$name, mqtl = mqtl,
    roles = as.list(roles), called = called, prefer_p = settings$prefer_p,
    numbering = if (isTRUE(found$format$ssf)) "ssf" else "plink",
    signed = settings$signed | marked, is_risk = plain_names(allele) %in% risk_alleles,
    is_chosen = "effect_allele" %in% names(settings$chosen),
    one_allele = !is.na(allele) & !"other_allele" %in% names(roles)
  )
  source$files <- if (is_file) lapply(tables, `[[`, "file")
  if (is_file) source else with_columns(source, table)
}

statistics_files <- function(paths, arg, ...) {
  if (length(paths) == 1L && !is.na(paths) && !utils::file_test("-f", paths)) {
    found <- lapply(c(".sumstats", ".sumstats.gz"), function(ending) {
      paste0(by_chromosome(paths, ending), ending, recycle0 = TRUE)
    })
    paths <- Find(length, found) %||% paths
  }
  tables <- lapply(existing_paths(paths, arg), as_table, arg, ...)
  for (table in tables) {
    if (!table$has_header) {
      abort("columns", "%s has no header, so its columns are not known. Add one.", table$label)
    }
    if (!identical(table$names, tables[[1L]]$names)) {
      abort(
        "columns", "%s and %s have different columns. Read them one at a time.", tables[[1L]]$label,
        table$label
      )
    }
  }
  tables
}

# Rust is handed only the columns that have a role, in the type that it needs.
with_columns <- function(source, table) {
  textual <- c(
    "id", "marker", "effect_allele", "other_allele", "alternative", "cpg", "test", "vcf_keys",
    "study"
  )
  columns <- Map(function(x, role) {
    if (role %in% textual || !is_numbers(x)) as_text(x) else as.double(x)
  }, table$columns[unlist(source$roles)], names(source$roles))
  source$roles[] <- seq_along(columns)
  other <- source$roles[["other_allele"]]
  if (!is.null(other)) source$one_allele <- !any(nzchar(columns[[other]]))
  c(source, list(columns = stats::setNames(columns, source$called)))
}

# `sample` has a column for each kind of statistic, of rows from all over the table.
check_statistics <- function(sample, source) {
  as_effect <- function(x) stats::setNames(x, replace(names(x), names(x) == "beta", "effect"))
  sample <- as_effect(Filter(function(x) !all(is.na(x)), sample))
  called <- as_effect(c(source$called, beta = "ES", se = "SE", z = "EZ", log10_p = "LP"))
  advice <- sprintf(
    paste(
      "Say what the columns hold with `columns` in %s(), such as c(odds_ratio = \"BETA\") or",
      "c(beta = \"OR\"), or leave one aside, as in c(z = NA) or c(p = NA)."
    ),
    reader_name(source$mqtl)
  )
  judge <- function(roles) {
    check_agreement(sample[intersect(roles, names(sample))], source$label, advice, called, 10)
  }
  # Sizes that are taken from p need not agree with the others.
  if (source$prefer_p) {
    judge(c("effect", "odds_ratio", "z"))
    judge("p")
  } else {
    judge(names(sample))
  }
  if (source$is_risk && !source$is_chosen) check_risk_allele(sample, source)
  if (!source$signed) {
    check_two_sided(sample, called, source)
    if (!source$mqtl && !is.na(effect_role(sample))) check_odd_stretch(sample, called, source)
  }
  check_no_codes(sample[["effect"]][which(sample[["se"]] > 0)], source$label, "Write NA for it.")
}

# A table may list the risk allele beside effects that are for another, such as ALT.
check_risk_allele <- function(sample, source) {
  if (isTRUE(mean((sample[["z"]] %||% effect_of(sample)) < 0, na.rm = TRUE) > 0.1)) {
    abort(
      "effect_allele", "In %s, many effects are negative, so they may not be for `%s`. %s",
      source$label, source$called[["effect_allele"]],
      sprintf("Name their allele with `effect_allele` in %s().", reader_name(source$mqtl))
    )
  }
}

# One chromosome's file may hold odds ratios where the others hold their logs, or the reverse. Its
# rows are then the longest run of effects that lie around 1, or of odds ratios that lie around 0.
check_odd_stretch <- function(sample, called, source) {
  role <- effect_role(sample)
  centre <- as.numeric(role %in% "effect")
  all <- which(!is.na(sample[[role]]))
  near <- abs(sample[[role]][all] - centre) < 0.5
  run <- cumsum(!near)[near]
  rows <- all[near][run == which.max(tabulate(run + 1L)) - 1L]
  above <- mean(sample[[role]][rows] > centre)
  is_odd <- length(rows) >= 15L && abs(above - 0.5) < 0.35 && !all(near)
  if (is_odd && !is_confirmed(lapply(sample, `[`, rows))) {
    abort(
      "columns", "In %s, `%s` lies around %d in a stretch of %s, as %s do. %s", source$label,
      called[[role]], centre, rows_checked(length(rows), length(all)),
      if (centre == 1) "odds ratios" else "the logs of odds ratios",
      "Put all the rows on one scale, or if they are, set signed = TRUE when reading them."
    )
  }
}

# Whether the effect over its SE gives the table's own test.
is_confirmed <- function(sample) {
  !is.na(effect_role(sample)) && "se" %in% names(sample) &&
    any(c("z", "p", "log10_p") %in% names(sample)) &&
    is.null(agreement(sample, min_df = 10)$problem)
}

may_be_unsigned <- function(x, role) {
  switch(role,
    z = is_one_sided(x), odds_ratio = is_one_sided(x) && max(x) < 1 && stats::median(x) < 0.5,
    effect = (look_like_ratios(x) && min(x) < 1 && max(x) > 1) ||
      (is_one_sided(x) && stats::median(x) > 0.5)
  )
}

# Effects that are never negative were aligned to the risk allele if they are of the right size for
# their name, or if they give the table's own test. Only the name of the allele can show that
# of a z that stands alone.
check_two_sided <- function(sample, called, source) {
  role <- c(stats::na.omit(effect_role(sample)), "z")[1L]
  x <- sample[[role]][!is.na(sample[[role]])]
  doubtful <- may_be_unsigned(x, role) & !(role == "z" & source$is_risk)
  if (doubtful && !is_confirmed(sample)) {
    doubt <- c(
      z = "have lost its sign. If so, name the effects, with columns = c(beta = ..., z = NA)",
      effect = "hold odds ratios. If so, name it, with columns = c(odds_ratio = ...)",
      odds_ratio = "hold the logs of odds ratios. If so, name it, with columns = c(beta = ...)"
    )
    abort(
      "columns",
      paste(
        "In %s, all %s checked point one way, so `%s` may %s in %s(). If the effect allele was",
        "chosen to make them so, set signed = TRUE there."
      ),
      source$label, count_of(length(x), "row"), called[[role]], doubt[[role]],
      reader_name(source$mqtl)
    )
  }
  if (all(role == "effect", is_one_sided(x), !source$is_risk)) {
    note(
      "signs", "No effect checked in %s is negative. %s", source$label,
      "That is right only if each effect allele was chosen to be the one that raises the trait."
    )
  }
}
