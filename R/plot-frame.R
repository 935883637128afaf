# The axes and keys of a chart in base graphics. Text is measured first, so that the margins can be
# as wide as it needs. Lengths are in inches.

# The `margins` of a panel that has a `cell` of this width and height, and the text that they hold.
fit_frame <- function(panel, cell, scale, las = NULL) {
  tick_cex <- 0.85 * scale * graphics::par("cex.axis")
  label_cex <- 0.95 * scale * graphics::par("cex.lab")
  gap <- line_height(scale) / 2
  title <- fit_text(panel$title, 0.75 * cell[1L], label_cex, font = 2L)
  above <- gap + text_height(title, label_cex)
  y_label <- fit_text(panel$y$label, 0.85 * (cell[2L] - above - 2 * gap), label_cex)
  beside <- text_height(y_label, label_cex) + 2.2 * gap
  fit_sides <- function(below) {
    y <- fit_y_ticks(panel$y, c(0.45 * cell[1L] - beside / 2, cell[2L] - above - below), tick_cex)
    right <- 1.5 * gap + widest(panel$y$opposite, y$cex)
    width <- cell[1L] - beside - y$extent - right
    x <- fit_x_ticks(panel$x, c(width, 0.25 * cell[2L]), tick_cex, isTRUE(las >= 2L))
    right <- max(right, x$overhang)
    x_label <- fit_text(panel$x$label, width + 2 * min(right, beside + y$extent) - gap, label_cex,
                        if (cell[2L] > 30 * gap) 3L else 2L)
    list(x = x, y = y, x_label = x_label, margins = c(
      x$extent + text_height(x_label, label_cex) + 1.8 * gap, beside + y$extent, above, right
    ))
  }
  # The labels at the left need the panel's height, which depends on those below it.
  frame <- fit_sides(6 * gap)
  if (!is.null(panel$y$levels)) frame <- fit_sides(frame$margins[1L])
  # In a tiny figure the text must give way, or there would be no panel.
  taken <- c(sum(frame$margins[c(1L, 3L)]), sum(frame$margins[c(2L, 4L)]))
  frame$margins <- frame$margins * pmin(1, 0.85 * rev(cell) / taken)
  c(frame, list(y_label = y_label, title = title, gap = gap, label_cex = label_cex, scale = scale))
}

widest <- function(text, cex) max(0, graphics::strwidth(as.character(text), "inches", cex = cex))

# Ticks are a list of their places `at`, their `labels`, the `cex` of those, and the `extent` of the
# margin that they take.
fit_y_ticks <- function(axis, room, cex) {
  ticks <- axis_ticks(axis, max(2L, min(5L, room[2L] %/% (2.2 * line_height(cex)))))
  found <- list(labels = names(ticks), cex = cex)
  if (!is.null(axis$levels)) found <- fit_labels(names(ticks), room, cex)
  c(found, list(at = ticks, extent = widest(found$labels, found$cex)))
}

# Labels that are too many or too long to stand side by side are turned upright.
fit_x_ticks <- function(axis, room, cex, is_upright) {
  ticks <- axis_ticks(axis)
  n <- min(5L, room[1L] %/% (widest(names(ticks), cex) + 1.5 * line_height(cex)))
  ticks <- axis_ticks(axis, max(2L, n))
  found <- list(labels = names(ticks), cex = cex)
  if (!is.null(axis$levels) && !is_upright) {
    slot <- 0.9 * room[1L] / max(1L, length(ticks))
    is_upright <- slot < min(widest(names(ticks), 0.75 * cex), 2.5 * line_height(cex))
    found <- if (!is_upright) fit_labels(names(ticks), c(slot, room[2L]), cex, n_stacked = 1L)
  }
  if (is_upright) found <- fit_labels(names(ticks), rev(room), cex)
  to_end <- (axis$limits[2L] - ticks) / diff(axis$limits) * room[1L]
  is_plain <- is.null(axis$levels) && !is_upright
  c(found, list(
    at = ticks, is_upright = is_upright,
    extent = if (is_upright) widest(found$labels, found$cex) else
      text_height(found$labels, found$cex),
    overhang = if (is_plain) widest(found$labels, cex) / 2 + 0.03 - min(to_end, room[1L]) / 2 else 0
  ))
}

# The largest type in which `n_stacked` labels fit in `room`, one above another, without losing
# text or breaking a word. Failing that they are cut short, and then some are left out.
fit_labels <- function(labels, room, cex, n_stacked = length(labels)) {
  least <- min(cex, (least_points + 0.5) / base_points())
  step <- max(1L, ceiling(n_stacked * 0.8 * line_height(least) / max(room[2L], 0.01)))
  labels[(seq_along(labels) - 1L) %% step != 0L] <- ""
  slot <- step * room[2L] / max(1L, n_stacked)
  words <- function(text) unlist(strsplit(text, "[[:space:]_.]+"))
  for (size in unique(seq(cex, least, length.out = 4L))) {
    n_lines <- min(4L, slot %/% (line_height(size) * if (n_stacked > 1L) 1.08 else 1))
    if (n_lines == 0L && size > least) next
    folded <- fit_text(labels, max(room[1L], 0.1), size, max(1L, n_lines))
    if (identical(words(folded), words(labels))) break
  }
  list(labels = folded, cex = size)
}

draw_frame <- function(panel, frame) {
  gap <- frame$gap
  region <- graphics::par("plt") * rep(graphics::par("fin"), each = 2L)
  corner <- figure_corner()
  write_ticks <- function(labels, x, y, cex, ...) {
    figure_text(labels, x, y, cex = cex, col = graphics::par("col.axis"),
                font = graphics::par("font.axis"), ...)
  }
  if (graphics::par("xaxt") != "n") {
    x <- draw_ticks(1L, frame$x$at, panel$x, gap) - corner[1L]
    is_clear <- frame$x$is_upright | !is.null(panel$x$levels) |
      stand_clear(x, widest(frame$x$labels, frame$x$cex) + gap / 2)
    write_ticks(frame$x$labels[is_clear], x[is_clear], region[3L] - 0.9 * gap, frame$x$cex,
                adj = if (frame$x$is_upright) c(1, 0.5) else c(0.5, 1),
                srt = 90 * frame$x$is_upright)
  }
  if (graphics::par("yaxt") != "n") {
    y <- draw_ticks(2L, frame$y$at, panel$y, gap) - corner[2L]
    is_clear <- !is.null(panel$y$levels) | stand_clear(y, line_height(frame$y$cex))
    write_ticks(frame$y$labels[is_clear], region[1L] - 0.9 * gap, y[is_clear], frame$y$cex,
                adj = c(1, 0.5))
    write_ticks(panel$y$opposite[match(frame$y$at, panel$y$levels)],
                region[2L] + 0.6 * gap + widest(panel$y$opposite, frame$y$cex), y, frame$y$cex,
                adj = c(1, 0.5))
  }
  write_label <- function(text, x, y, font = graphics::par("font.lab"), ...) {
    figure_text(text, x, y, cex = frame$label_cex, col = graphics::par("col.lab"), font = font, ...)
  }
  half <- function(text) text_height(text, frame$label_cex) / 2
  write_label(frame$x_label, mean(region[1:2]),
              region[3L] - frame$x$extent - 1.2 * gap - half(frame$x_label))
  write_label(frame$y_label, region[1L] - frame$y$extent - 1.6 * gap - half(frame$y_label),
              mean(region[3:4]), srt = 90)
  write_label(frame$title, mean(region[1:2]), region[4L] + 0.3 * gap + half(frame$title), font = 2L)
}

# Draws the ticks without their labels, and returns their places on the device.
draw_ticks <- function(side, at, axis, gap) {
  if (is.null(axis$levels) && length(at) > 0L) {
    graphics::axis(side, at, FALSE, lwd = 0, lwd.ticks = 1, col = "grey45",
                   tcl = graphics::par("tcl") * gap / graphics::par("csi"))
  }
  (if (side == 1L) graphics::grconvertX else graphics::grconvertY)(at, "user", "inches")
}

# Which of some ordered places to label, so that no two are closer than `least`.
stand_clear <- function(places, least) {
  last <- Inf
  vapply(places, function(place) {
    is_clear <- abs(place - last) >= least
    if (is_clear) last <<- place
    is_clear
  }, NA)
}

# These two draw a key below the height `top` of the figure, and return the height of its foot.

draw_series_key <- function(key, size, top, cex) {
  room <- size[1L] - 0.2
  # A long key gets smaller type, and then shorter labels.
  for (attempt in list(c(1, 1), c(0.85, 1), c(0.72, 1), c(0.72, 0.45), c(0.72, 0.28))) {
    own_cex <- max(cex * attempt[1L], min(cex, least_points / base_points()))
    line <- line_height(own_cex)
    symbol <- c(if (!is.null(key$title)) 0, rep(if ("line" %in% key$shows) 2.1 else 1,
                                                length(key$labels))) * line
    text <- fit_text(c(key$title, key$labels), attempt[2L] * room - max(symbol), own_cex, 1L)
    width <- symbol + graphics::strwidth(text, "inches", cex = own_cex)
    row <- even_flow(width, room, line)
    if (max(row) * line <= size[2L] / 7) break
  }
  end <- stats::ave(width + line, row, FUN = cumsum) - line
  x <- size[1L] / 2 + end - width - max(end) / 2
  y <- top - (row - 0.5) * line
  figure_text(text, x + symbol, y, adj = c(0, 0.5), cex = own_cex)
  keyed <- symbol > 0
  draw_key_symbols(key, figure_corner()[1L] + x[keyed], figure_corner()[2L] + y[keyed],
                   max(symbol) - 0.3 * line, own_cex)
  top - max(row) * line
}

draw_key_symbols <- function(key, left, y, width, cex) {
  if ("line" %in% key$shows) {
    graphics::segments(to_x(left), to_y(y), to_x(left + width), col = key$col, lty = key$lty,
                       lwd = 2, xpd = NA)
  }
  if ("point" %in% key$shows) {
    graphics::points(to_x(left + width / 2), to_y(y), col = key$col, bg = key$col, pch = key$pch,
                     cex = 1.2 * cex, lwd = 1.3, xpd = NA)
  }
  if ("tile" %in% key$shows) {
    base_pen$rect(left, y - width / 2, left + width, y + width / 2, key$col)
  }
}

draw_shade_key <- function(key, size, top, cex) {
  line <- line_height(cex)
  bar <- min(1.2, size[1L] / 5)
  ends <- fit_text(key$labels, size[1L] / 5, cex, 1L)
  widths <- graphics::strwidth(ends, "inches", cex = cex)
  title <- fit_text(key$title, max(0.3, size[1L] - 0.2 - bar - sum(widths) - 1.6 * line), cex)
  height <- max(line, text_height(title, cex)) + 0.2 * line
  widths <- c(widest(title, cex) + line, widths[1L] + 0.3 * line, bar + 0.3 * line, widths[2L])
  x <- (size[1L] - sum(widths)) / 2 + cumsum(widths) - widths
  y <- top - height / 2
  figure_text(c(title, ends), x[-3L], y, adj = c(0, 0.5), cex = cex)
  edges <- figure_corner()[1L] + x[3L] + bar * 0:40 / 40
  colours <- shade_of(seq(key$limits[1L], key$limits[2L], length.out = 40L), key)
  middle <- figure_corner()[2L] + y
  base_pen$rect(edges[-41L], middle - line / 3, edges[-1L], middle + line / 3, colours, colours)
  top - height
}
