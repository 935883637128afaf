# Quantiles and intervals of a forest, which ?predict.coppice_forest describes. Without a `table`,
# the training rows get theirs out of bag.

predict_quantiles <- function(fit, training, table, quantiles, calibrate, execution) {
  if (!is.numeric(quantiles) || length(quantiles) == 0L ||
        !isTRUE(all(quantiles >= 0 & quantiles <= 1))) {
    abort_argument("quantiles", "must be probabilities, from 0 to 1.")
  }
  if (calibrate) {
    check_tail_has_rows(fit, min(quantiles, 1 - quantiles), "quantiles", function(least) {
      paste("be from", least, "to", 1 - least)
    })
  }
  values <- forest_quantiles(fit, training, table, quantiles, calibrate, execution)
  `colnames<-`(values, quantile_labels(quantiles))
}

predict_bounds <- function(fit, training, table, level, calibrate, execution) {
  quantiles <- (1 + c(-1, 1) * check_number(level, 0, 1)) / 2
  if (calibrate) {
    check_tail_has_rows(fit, quantiles[1L], "level", function(least) {
      paste("be at most", 1 - 2 * least)
    })
  }
  values <- forest_quantiles(fit, training, table, quantiles, calibrate, execution)
  `colnames<-`(values, c("lower", "upper"))
}

# A new response falls below all of n others with the probability 1 / (n + 1), so they cannot place
# a rarer `tail`. describe_limit(least) words the limit for the argument called `name`.
check_tail_has_rows <- function(fit, tail, name, describe_limit) {
  judged <- rows_judged_out_of_bag(fit)
  if (length(judged) == 0L) {
    abort_argument("calibrate", "must be FALSE, since no row of this forest was ever out of bag.")
  }
  counts <- fit[["counts"]][judged] %||% rep(1, length(judged))
  weights <- fit[["weights"]][judged] %||% 1
  weights <- weights / max(weights)
  # Kish's effective number of rows, which unequal weights make smaller.
  n <- sum(counts * weights)^2 / sum(counts * weights^2)
  if (tail * (n + 1) < 1 - 1e-9) {
    unit <- 10^(floor(log10(1 / (n + 1))) - 1)
    abort_argument(name, "must ", describe_limit(ceiling(1 / (n + 1) / unit) * unit), ", which is ",
                   "all that ", count_of(round(n), "out-of-bag row"), " can support.")
  }
}

forest_quantiles <- function(fit, training, table, quantiles, calibrate, execution) {
  ascending <- sort(unique(as.double(quantiles)))
  values <- cpp_forest_quantiles(fit$trees, training, table, ascending, calibrate, execution)
  values[is.nan(values)] <- NA
  limits <- response_limits(fit)
  pmin(pmax(values[, match(quantiles, ascending), drop = FALSE], limits[1L]), limits[2L])
}

# A tail may reach beyond the training responses, but not past what is plainly a limit: an extreme
# value that several rows share, such as the top of a scale, or zero if no response crosses it.
response_limits <- function(fit) {
  is_used <- (forest_weights(fit) %||% 1) > 0
  counts <- fit[["counts"]][is_used] %||% 1
  lower_limit <- function(y) {
    if (sum(counts * (y == min(y))) > 1) min(y) else if (min(y) >= 0) 0 else -Inf
  }
  c(lower_limit(fit$y[is_used]), -lower_limit(-fit$y[is_used]))
}
