#' Predictions of a random forest
#'
#' A forest predicts the mean of its trees' numbers or class shares. Its class
#' is the most probable one, the first among ties. Any `offset()` is computed from `newdata`, and is
#' part of the prediction.
#'
#' @section Standard errors:
#' A prediction is a weighted mean of the training responses, in which a row counts by how often it
#' shares a leaf with the new one. Its variance is estimated as the sum of the squares of those
#' weights, each times its row's squared out-of-bag residual. That takes the leaves as given,
#' although they too would change with other rows. So it is multiplied by a factor, which is found
#' by growing small forests on separate thirds of the rows and seeing how much they really differ.
#'
#' The standard error says how much the prediction would vary with other training rows. It does not
#' measure bias, such as a forest's pull towards the middle at the edge of the data. For the spread
#' of new responses, use an interval.
#'
#' @section Quantiles:
#' A quantile is a value below which a given share of the responses should fall. To find one, each
#' tree divides one vote among the training rows that are in the new row's leaf. The votes of all
#' the trees give a distribution of responses (Meinshausen, 2006). That distribution tends to be too
#' wide in the middle, and it ends at the responses of a few neighbours. So by default it is
#' calibrated. First its two ends are extended, by amounts that follow its width. Then the training
#' rows show where to read it: if 90% of their responses lie below the 85% point of their own
#' out-of-bag distributions, that point is given as the 90% quantile.
#'
#' With n training rows, that gives the probabilities from 1 / (n + 1) to n / (n + 1), and any other
#' is an error. So a 90% interval needs 19 rows, and a 99% interval 199. If the response has only a
#' few values, an interval holds more than its `level`, since it includes its ends.
#'
#' @param object A forest from [random_forest()].
#' @param newdata The rows to predict: see [coppice-input]. Without it, the
#'   training rows get their out-of-bag predictions, `NA` if they have none.
#' @param type One of:
#'   * `"response"` for numbers; `"class"` (the default) or `"prob"` for classes.
#'   * `"risk"` (the default), `"survival"` or `"median"` for survival times: see
#'     [survival_curves()].
#'   * `"se"`: the standard error of each number or probability. Survival times have none.
#'   * `"quantile"`: for one numeric response, a column for each of `quantiles`.
#'   * `"interval"`: for one numeric response, the columns `fit`, `lower` and `upper`.
#'   * `"trees"`: for one response, a column of numbers or class labels for each tree.
#'   * `"node"`: a column for each tree, with the number of the row's leaf in
#'     [forest_tree()].
#' @param quantiles The probabilities of the quantiles.
#' @param level The share of new responses that an interval should hold.
#' @param calibrate Whether to calibrate quantiles and intervals.
#' @param data For quantiles, intervals, standard errors and out-of-bag curves, the training data:
#'   see [random_forest()].
#' @inheritParams survival_curves
#' @param ... Must be empty.
#' @inheritParams cart
#' @return A value, or a row of a matrix, for each row. `fitted()` and
#'   `residuals()` are out of bag; the residual of a class is 1 if it is
#'   predicted wrongly, and else 0.
#' @references Meinshausen, N. (2006). Quantile regression forests. *Journal of
#'   Machine Learning Research*, 7, 983-999.
#' @examples
#' set.seed(1)
#' forest <- random_forest(ozone ~ ., ozone, threads = 2)
#' days <- data.frame(radiation = 200, temperature = c(65, 90), wind = c(15, 5))
#' predict(forest, days)
#' predict(forest, days, type = "se", threads = 2)
#' predict(forest, days, type = "interval", level = 0.8, threads = 2)
#' @export
predict.coppice_forest <- function(object, newdata = NULL, type = NULL, ..., times = NULL,
                                   quantiles = c(0.05, 0.5, 0.95), level = 0.9,
                                   calibrate = TRUE, data = NULL, threads = NULL) {
  check_ported_dots(predict_advice, ...)
  object <- check_forest(object)
  check_ported_type(type)
  type <- check_prediction_type(type, object, c(forest_kind(object)$extra_types, "node"))
  check_times_are_used(times, type)
  check_unused_by_type(type, c(quantiles = !missing(quantiles), level = !missing(level),
                               calibrate = !missing(calibrate), data = !missing(data)),
                       is.null(newdata))
  execution <- new_execution(threads, "Predicting")
  caller <- parent.frame()
  rows <- if (!is.null(newdata)) read_matrix_newdata(object$schema, newdata)
  if (is.null(rows)) check_predicts_out_of_bag(object, type)
  scores <- function() {
    if (is.null(rows)) object$oob_scores else offset_scores(as_ensemble(object), rows, execution)
  }
  training <- function() training_rows(object, data, caller)
  values <- switch(type,
    trees = , node = predict_by_tree(object, rows, type, execution),
    quantile = predict_quantiles(object, training(), rows$table, quantiles, check_flag(calibrate),
                                 execution),
    interval = cbind(fit = scores(), predict_bounds(object, training(), rows$table, level,
                                                    check_flag(calibrate), execution)),
    se = predict_standard_errors(object, training(), rows, execution),
    survival = , median = {
      wanted <- rows %||% c(forest_rows(object, data, caller), is_out_of_bag = TRUE)
      predict_from_curves(curves_of(object, wanted, execution), type, times)
    },
    shape_prediction(scores(), object, type)
  )
  if (is.null(rows)) oob_by_row(object, values) else values
}

check_predicts_out_of_bag <- function(fit, type) {
  if (type %in% c("trees", "node")) {
    abort_argument("newdata", "is needed for `type = \"", type, "\"`.")
  }
  check_has_out_of_bag(fit)
}

check_unused_by_type <- function(type, given, is_out_of_bag) {
  used <- switch(type,
    quantile = c("quantiles", "calibrate", "data"),
    interval = c("level", "calibrate", "data"),
    se = "data",
    survival = , median = if (is_out_of_bag) "data"
  )
  unused <- names(given)[given & !names(given) %in% used]
  if (length(unused) > 0L) {
    is_for_rows <- unused[1L] == "data"
    abort_argument(unused[1L], "is not used with `type = \"", type, "\"`.",
                   if (is_for_rows) new_rows_advice)
  }
}

# Values for the user's rows: without the synthetic ones, and as na.action says.
oob_by_row <- function(fit, values) {
  stats::naresid(fit$na.action, `rownames<-`(utils::head(values, fit$n_rows), NULL))
}

predict_by_tree <- function(fit, rows, type, execution) {
  table <- rows$table
  ensemble <- as_ensemble(fit)
  n_trees <- length(leaf_counts(ensemble))
  check_fits_in_memory(
    12 * table$n_rows * n_trees,
    paste("A value for", count_of(table$n_rows, "row"), "in",
          count_of(n_trees, "tree"))
  )
  values <- cpp_predict_by_tree(ensemble, table, type == "node", execution)
  if (type == "node") {
    storage.mode(values) <- "integer"
  } else if (ensemble$classifies) {
    values <- array(fit$schema$classes[values + 1], dim(values))
  } else {
    values <- with_offset(values, read_offset(rows), ensemble)
  }
  values
}

#' @rdname predict.coppice_forest
#' @export
fitted.coppice_forest <- function(object, ...) {
  check_dots_empty(...)
  predict.coppice_forest(object)
}

#' @rdname predict.coppice_forest
#' @export
residuals.coppice_forest <- function(object, ...) {
  check_dots_empty(...)
  object <- check_forest(object)
  check_has_out_of_bag(object)
  oob_by_row(object, checked_residuals(outcome_of(object), oob_predictions(object)))
}
