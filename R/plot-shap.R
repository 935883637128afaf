#' Plot SHAP values
#'
#' A row's SHAP value for a predictor says how far that predictor moved the row's prediction from
#' the *baseline*, which is the prediction when no predictor is known. `plot()` has four pictures of
#' the result of [shap_values()]:
#'
#' * `"beeswarm"` has a line for each predictor, the most influential first, and on it a point for
#'   each row. A point's place is its SHAP value, and its colour shows whether the row's value of
#'   the predictor is low or high among these rows. If the dark points lie to the right, high values
#'   raise the prediction. A factor's levels have no order, so its points are grey.
#' * `"waterfall"` explains one row. It starts at the baseline and adds the predictors' SHAP values
#'   one by one, the largest first, until it reaches the prediction.
#' * `"dependence"` draws one predictor's SHAP values against its own values. Where rows with the
#'   same value have different SHAP values, the predictor acts together with another, and
#'   `colour_by` can show which.
#' * `"importance"` draws the mean size of each predictor's SHAP values, whatever their sign.
#'
#' For a boosted model, the values are on the scale of its link, such as the log odds. The axis says
#' so.
#'
#' @param x The result of [shap_values()], or one class's matrix from it.
#' @param which The name of a picture. By default it is `"waterfall"` if there is only one row or
#'   `row` is given, `"dependence"` if `variable` is given, and otherwise `"beeswarm"`.
#' @param row For `"waterfall"`, the number or the name of a row of `x`. By default it is the first.
#' @param variable For `"dependence"`, the name of a predictor. By default it is the most
#'   influential.
#' @param colour_by For `"dependence"`, the name of another predictor by which to colour the points.
#' @param class The name of the class, response or quantile to explain, if there are several. By
#'   default it is the second of two classes, and otherwise the first. With more than two classes, a
#'   waterfall takes the row's most probable one, and `"importance"` draws them all.
#' @param most The most predictors to draw. A waterfall adds the rest together in one step.
#' @param ... Titles, limits and colours: see [coppice-plots].
#' @return Invisibly, a data frame of what was drawn.
#' @examples
#' set.seed(1)
#' forest <- random_forest(ozone ~ ., ozone, ntree = 100, threads = 2)
#' values <- shap_values(forest, ozone, threads = 2)
#' plot(values)
#' plot(values, row = 30)
#' plot(values, variable = "temperature", colour_by = "wind")
#'
#' plot(shap_values(cart(Species ~ ., iris), iris), class = "virginica")
#' @export
plot.coppice_shap <- function(x, which = NULL, row = NULL, variable = NULL, colour_by = NULL,
                              class = NULL, most = 12L, ...) {
  plot_chart(shap_chart(x, which, row, variable, colour_by, class, most), list(...))
}

shap_chart <- function(x, which, row, variable, colour_by, class, most) {
  outputs <- check_shap(x)
  most <- check_count(most, 1)
  given <- list(row = row, variable = variable, colour_by = colour_by)
  uses <- list(beeswarm = NULL, waterfall = "row", dependence = c("variable", "colour_by"),
               importance = NULL)
  which <- check_choice(which %||% usual_shap_picture(given, nrow(outputs[[1L]])), names(uses),
                        "which")
  check_picture_uses(given, uses[[which]], which)
  row <- check_shap_row(row %||% 1L, outputs[[1L]])
  outputs <- chosen_outputs(outputs, class)
  if (which == "waterfall" && are_classes(outputs)) {
    totals <- vapply(outputs, function(values) attr(values, "baseline") + sum(values[row, ]), 0)
    outputs <- outputs[which.max(totals)]
  }
  switch(which,
    beeswarm = beeswarm_chart(outputs[[1L]], most),
    waterfall = waterfall_chart(outputs[[1L]], row, most),
    dependence = shap_dependence_chart(outputs[[1L]], variable, colour_by),
    importance = shap_importance_chart(if (are_classes(outputs)) outputs else outputs[1L], most)
  )
}

usual_shap_picture <- function(given, n_rows) {
  if (!is.null(given$variable) || !is.null(given$colour_by)) {
    "dependence"
  } else if (!is.null(given$row) || n_rows == 1L) {
    "waterfall"
  } else {
    "beeswarm"
  }
}

# A list with the matrix of SHAP values for each class, response or quantile.
check_shap <- function(x) {
  outputs <- if (is.list(x)) unclass(x) else list(x)
  is_whole <- function(values) {
    is.numeric(values) && identical(dim(values), dim(attr(values, "predictors"))) &&
      is_number(attr(values, "baseline"))
  }
  if (length(outputs) == 0L || !all(vapply(outputs, is_whole, NA))) {
    abort_argument("x", "must be whole, as `shap_values()` gave it.")
  }
  if (length(outputs[[1L]]) == 0L) abort_argument("x", "has no values to draw.")
  outputs
}

check_shap_row <- function(row, values) {
  if (!is.character(row)) {
    return(check_count(row, 1, nrow(values)))
  }
  found <- match(row, rownames(values))
  if (length(found) != 1L || is.na(found)) {
    abort_argument("row", "must be the number or the name of one of the rows.")
  }
  found
}

# Responses and quantiles are not rivals, as classes are, and may differ in their units.
are_classes <- function(outputs) isTRUE(attr(outputs[[1L]], "is_class"))

chosen_outputs <- function(outputs, class) {
  if (is.null(class)) {
    return(if (length(outputs) == 2L && are_classes(outputs)) outputs[2L] else outputs)
  }
  if (is.null(names(outputs))) abort_argument("class", "has no use: `x` explains one prediction.")
  found <- match(as.character(class), names(outputs))
  if (length(found) != 1L || is.na(found)) {
    abort_argument("class", "must be one of ", enumerate(names(outputs), "\""), ".")
  }
  outputs[found]
}

shap_axis <- function(values) new_axis(paste("SHAP value for", attr(values, "label")))

by_influence <- function(values) order(-colMeans(abs(values)))

beeswarm_chart <- function(values, most) {
  shown <- utils::head(by_influence(values), most)
  shap <- values[, shown, drop = FALSE]
  table <- data.frame(
    variable = as_classes(col(shap), colnames(shap)), row = c(row(shap)), shap = c(shap),
    rank = unlist(lapply(attr(values, "predictors")[shown], relative_ranks), use.names = FALSE)
  )
  rows <- rev(seq_along(shown))
  offsets <- apply(shap, 2L, swarm_offsets, diff(range(shap)) / 70)
  panel <- new_panel(
    shap_axis(values), row_axis(colnames(shap)), grid_mark(rows), guide_mark("vline", 0),
    new_mark("point", table$shap, rows[table$variable] + c(offsets), shade = table$rank,
             cex = 0.8 * point_sizes(nrow(shap)))
  )
  shades <- shade_key("Value of the predictor", 0:1, c("low", "high"), point_colours)
  new_chart(list(panel), table, shades = shades, note = c(
    if (anyNA(table$rank)) "Grey points are levels of a factor, or missing values.",
    sprintf("%s predictors.", describe_most(most, ncol(values)))
  ))
}

# From 0 for the least value to 1 for the greatest. Ranks keep an outlier from taking all the
# colour.
relative_ranks <- function(column) {
  if (all(is.na(column)) || is.factor(column) && !is.ordered(column)) {
    return(rep(NA_real_, length(column)))
  }
  ranks <- rank(unclass(column), na.last = "keep")
  ends <- range(ranks, na.rm = TRUE)
  if (ends[2L] > ends[1L]) (ranks - ends[1L]) / diff(ends) else 0 * ranks + 0.5
}

# Points within one `width` of the axis are stacked on either side of their line in turn, so the
# swarm is thickest where values are commonest.
swarm_offsets <- function(x, width) {
  bin <- if (width > 0) round(x / width) else 0 * x
  place <- stats::ave(seq_along(x), bin, FUN = seq_along)
  offsets <- place %/% 2L * (-1)^place
  0.38 * offsets / max(5, abs(offsets))
}

waterfall_table <- function(values, row, most) {
  shap <- values[row, ]
  falling <- order(-abs(shap))
  n_own <- if (length(shap) > most) most - 1L else length(shap)
  own <- falling[seq_len(n_own)]
  text <- vapply(attr(values, "predictors")[own], function(column) format_value(column[row]), "")
  table <- data.frame(variable = colnames(values)[own], value = unname(text),
                      shap = unname(shap[own]))
  if (n_own < length(shap)) {
    others <- count_of(length(shap) - n_own, if (n_own > 0L) "other predictor" else "predictor")
    table[n_own + 1L, ] <- list(others, NA, sum(shap[setdiff(falling, own)]))
  }
  table$end <- attr(values, "baseline") + cumsum(table$shap)
  table$start <- c(attr(values, "baseline"), table$end[-nrow(table)])
  table[c("variable", "value", "shap", "start", "end")]
}

waterfall_chart <- function(values, row, most) {
  table <- waterfall_table(values, row, most)
  ends <- c(table$start[1L], last_of(table$end))
  # One number of decimals for all, so that the column lines up.
  largest <- max(abs(table$shap))
  decimals <- if (largest > 0) min(15, max(0, 2 - floor(log10(largest)))) else 2
  totals <- sprintf("%.*f", decimals, ends)
  steps <- ifelse(is.na(table$value), table$variable, paste(table$variable, "=", table$value))
  rows <- rev(seq_len(nrow(table))) + 1L
  reached <- c(table$start, ends[2L])
  panel <- new_panel(
    new_axis(paste("Predicted", attr(values, "label"))),
    row_axis(c("Baseline", steps, "Prediction"),
             opposite = c(totals[1L], sprintf("%+.*f", decimals, table$shap), totals[2L])),
    new_mark("segment", reached, c(rows, 1L) + 1L, xend = reached, yend = c(rows, 1L),
             col = "grey55", lwd = 1),
    new_mark("tile", table$start, rows - 0.32, xend = table$end, yend = rows + 0.32,
             series = 1L + (table$shap < 0)),
    new_mark("point", ends, c(nrow(table) + 2L, 1L), col = "grey10", pch = 18L, cex = 1.6)
  )
  key <- series_key(c("Raises the prediction", "Lowers it"), "tile", col = okabe_ito[2:1])
  new_chart(list(panel), table, key, note = paste0("Row ", rownames(values)[row] %||% row, "."))
}

shap_column <- function(variable, values, name) {
  if (!is.character(variable) || length(variable) != 1L || !variable %in% colnames(values)) {
    abort_argument(name, "must name one of the predictors, which are ",
                   enumerate(colnames(values)), ".")
  }
  attr(values, "predictors")[[match(variable, colnames(values))]]
}

shap_dependence_chart <- function(values, variable, colour_by) {
  variable <- variable %||% colnames(values)[by_influence(values)[1L]]
  table <- data.frame(row = seq_len(nrow(values)),
                      value = shap_column(variable, values, "variable"),
                      shap = unname(values[, variable]))
  if (!is.null(colour_by)) table$colour_by <- shap_column(colour_by, values, "colour_by")
  is_drawn <- is.finite(unclass(table$value))
  if (!any(is_drawn)) abort_data("`", variable, "` has no finite values to plot.")
  table <- table[is_drawn, ]
  paint <- paint_by_column(table[["colour_by"]], colour_by)
  panel <- new_panel(
    column_axis(table$value, variable), shap_axis(values), guide_mark("hline", y = 0),
    new_mark("point", column_places(table$value), table$shap, series = paint$series,
             shade = paint$shade, cex = point_sizes(nrow(table)))
  )
  new_chart(list(panel), table, paint$key %||% series_key(), paint$shades, note = c(
    if (!all(is_drawn)) {
      paste0("Not drawn: ", count_of(sum(!is_drawn), "row"), " with a missing or infinite value.")
    },
    if (anyNA(paint$shade)) "Grey points have no value to colour by."
  ))
}

# Levels get a `series` and its `key`, and numbers a `shade` and its `shades`.
paint_by_column <- function(column, name) {
  if (is.null(column)) {
    return(list(series = 1L))
  }
  numbers <- as.double(unclass(column))
  if (is.factor(column) || is.logical(column) || !any(is.finite(numbers))) {
    series <- factor(column, exclude = NULL)
    labels <- replace(quote_labels(levels(series)), is.na(levels(series)), "missing")
    return(list(series = series, key = series_key(labels, "point", name)))
  }
  numbers[!is.finite(numbers)] <- NA
  ends <- vapply(c(which.min(numbers), which.max(numbers)), function(i) format_value(column[i]), "")
  list(shade = numbers, shades = shade_key(name, numbers, ends, point_colours))
}

shap_importance_chart <- function(outputs, most) {
  first <- outputs[[1L]]
  table <- data.frame(variable = colnames(first), importance = unlist(
    lapply(outputs, function(values) colMeans(abs(values))), use.names = FALSE
  ))
  label <- "Mean absolute SHAP value"
  if (length(outputs) > 1L) {
    table$class <- as_classes(rep(seq_along(outputs), each = ncol(first)), names(outputs))
  } else {
    label <- paste(label, "for", attr(first, "label"))
  }
  importance_chart(structure(table, measure = label), most)
}
