#' How a prediction depends on one or two predictors
#'
#' Shows how a model's prediction changes with one predictor, while the others stay as they are. The
#' predictor is set to the same value in every row, and the predictions are averaged, by the rows'
#' weights and counts. Doing that for each value of a grid gives a curve (Friedman, 2001).
#'
#' *Individual* curves leave out the averaging, so there is one for each row. Where they are not
#' parallel, the predictor's effect depends on the others, which is called an interaction.
#'
#' Where the predictions include an `offset()`, each row keeps its own.
#'
#' If the predictor is correlated with others, some of these rows are unlike any
#' real one, and the curve rests on the model's guesses for them.
#'
#' @param fit Any model.
#' @param data The rows to average over. By default the training rows, which are
#'   found again through the model's call.
#' @param variables The names of one or two predictors. Setting `x` also moves every term that uses
#'   it, such as `log(x)` or `poly(x, 2)`. A term may be named itself if no other uses its variable.
#' @param grid How many values of a numeric predictor to use, or a named list of the values
#'   themselves. By default 51 values for one predictor and 21 each for two, evenly spread over
#'   their range. A predictor with fewer keeps its own, and a factor has the levels that occur.
#' @param individual Whether to give a curve for each row.
#' @param times For survival times, those at which to give the chance of surviving. By default the
#'   prediction is the risk.
#' @param x What `partial_dependence()` returned.
#' @param classes The classes, responses or times to draw. By default the second of two classes, or
#'   else all.
#' @param most The most individual curves to draw. Their mean is that of all.
#' @param ... For `plot()`, titles, limits and colours: see [coppice-plots]. Otherwise it must be
#'   empty.
#' @inheritParams assess
#' @return A data frame with a column for each of `variables`, then `class` for
#'   classes (or `response`, `quantile` or `time`), `row` (its place among the rows used) for
#'   individual curves, and the `prediction`: a number or a probability. If a predictor has one of
#'   those names, ours gets a suffix.
#'
#'   `plot()` draws curves with ticks at the predictor's deciles, or for two
#'   predictors a map.
#' @references Friedman, J. H. (2001). Greedy function approximation: a gradient
#'   boosting machine. *Annals of Statistics*, 29, 1189-1232.
#' @seealso [variable_importance()], [shap_values()]
#' @examples
#' set.seed(1)
#' forest <- random_forest(ozone ~ ., ozone, threads = 2)
#' partial_dependence(forest, ozone, "wind", grid = 5, threads = 2)
#' plot(partial_dependence(forest, ozone, "wind", individual = TRUE,
#'                         threads = 2))
#' plot(partial_dependence(forest, ozone, c("wind", "temperature"), threads = 2))
#' @export
partial_dependence <- function(fit, data = NULL, variables, ..., grid = NULL, individual = FALSE,
                               times = NULL, weights = NULL, counts = NULL, threads = NULL) {
  check_dots_empty(...)
  fit <- check_model(fit)
  if (missing(variables) || !length(variables) %in% 1:2 || anyDuplicated(variables)) {
    abort_argument("variables", "must name one predictor, or two.")
  }
  check_moved_variables(variables, fit$schema)
  check_flag(individual)
  execution <- new_execution(threads, "Computing partial dependence")
  rows <- weighted_predictor_rows(fit, data, parent.frame(),
                                  list(weights = substitute(weights), counts = substitute(counts)))
  if (rows$table$n_rows == 0L) abort_data("There are no rows to average over.")
  if (!is.null(times)) fit <- as_survival_model(with_times(fit, times))
  weights <- case_weights(rows)
  moved <- moved_columns(rows, variables)
  shown <- lapply(moved$columns, `[`, row_weights(rows) > 0)
  n_curves <- max(1, length(output_names(fit$schema))) * if (individual) rows$table$n_rows else 1
  moved$axes <- grid_axes(shown, moved$schema, grid, n_curves, moved$keeps_values)

  moved$schema[c("classes", "output_kind", "label")] <- describe_outputs(fit)
  rows$offset <- prediction_offset(fit, rows)
  compute <- if (individual) individual_dependence else mean_dependence
  predictions <- compute(fit, rows, moved, execution)
  structure(
    dependence_table(predictions, moved$axes, moved$schema, if (individual) rows$table$n_rows),
    schema = moved$schema, n_rows = length(predictions), weights = if (individual) weights,
    deciles = deciles(moved$columns[[1L]], rows), class = c("coppice_dependence", "data.frame")
  )
}

# The names of a model's outputs if it has several, what they are, and what their values are called.
describe_outputs <- function(fit) {
  schema <- fit$schema
  kind <- schema[["output_kind"]] %||% if (!is.null(schema$classes)) {
    "class"
  } else if (!is.null(schema[["responses"]])) {
    "response"
  } else {
    "quantile"
  }
  own <- if (predicts_risk(fit)) "Risk" else term_label(schema$response)
  list(output_names(schema), kind,
       switch(kind, time = "Chance of surviving", class = "Probability", response = "", own))
}

# A view of a model whose outputs are the chances of surviving past its `times`.
as_survival_model <- function(fit) {
  if (length(fit$schema$offset_calls) > 0L) {
    abort_argument("times", "cannot be given for a model with an offset.")
  }
  schema <- c(fit$schema, list(responses = as.character(fit$schema$times), output_kind = "time"))
  structure(list(schema = schema, model = fit), class = "coppice_survival_at")
}

#' @export
score_table.coppice_survival_at <- function(fit, table, execution) {
  survival_at(curves_of(fit$model, list(table = table), execution), fit$schema$times)
}

# The rows' offset if it is part of the model's predictions, and otherwise NULL.
prediction_offset <- function(fit, rows) UseMethod("prediction_offset")

#' @export
prediction_offset.default <- function(fit, rows) NULL

deciles <- function(x, rows) {
  x <- as.double(unclass(x))
  known <- !is.na(x) & row_weights(rows) > 0
  counted_quantiles(x[known], relative_weights(rows)[known], 0:10 / 10)
}

# `grid` is what moved_columns() gives, with the `axes` of values. Predictions run over the first
# axis, the second, the classes and then the rows.

mean_dependence <- function(fit, rows, grid, execution) {
  ensemble <- as_ensemble(fit)
  weights <- case_weights(rows)
  # Without a link, rows can be averaged within each leaf, and no row needs a curve of its own.
  if (!is.null(ensemble) && !has_link(ensemble) && is.null(grid$inputs)) {
    means <- cpp_mean_dependence(ensemble, list(table = rows$table, weights = weights),
                                 core_grid(grid), execution)
    offset <- if (is.null(rows$offset)) 0 else stats::weighted.mean(rows$offset, row_weights(rows))
    return(means + offset)
  }
  shares <- proportions(row_weights(rows))
  sums <- 0
  for_each_chunk(fit, rows, grid, execution, function(curves, own) {
    sums <<- sums + c(matrix(curves, ncol = length(own)) %*% shares[own])
  })
  sums
}

individual_dependence <- function(fit, rows, grid, execution) {
  chunks <- for_each_chunk(fit, rows, grid, execution, function(curves, own) curves)
  unlist(chunks, use.names = FALSE)
}

cells_in_chunk <- 4e6

# Calls use(curves, own) on a few rows at a time, to bound the memory.
for_each_chunk <- function(fit, rows, grid, execution, use) {
  table <- rows$table
  ensemble <- if (is.null(grid$inputs)) as_ensemble(fit)
  # Without an ensemble, a copy of each whole row is scored for each point of the grid.
  width <- ensemble$width %||% max(1, length(output_names(fit$schema)), length(table$columns))
  size <- ceiling(cells_in_chunk / prod(width, lengths(grid$axes)))
  lapply(seq(1L, table$n_rows, by = size), function(first) {
    own <- first:min(first + size - 1L, table$n_rows)
    curves <- if (is.null(ensemble)) {
      scored_curves(fit, table, own, grid, without_progress(execution))
    } else {
      cpp_individual_dependence(ensemble, table_rows(table, own), core_grid(grid),
                                without_progress(execution))
    }
    if (!is.null(rows$offset)) curves <- offset_curves(curves, rows$offset[own], as_ensemble(fit))
    report_progress(execution, max(own), table$n_rows)
    use(curves, own)
  })
}

offset_curves <- function(curves, offset, ensemble) {
  n_points <- length(curves) / ensemble$width / length(offset)
  scores <- aperm(array(curves, c(n_points, ensemble$width, length(offset))), c(1L, 3L, 2L))
  scores[] <- with_offset(matrix(scores, ncol = ensemble$width), rep(offset, each = n_points),
                          ensemble)
  c(aperm(scores, c(1L, 3L, 2L)))
}

scored_curves <- function(fit, table, own, grid, execution) {
  points <- expand.grid(grid$axes, KEEP.OUT.ATTRS = FALSE)
  copies <- rep(own, each = nrow(points))
  table <- with_moved_values(table_rows(table, copies), copies, lapply(points, rep, length(own)),
                             grid, fit$schema)
  scores <- score_table(fit, table, execution)
  c(aperm(array(scores, c(nrow(points), length(own), NCOL(scores))), c(1L, 3L, 2L)))
}

core_grid <- function(grid) {
  list(variables = grid$variables, sizes = unname(lengths(grid$axes)),
       values = as.double(unlist(grid$axes)))
}

dependence_table <- function(predictions, axes, schema, n_rows) {
  classes <- schema$classes
  sides <- c(
    Map(decode_predictor, axes, seq_along(axes), list(schema)),
    if (!is.null(classes)) {
      stats::setNames(list(as_classes(seq_along(classes), classes)), schema$output_kind)
    },
    if (!is.null(n_rows)) list(row = seq_len(n_rows))
  )
  columns <- c(expand.grid(sides, KEEP.OUT.ATTRS = FALSE),
               list(prediction = predictions))
  names(columns) <- make.unique(c(schema$names, names(columns)[-seq_along(axes)]))
  new_data_frame(columns)
}
