#' How a tree grew, node by node
#'
#' Shows the working behind a single tree. For each node it gives the rows, the splits that were
#' compared and the one that won, or else the reason why the node is a leaf. `print()` goes level by
#' level, and with `long = TRUE` lists the rows and writes out the sums.
#'
#' The scores are those of the tree's own method. A predictor that cannot split a
#' node within the method's limits is left out.
#'
#' * For [cart()] the candidates are the primary split and its `maxcompete`
#'   competitors. Only `improve` reflects priors, losses and costs.
#' * For [inference_tree()] the only candidate is the winner, with its p-value.
#' * For [reptree()], and [id3()] with a window, the rows are those that the tree was grown on. The
#'   tiny fractions of rows that [multiway-trees] describes are not listed in the nodes where they
#'   took no part.
#' * [manual_tree()], [optimal_tree()] and some others do not choose a split by such scores. For
#'   them, the scores are those of [split_scores()].
#'
#' @param fit A single tree.
#' @param data The data that it was fitted on. By default, that in its call.
#' @param x The result of `growth_steps()`.
#' @param long Whether to list the rows and write out the sums.
#' @param depth The deepest level to print. The root's is 0.
#' @param max_rows The most rows to list for a node.
#' @param digits Decimal places of the scores.
#' @param ... Must be empty.
#' @return A list of class `coppice_steps`, with four data frames:
#'
#'   * `nodes`: as from [tree_nodes()], with each node's `weight`, its class
#'     `counts`, and `stop`, a word for why it is a leaf.
#'   * `candidates`: a row for each split in the running at each `node`, with the
#'     columns of [split_scores()], whether it was `eligible` and whether it was
#'     `chosen`. `known` is the share of the weight that was scored, and `before`
#'     its impurity. `penalty` is C4.5's charge for a cut, which comes off the
#'     gain in `gain_ratio`. [cart()] adds `improve` and [relevance_tree()]
#'     `relevance`. [chaid()] adds `p_value`, which is `p_unadjusted` times the
#'     number of possible `groupings`, and at most 1. With `weights`, its test is
#'     of the branches at their effective sizes, and `gain` is not.
#'   * `branches`: a row for each branch of each `candidate`, which is a row
#'     number of `candidates`.
#'   * `rows`: each `row` of `data` that reaches each `node`, and its `weight`.
#' @examples
#' steps <- growth_steps(id3(play ~ ., weather), weather)
#' steps
#' print(steps, long = TRUE, depth = 0)
#' steps$candidates
#' @export
growth_steps <- function(fit, data = NULL, ...) {
  check_dots_empty(...)
  fit <- check_tree(fit)
  nodes <- node_table(fit)
  rows <- scored_rows(fit, data, parent.frame())
  frame <- rows_frame(replace(rows, "counts", list(NULL)), weights = NULL)
  described <- tree_nodes(fit)
  described$stop <- stop_reasons(fit, nodes)
  growing_rows <- fit[["growth"]][["rows"]]
  if (!is.null(growing_rows)) {
    counts <- fit$growth[["counts"]] %||% row_counts(rows)[growing_rows]
    if (!are_indices(growing_rows, rows$table$n_rows) || length(counts) != length(growing_rows)) {
      abort_damaged("growth")
    }
    rows$counts <- replace(numeric(rows$table$n_rows), growing_rows, counts)
  }
  members <- node_rows(nodes, seq_along(nodes$id), rows,
                       fit[["settings"]][["least_fraction"]] %||% 0)
  members <- lapply(members, `[`, order(members$node, members$row))
  is_scored <- !described$is_leaf | described$stop %in% scored_stops
  working <- method_working(fit, nodes, which(is_scored), rows)
  structure(
    list(
      nodes = count_rows(described, members, rows),
      candidates = working$candidates, branches = working$branches,
      rows = new_data_frame(list(node = nodes$id[members$node],
                                 row = rows$number[members$row],
                                 weight = members$weight)),
      title = fit[["title"]] %||% working$title, criterion = working$criterion,
      decider = working$decider, is_partial = !is.null(growing_rows),
      splits_without_gain = fit[["settings"]][["splits_without_gain"]],
      is_weighted = !is.null(multiway_input(rows)$relative), data = frame, data_rows = rows$number
    ),
    class = "coppice_steps"
  )
}

# Leaves at which there was a choice to be made.
scored_stops <- c("no_split", "collapsed", "pruned", "manual")

count_rows <- function(described, members, rows) {
  y <- rows$y
  n_nodes <- nrow(described)
  described$n <- as.vector(sum_by(rows$counts[members$row], members$node, n_nodes),
                           typeof(described$n))
  described$weight <- sum_by(members$weight, members$node, n_nodes)
  if (is.factor(y)) {
    cell <- members$node + n_nodes * (as.integer(y)[members$row] - 1)
    described$counts <- matrix(sum_by(members$weight, cell, n_nodes * nlevels(y)),
                               n_nodes, dimnames = list(NULL, levels(y)))
  }
  described
}

# The tables of tabulate_candidates(), the `criterion`, and the `decider`: the
# column by which the method chose.
method_working <- function(fit, nodes, at, rows) UseMethod("method_working")

#' @export
method_working.default <- function(fit, nodes, at, rows) {
  settings <- fit[["settings"]] %||% multiway_settings(check_criterion(NULL, rows$y), minbucket = 0)
  found <- find_candidates(nodes, at, rows, settings, primaries_only(nodes, fit))
  working <- label_candidates(found, nodes, rows, settings$criterion)
  working$title <- "Decision tree"
  working$decider <- if (settings$merit == "gain") "gain" else "gain_ratio"
  # A random draw of variables, or a user's own measure, cannot be repeated. So such a tree keeps
  # the rating of each split that it compared.
  ratings <- fit[["growth"]][["ratings"]]
  if (!is.null(ratings)) {
    rated <- match(paste(found$node, found$splits$variable), paste(ratings$node, ratings$variable))
    working$ratings <- ratings$merit[rated]
    working$candidates$eligible <- !is.na(working$ratings)
  }
  working
}

#' @export
method_working.coppice_relevance_tree <- function(fit, nodes, at, rows) {
  working <- NextMethod()
  if (!is.null(working$ratings)) {
    working$candidates$relevance <- working$ratings
    working$decider <- "relevance"
  }
  working
}

primaries_only <- function(nodes, fit) {
  if (all(nodes$n_splits <= 1L)) {
    return(nodes)
  }
  new_node_table(pack_nodes(unpack_nodes(nodes, fit$schema)))
}

label_candidates <- function(found, nodes, rows, criterion) {
  working <- tabulate_candidates(found, rows, criterion)
  columns <- c(list(node = nodes$id[found$node]), working$candidates,
               found$scores[c("eligible", "chosen")])
  first <- c("node", "variable", "split", "impurity", "gain", "split_info",
             "gain_ratio", "eligible", "chosen")
  working$candidates <- new_data_frame(columns[union(first, names(columns))])
  c(working, list(criterion = criterion))
}

# CHAID's penalty multiplies its p-value, and does not come off its gain.
#' @export
method_working.coppice_chaid <- function(fit, nodes, at, rows) {
  found <- find_candidates(nodes, at, rows, fit$settings)
  log_p <- -found$scores$merit
  log_multiplier <- found$scores$penalty
  found$scores$penalty[] <- 0
  working <- label_candidates(found, nodes, rows, fit$settings$criterion)
  working$candidates$p_unadjusted <- exp(log_p - log_multiplier)
  working$candidates$groupings <- round(exp(log_multiplier))
  working$candidates$p_value <- pmin(exp(log_p), 1)
  c(working, list(decider = "p_value"))
}

# A cart() fit keeps its candidates, so they need only be scored.
#' @export
method_working.coppice_cart <- function(fit, nodes, at, rows) {
  roles <- split_roles(fit)
  kept <- which(!roles$is_surrogate)
  given <- cart_nodes(fit, competitors = TRUE, surrogates = FALSE)
  criterion <- if (fit$method == "class") {
    c("gini", "gain", "accuracy")[fit$parms$split]
  } else {
    "variance"
  }
  found <- find_candidates(nodes, at, rows,
                           multiway_settings(criterion, missing = "discount"),
                           given, searches = FALSE)
  working <- label_candidates(found, nodes, rows, criterion)
  stored <- match(paste(found$node, found$splits$variable),
                  paste(roles$node[kept], given$variable))
  working$candidates$improve <- as.double(fit[["splits"]][kept[stored], 3L])
  if (!has_plain_scores(fit)) working <- without_impurities(working)
  c(working, list(title = "CART tree", decider = "improve"))
}

# An inference tree searches for no split but that of the predictor whose test won.
#' @export
method_working.coppice_inference_tree <- function(fit, nodes, at, rows) {
  settings <- multiway_settings(check_criterion(NULL, rows$y), missing = "discount")
  found <- find_candidates(nodes, at, rows, settings, nodes, searches = FALSE)
  working <- without_impurities(label_candidates(found, nodes, rows, settings$criterion))
  working$candidates$p_value <- nodes$p_value[found$node]
  c(working, list(decider = "p_value"))
}

# For splits that were not chosen by a fall in impurity.
without_impurities <- function(working) {
  working$candidates[c("impurity", "gain", "gain_ratio", "before")] <-
    list(rep(NA_real_, nrow(working$candidates)))
  working$branches[c("mean", "impurity")] <- NULL
  working$criterion <- "deviance"
  working
}
