# The one loop in which models are fitted again on folds and judged.

# A job is the `recipe` of a model with its `rows`. Returns, for each job, what run_fold() gave for
# each fold. A fold depends only on these arguments, so it can run anywhere.
run_folds <- function(jobs, folds, threads) {
  execution <- new_execution(threads, "Fitting folds")
  by_fold <- lapply(seq_along(folds), function(i) {
    report_progress(execution, i - 1L, length(folds))
    lapply(jobs, run_fold, folds[[i]], without_progress(execution))
  })
  lapply(seq_along(jobs), function(i) lapply(by_fold, `[[`, i))
}

run_fold <- function(job, fold, execution) {
  fit <- fit_fold(job, fold, execution)
  predictions <- predict_rows(fit, fold_rows(job$rows, fold$test, fold$test_counts), execution)
  nodes <- node_table(fit)
  list(predictions = predictions, splits = topmost_splits(nodes, fit$schema),
       figures = c(measure_predictions(predictions, outcome_of(fit)), leaves = count_leaves(nodes)))
}

fit_fold <- function(job, fold, execution) {
  rows <- if (is.null(fold[["train"]])) {
    drop_rows(job$rows, fold[["test"]])
  } else {
    fold_rows(job$rows, fold[["train"]], fold$train_counts)
  }
  with_seed(fold$seed, refit(job$recipe, rows, execution$threads))
}

fold_rows <- function(rows, kept, counts) {
  rows <- take_rows(rows, kept)
  rows$counts <- counts %||% rows$counts
  rows
}

# Each variable's split that is nearest the root, with its cut if it has one. It is NULL for a
# model that has no node table.
topmost_splits <- function(nodes, schema) {
  if (is.null(nodes)) {
    return(NULL)
  }
  split <- primary_splits(nodes)[order(nodes$depth)]
  split <- split[!is.na(split) & !duplicated(nodes$variable[split])]
  variable <- nodes$variable[split]
  has_cut <- nodes$n_cuts[split] == 1L & schema$types[variable] %in% c("numeric", "integer")
  cut <- nodes$cuts[first_rows(nodes$n_cuts)[split]]
  new_data_frame(list(variable = schema$names[variable], is_root = seq_along(split) == 1L,
                      cut = replace(cut, !has_cut, NA)))
}
