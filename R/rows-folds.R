# Dealing rows into folds, for every method and tool.

# Each row's fold, from 1. The rows are shuffled and then dealt out in turn, one stratum after
# another, so that every fold has its share of each. Without strata the draw is rpart's, and so a
# seed gives rpart's folds.
assign_folds <- function(n_rows, n_folds, strata = NULL) {
  (shuffled_places(n_rows, strata) - 1L) %% as.integer(n_folds) + 1L
}

# Each row's place in a random order in which the strata lie one after another.
shuffled_places <- function(n_rows, strata = NULL) {
  places <- sample.int(n_rows)
  if (is.null(strata)) places else order(order(strata, places))
}

# What the glue's read_folds() takes: `n_folds` and each row's fold. With counts, the rows that one
# row stands for go to different folds, so `held_out` takes the place of `folds`: see deal_counts().
# `xval` is a number of folds, 0 for none, or the user's own label for each row.
core_folds <- function(rows, xval, strata = NULL) {
  if (length(xval) == 1L && xval > 0L && !is.null(rows$counts)) {
    held_out <- deal_counts(rows$counts, min(xval, n_cases(rows)), strata)
    return(list(folds = integer(), n_folds = ncol(held_out), held_out = held_out))
  }
  folds <- if (length(xval) > 1L) {
    number_fold_labels(xval, rows)
  } else if (xval > 0L) {
    assign_folds(rows$table$n_rows, xval, strata)
  }
  list(folds = as.integer(folds), n_folds = max(0L, folds))
}

# As core_folds(), with the outcome's strata. Rows without weight are dealt last, so that each fold
# has some weight, and there are no folds if fewer than two rows have any.
stratified_folds <- function(rows, n_folds) {
  has_weight <- row_weights(rows) > 0
  n_folds <- min(n_folds, sum(row_counts(rows)[has_weight]))
  strata <- replace(outcome_of(rows)$strata(rows), !has_weight, NA)
  core_folds(rows, if (n_folds < 2L) 0L else n_folds, strata)
}

number_fold_labels <- function(labels, rows) {
  n_rows <- rows$table$n_rows
  if (length(labels) != n_rows && !is.null(rows$na.action)) labels <- labels[-rows$na.action]
  if (length(labels) != n_rows) {
    abort_argument("xval", "must be a number of folds, or a fold for each of ",
                   "the ", count_of(n_rows, "row"), ".")
  }
  distinct <- sort(unique(labels))
  if (length(distinct) < 2L) {
    abort_argument("xval", "has only one fold, and cross-validation needs two or more.")
  }
  match(labels, distinct)
}
