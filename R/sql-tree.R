# The paths through trees, in SQL. A node table may hold many here, each with a root of its own.

# For each node, SQL tests of whether a row at its parent `enters` it, and of
# whether a row `stops` at it though it is not a leaf (NA if none can). A test
# may be NULL in place of false.
sql_routes <- function(nodes, schema, language) {
  tests <- branch_tests(nodes, schema, language)
  primary <- primary_splits(nodes)
  j <- nodes$variable[primary]
  default <- nodes$default_branch
  enters <- stops <- rep(NA_character_, length(primary))

  # A lone split of a number places every row that has a value.
  by_cut <- which(nodes$n_splits == 1L & !is_listed(schema)[j])
  n_branches <- lengths(tests)[primary[by_cut]]
  above <- rep(by_cut, n_branches)
  branch <- sequence(n_branches)
  own <- as.character(unlist(tests[primary[by_cut]]))
  own[is.na(own)] <- "0 = 1"
  is_default <- branch == default[above]
  rivals <- ifelse(rep(n_branches, n_branches) == 2L, seq_along(own) + 3L - 2L * branch, NA)
  own[is_default] <- language$or_missing(own[is_default], own[as.integer(rivals[is_default])],
                                         j[above[is_default]])
  enters[child_rows(nodes, above, branch)] <- own
  stops[by_cut] <- language$is_missing(j[by_cut])

  others <- setdiff(which(nodes$n_splits > 0L), by_cut)
  ways <- lapply(others, function(node) {
    splits <- tests[primary[node] - 1L + seq_len(nodes$n_splits[node])]
    if (is_listed(schema)[j[node]]) {
      ways_by_case(splits, default[node])
    } else {
      ways_by_cut(splits, default[node], j[node], language)
    }
  })
  above <- rep(others, lengths(ways))
  branch <- sequence(lengths(ways)) - 1L
  ways <- as.character(unlist(ways))
  enters[child_rows(nodes, above[branch > 0L], branch[branch > 0L])] <-
    ways[branch > 0L]
  stops[others] <- ways[branch == 0L]
  list(enters = enters, stops = replace(stops, default > 0L, NA),
       parent = nodes$parent)
}

# `tests` are those of a node's splits, in order. The first split that can place a row does so. This
# gives a test of whether the row takes no branch, and then one for each branch.
ways_by_case <- function(tests, default) {
  branch <- sequence(lengths(tests))
  all_tests <- unlist(tests)
  is_used <- !is.na(all_tests)
  if (length(tests) > 1L) {
    choice <- sql_case(all_tests[is_used], branch[is_used], default)
    return(paste(choice, "=", 0:max(branch)))
  }
  rivals <- is_used & branch != default
  choice <- sql_case(all_tests[rivals], branch[rivals], default)
  ways <- c(NA, replace(all_tests, !is_used, "0 = 1"))
  replace(ways, default + 1L, paste(choice, "=", default))
}

# The same, for a node that cuts the number `j` and has surrogates. Only a row that lacks the number
# reads the surrogates, so any other row costs the database one comparison.
ways_by_cut <- function(tests, default, j, language) {
  by_surrogates <- ways_by_case(tests[-1L], default)
  own <- replace(tests[[1L]], is.na(tests[[1L]]), "0 = 1")
  c(paste(language$is_missing(j), "AND", by_surrogates[1L]),
    language$if_missing(j, by_surrogates[-1L], own))
}

# In a tree that spreads rows, the mean of the leaves' `values` by the share of a row that reaches
# each. There is an expression for each column of values.
sql_spread <- function(nodes, routes, values) {
  ids <- seq_along(nodes$parent)
  children <- split(ids, factor(nodes$parent, ids))
  totals <- sum_by(nodes$weight[-1L], nodes$parent[-1L], length(ids))[nodes$parent]
  shares <- c(1, ifelse(totals > 0, nodes$weight[-1L] / totals, 0))
  apply(as.matrix(values), 2L, function(value) {
    # For each node, the terms whose sum is what a row that reaches it gets.
    terms <- as.list(sql_number(value))
    for (node in rev(which(nodes$n_splits > 0L))) {
      own <- children[[node]]
      terms[[node]] <- sql_node_terms(terms[own], routes$enters[own], routes$stops[node],
                                      shares[own],
                                      replace(value[own], nodes$n_splits[own] > 0L, NA))
      terms[own] <- list(NULL)
    }
    sql_sum(terms[[1L]])
  })
}

# A node's terms, from those of its children. `values` are those of the children that are leaves.
#
# There are two ways to write them. Each child's terms can be multiplied by the share of a row that
# it gets, which repeats the node's tests for every term. Or one CASE can list the children and then
# their mean, which repeats the children. The shorter is taken. Since a CASE doubles what it holds,
# few can be nested.
sql_node_terms <- function(terms, enters, stops, shares, values) {
  is_inner <- is.na(values)
  can_stop <- !is.na(stops)
  mean_of_leaves <- sql_number(sum((shares * values)[!is_inner]))
  listed <- which(!is_inner & values != 0)
  below <- unlist(terms[is_inner])
  owner <- rep(which(is_inner), lengths(terms[is_inner]))
  if_stopped <- if (can_stop) paste(" WHEN", stops, "THEN")

  repeated_tests <- sum(nchar(enters[owner], "bytes") + sum(nchar(if_stopped, "bytes")) + 0)
  if (repeated_tests > sum(nchar(below, "bytes") + 0) || length(below) == 0L) {
    sums <- vapply(terms, function(own) if (length(own) == 1L) own else sql_sum(own), "")
    mean <- sql_sum(c(mean_of_leaves, sql_times(shares[is_inner], sums[is_inner])))
    return(sql_case(enters, sums, if (can_stop) mean else sql_zero))
  }
  gates <- paste0("CASE WHEN ", enters[owner], " THEN ", sql_one,
                  if (can_stop) paste(if_stopped, sql_number(shares[owner])),
                  " ELSE ", sql_zero, " END")
  of_leaves <- if (length(listed) > 0L) {
    sql_case(c(enters[listed], stops[can_stop]), c(unlist(terms[listed]), mean_of_leaves[can_stop]),
             sql_zero)
  }
  c(of_leaves, paste(gates, "*", below))
}
