# What DALEX, pdp and vip ask of a model. shapviz takes shap_values() as they are.

#' Models in other packages' explanations
#'
#' DALEX, pdp, vip and plotmo take any model, and data.tree any single tree. Nothing needs to be set
#' up. `vignette("ecosystem")` shows each at work.
#'
#' @section DALEX:
#' `DALEX::explain()` knows whether a model is a regression or has two or more classes. It explains
#' the probability of the second of two classes, or of each of three or more, unless you name one as
#' `predict_function_target_column`. For survival times it explains the risk. Give it a `label`,
#' since its own is the same for every kind of model.
#'
#' @section vip:
#' `vip::vi()` and `vip::vip()` show the importance that a model keeps, such as the fall in
#' impurity. Any further argument goes to [variable_importance()], so `data =` gives permutation
#' importance.
#'
#' @section plotmo:
#' `plotmo::plotmo()` draws the prediction against each of the ten leading predictors, and against
#' each pair of the first four. Classes are drawn as probabilities, of which `nresponse` chooses
#' one. For a forest of numbers, `level` adds prediction intervals. `plotmo::plotres()` draws the
#' residuals of the training rows, which for a forest are not out of bag.
#'
#' Both find the training table through the model's call. A model that parsnip or mlr3 fitted has no
#' table in its call. Name one with `fit$call$data <- quote(my_table)`, unless the model has kept
#' its rows, as [cart()] does with `model = TRUE` and [random_forest()] with `keep_data = TRUE`.
#'
#' @section data.tree:
#' `data.tree::as.Node()` gives a tree whose nodes are named by the conditions that lead to them.
#' Each has the `node`, `variable`, `n` and `prediction` of [tree_nodes()]. For a forest or a
#' boosted model, take one tree with [forest_tree()].
#'
#' @seealso [coppice-tidymodels], [coppice-mlr3], [caret_model()]
#' @examplesIf requireNamespace("data.tree", quietly = TRUE)
#' print(data.tree::as.Node(c45(play ~ ., weather)), "n", "prediction")
#' @name coppice-explainers
NULL

# Without this, pdp takes every model that it does not know for a regression.
#' @rawNamespace S3method(pdp::get_task, coppice_model, pdp_task)
pdp_task <- function(object) if (predicts_classes(object)) "classification" else "regression"

#' @rawNamespace S3method(vip::vi_model, coppice_model, vip_importance)
vip_importance <- function(object, ...) {
  found <- importance_without_rows(object, ...)
  table <- as_tidy_table(list(Variable = found$variable,
                              Importance = found$importance))
  structure(table, type = attr(found, "type"), class = c("vi", class(table)))
}

# DALEX's tools pass their own arguments on in `...`, and predict() would refuse those.
#' @rawNamespace S3method(DALEX::yhat, coppice_model, dalex_predictions)
dalex_predictions <- function(X.model, newdata, ...) {
  values <- numeric_predictions(X.model, newdata)
  column <- attr(X.model, "predict_function_target_column") %||%
    if (predicts_classes(X.model) && ncol(values) <= 2L) ncol(values)
  if (is.matrix(values) && !is.null(column)) unname(values[, column]) else values
}

# DALEX sets `is_multiclass` if the predictions above are a matrix.
#' @rawNamespace S3method(DALEX::model_info, coppice_model, dalex_model_info)
dalex_model_info <- function(model, is_multiclass = FALSE, ...) {
  type <- if (is_multiclass) "multiclass" else "classification"
  info <- list(package = "coppice", ver = unname(getNamespaceVersion("coppice")),
               type = if (predicts_classes(model)) type else "regression")
  structure(info, class = "model_info")
}
