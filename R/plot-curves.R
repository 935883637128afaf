#' Training and test error against the size of a tree
#'
#' Training error falls as a tree grows, while test error stops falling and may
#' rise. The sizes are a [cart()] tree's pruned subtrees, at most 50 of them.
#' Any other tree is cut at each depth or, if its leaves hold models, fitted
#' again with each smaller `maxdepth`.
#'
#' @inheritParams tree_nodes
#' @param newdata Test rows, with their response.
#' @param data The training rows. By default they are found through the call.
#' @param ... Titles, limits and colours: see [coppice-plots].
#' @return Invisibly, a data frame of the `leaves` and the `training` and `test`
#'   errors: shares of wrong classes, root mean squared errors, mean deviances of rates, or
#'   one minus the concordance of survival times.
#' @examples
#' odd <- seq(1, 209, by = 2)
#' fit <- cart(CLASS ~ ., hurricanes_sim[odd, ], minsplit = 2, cp = 0)
#' plot_errors(fit, hurricanes_sim[-odd, ])
#' @export
plot_errors <- function(fit, newdata, data = NULL, ...) {
  fit <- check_tree(fit)
  check_graphical_dots(...)
  if (missing(newdata) || is.null(newdata)) {
    abort_argument("newdata", "is needed: rows that the tree has not seen.")
  }
  sets <- list(training = judged_rows(fit, data, parent.frame()),
               test = judged_rows(fit, newdata, parent.frame()))
  execution <- new_execution(NULL, "Predicting")
  outcome <- outcome_of(fit)
  trees <- smaller_trees(fit, sets$training, parent.frame())
  errors <- lapply(trees, function(tree) {
    c(leaves = count_leaves(node_table(tree)), vapply(sets, function(rows) {
      outcome$error(measure_predictions(predict_rows(tree, rows, execution), outcome))
    }, 0))
  })
  errors <- as.data.frame(do.call(rbind, errors))
  errors <- errors[order(errors$leaves), ]
  errors <- `row.names<-`(errors[!duplicated(errors$leaves), ], NULL)

  plot_chart(several_curves_chart(errors, new_axis("Leaves", is_whole = TRUE),
                                  new_axis(outcome$error_name), c("line", "point")), list(...))
}

# The tree at some of its sizes, from the root up.
smaller_trees <- function(fit, rows, caller) UseMethod("smaller_trees")

#' @export
smaller_trees.coppice_tree <- function(fit, rows, caller) {
  c(list(fit), lapply(smaller_depths(fit), cut_at_depth, fit = fit))
}

#' @export
smaller_trees.coppice_cart <- function(fit, rows, caller) {
  lapply(some_sizes(fit$cptable[, "CP"]), prune, tree = fit)
}

# Its inner nodes have no models, so it must be fitted again.
#' @export
smaller_trees.coppice_model_tree <- function(fit, rows, caller) {
  recipe <- refit_recipe(fit, caller)
  c(list(fit), lapply(smaller_depths(fit), function(depth) {
    refit(utils::modifyList(recipe, list(settings = list(maxdepth = depth))), rows,
          getOption("coppice.threads"))
  }))
}

smaller_depths <- function(fit) some_sizes(seq_len(max(node_table(fit)$depth)) - 1L)

# About `most` of the values at most, closer together at the start.
some_sizes <- function(x, most = 50L) {
  unique(unname(if (length(x) <= most) x else x[round(length(x)^(0:most / most))]))
}

# A copy that is good only for scoring.
cut_at_depth <- function(fit, depth) {
  nodes <- node_table(fit)
  kept <- which(nodes$depth <= depth)
  has_split <- rep(nodes$depth < depth, nodes$n_splits)
  nodes$cuts <- nodes$cuts[rep(has_split, nodes$n_cuts)]
  nodes$branches <- nodes$branches[rep(has_split, bin_counts(nodes, fit$schema))]
  nodes$n_splits[nodes$depth == depth] <- 0L
  nodes$default_branch[nodes$depth == depth] <- 0L
  nodes$parent <- match(nodes$parent, kept, nomatch = 0L)
  pick <- function(names, rows) {
    lapply(nodes[intersect(names, names(nodes))], function(x) {
      if (is.matrix(x)) x[rows, , drop = FALSE] else x[rows]
    })
  }
  fit$nodes <- c(
    pick(c("id", "parent", "branch", "depth", "n", "weight", "value", "prob",
           "n_splits", "default_branch"), kept),
    pick(c("variable", "n_cuts", "margin", "inclusive"), has_split),
    nodes[intersect(c("cuts", "branches", "spreads"), names(nodes))]
  )
  fit
}

# A curve for each further column of `table` against its first. `kinds` are those of the marks.
several_curves_chart <- function(table, x, y, kinds = "line") {
  curves <- as.matrix(table[-1L])
  marks <- lapply(kinds, new_mark, table[[1L]], curves, series = col(curves))
  new_chart(list(do.call(new_panel, c(list(x, y), marks))), table,
            series_key(capitalise(colnames(curves)), kinds))
}

#' The impurity of a node with two classes
#'
#' Draws entropy (in bits), the Gini index and the misclassification rate
#' against the share of one class. The first two are curved, so they reward any
#' split that makes the children's shares differ. The third is straight, and
#' rewards a split only if the children predict different classes.
#'
#' @param scaled Whether to scale every curve to a peak of 1.
#' @param ... Titles, limits and colours: see [coppice-plots].
#' @return Invisibly, a data frame of the `share` and the three impurities.
#' @examples
#' plot_impurity()
#' @export
plot_impurity <- function(scaled = FALSE, ...) {
  check_graphical_dots(...)
  share <- 0:200 / 200
  bits <- function(p) ifelse(p > 0, -p * log2(p), 0)
  scale <- if (check_flag(scaled)) 2 else 1
  curves <- data.frame(entropy = bits(share) + bits(1 - share),
                       gini = scale * 2 * share * (1 - share),
                       misclassification = scale * pmin(share, 1 - share))
  plot_chart(several_curves_chart(cbind(share, curves), new_axis("Share of one class"),
                                  new_axis("Impurity", 0:1)), list(...))
}
