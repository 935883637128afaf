# Dealing rows into folds.

# A list of folds, each with its `round` (which repeat), its `test` rows, its
# `train` rows unless they are all the others, and a `seed`.
draw_folds <- function(scheme, observed, groups) {
  # Groups are dealt whole; without them each row is one.
  unit <- if (is.null(groups)) seq_along(observed) else match(groups, groups)
  units <- unique(unit)
  if (length(units) < 2L) {
    abort_data("At least two ", if (is.null(groups)) "rows" else "groups",
               " are needed.")
  }
  is_stratified <- scheme$stratify && is.null(groups)
  strata <- if (is_stratified) as_strata(observed) else integer(length(units))
  rows_of <- function(chosen) {
    rep(seq_along(unit), tabulate(chosen, length(unit))[unit])
  }
  draw <- switch(scheme$method, kfold = draw_kfold, split = draw_split,
                 bootstrap = draw_bootstrap)
  folds <- lapply(seq_len(scheme$repeats), function(round) {
    lapply(draw(units, strata, scheme), function(fold) {
      c(lapply(fold, rows_of), list(round = round, seed = draw_seed()))
    })
  })
  unlist(folds, recursive = FALSE)
}

# Numbers are stratified by their quartiles.
as_strata <- function(observed) {
  if (is.factor(observed)) {
    return(as.integer(observed))
  }
  findInterval(observed, stats::quantile(observed, 1:3 / 4))
}

shuffle_within <- function(units, strata) {
  units[order(strata, sample.int(length(units)))]
}

draw_kfold <- function(units, strata, scheme) {
  fold <- rep_len(seq_len(min(scheme$folds, length(units))), length(units))
  lapply(unname(split(shuffle_within(units, strata), fold)), function(test) {
    list(test = test)
  })
}

# Evenly spaced through the strata, from a random start.
draw_split <- function(units, strata, scheme) {
  n <- length(units)
  n_test <- min(max(1, round(scheme$test_share * n)), n - 1)
  places <- 1 + floor((seq_len(n_test) - stats::runif(1L)) * n / n_test)
  list(list(test = shuffle_within(units, strata)[places]))
}

draw_bootstrap <- function(units, strata, scheme) {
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
