# A single tree as one of the data.tree package. ?"coppice-explainers" describes it.

#' @rawNamespace S3method(data.tree::as.Node, coppice_model, as_data_tree)
as_data_tree <- function(x, ...) {
  check_dots_empty(...)
  table <- tree_nodes(x)
  # data.tree tells siblings apart by name. An ADTree's splitters have no condition, and two of them
  # may test the same variable.
  labels <- ifelse(is.na(table$condition), paste0(table$variable, " (", table$node, ")"),
                   table$condition)
  labels[1L] <- term_label(x$schema$response)
  fields <- table[without(names(table), c("parent", "depth", "is_leaf", "condition"))]
  if (is.factor(fields$prediction)) fields$prediction <- as.character(fields$prediction)
  parents <- match(table$parent, table$node)
  nodes <- vector("list", nrow(table))
  for (i in seq_along(nodes)) {
    # A response such as `height` is one of data.tree's reserved words, which only a child must
    # avoid.
    node <- nodes[[i]] <- data.tree::Node$new(labels[i], check = "no-check")
    for (name in names(fields)) node[[name]] <- drop(take_values(fields[[name]], i))
    if (i > 1L) nodes[[parents[i]]]$AddChildNode(node)
  }
  nodes[[1L]]
}
