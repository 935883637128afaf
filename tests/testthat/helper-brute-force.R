# Split search by trying everything, as a reference for the core's scans.

# Weight times impurity.
impurity_of <- function(y, weights, criterion) {
  if (criterion == "squares") {
    return(sum(weights * (y - stats::weighted.mean(y, weights))^2))
  }
  totals <- tapply(weights, y, sum, default = 0)
  totals <- totals[totals > 0]
  shares <- totals / sum(totals)
  sum(totals) * switch(criterion,
    gini = 1 - sum(shares^2),
    information = -sum(shares * log(shares)),
    misclassification = 1 - max(shares)
  )
}

gain_of <- function(is_left, y, weights, criterion) {
  side <- function(rows) impurity_of(y[rows], weights[rows], criterion)
  side(TRUE) - side(is_left) - side(!is_left)
}

# Every way to send the observed values of `x` left; NA where `x` is missing.
all_divisions <- function(x) {
  values <- sort(unique(x))
  if (!is.factor(x)) {
    return(lapply(values[-1L], function(cut) x < cut))
  }
  lapply(seq_len(2^max(length(values) - 1, 0) - 1), function(subset) {
    chosen <- values[bitwAnd(subset, 2^(seq_along(values) - 1)) > 0]
    ifelse(is.na(x), NA, x %in% chosen)
  })
}

# Missing values are left out, as in CART, or tried on both sides.
best_gain <- function(x, y, weights, criterion, min_rows = 1L,
                      places_missing = FALSE) {
  divisions <- all_divisions(x)
  if (places_missing && anyNA(x)) {
    place <- function(side) lapply(divisions, replace, is.na(x), side)
    divisions <- c(place(TRUE), place(FALSE), list(is.na(x)))
  }
  max(0, vapply(divisions, function(is_left) {
    rows <- !is.na(is_left)
    is_left <- is_left[rows]
    if (min(sum(is_left), sum(!is_left)) < min_rows) {
      return(0)
    }
    gain_of(is_left, y[rows], weights[rows], criterion)
  }, 0))
}

# Simulated predictors of every kind, and a response with `n_classes` (0 for
# numbers) that depends on most of them.
mixed_table <- function(seed, n, n_classes = 0L, missing = 0, n_levels = 5L) {
  withr::local_seed(seed)
  table <- data.frame(
    smooth = stats::rnorm(n), skewed = stats::rexp(n)^4,
    tied = sample(6L, n, TRUE), coarse = round(stats::runif(n), 2L),
    level = factor(sample(n_levels, n, TRUE))
  )
  signal <- table$smooth * (table$tied > 2) + (table$skewed > 1) +
    as.integer(table$level) %% 2 + stats::rnorm(n, sd = 0.7)
  table[] <- lapply(table, function(x) replace(x, stats::runif(n) < missing, NA))
  table$y <- if (n_classes > 0L) cut(rank(signal), n_classes) else signal
  table
}
