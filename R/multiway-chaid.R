#' CHAID trees
#'
#' Grows a tree by tests of significance, as is common in the analysis of surveys. It merges the
#' categories of a predictor whose responses do not differ clearly, and gives a branch to each group
#' that remains. It stops when no split is significant, and is not pruned. The name stands for
#' chi-square automatic interaction detection (Kass, 1980). [coppice-glossary] defines the terms.
#'
#' At each node, for each predictor:
#'
#' 1. The two categories that differ least are merged, if their p-value is above
#'    `alpha_merge`. Only neighbours merge in an ordered factor or a number.
#'    Missing values are a category that may join any other.
#' 2. If the merged group has three or more categories, it is divided in two
#'    again at its most significant division, if that has a p-value below
#'    `alpha_resplit`.
#' 3. These steps repeat until no pair merges or two groups are left. A group
#'    smaller than `minbucket` then joins the one most like it.
#' 4. The groups are tested together, and the p-value is multiplied by the number
#'    of ways to make that many groups (Bonferroni's adjustment).
#'
#' The predictor with the least adjusted p-value splits the node, if that is at
#' most `alpha`. The tests are Pearson's, with no continuity correction, for
#' classes, and the F test of a one-way analysis of variance for numbers.
#'
#' In step 2, a group of more than 10 unordered categories is divided only by
#' taking one out, and a group of more than 100 is left whole. A predictor is
#' re-split at most as many times as it has categories. A level that a node did
#' not meet in training is treated there as missing.
#'
#' A factor with more than 100 levels, or with more than one for every two rows,
#' may be an identifier. Before step 1, its levels that occur only once in the
#' node are pooled into one category, and so are all but the 500 commonest.
#'
#' With `weights`, each group is tested at its effective size: see
#' [multiway-trees]. If the weights depend on the response, as when a rare class
#' is given more, the sizes are corrected for that too.
#'
#' @inheritParams c45
#' @param alpha,alpha_merge,alpha_resplit Significance levels: see Details.
#'   `alpha_resplit` must not be above `alpha_merge`, and 0 turns step 2 off.
#' @param bins A numeric predictor with more distinct values than this is first divided into that
#'   many categories of about equal size. A value too common for one bin gets its own.
#' @param minbucket The fewest rows in a branch.
#' @return A tree: see [multiway-trees].
#' @references Kass, G. V. (1980). An exploratory technique for investigating
#'   large quantities of categorical data. *Applied Statistics*, 29, 119-127.
#' @examples
#' chaid(Species ~ ., iris)
#' chaid(Temp ~ Ozone + Month, airquality)
#'
#' # Each row of this table stands for `Freq` passengers.
#' chaid(Survived ~ Class + Sex + Age, as.data.frame(Titanic), counts = Freq)
#' @export
chaid <- function(formula, data = NULL, weights = NULL, subset = NULL, na.action = NULL, ...,
                  counts = NULL, alpha = 0.05, alpha_merge = 0.05, alpha_resplit = alpha_merge,
                  bins = 10, minsplit = 20, minbucket = 7, maxdepth = Inf, threads = NULL) {
  check_dots_empty(...)
  tests <- list(alpha = check_number(alpha, 0, 1),
                alpha_merge = check_number(alpha_merge, 0, 1),
                alpha_resplit = check_number(alpha_resplit, 0, alpha_merge),
                bins = check_count(bins, min = 2))
  request <- new_request("chaid", match.call())
  rows <- read_multiway_rows(request)
  settings <- multiway_settings(if (is.factor(rows$y)) "chisq" else "variance",
                                minsplit, minbucket, maxdepth,
                                missing = "branch", chaid = tests)
  fit_multiway(rows, request, settings, "CHAID tree", threads)
}
