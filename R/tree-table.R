# The node table: the one form in which R holds, lists and draws single trees of
# every kind. It is a list of plain vectors. To predict, it becomes an ensemble.
#
# For each node, depth first with branches in order:
#   id              the number that users see
#   parent, branch  its parent's row (0 at the root), and which child it is
#   depth           0 at the root
#   n, weight       its training rows, and their weight
#   value           its number, or its class as an index
#   counts, prob    for classes, matrices of class weights and probabilities
#   n_splits        0 at a leaf; else the primary split and its surrogates
#   default_branch  for a row that no split places; 0 if it stops here
# For each split, in the order of the nodes:
#   variable        an index into the schema
#   n_cuts          0 for a split by levels
#   margin          a cut may be shown rounded by less than this
# And the splits' pieces, end to end:
#   cuts            ascending; a value at or above a cut is in the next bin
#   branches        for each bin or level, its branch, or 0 for none
#
# A tree may also have:
#   risk            for each node, its misclassified weight or squared error
#   means           for several responses, a matrix of each one's mean
#   p_value         for each node, that of the test which split it or stopped it
#   takes_missing   for each node, whether training rows with a missing value
#                   took its branch. It is then its parent's `default_branch`,
#                   and perhaps no bin leads to it.
#   inclusive       for each split, whether each cut is the double just above a
#                   threshold t, and so is shown as x <= t. Routing is the same.
#                   `margin` is then the room above t.
#   written_cuts    what to show in place of `cuts`. They divide the training
#                   rows alike, and `margin` then belongs to them.
#   spreads         TRUE if a row that stops at an inner node goes on down every
#                   branch, in shares that follow the children's `weight`, and
#                   scores the mean of the leaves that it reaches. `n` then
#                   counts a row in every node that has a share of it, but for
#                   the tiny shares that ?"multiway-trees" describes.
node_table <- function(fit) UseMethod("node_table")

# A model that is no single tree has none.
#' @export
node_table.default <- function(fit) NULL

# Most trees simply store theirs.
#' @export
node_table.coppice_tree <- function(fit) {
  fit <- check_model(fit, name = "object")
  nodes <- fit[["nodes"]]
  n_nodes <- length(nodes$parent)
  columns <- nodes[c("id", "parent", "branch", "depth", "n", "weight", "value")]
  if (!is.list(nodes) || !all(vapply(columns, is.numeric, NA), lengths(columns) == n_nodes) ||
        anyNA(columns, recursive = TRUE) || !has_sound_sizes(nodes)) {
    abort_damaged("nodes")
  }
  check_p_values(nodes[["p_value"]], n_nodes)
  n_classes <- length(fit$schema$classes)
  is_by_class <- function(x) is.numeric(x) && identical(dim(x), c(n_nodes, n_classes))
  if (n_classes > 0L && (!is_by_class(nodes$prob) || !is_by_class(nodes$counts %||% nodes$prob) ||
                           !all(nodes$value %in% seq_len(n_classes)))) {
    abort_damaged("nodes")
  }
  nodes
}

check_p_values <- function(p_values, n_nodes) {
  if (!is.null(p_values) && !(is.double(p_values) && length(p_values) == n_nodes)) {
    abort_damaged("nodes")
  }
}

# R code follows the parents to the root and makes vectors of these sizes, so a wild one would take
# all the time or memory.
has_sound_sizes <- function(nodes) {
  n_nodes <- length(nodes$parent)
  all(nodes$parent < seq_len(n_nodes)) &&
    is_at_most(c(nodes$branch, nodes$depth, nodes$default_branch), n_nodes) &&
    is.logical(nodes$takes_missing %||% NA) &&
    is_at_most(nodes$n_splits, length(nodes$variable)) &&
    is_at_most(nodes$n_cuts, length(nodes$cuts)) && is_at_most(nodes$branches, n_nodes)
}

# From what write_tree() and write_summaries() give in the glue. Without
# `summaries`, the caller adds `n`, `weight`, `value` and the rest.
new_node_table <- function(tree, summaries = NULL, classes = NULL) {
  nodes <- c(list(id = seq_along(tree$n_children)),
             cpp_preorder_shape(tree$n_children),
             tree[c("n_splits", "default_branch")], tree$splits)
  if (is.null(summaries)) nodes else with_summaries(nodes, summaries, classes)
}

with_summaries <- function(nodes, summaries, classes) {
  fields <- c("n", "weight", "risk", "value")
  nodes[fields] <- summaries[fields]
  if (!is.null(classes)) {
    nodes$value <- nodes$value + 1
    nodes$prob <- summaries$outputs
    nodes$counts <- summaries$outputs * summaries$weight
  }
  nodes
}

# A factor or numbers, as read_samples() in the glue wants them.
core_response <- function(y) {
  list(values = if (is.factor(y)) as.integer(y) - 1 else as.double(y), n_classes = nlevels(y))
}

# The row of each child, given the row of its parent and its branch.
child_rows <- function(nodes, parent, branch) {
  n_children <- tabulate(nodes$parent, length(nodes$parent))
  n_roots <- sum(nodes$parent == 0L)
  order(nodes$parent)[n_roots - 1L + first_rows(n_children)[parent] + branch]
}

# The number of entries that each split has in `branches`.
bin_counts <- function(nodes, schema) {
  ifelse(nodes$n_cuts > 0L, nodes$n_cuts + 1L,
         lengths(schema$levels)[nodes$variable])
}

# The split that each node divides its rows by, or NA at a leaf.
primary_splits <- function(nodes) {
  replace(first_rows(nodes$n_splits), nodes$n_splits == 0L, NA)
}

# NULL for a model that has no node table.
count_leaves <- function(nodes) if (!is.null(nodes)) sum(nodes$n_splits == 0L)

# For each of the nodes `at`, the rows that reach it, given the node at which each row `ends`.
rows_reaching <- function(nodes, at, ends) {
  n_nodes <- length(nodes$parent)
  by_end <- split(seq_along(ends), factor(ends, seq_len(n_nodes)))
  # Depth first, a node's descendants follow it without a gap.
  sizes <- sum_up(rep(1L, n_nodes), nodes$parent)
  lapply(at, function(node) unlist(by_end[node - 1L + seq_len(sizes[node])], use.names = FALSE))
}

node_predictions <- function(nodes, schema) {
  outcome_of(list(schema = schema))$point(nodes[["means"]] %||% nodes$value, nodes$value, schema)
}

# The row of the node table at which each row of `table` ends. A row that is spread over several
# leaves ends at the node where it is first divided.
end_nodes <- function(nodes, table, execution) cpp_route(nodes, table, execution)

#' @export
classify_table.coppice_tree <- function(fit, table, execution) {
  ensemble <- as_ensemble(fit)
  if (is.null(ensemble$labels)) {
    return(NextMethod())
  }
  classes_at(ensemble$labels, place_rows(ensemble, table, execution))
}

# Where the rows of `table` end in an ensemble of one tree. `ends` has each one's row of the node
# table. The rows in `own` are spread, so they do not score as that node does but have `scores`.
place_rows <- function(ensemble, table, execution) {
  places <- list(ends = end_nodes(ensemble$nodes, table, execution))
  if (ensemble$spreads) {
    places$own <- which(ensemble$nodes$n_splits[places$ends] > 0L)
  }
  if (length(places$own) > 0L) {
    places$scores <- as.matrix(cpp_predict(ensemble, table_rows(table, places$own), execution))
  }
  places
}

scores_at <- function(nodes, places) {
  if (is.null(nodes$prob)) {
    return(replace(nodes$value[places$ends], places$own, places$scores))
  }
  scores <- cpp_take_rows(nodes$prob, places$ends, list(threads = 1L))
  if (length(places$own) > 0L) scores[places$own, ] <- places$scores
  scores
}

classes_at <- function(labels, places) {
  codes <- as.integer(labels)[places$ends]
  if (length(places$own) > 0L) codes[places$own] <- most_probable(places$scores)
  codes
}

#' The nodes of a tree, as a data frame
#'
#' Gives what `print()` shows of a tree as a table, so that you can sort, filter or save it.
#'
#' @param fit A single tree, such as one from [cart()].
#' @return A data frame with a row for each node, parents before children:
#'
#'   * `node`, `parent`: the numbers that `predict(type = "node")` gives.
#'   * `depth`: 0 at the root.
#'   * `is_leaf`: whether the node has no split.
#'   * `variable`: what the node splits on, or `NA` at a leaf.
#'   * `condition`: the branch into the node, or `NA` at the root.
#'   * `n`: its training rows.
#'   * `prediction`: its number or class. For a node that holds a model, the mean or the commonest
#'     class of its rows. For several responses it is a matrix.
#'   * `p_value`: only for a tree that tests its nodes, such as one from [inference_tree()].
#'
#'   In a tree from [adtree()], only splitters have a `variable`, and the
#'   `prediction` of the other nodes is what they add to the score.
#' @examples
#' tree_nodes(cart(Species ~ ., iris))
#' @export
tree_nodes <- function(fit) UseMethod("tree_nodes")

#' @export
tree_nodes.default <- function(fit) {
  fit <- check_tree(fit)
  nodes <- node_table(fit)
  schema <- fit$schema
  columns <- list(
    node = nodes$id,
    parent = c(NA, nodes$id[nodes$parent]),
    depth = nodes$depth,
    is_leaf = nodes$n_splits == 0L,
    variable = schema$names[nodes$variable[primary_splits(nodes)]],
    condition = format_conditions(branch_conditions(nodes, schema), schema),
    n = nodes$n,
    prediction = node_predictions(nodes, schema)
  )
  columns$p_value <- nodes[["p_value"]]
  new_data_frame(columns)
}

check_tree <- function(fit) {
  check_model(fit, "coppice_tree", "a single tree, such as one from `cart()`",
              "fit")
}
