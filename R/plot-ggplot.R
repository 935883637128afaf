# Turns a chart into a ggplot: see plot-chart.R. A ggplot does not know how large it will be drawn,
# so its text is folded by counting characters, to fit a figure of 5 by 4 inches.

# About how many characters of an axis's labels fit across such a figure.
ggplot_line <- 62L

# `arguments` are the user's graphical ones.
ggplot_chart <- function(chart, arguments) {
  chart <- finish_chart(chart, arguments)
  panels <- chart$panels
  titles <- ggplot_titles(panels)
  # A scale of colours needs a distinct name for each series.
  chart$series <- make.unique(chart$key$labels %||% as.character(seq_along(chart$key$col)))
  layers <- lapply(seq_along(panels), function(i) {
    # The theme has a grid of its own.
    marks <- Filter(function(mark) is.null(mark$style$is_grid), panels[[i]]$marks)
    lapply(marks, ggplot_layer, chart, factor(i, seq_along(panels)))
  })
  layers <- unlist(layers, recursive = FALSE)
  mapped <- unique(unlist(lapply(layers, function(layer) names(layer$mapping))))
  fold <- function(text, width) if (is.character(text)) fold_text(text, width, 4L) else text
  across <- ggplot_line - longest_line(ggplot_row_labels(panels[[1L]]$y, 1L))
  ggplot2::ggplot(chart$table) + layers + ggplot_keys(chart, mapped) +
    ggplot_frame(panels, titles) +
    ggplot2::labs(x = fold(titles$x, floor(0.85 * across)), y = fold(titles$y, 34L),
                  title = fold(chart$main, 48L), subtitle = fold(chart$sub, 58L),
                  caption = fold(chart$note, 78L)) +
    ggplot_theme(chart)
}

longest_line <- function(text) max(0L, nchar(unlist(split_lines(as.character(text))), "width"))

# The titles of the axes, and of the `strips` above the panels. An axis whose title differs between
# the panels has none, and the strips say it instead.
ggplot_titles <- function(panels) {
  labels <- function(side) lapply(panels, function(panel) panel[[side]]$label)
  shared <- function(side) if (length(unique(labels(side))) == 1L) labels(side)[[1L]]
  n_columns <- if (length(panels) > 4L) 3L else min(2L, length(panels))
  width <- c(52L, 27L, 21L)[n_columns]
  strips <- vapply(panels, function(panel) {
    own <- as.character(c(if (is.null(shared("y"))) panel$y$label,
                          if (is.null(shared("x"))) panel$x$label))
    if (length(own) == 2L) own[2L] <- paste("by", own[2L])
    if (sum(nchar(own, "width")) < width) own <- paste(own, collapse = " ")
    lines <- c(fold_text(panel$title, width, 3L), fold_text(own, width, 3L - length(own)))
    paste(lines[nzchar(lines)], collapse = "\n")
  }, "")
  list(x = shared("x"), y = shared("y"), strips = strips, n_columns = n_columns)
}

ggplot_geoms <- c(point = "geom_point", line = "geom_path", polygon = "geom_polygon",
                  segment = "geom_segment", box = "geom_rect", tile = "geom_rect",
                  hline = "geom_hline", vline = "geom_vline", text = "geom_text")

ggplot_layer <- function(mark, chart, panel) {
  data <- mark$data
  data$panel <- panel
  if (!is.null(data$series)) data$series <- factor(chart$series[data$series], chart$series)
  columns <- switch(mark$kind,
    box = , tile = c(xmin = "x", ymin = "y", xmax = "xend", ymax = "yend"),
    hline = c(yintercept = "y"), vline = c(xintercept = "x"),
    stats::setNames(nm = intersect(c("x", "y", "xend", "yend", "group", "label"), names(data)))
  )
  fixed <- ggplot_style(mark)
  paint <- if (mark$kind %in% c("tile", "polygon") || !is.null(data$shade)) "fill" else "colour"
  if (!is.null(data$shade)) {
    columns[[paint]] <- "shade"
  } else if (!is.null(data$series)) {
    by_series <- c(paint, switch(mark$kind, point = "shape", line = , box = "linetype"))
    columns[setdiff(by_series, names(fixed))] <- "series"
  } else {
    fixed[[paint]] <- mark$style$col
  }
  is_keyed <- !is.null(data$shade) || sub("box", "line", mark$kind) %in% chart$key$shows
  do.call(getExportedValue("ggplot2", ggplot_geoms[[mark$kind]]), c(
    list(mapping = do.call(ggplot2::aes, lapply(columns, as.name)), data = data, na.rm = TRUE,
         show.legend = if (is_keyed) NA else FALSE),
    if (mark$kind == "box") list(key_glyph = "path"), fixed
  ))
}

# What is the same for all of a mark's rows, in ggplot2's names and units.
ggplot_style <- function(mark) {
  style <- mark$style
  stroke <- list(linewidth = 0.35 * style$lwd, linetype = style$lty)
  fixed <- switch(mark$kind,
    point = if (is.null(style$outline) && is.null(mark$data$shade)) {
      list(size = 2 * style$cex, shape = style$pch)
    } else {
      list(size = 2 * style$cex, shape = 21L, colour = style$outline %||% "transparent",
           stroke = 0.2)
    },
    # The labels stand in a square of cells, and shrink with those.
    text = list(size = min(3.2, 45 / sqrt(nrow(mark$data)))),
    box = c(stroke, fill = NA), polygon = list(),
    tile = list(colour = style$outline),
    stroke
  )
  Filter(length, c(fixed, list(alpha = if (style$strength < 1) style$strength)))
}

# The scales of those aesthetics that are `mapped`.
ggplot_keys <- function(chart, mapped) {
  key <- chart$key
  room <- ggplot_line + 8L - min(16L, longest_line(key$title))
  labels <- fold_text(chart$series, if (length(chart$series) > 4L) 24L else room - 10L, 1L)
  if (length(labels) > 9L) room <- room + 16L
  n_columns <- max(1L, room %/% (longest_line(labels) + 6L))
  guide <- if (is.null(key$labels)) "none" else
    ggplot2::guide_legend(ncol = min(n_columns, length(labels)), byrow = TRUE, order = 1L)
  values <- list(colour = key$col, linetype = key$lty, shape = key$pch,
                 fill = if (is.null(chart$shades)) key$col)
  values <- Filter(length, values[intersect(names(values), mapped)])
  scales <- Map(function(aesthetic, values) {
    ggplot2::scale_discrete_manual(
      aesthetic, name = if (!is.null(key$title)) fold_text(key$title, 16L), guide = guide,
      values = stats::setNames(values, chart$series), breaks = chart$series,
      limits = chart$series, labels = labels
    )
  }, names(values), values)
  shades <- chart$shades
  c(unname(scales), if (!is.null(shades)) {
    is_shown <- !duplicated(shades$limits)
    ggplot2::scale_fill_gradientn(
      name = fold_text(shades$title, 28L), colours = shades$colours, limits = shades$limits,
      breaks = shades$limits[is_shown], labels = fold_text(shades$labels[is_shown], 14L, 1L),
      na.value = missing_colour, oob = function(x, range, ...) pmin(pmax(x, range[1L]), range[2L])
    )
  })
}

# The scales of position, the coordinates, and the facets if there are several panels.
ggplot_frame <- function(panels, titles) {
  n_columns <- titles$n_columns
  scales <- lapply(c(x = "x", y = "y"), function(side) {
    if (length(unique(lapply(panels, function(panel) panel[[side]]$is_log))) > 1L) {
      abort_argument("log", "cannot apply to only some panels of a ggplot.")
    }
    lapply(panels, ggplot_axis, side, n_columns)
  })
  first <- list(scales$x[[1L]], scales$y[[1L]])
  if (length(panels) == 1L && !nzchar(titles$strips)) {
    return(c(first, if (!is.na(panels[[1L]]$asp)) list(ggplot2::coord_fixed(panels[[1L]]$asp))))
  }
  strips <- stats::setNames(titles$strips, seq_along(panels))
  wrapped <- ggplot2::facet_wrap("panel", ncol = n_columns, scales = "free", drop = FALSE,
                                 labeller = ggplot2::as_labeller(strips))
  # ggplot2 would copy one scale to every panel, but one may show dates and the next one levels.
  own_scales <- function(layout, x_scale = NULL, y_scale = NULL, params) {
    lapply(scales[c(!is.null(x_scale), !is.null(y_scale))], lapply, function(scale) scale$clone())
  }
  c(first, list(ggplot2::ggproto(NULL, wrapped, init_scales = own_scales)))
}

ggplot_row_labels <- function(axis, n_columns) {
  fold_text(names(axis$levels), 30L %/% n_columns,
            if (length(axis$levels) * n_columns > 8L) 1L else 2L)
}

ggplot_axis <- function(panel, side, n_columns) {
  axis <- panel[[side]]
  ticks <- axis_ticks(axis, if (n_columns > 1L || !is.null(axis$like)) 3L else 5L)
  labels <- names(ticks)
  is_upright <- FALSE
  if (!is.null(axis$levels) && side == "y") {
    labels <- ggplot_row_labels(axis, n_columns)[match(ticks, axis$levels)]
  } else if (!is.null(axis$levels)) {
    room <- ggplot_line %/% n_columns - longest_line(ggplot_row_labels(panel$y, n_columns))
    slot <- room %/% max(1L, length(ticks)) - 1L
    is_upright <- slot < min(10L, longest_line(labels))
    n_lines <- if (is_upright) 1L + 2L * (slot > 6L) else 4L
    labels <- fold_text(labels, if (is_upright) 16L else slot, n_lines)
  }
  guide <- ggplot2::guide_axis(check.overlap = side == "x" || n_columns > 1L || length(ticks) > 36L,
                               angle = if (is_upright) 90)
  kind <- if (axis$is_log) "log10" else if (diff(axis$limits) < 0) "reverse" else "continuous"
  # What lies beyond the limits is clipped by the panel, as in base graphics, and not dropped.
  settings <- list(limits = axis$limits, breaks = unname(ticks), labels = labels, guide = guide,
                   expand = c(0, 0), oob = function(x, ...) x)
  if (!is.null(axis$opposite)) {
    settings$sec.axis <- ggplot2::dup_axis(name = NULL,
                                           labels = axis$opposite[match(ticks, axis$levels)])
  }
  do.call(getExportedValue("ggplot2", paste("scale", side, kind, sep = "_")), settings)
}

# Only what keeps the text clear is set, so that the user's own theme still holds.
ggplot_theme <- function(chart) {
  panels <- chart$panels
  n_levels <- function(side) max(vapply(panels, function(panel) length(panel[[side]]$levels), 0L))
  # The last label of an axis or of a bar of shades may reach half its length beyond the end.
  last <- if (n_levels("x") == 0L) names(axis_ticks(last_of(panels)[[1L]]$x))
  overhang <- function(labels) 2.4 * min(14L, longest_line(labels))
  small <- function(size, ...) ggplot2::element_text(size = size, ...)
  settings <- list(
    # A key that was centred over a narrow panel would run off the right of the figure.
    legend.position = "top", legend.justification = "right", legend.box = "vertical",
    legend.box.just = "right",
    legend.margin = ggplot2::margin(r = overhang(chart$shades$labels)),
    legend.spacing.y = ggplot2::unit(4, "pt"), legend.key.height = ggplot2::unit(11, "pt"),
    legend.box.spacing = ggplot2::unit(5, "pt"),
    legend.title = small(ggplot2::rel(0.85), margin = ggplot2::margin(r = 18), vjust = 1),
    plot.title.position = "plot", plot.caption.position = "plot",
    plot.margin = ggplot2::margin(6, max(8, overhang(last)), 6, 6),
    panel.grid.minor = ggplot2::element_blank(),
    legend.text = if (length(chart$key$labels) > 9L) small(6.5),
    axis.text.x = if (n_levels("x") > 25L) small(max(5, 220 / n_levels("x"))),
    axis.text.y = if (n_levels("y") > 20L) small(max(5, 180 / n_levels("y")))
  )
  if (length(panels) > 4L) {
    settings[c("strip.text", "axis.text")] <-
      list(small(7, margin = ggplot2::margin(2, 0, 2, 0)), small(6.5))
  }
  do.call(ggplot2::theme, Filter(Negate(is.null), settings))
}

# A ggplot that holds a diagram. It is laid out as it is drawn, when its size is known.
ggplot_diagram <- function(diagram, style, table, main, sub) {
  picture <- grid::recordGrob(draw_in_viewport(diagram, style), list(
    diagram = diagram, style = style, draw_in_viewport = draw_in_viewport
  ))
  ggplot2::ggplot(table) + ggplot2::annotation_custom(picture) + ggplot2::theme_void() +
    ggplot2::labs(title = main, subtitle = sub) +
    ggplot2::theme(plot.margin = ggplot2::margin(4, 4, 2, 4))
}

draw_in_viewport <- function(diagram, style) {
  whole <- grid::unit(1, "npc")
  draw_in_area(grid_pen, diagram, style, list(x = c(0, grid::convertWidth(whole, "inches", TRUE)),
                                              y = c(0, grid::convertHeight(whole, "inches", TRUE))))
}
