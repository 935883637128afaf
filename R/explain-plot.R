# Plots of importance and of partial dependence.

#' @rdname variable_importance
#' @export
plot.coppice_importance <- function(x, most = 20L, ...) {
  check_graphical_dots(...)
  most <- check_count(most, 1)
  if (!is.character(x[["variable"]]) || !is.numeric(x[["importance"]]) ||
        nrow(x) == 0L) {
    abort_argument("x", "must have rows, with `variable` and `importance`.")
  }
  totals <- rowsum(x$importance, x$variable, reorder = FALSE, na.rm = TRUE)
  variables <- utils::head(rownames(totals)[order(-totals)], most)
  shown <- x[x$variable %in% variables, ]
  classes <- shown[["class"]]
  n_groups <- max(1L, nlevels(classes))
  group <- as.integer(classes %||% 1L)
  rows <- rev(seq_along(variables))
  heights <- rows[match(shown$variable, variables)] -
    0.7 * (group - (n_groups + 1) / 2) / n_groups
  margin <- 2 * (shown[["std_error"]] %||% NA)
  low <- shown$importance - margin
  high <- shown$importance + margin

  labels <- device_text(wrap_text(variables, Inf))
  margins <- graphics::par("mai")
  size <- min(1, graphics::par("pin")[2L] / length(rows) / graphics::par("csi"))
  widest <- max(graphics::strwidth(labels, "inches"))
  size <- min(size, 0.4 * graphics::par("fin")[1L] / widest)
  margins[2L] <- size * widest + 0.4
  before <- graphics::par(mai = margins)
  on.exit(graphics::par(before))
  plot_frame(c(0, shown$importance, low, high),
             c(0.5, length(rows) + 0.5), list(...), yaxt = "n", yaxs = "i",
             xlab = attr(x, "measure") %||% "Importance", ylab = "")
  graphics::mtext(labels, 2L, 0.6, at = rows, las = 1L,
                  cex = size * graphics::par("cex"))
  graphics::abline(h = rows - if (n_groups > 1L) 0.5 else 0, col = "grey90")
  graphics::abline(v = 0, lty = 3L, col = "grey45")
  colours <- class_colours(n_groups)
  graphics::segments(low, heights, high, col = colours[group], lwd = 2)
  graphics::points(shown$importance, heights, pch = 16L, col = colours[group])
  graphics::box()
  if (!is.null(classes)) top_legend(levels(classes), col = colours, pch = 16L)
  if (length(totals) > most) {
    graphics::mtext(paste("The first", most, "of", length(totals)), 1L, -1.2,
                    adj = 0.98, cex = 0.8 * graphics::par("cex"), col = "grey35")
  }
  invisible(x)
}

#' @rdname partial_dependence
#' @export
plot.coppice_dependence <- function(x, classes = NULL, most = 100L, ...) {
  check_graphical_dots(...)
  most <- check_count(most)
  parts <- dependence_parts(x)
  schema <- parts$schema
  shown <- shown_classes(classes, schema$classes)
  if (length(parts$axes) == 2L) {
    old <- arrange_panels(length(shown))
    on.exit(graphics::par(old))
    for (k in shown) plot_dependence_map(parts, k, list(...))
  } else if (dim(parts$curves)[3L] > 1L) {
    old <- arrange_panels(length(shown))
    on.exit(graphics::par(old))
    for (k in shown) plot_dependence_curves(parts, k, most, list(...))
  } else {
    plot_dependence_curves(parts, shown, 0L, list(...))
  }
  invisible(x)
}

# The `axes`, the `curves` by point, class and row, and their `means`.
dependence_parts <- function(x) {
  schema <- attr(x, "schema")
  axes <- lapply(unclass(x)[seq_along(schema$names)], function(values) {
    unique(as.double(unclass(values)))
  })
  shape <- c(prod(lengths(axes)), max(1L, length(schema$classes)))
  if (is.null(schema) || !identical(attr(x, "n_rows"), nrow(x)) ||
        any(vapply(axes, is.unsorted, NA))) {
    abort_argument("x", "must be whole, as `partial_dependence()` gave it.")
  }
  curves <- array(x[[length(x)]], c(shape, nrow(x) / prod(shape)))
  list(schema = schema, axes = axes, curves = curves,
       means = rowMeans(curves, dims = 2L), deciles = attr(x, "deciles"))
}

shown_classes <- function(wanted, classes) {
  if (is.null(wanted)) {
    return(if (length(classes) == 2L) 2L else seq_len(max(1L, length(classes))))
  }
  if (length(wanted) == 0L || !all(wanted %in% classes)) {
    abort_argument("classes", "must be among the model's classes.")
  }
  match(wanted, classes)
}

plot_dependence_curves <- function(parts, shown, most, arguments) {
  at <- parts$axes[[1L]]
  n_rows <- dim(parts$curves)[3L]
  rows <- round(seq(1, n_rows, length.out = min(most, n_rows)))
  curves <- matrix(parts$curves[, shown, rows], length(at))
  means <- parts$means[, shown, drop = FALSE]
  is_discrete <- !is.null(axis_labels(parts$schema, 1L))
  plot_frame(range(at) + is_discrete * c(-0.5, 0.5), c(means, curves), arguments,
             xaxt = "n", xlab = parts$schema$names,
             ylab = score_label(parts, shown))
  predictor_axis(1L, parts$schema, 1L)
  if (most > 0L) graphics::matlines(at, curves, col = "grey80", lty = 1L)
  if (!is_discrete) graphics::axis(1L, parts$deciles, FALSE, tcl = 0.4, lwd = 0,
                                   lwd.ticks = 1)
  colours <- class_colours(length(shown))
  graphics::matlines(at, means, col = colours, lty = 1L, lwd = 2.5, pch = 19L,
                     type = if (is_discrete || length(at) == 1L) "p" else "l")
  if (length(shown) > 1L) {
    top_legend(parts$schema$classes[shown], col = colours, lwd = 2.5)
  }
}

plot_dependence_map <- function(parts, k, arguments) {
  grid <- list(variables = 1:2, axes = parts$axes,
               scores = parts$means[, k, drop = FALSE])
  parts$schema$classes <- parts$schema$classes[k]
  plot_joint_effect(grid, parts, arguments)
}
