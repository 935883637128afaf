# Method "exp" is the Poisson method on a time scale stretched so that, over all
# rows, events come at a constant rate of one.

survival_counts <- function(rows) {
  status <- unname(rows$y[, "status"])
  exit <- unname(rows$y[, "time"])
  entry <- start_times(rows$y, 0)
  if (any(exit <= 0 | entry < 0)) {
    abort_response(rows, "must have positive times.")
  }

  knots <- hazard_knots(exit[status == 1], max(exit))
  events <- tabulate(findInterval(exit[status == 1], knots, left.open = TRUE),
                     length(knots) - 1L)
  at_risk <- time_spent(exit, knots) - time_spent(entry, knots)
  rises <- ifelse(events > 0, events / at_risk * diff(knots), 0)
  hazard <- stats::approxfun(knots, cumsum(c(0, rises)))
  cbind(hazard(exit) - hazard(entry), status, deparse.level = 0L)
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
time_spent <- function(times, knots) {
  times <- times[times > 0]
  n_intervals <- length(knots) - 1L
  last <- findInterval(times, knots, left.open = TRUE)
  n_beyond <- length(times) - cumsum(tabulate(last, n_intervals))
  n_beyond * diff(knots) + sum_by(times - knots[last], last, n_intervals)
}
