#' Logistic model trees
#'
#' Grows a tree with a logistic regression in each leaf, for two or more classes (Landwehr, Hall and
#' Frank, 2005). The splits follow sharp changes and the regressions follow smooth ones, so the tree
#' can stay small. [coppice-glossary] defines the terms.
#'
#' Nodes are split as in [c45()]. The regressions are fitted by LogitBoost, which at each iteration
#' adds to each class's score the best straight line in a single term. A child starts from its
#' parent's regression, and goes on with only its own rows. The tree is then pruned by cost
#' complexity, as [cart()] is, to the size with the least cross-validated error. That may be one
#' leaf: a logistic regression.
#'
#' A number is one term, and each level of a factor another. A missing value
#' counts as the column's mean or commonest level. Predictors must be finite.
#' The folds are random, so use [set.seed()] to get the same tree again.
#' For identifiers and factors of 16 or more levels, see [many-levels].
#'
#' @inheritParams m5
#' @param iterations How many iterations each node gets, up to 10,000; or `"cv"` to choose by the
#'   cross-validated squared error of the root's probabilities; or `"aic"` to stop in each node when
#'   Akaike's criterion first rises. With `"cv"`, the root gets the first number, up to 200, whose
#'   error is within 0.1% of the least. The other nodes get the first that is within 1%, since more
#'   would overfit them.
#' @param trim LogitBoost gives little weight to rows that it already fits well. Each iteration
#'   leaves out the lightest rows, up to this share of all the weight. This and `"aic"` are Sumner,
#'   Frank and Hall's speed-ups.
#' @param prune If `FALSE`, every subtree that saves training errors is kept.
#' @param xval The number of folds.
#' @return A list of class `coppice_lmt`: see [model-trees]. It also has:
#'
#'   * `iterations`: as given, or as chosen for the root, or `NA` for `"aic"`.
#'   * `pruning`: a data frame of the pruned trees, with their `leaves`,
#'     training `error` and `cv_error`.
#' @references Landwehr, N., Hall, M. and Frank, E. (2005). Logistic model
#'   trees. *Machine Learning*, 59, 161-205.
#'
#'   Sumner, M., Frank, E. and Hall, M. (2005). Speeding up logistic model tree
#'   induction. *9th European Conference on Principles and Practice of Knowledge
#'   Discovery in Databases*, 675-683.
#' @seealso [predict.coppice_tree()]
#' @examples
#' set.seed(1)
#' fit <- lmt(Species ~ ., iris)
#' fit
#' predict(fit, iris[c(1, 71, 101), ], type = "prob")
#' @export
lmt <- function(formula, data = NULL, weights = NULL, subset = NULL, na.action = NULL, ...,
                counts = NULL, iterations = "cv", trim = 0.1, minsplit = 15L, minbucket = 2L,
                maxdepth = Inf, prune = TRUE, xval = 5L, threads = NULL) {
  check_dots_empty(...)
  ways <- c("cv", "aic")
  iterations <- check_iterations(iterations, ways)
  control <- c(size_limits(minsplit, minbucket, maxdepth), list(
    stopping = match(iterations, ways, nomatch = 0L),
    iterations = if (is.character(iterations)) 200L else iterations,
    trim = check_number(trim, 0, 0.5), prune = check_flag(prune)
  ))
  xval <- check_count(xval, min = 2)
  execution <- new_execution(threads, "Growing trees")
  request <- new_request("lmt", match.call())
  rows <- read_rows(request, only_classes)
  y <- rows$y
  check_moderate_predictors(rows$table, rows$schema)
  present <- present_classes(y, case_weights(rows))
  folds <- stratified_folds(rows, if (prune || iterations == "cv") xval else 0L)

  fit_with_level_scores(rows, execution = execution, function(rows) {
    grow <- function(control) {
      cpp_lmt(core_rows(rows), present_response(y, present), c(control, folds), execution)
    }
    grown <- grow_with_stops(grow, control, list(prune = FALSE))
    details <- grown$details
    if (length(details$cv_error) == 0L) details$cv_error <- NA * details$error
    new_model_tree(grown, rows, request, "Logistic model tree", execution, present, list(
      iterations = if (iterations == "aic") NA_integer_ else details$iterations,
      pruning = new_data_frame(details[c("leaves", "error", "cv_error")])
    ))
  })
}
