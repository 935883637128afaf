#' Test whether sibling leaves differ
#'
#' For each node with two or more leaves as children, tests whether the response
#' has one distribution in all of them.
#'
#' A split was chosen, from every cut of every variable, because it made the training rows differ
#' most. Even noise would then pass a plain test. So on those rows the p-value is multiplied by the
#' number of splits that the node could have made (Bonferroni's adjustment), which errs on the side
#' of caution. Rows that the tree has not seen need no adjustment, and give a sharper test. Each
#' p-value is that of one node, taken alone.
#'
#' Classes are compared by Pearson's chi-squared test, or by Fisher's exact test
#' if the table is 2 x 2 and a cell expects under 5 rows. Numbers are compared
#' by Welch's test of means, and so are the rows' own rates.
#' The tests follow `counts`, and not weights, which are no evidence. Rows without weight, and rows
#' that end in no single leaf, are left out.
#'
#' @inheritParams tree_nodes
#' @inheritParams assess
#' @param counts How many rows each row of `data` stands for, as in [assess()].
#' @param ranks Whether to compare numbers by the Kruskal-Wallis test of ranks.
#' @param ... Must be empty.
#' @return A data frame with the parent `node`, its `variable`, the `leaves`,
#'   their `n` rows, the `test`, its `p_unadjusted`, and the adjusted `p_value`. Those are `NA` if
#'   the rows are too few or do not vary.
#' @examples
#' compare_leaves(cart(ozone ~ ., ozone))
#' @export
compare_leaves <- function(fit, data = NULL, ranks = FALSE, counts = NULL, ...) {
  check_dots_empty(...)
  fit <- check_tree(fit)
  check_flag(ranks)
  schema <- fit$schema
  nodes <- node_table(fit)
  rows <- judged_rows(fit, data, parent.frame(), list(counts = substitute(counts)))
  rows <- rows_that_count(rows)
  counts <- rows$counts %||% rep(1L, rows$table$n_rows)
  values <- plain_values(rows)
  ends <- end_nodes(nodes, rows$table, new_execution(NULL, "Predicting"))

  leaves <- which(nodes$n_splits == 0L & nodes$parent > 0L)
  families <- split(leaves, nodes$parent[leaves])
  families <- families[lengths(families) > 1L]
  parents <- as.integer(names(families))
  home <- replace(nodes$parent, nodes$n_splits > 0L, NA)[ends]
  members <- unname(split(seq_along(ends), factor(home, parents)))
  tests <- lapply(members, function(own) {
    outcome_of(fit)$test_groups(values[own], factor(ends[own]), as.double(counts[own]), ranks)
  })
  p <- vapply(tests, function(p) if (is.na(p)) NA_real_ else unname(p), 0)
  n_splits <- if (rows$relation == "new") 1 else count_possible_splits(nodes, parents, rows, ends)
  data.frame(
    node = nodes$id[parents],
    variable = schema$names[nodes$variable[primary_splits(nodes)[parents]]],
    leaves = vapply(unname(families), function(x) toString(nodes$id[x]), ""),
    n = c(integer(), unlist(lapply(members, function(own) sum(counts[own])))),
    test = vapply(tests, names, ""),
    p_unadjusted = p, p_value = pmin(p * pmin(n_splits, .Machine$double.xmax), 1)
  )
}

# For each of the nodes `at`, the ways in which any predictor could divide its rows into as many
# branches as it has. `ends` has each row's node.
count_possible_splits <- function(nodes, at, rows, ends) {
  n_branches <- tabulate(nodes$parent, length(nodes$parent))[at]
  members <- rows_reaching(nodes, at, ends)
  vapply(seq_along(at), function(i) {
    k <- vapply(rows$table$columns, function(x) length(unique(.subset(x, members[[i]]))), 0)
    b <- pmin(n_branches[i], k)
    # Levels can be grouped in at most this many ways, and in exactly so many for two branches.
    groupings <- if (n_branches[i] == 2L) 2^(k - 1) - 1 else exp(k * log(b) - lfactorial(b))
    ways <- ifelse(rows$table$nominal & k > b, groupings, choose(k - 1, b - 1))
    max(sum(ways[k > 1]), 1)
  }, 0)
}
