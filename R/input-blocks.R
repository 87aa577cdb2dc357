# Genome-wide passes over what as_methylation() gave. Data in memory are one block, and are not
# copied. Other data come in blocks of whole chunks, so that each chunk is unpacked once. A band of
# chunks that is too large for memory is unpacked into a temporary file, and read from there.

block_bytes <- function() {
  check_number(getOption("epiprism.block_bytes", 2^26), "epiprism.block_bytes", min = 1)
}

# The blocks of rows (`margin` 1) or of samples (2). Each has its `index`, and the `band` of indices
# to unpack with it if that goes through a file.
plan_blocks <- function(data, layout, margin) {
  shape <- c(data$n_probes, data$n_samples)
  # Samples are shared among the threads, so a block of samples is twice as large.
  size <- max(1, (margin * block_bytes()) %/% (8 * shape[-margin]))
  bands <- split_whole(layout$places[[margin]] %||% seq_len(shape[margin]), size)
  unlist(recursive = FALSE, lapply(bands, function(band) {
    if (length(band) <= 4 * size / margin) {
      return(list(list(index = band)))
    }
    lapply(split_evenly(length(band), size), function(part) list(index = band[part], band = band))
  }))
}

# A function from one of those blocks to its values. The latest band is kept in the file at `path`.
block_reader <- function(data, layout, margin, path) {
  whole <- list(seq_len(data$n_probes), seq_len(data$n_samples))
  first <- unpacked <- NULL
  function(block) {
    index <- replace(whole, margin, list(block$index))
    if (is.null(block$band)) {
      return(read_rows(data, index[[1L]], if (margin == 2L) index[[2L]]))
    }
    if (!identical(block$band[1L], first)) {
      unpacked <<- unpack_to_file(data, layout, replace(whole, margin, list(block$band)), path)
      first <<- block$band[1L]
    }
    unpacked(index[[1L]], index[[2L]])
  }
}

# The one way through the data. `consume(read, blocks)` gets the indices of each block, and a
# function from a block's number to its values, or to NULL after the last; Rust's `for_each_block`
# takes that function. It gives a list, which gains the rows that were `sampled` for check_scales().
run_pass <- function(data, consume, report = NULL, margin = 1L) {
  whole <- list(seq_len(data$n_probes), seq_len(data$n_samples))
  if (is_usable_as_stored(data)) {
    return(consume(function(number) if (number == 1L) data$values, whole[margin]))
  }
  layout <- layout_of(data)
  blocks <- plan_blocks(data, layout, margin)
  watched <- if (margin == 1L) watched_rows(data)
  sampled <- list()
  scratch <- tempfile("epiprism-")
  on.exit(unlink(scratch, expand = FALSE))
  read_block <- block_reader(data, layout, margin, scratch)
  read <- function(number) {
    if (number > length(blocks)) {
      return(NULL)
    }
    # Reading a block takes longer than computing on it.
    if (length(blocks) > 1L && !is.null(report)) report(number - 1L, length(blocks))
    index <- blocks[[number]]$index
    if (number > 1L) collect_blocks(length(index) * prod(lengths(whole[-margin])))
    values <- read_block(blocks[[number]])
    rows <- watched[watched >= index[1L] & watched <= max(index)] - index[1L] + 1L
    if (length(rows) > 0L) sampled[[number]] <<- gather(values, rows, seq_along(rows), "auto", 1L)
    values
  }
  result <- consume(read, lapply(blocks, `[[`, "index"))
  c(result, list(sampled = do.call(rbind, sampled)))
}

# The list of `visit(values, index)` over the blocks. The scales of any `samples` are compared.
map_blocks <- function(data, visit, label = "Reading blocks", margin = 1L, samples = NULL) {
  limits <- NULL
  step <- function(values, index) {
    if (!is.null(samples)) {
      summary <- pooled(summarise_columns(values)[samples, , drop = FALSE])
      limits <<- c(min(limits, summary[, "min"]), max(limits, summary[, "max"]))
    }
    visit(values, index)
  }
  pass <- run_pass(data, function(read, blocks) {
    list(results = lapply(seq_along(blocks), function(i) step(read(i), blocks[[i]])))
  }, progress_reporter(label, environment()), margin)
  if (!is.null(samples)) check_scales(pass$sampled, limits, data, samples)
  pass$results
}

# One block's `values` as data of their own, whose scale is judged with the whole.
as_block <- function(data, values, rows, columns = seq_len(data$n_samples)) {
  dimnames <- list(data$probes[rows], data$samples[columns])
  new_methylation(values, c(length(rows), length(columns)), dimnames, data$arg, "unchecked")
}

# The list of `scan(share, ...)` over the workers' shares of the rows; with no `cluster`, one share.
# A share of data on disk is whole chunks, and only a way to read them. Any other is a copy, as the
# worker would otherwise be sent all the rows.
scan_shares <- function(data, cluster, scan, ...) {
  if (is.null(check_cluster(cluster))) {
    return(list(scan(data, ...)))
  }
  data$probes <- NULL
  places <- layout_of(data)$places[[1L]]
  shares <- lapply(share_out(places %||% seq_len(data$n_probes), cluster), function(rows) {
    share <- some_probes(data, rows)
    if (is.null(places)) share$values <- share$values(seq_along(rows))
    share
  })
  map_on(cluster, shares, scan, ...)
}

# What the Rust passes over some `samples` noticed, from the `shares` of scan_shares(): warns of
# infinite values, and gives the `range` and the `scale` of the data.
review_pass <- function(shares, data, samples) {
  limits <- range(unlist(lapply(shares, `[[`, "range")))
  scale <- check_scales(do.call(rbind, lapply(shares, `[[`, "sampled")), limits, data, samples)
  warn_infinite(sum_over(shares, "infinite"), data$arg)
  list(range = limits, scale = scale)
}

sum_over <- function(shares, field) Reduce(`+`, lapply(shares, `[[`, field))

warn_infinite <- function(count, arg) {
  if (count > 0) {
    warn(
      "infinite",
      "`%s` has %s, taken as missing. A beta value of 0 or 1 gives an infinite M-value.",
      arg, count_of(count, "infinite value")
    )
  }
}
