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

  before <- graphics::par("mai")
  on.exit(graphics::par(mai = before))
  labelled_frame(c(0, shown$importance, low, high), variables, list(...),
                 xlab = attr(x, "measure") %||% "Importance")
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

# A panel with a line for each label, from the top down. It widens the left
# margin, which the caller must restore.
labelled_frame <- function(values, labels, arguments, ...) {
  labels <- device_text(wrap_text(labels, Inf))
  widest <- max(graphics::strwidth(labels, "inches"))
  size <- min(1, 0.4 * graphics::par("fin")[1L] / widest,
              graphics::par("pin")[2L] / length(labels) / graphics::par("csi"))
  graphics::par(mai = replace(graphics::par("mai"), 2L, size * widest + 0.4))
  plot_frame(values, c(0.5, length(labels) + 0.5), arguments, yaxt = "n",
             yaxs = "i", ylab = "", ...)
  graphics::mtext(labels, 2L, 0.6, at = rev(seq_along(labels)), las = 1L,
                  cex = size * graphics::par("cex"))
}

most_dependence_panels <- 9L

#' @rdname partial_dependence
#' @export
plot.coppice_dependence <- function(x, classes = NULL, most = 100L, ...) {
  check_graphical_dots(...)
  most <- check_count(most)
  parts <- dependence_parts(x)
  schema <- parts$schema
  shown <- shown_outputs(classes, schema)
  is_map <- length(parts$axes) == 2L
  if (dim(parts$curves)[3L] == 1L) most <- 0L
  panels <- if (is_map || most > 0L || identical(schema$output_kind, "response")) {
    as.list(shown)
  } else {
    list(shown)
  }
  if (length(panels) > most_dependence_panels) {
    abort_argument("classes", "must choose at most ", most_dependence_panels,
                   ", since each has a panel.")
  }
  # Three in a row would be too narrow.
  old <- arrange_panels(length(panels) + (length(panels) == 3L))
  on.exit(graphics::par(old))
  for (own in panels) {
    if (is_map) {
      plot_dependence_map(parts, own, list(...))
    } else {
      plot_dependence_on_one(parts, own, most, list(...))
    }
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
  shares <- proportions(attr(x, "weights") %||% rep(1, dim(curves)[3L]))
  list(schema = schema, axes = axes, curves = curves,
       means = matrix(matrix(curves, prod(shape)) %*% shares, shape[1L]),
       deciles = attr(x, "deciles"))
}

shown_outputs <- function(wanted, schema) {
  classes <- schema$classes
  is_pair <- length(classes) == 2L && schema$output_kind == "class"
  if (is.null(wanted)) {
    return(if (is_pair) 2L else seq_len(max(1L, length(classes))))
  }
  if (length(wanted) == 0L || !all(wanted %in% classes)) {
    abort_argument("classes", "must be among the model's ", schema$output_kind,
                   if (schema$output_kind == "class") "es." else "s.")
  }
  match(wanted, classes)
}

output_label <- function(schema, shown) {
  name <- schema$classes[shown]
  if (length(name) != 1L) {
    return(schema$label)
  }
  switch(schema$output_kind, class = paste("Probability of", name), response = name,
         time = paste(schema$label, "past", name), paste(name, "quantile of", schema$label))
}

plot_dependence_on_one <- function(parts, shown, most, arguments) {
  at <- parts$axes[[1L]]
  n_rows <- dim(parts$curves)[3L]
  rows <- round(seq(1, n_rows, length.out = min(most, n_rows)))
  curves <- matrix(parts$curves[, shown, rows], length(at))
  means <- parts$means[, shown, drop = FALSE]
  label <- output_label(parts$schema, shown)
  levels <- axis_labels(parts$schema, 1L)
  colours <- class_colours(length(shown))
  if (is.null(levels)) {
    plot_frame(at, c(means, curves), arguments, xaxt = "n", yaxt = "n",
               xlab = parts$schema$names, ylab = label)
    predictor_axis(1L, parts$schema, 1L)
    graphics::axis(2L)
    graphics::axis(1L, parts$deciles, FALSE, tcl = 0.4, lwd = 0, lwd.ticks = 1)
    if (most > 0L) graphics::matlines(at, curves, col = "grey80", lty = 1L)
    graphics::matlines(at, means, col = colours, lty = 1L, lwd = 2.5, pch = 19L,
                       type = if (length(at) == 1L) "p" else "l")
  } else {
    before <- graphics::par("mai")
    on.exit(graphics::par(mai = before))
    labelled_frame(c(means, curves), names(levels)[match(at, levels)],
                   arguments, xlab = paste(label, "by", parts$schema$names))
    heights <- rev(seq_along(at))
    graphics::abline(h = heights, col = "grey90")
    if (most > 0L) graphics::matlines(curves, heights, col = "grey80", lty = 1L)
    graphics::matpoints(means, heights, col = colours, pch = 19L)
  }
  if (length(shown) > 1L) {
    labels <- parts$schema$classes[shown]
    if (parts$schema$output_kind == "time") labels <- paste0("time ", labels, " ")
    top_legend(labels, col = colours, pch = 19L)
  }
}

plot_dependence_map <- function(parts, k, arguments) {
  grid <- list(variables = 1:2, axes = parts$axes,
               scores = parts$means[, k, drop = FALSE])
  parts$schema$response <- as.name(output_label(parts$schema, k))
  parts$schema$classes <- if (parts$schema$output_kind == "class") parts$schema$classes[k]
  plot_joint_effect(grid, parts, arguments)
}
