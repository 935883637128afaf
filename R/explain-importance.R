#' How much each predictor matters
#'
#' Ranks a model's predictors by how much its accuracy depends on them. That describes the model,
#' and does not show that a predictor causes the response. [coppice-glossary] defines the terms.
#'
#' @section Types:
#' `"permutation"`, the default, is how much worse the predictions get when one predictor's values
#' are shuffled among the rows, which breaks its link with the response. It is always measured on
#' rows that the model has not seen, because on its own rows even an identifier would seem to
#' matter.
#'
#' * A forest judges each tree on its out-of-bag rows (Breiman, 2001). The shuffles follow from the
#'   forest's own seed. The standard error is that of the mean over the trees: it tells whether
#'   there are enough trees, and is no test of the predictor.
#' * A forest of rates, of survival times or of several responses is judged as a whole on its
#'   out-of-bag predictions. So is any forest, if you choose another `measure`.
#' * Any other model is fitted again on five folds of its training rows, and each fit is judged on
#'   the rows that it left out. A predictor can thus matter to the method although this one fit does
#'   not use it.
#' * If `data` is new, the model itself is judged on it.
#'
#' In the last three cases, the shuffles follow [set.seed()], and the standard error is that over
#' the rows.
#'
#' `"impurity"` is the fall in squared error or Gini impurity at the splits on a
#' predictor; for a forest, the mean over its trees. For [cart()] it is rpart's
#' measure, which follows the tree's own criterion and credits surrogates too. For a boosted model
#' it is the predictor's percentage of the variance of the trees' values. It needs no rows, but
#' favours predictors with many values.
#'
#' `"terms"`, for [mars_splines()], is the fall in R-squared without a predictor's terms.
#'
#' Correlated predictors stand in for each other, so each may look less
#' important than it would alone.
#'
#' @section P-values:
#' A forest can say how often a predictor would seem this important by chance (Altmann and others,
#' 2010). With `p_values = TRUE`, it is grown 99 more times, each time with the responses shuffled
#' among the rows, so that no predictor can matter. The p-value is the share of all 100 forests in
#' which the predictor is at least as important as in the real one.
#'
#' If the response depends on no predictor, a p-value is at most 0.05 in 5% of cases, however the
#' predictors are related to each other. If some do matter, the p-values of the others tend to be
#' too large, which is the safe side. With many predictors, see [p.adjust()].
#'
#' @param fit Any model.
#' @param data For permutation, rows with their response. By default the
#'   training rows, which are found again through the model's call.
#' @param type `"permutation"`, `"impurity"` or `"terms"`.
#' @param measure The figure by which the predictions are judged: one of [assess()] by its name, or
#'   a function. By default the mean squared error, the Brier score, the deviance, the pinball
#'   loss, the concordance or, for several responses, the mean R-squared.
#' @param by_class Whether to give the permutation importance among the rows of
#'   each class.
#' @param repeats How often each predictor is shuffled: by default five times, or once for a forest
#'   that is judged as a whole. It cannot be set where each tree is judged on its own.
#' @param p_values For a forest, whether to give p-values. It may also be the number of forests to
#'   grow for them: the least p-value is one over that number plus one.
#' @param x What `variable_importance()` returned.
#' @param most The most predictors to draw.
#' @param ... For `plot()`, titles, limits and colours: see [coppice-plots]. Otherwise it must be
#'   empty.
#' @inheritParams assess
#' @return A data frame with a row for each predictor, the most important first:
#'   `variable`, `importance` and, for permutation, `std_error`, and any `p_value`. With `by_class`
#'   it has those rows for each `class`. Its attributes are the `type`, and the
#'   `measure` in words.
#'
#'   `plot()` draws two standard errors on each side.
#' @references Breiman, L. (2001). Random forests. *Machine Learning*, 45, 5-32.
#'
#'   Altmann, A., Tolosi, L., Sander, O. and Lengauer, T. (2010). Permutation importance: a
#'   corrected feature importance measure. *Bioinformatics*, 26, 1340-1347.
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
                                by_class = FALSE, repeats = NULL, p_values = FALSE, weights = NULL,
                                counts = NULL, threads = NULL) {
  check_dots_empty(...)
  fit <- check_model(fit)
  outcome <- outcome_of(fit)
  if (check_flag(by_class) && outcome$task != "classification") {
    abort_argument("by_class", "needs a model of classes.")
  }
  n_shuffles <- if (is.logical(p_values)) {
    99L * check_flag(p_values)
  } else {
    check_count(p_values, 1, 1e6)
  }
  vectors <- Filter(length, list(weights = substitute(weights), counts = substitute(counts)))
  given <- c(data = !is.null(data) && n_shuffles == 0L, measure = !is.null(measure),
             by_class = by_class, repeats = !is.null(repeats), lengths(vectors) > 0L)
  type <- importance_type(own_importance(fit), type, names(which(given)))
  how <- list(type = type, measure = check_measure(measure %||% outcome$loss, outcome),
              by_class = by_class, repeats = if (!is.null(repeats)) check_count(repeats, 1, 1e6))
  execution <- new_execution(threads, "Measuring importance")
  found <- find_importance(fit, data, vectors, how, n_shuffles, parent.frame(), execution)
  importance_table(found, fit$schema, type, by_class)
}

find_importance <- function(fit, data, vectors, how, n_shuffles, caller, execution) {
  permutes <- how$type == "permutation"
  rows <- if (permutes || n_shuffles > 0L) out_of_bag_rows(fit, data, caller)
  if (is.null(rows) && n_shuffles > 0L) {
    abort_argument("p_values", "need a forest, and its training rows as `data`.")
  }
  if (is.null(rows) && permutes) {
    unseen <- unseen_rows(fit, judged_rows(fit, data, caller, vectors), caller, execution)
    return(shuffled_importance(unseen, how, execution))
  }
  if (length(vectors) > 0L) {
    abort_argument(names(vectors)[1L], "is not used on a forest's out-of-bag rows.")
  }
  importance <- function(fit, rows, execution) {
    if (permutes) {
      return(out_of_bag_importance(fit, rows, how, execution))
    }
    own <- own_importance(fit)
    list(means = own$compute(execution), measure = own$measure)
  }
  found <- importance(fit, rows, execution)
  if (n_shuffles > 0L) {
    found$p_values <- importance_p_values(fit, rows, found, importance, n_shuffles, execution)
  }
  found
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
    if (type == "permutation") list(std_error = pick(found$standard_errors)),
    if (!is.null(found$p_values)) list(p_value = pick(found$p_values))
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
