# Variants are kept packed, as list(text, chromosome, position): `text` is raw, with the ID, the
# effect allele and the other allele of each variant ended by a NUL. R takes seconds to make ten
# million strings, and then slows down at every garbage collection.

pack_variants <- function(id, chromosome = NA, position = NA, effect_allele, other_allele) {
  n <- length(id)
  rust(
    wrap__pack_variants, id = as_text(id), chromosome = rep_len(chromosome_numbers(chromosome), n),
    position = rep_len(as_positions(position), n), effect = as_text(effect_allele),
    other = as_text(other_allele)
  )
}

# read.table() takes a column of T alleles for logical.
as_text <- function(x) {
  if (is.logical(x)) x <- c("F", "T")[x + 1L]
  x <- if (is.numeric(x)) replace(id_text(x), is.na(x), NA) else as.character(x)
  if (anyNA(x)) x[is.na(x)] <- ""
  x
}

as_positions <- function(x) {
  suppressWarnings(as.integer(if (is_label(x)) parse_numbers(x, amounts = 1) else x))
}

# PLINK's numbers, with X as 23; NA for other contigs.
chromosome_numbers <- function(x) {
  names <- unique(x)
  rust(wrap__number_chromosomes, names = as_text(names))[match(x, names)]
}

chromosome_labels <- function(numbers) {
  special <- c("X", "Y", "MT")[match(numbers, c(23L, 24L, 26L))]
  ifelse(is.na(special), id_text(numbers), special)
}

n_variants <- function(variants) length(variants$position)

select_variants <- function(variants, rows) {
  rust(wrap__select_variants, variants = variants, rows = as.integer(rows))
}

bind_variants <- function(lists) {
  if (length(lists) == 1L) {
    return(lists[[1L]])
  }
  bind <- function(part, empty) unlist(c(list(empty), lapply(lists, `[[`, part)), use.names = FALSE)
  list(
    text = bind("text", raw()), chromosome = bind("chromosome", integer()),
    position = bind("position", integer())
  )
}

# The distinct `variants` of several lists, and the places among them of each list's `rows`. Parts
# of one set of models have the same list, which is then taken once.
merge_variants <- function(lists, rows) {
  kept <- list()
  among_kept <- integer(length(lists))
  for (i in seq_along(lists)) {
    is_same <- function(other) identical(other, lists[[i]])
    among_kept[i] <- Position(is_same, kept, nomatch = length(kept) + 1L)
    kept[[among_kept[i]]] <- lists[[i]]
  }
  if (length(kept) == 1L) {
    return(list(variants = kept[[1L]], rows = unlist(rows)))
  }
  distinct <- rust(wrap__distinct_variants, variants = bind_variants(kept), runtime = runtime(1L))
  counts <- vapply(kept, n_variants, 0L)
  before <- (cumsum(counts) - counts)[among_kept]
  list(variants = distinct$variants, rows = distinct$place[unlist(Map(`+`, rows, before))])
}

# A data frame of id, chromosome, position, effect_allele and other_allele.
variant_table <- function(variants, rows = NULL) {
  if (!is.null(rows)) variants <- select_variants(variants, rows)
  text <- rust(wrap__variant_strings, variants = variants)
  id <- as.character(unlist(text$id))
  alleles <- lapply(text[-1L], function(allele) allele$levels[allele$codes])
  list2DF(c(list(id = id), variants[c("chromosome", "position")], alleles))
}

# "rs1 at 20:1500175 (A/C)", for messages.
describe_variants <- function(variants, rows = seq_len(min(3L, n_variants(variants)))) {
  if (length(rows) == 0L) {
    return("none")
  }
  shown <- variant_table(variants, rows)
  site <- paste0(" at ", chromosome_labels(shown$chromosome), ":", id_text(shown$position))
  paste0(
    ifelse(is.na(shown$id), "no ID", shown$id), ifelse(is.na(shown$position), "", site),
    " (", shown$effect_allele, "/", shown$other_allele, ")",
    collapse = ", "
  )
}
