#' A tree as rules
#'
#' One rule for each leaf, with the conditions on each variable merged into one.
#' The result prints as sentences.
#'
#' `rule` is for reading: it has the primary splits, with rounded cuts.
#' `expression` is for computing: it has the exact cuts and follows surrogates,
#' missing values and unseen levels, so that it is `TRUE` for just the rows that
#' `predict(type = "node")` sends to the rule's node, and is never `NA`.
#'
#' If training rows stopped at an inner node for lack of a value, they get a
#' rule too. Where a method spreads such a row over several leaves, as C4.5
#' does, no expression selects it, though its shares count in `support`.
#'
#' @inheritParams tree_nodes
#' @param digits Significant digits. A cut gets more if it needs them.
#' @return A data frame with a row for each rule, in the tree's order:
#'
#'   * `node`: its number in [tree_nodes()].
#'   * `rule`: its conditions, as text.
#'   * `prediction`: its number or class. For a leaf that holds a model, the
#'     mean or the commonest class of its rows.
#'   * `n`, `support`: its training rows, and their share of all the weight.
#'   * `accuracy` or `rmse`: of that prediction, on those rows. A model tree
#'     has `model` instead, which is the `node` in `coef()`.
#'   * `expression`: R code, as text.
#' @examples
#' rules <- tree_rules(cart(CLASS ~ ., hurricanes_sim))
#' rules
#'
#' in_band <- eval(str2lang(rules$expression[3]), hurricanes_sim)
#' table(hurricanes_sim$CLASS[in_band])
#' @export
tree_rules <- function(fit, digits = 4L) {
  check_tree(fit)
  digits <- check_count(digits, 1, 22)
  nodes <- node_table(fit)
  schema <- fit$schema
  n <- own_share(nodes$n, nodes)
  ends <- which(nodes$n_splits == 0L | n > 0 & !isTRUE(nodes$spreads))
  weight <- own_share(nodes$weight, nodes)[ends]
  rules <- list(
    node = nodes$id[ends], rule = rule_text(nodes, schema, ends, digits),
    prediction = node_predictions(nodes, schema)[ends], n = n[ends],
    support = weight / nodes$weight[1L]
  )
  if (inherits(fit, "coppice_model_tree")) {
    rules$model <- rules$node
  } else if (is.null(nodes$counts)) {
    rules$rmse <- leaf_rmse(fit, nodes)[ends]
  } else {
    counts <- matrix(apply(nodes$counts, 2L, own_share, nodes), length(n))
    right <- counts[cbind(ends, nodes$value[ends])]
    rules$accuracy <- ifelse(weight > 0, right / weight, NA_real_)
  }
  rules$expression <- rule_expressions(nodes, schema, ends)
  structure(new_data_frame(rules), response = term_label(schema$response),
            class = c("coppice_rules", "data.frame"))
}

# What a node has of `x` beyond what its children have.
own_share <- function(x, nodes) {
  x - sum_by(x[-1L], nodes$parent[-1L], length(x))
}

# The squared error of each node, or its like for other responses.
node_risks <- function(fit, nodes) nodes$risk %||% fit[["frame"]]$dev

leaf_rmse <- function(fit, nodes) {
  is_known <- nodes$n_splits == 0L & nodes$weight > 0 &
    !isTRUE(fit[["method"]] %in% c("poisson", "exp"))
  ifelse(is_known, sqrt((node_risks(fit, nodes) %||% NA) / nodes$weight),
         NA_real_)
}

rule_text <- function(nodes, schema, ends, digits) {
  conditions <- branch_conditions(nodes, schema)
  paths <- lapply(ends, path_to, nodes$parent)
  rule <- rep(seq_along(ends), lengths(paths) - 1L)
  step <- unlist(lapply(paths, `[`, -1L))
  key <- paste(rule, conditions$variable[step])
  merged <- merge_conditions(conditions, split(step, factor(key, unique(key))))
  parts <- split(format_conditions(merged, schema, digits),
                 factor(rule[!duplicated(key)], seq_along(ends)))
  stops_on <- schema$names[nodes$variable[primary_splits(nodes)[ends]]]
  unlist(Map(function(own, variable) {
    paste(c(own, if (!is.na(variable)) paste(variable, "is missing")),
          collapse = " and ")
  }, parts, stops_on), use.names = FALSE)
}

# The rows of the node table from the root to `node`.
path_to <- function(node, parent) {
  path <- integer()
  while (node > 0L) {
    path[length(path) + 1L] <- node
    node <- parent[node]
  }
  rev(path)
}

# One condition for each of the `groups` of nodes, which share a variable.
merge_conditions <- function(conditions, groups) {
  groups <- unname(groups)
  each <- function(field, merge, type) {
    vapply(groups, function(nodes) merge(conditions[[field]][nodes]), type)
  }
  tightest <- function(pick) function(x) c(x[pick(x)], NA)[1L]
  list(
    variable = each("variable", min, 0L),
    lower = each("lower", tightest(which.max), 0),
    upper = each("upper", tightest(which.min), 0),
    margin = each("margin", min, 0),
    levels = lapply(groups, function(nodes) {
      Reduce(intersect, conditions$levels[nodes])
    }),
    inclusive = each("inclusive", any, NA), missing = each("missing", all, NA),
    only_missing = each("only_missing", any, NA)
  )
}

#' @export
print.coppice_rules <- function(x, digits = 3L, ...) {
  needed <- c("node", "rule", "prediction", "n", "support")
  if (!all(needed %in% names(x)) || nrow(x) == 0L) {
    return(NextMethod())
  }
  percent <- function(share) paste0(signif(100 * share, digits), "%")
  outcome <- if (!is.null(x[["model"]])) {
    paste("follows model", x$model)
  } else if (is.factor(x$prediction)) {
    paste("is", quote_labels(as.character(x$prediction)))
  } else {
    paste("is about", format_apart(x$prediction, digits))
  }
  quality <- x[["accuracy"]] %||% x[["rmse"]] %||% NA
  remark <- if (is.factor(x$prediction)) {
    paste0(", ", percent(quality), " right")
  } else {
    paste0(", RMSE ", signif(quality, digits))
  }
  writeLines(paste0(
    ifelse(nzchar(x$rule), paste0("If ", x$rule, ",\n  then "), "Always, "),
    attr(x, "response") %||% "the response", " ", outcome, " (node ", x$node,
    ": ", count_of(x$n, "row"), ", ", percent(x$support), " of all",
    ifelse(is.na(quality), "", remark), ")."
  ))
  invisible(x)
}
