#' Random forests
#'
#' Grows many deep trees and averages their predictions, which is usually far more accurate than one
#' tree (Breiman, 2001). The trees differ because each is grown on its own random sample of the
#' rows, and each node tries only `mtry` predictors, drawn at random. The rows that a tree did not
#' see give the forest a fair estimate of its own error, the *out-of-bag* error. [coppice-glossary]
#' defines the terms.
#'
#' The response may be numbers, classes, counts of events, survival times or several numbers at
#' once. The arguments have the names and meanings of `randomForest::randomForest()`. Bagging is the
#' case in which `mtry` is the number of predictors.
#'
#' @section Kinds of response:
#' | `method` | Response | A split lowers | Default `mtry` | Default `nodesize` |
#' | --- | --- | --- | --- | --- |
#' | `"anova"` | numbers | squared error | a third | 5 |
#' | `"class"` | classes | Gini impurity | the square root | 1 to 10 |
#' | `"poisson"` | counts, or `cbind(exposure, count)` | Poisson deviance | a third | 20 events |
#' | `"exp"` | `Surv(time, status)` | minus the log-rank statistic | the square root | 6 to 20 |
#' | `"mrt"` | `cbind(y1, y2)` | the squared errors, standardised | a third | 5 |
#'
#' The response chooses the `method`, except that counts need `"poisson"`. `mtry` is that share of
#' the predictors, rounded down, and never less than their square root.
#'
#' For classes, the default `nodesize` is 1 if all are equally common. Pure leaves would give a rare
#' class a probability of 0 too often. So if the commonest of k classes has r times the rows of the
#' rarest, it is 1 + 4 (r - 1) / (k - 1), up to 10 and to a twentieth of the rows.
#'
#' For counts of events, the default `nodesize` is the number of rows that have 20 events on
#' average, but no more than a tenth of the rows and at least 5. For survival times it is a fifth of
#' the rows, from 6 to 20.
#'
#' For counts, write the exposure as `offset(log(exposure))`, and `predict()` gives the expected
#' count for each new row's exposure. With `cbind(exposure, count)` it gives the rate. A twentieth
#' of an average row is added to each leaf, so that no rate is exactly zero.
#'
#' For survival times, each leaf keeps the Kaplan-Meier curve of its rows: see [survival_curves()].
#' Splits use the Poisson approximation to the variance of the log-rank statistic (LeBlanc and
#' Crowley, 1993). Only right-censored times are taken.
#'
#' Several responses share each tree. Each is divided by its standard deviation in choosing splits,
#' so their units do not matter. A row that lacks any of them is dropped.
#'
#' @section Missing values and factors:
#' Each split tries the missing values on both sides, and keeps the better. If the node had no
#' missing values in training, new ones go to the side that had more weight.
#'
#' A factor is split into any two subsets of the levels in the node, so the
#' order of its levels does not matter. For numbers and two classes, the best
#' subset is found exactly. For more classes that holds up to 5 levels; beyond,
#' the levels are ordered by the first principal component of their class
#' shares. A level that a node has not seen goes with its missing values.
#'
#' A factor of many levels can fit any response by chance, and an identifier fits it perfectly. So a
#' node uses a factor of more than 10 levels only if different rows of one level agree by more than
#' chance would explain, and credits it only with that part of its gain. Otherwise the node draws
#' another predictor in its place.
#'
#' @section Counts:
#' With `counts`, bags are drawn from the table written out, and `sampsize`, `nodesize` and
#' `minbucket` count its rows. The work is that of the short table. One of a row's copies gives its
#' out-of-bag prediction, which then counts once for each copy.
#'
#' @section Without a response:
#' With `~ .` or only `x`, the forest learns to tell the rows from a copy in
#' which each column is resampled on its own. Its [proximity()] then shows how
#' the rows cluster, and an `oob_error` near 0.5 means that the columns are
#' independent.
#'
#' @section The training rows:
#' A forest keeps its response but not its predictors. [variable_importance()],
#' [tune_settings()], quantiles, standard errors, out-of-bag curves and
#' [add_trees()] need those again. They take them from
#' their `data` argument or else look up the `data` of the original call, and
#' they check that the rows are the same and in the same order: see [coppice-input]. With
#' `keep_data = TRUE`, the forest needs nothing else.
#'
#' @inheritParams cart
#' @param na.action A function that drops incomplete rows, such as [na.omit()].
#'   By default rows with missing predictors are kept.
#' @param weights Relative case weights, which may be a column of `data`. They count in
#'   splits, leaves and the out-of-bag error, and not in sampling.
#' @param method The kind of response: see "Kinds of response".
#' @param ntree The number of trees.
#' @param mtry The number of predictors that each node tries.
#' @param nodesize A node with no more rows than this is not split. A row that was drawn twice
#'   counts twice.
#' @param cuts `"best"` to try every cut of a predictor, or `"random"` to try one that is drawn
#'   between its least and greatest value in the node. That gives *extremely randomised trees*
#'   (Geurts and others, 2006), whose predictions are smoother.
#' @param monotone Predictors with which the prediction may only rise or only fall, as in
#'   `c(price = -1, income = 1)`. For two classes it is the second one's probability. A forest takes
#'   it for one number, a rate or two classes.
#' @param minsplit In place of `nodesize`, the fewest rows in a node that may be
#'   split.
#' @param minbucket The fewest distinct rows in a leaf: by default 1, but 3 for survival times,
#'   and a quarter of `nodesize` for counts.
#' @param maxdepth,maxnodes The greatest depth of a node, and the most leaves in
#'   a tree.
#' @param replace Whether to sample with replacement.
#' @param sampsize The number of rows or groups drawn for each tree: by default
#'   all of them with replacement, and 63.2% without. It may be a number for
#'   each stratum, or `"balanced"` for as many from each as the smallest allows.
#'   The strata are by default the classes.
#' @param strata A label for each row, such as a column of `data`. Each stratum
#'   is sampled on its own, by default in proportion to its size.
#' @param groups A label for each row, such as a column of `data`. Rows with one
#'   label are drawn together, so that the out-of-bag error is that for a new
#'   group.
#' @param classwt The priors of the classes, which need not sum to 1; equal ones make rare classes
#'   count as much as common ones. They weight the splits and the predicted probabilities. A pure
#'   leaf predicts its one class whatever the priors are, so they also raise the default `nodesize`:
#'   if a row of one of k classes counts as r rows of another, it is 1 + 4 (r - 1) / (k - 1), up to
#'   a twentieth of the rows.
#' @param x,y In place of `formula` and `data`: a table of predictors, and the
#'   response. They may also be the first two arguments. `x` may be a sparse matrix of the Matrix
#'   package. It gives the forest of the dense one, but is not made dense to fit or to predict.
#' @param keep_data Whether to keep the predictors in the forest.
#' @param distribute Whether to share the work among the workers of your
#'   `future::plan()`: see [coppice-distributed].
#' @param ... Must be empty.
#' @return A list of class `coppice_forest`, with among others:
#'
#'   * `oob_error`: the out-of-bag mean squared error, error rate or mean deviance or, for survival
#'     times, one minus the concordance.
#'   * `oob_errors`: that of the first 1, 2, 3, ... trees, which `plot()` draws. For counts,
#'     survival times and several responses it is known at only a few numbers of trees, and else
#'     `NA`.
#'   * `oob_times`: for each row, the number of trees that did not see it.
#'   * `n_never_oob`: the number of rows that every tree saw. They have no
#'     out-of-bag prediction, and no part in the error.
#'   * `confusion`: for classes, the number of rows of each true class by their out-of-bag
#'     prediction, and the class's error rate. Any weights are scaled to average 1.
#'   * `ntree`, `mtry`.
#'
#'   A field of randomForest or ranger, such as `$votes`, gives its value or says what to call.
#' @references Breiman, L. (2001). Random forests. *Machine Learning*, 45, 5-32.
#'
#'   Geurts, P., Ernst, D. and Wehenkel, L. (2006). Extremely randomized trees. *Machine Learning*,
#'   63, 3-42.
#'
#'   LeBlanc, M. and Crowley, J. (1993). Survival trees by goodness of split. *Journal of the
#'   American Statistical Association*, 88, 457-467.
#' @seealso [predict.coppice_forest()], [variable_importance()],
#'   [partial_dependence()], [proximity()], [forest_tree()], [tune_settings()],
#'   [impute_missing()]
#' @examples
#' set.seed(1)
#' forest <- random_forest(ozone ~ ., ozone, threads = 2)
#' forest
#' plot(forest)
#'
#' random_forest(iris[1:4], iris$Species, ntree = 100, threads = 2)
#'
#' # Each chick was weighed many times, so whole chicks are left out of a bag.
#' random_forest(weight ~ Time + Diet, ChickWeight, groups = Chick, threads = 2)
#'
#' # Counts, and two responses at once.
#' random_forest(breaks ~ ., warpbreaks, method = "poisson", threads = 2)
#' random_forest(cbind(mpg, qsec) ~ ., mtcars, threads = 2)
#' @export
random_forest <- function(formula, data = NULL, weights = NULL, subset = NULL, na.action = NULL,
                          ..., counts = NULL, method = NULL, ntree = 500L, mtry = NULL,
                          nodesize = NULL, minsplit = NULL, minbucket = NULL, maxdepth = Inf,
                          maxnodes = Inf, cuts = "best", monotone = NULL, replace = TRUE,
                          sampsize = NULL, strata = NULL, groups = NULL, classwt = NULL, x = NULL,
                          y = NULL, keep_data = FALSE, distribute = FALSE, threads = NULL) {
  check_ported_dots(fitting_advice, ...)
  ntree <- check_count(ntree, 1, most_trees)
  check_flag(keep_data)
  check_distribute(distribute)
  execution <- new_execution(threads, "Growing trees")
  request <- with_xy(new_request("random_forest", match.call()), x, y, keeps_matrix = !keep_data)
  rows <- read_rows(request, function(rows) forest_outcome(method, rows), needs_response = FALSE,
                    takes_offset = TRUE)
  rows <- with_matrix(rows, request$matrix)
  fit <- new_forest(rows, request, keep_data)
  fit$trees <- list(class_ratios = class_ratios(fit, classwt))
  fit$control <- c(forest_limits(fit, mtry, nodesize, minsplit, minbucket, maxdepth, maxnodes),
                   list(cuts = check_cuts(cuts), monotone = forest_directions(fit, monotone)))
  fit$sampling <- sampling_plan(fit, replace, sampsize, rows)
  wanted <- wanted_trees(fit$seed, seq_len(ntree), fit$trees$class_ratios)
  training <- training_set(fit, rows$table)
  if (distribute) {
    distribute_forest(fit, training, wanted, threads, execution)
  } else {
    grow_forest(fit, training, wanted, execution)
  }
}

most_trees <- 1e6

# A factor of more levels than this gains much by chance alone, so a node tests it before using it.
most_untested_levels <- 10L

forest_directions <- function(fit, monotone) {
  directions <- check_monotone(monotone, fit$schema)
  if (!any(directions != 0L)) {
    return(NULL)
  }
  if (!forest_kind(fit)$can_be_monotone(fit)) {
    abort_argument("monotone", "needs one number, a rate or two classes. For survival times, ",
                   "`boosted_trees()` takes it.")
  }
  directions
}

forest_limits <- function(fit, mtry, nodesize, minsplit, minbucket, maxdepth, maxnodes) {
  n_predictors <- length(fit$schema$names)
  kind <- forest_kind(fit)
  if (!is.null(minsplit)) {
    if (!is.null(nodesize)) {
      abort_argument("minsplit", "and `nodesize` set the same limit: give one.")
    }
    nodesize <- max(check_row_limit(minsplit) - 1L, 1L)
  }
  nodesize <- nodesize %||% kind$nodesize(fit)
  usual_mtry <- kind$mtry(n_predictors)
  list(
    # As in randomForest, a fraction such as sqrt(p) is rounded, and one of `nodesize` cut off.
    mtry = as.integer(round(check_number(
      mtry %||% max(floor(usual_mtry), 1), 1, max(n_predictors, 1), "mtry"
    ))),
    nodesize = check_row_limit(floor(check_number(nodesize, 1)), "nodesize"),
    minbucket = check_row_limit(minbucket %||% kind$minbucket(nodesize), "minbucket"),
    maxdepth = check_count(maxdepth),
    maxnodes = check_count(maxnodes %||% Inf, 1, name = "maxnodes")
  )
}

# With counts, a limit beyond the range of integers may still bind.
check_row_limit <- function(x, name = deparse(substitute(x))) {
  check_count(x, name = name)
  integer_if_small(min(x, most_draws_per_unit * most_cases))
}

# What each class's share is multiplied by to follow the priors.
class_ratios <- function(fit, classwt) {
  classes <- levels(fit$y)
  if (is.null(classwt)) {
    return(rep(1, length(classes)))
  }
  if (!is.factor(fit$y)) abort_argument("classwt", "is only for classes.")
  if (!is.numeric(classwt) || length(classwt) != length(classes) ||
        !isTRUE(all(classwt > 0 & classwt >= max(classwt) * 1e-12 &
                      is.finite(classwt)))) {
    abort_argument("classwt", "must be a positive number for each of the ",
                   count_of(length(classes), "class", "classes"), ".")
  }
  priors <- as.double(classwt[order_by_name(names(classwt), classes, "classwt")])
  shares <- proportions(class_totals(fit$y, forest_weights(fit)))
  ifelse(shares > 0, proportions(priors / max(priors)) / shares, 1)
}
