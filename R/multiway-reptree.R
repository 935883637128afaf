#' Trees with reduced-error pruning
#'
#' Grows a tree of classes or numbers on some of the rows, and prunes it by its errors on the
#' others. The tree first grows for as long as a split gains anything. Then, from the bottom up, a
#' subtree becomes a leaf unless it does better than a leaf on the held-out rows. Lastly those rows
#' are added to the leaves, so that the predictions come from all the rows. [set.seed()] fixes which
#' are held out.
#'
#' @inheritParams stump
#' @inheritParams c45
#' @param folds One row in this many is held out, in each class.
#' @param prune Whether to prune. If not, no rows are held out.
#' @param minvariance For numbers, a node whose variance is below this share of
#'   the root's is not split.
#' @return A tree: see [multiway-trees].
#' @examples
#' set.seed(1)
#' reptree(Species ~ ., iris)
#' reptree(Ozone ~ ., airquality)
#' @export
reptree <- function(formula, data = NULL, weights = NULL, subset = NULL, na.action = NULL, ...,
                    counts = NULL, criterion = NULL, prune = TRUE, folds = 3, minvariance = 0.001,
                    minsplit = 2 * minbucket, minbucket = 2, maxdepth = Inf, threads = NULL) {
  check_dots_empty(...)
  request <- new_request("reptree", match.call())
  rows <- read_multiway_rows(request)
  settings <- multiway_settings(
    check_criterion(criterion, rows$y), minsplit, minbucket, maxdepth,
    folds = check_count(folds, min = 2),
    minvariance = check_number(minvariance, 0, 1), least_fraction = least_fraction
  )
  if (check_flag(prune)) {
    if (folds > max(n_cases(rows), 3)) {
      abort_argument("folds", "is more than the ", count_of(n_cases(rows), "row"), ".")
    }
    settings$pruning <- "reduced_error"
  }
  fit_multiway(rows, request, settings, if (prune) "REP tree" else "REP tree, unpruned", threads)
}
