#' The learners for mlr3
#'
#' Once coppice and mlr3 are both loaded, `mlr3::lrn()` knows a learner for each method, such as
#' `"classif.coppice_forest"` or `"regr.coppice_boost"`. All take weights, missing values, new
#' levels and every type of feature.
#'
#' @section Learners:
#' | After `coppice_` | Fits | Tasks |
#' | --- | --- | --- |
#' | `forest` | [random_forest()] | both |
#' | `boost` | [boosted_trees()] | both |
#' | `cart`, `inference_tree`, `optimal_tree`, `chaid`, `reptree` | that function | both |
#' | `random_tree`, `stump`, `mars_splines` | that function | both |
#' | `c45`, `id3`, `relevance_tree`, `lmt`, `nbtree` | that function | `classif` |
#' | `m5`, `cart_lines` | that function | `regr` |
#' | `adtree` | [adtree()] | `classif`, with two classes |
#' | `prim_boxes` | [prim_boxes()] | `regr`, and `classif` with two classes |
#'
#' @section Hyperparameters:
#' They are the fitting function's settings, under the same names, and for [cart()] and
#' [cart_lines()] those of [cart_control()]. Two start from other values than the function's own.
#' `threads` is 1, as mlr3 expects, and `mlr3::set_threads()` changes it. The `xval` of [cart()] is
#' 0, since mlr3 does its own resampling.
#'
#' @section What they give:
#' Every classifier predicts `"response"` and `"prob"`. For regression, the forest also predicts
#' `"se"` and `"quantiles"`, and keeps its training rows for that. Boosting predicts `"quantiles"`
#' too, if that type is set before it is trained.
#'
#' `$model` is an ordinary coppice model. `$importance()` gives the importance that a model keeps,
#' which ADTree, PRIM and the model trees lack. `$selected_features()` serves every learner but the
#' two ensembles, and `$oob_error()` the forest.
#'
#' @seealso [coppice-tidymodels], [caret_model()], and `vignette("ecosystem")`
#' @examplesIf requireNamespace("mlr3", quietly = TRUE)
#' \donttest{
#' learner <- mlr3::lrn("classif.coppice_forest", ntree = 100)
#' learner$train(mlr3::tsk("iris"))
#' learner$oob_error()
#' learner$importance()
#' }
#' @name coppice-mlr3
NULL

# `tasks` are those of mlr3, and `properties` are beside those that every learner has.
mlr3_method <- function(fitter, label, tasks = c("classif", "regr"),
                        properties = c("multiclass", "importance", "selected_features")) {
  list(fitter = fitter, label = label, tasks = tasks, properties = properties)
}

# Named by the end of the learners' keys.
mlr3_methods <- local({
  model_tree <- c("multiclass", "selected_features")
  list(
    cart = mlr3_method("cart", "CART"),
    forest = mlr3_method("random_forest", "Random Forest",
                         properties = c("multiclass", "importance", "oob_error")),
    boost = mlr3_method("boosted_trees", "Gradient Boosting",
                        properties = c("multiclass", "importance")),
    inference_tree = mlr3_method("inference_tree", "Conditional Inference Tree"),
    optimal_tree = mlr3_method("optimal_tree", "Optimal Tree"),
    chaid = mlr3_method("chaid", "CHAID"),
    reptree = mlr3_method("reptree", "Reduced-Error Pruned Tree"),
    random_tree = mlr3_method("random_tree", "Random Tree"),
    stump = mlr3_method("stump", "Decision Stump"),
    mars_splines = mlr3_method("mars_splines", "MARS"),
    c45 = mlr3_method("c45", "C4.5", "classif"),
    id3 = mlr3_method("id3", "ID3", "classif"),
    relevance_tree = mlr3_method("relevance_tree", "Relevance Tree", "classif"),
    lmt = mlr3_method("lmt", "Logistic Model Tree", "classif", model_tree),
    nbtree = mlr3_method("nbtree", "Naive Bayes Tree", "classif", model_tree),
    m5 = mlr3_method("m5", "M5 Model Tree", "regr", model_tree),
    cart_lines = mlr3_method("cart_lines", "CART with Lines", "regr", model_tree),
    adtree = mlr3_method("adtree", "Alternating Decision Tree", "classif", "selected_features"),
    prim_boxes = mlr3_method("prim_boxes", "PRIM", properties = "selected_features")
  )
})

# The dictionary gets functions, so that no class is built until a learner is asked for.
register_learners <- function(...) {
  constructor <- function(key, task) {
    force(key)
    force(task)
    function() learner_class(key, task)$new()
  }
  for (key in names(mlr3_methods)) {
    for (task in mlr3_methods[[key]]$tasks) {
      mlr3::mlr_learners$add(learner_id(key, task), constructor(key, task))
    }
  }
}

learner_id <- function(key, task) paste0(task, ".coppice_", key)

# R6 gives each method `self`, `private` and `super` when it makes an object.
utils::globalVariables(c("self", "private", "super"))

learner_class <- function(key, task) {
  optional <- list(
    importance = function() {
      found <- importance_without_rows(trained_model(self))
      stats::setNames(found$importance, found$variable)
    },
    selected_features = function() {
      fit <- trained_model(self)
      fit$schema$names[leading_variables(fit)]
    },
    oob_error = function() trained_model(self)$oob_error
  )
  initialize <- function() do.call(super$initialize, learner_fields(private$.key, private$.task))
  parent <- if (task == "classif") quote(mlr3::LearnerClassif) else quote(mlr3::LearnerRegr)
  # R6 keeps `inherit` unevaluated, so it must be an expression that holds anywhere.
  do.call(R6::R6Class, list(
    classname = paste0("Learner", capitalise(task), "Coppice",
                       gsub("(^|_)(.)", "\\U\\2", key, perl = TRUE)),
    inherit = parent, parent_env = topenv(),
    public = c(initialize = initialize,
               optional[intersect(names(optional), mlr3_methods[[key]]$properties)]),
    private = list(
      .key = key, .task = task,
      .train = function(task) train_learner(self, private$.key, task, private$.get_weights(task)),
      .predict = function(task) predict_learner(self, task$data(cols = task$feature_names))
    )
  ))
}

learner_fields <- function(key, task) {
  method <- mlr3_methods[[key]]
  properties <- c("twoclass", "weights", "missings", "new_levels", method$properties)
  extra_types <- switch(key, forest = c("se", "quantiles"), boost = "quantiles")
  list(
    id = learner_id(key, task), label = paste(method$label, "(coppice)"),
    param_set = learner_parameters(method$fitter, task),
    predict_types = c("response", if (task == "classif") "prob" else extra_types),
    feature_types = intersect(
      c("logical", "integer", "numeric", "character", "factor", "ordered", "POSIXct", "Date"),
      mlr3::mlr_reflections$task_feature_types
    ),
    # A regression has no classes, and an older mlr3 knows fewer properties.
    properties = intersect(properties, mlr3::mlr_reflections$learner_properties[[task]]),
    packages = "coppice", man = "coppice::coppice-mlr3"
  )
}

trained_model <- function(learner) {
  learner$model %||% abort("The learner `", learner$id, "` has not been trained.")
}

train_learner <- function(learner, key, task, weights) {
  settings <- learner$param_set$get_values(tags = "train")
  if ("se" %in% learner$predict_types) {
    settings$keep_data <- TRUE
  } else if (learner$predict_type == "quantiles") {
    settings$quantiles <- learner_quantiles(learner)
  }
  formula <- eval(call("~", as.name(task$target_names), quote(.)), globalenv())
  fit_for_framework(mlr3_methods[[key]]$fitter,
                    c(list(formula = formula, data = task$data()), settings), weights)
}

learner_quantiles <- function(learner) {
  if (is.null(learner$quantiles) || is.null(learner$quantile_response)) {
    abort("To predict quantiles, set the learner's `$quantiles` and `$quantile_response`.")
  }
  learner$quantiles
}

predict_learner <- function(learner, newdata) {
  fit <- learner$model
  if (learner$predict_type != "quantiles" && !is.null(fit$schema[["quantiles"]])) {
    abort("The learner was trained for quantiles. Train it again to predict the mean.")
  }
  threads <- learner$param_set$values$threads
  response <- function() point_predictions(fit, newdata, threads = threads)
  switch(learner$predict_type,
    response = list(response = response()),
    # Left to itself, mlr3 would break ties between classes at random.
    prob = list(response = response(), prob = numeric_predictions(fit, newdata, threads = threads)),
    se = list(response = response(), se = predict(fit, newdata, type = "se", threads = threads)),
    quantiles = list(quantiles = predict_learner_quantiles(learner, newdata, threads))
  )
}

predict_learner_quantiles <- function(learner, newdata, threads) {
  fit <- learner$model
  wanted <- learner_quantiles(learner)
  values <- if ("se" %in% learner$predict_types) {
    predict(fit, newdata, type = "quantile", quantiles = wanted, threads = threads)
  } else if (isTRUE(all.equal(fit$schema$quantiles, wanted))) {
    predict(fit, newdata, threads = threads)
  } else {
    abort("The learner was not trained for these quantiles. Train it again.")
  }
  structure(unname(as.matrix(values)), probs = wanted, response = learner$quantile_response)
}
