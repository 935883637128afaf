#' Predictions and residuals of a `cart()` tree
#'
#' @param object A tree from [cart()].
#' @param newdata The rows to predict: see [coppice-input]. By default, the
#'   training rows.
#' @param type For `predict()`, as in rpart:
#'   * `"vector"`: the mean, the rate or the class's number. The default, except
#'     for classes.
#'   * `"prob"`: a matrix of class probabilities. The default for classes.
#'   * `"class"`: a factor.
#'   * `"matrix"`: the node's row of `frame$yval2`. For several responses that is their means, and
#'     the default.
#'   * `"node"`: the number of the node at which the row ends, as in
#'     [tree_nodes()].
#'   * `"risk"`, `"survival"` or `"median"`, for survival times: see [survival_curves()]. The risk
#'     is the rate.
#'
#'   For `residuals()`, `"usual"`, `"pearson"` or `"deviance"`. The usual
#'   residual of a class is the loss of its prediction.
#' @param na.action A function that drops rows of `newdata`. By default every
#'   row gets a prediction.
#' @param ... Must be empty.
#' @inheritParams cart
#' @inheritParams survival_curves
#' @return A value, or a row of a matrix, for each row of the data. `fitted()`
#'   gives the training rows' numbers or classes.
#' @examples
#' fit <- cart(Species ~ ., iris)
#' flowers <- iris[c(1, 51, 101), ]
#' predict(fit, flowers)
#' predict(fit, flowers, type = "class")
#' predict(fit, flowers, type = "node")
#' sum(residuals(fit))
#' @importFrom stats predict
#' @export
predict.coppice_cart <- function(object, newdata = NULL, type = NULL,
                                 na.action = NULL, ..., times = NULL, threads = NULL) {
  check_dots_empty(...)
  object <- check_model(object)
  frame <- check_frame(object)
  types <- cart_prediction_types(object)
  if (!isTRUE(type %in% types)) check_wants_numbers(type, object)
  # "m" is short for "matrix", as it is in rpart.
  type <- if (identical(type, "m")) "matrix" else check_choice(type %||% types[1L], types, "type")
  check_times_are_used(times, type)
  execution <- new_execution(threads, "Predicting")
  rows <- if (!is.null(newdata)) read_newdata(object$schema, newdata)
  if (!is.null(rows) && !is.null(na.action)) {
    rows <- drop_rows(rows, as.integer(ask_na_action(rows, na.action)))
  }
  classes <- object$schema$classes %||% attr(object, "ylevels")
  values <- if (type %in% curve_types) {
    predict_from_curves(curves_of(object, rows, execution), type, times)
  } else if (is.null(rows)) {
    node_values(frame, training_ends(object), type, classes, execution)
  } else {
    ends <- end_nodes(node_table(object), rows$table, execution)
    node_values(frame, ends, type, classes, execution, row_labels(rows))
  }
  if (type == "matrix" && object$method == "mrt") colnames(values) <- object$schema$responses
  if (is.null(rows)) stats::naresid(object$na.action, values) else values
}

# The default comes first.
cart_prediction_types <- function(fit) {
  usual <- outcome_of(fit)$types
  unique(c(intersect(c("prob", "class"), usual), if (fit$method == "mrt") "matrix", "vector",
           "matrix", "node", without(usual, "response"),
           if (!is.null(attr(fit, "ylevels"))) "class"))
}

#' @export
followed_rows.coppice_cart <- function(fit) {
  followed <- fit[["followed"]]
  if (is.null(followed)) {
    abort("This tree was saved by coppice 0.1.0, which did not keep its survival times. For ",
          "curves, fit it again.", class = "coppice_error_model")
  }
  c(followed, list(ends = unname(training_ends(fit))))
}

training_ends <- function(fit) {
  where <- fit[["where"]]
  if (!is.numeric(where) || length(where) == 0L ||
        !isTRUE(min(where) >= 1L && max(where) <= length(fit$frame$var))) {
    abort_damaged("where")
  }
  where
}

node_values <- function(frame, ends, type, classes, execution, labels = names(ends)) {
  if (type == "prob") {
    columns <- 1L + length(classes) + seq_along(classes)
    values <- cpp_take_rows(frame$yval2[, columns, drop = FALSE], ends, execution)
    dimnames(values) <- list(labels, classes)
  } else if (type == "matrix" && !is.null(frame$yval2)) {
    values <- cpp_take_rows(frame$yval2, ends, execution)
    dimnames(values) <- list(labels, NULL)
  } else {
    values <- switch(type,
      class = as_classes(as.integer(frame$yval)[ends], classes),
      node = as.integer(attr(frame, "row.names"))[ends],
      frame$yval[ends]
    )
    names(values) <- labels
  }
  values
}

#' @rdname predict.coppice_cart
#' @importFrom stats fitted
#' @export
fitted.coppice_cart <- function(object, ...) {
  predict(object, type = if (object$method == "class") "class", ...)
}

#' @rdname predict.coppice_cart
#' @importFrom stats residuals
#' @export
residuals.coppice_cart <- function(object, type = "usual", ...) {
  check_dots_empty(...)
  object <- check_model(object)
  frame <- check_frame(object)
  type <- check_choice(type, c("usual", "pearson", "deviance"))
  y <- object[["y"]]
  if (is.null(y)) {
    rows <- model_rows(object, NULL, parent.frame(), in_order = TRUE)
    y <- fitted_response(object, growing_rows(rows), parent.frame())$y
  }
  ends <- training_ends(object)
  predicted <- frame$yval[ends]
  residuals <- switch(object$method,
    anova = y - predicted,
    mrt = y - frame$yval2[ends, , drop = FALSE],
    user = checked_residuals(outcome_of(object), list(observed = y, predicted = predicted)),
    class = if (type == "usual") {
      object$parms$loss[cbind(y, predicted)]
    } else {
      p <- frame$yval2[cbind(ends, 1L + length(object$schema$classes) + y)]
      if (type == "pearson") (1 - p) / p else -2 * log(p)
    },
    unname(count_residuals(y[, 2L], predicted * y[, 1L], type))
  )
  stats::naresid(object$na.action, residuals)
}

count_residuals <- function(observed, expected, type) {
  excess <- observed - expected
  switch(type,
    usual = excess,
    pearson = ifelse(excess == 0, 0, excess / sqrt(expected)),
    deviance = sign(excess) * sqrt(poisson_deviances(observed, expected))
  )
}
