# Figures of accuracy, from what predict_rows() gives and the rows' `weights`.
# A figure that the rows cannot give, such as the AUC of one class, is NA.

measure_names <- c(
  accuracy = "Accuracy", balanced_accuracy = "Class-averaged accuracy",
  kappa = "Kappa", auc = "AUC", log_loss = "Log loss",
  optimistic_error = "Optimistic error",
  pessimistic_error = "Pessimistic error",
  rmse = "RMSE", mae = "MAE", r_squared = "R-squared", leaves = "Leaves"
)
lower_is_better <- c("log_loss", "rmse", "mae")

# `...` may hand measure_classes() the tables that the caller already has.
measure <- function(outcome, ...) {
  figures <- if (is.factor(outcome$observed)) {
    measure_classes(outcome, ...)
  } else {
    measure_numbers(outcome)
  }
  replace(figures, is.nan(figures), NA)
}

outcome_weights <- function(outcome) {
  outcome$weights %||% rep(1, length(outcome$observed))
}

measure_numbers <- function(outcome) {
  average <- function(x) stats::weighted.mean(x, outcome_weights(outcome))
  error <- outcome$observed - outcome$predicted
  shifted <- outcome$observed - outcome$observed[1L]
  variance <- average((shifted - average(shifted))^2)
  if (!isTRUE(variance > 0)) variance <- NA
  c(rmse = sqrt(average(error^2)), mae = average(abs(error)),
    r_squared = 1 - average(error^2) / variance)
}

# Otherwise one sure mistake would make the log loss infinite.
least_probability <- 1e-15

measure_classes <- function(outcome, confusion = confusion_matrix(outcome),
                            classes = class_figures(outcome, confusion)) {
  weights <- outcome_weights(outcome)
  shares <- confusion / sum(confusion)
  accuracy <- sum(diag(confusion)) / sum(confusion)
  by_chance <- sum(rowSums(shares) * colSums(shares))
  given <- outcome$prob[cbind(seq_along(weights), as.integer(outcome$observed))]
  c(accuracy = accuracy,
    balanced_accuracy = mean(classes$accuracy, na.rm = TRUE),
    kappa = (accuracy - by_chance) / (1 - by_chance),
    auc = mean(classes$auc, na.rm = TRUE),
    log_loss = stats::weighted.mean(-log(pmax(given, least_probability)),
                                    weights))
}

confusion_matrix <- function(outcome) {
  classes <- levels(outcome$observed)
  n <- length(classes)
  cell <- as.integer(outcome$observed) +
    n * (as.integer(outcome$predicted) - 1L)
  structure(sum_by(outcome$weights, cell, n^2), dim = c(n, n), class = "table",
            dimnames = list(observed = classes, predicted = classes))
}

class_figures <- function(outcome, confusion) {
  share_of <- function(totals) {
    unname(ifelse(totals > 0, diag(confusion) / totals, NA_real_))
  }
  weights <- outcome_weights(outcome)
  # Two classes have the same area.
  auc <- vapply(seq_len(nrow(confusion) - (nrow(confusion) == 2L)), function(k) {
    area_under_curve(outcome$prob[, k], unclass(outcome$observed) == k, weights)
  }, 0)
  new_data_frame(list(
    class = rownames(confusion), n = unname(rowSums(confusion)),
    accuracy = share_of(rowSums(confusion)),
    precision = share_of(colSums(confusion)), auc = rep_len(auc, nrow(confusion))
  ))
}

# The chance that a positive row scores above a negative one; a tie counts half.
area_under_curve <- function(score, is_positive, weights) {
  rising <- order(score, method = "radix")
  score <- score[rising]
  last <- c(which(score[-1L] != score[-length(score)]), length(score))
  # The weight of such rows at or below each distinct score, after a zero.
  up_to <- function(is_counted) c(0, cumsum((weights * is_counted)[rising])[last])
  positive <- up_to(is_positive)
  negative <- up_to(!is_positive)
  n <- length(positive)
  pairs <- positive[n] * negative[n]
  below <- (negative[-1L] + negative[-n]) / 2
  if (pairs > 0) sum((positive[-1L] - positive[-n]) * below) / pairs else NA_real_
}

count_leaves <- function(fit) sum(node_table(fit)$n_splits == 0L)
