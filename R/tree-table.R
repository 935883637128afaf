# The node table: the one form in which single trees of every kind are routed,
# listed and drawn. It is a list of plain vectors.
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
node_table <- function(fit) UseMethod("node_table")

# The number of entries that each split has in `branches`.
bin_counts <- function(nodes, schema) {
  ifelse(nodes$n_cuts > 0L, nodes$n_cuts + 1L,
         lengths(schema$levels)[nodes$variable])
}

# The split that each node divides its rows by, or NA at a leaf.
primary_splits <- function(nodes) {
  ifelse(nodes$n_splits > 0L, first_rows(nodes$n_splits), NA_integer_)
}

node_predictions <- function(nodes, schema) {
  if (is.null(schema$classes)) {
    nodes$value
  } else {
    as_classes(nodes$value, schema$classes)
  }
}

#' @export
score_table.coppice_tree <- function(fit, table, execution) {
  nodes <- node_table(fit)
  ends <- cpp_route(nodes, table, execution)
  if (is.null(nodes$prob)) nodes$value[ends] else nodes$prob[ends, , drop = FALSE]
}

#' @export
classify_table.coppice_tree <- function(fit, table, execution) {
  nodes <- node_table(fit)
  as.integer(nodes$value)[cpp_route(nodes, table, execution)]
}

#' The nodes of a tree, as a data frame
#'
#' @param fit A single tree, such as one from [cart()].
#' @return A data frame with a row for each node, parents before children:
#'
#'   * `node`, `parent`: the numbers that `predict(type = "node")` gives.
#'   * `depth`: 0 at the root.
#'   * `is_leaf`.
#'   * `variable`: what the node splits on, or `NA` at a leaf.
#'   * `condition`: the branch into the node, or `NA` at the root.
#'   * `n`: its training rows.
#'   * `prediction`: its number or class.
#' @examples
#' tree_nodes(cart(Species ~ ., iris))
#' @export
tree_nodes <- function(fit) {
  check_tree(fit)
  nodes <- node_table(fit)
  schema <- fit$schema
  new_data_frame(list(
    node = nodes$id,
    parent = c(NA, nodes$id[nodes$parent]),
    depth = nodes$depth,
    is_leaf = nodes$n_splits == 0L,
    variable = schema$names[nodes$variable[primary_splits(nodes)]],
    condition = format_conditions(branch_conditions(nodes, schema), schema),
    n = nodes$n,
    prediction = node_predictions(nodes, schema)
  ))
}

check_tree <- function(fit) {
  check_model(fit, "coppice_tree", "a single tree, such as one from `cart()`",
              "fit")
}
