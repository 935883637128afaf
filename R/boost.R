#' Gradient boosting
#'
#' Adds up many small trees, each fitted to what the trees before it got wrong (Friedman, 2001).
#' With no settings, `boosted_trees(y ~ ., data)` chooses its own by cross-validation, and is
#' usually the most accurate model in the package. [coppice-glossary] defines the terms.
#'
#' @section What happens by default:
#' No one set of settings suits every table, so three are tried, which are called *recipes*. They
#' have trees of 16 leaves with the best cuts, and of 4 and of 32 leaves with random cuts. A table
#' of many rows gets larger trees.
#'
#' The rows are divided into five folds with similar responses, and each of the `groups` is kept
#' whole. Each recipe is boosted five times, leaving out one fold each time, and is stopped at the
#' round where its loss on the held-out folds is least. The five runs are averaged. The model is
#' then the weighted sum of the three recipes that has the least held-out loss. `summary()` shows
#' the recipes and their weights. A setting that you give holds in every recipe. Quantiles are then
#' moved until the right share of the held-out rows is below each.
#'
#' A table of more than 100,000 rows holds out one tenth of them instead. With a `validation` table,
#' that is what is held out, and each recipe is run once on all of `data`.
#'
#' @section A given number of rounds:
#' With `ntree`, there is one run of that many rounds on all the rows. Settings that you leave out
#' are then `learning_rate = 0.1`, `maxnodes = 31`, `minbucket = 5`, `l2 = 1` and `cuts = "best"`,
#' with every row and predictor, so nothing is random. A `validation` table stops the run once its
#' loss no longer falls, and the model is cut at its best round.
#'
#' @section How a tree is grown:
#' Each predictor is first cut into `bins` ranges with about equal numbers of rows. A tree then
#' splits whichever of its leaves gains most, until it has `maxnodes`. With \eqn{G} and \eqn{H} for
#' the sums of the loss's first and second derivatives over a leaf, its value is
#' \eqn{-G / (H + l2)} times the learning rate. For the absolute and quantile losses it is the
#' quantile of the leaf's residuals times that rate, and for Huber's loss a robust mean of them.
#'
#' Each split tries the missing values on both sides, and keeps the better. If the node had none in
#' training, new ones go to the side that had more weight, as does a level that it had not seen. A
#' factor is split into its best two subsets of levels. Many levels can fit anything by chance, so
#' for each level beyond eight, what a level would gain by chance is taken off the split's gain. An
#' identifier is thus passed over, and a factor that says something is not. If a split picks out
#' only a few levels, only those are counted.
#'
#' @section Losses:
#' | `loss` | Response | Predicts | The trees add up to |
#' | --- | --- | --- | --- |
#' | `"squared"` | numbers | the mean | the prediction |
#' | `"absolute"` | numbers | the median | the prediction |
#' | `"huber"` | numbers | a mean that resists outliers | the prediction |
#' | `"quantile"` | numbers | each of `quantiles` | each quantile, before they are put in order |
#' | `"poisson"` | counts, or `cbind(exposure, count)` | the mean, or the rate | its logarithm |
#' | `"gamma"` | positive amounts | the mean | its logarithm |
#' | `"tweedie"` | amounts that may be zero | the mean | its logarithm |
#' | `"log"` | classes | their probabilities | the log odds, or a score for each class |
#' | `"cox"` | `Surv(time, status)` | the risk, as a multiple of a baseline hazard | its logarithm |
#'
#' The Cox loss is the negative logarithm of Cox's partial likelihood, with Breslow's handling of
#' tied times, for each row. It is measured from that of equal risks, so it starts at 0 and falls.
#'
#' An `offset()` in the formula is added to that sum, in fitting, in held-out folds and in new data.
#' For two classes it adds to the log odds of the second. More classes take none.
#'
#' @inheritParams random_forest
#' @inheritParams cart
#' @param weights Relative weights of the rows, which may be a column of `data`.
#' @param loss The measure of error that boosting lowers: see "Losses". By default it is `"log"` for
#'   classes, `"cox"` for survival times, `"quantile"` if `quantiles` are given, and otherwise
#'   `"squared"`.
#' @param ntree The number of rounds. By default the data decide. A round adds one tree, or one for
#'   each quantile, or for each class if there are more than two.
#' @param learning_rate The number by which each tree's values are multiplied. It is above 0
#'   and at most 1. A lower rate needs more rounds, and is usually more accurate.
#' @param maxnodes,maxdepth The most leaves in a tree, up to 4,096, and the greatest depth of a
#'   node. If only `maxdepth` is given, it is the only limit.
#' @param minbucket The fewest rows in a leaf. Where rows differ in their weights or second
#'   derivatives, a leaf's rows are counted by its share of its parent's \eqn{H}.
#' @param mtry The number of predictors that each node tries.
#' @param subsample The probability with which each row is drawn for a round.
#' @param l2 The penalty that shrinks a leaf's value. With the squared loss, it acts as that many
#'   more rows with no residual.
#' @param bins The most ranges into which a numeric predictor is cut, from 2 to 255. The default is
#'   255, but as few as 32 for a short table with over 100 predictors.
#' @param cuts `"best"` to try every cut of a predictor, or `"random"` to try one.
#' @param monotone Predictors with which the prediction may only rise or only fall, as in
#'   `c(price = -1, income = 1)`. For two classes it is the second one's probability.
#' @param quantiles For the quantile loss, their probabilities. Their predictions never cross.
#' @param delta For Huber's loss, the residual beyond which it grows only linearly. By default it is
#'   1.345 times a robust standard deviation of the response.
#' @param power For Tweedie's loss, the power of the mean to which the variance is proportional,
#'   between 1 and 2. By default it is 1.5.
#' @param validation A table of other rows with their response, whose loss chooses the rounds. It
#'   may also be `list(x = , y = )`.
#' @param groups A label for each row, such as a column of `data`. Rows with one label are held out
#'   together, so that the rounds are chosen for a new group.
#' @param x,y In place of `formula` and `data`: a table of predictors, and the response. They may
#'   also be the first two arguments. `x` may be a sparse matrix of the Matrix package, which is
#'   fitted and predicted without being made dense. Its zeros are numbers, and not missing values.
#' @return A list of class `coppice_boosted`, with among others:
#'
#'   * `ntree`: the number of rounds, which is the greatest of any recipe.
#'   * `recipes`: a data frame with each recipe's settings, rounds, held-out loss and weight.
#'   * `curve`: a data frame with each recipe's losses after each round, which `plot()` draws.
#'   * `held_out_loss`: that of the whole model, or `NA` if no rows were held out.
#' @references Friedman, J. H. (2001). Greedy function approximation: a gradient boosting machine.
#'   *Annals of Statistics*, 29, 1189-1232.
#' @seealso [predict.coppice_boosted()], [print.coppice_boosted()], [shap_values()],
#'   [forest_tree()], [add_trees()], and `vignette("boosting")`
#' @examples
#' set.seed(1)
#' fit <- boosted_trees(ozone ~ ., ozone, threads = 2)
#' fit
#' plot(fit)
#'
#' # One run with given settings, in which more wind can only mean less ozone.
#' boosted_trees(ozone ~ ., ozone, ntree = 50, maxnodes = 4, monotone = c(wind = -1), threads = 2)
#'
#' range <- boosted_trees(ozone ~ ., ozone, quantiles = c(0.1, 0.9), ntree = 30, threads = 2)
#' predict(range, ozone[1:3, ])
#' @export
boosted_trees <- function(formula, data = NULL, weights = NULL, subset = NULL, na.action = NULL,
                          ..., counts = NULL, loss = NULL, ntree = NULL, learning_rate = NULL,
                          maxnodes = NULL, maxdepth = NULL, minbucket = NULL, mtry = NULL,
                          subsample = NULL, l2 = NULL, bins = NULL, cuts = NULL, monotone = NULL,
                          quantiles = NULL, delta = NULL, power = NULL, validation = NULL,
                          groups = NULL, x = NULL, y = NULL, threads = NULL) {
  check_dots_empty(...)
  if (!is.null(ntree)) ntree <- check_count(ntree, 1, most_rounds)
  if (!is.null(bins)) bins <- check_count(bins, 2, 255)
  execution <- new_execution(threads, "Boosting")
  request <- new_request("boosted_trees", match.call())
  request$settings$validation <- NULL
  loss <- check_boost_loss(loss, list(quantiles = quantiles, delta = delta, power = power))
  request <- with_xy(request, x, y, keeps_matrix = TRUE)
  rows <- read_boosted_rows(request, loss)

  given <- check_boost_settings(rows, learning_rate, maxnodes, maxdepth, minbucket, mtry, subsample,
                                l2, cuts)
  loss <- complete_loss(loss, rows)
  control <- list(loss = loss, bins = bins, monotone = check_monotone(monotone, rows$schema),
                  seed = draw_seed(), chooses_rounds = is.null(ntree))
  if (length(monotone) > 0L && length(loss$classes) > 2L) {
    abort_argument("monotone", "needs numbers, or two classes.")
  }
  fields <- boost_rows(rows, read_validation(validation, rows), control, given, ntree, execution)
  fields[c("y", "offset")] <- list(own_copy(rows$y), own_copy(rows$offset))
  with_baseline(new_model(fields, rows, request, "coppice_boosted"), rows)
}

most_rounds <- 1e6
most_boosted_leaves <- 4096L

read_boosted_rows <- function(request, loss) {
  outcome <- function(rows) boost_losses[[loss$name %||% usual_loss(rows)]]$outcome(rows)
  rows <- with_matrix(read_rows(request, outcome, takes_offset = TRUE), request$matrix)
  if (identical(loss$name, "quantile")) rows$schema$quantiles <- loss$parameters
  check_class_count(rows)
}

# The settings that were given, by name.
check_boost_settings <- function(rows, learning_rate, maxnodes, maxdepth, minbucket, mtry,
                                 subsample, l2, cuts) {
  check_share <- function(x, name) {
    if (check_number(x, 0, 1, name) == 0) abort_argument(name, "must be above 0.")
    as.double(x)
  }
  if (!is.null(maxdepth)) {
    maxdepth <- check_count(maxdepth)
    if (maxdepth <= log2(most_boosted_leaves)) maxnodes <- maxnodes %||% 2^maxdepth
    if (maxdepth < .Machine$integer.max) maxnodes <- maxnodes %||% Inf
  }
  if (identical(maxnodes, Inf)) maxnodes <- most_boosted_leaves
  n_predictors <- max(length(rows$schema$names), 1L)
  Filter(length, list(
    learning_rate = if (!is.null(learning_rate)) check_share(learning_rate, "learning_rate"),
    maxnodes = if (!is.null(maxnodes)) check_count(maxnodes, 1, most_boosted_leaves, "maxnodes"),
    maxdepth = maxdepth,
    minbucket = if (!is.null(minbucket)) max(1, check_number(minbucket, 0, most_cases)),
    mtry = if (!is.null(mtry)) as.integer(round(check_number(mtry, 1, n_predictors))),
    subsample = if (!is.null(subsample)) check_share(subsample, "subsample"),
    l2 = if (!is.null(l2)) check_number(l2, 0, largest_magnitude),
    cuts = if (!is.null(cuts)) check_cuts(cuts)
  ))
}
