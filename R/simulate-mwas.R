#' @rdname simulate_genotypes
#' @export
simulate_mwas <- function(population = simulate_genotypes(), n_cpgs = 10, n_snps = 500, h2 = 0.1,
                          p_causal = 0.1, effect = 0, window = 1e6, n_mqtl = 27750, n_gwas = 10000,
                          cohorts = c(tuning = 797, validation = 798), path = tempfile("study")) {
  n_cpgs <- check_count(n_cpgs, "n_cpgs", max = 1e6)
  h2 <- per_cpg(h2, "h2", n_cpgs, min = 0)
  p_causal <- per_cpg(p_causal, "p_causal", n_cpgs, min = 0)
  effect <- per_cpg(effect, "effect", n_cpgs, min = -1)
  if (sum(effect^2) > 1) {
    abort("argument", "The squares of `effect` sum to %.3g. Keep that within 1.", sum(effect^2))
  }
  n_mqtl <- check_count(n_mqtl, "n_mqtl", min = 10)
  n_gwas <- check_count(n_gwas, "n_gwas", min = 10)
  population <- as_plink(population, "population")
  n_snps <- min(check_count(n_snps, "n_snps"), ncol(population))
  cohorts <- cohort_sizes(cohorts, ncol(population))
  path <- check_string(path, "path")
  check_memory(
    n_cpgs * (120 * n_snps + 24 * (nrow(population) + sum(cohorts))) + 300 * ncol(population),
    sprintf("Simulating %s", count_of(n_cpgs, "CpG")), "Lower `n_cpgs`, `n_snps` or `cohorts`."
  )
  variants <- variant_table(population$variants)
  cis <- cis_snps(population, variants, n_cpgs, n_snps, window)
  cpgs <- cbind(cis$cpgs, h2 = h2, effect = effect)
  people <- draw_people(n_mqtl, population$bed$people)
  each <- Map(function(rows, h2, p_causal) {
    x <- read_genotypes(population, rows, standardised = TRUE, threads = 1L)
    causal <- sort(sample.int(length(rows), max(1, round(p_causal * length(rows)))))
    weight <- stats::rnorm(length(causal))
    genetic <- drop(x[, causal, drop = FALSE] %*% weight)
    scale <- sqrt(h2 / mean(genetic^2))
    z <- marginal_z(x, draw_outcome(people, scale * genetic, 1 - h2))
    list(rows = rows[causal], weight = scale * weight, genetic = scale * genetic, z = z)
  }, cis$rows, h2, p_causal)
  part <- function(name) lapply(each, `[[`, name)
  genetic <- do.call(rbind, part("genetic"))
  trait <- draw_outcome(
    draw_people(n_gwas, ncol(genetic)), drop(effect %*% genetic), 1 - sum(effect^2 * h2)
  )
  gwas_z <- lapply(variant_blocks(population), function(rows) {
    marginal_z(read_genotypes(population, rows, standardised = TRUE), trait)
  })
  fits <- data.frame(
    cpg = seq_len(n_cpgs), method = "truth", r2 = h2, n_snps = lengths(part("rows"))
  )
  list(
    mqtl = data.frame(
      cpg = rep(cpgs$CpG, lengths(cis$rows)), take_rows(variants, unlist(cis$rows)),
      z = unlist(part("z")), n = n_mqtl, cis = TRUE
    ),
    gwas = cbind(variants, z = unlist(gwas_z), n = n_gwas), cpgs = cpgs,
    truth = new_models(
      cpgs[1:3], fits, population$variants, unlist(part("rows")), unlist(part("weight")),
      source = "simulated", methods = "truth"
    ),
    ld = population, cohorts = draw_cohorts(cohorts, path, population, variants, genetic, cpgs)
  )
}

per_cpg <- function(x, arg, n, min) {
  if (!is.numeric(x) || !length(x) %in% c(1L, n)) {
    abort(
      "argument", "`%s` must be 1 number or %s, but it is %s.", arg, with_commas(n), describe(x)
    )
  }
  rep_len(vapply(x, check_number, 0, arg, min, 1, USE.NAMES = FALSE), n)
}

# Where the CpGs are, and the rows of each one's SNPs.
cis_snps <- function(population, variants, n_cpgs, n_snps, window) {
  window <- check_number(window, "window", min = 1, finite = FALSE)
  frequency <- unlist(lapply(variant_blocks(population), function(rows) {
    colMeans(read_genotypes(population, rows), na.rm = TRUE) / 2
  }))
  bases <- c("A", "C", "G", "T")
  site <- variants$chromosome * 2^32 + variants$position
  usable <- which(
    abs(frequency - 0.5) <= 0.45 & variants$effect_allele %in% bases &
      variants$other_allele %in% bases & !is.na(site) & !site %in% site[duplicated(site)]
  )
  if (length(usable) == 0L) {
    abort("overlap", "`population` has no SNP with a position and a frequency of 0.05 or more.")
  }
  usable <- usable[order(site[usable])]
  centres <- usable[ceiling((seq_len(n_cpgs) - 0.5) / n_cpgs * length(usable))]
  position <- variants$position[centres] + 1L
  reach <- min(window, 2^31)
  first <- findInterval(site[centres] + 1 - reach, site[usable], left.open = TRUE) + 1L
  last <- findInterval(site[centres] + 1 + reach, site[usable])
  spaced <- function(from, to) usable[evenly_spaced(from:to, n_snps)]
  list(rows = Map(spaced, first, last), cpgs = data.frame(
    CpG = sprintf("cg_sim%0*d", max(2L, nchar(n_cpgs)), seq_len(n_cpgs)),
    chromosome = variants$chromosome[centres], position = position
  ))
}

# How often each member of a population is drawn into a cohort of n.
draw_people <- function(n, population_size) {
  as.double(stats::rmultinom(1L, n, rep(1, population_size)))
}

# All that regressions need of an outcome: its centred sum over the copies of each person, and its
# sum of squares. The copies' spread about their own means is an independent chi-squared.
draw_outcome <- function(copies, genetic, noise) {
  sums <- copies * genetic + stats::rnorm(length(copies), sd = sqrt(copies * noise))
  sums <- sums - copies * sum(sums) / sum(copies)
  within <- noise * stats::rchisq(1L, sum(copies) - sum(copies > 0))
  list(copies = copies, sums = sums, squares = sum(sums^2 / pmax(copies, 1)) + within)
}

# The t statistic of the outcome on each column of `x`; NA where that is constant in the cohort.
marginal_z <- function(x, outcome) {
  n <- sum(outcome$copies)
  spread <- drop(crossprod(x^2, outcome$copies) - crossprod(x, outcome$copies)^2 / n)
  spread[spread < 1e-9 * n] <- NA
  r <- drop(crossprod(x, outcome$sums)) / sqrt(spread * outcome$squares)
  r * sqrt((n - 2) / pmax(1 - r^2, 1e-15))
}

# Named, by what will do for a file name.
cohort_sizes <- function(cohorts, n_snps) {
  if (length(cohorts) == 0L) {
    return(NULL)
  }
  if (is.list(cohorts)) cohorts <- unlist(cohorts)
  sizes <- vapply(check_numbers(cohorts, "cohorts"), check_count, 0L, "cohorts", min = 2, max = 1e6)
  check_genotypes_fit(max(sizes), n_snps, "`cohorts`")
  names <- as_file_names(names(cohorts) %||% rep("cohort", length(sizes)))
  stats::setNames(as.double(sizes), names)
}

draw_cohorts <- function(sizes, path, population, variants, genetic, cpgs) {
  if (length(sizes) == 0L) {
    return(list())
  }
  dir.create(path, showWarnings = FALSE, recursive = TRUE)
  Map(function(name, size) {
    drawn <- sample.int(ncol(genetic), size, replace = TRUE)
    ids <- paste0(name, "_", seq_len(size))
    methylation <- genetic[, drawn, drop = FALSE] +
      stats::rnorm(nrow(cpgs) * size, sd = sqrt(1 - cpgs$h2))
    dimnames(methylation) <- list(cpgs$CpG, ids)
    noise <- stats::rnorm(size, sd = sqrt(1 - sum(cpgs$effect^2)))
    counts <- function(rows) read_genotypes(population, rows)[drawn, , drop = FALSE]
    list(
      genotypes = write_plink(file.path(path, name), variants, ids, counts),
      methylation = methylation, trait = colSums(cpgs$effect * methylation) + noise
    )
  }, names(sizes), sizes)
}
