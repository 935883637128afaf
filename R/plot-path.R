#' The path of one row through a tree
#'
#' Draws the tree with the row's path marked, and its value at each question. If
#' the value is missing, the box says what placed the row instead. In a tree of
#' more than 12 leaves, the subtrees beside the path are folded.
#'
#' In an alternating tree a row has many paths, and its score is the sum of the
#' marked values.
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
plot_path <- function(fit, row, ..., digits = 3L, cex = 1, main = NULL) {
  fit <- check_tree_or(fit, "coppice_adtree", "an alternating one")
  check_graphical_dots(...)
  table <- read_newdata(fit$schema, row, "row")$table
  if (table$n_rows != 1L) abort_argument("row", "must have exactly one row.")
  traced <- trace_row(fit, table, check_count(digits, 1, 15))
  plot_diagram(traced$diagram, diagram_style(Inf, cex), main = main, ...)
  invisible(traced$nodes)
}

# The `diagram` with the path of the table's one row marked, and the `nodes` that it reaches.
trace_row <- function(fit, table, digits) UseMethod("trace_row")

#' @export
trace_row.coppice_tree <- function(fit, table, digits) {
  nodes <- node_table(fit)
  path <- path_to(end_nodes(nodes, table, new_execution(1L, "Predicting")),
                  nodes$parent)
  diagram <- tree_diagram(fit, tree_look(digits = digits))
  is_on_path <- seq_along(nodes$parent) %in% path
  diagram$nodes <- mark_path(diagram$nodes, is_on_path)
  diagram$folded <- mark_path(diagram$folded, is_on_path)
  asked <- path[nodes$n_splits[path] > 0L]
  answers <- vapply(asked, answer_text, character(2L), nodes, fit$schema, table)
  diagram$nodes$title[asked] <- paste(diagram$nodes$title[asked], answers[1L, ])
  diagram$nodes$detail[asked] <- answers[2L, ]
  if (diagram$folded$n_leaves[1L] > 12L) {
    diagram$folded$detail <- ""
    diagram$folded$has_chart <- FALSE
    diagram <- fold_nodes(diagram, !is_on_path & nodes$parent %in% path)
  }
  list(diagram = diagram, nodes = tree_nodes(fit)[path, ])
}

#' @export
trace_row.coppice_adtree <- function(fit, table, digits) {
  nodes <- coef(fit)
  rules <- fit$rules
  table <- scored_table(table, fit)
  x <- vapply(table$columns[rules$variable], as.double, 0)
  is_yes <- ifelse(table$nominal[rules$variable], x == rules$cut, x < rules$cut)
  is_taken <- is_yes[nodes$rule] == !duplicated(nodes$rule)
  parent <- c(0L, nodes$parent[-1L])
  is_reached <- sum_down(c(0L, !is_taken[-1L] %in% TRUE), parent) == 0L

  diagram <- adtree_diagram(fit, digits)
  boxes <- diagram$nodes
  is_marked <- replace(boxes$is_round, !boxes$is_round, is_reached)
  is_marked[boxes$is_round] <- is_marked[boxes$parent[boxes$is_round]]
  diagram$nodes <- mark_path(boxes, is_marked)
  diagram$note <- paste("Score:",
                        format_values(sum(nodes$value[is_reached]), digits))
  list(diagram = diagram, nodes = nodes[is_reached, ])
}

mark_path <- function(boxes, is_on_path) {
  boxes$ink <- ifelse(is_on_path, "black", "grey40")
  boxes$border <- boxes$branch_col <- ifelse(is_on_path, "black", "grey75")
  boxes$border_lwd <- boxes$branch_lwd <- ifelse(is_on_path, 2.5, 1)
  boxes
}

# What the one row of `table` answers at a node, and what placed it if that
# could not.
answer_text <- function(node, nodes, schema, table) {
  splits <- splits_by_node(nodes)[[node]]
  first_bins <- first_rows(bin_counts(nodes, schema))
  values <- vapply(table$columns[nodes$variable[splits]], as.double, 0)
  is_placed <- !is.na(values)
  by_level <- is_placed & nodes$n_cuts[splits] == 0L
  is_placed[by_level] <-
    nodes$branches[first_bins[splits[by_level]] + values[by_level] - 1L] > 0L
  j <- nodes$variable[splits[1L]]
  own <- if (is.na(values[1L])) "missing" else show_value(values[1L], schema, j)
  if (is_placed[1L]) {
    return(c(own, ""))
  }
  c(own, if (any(is_placed)) {
    paste("by", schema$names[nodes$variable[splits[is_placed][1L]]])
  } else if (nodes$default_branch[node] > 0L) {
    "by default"
  } else if (isTRUE(nodes$spreads)) {
    "spread over all"
  } else {
    "stops here"
  })
}

show_value <- function(value, schema, j) {
  paste("=", switch(schema$types[j],
    factor = ,
    ordered = quote_labels(schema$levels[[j]][value]),
    logical = value > 0,
    date = format(.Date(value)),
    datetime = format(.POSIXct(value, schema$units[[j]])),
    paste(c(format(value, digits = 7L), schema$units[[j]]), collapse = " ")
  ))
}
