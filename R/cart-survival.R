# Method "exp" is the Poisson method on a time scale stretched so that, over all
# rows, events come at a constant rate of one.

survival_counts <- function(rows) {
  status <- unname(rows$y[, "status"])
  exit <- unname(rows$y[, "time"])
  entry <- start_times(rows$y, 0)
  if (any(exit < 0 | entry < 0)) abort_response(rows, "must have no negative times.")
  # A row needs some time at risk, so a time of 0 counts as half of the shortest other one.
  exit[exit == 0] <- min(exit[exit > 0], 1) / 2

  # As in rpart, weights play no part in the time scale. Counts do.
  counts <- row_counts(rows)
  is_seen <- counts > 0
  is_event <- is_seen & status == 1
  # A fold may have no events, and then there is nothing to stretch the time by.
  if (!any(is_event)) {
    return(cbind(exit - entry, status, deparse.level = 0L))
  }
  knots <- hazard_knots(exit[is_event], max(exit[is_seen]))
  events <- sum_by(rows$counts[is_event], findInterval(exit[is_event], knots, left.open = TRUE),
                   length(knots) - 1L)
  at_risk <- time_spent(exit, counts, knots) - time_spent(entry, counts, knots)
  rises <- ifelse(events > 0, events / at_risk * diff(knots), 0)
  hazard <- stats::approxfun(knots, cumsum(c(0, rises)), rule = 2L)
  exposures <- hazard(exit) - hazard(entry)
  # A row of count 0 may lie wholly beyond the others' times, and must not stop the fit.
  exposures[!is_seen] <- pmax(exposures[!is_seen], 1 / sqrt(largest_magnitude))
  cbind(exposures, status, deparse.level = 0L)
}

most_hazard_knots <- 1000L

hazard_knots <- function(event_times, last_time) {
  times <- sort(unique(event_times))
  quartiles <- times[floor(length(times) * c(0.25, 0.75)) + 1L]
  times <- times[c(TRUE, diff(times) > .Machine$double.eps * diff(quartiles))]
  if (length(times) > most_hazard_knots) {
    times <- stats::quantile(times, 0:most_hazard_knots / most_hazard_knots,
                             names = FALSE)
  }
  c(0, times[-length(times)], last_time)
}

# How much of the spans from 0 to each of `times` lies between adjacent knots.
time_spent <- function(times, counts, knots) {
  is_used <- times > 0 & counts > 0
  times <- times[is_used]
  counts <- counts[is_used]
  n_intervals <- length(knots) - 1L
  last <- findInterval(times, knots, left.open = TRUE)
  sums <- rowsum(cbind(counts, counts * (times - knots[last])), last, reorder = FALSE)
  ending <- matrix(0, n_intervals, 2L)
  ending[unique(last), ] <- sums
  (sum(counts) - cumsum(ending[, 1L])) * diff(knots) + ending[, 2L]
}
