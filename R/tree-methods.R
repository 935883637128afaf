# predict(), fitted() and residuals() for any tree that stores its node table.

# A model from `fields` that hold a node table. If its rows do not score as their leaves do, say so
# with `own_scores`, and give the class a score_table() method and an as_ensemble() method that
# gives NULL. `title` heads its print.
new_tree_model <- function(fields, rows, request, class, title, execution, own_scores = FALSE) {
  fields$title <- title
  fit <- new_model(fields, rows, request, c(class, "coppice_tree"))
  keep_training(fit, rows, execution, own_scores)
}

# All that fitted(), residuals() and summary() need of the training rows.
keep_training <- function(fit, rows, execution, own_scores = FALSE) {
  training <- place_rows(tree_ensemble(fit$nodes), rows$table, execution)
  if (own_scores) {
    training$own <- seq_len(rows$table$n_rows)
    training$scores <- score_table(fit, rows$table, execution)
  }
  training$y <- if (is.matrix(rows$y)) rows$y else c(unclass(rows$y), use.names = FALSE)
  training$weights <- own_copy(relative_weights(rows))
  fit$training <- training
  fit
}

#' Predictions and residuals of a single tree
#'
#' These serve every tree but those of [cart()], which follow rpart.
#'
#' @param object A tree, such as one from [c45()].
#' @param newdata The rows to predict: see [coppice-input]. By default, the
#'   training rows.
#' @param type `"response"` for numbers; `"class"` (the default) or `"prob"` for
#'   classes; or `"node"`, the number in [tree_nodes()] of the row's leaf. A row
#'   that a missing value spreads over several leaves gets the number of the
#'   node at which it is first divided. For survival times, see [survival_curves()].
#' @param times For `type = "survival"`, the times at which the curves are read.
#' @param ... Must be empty.
#' @inheritParams cart
#' @return A value, or a row of a matrix of probabilities, for each row of the
#'   data. The residual of a class is 1 if it is predicted wrongly, and else 0.
#' @examples
#' fit <- c45(Species ~ ., iris)
#' flowers <- iris[c(1, 51, 101), ]
#' predict(fit, flowers)
#' predict(fit, flowers, type = "prob")
#' sum(residuals(fit))
#' @export
predict.coppice_tree <- function(object, newdata = NULL, type = NULL, ..., times = NULL,
                                 threads = NULL) {
  check_dots_empty(...)
  object <- check_model(object)
  type <- check_prediction_type(type, object, "node")
  check_times_are_used(times, type)
  execution <- new_execution(threads, "Predicting")
  rows <- if (!is.null(newdata)) read_newdata(object$schema, newdata)
  if (type %in% curve_types) {
    values <- predict_from_curves(curves_of(object, rows, execution), type, times)
    return(stats::naresid(if (is.null(rows)) object$na.action, values))
  }
  if (is.null(rows)) {
    return(stats::naresid(object$na.action, predict_training(object, type)))
  }
  table <- rows$table
  switch(type,
    node = {
      nodes <- node_table(object)
      nodes$id[end_nodes(nodes, table, execution)]
    },
    class = as_classes(classify_table(object, table, execution),
                       object$schema$classes),
    shape_prediction(score_table(object, table, execution), object, type)
  )
}

#' @export
curves_of.coppice_tree <- function(fit, rows, execution) {
  nodes <- node_table(fit)
  training <- followed_rows(fit)
  if (!is.double(training$y) || !identical(nrow(training$y), length(training$ends)) ||
        !all(training$ends %in% seq_along(nodes$id))) {
    abort_damaged("training")
  }
  ends <- if (is.null(rows)) training$ends else end_nodes(nodes, rows$table, execution)
  node_curves(nodes, ends, training)
}

# The survival times `y` of a tree's training rows, their `weights`, and the node where each `ends`.
followed_rows <- function(fit) UseMethod("followed_rows")

#' @export
followed_rows.default <- function(fit) fit[["training"]]

predict_training <- function(fit, type = check_prediction_type(NULL, fit)) {
  nodes <- node_table(fit)
  training <- fit[["training"]]
  if (is.null(training)) {
    abort_argument("newdata", "is needed: this tree keeps no training rows.")
  }
  if (!all(training$ends %in% seq_along(nodes$id)) ||
        !is_at_most(training[["own"]] %||% 0L, length(training$ends))) {
    abort_damaged("training")
  }
  switch(type,
    node = nodes$id[training$ends],
    class = as_classes(classes_at(nodes$value, training), fit$schema$classes),
    shape_prediction(scores_at(nodes, training), fit, type)
  )
}

#' @rdname predict.coppice_tree
#' @export
fitted.coppice_tree <- function(object, ...) {
  check_dots_empty(...)
  predict.coppice_tree(object)
}

#' @rdname predict.coppice_tree
#' @export
residuals.coppice_tree <- function(object, ...) {
  check_dots_empty(...)
  stats::naresid(object$na.action, training_residuals(check_model(object)))
}

training_residuals <- function(fit) {
  checked_residuals(outcome_of(fit),
                    list(observed = fit$training$y, predicted = predict_training(fit)))
}
