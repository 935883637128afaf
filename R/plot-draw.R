# Draws a diagram with a pen from plot-pens.R. Lengths are in inches.

# Returns the centres of the boxes that were drawn, in user coordinates.
draw_diagram <- function(diagram, style, erases) {
  area <- diagram_area(style$has_sub)
  if (erases) {
    base_pen$rect(area$x[1L], area$y[1L], area$x[2L], area$y[2L], paper_colour())
  }
  centres <- draw_in_area(base_pen, diagram, style, area)
  list(x = to_x(centres$x), y = to_y(centres$y))
}

# `area` has the ends of `x` and of `y`. Returns the centres of the boxes.
draw_in_area <- function(pen, diagram, style, area) {
  # Scripts for rpart give a `margin` to make room for labels. Ours need none, so it is halved.
  room <- (c(diff(area$x), diff(area$y)) - 0.12) /
    (1 + max(0, style$margin) / 2)
  scene <- fit_diagram(diagram, style, pmax(room, 0.01))
  places <- scene$places
  ceiling <- mean(area$y) + (places$height + scene$foot$height) / 2
  at <- lapply(places[c("fork", "label_top", "top", "bottom")],
               function(down) ceiling - down)
  at$x <- mean(area$x) - places$width / 2 + places$x

  draw_branches(pen, scene, at, style$branch)
  draw_boxes(pen, scene, at)
  draw_foot(pen, scene$foot, mean(area$x), min(at$bottom), scene$type)
  list(x = at$x, y = (at$top + at$bottom) / 2)
}

# A diagram has no axes, so it may fill the whole figure, except where title() writes.
diagram_area <- function(has_sub) {
  margins <- graphics::par("mai")
  line <- graphics::par("csi")
  for_title <- min(margins[3L], margins[3L] / 2 + 0.7 * line)
  for_sub <- if (has_sub) max(0, margins[1L] - 3.8 * line) else 0
  list(x = graphics::grconvertX(0:1, "nfc", "inches"),
       y = graphics::grconvertY(0:1, "nfc", "inches") + c(for_sub, -for_title))
}

paper_colour <- function() {
  paper <- graphics::par("bg")
  if (grDevices::col2rgb(paper, alpha = TRUE)[4L] < 255L) "white" else paper
}

draw_branches <- function(pen, scene, at, shoulder) {
  nodes <- scene$nodes
  label_bottom <- at$label_top - scene$sizes$label_height
  # The thickest last, so that a marked path lies on top.
  for (node in setdiff(order(nodes$branch_lwd), 1L)) {
    above <- nodes$parent[node]
    from <- at$x[above]
    to <- at$x[node]
    pen$lines(c(from, from, from + shoulder * (to - from), to, NA, to, to),
              c(at$bottom[above], at$fork[node], at$fork[node], at$label_top[node],
                NA, label_bottom[node], at$top[node]),
              nodes$branch_col[node], nodes$branch_lty[node],
              nodes$branch_lwd[node] * line_weight(scene))
  }
  draw_lines(pen, nodes$branch, at$x, at$label_top, scene$type, nodes$ink)
}

line_weight <- function(scene) min(1, scene$points / 10)

draw_boxes <- function(pen, scene, at) {
  nodes <- scene$nodes
  sizes <- scene$sizes
  line <- scene$type$line
  left <- at$x - sizes$width / 2
  right <- at$x + sizes$width / 2
  title_top <- at$top - 0.85 * sizes$tag_height - 0.2 * line
  chart_top <- title_top - count_lines(nodes$title) * line
  detail_top <- chart_top - sizes$chart_height
  inset <- ifelse(nodes$is_round, 0.5, 0.25) * line
  weight <- line_weight(scene)
  for (node in seq_along(left)) {
    outline <- rounded_outline(left[node], at$bottom[node], right[node],
                               at$top[node] - sizes$tag_height[node] / 2,
                               line * if (nodes$is_round[node]) 0.7 else 0.15)
    pen$polygon(outline$x, outline$y, nodes$fill[node], nodes$border[node], nodes$border_lty[node],
                nodes$border_lwd[node] * weight)
    if (nzchar(nodes$tag[node])) {
      half <- sizes$tag_width[node] / 2
      outline <- rounded_outline(at$x[node] - half, at$top[node] - sizes$tag_height[node],
                                 at$x[node] + half, at$top[node], 0.2 * line)
      pen$polygon(outline$x, outline$y, "white", nodes$border[node], 1L, 0.7 * weight)
    }
    if (nodes$has_chart[node]) {
      scene$chart$draw(pen, nodes$row[node], left[node] + inset[node],
                       detail_top[node] + 0.15 * line, right[node] - inset[node],
                       chart_top[node] - 0.1 * line)
    }
  }
  draw_lines(pen, nodes$tag, at$x, at$top, scene$tag_type, nodes$ink)
  draw_lines(pen, nodes$title, at$x, title_top, scene$type, nodes$ink, font = 2L)
  draw_lines(pen, nodes$detail, at$x, detail_top, scene$type, nodes$ink)
}

rounded_outline <- function(left, bottom, right, top, radius) {
  radius <- min(radius, (right - left) / 2, (top - bottom) / 2)
  corner <- rep(1:4, each = 9L)
  angle <- (corner - 1 + seq(0, 1, length.out = 9L)) * pi / 2
  list(
    x = c(right - radius, left + radius)[c(1L, 2L, 2L, 1L)][corner] +
      radius * cos(angle),
    y = c(top - radius, bottom + radius)[c(1L, 1L, 2L, 2L)][corner] +
      radius * sin(angle)
  )
}

# Line by line and by baseline, so that spacing is the same on every device.
draw_lines <- function(pen, text, x, top, type, ink, font = 1L, adj = 0.5) {
  lines <- split_lines(device_text(text))
  owner <- rep(seq_along(lines), lengths(lines))
  if (length(owner) > 0L) {
    baseline <- top[owner] - (sequence(lengths(lines)) - 0.22) * type$line
    pen$text(unlist(lines), x[owner], baseline, adj, type, font, rep_len(ink, length(lines))[owner])
  }
}

draw_foot <- function(pen, foot, middle, top, type) {
  if (foot$height == 0) {
    return()
  }
  x <- middle + foot$x
  y <- top - foot$y
  half <- 0.33 * type$line
  keyed <- seq_along(foot$key)
  if (length(keyed) > 0L) {
    pen$rect(x[keyed], y[keyed] - half, x[keyed] + 2 * half, y[keyed] + half, unname(foot$key))
  }
  draw_lines(pen, foot$text, x + foot$swatch, y + type$line / 2, type, "grey25", adj = 0)
}
