#' A tree, or PRIM's boxes, as rules
#'
#' Writes a tree as a list of if-then rules, one for each leaf. A rule has the conditions on the way
#' from the root, with those on the same predictor merged into one. The result prints as sentences.
#' PRIM's rules are tried in turn, and the last is for the rest. For a forest, take one of its trees
#' with [forest_tree()].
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
#' @param fit A single tree, or a model from [prim_boxes()].
#' @param digits Significant digits. A cut gets more if it needs them.
#' @return A data frame with a row for each rule, in the tree's order:
#'
#'   * `node`: its number in [tree_nodes()]. PRIM has `box` in its place.
#'   * `rule`: its conditions, as text.
#'   * `prediction`: its number or class. For a leaf that holds a model, the
#'     mean or the commonest class of its rows.
#'   * `model`: for such a leaf, its equation, or its name in `print()`.
#'   * `n`, `support`: its training rows, and their share of all the weight.
#'   * `accuracy` or `rmse`: of the prediction or the model, on those rows.
#'   * `expression`: R code, as text.
#' @examples
#' rules <- tree_rules(cart(CLASS ~ ., hurricanes_sim))
#' rules
#'
#' in_band <- eval(str2lang(rules$expression[3]), hurricanes_sim)
#' table(hurricanes_sim$CLASS[in_band])
#' @export
tree_rules <- function(fit, digits = 4L) {
  fit <- check_tree_or(fit, "coppice_prim", "PRIM's boxes")
  digits <- check_count(digits, 1, 22)
  structure(new_data_frame(rule_columns(fit, digits)),
            response = if (predicts_risk(fit)) "the risk" else term_label(fit$schema$response),
            class = c("coppice_rules", "data.frame"))
}

# For the tools that suit single trees and one other class of model.
check_tree_or <- function(fit, class, what) {
  check_model(fit, c("coppice_tree", class), paste0(
    "a single tree or ", what,
    if (!is.null(as_ensemble(fit)$trees)) ". `forest_tree()` takes one tree out"
  ), "fit")
}

rule_columns <- function(fit, digits) UseMethod("rule_columns")

#' @export
rule_columns.coppice_tree <- function(fit, digits) {
  nodes <- node_table(fit)
  schema <- fit$schema
  n <- own_share(nodes$n, nodes)
  ends <- which(nodes$n_splits == 0L | n > 0 & !isTRUE(nodes$spreads))
  weight <- own_share(nodes$weight, nodes)[ends]
  rules <- list(
    node = nodes$id[ends], rule = rule_text(nodes, schema, ends, digits),
    prediction = take_values(node_predictions(nodes, schema), ends), n = n[ends],
    support = weight / nodes$weight[1L]
  )
  if (has_leaf_models(fit)) {
    rules <- c(append(rules, list(model = model_text(fit, ends, digits)), 3L),
               rule_quality(training_residuals(fit), fit$training$ends, ends, fit,
                            fit$training$weights))
  } else if (is.null(nodes$counts)) {
    rules$rmse <- leaf_rmse(fit, nodes)[ends]
  } else {
    counts <- matrix(apply(nodes$counts, 2L, own_share, nodes), length(n))
    right <- counts[cbind(ends, nodes$value[ends])]
    rules$accuracy <- ifelse(weight > 0, right / weight, NA_real_)
  }
  rules$expression <- rule_expressions(nodes, schema, ends)
  rules
}

# The accuracy or RMSE of each of the `rules`, given the rule of each residual.
rule_quality <- function(residuals, rule, rules, fit, weights = NULL) {
  weights <- weights %||% rep(1, length(residuals))
  total <- function(x) as.vector(tapply(x, factor(rule, rules), sum))
  outcome_of(fit)$plain_figure(total(weights * residuals^2) / total(weights))
}

model_text <- function(fit, ends, digits) {
  if (length(fit$models$classes) > 0L) {
    return(paste("model", node_table(fit)$id[ends]))
  }
  vapply(shown_models(fit, ends, digits), function(model) {
    paste(equation_pieces(fit, model), collapse = " ")
  }, "")
}

#' @export
rule_columns.coppice_prim <- function(fit, digits) {
  boxes <- fit$boxes
  schema <- fit$schema
  predicted <- box_predictions(fit)
  rule <- vapply(fit$faces, function(faces) {
    paste(format_box(faces, schema, digits), collapse = " and ")
  }, "")
  quality <- if (is.factor(predicted)) {
    list(accuracy = fit$prob[cbind(seq_along(predicted), predicted)])
  } else {
    residuals <- fit$y - box_scores(fit, fit$where)
    rule_quality(residuals, fit$where, boxes$box, fit)
  }
  language <- r_language(schema, box_variables(fit))
  holds <- box_tests(fit, language)
  expression <- vapply(seq_along(predicted), function(b) {
    all_of(c(sprintf("!(%s)", holds[seq_len(b - 1L)]),
             if (b <= length(holds)) holds[b]), language)
  }, "")
  c(list(box = boxes$box, rule = c(rule, ""), prediction = predicted,
         n = boxes$n, support = boxes$support),
    quality, list(expression = expression))
}

box_variables <- function(fit) {
  unique(as.integer(unlist(lapply(fit$faces, `[[`, "variable"))))
}

# For each box, and then for the rest.
box_predictions <- function(fit) {
  shape_prediction(box_scores(fit, fit$boxes$box), fit,
                   check_prediction_type(NULL, fit))
}

# Each node's `x`, such as its number of rows, less the sum of its children's.
own_share <- function(x, nodes) {
  x - sum_by(x[-1L], nodes$parent[-1L], length(x))
}

# The squared error of each node, or its like for other responses.
node_risks <- function(fit, nodes) nodes$risk %||% fit[["frame"]]$dev

leaf_rmse <- function(fit, nodes) {
  is_known <- nodes$n_splits == 0L & nodes$weight > 0 & has_plain_scores(fit)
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
  # The nodes with the tightest cuts. Only their margins say how many digits are needed.
  tightest <- function(cuts, pick) {
    vapply(groups, function(nodes) c(nodes[pick(cuts[nodes])], NA)[1L], 0L)
  }
  lower <- tightest(conditions$lower, which.max)
  upper <- tightest(conditions$upper, which.min)
  first <- replace(lower, is.na(lower), upper[is.na(lower)])
  list(
    variable = each("variable", min, 0L),
    lower = conditions$lower[lower], upper = conditions$upper[upper],
    margin = conditions$margin[first], upper_margin = conditions$margin[upper],
    inclusive = conditions$inclusive[first] %in% TRUE,
    upper_inclusive = conditions$inclusive[upper],
    levels = lapply(groups, function(nodes) {
      Reduce(intersect, conditions$levels[nodes])
    }),
    missing = each("missing", all, NA), only_missing = each("only_missing", any, NA)
  )
}
