# Where the boxes of a diagram go. Lengths are in inches, and y runs downwards.

# `sizes` has the height of a `line` of text and, for each node, the `width` and
# `height` of its box and the `label_width` and `label_height` of its branch.
# `room` is the width and height to fill. Returns the nodes' places, and the
# `width` and `height` that they take, which may be more than there is room for.
layout_tree <- function(nodes, sizes, room, compress, aligns_leaves) {
  places <- place_down(nodes, sizes, room[2L], aligns_leaves)
  half <- pmax(sizes$width, sizes$label_width) / 2
  x <- sum_down(offsets_across(nodes, sizes, places, compress), nodes$parent)
  # Moving centres apart cannot make boxes meet.
  spare <- room[1L] - (max(x + half) - min(x - half))
  if (spare > 0 && any(x != 0)) x <- x * min(1.5, 1 + spare / diff(range(x)))
  places$x <- x - min(x - half)
  c(places, list(width = max(places$x + half), height = max(places$bottom)))
}

# How far right of its parent each box stands. The core puts siblings in the order of their rows.
offsets_across <- function(nodes, sizes, places, compress) {
  rows <- order(nodes$depth, nodes$side)
  sizes[c("width", "label_width")] <- lapply(sizes[c("width", "label_width")], `[`, rows)
  parent <- match(nodes$parent[rows], rows, nomatch = 0L)
  cpp_offsets_across(parent, sizes, lapply(places, `[`, rows), compress)[order(rows)]
}

# A branch leaves its parent's stem at `fork`, has its label from `label_top`,
# and meets its box at `top`. Rows are spaced for the inner nodes, so that a
# tall leaf hangs down beside the rows below it.
place_down <- function(nodes, sizes, room, aligns_leaves) {
  parent <- nodes$parent
  is_inner <- seq_along(parent) %in% parent
  row_most <- function(x) {
    rising <- order(x)
    replace(x, nodes$depth[rising] + 1L, x[rising])[nodes$depth + 1L]
  }
  inner_height <- row_most(sizes$height * is_inner)
  label_height <- row_most(sizes$label_height)
  least_step <- c(0, inner_height[parent]) + label_height + sizes$line
  least_top <- sum_down(c(0, least_step[-1L]), parent)

  drop <- c(0, nodes$drop[parent])
  total_drop <- sum_down(drop, parent)
  stretch <- min((room - least_top - sizes$height)[total_drop > 0] /
                   total_drop[total_drop > 0],
                 2.5 * sizes$line * max(nodes$depth) / max(total_drop, 1e-9))
  stretch <- max(0, stretch)
  top <- least_top + stretch * total_drop

  slack <- stretch * drop
  stem <- 0.3 * sizes$line + pmin(slack / 4, 0.5 * sizes$line)
  fork <- c(0, (top + inner_height)[parent] + stem[-1L])
  label_top <- c(0, ((fork + top - sizes$label_height) / 2)[-1L])
  if (aligns_leaves) {
    top[!is_inner] <- max(top, 0)
  }
  list(fork = fork, label_top = label_top, top = top,
       bottom = top + sizes$height)
}

# The sum of `x` over each node and its ancestors. Parents come first.
sum_down <- function(x, parent) {
  for (node in seq_along(parent)[-1L]) x[node] <- x[node] + x[parent[node]]
  x
}

# The sum of `x` over each node and its descendants.
sum_up <- function(x, parent) {
  for (node in rev(seq_along(parent)[-1L])) {
    x[parent[node]] <- x[parent[node]] + x[node]
  }
  x
}
