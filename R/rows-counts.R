# Draws from the table that `counts` stand for, without writing it out. The cost is that of the
# short table, however large the counts are.

# What assign_folds() would give for the table written out: a matrix with a row for each row and a
# column for each fold, which says how many of the row's count fall in that fold.
deal_counts <- function(counts, n_folds, strata = NULL) {
  check_fits_in_memory(8 * length(counts) * n_folds,
                       paste("Dealing counts into", count_of(n_folds, "fold")))
  # How many of the first `n` rows each fold gets, when they are dealt out in turn.
  dealt <- function(n) n %/% n_folds + (seq_len(n_folds) <= n %% n_folds)
  held_out <- matrix(0, length(counts), n_folds)
  n_before <- 0
  for (own in by_stratum(length(counts), strata)) {
    left <- counts[own]
    sizes <- dealt(n_before + sum(left)) - dealt(n_before)
    n_before <- n_before + sum(left)
    for (fold in which(sizes > 0)) {
      held_out[own, fold] <- draw_counts(left, sizes[fold], replace = FALSE)
      left <- left - held_out[own, fold]
    }
  }
  held_out
}

# The numbers of the rows in each stratum. Rows without one come last.
by_stratum <- function(n_rows, strata) {
  if (is.null(strata)) list(seq_len(n_rows)) else split(seq_len(n_rows), addNA(strata, TRUE))
}

# How often each row is among `size` that are drawn. The draws are divided between the two halves of
# the table, then between the halves of each half, and so on, so that R loops only over the levels.
draw_counts <- function(counts, size, replace) {
  if (length(counts) == 1L) {
    return(size)
  }
  pairs <- matrix(c(counts, if (length(counts) %% 2L == 1L) 0), 2L)
  sizes <- draw_counts(colSums(pairs), size, replace)
  first <- draw_from_first(pairs[1L, ], pairs[2L, ], sizes, replace)
  rbind(first, sizes - first)[seq_along(counts)]
}

# How many of `size` draws from `first` + `second` rows are among the first.
draw_from_first <- function(first, second, size, replace) {
  total <- pmax(first + second, 1)
  if (replace) {
    return(as.double(stats::rbinom(length(size), size, first / total)))
  }
  # rhyper() is slow beyond the range of integers. The binomial is close to it there.
  is_huge <- total >= .Machine$integer.max
  drawn <- as.double(stats::rhyper(length(size), first * !is_huge, second * !is_huge,
                                   size * !is_huge))
  drawn[is_huge] <- stats::rbinom(sum(is_huge), pmin(first, size)[is_huge],
                                  (pmax(first, size) / total)[is_huge])
  pmax(drawn, size - second)
}

# What quantile() would give for the values written out. `counts` may be NULL.
counted_quantiles <- function(x, counts, probabilities) {
  if (is.null(counts) || length(x) == 0L) {
    return(stats::quantile(x, probabilities, names = FALSE))
  }
  rising <- order(x)
  ends <- cumsum(counts[rising])
  at <- function(place) x[rising][findInterval(place, ends, left.open = TRUE) + 1L]
  places <- 1 + probabilities * max(ends[length(ends)] - 1, 0)
  low <- at(floor(places))
  ifelse(places == floor(places), low, low + (places %% 1) * (at(ceiling(places)) - low))
}
