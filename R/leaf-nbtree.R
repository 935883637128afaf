#' Trees with naive Bayes leaves
#'
#' Grows a tree with a naive Bayes classifier in each leaf (Kohavi, 1996). Naive Bayes multiplies
#' together the evidence of each predictor, as if they were independent within a class. The splits
#' set apart the groups of rows for which that is not so. [coppice-glossary] defines the terms.
#'
#' In each node, the split that [c45()] would make on each predictor is tried. The split whose
#' children's naive Bayes models make the fewest errors is taken, if they make fewer than the node's
#' own by the share `saving`. Otherwise the node is a leaf.
#'
#' Errors are counted by leaving out each row in turn, where Kohavi uses five folds, so nothing is
#' random. If a row has a count, one of its copies is left out. In each model, numbers and ordered
#' factors are put in bins by Fayyad and Irani's minimum description length rule, and every count
#' has 1 added to it.
#'
#' A model ignores a missing value, and a level that none of its rows had. A row
#' that a split cannot place, for lack of a value or because its level has no
#' branch, stops at that node and is scored by the node's own model. For
#' identifiers and factors of 16 or more levels, see [many-levels].
#'
#' The time grows with the square of the number of predictors.
#'
#' @inheritParams m5
#' @param saving The share of a node's errors that a split must save.
#' @return A list of class `coppice_nbtree`: see [model-trees].
#' @references Kohavi, R. (1996). Scaling up the accuracy of naive-Bayes
#'   classifiers: a decision-tree hybrid. *Proceedings of the 2nd International
#'   Conference on Knowledge Discovery and Data Mining*, 202-207.
#' @seealso [predict.coppice_tree()]
#' @examples
#' fit <- nbtree(Species ~ ., iris)
#' fit
#' predict(fit, iris[c(1, 71, 101), ], type = "prob")
#' @export
nbtree <- function(formula, data = NULL, weights = NULL, subset = NULL, na.action = NULL, ...,
                   counts = NULL, minsplit = 30L, minbucket = 5L, maxdepth = Inf, saving = 0.05,
                   threads = NULL) {
  check_dots_empty(...)
  control <- size_limits(minsplit, minbucket, maxdepth)
  control$saving <- check_number(saving, 0, 1)
  execution <- new_execution(threads, "Growing the tree")
  request <- new_request("nbtree", match.call())
  rows <- read_rows(request, only_classes)
  y <- rows$y
  present <- present_classes(y, case_weights(rows))

  fit_with_level_scores(rows, execution = execution, function(rows) {
    grow <- function(control) {
      cpp_nbtree(core_rows(rows), present_response(y, present), control, execution)
    }
    grown <- grow_with_stops(grow, control, list(saving = 0))
    new_model_tree(grown, rows, request, "Naive Bayes tree", execution, present)
  })
}
