# An ensemble in SQL.

# `offset` is SQL that is added inside the link, or NULL.
sql_ensemble <- function(ensemble, schema, dialect, wants_prob, offset = NULL) {
  wants_class <- ensemble$classifies && !wants_prob
  if (wants_class && !is.null(ensemble$labels)) {
    return(sql_labelled_tree(ensemble, schema, dialect))
  }
  link <- link_of(ensemble)
  # No link changes which score is the greatest, so a class is found without it.
  fold <- if (wants_class) identity else function(outputs) link$fold(outputs, ensemble)
  scores <- sql_scores(sql_trees(ensemble, schema, dialect, fold), ensemble, fold)
  if (!is.null(offset)) scores <- sql_with_offset(scores, offset, ensemble, dialect)
  sql <- if (wants_class) {
    sql_best(dialect$quote_text(schema$classes), scores, dialect)
  } else {
    link$sql(scores, ensemble, dialect)
  }
  # Some databases pass over NULL in choosing the greatest, but a row without an offset has none.
  if (is.null(offset)) sql else paste("CASE WHEN", offset, "IS NOT NULL THEN", sql, "END")
}

# A matrix of SQL with a row for each tree and a column for each output.
sql_trees <- function(ensemble, schema, dialect, fold) {
  n_leaves <- as.double(leaf_counts(ensemble))
  if (sum(n_leaves) > leaves_in_sql_batch) dialect$cut <- dialect$one_of_many_cuts
  # R slows down as it holds more strings, so each batch's tests are let go before the next.
  batches <- split(seq_along(n_leaves), cumsum(n_leaves) %/% leaves_in_sql_batch)
  first <- sql_tree_outputs(batches[[1L]], ensemble, schema, dialect, fold)
  # A model that is far too large is refused from the size of its first trees.
  expected <- sql_bytes(first) * sum(n_leaves) / sum(n_leaves[batches[[1L]]])
  check_sql_size(expected, dialect, tolerance = 2)
  do.call(rbind, c(list(first), lapply(batches[-1L], sql_tree_outputs, ensemble, schema, dialect,
                                       fold)))
}

# For each output, the base plus the scale times the sum of a column of `trees`.
sql_scores <- function(trees, ensemble, fold = identity) {
  sums <- apply(trees, 2L, sql_sum)
  base <- c(fold(rbind(ensemble$base * output_weights(ensemble))))
  scores <- ifelse(sums == sql_zero, sums, sql_scaled(sums, ensemble$scale))
  ifelse(base == 0, scores, sql_bracket(paste(sql_number(base), "+", scores)))
}

sql_with_offset <- function(scores, offset, ensemble, dialect) {
  if (isTRUE(link_of(ensemble)$multiplies)) {
    return(sql_bracket(paste(scores, "*", sql_full_exp(offset, dialect))))
  }
  # Of two classes, it adds to the second.
  is_shifted <- !ensemble$classifies | seq_along(scores) > 1L
  ifelse(is_shifted, sql_bracket(paste(scores, "+", offset)), scores)
}

leaves_in_sql_batch <- 4000

# As in the core, the reciprocal of a whole number becomes a division by it.
sql_scaled <- function(sums, scale) {
  whole <- round(1 / scale)
  if (scale == 1) {
    sums
  } else if (1 / whole == scale) {
    sql_bracket(paste(sums, "/", sql_number(whole)))
  } else {
    sql_bracket(paste(sums, "*", sql_number(scale)))
  }
}

# What these trees give to a row, after the link's weights and `fold`. It is a matrix with a row for
# each tree and a column for each output.
sql_tree_outputs <- function(indices, ensemble, schema, dialect, fold) {
  nodes <- stacked_trees(ensemble, indices, schema)
  routes <- sql_routes(nodes, schema, sql_language(schema, nodes$variable, dialect))
  outputs <- fold(nodes$outputs)
  do.call(cbind, lapply(seq_len(ensemble$width), function(k) {
    values <- outputs[, k]
    sql_results(nodes, routes, sql_number(values), sql_spread(nodes, routes, values))
  }))
}

# A single tree names a class at each node, and needs scores only for the rows that it spreads.
sql_labelled_tree <- function(ensemble, schema, dialect) {
  nodes <- stacked_trees(ensemble, 1L, schema)
  routes <- sql_routes(nodes, schema, sql_language(schema, nodes$variable, dialect))
  labels <- dialect$quote_text(schema$classes)
  spread <- function() sql_scores(rbind(sql_spread(nodes, routes, nodes$outputs)), ensemble)
  sql_results(nodes, routes, labels[ensemble$labels], sql_best(labels, spread(), dialect))
}

# For each tree, the one of `results` that belongs to the node where a row ends. A row that is
# spread gets `if_spread`, which is long, and so is evaluated only if the tree can spread a row.
sql_results <- function(nodes, routes, results, if_spread) {
  if (!nodes$spreads || all(is.na(routes$stops))) {
    return(cpp_sql_tree(routes, results))
  }
  paste0("COALESCE(", cpp_sql_tree(routes, replace(results, nodes$n_splits > 0L, "NULL")), ", ",
         if_spread, ")")
}

# Some of an ensemble's trees in one node table, with their `outputs` times the link's weights.
stacked_trees <- function(ensemble, indices, schema) {
  trees <- lapply(indices, unpack_tree, ensemble = ensemble, no_rows = empty_table(schema))
  parts <- function(name) lapply(trees, `[[`, name)
  fields <- c("parent", "n_splits", "default_branch", "weight", "variable", "n_cuts", "inclusive",
              "cuts", "branches")
  nodes <- lapply(stats::setNames(nm = fields), function(x) unlist(parts(x)))
  sizes <- lengths(parts("parent"))
  nodes$parent <- nodes$parent + (nodes$parent > 0L) * rep(first_rows(sizes) - 1L, sizes)
  outputs <- do.call(rbind, parts("outputs"))
  # No row ends at a node with a default branch, so its numbers need not be written as text.
  outputs[nodes$default_branch > 0L, ] <- 0
  nodes$outputs <- outputs * rep(output_weights(ensemble), each = nrow(outputs))
  nodes$spreads <- isTRUE(ensemble$spreads)
  nodes
}
