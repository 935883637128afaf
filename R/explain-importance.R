#' How much each predictor matters
#'
#' Measures the importance of a model's predictors, and sorts them by it.
#'
#' @section Types:
#' `"permutation"`, the default, is how much worse the predictions get when one predictor is
#' shuffled. It is always measured on rows that the model has not seen, because on its own rows even
#' an identifier would seem to matter.
#'
#' * A forest judges each tree on its out-of-bag rows (Breiman, 2001). The shuffles follow from the
#'   forest's own seed. The standard error is that of the mean over the trees: it tells whether
#'   there are enough trees, and is no test of the predictor.
#' * Any other model is fitted again on five folds of its training rows, and each fit is judged on
#'   the rows that it left out. So is a forest, if you choose another `measure`. A predictor can
#'   thus matter to the method although this one fit does not use it.
#' * If `data` is new, the model itself is judged on it.
#'
#' In the last two cases, the shuffles follow [set.seed()], and the standard error is that over the
#' rows.
#'
#' `"impurity"` is the fall in squared error or Gini impurity at the splits on a
#' predictor; for a forest, the mean over its trees. For [cart()] it is rpart's
#' measure, which follows the tree's own criterion and credits surrogates too. It needs no rows, but
#' favours predictors with many values.
#'
#' `"terms"`, for [mars_splines()], is the fall in R-squared without a predictor's terms.
#'
#' Correlated predictors stand in for each other, so each may look less
#' important than it would alone.
#'
#' @param fit Any model.
#' @param data For permutation, rows with their response. By default the
#'   training rows, which are found again through the model's call.
#' @param type `"permutation"`, `"impurity"` or `"terms"`.
#' @param measure What gets worse: a figure of [assess()], or a function. By default the mean
#'   squared error, the Brier score, the deviance or the concordance, as suits the response.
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
#' variable_importance(tree, type = "impurity")
#' variable_importance(tree, ozone[-odd, ])
#' @export
variable_importance <- function(fit, data = NULL, type = NULL, ..., measure = NULL,
                                by_class = FALSE, repeats = 5L, weights = NULL, counts = NULL,
                                threads = NULL) {
  check_dots_empty(...)
  fit <- check_model(fit)
  outcome <- outcome_of(fit)
  if (check_flag(by_class) && outcome$task != "classification") {
    abort_argument("by_class", "needs a model of classes.")
  }
  vectors <- list(weights = substitute(weights), counts = substitute(counts))
  given <- c(data = !is.null(data), measure = !is.null(measure), by_class = by_class,
             repeats = !missing(repeats), lengths(vectors) > 0L)
  own <- own_importance(fit)
  type <- importance_type(own, type, names(which(given)))
  measure <- check_measure(measure %||% outcome$loss, outcome)
  repeats <- check_count(repeats, 1, 1e6)
  execution <- new_execution(threads, "Measuring importance")
  caller <- parent.frame()
  found <- if (type != "permutation") {
    list(means = own$compute(execution), measure = own$measure)
  } else if (measure$name == outcome$loss) {
    out_of_bag_importance(fit, data, given, caller, execution)
  }
  if (is.null(found)) {
    unseen <- unseen_rows(fit, judged_rows(fit, data, caller, vectors), caller, execution)
    found <- shuffled_importance(unseen, measure, by_class, repeats, execution)
  }
  importance_table(found, fit$schema, type, by_class)
}

# `given` names the arguments that only permutation can use.
importance_type <- function(own, type, given) {
  type <- check_choice(type %||% "permutation", c("permutation", own$type), "type")
  if (type != "permutation" && length(given) > 0L) {
    abort_argument(given[1L], "is not used with `type = \"", type, "\"`.")
  }
  type
}

# The importance that a model can give without any rows, or NULL. It is a list of its `type`, its
# `measure` in words, and a function of the execution to `compute` it.
own_importance <- function(fit) UseMethod("own_importance")

#' @export
own_importance.default <- function(fit) {
  ensemble <- as_ensemble(fit)
  if (!is.null(ensemble)) {
    list(type = "impurity", measure = paste("Fall in", outcome_of(fit)$impurity_name),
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
  list(type = type, measure = measure, compute = compute)
}

#' @export
print.coppice_importance <- function(x, digits = 3L, ...) {
  writeLines(as.character(attr(x, "measure")))
  print(as.data.frame(x), digits = digits, ...)
  invisible(x)
}
