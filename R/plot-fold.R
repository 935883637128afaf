# Hiding the parts of a diagram that do not fit.

# As much as `fits()`. What is given up first is the end of long lists, then the
# detail of a diagram that has a brief one, then the tags and charts of the
# questions if that saves every node, and last the deepest nodes.
readable_part <- function(diagram, fits, most_rows) {
  terse <- function(x) replace(x, "most_lines", 4L)
  versions <- list(diagram, terse(diagram))
  if (!is.null(diagram$brief)) versions[3:4] <- list(diagram$brief, terse(diagram$brief))
  found <- Find(fits, versions)
  if (!is.null(found)) {
    return(found)
  }
  smallest <- versions[[length(versions)]]
  plain <- with_plain_questions(smallest)
  if (isTRUE(diagram$keeps_depth) || fits(plain)) {
    return(plain)
  }
  diagram <- smallest
  n_boxes <- cumsum(tabulate(diagram$nodes$depth + 1L))
  deepest <- min(sum(n_boxes <= most_boxes) - 1L, most_rows)
  depth <- 0L
  while (depth < deepest && fits(fold_diagram(diagram, depth + 1L))) {
    depth <- depth + 1L
  }
  if (depth == 0L) {
    return(thin_root(fold_diagram(diagram, 1L), fits))
  }
  unfold_while_fits(diagram, depth, fits)
}

with_plain_questions <- function(diagram) {
  is_question <- diagram$nodes$is_round
  diagram$nodes$tag[is_question] <- ""
  diagram$nodes$has_chart[is_question] <- FALSE
  diagram
}

# Trees are lopsided, so a cut at one depth leaves room to spare. This opens the folded boxes that
# hide the most leaves, until `patience` of them in a row have not fitted. It goes at most two
# levels deeper, since more would crowd the picture.
unfold_while_fits <- function(diagram, depth, fits, patience = 6L) {
  parent <- diagram$nodes$parent
  is_folded <- diagram$nodes$depth == depth
  n_hidden <- diagram$folded$n_leaves *
    (seq_along(parent) %in% parent & diagram$nodes$depth < depth + 2L)
  n_failures <- 0L
  while (n_failures < patience && any(n_hidden[is_folded] > 0L)) {
    node <- which.max(n_hidden * is_folded)
    n_hidden[node] <- 0L
    opened <- replace(is_folded, node, FALSE) | parent == node
    if (fits(fold_nodes(diagram, opened, tells_depth = TRUE))) {
      is_folded <- opened
      n_failures <- 0L
    } else {
      n_failures <- n_failures + 1L
    }
  }
  fold_nodes(diagram, is_folded, tells_depth = TRUE)
}

fold_diagram <- function(diagram, depth) {
  fold_nodes(diagram, diagram$nodes$depth == depth, tells_depth = TRUE)
}

# Hides what lies below some nodes, none of which is below another, and says so.
fold_nodes <- function(diagram, is_folded, tells_depth = FALSE) {
  nodes <- diagram$nodes
  is_folded <- is_folded & seq_along(is_folded) %in% nodes$parent
  if (!any(is_folded)) {
    return(diagram)
  }
  folded <- diagram$folded[is_folded, ]
  folded$border_lty[] <- 2
  folded$detail <- join_lines(folded$detail,
                              count_of(folded$n_leaves, "leaf", "leaves"))
  diagram$nodes <- new_data_frame(Map(replace, nodes, list(is_folded), folded[names(nodes)]))
  opening <- if (tells_depth) {
    paste0("Cut at depth ",
           paste(unique(range(folded$depth)), collapse = " to "), " of ",
           max(nodes$depth), ": dashed")
  }
  diagram$note <- c(diagram$note, paste(
    opening %||% "Dashed", "boxes hide", sum(folded$n_leaves), "of",
    diagram$folded$n_leaves[1L], "leaves."
  ))
  keep_nodes(diagram, sum_down(+is_folded, nodes$parent) == is_folded)
}

keep_nodes <- function(diagram, is_kept) {
  diagram$nodes <- diagram$nodes[is_kept, ]
  diagram$folded <- diagram$folded[is_kept, ]
  diagram$nodes$parent <- diagram$folded$parent <-
    match(diagram$nodes$parent, which(is_kept), nomatch = 0L)
  diagram
}

# A root with too many branches for the page keeps only its first few.
thin_root <- function(diagram, fits) {
  n_branches <- n_kept <- sum(diagram$nodes$depth == 1L)
  branch <- cumsum(diagram$nodes$depth == 1L)
  thinned <- diagram
  while (n_kept > 4L && !fits(thinned)) {
    n_kept <- min(n_kept - 1L, ceiling(0.8 * n_kept))
    thinned <- keep_nodes(diagram, branch <= n_kept)
    thinned$note <- c(diagram$note, paste("Only the first", n_kept, "of",
                                          n_branches, "branches are shown."))
  }
  thinned
}
