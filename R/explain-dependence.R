#' How a prediction depends on one or two predictors
#'
#' Sets a predictor to each value of a grid in every row, and averages the
#' model's predictions (Friedman, 2001). The rows count equally. Individual
#' curves leave out the averaging: where they are not parallel, the predictor
#' interacts with others.
#'
#' If the predictor is correlated with others, some of these rows are unlike any
#' real one, and the curve rests on the model's guesses for them.
#'
#' @param fit Any model.
#' @param data The rows to average over. By default the training rows, which are
#'   found again through the model's call.
#' @param variables The names of one or two predictors, as the formula has them.
#' @param grid The most values of a number, or a named list of values for some
#'   of `variables`. By default 51 values for one predictor and 21 each for two,
#'   evenly spread over their range. A predictor with fewer keeps its own, and a
#'   factor has the levels that occur.
#' @param individual Whether to give a curve for each row.
#' @param x What `partial_dependence()` returned.
#' @param classes The classes to draw. By default the second of two, or else all.
#' @param most The most individual curves to draw. Their mean is that of all.
#' @param ... For `plot()`, arguments of [plot.default()]. Otherwise it must be
#'   empty.
#' @inheritParams cart
#' @return A data frame with a column for each of `variables`, then `class` for
#'   classes, `row` (its place among the rows used) for individual curves,
#'   and the `prediction`: a number or a
#'   probability. If a predictor has one of those names, ours gets a suffix.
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
partial_dependence <- function(fit, data = NULL, variables, ..., grid = NULL,
                               individual = FALSE, threads = NULL) {
  check_dots_empty(...)
  fit <- check_model(fit)
  schema <- fit$schema
  if (missing(variables) || !length(variables) %in% 1:2 ||
        anyDuplicated(variables)) {
    abort_argument("variables", "must name one predictor, or two.")
  }
  variables <- match_predictors(variables, fit)
  check_flag(individual)
  execution <- new_execution(threads, "Computing partial dependence")
  table <- predictor_rows(fit, data, parent.frame())$table
  if (table$n_rows == 0L) abort_data("There are no rows to average over.")
  own <- predictor_schema(schema, variables)
  n_curves <- max(1, length(schema$classes)) *
    if (individual) table$n_rows else 1
  axes <- grid_axes(table$columns[variables], own, grid, n_curves)

  compute <- if (individual) individual_dependence else mean_dependence
  predictions <- compute(fit, table, list(variables = variables, axes = axes),
                         execution)
  structure(
    dependence_table(predictions, axes, own, if (individual) table$n_rows),
    schema = own, n_rows = length(predictions),
    deciles = deciles(table$columns[[variables[1L]]]),
    class = c("coppice_dependence", "data.frame")
  )
}

deciles <- function(x) {
  stats::quantile(as.double(unclass(x)), 0:10 / 10, na.rm = TRUE, names = FALSE)
}

# `grid` has the indices of its `variables`, and their `axes`. Predictions run
# over the first axis, the second, the classes and then the rows.

mean_dependence <- function(fit, table, grid, execution) {
  ensemble <- as_ensemble(fit)
  # Without a link, rows can be averaged within each leaf, and no row needs a curve of its own.
  if (!is.null(ensemble) && !has_link(ensemble)) {
    return(cpp_mean_dependence(ensemble, table, core_grid(grid), execution))
  }
  sums <- 0
  for_each_chunk(fit, table, grid, execution, function(curves, rows) {
    sums <<- sums + rowSums(matrix(curves, ncol = length(rows)))
  })
  sums / table$n_rows
}

individual_dependence <- function(fit, table, grid, execution) {
  chunks <- for_each_chunk(fit, table, grid, execution,
                           function(curves, rows) curves)
  unlist(chunks, use.names = FALSE)
}

cells_in_chunk <- 4e6

# Calls use(curves, rows) on a few rows at a time, to bound the memory.
for_each_chunk <- function(fit, table, grid, execution, use) {
  ensemble <- as_ensemble(fit)
  # Any other model scores a copy of each whole row for each point.
  width <- ensemble$width %||% max(1, length(fit$schema$classes), length(table$columns))
  size <- ceiling(cells_in_chunk / prod(width, lengths(grid$axes)))
  lapply(seq(1L, table$n_rows, by = size), function(first) {
    rows <- first:min(first + size - 1L, table$n_rows)
    chunk <- table_rows(table, rows)
    curves <- if (is.null(ensemble)) {
      scored_curves(fit, chunk, grid, without_progress(execution))
    } else {
      cpp_individual_dependence(ensemble, chunk, core_grid(grid), without_progress(execution))
    }
    report_progress(execution, max(rows), table$n_rows)
    use(curves, rows)
  })
}

scored_curves <- function(fit, table, grid, execution) {
  points <- expand.grid(grid$axes, KEEP.OUT.ATTRS = FALSE)
  n_rows <- table$n_rows
  table <- table_rows(table, rep(seq_len(n_rows), each = nrow(points)))
  table$columns[grid$variables] <- lapply(points, rep, n_rows)
  scores <- score_table(fit, table, execution)
  c(aperm(array(scores, c(nrow(points), n_rows, NCOL(scores))), c(1L, 3L, 2L)))
}

core_grid <- function(grid) {
  list(variables = grid$variables, sizes = unname(lengths(grid$axes)),
       values = as.double(unlist(grid$axes)))
}

dependence_table <- function(predictions, axes, schema, n_rows) {
  classes <- schema$classes
  sides <- c(
    Map(decode_predictor, axes, seq_along(axes), list(schema)),
    if (!is.null(classes)) list(class = as_classes(seq_along(classes), classes)),
    if (!is.null(n_rows)) list(row = seq_len(n_rows))
  )
  columns <- c(expand.grid(sides, KEEP.OUT.ATTRS = FALSE),
               list(prediction = predictions))
  names(columns) <- make.unique(c(schema$names, names(columns)[-seq_along(axes)]))
  new_data_frame(columns)
}
