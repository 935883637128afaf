#' Test whether sibling leaves differ
#'
#' For each node with two or more leaves as children, tests whether the response
#' has one distribution in all of them.
#'
#' **On the training rows the p-values are optimistic**, often by far. The split
#' was chosen, from every cut of every variable, because it made these very rows
#' differ most, and the test knows nothing of that search: even noise gives
#' small p-values. A large one is still a good reason to prune. For honest
#' p-values, pass rows that the tree has not seen. They are not adjusted for the
#' number of nodes.
#'
#' Classes are compared by Pearson's chi-squared test, or by Fisher's exact test
#' if the table is 2 x 2 and a cell expects under 5 rows. Numbers are compared
#' by Welch's test of means, and so are the rows' own rates.
#' The tests follow `counts`, and not weights, which are no evidence. Rows without weight, and rows
#' that end in no single leaf, are left out.
#'
#' @inheritParams tree_nodes
#' @inheritParams assess
#' @param ranks Whether to compare numbers by the Kruskal-Wallis test of ranks.
#' @return A data frame with the parent `node`, its `variable`, the `leaves`,
#'   their `n` rows, the `test` and its `p_value`, which is `NA` if the rows are
#'   too few or do not vary.
#' @examples
#' compare_leaves(cart(ozone ~ ., ozone))
#' @export
compare_leaves <- function(fit, data = NULL, ranks = FALSE, counts = NULL) {
  fit <- check_tree(fit)
  check_flag(ranks)
  schema <- fit$schema
  nodes <- node_table(fit)
  rows <- judged_rows(fit, data, parent.frame(), list(counts = substitute(counts)))
  rows <- drop_rows(rows, which(row_weights(rows) == 0))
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
  data.frame(
    node = nodes$id[parents],
    variable = schema$names[nodes$variable[primary_splits(nodes)[parents]]],
    leaves = vapply(unname(families), function(x) toString(nodes$id[x]), ""),
    n = c(integer(), unlist(lapply(members, function(own) sum(counts[own])))),
    test = vapply(tests, names, ""),
    p_value = vapply(tests, function(p) if (is.na(p)) NA_real_ else p, 0)
  )
}
