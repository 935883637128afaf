# A diagram is any tree of boxes and labelled branches. This file fits one to
# the figure; plot-fold.R hides what cannot fit, plot-layout.R places its boxes
# and plot-draw.R draws them.

# The boxes, depth first. All but `parent` are recycled.
#   parent         its parent's row, 0 at the root
#   title, detail  bold and plain text, with "\n" between lines
#   branch         the label of the branch into it: text, or a list of vectors
#                  of items, which are wrapped and cut short as needed
#   tag            a number for its top edge, or ""
#   side           among siblings, a lower one stands further left; ties keep their order
#   is_round       whether it has round ends, as questions do
#   has_chart      whether the diagram's `chart` is drawn in it
#   drop           the share of spare height that its branches get
#   branch_*       how the branch into it is drawn
diagram_nodes <- function(parent, title, detail = "", branch = "", tag = "", side = 0,
                          fill = "white", is_round = FALSE, has_chart = FALSE,
                          drop = 1, ink = "grey10", border = "grey45",
                          border_lty = 1, border_lwd = 1, branch_col = "grey45",
                          branch_lty = 1, branch_lwd = 1) {
  branch <- as.list(branch)
  nodes <- lapply(as.list(environment()), rep_len, length(parent))
  nodes$depth <- sum_down(as.integer(parent > 0L), parent)
  new_data_frame(nodes)
}

#   folded  the nodes as they look when their children are hidden
#   chart   its `height` and least `width` in lines, and draw(pen, node, left, bottom, right, top)
#   key     colours, named by what they stand for
#   note    a line of text for the foot
# A diagram may be given a `brief` one, to draw if it does not fit whole. One that
# `keeps_depth` gets smaller type where another would lose its deepest nodes.
new_diagram <- function(nodes, folded = nodes, chart = NULL, key = NULL,
                        note = NULL) {
  folded$n_leaves <- sum_up(!seq_along(nodes$parent) %in% nodes$parent,
                            nodes$parent)
  nodes$row <- folded$row <- seq_along(nodes$parent)
  list(nodes = nodes, folded = folded, chart = chart, key = key, note = note,
       most_lines = 7L)
}

# See plot.coppice_tree() for these.
diagram_style <- function(maxdepth = NULL, cex = 1, branch = 1, compress = TRUE,
                          margin = 0, has_sub = FALSE) {
  list(maxdepth = if (!is.null(maxdepth)) check_count(maxdepth),
       cex = check_number(cex, 0.05, 20), branch = check_number(branch, 0, 1),
       compress = check_flag(compress), margin = check_number(margin, -1, 10),
       has_sub = has_sub)
}

# Starts a figure and draws the diagram in it. `...` is for title().
plot_diagram <- function(diagram, style = diagram_style(), ...) {
  graphics::plot.new()
  graphics::title(...)
  invisible(add_diagram(diagram, style))
}

# Recorded as one step, so that a resized or copied figure is laid out anew.
add_diagram <- function(diagram, style, erases = FALSE) {
  grDevices::recordGraphics(draw_diagram(diagram, style, erases),
                            list(diagram = diagram, style = style,
                                 erases = erases), topenv())
}

base_points <- function() graphics::par("ps") * graphics::par("cex")

least_points <- 6 # smaller type cannot be read in print
most_boxes <- 500L # more cannot be read on any page
wrap_widths <- c(30L, 18L, 11L)

# As much of the diagram as can be read, and then in the largest type, with the
# longest lines, that fits in `room`.
fit_diagram <- function(diagram, style, room) {
  largest <- max(1, round(base_points() * style$cex))
  fits <- function(part, points = min(largest, least_points)) {
    nrow(part$nodes) <= most_boxes &&
      !is.null(arrange_to_fit(part, style, room, points))
  }
  diagram <- if (is.null(style$maxdepth)) {
    readable_part(diagram, fits, room[2L] * 72 / min(largest, least_points) / 2)
  } else {
    fold_diagram(diagram, style$maxdepth)
  }
  # Whole points, because some devices round to them.
  for (points in seq(largest, 1)) {
    scene <- arrange_to_fit(diagram, style, room, points)
    if (!is.null(scene)) {
      aligned <- arrange_diagram(diagram, style, room, points, scene$wrap, TRUE)
      return(if (aligned$fits) aligned else scene)
    }
  }
  arrange_diagram(diagram, style, room, 1, min(wrap_widths))
}

# The scene with the longest lines that fits, or NULL.
arrange_to_fit <- function(diagram, style, room, points) {
  text <- c(diagram$nodes$title,
            vapply(diagram$nodes$branch, paste, "", collapse = ", "))
  longest <- max(nchar(text, "width"))
  for (wrap in wrap_widths[c(TRUE, wrap_widths[-1L] < longest)]) {
    scene <- arrange_diagram(diagram, style, room, points, wrap)
    if (scene$fits) {
      return(scene)
    }
  }
}

# A scene: the diagram with its text wrapped, measured and placed.
arrange_diagram <- function(diagram, style, room, points, wrap,
                            aligns_leaves = FALSE) {
  nodes <- diagram$nodes
  nodes$title <- wrap_titles(nodes$title, wrap)
  nodes$branch <- wrap_labels(nodes$branch, wrap, diagram$most_lines)
  type <- new_type(points)
  tag_type <- new_type(min(points, max(least_points, round(0.75 * points))))
  sizes <- measure_nodes(nodes, diagram$chart, type, tag_type)
  foot <- arrange_foot(diagram$key, diagram$note, room[1L], type)
  room[2L] <- room[2L] - foot$height
  places <- layout_tree(nodes, sizes, room, style$compress, aligns_leaves)
  needed <- c(max(places$width, foot$width), places$height)
  list(nodes = nodes, chart = diagram$chart, type = type, tag_type = tag_type, sizes = sizes,
       places = places, foot = foot, points = points, wrap = wrap,
       fits = all(needed <= room + 1e-9))
}

new_type <- function(points) {
  list(points = points, cex = points / base_points(), line = 1.2 * points / 72)
}

# A box's `height` includes the part of its tag that stands above it.
measure_nodes <- function(nodes, chart, type, tag_type) {
  line <- type$line
  chart_height <- nodes$has_chart * (chart$height %||% 0) * line
  tag_width <- width_of(nodes$tag, tag_type) + 0.5 * tag_type$line
  tag_height <- nzchar(nodes$tag) * tag_type$line
  text_width <- pmax(width_of(nodes$title, type, font = 2L), width_of(nodes$detail, type),
                     nodes$has_chart * (chart$width %||% 0) * line, tag_width)
  list(
    line = line, chart_height = chart_height, tag_width = tag_width, tag_height = tag_height,
    width = text_width + ifelse(nodes$is_round, 0.9, 0.55) * line,
    height = chart_height + 0.85 * tag_height +
      (count_lines(nodes$title) + count_lines(nodes$detail) + 0.4) * line,
    label_width = width_of(nodes$branch, type) + 0.3 * line,
    label_height = count_lines(nodes$branch) * line
  )
}

# The key's entries and the notes, flowed into centred lines.
arrange_foot <- function(key, notes, room, type) {
  text <- c(shorten_labels(names(key)), notes)
  if (length(text) == 0L) {
    return(list(width = 0, height = 0))
  }
  swatch <- (seq_along(text) <= length(key)) * type$line
  width <- swatch + width_of(text, type)
  gap <- type$line
  row <- even_flow(width, room, gap)
  end <- stats::ave(width + gap, row, FUN = cumsum) - gap
  row_width <- stats::ave(end, row, FUN = max)
  list(text = text, key = key, x = end - width - row_width / 2, swatch = swatch,
       y = (row + 0.3) * type$line, width = max(end),
       height = (max(row) + 0.8) * type$line)
}
