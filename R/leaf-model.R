# Trees with models in their leaves have the class "coppice_model_tree". Their
# node table holds only the mean or the class shares of each node, so a tool
# that takes those for predictions must not be given one.
#
# `fit$models` is a list of plain vectors. A model's outputs are one number, or
# for each of `classes` the logarithm of its probability, up to a constant.
#   classes       those that had any weight, as indices; none for numbers
# For each node at which a row can end:
#   node          its row of the node table
#   n_terms
#   intercepts    one for each output
# For each term, in the order of the nodes:
#   variable
#   is_line       1 for x - lower; 0 for a step, 1 where lower <= x <= upper
#   lower, upper
#   coefficients  one for each output
# How a term reads x:
#   positions     if any, the places that stand for each nominal factor's levels
#   fill          for each variable, what stands for a missing value, or NaN if
#                 its terms are then 0
# For printing, of each variable that has a line or a fill:
#   low, high     its range in the training rows
#   has_missing   whether any of them lacked it
#
# Terms read the predictors as scored_table() gives them.

# `grown` is what the glue gives, and `present` the classes that it was shown.
new_model_tree <- function(grown, rows, request, title, execution, present = integer(),
                           fields = list()) {
  classes <- rows$schema$classes
  if (length(present) > 0L) {
    summaries <- grown$summaries
    summaries$value <- present[summaries$value + 1] - 1
    summaries$outputs <- among_all_classes(summaries$outputs, present, classes)
    grown$summaries <- summaries
  }
  nodes <- grown$nodes %||% new_node_table(grown$tree, grown$summaries, classes)
  fields$nodes <- with_level_splits(nodes, rows)
  fields$models <- c(grown$models, list(classes = present),
                     training_ranges(rows, unique(grown$models$variable)))
  fields$level_scores <- rows$level_scores
  fields$growth <- grown$growth
  fields$spread <- response_range(rows)
  new_tree_model(fields, rows, request, c(paste0("coppice_", request$name), "coppice_model_tree"),
                 title, execution, own_scores = TRUE)
}

training_ranges <- function(rows, used) {
  ranges <- matrix(0, 3L, length(rows$schema$names))
  for (j in used) {
    x <- take_weighted(unclass(rows$scored_table$columns[[j]]), rows)
    ranges[, j] <- c(min(x, Inf, na.rm = TRUE), max(x, -Inf, na.rm = TRUE), anyNA(x))
  }
  list(low = ranges[1L, ], high = ranges[2L, ], has_missing = ranges[3L, ] == 1)
}

among_all_classes <- function(shares, present, classes) {
  all <- matrix(0, length(shares) / length(present), length(classes))
  all[, present] <- shares
  all
}

has_leaf_models <- function(fit) !is.null(.subset2(fit, "models"))

leaf_models <- function(fit) {
  models <- check_model(fit, name = "object")[["models"]]
  n_classes <- length(fit$schema$classes)
  if (!is.list(models) || !all(models$classes %in% seq_len(n_classes)) ||
        (length(models$classes) > 0L) != (n_classes > 0L) ||
        !has_sound_indices(models, fit)) {
    abort_damaged("models")
  }
  models
}

has_sound_indices <- function(models, fit) {
  is_at_most(models$n_terms, length(models$variable)) &&
    is_at_most(models$node, length(fit[["nodes"]]$parent)) &&
    are_indices(models$variable, length(fit$schema$names))
}

# The numbers that a leaf's model reads for the values of a factor or a logical.
level_places <- function(models, schema, j) {
  codes <- listed_codes(listed_values(schema, j))
  n_placed <- lengths(schema$levels) * (schema$types == "factor")
  if (length(models$positions) == 0L || n_placed[j] == 0L) {
    return(codes)
  }
  models$positions[first_rows(n_placed)[j] + codes - 1L]
}

#' @export
as_ensemble.coppice_model_tree <- function(fit) NULL

#' @export
score_table.coppice_model_tree <- function(fit, table, execution) {
  models <- leaf_models(fit)
  sloped <- tabulate(models$variable * models$is_line, length(table$columns))
  check_moderate_predictors(table, fit$schema, which(sloped > 0L))
  nodes <- node_table(fit)
  ends <- list(node = end_nodes(nodes, table, execution), n_nodes = length(nodes$parent))
  scores <- cpp_leaf_scores(ends, models, scored_table(table, fit), execution)
  if (is.null(fit$schema$classes)) {
    return(scores)
  }
  among_all_classes(scores, models$classes, fit$schema$classes)
}
