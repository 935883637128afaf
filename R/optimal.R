#' Optimal trees
#'
#' The tree that fits the training rows best among *all* trees of a given depth. [cart()] is greedy:
#' it takes the split that looks best now, even if another would allow much better splits below it.
#' `optimal_tree()` weighs whole trees, and so often does with three levels what a greedy tree needs
#' many more for.
#'
#' The *loss* is the weight of the misclassified rows, or for numbers the squared error. A tree's
#' *cost* is its loss as a share of the root's, plus `cp` for each split. The tree of least cost is
#' found. Even at `cp = 0`, each split is charged 1e-9 of the root's loss, so that the smallest wins
#' among trees of equal loss. Least on the training rows does not mean least on new ones: with few
#' rows, choose `maxdepth` and `cp` by [tune_settings()].
#'
#' @section The splits that are searched:
#' Every cut of a number or an ordered factor is considered, and every way to divide a factor's
#' levels in two. Missing values go to whichever side is better, or have a side to themselves. Where
#' a node had none, they go with the majority, as do levels that it has not seen.
#'
#' A factor may have up to 8 levels, counting "missing" as one. With more, its levels are put in the
#' order of their mean responses, and only the cuts of that order are searched. The tree is then not
#' known to be optimal.
#'
#' @section Time:
#' Most cuts are ruled out by bounds from their neighbours, and are never tried. Even so, each
#' further level multiplies the time by about ten times the number of predictors. Depth 3 takes
#' seconds on thousands of rows, and depth 4 suits a thousand rows with a few predictors. A
#' `minbucket` above 1 weakens the bounds, and so takes longer.
#'
#' The search starts from `cart()`'s tree with the same `maxdepth`, `minbucket` and `cp`. At the
#' `time_limit`, or if you interrupt it, it gives the best tree so far, and a warning. That tree is
#' never worse than the greedy one, but it may differ from one run to the next.
#'
#' @inheritParams cart
#' @param formula The response and the predictors, as in `y ~ x1 + x2` or `y ~ .`. The response is
#'   numbers or classes.
#' @param ... Must be empty.
#' @param maxdepth The greatest depth of a leaf, up to 10. The root has depth 0.
#' @param cp The share of the root's loss that each split must save, on average.
#' @param minbucket The fewest rows in a leaf.
#' @param time_limit The most seconds to search for.
#' @return A list of class `coppice_tree`: see [predict.coppice_tree()] and [tree_nodes()]. It has
#'   `is_optimal`, which says whether the tree was proved best, and `gap`, the share of its cost
#'   that a better tree might still save. The gap of an optimal tree is 0.
#' @references Brita, C., van der Linden, J. and Demirovic, E. (2025). Optimal classification trees
#'   for continuous feature data using dynamic programming with branch-and-bound. *Proceedings of
#'   the AAAI Conference on Artificial Intelligence*, 39.
#' @seealso `vignette("single-trees")`
#' @examples
#' tree <- optimal_tree(Species ~ ., iris, threads = 2)
#' tree
#' plot(optimal_tree(ozone ~ ., ozone, maxdepth = 2, minbucket = 5, threads = 2))
#' @export
optimal_tree <- function(formula, data = NULL, weights = NULL, subset = NULL, na.action = NULL, ...,
                         counts = NULL, maxdepth = 3, cp = 0, minbucket = 1, time_limit = 60,
                         threads = NULL) {
  check_dots_empty(...)
  settings <- list(maxdepth = check_count(maxdepth, 0, 10), cp = check_number(cp, 0, 1),
                   minbucket = max(ceiling(check_number(minbucket, 0)), 1),
                   time_limit = check_number(time_limit, 0))
  execution <- new_execution(threads, "Searching for the best tree")
  request <- new_request("optimal_tree", match.call())
  rows <- check_class_count(read_rows(request))
  if (settings$minbucket > 1) check_unambiguous_weights(rows, request)
  used <- without_idle_rows(rows)
  check_optimal_size(used, settings$maxdepth, execution$threads)

  control <- replace(settings, "cp", max(settings$cp, least_cp))
  greedy <- greedy_tree(used, control, execution$threads)
  # An interrupt during a refit is meant for the tool that asked for it.
  control <- c(control, known_cost = greedy$cost, keeps_best = !is.null(rows$origin))
  found <- cpp_optimal_tree(multiway_input(used), core_response(used$y), control, execution)
  nodes <- if (greedy$cost < found$cost - cost_tolerance) {
    greedy_nodes(greedy$fit)
  } else {
    c(new_node_table(found$tree, found$summaries, levels(rows$y)), found["takes_missing"])
  }
  fields <- c(list(nodes = nodes, control = settings),
              describe_search(found, min(found$cost, greedy$cost), rows$schema))
  title <- if (fields$is_optimal) "Optimal tree" else "Best tree found"
  new_tree_model(fields, rows, request, "coppice_optimal_tree",
                 paste(title, "within depth", settings$maxdepth), execution)
}

# Every split costs a little, so that among trees of equal loss the smallest wins.
least_cp <- 1e-9
cost_tolerance <- 1e-10

greedy_tree <- function(rows, settings, threads) {
  limits <- c(settings[c("maxdepth", "cp", "minbucket")],
              list(minsplit = 2 * settings$minbucket, xval = 0L, maxcompete = 0L))
  if (!anyNA(rows$table$columns, recursive = TRUE)) limits$maxsurrogate <- 0L
  fit <- refit(list(name = "cart", settings = limits), rows, threads)
  last <- fit$cptable[nrow(fit$cptable), ]
  list(fit = fit, cost = min(last[["rel error"]] + settings$cp * last[["nsplit"]], 1, na.rm = TRUE))
}

# The greedy tree's node table, numbered 1, 2, 3 and so on as that of the optimal tree would be.
greedy_nodes <- function(fit) {
  nodes <- node_table(fit)
  nodes$id <- seq_along(nodes$id)
  nodes$risk <- fit$frame$dev
  nodes
}

# The core's kMostLevelsToEnumerate, which R needs only to foresee the memory. A test compares them.
most_enumerated_levels <- 8L

# The search sorts the rows once or twice by each number, and once by each subset of a factor's
# levels. Each thread holds a copy of those orders for each level of the tree.
check_optimal_size <- function(rows, maxdepth, threads) {
  n_levels <- rows$table$n_levels
  n_orders <- sum(ifelse(rows$table$nominal & n_levels <= most_enumerated_levels, 2^n_levels, 2))
  check_fits_in_memory(24 * rows$table$n_rows * n_orders * (1 + threads * max(maxdepth - 2, 0)),
                       "The search for an optimal tree")
}

# The fields `is_optimal` and `gap`, and for a tree that is not optimal the `caveat` for print().
describe_search <- function(found, cost, schema) {
  is_finished <- cost <= found$bound + cost_tolerance
  # Untried splits of a factor cannot beat a tree without loss, whose cost is only that of its
  # splits. There are fewer than 2^10 of those.
  factors <- if (cost > 2^10 * least_cp) schema$names[found$ordered_factors]
  is_optimal <- is_finished && length(factors) == 0L
  gap <- if (is_optimal) 0 else if (length(factors) > 0L) 1 else 1 - found$bound / cost
  caveat <- if (!is_finished) {
    paste0("The search ", if (found$was_interrupted) "was interrupted" else "reached `time_limit`",
           ", so this is the best tree so far. Another might cost up to ", ceiling(100 * gap),
           "% less.")
  } else if (!is_optimal) {
    paste0("`", factors[1L], "` has too many levels for every split of them to be tried. Among ",
           "the splits that were, this tree is the best.")
  }
  if (!is_finished) warn(caveat)
  list(is_optimal = is_optimal, gap = gap, caveat = caveat)
}
