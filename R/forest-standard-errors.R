# Standard errors of a forest's predictions, which ?predict.coppice_forest describes. Without
# `rows`, the training rows get theirs out of bag.
predict_standard_errors <- function(fit, training, rows, execution) {
  if (length(rows_judged_out_of_bag(fit)) < 2L) {
    abort_argument("type", "cannot be \"se\", since too few rows of this forest were out of bag.")
  }
  if (!is.null(fit[["calibration"]]) || any(fit$trees$class_ratios != 1)) {
    abort_argument("type", "cannot be \"se\" for a forest with `classwt` or calibration, whose ",
                   "probabilities are no plain mean of the training rows' classes. ",
                   "`tune_settings()` takes `calibrate = FALSE`.")
  }
  noise <- row_noise(fit)
  factors <- with_seed(fit$seed,
                       variance_factors(fit, training, noise, without_progress(execution)))
  if (is.null(fit$sampling$groups)) {
    noise$variances <- noise$variances / pmax(fit[["counts"]] %||% 1, 1)
  }
  errors <- cpp_forest_standard_errors(fit$trees, training, rows$table, noise, execution)
  errors <- replace(errors, is.nan(errors), NA) * rep(sqrt(factors), each = nrow(errors))
  names <- output_names(fit$schema)
  if (!is.null(names)) {
    return(`colnames<-`(errors, names))
  }
  c(errors) * exp((if (is.null(rows)) fit[["offset"]] else read_offset(rows)) %||% 0)
}

# The `variances` of the responses of some `units`, each of which is a row or a group. A row's is
# estimated by its squared out-of-bag residual.
row_noise <- function(fit) {
  predictions <- oob_predictions(fit)
  residuals <- if (is.factor(fit$y)) {
    outer(as.integer(fit$y), seq_len(nlevels(fit$y)), `==`) - predictions$prob
  } else {
    exposures <- forest_kind(fit)$core(fit)$exposures %||% 1
    as.matrix(outcome_of(fit)$residuals(predictions) / exposures)
  }
  squares <- apply(residuals^2, 2L, function(x) replace(x, is.na(x), mean(x, na.rm = TRUE)))
  groups <- fit$sampling$groups
  if (is.null(groups)) {
    return(list(variances = squares, units = seq_len(nrow(squares))))
  }
  # The rows of a group may err together, and are taken to do so wholly.
  weights <- pmax(forest_weights(fit) %||% rep(1, length(groups)), 1e-300)
  list(variances = rowsum(squares * weights, groups) / c(rowsum(weights, groups)), units = groups)
}

# The formula for the variance takes the leaves as given, but they too change with the training
# rows. To measure what that adds, small forests are grown on thirds of the rows. Any two of them
# are independent, so the variance can be seen in how they differ on the remaining third. This gives
# that over what the formula says, for each output.
variance_factors <- function(fit, training, noise, execution) {
  strata <- training$sampling$strata
  drawn <- which(strata > 0L)
  if (length(drawn) < 3L || all(fit$trees$n_leaves == 1L)) {
    return(1)
  }
  seen <- expected <- 0
  for (round in seq_len(min(20, ceiling(4000 / length(drawn))))) {
    third <- replace(0L * strata, drawn, assign_folds(length(drawn), 3L))
    judged <- which(third[noise$units] > 0L)
    judged <- judged[sample.int(length(judged), min(length(judged), 600L))]
    table <- table_rows(training$table, judged)
    parts <- lapply(1:3, function(k) {
      training$sampling <- sampling_among(training$sampling, third == k)
      forest_of_part(fit, training, table, noise, execution)
    })
    for (k in 1:3) {
      own <- third[noise$units[judged]] == k
      pair <- lapply(parts[-k], lapply, take_values, own)
      seen <- seen + colSums((pair[[1L]]$means - pair[[2L]]$means)^2)
      expected <- expected + colSums(pair[[1L]]$errors^2 + pair[[2L]]$errors^2)
    }
  }
  pmax(seen / expected, 1, na.rm = TRUE)
}

# The core's plan for drawing as large a share of only some of the units.
sampling_among <- function(sampling, is_kept) {
  available <- function(kept) {
    sum_by(if (is.null(sampling$groups)) sampling$counts[kept], sampling$strata[kept],
           length(sampling$sizes))
  }
  part <- available(is_kept)
  whole <- available(sampling$strata > 0L)
  sampling$sizes <- ceiling(pmax(sampling$sizes, 1) * part / pmax(whole, 1))
  sampling$strata <- sampling$strata * is_kept
  sampling
}

forest_of_part <- function(fit, training, table, noise, execution) {
  wanted <- wanted_trees(draw_seed(), seq_len(min(fit$ntree, 50L)), fit$trees$class_ratios)
  grown <- cpp_grow_forest(training, wanted, core_forest_control(fit), integer(), execution)
  fit$trees <- c(wanted, grown$trees)
  list(means = as.matrix(score_table(fit, table, execution)),
       errors = cpp_forest_standard_errors(fit$trees, training, table, noise, execution))
}
