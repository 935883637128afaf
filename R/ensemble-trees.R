# Packed trees, which lie end to end in a few long vectors: see src/ensemble/packed.h. These are for
# trees with one number in each leaf.

# How much of each long vector belongs to each tree. Any other part has one value for each tree.
packed_sizes <- function(trees) {
  list(nodes = 4 * (trees$n_leaves - 1), leaf_values = trees$n_leaves,
       leaf_weights = trees$n_leaves, level_lists = trees$n_listed, mixtures = trees$n_mixed)
}

take_trees <- function(trees, kept) {
  sizes <- packed_sizes(trees)
  for (part in names(trees)) {
    own <- sizes[[part]]
    if (!is.null(own) && !isTRUE(sum(own) == length(trees[[part]]))) abort_damaged("trees")
    places <- if (is.null(own)) kept else sequence(own[kept], first_rows(own)[kept])
    trees[[part]] <- trees[[part]][places]
  }
  trees
}
