# print() and summary() for any tree that stores its node table.

#' Print a single tree
#'
#' `print()` lists the nodes. Each leaf has its prediction and, in brackets, the number of its
#' training rows. For classes, `yes (10/2)` means that 2 of those 10 rows are not "yes". With
#' weights, these numbers are sums of weights. A tree that has no split says why, and how to get
#' one. A tree that `maxdepth` stopped says so.
#'
#' `summary()` gives the tree's size, the variables that it splits on and its fit to the training
#' rows, with their weights and counts. A tree always does better on those rows than on new ones,
#' and [cross_validate()] gives a fair figure.
#'
#' @param x,object A tree, such as one from [c45()].
#' @param digits Significant digits. A cut gets more if it needs them.
#' @param ... Ignored by `print()`, and must be empty for `summary()`.
#' @return `print()` returns the tree invisibly. `summary()` returns a list with
#'   `n_nodes`, `n_leaves`, `depth`, `splits` (a count for each variable) and
#'   either `confusion` and `accuracy` for classes, or `rmse` for numbers.
#' @examples
#' fit <- c45(Species ~ ., iris)
#' fit
#' summary(fit)
#' @export
print.coppice_tree <- function(x, digits = 4L, ...) {
  digits <- check_count(digits, 1, 22)
  x <- check_model(x)
  nodes <- node_table(x)
  conditions <- format_conditions(branch_conditions(nodes, x$schema), x$schema, digits)
  is_leaf <- nodes$n_splits == 0L
  writeLines(c(
    describe_tree(x, nodes), "",
    paste0(format(nodes$id), ") ",
           strrep("|  ", pmin(pmax(nodes$depth - 1L, 0L), deepest_indent)),
           c("root", conditions[-1L]),
           ifelse(is_leaf, paste0(": ", leaf_labels(x, nodes, digits)), ""),
           sub("(.+)", "  [\\1]", p_value_labels(nodes))),
    describe_stops(x, nodes),
    if (is.character(x[["caveat"]])) c("", strwrap(x$caveat))
  ))
  invisible(x)
}

describe_tree <- function(fit, nodes) {
  c(fit[["title"]] %||% "Decision tree",
    paste0(describe_rows(fit), ", ", count_of(length(nodes$id), "node"), ", ",
           count_of(count_leaves(nodes), "leaf", "leaves")))
}

# What print() writes for each node, were it a leaf.
leaf_labels <- function(fit, nodes, digits) UseMethod("leaf_labels")

#' @export
leaf_labels.default <- function(fit, nodes, digits) {
  weight <- format_weights(nodes$weight)
  if (!is.null(nodes$counts)) {
    right <- nodes$counts[cbind(seq_along(weight), nodes$value)]
    wrong <- format_weights(pmax(rowSums(nodes$counts) - right, 0))
    weight <- ifelse(wrong == "0", weight, paste0(weight, "/", wrong))
  }
  paste0(outcome_of(fit)$format(nodes$value, fit$schema$classes, digits), " (", weight, ")")
}

# For each node that was tested, such as "p = 0.012". It is "" for any other.
p_value_labels <- function(nodes) {
  p <- nodes[["p_value"]] %||% rep(NA_real_, length(nodes$id))
  ifelse(is.na(p), "", ifelse(p < 0.001, "p < 0.001", sprintf("p = %.3f", p)))
}

format_weights <- function(x) sprintf("%.15g", round(x, 2L))

#' @rdname print.coppice_tree
#' @export
summary.coppice_tree <- function(object, ...) {
  check_dots_empty(...)
  object <- check_model(object)
  nodes <- node_table(object)
  schema <- object$schema
  used <- nodes$variable[primary_splits(nodes)]
  splits <- stats::setNames(tabulate(used, length(schema$names)), schema$names)
  result <- list(
    heading = describe_tree(object, nodes), n_nodes = length(nodes$id),
    n_leaves = count_leaves(nodes), depth = max(nodes$depth),
    splits = sort(splits[splits > 0L], decreasing = TRUE)
  )
  # Survival times are a matrix, and have no residuals.
  if (!is.null(object[["training"]]) && !is.matrix(object$training$y)) {
    weights <- object$training[["weights"]]
    losses <- training_residuals(object)^2
    if (!is.null(weights) && (!is.numeric(weights) || length(weights) != length(losses))) {
      abort_damaged("training")
    }
    loss <- if (is.null(weights)) mean(losses) else stats::weighted.mean(losses, weights)
    result <- c(result, outcome_of(object)$plain_figure(loss))
    predicted <- predict_training(object)
    if (is.factor(predicted)) {
      observed <- as_classes(object$training$y, schema$classes)
      result$confusion <- table(observed, predicted)
      if (!is.null(weights)) {
        result$confusion[] <- tapply(weights, list(observed, predicted), sum, default = 0)
      }
    }
  }
  structure(result, class = "coppice_tree_summary")
}

#' @export
print.coppice_tree_summary <- function(x, digits = 4L, ...) {
  writeLines(c(x$heading, paste("Depth:", x$depth)))
  if (length(x$splits) > 0L) {
    writeLines(c("", "Splits on each variable:"))
    print(x$splits)
  }
  if (!is.null(x$rmse)) {
    writeLines(c("", paste("Root mean squared error on the training rows:",
                           format(x$rmse, digits = digits))))
  }
  if (!is.null(x$confusion)) {
    writeLines(c("", paste("Accuracy on the training rows:",
                           format(x$accuracy, digits = digits))))
    print(x$confusion)
  }
  invisible(x)
}
