#' SHAP values of a tree, a forest or a boosted model
#'
#' Explains single predictions. Each predictor gets a value that says how far it moved this row's
#' prediction up or down from a baseline, the mean prediction. The baseline and a row's values add
#' up to its prediction.
#'
#' Imagine that the row's predictors are revealed one at a time. A predictor's *Shapley value* is
#' the change that revealing it brings, averaged over every order. While a predictor is hidden, the
#' row takes every branch of a split on it, in the shares that the training rows did. These are the
#' exact, path-dependent values of Lundberg and others (2020).
#'
#' @section Missing values:
#' A row is routed as in `predict()`. If a surrogate places it, the surrogate's
#' predictor gets the credit for that node. If it takes a default branch or
#' stops, the missing predictor does. If it is spread over the branches, as in
#' [c45()], nothing is learnt and nothing is credited.
#'
#' @section Class weights:
#' A forest with `classwt` reweights the mean of its trees' class shares and
#' scales them to sum to 1, so its probability is not a sum over trees. The
#' exact values of the shares are reweighted and scaled by the row's own total.
#' They sum to the probability, but are not its Shapley values.
#'
#' @section Boosted models:
#' The values add up to the sum of the start and the trees, which is what `predict()` gives with
#' `type = "link"`, less any offset. For two classes that is the log odds, and for counts and
#' amounts the logarithm of the mean. The attribute `scale` of each matrix says which, as in
#' `"log odds of yes"`.
#'
#' @param fit A forest, a boosted model, or a single tree without models in its leaves.
#' @param newdata The rows to explain: see [coppice-input].
#' @inheritParams cart
#' @param ... Must be empty.
#' @return For numbers, a matrix with a row for each row and a column for each
#'   predictor. Its attribute `baseline` is the prediction when no predictor is
#'   known. For classes, a named list with such a matrix for each class's
#'   probability or score, and likewise for several responses or quantiles. For `plot()`, each
#'   matrix also keeps the rows' `predictors`, and a `label` that says what was predicted.
#' @references Lundberg, S. M. and others (2020). From local explanations to
#'   global understanding with explainable AI for trees. *Nature Machine
#'   Intelligence*, 2, 56-67.
#' @seealso [plot.coppice_shap()] to draw them, [variable_importance()], [partial_dependence()]
#' @examples
#' set.seed(1)
#' forest <- random_forest(ozone ~ ., ozone, threads = 2)
#' values <- shap_values(forest, ozone[1:3, ], threads = 2)
#' values
#' attr(values, "baseline") + rowSums(values)
#' predict(forest, ozone[1:3, ])
#' plot(values, row = 1)
#'
#' shap_values(cart(Species ~ ., iris), iris[101, ])$virginica
#' @export
shap_values <- function(fit, newdata, threads = NULL, ...) {
  check_dots_empty(...)
  what <- "a tree, a forest or a boosted model"
  fit <- check_model(fit, what = what)
  ensemble <- as_ensemble(fit)
  if (has_leaf_models(fit)) {
    abort_argument("fit", "has models in its leaves, which SHAP values for ",
                   "trees cannot explain.")
  }
  if (is.null(ensemble)) abort_argument("fit", "must be ", what, ".")
  if (missing(newdata)) {
    abort_argument("newdata", "is missing. Give the rows to explain, such as the training table.")
  }
  execution <- new_execution(threads, "Computing SHAP values")
  schema <- fit$schema
  rows <- read_newdata(schema, newdata)
  shape <- c(rows$table$n_rows, length(schema$names))
  check_fits_in_memory(
    8 * prod(shape, ensemble$width),
    paste("The SHAP values of", count_of(shape[1L], "row"))
  )
  shap <- ensemble_shap(ensemble, rows$table, execution)
  scales <- if (!is.null(link_of(ensemble)$scale(ensemble$width))) score_names(ensemble, schema)
  if (predicts_risk(fit)) schema$response <- quote(risk)
  labels <- score_names(ensemble, schema)
  predictors <- shown_predictors(rows)
  matrices <- lapply(seq_along(shap$baseline), function(k) {
    structure(shap$values[, k], dim = shape, baseline = shap$baseline[k], scale = scales[k],
              dimnames = list(rows$row_names, schema$names), label = labels[k],
              predictors = predictors, is_class = if (!is.null(schema$classes)) TRUE,
              class = c("coppice_shap", "matrix", "array"))
  })
  names <- output_names(schema)
  if (is.null(names)) {
    return(matrices[[1L]])
  }
  structure(matrices, names = names, class = c("coppice_shap", "list"))
}

# The rows' predictors as the model read them, for the plots.
shown_predictors <- function(rows) {
  columns <- lapply(seq_along(rows$schema$names), function(j) {
    decode_predictor(own_copy(as.double(unclass(rows$table$columns[[j]]))), j, rows$schema)
  })
  new_data_frame(stats::setNames(columns, rows$schema$names), rows$table$n_rows)
}

#' @export
print.coppice_shap <- function(x, ...) {
  plain <- function(values) {
    attributes(values)[c("class", "label", "predictors", "is_class")] <- NULL
    values
  }
  print(if (is.list(x)) lapply(x, plain) else plain(x), ...)
  invisible(x)
}

# Gives a `baseline` and a column of `values` for each output.
ensemble_shap <- function(ensemble, table, execution) {
  # The shares in a sparse leaf sum to 1, so of two classes the second gains what the first loses.
  is_pair <- isTRUE(ensemble$sparse) && ensemble$width == 2L
  n_outputs <- ensemble$width - is_pair
  shap <- cpp_shap(ensemble, table, n_outputs, execution)
  dim(shap$values) <- c(length(shap$values) / n_outputs, n_outputs)
  if (is_pair) {
    total <- sum(ensemble$base) + ensemble$scale * length(leaf_counts(ensemble))
    shap <- list(values = cbind(shap$values, -shap$values),
                 baseline = c(shap$baseline, total - shap$baseline))
  }
  if (has_link(ensemble)) {
    weights <- output_weights(ensemble)
    shap <- list(values = shap$values * rep(weights, each = nrow(shap$values)),
                 baseline = shap$baseline * weights)
  }
  link_of(ensemble)$shap(shap, table$n_rows)
}
