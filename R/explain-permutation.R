# Permutation importance, in the form that importance_table() takes.

# The model's training rows, if it has out-of-bag predictions and `data` is NULL or holds those
# rows. Otherwise it gives NULL.
out_of_bag_rows <- function(fit, data, caller) UseMethod("out_of_bag_rows")

#' @export
out_of_bag_rows.default <- function(fit, data, caller) NULL

# For a model that has such `rows`. `how` has the `measure`, `by_class` and any `repeats`.
out_of_bag_importance <- function(fit, rows, how, execution) UseMethod("out_of_bag_importance")

importance_p_values <- function(fit, rows, found, importance, n_shuffles, execution) {
  UseMethod("importance_p_values")
}

n_importance_folds <- 5L

# Models, each with rows that it has not seen: a list of `fits`, of their `rows`, and `where` those
# come from, in words.
unseen_rows <- function(fit, rows, caller, execution) {
  if (rows$relation != "training") {
    where <- c(new = "on new data", mixed = "on data that include the training rows")
    # A row without weight must not lend its values to the others.
    return(list(fits = list(fit), rows = list(rows_that_count(rows)),
                where = where[[rows$relation]]))
  }
  recipe <- withCallingHandlers(refit_recipe(fit, caller), coppice_error = function(e) {
    abort(conditionMessage(e), " Give new rows as `data`, or choose another `type`.",
          class = class(e)[1L])
  })
  job <- list(recipe = recipe, rows = check_has_row_vectors(check_label_vectors(rows), fit))
  folds <- draw_folds(fold_scheme(folds = n_importance_folds), rows, rows$groups)
  list(fits = lapply(folds, fit_fold, job = job, execution = without_progress(execution)),
       rows = lapply(folds, function(fold) fold_rows(rows, fold[["test"]], fold$test_counts)),
       where = "on held-out folds")
}

shuffled_importance <- function(unseen, how, execution) {
  measure <- how$measure
  parts <- unseen$rows
  if (is.null(unseen$predict)) {
    parts <- lapply(parts, with_counts_written_out, most_written_out / length(parts))
  }
  fold <- rep(seq_along(parts), vapply(parts, function(rows) rows$table$n_rows, 0L))
  with_details <- measure$name != outcome_of(parts[[1L]])$loss
  predict_part <- function(k, rows = parts[[k]]) {
    (unseen$predict %||% predict_rows)(unseen$fits[[k]], rows, without_progress(execution),
                                       with_details)
  }
  own <- lapply(seq_along(parts), predict_part)
  pool <- function(predictions) {
    c(gather_predictions(predictions), list(fold = fold, group = gather(parts, "groups")))
  }
  before <- pool(own)
  compare <- worsening(before, measure, if (how$by_class) unseen$fits[[1L]]$schema$classes)

  used <- lapply(unseen$fits, used_predictors)
  repeats <- how$repeats %||% 5L
  n_copies <- if (is.null(unseen$predict) && !with_details) copies_at_once(parts, repeats) else 1L
  copied <- lapply(parts, function(rows) take_rows(rows, rep(seq_len(rows$table$n_rows), n_copies)))
  # The predictions after each of `n_copies` shuffles of a predictor.
  shuffle <- function(j) {
    values <- unlist(lapply(parts, function(rows) as.vector(unclass(rows$table$columns[[j]]))))
    donors <- unlist(replicate(n_copies, draw_donors(before), simplify = FALSE))
    values <- split(values[donors], rep(fold, n_copies))
    by_part <- lapply(seq_along(parts), function(k) {
      if (!j %in% used[[k]]) {
        return(rep(own[k], n_copies))
      }
      rows <- copied[[k]]
      rows$table$columns[[j]] <- values[[k]]
      divide_predictions(predict_part(k, rows), n_copies)
    })
    lapply(seq_len(n_copies), function(copy) pool(lapply(by_part, `[[`, copy)))
  }
  summaries <- rep(list(compare(function() list(before), 1L)), length(parts[[1L]]$table$columns))
  shuffled <- sort(unique(unlist(used)))
  for (i in seq_along(shuffled)) {
    summaries[[shuffled[i]]] <- compare(function() shuffle(shuffled[i]), repeats / n_copies)
    report_progress(execution, i, length(shuffled))
  }
  by_predictor <- function(row) as.double(do.call(rbind, lapply(summaries, function(x) x[row, ])))
  list(means = by_predictor(1L), standard_errors = by_predictor(2L),
       measure = paste(if (measure$lower_is_better) "Rise in" else "Fall in", measure$label,
                       unseen$where))
}

# To prepare a model takes longer than to predict a few rows, so a short table is predicted for all
# the repeats in one call.
copies_at_once <- function(parts, repeats) {
  n_rows <- sum(vapply(parts, function(rows) rows$table$n_rows, 0))
  is_small <- n_rows * repeats <= min(most_written_out, 1e7 / length(parts[[1L]]$table$columns))
  if (is_small) repeats else 1L
}

divide_predictions <- function(predictions, n_copies) {
  if (n_copies == 1L) {
    return(list(predictions))
  }
  copy <- rep(seq_len(n_copies), each = NROW(predictions$observed) / n_copies)
  lapply(split(seq_along(copy), copy), take_predictions, predictions = predictions)
}

# For each row, the row whose value it takes in a shuffle. With unequal weights, these are drawn
# with replacement, in proportion to their weights.
draw_donors <- function(predictions) {
  weights <- prediction_weights(predictions)
  is_even <- all(weights == weights[1L])
  sample.int(length(weights), replace = !is_even, prob = if (!is_even) weights)
}

# Each of a row's copies needs a shuffled value of its own. About this many in all are enough.
most_written_out <- 10000

with_counts_written_out <- function(rows, most) {
  if (is.null(rows$counts)) {
    return(rows)
  }
  n_copies <- pmin(rows$counts, ceiling(most * proportions(rows$counts)))
  rows$weights <- case_weights(rows) / n_copies
  rows$counts <- NULL
  take_rows(rows, rep(seq_along(n_copies), n_copies))
}

# Gives a function that says how much worse than `before` some predictions are on average. Each of
# its `n_draws` calls of draw() gives a list of those. The result has the average and its standard
# error as rows, with a column for all the rows and one for each of `classes`.
worsening <- function(before, measure, classes) {
  members <- c(list(TRUE), lapply(seq_along(classes), function(k) unclass(before$observed) == k))
  # The figure, followed by each row's influence on it.
  judge <- function(predictions) {
    lapply(members, function(own) {
      figure <- measure$figure(if (isTRUE(own)) predictions else take_predictions(predictions, own))
      c(figure$value, figure$influence()) * if (measure$lower_is_better) 1 else -1
    })
  }
  baseline <- judge(before)
  function(draw, n_draws) {
    sums <- rep(list(0), length(members))
    for (round in seq_len(n_draws)) {
      drawn <- draw()
      for (predictions in drawn) sums <- Map(`+`, sums, Map(`-`, judge(predictions), baseline))
    }
    mapply(function(sum, own) {
      c(sum[1L], standard_error(sum[-1L], take_predictions(before, own))) / n_draws / length(drawn)
    }, sums, members)
  }
}

# The predictors that are worth shuffling. On a wide table, a single tree uses only a few.
used_predictors <- function(fit) {
  all <- seq_along(fit$schema$names)
  nodes <- as_ensemble(fit)$nodes
  if (is.null(nodes)) all else intersect(all, nodes$variable)
}
