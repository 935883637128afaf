# What a script written for randomForest or ranger is told, where coppice spells something
# otherwise.

fitting_advice <- c(
  importance = "call `variable_importance()` on the forest",
  localImp = "call `shap_values()` on the forest",
  local.importance = "call `shap_values()` on the forest",
  nPerm = "call `variable_importance()` on the forest",
  scale.permutation.importance = "`variable_importance()` gives each one's `std_error`",
  proximity = "call `proximity()` on the forest",
  oob.prox = "call `proximity()` on the forest",
  keep.inbag = "call `in_bag_counts()` on the forest",
  xtest = "call `assess()` or `predict()` on the test rows",
  ytest = "call `assess()` on the test rows",
  cutoff = "set `classwt`, or compare the probabilities from `predict()` with your cutoffs",
  keep.forest = "the trees are always kept, so leave it out",
  write.forest = "the trees are always kept, so leave it out",
  do.trace = "`oob_errors` has the error after each tree",
  norm.votes = "`predict()` gives shares with `type = \"prob\"`",
  corr.bias = "`boosted_trees()` has less of that bias",
  num.trees = "write `ntree`",
  min.node.size = "write `nodesize`",
  min.bucket = "write `minbucket`",
  max.depth = "write `maxdepth`",
  sample.fraction = "write `sampsize`, as a number of rows",
  case.weights = "write `weights`",
  class.weights = "write `classwt`",
  num.threads = "write `threads`",
  splitrule = "write `cuts = \"random\"` for extra trees, or `method = \"poisson\"` for counts",
  num.random.splits = "write `cuts = \"random\"`, which tries one cut of each predictor",
  probability = "any forest of classes gives them, with `predict(type = \"prob\")`",
  classification = "write `method = \"class\"`, or make the response a factor",
  quantreg = "any forest of numbers gives them, with `predict(type = \"quantile\")`",
  respect.unordered.factors = "factors are always split into subsets of levels, so leave it out",
  dependent.variable.name = "write a `formula`, such as `y ~ .`, or give `x` and `y`",
  status.variable.name = "write the `formula` as `Surv(time, status) ~ .`",
  time.interest = "give `times` to `predict()`",
  seed = "call `set.seed()` first",
  verbose = "a progress bar shows by itself in an interactive session, so leave it out",
  oob.error = "the forest always has its `oob_error`, so leave it out",
  save.memory = "leave it out",
  node.stats = "call `tree_nodes()` on a `forest_tree()`"
)

predict_advice <- c(
  predict.all = "write `type = \"trees\"`",
  nodes = "write `type = \"node\"`",
  proximity = "call `proximity()` on the forest and the rows",
  norm.votes = "`type = \"prob\"` gives the shares of the votes",
  cutoff = "compare the probabilities of `type = \"prob\"` with your cutoffs",
  num.trees = "`type = \"trees\"` gives each tree's prediction",
  se.method = "write only `type = \"se\"`",
  what = "write `type = \"quantile\"` with `quantiles`, or `type = \"interval\"`",
  num.threads = "write `threads`"
)

ported_types <- c(vote = "prob", votes = "prob", terminalNodes = "node", quantiles = "quantile")

new_rows_advice <- paste(" New rows go in `newdata`. The result is then the predictions",
                         "themselves, with no `$predictions` to take out.")

# Stops with the `advice` for any argument in `...` that has some. Scripts may shorten the names, as
# in `prox`.
check_ported_dots <- function(advice, ...) {
  given <- names(substitute(list(...)))[-1L]
  found <- pmatch(given, names(advice))
  first <- which(!is.na(found))[1L]
  if (!is.na(first)) {
    abort_argument(given[first], "is not an argument in coppice: ", advice[[found[first]]], ".")
  }
  check_dots_empty(...)
}

check_ported_type <- function(type) {
  if (isTRUE(type %in% names(ported_types))) {
    abort_argument("type", "cannot be \"", type, "\" in coppice: write `type = \"",
                   ported_types[[type]], "\"`.")
  }
}

# Fields whose value is at hand, as functions of the forest.
ported_fields <- list(
  predicted = function(fit) predict(fit),
  predictions = function(fit) predict(fit),
  prediction.error = function(fit) fit$oob_error,
  oob.times = function(fit) fit$oob_times,
  num.trees = function(fit) fit$ntree,
  num.samples = function(fit) nobs(fit),
  num.independent.variables = function(fit) length(fit$schema$names),
  min.node.size = function(fit) fit$control$nodesize,
  max.depth = function(fit) fit$control$maxdepth,
  replace = function(fit) fit$sampling$replace,
  dependent.variable.name = function(fit) term_label(fit$schema$response),
  votes = function(fit) predict(fit, type = "prob"),
  classes = function(fit) fit$schema$classes,
  confusion.matrix = function(fit) fit$confusion[, fit$schema$classes, drop = FALSE],
  unique.death.times = function(fit) fit$event_times
)

field_advice <- c(
  importance = "call `variable_importance()` on the forest",
  importanceSD = "call `variable_importance()`, which gives each one's `std_error`",
  variable.importance = "call `variable_importance()` on the forest",
  variable.importance.local = "call `shap_values()` on the forest",
  localImportance = "call `shap_values()` on the forest",
  proximity = "call `proximity()` on the forest",
  inbag = "call `in_bag_counts()` on the forest",
  inbag.counts = "call `in_bag_counts()` on the forest",
  mse = "`$oob_errors` has the error after each tree, and `$oob_error` the last",
  err.rate = "`$oob_errors` has the error after each tree, and `$confusion` that of each class",
  rsq = "call `assess()` on the forest, and take its `$r_squared`",
  r.squared = "call `assess()` on the forest, and take its `$r_squared`",
  test = "call `assess()` or `predict()` on the test rows",
  forest = "call `forest_tree()` for any of its trees",
  survival = "call `predict()` with `type = \"survival\"`",
  chf = "call `predict()` with `type = \"survival\"`, and take minus its logarithm",
  terms = "call `formula()` on the forest",
  coefs = "`boosted_trees()` needs no correction of bias",
  splitrule = "`print()` names the kind of forest",
  importance.mode = "`variable_importance()` takes the `type`",
  type = "`print()` names the kind of forest",
  treetype = "`print()` names the kind of forest"
)

# Without this, a script that read another package's field would silently go on with NULL.
#' @export
`$.coppice_forest` <- function(x, name) {
  value <- .subset2(x, name)
  if (!is.null(value)) {
    return(value)
  }
  ported <- c(names(ported_fields), names(field_advice))
  # Those packages' examples shorten names, as in `$prox`.
  found <- ported[if (nchar(name) > 3L) pmatch(name, ported) else match(name, ported)]
  if (is.na(found) || name == "confusion") {
    return(.subset2(x, name, exact = FALSE))
  }
  value <- if (found %in% names(ported_fields)) ported_fields[[found]](x)
  value %||% abort("A coppice forest has no `$", name, "`",
                   if (found %in% names(field_advice)) {
                     paste(":", field_advice[[found]])
                   } else {
                     " for this kind of response"
                   }, ".", class = "coppice_error_model")
}

# What those packages' own generics say of a coppice forest, if they are loaded.
refusal <- function(ours) {
  force(ours)
  function(x, ...) abort("For a coppice forest, call ", ours, ".", class = "coppice_error_model")
}

#' @rawNamespace S3method(randomForest::importance, coppice_forest, refuse_importance)
#' @rawNamespace S3method(ranger::importance, coppice_forest, refuse_importance)
refuse_importance <- refusal("`variable_importance()`")

#' @rawNamespace S3method(randomForest::partialPlot, coppice_forest, refuse_partial_plot)
refuse_partial_plot <- refusal("`plot(partial_dependence())`")

#' @rawNamespace S3method(randomForest::grow, coppice_forest, refuse_grow)
refuse_grow <- refusal("`add_trees()`")

#' @rawNamespace S3method(randomForest::outlier, coppice_forest, refuse_outlier)
refuse_outlier <- refusal("`outlier_scores(proximity())`")

#' @rawNamespace S3method(randomForest::margin, coppice_forest, refuse_predictions)
#' @rawNamespace S3method(ranger::predictions, coppice_forest, refuse_predictions)
refuse_predictions <- refusal("`predict()`, which gives the out-of-bag predictions")
