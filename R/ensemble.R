# An ensemble is the one form in which trees and forests predict:
#
#   prediction = link(base + scale * sum of the leaves that a row reaches)
#
# Prediction, SHAP values, partial dependence, importance and SQL read only this form. It is derived
# whenever it is needed, and never stored. It is a list:
#   width         the number of outputs of a leaf, and of a prediction
#   classifies    whether the outputs are one for each class
#   base          a number for each output
#   scale         a number above zero
#   link          a name in `ensemble_links`
#   link_weights  for a link that normalises, what each output is first multiplied by
#   floor, power  for the link "calibrate"
#
# Its trees are either packed already, as src/ensemble/packed.h lays them out:
#   trees         all end to end, with each one's sizes. If they have an `output`, each adds to that
#                 one alone.
#   sparse        whether leaves hold class shares that sum to 1, in the sparse layout
# Or it is a single tree, which the glue packs as it reads it:
#   nodes         the node table, of which only the shape and the splits are read
#   outputs       a row for each node, and a column for each output
#   weights       each node's training weight
#   spreads       as in the node table
#   labels        for classes, the class of a row that ends at each node. With a loss matrix, that
#                 need not be the likeliest one.

# Gives NULL for a model that is no sum of trees with constants in their leaves.
as_ensemble <- function(fit) UseMethod("as_ensemble")

#' @export
as_ensemble.default <- function(fit) NULL

#' @export
as_ensemble.coppice_tree <- function(fit) tree_ensemble(node_table(fit))

# A node table as an ensemble of one.
tree_ensemble <- function(nodes) {
  classifies <- !is.null(nodes$prob)
  outputs <- nodes$prob %||% nodes[["means"]] %||% nodes$value
  if (!is.double(outputs)) storage.mode(outputs) <- "double"
  width <- NCOL(outputs)
  list(nodes = nodes, outputs = outputs,
       weights = as.double(nodes$weight), spreads = isTRUE(nodes$spreads),
       labels = if (classifies) nodes$value, width = width, classifies = classifies,
       base = rep(0, width), scale = 1, link = "identity")
}

# A forest averages its trees. Class priors and calibration change that average, and are therefore
# its link.
#' @export
as_ensemble.coppice_forest <- function(fit) {
  fit <- check_forest(fit)
  ratios <- fit$trees$class_ratios
  classifies <- length(ratios) > 0L
  width <- max(length(ratios), length(fit$schema[["responses"]]), 1L)
  ensemble <- list(trees = fit$trees, sparse = classifies, width = width, classifies = classifies,
                   base = rep(0, width), scale = 1 / length(fit$trees$n_leaves),
                   link = if (isTRUE(all(ratios == 1))) forest_kind(fit)$link else "normalise",
                   link_weights = ratios)
  utils::modifyList(ensemble, calibration_link(fit))
}

#' @export
score_table.coppice_model <- function(fit, table, execution) {
  cpp_predict(as_ensemble(fit), table, execution)
}

is_single_tree <- function(ensemble) is.null(ensemble$trees)

# The number of leaves in each tree. In a single tree a row may stop at an inner node, so every node
# counts as a leaf.
leaf_counts <- function(ensemble) {
  if (is_single_tree(ensemble)) length(ensemble$weights) else ensemble$trees$n_leaves
}

# The shape and splits of one tree as a node table, with each node's `weight` and a matrix of its
# `outputs`. These are the values in the leaves, to which no base, scale or link has been applied.
unpack_tree <- function(ensemble, index, no_rows) {
  unpacked <- cpp_unpack_tree(ensemble, no_rows, index)
  c(new_node_table(unpacked$tree), unpacked[c("weight", "outputs")])
}

# For each predictor, the fall in squared error or Gini impurity at the primary splits on it, summed
# over the trees and multiplied by the scale.
impurity_gains <- function(ensemble, schema, execution) {
  cpp_impurity_importance(ensemble, empty_table(schema), execution)
}
