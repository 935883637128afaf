# An ensemble in SQL.

# `offset` is SQL that is added inside the link, or NULL.
sql_ensemble <- function(ensemble, schema, speak, offset = NULL) {
  if (!is.null(ensemble$labels)) {
    return(sql_labelled_tree(ensemble, schema, speak))
  }
  n_leaves <- as.double(leaf_counts(ensemble))
  values_per_leaf <- if (is.null(ensemble$trees$output)) ensemble$width else 1
  check_fits_in_memory(sum(n_leaves) * 300 * values_per_leaf,
                       paste("Writing the SQL of", count_of(sum(n_leaves), "leaf", "leaves")))
  # R slows down as it holds more strings, so each batch's tests are let go before the next.
  batches <- split(seq_along(n_leaves), cumsum(n_leaves) %/% leaves_in_sql_batch)
  trees <- do.call(rbind, lapply(batches, sql_tree_outputs, ensemble, schema, speak))
  multiplies <- !is.null(offset) && isTRUE(link_of(ensemble)$multiplies)
  if (!is.null(offset) && !multiplies) {
    # Of two classes, it adds to the second.
    trees <- rbind(trees, replace(rep(offset, ensemble$width), ensemble$classifies * 1L, "0.0"))
  }
  if (ensemble$classifies) {
    return(sql_likeliest(trees, ensemble, speak(integer())$literal(schema$classes)))
  }
  scores <- sql_scaled(apply(trees, 2L, sql_sum), ensemble)
  base <- ensemble$base * output_weights(ensemble)
  scores[base != 0] <- paste0("(", sql_number(base), " + ", scores, ")")[base != 0]
  if (multiplies) scores <- paste0("(", scores, ") * EXP(", offset, ")")
  stats::setNames(link_of(ensemble)$sql(scores), output_names(schema))
}

# The sum of a model's offsets, each of which must be a column or the logarithm of one.
sql_offset <- function(schema, language) {
  terms <- vapply(schema$offset_calls, function(call) {
    is_log <- is_call_to(call, "log") && length(call) == 2L
    column <- if (is_log) call[[2L]] else call
    if (!is.name(column)) {
      abort("SQL cannot compute the offset `", term_label(call), "`. Make it a column of the ",
            "table, and fit the model again.", class = "coppice_error_model")
    }
    sprintf(if (is_log) "LN(%s)" else "%s", language$name(as.character(column)))
  }, "")
  if (length(terms) > 0L) sql_sum(terms)
}

leaves_in_sql_batch <- 4000

# As in the core, the reciprocal of a whole number becomes a division by it.
sql_scaled <- function(sums, ensemble) {
  scale <- ensemble$scale
  whole <- round(1 / scale)
  if (scale == 1 && (is_single_tree(ensemble) || !is.null(ensemble$trees$output))) {
    sums
  } else if (1 / whole == scale) {
    paste(sums, "/", sql_number(whole))
  } else {
    paste(sums, "*", sql_number(scale))
  }
}

# The class whose score is greatest, from a matrix of SQL with a row for each tree. Neither the
# link's function nor a common factor changes which that is. So the link is left out, and the base
# is divided by the scale where the sums would have been multiplied by it.
sql_likeliest <- function(trees, ensemble, labels) {
  base <- ensemble$base * output_weights(ensemble) / ensemble$scale
  sql_best(labels, apply(rbind(trees, sql_number(base)), 2L, sql_sum),
           tie_margin / ensemble$scale)
}

# What these trees give to a row, times the link's weights. It is a matrix with a row for each tree
# and a column for each output.
sql_tree_outputs <- function(indices, ensemble, schema, speak) {
  nodes <- stacked_trees(ensemble, indices, schema)
  routes <- sql_routes(nodes, schema, speak(nodes$variable))
  do.call(cbind, lapply(seq_len(ensemble$width), function(k) {
    values <- nodes$outputs[, k]
    sql_results(nodes, routes, sql_number(values), sql_spread(nodes, routes, values))
  }))
}

# A single tree names a class at each node, and needs scores only for the rows that it spreads.
sql_labelled_tree <- function(ensemble, schema, speak) {
  nodes <- stacked_trees(ensemble, 1L, schema)
  language <- speak(nodes$variable)
  routes <- sql_routes(nodes, schema, language)
  labels <- language$literal(schema$classes)
  sql_results(nodes, routes, labels[ensemble$labels],
              sql_likeliest(sql_spread(nodes, routes, nodes$outputs), ensemble, labels))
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
