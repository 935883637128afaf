#' The partition of two predictors
#'
#' Shades the plane of two predictors by what any model predicts there, and
#' draws the data on top. A tree's leaves are outlined at their exact cuts. Any
#' other predictors are held at their median or commonest value, and the plot
#' says so.
#'
#' @inheritParams assess
#' @param variables The names of the predictors for the x and y axes. By default
#'   the first two that the model uses, or an ensemble's two most important.
#' @param ... Titles, limits and colours: see [coppice-plots].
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
  used <- leading_variables(fit)
  pair <- choose_pair(variables, used, schema)
  rows <- judged_rows(fit, data, parent.frame())
  table <- rows$table
  x <- partition_axis(table, schema, pair[1L], nodes, list(...)[["xlim"]])
  y <- partition_axis(table, schema, pair[2L], nodes, list(...)[["ylim"]])
  cells <- predict_cells(fit, table, pair, x, y)
  chart <- partition_chart(schema, pair, list(x, y), cells, plain_values(rows))
  if (length(setdiff(used, pair)) > 0L) {
    chart$note <- "Other predictors are held at typical values."
  }
  plot_chart(chart, list(...))
  invisible(list(x = x$edges, y = y$edges, z = cells$z))
}

# The numbers of the predictors that a model uses, with the earliest or most important first.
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

# The `edges` of the cells along an axis, a value `inside` each cell, and the
# places of the rows' `points`.
partition_axis <- function(table, schema, j, nodes, limits) {
  x <- as.double(unclass(table$columns[[j]]))
  labels <- listed_values(schema, j)
  if (!is.null(labels)) {
    inside <- listed_codes(labels)
    return(list(edges = c(inside[1L] - 0.5, inside + 0.5), inside = inside,
                points = column_places(x, TRUE, j), labels = as.character(labels)))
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
                                     classify_table(fit, table, execution), fit$schema)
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

# `axes` are what partition_axis() gives, and `observed` is the rows' response.
partition_chart <- function(schema, pair, axes, cells, observed) {
  sides <- Map(function(axis, j) {
    side <- predictor_axis(schema, j, is_tight = TRUE)
    if (!is.null(axis$labels)) side$levels <- stats::setNames(axis$inside, axis$labels)
    side
  }, axes, pair)
  x <- axes[[1L]]$edges
  y <- axes[[2L]]$edges
  z <- cells$z
  is_class <- is.factor(observed)
  # Points outside the cells would stretch the axes beyond the limits that the user gave.
  is_inside <- which(axes[[1L]]$points >= x[1L] & axes[[1L]]$points <= last_of(x) &
                       axes[[2L]]$points >= y[1L] & axes[[2L]]$points <= last_of(y))
  values <- observed[is_inside]
  panel <- new_panel(
    sides[[1L]], sides[[2L]],
    new_mark("tile", x[row(z)], y[col(z)], xend = x[row(z) + 1L], yend = y[col(z) + 1L],
             series = if (is_class) z, shade = if (!is_class) z,
             strength = if (is_class) 0.22 else 1),
    border_mark(x, y, cells$region),
    new_mark("point", axes[[1L]]$points[is_inside], axes[[2L]]$points[is_inside],
             series = if (is_class) values, shade = if (!is_class) values, pch = if (!is_class) 21L,
             outline = "grey20", cex = 1.1 * point_sizes(length(values)))
  )
  response <- term_label(schema$response)
  if (!is_class) {
    return(new_chart(list(panel), NULL, shades = shade_key(response, c(observed, z))))
  }
  new_chart(list(panel), NULL, series_key(quote_labels(levels(observed)), "point", response,
                                          pch = c(21L, 24L, 22L, 23L, 25L)))
}

# A line wherever two neighbouring cells are in different regions.
border_mark <- function(x, y, region) {
  steps <- function(region) {
    which(region[-1L, , drop = FALSE] != region[-nrow(region), , drop = FALSE],
          arr.ind = TRUE)
  }
  across <- steps(region)
  up <- steps(t(region))
  new_mark("segment", c(x[across[, 1L] + 1L], x[up[, 2L]]), c(y[across[, 2L]], y[up[, 1L] + 1L]),
           xend = c(x[across[, 1L] + 1L], x[up[, 2L] + 1L]),
           yend = c(y[across[, 2L] + 1L], y[up[, 1L] + 1L]), col = "grey25", lwd = 1)
}
