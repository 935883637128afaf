# Dealing rows into folds. assign_folds() serves the methods that cross-validate as they fit, and
# draw_folds() the tools that fit a model again.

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
  if (length(distinct) < 2L) abort_argument("xval", "has only one fold.")
  match(labels, distinct)
}

# A list of folds, each with its `round` (which repeat), its `test` rows, its
# `train` rows unless they are all the others, and a `seed`.
draw_folds <- function(scheme, rows, groups) {
  # Groups are dealt whole; without them each row is one.
  unit <- if (is.null(groups)) seq_len(rows$table$n_rows) else match(groups, unique(groups))
  n_units <- max(unit)
  if (n_units < 2L) {
    abort_data("At least two ", if (is.null(groups)) "rows" else "groups", " are needed.")
  }
  strata <- if (scheme$stratify && is.null(groups)) outcome_of(rows)$strata(rows)
  rows_of <- function(chosen) rep(seq_along(unit), tabulate(chosen, n_units)[unit])
  draw <- switch(scheme$method, kfold = draw_kfold, split = draw_split, bootstrap = draw_bootstrap)
  folds <- lapply(seq_len(scheme$repeats), function(round) {
    lapply(draw(n_units, strata, scheme), function(fold) {
      c(lapply(fold, rows_of), list(round = round, seed = draw_seed()))
    })
  })
  unlist(folds, recursive = FALSE)
}

draw_kfold <- function(n_units, strata, scheme) {
  tests <- split(seq_len(n_units), assign_folds(n_units, scheme$folds, strata))
  lapply(unname(tests), function(test) list(test = test))
}

# Evenly spaced through the strata, from a random start.
draw_split <- function(n_units, strata, scheme) {
  n_test <- min(max(1, round(scheme$test_share * n_units)), n_units - 1)
  places <- 1 + floor((seq_len(n_test) - stats::runif(1L)) * n_units / n_test)
  list(list(test = match(places, shuffled_places(n_units, strata))))
}

draw_bootstrap <- function(n_units, strata, scheme) {
  units <- seq_len(n_units)
  by_stratum <- if (anyDuplicated(strata)) split(units, strata) else list(units)
  repeat {
    train <- unlist(lapply(by_stratum, function(own) {
      own[sample.int(length(own), replace = TRUE)]
    }), use.names = FALSE)
    if (anyDuplicated(train)) {
      return(list(list(test = setdiff(units, train), train = train)))
    }
  }
}
