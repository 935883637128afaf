#' How `cart()` differs from rpart
#'
#' [cart()] gives rpart's tree, cp table, competitors, surrogates, importance
#' and predictions, and after the same `set.seed()` its cross-validated errors.
#' The exceptions are on this page, and no setting turns them off.
#'
#' @section Ties:
#' rpart leaves exact ties to rounding error. `cart()` takes improvements that
#' are equal to about 11 digits as tied, and chooses the earliest variable and
#' the lowest cut. Likewise, complexities that differ only by rounding share a
#' row of the cp table, and a split that saves nothing but rounding error is
#' dropped even at `cp = 0`.
#'
#' @section Where rpart is wrong:
#' * Cross-validation uses a loss matrix the right way round. rpart transposes
#'   it, and so may choose the wrong subtree.
#' * A factor that mimics the primary split perfectly, or in all rows but one,
#'   is a surrogate. rpart drops it, so importance may differ.
#' * Rows that stop at an inner node count towards the risk there. In rpart they
#'   vanish, which flatters the split.
#' * Fitting, cross-validation and prediction route a row by one rule, also with
#'   `usesurrogate` below 2 or `maxsurrogate = 0`. A level that a split has not
#'   seen counts as missing. The majority is the side that had more weight among
#'   the rows with the primary variable, and on a tie the row stops.
#' * An ordered level that falls on a cut always goes with the lower levels.
#' * `Inf` is the largest number, in fitting as in prediction.
#' * Adjacent doubles can be split.
#' * With three or more classes, all subsets of a factor are tried if the node
#'   has up to 16 of its levels. With more, the levels are ordered by the first
#'   principal component of their class shares, and the best cut of that order
#'   is improved one level at a time. rpart's time doubles with each level.
#' * One class, unused classes, `minbucket = 0` and any fold labels work.
#' * A survival time may be 0. In the search it counts as half of the shortest other time.
#' * If one fold holds all the events, the tree that is grown without it shrinks its rate towards
#'   that of the whole table. In rpart its rate is 0, and every cross-validated error is infinite.
#' * Pearson and deviance residuals of rates are scaled by the expected count.
#' * In `print()` and `labels()`, cuts have the digits that they need, and a
#'   branch lists only the levels that can reach it.
#'
#' @section Not taken over:
#' Settings that are out of range, unknown, or given both in `control` and beside it with different
#' values are errors. Named priors and costs are matched by name. A fit with more than
#' 500 predictors has no `terms`, whose size grows with their square.
#'
#' @section rpart's own tools:
#' `snip.rpart()`, `path.rpart()` and `rsq.rpart()` take a `cart()` fit.
#' coppice has its own [printcp()], [plotcp()], `prune()` and [xpred.rpart()], so attach it after
#' rpart. Unlike rpart's, that `xpred.rpart()` uses the fit's `cost`, and grows larger trees if
#' asked for a smaller `cp` than the fit's.
#'
#' In the source, `tools/rpart-scripts.R` runs rpart's own tests and examples with `cart()` in its
#' place, and traces each difference to one of the exceptions on this page.
#'
#' @name cart-and-rpart
NULL
