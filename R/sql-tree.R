# One tree in SQL.

# For each node, SQL tests of whether a row at its parent `enters` it, and of
# whether a row `stops` at it though it is not a leaf (NA if none can). A test
# may be NULL in place of false.
sql_routes <- function(nodes, schema, language) {
  tests <- branch_tests(nodes, schema, language)
  splits <- splits_by_node(nodes)
  children <- children_by_node(nodes$parent)
  enters <- stops <- rep(NA_character_, length(children))
  for (node in which(nodes$n_splits > 0L)) {
    own <- splits[[node]]
    default <- nodes$default_branch[node]
    j <- nodes$variable[own[1L]]
    ways <- if (length(own) == 1L && is.null(listed_values(schema, j))) {
      ways_by_cut(tests[[own]], paste(language$column[j], "IS NULL"), default)
    } else {
      ways_by_case(tests[own], default)
    }
    enters[children[[node]]] <- ways[-1L]
    if (default == 0L) stops[node] <- ways[1L]
  }
  list(enters = enters, stops = stops, children = children)
}

# Both give a test for each branch, after one for none of them.
ways_by_cut <- function(tests, is_missing, default) {
  if (default > 0L) {
    tests[default] <- any_of(c(stats::na.omit(tests[default]), is_missing),
                             list(or = "OR"))
  }
  c(is_missing, replace(tests, is.na(tests), "0 = 1"))
}

ways_by_case <- function(tests, default) {
  branch <- sequence(lengths(tests))
  all_tests <- unlist(tests)
  is_used <- !is.na(all_tests)
  choice <- sql_case(all_tests[is_used], branch[is_used], default)
  if (length(tests) > 1L) {
    return(paste(choice, "=", 0:max(branch)))
  }
  ways <- c(NA, replace(all_tests, !is_used, "0 = 1"))
  replace(ways, default + 1L, paste(choice, "=", default))
}

# The one of `results` that belongs to the node at which a row ends.
#
# Databases allow little nesting, so the most nested child of each node goes on
# in its parent's CASE. Then n leaves never nest more than log2(n) deep.
sql_tree <- function(routes, results) {
  clauses <- as.list(paste("ELSE", results))
  nesting <- integer(length(results))
  close <- function(node) {
    if (nesting[node] == 0L) {
      return(results[node])
    }
    paste(c("CASE", clauses[[node]], "END"), collapse = " ")
  }
  for (node in rev(which(lengths(routes$children) > 0L))) {
    own <- routes$children[[node]]
    can_stop <- !is.na(routes$stops[node])
    ends <- c(own, if (can_stop) node)
    if (all(nesting[own] == 0L & results[own] == results[ends[length(ends)]])) {
      results[node] <- results[own[1L]]
      clauses[[node]] <- clauses[[own[1L]]]
      next
    }
    # Among equals, the one with the longest test, which is then not written.
    last <- own[order(-nesting[own], -nchar(routes$enters[own], "bytes"))[1L]]
    others <- own[own != last]
    clauses[[node]] <- c(
      if (can_stop) paste("WHEN", routes$stops[node], "THEN", results[node]),
      sprintf("WHEN %s THEN %s", routes$enters[others],
              vapply(others, close, "")),
      clauses[[last]]
    )
    nesting[node] <- max(nesting[last], nesting[others] + 1L, 1L)
    clauses[own] <- list(NULL)
  }
  close(1L)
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
