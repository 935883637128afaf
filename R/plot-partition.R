#' The partition of two predictors
#'
#' Shades the plane of two predictors by what any model predicts there, and
#' draws the data on top. A tree's leaves are outlined at their exact cuts. Any
#' other predictors are held at their median or commonest value, and the plot
#' says so.
#'
#' @inheritParams assess
#' @param variables The names of the predictors for the x and y axes. By default
#'   the first two that the model uses, or a forest's most important.
#' @param ... Arguments of [plot.default()], such as `main` and `xlim`.
#' @return Invisibly, a list of the cells' edges, `x` and `y`, and a matrix `z`
#'   of their numbers or class numbers.
#' @examples
#' plot_partition(cart(CLASS ~ ., hurricanes_sim))
#' plot_partition(cart(ozone ~ temperature + wind, ozone))
#' @export
plot_partition <- function(fit, data = NULL, variables = NULL, ...) {
  fit <- check_model(fit)
  schema <- fit$schema
  check_graphical_dots(...)
  nodes <- node_table(fit)
  used <- schema$names[leading_variables(fit)]
  pair <- check_pair(variables %||% utils::head(union(used, schema$names), 2L),
                     schema)
  rows <- judged_rows(fit, data, parent.frame())
  table <- rows$table
  x <- partition_axis(table, schema, pair[1L], nodes, list(...)[["xlim"]])
  y <- partition_axis(table, schema, pair[2L], nodes, list(...)[["ylim"]])
  cells <- predict_cells(fit, table, pair, x, y)
  paint <- partition_colours(cells$z, plain_values(rows))

  margins <- graphics::par("mai")
  response <- wrap_text(term_label(schema$response), 14L)
  margins[4L] <- 0.6 +
    max(graphics::strwidth(c(response, paint$labels), "inches"))
  before <- graphics::par(mai = margins)
  on.exit(graphics::par(before))
  is_slice <- length(setdiff(used, schema$names[pair])) > 0L
  plot_frame(x$edges, y$edges, list(...), xaxs = "i", yaxs = "i", axes = FALSE,
             xlab = schema$names[pair[1L]], ylab = schema$names[pair[2L]],
             sub = if (is_slice) "Other predictors at their typical values",
             cex.sub = 0.8)
  graphics::image(x$edges, y$edges, array(paint$cell, dim(cells$z)), add = TRUE,
                  col = paint$fills,
                  breaks = seq(0.5, length(paint$fills) + 0.5))
  draw_borders(x$edges, y$edges, cells$region)
  graphics::points(x$points, y$points, pch = paint$pch, bg = paint$points,
                   col = "grey20", lwd = 0.5, cex = 0.9)
  draw_partition_axis(1L, x, schema, pair[1L])
  draw_partition_axis(2L, y, schema, pair[2L])
  graphics::box()
  graphics::legend(graphics::grconvertX(1, "npc"),
                   graphics::grconvertY(1, "npc"),
                   paint$labels, pch = paint$key_pch, pt.bg = paint$key,
                   col = "grey20", pt.cex = 1.3, bty = "n", xpd = TRUE,
                   title = response)
  invisible(list(x = x$edges, y = y$edges, z = cells$z))
}

# The numbers of the predictors that a model uses, with those that it reaches for first ahead.
leading_variables <- function(fit) UseMethod("leading_variables")

#' @export
leading_variables.default <- function(fit) {
  order(-own_importance(fit)$compute(new_execution(NULL, "Ranking predictors")))
}

#' @export
leading_variables.coppice_tree <- function(fit) {
  topmost <- topmost_splits(node_table(fit), fit$schema)$variable
  union(match(topmost, fit$schema$names), fit[["models"]]$variable)
}

#' @export
leading_variables.coppice_adtree <- function(fit) unique(fit$rules$variable)

#' @export
leading_variables.coppice_mars <- function(fit) unique(fit$pieces$variable)

#' @export
leading_variables.coppice_prim <- function(fit) box_variables(fit)

# The leaf or box of each row, between which borders are drawn. NULL if the model has neither.
regions_of <- function(fit, table, execution) UseMethod("regions_of")

#' @export
regions_of.default <- function(fit, table, execution) NULL

#' @export
regions_of.coppice_tree <- function(fit, table, execution) {
  end_nodes(node_table(fit), table, execution)
}

#' @export
regions_of.coppice_prim <- function(fit, table, execution) {
  cpp_prim_find(fit$faces, table, execution)
}

check_pair <- function(variables, schema) {
  pair <- match(variables, schema$names)
  if (length(unique(pair)) != 2L || length(pair) != 2L || anyNA(pair)) {
    abort_argument("variables", "must be two of the model's predictors: ",
                   enumerate(schema$names), ".")
  }
  pair
}

# The `edges` of the cells along an axis, a value `inside` each cell, and the
# places of the rows' `points`.
partition_axis <- function(table, schema, j, nodes, limits) {
  x <- as.double(unclass(table$columns[[j]]))
  labels <- listed_values(schema, j)
  if (!is.null(labels)) {
    inside <- listed_codes(labels)
    # Scattered by an irrational step, so that no random numbers are drawn.
    scatter <- (seq_along(x) * sqrt(j + 0.5)) %% 1 - 0.5
    return(list(edges = c(inside[1L] - 0.5, inside + 0.5), inside = inside,
                points = x + 0.7 * scatter, labels = as.character(labels)))
  }
  if (!any(is.finite(x))) {
    abort_data("`", schema$names[j], "` has no finite values to plot.")
  }
  span <- range(x, finite = TRUE)
  span <- range(limits %||% (span + c(-1, 1) * 0.04 * max(diff(span), 1e-8)))
  cuts <- nodes$cuts[rep(nodes$variable, nodes$n_cuts) == j]
  edges <- sort(unique(c(seq(span[1L], span[2L], length.out = 121L),
                         cuts[cuts > span[1L] & cuts < span[2L]])))
  list(edges = edges, inside = edges[-length(edges)] + diff(edges) / 2,
       points = x)
}

# Matrices of each cell's prediction `z`, and of the `region` that it is in.
predict_cells <- function(fit, table, pair, x, y) {
  shape <- c(length(x$inside), length(y$inside))
  table$n_rows <- as.integer(prod(shape))
  typical <- Map(typical_value, table$columns, is_listed(fit$schema))
  table$columns <- lapply(typical, rep, table$n_rows)
  table$columns[pair] <- expand.grid(x$inside, y$inside)
  execution <- new_execution(NULL, "Predicting")
  predicted <- outcome_of(fit)$point(score_table(fit, table, execution),
                                     classify_table(fit, table, execution), fit$schema$classes)
  z <- c(unclass(predicted))
  region <- regions_of(fit, table, execution) %||% (z * is.factor(predicted))
  list(z = array(z, shape), region = array(region, shape))
}

typical_value <- function(column, is_listed) {
  x <- c(unclass(column))
  if (!is_listed) {
    return(as.double(stats::median(x, na.rm = TRUE)))
  }
  values <- unique(x[!is.na(x)])
  values[which.max(tabulate(match(x, values)))]
}

partition_colours <- function(z, observed) {
  if (is.factor(observed)) {
    colours <- class_colours(nlevels(observed))
    shapes <- rep_len(c(21L, 24L, 22L, 23L, 25L), nlevels(observed))
    return(list(cell = z, fills = tint(colours, 0.22),
                points = colours[observed],
                pch = shapes[observed], key = colours, key_pch = shapes,
                labels = wrap_text(quote_labels(levels(observed)), 20L)))
  }
  limits <- range(observed, z, finite = TRUE)
  fills <- grDevices::hcl.colors(100L, "YlGnBu", rev = TRUE)
  shade <- function(x) {
    1L + round(99 * (x - limits[1L]) / max(diff(limits), 1e-300))
  }
  marks <- rev(pretty(limits, 7L))
  marks <- marks[marks >= limits[1L] & marks <= limits[2L]]
  list(cell = shade(z), fills = fills, points = fills[shade(observed)],
       pch = 21L,
       key = fills[shade(marks)], key_pch = 22L, labels = format(marks))
}

# A line wherever two neighbouring cells are in different regions.
draw_borders <- function(x, y, region) {
  steps <- function(region) {
    which(region[-1L, , drop = FALSE] != region[-nrow(region), , drop = FALSE],
          arr.ind = TRUE)
  }
  across <- steps(region)
  up <- steps(t(region))
  graphics::segments(c(x[across[, 1L] + 1L], x[up[, 2L]]),
                     c(y[across[, 2L]], y[up[, 1L] + 1L]),
                     c(x[across[, 1L] + 1L], x[up[, 2L] + 1L]),
                     c(y[across[, 2L] + 1L], y[up[, 1L] + 1L]), col = "grey25")
}

draw_partition_axis <- function(side, axis, schema, j) {
  if (!is.null(axis$labels)) {
    return(graphics::axis(side, axis$inside, axis$labels, tick = FALSE))
  }
  span <- range(axis$edges)
  graphics::Axis(switch(schema$types[j], date = .Date(span),
                        datetime = .POSIXct(span, schema$units[[j]]), span),
                 side = side, las = 1L)
}
