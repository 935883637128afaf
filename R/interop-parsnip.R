#' The engines for tidymodels
#'
#' Once coppice is loaded, four of parsnip's models have the engine `"coppice"`. Factors and missing
#' values reach them as they are. Importance weights become `weights`, and frequency weights become
#' `counts`. Any other argument of the fitting function goes in `set_engine()`.
#'
#' @section Models:
#' | parsnip | Engine | coppice | Modes beside regression and classification |
#' | --- | --- | --- | --- |
#' | `decision_tree()` | `"coppice"` | [cart()] | censored regression |
#' | | `"coppice_inference"` | [inference_tree()] | censored regression |
#' | | `"coppice_optimal"` | [optimal_tree()] | |
#' | `rand_forest()` | `"coppice"` | [random_forest()] | censored and quantile regression |
#' | `boost_tree()` | `"coppice"` | [boosted_trees()] | censored and quantile regression |
#' | `mars()` | `"coppice"` | [mars_splines()] | |
#'
#' [cart()] grows its tree with `xval = 0`, since tidymodels does its own resampling. Without
#' `trees`, `boost_tree()` lets the data choose the number of rounds.
#'
#' @section Arguments:
#' | parsnip | coppice |
#' | --- | --- |
#' | `cost_complexity` | `cp` |
#' | `tree_depth` | `maxdepth` |
#' | `min_n` | `minsplit`; `nodesize` in a forest; `minbucket` in boosting and optimal trees |
#' | `mtry`, `trees` | `mtry`, `ntree` |
#' | `learn_rate`, `sample_size` | `learning_rate`, `subsample` |
#' | `num_terms`, `prod_degree`, `prune_method` | `nprune`, `degree`, `pmethod` |
#'
#' An argument that has no counterpart is an error. Those are `loss_reduction` and `stop_iter` in
#' boosting, and `cost_complexity` in an inference tree.
#'
#' These arguments of `set_engine()` have dials parameters, so `tune()` can choose their values:
#'
#' * [cart()]: `minbucket` and `maxleaves`.
#' * [inference_tree()]: `alpha` and `minbucket`.
#' * [random_forest()]: `minbucket`, `maxdepth`, `maxnodes` and `cuts`.
#' * [boosted_trees()]: `maxnodes`, `l2`, `bins` and `cuts`.
#' * [mars_splines()]: `nk` and `penalty`.
#'
#' @section Predictions:
#' A forest for regression also has the types `"pred_int"` and `"quantile"`, which are the
#' calibrated ones of [predict.coppice_forest()]. Its `"conf_int"` is a normal interval from the
#' standard error, and so leaves out the forest's bias. These need the training rows, so such a
#' forest is grown with `keep_data = TRUE`.
#'
#' Censored regression has the types `"survival"` and `"time"`. The time is the area under the
#' survival curve up to the last event in the training rows. That is the restricted mean, which
#' unlike the median is never missing. Boosting also has `"linear_pred"`, the logarithm of the risk.
#' As elsewhere in tidymodels, its sign is turned so that it rises with the time, unless
#' `increasing = FALSE`.
#'
#' `parsnip::multi_predict()` gives a boosted model's predictions after each of several numbers of
#' `trees`, so tune fits it once for all of them. For censored regression that needs the training
#' table, which the model therefore keeps.
#'
#' @param formula,data,weights As parsnip gives them.
#' @param ... Other arguments of the fitting function.
#' @param fitter The name of the fitting function.
#' @param glm Ignored. parsnip adds it to every `mars()` for classes.
#' @return `parsnip_fit()` and `parsnip_mars()`, which are only for parsnip to call, return what the
#'   fitting function does.
#' @seealso [coppice-mlr3], [caret_model()], and `vignette("ecosystem")`
#' @examplesIf requireNamespace("parsnip", quietly = TRUE)
#' \donttest{
#' model <- parsnip::decision_tree("regression", "coppice", tree_depth = 2)
#' parsnip::fit(model, ozone ~ ., ozone)
#' }
#' @name coppice-tidymodels
NULL

#' @rdname coppice-tidymodels
#' @export
parsnip_fit <- function(formula, data = NULL, weights = NULL, ..., fitter) {
  fitter <- check_choice(if (!missing(fitter)) fitter, names(parsnip_engines()), "fitter")
  fit_for_parsnip(fitter, formula, data, weights, sys.call(), parent.frame())
}

#' @rdname coppice-tidymodels
#' @export
parsnip_mars <- function(formula, data = NULL, weights = NULL, ..., glm = NULL) {
  fit_for_parsnip("mars_splines", formula, data, weights, sys.call(), parent.frame())
}

# `call` is the one that parsnip made from the frame `caller`. The settings are read from it.
fit_for_parsnip <- function(name, formula, data, weights, call, caller) {
  formula <- check_formula(formula, caller)
  source <- with_outcome_name(formula, data, caller)
  # parsnip limits a forest's sizes by a table of predictors `x`, which version 1.4 does not make
  # for a formula.
  x <- data[without(names(data), all.vars(formula[[2L]]))]
  call[[1L]] <- function(formula, data, weights, ..., fitter, glm) list(...)
  settings <- eval(call, list(x = x), caller)
  for (refused in intersect(names(settings), parsnip_engines()[[name]]$refused)) {
    abort_argument(refused, "has no counterpart in `", name, "()`.")
  }
  if (is_number(settings[["mtry"]])) settings$mtry <- parsnip::min_cols(settings$mtry, x)
  # parsnip strips the class from case weights, but makes integers of frequencies alone.
  if (is.integer(weights)) settings$counts <- weights
  fit <- fit_for_framework(name, c(source, settings), if (!is.integer(weights)) weights)
  if (!is.null(fit[["baseline"]])) fit$parsnip_data <- source$data
  fit
}

# A workflow hands parsnip the response apart from the predictors. parsnip then calls it `..y`, and
# keeps its real name as `y_var` in the frame from which it fits.
with_outcome_name <- function(formula, data, frame) {
  while (!exists("y_var", frame, inherits = FALSE) && !identical(frame, topenv(frame))) {
    frame <- parent.env(frame)
  }
  is_parsnips <- !identical(frame, topenv(frame)) && is.name(formula[[2L]])
  if (is_parsnips) {
    is_response <- names(data) == as.character(formula[[2L]])
    name <- utils::tail(make.unique(c(names(data)[!is_response], c(frame$y_var, "y")[1L])), 1L)
    names(data)[is_response] <- name
    formula[[2L]] <- as.name(name)
  }
  list(formula = formula, data = data)
}

# How tune finds the values to try: a function of dials, and any arguments for it.
dial <- function(fun, ...) list(pkg = "dials", fun = fun, ...)

leaf_size_dial <- dial("min_n", range = c(1L, 20L))
cuts_dial <- dial("splitting_rule", values = c("best", "random"))

# For each fitting function:
#   model, engine   its place in parsnip
#   modes           those beside regression and classification, each with its own `defaults`
#   arguments       our names for parsnip's arguments
#   refused         parsnip's other arguments, which it would otherwise drop without a word
#   dials           for the function's own arguments, and for parsnip's where dials' own do not suit
parsnip_engines <- function() {
  list(
    cart = list(
      model = "decision_tree", engine = "coppice", modes = "censored regression",
      arguments = c(cost_complexity = "cp", tree_depth = "maxdepth", min_n = "minsplit"),
      dials = list(minbucket = leaf_size_dial, maxleaves = dial("num_leaves", range = c(2L, 50L)))
    ),
    inference_tree = list(
      model = "decision_tree", engine = "coppice_inference", modes = "censored regression",
      arguments = c(tree_depth = "maxdepth", min_n = "minsplit"), refused = "cost_complexity",
      dials = list(alpha = dial("significance_threshold", range = c(-3, -0.3)),
                   minbucket = leaf_size_dial)
    ),
    optimal_tree = list(
      model = "decision_tree", engine = "coppice_optimal",
      arguments = c(cost_complexity = "cp", tree_depth = "maxdepth", min_n = "minbucket"),
      dials = list(tree_depth = dial("tree_depth", range = c(1L, 3L)), min_n = leaf_size_dial)
    ),
    random_forest = list(
      model = "rand_forest", engine = "coppice",
      modes = c("censored regression", "quantile regression"),
      arguments = c(mtry = "mtry", trees = "ntree", min_n = "nodesize"),
      dials = list(minbucket = leaf_size_dial, maxdepth = dial("tree_depth", range = c(2L, 30L)),
                   maxnodes = dial("num_leaves", range = c(4L, 1000L)), cuts = cuts_dial)
    ),
    boosted_trees = list(
      model = "boost_tree", engine = "coppice",
      modes = c("censored regression", "quantile regression"),
      arguments = c(mtry = "mtry", trees = "ntree", min_n = "minbucket", tree_depth = "maxdepth",
                    learn_rate = "learning_rate", sample_size = "subsample"),
      refused = c("loss_reduction", "stop_iter"),
      dials = list(learn_rate = dial("learn_rate", range = c(-2.5, -0.5)),
                   sample_size = dial("sample_prop", range = c(0.5, 1)),
                   maxnodes = dial("num_leaves", range = c(2L, 64L)),
                   l2 = dial("penalty_L2", range = c(-2, 2)),
                   bins = dial("num_breaks", range = c(8L, 255L)), cuts = cuts_dial)
    ),
    mars_splines = list(
      model = "mars", engine = "coppice",
      arguments = c(num_terms = "nprune", prod_degree = "degree", prune_method = "pmethod"),
      dials = list(num_terms = dial("num_terms", range = c(2L, 21L)),
                   prune_method = dial("prune_method", values = mars_pmethods),
                   nk = dial("max_num_terms", range = c(11L, 101L)),
                   penalty = dial("penalty", range = c(-0.5, 1)))
    )
  )
}

# The arguments that parsnip adds to a call, unless the user has set them.
parsnip_defaults <- function(name, mode) {
  c(if (name != "mars_splines") list(fitter = name), switch(name,
    cart = list(xval = 0L),
    random_forest = if (mode %in% c("regression", "quantile regression")) list(keep_data = TRUE),
    boosted_trees = if (mode == "quantile regression") list(quantiles = quote(quantile_levels))
  ), list())
}

register_engines <- function(...) {
  for (name in names(parsnip_engines())) {
    entry <- parsnip_engines()[[name]]
    if (entry$engine %in% parsnip::get_from_env(entry$model)$engine) next
    for (mode in c("regression", "classification", entry$modes)) register_mode(name, entry, mode)
    register_arguments(entry)
  }
}

register_arguments <- function(entry) {
  own <- without(names(entry$dials), names(entry$arguments))
  # parsnip 1.4 drops from set_engine() whatever is registered as an engine's name for an argument.
  # So the function's own arguments are registered under names that no call uses.
  originals <- c(entry$arguments, stats::setNames(nm = entry$refused),
                 stats::setNames(sprintf("engine's %s", own), own))
  for (name in names(originals)) {
    parsnip::set_model_arg(entry$model, entry$engine, name, originals[[name]],
                           entry$dials[[name]] %||% dial(name),
                           has_submodel = entry$model == "boost_tree" && name == "trees")
  }
}

register_mode <- function(name, entry, mode) {
  model <- entry$model
  engine <- entry$engine
  parsnip::set_model_mode(model, mode)
  parsnip::set_model_engine(model, mode, engine)
  parsnip::set_dependency(model, engine, "coppice", mode)
  parsnip::set_fit(model, mode, engine, list(
    interface = "formula", protect = c("formula", "data", "weights"),
    func = c(pkg = "coppice", fun = if (model == "mars") "parsnip_mars" else "parsnip_fit"),
    defaults = parsnip_defaults(name, mode)
  ))
  parsnip::set_encoding(model, mode, engine, list(
    predictor_indicators = "none", compute_intercept = FALSE,
    remove_intercept = FALSE, allow_sparse_x = FALSE
  ))
  predictions <- parsnip_predictions(name, mode)
  for (type in names(predictions)) parsnip::set_pred(model, mode, engine, type, predictions[[type]])
}
