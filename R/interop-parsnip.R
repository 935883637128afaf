#' The engine for tidymodels
#'
#' Once coppice is loaded, three of parsnip's models have the engine
#' `"coppice"`, for regression and classification and with case weights. Factors
#' and missing values reach them as they are. Other arguments go in
#' `set_engine()`.
#'
#' | parsnip | coppice | Arguments |
#' | --- | --- | --- |
#' | `decision_tree()` | [cart()] | `cp`, `maxdepth`, `minsplit` |
#' | `rand_forest()` | [random_forest()] | `mtry`, `ntree`, `nodesize` |
#' | `mars()` | [mars_splines()] | `nprune`, `degree`, `pmethod` |
#'
#' parsnip calls these `cost_complexity`, `tree_depth` and `min_n`; `mtry`,
#' `trees` and `min_n`; and `num_terms`, `prod_degree` and `prune_method`. A tree
#' is grown with `xval = 0`, since tidymodels does its own resampling.
#'
#' @param ... Arguments of [mars_splines()].
#' @param glm Ignored. parsnip adds it to every `mars()` for classes.
#' @return `parsnip_mars()`, which is only for parsnip to call, returns what
#'   [mars_splines()] does.
#' @seealso [caret_model()]
#' @examplesIf requireNamespace("parsnip", quietly = TRUE)
#' \donttest{
#' model <- parsnip::decision_tree("regression", "coppice", tree_depth = 2)
#' parsnip::fit(model, ozone ~ ., ozone)
#' }
#' @name coppice-tidymodels
NULL

#' @rdname coppice-tidymodels
#' @export
parsnip_mars <- function(..., glm = NULL) {
  call <- sys.call()
  call$glm <- NULL
  call[[1L]] <- quote(coppice::mars_splines)
  eval(call, parent.frame())
}

# Loading parsnip takes seconds, so the engine waits until the user does.
.onLoad <- function(libname, pkgname) {
  setHook(packageEvent("parsnip", "onLoad"), register_engines)
  if (isNamespaceLoaded("parsnip")) register_engines()
}

parsnip_engines <- list(
  decision_tree = list(
    fun = "cart", defaults = list(xval = 0L),
    arguments = c(cost_complexity = "cp", tree_depth = "maxdepth",
                  min_n = "minsplit")
  ),
  rand_forest = list(
    fun = "random_forest", defaults = list(),
    arguments = c(mtry = "mtry", trees = "ntree", min_n = "nodesize")
  ),
  mars = list(
    fun = "parsnip_mars", defaults = list(),
    arguments = c(num_terms = "nprune", prod_degree = "degree",
                  prune_method = "pmethod")
  )
)

register_engines <- function(...) {
  for (model in names(parsnip_engines)) {
    if ("coppice" %in% parsnip::get_from_env(model)$engine) next
    engine <- parsnip_engines[[model]]
    register_mode(model, "regression", engine)
    register_mode(model, "classification", engine)
    for (name in names(engine$arguments)) {
      parsnip::set_model_arg(model, "coppice", name, engine$arguments[[name]],
                             tuning_parameter(name), has_submodel = FALSE)
    }
  }
}

# How tune finds the values to try, where dials' own do not suit.
tuning_parameter <- function(name) {
  switch(name,
    num_terms = list(pkg = "dials", fun = name, range = c(2L, 21L)),
    prune_method = list(pkg = "dials", fun = name, values = mars_pmethods),
    list(pkg = "dials", fun = name)
  )
}

register_mode <- function(model, mode, engine) {
  parsnip::set_model_engine(model, mode, "coppice")
  parsnip::set_dependency(model, "coppice", "coppice", mode)
  parsnip::set_fit(model, mode, "coppice", list(
    interface = "formula", protect = c("formula", "data", "weights"),
    func = c(pkg = "coppice", fun = engine$fun), defaults = engine$defaults
  ))
  parsnip::set_encoding(model, mode, "coppice", list(
    predictor_indicators = "none", compute_intercept = FALSE,
    remove_intercept = FALSE, allow_sparse_x = FALSE
  ))
  types <- if (mode == "regression") "numeric" else c("class", "prob")
  for (type in c(types, "raw")) {
    parsnip::set_pred(model, mode, "coppice", type, list(
      pre = NULL, func = c(fun = "predict"),
      post = switch(type, raw = NULL, prob = as_probabilities, without_names),
      args = c(list(object = quote(object$fit), newdata = quote(new_data)),
               if (type %in% c("class", "prob")) list(type = type))
    ))
  }
}

as_probabilities <- function(prediction, object) {
  as_tidy_table(as.data.frame(`rownames<-`(prediction, NULL)))
}

without_names <- function(prediction, object) unname(prediction)
