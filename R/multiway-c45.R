#' C4.5 trees
#'
#' Grows and prunes a classification tree in which a factor gets a branch for each level. C4.5 is
#' Quinlan's successor to [id3()]: it favours predictors with many values less, and prunes without
#' holding out any rows. This is its Release 8, as in Weka's J48. [multiway-trees] defines the
#' criteria, and [coppice-glossary] the other terms.
#'
#' Among the variables whose gain is at least the mean, the one with the best gain ratio splits the
#' node. A row that lacks a variable adds nothing to its gain. The gain of a numeric variable is
#' reduced by the bits needed to name one of its cuts, and its threshold is a value in the data.
#' Each side of a threshold must have a tenth of the node's rows, divided by the number of classes.
#' That demand is never more than 25 rows, and never less than `minbucket`.
#'
#' A subtree that gets no more training rows right than a leaf would is always dropped. Pruning then
#' takes a pessimistic estimate of each leaf's errors, the upper end of a confidence interval.
#' Working from the bottom up, it replaces a subtree by a leaf, or by its largest branch, if the
#' estimate is no worse for that.
#'
#' @section Differences from J48:
#' J48 takes values within 0.00001 as equal, and scores within 0.000001 as tied.
#' `c45()` can split any two values, and ties only scores that differ by
#' rounding, so large trees may differ in places. An ordered factor or a logical
#' is cut as a number is.
#'
#' @inheritParams cart
#' @param criterion See [multiway-trees]. With any but `"gain_ratio"`, the best score wins outright.
#'   Only with the criteria of entropy is the gain of a number reduced for its cuts.
#' @param prune Whether to prune the tree after growing it.
#' @param confidence How pessimistic the estimate of errors is, above 0 and at most 0.5. A smaller
#'   value prunes more.
#' @param raise Whether pruning may replace a node by its heaviest branch.
#' @param minsplit The fewest rows in a node that is split.
#' @param minbucket The number of rows that two of a split's branches must have.
#' @param maxdepth The greatest depth of a leaf. The root's is 0.
#' @param ... Must be empty.
#' @return A tree: see [multiway-trees].
#' @references Quinlan, J. R. (1993). *C4.5: Programs for Machine Learning*.
#'   Morgan Kaufmann.
#' @examples
#' c45(Species ~ ., iris)
#' c45(Species ~ ., iris, minbucket = 10)
#' @export
c45 <- function(formula, data = NULL, weights = NULL, subset = NULL, na.action = NULL, ...,
                counts = NULL, criterion = "gain_ratio", prune = TRUE, confidence = 0.25,
                raise = TRUE, minsplit = 2 * minbucket, minbucket = 2, maxdepth = Inf,
                threads = NULL) {
  check_dots_empty(...)
  request <- new_request("c45", match.call())
  rows <- read_multiway_rows(request, only_classes)
  settings <- multiway_settings(
    check_criterion(criterion, rows$y), minsplit, minbucket, maxdepth,
    missing = "discount", c45_cuts = TRUE,
    pruning = if (check_flag(prune)) "error_based" else "collapse",
    confidence = check_confidence(confidence), raise = check_flag(raise)
  )
  if (settings$merit == "ratio") settings$merit <- "ratio_above_mean"
  fit_multiway(rows, request, settings,
               if (prune) "C4.5 tree" else "C4.5 tree, unpruned", threads)
}

check_confidence <- function(confidence) {
  if (!is_number(confidence) || confidence <= 0 || confidence > 0.5) {
    abort_argument("confidence", "must be one number above 0 and at most 0.5.")
  }
  confidence
}
