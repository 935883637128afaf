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
  fit <- check_model(fit)
  if (check_flag(by_class) && outcome_of(fit)$task != "classification") {
    abort_argument("by_class", "needs a model of classes.")
  }
  weights <- substitute(weights)
  given <- c(data = !is.null(data), by_class = by_class,
             repeats = !missing(repeats), weights = !is.null(weights))
  own <- own_importance(fit)
  type <- importance_type(own, type, names(which(given)))
  repeats <- check_count(repeats, 1, 1e6)
  execution <- new_execution(threads, "Measuring importance")
  caller <- parent.frame()
  found <- if (type == "permutation") {
    out_of_bag_importance(fit, data, given, caller, execution) %||%
      shuffled_importance(fit, judged_rows(fit, data, caller, weights), repeats, execution)
  } else {
    list(means = own$compute(execution), measure = own$measure)
  }
  importance_table(found, fit$schema, type, by_class)
}

# `given` names the arguments that only permutation can use.
importance_type <- function(own, type, given) {
  if (is.null(type)) {
    return(if (length(given) == 0L && isTRUE(own$is_default)) own$type else "permutation")
  }
  type <- check_choice(type, c("permutation", own$type))
  if (type != "permutation" && length(given) > 0L) {
    abort_argument(given[1L], "is not used with `type = \"", type, "\"`.")
  }
  type
}

# The importance that a model can give without any rows, or NULL. It is a list of its `type`, its
# `measure` in words, whether it `is_default`, and a function of the execution to `compute` it.
own_importance <- function(fit) UseMethod("own_importance")

#' @export
own_importance.default <- function(fit) {
  ensemble <- as_ensemble(fit)
  if (!is.null(ensemble)) {
    list(type = "impurity", measure = paste("Fall in", outcome_of(fit)$impurity_name),
         is_default = is_single_tree(ensemble),
         compute = function(execution) impurity_gains(ensemble, fit$schema, execution))
  }
}

#' @export
own_importance.coppice_cart <- function(fit) {
  stored_importance(fit, "impurity", "Improvement as a split or a surrogate")
}

#' @export
own_importance.coppice_mars <- function(fit) {
  stored_importance(fit, "terms", "Fall in R-squared without its terms")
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

stored_importance <- function(fit, type, measure) {
  compute <- function(execution) {
    stored <- fit[["variable.importance"]]
    places <- match(names(stored), fit$schema$names)
    if (anyNA(places) || length(places) != length(stored) ||
          length(stored) > 0L && !is.numeric(stored)) {
      abort_damaged("variable.importance")
    }
    replace(numeric(length(fit$schema$names)), places, stored)
  }
  list(type = type, measure = measure, is_default = TRUE, compute = compute)
}

#' @export
print.coppice_importance <- function(x, digits = 3L, ...) {
  writeLines(as.character(attr(x, "measure")))
  print(as.data.frame(x), digits = digits, ...)
  invisible(x)
}
