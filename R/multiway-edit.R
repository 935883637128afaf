# A tree as a list of nodes in preorder, in which subtrees are easy to replace.
# A node is a list of `n_children`, `default_branch`, `split`, `id` and `stop`.

leaf_node <- function() {
  list(n_children = 0L, default_branch = 0L, id = NA_integer_, stop = "manual")
}

cut_split <- function(variable, cut, inclusive = FALSE, branches = 1:2) {
  list(variable = variable, cuts = cut, branches = branches, margin = 0,
       inclusive = inclusive)
}

level_split <- function(variable, branches) {
  cut_split(variable, numeric(), branches = branches)
}

stump_nodes <- function(split) {
  root <- leaf_node()
  root$split <- split
  root$n_children <- max(split$branches)
  c(list(root), rep(list(leaf_node()), root$n_children))
}

# The splits of a node table, or of anything else with its fields for splits.
unpack_splits <- function(nodes, schema) {
  pieces <- function(x, sizes) {
    unname(split(x, factor(rep(seq_along(sizes), sizes), seq_along(sizes))))
  }
  Map(list, variable = nodes$variable, cuts = pieces(nodes$cuts, nodes$n_cuts),
      branches = pieces(nodes$branches, bin_counts(nodes, schema)),
      margin = nodes$margin,
      inclusive = nodes$inclusive %||% logical(length(nodes$variable)))
}

# A node table as such a list. Only primary splits are kept. A default branch is kept only if it was
# made for missing values, and not if it is the last resort after the surrogates.
unpack_nodes <- function(nodes, schema, stops = NA_character_) {
  Map(list, n_children = tabulate(nodes$parent, length(nodes$id)),
      default_branch = nodes$default_branch * !is.null(nodes$takes_missing),
      split = unpack_splits(nodes, schema)[primary_splits(nodes)],
      id = nodes$id, stop = stops)
}

# The form that new_node_table() takes.
pack_nodes <- function(listed) {
  field <- function(items, name, mode) {
    as.vector(unlist(lapply(items, `[[`, name)) %||% logical(), mode)
  }
  splits <- lapply(listed, `[[`, "split")
  n_splits <- as.integer(lengths(splits) > 0L)
  splits <- splits[n_splits > 0L]
  list(
    n_children = field(listed, "n_children", "integer"), n_splits = n_splits,
    default_branch = field(listed, "default_branch", "integer"),
    id = field(listed, "id", "integer"),
    stop = field(listed, "stop", "character"),
    splits = list(
      variable = field(splits, "variable", "integer"),
      n_cuts = lengths(lapply(splits, `[[`, "cuts")),
      margin = field(splits, "margin", "double"),
      inclusive = field(splits, "inclusive", "logical"),
      cuts = field(splits, "cuts", "double"),
      branches = field(splits, "branches", "integer")
    )
  )
}

# Puts `subtrees` in the places of those at the rows `at`, which must not lie in
# one another. Old nodes keep their numbers, and new ones take the next.
replace_subtrees <- function(nodes, stops, schema, at, subtrees) {
  pieces <- lapply(unpack_nodes(nodes, schema, stops), list)
  for (i in seq_along(at)) {
    subtree <- lapply(subtrees[[i]], replace, "id", NA_integer_)
    subtree[[1L]]$id <- nodes$id[at[i]]
    pieces[[at[i]]] <- subtree
    below <- at[i] + 1L
    while (isTRUE(nodes$depth[below] > nodes$depth[at[i]])) {
      pieces[[below]] <- list()
      below <- below + 1L
    }
  }
  tree <- pack_nodes(unlist(pieces, recursive = FALSE))
  is_new <- is.na(tree$id)
  tree$id[is_new] <- max(tree$id[!is_new]) + seq_len(sum(is_new))
  tree
}
