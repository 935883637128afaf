# Panels whose axes are a model's predictors.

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
