#' The path of one row through a tree
#'
#' Draws the tree with the row's path marked, and its value at each question. If the value is
#' missing, the box says what placed the row instead. That is often a *surrogate*: a split on
#' another predictor that divides the training rows in much the same way. The box then shows the
#' side of the surrogate's cut on which the row fell. In a tree of more than 12 leaves, or one too
#' large for the figure, the subtrees beside the path are folded.
#'
#' In an alternating tree a row has many paths, and its score is the sum of the
#' marked values. `show` and `col` do not apply to it.
#'
#' @param fit A single tree, or one from [adtree()].
#' @param row A data frame of one row.
#' @param main A title.
#' @inheritParams plot.coppice_tree
#' @return Invisibly, the rows of [tree_nodes()], or of an alternating tree's
#'   `coef()`, that the row reaches.
#' @examples
#' fit <- cart(ozone ~ ., ozone)
#' plot_path(fit, data.frame(radiation = 250, temperature = 80, wind = 9))
#' plot_path(fit, data.frame(radiation = 250, temperature = NA, wind = 5))
#' @export
plot_path <- function(fit, row, ..., show = c("number", "prediction", "count", "chart", "p_value"),
                      col = NULL, digits = 3L, cex = 1, main = NULL) {
  fit <- check_tree_or(fit, "coppice_adtree", "an alternating one")
  check_graphical_dots(...)
  table <- read_newdata(fit$schema, row, "row")$table
  if (table$n_rows != 1L) abort_argument("row", "must have exactly one row.")
  traced <- trace_row(fit, table, tree_look(digits = check_count(digits, 1, 15), show = show,
                                            col = col))
  plot_diagram(c(traced$diagram, list(keeps_depth = TRUE)), diagram_style(cex = cex),
               main = main, ...)
  invisible(traced$nodes)
}

# The `diagram` with the path of the table's one row marked, and the `nodes` that it reaches.
trace_row <- function(fit, table, look) UseMethod("trace_row")

#' @export
trace_row.coppice_tree <- function(fit, table, look) {
  nodes <- node_table(fit)
  path <- path_to(end_nodes(nodes, table, new_execution(1L, "Predicting")),
                  nodes$parent)
  diagram <- tree_diagram(fit, look)
  is_on_path <- seq_along(nodes$parent) %in% path
  diagram$nodes <- mark_path(diagram$nodes, is_on_path)
  diagram$folded <- mark_path(diagram$folded, is_on_path)
  asked <- path[nodes$n_splits[path] > 0L]
  answers <- vapply(asked, answer_text, character(2L), nodes, fit$schema, table)
  diagram$nodes$title[asked] <- paste(diagram$nodes$title[asked], answers[1L, ])
  diagram$nodes$detail[asked] <- join_lines(diagram$nodes$detail[asked], answers[2L, ])
  diagram$brief <- NULL
  diagram$folded$detail <- ""
  diagram$folded$has_chart <- FALSE
  folded <- fold_nodes(diagram, !is_on_path & nodes$parent %in% path)
  diagram <- if (diagram$folded$n_leaves[1L] > 12L) folded else c(diagram, list(brief = folded))
  list(diagram = diagram, nodes = tree_nodes(fit)[path, ])
}

#' @export
trace_row.coppice_adtree <- function(fit, table, look) {
  nodes <- coef(fit)
  rules <- fit$rules
  table <- scored_table(table, fit)
  x <- vapply(table$columns[rules$variable], as.double, 0)
  is_yes <- ifelse(table$nominal[rules$variable], x == rules$cut, x < rules$cut)
  is_taken <- is_yes[nodes$rule] == !duplicated(nodes$rule)
  parent <- c(0L, nodes$parent[-1L])
  is_reached <- sum_down(c(0L, !is_taken[-1L] %in% TRUE), parent) == 0L

  diagram <- adtree_diagram(fit, look$digits)
  boxes <- diagram$nodes
  is_marked <- replace(boxes$is_round, !boxes$is_round, is_reached)
  is_marked[boxes$is_round] <- is_marked[boxes$parent[boxes$is_round]]
  diagram$nodes <- mark_path(boxes, is_marked)
  diagram$note <- paste("Score:",
                        format_values(sum(nodes$value[is_reached]), look$digits))
  list(diagram = diagram, nodes = nodes[is_reached, ])
}

mark_path <- function(boxes, is_on_path) {
  boxes$ink <- ifelse(is_on_path, "black", "grey40")
  boxes$border <- boxes$branch_col <- ifelse(is_on_path, "black", "grey75")
  boxes$border_lwd <- boxes$branch_lwd <- ifelse(is_on_path, 2.5, 1)
  boxes
}

# Two texts for a node: the value of its predictor in the one row of `table`, and what chose the
# row's branch if that value could not.
answer_text <- function(node, nodes, schema, table) {
  splits <- splits_by_node(nodes)[[node]]
  first_bins <- first_rows(bin_counts(nodes, schema))
  values <- vapply(table$columns[nodes$variable[splits]], as.double, 0)
  is_placed <- !is.na(values)
  by_level <- is_placed & nodes$n_cuts[splits] == 0L
  is_placed[by_level] <-
    nodes$branches[first_bins[splits[by_level]] + values[by_level] - 1L] > 0L
  j <- nodes$variable[splits[1L]]
  own <- if (is.na(values[1L])) "missing" else paste("=", show_value(values[1L], schema, j))
  if (is_placed[1L]) {
    return(c(own, ""))
  }
  c(own, if (any(is_placed)) {
    surrogate_text(splits[is_placed][1L], values[is_placed][1L], nodes, schema)
  } else if (nodes$default_branch[node] > 0L) {
    "by default"
  } else if (isTRUE(nodes$spreads)) {
    "spread over all"
  } else {
    "stops here"
  })
}

# The row's `value` of a surrogate's predictor, and the side of that `split` on which it lies.
surrogate_text <- function(split, value, nodes, schema) {
  j <- nodes$variable[split]
  cuts <- nodes$cuts[first_rows(nodes$n_cuts)[split] - 1L + seq_len(nodes$n_cuts[split])]
  bin_of <- function(x) if (length(cuts) > 0L) findInterval(x, cuts) + 1L else x
  before <- first_rows(bin_counts(nodes, schema))[split] - 1L
  branch_of <- function(x) nodes$branches[before + bin_of(x)]
  condition <- format_conditions(list(
    variable = j, lower = c(NA_real_, cuts)[bin_of(value)],
    upper = c(cuts, NA_real_)[bin_of(value)], margin = nodes$margin[split],
    levels = list(which(branch_of(seq_along(schema$levels[[j]])) == branch_of(value)))
  ), schema, 4L)
  lines <- c(paste("surrogate:", condition),
             paste0("(the row has ", show_value(value, schema, j), ")"))
  paste(fold_text(lines, 28L, 4L), collapse = "\n")
}

show_value <- function(value, schema, j) format_value(decode_predictor(value, j, schema), 7L)
