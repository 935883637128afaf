#' Model trees for numbers
#'
#' Grows a regression tree with a linear model in each leaf, in place of a mean. It can follow a
#' slope with one leaf where an ordinary tree needs many. The method is Wang and Witten's (1997)
#' M5', and has four steps. [coppice-glossary] defines the terms.
#'
#' 1. **Growing.** Each split lowers the standard deviation most, and leaves a
#'    fifth of the node's rows on each side at least. A node whose deviation is
#'    under 5% of the root's is not split.
#' 2. **Models.** Each inner node gets a least-squares model, whose terms are the predictors that
#'    the splits below it use. If there are more than 200, it takes those that gain most. Constant
#'    and collinear terms are left out. Then the weakest term is dropped while its F statistic is
#'    under 2.
#' 3. **Pruning.** A node becomes a leaf if its model's error is no more than
#'    its subtree's. The root mean squared error of `v` parameters on `n` rows
#'    is first multiplied by `(n + v) / (n - v)`.
#' 4. **Smoothing.** On the way to the root, a prediction `p` from a child with
#'    `n` rows becomes `(n * p + smoothing * q) / (n + smoothing)`, where `q` is
#'    the node's own. This is built into the leaves' coefficients.
#'
#' The levels of a factor are ordered by their mean response, and a model's
#' term asks whether the level is above a cut in that order. A missing value
#' counts as the column's mean or commonest level. Predictors must be finite.
#' For identifiers and factors of 16 or more levels, see [many-levels].
#'
#' @inheritParams adtree
#' @param minsplit The fewest rows in a node that is split.
#' @param minbucket The fewest rows in a branch.
#' @param maxdepth The greatest depth of a node, that of the root being 0.
#' @param prune Whether to take step 3, which prunes the tree.
#' @param smoothing How strongly step 4 draws a prediction towards those of the nodes above, as a
#'   number of rows. 0 turns it off.
#' @return A list of class `coppice_m5`: see [model-trees].
#' @references Wang, Y. and Witten, I. H. (1997). Induction of model trees for
#'   predicting continuous classes. *Poster papers of the 9th European
#'   Conference on Machine Learning*.
#' @seealso [cart_lines()], [predict.coppice_tree()]
#' @examples
#' fit <- m5(Ozone ~ ., airquality)
#' fit
#' predict(fit, airquality[1:5, ])
#' @export
m5 <- function(formula, data = NULL, weights = NULL, subset = NULL, na.action = NULL, ...,
               counts = NULL, minsplit = 4L, minbucket = 2L, maxdepth = Inf, prune = TRUE,
               smoothing = 15, threads = NULL) {
  check_dots_empty(...)
  control <- size_limits(minsplit, minbucket, maxdepth)
  control$prune <- check_flag(prune)
  control$smoothing <- check_number(smoothing, 0, 1e9)
  execution <- new_execution(threads, "Growing the tree")
  request <- new_request("m5", match.call())
  rows <- read_rows(request, "numbers")
  check_moderate_predictors(rows$table, rows$schema)

  fit_with_level_scores(rows, execution = execution, function(rows) {
    grow <- function(control) cpp_m5(core_rows(rows), core_response(rows$y), control, execution)
    grown <- grow_with_stops(grow, control, list(prune = FALSE))
    new_model_tree(grown, rows, request, "M5 model tree", execution)
  })
}
