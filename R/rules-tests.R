# A tree's splits as tests in another language: R for rules, and SQL.
#
# A language is a list of functions of the variable `j`:
#   compare(j, sign, cuts)  such as "x < 5"; vectorised over the cuts
#   among(j, values)        whether it is one of some labels or logicals
# and the words `and` and `or`.

# For each split, a test for each of its node's branches, or NA if no value
# takes the branch. A test is true or false of any value that is not missing.
branch_tests <- function(nodes, schema, language) {
  n_splits <- length(nodes$variable)
  pieces <- function(x, sizes) {
    split(x, factor(rep(seq_len(n_splits), sizes), seq_len(n_splits)))
  }
  inclusive <- as.logical(nodes$inclusive %||% logical(n_splits))
  n_branches <- tabulate(nodes$parent, length(nodes$parent))
  unname(Map(
    split_tests, nodes$variable, pieces(nodes$cuts, nodes$n_cuts),
    pieces(nodes$branches, bin_counts(nodes, schema)),
    rep(n_branches, nodes$n_splits), inclusive,
    MoreArgs = list(schema = schema, language = language)
  ))
}

split_tests <- function(j, cuts, branches, n_branches, inclusive, schema,
                        language) {
  tests <- rep(NA_character_, n_branches)
  values <- listed_values(schema, j)
  if (!is.null(values)) {
    if (length(cuts) > 0L) {
      codes <- if (is.logical(values)) values else seq_along(values)
      branches <- branches[findInterval(codes, cuts) + 1L]
    }
    placed <- split(values[branches > 0L], branches[branches > 0L])
    tests[as.integer(names(placed))] <- vapply(placed, language$among, "",
                                               j = j)
    return(tests)
  }
  if (inclusive) cuts <- cpp_adjacent(cuts, above = FALSE)
  from <- language$compare(j, if (inclusive) ">" else ">=", cuts)
  below <- language$compare(j, if (inclusive) "<=" else "<", cuts)
  last <- length(cuts)
  bins <- c(below[1L],
            if (last > 1L) paste(from[-last], language$and, below[-1L]),
            from[last])
  if (!anyDuplicated(branches)) {
    return(replace(tests, branches, bins[branches > 0L]))
  }
  for (branch in setdiff(branches, 0L)) {
    tests[branch] <- any_of(bins[branches == branch], language)
  }
  tests
}

# The values of a factor or a logical; NULL for numbers.
listed_values <- function(schema, j) {
  if (schema$types[j] == "logical") c(FALSE, TRUE) else schema$levels[[j]]
}

any_of <- function(tests, language) {
  if (length(tests) == 1L) {
    return(tests)
  }
  paste0("(", paste(tests, collapse = paste0(" ", language$or, " ")), ")")
}

# The rows of the node table's splits that belong to a node, for each node.
splits_by_node <- function(nodes) {
  nodes_in_order <- seq_along(nodes$n_splits)
  split(seq_along(nodes$variable),
        factor(rep(nodes_in_order, nodes$n_splits), nodes_in_order))
}

children_by_node <- function(parent) {
  unname(split(seq_along(parent), factor(parent, seq_along(parent))))
}
