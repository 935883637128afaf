#' Classification and regression trees
#'
#' Grows a decision tree, which predicts by asking a series of yes-or-no questions about a row. Each
#' question is the one that best separates the responses of the rows that reach it. This is the
#' method of Breiman, Friedman, Olshen and Stone (1984), and the one to start with. It also
#' cross-validates each size of tree, so that [prune()] can choose among them. [coppice-glossary]
#' defines the terms.
#'
#' It takes the arguments of `rpart::rpart()` and gives the same results, with the exceptions in
#' [cart-and-rpart].
#'
#' @section Methods:
#' | `method` | Response | Entries of `parms` |
#' | --- | --- | --- |
#' | `"anova"` | numbers | none |
#' | `"class"` | classes | `split`, `prior`, `loss` |
#' | `"poisson"` | counts, or `cbind(exposure, count)` | `shrink`, `method` |
#' | `"exp"` | a `survival::Surv()` object | `shrink`, `method` |
#' | `"mrt"` | several numbers, as in `cbind(y1, y2)` | `scale` |
#' | a list of functions | any: see [cart-user-methods] | any |
#'
#' * `split` is `"gini"` (the default), `"information"` (or `"entropy"`) or
#'   `"misclassification"`.
#' * `prior` has a probability for each class, which by default is its share of the training rows.
#'   Equal priors make a rare class count as much as a common one.
#' * `loss` says what each kind of mistake costs. It is a matrix with a row for each true class, a
#'   column for each predicted one, and zeros on the diagonal.
#' * `shrink` draws each node's rate towards the overall one, so that a node without events does not
#'   get a rate of 0. It is the coefficient of variation of a prior for the rates, so a smaller
#'   value draws them more. The default is 1, and 0 turns it off.
#' * `method` judges held-out counts by `"deviance"` (the default) or by their
#'   square roots, `"sqrt"`, for which `shrink` defaults to 0.
#' * `scale` says whether several responses are each divided by their standard deviation in
#'   choosing splits. It is `FALSE` by default, which suits responses in one unit, such as counts of
#'   species. Otherwise set it, or the response with the largest numbers will decide the tree.
#'
#' `"mrt"` is the multivariate regression tree of De'ath (2002). Its risk is the sum of the
#' responses' squared errors, and a leaf predicts the mean of each. Two columns are taken for
#' `"poisson"`, as in rpart, unless you name the method.
#'
#' An `offset()` in the formula is subtracted from an `"anova"` response, and
#' multiplies exposure by its exponential. `predict()` does not add it back.
#'
#' @section Weights and counts:
#' With `counts`, the tree and its cp table are those of the table written out.
#' With `weights` they are rpart's, in which sizes such as `minsplit` count rows
#' whatever their weight. That also holds for `weights = Freq` on a data frame,
#' though [assess()] and [cross_validate()] take that column for counts. Write
#' `counts = Freq` for the tree of the table written out.
#'
#' @param formula The response and the predictors, such as `y ~ .`.
#' @param data A data frame or matrix: see [coppice-input].
#' @param weights How much each row matters beside the others. It may be a column of `data`.
#' @param counts How many identical rows each row stands for. It may be a column of `data`. See
#'   "Weights and counts" in [coppice-input].
#' @param subset The rows to fit, as a condition, numbers or names.
#' @param na.action A function that drops incomplete rows, such as [na.omit()].
#'   By default rows with some predictors missing are kept.
#' @param method See Methods. By default the response decides.
#' @param model,x,y Whether to keep the model frame, the matrix of predictors and the response in
#'   the result. As in rpart, `model` may also be a model frame, which is then fitted.
#' @param parms A list of the method's parameters: see Methods.
#' @param control A list from [cart_control()] or `rpart::rpart.control()`, or
#'   a list of some of their arguments.
#' @param cost A positive cost for each predictor, by which the improvements of
#'   its splits are divided.
#' @param ... Arguments of [cart_control()].
#' @param split_missing Whether a node may split on whether a value is missing. That helps where the
#'   gap itself says something, as when a test is done only on patients who look ill. Each predictor
#'   that has missing values then gets a partner, such as `is.na(x)`. By default, missing values are
#'   only routed by surrogates, as in rpart.
#' @param threads How many of the processor's cores to use. By default it uses all of them: see
#'   [coppice-package].
#' @return A list of class `coppice_cart`, with the components of an rpart
#'   object, chiefly:
#'
#'   * `frame`: a row for each node, depth first. Node `k` has the children `2k`
#'     and `2k + 1`.
#'   * `splits`, `csplit`: each inner node's primary split, competitors and
#'     surrogates.
#'   * `cptable`: the pruned subtrees and their errors; see [printcp()].
#'   * `where`: the row of `frame` at which each training row ended.
#'   * `variable.importance`: each variable's improvements as a primary split
#'     and, in proportion to its adjusted agreement, as a surrogate.
#'
#'   It inherits from `rpart`, so `rpart.plot::rpart.plot()` draws it. A tree
#'   deeper than 30 does not, and its nodes are numbered 1, 2, 3 and so on.
#' @references Breiman, L., Friedman, J. H., Olshen, R. A. and Stone, C. J.
#'   (1984). *Classification and Regression Trees*. Wadsworth.
#'
#'   De'ath, G. (2002). Multivariate regression trees: a new technique for modeling
#'   species-environment relationships. *Ecology*, 83, 1105-1117.
#' @seealso [predict.coppice_cart()], [prune.coppice_cart()], [predict_by_cp()],
#'   [tree_nodes()]
#' @examples
#' set.seed(1)
#' fit <- cart(Ozone ~ ., airquality)
#' fit
#' printcp(fit)
#' prune(fit, rule = "1se")
#'
#' # Calling a virginica anything else costs five times as much.
#' loss <- rbind(c(0, 1, 1), c(1, 0, 1), c(5, 5, 0))
#' cart(Species ~ ., iris, parms = list(loss = loss))
#'
#' # Two responses at once.
#' cart(cbind(mpg, qsec) ~ ., mtcars, method = "mrt", parms = list(scale = TRUE))
#' @export
cart <- function(formula, data = NULL, weights = NULL, subset = NULL, na.action = NULL,
                 method = NULL, model = FALSE, x = FALSE, y = !model, parms = NULL, control = NULL,
                 cost = NULL, ..., counts = NULL, split_missing = FALSE, threads = NULL) {
  control <- merge_cart_control(control, list(...))
  execution <- new_execution(threads, "Growing trees")
  request <- new_request("cart", match.call())
  # The fit keeps the other settings as rpart does, in `control` and `method`.
  request$settings <- request$settings[intersect(names(request$settings), cart_arguments)]
  if (is.data.frame(model)) {
    request[c("formula", "data")] <- list(stats::formula(model), model)
    request$vectors <- utils::modifyList(frame_vectors(model), request$vectors)
    model <- FALSE
  }
  keeps <- c(model = check_flag(model), x = check_flag(x), y = check_flag(y))
  request$marks_missing <- check_flag(split_missing)
  rows <- read_rows(request, function(rows) cart_outcome(method, rows$response),
                    takes_offset = TRUE, drops_blank_rows = TRUE)
  if (leaf_marker %in% rows$schema$names) {
    abort_data("Rename the column `", leaf_marker, "`: the tree uses that name for its leaves.")
  }
  rows <- note_counts_as_weights(rows)
  growing <- growing_rows(rows)
  response <- cart_response(growing, parms, method)
  if (response$method == "user") control$xval <- 0L
  settings <- cart_settings(control, cost, growing)

  grown <- cpp_cart(growing, response$core, settings, execution)

  fields <- c(
    cart_components(grown, response, rows, settings),
    list(control = control, method = response$method, parms = response$parms),
    list(number_kinds = number_kinds(growing, grown$splits$variable)),
    kept_training_data(keeps, rows, response)
  )
  fields$functions <- response$functions
  # A refit is never printed, and so needs no advice.
  if (length(grown$nodes$n) == 1L && !is.null(rows$origin)) {
    fields$growth$root_saving <- root_saving(grown)
    fields$growth$advice <- advise_on_root(grown, growing, method, parms, control, cost, execution)
  }
  fit <- new_model(fields, rows, request, c("coppice_cart", "coppice_tree"))
  limit_leaves(as_rpart_object(fit, response$ylevels), control$maxleaves)
}

# The weights and counts that a model frame holds, as the names of their columns.
frame_vectors <- function(frame) {
  columns <- c(weights = "(weights)", counts = "(counts)")
  lapply(columns[columns %in% names(frame)], as.name)
}

# The control list as the core wants it, now that the rows are known.
cart_settings <- function(control, cost, rows) {
  # The slack keeps 0.07 of 100 rows from rounding up to 8.
  least_rows <- ceiling(control$minshare * n_cases(rows) * (1 - 4 * .Machine$double.eps))
  control$minbucket <- max(control$minbucket, least_rows)
  control$costs <- check_costs(cost, rows$schema)
  control <- c(control, core_folds(rows, control$xval))
  control$way <- core_scan_way()
  control
}

# The `is.na(x)` terms that `split_missing` has added come last, and each has the cost of its `x`.
check_costs <- function(cost, schema) {
  if (is.null(cost)) {
    return(rep(1, length(schema$names)))
  }
  names <- utils::head(schema$names, length(schema$names) - length(schema$marked))
  if (!is.numeric(cost) || length(cost) != length(names) ||
        !all(is.finite(cost) & cost > 0)) {
    abort_argument("cost", "must be a positive number for each of the ",
                   count_of(length(names), "predictor"), ".")
  }
  cost <- as.double(cost[order_by_name(names(cost), names, "cost")])
  c(cost, cost[match(schema$marked, names)])
}

limit_leaves <- function(fit, most_leaves) {
  if (sum(fit$frame$var == leaf_marker) <= most_leaves) {
    return(fit)
  }
  step <- max(which(fit$cptable[, "nsplit"] < most_leaves))
  prune_at(fit, fit$cptable[step, "CP"], reason = "maxleaves")
}
