# Survival curves as step functions. Every model's curves are read here, so that they all agree: a
# curve is 1 before the first event, and falls at the very time of each.

# The curves of a model for some `rows`, or with NULL for its training rows. They are a list:
#   times              the times, ascending, at which any of them may fall
#   after(n_reached)   a matrix with a row for each curve, and a column for each of some ascending
#                      numbers of those times that have been reached
#   crossings(levels)  a column for each level, with the number of the first of those times at which
#                      each curve is at or below it, or NA if it never is
curves_of <- function(fit, rows, execution) UseMethod("curves_of")

survival_at <- function(curves, times) {
  n_reached <- findInterval(times, curves$times)
  wanted <- sort(unique(n_reached))
  survival <- curves$after(wanted)[, match(n_reached, wanted), drop = FALSE]
  replace(survival, is.nan(survival), NA)
}

# As in the survival package, a curve that stays at one half has its median halfway along that step.
median_times <- function(curves) {
  margin <- 1e-9
  times <- matrix(curves$times[curves$crossings(0.5 + c(margin, -margin))], ncol = 2L)
  medians <- ifelse(is.na(times[, 2L]), times[, 1L], times[, 1L] / 2 + times[, 2L] / 2)
  if (anyNA(medians)) {
    is_known <- !is.na(curves$after(0L))
    n_unreached <- sum(is.na(medians) & is_known)
    if (n_unreached > 0L) {
      message("The median is not reached for ", count_of(n_unreached, "row"), ", and so is NA.\n",
              "The chance of surviving is still above one half after the last event, at time ",
              format(max(curves$times)), ".")
    }
  }
  as.double(medians)
}

# What predict() gives for the types "survival" and "median".
predict_from_curves <- function(curves, type, times) {
  if (type == "median") {
    return(median_times(curves))
  }
  times <- check_times(times %||% curves$times)
  n_rows <- nrow(curves$after(integer()))
  check_fits_in_memory(24 * n_rows * length(times), paste0(
    "The survival of ", count_of(n_rows, "row"), " at ", count_of(length(times), "time"),
    " (`times` can choose fewer)"
  ))
  `colnames<-`(survival_at(curves, times), as.character(times))
}

curve_types <- c("survival", "median")

check_times <- function(times) {
  if (!is.numeric(times) || length(times) == 0L || anyNA(times)) {
    abort_argument("times", "must be numbers, in the unit of the response, and none missing.")
  }
  as.double(times)
}

check_times_are_used <- function(times, type) {
  if (!is.null(times) && type != "survival") {
    abort_argument("times", "is only for survival curves, with `type = \"survival\"`.")
  }
}

# With a `status` of 0, they are the times at which rows were censored.
event_times <- function(y, weights, status = 1) {
  sort(unique(y[y[, "status"] == status & (weights %||% 1) > 0, "time"]))
}

# The weight of the rows that are at risk at each of the `times`.
weight_at_risk <- function(y, weights, times) {
  from <- function(ends) {
    rev(cumsum(rev(sum_by(weights, findInterval(ends, times) + 1L, length(times) + 1L))))[-1L]
  }
  from(y[, "time"]) - if (ncol(y) == 3L) from(y[, "start"]) else 0
}

weight_ending_at <- function(y, weights, times, status) {
  place <- match(y[, "time"], times)
  ending <- which(y[, "status"] == status & !is.na(place))
  sum_by(weights[ending], place[ending], length(times))
}

# The Kaplan-Meier curve, as its `times` and the `survival` from each on. `of_censoring` gives that
# of the time to being censored, for which a row whose event came at that very time was not at risk.
kaplan_meier <- function(y, weights, of_censoring = FALSE) {
  status <- if (of_censoring) 0 else 1
  times <- event_times(y, weights, status)
  at_risk <- weight_at_risk(y, weights, times)
  if (of_censoring) at_risk <- at_risk - weight_ending_at(y, weights, times, 1)
  ending <- weight_ending_at(y, weights, times, status)
  list(times = times, survival = cumprod(1 - ending / pmax(at_risk, ending)))
}

# For a single tree, a row has the Kaplan-Meier curve of the training rows in the node at which it
# `ends`. `training` has their `y`, their `weights` and their own `ends`.
node_curves <- function(nodes, ends, training) {
  reached <- sort(unique(ends))
  curves <- lapply(rows_reaching(nodes, reached, training$ends), function(own) {
    kaplan_meier(training$y[own, , drop = FALSE], training$weights[own])
  })
  times <- event_times(training$y, training$weights)
  by_row <- function(width, read) {
    values <- matrix(as.double(unlist(lapply(curves, read))), length(curves), width, byrow = TRUE)
    values[match(ends, reached), , drop = FALSE]
  }
  list(
    times = times,
    after = function(n_reached) {
      by_row(length(n_reached), function(curve) {
        c(1, curve$survival)[findInterval(n_reached, match(curve$times, times)) + 1L]
      })
    },
    crossings = function(levels) {
      by_row(length(levels), function(curve) {
        match(curve$times[findInterval(-levels, -curve$survival, left.open = TRUE) + 1L], times)
      })
    }
  )
}

# Breslow's estimate of the cumulative `hazard` at each event time, for a row whose risk is 1.
baseline_hazard <- function(y, weights, risks) {
  times <- event_times(y, weights)
  at_risk <- weight_at_risk(y, risks * weights %||% 1, times)
  list(times = times, hazard = cumsum(weight_ending_at(y, weights, times, 1) / at_risk))
}

# Under proportional hazards, a row's cumulative hazard is the `baseline`'s times its risk.
proportional_curves <- function(baseline, risks) {
  hazard <- baseline$hazard
  list(
    times = baseline$times,
    after = function(n_reached) exp(-outer(risks, c(0, hazard)[n_reached + 1L])),
    crossings = function(levels) {
      findInterval(outer(1 / risks, -log(levels)), hazard, left.open = TRUE) + 1L
    }
  )
}
