#' Conditional inference trees
#'
#' A tree whose splits are chosen by tests of significance. [cart()] tries every cut of every
#' predictor, and so favours predictors with many values, even if they are only noise. This tree
#' first tests each predictor as a whole, takes the one with the least p-value, and only then looks
#' for its best split. It stops where no test is significant, so it needs no pruning.
#'
#' @section The tests:
#' In each node, the hypothesis is that the response is independent of the predictor. The statistic
#' is compared with what it would be if the responses were shuffled among the node's rows, which is
#' close to a chi-square distribution.
#'
#' * Two sets of numbers are tested by their correlation, numbers and a factor by the differences
#'   between the means of its levels, and two factors by their table of counts.
#' * An ordered factor counts as the numbers 1, 2, 3 and so on, also as the response.
#' * Survival times count as their log-rank scores: the number of events that each row would be
#'   expected to have in its time, less the number that it had.
#' * `Inf` counts as the largest number, and like any far outlier it weakens the test.
#'
#' With m predictors to test, each p-value becomes \eqn{1 - (1 - p)^m}. So if no predictor matters,
#' the chance of any split is about `alpha` at most. A number is tested only for a trend, so an
#' effect that rises and then falls again may be missed.
#'
#' @section Splits:
#' Each side has `minbucket` rows at least, and a hundredth of the node's. If the best predictor has
#' no such split, the second best is tried. A row that lacks the predictor, or has a level that the
#' node has not seen, goes with the majority.
#'
#' These are the trees of `partykit::ctree()` with `majority = TRUE`. They differ where two splits
#' tie exactly, where a predictor's scale is so small that partykit takes it for a constant, and
#' where a factor has more than 16 levels in a node, since not every subset is then tried.
#'
#' @section Weights and counts:
#' `counts` are more rows, and so more evidence. `weights` are not: the tests take the rows to have
#' Kish's effective size, `sum(w)^2 / sum(w^2)`. Weights that are whole numbers might be meant as
#' either, and are an error that shows how to write each.
#'
#' @inheritParams cart
#' @param formula The response and the predictors, as in `y ~ x1 + x2` or `y ~ .`. The response is
#'   numbers, classes, ordered classes or `Surv(time, status)`.
#' @param ... Must be empty.
#' @param alpha A node is split if its p-value is below this.
#' @param minsplit The fewest rows that a node must have to be tested.
#' @param minbucket The fewest rows in a leaf.
#' @param maxdepth The greatest depth of a leaf. The root has depth 0.
#' @return A list of class `coppice_tree`: see [predict.coppice_tree()] and [tree_nodes()], which
#'   has each node's `p_value`. That is the least of any predictor, even where the second best was
#'   split, and `NA` if the node was not tested. For survival times, see
#'   [survival_curves()].
#' @references Hothorn, T., Hornik, K. and Zeileis, A. (2006). Unbiased recursive partitioning: a
#'   conditional inference framework. *Journal of Computational and Graphical Statistics*, 15,
#'   651-674.
#' @seealso `vignette("single-trees")`
#' @examples
#' tree <- inference_tree(ozone ~ ., ozone)
#' tree
#' plot(tree)
#' @export
inference_tree <- function(formula, data = NULL, weights = NULL, subset = NULL, na.action = NULL,
                           ..., counts = NULL, alpha = 0.05, minsplit = 20, minbucket = 7,
                           maxdepth = Inf, threads = NULL) {
  check_dots_empty(...)
  settings <- list(alpha = check_number(alpha, 0, 1), minsplit = check_number(minsplit, 0),
                   minbucket = check_number(minbucket, 0), maxdepth = check_count(maxdepth))
  execution <- new_execution(threads, "Growing a tree")
  request <- new_request("inference_tree", match.call())
  rows <- check_class_count(read_rows(request, inference_outcome))
  used <- without_idle_rows(check_unambiguous_weights(rows, request))
  is_survival <- rows$schema$outcome == "survival"
  expected <- if (is_survival) expected_events(used)
  response <- core_response(if (is_survival) expected - used$y[, "status"] else used$y)
  response$is_ordered <- is.ordered(rows$response)

  grown <- cpp_inference_tree(multiway_input(used), response, settings, execution)
  nodes <- new_node_table(grown$tree, grown$summaries, levels(rows$y))
  nodes$p_value <- replace(grown$p_value, is.nan(grown$p_value), NA)
  if (is_survival) nodes$value <- node_risks_of_events(nodes, used, expected, execution)
  stops <- c(NA, "pure", "minsplit", "maxdepth", "not_significant", "no_split")[grown$stop + 1L]
  new_tree_model(list(nodes = nodes, control = settings, growth = list(stop = stops)), rows,
                 request, "coppice_inference_tree", "Conditional inference tree", execution)
}

inference_outcome <- function(rows) {
  if (inherits(rows$response, "Surv")) only_right_censored(rows) else usual_outcome(rows)
}

# How many events each row would be expected to have in its time, at the hazard of all the rows.
expected_events <- function(rows) {
  baseline <- baseline_hazard(rows$y, case_weights(rows), rep(1, rows$table$n_rows))
  c(0, baseline$hazard)[findInterval(rows$y[, "time"], baseline$times) + 1L]
}

# A node's events over those expected. It is 1 if its rows all left before anybody's event.
node_risks_of_events <- function(nodes, rows, expected, execution) {
  ends <- end_nodes(nodes, rows$table, execution)
  total <- function(x) {
    sum_up(sum_by(x * row_weights(rows), ends, length(nodes$id)), nodes$parent)
  }
  expected <- total(expected)
  ifelse(expected > 0, total(rows$y[, "status"]) / expected, 1)
}
