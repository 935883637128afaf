#' Plot PRIM's trajectory or boxes
#'
#' Without `data`, draws a box's peeling trajectory: the mean against the
#' support, in training and by cross-validation with a band of one standard
#' error. A line marks the chosen step. To take another, give its support to
#' [prim_boxes()].
#'
#' With `data`, draws the boxes over its rows on two predictors. Darker points
#' have a higher response. A box with a dashed outline also bounds predictors
#' that are not drawn, so not every point inside the outline is in the box.
#'
#' @param x A model from [prim_boxes()].
#' @param data Rows with the predictors and the response.
#' @param variables The names of two predictors. By default, the first two that
#'   the boxes bound.
#' @param box The numbers of the boxes to draw. By default the first box's
#'   trajectory, or all the boxes.
#' @param ... Arguments of [plot.default()], such as `main`.
#' @return `x`, invisibly.
#' @examples
#' set.seed(1)
#' fit <- prim_boxes(Ozone ~ ., airquality)
#' plot(fit)
#' plot(fit, airquality, c("Temp", "Wind"))
#' @export
plot.coppice_prim <- function(x, data = NULL, variables = NULL, box = NULL,
                              ...) {
  x <- check_prim(x)
  check_graphical_dots(...)
  known <- if (is.null(data)) unique(x$trajectory$box) else seq_along(x$faces)
  if (!is.null(box) && (length(box) == 0L || !all(box %in% known))) {
    abort_argument("box", "must be among the model's box numbers.")
  }
  if (!is.null(data)) {
    plot_boxes(x, data, variables, as.integer(box %||% known), list(...))
    return(invisible(x))
  }
  if (!is.null(variables)) abort_argument("variables", "needs `data`.")
  old <- arrange_panels(max(1L, length(box)))
  on.exit(graphics::par(old))
  for (b in box %||% 1L) plot_trajectory(x, b, list(...))
  invisible(x)
}

plot_trajectory <- function(fit, box, arguments) {
  path <- fit$trajectory[fit$trajectory$box == box, ]
  held <- path[!is.na(path$cv_mean), ]
  band <- c(held$cv_mean - held$se, rev(held$cv_mean + held$se))
  plot_frame(path$support, c(path$mean, band), arguments, log = "x",
             yaxt = "n", xlab = paste("Support of box", box),
             ylab = describe_target(fit))
  graphics::axis(2L)
  colours <- class_colours(2L)
  graphics::polygon(c(held$support, rev(held$support)), band, border = NA,
                    col = tint(colours[2L], 0.25))
  graphics::abline(v = path$support[path$chosen], lty = 3L)
  graphics::lines(held$support, held$cv_mean, col = colours[2L], lwd = 2)
  graphics::lines(path$support, path$mean, type = "o", col = colours[1L],
                  pch = 21L, cex = 0.7,
                  bg = ifelse(path$chosen, colours[1L], "white"))
  shown <- seq_len(1L + (nrow(held) > 0L))
  graphics::legend(
    if (fit$control$direction == "high") "bottomleft" else "topleft",
    c("Training", "Cross-validation")[shown], col = colours, lwd = 1:2,
    pch = c(1L, NA), bty = "n"
  )
}

plot_boxes <- function(fit, data, variables, boxes, arguments) {
  schema <- fit$schema
  pair <- if (is.null(variables)) {
    bounded <- unlist(lapply(fit$faces[boxes], `[[`, "variable"))
    utils::head(union(bounded, seq_along(schema$names)), 2L)
  } else {
    unique(match_predictors(variables, fit))
  }
  if (length(pair) != 2L) abort_argument("variables", "must be two predictors.")
  rows <- with_response(read_newdata(schema, data, "data"))
  if (is.null(rows$response)) abort_no_response(rows)
  columns <- rows$table$columns[pair]
  at <- Map(spread_points, columns, pair, list(schema))
  if (!any(is.finite(at[[1L]] + at[[2L]]))) {
    abort_argument("data", "has no row with both ",
                   enumerate(schema$names[pair]), ".")
  }
  plot_frame(at[[1L]], at[[2L]], arguments, xaxt = "n", yaxt = "n",
             xlab = schema$names[pair[1L]], ylab = schema$names[pair[2L]])
  for (side in 1:2) predictor_axis(side, schema, pair[side])
  y <- with_outcome(rows)$y
  if (is.factor(y)) y <- as.double(as.integer(y) == fit$target_class)
  shades <- number_tints(y[!is.na(y)], deepest = 1)
  graphics::points(at[[1L]][!is.na(y)], at[[2L]][!is.na(y)], pch = 21L,
                   bg = shades, col = "grey60", lwd = 0.5,
                   cex = if (length(y) > 500L) 0.6 else 1.1)
  colours <- class_colours(length(fit$faces) + 1L)[-1L]
  for (b in rev(boxes)) {
    outline_box(box_conditions(fit$faces[[b]], schema), pair, colours[b])
  }
  if (length(boxes) > 0L) {
    means <- signif(fit$boxes$mean[boxes], 3L)
    top_legend(paste0("Box ", boxes, ": ", means), col = colours[boxes], lwd = 2)
  }
}

# Rows with the same level are fanned out, without drawing random numbers.
spread_points <- function(x, j, schema) {
  x <- as.double(unclass(x))
  if (is.null(axis_labels(schema, j))) {
    return(x)
  }
  x + 0.7 * ((seq_along(x) * sqrt(j + 0.37)) %% 1 - 0.5)
}

outline_box <- function(conditions, pair, colour) {
  limits <- matrix(graphics::par("usr"), 2L)
  spans <- lapply(1:2, function(side) {
    # Open sides stop just short of the frame, which would hide them.
    ends <- grDevices::extendrange(r = limits[, side], f = -0.01)
    box_spans(conditions, match(pair[side], conditions$variable), ends)
  })
  cell <- expand.grid(lapply(spans, function(span) seq_len(nrow(span))))
  x <- spans[[1L]][cell[[1L]], , drop = FALSE]
  y <- spans[[2L]][cell[[2L]], , drop = FALSE]
  graphics::rect(x[, 1L], y[, 1L], x[, 2L], y[, 2L], border = colour, lwd = 2,
                 lty = if (all(conditions$variable %in% pair)) 1L else 2L)
}

# The stretches of an axis that condition `i` admits, as rows of a matrix.
box_spans <- function(conditions, i, ends) {
  if (is.na(i)) {
    return(rbind(ends))
  }
  if (!conditions$takes_observed[i]) {
    return(matrix(0, 0L, 2L))
  }
  levels <- conditions$levels[[i]]
  if (length(levels) > 0L) {
    return(cbind(setdiff(levels, levels + 1L) - 0.45,
                 setdiff(levels, levels - 1L) + 0.45))
  }
  cbind(max(ends[1L], conditions$lower[i], na.rm = TRUE),
        min(ends[2L], conditions$upper[i], na.rm = TRUE))
}
