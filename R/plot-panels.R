# Panels and marks that several charts share.

# The numbers of two predictors to draw: those that the user's `variables` name, or else the first
# that are `preferred`.
choose_pair <- function(variables, preferred, schema) {
  usual <- utils::head(union(preferred, seq_along(schema$names)), 2L)
  pair <- if (is.null(variables)) usual else match(variables, schema$names)
  if (length(pair) != 2L || anyNA(pair) || pair[1L] == pair[2L]) {
    abort_argument("variables", "must be two of the model's predictors: ",
                   enumerate(schema$names), ".")
  }
  pair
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

# Horizontal bars that reach `margin` each way from `x`.
error_bars <- function(x, y, margin, series) {
  new_mark("segment", x - margin, y, xend = x + margin, yend = y, series = series)
}

# A ring around the point that was chosen.
best_mark <- function(x, y) new_mark("point", x, y, col = "grey10", pch = 1L, cex = 2.2)
