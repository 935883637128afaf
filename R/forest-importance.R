# Permutation importance on a forest's out-of-bag rows, and its p-values.

#' @export
out_of_bag_rows.coppice_forest <- function(fit, data, caller) {
  if (is.null(data) || isTRUE(fit$unsupervised)) {
    forest_rows(fit, data, caller)
  } else {
    forest_rows_among(fit, data, caller)
  }
}

# The core judges each tree on its own, but only by the usual loss for numbers or classes. For any
# other measure or response, the forest is judged as a whole.
#' @export
out_of_bag_importance.coppice_forest <- function(fit, rows, how, execution) {
  check_some_out_of_bag(fit)
  if (!forest_kind(fit)$is_by_tree || how$measure$name != outcome_of(fit)$loss) {
    how$repeats <- how$repeats %||% 1L
    return(shuffled_importance(whole_forest_judge(fit, rows), how, execution))
  }
  if (!is.null(how$repeats)) abort_argument("repeats", "is not used on a forest's out-of-bag rows.")
  fit$calibration <- NULL
  found <- cpp_permutation_importance(as_ensemble(fit), training_set(fit, rows$table), execution)
  c(found, measure = paste("Rise in out-of-bag", how$measure$label))
}

# What unseen_rows() gives, with a function to `predict` the rows out of bag. A row that every tree
# saw must keep its place, and so gets no weight and the scores of another.
whole_forest_judge <- function(fit, rows) {
  if (isTRUE(fit$unsupervised)) abort_argument("measure", "needs a forest with a response.")
  training <- training_set(fit, rows$table)
  is_out <- fit$oob_times > 0L
  kept <- ifelse(is_out, seq_along(is_out), which.max(is_out))
  predict <- function(fit, rows, execution, with_details) {
    training$table <- rows$table
    fit$oob_scores <- as_oob_scores(fit, cpp_forest_out_of_bag(fit$trees, training, integer(),
                                                               execution)$scores)
    details <- if (with_details) {
      outcome_of(fit)$details(fit, c(rows, is_out_of_bag = TRUE), execution)
    }
    predictions <- c(oob_predictions(fit, kept), take_predictions(details, kept))
    if (!all(is_out)) predictions$weights <- prediction_weights(predictions) * is_out
    predictions[names(predictions) != "group"]
  }
  list(fits = list(fit), rows = list(rows), where = "out of bag", predict = predict)
}

# The share of forests grown on shuffled rows in which a predictor is as important as in this one,
# which counts as one of them (Altmann and others, 2010). importance(fit, rows) gives the `means`.
#' @export
importance_p_values.coppice_forest <- function(fit, rows, found, importance, n_shuffles,
                                               execution) {
  if (isTRUE(fit$unsupervised)) abort_argument("p_values", "need a forest with a response.")
  if (!is.null(fit$sampling$groups) || any(rows$counts > 1)) {
    abort_argument("p_values", "come from shuffling single rows, and so cannot be found with ",
                   "`groups` or `counts`.")
  }
  wanted <- wanted_trees(0L, seq_len(fit$ntree), fit$trees$class_ratios)
  used <- which(row_weights(rows) > 0)
  table <- rows$table
  n_reached <- 1
  for (i in seq_len(n_shuffles)) {
    shuffled <- replace(seq_len(table$n_rows), used, used[sample.int(length(used))])
    rows$table <- table_rows(table, shuffled)
    wanted$seeds[] <- draw_seed()
    other <- grow_forest(fit, training_set(fit, rows$table), wanted, without_progress(execution))
    by_chance <- importance(other, rows, without_progress(execution))$means
    n_reached <- n_reached + (by_chance >= found$means)
    report_progress(execution, i, n_shuffles)
  }
  n_reached / (n_shuffles + 1)
}
