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
#' by Welch's test of means. Each row counts once, whatever its weight, and rows
#' that end in no single leaf are left out.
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
compare_leaves <- function(fit, data = NULL, ranks = FALSE) {
  check_tree(fit)
  check_flag(ranks)
  schema <- fit$schema
  nodes <- node_table(fit)
  data <- with_response(unweighted_rows(fit, data, parent.frame()), schema)$data
  ends <- cpp_route(nodes, read_newdata(schema, data, "data")$table,
                    new_execution(NULL, "Predicting"))
  y <- observed_response(schema, data)

  leaves <- which(nodes$n_splits == 0L & nodes$parent > 0L)
  families <- split(leaves, nodes$parent[leaves])
  families <- families[lengths(families) > 1L]
  parents <- as.integer(names(families))
  home <- replace(nodes$parent, nodes$n_splits > 0L, NA)[ends]
  rows <- unname(split(seq_along(ends), factor(home, parents)))
  tests <- lapply(rows, function(own) {
    leaf <- factor(ends[own])
    if (is.factor(y)) {
      test_classes(table(leaf, droplevels(y[own])))
    } else {
      test_numbers(y[own], leaf, ranks)
    }
  })
  data.frame(
    node = nodes$id[parents],
    variable = schema$names[nodes$variable[primary_splits(nodes)[parents]]],
    leaves = vapply(unname(families), function(x) toString(nodes$id[x]), ""),
    n = lengths(rows), test = vapply(tests, names, ""),
    p_value = vapply(tests, function(p) if (is.na(p)) NA_real_ else p, 0)
  )
}

test_classes <- function(counts) {
  if (min(dim(counts)) < 2L) {
    return(c("chi-squared" = NA))
  }
  # Its warning about small counts would not say which node it meant.
  pearson <- suppressWarnings(stats::chisq.test(counts, correct = FALSE))
  if (length(counts) == 4L && min(pearson$expected) < 5) {
    c(Fisher = stats::fisher.test(counts)$p.value)
  } else {
    c("chi-squared" = pearson$p.value)
  }
}

test_numbers <- function(y, leaf, ranks) {
  has_two <- nlevels(leaf) > 1L
  if (ranks) {
    return(c("Kruskal-Wallis" = if (has_two) {
      stats::kruskal.test(y, leaf)$p.value
    } else {
      NA
    }))
  }
  can_test <- has_two && min(table(leaf)) > 1L
  c(Welch = if (can_test) stats::oneway.test(y ~ leaf)$p.value else NA)
}
