# From rpart's components to the common node table.

#' @export
node_table.coppice_cart <- function(fit) {
  cart_nodes(fit, competitors = FALSE, surrogates = isTRUE(fit$control$usesurrogate > 0L))
}

# A node table that includes the `competitors` can describe splits, but cannot route rows.
cart_nodes <- function(fit, competitors, surrogates) {
  fit <- check_model(fit, name = "object")
  tree <- cpp_frame_splits(fit, list(
    variable = match(dimnames(fit[["splits"]])[[1L]], fit$schema$names),
    n_levels = lengths(fit$schema$levels), competitors = competitors, surrogates = surrogates
  ))
  frame <- unclass(fit$frame)
  id <- as.integer(attr(frame, "row.names"))
  tree$default_branch <- fit$growth$default_branch[match(id, fit$growth$node)]
  nodes <- c(new_node_table(tree), list(n = frame$n, weight = frame$wt, value = frame$yval))
  nodes$id <- id
  nodes$margin <- rep(NA_real_, length(nodes$variable))
  nodes$margin[nodes$n_cuts > 0L] <- as.double(fit$growth$margin)[match(nodes$cuts, fit$growth$cut)]
  if (fit$method == "mrt") nodes$means <- check_means(frame$yval2, nodes, fit$schema)
  n_classes <- length(fit$schema$classes)
  if (n_classes > 0L) {
    details <- unname(frame$yval2)
    nodes$counts <- details[, 1L + seq_len(n_classes), drop = FALSE]
    nodes$prob <- details[, 1L + n_classes + seq_len(n_classes), drop = FALSE]
  }
  nodes
}

# Gives the frame as a plain list.
check_frame <- function(fit) {
  cpp_check_frame(fit)
  unclass(fit[["frame"]])
}

check_means <- function(means, nodes, schema) {
  if (!is.double(means) || !identical(dim(means), c(length(nodes$id), length(schema$responses)))) {
    abort_damaged("frame")
  }
  `colnames<-`(means, schema$responses)
}
