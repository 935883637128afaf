# Panels whose axes are a model's predictors.

# Empty axes around `x` and `y`. The user's `arguments` win over those in `...`.
plot_frame <- function(x, y, arguments, ...) {
  defaults <- list(x = range(x, finite = TRUE), y = range(y, finite = TRUE),
                   type = "n", las = 1L, ...)
  if (isTRUE(diff(as.double(defaults$x)) == Inf || diff(as.double(defaults$y)) == Inf)) {
    abort_data("The values span too wide a range to draw.")
  }
  if (length(arguments) > 0L) defaults <- utils::modifyList(defaults, arguments)
  # By name, since plot.default() would otherwise write their values out as text.
  do.call(function(x, y, ...) graphics::plot.default(x, y, ...), defaults, quote = TRUE)
}

match_predictors <- function(variables, fit) {
  found <- match(variables, fit$schema$names)
  if (!is.character(variables) || anyNA(found)) {
    abort_argument("variables", "must name predictors, which are ",
                   enumerate(fit$schema$names), ".")
  }
  found
}

# A legend in one line above the panel, made small enough to fit its width.
top_legend <- function(labels, ..., seg.len = 1) {
  draw <- function(cex, plot) {
    graphics::legend("bottom", legend = labels, inset = c(0, 1), xpd = NA,
                     horiz = TRUE, bty = "n", seg.len = seg.len,
                     x.intersp = 0.5, cex = cex, plot = plot, ...)
  }
  room <- diff(graphics::par("usr")[1:2])
  draw(min(0.9, room / draw(1, FALSE)$rect$w), TRUE)
}

# A cell for each point of a grid over two of the schema's `variables`, whose values are `axes`.
# A cell has the colour of its `shade`, with contours, or else that of its `series`.
map_panel <- function(schema, variables, axes, shade = NULL, series = NULL, title = NULL) {
  sides <- lapply(variables, predictor_axis, schema = schema, is_tight = TRUE)
  is_listed <- vapply(sides, function(side) !is.null(side$levels), NA)
  cell <- expand.grid(lapply(axes, seq_along))
  edges <- Map(function(at, is_listed, cell) {
    if (is_listed || length(at) == 1L) {
      return(cbind(at - 0.5, at + 0.5)[cell, , drop = FALSE])
    }
    between <- at[-1L] - diff(at) / 2
    cbind(c(at[1L], between), c(between, last_of(at)))[cell, , drop = FALSE]
  }, axes, is_listed, cell)
  has_contours <- !any(is_listed) && all(lengths(axes) > 1L) && length(unique(shade)) > 1L
  new_panel(
    sides[[1L]], sides[[2L]], title = title,
    new_mark("tile", edges[[1L]][, 1L], edges[[2L]][, 1L], xend = edges[[1L]][, 2L],
             yend = edges[[2L]][, 2L], shade = shade, series = series),
    if (has_contours) contour_mark(axes, shade)
  )
}

contour_mark <- function(axes, heights) {
  lines <- grDevices::contourLines(axes[[1L]], axes[[2L]], matrix(heights, length(axes[[1L]])),
                                   nlevels = 6L)
  if (length(lines) > 0L) {
    new_mark("line", gather(lines, "x"), gather(lines, "y"), col = "white", lwd = 0.7,
             group = rep(seq_along(lines), lengths(lapply(lines, `[[`, "x"))))
  }
}

# Level bars that reach `margin` each way from `x`.
error_bars <- function(x, y, margin, series) {
  new_mark("segment", x - margin, y, xend = x + margin, yend = y, series = series)
}
