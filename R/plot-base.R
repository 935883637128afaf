# Draws a chart with base graphics: see plot-chart.R. Lengths are in inches. However many panels a
# chart has, it takes one figure, so that it can stand in a user's own layout.

# `arguments` are the user's graphical ones. Returns the chart's table, invisibly.
plot_chart <- function(chart, arguments) {
  # `axes` and `frame.plot` of plot.default() become the settings of par() that do the same.
  if (isFALSE(arguments[["axes"]])) arguments[c("xaxt", "yaxt")] <- "n"
  if (isFALSE(arguments[["frame.plot"]] %||% arguments[["axes"]])) arguments$bty <- "n"
  arguments[c("axes", "frame.plot")] <- NULL
  chart <- finish_chart(chart, arguments)
  style <- arguments[grepl("^(cex|col|font)[.]|^(family|las|bty|tcl|[xy]axt)$", names(arguments))]
  # The usual margins may not fit in a small figure, and the chart sets its own.
  before <- graphics::par(mar = rep(0, 4L))
  tryCatch(graphics::plot.new(), finally = graphics::par(before))
  # Recorded as one step, so that a resized or copied figure is laid out anew.
  grDevices::recordGraphics(draw_chart(chart, style),
                            list(chart = chart[names(chart) != "table"], style = style), topenv())
  invisible(chart$table)
}

draw_chart <- function(chart, style) {
  before <- graphics::par(union(c("mar", "xpd"), names(style)))
  on.exit(restore_margins(before))
  graphics::par(c(style, list(mar = rep(0, 4L), xpd = FALSE)))
  size <- graphics::par("fin")
  scale <- text_scale(size, c(4.4, 3.2))
  top <- draw_heading(chart, size, scale)
  bottom <- draw_footing(chart, size, scale)

  shape <- grid_shape(length(chart$panels), c(size[1L], top - bottom))
  cell <- c(size[1L], max(top - bottom, size[2L] / 4)) / shape
  scale <- min(scale, text_scale(cell, c(3, 2.2)))
  for (i in seq_along(chart$panels)) {
    left <- cell[1L] * (i - 1L) %% shape[1L]
    low <- bottom + cell[2L] * (shape[2L] - 1L - (i - 1L) %/% shape[1L])
    frame <- fit_frame(chart$panels[[i]], cell, scale, style$las)
    outside <- pmax(0, c(low, left, size[2L] - low - cell[2L], size[1L] - left - cell[1L]))
    graphics::par(mai = outside + frame$margins)
    draw_panel(chart$panels[[i]], frame, chart)
  }
}

# Putting the margins back would move the axes from under whatever the user draws next. So the
# coordinates are stretched to the old margins, and each value stays where it was drawn.
restore_margins <- function(before) {
  drawn <- graphics::par(c("plt", "usr"))
  graphics::par(before)
  region <- graphics::par("plt")
  stretch <- function(i) {
    drawn$usr[i[1L]] + diff(drawn$usr[i]) * (region[i] - drawn$plt[i[1L]]) / diff(drawn$plt[i])
  }
  limits <- c(stretch(1:2), stretch(3:4))
  if (all(is.finite(limits), diff(region)[-2L] > 0)) {
    graphics::par(usr = limits)
    do.call(graphics::clip, as.list(c(graphics::grconvertX(drawn$plt[1:2], "nfc"),
                                      graphics::grconvertY(drawn$plt[3:4], "nfc"))))
  }
}

# Type shrinks, within reason, where there is less `room` than is `ample` for type of 12 points.
text_scale <- function(room, ample) {
  max(least_points / 0.85 / base_points(), min(1, room / ample * 12 / base_points()))
}

line_height <- function(cex) 1.2 * cex * base_points() / 72

# The height of a text, which may be a formula or NULL.
text_height <- function(text, cex) {
  line_height(cex) * if (is.language(text)) 1.3 else max(0L, count_lines(as.character(text)))
}

# The numbers of columns and rows that make the panels largest, when they are a little wide.
grid_shape <- function(n, room) {
  columns <- seq_len(n)
  rows <- ceiling(n / columns)
  best <- which.max(pmin(room[1L] / columns / 1.15, room[2L] / rows))
  c(columns[best], rows[best])
}

# Writes text at a place in the figure, measured from its lower left corner.
figure_text <- function(text, x, y, ...) {
  if (length(text) > 0L) {
    corner <- figure_corner()
    graphics::text(to_x(corner[1L] + x), to_y(corner[2L] + y), text, xpd = NA, ...)
  }
}

figure_corner <- function() {
  c(graphics::grconvertX(0, "nfc", "inches"), graphics::grconvertY(0, "nfc", "inches"))
}

# Draws the title and the keys, and returns the height at which they end.
draw_heading <- function(chart, size, scale) {
  top <- size[2L] - 0.06
  cex <- scale * graphics::par("cex.main")
  font <- graphics::par("font.main")
  main <- fit_text(chart$main, size[1L] - 0.2, cex, 3L, font)
  height <- text_height(main, cex)
  figure_text(main, size[1L] / 2, top - height / 2, cex = cex, font = font,
              col = graphics::par("col.main"))
  top <- top - 1.15 * height
  if (!is.null(chart$key$labels)) top <- draw_series_key(chart$key, size, top, 0.85 * scale)
  if (!is.null(chart$shades)) top <- draw_shade_key(chart$shades, size, top, 0.85 * scale)
  top
}

# Draws the note and the subtitle, and returns the height at which they start.
draw_footing <- function(chart, size, scale) {
  bottom <- 0.05
  write <- function(text, cex, ...) {
    text <- fit_text(text, size[1L] - 0.2, cex, 4L)
    figure_text(text, size[1L] / 2, bottom + text_height(text, cex) / 2, cex = cex, ...)
    text_height(text, cex)
  }
  bottom <- bottom + write(chart$note, 0.75 * scale, col = "grey30")
  bottom + write(chart$sub, scale * graphics::par("cex.sub"), col = graphics::par("col.sub"),
                 font = graphics::par("font.sub"))
}

draw_panel <- function(panel, frame, chart) {
  log <- paste(c("x", "y")[c(panel$x$is_log, panel$y$is_log)], collapse = "")
  graphics::plot.window(panel$x$limits, panel$y$limits, log, panel$asp, xaxs = "i", yaxs = "i")
  # A fixed aspect stretches one axis beyond its limits, so it needs ticks there too.
  for (side in if (!is.na(panel$asp) && !nzchar(log)) c("x", "y")) {
    limits <- graphics::par("usr")[if (side == "x") 1:2 else 3:4]
    ticks <- axis_ticks(replace(panel[[side]], "limits", list(limits)))
    if (is.null(panel[[side]]$levels)) frame[[side]][c("at", "labels")] <- list(ticks, names(ticks))
  }
  # The axes come first, because drawing outside the panel makes R clip to it anew.
  draw_frame(panel, frame)
  for (mark in panel$marks) draw_mark(mark, chart, frame$scale)
  graphics::box(col = "grey45")
}

draw_mark <- function(mark, chart, scale) {
  data <- mark$data
  style <- mark$style
  col <- mark_colours(mark, chart)
  from_key <- function(name, otherwise) {
    rep_len(style[[name]] %||% if (is.null(data$series)) otherwise else
      chart$key[[name]][data$series], nrow(data))
  }
  lty <- from_key("lty", 1L)
  lwd <- style$lwd
  groups <- function() split(seq_len(nrow(data)), data$group %||% 1L)
  switch(mark$kind,
    point = graphics::points(data$x, data$y, pch = from_key("pch", 16L), cex = style$cex * scale,
                             col = style$outline %||% col, bg = col,
                             lwd = if (is.null(style$outline)) 1.3 else 0.5),
    line = for (own in groups()) {
      graphics::lines(data$x[own], data$y[own], col = col[own[1L]], lty = lty[own[1L]], lwd = lwd)
    },
    polygon = for (own in groups()) {
      graphics::polygon(data$x[own], data$y[own], col = col[own[1L]], border = NA)
    },
    segment = graphics::segments(data$x, data$y, data$xend, data$yend, col = col,
                                 lty = style$lty %||% 1L, lwd = lwd),
    box = graphics::rect(data$x, data$y, data$xend, data$yend, border = col, lty = lty, lwd = lwd),
    tile = graphics::rect(data$x, data$y, data$xend, data$yend, col = col,
                          border = style$outline %||% col),
    hline = graphics::abline(h = data$y, col = col, lty = lty, lwd = lwd),
    vline = graphics::abline(v = data$x, col = col, lty = lty, lwd = lwd),
    text = draw_cell_text(data, col, 0.9 * scale)
  )
}

mark_colours <- function(mark, chart) {
  data <- mark$data
  colours <- if (!is.null(data$shade)) {
    shade_of(data$shade, chart$shades)
  } else if (!is.null(data$series)) {
    chart$key$col[data$series]
  } else {
    rep_len(mark$style$col, nrow(data))
  }
  if (mark$style$strength < 1) tint(colours, mark$style$strength) else colours
}

# Each label must fit in a cell of one unit each way, and is left out if it could not be read.
draw_cell_text <- function(data, col, cex) {
  cex <- min(cex, 0.85 / max(abs(graphics::strwidth(data$label))),
             0.6 / max(abs(graphics::strheight(data$label))))
  if (cex * base_points() >= least_points - 1) {
    graphics::text(data$x, data$y, data$label, col = col, cex = cex)
  }
}
