# The colours of a tree's boxes, and the small charts in them. Each paint_*() gives every node's
# `fill`, and perhaps a `chart`, a `key` and a `note`, as new_diagram() takes them.

paint_nodes <- function(fit, nodes, look) {
  colour <- look[["col"]][1L] %||% class_colours(1L)
  paint <- if (!is.null(nodes$prob)) {
    paint_classes(nodes, fit$schema$classes, look[["col"]])
  } else if (!is.null(nodes[["means"]])) {
    paint_responses(nodes$means, look[["col"]])
  } else if ("survival" %in% outcome_of(fit)$types) {
    paint_survival(fit, nodes, colour)
  } else {
    paint_numbers(fit, nodes, colour)
  }
  if ("chart" %in% look$show) paint else paint[c("fill", if (!is.null(nodes$prob)) "key")]
}

most_keyed_classes <- 30L

# The user's `col`, or else the usual colours, with a `key` if there are few enough `labels`.
keyed_colours <- function(labels, col) {
  colours <- recycle_by_name(col %||% class_colours(length(labels)), labels, "col")
  list(colours = colours, key = if (length(labels) <= most_keyed_classes) {
    stats::setNames(colours, quote_labels(labels))
  })
}

paint_classes <- function(nodes, classes, col) {
  keyed <- keyed_colours(classes, col)
  list(fill = tint(keyed$colours[nodes$value], 0.16), key = keyed$key,
       chart = list(height = 0.7, width = 2.4, draw = class_bar(nodes$prob, keyed$colours)))
}

class_bar <- function(shares, colours) {
  force(shares)
  force(colours)
  function(pen, node, left, bottom, right, top) {
    is_there <- shares[node, ] > 0
    edges <- left + (right - left) * cumsum(c(0, shares[node, is_there]))
    pen$rect(edges[-length(edges)], bottom, edges[-1L], top, colours[is_there])
  }
}

# The `y` of the training rows, the node at which each `ends`, and their `weights`. Only some trees
# keep them.
kept_training <- function(fit) {
  fit[["training"]] %||% list(y = fit[["y"]], ends = fit[["where"]])
}

paint_numbers <- function(fit, nodes, colour) {
  paint <- list(fill = number_tints(nodes$value, colour))
  training <- kept_training(fit)
  y <- training$y
  ends <- training$ends
  if (!is.vector(y, "numeric") || length(y) != length(ends) || min(y) == max(y)) {
    return(paint)
  }
  y <- as.double(y) # the range of integers can overflow
  n_bins <- 12L
  n_nodes <- length(nodes$parent)
  bin <- pmin(n_bins, 1L + floor((y - min(y)) / diff(range(y)) * n_bins))
  counts <- matrix(tabulate(ends + n_nodes * (bin - 1L), n_nodes * n_bins), n_nodes)
  counts[] <- apply(counts, 2L, sum_up, nodes$parent)
  limits <- format_apart(range(y), 3L)
  c(paint, list(
    chart = list(height = 1.5, width = 2.4,
                 draw = column_chart(counts / pmax(apply(counts, 1L, max), 1), darken(colour))),
    note = paste0(if (n_nodes == 1L) "Histogram of " else "Histograms of ",
                  fold_text(term_label(fit$schema$response), 40L, 1L), " from ",
                  limits[1L], " to ", limits[2L], ".")
  ))
}

# Several responses have no one order, so the boxes are not shaded. Each response gets a column.
paint_responses <- function(means, col) {
  keyed <- keyed_colours(colnames(means), col)
  heights <- 0.1 + 0.9 * scale_to_range(means)
  list(fill = rep("grey97", nrow(means)), key = keyed$key,
       chart = list(height = 1.5, width = 2.4, draw = column_chart(heights, keyed$colours, 0.15)),
       note = "Columns run from the least to the greatest mean.")
}

# `heights` has a row for each node, of shares of the chart's height. A `gap` is a share of a
# column.
column_chart <- function(heights, colours, gap = 0) {
  force(gap)
  colours <- rep_len(colours, ncol(heights))
  function(pen, node, left, bottom, right, top) {
    width <- (right - left) / ncol(heights)
    shown <- which(heights[node, ] > 0)
    pen$lines(c(left, right), c(bottom, bottom), "grey35", 1L, 0.5)
    if (length(shown) > 0L) {
      pen$rect(left + width * (shown - 1 + gap / 2), bottom, left + width * (shown - gap / 2),
               bottom + (top - bottom) * heights[node, shown], colours[shown])
    }
  }
}

paint_survival <- function(fit, nodes, colour) {
  paint <- list(fill = number_tints(nodes$value, colour))
  # A tree that has not kept its rows has no curves, but can still be drawn.
  training <- tryCatch(followed_rows(fit), coppice_error = function(error) NULL)
  if (!is.matrix(training$y)) {
    return(paint)
  }
  ends <- range(0, training$y[, "time"])
  c(paint, list(
    chart = list(height = 2, width = 3,
                 draw = survival_chart(nodes, training, ends, darken(colour))),
    note = c(paste0("Curves: survival from time ", signif(ends[1L], 4L), " to ",
                    signif(ends[2L], 4L), "."), "Bold numbers: relative risks.")
  ))
}

# A curve is found only when its node is drawn, since most nodes of a large tree are not.
survival_chart <- function(nodes, training, ends, colour) {
  force(list(nodes, training, ends, colour))
  function(pen, node, left, bottom, right, top) {
    curves <- node_curves(nodes, node, training)
    times <- seq(ends[1L], ends[2L], length.out = 101L)
    x <- rep(seq(left, right, length.out = 101L), each = 2L)[-1L]
    y <- bottom + (top - bottom) * rep(survival_at(curves, times), each = 2L)[seq_along(x)]
    pen$lines(c(left, left, right), c(top, bottom, bottom), "grey35", 1L, 0.5)
    pen$lines(x, y, colour, 1L, 1.3)
  }
}
