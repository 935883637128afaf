# The tables behind the plots of an assessment. `predictions` are as outcome.R describes them.

# For each distinct probability of class `k`, from the highest down, the weight of the rows of that
# class (`hits`) and of the others (`false_alarms`) that have at least that probability.
threshold_counts <- function(predictions, k) {
  scores <- predictions$prob[, k]
  falling <- order(scores, decreasing = TRUE)
  weights <- prediction_weights(predictions)[falling]
  is_positive <- unclass(predictions$observed)[falling] == k
  is_last <- !duplicated(scores[falling], fromLast = TRUE)
  list(threshold = unname(scores[falling][is_last]), hits = cumsum(weights * is_positive)[is_last],
       false_alarms = cumsum(weights * !is_positive)[is_last])
}

last_of <- function(x) x[length(x)]

# The AUC of a cross-validation pairs rows only within a fold. The curve with that area is the mean
# height of the folds' curves, each weighted by its pairs. If no fold has a pair, all are pooled.
roc_curve <- function(predictions, k) {
  one_curve <- function(predictions) {
    counts <- threshold_counts(predictions, k)
    totals <- c(last_of(counts$false_alarms), last_of(counts$hits))
    list(threshold = c(Inf, counts$threshold), x = c(0, counts$false_alarms) / totals[1L],
         y = c(0, counts$hits) / totals[2L], pairs = prod(totals))
  }
  folds <- lapply(by_stratum(length(predictions$observed), predictions$fold), function(rows) {
    one_curve(take_predictions(predictions, rows))
  })
  folds <- Filter(function(curve) curve$pairs > 0, folds)
  curve <- switch(min(length(folds), 2L) + 1L, one_curve(predictions), folds[[1L]],
                  mean_curve(folds))
  data.frame(threshold = curve$threshold, false_positive_rate = curve$x,
             true_positive_rate = curve$y)
}

# A curve may rise straight up at some `x`, so its height is read from both sides.
mean_curve <- function(curves) {
  x <- sort(unique(unlist(lapply(curves, `[[`, "x"))))
  shares <- proportions(vapply(curves, `[[`, 0, "pairs"))
  height <- function(curve, from_left) {
    i <- findInterval(x, curve$x, left.open = from_left) + 1L
    along <- c(-1, curve$x, 2)
    up <- c(0, curve$y, 1)
    up[i] + (up[i + 1L] - up[i]) * (x - along[i]) / (along[i + 1L] - along[i])
  }
  y <- 0
  for (i in seq_along(curves)) {
    y <- y + shares[[i]] * rbind(height(curves[[i]], TRUE), height(curves[[i]], FALSE))
  }
  list(threshold = NA_real_, x = rep(x, each = 2L), y = c(y))
}

# What follows from predicting class `k` wherever its probability is at least the `threshold`.
threshold_curve <- function(predictions, k) {
  counts <- threshold_counts(predictions, k)
  negatives <- last_of(counts$false_alarms)
  data.frame(
    threshold = counts$threshold, sensitivity = counts$hits / last_of(counts$hits),
    specificity = 1 - counts$false_alarms / negatives,
    precision = counts$hits / (counts$hits + counts$false_alarms),
    accuracy = (counts$hits + negatives - counts$false_alarms) / (last_of(counts$hits) + negatives)
  )
}

precision_recall_curve <- function(predictions, k) {
  curve <- threshold_curve(predictions, k)
  data.frame(threshold = curve$threshold, recall = curve$sensitivity, precision = curve$precision)
}

# A mean of fewer rows than this is mostly noise.
least_group_size <- 15L

# The assessment's own ranges of probability for class `k`, with small neighbours joined.
class_calibration <- function(predictions, k) {
  ranges <- calibration_table(predictions)
  ranges <- ranges[as.integer(ranges$class) == k, ]
  least <- (1 - 1e-9) * sum(ranges$n) * min(0.2, least_group_size / n_predicted(predictions))
  group <- integer(nrow(ranges))
  for (i in seq_along(group)) {
    current <- max(1L, group)
    is_full <- sum(ranges$n[group == current]) >= least && sum(ranges$n[group == 0L]) >= least
    group[i] <- current + is_full
  }
  group_means(ranges$predicted, ranges$observed, ranges$n, group)
}

group_means <- function(predicted, observed, weights, group) {
  sums <- unname(rowsum(weights * cbind(1, predicted, observed), group))
  data.frame(n = sums[, 1L], predicted = sums[, 2L] / sums[, 1L],
             observed = sums[, 3L] / sums[, 1L])
}

# Numbers the rows by `values`, in at most `n_groups` of about equal weight. Ties stay together.
equal_groups <- function(values, weights, n_groups) {
  rank <- match(values, sort(unique(values)))
  shares <- proportions(sum_by(weights, rank, max(rank)))
  group <- if (length(shares) <= n_groups) rank else
    floor(n_groups * (cumsum(shares) - shares / 2) + 1e-9)[rank]
  match(group, sort(unique(group)))
}

calibration_groups <- function(values, predictions, most = 10L) {
  n_groups <- min(most, max(2L, n_predicted(predictions) %/% least_group_size))
  equal_groups(values, predictions$weights, n_groups)
}

number_calibration <- function(predictions) {
  group_means(predictions$predicted, predictions$observed, prediction_weights(predictions),
              calibration_groups(predictions$predicted, predictions))
}

# The Kaplan-Meier curve of some rows, from the start until the last of them was seen.
observed_survival <- function(predictions, rows) {
  y <- predictions$observed[rows, , drop = FALSE]
  curve <- kaplan_meier(y, predictions$weights[rows])
  survival <- c(1, curve$survival)
  data.frame(time = c(min(0, predictions$observed[, "time"]), curve$times, max(y[, "time"])),
             survival = c(survival, last_of(survival)))
}

# The Kaplan-Meier curves of the rows with low, middle and high risks. A model with few distinct
# risks has fewer groups.
risk_group_curves <- function(predictions) {
  group <- equal_groups(predictions$predicted, predictions$weights, 3L)
  labels <- list("All rows", c("Low risk", "High risk"),
                 c("Low risk", "Middle risk", "High risk"))[[max(group)]]
  stack_tables(lapply(split(seq_along(group), group), observed_survival, predictions = predictions),
               "group", labels)
}

# The predicted and the observed chance of surviving past the time of one `column` of predictions.
survival_calibration <- function(predictions, column) {
  time <- as.double(colnames(predictions$survival))[column]
  chance <- predictions$survival[, column]
  group <- calibration_groups(chance, predictions, most = 5L)
  observed <- vapply(split(seq_along(group), group), function(rows) {
    curve <- observed_survival(predictions, rows)
    found <- c(1, curve$survival)[findInterval(time, curve$time) + 1L]
    # Nothing is known of a group after the last of its rows was censored.
    if (time > last_of(curve$time) && found > 0) NA_real_ else found
  }, 0)
  cbind(time, group_means(chance, observed[group], prediction_weights(predictions), group))
}

# Tables one below another, with a first column called `name` that holds the label of each.
stack_tables <- function(tables, name, labels) {
  owner <- as_classes(rep(seq_along(tables), vapply(tables, nrow, 0L)), labels)
  new_data_frame(c(stats::setNames(list(owner), name), gather_parts(unname(tables))))
}
