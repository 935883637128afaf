# The ways in which tools divide rows into a part to fit and a part to test on.

most_repeats <- 10000L

fold_scheme <- function(method = "kfold", folds = 10L, repeats = NULL, test_share = 1 / 3,
                        stratify = TRUE, given = NULL) {
  method <- check_choice(method, c("kfold", "split", "bootstrap"))
  unused <- c(folds = method != "kfold", test_share = method != "split")
  for (name in intersect(names(which(unused)), given)) {
    abort_argument(name, "does not apply to `method = \"", method, "\"`.")
  }
  if (check_number(test_share, 0, 1) %in% 0:1) {
    abort_argument("test_share", "must be between 0 and 1.")
  }
  repeats <- repeats %||% if (method == "bootstrap") 25L else 1L
  check_count(folds, min = 2)
  list(method = method, folds = folds, repeats = check_count(repeats, 1, most_repeats),
       test_share = test_share, stratify = check_flag(stratify))
}

# A list of folds, each with its `round` (which repeat), its `test` rows, its `train` rows unless
# they are all the others, and a `seed`. With counts, a row may be on both sides, with the
# `test_counts` and the `train_counts` that it has there.
draw_folds <- function(scheme, rows, groups) {
  strata <- if (scheme$stratify && is.null(groups)) outcome_of(rows)$strata(rows)
  draw <- if (is.null(rows$counts) || !is.null(groups)) {
    unit_drawer(scheme, rows, groups, strata)
  } else {
    count_drawer(scheme, rows$counts, strata)
  }
  folds <- lapply(seq_len(scheme$repeats), function(round) {
    lapply(draw(), function(fold) c(fold, list(round = round, seed = draw_seed())))
  })
  unlist(folds, recursive = FALSE)
}

# Groups are dealt whole, and without them each row is one unit. Rows without weight say nothing, so
# they are never tested on.
unit_drawer <- function(scheme, rows, groups, strata) {
  used <- which(row_weights(rows) > 0)
  unit <- if (is.null(groups)) seq_along(used) else match(groups[used], unique(groups[used]))
  n_units <- max(unit)
  if (n_units < 2L) {
    abort_data("At least two ", if (is.null(groups)) "rows" else "groups", " are needed.")
  }
  rows_of <- function(chosen) rep(used, tabulate(chosen, n_units)[unit])
  draw <- switch(scheme$method, kfold = draw_kfold, split = draw_split, bootstrap = draw_bootstrap)
  function() lapply(draw(n_units, strata[used], scheme), lapply, rows_of)
}

draw_kfold <- function(n_units, strata, scheme) {
  tests <- split(seq_len(n_units), assign_folds(n_units, min(scheme$folds, n_units), strata))
  lapply(unname(tests), function(test) list(test = test))
}

# The test units lie at even steps along the shuffled strata, so that each stratum gives its share.
draw_split <- function(n_units, strata, scheme) {
  n_test <- min(max(1, round(scheme$test_share * n_units)), n_units - 1)
  places <- 1 + floor((seq_len(n_test) - stats::runif(1L)) * n_units / n_test)
  list(list(test = match(places, shuffled_places(n_units, strata))))
}

draw_bootstrap <- function(n_units, strata, scheme) {
  units <- seq_len(n_units)
  parts <- by_stratum(n_units, if (anyDuplicated(strata)) strata)
  repeat {
    train <- unlist(lapply(parts, function(own) {
      own[sample.int(length(own), replace = TRUE)]
    }), use.names = FALSE)
    if (anyDuplicated(train)) {
      return(list(list(test = setdiff(units, train), train = train)))
    }
  }
}

# The same three ways for the table that `counts` stand for.
count_drawer <- function(scheme, counts, strata) {
  if (sum(counts) < 2) abort_data("At least two rows are needed.")
  new_fold <- function(tested, trained = counts - tested) {
    list(test = which(tested > 0), test_counts = tested[tested > 0],
         train = which(trained > 0), train_counts = trained[trained > 0])
  }
  function() {
    if (scheme$method == "split") {
      list(new_fold(split_counts(counts, scheme$test_share, strata)))
    } else if (scheme$method == "bootstrap") {
      list(do.call(new_fold, bootstrap_counts(counts, strata)))
    } else if (scheme$folds < sum(counts)) {
      apply(deal_counts(counts, scheme$folds, strata), 2L, new_fold, simplify = FALSE)
    } else {
      # Leaving out any one of a row's copies gives the same model, so one fit serves them all.
      lapply(which(counts > 0), function(row) {
        new_fold(counts * (seq_along(counts) == row), counts - (seq_along(counts) == row))
      })
    }
  }
}

split_counts <- function(counts, share, strata) {
  n <- sum(counts)
  parts <- by_stratum(length(counts), strata)
  ends <- cumsum(vapply(parts, function(own) sum(counts[own]), 0))
  sizes <- diff(c(0, floor(ends / n * min(max(1, round(share * n)), n - 1) + stats::runif(1L))))
  for (i in seq_along(parts)) {
    counts[parts[[i]]] <- draw_counts(counts[parts[[i]]], sizes[[i]], replace = FALSE)
  }
  counts
}

bootstrap_counts <- function(counts, strata) {
  parts <- by_stratum(length(counts), if (sum(counts) > length(unique(strata))) strata)
  trained <- counts
  repeat {
    for (own in parts) trained[own] <- draw_counts(counts[own], sum(counts[own]), replace = TRUE)
    # Each draw of a row picks one of its copies, and the copies that none picks are tested on.
    missed <- ifelse(trained == 0, 1, exp(trained * log1p(-1 / pmax(counts, 1))))
    tested <- as.double(stats::rbinom(length(counts), counts, missed))
    if (any(tested > 0)) {
      return(list(tested, trained))
    }
  }
}
