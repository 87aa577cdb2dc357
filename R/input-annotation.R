# The one door for what is known about probes: manifests, tables, ranges, vectors and lists of IDs.

# Gives a list of:
#   probe     The ID of each row.
#   <role>    For each of `roles`, which are names in annotation_roles(), its value in each row.
#   columns   The `other` columns, as they are. `other` holds their names, or is TRUE for all.
#   examples  Some of the IDs, for messages.
# Rows that concern none of `probes` may be left out, so line the rest up with line_up(). With
# `anonymous`, a table need not have IDs.
as_annotation <- function(x, arg, roles = character(), probes = NULL, other = NULL,
                          anonymous = FALSE, threads = NULL) {
  table <- annotation_table(x, arg)
  roles <- annotation_roles()[roles]
  places <- role_places(table, roles, probes)
  check_annotation_columns(table, if (anonymous) places[-1L] else places)
  id <- places[["probe"]]
  plain <- plain_names(table$names)
  rest <- which(isTRUE(other) | plain %in% plain_names(other))
  rest <- setdiff(rest[nzchar(table$names[rest])], places)
  is_number <- names(places) == "position"
  in_file <- !is.null(table$file)
  # Picking rows while streaming pays only if it leaves out most of an array.
  wanted <- if (in_file && !is.na(id) && length(probes) %in% 1:1e5) enc2utf8(probe_sites(probes))
  text <- c(places[!is_number], if (in_file) stats::setNames(rest, rest))
  read <- table_columns(table, text, places[is_number], wanted, threads)
  columns <- if (in_file) read[as.character(rest)] else table$columns[rest]
  c(
    list(probe = read[["probe"]], columns = stats::setNames(columns, table$names[rest])),
    Map(function(role, name) role$tidy(read[[name]], plain[places[name]]), roles, names(roles)),
    list(examples = if (!is.na(id)) first_cells(table, id))
  )
}

# Each role has the `names` of its column, a test that the column's first cells `fit`, and a way to
# `tidy` its values. Both functions are also given the column's plain name.
annotation_roles <- function() {
  role <- function(names, tidy = function(values, name) values, fit = function(cells, name) TRUE,
                   any_name = FALSE) {
    list(names = names, tidy = tidy, fit = fit, any_name = any_name)
  }
  list(
    chromosome = role(vocabulary$chromosome, function(values, name) plain_numerals(values)),
    # That of the CpG's cytosine on the plus strand, from 1. sesame's CpG_beg counts from 0.
    position = role(vocabulary$position, function(values, name) values + (name == "cpgbeg")),
    design = role(c(vocabulary$design, vocabulary$second_address), design_numbers, holds_designs),
    gene = role(vocabulary$gene, any_name = TRUE),
    region = role(vocabulary$gene_region)
  )
}

# Every form becomes a table here. Its field `fixed` has the columns of any roles that are settled.
annotation_table <- function(x, arg) {
  if (isS4(x) && methods::is(x, "GRanges")) {
    columns <- c(if (!is.null(names(x))) list(names(x)), as.data.frame(unname(x), optional = TRUE))
    # The ranges say where the probes are. A column such as MAPINFO may be from before a lift-over.
    fixed <- c(chromosome = 1L, position = 2L) + !is.null(names(x))
    return(c(as_table(list2DF(columns), arg), list(fixed = fixed)))
  }
  is_file <- is_path(x) && (is.null(names(x)) || file.exists(x))
  if (!is_file && is_named_vector(x)) {
    values <- unlist(x, use.names = FALSE)
    x <- list2DF(list(probe = rep(names(x), lengths(x)), annotation = values))
  } else if (!is_file && length(dim(x)) != 2L) {
    abort(
      "argument", "`%s` must be a table of probes, its path, or a vector named by probe, %s %s.",
      arg, "but it is", describe(x)
    )
  }
  as_table(x, arg)
}

# A list may give each probe several values.
is_named_vector <- function(x) {
  is_flat <- is.atomic(x) || is.list(x) && !is.data.frame(x) && !is.list(unlist(x, FALSE, FALSE))
  is_flat && length(dim(x)) < 2L && !is.null(names(x)) && any(lengths(x) > 0L)
}

# The place of the IDs and of each role, or NA. Only the user's own IDs are sought by their values:
# with plain probe IDs, that would choose EPICv2's column Name, which repeats, over IlmnID.
role_places <- function(table, roles, probes) {
  at <- vapply(roles, role_column, 0L, table = table)
  fixed <- intersect(names(at), names(table$fixed))
  if (length(fixed) > 0L) at[fixed] <- table$fixed[fixed]
  id <- id_column(table, if (!look_like_probes(probes)) probes, exclude = at)
  if (is.na(id)) id <- find_columns(table, vocabulary["probe"])[["probe"]]
  if (length(roles) == 1L && is.na(at)) at[] <- sole_column(table, id, roles[[1L]])
  c(probe = unname(id), at)
}

role_column <- function(role, table) {
  candidates <- find_columns(table, list(role = role$names), all = TRUE)$role
  fits <- function(j) role$fit(first_cells(table, j), plain_names(table$names[j]))
  best <- Find(fits, candidates)
  # Two different columns of that name are an error.
  find_columns(table, list(role = plain_names(table$names[best])))
}

# The only column beside the IDs fills the only role, if no name says that it holds something else.
sole_column <- function(table, id, role) {
  at <- setdiff(which(nzchar(table$names) | !table$has_header), id)
  name <- plain_names(table$names[at])
  open <- name %in% c("", "annotation") | (role$any_name & !name %in% vocabulary$annotation)
  if (length(at) == 1L && open && !any(is_probe_id(table$names))) at else NA_integer_
}

check_annotation_columns <- function(table, at) {
  usual <- c(
    probe = "probe IDs (IlmnID, probe or row names)", chromosome = "chromosomes (CHR or chr)",
    position = "positions (MAPINFO or pos)", gene = "genes (UCSC_RefGene_Name or gene)",
    design = "designs, as I and II (Infinium_Design_Type or Type)",
    region = "gene regions (UCSC_RefGene_Group or region)"
  )
  if (anyNA(at)) {
    abort(
      "columns", "%s needs columns of %s, but it has %s. Rename or add them.", table$label,
      paste(usual[names(at)[is.na(at)]], collapse = " and "),
      if (table$has_header) enumerate(table$names, 12L) else "no header"
    )
  }
}

# list(probe, row): each pair of a place in `probes` and a place in `ids` that concerns it. A probe
# takes the rows with its own ID or, if there are none, those of its site, whatever their EPICv2 or
# MSA suffixes. Without `replicates`, two IDs with different suffixes are different probes.
line_up <- function(probes, ids, replicates = TRUE) {
  exact <- all_matches(probes, ids)
  open <- which(tabulate(exact$probe, length(probes)) == 0L)
  if (length(open) == 0L || !any(is_suffixed(probes), is_suffixed(ids))) {
    return(exact)
  }
  near <- all_matches(probe_sites(probes[open]), probe_sites(ids))
  near$probe <- open[near$probe]
  kept <- replicates | !is_suffixed(probes[near$probe]) | !is_suffixed(ids[near$row])
  Map(c, exact, lapply(near, `[`, kept))
}

is_suffixed <- function(ids) rust(wrap__suffix_lengths, ids = ids) > 0L

# As match(), but with every match.
all_matches <- function(probes, ids) {
  first <- match(probes, ids, incomparables = NA)
  found <- which(!is.na(first))
  first <- first[found]
  if (anyDuplicated(ids) == 0L) {
    return(list(probe = found, row = first))
  }
  group <- match(ids, ids)
  count <- tabulate(group, length(ids))
  start <- cumsum(count) - count + 1L
  size <- count[first]
  list(probe = rep.int(found, size), row = order(group)[sequence(size, start[first])])
}

# For each of `probes`, the first row of `ids` that concerns it, or NA.
annotation_rows <- function(probes, ids, replicates = TRUE) {
  pairs <- line_up(probes, ids, replicates)
  replace(rep(NA_integer_, length(probes)), rev(pairs$probe), rev(pairs$row))
}

is_listed <- function(probes, ids) !is.na(annotation_rows(probes, ids, replicates = FALSE))

abort_unannotated <- function(ids, probes, arg) {
  abort(
    "overlap", "`annotation` has none of the %s of `%s`. Its IDs are like %s, and theirs like %s.",
    count_of(length(probes), "probe"), arg, enumerate(utils::head(ids, 3L)),
    enumerate(utils::head(probes, 3L))
  )
}
