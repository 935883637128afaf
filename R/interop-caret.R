#' Models for caret
#'
#' Gives the `method` with which `caret::train()` tunes the `cp` of [cart()] or
#' the `mtry` of [random_forest()]. Further arguments of `train()`, and its
#' `weights`, go to that function.
#'
#' Give `train()` its `x` and `y`. With a formula, caret turns factors into
#' indicators and refuses missing values, and trees need neither.
#'
#' @param name `"cart"` or `"random_forest"`.
#' @return A list, as caret defines a model.
#' @seealso [coppice-tidymodels]
#' @examplesIf requireNamespace("caret", quietly = TRUE)
#' \donttest{
#' caret::train(iris[1:4], iris$Species, method = caret_model("cart"),
#'              trControl = caret::trainControl("cv", number = 3))
#' }
#' @export
caret_model <- function(name) {
  name <- check_choice(name, c("cart", "random_forest"))
  own <- if (name == "cart") caret_tree() else caret_forest()
  c(own, list(
    library = "coppice", type = c("Classification", "Regression"),
    predict = function(modelFit, newdata, submodels = NULL) {
      type <- if ("class" %in% outcome_of(check_model(modelFit))$types) "class"
      each_submodel(modelFit, submodels, function(fit) {
        unname(predict(fit, newdata, type = type))
      })
    },
    prob = function(modelFit, newdata, submodels = NULL) {
      each_submodel(modelFit, submodels, function(fit) {
        as.data.frame(predict(fit, newdata, type = "prob"))
      })
    },
    varImp = function(object, ...) {
      found <- importance_without_rows(object, ...)
      data.frame(Overall = found$importance, row.names = found$variable)
    },
    levels = function(x) x$schema$classes
  ))
}

each_submodel <- function(fit, submodels, use) {
  if (is.null(submodels)) {
    return(use(fit))
  }
  c(list(use(fit)), lapply(submodels$cp, function(cp) use(prune(fit, cp = cp))))
}

caret_tree <- function() {
  grow <- function(x, y, wts, cp, ..., xval = 0L) {
    source <- source_from_xy(x, y)
    # By value, so that no column can be mistaken for the weights.
    do.call(cart, list(source$formula, source$data, weights = wts, cp = cp,
                       xval = xval, ...))
  }
  list(
    label = "CART (coppice)",
    parameters = data.frame(parameter = "cp", class = "numeric",
                            label = "Complexity"),
    grid = function(x, y, len, search = "grid") {
      steps <- unname(grow(x, y, NULL, cp = 0)$cptable[, "CP"])
      # The first step is the root alone, and the others lie between two.
      cp <- if (length(steps) > 1L) sqrt(steps[-1L] * steps[-length(steps)]) else 0
      data.frame(cp = values_to_try(cp, len, search))
    },
    # One tree, grown at the least cp, is pruned for all the others.
    loop = function(grid) {
      grid <- grid[order(grid$cp), , drop = FALSE]
      list(loop = grid[1L, , drop = FALSE],
           submodels = list(grid[-1L, , drop = FALSE]))
    },
    fit = function(x, y, wts, param, lev, last, classProbs, ...) {
      grow(x, y, wts, param$cp, ...)
    },
    sort = function(x) x[order(-x$cp), , drop = FALSE]
  )
}

caret_forest <- function() {
  list(
    label = "Random forest (coppice)",
    parameters = data.frame(parameter = "mtry", class = "numeric",
                            label = "Predictors tried at a node"),
    grid = function(x, y, len, search = "grid") {
      data.frame(mtry = values_to_try(seq_len(ncol(x)), len, search))
    },
    fit = function(x, y, wts, param, lev, last, classProbs, ...) {
      do.call(random_forest, list(x = x, y = y, weights = wts,
                                  mtry = param$mtry, ...))
    },
    sort = function(x) x[order(x$mtry), , drop = FALSE]
  )
}

# Up to `n` of the values: at random, or with more of them near the start.
values_to_try <- function(values, n, search) {
  n <- min(n, length(values))
  if (search == "random") {
    return(values[sample.int(length(values), n)])
  }
  places <- if (n == 1L) sqrt(length(values)) else length(values)^(0:(n - 1) / (n - 1))
  values[pmax(round(places), seq_len(n))]
}
