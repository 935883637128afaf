# Standard errors of a forest's predictions, which ?predict.coppice_forest describes. Without `rows`,
# the training rows get theirs out of bag.
predict_standard_errors <- function(fit, training, rows, execution) {
  if (length(rows_judged_out_of_bag(fit)) < 2L) {
    abort_argument("type", "cannot be \"se\", since too few rows of this forest were out of bag.")
  }
  if (!is.null(fit[["calibration"]]) || any(fit$trees$class_ratios != 1)) {
    abort_argument("type", "cannot be \"se\" for a forest with `classwt` or calibration, whose ",
                   "probabilities are no plain mean of the training rows' classes.")
  }
  errors <- cpp_forest_standard_errors(fit$trees, training, rows$table, row_noise(fit), execution)
  errors[is.nan(errors)] <- NA
  names <- output_names(fit$schema)
  if (!is.null(names)) {
    return(`colnames<-`(errors, names))
  }
  c(errors) * exp((if (is.null(rows)) fit[["offset"]] else read_offset(rows)) %||% 0)
}

# The `variances` of the responses of some `units`, each of which is a row or a group. A row's is
# estimated by its squared out-of-bag residual, which its copies divide among them.
row_noise <- function(fit) {
  predictions <- oob_predictions(fit)
  residuals <- if (is.factor(fit$y)) {
    outer(as.integer(fit$y), seq_len(nlevels(fit$y)), `==`) - predictions$prob
  } else {
    as.matrix(outcome_of(fit)$residuals(predictions) / (forest_kind(fit)$core(fit)$exposures %||% 1))
  }
  squares <- apply(residuals^2, 2L, function(x) replace(x, is.na(x), mean(x, na.rm = TRUE)))
  groups <- fit$sampling$groups
  if (is.null(groups)) {
    return(list(variances = squares / pmax(fit[["counts"]] %||% 1, 1), units = seq_len(nrow(squares))))
  }
  # The rows of a group may err together, and are taken to do so wholly.
  weights <- pmax(forest_weights(fit) %||% rep(1, length(groups)), 1e-300)
  list(variances = rowsum(squares * weights, groups) / c(rowsum(weights, groups)), units = groups)
}
