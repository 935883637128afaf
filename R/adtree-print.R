# Listing, printing and drawing an alternating tree. Its prediction nodes are
# numbered from 0 at the root, and rule r has the nodes 2r - 1 and 2r.

# A matrix with a column for each rule: its test, and the opposite.
rule_conditions <- function(fit, digits = 7L) {
  schema <- scored_schema(fit)
  rules <- fit$rules
  name <- schema$names[rules$variable]
  type <- schema$types[rules$variable]
  is_factor <- type %in% c("factor", "ordered")
  cut <- replace(rules$cut, is_factor, NA)
  text <- matrix(format_conditions(list(
    variable = rep(rules$variable, each = 2L),
    lower = c(rbind(cut * NA, cut)), upper = c(rbind(cut, cut * NA)),
    margin = rep(rules$margin, each = 2L), levels = list()
  ), schema, digits), 2L)
  for (r in which(is_factor)) {
    labels <- quote_levels(schema$levels[[rules$variable[r]]])
    level <- ceiling(rules$cut[r])
    text[, r] <- if (type[r] == "ordered") {
      paste(name[r], c("<", ">="), labels[level])
    } else if (length(labels) == 2L) {
      paste(name[r], "=", labels[c(level, 3L - level)])
    } else {
      paste(name[r], c("=", "!="), labels[level])
    }
  }
  text
}

# The prediction nodes below the root, depth first.
prediction_order <- function(rules) {
  below <- split(seq_len(2L * length(rules$parent)),
                 factor(rep(rules$parent, each = 2L),
                        seq(0L, 2L * length(rules$parent))))
  order <- integer(2L * length(rules$parent))
  pending <- below[[1L]]
  for (i in seq_along(order)) {
    order[i] <- pending[1L]
    pending <- c(below[[order[i] + 1L]], pending[-1L])
  }
  order
}

prediction_nodes <- function(fit, digits = 7L) {
  schema <- fit$schema
  rules <- fit$rules
  node <- prediction_order(rules)
  rule <- (node + 1L) %/% 2L
  parent <- c(0L, match(rules$parent[rule], c(0L, node)))
  new_data_frame(list(
    node = seq_along(parent),
    parent = replace(parent, 1L, NA),
    depth = sum_down(as.integer(parent > 0L), parent),
    rule = c(NA, rule),
    variable = schema$names[c(NA_integer_, rules$variable[rule])],
    condition = c(NA_character_, rule_conditions(fit, digits)[node]),
    n = fit[["n"]][c(0L, node) + 1L],
    value = c(fit$root, rbind(rules$yes, rules$no)[node])
  ))
}

# Both kinds of node, depth first. A splitter comes just before its first
# prediction node, and shares its `node`, which is a row of `nodes`.
with_splitters <- function(nodes) {
  is_first <- !duplicated(nodes$rule) & nodes$node > 1L
  node <- rep(nodes$node, 1L + is_first)
  is_splitter <- duplicated(node, fromLast = TRUE)
  rule <- nodes$rule[node]
  parent <- ifelse(is_splitter, which(!is_splitter)[nodes$parent[node]],
                   match(rule, rule))
  list(node = node, is_splitter = is_splitter, parent = replace(parent, 1L, 0L))
}

#' @export
tree_nodes.coppice_adtree <- function(fit) {
  nodes <- prediction_nodes(check_adtree(fit))
  all <- with_splitters(nodes)
  id <- seq_along(all$node)
  new_data_frame(list(
    node = id,
    parent = replace(all$parent, 1L, NA),
    depth = 2L * nodes$depth[all$node] - all$is_splitter,
    is_leaf = !id %in% all$parent,
    variable = replace(nodes$variable[all$node], !all$is_splitter, NA),
    condition = replace(nodes$condition[all$node], all$is_splitter, NA),
    n = nodes$n[ifelse(all$is_splitter, nodes$parent[all$node], all$node)],
    prediction = replace(nodes$value[all$node], all$is_splitter, NA)
  ))
}

format_values <- function(values, digits) sprintf("%+.*f", digits, values)

describe_signs <- function(fit) {
  classes <- quote_labels(fit$schema$classes[fit$pair])
  paste0("A score above 0 means ", classes[2L], ", and any other ",
         classes[1L], ".")
}

#' Show an alternating tree
#'
#' `print()` lists the nodes of a tree from [adtree()]. A splitter node has the number of its rule,
#' which counts the rules in the order in which they were found. A prediction node has its value in
#' square brackets. A row's score is the sum of the values that it reaches, and `plogis(2 * score)`
#' is the probability of the class of positive scores.
#'
#' `plot()` draws splitters with round ends and prediction
#' nodes as boxes, coloured by the class that they favour. A row follows every
#' dashed line, but only one of two solid ones.
#'
#' @param x,object A tree from [adtree()].
#' @param digits The decimal places of the values.
#' @param maxdepth The number of splitters to draw down through. By default, as
#'   many as can be read.
#' @param cex The largest size of type, relative to `par("cex")`.
#' @param main,sub Titles.
#' @param ... For `plot()`, graphical parameters. Ignored by `print()`, and must be empty for the
#'   others.
#' @return `coef()` gives a data frame of the prediction nodes, depth first:
#'   `node`, `parent`, `depth`, `rule`, `variable`, `condition`, `n` (training
#'   rows) and `value`. [tree_nodes()] lists the splitters too.
#'   `summary()` gives a list of the `fit` and the `confusion` table of its
#'   training rows. `print()` and `plot()` return `x` invisibly.
#' @examples
#' fit <- adtree(factor(am) ~ ., mtcars, iterations = 4)
#' summary(fit)
#' coef(fit)
#' plot(fit)
#' @export
print.coppice_adtree <- function(x, digits = 3L, ...) {
  nodes <- prediction_nodes(check_adtree(x))
  values <- format_values(nodes$value, check_count(digits, max = 15))
  labels <- paste0("(", nodes$rule, ") ", nodes$condition)
  writeLines(c(
    paste0("Alternating decision tree with ",
           count_of(length(x$rules$parent), "rule"), ", ", describe_rows(x)),
    describe_signs(x), "",
    paste0(strrep("|  ", nodes$depth), replace(labels, 1L, "root"), "  [",
           values, "]")
  ))
  notes <- c(describe_empty("rule", x[["no_rule"]]), describe_level_scores(x, x$rules$variable))
  if (length(notes) > 0L) writeLines(c("", notes))
  invisible(x)
}

#' @rdname print.coppice_adtree
#' @importFrom stats coef
#' @export
coef.coppice_adtree <- function(object, ...) {
  check_dots_empty(...)
  prediction_nodes(check_adtree(object))
}

#' @rdname print.coppice_adtree
#' @export
summary.coppice_adtree <- function(object, ...) {
  observed <- stats::naresid(check_adtree(object)$na.action, object$y)
  predicted <- fitted(object, ...)
  confusion <- if (is.null(object[["counts"]])) {
    table(observed, predicted)
  } else {
    as.table(tapply(stats::naresid(object$na.action, object$counts),
                    list(observed = observed, predicted = predicted), sum, default = 0))
  }
  structure(list(fit = object, confusion = confusion),
            class = "coppice_adtree_summary")
}

#' @export
print.coppice_adtree_summary <- function(x, ...) {
  print(x$fit, ...)
  cat("\n", format(sum(diag(x$confusion)), big.mark = ",", scientific = FALSE), " of ",
      count_of(sum(x$confusion), "training row"), " right:\n", sep = "")
  print(x$confusion)
  if (!is.null(x$fit$cv_error)) {
    cat("\nCross-validation chose ", count_of(x$fit$iterations, "iteration"),
        ", with an error rate of ", format(min(x$fit$cv_error), digits = 3L),
        ".\n", sep = "")
  }
  invisible(x)
}

#' @rdname print.coppice_adtree
#' @export
plot.coppice_adtree <- function(x, ..., digits = 3L, maxdepth = NULL, cex = 1,
                                main = NULL, sub = NULL) {
  check_graphical_dots(...)
  depth <- if (!is.null(maxdepth)) 2 * check_count(maxdepth)
  plot_diagram(adtree_diagram(check_adtree(x), check_count(digits, max = 15)),
               diagram_style(depth, cex, branch = 0, has_sub = !is.null(sub)),
               main = main, sub = sub, ...)
  invisible(x)
}

adtree_diagram <- function(fit, digits) {
  nodes <- prediction_nodes(fit, max(digits, 4L))
  all <- with_splitters(nodes)
  node <- all$node
  is_splitter <- all$is_splitter
  colours <- class_colours(length(fit$schema$classes))[fit$pair]
  new_diagram(
    diagram_nodes(
      all$parent,
      ifelse(is_splitter,
             paste0("(", nodes$rule, ") ", nodes$condition)[node],
             format_values(nodes$value[node], digits)),
      branch = ifelse(is_splitter | node == 1L, "",
                      ifelse(duplicated(node), "yes", "no")),
      fill = ifelse(is_splitter, "white",
                    tint(colours, 0.25)[1L + (nodes$value[node] > 0)]),
      is_round = is_splitter, branch_lty = 1 + is_splitter
    ),
    key = stats::setNames(colours, paste(
      c("Below 0:", "Above 0:"), quote_labels(fit$schema$classes[fit$pair])
    ))
  )
}
