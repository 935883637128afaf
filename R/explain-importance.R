#' How much each predictor matters
#'
#' Measures the importance of a model's predictors, and sorts them by it.
#'
#' @section Types:
#' `"permutation"` is the rise in the mean squared error or the error rate when
#' one predictor is shuffled. It suits any model, and is the default unless
#' another is named below.
#'
#' * For a forest and its training rows, each tree is judged on its out-of-bag
#'   rows (Breiman, 2001). The shuffles follow from the forest's own seed. The
#'   standard error is that of the mean over the trees: it tells whether there
#'   are enough trees, and is no test of the predictor.
#' * Otherwise the whole model is judged on `data`, which had best be new, with
#'   shuffles that follow [set.seed()]. The standard error is that of the mean
#'   over the rows.
#'
#' `"impurity"` is the fall in squared error or Gini impurity at the splits on a
#' predictor; for a forest, the mean over its trees. For [cart()] it is rpart's
#' measure, which follows the tree's own criterion and credits surrogates too.
#' It favours predictors with many values. Without `data`, it is the default for
#' single trees that have no models in their leaves.
#'
#' `"terms"` is the fall in R-squared without a predictor's terms. Without
#' `data`, it is the default for [mars_splines()].
#'
#' Correlated predictors stand in for each other, so each may look less
#' important than it would alone.
#'
#' @param fit Any model.
#' @param data For permutation, rows with their response. By default the
#'   training rows, which are found again through the model's call.
#' @param type `"permutation"`, `"impurity"` or `"terms"`.
#' @param by_class Whether to give the permutation importance among the rows of
#'   each class.
#' @param repeats How often each predictor is shuffled, except out of bag.
#' @param x What `variable_importance()` returned.
#' @param most The most predictors to draw.
#' @param ... For `plot()`, arguments of [plot.default()]. Otherwise it must be
#'   empty.
#' @inheritParams assess
#' @return A data frame with a row for each predictor, the most important first:
#'   `variable`, `importance` and, for permutation, `std_error`. With `by_class`
#'   it has those rows for each `class`. Its attributes are the `type`, and the
#'   `measure` in words.
#'
#'   `plot()` draws two standard errors on each side.
#' @references Breiman, L. (2001). Random forests. *Machine Learning*, 45, 5-32.
#' @seealso [partial_dependence()], [shap_values()]
#' @examples
#' set.seed(1)
#' forest <- random_forest(Species ~ ., iris, threads = 2)
#' variable_importance(forest, threads = 2)
#' plot(variable_importance(forest, by_class = TRUE, threads = 2))
#'
#' odd <- seq(1, 111, by = 2)
#' tree <- cart(ozone ~ ., ozone[odd, ])
#' variable_importance(tree)
#' variable_importance(tree, ozone[-odd, ])
#' @export
variable_importance <- function(fit, data = NULL, type = NULL, ...,
                                by_class = FALSE, repeats = 5L, weights = NULL,
                                threads = NULL) {
  check_dots_empty(...)
  check_model(fit)
  if (check_flag(by_class) && is.null(fit$schema$classes)) {
    abort_argument("by_class", "needs a model of classes.")
  }
  weights <- substitute(weights)
  given <- c(data = !is.null(data), by_class = by_class,
             repeats = !missing(repeats), weights = !is.null(weights))
  type <- importance_type(fit, type, names(which(given)))
  repeats <- check_count(repeats, 1, 1e6)
  execution <- new_execution(threads, "Measuring importance")
  found <- switch(type,
    impurity = impurity_importance(fit, execution),
    terms = stored_importance(fit, "Fall in R-squared without its terms"),
    out_of_bag_importance(fit, data, given, parent.frame(), execution) %||%
      shuffled_importance(fit, judged_rows(fit, data, weights, parent.frame()),
                          repeats, execution)
  )
  importance_table(found, fit$schema, type, by_class)
}

# `given` names the arguments that only permutation can use.
importance_type <- function(fit, type, given) {
  own <- if (inherits(fit, "coppice_mars")) {
    "terms"
  } else if (inherits(fit, c("coppice_tree", "coppice_forest")) &&
               !has_leaf_models(fit)) {
    "impurity"
  }
  if (is.null(type)) {
    permutes <- length(given) > 0L || inherits(fit, "coppice_forest")
    return(c(if (!permutes) own, "permutation")[1L])
  }
  type <- check_choice(type, c("permutation", own))
  if (type != "permutation" && length(given) > 0L) {
    abort_argument(given[1L], "is not used with `type = \"", type, "\"`.")
  }
  type
}

# Each kind of importance gives its `measure`, `means` and perhaps
# `standard_errors`: for each predictor over all rows, and then in each class.
importance_table <- function(found, schema, type, by_class) {
  n_predictors <- length(schema$names)
  groups <- if (by_class) seq_along(schema$classes) else 0L
  group <- rep(groups, each = n_predictors)
  variable <- rep(seq_len(n_predictors), length(groups))
  cells <- group * n_predictors + variable
  ranks <- order(group, -found$means[cells])
  pick <- function(x) replace(x, is.nan(x), NA)[cells[ranks]]
  columns <- c(
    if (by_class) list(class = as_classes(group, schema$classes)),
    list(variable = schema$names[variable[ranks]],
         importance = pick(found$means)),
    if (type == "permutation") list(std_error = pick(found$standard_errors))
  )
  structure(new_data_frame(columns), type = type, measure = found$measure,
            class = c("coppice_importance", "data.frame"))
}

stored_importance <- function(fit, measure) {
  stored <- fit[["variable.importance"]]
  places <- match(names(stored), fit$schema$names)
  if (anyNA(places) || length(places) != length(stored) ||
        length(stored) > 0L && !is.numeric(stored)) {
    abort_damaged("variable.importance")
  }
  list(means = replace(numeric(length(fit$schema$names)), places, stored),
       measure = measure)
}

impurity_importance <- function(fit, execution) {
  if (inherits(fit, "coppice_cart")) {
    return(stored_importance(fit, "Improvement as a split or a surrogate"))
  }
  schema <- fit$schema
  means <- if (inherits(fit, "coppice_forest")) {
    cpp_impurity_importance(as_ensemble(fit), empty_table(schema),
                            execution)
  } else {
    impurity_falls(node_table(fit), length(schema$names))
  }
  impurity <- if (is.null(schema$classes)) "squared error" else "Gini impurity"
  list(means = means, measure = paste("Fall in", impurity))
}

# Both impurities fall by the children's squared distances from their parent.
impurity_falls <- function(nodes, n_predictors) {
  outputs <- as.matrix(nodes$prob %||% nodes$value)
  parents <- nodes$parent[-1L]
  if (!all(parents %in% seq_along(nodes$parent))) abort_damaged("nodes")
  variables <- nodes$variable[primary_splits(nodes)[parents]]
  if (length(variables) != length(parents) ||
        !all(variables %in% seq_len(n_predictors))) {
    abort_damaged("nodes")
  }
  steps <- outputs[-1L, , drop = FALSE] - outputs[parents, , drop = FALSE]
  sum_by(nodes$weight[-1L] * rowSums(steps^2), variables, n_predictors)
}

#' @export
print.coppice_importance <- function(x, digits = 3L, ...) {
  writeLines(as.character(attr(x, "measure")))
  print(as.data.frame(x), digits = digits, ...)
  invisible(x)
}
