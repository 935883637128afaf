#' Models for caret
#'
#' Gives the `method` with which `caret::train()` tunes a model. Further arguments of `train()`, and
#' its `weights`, go to the fitting function.
#'
#' | `name` | What caret tunes | One fit serves |
#' | --- | --- | --- |
#' | `"cart"` | `cp` | every `cp` |
#' | `"random_forest"` | `mtry` | |
#' | `"boosted_trees"` | `ntree`, `maxnodes`, `learning_rate`, `minbucket` | every `ntree` |
#' | `"inference_tree"` | `alpha` | |
#' | `"optimal_tree"` | `maxdepth` | |
#'
#' A forest can be tuned without resampling, by `caret::trainControl(method = "oob")`. For `"cart"`,
#' `train()` takes a `control` from [cart_control()] or from rpart. Its `cp` gives way to the one
#' that is being tried, and its `xval` to 0, since caret does its own resampling.
#'
#' Give `train()` its `x` and `y`. With a formula, caret turns factors into
#' indicators and refuses missing values, and trees need neither.
#'
#' @param name The name of a fitting function, from the table below.
#' @return A list, as caret defines a model.
#' @seealso [coppice-tidymodels], [coppice-mlr3]
#' @examplesIf requireNamespace("caret", quietly = TRUE)
#' \donttest{
#' caret::train(iris[1:4], iris$Species, method = caret_model("cart"),
#'              trControl = caret::trainControl("cv", number = 3))
#' }
#' @export
caret_model <- function(name) {
  models <- list(cart = caret_tree, random_forest = caret_forest, boosted_trees = caret_boosting,
                 inference_tree = caret_inference, optimal_tree = caret_optimal)
  name <- check_choice(name, names(models))
  own <- models[[name]]()
  utils::modifyList(list(
    library = "coppice", type = c("Classification", "Regression"),
    fit = function(x, y, wts, param, lev, last, classProbs, ...) {
      fit_for_caret(name, x, y, wts, c(as.list(param), list(...)))
    },
    predict = function(modelFit, newdata, submodels = NULL) {
      each_submodel(modelFit, submodels, own$submodel, function(fit) {
        point_predictions(fit, newdata)
      })
    },
    prob = function(modelFit, newdata, submodels = NULL) {
      each_submodel(modelFit, submodels, own$submodel, function(fit) {
        as.data.frame(predict(fit, newdata, type = "prob"))
      })
    },
    varImp = function(object, ...) {
      found <- importance_without_rows(object, ...)
      data.frame(Overall = found$importance, row.names = found$variable)
    },
    levels = function(x) x$schema$classes
  ), own[names(own) != "submodel"])
}

# The ensembles take a matrix as it is, and so keep a sparse one sparse. Their `x` is NULL by
# default. cart() has an `x` too, but that is a flag.
fit_for_caret <- function(name, x, y, weights, settings) {
  takes_xy <- is.null(formals(name)$x) && "x" %in% names(formals(name))
  source <- if (takes_xy) list(x = x, y = y) else source_from_xy(x, y)
  fit_for_framework(name, c(source, settings), weights)
}

# `derive(fit, value)` makes the model for each value in the one column of `submodels`.
each_submodel <- function(fit, submodels, derive, use) {
  if (is.null(submodels)) {
    return(use(fit))
  }
  c(list(use(fit)), lapply(submodels[[1L]], function(value) use(derive(fit, value))))
}

# What caret calls a loop: for each combination of the other settings, the one fit that is made, and
# the values of `name` that are derived from it. `pick` finds the value to fit.
submodel_loop <- function(grid, name, pick) {
  others <- do.call(paste, c(list(character(nrow(grid))), grid[names(grid) != name]))
  groups <- unname(split(seq_len(nrow(grid)), others))
  fitted <- vapply(groups, function(rows) rows[pick(grid[[name]][rows])], 0L)
  list(loop = grid[fitted, , drop = FALSE],
       submodels = lapply(groups, function(rows) grid[without(rows, fitted), name, drop = FALSE]))
}

# From the settings' labels, named by the settings.
caret_parameters <- function(...) {
  labels <- c(...)
  data.frame(parameter = names(labels), class = "numeric", label = unname(labels))
}

caret_tree <- function() {
  grow <- function(x, y, wts, cp, ..., control = NULL, xval = 0L) {
    if (is.list(control)) control[c("cp", "xval")] <- NULL
    fit_for_caret("cart", x, y, wts, list(control = control, cp = cp, xval = xval, ...))
  }
  list(
    label = "CART (coppice)",
    parameters = caret_parameters(cp = "Complexity"),
    grid = function(x, y, len, search = "grid") {
      steps <- unname(grow(x, y, NULL, cp = 0)$cptable[, "CP"])
      # The first step is the root alone, and the others lie between two.
      cp <- if (length(steps) > 1L) sqrt(steps[-1L] * steps[-length(steps)]) else 0
      data.frame(cp = values_to_try(cp, len, search))
    },
    loop = function(grid) submodel_loop(grid, "cp", which.min),
    submodel = function(fit, cp) prune(fit, cp = cp),
    fit = function(x, y, wts, param, lev, last, classProbs, ...) {
      grow(x, y, wts, param$cp, ...)
    },
    sort = function(x) x[order(-x$cp), , drop = FALSE]
  )
}

caret_forest <- function() {
  list(
    label = "Random forest (coppice)",
    parameters = caret_parameters(mtry = "Predictors tried at a node"),
    grid = function(x, y, len, search = "grid") {
      data.frame(mtry = values_to_try(seq_len(ncol(x)), len, search))
    },
    # caret's own figures, so that they can be compared with those from resampling.
    oob = function(x) {
      predictions <- out_of_bag_predictions(x)
      caret::postResample(predictions$predicted, predictions$observed)
    },
    sort = function(x) x[order(x$mtry), , drop = FALSE]
  )
}

caret_boosting <- function() {
  list(
    label = "Gradient boosting (coppice)",
    parameters = caret_parameters(ntree = "Rounds", maxnodes = "Most leaves in a tree",
                                  learning_rate = "Learning rate",
                                  minbucket = "Fewest rows in a leaf"),
    grid = function(x, y, len, search = "grid") {
      if (search == "random") {
        return(data.frame(ntree = sample(20:1000, len, TRUE), maxnodes = sample(2:64, len, TRUE),
                          learning_rate = 10^stats::runif(len, -2, -0.5),
                          minbucket = sample(20L, len, TRUE)))
      }
      expand.grid(ntree = 50 * seq_len(len), maxnodes = 2^seq_len(min(len, 8L)),
                  learning_rate = 0.1, minbucket = 5)
    },
    loop = function(grid) submodel_loop(grid, "ntree", which.max),
    submodel = first_rounds,
    sort = function(x) x[order(x$ntree, x$maxnodes, x$learning_rate, -x$minbucket), , drop = FALSE]
  )
}

caret_inference <- function() {
  list(
    label = "Conditional inference tree (coppice)",
    parameters = caret_parameters(alpha = "Level of significance"),
    grid = function(x, y, len, search = "grid") {
      levels <- c(0.05, 0.01, 0.1, 0.001, 0.2, 0.005, 0.3, 0.025, 0.5)
      data.frame(alpha = values_to_try(levels, len, search))
    },
    sort = function(x) x[order(x$alpha), , drop = FALSE]
  )
}

caret_optimal <- function() {
  list(
    label = "Optimal tree (coppice)",
    parameters = caret_parameters(maxdepth = "Greatest depth"),
    # Each further level multiplies the time of the search, so a deeper tree must be asked for.
    grid = function(x, y, len, search = "grid") {
      data.frame(maxdepth = values_to_try(1:3, len, search))
    },
    sort = function(x) x[order(x$maxdepth), , drop = FALSE]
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
