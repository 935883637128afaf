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

# Lays out a grid of panels, and returns the settings to restore. One panel
# leaves the user's own layout alone.
arrange_panels <- function(n_panels) {
  if (n_panels == 1L) {
    return(list())
  }
  old <- graphics::par(c("mfrow", "cex", "mar", "mgp"))
  graphics::par(mfrow = rev(grDevices::n2mfrow(n_panels)),
                mar = c(3.6, 3.6, 1.8, 0.8), mgp = c(2.2, 0.7, 0))
  old
}

match_predictors <- function(variables, fit) {
  found <- match(variables, fit$schema$names)
  if (!is.character(variables) || anyNA(found)) {
    abort_argument("variables", "must name predictors, which are ",
                   enumerate(fit$schema$names), ".")
  }
  found
}

# The positions of a discrete predictor's values, named. NULL for any other.
axis_labels <- function(schema, j) {
  levels <- schema$levels[[j]]
  if (schema$types[j] == "logical") {
    c("FALSE" = 0L, "TRUE" = 1L)
  } else if (length(levels) > 0L) {
    stats::setNames(seq_along(levels), levels)
  }
}

predictor_axis <- function(side, schema, j) {
  labels <- axis_labels(schema, j)
  limits <- graphics::par("usr")[2L * side - 1:0]
  if (!is.null(labels)) {
    graphics::axis(side, labels, names(labels))
  } else if (schema$types[j] == "date") {
    graphics::Axis(.Date(limits), side = side)
  } else if (schema$types[j] == "datetime") {
    graphics::Axis(.POSIXct(limits, schema$units[[j]]), side = side)
  } else {
    graphics::axis(side)
  }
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

score_label <- function(fit, shown) {
  if (is.null(fit$schema$classes)) {
    term_label(fit$schema$response)
  } else if (length(shown) == 1L) {
    paste("Probability of", fit$schema$classes[shown])
  } else {
    "Probability"
  }
}

plot_joint_effect <- function(grid, fit, arguments) {
  names <- fit$schema$names[grid$variables]
  is_discrete <- vapply(grid$variables, function(j) {
    !is.null(axis_labels(fit$schema, j))
  }, NA)
  edges <- Map(function(at, is_discrete) {
    ends <- range(at) + is_discrete * c(-0.5, 0.5)
    c(ends[1L], at[-1L] - diff(at) / 2, ends[2L])
  }, grid$axes, is_discrete)
  plot_frame(edges[[1L]], edges[[2L]], arguments, xaxt = "n", yaxt = "n",
             xaxs = "i", yaxs = "i", xlab = names[1L], ylab = names[2L])
  n_scores <- ncol(grid$scores)
  if (n_scores > 2L) {
    z <- most_probable(grid$scores)
    key <- class_colours(n_scores)
    colours <- tint(key, 0.6)[z]
    top_legend(fit$schema$classes, col = key, pch = 15L)
  } else {
    z <- grid$scores[, n_scores]
    colours <- number_tints(z, deepest = 0.9)
    top_legend(paste(score_label(fit, n_scores), "from", signif(min(z), 3L),
                     "(pale) to", signif(max(z), 3L)))
  }
  cell <- expand.grid(lapply(grid$axes, seq_along))
  graphics::rect(edges[[1L]][cell[[1L]]], edges[[2L]][cell[[2L]]],
                 edges[[1L]][cell[[1L]] + 1L], edges[[2L]][cell[[2L]] + 1L],
                 col = colours, border = colours)
  if (n_scores <= 2L && !any(is_discrete) && all(lengths(grid$axes) > 1L) && max(z) > min(z)) {
    graphics::contour(grid$axes[[1L]], grid$axes[[2L]],
                      matrix(z, length(grid$axes[[1L]])), nlevels = 6L,
                      add = TRUE, col = "grey20")
  }
  for (side in 1:2) predictor_axis(side, fit$schema, grid$variables[side])
  graphics::box()
}
