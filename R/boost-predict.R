#' Predictions of a boosted model
#'
#' A boosted model adds up its trees, and turns the sum into a number or into probabilities. Any
#' `offset()` of the formula is computed from `newdata`, and is part of the prediction.
#'
#' @param object A model from [boosted_trees()].
#' @param newdata The rows to predict: see [coppice-input]. It may be a sparse matrix. Without it,
#'   the training rows are predicted, by a model that has seen them.
#' @param type One of:
#'   * `"response"` for numbers; `"class"` (the default) or `"prob"` for classes.
#'   * `"risk"` (the default), `"survival"` or `"median"` for survival times: see
#'     [survival_curves()].
#'   * `"link"`: the sum of the start, the offset and the trees. That is a logarithm for the
#'     Poisson, gamma, Tweedie and Cox losses. For classes it is a matrix with a column for each,
#'     which holds the log odds of that class if there are two.
#' @param ntree How many rounds to use, from the first. By default all of them.
#' @inheritParams survival_curves
#' @param ... Must be empty.
#' @inheritParams cart
#' @return A value for each row, or a matrix with a named column for each class or quantile. The
#'   residual of a class is 1 if it is predicted wrongly, and else 0. With several quantiles, the
#'   residuals are from the one nearest the median.
#' @examples
#' fit <- boosted_trees(Species ~ ., iris, ntree = 30, threads = 2)
#' predict(fit, iris[c(1, 71), ], type = "prob")
#' predict(fit, iris[c(1, 71), ], type = "prob", ntree = 3)
#' @export
predict.coppice_boosted <- function(object, newdata = NULL, type = NULL, ..., ntree = NULL,
                                    times = NULL, threads = NULL) {
  check_dots_empty(...)
  object <- check_boosted(object)
  type <- check_prediction_type(type, object, "link")
  check_times_are_used(times, type)
  rows <- if (!is.null(newdata)) read_matrix_newdata(object$schema, newdata)
  execution <- new_execution(threads, "Predicting")
  values <- if (!type %in% curve_types) {
    predict_boosted_scores(object, rows, type, ntree, execution)
  } else if (is.null(ntree)) {
    predict_from_curves(curves_of(object, rows, execution), type, times)
  } else {
    abort_argument("ntree", "cannot be given for curves, whose baseline is that of all the rounds.")
  }
  if (is.null(newdata)) stats::naresid(object$na.action, values) else values
}

predict_boosted_scores <- function(object, rows, type, ntree, execution) {
  ensemble <- as_ensemble(object)
  link <- link_of(ensemble)
  if (type == "link") ensemble$link <- "identity"
  if (is.null(rows)) {
    if (!is.null(ntree)) {
      abort_argument("newdata", "is needed with `ntree`, since the model keeps its training ",
                     "rows' predictions only after the last round.")
    }
    scores <- training_scores(object, ensemble)
  } else {
    if (!is.null(ntree)) {
      ensemble$trees <- trees_up_to_round(ensemble$trees, check_count(ntree, 1, object$ntree))
    }
    scores <- offset_scores(ensemble, rows, execution)
  }
  if (type == "link" && ensemble$classifies) {
    shape_prediction(link$of_classes(scores), object, "prob")
  } else {
    shape_prediction(scores, object, if (type == "link") "response" else type)
  }
}

trees_up_to_round <- function(trees, round) take_trees(trees, which(trees$round <= round))

training_scores <- function(fit, ensemble = as_ensemble(fit)) {
  sums <- matrix(0, fit$n_rows, ensemble$width)
  sums[, fit$control$loss$outputs] <- fit$sums
  scores <- cpp_apply_link(ensemble, empty_table(fit$schema), sums)
  if (ensemble$width == 1L && !ensemble$classifies) scores <- c(scores)
  with_offset(scores, fit[["offset"]], ensemble)
}

#' @export
curves_of.coppice_boosted <- function(fit, rows, execution) {
  risks <- if (is.null(rows)) {
    training_scores(fit)
  } else {
    offset_scores(as_ensemble(fit), rows, execution)
  }
  baseline <- fit[["baseline"]]
  if (!is.double(baseline$times) || !isFALSE(is.unsorted(baseline$hazard))) {
    abort_damaged("baseline")
  }
  proportional_curves(baseline, risks)
}

#' @rdname predict.coppice_boosted
#' @export
fitted.coppice_boosted <- function(object, ...) {
  check_dots_empty(...)
  predict.coppice_boosted(object)
}

#' @rdname predict.coppice_boosted
#' @export
residuals.coppice_boosted <- function(object, ...) {
  check_dots_empty(...)
  object <- check_boosted(object)
  scores <- training_scores(object)
  outcome <- outcome_of(object)
  rows <- list(y = object[["y"]], schema = object$schema)
  predictions <- outcome$predictions(scores, most_probable(scores), rows)
  stats::naresid(object$na.action, checked_residuals(outcome, predictions))
}
