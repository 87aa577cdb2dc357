# Where data lie on disk. An HDF5 file is packed in chunks, and to read one value is to unpack its
# whole chunk, so a pass must take all that it needs of a chunk at once.

disk_layout <- function(arrays, seeds) {
  list(
    files = unlist(Filter(is.character, lapply(seeds, attr, "filepath"))),
    chunk = max(vapply(seeds, function(seed) prod(DelayedArray::chunkdim(seed)), 0)),
    places = shared_places(arrays)
  )
}

# For each dimension of a DelayedArray, a number for each index: its whole part tells which indices
# share chunks, and its order is that of the file. chunkdim() is NULL for most subsets and for
# combined arrays, so the delayed operations are followed down to the files.
chunk_places <- function(x) {
  if (methods::is(x, "DelayedSubset")) {
    Map(function(places, index) places[index %||% TRUE], chunk_places(x@seed), x@index)
  } else if (methods::is(x, "DelayedAperm")) {
    lapply(chunk_places(x@seed)[x@perm], `%||%`, 0)
  } else if (methods::is(x, "DelayedUnaryOp")) {
    chunk_places(x@seed)
  } else if (methods::is(x, "DelayedNaryOp")) {
    shared_places(x@seeds, along = if (methods::is(x, "DelayedAbind")) x@along else 0L)
  } else {
    Map(function(n, size) (seq_len(n) - 1) / size, dim(x), DelayedArray::chunkdim(x) %||% 1)
  }
}

# The places of arrays that are bound `along` one dimension, and share the others. Where their
# chunks differ, all the indices between two ends that they have in common count as one chunk.
shared_places <- function(arrays, along = 0L) {
  join <- function(first, second, is_bound) {
    if (is_bound) {
      return(c(first, second + floor(max(first, 0)) + 1))
    }
    if (identical(first, second)) {
      return(first)
    }
    ends <- is_group_end(first) & is_group_end(second)
    cumsum(ends) - ends + first / (max(first) + 1)
  }
  add <- function(places, x) Map(join, places, chunk_places(x), seq_along(places) == along)
  Reduce(add, arrays[-1L], chunk_places(arrays[[1L]]))
}

# The layout of `data`, from as_methylation(), or NULL if they are in memory.
layout_of <- function(data) {
  layout <- attr(data$values, "layout")
  if (is.function(layout)) layout()
}

# Unpacks the `index` (rows, columns) of `data` into the file at `path`, each chunk once, and gives
# a function that reads any part of it.
unpack_to_file <- function(data, layout, index, path) {
  # The values unpacked at a time. The allocator reuses the memory of up to 32 MB, half a block.
  tile <- block_bytes() / 16
  stored <- Map(function(at, places) at[order(places[at])], index, layout$places)
  places <- Map(`[`, layout$places, stored)
  height <- length(stored[[1L]])
  scratch <- function(routine, rows, columns, ...) {
    rust(
      routine, path = enc2utf8(path), height = height, rows = rows, columns = columns, ...,
      runtime = runtime(1L)
    )
  }
  strips <- split_whole(places[[2L]], tile / height)
  width <- max(lengths(strips))
  # Only the unequal chunks of combined arrays can exceed this height, and they are cut.
  tallest <- max(16 * tile, layout$chunk) / width
  cut <- function(rows) lapply(split_evenly(length(rows), tallest), function(part) rows[part])
  for (rows in unlist(lapply(split_whole(places[[1L]], tile / width), cut), recursive = FALSE)) {
    own <- stored[[1L]][rows]
    for (columns in strips) {
      collect_blocks(length(rows) * length(columns))
      at <- stored[[2L]][columns]
      scratch(wrap__write_scratch, rows, columns, values = read_rows(data, own, at))
    }
  }
  position <- lapply(stored, function(at) replace(integer(max(at)), at, seq_along(at)))
  function(rows, columns) {
    rows <- position[[1L]][rows]
    values <- scratch(wrap__read_scratch, sort(rows), position[[2L]][columns])
    if (is.unsorted(rows)) values[order(order(rows)), , drop = FALSE] else values
  }
}

# R would let several spent blocks of this many values pile up before collecting them.
collect_blocks <- function(size) if (size > 2^20) gc(full = FALSE)
