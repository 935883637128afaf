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
  own[is_default] <- sprintf("(%s OR %s)", own[is_default],
                             language$is_missing(j[above[is_default]]))
  enters[child_rows(nodes, above, branch)] <- own
  stops[by_cut] <- language$is_missing(j[by_cut])

  others <- setdiff(which(nodes$n_splits > 0L), by_cut)
  ways <- lapply(others, function(node) {
    ways_by_case(tests[primary[node] - 1L + seq_len(nodes$n_splits[node])],
                 default[node])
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

# A test for each branch, after one for none of them.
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

# The share of a row that reaches each node, in a tree that spreads rows.
sql_shares <- function(nodes, routes) {
  shares <- rep("1.0", length(nodes$parent))
  totals <- sum_by(nodes$weight[-1L], nodes$parent[-1L], length(shares))
  for (node in seq_along(shares)[-1L]) {
    above <- nodes$parent[node]
    tests <- c(routes$enters[node], routes$stops[above])
    parts <- c(1,
               if (totals[above] > 0) nodes$weight[node] / totals[above] else 0)
    own <- sql_case(tests[!is.na(tests)], sql_number(parts[!is.na(tests)]),
                    "0.0")
    shares[node] <- if (above == 1L) own else paste(shares[above], "*", own)
  }
  shares
}

# The mean of the leaves' `values` by those shares, for each column of values.
sql_spread <- function(nodes, routes, values) {
  shares <- sql_shares(nodes, routes)
  apply(as.matrix(values), 2L, function(value) {
    counted <- nodes$n_splits == 0L & value != 0
    sql_sum(sprintf("%s * %s", shares[counted], sql_number(value[counted])))
  })
}
