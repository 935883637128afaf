# Calibration of a forest's probabilities, which tune_settings() does. Shares of votes are usually
# too cautious, and yet a share of 0 claims too much. So each has a small `floor` added and is
# raised to a `power`, and they are scaled to sum to 1 again. That leaves the likeliest class as it
# was.

# The parts of a forest's ensemble that its calibration changes.
calibration_link <- function(fit) {
  found <- fit[["calibration"]]
  if (is.null(found)) {
    return(list())
  }
  if (!is.list(found) || length(found$is_present) != length(fit$trees$class_ratios)) {
    abort_damaged("calibration")
  }
  list(link = "calibrate", floor = found$floor, power = found$power,
       link_weights = fit$trees$class_ratios * found$is_present)
}

# The `shares` of a forest without calibration, as it would give them with its own.
calibrated <- function(shares, fit) {
  ensemble <- as_ensemble(fit)
  ensemble$link_weights <- sign(ensemble$link_weights)
  cpp_apply_link(ensemble, empty_table(fit$schema), shares)
}

# Chooses the floor, among `floors`, and the power that give the least out-of-bag log loss.
with_calibration <- function(fit, floors = c(0.002, 0.01, 0.05)) {
  judged <- rows_judged_out_of_bag(fit)
  present <- present_classes(fit$y, forest_weights(fit))
  if (length(present) < 2L || length(judged) < 2L) {
    return(fit)
  }
  classes <- as.integer(fit$y)[judged]
  weights <- proportions((forest_weights(fit)[judged] %||% 1) * fit$trees$class_ratios[classes])
  shares <- fit$oob_scores[judged, present, drop = FALSE]
  n_rows <- sum(fit[["counts"]][judged] %||% length(judged))
  tried <- lapply(floors, function(floor) {
    best_power(log(shares + floor), match(classes, present), weights, 1 / (n_rows + 2))
  })
  best <- which.min(gather(tried, "loss"))
  fit$calibration <- list(floor = floors[best], power = tried[[best]]$power,
                          is_present = seq_len(nlevels(fit$y)) %in% present)
  fit$oob_scores <- as_oob_scores(fit, fit$oob_scores)
  fit
}

# The log loss is convex in the power, so a few of Newton's steps find its least. Each class is
# doubted by the share `doubt`, or rows that are all predicted rightly would ask for certainty.
best_power <- function(logs, classes, weights, doubt) {
  own <- (1 - doubt) * logs[cbind(seq_along(classes), classes)] + doubt * rowMeans(logs)
  power <- 1
  for (step in 1:8) {
    odds <- exp(power * logs)
    totals <- rowSums(odds)
    means <- rowSums(odds * logs) / totals
    curvature <- sum(weights * (rowSums(odds * logs^2) / totals - means^2))
    wanted <- power - sum(weights * (means - own)) / max(curvature, 1e-12)
    wanted <- min(max(wanted, power / 2, 0.1), 2 * power, 8)
    if (abs(wanted - power) < 0.02 * power || step == 8L) break
    power <- wanted
  }
  list(power = power, loss = sum(weights * (log(totals) - power * own)))
}
