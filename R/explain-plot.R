# Plots of importance and of partial dependence.

#' @rdname variable_importance
#' @export
plot.coppice_importance <- function(x, most = 20L, ...) {
  plot_chart(importance_chart(x, most), list(...))
  invisible(x)
}

importance_chart <- function(x, most) {
  most <- check_count(most, 1)
  if (!is.character(x[["variable"]]) || !is.numeric(x[["importance"]]) || nrow(x) == 0L) {
    abort_argument("x", "must have rows, with `variable` and `importance`.")
  }
  totals <- rowsum(x$importance, x$variable, reorder = FALSE, na.rm = TRUE)
  variables <- utils::head(rownames(totals)[order(-totals)], most)
  shown <- as.data.frame(x)[x$variable %in% variables, ]
  classes <- shown[["class"]]
  n_groups <- max(1L, nlevels(classes))
  group <- as.integer(classes %||% 1L)
  rows <- rev(seq_along(variables))
  heights <- rows[match(shown$variable, variables)] - 0.7 * (group - (n_groups + 1) / 2) / n_groups
  panel <- new_panel(
    new_axis(attr(x, "measure") %||% "Importance"), row_axis(variables),
    grid_mark(rows - if (n_groups > 1L) 0.5 else 0), guide_mark("vline", 0),
    error_bars(shown$importance, heights, 2 * (shown[["std_error"]] %||% NA), group),
    new_mark("point", shown$importance, heights, series = group)
  )
  key <- series_key(if (!is.null(classes)) quote_labels(levels(classes)), "point")
  new_chart(list(panel), shown, key, note = describe_most(most, length(totals)))
}

#' @rdname partial_dependence
#' @export
plot.coppice_dependence <- function(x, classes = NULL, most = 100L, ...) {
  plot_chart(dependence_chart(x, classes, most), list(...))
  invisible(x)
}

dependence_chart <- function(x, classes, most) {
  most <- check_count(most)
  parts <- dependence_parts(x)
  schema <- parts$schema
  shown <- shown_outputs(classes, schema)
  is_map <- length(parts$axes) == 2L
  if (dim(parts$curves)[3L] == 1L) most <- 0L
  is_apart <- is_map || most > 0L || identical(schema$output_kind, "response")
  if (is_apart) check_panel_count(length(shown), "classes")
  table <- as.data.frame(x)
  if (is_map) {
    return(dependence_maps(parts, shown, table))
  }
  sets <- if (is_apart) as.list(shown) else list(shown)
  labels <- if (length(sets[[1L]]) > 1L) quote_labels(schema$classes[shown])
  if (length(labels) > 0L && schema$output_kind == "time") labels <- paste("time", labels)
  is_listed <- !is.null(predictor_axis(schema, 1L)$levels)
  panels <- lapply(sets, function(own) {
    # Several panels are told apart by their titles, which have more room than their axes.
    label <- output_label(schema, own)
    panel <- (if (is_listed) level_dependence_panel else dependence_panel)(
      own, parts, most, if (length(sets) > 1L) "Prediction" else label
    )
    replace(panel, "title", list(if (length(sets) > 1L) label))
  })
  new_chart(panels, table, series_key(labels, if (is_listed) "point" else "line"))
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

# The curves of at most `most` rows, as the columns of a matrix.
some_curves <- function(parts, shown, most) {
  n_rows <- dim(parts$curves)[3L]
  rows <- round(seq(1, n_rows, length.out = min(most, n_rows)))
  matrix(parts$curves[, shown, rows], length(parts$axes[[1L]]))
}

dependence_panel <- function(shown, parts, most, label) {
  at <- parts$axes[[1L]]
  curves <- some_curves(parts, shown, most)
  means <- parts$means[, shown, drop = FALSE]
  ends <- finite_range(c(means, curves), FALSE)
  deciles <- parts$deciles[parts$deciles >= min(at) & parts$deciles <= max(at)]
  new_panel(
    predictor_axis(parts$schema, 1L), new_axis(label),
    new_mark("line", at, curves, group = col(curves), col = "grey80", lwd = 1),
    new_mark("segment", deciles, ends[1L] - 0.06 * diff(ends), xend = deciles,
             yend = ends[1L] - 0.03 * diff(ends), col = "grey25", lwd = 1),
    new_mark(if (length(at) == 1L) "point" else "line", at, means, series = col(means), lwd = 2.5)
  )
}

# The levels run down the side, where there is room for their names.
level_dependence_panel <- function(shown, parts, most, label) {
  levels <- predictor_axis(parts$schema, 1L)$levels
  heights <- rev(seq_along(parts$axes[[1L]]))
  curves <- some_curves(parts, shown, most)
  means <- parts$means[, shown, drop = FALSE]
  new_panel(
    new_axis(paste(label, "by", parts$schema$names)),
    row_axis(names(levels)[match(parts$axes[[1L]], levels)]), grid_mark(heights),
    new_mark("line", curves, heights, group = col(curves), col = "grey80", lwd = 1),
    new_mark("point", means, heights, series = col(means))
  )
}

dependence_maps <- function(parts, shown, table) {
  schema <- parts$schema
  labels <- vapply(shown, output_label, "", schema = schema)
  values <- parts$means[, shown, drop = FALSE]
  shades <- shade_key(output_label(schema, shown), values)
  titles <- if (length(shown) > 1L) labels
  # Responses have their own units, so each is shaded over its own range.
  if (length(shown) > 1L && schema$output_kind == "response") {
    ranges <- apply(values, 2L, range)
    values <- scale_to_range(values)
    titles <- paste(labels, "from", signif(ranges[1L, ], 3L), "to", signif(ranges[2L, ], 3L))
    shades <- shade_key("Prediction", 0:1, c("least", "greatest"))
  }
  new_chart(lapply(seq_along(shown), function(i) {
    map_panel(schema, 1:2, parts$axes, shade = values[, i], title = titles[i])
  }), table, shades = shades)
}
