#' Predictions of a boosted model
#'
#' Any `offset()` of the formula is computed from `newdata`, and is part of the prediction.
#'
#' @param object A model from [boosted_trees()].
#' @param newdata The rows to predict: see [coppice-input]. It may be a sparse matrix. Without it,
#'   the training rows are predicted, by a model that has seen them.
#' @param type One of:
#'   * `"response"` for numbers; `"class"` (the default) or `"prob"` for classes.
#'   * `"link"`: the sum of the start, the offset and the trees. That is a logarithm for the
#'     Poisson, gamma and Tweedie losses. For classes it is a matrix with a column for each, which
#'     holds the log odds of that class if there are two.
#' @param ntree How many rounds to use, from the first. By default all of them.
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
                                    threads = NULL) {
  check_dots_empty(...)
  object <- check_boosted(object)
  type <- check_prediction_type(type, object, "link")
  ensemble <- as_ensemble(object)
  link <- link_of(ensemble)
  if (type == "link") ensemble$link <- "identity"
  if (is.null(newdata)) {
    if (!is.null(ntree)) abort_argument("newdata", "is needed with `ntree`.")
    scores <- training_scores(object, ensemble)
  } else {
    if (!is.null(ntree)) {
      is_kept <- ensemble$trees$round <= check_count(ntree, 1, object$ntree)
      ensemble$trees <- take_trees(ensemble$trees, which(is_kept))
    }
    rows <- read_matrix_newdata(object$schema, newdata)
    scores <- offset_scores(ensemble, rows, new_execution(threads, "Predicting"))
  }
  values <- if (type == "link" && ensemble$classifies) {
    shape_prediction(link$of_classes(scores), object, "prob")
  } else if (length(object$schema$quantiles) > 1L) {
    `colnames<-`(scores, quantile_labels(object$schema$quantiles))
  } else {
    shape_prediction(scores, object, if (type == "link") "response" else type)
  }
  if (is.null(newdata)) stats::naresid(object$na.action, values) else values
}

offset_scores <- function(ensemble, rows, execution) {
  with_offset(predict_ensemble(ensemble, rows$table, execution), read_offset(rows), ensemble)
}

training_scores <- function(fit, ensemble = as_ensemble(fit)) {
  sums <- matrix(0, fit$n_rows, ensemble$width)
  sums[, fit$control$loss$outputs] <- fit$sums
  scores <- cpp_apply_link(ensemble, empty_table(fit$schema), sums)
  if (ensemble$width == 1L && !ensemble$classifies) scores <- c(scores)
  with_offset(scores, fit[["offset"]], ensemble)
}

# The offset lies inside the link, so the outcome must not apply it again.
#' @export
use_scores.coppice_boosted <- function(fit, rows, execution, use) {
  scores <- offset_scores(as_ensemble(fit), rows, execution)
  rows$offset <- NULL
  use(scores, most_probable(scores), rows)
}

#' @export
prediction_offset.coppice_boosted <- function(fit, rows) read_offset(rows)

# The offset of rows that may have no response.
read_offset <- function(rows) {
  schema <- rows$schema
  if (!is.null(rows$offset) || length(schema$offset_calls) == 0L) {
    return(rows$offset)
  }
  columns <- rows$source$columns
  needed <- intersect(unlist(lapply(schema$offset_calls, all.vars)), schema$response_variables)
  if (!all(needed %in% names(columns))) {
    # A model frame holds it ready made.
    return(columns[["(offset)"]] %||% abort_no_column(without(needed, names(columns))))
  }
  offsets <- lapply(schema$offset_calls, evaluate_term, columns, environment(schema$formula))
  check_lengths(stats::setNames(offsets, rep("offset", length(offsets))), rows$table$n_rows)
  if (!all(vapply(offsets, function(x) is.numeric(x) || is.logical(x), NA))) {
    abort_data("The offset must be numbers.")
  }
  as.double(Reduce(`+`, offsets))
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
  stats::naresid(object$na.action,
                 outcome$residuals(outcome$predictions(scores, most_probable(scores), rows)))
}
